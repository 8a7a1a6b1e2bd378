//! The exemplar model of Experiments 3 and 4.
//!
//! ```text
//! for each sample of exemplars, and each test:
//!     find the exemplar whose bag of words, Σ e, is nearest to the test's       (echo)
//!     take its order vector, or the weighted sum of all exemplars' order vectors (encode)
//!     rate each order of the test's words by its cosine with that               (search)
//! ```

mod echo;
mod encode;
mod sample;
mod search;
mod source;

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::encode::Encoder;
use self::sample::Samples;
use self::search::Searcher;
pub use self::source::{ExemplarSource, Sentences};
use super::gold::digest;
use super::{Gold, LeftOut, Subject, check_range};
use crate::Result;
use crate::algebra::Matrix;
use crate::corpus::WordId;

/// The most words in a test sentence.
const MAX_LENGTH: usize = 50;

/// How many echoes are held at once.
const ECHOES: usize = 12_800;

/// The model's settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Options {
    /// The power of the cosine that weights each exemplar in the echo. With none, the best exemplar stands alone.
    pub exponent: Option<u32>,
    /// Whether order vectors hold words' positions, as well as n-grams.
    pub positions: bool,
    /// How many samples to draw. At least 1.
    pub samples: usize,
    /// The exemplars in each. At least 1.
    pub sample_size: usize,
    /// The seed of the samples.
    pub seed: u64,
    /// Sentences of up to this many words have all their orders tried.
    pub exhaustive: usize,
    /// How many beginnings the search of a longer sentence keeps. At least 1.
    pub beam: usize,
}

impl Options {
    pub(super) fn check(self) -> Result<()> {
        check_range("echo", self.exponent.unwrap_or(1) as usize, 1..=1_000_000)?;
        check_range("samples", self.samples, 1..=1000)?;
        check_range("sample_size", self.sample_size, 1..=u32::MAX as usize)?;
        check_range("exhaustive", self.exhaustive, 1..=9)?;
        check_range("beam", self.beam, 1..=100_000)
    }
}

impl Default for Options {
    fn default() -> Self {
        Self { exponent: None, positions: true, samples: 50, sample_size: 125_000, seed: 0, exhaustive: 8, beam: 128 }
    }
}

/// The model's settings, with where its exemplars came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    /// The model's settings.
    #[serde(flatten)]
    pub model: Options,
    /// The digest of the corpus, or of the file of exemplars.
    pub source_digest: String,
    /// The frequency floor for the words of a corpus's exemplars.
    pub min_count: Option<u64>,
    /// Whether the tests and their permutations were kept out of the exemplars.
    pub hold_out: bool,
}

/// The exemplars of one evaluation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exemplars {
    /// The corpus or the file.
    pub source: Gold,
    /// The number of distinct samples. It is 1 if one sample takes all exemplars.
    pub samples: usize,
    /// Levels with the same settings and this same digest met the same samples.
    pub samples_digest: String,
    /// The exemplars of each length that tests have.
    pub pools: Vec<Pool>,
}

/// The exemplars of one length.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pool {
    /// The words in each.
    pub length: usize,
    /// How many the samples were drawn from.
    pub available: usize,
    /// How many each sample has. The nearer to `available`, the more alike the samples are.
    pub per_sample: usize,
    /// How many sentences had the words of a test. They are among the exemplars only if tests were not held out.
    pub matching_tests: usize,
    /// How many were left out for a word that the level lacks.
    pub lacking_words: usize,
}

/// How a sentence's orders were searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Search {
    /// All were tried.
    Exhaustive,
    /// The best was sought word by word, and the deviation is from random orders.
    Beam,
}

impl Search {
    /// The name that results use.
    pub fn name(self) -> &'static str {
        ["exhaustive", "beam"][self as usize]
    }
}

/// One test against one sample.
pub(super) struct Trial {
    pub produced: Vec<String>,
    pub exemplar: Vec<String>,
    pub rank: Option<usize>,
    pub deviation: f64,
}

/// One test against each sample of its length.
pub(super) struct Trials {
    pub words: Vec<String>,
    pub search: Search,
    pub trials: Vec<Trial>,
}

