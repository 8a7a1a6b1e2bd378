//! What each token adds to memory, in each model.
//!
//! A model has one or two *sources* of information. Training shards, sums and checkpoints every source alike, and
//! knows nothing else about it.

mod block;
mod context;
mod indexing;
mod ngrams;
mod options;
mod order;
mod sums;

pub use block::{Block, Reach};
pub use context::StopWords;
pub use indexing::{Encoding, Indexing};
pub use ngrams::Ngrams;
pub use options::{Information, Kind, Options};
pub use order::probe;
pub use sums::{Adder, SharedSums, Sums};

use crate::algebra::{Basis, Dim, Matrix, spelling, vector};
use crate::archive::Settings;
use crate::corpus::Vocabulary;
use crate::engine::Engine;

/// One kind of information, ready to be learned for one level.
pub trait Source: Sync {
    /// The words around a block that it needs.
    fn reach(&self) -> Reach;

    /// An empty table for its sums.
    fn sums(&self) -> Sums;

    /// One thread's means of learning.
    fn learner(&self) -> Learner<'_>;

    /// The vectors that the finished sums stand for. What was needed for learning is freed first.
    fn finish(self: Box<Self>, sums: Sums) -> Matrix;
}

/// Adds what a block's tokens contribute.
pub type Learner<'a> = Box<dyn FnMut(&Block, &mut Adder) + 'a>;

/// A model with its settings, which [`Options::model`] has checked.
#[derive(Clone, Debug)]
pub struct Model {
    kind: Kind,
    seed: u64,
    dim: Dim,
    order: Option<Ngrams>,
    context: Option<StopWords>,
    indexing: Option<Indexing>,
    frequency_weight: f64,
    spelling: f64,
}

/// A finished level's vectors.
pub struct Learned {
    /// The memory vectors.
    pub memory: Matrix,
    /// The parts that are stored beside them, by name.
    pub parts: Vec<(&'static str, Matrix)>,
}

/// The share of the tokens above which `--frequency-weight` starts to tell.
const FREQUENT: f64 = 1e-4;

impl Model {
    /// The n-grams of its order information, if it has any.
    pub fn ngrams(&self) -> Option<Ngrams> {
        self.order
    }

    /// How many words to either side a token meets, for estimating costs. Context costs the same at any length.
    pub fn window(&self) -> usize {
        self.order.map(|order| order.window).or(self.indexing.as_ref().map(|indexing| indexing.window)).unwrap_or(0)
    }

    /// The most tokens in a block: a fraction of a second's work, or a few seconds' for the dearest models.
    pub fn largest_block(&self) -> u64 {
        match self.order {
            // Enough sentences to fill the lanes with ones of like length. In a wide window the longest cost the most.
            Some(ngrams) => {
                let window = ngrams.window();
                let transforms = if window > 16 { 1 << 26 } else { 1 << 24 };
                transforms / ngrams.plan(2 * window + 1, window..window + 1).transforms().max(1 << 8) as u64
            }
            // Enough tokens that a row of sums serves many while it is in the cache.
            None if self.indexing.is_some() => 1 << 19,
            None => 1 << 16,
        }
    }

    /// The number of sources.
    pub fn source_count(&self) -> usize {
        usize::from(self.order.is_some()) + usize::from(self.context.is_some()) + usize::from(self.indexing.is_some())
    }

    /// The tables of words × dim in a trained level's file.
    pub fn table_count(&self) -> usize {
        if self.kind == Kind::Beagle { 4 } else { 2 }
    }

