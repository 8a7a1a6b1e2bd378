//! How a space was made. The settings travel in its file, so that a new utterance meets the same rules.

use serde::{Deserialize, Serialize};

use super::Weights;
use crate::algebra::Dim;
use crate::text::Language;

/// What gets a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    /// Each sentence.
    Sentence,
    /// Each paragraph, or row of a table.
    Passage,
    /// Each file, or document within one.
    Document,
}

/// The parts of speech that triples are made of. Where that column is empty, the other one stands in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tags {
    /// Universal tags, as in `DET-ADJ-NOUN`.
    Upos,
    /// The treebank's own tags, as in `DT-JJ-NN`.
    Xpos,
}

/// The settings. Each field is a root attribute of the file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The length of each vector.
    pub dim: Dim,
    /// How many values of an index vector are not zero.
    pub nonzeros: usize,
    /// The seed of the index vectors, permutations and keys.
    pub seed: u64,
    /// What gets a vector.
    pub unit: Unit,
    /// Whether an utterance holds a word once more each time that its count there doubles, or only once.
    #[serde(default)]
    pub repeats: bool,
    /// The language of the text, if one was named.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language: Option<Language>,
    /// What triples are made of, unless the space has clustered word classes.
    pub tags: Tags,
    /// The families that are on, with their weights.
    pub weights: Weights,
    /// The keys of the facts that add to a vector, joined by commas. Other facts have no weight.
    pub facts: String,
    /// The text of the word lists.
    pub word_lists: String,
    /// The text of the patterns.
    pub patterns: String,
    /// The version of hololex that wrote the file.
    pub program_version: String,
}

impl Settings {
    /// The keys of the facts that add to a vector.
    pub(super) fn fact_keys(&self) -> impl Iterator<Item = &str> {
        self.facts.split(',').map(str::trim).filter(|key| !key.is_empty())
    }
}
