//! What the results of all evaluations have in common.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{LeftOut, Test};
use crate::archive::Level;

/// The result of one evaluation on one level.
pub trait Evaluation: Clone + Serialize + DeserializeOwned + 'static {
    /// What saved results and tables call it.
    const NAME: &str;

    /// Whether it reads what training has learned, so that the level 0 of a run is passed over.
    const NEEDS_TRAINING: bool = false;

    /// The settings that results must share to be compared.
    fn options(&self) -> impl Serialize;

    /// The gold items that were not scored.
    fn left_out(&self) -> &LeftOut;

    /// The one number that sums the result up, if there is one.
    fn score(&self) -> Option<Score>;

    /// A name for each item that was scored. Results that are never set side by side need none.
    fn item_names(&self) -> Vec<String> {
        Vec::new()
    }

    /// The result on just the items that are `kept`, if it can be told from their scores or with the help of the `level`
    /// that was scored. `left_out` counts the other items too.
    fn narrowed(&self, _kept: &[bool], _left_out: LeftOut, _level: Option<&Level>) -> Option<Self> {
        None
    }

    /// The paired tests of this result against that of a `lower` level, for the same gold data and settings.
    fn tests_against(&self, _lower: &Self) -> Vec<Test> {
        Vec::new()
    }
}

/// The `items` that are `kept`.
pub(super) fn only<T: Clone>(items: &[T], kept: &[bool]) -> Vec<T> {
    items.iter().zip(kept).filter(|&(_, &is_kept)| is_kept).map(|(item, _)| item.clone()).collect()
}

/// The main score of a result.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Score {
    /// What it measures, such as `accuracy`.
    pub measure: &'static str,
    /// The score.
    pub value: f64,
    /// Its 95% interval.
    pub interval: Option<[f64; 2]>,
    /// How many items it is a score of.
    pub items: usize,
}
