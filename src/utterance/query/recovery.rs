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
use crate::utterance::{Codebook, Settings, Space, shuffled};
use crate::{Error, Result};

/// Every round shortens the residue. A vector that needs more rounds than this is too crowded to be read.
const MOST_ROUNDS: usize = 64;

/// What was read from a vector.
pub struct Recovered {
    /// The features, in order, each with its measured weight: how much of its vector the others leave unexplained.
    pub features: Vec<(u32, f32)>,
    /// The share of the vector's squared length that they do not account for.
    pub residue: f64,
}

/// The features that some utterance holds. A level brings others.
fn candidates(codebook: &Codebook) -> impl ParallelIterator<Item = u32> {
    let counts = codebook.features.counts.par_iter().with_min_len(4096);
    counts.enumerate().filter(|&(_, &count)| count > 0).map(|(id, _)| id as u32)
}

/// The features whose own dot product with `v` is over half of what their presence would give.
pub fn by_dot_product(codebook: &Codebook, v: &[f32]) -> Vec<u32> {
    candidates(codebook).filter(|&id| 2.0 * codebook.dot(id, v) > codebook.weight(id) * codebook.energy()).collect()
}

/// The features that together explain `v`.
pub fn recover(codebook: &Codebook, v: &[f32]) -> Recovered {
    let (mut residue, mut held) = (v.to_vec(), vec![false; codebook.features.names.len()]);
    let step = |id: u32, held: &[bool]| if held[id as usize] { -codebook.weight(id) } else { codebook.weight(id) };
    let gain =
        |id: u32, step: f32, residue: &[f32]| step * (2.0 * codebook.dot(id, residue) - step * codebook.energy());
    for _ in 0..MOST_ROUNDS {
        let gains = candidates(codebook).map(|id| (id, gain(id, step(id, &held), &residue)));
        let mut gains: Vec<(u32, f32)> = gains.filter(|&(_, gain)| gain > 0.0).collect();
        let Some(best) = gains.iter().map(|&(_, gain)| gain).reduce(f32::max) else { break };
        gains.retain(|&(_, gain)| gain >= best / 2.0);
        gains.sort_by(|a, b| b.1.total_cmp(&a.1));
        for (id, _) in gains {
            let step = step(id, &held);
            if gain(id, step, &residue) >= best / 2.0 {
                codebook.add(id, -step, &mut residue);
                held[id as usize] ^= true;
            }
        }
    }
    let measured = |id: u32| (id, codebook.weight(id) + codebook.dot(id, &residue) / codebook.energy());
    Recovered {
        features: (0..).zip(&held).filter(|&(_, &held)| held).map(|(id, _)| measured(id)).collect(),
        residue: vector::dot(&residue, &residue) / vector::dot(v, v).max(f64::MIN_POSITIVE),
    }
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
    /// Scores pairs of a true and a recovered list, both sorted.
    fn of(pairs: &[(&[u32], Vec<u32>)]) -> Self {
        let sum = |count: fn(&[u32], &[u32]) -> usize| pairs.iter().map(|(a, b)| count(a, b)).sum::<usize>() as f64;
        let right = sum(|held, found| found.iter().filter(|id| held.binary_search(id).is_ok()).count());
        Self {
            precision: right / sum(|_, found| found.len()).max(1.0),
            recall: right / sum(|held, _| held.len()).max(1.0),
            exact: sum(|held, found| usize::from(held == found)) / pairs.len() as f64,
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
    /// [`recover`].
    #[serde(flatten)]
    pub subtraction: Score,
    /// [`by_dot_product`].
    pub dot_product: Score,
}

/// Encodes a random `sample` of the space's utterances anew at each of `dims`, and recovers their features.
pub fn measure(space: &Space, dims: &[Dim], sample: usize) -> Result<Vec<Trial>> {
    let (lists, stored) = (space.lists.all()?, &space.codebook.features);
    let mut rows = shuffled(space.rows(), &mut random::stream(space.settings.seed, "recovery", ""));
    rows.truncate(sample);
    let trial = |&dim: &Dim| {
        if let Some(width) = stored.dense.as_ref().map(Matrix::width).filter(|&width| width > dim.get()) {
            return Err(Error::file(space.path(), format!("its dense vectors need a dimension of at least {width}")));
        }
        let settings = Settings { dim, ..space.settings.clone() };
        let (names, counts) = (stored.names.clone(), stored.counts.clone());
        let codebook = Codebook::new(&settings, space.rows(), names, counts, stored.dense.clone())?;
        let score = |method: &(dyn Fn(&[f32]) -> Vec<u32> + Sync)| {
            let pair = |&row: &usize| {
                let mut v = vec![0.0; dim.get()];
                codebook.compose(lists.row(row).iter().copied(), &mut v);
                (lists.row(row), method(&v))
            };
            Score::of(&rows.par_iter().map(pair).collect::<Vec<_>>())
        };
        Ok(Trial {
            dim: dim.get(),
            utterances: rows.len(),
            subtraction: score(&|v| recover(&codebook, v).features.iter().map(|&(id, _)| id).collect()),
            dot_product: score(&|v| by_dot_product(&codebook, v)),
        })
    };
    dims.iter().map(trial).collect()
}
