//! The experiments of Kelly et al. (2020), and standard benchmarks, on trained levels.
//!
//! Each evaluation scores one [`Subject`] and gives a result of its own type. A [`Record`] adds where the result came
//! from and can be saved, so that separate jobs score the levels and [`load`] and [`between_levels`] join them later.
//!
//! ```no_run
//! use hololex::eval::{self, order::Order};
//!
//! let records = eval::load::<Order>("run".as_ref())?;
//! for comparison in eval::between_levels(&records) {
//!     println!("level {} against {}: p = {}", comparison.upper, comparison.lower, comparison.test.p);
//! }
//! # Ok::<(), hololex::Error>(())
//! ```

pub mod analogy;
mod batch;
pub mod exemplar;
pub mod order;
pub mod pairs;
pub mod pos;
mod record;
pub mod sentence;
pub mod similarity;
pub mod stats;
mod subject;
pub mod suite;
pub mod tagging;
pub mod types;

pub use batch::Batch;
pub use record::{Comparison, Evaluation, Gold, Over, Record, Score, Test, between_levels, load};
pub use subject::{LeftOut, Omission, Subject};

/// The frequency floor for a corpus of `tokens` that matches `floor` in the paper's corpus of 145 million.
fn scaled_floor(floor: u64, tokens: u64) -> u64 {
    ((floor as f64 * tokens as f64 / 145e6).round() as u64).max(1)
}