/// Runs the model on each test that can be scored.
pub(super) fn run(
    level: &Subject,
    tests: &Sentences,
    source: &ExemplarSource,
    options: Options,
) -> Result<(Vec<Trials>, Exemplars, LeftOut)> {
    options.check()?;
    let rules = level.header().settings.rules;
    let mut left_out = LeftOut::default();
    let mut by_length = BTreeMap::<usize, Vec<(usize, Vec<WordId>)>>::new();
    for (number, ids) in tests.orderable(level, &mut left_out) {
        by_length.entry(ids.len()).or_default().push((number, ids));
    }
    let candidates = source.candidates(rules, tests, &by_length.keys().copied().collect::<Vec<_>>())?;
    let rows: Vec<Option<WordId>> = candidates.words.par_iter().map(|word| level.find(word, 1).ok()).collect();
    let mut groups = Vec::new();
    for (length, group) in by_length {
        match Samples::draw(length, &candidates.by_length[&length], &rows, options) {
            Some(samples) => groups.push((samples, group)),
            None => {
                for (at, _) in group {
                    left_out.note("no exemplar of its length", &tests.lines[at]);
                }
            }
        }
    }
    if groups.is_empty() {
        return Err(level.too_few("no sentence can be scored", &left_out));
    }
    let count = groups.iter().map(|(samples, _)| samples.count()).filter(|&count| count > 1).min().unwrap_or(1);
    for (samples, _) in &mut groups {
        samples.members.truncate(count);
    }
    let exemplars = Exemplars {
        source: source.gold.clone(),
        samples: count,
        samples_digest: digest(&groups.iter().map(|(samples, _)| samples.digest).collect::<Vec<_>>()),
        pools: groups.iter().map(|(samples, _)| samples.pool.clone()).collect(),
    };
    let mut scored = BTreeMap::new();
    for (samples, group) in groups {
        let (numbers, group): (Vec<usize>, Vec<Vec<WordId>>) = group.into_iter().unzip();
        scored.extend(numbers.into_iter().zip(run_length(level, group, samples, options)?));
    }
    Ok((scored.into_values().collect(), exemplars, left_out))
}

/// Runs the model on tests of one length.
fn run_length(
    level: &Subject,
    mut tests: Vec<Vec<WordId>>,
    mut samples: Samples,
    options: Options,
) -> Result<Vec<Trials>> {
    // Only the words in use get environment vectors and spectra, so they are numbered anew.
    let mut used = Vec::new();
    let mut renumbered = vec![None; level.units().len()];
    for id in tests.iter_mut().flatten().chain(&mut samples.words) {
        let new = renumbered[id.index()].get_or_insert(WordId(used.len() as u32));
        if new.index() == used.len() {
            used.push(*id);
        }
        *id = *new;
    }
    let basis = &level.header().basis;
    let environment = Matrix::from_fn(used.len(), level.units().width(), |row, out| {
        basis.environment(level.unit(used[row]), out);
    });
    let length = samples.pool.length;
    let encoder = Encoder::new(basis, &environment, length, options.positions)?;
    let searcher = Searcher::new(&encoder, length, options);
    let bags = echo::Bags::new(&environment, &samples);
    let word = |id: WordId| level.word(used[id.index()]);
    let text = |ids: &[WordId]| ids.iter().map(|&id| word(id).to_owned()).collect::<Vec<_>>();

    let mut scored = Vec::new();
    for tests in tests.chunks((ECHOES / samples.count()).clamp(1, 256)) {
        let echoes = bags.echoes(tests, &encoder, options.exponent);
        scored.par_extend(tests.par_iter().zip(echoes).with_max_len(1).map(|(test, echoes)| {
            // The search starts from alphabetical order, so that a tie cannot favour the original.
            let mut bag = test.clone();
            bag.sort_by_key(|&id| word(id));
            let verdicts = searcher.judge(&bag, test, &echoes.vectors);
            let trial = |&(exemplar, echo): &(usize, usize)| {
                let search::Verdict { best, rank, deviation } = &verdicts[echo];
                Trial {
                    produced: text(best),
                    exemplar: text(samples.sentence(exemplar)),
                    rank: *rank,
                    deviation: *deviation,
                }
            };
            Trials { words: text(test), search: searcher.kind(), trials: echoes.by_sample.iter().map(trial).collect() }
        }));
    }
    Ok(scored)
}
