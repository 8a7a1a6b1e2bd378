//! `hololex eval all`.

use std::path::PathBuf;

use super::cells::score_cells;
use crate::cli::output::{self, Form};
use crate::eval::Batch;
use crate::eval::suite::{Kind, Saved, Suite};
use crate::table::Cell;
use crate::{Error, Result};

/// Run every evaluation on the published gold files, and save the results for `hololex report`
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hololex eval all run --gold gold --corpus novels.corpus")]
pub struct Args {
    /// Level files, or runs' folders for all their levels. Several are scored on the items that all have
    #[arg(value_name = "LEVEL|RUN", required = true)]
    paths: Vec<PathBuf>,
    /// The folder of gold files. An evaluation whose file is not there is skipped
    #[arg(long, value_name = "FOLDER")]
    gold: Option<PathBuf>,
    /// The corpus that exemplars are sampled from [default: the run's own]
    #[arg(long, value_name = "FILE")]
    corpus: Option<PathBuf>,
    /// Run only these: pos, pairs, types, order, resonance, sentence, minimal-pairs, similarity, analogy
    #[arg(long, value_name = "NAME,NAME", value_delimiter = ',')]
    only: Vec<Kind>,
    #[command(flatten)]
    form: Form,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let suite = Suite { gold: self.gold, corpus: self.corpus, only: self.only };
        let outcome = suite.run(&Batch::open(&self.paths)?, |line| eprintln!("{line}"))?;
        if self.form.json {
            output::json(&outcome)?;
        } else {
            let headings = ["file", "level", "evaluation", "gold", "items", "measure", "score", "low", "high"];
            self.form.print(&headings, outcome.results.iter().filter_map(summary))?;
        }
        if !outcome.failed.is_empty() {
            return Err(Error::invalid(format!("These evaluations failed:\n  {}", outcome.failed.join("\n  "))));
        }
        Ok(())
    }
}

fn summary(result: &Saved) -> Option<Vec<Cell<'_>>> {
    let mut cells = vec![
        Cell::Text(&result.file),
        Cell::Count(result.level.0.into()),
        Cell::Text(result.evaluation),
        Cell::Text(&result.gold.name),
    ];
    cells.extend(score_cells(result.score?));
    Some(cells)
}
