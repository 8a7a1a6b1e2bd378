//! Random indexing (Karlgren, sections 3 and 4): a token adds the sparse index vectors of its neighbours.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Block, Learner, Reach, Source, Sums};
use crate::Result;
use crate::algebra::sparse::IndexSpace;
use crate::algebra::{Dim, Matrix, Permutation};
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
#[derive(Clone, Debug, PartialEq)]
pub struct Indexing {
    pub(super) space: IndexSpace,
    seed: u64,
    dim: Dim,
    pub(super) nonzeros: usize,
    pub(super) window: usize,
    pub(super) encoding: Encoding,
    pub(super) frequency_weight: f64,
}

impl Indexing {
    pub(super) fn new(
        seed: u64,
        dim: Dim,
        nonzeros: usize,
        window: usize,
        encoding: Encoding,
        frequency_weight: f64,
    ) -> Result<Self> {
        Ok(Self {
            space: IndexSpace::new(seed, dim, nonzeros)?,
            seed,
            dim,
            nonzeros,
            window,
            encoding,
            frequency_weight,
        })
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
        let places = vocabulary.words().par_iter().flat_map_iter(|word| {
            let (plus, minus): (Vec<_>, Vec<_>) =
                self.space.vector(word).entries().iter().partition(|(_, sign)| *sign > 0);
            plus.into_iter().zip(minus).map(|((plus, _), (minus, _)): ((u16, i8), (u16, i8))| [plus, minus])
        });
        let moves = |offset| match self.permutation(offset) {
            Some(permutation) => permutation.inverse().indices().iter().map(|&place| place as u16).collect(),
            None => (0..self.dim.get()).map(|place| place as u16).collect(),
        };
        Neighbours {
            settings: self.clone(),
            places: places.collect(),
            steps: weights.iter().map(|weight| (weight * STEPS as f32).round() as i32).collect(),
            moves: [-1, 1].map(|side| (1..=self.window as isize).map(|distance| moves(side * distance)).collect()),
        }
    }
}

pub struct Neighbours {
    settings: Indexing,
    /// For each word, the places of its non-zero values, a positive one beside each negative one.
    places: Vec<[u16; 2]>,
    /// For each word, the size of those values in grid steps.
    steps: Vec<i32>,
    /// Before and after the token, for each distance, where each place goes.
    moves: [Vec<Vec<u16>>; 2],
}

/// Stands between sentences.
const GAP: u32 = u32::MAX;

/// A block's tokens, listed by word. Taking a word's tokens together keeps its row of sums in the cache.
#[derive(Default)]
struct Concordance {
    /// The sentences, with a gap on either side of each.
    text: Vec<u32>,
    /// Where the targets are in the text, word after word.
    positions: Vec<u32>,
    /// For each word, where its positions end.
    ends: Vec<u32>,
}

impl Concordance {
    /// A counting sort.
    fn fill(&mut self, block: &Block, words: usize) {
        let targets = || block.sentences().flat_map(|sentence| &sentence.words[sentence.targets]);
        self.ends.clear();
        self.ends.resize(words, 0);
        targets().for_each(|word| self.ends[word.index()] += 1);
        let total = self.ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        self.positions.resize(total as usize, 0);
        self.text.clear();
        self.text.push(GAP);
        for sentence in block.sentences() {
            for target in sentence.targets {
                let end = &mut self.ends[sentence.words[target].index()];
                self.positions[*end as usize] = (self.text.len() + target) as u32;
                *end += 1;
            }
            self.text.extend(sentence.words.iter().map(|word| word.0).chain([GAP]));
        }
    }
}

impl Neighbours {
    /// Adds the index vectors of `words`, nearest first, up to the end of the sentence or of the window.
    #[inline(always)]
    fn add<'a>(&self, side: usize, words: impl Iterator<Item = &'a u32>, sums: &mut [i64]) {
        let pairs = self.settings.nonzeros / 2;
        for (moves, &word) in self.moves[side].iter().zip(words).take_while(|&(_, &word)| word != GAP) {
            let steps = i64::from(self.steps[word as usize]);
            for places in &self.places[word as usize * pairs..][..pairs] {
                let [plus, minus] = places.map(|place| usize::from(moves[usize::from(place)]));
                sums[plus] = sums[plus].wrapping_add(steps);
                sums[minus] = sums[minus].wrapping_sub(steps);
            }
        }
    }
}

impl Source for Neighbours {
    fn reach(&self) -> Reach {
        Reach::Words(self.settings.window)
    }

    fn sums(&self) -> Sums {
        Sums::new(self.steps.len(), self.settings.dim.get(), STEPS)
    }

    fn learner(&self) -> Learner<'_> {
        let mut concordance = Concordance::default();
        Box::new(move |block, adder| {
            concordance.fill(block, self.steps.len());
            let Concordance { text, positions, ends } = &concordance;
            let mut start = 0;
            for (word, &end) in ends.iter().enumerate() {
                let positions = &positions[std::mem::replace(&mut start, end) as usize..end as usize];
                // One addition must stay well within what the sums can check for overflow.
                for positions in positions.chunks(1 << 14) {
                    adder.add_steps(word, |sums| {
                        for &position in positions {
                            let (before, rest) = text.split_at(position as usize);
                            self.add(0, before.iter().rev(), sums);
                            self.add(1, rest[1..].iter(), sums);
                        }
                        (positions.len() * 2 * self.settings.window * STEPS) as f64
                    });
                }
            }
        })
    }

    fn finish(self: Box<Self>, sums: Sums) -> Matrix {
        Matrix::from_fn(self.steps.len(), self.settings.dim.get(), |word, out| sums.read(word, None, out))
    }
}
