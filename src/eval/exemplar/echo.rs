//! What a test's bag of words calls up from a sample: the best exemplar's order vector, or the weighted sum of all.
//!
//! A bag is a sum of words, so its product with a test is a sum of the words' products with that test. One small
//! table of those serves every exemplar of every sample.

use rayon::prelude::*;

use super::encode::{Encoder, Workspace};
use super::sample::Samples;
use crate::algebra::{Matrix, dot_rows, vector};
use crate::corpus::WordId;
use crate::interrupt;

/// How many words meet the tests at once.
const WORDS: usize = 1024;

/// How many exemplars have their order vectors made at once, and how many of them a thread takes.
const EXEMPLARS: usize = 2048;
const SHARE: usize = 256;

/// The logarithm of the least weight that counts, beside the best exemplar's 1. A million such add up to 0.00001.
const NEGLIGIBLE: f32 = -25.0;

/// The exemplars as bags of words.
pub(super) struct Bags<'a> {
    environment: &'a Matrix,
    samples: &'a Samples,
    /// Each exemplar's words, sorted, so that exemplars with the same words tie exactly.
    words: Vec<WordId>,
    /// One over the length of each bag.
    scales: Vec<f32>,
}

/// What one test calls up.
pub(super) struct Echoes {
    /// Unit vectors, one after another. Samples with the same best exemplar share one.
    pub vectors: Vec<f32>,
    /// For each sample, its best exemplar and the number of its vector.
    pub by_sample: Vec<(usize, usize)>,
}

impl Echoes {
    /// Those of `test`, from each sample's table of dimensions × `tests` and its best exemplar.
    fn of_sums(sums: &[Vec<f32>], test: usize, tests: usize, exemplars: &[usize]) -> Self {
        let mut vectors = Vec::new();
        for sum in sums {
            let start = vectors.len();
            vectors.extend(sum.iter().skip(test).step_by(tests));
            vector::normalize(&mut vectors[start..]);
        }
        Self { vectors, by_sample: exemplars.iter().copied().zip(0..).collect() }
    }
}

/// The highest cosine of a sample with a test, and the first exemplar that has it.
#[derive(Clone, Copy)]
struct Best {
    cosine: f32,
    exemplar: usize,
}

/// An exemplar's weight in an echo, its cosine to some power. As a number it would underflow.
#[derive(Clone, Copy, Default)]
struct Weight {
    log: f64,
    sign: f32,
}

impl Weight {
    fn new(cosine: f32, exponent: u32) -> Self {
        let log = f64::from(exponent) * f64::from(cosine.abs().max(f32::MIN_POSITIVE)).ln();
        Self { log, sign: if exponent % 2 == 1 { cosine.signum() } else { 1.0 } }
    }

    fn relative_to(self, peak: Self) -> f32 {
        let log = (self.log - peak.log) as f32;
        if log < NEGLIGIBLE { 0.0 } else { self.sign * log.exp() }
    }
}

/// Writes the sum of the rows of `words`, times `weight`.
fn sum(table: &Matrix, words: &[WordId], weight: f32, out: &mut [f32]) {
    out.fill(0.0);
    for word in words {
        vector::add(out, weight, table.row(word.index()));
    }
}

impl<'a> Bags<'a> {
    pub fn new(environment: &'a Matrix, samples: &'a Samples) -> Self {
        let mut words = samples.words.clone();
        let scale = |bag: &mut Vec<f32>, words: &mut [WordId]| {
            words.sort_unstable();
            sum(environment, words, 1.0, bag);
            let length = vector::norm(bag);
            if length > 0.0 { length.recip() as f32 } else { 0.0 }
        };
        let scales =
            words.par_chunks_mut(samples.pool.length).map_init(|| vec![0.0; environment.width()], scale).collect();
        Self { environment, samples, words, scales }
    }

