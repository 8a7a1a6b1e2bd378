//! Everything in a level but its vectors.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::History;
use crate::algebra::{Basis, Dim};
use crate::corpus::{UNKNOWN, Vocabulary, WordId};
use crate::model::{self, Model};
use crate::text::Rules;
use crate::{Error, Result};

/// A level's number. Level 0 holds the random vectors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LevelNumber(pub u32);

impl LevelNumber {
    /// The level that is trained on this one.
    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

impl fmt::Display for LevelNumber {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// How a level was made. It is written as the root attributes of the level's file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Attributes", into = "Attributes")]
pub struct Settings {
    /// The model, with the settings that only it has.
    pub model: Model,
    /// The level's number.
    pub level: LevelNumber,
    /// The length of each vector.
    pub dim: Dim,
    /// The seed of the random vectors and permutations.
    pub seed: u64,
    /// `lanes`, `fftw` or `none`.
    pub engine: String,
    /// The digest of the corpus, or empty.
    pub corpus_digest: String,
    /// The digest of the level below, or empty.
    pub below_digest: String,
    /// The digest of the level that the run was stacked on, if it was.
    pub from_digest: Option<String>,
    /// The digest of the first trained level of the run that this one continues, if any.
    pub continued_digest: Option<String>,
    /// Whether the corpus was taken out of that run, rather than added to it.
    pub forgotten: bool,
    /// If the corpus was learned online or in several stages, the tokens that had been read at the end of each.
    pub stages: Option<String>,
    /// The tokenizer's settings.
    pub rules: Rules,
    /// False if the words' counts are unknown, as for most imported vectors. They are then stored as 0.
    pub counted: bool,
    /// The version of hololex that wrote the file.
    pub program_version: String,
}

impl Settings {
    /// The settings of a level 0 that no corpus or training has shaped.
    pub fn new(model: Model, dim: Dim, seed: u64, rules: Rules) -> Self {
        Self {
            model,
            level: LevelNumber(0),
            dim,
            seed,
            engine: "none".into(),
            corpus_digest: String::new(),
            below_digest: String::new(),
            from_digest: None,
            continued_digest: None,
            forgotten: false,
            stages: None,
            rules,
            counted: true,
            program_version: env!("CARGO_PKG_VERSION").into(),
        }
    }
}

/// [`Settings`] as a file has them. Each is a number, a flag or a string.
#[derive(Serialize, Deserialize)]
struct Attributes {
    #[serde(flatten)]
    model: model::Attributes,
    level: LevelNumber,
    dim: Dim,
    seed: u64,
    engine: String,
    corpus_digest: String,
    below_digest: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    from_digest: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    continued_digest: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    forgotten: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    stages: Option<String>,
    #[serde(flatten)]
    rules: Rules,
    counted: bool,
    program_version: String,
}

impl From<Settings> for Attributes {
    fn from(settings: Settings) -> Self {
        Self {
            model: model::Attributes::of(&settings.model),
            level: settings.level,
            dim: settings.dim,
            seed: settings.seed,
            engine: settings.engine,
            corpus_digest: settings.corpus_digest,
            below_digest: settings.below_digest,
            from_digest: settings.from_digest,
            continued_digest: settings.continued_digest,
            forgotten: settings.forgotten,
            stages: settings.stages,
            rules: settings.rules,
            counted: settings.counted,
            program_version: settings.program_version,
        }
    }
}

impl TryFrom<Attributes> for Settings {
    type Error = Error;

    fn try_from(attributes: Attributes) -> Result<Self> {
        Ok(Self {
            model: attributes.model.model(attributes.seed, attributes.dim)?,
            level: attributes.level,
            dim: attributes.dim,
            seed: attributes.seed,
            engine: attributes.engine,
            corpus_digest: attributes.corpus_digest,
            below_digest: attributes.below_digest,
            from_digest: attributes.from_digest,
            continued_digest: attributes.continued_digest,
            forgotten: attributes.forgotten,
            stages: attributes.stages,
            rules: attributes.rules,
            counted: attributes.counted,
            program_version: attributes.program_version,
        })
    }
}

/// A level's settings, words and basis.
#[derive(Clone, Debug)]
pub struct Header {
    /// How the level was made.
    pub settings: Settings,
    /// The label and count of each row.
    pub vocabulary: Vocabulary,
    /// `Φ` and the permutations.
    pub basis: Basis,
    /// The texts that it has read.
    pub history: History,
}

impl Header {
    /// The header of vectors that have read no text, with the basis that follows from their seed.
    pub fn new(settings: Settings, vocabulary: Vocabulary) -> Self {
        let basis = Basis::new(settings.seed, settings.dim);
        Self { settings, vocabulary, basis, history: History::default() }
    }

    /// Whether queries and evaluations may use a row: it is not `<unk>`, and its word occurred at least
    /// `min_count` times, and at least once. Where counts are unknown, every word passes.
    pub fn usable(&self, id: WordId, min_count: u64) -> bool {
        self.vocabulary.word(id) != UNKNOWN && (!self.settings.counted || self.vocabulary.count(id) >= min_count.max(1))
    }

    /// The usable row for what a user typed, or a test file holds: exactly `text`, since a treebank or imported vectors
    /// may hold words that the rules would cut, or else the one word that the level's rules make of it.
    pub fn find(&self, text: &str) -> Option<WordId> {
        let usable = |word: &str| self.vocabulary.id(word).filter(|&id| self.usable(id, 1));
        usable(text).or_else(|| match self.settings.rules.words(text).as_slice() {
            [word] if !loses_marks(text, word) => usable(word),
            _ => None,
        })
    }
}

/// The rules drop symbols and outer marks, but `C++`, `$5`, the clitic `'s` and the list item `a.` do not mean `c`, `5`,
/// `s` and `a`.
fn loses_marks(text: &str, word: &str) -> bool {
    let is_mark = |letter: char| letter.is_ascii_punctuation() || matches!(letter, '‘' | '’');
    let outer_marks = |text: &str| [text.starts_with(is_mark), text.ends_with(is_mark)];
    text.contains(['+', '#', '$', '%', '&', '@', '=', '/']) || outer_marks(text.trim()) != outer_marks(word)
}
