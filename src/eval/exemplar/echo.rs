//! What a test's bag of words calls up from a sample: the best exemplar's order vector, or the weighted sum of all.
//!
//! A bag is a sum of words, so its product with a test is a sum of the words' products with that test. One small
//! table of those serves every exemplar of every sample.

use rayon::prelude::*;

use super::encode::Encoder;
use super::sample::Samples;
use crate::algebra::{Matrix, dot_rows, vector};
use crate::corpus::WordId;

/// How many exemplars are weighed and added at once.
const BLOCK: usize = 1024;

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

/// For each sample and each test, the highest cosine and the first exemplar that has it.
type Best = Vec<Vec<(f32, usize)>>;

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
        let dim = self.environment.width();
        let products = self.products(tests);
        let best = self.best(&products, |cosine| cosine);
        let exemplars = |test: usize| best.iter().map(move |sample| sample[test].1);
        if let Some(exponent) = exponent {
            let sums = self.weighted_sums(&products, encoder, exponent);
            let echoes = |test: usize| {
                let column =
                    |sum: &'_ Vec<f32>| sum.iter().skip(test).step_by(tests.len()).copied().collect::<Vec<_>>();
                let mut vectors: Vec<f32> = sums.iter().flat_map(column).collect();
                for echo in vectors.chunks_mut(dim) {
                    vector::normalize(echo);
                }
                Echoes { vectors, by_sample: exemplars(test).zip(0..).collect() }
            };
            return (0..tests.len()).into_par_iter().map(echoes).collect();
        }
        let as_given = encoder.plan_as_given();
        (0..tests.len())
            .into_par_iter()
            .map_init(
                || encoder.workspace(),
                |workspace, test| {
                    let sentence = |exemplar| self.samples.sentence(exemplar);
                    let mut distinct: Vec<&[WordId]> = exemplars(test).map(sentence).collect();
                    distinct.sort_unstable();
                    distinct.dedup();
                    let mut vectors = vec![0.0; distinct.len() * dim];
                    workspace.encode(&as_given, &distinct, &mut vectors);
                    let number = |exemplar| (exemplar, distinct.partition_point(|&other| other < sentence(exemplar)));
                    Echoes { vectors, by_sample: exemplars(test).map(number).collect() }
                },
            )
            .collect()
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
        let blocks = self.environment.values().par_chunks(BLOCK * dim);
        let outs = products.values_mut().par_chunks_mut(BLOCK * tests.len());
        blocks.zip(outs).for_each(|(words, out)| dot_rows(words, bags.values(), dim, out));
        products
    }

    /// An exemplar's cosine with each test.
    fn cosines(&self, products: &Matrix, exemplar: usize, out: &mut [f32]) {
        let length = self.samples.pool.length;
        sum(products, &self.words[exemplar * length..][..length], self.scales[exemplar], out);
    }

    /// The exemplars whose cosines have the highest `value`.
    fn best(&self, products: &Matrix, value: impl Fn(f32) -> f32) -> Best {
        let tests = products.width();
        let mut best = vec![vec![(f32::NEG_INFINITY, 0); tests]; self.samples.count()];
        // An exemplar that cannot beat the weakest sample's best needs no look at the samples, and few can.
        let mut floors = vec![f32::NEG_INFINITY; tests];
        let mut cosines = vec![0.0; tests];
        for exemplar in 0..self.samples.exemplars() {
            self.cosines(products, exemplar, &mut cosines);
            for (test, (floor, cosine)) in
                floors.iter_mut().zip(cosines.iter().map(|&cosine| value(cosine))).enumerate()
            {
                if cosine > *floor {
                    *floor = f32::INFINITY;
                    for (best, members) in best.iter_mut().zip(&self.samples.members) {
                        if members[exemplar] && cosine > best[test].0 {
                            best[test] = (cosine, exemplar);
                        }
                        *floor = floor.min(best[test].0);
                    }
                }
            }
        }
        best
    }

    /// For each sample, the weighted sums of order vectors, as a table of dimensions × tests.
    ///
    /// Weights are taken relative to the sample's largest, through logarithms, so no exponent makes them all underflow.
    fn weighted_sums(&self, products: &Matrix, encoder: &Encoder, exponent: u32) -> Vec<Vec<f32>> {
        let dim = encoder.dim();
        let tests = products.width();
        let log_weight = |cosine: f32| f64::from(exponent) * f64::from(cosine.abs().max(f32::MIN_POSITIVE)).ln();
        let peaks: Vec<Vec<f64>> = (self.best(products, f32::abs).into_iter())
            .map(|sample| sample.into_iter().map(|(cosine, _)| log_weight(cosine)).collect())
            .collect();
        let lowest_peak = |test: usize| peaks.iter().map(|peaks| peaks[test]).fold(f64::INFINITY, f64::min);
        let least = |test| ((lowest_peak(test) + f64::from(NEGLIGIBLE)) / f64::from(exponent)).exp() as f32;
        let floors: Vec<f32> = (0..tests).map(least).collect();
        let counts = |cosines: &mut Vec<f32>, exemplar: usize| {
            self.cosines(products, exemplar, cosines);
            cosines.iter().zip(&floors).any(|(cosine, floor)| cosine.abs() >= *floor).then_some(exemplar)
        };
        let all = (0..self.samples.exemplars()).into_par_iter();
        let counted: Vec<usize> = all.map_init(|| vec![0.0; tests], counts).flatten_iter().collect();

        let as_given = encoder.plan_as_given();
        let mut sums = vec![vec![0.0; dim * tests]; self.samples.count()];
        for block in counted.chunks(2 * BLOCK) {
            let mut orders = vec![0.0; block.len() * dim];
            let sentences: Vec<&[WordId]> = block.iter().map(|&exemplar| self.samples.sentence(exemplar)).collect();
            (sentences.par_chunks(256).zip(orders.par_chunks_mut(256 * dim))).for_each_init(
                || encoder.workspace(),
                |workspace, (sentences, out)| workspace.encode(&as_given, sentences, out),
            );
            let by_dimension = transpose(&orders, dim);
            let mut weights = vec![(0.0, 0.0); block.len() * tests];
            weights.par_chunks_mut(tests).zip(block).for_each(|(weights, &exemplar)| {
                let mut cosines = vec![0.0; tests];
                self.cosines(products, exemplar, &mut cosines);
                for (weight, cosine) in weights.iter_mut().zip(cosines) {
                    *weight = (log_weight(cosine), if exponent % 2 == 1 { cosine.signum() } else { 1.0 });
                }
            });
            let by_test = transpose(&weights, tests);
            sums.par_iter_mut().zip(&self.samples.members).zip(&peaks).for_each(|((sum, members), peaks)| {
                let places: Vec<usize> = (0..block.len()).filter(|&at| members[block[at]]).collect();
                if places.is_empty() {
                    return;
                }
                let mut weights = Vec::with_capacity(tests * places.len());
                let mut orders = Vec::with_capacity(dim * places.len());
                for (row, peak) in by_test.chunks(block.len()).zip(peaks) {
                    weights.extend(places.iter().map(|&at| {
                        let relative = (row[at].0 - peak) as f32;
                        if relative < NEGLIGIBLE { 0.0 } else { row[at].1 * relative.exp() }
                    }));
                }
                for row in by_dimension.chunks(block.len()) {
                    orders.extend(places.iter().map(|&at| row[at]));
                }
                let mut term = vec![0.0; dim * tests];
                dot_rows(&orders, &weights, places.len(), &mut term);
                vector::add(sum, 1.0, &term);
            });
        }
        sums
    }
}

/// The columns of a table with rows of `width` values, one after another.
fn transpose<T: Copy + Default + Send + Sync>(table: &[T], width: usize) -> Vec<T> {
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
