//! One level made from several (Kelly et al., section 5.3).
//!
//! ```text
//! mᵢ ← sign(mᵢ) √|mᵢ|                   if asked for, value by value
//! m = unit(Σ weightᵢ × Pᵢ unit(mᵢ))      P₀ changes nothing; the others keep the levels apart
//! m ← m − mean                          if centred, whitened or reduced
//! m ← m × covariance^−power             if whitened
//! m ← its strongest directions          if reduced
//! ```
//!
//! A reduction sets its own dimension, so there the levels stand side by side in place of the sum, and add no noise to
//! each other.

use std::cmp::Reverse;

use crate::algebra::{Basis, Dim, Matrix, Permutation, vector, whitening};
use crate::archive::{Header, Level, Tables};
use crate::corpus::WordId;
use crate::model::{Combination, Model, Ngrams};
use crate::{Error, Result, Setting};

/// The largest dimension that is whitened or reduced. The time grows with its cube.
pub const MAX_WHITENED: usize = 8192;

/// How many of the commonest words give a reduction its directions. The vectors of rare words are mostly noise.
const COMMON_WORDS: usize = 20_000;

/// The count past which a word gains no more say in a reduction, so that function words do not decide it.
const AMPLE_COUNT: u64 = 3000;

/// How to combine levels.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A weight for each level, or none for equal weights.
    pub weights: Vec<f64>,
    /// Whether to replace each value of the levels by its square root, with its sign, before all else.
    pub root: bool,
    /// Whether to remove the vocabulary's mean.
    pub centre: bool,
    /// The power of the covariance to divide by, from 0 (none) to 0.5 (full whitening). It implies `centre`.
    pub whiten: f64,
    /// How many of the strongest directions to keep, as the new dimension. It implies `centre`.
    pub reduce: Option<usize>,
}

/// What [`combine`] made.
pub struct Combined {
    /// The new level, in memory.
    pub level: Level,
    /// For each input, how many of the new level's words it has no vector for.
    pub lacking: Vec<usize>,
}

/// Combines `levels` into one that has the words of the first.
pub fn combine(levels: &[Level], options: &Options) -> Result<Combined> {
    let weights = options.scaled_weights(levels.len())?;
    options.check(levels)?;
    let first = &levels[0];
    let mut inputs = Vec::new();
    for (level, &weight) in levels.iter().zip(&weights) {
        inputs.push(Input::new(level, weight, options.root, first)?);
    }
    let header = header(&inputs, options)?;

    let mut memory = if options.reduce.is_some() { side_by_side(&inputs)? } else { sum(&inputs)? };
    memory.normalize_rows();
    if options.centres() {
        let word_weights = word_weights(&header, &memory, options);
        whitening::centre(&mut memory, &word_weights);
        if let Some(dim) = options.reduce {
            memory = whitening::reduce(&memory, &word_weights, dim, options.whiten);
        } else if options.whiten > 0.0 {
            whitening::whiten(&mut memory, &word_weights, options.whiten);
        }
    }

    // Questions of order need the vectors as they were learned, so those of the first level go along.
    let mut tables = Tables::from(memory);
    if first.has("environment") && options.reduce.is_none() {
        tables.environment = Some(first.table("environment")?);
        tables.order = Some(first.table(first.order_table())?);
        tables.trigrams = trigrams(levels)?;
    }
    let lacking = inputs.iter().map(|input| input.lacking(&header)).collect();
    Ok(Combined { level: Level::new(header, tables)?, lacking })
}

impl Options {
    fn centres(&self) -> bool {
        self.centre || self.whiten > 0.0 || self.reduce.is_some()
    }

    /// The weights of `levels` levels, scaled so that the largest is 1.
    fn scaled_weights(&self, levels: usize) -> Result<Vec<f64>> {
        if levels == 0 {
            return Err(Error::invalid("there is no level to combine"));
        }
        if self.weights.is_empty() {
            return Ok(vec![1.0; levels]);
        }
        let given = self.weights.len();
        if given != levels {
            return Err(Error::invalid(format!("{} has {given} numbers for {levels} levels", Setting("weights"))));
        }
        if let Some(weight) = self.weights.iter().find(|weight| !(weight.is_finite() && **weight > 0.0)) {
            return Err(Error::invalid(format!("a weight must be a number above 0, not {weight}")));
        }
        let largest = self.weights.iter().copied().fold(0.0, f64::max);
        Ok(self.weights.iter().map(|weight| weight / largest).collect())
    }

