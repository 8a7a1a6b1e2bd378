//! `hololex utterances features`.

use std::cmp::Reverse;
use std::path::PathBuf;

use serde_json::json;

use super::{excerpt, heading};
use crate::Result;
use crate::archive::space::Features;
use crate::cli::output;
use crate::utterance::Space;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  hololex utterances features reviews.h5 role:agent= --top 20")]
pub struct Args {
    /// The space
    #[arg(value_name = "SPACE.h5")]
    space: PathBuf,
    /// List only the features whose names start so
    #[arg(default_value = "", hide_default_value = true)]
    start: String,
    /// List only the N most frequent
    #[arg(short = 'n', long, value_name = "N")]
    top: Option<usize>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let Features { names, counts, weights, .. } = Space::open(&self.space)?.codebook.features;
        let mut ids: Vec<usize> = names.starting_with(&self.start).filter(|&id| counts[id] > 0).collect();
        ids.sort_by_key(|&id| Reverse(counts[id]));
        let ids = ids.into_iter().take(self.top.unwrap_or(usize::MAX));
        if self.json {
            let entry = |id| json!({ "feature": names.get(id), "utterances": counts[id], "weight": weights[id] });
            return output::json(&ids.map(entry).collect::<Vec<_>>());
        }
        let row = |id: usize| vec![counts[id].to_string(), format!("{:.3}", weights[id]), excerpt(names.get(id))];
        output::table(heading(["utterances", "weight", "feature"]).chain(ids.map(row)))
    }
}
