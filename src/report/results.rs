//! Saved results, and what the report does alike with those of every evaluation.

use std::any::Any;
use std::path::PathBuf;

use super::models::{Fields, fields};
use crate::archive::{Level, LevelNumber};
use crate::eval::{self, Evaluation, LeftOut, Record, Score};

/// A saved result.
#[derive(Clone)]
pub struct Entry<T> {
    /// The user's name for the run, or for the file if it is no part of the run.
    pub run: String,
    /// The level that was scored.
    pub path: PathBuf,
    /// That level, unless it has been removed.
    pub level: Option<Level>,
    pub model: usize,
    pub record: Record<T>,
}

/// What can be said of a result, whatever its evaluation.
pub struct Summary<'a> {
    pub run: &'a str,
    pub model: usize,
    pub level: LevelNumber,
    pub evaluation: &'static str,
    pub gold: &'a str,
    pub series: &'a str,
    pub options: Fields,
    pub left_out: &'a LeftOut,
    pub score: Option<Score>,
}

/// The entries of one evaluation.
pub trait Results: Any {
    /// Those of the models that are `kept`, on the items that they have in common.
    fn of_models(&self, kept: &[bool]) -> Box<dyn Results>;

    fn summaries(&self) -> Vec<Summary<'_>>;
}

impl<T: Evaluation> Results for Vec<Entry<T>> {
    fn of_models(&self, kept: &[bool]) -> Box<dyn Results> {
        let mut entries: Self = self.iter().filter(|entry| kept[entry.model]).cloned().collect();
        eval::keep_common_items(entries.iter_mut().map(|entry| (&mut entry.record, entry.level.as_ref())));
        Box::new(entries)
    }

    fn summaries(&self) -> Vec<Summary<'_>> {
        let summaries = self.iter().map(|Entry { run, model, record, .. }| Summary {
            run,
            model: *model,
            level: record.level,
            evaluation: T::NAME,
            gold: &record.gold.name,
            series: &record.series,
            options: fields(&record.result.options()),
            left_out: record.result.left_out(),
            score: record.result.score(),
        });
        summaries.collect()
    }
}