    /// Checks the whitening and the reduction, and that the levels' dimensions suit them.
    fn check(&self, levels: &[Level]) -> Result<()> {
        let [whiten, reduce] = ["whiten", "reduce"].map(Setting);
        if !(0.0..=0.5).contains(&self.whiten) {
            return Err(Error::invalid(format!("{whiten} must be from 0 to 0.5, not {}", self.whiten)));
        }
        if let Some(kept) = self.reduce {
            let total: usize = levels.iter().map(dim).sum();
            if total > MAX_WHITENED {
                return Err(Error::invalid(format!(
                    "{reduce} takes up to {MAX_WHITENED} dimensions in all, not {total}"
                )));
            }
            if !(2..=total).contains(&kept) {
                return Err(Error::invalid(format!(
                    "{reduce} must be from 2 to the {total} dimensions given, not {kept}"
                )));
            }
            return Ok(());
        }
        let first = &levels[0];
        if let Some(other) = levels.iter().find(|level| dim(level) != dim(first)) {
            let clash = format!("its dimension is {}, but {} has {}", dim(other), first.path().display(), dim(first));
            return Err(Error::file(other.path(), format!("{clash}; only {reduce} takes unequal dimensions")));
        }
        if self.whiten > 0.0 && dim(first) > MAX_WHITENED {
            return Err(Error::invalid(format!("{whiten} takes dimensions up to {MAX_WHITENED}, not {}", dim(first))));
        }
        Ok(())
    }
}

fn dim(level: &Level) -> usize {
    level.header.settings.dim.get()
}

/// A level, matched to the words of the first.
struct Input<'a> {
    level: &'a Level,
    weight: f64,
    root: bool,
    /// For each word of the first level, its row in this one, unless it is missing or never occurred.
    rows: Vec<Option<WordId>>,
}

impl<'a> Input<'a> {
    fn new(level: &'a Level, weight: f64, root: bool, first: &Level) -> Result<Self> {
        let Header { settings, vocabulary, .. } = &*level.header;
        let occurred = |&id: &WordId| !settings.counted || vocabulary.count(id) > 0;
        let words = first.header.vocabulary.words();
        let rows: Vec<_> = words.iter().map(|word| vocabulary.id(word).filter(occurred)).collect();
        if rows.iter().all(Option::is_none) {
            return Err(Error::file(level.path(), format!("it has none of the words of {}", first.path().display())));
        }
        Ok(Self { level, weight, root, rows })
    }

    /// For each word of the first level, its vector at the length of the weight, or zeros.
    fn vectors(&self) -> Result<Matrix> {
        let ids: Vec<WordId> = self.rows.iter().map(|row| row.unwrap_or(WordId(0))).collect();
        let mut vectors = self.level.gather("memory", &ids)?;
        vectors.update_rows(|word, row| match self.rows[word] {
            Some(_) => {
                if self.root {
                    vector::root(row);
                }
                vector::normalize(row);
                vector::scale(row, self.weight as f32);
            }
            None => row.fill(0.0),
        });
        Ok(vectors)
    }

    fn lacking(&self, header: &Header) -> usize {
        header.vocabulary.ids().filter(|&id| header.usable(id, 1) && self.rows[id.index()].is_none()).count()
    }
}

fn sum(inputs: &[Input]) -> Result<Matrix> {
    let settings = &inputs[0].level.header.settings;
    let mut sums = inputs[0].vectors()?;
    for (place, input) in inputs.iter().enumerate().skip(1) {
        let permutation = Permutation::new(settings.seed, &format!("combined {place}"), settings.dim);
        let vectors = input.vectors()?;
        sums.update_rows(|word, sum| {
            let mut permuted = vec![0.0; sum.len()];
            permutation.apply(vectors.row(word), &mut permuted);
            vector::add(sum, 1.0, &permuted);
        });
    }
    Ok(sums)
}

