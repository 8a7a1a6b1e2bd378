//! Rates the orders of a test's words against its echoes: all orders of a short sentence, or a beam of a long one's.

use rayon::prelude::*;

use super::encode::{Encoder, Orders, Workspace};
use super::{Options, Search};
use crate::algebra::{dot_rows, random};
use crate::corpus::WordId;
use crate::eval::stats;

/// An exhaustive search gives each lane one beginning, and all orders of this many last words.
const TAIL: usize = 3;

/// How many random orders stand for all in the deviation of a long sentence.
const RANDOM_ORDERS: usize = 2000;

/// How many sentences are encoded and rated at once.
const BATCH: usize = 16;

/// What one echo makes of a test.
pub(super) struct Verdict {
    pub best: Vec<WordId>,
    pub rank: Option<usize>,
    pub deviation: f64,
}

enum Strategy {
    /// Every order of the places, alphabetically, and the plan for each run of them that differ only in their tails.
    Exhaustive { orders: Vec<Vec<u8>>, tails: Orders, run: usize },
    /// For each number of words already placed, the plan that tries each other word next.
    Beam { steps: Vec<Orders>, as_given: Orders },
}

/// The search for sentences of one length.
pub(super) struct Searcher<'a> {
    encoder: &'a Encoder,
    strategy: Strategy,
    options: Options,
}

/// Every order of `0..length`, alphabetically.
fn all_orders(length: u8) -> Vec<Vec<u8>> {
    let mut orders = vec![Vec::new()];
    for _ in 0..length {
        let mut longer = Vec::new();
        for order in &orders {
            for next in (0..length).filter(|place| !order.contains(place)) {
                longer.push([&order[..], &[next]].concat());
            }
        }
        orders = longer;
    }
    orders
}

fn arrange(bag: &[WordId], order: &[u8]) -> Vec<WordId> {
    order.iter().map(|&place| bag[usize::from(place)]).collect()
}

/// How many standard deviations `cosine` lies above the mean of `all`.
fn deviation(cosine: f64, all: &[f64]) -> f64 {
    let (mean, sd) = stats::mean_and_sd(all);
    if sd > 0.0 { (cosine - mean) / sd } else { 0.0 }
}

impl<'a> Searcher<'a> {
    pub fn new(encoder: &'a Encoder, length: usize, options: Options) -> Self {
        let places = length as u8;
        let strategy = if length <= options.exhaustive {
            let orders = all_orders(places);
            let run = (1..=TAIL.min(length)).product();
            Strategy::Exhaustive { tails: encoder.plan(&orders[..run]), orders, run }
        } else {
            let choices = |placed: u8| (placed..places).map(|next| (0..placed).chain([next]).collect()).collect();
            let steps = (0..places).map(choices).map(|orders: Vec<Vec<u8>>| encoder.plan(&orders)).collect();
            Strategy::Beam { steps, as_given: encoder.plan_as_given() }
        };
        Self { encoder, strategy, options }
    }

    pub fn kind(&self) -> Search {
        match self.strategy {
            Strategy::Exhaustive { .. } => Search::Exhaustive,
            Strategy::Beam { .. } => Search::Beam,
        }
    }

    /// Each echo's verdict on `original`. `bag` has the same words, with equal ones side by side. Of orders that tie,
    /// the nearest to `bag` wins.
    pub fn judge(&self, bag: &[WordId], original: &[WordId], echoes: &[f32]) -> Vec<Verdict> {
        match &self.strategy {
            Strategy::Exhaustive { orders, tails, run } => {
                let sentences: Vec<_> = orders.iter().step_by(*run).map(|order| arrange(bag, order)).collect();
                let cosines = self.rate(&mut self.encoder.workspace(), tails, *run, &sentences, echoes);
                exhaustive(bag, original, orders, &cosines)
            }
            Strategy::Beam { steps, as_given } => {
                let sentences = self.with_random_orders(original, bag);
                let cosines = self.rate(&mut self.encoder.workspace(), as_given, 1, &sentences, echoes);
                let echoes = echoes.par_chunks(self.encoder.dim());
                let count = echoes.len();
                let verdict = |workspace: &mut Workspace, (number, echo): (usize, &[f32])| {
                    let own: Vec<f64> = cosines.iter().skip(number).step_by(count).map(|&own| own.into()).collect();
                    let best = self.beam(workspace, steps, bag, echo);
                    Verdict { best, rank: None, deviation: deviation(own[0], &own[1..]) }
                };
                echoes.enumerate().map_init(|| self.encoder.workspace(), verdict).collect()
            }
        }
    }

