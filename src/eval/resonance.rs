//! Putting a sentence's words back in order with no exemplars: the order with the best
//! [score](crate::query::Scored) wins.

use serde::{Deserialize, Serialize};

use super::exemplar::{self, Search, Sentences};
use super::stats::{self, Estimate};
use super::{Evaluation, LeftOut, Score, Subject, Test, only};
use crate::archive::Level;
use crate::corpus::WordId;
use crate::query::{Resonance, Slot};
use crate::{Result, interrupt};

/// How orders are searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Options {
    /// Sentences of up to this many words have all their orders tried.
    pub exhaustive: usize,
    /// How many beginnings the search of a longer sentence keeps. At least 1.
    pub beam: usize,
}

impl Default for Options {
    fn default() -> Self {
        let exemplar::Options { exhaustive, beam, .. } = exemplar::Options::default();
        Self { exhaustive, beam }
    }
}

/// How well a level's scores order words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ResonantOrder {
    /// The settings.
    pub options: Options,
    /// The share of tests put in their original order.
    pub accuracy: f64,
    /// Wilson's 95% interval of it.
    pub interval: [f64; 2],
    /// The number of tests scored.
    pub tests: usize,
    /// The mean rank of the original, in the tests that had all their orders tried.
    pub rank: Option<Estimate>,
    /// The mean edit distance.
    pub edit_distance: Estimate,
    /// The tests not scored.
    pub left_out: LeftOut,
    /// Each test, in the order given.
    pub items: Vec<Item>,
}

/// One test sentence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    /// Its words, with spaces between.
    pub sentence: String,
    /// How its orders were searched.
    pub search: Search,
    /// The order with the best score.
    pub produced: String,
    /// 1 if that is the original, and otherwise 0.
    pub accuracy: f64,
    /// The original's rank among the distinct orders, from 1. A beam search gives none.
    pub rank: Option<usize>,
    /// The words to insert, delete or replace to make the original of the order produced.
    pub edit_distance: usize,
}

impl ResonantOrder {
    fn of(options: Options, items: Vec<Item>, left_out: LeftOut) -> Option<Self> {
        let mean = |measure: fn(&Item) -> Option<f64>| {
            let values: Vec<f64> = items.iter().filter_map(measure).collect();
            (!values.is_empty()).then(|| Estimate::of(&values))
        };
        let accuracy = mean(|item| Some(item.accuracy))?.mean;
        Some(Self {
            options,
            accuracy,
            interval: stats::wilson(accuracy, items.len()),
            tests: items.len(),
            rank: mean(|item| Some(item.rank? as f64)),
            edit_distance: mean(|item| Some(item.edit_distance as f64))?,
            left_out,
            items,
        })
    }
}

impl Evaluation for ResonantOrder {
    const NAME: &str = "resonance";
    const NEEDS_TRAINING: bool = true;

    fn options(&self) -> impl Serialize {
        self.options
    }

    fn left_out(&self) -> &LeftOut {
        &self.left_out
    }

    fn score(&self) -> Option<Score> {
        Some(Score { measure: "accuracy", value: self.accuracy, interval: Some(self.interval), items: self.tests })
    }

    fn item_names(&self) -> Vec<String> {
        self.items.iter().map(|item| item.sentence.clone()).collect()
    }

    fn narrowed(&self, kept: &[bool], left_out: LeftOut, _: Option<&Level>) -> Option<Self> {
        Self::of(self.options, only(&self.items, kept), left_out)
    }

    fn tests_against(&self, lower: &Self) -> Vec<Test> {
        Test::over_items("accuracy", [&self.items, &lower.items], |item| &item.sentence, |item| item.accuracy)
    }
}

/// The beginning of an order.
#[derive(Clone)]
struct Beginning {
    /// Places in the bag: first those that are in order, and then the rest, rising.
    places: Vec<u8>,
    score: f64,
}

/// The orders of `bag` that the search arrives at, best first. It keeps `width` beginnings of each length. Equal words
/// must be side by side in `bag`. Of orders that tie, the nearest to `bag` comes first.
fn search(resonance: &Resonance, bag: &[WordId], width: usize) -> Vec<Vec<WordId>> {
    // A word's score depends on the two before it alone, so one table serves all orders.
    let slots: Vec<Slot> = bag.iter().map(|&id| Slot::Word(id)).chain([Slot::Edge]).collect();
    let size = slots.len();
    let edge = bag.len();
    let triples = (0..size.pow(3)).map(|at| [at / size / size, at / size % size, at % size].map(|place| slots[place]));
    let table = resonance.of_triples(&triples.collect::<Vec<_>>());
    let score_after = |before: &[u8], next: usize| {
        let back = |steps: usize| before.len().checked_sub(steps).map_or(edge, |at| before[at].into());
        table[(back(2) * size + back(1)) * size + next]
    };

    let mut beam = vec![Beginning { places: (0..edge as u8).collect(), score: 0.0 }];
    for placed in 0..bag.len() {
        interrupt::check();
        let mut longer = Vec::new();
        for Beginning { places, score } in &beam {
            let word = |at: usize| bag[usize::from(places[at])];
            for next in (placed..bag.len()).filter(|&next| next == placed || word(next) != word(next - 1)) {
                let score = score + score_after(&places[..placed], places[next].into());
                let mut places = places.clone();
                places[placed..=next].rotate_right(1);
                longer.push(Beginning { places, score });
            }
        }
        if longer.len() > width {
            longer.sort_by(|a, b| b.score.total_cmp(&a.score));
            longer.truncate(width);
        }
        beam = longer;
    }
    for order in &mut beam {
        order.score += score_after(&order.places, edge);
    }
    beam.sort_by(|a, b| b.score.total_cmp(&a.score));
    beam.iter().map(|order| order.places.iter().map(|&place| bag[usize::from(place)]).collect()).collect()
}

/// Orders the words of each of `tests`.
pub fn evaluate(level: &Subject, tests: &Sentences, options: Options) -> Result<ResonantOrder> {
    exemplar::Options { exhaustive: options.exhaustive, beam: options.beam, ..Default::default() }.check()?;
    let mut left_out = LeftOut::default();
    let originals: Vec<Vec<WordId>> = tests.orderable(level, &mut left_out).into_iter().map(|(_, ids)| ids).collect();
    let resonance = Resonance::new(&level.level, originals.iter().flatten().copied())?;
    let text = |ids: &[WordId]| ids.iter().map(|&id| level.word(id)).collect::<Vec<_>>().join(" ");
    let item = |original: &Vec<WordId>| {
        // The search starts from alphabetical order, so that a tie cannot favour the original.
        let mut bag = original.clone();
        bag.sort_by_key(|&id| level.word(id));
        let is_exhaustive = bag.len() <= options.exhaustive;
        let orders = search(&resonance, &bag, if is_exhaustive { usize::MAX } else { options.beam });
        Item {
            sentence: text(original),
            search: if is_exhaustive { Search::Exhaustive } else { Search::Beam },
            produced: text(&orders[0]),
            accuracy: f64::from(orders[0] == *original),
            rank: orders.iter().position(|order| order == original).filter(|_| is_exhaustive).map(|ahead| ahead + 1),
            edit_distance: strsim::generic_levenshtein(&orders[0], original),
        }
    };
    let items = originals.iter().map(item).collect();
    ResonantOrder::of(options, items, left_out.clone())
        .ok_or_else(|| level.too_few("no sentence can be scored", &left_out))
}
