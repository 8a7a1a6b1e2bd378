//! Random indexing (Karlgren, sections 3 and 4): a token adds the sparse index vectors of its neighbours.
//!
//! The sums are a table of counts times the index vectors, and the counting comes first. A block's tokens are listed by
//! word. For one word at a time, each neighbour's weights are added up, and its index vector is then added once. So the
//! word's row of sums is fetched once for the block, and a frequent pair costs one addition in place of ten.

mod concordance;
mod packing;

use std::ops::RangeInclusive;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::concordance::{Concordance, Occurrence};
use self::packing::Packing;
use super::{Learner, Reach, Source, Sums};
use crate::Result;
use crate::algebra::sparse::IndexSpace;
use crate::algebra::{Dim, Matrix, Permutation};
use crate::corpus::{Vocabulary, WordId};

/// A weight is a whole number of steps, and there are two to this power in a weight of 1.
const WEIGHT_BITS: u32 = 24;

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
    /// A neighbour's weight is multiplied by its distance to the power `−distance_weight`.
    pub(super) distance_weight: f64,
}

impl Indexing {
    pub(super) fn new(
        seed: u64,
        dim: Dim,
        nonzeros: usize,
        window: usize,
        encoding: Encoding,
        frequency_weight: f64,
        distance_weight: f64,
    ) -> Result<Self> {
        let space = IndexSpace::new(seed, dim, nonzeros)?;
        Ok(Self { space, seed, dim, nonzeros, window, encoding, frequency_weight, distance_weight })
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

    pub(super) fn source(&self, vocabulary: &Vocabulary, weights: &[f32]) -> IndexingSource {
        let places = vocabulary.words().par_iter().flat_map_iter(|word| self.space.vector(word).pairs());
        let window = self.window as isize;
        let spans: Vec<RangeInclusive<isize>> = match self.encoding {
            Encoding::Context => vec![-window..=window],
            Encoding::Direction => vec![-window..=-1, 1..=window],
            Encoding::Order => (-window..=window).filter(|&offset| offset != 0).map(|offset| offset..=offset).collect(),
        };
        let span = |offsets: RangeInclusive<isize>| Span {
            inverse: self.permutation(*offsets.start()).map(|permutation| permutation.inverse()),
            offsets,
        };
        // Plain counts need no fraction, and so take far less room.
        let weighted = self.frequency_weight > 0.0 || self.distance_weight > 0.0;
        let weight_bits = if weighted { WEIGHT_BITS } else { 0 };
        let steps = |weight: f64| (weight * f64::from(1 << weight_bits)).round() as u32;
        let fade = |distance: usize| steps(libm::pow(distance as f64, -self.distance_weight));
        let distance_steps: Vec<u32> = (1..=self.window).map(fade).collect();
        let token_limit = 2 * distance_steps.iter().copied().map(u64::from).sum::<u64>();
        IndexingSource {
            packing: Packing::new(vocabulary.counts().iter().map(|count| count.saturating_mul(token_limit))),
            token_limit,
            weight_bits,
            settings: self.clone(),
            places: places.collect(),
            word_steps: weights.iter().map(|&weight| steps(weight.into())).collect(),
            distance_steps,
            spans: spans.into_iter().map(span).collect(),
        }
    }
}

/// Random indexing, ready to be learned.
pub struct IndexingSource {
    settings: Indexing,
    /// For each word, the places of its non-zero values, a positive one beside each negative one.
    places: Vec<[u16; 2]>,
    /// The weight of each word, in grid steps.
    word_steps: Vec<u32>,
    /// The weight of each distance from 1 on, in grid steps.
    distance_steps: Vec<u32>,
    /// A weight of 1 is two to this power of steps.
    weight_bits: u32,
    /// The most steps that a token adds to any one sum.
    token_limit: u64,
    spans: Vec<Span>,
    packing: Packing,
}

/// Offsets from the token that are marked alike.
struct Span {
    offsets: RangeInclusive<isize>,
    /// Where their permutation takes each place.
    inverse: Option<Permutation>,
}

/// The weight that each word has among the neighbours of one word. Between uses, all are zero.
struct Tally {
    steps: Vec<i64>,
    /// Room for the list of the words that have any.
    seen: Vec<WordId>,
}

impl IndexingSource {
    /// Adds up the weights of the words that stand in `span` around `occurrences`. Returns how many words it saw.
    fn count(&self, span: &Span, text: &[WordId], occurrences: &[Occurrence], tally: &mut Tally) -> usize {
        let mut seen = 0;
        for &Occurrence { position, before, after } in occurrences {
            let first = *span.offsets.start().max(&-(before as isize));
            let last = *span.offsets.end().min(&(after as isize));
            for offset in (first..last + 1).filter(|&offset| offset != 0) {
                let word = text[(position as usize).wrapping_add_signed(offset)];
                let fade = self.distance_steps[offset.unsigned_abs() - 1];
                // Rounded up, so that a word that was seen is never at zero.
                let product = i64::from(self.word_steps[word.index()]) * i64::from(fade);
                let weight = -(-product >> self.weight_bits);
                // Whether a word is new cannot be predicted, so there is no branch on it.
                let steps = &mut tally.steps[word.index()];
                tally.seen[seen] = word;
                seen += usize::from(*steps == 0);
                *steps += weight;
            }
        }
        seen
    }

    /// Adds the index vectors of the first `seen` words of the tally, and clears it.
    fn add(&self, span: &Span, tally: &mut Tally, seen: usize, shift: u32, sums: &mut [i64]) {
        let pairs = self.settings.nonzeros / 2;
        let moved = |place: u16| match &span.inverse {
            Some(inverse) => inverse.indices()[usize::from(place)] as usize,
            None => usize::from(place),
        };
        for word in &tally.seen[..seen] {
            let steps = std::mem::take(&mut tally.steps[word.index()]) << shift;
            for places in &self.places[word.index() * pairs..][..pairs] {
                let [plus, minus] = places.map(moved);
                sums[plus] = sums[plus].wrapping_add(steps);
                sums[minus] = sums[minus].wrapping_sub(steps);
            }
        }
    }
}

impl Source for IndexingSource {
    fn reach(&self) -> Reach {
        Reach::Words(self.settings.window)
    }

    fn sums(&self) -> Sums {
        Sums::new(self.packing.rows(), self.settings.dim.get(), 1 << self.weight_bits)
    }

    fn learner(&self) -> Learner<'_> {
        let words = self.word_steps.len();
        let window = self.settings.window;
        let mut concordance = Concordance::default();
        let mut tally = Tally { steps: vec![0; words], seen: vec![WordId(0); words + 1] };
        Box::new(move |block, adder| {
            concordance.fill(block, words, window);
            for word in 0..words {
                let field = self.packing.field(word);
                // One addition must stay well within what the sums can check for overflow.
                for occurrences in concordance.of(word).chunks(1 << 14) {
                    adder.add_steps(field.row, |sums| {
                        for span in &self.spans {
                            let seen = self.count(span, &concordance.text, occurrences, &mut tally);
                            self.add(span, &mut tally, seen, field.shift, sums);
                        }
                        (occurrences.len() as u64 * self.token_limit) as f64
                    });
                }
            }
        })
    }

    fn finish(self: Box<Self>, sums: Sums) -> Matrix {
        self.packing.unpack(&sums, self.settings.dim.get(), 1.0 / f64::from(1 << self.weight_bits))
    }
}
