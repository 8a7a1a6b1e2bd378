//! `hololex utterances recovery`.

use std::path::PathBuf;

use super::heading;
use crate::Result;
use crate::algebra::Dim;
use crate::cli::output;
use crate::utterance::Space;
use crate::utterance::recovery::{Trial, measure};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  hololex utterances recovery reviews.h5 --dims 250,500,1000,2000")]
pub struct Args {
    /// The space
    #[arg(value_name = "SPACE.h5")]
    space: PathBuf,
    /// The dimensions to try [default: that of the space]
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    dims: Vec<usize>,
    /// How many utterances to try, drawn at random
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..))]
    sample: u32,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let space = Space::open(&self.space)?;
        let dims = self.dims.into_iter().map(Dim::new).collect::<Result<Vec<_>>>()?;
        let own = [space.settings.dim];
        let trials = measure(&space, if dims.is_empty() { &own } else { &dims }, self.sample as usize)?;
        if self.json {
            return output::json(&trials);
        }
        let row = |Trial { dim, subtraction, dot_product, .. }: &Trial| {
            let shares = [
                subtraction.precision,
                subtraction.recall,
                subtraction.exact,
                dot_product.precision,
                dot_product.recall,
            ];
            [dim.to_string()].into_iter().chain(shares.map(|share| format!("{share:.4}"))).collect()
        };
        let titles = heading(["dim", "precision", "recall", "exact", "dot product: precision", "recall"]);
        output::table(titles.chain(trials.iter().map(row)))
    }
}