fn side_by_side(inputs: &[Input]) -> Result<Matrix> {
    let mut joined = inputs[0].vectors()?;
    for input in &inputs[1..] {
        let vectors = input.vectors()?;
        joined = Matrix::from_fn(joined.len(), joined.width() + vectors.width(), |word, row| {
            let (left, right) = row.split_at_mut(joined.width());
            left.copy_from_slice(joined.row(word));
            right.copy_from_slice(vectors.row(word));
        });
    }
    Ok(joined)
}

/// The trigrams that go with the first level's order information: the memory of a later level that has learned
/// trigrams alone, or else those that the first has brought along.
fn trigrams(levels: &[Level]) -> Result<Option<Matrix>> {
    let first = &levels[0];
    for level in &levels[1..] {
        if has_trigrams_alone(level) && stand_on_the_same_vectors(level, first)? {
            if level.header.settings.model.has_boundaries() != first.header.settings.model.has_boundaries() {
                let advice = format!("train both with {}, or neither", Setting("boundaries"));
                let cause = format!("its trigrams cannot be scored with {}; {advice}", first.path().display());
                return Err(Error::file(level.path(), cause));
            }
            return level.memory().map(Some);
        }
    }
    first.has("trigrams").then(|| first.table("trigrams")).transpose()
}

fn has_trigrams_alone(level: &Level) -> bool {
    let model = &level.header.settings.model;
    let is_trigrams = |ngrams: Ngrams| ngrams.min_n() == 3 && ngrams.max_n() == 3 && ngrams.window() == 2;
    model.original().context().is_none() && model.ngrams().is_some_and(is_trigrams)
}

/// Whether two levels have the same words, and make the same vector of each n-gram.
fn stand_on_the_same_vectors(a: &Level, b: &Level) -> Result<bool> {
    Ok([a, b].iter().all(|level| level.header.settings.model.ngrams().is_some())
        && a.header.basis == b.header.basis
        && a.header.vocabulary.words() == b.header.vocabulary.words()
        && a.has("environment")
        && a.table("environment")?.values() == b.table("environment")?.values())
}

/// The say that each word has in the mean and the covariance.
fn word_weights(header: &Header, memory: &Matrix, options: &Options) -> Vec<f64> {
    let vocabulary = &header.vocabulary;
    let has_vector = |id: WordId| memory.row(id.index()).iter().any(|&value| value != 0.0);
    let mut words: Vec<WordId> = vocabulary.ids().filter(|&id| header.usable(id, 1) && has_vector(id)).collect();
    let by_count = options.reduce.is_some() && header.settings.counted;
    if by_count {
        words.sort_by_key(|&id| Reverse(vocabulary.count(id)));
        words.truncate(COMMON_WORDS);
    }
    let mut weights = vec![0.0; vocabulary.len()];
    for id in words {
        weights[id.index()] = if by_count { (vocabulary.count(id).min(AMPLE_COUNT) as f64).sqrt() } else { 1.0 };
    }
    weights
}

/// The first level's header, with the record of what was combined.
fn header(inputs: &[Input], options: &Options) -> Result<Header> {
    let mut header = Header::clone(&inputs[0].level.header);
    let settings = &mut header.settings;
    let mut sources = Vec::new();
    for Input { level, weight, .. } in inputs {
        settings.level = settings.level.max(level.header.settings.level);
        sources.push(format!("{weight}×{}", level.memory_digest()));
    }
    let mut first = settings.model.original().clone();
    if let Some(dim) = options.reduce {
        // In the new space nothing can be unbound, just as in imported vectors.
        first = Model::Imported;
        settings.dim = Dim::new(dim)?;
        header.basis = Basis::new(settings.seed, settings.dim);
    }
    settings.model = Model::Combined(Combination {
        first: Box::new(first),
        sources: sources.join(" + "),
        rooted: options.root,
        centred: options.centres(),
        whitened: options.whiten,
        reduced: options.reduce.is_some(),
    });
    settings.below_digest = String::new();
    settings.program_version = env!("CARGO_PKG_VERSION").into();
    Ok(header)
}