    /// The echoes of `tests`. With an `exponent`, each exemplar is weighted by its cosine to that power.
    pub fn echoes(&self, tests: &[Vec<WordId>], encoder: &Encoder, exponent: Option<u32>) -> Vec<Echoes> {
        let products = self.products(tests);
        let best = self.best(&products, |cosine| cosine);
        let exemplars = |test: usize| best.iter().map(|sample| sample[test].exemplar).collect::<Vec<_>>();
        let tests = (0..tests.len()).into_par_iter();
        if let Some(exponent) = exponent {
            let sums = self.weighted_sums(&products, encoder, exponent);
            return tests.map(|test| Echoes::of_sums(&sums, test, products.width(), &exemplars(test))).collect();
        }
        let as_given = encoder.plan_as_given();
        let echoes = |workspace: &mut Workspace, test: usize| {
            let exemplars = exemplars(test);
            let mut distinct: Vec<&[WordId]> = exemplars.iter().map(|&best| self.samples.sentence(best)).collect();
            distinct.sort_unstable();
            distinct.dedup();
            let mut vectors = vec![0.0; distinct.len() * encoder.dim()];
            workspace.encode(&as_given, &distinct, &mut vectors);
            let number = |exemplar| distinct.partition_point(|&other| other < self.samples.sentence(exemplar));
            Echoes { vectors, by_sample: exemplars.iter().map(|&best| (best, number(best))).collect() }
        };
        tests.map_init(|| encoder.workspace(), echoes).collect()
    }

    /// For each word, its product with each test's unit bag.
    fn products(&self, tests: &[Vec<WordId>]) -> Matrix {
        let dim = self.environment.width();
        let bags = Matrix::from_fn(tests.len(), dim, |test, bag| {
            let mut words = tests[test].clone();
            words.sort_unstable();
            sum(self.environment, &words, 1.0, bag);
            vector::normalize(bag);
        });
        let mut products = Matrix::zeros(self.environment.len(), tests.len());
        let blocks = self.environment.values().par_chunks(WORDS * dim);
        let outs = products.values_mut().par_chunks_mut(WORDS * tests.len());
        blocks.zip(outs).for_each(|(words, out)| dot_rows(words, bags.values(), dim, out));
        products
    }

    /// An exemplar's cosine with each test.
    fn cosines(&self, products: &Matrix, exemplar: usize, out: &mut [f32]) {
        interrupt::check();
        let length = self.samples.pool.length;
        sum(products, &self.words[exemplar * length..][..length], self.scales[exemplar], out);
    }

    /// For each sample and each test, the exemplar whose cosine has the highest `value`.
    fn best(&self, products: &Matrix, value: impl Fn(f32) -> f32) -> Vec<Vec<Best>> {
        let tests = products.width();
        let mut best = vec![vec![Best { cosine: f32::NEG_INFINITY, exemplar: 0 }; tests]; self.samples.count()];
        // An exemplar that cannot beat the weakest sample's best needs no look at the samples, and few can.
        let mut floors = vec![f32::NEG_INFINITY; tests];
        let mut cosines = vec![0.0; tests];
        for exemplar in 0..self.samples.exemplars() {
            self.cosines(products, exemplar, &mut cosines);
            for (test, (floor, &cosine)) in floors.iter_mut().zip(&cosines).enumerate() {
                let cosine = value(cosine);
                if cosine > *floor {
                    *floor = f32::INFINITY;
                    for (best, members) in best.iter_mut().zip(&self.samples.members) {
                        if members[exemplar] && cosine > best[test].cosine {
                            best[test] = Best { cosine, exemplar };
                        }
                        *floor = floor.min(best[test].cosine);
                    }
                }
            }
        }
        best
    }

    /// For each sample, the weighted sums of order vectors, as a table of dimensions × tests.
    ///
    /// Weights are taken relative to the sample's largest for that test, its peak.
    fn weighted_sums(&self, products: &Matrix, encoder: &Encoder, exponent: u32) -> Vec<Vec<f32>> {
        let dim = encoder.dim();
        let mut peaks = Vec::<Vec<Weight>>::new();
        for sample in self.best(products, f32::abs) {
            peaks.push(sample.iter().map(|best| Weight::new(best.cosine, exponent)).collect());
        }
        let as_given = encoder.plan_as_given();
        let mut sums = vec![vec![0.0; dim * products.width()]; self.samples.count()];
        for block in self.exemplars_that_count(products, &peaks, exponent).chunks(EXEMPLARS) {
            let sentences: Vec<&[WordId]> = block.iter().map(|&exemplar| self.samples.sentence(exemplar)).collect();
            let mut orders = vec![0.0; block.len() * dim];
            let shares = sentences.par_chunks(SHARE).zip(orders.par_chunks_mut(SHARE * dim));
            shares
                .for_each_init(|| encoder.workspace(), |workspace, (some, out)| workspace.encode(&as_given, some, out));
            let orders = transpose(&orders, dim);
            let weights = transpose(&self.weights(products, block, exponent), products.width());
            sums.par_iter_mut().zip(&self.samples.members).zip(&peaks).for_each(|((sum, members), peaks)| {
                let is_member: Vec<bool> = block.iter().map(|&exemplar| members[exemplar]).collect();
                add_members(sum, &orders, &weights, peaks, &is_member);
            });
        }
        sums
    }

