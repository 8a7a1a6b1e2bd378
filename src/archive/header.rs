//! Everything in a level but its vectors.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::algebra::{Basis, Dim};
use crate::corpus::{UNKNOWN, Vocabulary, WordId};
use crate::text::Rules;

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

/// How a level was made. Each field is a root attribute of its file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// `hhm`, `beagle`, `ri`, `imported` or `combined`.
    pub model: String,
    /// The level's number.
    pub level: LevelNumber,
    /// The length of each vector.
    pub dim: Dim,
    /// How many words to either side of a token count. 0 where it does not apply, like the next two.
    pub window: usize,
    /// The shortest n-gram.
    pub min_n: usize,
    /// The longest n-gram.
    pub max_n: usize,
    /// The seed of the random vectors and permutations.
    pub seed: u64,
    /// `lanes`, `fftw` or `none`.
    pub engine: String,
    /// The digest of the corpus, or empty.
    pub corpus_digest: String,
    /// The digest of the level below, or empty.
    pub below_digest: String,
    /// The tokenizer's settings.
    #[serde(flatten)]
    pub rules: Rules,
    /// False if the words' counts are unknown, as for most imported vectors. They are then stored as 0.
    pub counted: bool,
    /// The version of hololex that wrote the file.
    pub program_version: String,
    /// The settings that only some models have. Each is a number, a flag or a string.
    #[serde(flatten)]
    pub options: BTreeMap<String, Value>,
}

impl Settings {
    /// The settings of a level 0 that no corpus or training has shaped.
    pub fn new(model: &str, dim: Dim, seed: u64, rules: Rules) -> Self {
        Self {
            model: model.into(),
            level: LevelNumber(0),
            dim,
            window: 0,
            min_n: 0,
            max_n: 0,
            seed,
            engine: "none".into(),
            corpus_digest: String::new(),
            below_digest: String::new(),
            rules,
            counted: true,
            program_version: env!("CARGO_PKG_VERSION").into(),
            options: BTreeMap::new(),
        }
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
}

impl Header {
    /// Whether queries and evaluations may use a row: it is not `<unk>`, and its word occurred at least
    /// `min_count` times, and at least once. Where counts are unknown, every word passes.
    pub fn usable(&self, id: WordId, min_count: u64) -> bool {
        self.vocabulary.word(id) != UNKNOWN && (!self.settings.counted || self.vocabulary.count(id) >= min_count.max(1))
    }

    /// The usable row for what a user typed, or a test file holds: the one word that the level's rules make of
    /// `text`, or else exactly `text`, since a treebank or imported vectors may hold words that the rules would cut.
    pub fn find(&self, text: &str) -> Option<WordId> {
        let usable = |word: &str| self.vocabulary.id(word).filter(|&id| self.usable(id, 1));
        usable(text).or_else(|| match self.settings.rules.words(text).as_slice() {
            // The rules drop symbols, but `C++` and `$5` do not mean `c` and `5`.
            [word] if !text.contains(['+', '#', '$', '%', '&', '@', '=', '/']) => usable(word),
            _ => None,
        })
    }
}
