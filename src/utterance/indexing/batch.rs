//! Neighbouring sentences, reduced to their features: the unit of work for threads and ranks.

use bytemuck::{Pod, Zeroable};

use super::numbering::Numbering;
use crate::archive::space::Strings;
use crate::cluster::Cluster;
use crate::utterance::features::extractor::Extractor;
use crate::utterance::features::token::Token;
use crate::utterance::{Family, Sentence};

/// A sentence's share of a batch. Its flags are numbers, so that ranks can send it as bytes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    /// The line where it starts.
    pub line: u64,
    /// How many of the batch's features are this sentence's.
    pub features: u32,
    /// How many of those, at their start, are facts.
    pub facts: u32,
    /// 1 if it starts a document, whose name is then the next of the batch's documents.
    pub starts_document: u16,
    /// 1 if it starts a passage.
    pub starts_passage: u16,
    /// 1 if it has a dependency tree.
    pub parsed: u16,
    /// 1 if it came as text alone, with no words.
    pub plain: u16,
}

/// Neighbouring sentences of one file.
#[derive(Default)]
pub struct Batch {
    /// The names of their features.
    pub numbering: Numbering,
    /// The features of each sentence in turn, by the batch's own numbers, as often as they occur.
    pub features: Vec<u32>,
    /// The sentences.
    pub entries: Vec<Entry>,
    /// Their names.
    pub ids: Strings,
    /// Their texts.
    pub texts: Strings,
    /// The names of the documents that they start.
    pub documents: Strings,
}

impl Batch {
    /// Adds a sentence that starts on `line`. The heads of its words must be among them.
    pub fn push(&mut self, extractor: &Extractor, sentence: &Sentence, line: u64) {
        let mut plain_words = Strings::default();
        let mut tokens: Vec<Token> = if sentence.words.is_empty() {
            extractor.rules().for_each_word(sentence.text, |word| plain_words.push(word));
            Token::plain(plain_words.iter())
        } else {
            sentence.words.iter().enumerate().map(|(place, word)| word.token(place, extractor)).collect()
        };

        let features_before = self.features.len();
        let mut name = String::with_capacity(64);
        let mut emit = |family: Family, pieces: &[&str]| {
            name.clear();
            name.push_str(family.prefix());
            name.extend(pieces.iter().copied());
            self.features.push(self.numbering.number(&name));
        };
        for &(key, value) in &sentence.facts {
            emit(Family::Facts, &[extractor.fact(key).unwrap_or(key), "=", value]);
        }
        extractor.features(&mut tokens, emit);

        self.entries.push(Entry {
            line,
            features: (self.features.len() - features_before) as u32,
            facts: sentence.facts.len() as u32,
            starts_document: sentence.document.is_some().into(),
            starts_passage: sentence.starts_passage.into(),
            parsed: tokens.iter().any(|token| !token.relation.is_empty()).into(),
            plain: sentence.words.is_empty().into(),
        });
        self.ids.push(sentence.id);
        self.texts.push(sentence.text);
        if let Some(name) = sentence.document {
            self.documents.push(name);
        }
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
