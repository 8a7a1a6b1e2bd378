//! How a model learns: its first vectors, its sources of information, and how their sums become memory.

use super::{Holographic, Indexing, Model, Ngrams, Source, context, order};
use crate::algebra::{Basis, Matrix, spelling, vector};
use crate::archive::{Settings, Tables};
use crate::corpus::Vocabulary;
use crate::engine::Engine;

/// The share of the tokens above which a frequency weight starts to tell.
const FREQUENT: f64 = 1e-4;

/// The learning rule of a model that can be trained.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "the variants are those of `Model`")]
pub enum Rule<'a> {
    Hhm { model: &'a Holographic, seed: u64 },
    Beagle { model: &'a Holographic, seed: u64 },
    RandomIndexing(&'a Indexing),
}

impl<'a> Rule<'a> {
    /// The rule by which a level with these `settings` learns. Imported and combined vectors have none.
    pub fn of(settings: &'a Settings) -> Option<Self> {
        let seed = settings.seed;
        match &settings.model {
            Model::Hhm(model) => Some(Self::Hhm { model, seed }),
            Model::Beagle(model) => Some(Self::Beagle { model, seed }),
            Model::RandomIndexing(indexing) => Some(Self::RandomIndexing(indexing)),
            Model::Imported | Model::Combined(_) => None,
        }
    }

    /// The n-grams of its order information, if it has any.
    pub fn ngrams(self) -> Option<Ngrams> {
        match self {
            Self::Hhm { model, .. } | Self::Beagle { model, .. } => model.order,
            Self::RandomIndexing(_) => None,
        }
    }

    /// The most tokens in a block: a fraction of a second's work, or a few seconds' for the dearest models.
    pub fn largest_block(self) -> u64 {
        match (self.ngrams(), self) {
            // Enough sentences to fill the lanes with ones of like length. In a wide window the longest cost the most.
            (Some(ngrams), _) => {
                let window = ngrams.window();
                let transforms = if window > 16 { 1 << 26 } else { 1 << 24 };
                transforms / ngrams.plan(2 * window + 1, window..window + 1).transforms().max(1 << 8) as u64
            }
            // Enough tokens that a row of sums serves many while it is in the cache.
            (None, Self::RandomIndexing(_)) => 1 << 19,
            (None, Self::Hhm { .. } | Self::Beagle { .. }) => 1 << 16,
        }
    }

    /// The number of sources.
    pub fn source_count(self) -> usize {
        match self {
            Self::Hhm { model, .. } | Self::Beagle { model, .. } => {
                usize::from(model.order.is_some()) + usize::from(model.context.is_some())
            }
            Self::RandomIndexing(_) => 1,
        }
    }

    /// The tables of words × dim in a trained level.
    pub fn table_count(self) -> usize {
        match self {
            Self::Beagle { .. } => 4,
            Self::Hhm { .. } | Self::RandomIndexing(_) => 2,
        }
    }

    /// Writes a word's level-0 vector over zeros.
    pub fn first_vector(self, word: &str, out: &mut [f32]) {
        match self {
            Self::Hhm { model, seed } | Self::Beagle { model, seed } => {
                spelling::word_vector(seed, word, model.spelling, out);
            }
            Self::RandomIndexing(indexing) => indexing.space.vector(word).add_to(1.0, out),
        }
    }

    /// Writes a word's environment vector, given its vector one level down. Returns false if that was missing or
    /// constant, so that the word's level-0 vector stood in for it.
    pub fn environment(self, basis: &Basis, word: &str, below: Option<&[f32]>, out: &mut [f32]) -> bool {
        if let Self::RandomIndexing(_) = self {
            self.first_vector(word, out);
            return true;
        }
        let usable = below.is_some_and(|below| basis.environment(below, out));
        if !usable {
            let mut first = vec![0.0; out.len()];
            self.first_vector(word, &mut first);
            basis.environment(&first, out);
        }
        usable
    }

    /// The sources for a level with this `environment`. The `engine` is needed for order information.
    pub fn sources(
        self,
        engine: Option<&'a Engine>,
        vocabulary: &'a Vocabulary,
        environment: &'a Matrix,
    ) -> Vec<Box<dyn Source + 'a>> {
        let model = match self {
            Self::Hhm { model, .. } | Self::Beagle { model, .. } => model,
            Self::RandomIndexing(indexing) => {
                let weights = weights(vocabulary, indexing.frequency_weight);
                return vec![Box::new(indexing.source(vocabulary, &weights))];
            }
        };
        let weights = weights(vocabulary, model.frequency_weight);
        let mut sources: Vec<Box<dyn Source>> = Vec::new();
        if let Some(ngrams) = model.order {
            let engine = engine.expect("an engine for order information");
            let spectra = engine.weighted_spectra(environment, |row| weights[row]);
            sources.push(Box::new(order::Order { ngrams, engine, spectra, counts: vocabulary.counts() }));
        }
        if let Some(settings) = &model.context {
            sources.push(Box::new(context::ContextSource::new(settings, vocabulary, environment, weights)));
        }
        sources
    }

    /// A level's tables, from what its sources found, in the order of [`Rule::sources`].
    pub fn tables(self, environment: Matrix, mut found: Vec<Matrix>) -> Tables {
        match self {
            Self::Beagle { .. } => {
                let memory = Matrix::from_fn(environment.len(), environment.width(), |word, memory| {
                    for part in &found {
                        let mut unit = part.row(word).to_vec();
                        vector::normalize(&mut unit);
                        vector::add(memory, 1.0, &unit);
                    }
                });
                let context = found.pop();
                let order = found.pop();
                Tables { memory, environment: Some(environment), order, context }
            }
            Self::Hhm { .. } => {
                let mut memory = found.swap_remove(0);
                // A word's memory starts as its environment vector.
                for term in found.iter().chain([&environment]) {
                    memory.update_rows(|word, memory| vector::add(memory, 1.0, term.row(word)));
                }
                Tables { environment: Some(environment), ..Tables::from(memory) }
            }
            Self::RandomIndexing(_) => Tables { environment: Some(environment), ..Tables::from(found.swap_remove(0)) },
        }
    }
}

/// How much each word counts in its neighbours' memories: `(1 + share / 0.0001) ^ −power`.
fn weights(vocabulary: &Vocabulary, power: f64) -> Vec<f32> {
    let tokens = vocabulary.counts().iter().sum::<u64>().max(1) as f64;
    let weight = |&count: &u64| libm::pow(1.0 + count as f64 / tokens / FREQUENT, -power) as f32;
    vocabulary.counts().iter().map(weight).collect()
}
