//! `hololex eval all`.

use std::path::PathBuf;

use serde_json::json;

use super::cells::{interval, row, score, table};
use crate::cli::output;
use crate::eval::Batch;
use crate::eval::suite::{Kind, Outcome, Saved, Suite};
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
    /// Run only these: pos, pairs, types, order, sentence, similarity, analogy
    #[arg(long, value_name = "NAME,NAME", value_delimiter = ',')]
    only: Vec<Kind>,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let suite = Suite { gold: self.gold, corpus: self.corpus, only: self.only };
        let mut results = Vec::new();
        let mut skipped = Vec::new();
        let mut failed = Vec::new();
        suite.run(&Batch::open(&self.paths)?, |outcome| match outcome {
            Outcome::Saved(result) => {
                eprintln!("saved {}", result.saved.display());
                results.push(result);
            }
            Outcome::Skipped(task) => {
                eprintln!("skipped {task}");
                skipped.push(task);
            }
            Outcome::Failed(task) => failed.push(task),
        })?;
        if self.json {
            output::json(&json!({ "results": results, "skipped": skipped, "failed": failed }))?;
        } else {
            let heading = row!["level", "evaluation", "gold", "items", "measure", "score", "95% interval"];
            table(heading, results.iter().filter_map(summary))?;
        }
        if !failed.is_empty() {
            return Err(Error::invalid(format!("These evaluations failed:\n  {}", failed.join("\n  "))));
        }
        Ok(())
    }
}

fn summary(result: &Saved) -> Option<Vec<String>> {
    let main = result.score.as_ref()?;
    Some(row![
        result.file.display(),
        result.evaluation,
        result.gold.name,
        main.items,
        main.measure,
        score(main.value),
        interval(main.interval)
    ])
}
