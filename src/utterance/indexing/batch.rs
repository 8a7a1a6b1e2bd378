//! The sentences of one piece of the input, reduced to their features: the unit of work for threads and ranks.

use std::hash::BuildHasher;

use bytemuck::Pod;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::archive::space::Strings;
use crate::cluster::Cluster;
use crate::utterance::features::token::Token;
use crate::utterance::{Extractor, Family};

/// Numbers names in the order in which they first come.
#[derive(Default)]
pub struct Numbering {
    /// The names, by number.
    pub names: Strings,
    numbers: HashTable<u32>,
}

impl Numbering {
    /// The number of `name`.
    pub fn number(&mut self, name: &str) -> u32 {
        let (names, hash) = (&mut self.names, FxBuildHasher.hash_one(name));
        if let Some(&number) = self.numbers.find(hash, |&number| names.get(number as usize) == name) {
            return number;
        }
        let number = names.len() as u32;
        names.push(name);
        self.numbers.insert_unique(hash, number, |&number| FxBuildHasher.hash_one(names.get(number as usize)));
        number
    }
}

/// What the input says of a sentence, apart from its tokens.
#[derive(Default)]
pub struct Heading<'a> {
    /// The line where it starts.
    pub line: u64,
    /// Its name, or nothing.
    pub id: &'a str,
    /// Its text.
    pub text: &'a str,
    /// The name, perhaps empty, of the document that it opens.
    pub document: Option<&'a str>,
    /// Its facts, as keys and values.
    pub facts: Vec<(&'a str, &'a str)>,
}

/// A sentence's share of a batch.
#[derive(Clone, Copy, Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Entry {
    /// The line where it starts.
    pub line: u64,
    /// How many of the batch's features are this sentence's.
    pub features: u32,
    /// How many of those, at their start, are facts.
    pub facts: u32,
    /// 1 if it opens a document, whose name is then the next of the batch's documents.
    pub opens: u32,
    /// 1 if it has a dependency tree.
    pub parsed: u32,
}

/// Neighbouring sentences of one file.
#[derive(Default)]
pub struct Batch {
    /// The names of their features.
    pub numbering: Numbering,
    /// The features of each sentence in turn, by the batch's own numbers, with repeats.
    pub features: Vec<u32>,
    /// The sentences.
    pub entries: Vec<Entry>,
    /// Their names.
    pub ids: Strings,
    /// Their texts.
    pub texts: Strings,
    /// The names of the documents that they open.
    pub documents: Strings,
}

impl Batch {
    /// Adds a sentence.
    pub fn push(&mut self, extractor: &Extractor, heading: &Heading, tokens: &mut [Token]) {
        let (before, mut name) = (self.features.len(), String::with_capacity(64));
        let mut emit = |family: Family, pieces: &[&str]| {
            name.clear();
            name.push_str(family.prefix());
            pieces.iter().for_each(|piece| name.push_str(piece));
            self.features.push(self.numbering.number(&name));
        };
        heading.facts.iter().for_each(|(key, value)| emit(Family::Facts, &[key, "=", value]));
        extractor.features(tokens, emit);
        self.entries.push(Entry {
            line: heading.line,
            features: (self.features.len() - before) as u32,
            facts: heading.facts.len() as u32,
            opens: heading.document.is_some().into(),
            parsed: tokens.iter().any(|token| !token.relation.is_empty()).into(),
        });
        self.ids.push(heading.id);
        self.texts.push(heading.text);
        heading.document.into_iter().for_each(|name| self.documents.push(name));
    }

    /// Replaces this batch, on every rank, by that of rank `from`. It then takes no more sentences.
    pub fn share(&mut self, cluster: &Cluster, from: usize) {
        fn share<T: Pod>(cluster: &Cluster, from: usize, values: &mut Vec<T>) {
            let mut len = [values.len() as u64];
            cluster.broadcast(from, &mut len);
            values.resize(len[0] as usize, T::zeroed());
            cluster.broadcast(from, values);
        }
        share(cluster, from, &mut self.features);
        share(cluster, from, &mut self.entries);
        for strings in [&mut self.numbering.names, &mut self.ids, &mut self.texts, &mut self.documents] {
            let (mut bytes, mut starts) = std::mem::take(strings).into_parts();
            share(cluster, from, &mut bytes);
            share(cluster, from, &mut starts);
            *strings = Strings::from_parts(bytes, starts).expect("the strings of another rank");
        }
    }
}