    /// The exemplars whose weight is not negligible beside some peak.
    fn exemplars_that_count(&self, products: &Matrix, peaks: &[Vec<Weight>], exponent: u32) -> Vec<usize> {
        let tests = products.width();
        let mut least_cosines = Vec::new();
        for test in 0..tests {
            let lowest_peak = peaks.iter().map(|sample| sample[test].log).fold(f64::INFINITY, f64::min);
            least_cosines.push(((lowest_peak + f64::from(NEGLIGIBLE)) / f64::from(exponent)).exp() as f32);
        }
        let if_it_counts = |cosines: &mut Vec<f32>, exemplar: usize| {
            self.cosines(products, exemplar, cosines);
            cosines.iter().zip(&least_cosines).any(|(cosine, least)| cosine.abs() >= *least).then_some(exemplar)
        };
        let all = (0..self.samples.exemplars()).into_par_iter();
        all.map_init(|| vec![0.0; tests], if_it_counts).flatten_iter().collect()
    }

    /// The weights of `exemplars`, as a table of exemplars × tests.
    fn weights(&self, products: &Matrix, exemplars: &[usize], exponent: u32) -> Vec<Weight> {
        let tests = products.width();
        let mut weights = vec![Weight::default(); exemplars.len() * tests];
        weights.par_chunks_mut(tests).zip(exemplars).for_each(|(weights, &exemplar)| {
            let mut cosines = vec![0.0; tests];
            self.cosines(products, exemplar, &mut cosines);
            for (weight, cosine) in weights.iter_mut().zip(cosines) {
                *weight = Weight::new(cosine, exponent);
            }
        });
        weights
    }
}

/// Adds a sample's members among some exemplars to its `sum`, as the product of their `orders` (dimensions × exemplars)
/// and their `weights` (tests × exemplars).
fn add_members(sum: &mut [f32], orders: &[f32], weights: &[Weight], peaks: &[Weight], is_member: &[bool]) {
    let exemplars = is_member.len();
    let members: Vec<usize> = (0..exemplars).filter(|&at| is_member[at]).collect();
    if members.is_empty() {
        return;
    }
    let mut own_weights = Vec::with_capacity(peaks.len() * members.len());
    for (of_test, &peak) in weights.chunks(exemplars).zip(peaks) {
        own_weights.extend(members.iter().map(|&at| of_test[at].relative_to(peak)));
    }
    let mut own_orders = Vec::with_capacity(orders.len() / exemplars * members.len());
    for of_dimension in orders.chunks(exemplars) {
        own_orders.extend(members.iter().map(|&at| of_dimension[at]));
    }
    let mut term = vec![0.0; sum.len()];
    dot_rows(&own_orders, &own_weights, members.len(), &mut term);
    vector::add(sum, 1.0, &term);
}

/// The columns of a table with rows of `width` values, one after another.
fn transpose<T: Copy + Default + Send + Sync>(table: &[T], width: usize) -> Vec<T> {
    // A thread takes several columns, so that it uses more of each cache line that it reads.
    const STRIP: usize = 8;
    let height = table.len() / width;
    let mut columns = vec![T::default(); table.len()];
    columns.par_chunks_mut(STRIP * height).enumerate().for_each(|(strip, columns)| {
        for (at, row) in table.chunks(width).enumerate() {
            for (column, &value) in columns.chunks_mut(height).zip(&row[strip * STRIP..]) {
                column[at] = value;
            }
        }
    });
    columns
}
