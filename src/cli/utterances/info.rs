//! `hololex utterances info`.

use std::path::PathBuf;

use serde::Serialize;
use serde_json::json;

use super::heading;
use crate::Result;
use crate::cli::output;
use crate::utterance::{Family, Settings, Space};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  hololex utterances info reviews.h5")]
pub struct Args {
    /// The space
    #[arg(value_name = "SPACE.h5")]
    space: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Use {
    family: &'static str,
    weight: f32,
    features: usize,
    per_utterance: f64,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let space = Space::open(&self.space)?;
        space.verify()?;
        let Settings { dim, nonzeros, seed, unit, weights, .. } = space.settings;
        let (utterances, documents, dim) = (space.rows(), space.origins()?.documents.len(), dim.get());
        let usage = |family: Family| {
            let counts = &space.codebook.features.counts[space.codebook.range(family)];
            Use {
                family: family.name(),
                weight: weights.of(family),
                features: counts.iter().filter(|&&count| count > 0).count(),
                per_utterance: counts.iter().map(|&count| f64::from(count)).sum::<f64>() / utterances as f64,
            }
        };
        let families: Vec<Use> = weights.families().iter().map(usage).collect();
        if self.json {
            return output::json(&json!({
                "utterances": utterances, "documents": documents, "unit": unit,
                "dim": dim, "nonzeros": nonzeros, "seed": seed, "families": families,
            }));
        }
        output::line(format!(
            "{utterances} utterances of {documents} documents; dimension {dim}, {nonzeros} non-zeros, seed {seed}; verified"
        ))?;
        let row = |Use { family, weight, features, per_utterance }: &Use| {
            vec![family.to_string(), weight.to_string(), features.to_string(), format!("{per_utterance:.2}")]
        };
        output::table(heading(["family", "weight", "features", "per utterance"]).chain(families.iter().map(row)))
    }
}
