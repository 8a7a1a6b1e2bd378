//! Batches, joined in the order of the input into utterances and documents.
//!
//! Nothing here depends on where one batch ends and the next begins, so neither does the space.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::batch::{Batch, Numbering};
use crate::archive::space::{Origins, Strings};
use crate::text::LeftOut;
use crate::utterance::Unit;

/// The utterances so far, with their features numbered in the order in which they came.
pub struct Collection {
    /// The names of the features.
    pub numbering: Numbering,
    /// How many utterances hold each.
    pub counts: Vec<u32>,
    /// The features of each utterance in turn, without repeats.
    pub features: Vec<u32>,
    /// Where each utterance's features start, and the last one's end.
    pub starts: Vec<u64>,
    /// The utterances' names.
    pub ids: Strings,
    /// Their texts.
    pub texts: Strings,
    /// Their documents and files.
    pub origins: Origins,
    /// The sentences read.
    pub sentences: u64,
    /// How many of them had a dependency tree.
    pub parsed: u64,
    /// The files in the input's folders that were not read.
    pub left_out: Vec<LeftOut>,
    unit: Unit,
    /// For each feature, how many utterances there were when it last came.
    last_seen: Vec<u32>,
    /// The facts of the open document, which hold wherever a sentence states no other value.
    document_facts: Vec<u32>,
    /// The open file.
    file: Option<Arc<Path>>,
    /// Its name without its folder, or its whole path if an earlier file had that name.
    file_name: String,
    /// The names of the files so far.
    file_names: FxHashSet<String>,
    /// The line where its last sentence started, or 0, and how many have started on that line.
    line: (u64, u64),
}

impl Collection {
    /// An empty collection.
    pub fn new(unit: Unit) -> Self {
        Self {
            numbering: Numbering::default(),
            counts: Vec::new(),
            features: Vec::new(),
            starts: vec![0],
            ids: Strings::default(),
            texts: Strings::default(),
            origins: Origins::default(),
            sentences: 0,
            parsed: 0,
            left_out: Vec::new(),
            unit,
            last_seen: Vec::new(),
            document_facts: Vec::new(),
            file: None,
            file_name: String::new(),
            file_names: FxHashSet::default(),
            line: (0, 0),
        }
    }

    fn open_file(&mut self, path: &Arc<Path>) {
        self.origins.files.push(&path.to_string_lossy());
        self.file_name = path.file_name().unwrap_or_default().to_string_lossy().into();
        if !self.file_names.insert(self.file_name.clone()) {
            self.file_name = path.to_string_lossy().into();
        }
        (self.file, self.line) = (Some(path.clone()), (0, 0));
    }

    /// Adds the next batch. Those of one file share one `path`.
    pub fn add(&mut self, path: &Arc<Path>, batch: &Batch) {
        if !self.file.as_ref().is_some_and(|open| Arc::ptr_eq(open, path)) {
            self.open_file(path);
        }
        let numbers: Vec<u32> = batch.numbering.names.iter().map(|name| self.numbering.number(name)).collect();
        self.counts.resize(self.numbering.names.len(), 0);
        self.last_seen.resize(self.numbering.names.len(), 0);
        let (mut rest, mut documents) = (&batch.features[..], batch.documents.iter());
        for (at, entry) in batch.entries.iter().enumerate() {
            let own = rest.split_off(..entry.features as usize).expect("a batch holds its sentences' features");
            let facts: Vec<u32> = own[..entry.facts as usize].iter().map(|&fact| numbers[fact as usize]).collect();
            self.sentences += 1;
            self.parsed += u64::from(entry.parsed);
            let declared = (entry.opens == 1).then(|| documents.next()).flatten();
            let opens = declared.is_some() || self.line.0 == 0;
            self.line = (entry.line, if entry.line == self.line.0 { self.line.1 + 1 } else { 1 });
            if opens {
                self.open_document(declared, &facts);
            }
            if self.unit == Unit::Sentence || opens {
                self.open_utterance(batch.ids.get(at));
            } else {
                self.texts.append(" ");
            }
            self.texts.append(batch.texts.get(at));
            let key = |fact: u32| self.numbering.names.get(fact as usize).split('=').next();
            let mut inherited = self.document_facts.clone();
            inherited.retain(|&fact| facts.iter().all(|&own| key(own) != key(fact)));
            self.hold(own.iter().map(|&feature| numbers[feature as usize]).chain(inherited));
        }
    }

    /// Names a sentence or a document that has no name: `FILE:LINE`, and `FILE:LINE:2` for the next on that line.
    fn place(&self) -> String {
        match self.line {
            (line, 1) => format!("{}:{line}", self.file_name),
            (line, nth) => format!("{}:{line}:{nth}", self.file_name),
        }
    }

    fn open_document(&mut self, declared: Option<&str>, facts: &[u32]) {
        match declared {
            None => self.origins.documents.push(&self.file_name),
            Some("") => self.origins.documents.push(&self.place()),
            Some(name) => self.origins.documents.push(name),
        }
        self.origins.file_of.push(self.origins.files.len() as u32 - 1);
        self.document_facts = if declared.is_some() { facts.into() } else { Vec::new() };
    }

    fn open_utterance(&mut self, id: &str) {
        let document = self.origins.documents.len() - 1;
        match self.unit {
            Unit::Document => self.ids.push(self.origins.documents.get(document)),
            Unit::Sentence if id.is_empty() => self.ids.push(&self.place()),
            Unit::Sentence => self.ids.push(id),
        }
        self.origins.document_of.push(document as u32);
        self.texts.push("");
        self.starts.push(self.features.len() as u64);
    }

    /// Adds `features` to the last utterance, each once.
    fn hold(&mut self, features: impl Iterator<Item = u32>) {
        let utterances = self.ids.len();
        for feature in features {
            if std::mem::replace(&mut self.last_seen[feature as usize], utterances as u32) != utterances as u32 {
                self.counts[feature as usize] += 1;
                self.features.push(feature);
            }
        }
        self.starts[utterances] = self.features.len() as u64;
    }

    /// The names of one utterance's features, sorted.
    pub fn names(&self, row: usize) -> Vec<String> {
        let features = &self.features[self.starts[row] as usize..self.starts[row + 1] as usize];
        let mut names: Vec<String> = features.iter().map(|&id| self.numbering.names.get(id as usize).into()).collect();
        names.sort_unstable();
        names
    }
}
