//! What is read from an utterance's vector, checked against what went into it, and what two vectors share.

use serde::Serialize;

use super::recovery::recover;
use crate::algebra::vector;
use crate::utterance::{Families, Space, Utterance};
use crate::{Error, Result};

/// What one or two vectors hold.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    /// What was read from each.
    pub utterances: Vec<Recovery>,
    /// The cosine of two.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cosine: Option<f64>,
    /// The features that were recovered from both, the weightiest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shared: Option<Vec<SharedFeature>>,
}

/// What was read from one vector.
#[derive(Clone, Debug, Serialize)]
pub struct Recovery {
    /// The utterance's name.
    pub id: String,
    /// Its text.
    pub text: String,
    /// The features that were recovered, in the order of their names.
    pub recovered: Vec<RecoveredFeature>,
    /// The features that it holds, but that were not.
    pub missed: Vec<String>,
    /// The share of the vector's squared length that is left unexplained.
    pub residue: f64,
}

/// A feature that was read from a vector.
#[derive(Clone, Debug, Serialize)]
pub struct RecoveredFeature {
    /// Its name.
    pub feature: String,
    /// Its weight, times the number of times that it was found.
    pub weight: f32,
    /// How much of its vector the other features leave unexplained.
    pub measured: f32,
    /// Whether the utterance does hold it.
    pub held: bool,
}

/// A feature that was read from two vectors.
#[derive(Clone, Debug, Serialize)]
pub struct SharedFeature {
    /// Its name.
    pub feature: String,
    /// What it adds to their cosine.
    pub contribution: f64,
}

impl Recovery {
    fn find(&self, name: &str) -> Option<&RecoveredFeature> {
        let place = self.recovered.binary_search_by(|found| found.feature.as_str().cmp(name)).ok()?;
        Some(&self.recovered[place])
    }
}

impl Space {
    /// Explains the vectors that the features of `families` give to one or two `utterances`.
    pub fn explain(&self, utterances: &[Utterance], families: Families) -> Result<Explanation> {
        let families = self.present(families)?;
        if !(1..=2).contains(&utterances.len()) {
            return Err(Error::invalid(format!("give one or two utterances to explain, not {}", utterances.len())));
        }
        let mut vectors = Vec::new();
        let mut recoveries = Vec::new();
        for utterance in utterances {
            let utterance = utterance.limited_to(families);
            let vector = self.vector(&utterance.features);
            recoveries.push(self.read_vector(utterance, &vector));
            vectors.push(vector);
        }
        let [a, b] = &vectors[..] else {
            return Ok(Explanation { utterances: recoveries, cosine: None, shared: None });
        };
        let scale = f64::from(self.codebook.energy()) / (vector::norm(a) * vector::norm(b));
        let mut shared = Vec::new();
        for first in &recoveries[0].recovered {
            if let Some(second) = recoveries[1].find(&first.feature) {
                let contribution = scale * f64::from(first.weight * second.weight);
                shared.push(SharedFeature { feature: first.feature.clone(), contribution });
            }
        }
        shared.sort_by(|a, b| b.contribution.total_cmp(&a.contribution));
        Ok(Explanation { utterances: recoveries, cosine: Some(vector::cosine(a, b)), shared: Some(shared) })
    }

    fn read_vector(&self, utterance: Utterance, vector: &[f32]) -> Recovery {
        let codebook = &self.codebook;
        let Utterance { id, text, mut features, .. } = utterance;
        let found = recover(codebook, vector, self.settings.repeats);
        let mut recovery = Recovery { id, text, recovered: Vec::new(), missed: Vec::new(), residue: found.residue };
        for feature in found.features {
            let name = codebook.name(feature.id).to_string();
            let held = features.binary_search(&name).is_ok();
            let weight = feature.weight;
            recovery.recovered.push(RecoveredFeature { feature: name, weight, measured: feature.measured, held });
        }
        features.dedup();
        features.retain(|name| codebook.weight_of(name) > 0.0 && recovery.find(name).is_none());
        recovery.missed = features;
        recovery
    }
}
