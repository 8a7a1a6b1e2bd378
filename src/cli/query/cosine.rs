//! `hololex cosine`: the similarity of given pairs.

use std::path::PathBuf;

use super::answers::Showing;
use super::asking::{Levels, Vectors, groups, rows};
use crate::Result;
use crate::text::table::{Column, Table};

const COLUMNS: [Column; 2] = [Column::Text(&["word1", "prime", "cue"]), Column::Text(&["word2", "target"])];

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hololex cosine run eagles birds\n  hololex cosine run/level-1.h5 --file pairs.csv --csv"
)]
pub struct Args {
    #[command(flatten)]
    levels: Levels,
    /// The words, two for each pair
    #[arg(value_name = "WORD", required_unless_present = "file", conflicts_with = "file")]
    words: Vec<String>,
    /// Take the pairs from a table's first two columns, or those headed word1 and word2, or prime and target
    #[arg(short, long, value_name = "FILE")]
    file: Option<PathBuf>,
    #[command(flatten)]
    vectors: Vectors,
    #[command(flatten)]
    showing: Showing,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let pairs = match &self.file {
            Some(file) => rows(file, Table::read(file, COLUMNS.len())?, COLUMNS)?,
            None => groups(&self.words)?,
        };
        let answers = self.levels.ask(|lexicon| self.vectors.of(lexicon).cosines(&pairs))?;
        self.showing.cosines(&pairs, &answers)
    }
}
