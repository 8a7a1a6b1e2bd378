//! Levels that are scored together, on the items that all of them have.
//!
//! A level of a small corpus knows only the frequent words, which are the easy ones. Scored on its own items it would
//! look as good as a level that has read far more. So in a batch, a word counts only if every level has it.

use std::path::{Path, PathBuf};

use super::gold::digest;
use super::{Evaluation, Gold, Record, Subject};
use crate::archive::{Header, Level, LevelNumber, level_path, levels_in};
use crate::atomic::folder_of;
use crate::{Error, Result, Setting};

/// Levels to score on their common items.
pub struct Batch {
    levels: Vec<Level>,
    /// One level for each different vocabulary. Empty if all have the same.
    vocabularies: Vec<usize>,
    /// A digest of those vocabularies.
    common: Option<String>,
}

/// A digest of all that decides which gold words a level has.
fn vocabulary_digest(header: &Header) -> String {
    digest(&(header.vocabulary.words(), header.vocabulary.counts(), header.settings.rules))
}

impl Batch {
    /// A batch of these levels, in this order.
    pub fn new(levels: Vec<Level>) -> Self {
        let distinct: std::collections::BTreeMap<String, usize> =
            levels.iter().enumerate().map(|(at, level)| (vocabulary_digest(&level.header), at)).collect();
        if distinct.len() < 2 {
            return Self { levels, vocabularies: Vec::new(), common: None };
        }
        let common = digest(&distinct.keys().collect::<Vec<_>>());
        Self { levels, vocabularies: distinct.into_values().collect(), common: Some(common) }
    }

    /// Opens level files, and all levels of runs.
    pub fn open(paths: &[impl AsRef<Path>]) -> Result<Self> {
        let mut levels = Vec::new();
        for path in paths {
            let files = levels_in(path.as_ref())?;
            if files.is_empty() {
                return Err(Error::file(path, "the folder has no level files, such as level-1.h5"));
            }
            for file in files {
                levels.push(Level::open(file)?);
            }
        }
        Ok(Self::new(levels))
    }

    /// The levels.
    pub fn levels(&self) -> &[Level] {
        &self.levels
    }

    /// The corpus that the levels' runs were trained on, if one of them keeps it.
    pub(super) fn corpus(&self) -> Option<PathBuf> {
        self.levels.iter().map(|level| folder_of(level.path()).join("text.corpus")).find(|corpus| corpus.exists())
    }

    /// Reads the vectors of one of the levels. It lacks each word that another level of the batch lacks.
    pub fn subject(&self, level: &Level) -> Result<Subject> {
        let peers = self.vocabularies.iter().map(|&at| (*self.levels[at].header).clone()).collect();
        Ok(Subject::open(level.path())?.among(peers, self.common.clone()))
    }

    /// Scores each level in turn, so that only one level's vectors are in memory at a time.
    pub fn score<T: Evaluation>(
        &self,
        gold: &Gold,
        mut evaluate: impl FnMut(&Subject) -> Result<T>,
    ) -> impl Iterator<Item = Result<Record<T>>> {
        self.levels.iter().map(move |level| {
            let subject = self.subject(level)?;
            Ok(Record::new(&subject, gold, evaluate(&subject)?))
        })
    }

    /// As [`Batch::score`], for an evaluation of a level and the one that it was trained on.
    ///
    /// The lowest level of a run is compared with `lowest_with`, and without one is passed over.
    pub fn score_steps<T: Evaluation>(
        &self,
        gold: &Gold,
        lowest_with: Option<&Level>,
        mut evaluate: impl FnMut(&Subject, &Subject) -> Result<T>,
    ) -> impl Iterator<Item = Result<Record<T>>> {
        let mut steps = Vec::new();
        for run in self.levels.chunk_by(|a, b| folder_of(a.path()) == folder_of(b.path())) {
            if lowest_with.is_some() || run.len() == 1 {
                steps.push((&run[0], lowest_with));
            }
            steps.extend(run[1..].iter().map(|level| (level, None)));
        }
        steps.into_iter().map(move |(level, given)| {
            let below = match given {
                Some(below) => Subject::open(below.path())?,
                None => level_below(level)?,
            };
            let subject = self.subject(level)?;
            Ok(Record::new(&subject, gold, evaluate(&subject, &below)?))
        })
    }
}

/// The level that `level` was trained on, from the same folder.
pub(super) fn level_below(level: &Level) -> Result<Subject> {
    let settings = &level.header.settings;
    let fault = |cause: &str| {
        Error::file(level.path(), format!("{cause}; name the level to compare with in {}", Setting("below")))
    };
    let number = settings.level.0.checked_sub(1).ok_or_else(|| fault("level 0 has no level below"))?;
    let path = level_path(folder_of(level.path()), LevelNumber(number));
    if !path.exists() {
        return Err(fault(&format!("{} is missing", path.display())));
    }
    let below = Subject::open(&path)?;
    if !settings.below_digest.is_empty() && settings.below_digest != below.file.memory_digest() {
        return Err(fault(&format!("it was not trained on {}", path.display())));
    }
    Ok(below)
}
