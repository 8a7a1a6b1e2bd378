//! Levels that are scored together, on the items that all of them have.
//!
//! A level of a small corpus knows only the frequent words, which are the easy ones. Scored on its own items it would
//! look as good as a level that has read far more. So in a batch, a word counts only if every level has it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::gold::digest;
use super::{Evaluation, Gold, Record, Subject};
use crate::archive::{Header, Level};
use crate::run::{Layout, Run};
use crate::{Error, Result, Setting};

/// Runs whose levels are scored on their common items.
pub struct Batch {
    runs: Vec<Run>,
    /// A header for each different vocabulary, by its digest.
    vocabularies: BTreeMap<String, Arc<Header>>,
}

impl Batch {
    /// A batch of all the levels of `runs`. A single level is `Run::new(vec![level])`.
    pub fn new(runs: Vec<Run>) -> Self {
        let mut vocabularies = BTreeMap::new();
        for Level { header, .. } in runs.iter().flat_map(Run::levels) {
            let words = (header.vocabulary.words(), header.vocabulary.counts(), header.settings.rules);
            vocabularies.insert(digest(&words), header.clone());
        }
        Self { runs, vocabularies }
    }

    /// Opens level files, and runs' folders with their snapshots.
    pub fn open(paths: &[impl AsRef<Path>]) -> Result<Self> {
        let mut runs = Vec::<Run>::new();
        for path in paths.iter().map(AsRef::as_ref) {
            let run = if path.is_dir() { Run::open(path)? } else { Run::new(vec![Level::open(path)?])? };
            if run.levels().is_empty() {
                return Err(Error::file(path, "the folder has no level files, such as level-1.h5"));
            }
            for run in run.with_snapshots()? {
                if run.layout().is_none() || runs.iter().all(|known| known.layout() != run.layout()) {
                    runs.push(run);
                }
            }
        }
        Ok(Self::new(runs))
    }

    /// Each level, with its run.
    pub(super) fn levels(&self) -> impl Iterator<Item = (&Run, &Level)> {
        self.runs.iter().flat_map(|run| run.levels().iter().map(move |level| (run, level)))
    }

    /// The corpus that the first run to have one keeps in its folder. That of a continued run does not count: it is only
    /// the text that was added, or forgotten.
    pub(super) fn corpus(&self) -> Option<PathBuf> {
        let of_one_text = self.levels().filter(|(_, level)| level.header.settings.continued_digest.is_none());
        of_one_text.filter_map(|(_, level)| layout_around(level)).map(|run| run.corpus()).find(|path| path.exists())
    }

    /// Reads the vectors of one of the levels. It lacks each word that another level of the batch lacks.
    pub(super) fn subject(&self, run: &Run, level: &Level) -> Result<Subject> {
        let mut subject = Subject::new(level)?;
        subject.run = match run.layout() {
            Some(layout) => layout.folder().display().to_string(),
            None => run.levels()[0].path().display().to_string(),
        };
        if self.vocabularies.len() > 1 {
            subject.peers = self.vocabularies.values().cloned().collect();
            subject.common = Some(digest(&Vec::from_iter(self.vocabularies.keys())));
        }
        Ok(subject)
    }

    /// Scores each level in turn, so that only one level's vectors are read at a time.
    pub fn score<T: Evaluation>(
        &self,
        gold: &Gold,
        mut evaluate: impl FnMut(&Subject) -> Result<T>,
    ) -> impl Iterator<Item = Result<Record<T>>> {
        let is_scored = |(run, level): &(&Run, &Level)| {
            !T::NEEDS_TRAINING || level.header.settings.level.0 > 0 || run.levels().len() == 1
        };
        self.levels().filter(is_scored).map(move |(run, level)| {
            let subject = self.subject(run, level)?;
            Ok(Record::new(&subject, gold, evaluate(&subject)?))
        })
    }

    /// As [`Batch::score`], for an evaluation of a level and the one that it was trained on.
    ///
    /// The lowest of a run's levels is compared with `lowest_with`, and without that is passed over.
    pub fn score_steps<T: Evaluation>(
        &self,
        gold: &Gold,
        lowest_with: Option<&Level>,
        mut evaluate: impl FnMut(&Subject, &Subject) -> Result<T>,
    ) -> impl Iterator<Item = Result<Record<T>>> {
        let is_lowest = |run: &Run, level: &Level| std::ptr::eq(level, &run.levels()[0]);
        let steps = self
            .levels()
            .filter(move |(run, level)| !is_lowest(run, level) || lowest_with.is_some() || run.levels().len() == 1);
        steps.map(move |(run, level)| {
            let below = match lowest_with.filter(|_| is_lowest(run, level)) {
                Some(below) => below.clone(),
                None => level_below(run, level).map_err(|fault| {
                    Error::invalid(format!("{fault}; name the level to compare with in {}", Setting("below")))
                })?,
            };
            let subject = self.subject(run, level)?;
            Ok(Record::new(&subject, gold, evaluate(&subject, &Subject::new(&below)?)?))
        })
    }
}

/// The layout of the folder that has the level's file, if it has a file.
pub(super) fn layout_around(level: &Level) -> Option<Layout> {
    level.path().is_file().then(|| Layout::around(level.path()))
}

/// The level that `level` was trained on. For a file that was given alone, that is in the run around it.
pub(super) fn level_below(run: &Run, level: &Level) -> Result<Level> {
    match layout_around(level) {
        Some(around) if run.layout().is_none() => Run::open(around.folder())?.below(level).cloned(),
        _ => run.below(level).cloned(),
    }
}
