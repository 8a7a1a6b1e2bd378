//! What a user chooses when a space is made.

use crate::algebra::Dim;
use crate::algebra::sparse::IndexSpace;
use crate::archive::Level;
use crate::text::Language;
use crate::utterance::{Families, Family, RuleFile, Settings, Tags, Unit, Weight, Weights};
use crate::{Error, Result, Setting};

/// The comments of a treebank that are facts, unless the user names others.
const TREEBANK_FACTS: &str = "author,genre";

const USUAL_DIM: usize = 2000;

const MOST_CLUSTERS: usize = 1000;

/// How to index.
#[derive(Clone)]
pub struct IndexOptions {
    /// What gets a vector.
    pub unit: Unit,
    /// The language of the text. With any but English, the built-in word lists, patterns and aspects are off. With
    /// none, text that plainly is not English is refused if it would meet them.
    pub language: Option<Language>,
    /// The families to use.
    pub families: Families,
    /// The families to leave out of those.
    pub without: Families,
    /// Changes to the families' usual weights.
    pub weights: Vec<Weight>,
    /// What triples are made of.
    pub tags: Tags,
    /// The keys of the facts that add to a vector. By default those are a treebank's `author` and `genre`, and never
    /// a column of a table, which may well be the label.
    pub facts: Option<Vec<String>>,
    /// Word lists in place of the built-in ones.
    pub word_lists: Option<RuleFile>,
    /// Patterns in place of the built-in ones.
    pub patterns: Option<RuleFile>,
    /// A level whose word vectors are added in.
    pub dense: Option<Level>,
    /// A level whose words are clustered into classes, which triples are then made of.
    pub word_classes: Option<Level>,
    /// How many such classes.
    pub clusters: usize,
    /// The length of each vector. By default it is 2,000, or that of the dense vectors if they are longer.
    pub dim: Option<usize>,
    /// How many values of an index vector are not zero.
    pub nonzeros: usize,
    /// The seed of the index vectors.
    pub seed: u64,
}

impl Default for IndexOptions {
    fn default() -> Self {
        Self {
            unit: Unit::Sentence,
            language: None,
            families: Families::ALL,
            without: Families::NONE,
            weights: Vec::new(),
            tags: Tags::Upos,
            facts: None,
            word_lists: None,
            patterns: None,
            dense: None,
            word_classes: None,
            clusters: 32,
            dim: None,
            nonzeros: 10,
            seed: 0,
        }
    }
}

impl IndexOptions {
    /// Checks the options, and gives the settings that they come to with these rules.
    pub(super) fn settings(&self, word_lists: &RuleFile, patterns: &RuleFile) -> Result<Settings> {
        let dense_width = self.dense.as_ref().map_or(0, |level| level.header.settings.dim.get());
        let dim = Dim::new(self.dim.unwrap_or(USUAL_DIM.max(dense_width)))?;
        IndexSpace::new(self.seed, dim, self.nonzeros)?;
        if !(2..=MOST_CLUSTERS).contains(&self.clusters) {
            return Err(Error::invalid(format!("{} must be from 2 to {MOST_CLUSTERS}", Setting("clusters"))));
        }
        let mut weights = Weights::default();
        for &weight in &self.weights {
            weights.set(weight);
        }
        Ok(Settings {
            dim,
            nonzeros: self.nonzeros,
            seed: self.seed,
            unit: self.unit,
            repeats: self.unit != Unit::Sentence,
            language: self.language,
            tags: self.tags,
            weights: weights.only(self.possible_families()?),
            facts: self.facts.as_ref().map_or(TREEBANK_FACTS.into(), |keys| keys.join(",")),
            word_lists: word_lists.text.clone(),
            patterns: patterns.text.clone(),
            program_version: env!("CARGO_PKG_VERSION").into(),
        })
    }

    /// The families that come from the built-in word lists or patterns, as the user gave none.
    pub(super) fn families_by_built_in_rules(&self) -> Families {
        let by_lists = if self.word_lists.is_none() { Families::LISTED } else { Families::NONE };
        if self.patterns.is_none() { by_lists.with(Family::Patterns) } else { by_lists }
    }

    /// The chosen families, less the dense one if there is no level for it.
    fn possible_families(&self) -> Result<Families> {
        let chosen = self.families.without(self.without);
        let dense = Families::of(&[Family::Dense]);
        let is_named = self.families.has(Family::Dense) && self.families != Families::ALL
            || self.weights.iter().any(|weight| weight.families() == dense);
        let Some(level) = &self.dense else {
            if is_named {
                return Err(Error::invalid(format!("the family dense needs a level; give {}", Setting("dense"))));
            }
            return Ok(chosen.without(dense));
        };
        let width = level.header.settings.dim.get();
        if self.dim.is_some_and(|dim| dim < width) && chosen.has(Family::Dense) {
            let cause = format!("its vectors have {width} values, so they need {} {width} or more", Setting("dim"));
            return Err(Error::file(level.path(), cause));
        }
        Ok(chosen)
    }
}
