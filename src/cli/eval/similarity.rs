//! `hololex eval similarity`.

use std::io;
use std::path::PathBuf;

use super::cells::{interval, row, score, table};
use super::scoring::{Lister, Scoring, Shown};
use crate::Result;
use crate::eval::Record;
use crate::eval::similarity::{self, Item, Ratings, Similarity};
use crate::table::Cell;

/// Correlate cosines with human ratings, such as SimLex-999, WordSim-353 or MEN
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hololex eval similarity run --pairs SimLex-999.txt")]
pub struct Args {
    /// A table of two words and a rating
    #[arg(long, value_name = "FILE")]
    pairs: PathBuf,
    #[command(flatten)]
    scoring: Scoring,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let ratings = Ratings::read(&self.pairs, self.scoring.columns())?;
        self.scoring.run(&[&self.pairs], &ratings.gold, |level| similarity::evaluate(level, &ratings))
    }
}

impl Shown for Similarity {
    const COLUMNS: &str = "word1,word2,rating,cosine";
    const ITEMS_IN_JSON: bool = false;

    fn list(&self, row: Lister) -> io::Result<()> {
        self.items.iter().try_for_each(|Item { words: [first, second], rating, cosine }| {
            row(&[Cell::Text(first), Cell::Text(second), Cell::Number(*rating), Cell::Single(*cosine as f32)])
        })
    }

    fn print(records: &[Record<Self>]) -> Result<()> {
        let summary = |Record { level, result, .. }: &Record<Self>| {
            row![level, result.pairs, score(result.spearman), interval(result.interval)]
        };
        table(row!["level", "pairs", "spearman", "95% interval"], records.iter().map(summary))
    }
}
