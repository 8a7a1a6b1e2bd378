//! What a space holds, in numbers.

use std::cmp::Reverse;

use serde::Serialize;

use crate::Result;
use crate::utterance::{Family, Space, Unit};

/// A space's size and families.
#[derive(Clone, Debug, Serialize)]
pub struct Overview {
    /// The utterances.
    pub utterances: usize,
    /// The documents.
    pub documents: usize,
    /// What an utterance is.
    pub unit: Unit,
    /// The length of each vector.
    pub dim: usize,
    /// How many values of an index vector are not zero.
    pub nonzeros: usize,
    /// The seed.
    pub seed: u64,
    /// The families that are on.
    pub families: Vec<FamilyUse>,
    /// The keys of the facts, whether or not they add to the vectors.
    pub facts: Vec<String>,
}

/// How much a space uses one family.
#[derive(Clone, Debug, Serialize)]
pub struct FamilyUse {
    /// Its name.
    pub family: &'static str,
    /// Its weight.
    pub weight: f32,
    /// Its different features.
    pub features: usize,
    /// How many of those an utterance holds on average.
    pub per_utterance: f64,
}

/// How much a space uses one feature.
#[derive(Clone, Debug, Serialize)]
pub struct FeatureUse<'a> {
    /// Its name.
    pub feature: &'a str,
    /// How many utterances hold it.
    pub utterances: u32,
    /// Its weight.
    pub weight: f32,
}

impl Space {
    /// Checks every part of the space against its checksums, and describes it.
    pub fn overview(&self) -> Result<Overview> {
        self.store.lists()?;
        self.store.ids()?;
        self.store.texts()?;
        self.extractor()?;
        let Self { settings, codebook, .. } = self;
        let family_use = |family: Family| {
            let held: f64 = codebook.in_use(family).map(|id| f64::from(codebook.features.counts[id as usize])).sum();
            FamilyUse {
                family: family.name(),
                weight: settings.weights.of(family),
                features: codebook.in_use(family).count(),
                per_utterance: held / self.rows() as f64,
            }
        };
        Ok(Overview {
            utterances: self.rows(),
            documents: self.store.origins()?.documents.len(),
            unit: settings.unit,
            dim: settings.dim.get(),
            nonzeros: settings.nonzeros,
            seed: settings.seed,
            families: settings.weights.families().iter().map(family_use).collect(),
            facts: codebook.fact_keys().into_iter().map(|(key, _)| key.into()).collect(),
        })
    }

    /// The features whose names begin with `start` and that some utterance holds, most frequent first.
    pub fn features(&self, start: &str) -> Vec<FeatureUse<'_>> {
        let features = &self.codebook.features;
        let feature_use = |id: usize| FeatureUse {
            feature: features.names.get(id),
            utterances: features.counts[id],
            weight: features.weights[id],
        };
        let mut found: Vec<_> = features.names.starting_with(start).map(feature_use).collect();
        found.retain(|feature| feature.utterances > 0);
        found.sort_by_key(|feature| Reverse(feature.utterances));
        found
    }
}
