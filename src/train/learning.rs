//! The levels that learn together, as they stand between two steps.
//!
//! Each level keeps the sums of all that its tokens have added. Its memory is those sums with its present environment
//! vector, and that comes from the present memory of the level below. So the sums, and the environment vectors of the
//! first level, which never change, are all there is to keep.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use super::Job;
use super::growth::in_order;
use crate::Result;
use crate::algebra::{Matrix, vector};
use crate::archive::{Header, Level, LevelNumber};
use crate::corpus::WordId;
use crate::model::StopWords;

/// What forgetting leaves of a vector is rounding error if it is shorter than this share of what was taken out...
const RELATIVE_ERROR: f64 = 1e-5;

/// ...or than this, which is far less than any token adds.
const ABSOLUTE_ERROR: f64 = 1e-4;

/// A group of levels, which are counted from 0 within it.
pub struct Learning<'a> {
    job: &'a Job,
    first: LevelNumber,
    /// The environment vectors of the first level.
    environment: Matrix,
    /// Each level's tables of sums. A level that learns everything in one step has none until then.
    sums: Vec<Vec<Matrix>>,
}

impl<'a> Learning<'a> {
    /// The `levels` of `job` before they read its corpus. The first has this `environment`.
    pub fn new(job: &'a Job, levels: &RangeInclusive<LevelNumber>, environment: Matrix) -> Result<Self> {
        let rule = job.rule();
        let mut sums = Vec::new();
        for level in (levels.start().0..=levels.end().0).map(LevelNumber) {
            sums.push(match job.continued_level(level) {
                Some(old) => rule.sums_of(|name| old.rows_for(name, job.header.vocabulary.words()))?,
                None if job.stages.ends.len() == 1 && levels.start() == levels.end() => Vec::new(),
                None => (0..rule.sum_count()).map(|_| Matrix::zeros(job.words(), environment.width())).collect(),
            });
        }
        Ok(Self { job, first: *levels.start(), environment, sums })
    }

    pub fn level_count(&self) -> usize {
        self.sums.len()
    }

    /// The number that a level has in the run.
    pub fn number(&self, level: usize) -> LevelNumber {
        LevelNumber(self.first.0 + level as u32)
    }

    /// Every table of sums, for a checkpoint.
    pub fn tables(&self) -> Vec<&Matrix> {
        self.sums.iter().flatten().collect()
    }

    pub fn tables_mut(&mut self) -> Vec<&mut Matrix> {
        self.sums.iter_mut().flatten().collect()
    }

    /// The present environment vectors of a level, for the words in `rows`, or for all.
    pub fn environment(&self, level: usize, rows: Option<&[WordId]>) -> Cow<'_, Matrix> {
        if level == 0 && rows.is_none() {
            return Cow::Borrowed(&self.environment);
        }
        let rule = self.job.rule();
        let Header { vocabulary, basis, .. } = &self.job.header;
        let count = rows.map_or(vocabulary.len(), <[_]>::len);
        Cow::Owned(Matrix::from_fn(count, self.environment.width(), |at, environment| {
            let row = rows.map_or(at, |rows| rows[at].index());
            environment.copy_from_slice(self.environment.row(row));
            let mut memory = vec![0.0; environment.len()];
            for sums in &self.sums[..level] {
                rule.memory(environment, sums, row, &mut memory);
                rule.environment(basis, &vocabulary.words()[row], Some(&memory), environment);
            }
        }))
    }

    /// Adds what a step `found` to a level's sums, or takes it out. It has a row for each word in `rows`, or for all.
    pub fn add(&mut self, level: usize, rows: Option<&[WordId]>, found: Vec<Matrix>) {
        if self.sums[level].is_empty() {
            self.sums[level] = found;
            return;
        }
        // For each of the job's words, its row in `found`.
        let mut places: Vec<Option<usize>> = (0..self.job.words()).map(|row| rows.is_none().then_some(row)).collect();
        for (place, row) in rows.into_iter().flatten().enumerate() {
            places[row.index()] = Some(place);
        }
        let forget = self.job.settings().forgotten;
        for (sums, found) in self.sums[level].iter_mut().zip(&found) {
            sums.update_rows(|row, sum| match places[row] {
                Some(place) if forget => take_out(sum, found.row(place)),
                Some(place) => vector::add(sum, 1.0, found.row(place)),
                None => {}
            });
        }
    }

    /// The levels as they stand, with `header` and the job's words.
    pub fn into_levels(self, header: Header) -> Levels<'a> {
        let mut sums = self.sums;
        sums.reverse();
        Levels { job: self.job, header, next: self.first, environment: Some(self.environment), below: None, sums }
    }

    /// A copy of the levels as they stand, with the words in `rows`, which `header` has.
    pub fn to_levels(&self, header: Header, rows: &[WordId]) -> Levels<'a> {
        let select = |table: &Matrix| {
            Matrix::from_fn(rows.len(), table.width(), |at, out| out.copy_from_slice(table.row(rows[at].index())))
        };
        let sums = self.sums.iter().map(|tables| tables.iter().map(select).collect()).collect();
        Self { environment: select(&self.environment), sums, ..*self }.into_levels(header)
    }
}

/// BEAGLE scales each part of a memory to length one, so a part that is all forgotten must be zero, and not noise.
fn take_out(sum: &mut [f32], found: &[f32]) {
    vector::add(sum, -1.0, found);
    if vector::norm(sum) < ABSOLUTE_ERROR.max(RELATIVE_ERROR * vector::norm(found)) {
        sum.fill(0.0);
    }
}

/// A copy of `header` for the words with these `counts`, and their rows. A word without tokens stays only if it had none
/// `before` either, as a listed word may have.
pub fn with_counts(header: &Header, counts: &[u64], before: &[u64]) -> (Header, Vec<WordId>) {
    let (vocabulary, rows) = in_order(header.vocabulary.words(), counts, |row| counts[row] > 0 || before[row] == 0);
    let mut settings = header.settings.clone();
    if let Some(context) = settings.model.context_mut() {
        context.stop_words = StopWords::Listed(context.stop_words.clone()).among(&vocabulary);
    }
    let history = header.history.rearranged(&rows.iter().copied().map(Some).collect::<Vec<_>>());
    (Header { settings, vocabulary, basis: header.basis.clone(), history }, rows)
}

/// Makes the levels of a group one at a time, from the bottom up, so that few are in memory at once.
pub struct Levels<'a> {
    job: &'a Job,
    header: Header,
    next: LevelNumber,
    /// The environment vectors of the first level, until that is made.
    environment: Option<Matrix>,
    below: Option<Level>,
    /// The sums of the levels that are still to be made, the next one last.
    sums: Vec<Vec<Matrix>>,
}

impl Levels<'_> {
    /// The next level, which stands on vectors with this digest.
    pub fn next(&mut self, below_digest: &str) -> Option<Result<Level>> {
        let sums = self.sums.pop()?;
        let rule = self.job.rule();
        let environment = self.environment.take().unwrap_or_else(|| {
            let below = self.below.take().expect("the level before");
            let mut vectors = below.into_memory().expect("a level that was just made is in memory");
            rule.link(&self.header, &mut vectors);
            vectors
        });
        let mut header = self.header.clone();
        header.settings.level = self.next;
        header.settings.below_digest = below_digest.into();
        if let Some(context) = header.settings.model.context_mut() {
            context.centred = self.job.centres_context(self.next);
        }
        self.next = self.next.next();
        let level = Level::new(header, rule.tables(environment, sums));
        self.below = level.as_ref().ok().filter(|_| !self.sums.is_empty()).cloned();
        Some(level)
    }
}
