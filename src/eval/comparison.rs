//! Results side by side: their common items, and the tests between levels.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use serde::{Deserialize, Serialize};

use super::gold::digest;
use super::{Evaluation, Record, stats};
use crate::archive::{Level, LevelNumber};

/// Narrows results that were scored apart to the items that all of their series have. Each comes with its level, if
/// that is still there.
///
/// Those that cannot be narrowed must not be compared, so each set of items becomes a series of its own. Scoring the
/// levels as one [`Batch`](super::Batch) makes them comparable.
pub fn keep_common_items<'a, T: Evaluation + 'a>(
    records: impl IntoIterator<Item = (&'a mut Record<T>, Option<&'a Level>)>,
) {
    let mut by_series = HashMap::<String, Vec<_>>::new();
    for (record, level) in records {
        by_series.entry(record.series.clone()).or_default().push((record, level));
    }
    for records in by_series.into_values() {
        let names: Vec<Vec<String>> = records.iter().map(|(record, _)| record.result.item_names()).collect();
        let mut common: HashSet<String> = names[0].iter().cloned().collect();
        for own in &names[1..] {
            let own: HashSet<&String> = own.iter().collect();
            common.retain(|name| own.contains(name));
        }
        for ((record, level), mut own) in records.into_iter().zip(names) {
            let kept: Vec<bool> = own.iter().map(|name| common.contains(name)).collect();
            if !kept.contains(&false) {
                continue;
            }
            let mut left_out = record.result.left_out().clone();
            for name in own.iter().filter(|name| !common.contains(*name)) {
                left_out.note("item that another of the levels lacks", name);
            }
            match record.result.narrowed(&kept, left_out, level) {
                Some(result) => record.result = result,
                None => {
                    own.sort_unstable();
                    record.series = digest(&(&record.series, own))[..8].into();
                }
            }
        }
    }
}

/// What a test takes as its independent cases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Over {
    /// Samples of exemplars: whether the difference would hold with other exemplars from this corpus.
    Samples,
    /// Test items: whether it would hold for other words or sentences.
    Items,
}

/// A two-sided repeated-measures permutation test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Test {
    /// What was compared, such as `accuracy`.
    pub measure: String,
    /// The cases.
    pub over: Over,
    /// How many there were.
    pub n: usize,
    /// The mean difference: the upper level less the lower.
    pub difference: f64,
    /// The probability of a difference as large, were the two sides interchangeable.
    pub p: f64,
}

impl Test {
    /// The test of `(upper, lower)` pairs. One case is no evidence, and gives none.
    pub fn paired(measure: &str, over: Over, pairs: impl IntoIterator<Item = (f64, f64)>) -> Option<Self> {
        let (upper, lower): (Vec<f64>, Vec<f64>) = pairs.into_iter().unzip();
        let right_or_wrong = upper.iter().chain(&lower).all(|&score| score == 0.0 || score == 1.0);
        let wins = |a: &[f64], b: &[f64]| a.iter().zip(b).filter(|(a, b)| a > b).count();
        let p = if right_or_wrong {
            stats::paired_sign_test(wins(&upper, &lower), wins(&lower, &upper))
        } else {
            stats::paired_permutation_test(&upper, &lower)
        };
        let n = upper.len();
        let difference = stats::mean(&upper) - stats::mean(&lower);
        (n > 1).then(|| Self { measure: measure.into(), over, n, difference, p })
    }

    /// The test of `value` over the items that an upper and a lower level both scored, if they are enough for one.
    pub(super) fn over_items<'a, T, K: Hash + Eq>(
        measure: &str,
        [upper, lower]: [&'a [T]; 2],
        key: impl Fn(&'a T) -> K,
        value: impl Fn(&T) -> f64,
    ) -> Vec<Self> {
        let values = shared_items(upper, lower, key).into_iter().map(|(upper, lower)| (value(upper), value(lower)));
        Vec::from_iter(Self::paired(measure, Over::Items, values))
    }
}

/// The items that both levels scored, side by side.
pub(super) fn shared_items<'a, T, K: Hash + Eq>(
    upper: &'a [T],
    lower: &'a [T],
    key: impl Fn(&'a T) -> K,
) -> Vec<(&'a T, &'a T)> {
    let lower: HashMap<K, &T> = lower.iter().map(|item| (key(item), item)).collect();
    upper.iter().filter_map(|item| Some((item, *lower.get(&key(item))?))).collect()
}

/// A test between two levels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// The lower level.
    pub lower: LevelNumber,
    /// The upper level.
    pub upper: LevelNumber,
    /// The test.
    #[serde(flatten)]
    pub test: Test,
}

/// The tests between each record and the one before it, where both are of one series and one run.
pub fn between_levels<'a, T: Evaluation + 'a>(records: impl IntoIterator<Item = &'a Record<T>>) -> Vec<Comparison> {
    let records: Vec<_> = records.into_iter().collect();
    let mut comparisons = Vec::new();
    for (lower, upper) in records.iter().zip(records.iter().skip(1)) {
        if lower.series == upper.series && lower.run == upper.run && lower.level <= upper.level {
            for test in upper.result.tests_against(&lower.result) {
                comparisons.push(Comparison { lower: lower.level, upper: upper.level, test });
            }
        }
    }
    comparisons
}
