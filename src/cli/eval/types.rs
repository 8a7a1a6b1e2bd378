//! `hololex eval types`.

use std::io;
use std::path::PathBuf;

use super::cells::{row, score, table};
use super::scoring::{Lister, Scoring, Shown};
use crate::Result;
use crate::cli::output::optional;
use crate::eval::Record;
use crate::eval::tagging::Tagging;
use crate::eval::types::{self, Types};
use crate::table::Cell;

/// Correlate words' cosines with the cosines of their CCG type counts (Experiment 2)
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hololex eval types run --supertags pmb-supertags.tsv")]
pub struct Args {
    /// A table of word, CCG type and count
    #[arg(long, value_name = "FILE")]
    supertags: PathBuf,
    /// Leave out words seen less often in the level's corpus
    #[arg(long, value_name = "N", default_value_t = types::Options::default().min_count)]
    min_count: u64,
    #[command(flatten)]
    scoring: Scoring,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let tagging = Tagging::read_types(&self.supertags, self.scoring.columns())?;
        let options = types::Options { min_count: self.min_count };
        let per_word = self.scoring.lists_items();
        self.scoring.run(&[&self.supertags], &tagging.gold, |level| types::evaluate(level, &tagging, options, per_word))
    }
}

impl Shown for Types {
    const COLUMNS: &str = "word,spearman";
    const ITEMS_IN_JSON: bool = false;

    fn list(&self, row: Lister) -> io::Result<()> {
        self.items.iter().try_for_each(|item| row(&[Cell::Text(&item.word), optional(item.spearman)]))
    }

    fn print(records: &[Record<Self>]) -> Result<()> {
        let summary = |Record { level, result, .. }: &Record<Self>| {
            row![level, result.words, result.types, result.pairs, score(result.spearman)]
        };
        table(row!["level", "words", "types", "pairs", "spearman"], records.iter().map(summary))
    }
}
