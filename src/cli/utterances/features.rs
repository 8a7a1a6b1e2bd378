//! `hololex utterances features`.

use std::path::PathBuf;

use super::{excerpt, heading};
use crate::Result;
use crate::cli::output::{self, Form};
use crate::table::Cell;
use crate::utterance::{FeatureUse, Space};

const HEADINGS: [&str; 3] = ["utterances", "weight", "feature"];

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
    #[command(flatten)]
    form: Form,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let space = Space::open(&self.space)?;
        let mut features = space.features(&self.start);
        features.truncate(self.top.unwrap_or(usize::MAX));
        if self.form.json || self.form.dialect().is_some() {
            let rows = features
                .iter()
                .map(|one| vec![Cell::Count(one.utterances.into()), Cell::Single(one.weight), Cell::Text(one.feature)]);
            return self.form.print(&HEADINGS, rows);
        }
        let row =
            |one: &FeatureUse| vec![one.utterances.to_string(), format!("{:.3}", one.weight), excerpt(one.feature)];
        output::table(heading(HEADINGS).chain(features.iter().map(row)))
    }
}
