//! Recovering features from a vector alone, given the codebook.
//!
//! A dot product with each feature's vector tells what a short sum holds. In a long sum, strong features drown weak
//! ones. So the surest features are subtracted first, and the rest are sought in what is left:
//!
//! ```text
//! repeat: find how much adding, or taking back, each feature would shorten the residue
//!         make the changes that gain at least half as much as the best one, if they still do by their turn
//! until no change gains
//! ```

use rayon::prelude::*;
use serde::Serialize;

use crate::algebra::{Dim, Matrix, random, vector};
use crate::utterance::space::codebook::Codebook;
use crate::utterance::{Family, Settings, Space};
use crate::{Error, Result, Setting, interrupt};

/// Every round shortens the residue. A vector that needs more rounds than this is too crowded to be read.
const MOST_ROUNDS: usize = 64;

/// What was read from a vector.
pub struct Recovered {
    /// The features, in order.
    pub features: Vec<Found>,
    /// The share of the vector's squared length that they do not account for.
    pub residue: f64,
}

/// One feature of a vector.
pub struct Found {
    /// Its number.
    pub id: u32,
    /// Its weight, times the number of times that it was found.
    pub weight: f32,
    /// How much of its vector the others leave unexplained.
    pub measured: f32,
}

fn candidates(codebook: &Codebook) -> impl ParallelIterator<Item = u32> {
    interrupt::check();
    let ids = (0..codebook.features.names.len() as u32).into_par_iter().with_min_len(4096);
    ids.filter(|&id| codebook.is_in_use(id))
}

/// The features whose own dot product with `v` is over half of what their presence would give.
fn by_dot_product(codebook: &Codebook, v: &[f32]) -> Vec<u32> {
    candidates(codebook).filter(|&id| 2.0 * codebook.dot(id, v) > codebook.weight(id) * codebook.energy()).collect()
}

/// A vector, taken apart into features and a residue.
struct Decomposition<'a> {
    codebook: &'a Codebook,
    repeats: bool,
    /// How many times each feature has been found.
    times: Vec<i32>,
    residue: Vec<f32>,
}

impl Decomposition<'_> {
    /// Whether to find a feature once more (1) or once less (−1), and how much that would shorten the residue.
    fn best_change(&self, id: u32) -> (i32, f32) {
        let codebook = self.codebook;
        let overlap = codebook.dot(id, &self.residue);
        let may_repeat = || self.repeats && Family::of(codebook.name(id)).is_some_and(Family::is_of_words);
        let change = if self.times[id as usize] == 0 || overlap > 0.0 && may_repeat() { 1 } else { -1 };
        let step = change as f32 * codebook.weight(id);
        (change, step * (2.0 * overlap - step * codebook.energy()))
    }
}

/// The features that together explain `v`. If `repeats`, a word may be in it several times.
pub fn recover(codebook: &Codebook, v: &[f32], repeats: bool) -> Recovered {
    let times = vec![0; codebook.features.names.len()];
    let mut parts = Decomposition { codebook, repeats, times, residue: v.to_vec() };
    for _ in 0..MOST_ROUNDS {
        let gains = candidates(codebook).map(|id| (id, parts.best_change(id).1));
        let mut gains: Vec<(u32, f32)> = gains.filter(|&(_, gain)| gain > 0.0).collect();
        let Some(best) = gains.iter().map(|&(_, gain)| gain).reduce(f32::max) else { break };
        gains.retain(|&(_, gain)| gain >= best / 2.0);
        gains.sort_by(|a, b| b.1.total_cmp(&a.1));
        for (id, _) in gains {
            let (change, gain) = parts.best_change(id);
            if gain >= best / 2.0 {
                codebook.add(id, -change as f32 * codebook.weight(id), &mut parts.residue);
                parts.times[id as usize] += change;
            }
        }
    }
    let mut features = Vec::new();
    for (id, &times) in (0..).zip(&parts.times).filter(|&(_, &times)| times > 0) {
        let weight = times as f32 * codebook.weight(id);
        features.push(Found { id, weight, measured: weight + codebook.dot(id, &parts.residue) / codebook.energy() });
    }
    let residue = vector::dot(&parts.residue, &parts.residue) / vector::dot(v, v).max(f64::MIN_POSITIVE);
    Recovered { features, residue }
}

