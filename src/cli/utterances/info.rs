//! `hololex utterances info`.

use std::path::PathBuf;

use super::heading;
use crate::Result;
use crate::cli::output;
use crate::utterance::{FamilyUse, Overview, Space};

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

impl Args {
    pub fn run(self) -> Result<()> {
        let overview = Space::open(&self.space)?.overview()?;
        if self.json {
            return output::json(&overview);
        }
        let Overview { utterances, documents, dim, nonzeros, seed, families, facts, .. } = overview;
        output::line(format!(
            "{utterances} utterances of {documents} documents; dimension {dim}, {nonzeros} non-zeros, seed {seed}; verified"
        ))?;
        if !facts.is_empty() {
            output::line(format!("facts: {}", super::excerpt(&facts.join(", "))))?;
        }
        let row = |FamilyUse { family, weight, features, per_utterance }: &FamilyUse| {
            vec![family.to_string(), weight.to_string(), features.to_string(), format!("{per_utterance:.2}")]
        };
        output::table(heading(["family", "weight", "features", "per utterance"]).chain(families.iter().map(row)))
    }
}
