//! How a model learns: its first vectors, its sources of information, and how their sums become memory.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Holographic, Indexing, Model, Ngrams, Source, context, order};
use crate::Result;
use crate::algebra::{Basis, Matrix, spelling, vector};
use crate::archive::{Header, Settings, Tables};
use crate::corpus::Vocabulary;
use crate::engine::{Engine, Spectra};

/// The share of the tokens above which a frequency weight starts to tell.
const FREQUENT: f64 = 1e-4;

/// The share of the tokens that sentences' boundaries are weighted as. It is fixed, so that they weigh the same in every
/// text that a run learns or forgets.
pub const BOUNDARY_SHARE: f64 = 0.05;

/// What a level meets in one stretch of text.
pub(crate) struct Lesson<'a> {
    /// The words, with their counts in it.
    pub vocabulary: &'a Vocabulary,
    /// Their environment vectors.
    pub environment: &'a Matrix,
    /// How much each counts in its neighbours' memories.
    pub weights: Vec<f32>,
    /// What is taken out of each environment vector when it is given as context, if anything.
    pub mean_context: Option<Vec<f32>>,
}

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
    pub(crate) fn source_count(self) -> usize {
        match self {
            Self::Hhm { model, .. } | Self::Beagle { model, .. } => {
                usize::from(model.order.is_some()) + usize::from(model.context.is_some())
            }
            Self::RandomIndexing(_) => 1,
        }
    }

    /// The tables of sums that a level keeps. BEAGLE keeps order and context apart.
    pub(crate) fn sum_count(self) -> usize {
        match self {
            Self::Beagle { .. } => 2,
            Self::Hhm { .. } | Self::RandomIndexing(_) => 1,
        }
    }

    /// The tables of words × dim in a trained level.
    pub(crate) fn table_count(self) -> usize {
        2 * self.sum_count()
    }

    /// The power by which frequent neighbours count less.
    pub(crate) fn frequency_weight(self) -> f64 {
        match self {
            Self::Hhm { model, .. } | Self::Beagle { model, .. } => model.frequency_weight,
            Self::RandomIndexing(indexing) => indexing.frequency_weight,
        }
    }

    /// How much each word counts in its neighbours' memories: `(1 + share / 0.0001) ^ −frequency_weight`.
    pub(crate) fn weights(self, vocabulary: &Vocabulary) -> Vec<f32> {
        let tokens = vocabulary.counts().iter().sum::<u64>().max(1) as f64;
        vocabulary.counts().iter().map(|&count| self.weight(count as f64 / tokens)).collect()
    }

    fn weight(self, share: f64) -> f32 {
        libm::pow(1.0 + share / FREQUENT, -self.frequency_weight()) as f32
    }

    /// The weighted spectra of a lesson's words, and after them that of the boundary.
    fn spectra_with_boundary(self, engine: &Engine, lesson: &Lesson) -> Spectra {
        let words = lesson.environment.len();
        let boundary = engine.basis().boundary();
        let vectors = Matrix::from_fn(words + 1, boundary.len(), |row, out| {
            out.copy_from_slice(if row < words { lesson.environment.row(row) } else { &boundary });
        });
        engine.weighted_spectra(
            &vectors,
            |row| if row < words { lesson.weights[row] } else { self.weight(BOUNDARY_SHARE) },
        )
    }

    /// Writes a word's level-0 vector over zeros.
    pub(crate) fn first_vector(self, word: &str, out: &mut [f32]) {
        match self {
            Self::Hhm { model, seed } | Self::Beagle { model, seed } => {
                spelling::word_vector(seed, word, model.spelling, out);
            }
            Self::RandomIndexing(indexing) => indexing.space.vector(word).add_to(1.0, out),
        }
    }

    /// Writes a word's environment vector, given its vector one level down. Returns false if that was missing or
    /// constant, so that the word's level-0 vector stood in for it.
    pub(crate) fn environment(self, basis: &Basis, word: &str, below: Option<&[f32]>, out: &mut [f32]) -> bool {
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

    /// The environment vectors that `words` have at level 1.
    pub fn first_environment(self, basis: &Basis, words: &[String]) -> Matrix {
        Matrix::from_fn(words.len(), basis.placeholder().len(), |row, out| {
            self.environment(basis, &words[row], None, out);
        })
    }

    /// Turns the memory `vectors` of the words of `header` into their environment vectors one level up. It works in
    /// place, since fresh memory is slow to touch. Returns how many words got their level-0 vectors instead.
    pub(crate) fn link(self, header: &Header, vectors: &mut Matrix) -> usize {
        // Index vectors are used as they are.
        if let Self::RandomIndexing(_) = self {
            return 0;
        }
        let lacking = AtomicUsize::new(0);
        vectors.update_rows(|row, vector| {
            let below = vector.to_vec();
            if !self.environment(&header.basis, &header.vocabulary.words()[row], Some(&below), vector) {
                lacking.fetch_add(1, Ordering::Relaxed);
            }
        });
        lacking.into_inner()
    }

    /// The mean context of a text with these `counts`. Memory vectors of context all lean this way, so a level that
    /// learned it from the level below would make all words alike.
    pub(crate) fn mean_context(
        self,
        vocabulary: &Vocabulary,
        counts: &[u64],
        weights: &[f32],
        environment: &Matrix,
    ) -> Vec<f32> {
        let settings = match self {
            Self::Hhm { model, .. } | Self::Beagle { model, .. } => model.context.as_ref(),
            Self::RandomIndexing(_) => None,
        };
        let share = |word: usize| counts[word] as f64 * f64::from(weights[word]);
        context::mean(settings.expect("a model with context"), vocabulary, environment, share)
    }

    /// The sources for a first level, on a whole corpus with this `vocabulary`.
    pub fn sources(
        self,
        engine: Option<&'a Engine>,
        vocabulary: &'a Vocabulary,
        environment: &'a Matrix,
    ) -> Vec<Box<dyn Source + 'a>> {
        self.sources_for(
            engine,
            Lesson { vocabulary, environment, weights: self.weights(vocabulary), mean_context: None },
        )
    }

    /// The sources for a `lesson`. The `engine` is needed for order information.
    pub(crate) fn sources_for(self, engine: Option<&'a Engine>, lesson: Lesson<'a>) -> Vec<Box<dyn Source + 'a>> {
        let model = match self {
            Self::Hhm { model, .. } | Self::Beagle { model, .. } => model,
            Self::RandomIndexing(indexing) => {
                return vec![Box::new(indexing.source(lesson.vocabulary, &lesson.weights))];
            }
        };
        let mut sources: Vec<Box<dyn Source>> = Vec::new();
        if let Some(ngrams) = model.order {
            let engine = engine.expect("an engine for order information");
            let spectra = if ngrams.boundaries {
                self.spectra_with_boundary(engine, &lesson)
            } else {
                engine.weighted_spectra(lesson.environment, |row| lesson.weights[row])
            };
            sources.push(Box::new(order::OrderSource { ngrams, engine, spectra, counts: lesson.vocabulary.counts() }));
        }
        if let Some(settings) = &model.context {
            sources.push(Box::new(context::ContextSource::new(settings, lesson)));
        }
        sources
    }

    /// The tables of sums that a level keeps, from what each of its sources `found`.
    pub(crate) fn merge(self, mut found: Vec<Matrix>) -> Vec<Matrix> {
        if found.len() > self.sum_count() {
            let context = found.remove(1);
            found[0].update_rows(|word, order| vector::add(order, 1.0, context.row(word)));
        }
        found
    }

    /// Writes the memory vector of the word in `row`, which has this `environment` vector and these `sums`.
    pub(crate) fn memory(self, environment: &[f32], sums: &[Matrix], row: usize, memory: &mut [f32]) {
        match self {
            // A word's memory starts as its environment vector.
            Self::Hhm { .. } => {
                memory.copy_from_slice(sums[0].row(row));
                vector::add(memory, 1.0, environment);
            }
            Self::Beagle { .. } => {
                memory.fill(0.0);
                for part in sums {
                    let mut unit = part.row(row).to_vec();
                    vector::normalize(&mut unit);
                    vector::add(memory, 1.0, &unit);
                }
            }
            Self::RandomIndexing(_) => memory.copy_from_slice(sums[0].row(row)),
        }
    }

    /// The tables of a level with this `environment` and these `sums`. Where it can, it makes the memory in place.
    pub(crate) fn tables(self, environment: Matrix, mut sums: Vec<Matrix>) -> Tables {
        let mut tables = match self {
            Self::Hhm { .. } => {
                sums[0].update_rows(|word, memory| vector::add(memory, 1.0, environment.row(word)));
                Tables::from(sums.remove(0))
            }
            Self::Beagle { .. } => {
                let memory = Matrix::from_fn(environment.len(), environment.width(), |word, memory| {
                    self.memory(environment.row(word), &sums, word, memory);
                });
                Tables { context: sums.pop(), order: sums.pop(), ..Tables::from(memory) }
            }
            Self::RandomIndexing(_) => Tables::from(sums.remove(0)),
        };
        tables.environment = Some(environment);
        tables
    }

    /// The sums of a finished level, whose tables `read` gives by name. It undoes [`Rule::tables`].
    pub(crate) fn sums_of(self, read: impl Fn(&str) -> Result<Matrix>) -> Result<Vec<Matrix>> {
        Ok(match self {
            Self::Hhm { .. } => {
                let mut sums = read("memory")?;
                let environment = read("environment")?;
                sums.update_rows(|word, sum| vector::add(sum, -1.0, environment.row(word)));
                vec![sums]
            }
            Self::Beagle { .. } => vec![read("order")?, read("context")?],
            Self::RandomIndexing(_) => vec![read("memory")?],
        })
    }
}