    /// `original`, and then random orders of its `bag`.
    fn with_random_orders(&self, original: &[WordId], bag: &[WordId]) -> Vec<Vec<WordId>> {
        let mut stream = random::stream(self.options.seed, "orders", "");
        let mut sentences = vec![original.to_vec()];
        for _ in 0..RANDOM_ORDERS {
            let mut words = bag.to_vec();
            random::shuffle(&mut stream, &mut words);
            sentences.push(words);
        }
        sentences
    }

    /// The cosines of each of the `count` `orders` of each sentence with each echo, in that nesting.
    fn rate(
        &self,
        workspace: &mut Workspace,
        orders: &Orders,
        count: usize,
        sentences: &[Vec<WordId>],
        echoes: &[f32],
    ) -> Vec<f32> {
        let dim = self.encoder.dim();
        let per_sentence = count * echoes.len() / dim;
        let mut cosines = vec![0.0; sentences.len() * per_sentence];
        let mut vectors = Vec::new();
        for (sentences, cosines) in sentences.chunks(BATCH).zip(cosines.chunks_mut(BATCH * per_sentence)) {
            vectors.resize(sentences.len() * count * dim, 0.0);
            workspace.encode(orders, sentences, &mut vectors);
            dot_rows(&vectors, echoes, dim, cosines);
        }
        cosines
    }

    /// Builds an order from the left, keeping the beginnings whose own order vectors are nearest to `echo`.
    fn beam(&self, workspace: &mut Workspace, steps: &[Orders], bag: &[WordId], echo: &[f32]) -> Vec<WordId> {
        // Each entry is a beginning, followed by the other words in the order of `bag`.
        let mut beam = vec![bag.to_vec()];
        for (placed, step) in steps.iter().enumerate() {
            let choices = bag.len() - placed;
            let cosines = self.rate(workspace, step, choices, &beam, echo);
            let choice = |at: usize| (&beam[at / choices], placed + at % choices);
            let is_new = |&at: &usize| {
                let (words, next) = choice(at);
                next == placed || words[next] != words[next - 1]
            };
            let mut ranked: Vec<usize> = (0..cosines.len()).filter(is_new).collect();
            ranked.sort_by(|&a, &b| cosines[b].total_cmp(&cosines[a]));
            let extend = |(words, next): (&Vec<WordId>, usize)| {
                let mut words = words.clone();
                words[placed..=next].rotate_right(1);
                words
            };
            beam = ranked.into_iter().take(self.options.beam).map(choice).map(extend).collect();
        }
        beam.swap_remove(0)
    }
}

/// The verdicts, from the cosine of each of `orders` with each echo.
fn exhaustive(bag: &[WordId], original: &[WordId], orders: &[Vec<u8>], cosines: &[f32]) -> Vec<Verdict> {
    // Orders that only swap equal words are one order. The one that keeps them as they are in `bag` stands for it.
    let repeats: Vec<u8> = (1..bag.len()).filter(|&at| bag[at] == bag[at - 1]).map(|at| at as u8).collect();
    let stands = |order: &[u8]| {
        let position = |place: u8| order.iter().position(|&other| other == place);
        repeats.iter().all(|&place| position(place - 1) < position(place))
    };
    let distinct: Vec<usize> = (0..orders.len()).filter(|&at| stands(&orders[at])).collect();
    let is_original = |&at: &usize| orders[at].iter().map(|&place| &bag[usize::from(place)]).eq(original);
    let given = distinct.iter().position(is_original).expect("the bag has the original's words");
    let echoes = cosines.len() / orders.len();
    let verdict = |echo: usize| {
        let cosines: Vec<f64> = distinct.iter().map(|&at| cosines[at * echoes + echo].into()).collect();
        let beats = |a: usize, b: usize| cosines[a] > cosines[b] || cosines[a] == cosines[b] && a < b;
        let best = (0..cosines.len()).fold(0, |best, at| if beats(at, best) { at } else { best });
        let rank = 1 + (0..cosines.len()).filter(|&at| beats(at, given)).count();
        Verdict {
            best: arrange(bag, &orders[distinct[best]]),
            rank: Some(rank),
            deviation: deviation(cosines[given], &cosines),
        }
    };
    (0..echoes).map(verdict).collect()
}
