//! `hololex utterances recovery`.

use std::path::PathBuf;

use crate::Result;
use crate::cli::output::{self, Form};
use crate::table::Cell;
use crate::utterance::{Space, Trial};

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
    #[arg(long, value_name = "N", default_value_t = 1000)]
    sample: usize,
    #[command(flatten)]
    form: Form,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let trials = Space::open(&self.space)?.recovery(&self.dims, self.sample)?;
        if self.form.json {
            return output::json(&trials);
        }
        let row = |Trial { dim, subtraction, dot_product, .. }: &Trial| {
            let mut cells = vec![Cell::Count(*dim as u64)];
            cells.extend([subtraction.precision, subtraction.recall, subtraction.exact].map(Cell::Number));
            cells.extend([dot_product.precision, dot_product.recall].map(Cell::Number));
            cells
        };
        let headings = ["dim", "precision", "recall", "exact", "dot_precision", "dot_recall"];
        self.form.print(&headings, trials.iter().map(row))
    }
}