/// How well one method recovers features, over all the features of all the utterances tried.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Score {
    /// The share of the recovered features that the utterances do hold.
    pub precision: f64,
    /// The share of the features held that were recovered.
    pub recall: f64,
    /// The share of utterances recovered without a fault.
    pub exact: f64,
}

impl Score {
    /// Scores the features `found` in each utterance against those `held`. All lists are sorted.
    fn of(held: &[Vec<u32>], found: &[Vec<u32>]) -> Self {
        let mut right = 0;
        let mut exact = 0;
        for (held, found) in held.iter().zip(found) {
            right += found.iter().filter(|id| held.binary_search(id).is_ok()).count();
            exact += usize::from(held == found);
        }
        let total = |lists: &[Vec<u32>]| lists.iter().map(Vec::len).sum::<usize>().max(1) as f64;
        Self {
            precision: right as f64 / total(found),
            recall: right as f64 / total(held),
            exact: exact as f64 / held.len() as f64,
        }
    }
}

/// The two methods at one dimension.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Trial {
    /// The dimension.
    pub dim: usize,
    /// The utterances tried.
    pub utterances: usize,
    /// Subtracting the surest features first.
    #[serde(flatten)]
    pub subtraction: Score,
    /// One dot product with each feature, cut at half its weight.
    pub dot_product: Score,
}

impl Space {
    /// Encodes a random `sample` of the utterances anew at each of `dims`, or else at the space's own dimension, and
    /// recovers their features.
    pub fn recovery(&self, dims: &[usize], sample: usize) -> Result<Vec<Trial>> {
        if sample == 0 {
            return Err(Error::invalid(format!("{} must be at least 1", Setting("sample"))));
        }
        let mut dims = dims.iter().copied().map(Dim::new).collect::<Result<Vec<_>>>()?;
        if dims.is_empty() {
            dims.push(self.settings.dim);
        }
        let mut rows: Vec<usize> = (0..self.rows()).collect();
        random::shuffle(&mut random::stream(self.settings.seed, "recovery", ""), &mut rows);
        let lists = self.store.lists()?;
        let sample: Vec<&[u32]> = rows.into_iter().take(sample).map(|row| lists.row(row)).collect();
        dims.into_iter().map(|dim| self.trial(dim, &sample)).collect()
    }

    fn trial(&self, dim: Dim, sample: &[&[u32]]) -> Result<Trial> {
        let stored = &self.codebook.features;
        let width = stored.dense.as_ref().map_or(0, Matrix::width);
        if width > dim.get() {
            return Err(self.fault(format!("its dense vectors need a dimension of at least {width}")));
        }
        let settings = Settings { dim, ..self.settings.clone() };
        let codebook =
            Codebook::new(&settings, self.rows(), stored.names.clone(), stored.counts.clone(), stored.dense.clone())?;
        let distinct = |list: &&[u32]| {
            let mut ids: Vec<u32> = list.iter().copied().filter(|&id| codebook.is_in_use(id)).collect();
            ids.dedup();
            ids
        };
        let held: Vec<Vec<u32>> = sample.iter().map(distinct).collect();
        let both_methods = |list: &&[u32]| -> (Vec<u32>, Vec<u32>) {
            let mut v = vec![0.0; dim.get()];
            codebook.compose(list.iter().copied(), &mut v);
            let recovered = recover(&codebook, &v, settings.repeats);
            (recovered.features.iter().map(|found| found.id).collect(), by_dot_product(&codebook, &v))
        };
        let (by_subtraction, by_dot_product): (Vec<_>, Vec<_>) = sample.par_iter().map(both_methods).unzip();
        Ok(Trial {
            dim: dim.get(),
            utterances: sample.len(),
            subtraction: Score::of(&held, &by_subtraction),
            dot_product: Score::of(&held, &by_dot_product),
        })
    }
}
