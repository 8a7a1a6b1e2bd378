//! The experiments of Kelly et al. (2020), and standard benchmarks, on trained levels.
//!
//! Each evaluation scores one [`Subject`] on gold data, which is read from a file or made from values, and gives a
//! result of its own type. A [`Batch`] scores several levels on the items that all of them have. A [`Record`] adds
//! where a result came from and can be saved, so that separate jobs score the levels, and [`load`] and
//! [`between_levels`] join them later. [`suite`] runs all the evaluations on the published gold files.
//!
//! ```no_run
//! use hololex::eval::{self, Batch, pos, tagging::Tagging};
//!
//! let tags = Tagging::new("mine", [("owl", "N"), ("fox", "N"), ("ran", "V"), ("slept", "V")]);
//! let batch = Batch::open(&["small-run", "large-run"])?;
//! let scored = batch.score(&tags.gold, |level| pos::evaluate(level, &tags, pos::Options::default()));
//! for comparison in eval::between_levels(&scored.collect::<Result<Vec<_>, _>>()?) {
//!     println!("level {} against {}: p = {}", comparison.upper, comparison.lower, comparison.test.p);
//! }
//! # Ok::<(), hololex::Error>(())
//! ```

pub mod analogy;
mod batch;
pub mod choice;
mod comparison;
mod evaluation;
pub mod exemplar;
mod gold;
pub mod minimal_pairs;
pub mod order;
pub mod pairs;
pub mod pos;
mod record;
pub mod resonance;
pub mod sentence;
pub mod similarity;
pub mod stats;
mod subject;
pub mod suite;
pub mod tagging;
pub mod types;

use std::ops::{Range, RangeInclusive};

use crate::algebra::{Matrix, dot_rows};
use crate::{Error, Result, Setting};
pub use batch::Batch;
pub use comparison::{Comparison, Over, Test, between_levels, keep_common_items};
use evaluation::only;
pub use evaluation::{Evaluation, Score};
pub use gold::Gold;
pub use record::{Record, load};
pub use subject::{LeftOut, Omission, Subject};

/// Refuses a `value` of `setting` that is outside `range`.
fn check_range(setting: &'static str, value: usize, range: RangeInclusive<usize>) -> Result<()> {
    if !range.contains(&value) {
        let cause = format!("{} must be from {} to {}, not {value}", Setting(setting), range.start(), range.end());
        return Err(Error::invalid(cause));
    }
    Ok(())
}

/// For each of the rows `words` of a table of unit vectors, its cosines with the rows `others`.
fn cosines(units: &Matrix, words: Range<usize>, others: Range<usize>) -> Vec<f32> {
    let dim = units.width();
    let values = |rows: Range<usize>| &units.values()[rows.start * dim..rows.end * dim];
    let mut cosines = vec![0.0; words.len() * others.len()];
    dot_rows(values(words), values(others), dim, &mut cosines);
    cosines
}

/// The frequency floor for a corpus of `tokens` that matches `floor` in the paper's corpus of 145 million.
fn scaled_floor(floor: u64, tokens: u64) -> u64 {
    ((floor as f64 * tokens as f64 / 145e6).round() as u64).max(1)
}
