//! Batches, joined in the order of the input into utterances and documents.
//!
//! Nothing here depends on where one batch ends and the next begins, so neither does the space.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::batch::Batch;
use super::numbering::Numbering;
use crate::archive::space::{Origins, Strings};
use crate::text::{Format, LeftOut, Pieces};
use crate::utterance::{Family, Settings, Unit};

/// The utterances so far, with their features numbered in the order in which they came.
pub struct Collection {
    /// The names of the features.
    pub numbering: Numbering,
    /// How many utterances hold each.
    pub counts: Vec<u32>,
    /// The features of each utterance in turn.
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
    /// Whether plain text came with facts, as the rows of a table do.
    pub has_columns: bool,
    /// How many files were read in each format.
    pub formats: BTreeMap<Format, usize>,
    /// The files in the input's folders that were not read.
    pub left_out: Vec<LeftOut>,
    unit: Unit,
    repeats: bool,
    /// For each feature, its occurrences in the last utterance that had any.
    tallies: Vec<Tally>,
    /// The facts of the open document, which hold wherever a sentence states no other value.
    document_facts: Vec<u32>,
    file: Option<OpenFile>,
    /// The names of the files so far.
    file_names: FxHashSet<String>,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    /// The utterance, counted from 1.
    utterance: u32,
    occurrences: u32,
}

struct OpenFile {
    path: Arc<Path>,
    /// Its name without its folder, or its whole path if an earlier file had that name.
    name: String,
    /// The line where its last sentence started.
    line: u64,
    /// How many sentences have started on that line. It is 0 only before the file's first.
    sentences_on_line: u64,
}

impl OpenFile {
    /// Names a sentence or a document that has no name: `FILE:LINE`, and `FILE:LINE:2` for the next on that line.
    fn place(&self) -> String {
        match self.sentences_on_line {
            1 => format!("{}:{}", self.name, self.line),
            nth => format!("{}:{}:{nth}", self.name, self.line),
        }
    }
}

impl Collection {
    /// An empty collection.
    pub fn new(settings: &Settings) -> Self {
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
            has_columns: false,
            formats: BTreeMap::new(),
            left_out: Vec::new(),
            unit: settings.unit,
            repeats: settings.repeats,
            tallies: Vec::new(),
            document_facts: Vec::new(),
            file: None,
            file_names: FxHashSet::default(),
        }
    }

    /// Adds the next batch. Those of one file share one `path`.
    pub(super) fn add(&mut self, path: &Arc<Path>, batch: &Batch) {
        let mut file = match self.file.take() {
            Some(file) if Arc::ptr_eq(&file.path, path) => file,
            _ => self.open_file(path),
        };
        let numbers: Vec<u32> = batch.numbering.names.iter().map(|name| self.numbering.number(name)).collect();
        self.counts.resize(self.numbering.names.len(), 0);
        self.tallies.resize(self.numbering.names.len(), Tally::default());

        let mut rest = &batch.features[..];
        let mut documents = batch.documents.iter();
        for (at, entry) in batch.entries.iter().enumerate() {
            let own = rest.split_off(..entry.features as usize).expect("a batch holds its sentences' features");
            let facts: Vec<u32> = own[..entry.facts as usize].iter().map(|&fact| numbers[fact as usize]).collect();
            self.sentences += 1;
            self.parsed += u64::from(entry.parsed);
            self.has_columns |= entry.plain == 1 && entry.facts > 0;

            let declared = if entry.starts_document == 1 { documents.next() } else { None };
            let starts_document = declared.is_some() || file.sentences_on_line == 0;
            file.sentences_on_line = if entry.line == file.line { file.sentences_on_line + 1 } else { 1 };
            file.line = entry.line;
            if starts_document {
                self.open_document(&file, declared, &facts);
            }
            let starts_utterance = match self.unit {
                Unit::Sentence => true,
                Unit::Passage => starts_document || entry.starts_passage == 1,
                Unit::Document => starts_document,
            };
            if starts_utterance {
                self.open_utterance(&file, batch.ids.get(at));
            } else {
                self.texts.append(" ");
            }
            self.texts.append(batch.texts.get(at));

            for &feature in own {
                self.hold(numbers[feature as usize]);
            }
            for fact in self.inherited_facts(&facts) {
                self.hold(fact);
            }
            self.starts[self.ids.len()] = self.features.len() as u64;
        }
        self.file = Some(file);
    }

    /// Notes how the files of `pieces` were read, and which were not.
    pub(super) fn note_files(&mut self, pieces: &Pieces) {
        for file in pieces.files() {
            *self.formats.entry(file.format).or_default() += 1;
        }
        self.left_out.extend_from_slice(pieces.left_out());
    }

    fn open_file(&mut self, path: &Arc<Path>) -> OpenFile {
        self.origins.files.push(&path.to_string_lossy());
        let mut name: String = path.file_name().unwrap_or_default().to_string_lossy().into();
        if !self.file_names.insert(name.clone()) {
            name = path.to_string_lossy().into();
        }
        OpenFile { path: path.clone(), name, line: 0, sentences_on_line: 0 }
    }

    fn open_document(&mut self, file: &OpenFile, declared: Option<&str>, facts: &[u32]) {
        match declared {
            None => self.origins.documents.push(&file.name),
            Some("") => self.origins.documents.push(&file.place()),
            Some(name) => self.origins.documents.push(name),
        }
        self.origins.file_of.push(self.origins.files.len() as u32 - 1);
        self.document_facts = if declared.is_some() { facts.into() } else { Vec::new() };
    }

    fn open_utterance(&mut self, file: &OpenFile, id: &str) {
        let document = self.origins.documents.len() - 1;
        if self.unit == Unit::Document {
            self.ids.push(self.origins.documents.get(document));
        } else if id.is_empty() {
            self.ids.push(&file.place());
        } else {
            self.ids.push(id);
        }
        self.origins.document_of.push(document as u32);
        self.texts.push("");
        self.starts.push(self.features.len() as u64);
    }

    /// The facts of the open document whose keys are not among a sentence's `own`.
    fn inherited_facts(&self, own: &[u32]) -> Vec<u32> {
        let key = |fact: u32| self.numbering.names.get(fact as usize).split('=').next();
        let is_restated = |fact: u32| own.contains(&fact) || own.iter().any(|&other| key(other) == key(fact));
        self.document_facts.iter().copied().filter(|&fact| !is_restated(fact)).collect()
    }

    /// Counts an occurrence of `feature` in the last utterance. The first is listed and, where words repeat, so is
    /// a word's second, fourth, eighth and so on: by its raw count, *the* would drown all else in a long text.
    fn hold(&mut self, feature: u32) {
        let utterance = self.ids.len() as u32;
        let tally = &mut self.tallies[feature as usize];
        if tally.utterance != utterance {
            *tally = Tally { utterance, occurrences: 1 };
            self.counts[feature as usize] += 1;
            self.features.push(feature);
        } else if self.repeats {
            tally.occurrences = tally.occurrences.saturating_add(1);
            if tally.occurrences.is_power_of_two()
                && Family::of(self.numbering.names.get(feature as usize)).is_some_and(Family::is_of_words)
            {
                self.features.push(feature);
            }
        }
    }

    /// The names of one utterance's features, sorted.
    pub fn names(&self, row: usize) -> Vec<String> {
        let features = &self.features[self.starts[row] as usize..self.starts[row + 1] as usize];
        let mut names: Vec<String> = features.iter().map(|&id| self.numbering.names.get(id as usize).into()).collect();
        names.sort_unstable();
        names
    }
}