    /// Writes the model's settings into a level's.
    pub fn describe(&self, vocabulary: &Vocabulary, settings: &mut Settings) {
        settings.model = self.kind.to_string();
        settings.window = self.window();
        let mut put = |name: &str, value: serde_json::Value| settings.options.insert(name.into(), value);
        put("frequency_weight", self.frequency_weight.into());
        if let Some(indexing) = &self.indexing {
            put("encoding", indexing.encoding.to_string().into());
            put("nonzeros", indexing.nonzeros.into());
            return;
        }
        if self.spelling > 0.0 {
            put("spelling", self.spelling.into());
        }
        let information = match (&self.order, &self.context) {
            (Some(_), Some(_)) => Information::Both,
            (Some(_), None) => Information::Order,
            (None, _) => Information::Context,
        };
        put("information", information.to_string().into());
        if let Some(stop_words) = &self.context {
            let stopped = vocabulary.words().iter().zip(stop_words.flags(vocabulary)).filter(|&(_, stop)| stop);
            put("stop_words", stopped.map(|(word, _)| word.as_str()).collect::<Vec<_>>().join(" ").into());
        }
        if let Some(order) = self.order {
            put("open", order.open.into());
            (settings.min_n, settings.max_n) = (order.min_n, order.max_n);
        }
    }

    /// Writes a word's level-0 vector over zeros.
    pub fn first_vector(&self, word: &str, out: &mut [f32]) {
        match &self.indexing {
            Some(indexing) => indexing.space.vector(word).add_to(1.0, out),
            None => spelling::word_vector(self.seed, word, self.spelling, out),
        }
    }

    /// Writes a word's environment vector, given its vector one level down. Returns false if that was missing or
    /// constant, so that the word's level-0 vector stood in for it.
    pub fn environment(&self, basis: &Basis, word: &str, below: Option<&[f32]>, out: &mut [f32]) -> bool {
        if self.indexing.is_some() {
            self.first_vector(word, out);
            return true;
        }
        let usable = below.is_some_and(|below| basis.environment(below, out));
        if !usable {
            let mut first = vec![0.0; self.dim.get()];
            self.first_vector(word, &mut first);
            basis.environment(&first, out);
        }
        usable
    }

    /// How much each word counts in its neighbours' memories: `(1 + share / 0.0001) ^ −frequency_weight`.
    fn weights(&self, vocabulary: &Vocabulary) -> Vec<f32> {
        let tokens = vocabulary.counts().iter().sum::<u64>().max(1) as f64;
        let weight = |&count: &u64| libm::pow(1.0 + count as f64 / tokens / FREQUENT, -self.frequency_weight) as f32;
        vocabulary.counts().iter().map(weight).collect()
    }

    /// The sources for a level with this `environment`. The `engine` is needed for order information.
    pub fn sources<'a>(
        &'a self,
        engine: Option<&'a Engine>,
        vocabulary: &'a Vocabulary,
        environment: &'a Matrix,
    ) -> Vec<Box<dyn Source + 'a>> {
        let weights = self.weights(vocabulary);
        let mut sources: Vec<Box<dyn Source>> = Vec::new();
        if let Some(ngrams) = self.order {
            let engine = engine.expect("an engine for order information");
            let spectra = engine.weighted_spectra(environment, |row| weights[row]);
            sources.push(Box::new(order::Order { ngrams, engine, spectra, counts: vocabulary.counts() }));
        }
        if let Some(stop_words) = &self.context {
            sources.push(Box::new(context::Context { environment, stop: stop_words.flags(vocabulary), weights }));
        } else if let Some(indexing) = &self.indexing {
            sources.push(Box::new(indexing.source(vocabulary, &weights)));
        }
        sources
    }

    /// Makes memory vectors from the vectors of the sources, in the order of [`Model::sources`].
    pub fn combine(&self, environment: &Matrix, mut found: Vec<Matrix>) -> Learned {
        if self.kind == Kind::Beagle {
            let memory = Matrix::from_fn(environment.len(), self.dim.get(), |word, memory| {
                for part in &found {
                    let mut unit = part.row(word).to_vec();
                    vector::normalize(&mut unit);
                    vector::add(memory, 1.0, &unit);
                }
            });
            return Learned { memory, parts: ["order", "context"].into_iter().zip(found).collect() };
        }
        let mut memory = found.swap_remove(0);
        // In HHM, a word's memory starts as its environment vector.
        for term in found.iter().chain((self.kind == Kind::Hhm).then_some(environment)) {
            memory.update_rows(|word, memory| vector::add(memory, 1.0, term.row(word)));
        }
        Learned { memory, parts: Vec::new() }
    }
}
