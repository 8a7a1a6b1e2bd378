//! Random indexing (Karlgren, sections 3 and 4): a token adds the sparse index vectors of its neighbours.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Learner, Reach, Source, Sums};
use crate::Result;
use crate::algebra::sparse::IndexSpace;
use crate::algebra::{Dim, Matrix, Permutation};
use crate::archive::Settings;
use crate::corpus::Vocabulary;

/// Grid steps to one unweighted value.
const STEPS: usize = 1 << 24;

/// How a neighbour's position is marked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Encoding {
    /// It is not.
    Context,
    /// One permutation for before, and one for after.
    Direction,
    /// A permutation for each offset.
    Order,
}

/// The settings of random indexing.
#[derive(Clone, Debug)]
pub struct Indexing {
    pub(super) space: IndexSpace,
    seed: u64,
    dim: Dim,
    pub(super) nonzeros: usize,
    pub(super) window: usize,
    pub(super) encoding: Encoding,
}

impl Indexing {
    pub(super) fn new(seed: u64, dim: Dim, nonzeros: usize, window: usize, encoding: Encoding) -> Result<Self> {
        Ok(Self { space: IndexSpace::new(seed, dim, nonzeros)?, seed, dim, nonzeros, window, encoding })
    }

    /// The settings that a level was trained with, if it is one of random indexing.
    pub fn of(settings: &Settings) -> Option<Self> {
        let encoding = Encoding::deserialize(settings.options.get("encoding")?).ok()?;
        let nonzeros = settings.options.get("nonzeros")?.as_u64()? as usize;
        Self::new(settings.seed, settings.dim, nonzeros, settings.window, encoding).ok()
    }

    /// How positions are marked.
    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// How many words to either side count.
    pub fn window(&self) -> usize {
        self.window
    }

    /// The permutation of the index vector of a neighbour at `offset` from the token. Plain context has none.
    pub fn permutation(&self, offset: isize) -> Option<Permutation> {
        let offset = match self.encoding {
            Encoding::Context => return None,
            Encoding::Direction => offset.signum(),
            Encoding::Order => offset,
        };
        Some(Permutation::new(self.seed, &format!("offset {offset}"), self.dim))
    }

    pub(super) fn source(&self, vocabulary: &Vocabulary, weights: &[f32]) -> Neighbours {
        let entries = vocabulary.words().par_iter().zip(weights).flat_map_iter(|(word, weight)| {
            let steps = (weight * STEPS as f32).round() as i32;
            let vector = self.space.vector(word);
            Vec::from_iter(vector.entries().iter().map(|&(place, sign)| (place, i32::from(sign) * steps)))
        });
        let moves = (-(self.window as isize)..=self.window as isize).map(|offset| match self.permutation(offset) {
            Some(permutation) => permutation.inverse().indices().iter().map(|&place| place as u16).collect(),
            None => (0..self.dim.get()).map(|place| place as u16).collect(),
        });
        Neighbours { settings: self.clone(), entries: entries.collect(), moves: moves.collect() }
    }
}

pub struct Neighbours {
    settings: Indexing,
    /// For each word, the place of each non-zero value and its size in grid steps.
    entries: Vec<(u16, i32)>,
    /// For each position in the window, where each place goes.
    moves: Vec<Vec<u16>>,
}

impl Source for Neighbours {
    fn reach(&self) -> Reach {
        Reach::Words(self.settings.window)
    }

    fn sums(&self) -> Sums {
        Sums::new(self.entries.len() / self.settings.nonzeros, self.settings.dim.get(), STEPS)
    }

    fn learner(&self) -> Learner<'_> {
        let Indexing { window, nonzeros, .. } = self.settings;
        Box::new(move |block, adder| {
            // Each token as its window and its place there. Taking a word's tokens together keeps its row in the cache.
            let mut tokens = Vec::new();
            for sentence in block.sentences() {
                tokens.extend(sentence.targets.clone().map(|target| {
                    let around = sentence.around(target..target + 1, window);
                    (sentence.words[target], (target - around.start) as u32, &sentence.words[around])
                }));
            }
            tokens.sort_unstable_by_key(|&(word, ..)| word);
            for tokens in tokens.chunk_by(|a, b| a.0 == b.0) {
                adder.add_steps(tokens[0].0.index(), |sums| {
                    for &(_, target, words) in tokens {
                        let neighbours = words.iter().zip(&self.moves[window - target as usize..]).enumerate();
                        for (_, (word, moves)) in neighbours.filter(|&(at, _)| at != target as usize) {
                            for &(place, steps) in &self.entries[word.index() * nonzeros..][..nonzeros] {
                                let sum = &mut sums[usize::from(moves[usize::from(place)])];
                                *sum = sum.wrapping_add(steps.into());
                            }
                        }
                    }
                    (tokens.len() * 2 * window * STEPS) as f64
                });
            }
        })
    }

    fn finish(self: Box<Self>, sums: Sums) -> Matrix {
        let words = self.entries.len() / self.settings.nonzeros;
        Matrix::from_fn(words, self.settings.dim.get(), |word, out| sums.read(word, None, out))
    }
}
