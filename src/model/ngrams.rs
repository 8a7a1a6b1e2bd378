//! Which n-grams a token learns (Kelly et al., section 2.1.1), and the plan that sums them in the fewest steps.
//!
//! An n-gram is folded from the left, `g ← (P_before g) * e`, with `Φ` in the token's place. The fold is linear, so
//! n-grams with the same words still ahead advance as one chain, and `δ` lets a new one join at any word.

use std::collections::VecDeque;
use std::ops::{Range, RangeInclusive};

use crate::engine::{Bind, Bound, Factor, Part, Plan, Planner, Total};
use crate::error::Setting;
use crate::{Error, Result};

/// The words of a wider window than this do not fit a core's own cache, once they are in lanes.
const CACHED_WINDOW: usize = 7;

/// So this many targets go through such a window together, and a word is fetched once for all of them.
const SIDE_BY_SIDE: usize = 4;

/// The n-grams around a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ngrams {
    pub(super) window: usize,
    pub(super) min_n: usize,
    pub(super) max_n: usize,
    pub(super) open: bool,
    /// Whether a sentence has a boundary before its first word and after its last, which counts as a word.
    pub(super) boundaries: bool,
}

impl Ngrams {
    /// The widest window for open n-grams, whose number doubles with each word.
    const MAX_OPEN_WINDOW: usize = 10;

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
            return Ok(Self { window, min_n, max_n, open, boundaries: false });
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

    /// Whether some lengths that fit the window are left out.
    pub(crate) fn has_limited_lengths(&self) -> bool {
        self.min_n > 2 || self.max_n < 2 * self.window + 1
    }

    /// How many words to either side of the token they reach.
    pub fn window(&self) -> usize {
        self.window.min(self.max_n - 1)
    }

    /// Whether each total also holds `Φ` alone, which is no n-gram. It is far cheaper to take it out afterwards than to
    /// keep the n-grams that start at the token in a chain of their own.
    pub(crate) fn adds_placeholder(&self) -> bool {
        self.min_n == 2
    }

    /// The plan for `targets` in a sentence of `len` words. A target's total has its position as the label.
    ///
    /// It also serves any shorter sentence, since an n-gram that reaches past the end meets a zero vector.
    pub fn plan(&self, len: usize, targets: Range<usize>) -> Plan {
        let side_by_side = if self.window() > CACHED_WINDOW { SIDE_BY_SIDE } else { 1 };
        let mut planner = Planner::default();
        for first in targets.clone().step_by(side_by_side) {
            let neighbours = first..targets.end.min(first + side_by_side);
            let mut folds: Vec<_> = neighbours.map(|target| self.fold(len, target)).collect();
            // The fold that is furthest behind goes next, so that they take a word in turn.
            while let Some(fold) =
                folds.iter_mut().filter(|fold| !fold.links.is_empty()).min_by_key(|fold| fold.links[0].at)
            {
                fold.advance(&mut planner);
            }
        }
        planner.finish()
    }

    fn fold(&self, len: usize, target: usize) -> Fold {
        let window = target.saturating_sub(self.window)..=(len - 1).min(target + self.window);
        let links = if self.open { open_ngrams(target, window) } else { self.runs(target, window) };
        Fold { target, links, last: None, total: None }
    }

    /// The sum of the runs of words in `window` that hold `target`.
    ///
    /// Ends whose runs may start at the same words share a chain. To group the runs by their starts would take as many
    /// transforms in mid-sentence, but more near its end, and every step would have to add to the total.
    fn runs(&self, target: usize, window: RangeInclusive<usize>) -> VecDeque<Link> {
        let shortest = if self.adds_placeholder() { 1 } else { self.min_n };
        // For each word at which runs end, the words at which they start.
        let starts = |end: usize| {
            let first = (end + 1).saturating_sub(self.max_n).max(*window.start());
            first..(end + 2).saturating_sub(shortest).min(target + 1)
        };
        let ends: Vec<usize> = (target..=*window.end()).filter(|&end| !starts(end).is_empty()).collect();
        let mut links = VecDeque::new();
        for ends in ends.chunk_by(|&a, &b| starts(a) == starts(b)) {
            let starts = starts(ends[0]);
            for at in starts.start..=ends[ends.len() - 1] {
                let continues = (at > starts.start).then_some(Part::Product);
                let total = if at >= ends[0] { Effect::Add } else { Effect::Skip };
                links.push_back(Link { at, continues, impulse: starts.contains(&at), total });
            }
        }
        links
    }
}

/// The sum of the subsequences of `window` that hold `target`. Each word but the target is taken or skipped, so the
/// chain is the sum of both: `g ← g + (P_before g + δ) * e`.
fn open_ngrams(target: usize, window: RangeInclusive<usize>) -> VecDeque<Link> {
    let link = |at| {
        let total = if at == target { Effect::Replace } else { Effect::Add };
        Link { at, continues: Some(Part::Total), impulse: at <= target, total }
    };
    window.map(link).collect()
}

/// One bind step of a target's n-grams.
struct Link {
    /// The position of the word to bind.
    at: usize,
    /// Which result of the step before it continues, if any.
    continues: Option<Part>,
    /// Whether n-grams start here.
    impulse: bool,
    total: Effect,
}

/// What a product does to the target's total.
#[derive(PartialEq)]
enum Effect {
    Skip,
    Add,
    Replace,
}

/// A target whose steps are being handed to the planner.
struct Fold {
    target: usize,
    /// The steps still to come.
    links: VecDeque<Link>,
    last: Option<Bound>,
    total: Option<Total>,
}

impl Fold {
    /// Plans the next step, and emits the total after the last one.
    fn advance(&mut self, planner: &mut Planner) {
        let Some(link) = self.links.pop_front() else { return };
        let chain = self.last.zip(link.continues).map(|(last, part)| match part {
            Part::Product => last.product,
            Part::Total => last.total.into(),
        });
        let factor = if link.at == self.target { Factor::Placeholder } else { Factor::Word(link.at as u32) };
        let plus = self.total.filter(|_| link.total == Effect::Add);
        let bound = planner.bind(Bind { chain, impulse: link.impulse, factor, plus });
        self.last = Some(bound);
        if link.total != Effect::Skip {
            self.total = Some(bound.total);
        }
        if let (true, Some(total)) = (self.links.is_empty(), self.total) {
            planner.emit(total, self.target as u32);
        }
    }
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
        // Up to n words: n − 2 left contexts, and a chain of 1 to n − 1 steps for each end, the first one stored.
        assert_eq!(transforms(5, 2, 5, false), 3 + 10 - 1);
        assert_eq!(transforms(6, 2, 7, false), 5 + 21 - 1);
        assert_eq!(transforms(10, 7, 7, false), 5 + 21 - 1);
        assert_eq!(transforms(10, 2, 2, false), 0);
    }

    #[test]
    fn short_ngrams_add_to_the_total_once_for_each_end() {
        let plan = Ngrams::new(6, 2, 7, false).unwrap().plan(13, 6..7);
        assert_eq!(plan.steps().iter().filter(|step| step.total.is_some()).count(), 7);
    }

    #[test]
    fn left_contexts_at_the_start_of_a_sentence_extend_one_another() {
        let plan = Ngrams::new(99, 2, 199, false).unwrap().plan(20, 0..20);
        assert_eq!(plan.transforms(), 18 + (1..20).sum::<usize>() - 1);
    }
}
