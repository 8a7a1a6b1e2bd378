//! Which n-grams a token learns (Kelly et al., section 2.1.1), and the plan that sums them in the fewest steps.
//!
//! An n-gram is folded from the left, `g ← (P_before g) * e`, with `Φ` in the token's place. The fold is linear, so
//! n-grams with the same words still ahead advance as one chain, and `δ` lets a new one join at any word.

use std::ops::{Range, RangeInclusive};

use crate::engine::{Bind, Factor, Plan, Planner, Total, Value};
use crate::error::Setting;
use crate::{Error, Result};

/// The n-grams around a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ngrams {
    pub(super) window: usize,
    pub(super) min_n: usize,
    pub(super) max_n: usize,
    pub(super) open: bool,
}

impl Ngrams {
    /// The widest window for open n-grams, whose number doubles with each word.
    pub const MAX_OPEN_WINDOW: usize = 10;

    /// The runs of `min_n` to `max_n` words that reach at most `window` words to either side of the token. If they
    /// are `open`, they may have gaps.
    pub fn new(window: usize, min_n: usize, max_n: usize, open: bool) -> Result<Self> {
        let longest = 2 * window + 1;
        let [window_name, min_n_name, max_n_name, open_name] = ["window", "min_n", "max_n", "open"].map(Setting);
        let fault = if min_n < 2 {
            format!("{min_n_name} must be at least 2, not {min_n}")
        } else if min_n > longest {
            format!("{min_n_name} is {min_n}, but {window_name} {window} holds only {longest} words")
        } else if min_n > max_n {
            format!("{min_n_name} ({min_n}) is more than {max_n_name} ({max_n})")
        } else if open && window > Self::MAX_OPEN_WINDOW {
            format!("{open_name} allows a {window_name} of up to {}, not {window}", Self::MAX_OPEN_WINDOW)
        } else if open && (min_n > 2 || max_n < longest) {
            format!("{open_name} takes n-grams of every length, so leave out {min_n_name} and {max_n_name}")
        } else {
            return Ok(Self { window, min_n, max_n, open });
        };
        Err(Error::Invalid(fault))
    }

    /// The fewest words in an n-gram.
    pub fn min_n(&self) -> usize {
        self.min_n
    }

    /// The most words in an n-gram.
    pub fn max_n(&self) -> usize {
        self.max_n
    }

    /// Whether they may have gaps.
    pub fn is_open(&self) -> bool {
        self.open
    }

    /// How many words to either side of the token they reach.
    pub fn window(&self) -> usize {
        self.window.min(self.max_n - 1)
    }

    /// Whether each total also holds `Φ` alone, which is no n-gram. It is far cheaper to take it out afterwards than to
    /// keep the n-grams that start at the token in a chain of their own.
    pub(super) fn adds_placeholder(&self) -> bool {
        self.min_n == 2
    }

    /// The plan for `targets` in a sentence of `len` words. A target's total has its position as the label.
    ///
    /// It also serves any shorter sentence, since an n-gram that reaches past the end meets a zero vector.
    pub fn plan(&self, len: usize, targets: Range<usize>) -> Plan {
        let mut planner = Planner::default();
        for target in targets {
            let (left, right) = (self.window.min(target), self.window.min(len - 1 - target));
            let total = if self.open {
                Some(open_ngrams(&mut planner, target, target - left..=target + right))
            } else {
                self.runs(&mut planner, target, left, right)
            };
            if let Some(total) = total {
                planner.emit(total, target as u32);
            }
        }
        planner.finish()
    }

    /// The sum of the runs that have up to `left` words before `target`, and up to `right` after it.
    fn runs(&self, planner: &mut Planner, target: usize, left: usize, right: usize) -> Option<Total> {
        let shortest = if self.adds_placeholder() { 1 } else { self.min_n };
        // For each word at which runs start, the words at which they end.
        let ends = |start: usize| {
            target.max(start + shortest - 1)..=(target + right).min(start.saturating_add(self.max_n - 1))
        };
        let starts: Vec<usize> = (target - left..=target).filter(|&start| !ends(start).is_empty()).collect();
        let mut total = None;
        for starts in starts.chunk_by(|&a, &b| ends(a) == ends(b)) {
            let (ends, mut chain) = (ends(starts[0]), None);
            for at in starts[0]..=*ends.end() {
                let (impulse, counts) = (at <= starts[starts.len() - 1], ends.contains(&at));
                let bound =
                    planner.bind(Bind { chain, impulse, factor: factor(at, target), plus: total.filter(|_| counts) });
                chain = Some(bound.product);
                if counts {
                    total = Some(bound.total);
                }
            }
        }
        total
    }
}

fn factor(at: usize, target: usize) -> Factor {
    if at == target { Factor::Placeholder } else { Factor::Word(at as u32) }
}

/// The sum of the subsequences of `window` that hold `target`. Each word but the target is taken or skipped, so the
/// chain is the sum of both: `g ← g + (P_before g + δ) * e`.
fn open_ngrams(planner: &mut Planner, target: usize, window: RangeInclusive<usize>) -> Total {
    let step = |sum: Option<Total>, at| {
        let (chain, plus) = (sum.map(Value::from), sum.filter(|_| at != target));
        Some(planner.bind(Bind { chain, impulse: at <= target, factor: factor(at, target), plus }).total)
    };
    window.fold(None, step).expect("the window holds the target")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The transforms that one more token costs in the middle of a long sentence.
    fn transforms(window: usize, min_n: usize, max_n: usize, open: bool) -> usize {
        let ngrams = Ngrams::new(window, min_n, max_n, open).unwrap();
        ngrams.plan(61, 0..61).transforms() - ngrams.plan(60, 0..60).transforms()
    }

    #[test]
    fn plans_have_no_needless_transforms() {
        // One chain of 2 × window + 1 words: the first is stored, and the last is not continued.
        assert_eq!(transforms(5, 2, 11, false), 9);
        assert_eq!(transforms(10, 2, 21, false), 19);
        assert_eq!(transforms(5, 2, 11, true), 9);
        // Up to n words: n − 2 left contexts, and a chain of 1 to n − 1 steps for each start, the first one stored.
        assert_eq!(transforms(5, 2, 5, false), 3 + 10 - 1);
        assert_eq!(transforms(6, 2, 7, false), 5 + 21 - 1);
        assert_eq!(transforms(10, 7, 7, false), 5 + 21 - 1);
        assert_eq!(transforms(10, 2, 2, false), 0);
    }

    #[test]
    fn left_contexts_at_the_start_of_a_sentence_extend_one_another() {
        let plan = Ngrams::new(99, 2, 199, false).unwrap().plan(20, 0..20);
        assert_eq!(plan.transforms(), 18 + (1..20).sum::<usize>() - 1);
    }
}
