//! `hololex analogy`: A is to B as C is to what?

use std::path::{Path, PathBuf};

use super::answers::Showing;
use super::asking::{Levels, Ranking, Vectors, groups, rows};
use crate::Result;
use crate::text::table::{Column, Table};

const COLUMNS: [Column; 3] = [Column::Text(&["word1"]), Column::Text(&["word2"]), Column::Text(&["word3"])];

#[derive(clap::Args)]
#[command(after_help = "Example:\n  hololex analogy run/level-1.h5 he his she")]
pub struct Args {
    #[command(flatten)]
    levels: Levels,
    /// A, B and C, for each question
    #[arg(value_name = "WORD", required_unless_present = "file", conflicts_with = "file")]
    words: Vec<String>,
    /// Take the questions from a table's first three columns, or those headed word1, word2 and word3
    #[arg(short, long, value_name = "FILE")]
    file: Option<PathBuf>,
    #[command(flatten)]
    ranking: Ranking,
    #[command(flatten)]
    vectors: Vectors,
    #[command(flatten)]
    showing: Showing,
}

fn read(file: &Path) -> Result<Vec<[String; 3]>> {
    let mut table = Table::read(file, COLUMNS.len())?;
    // Published lists name their sections in lines such as `: family`.
    table.rows.retain(|row| row.cells.len() >= COLUMNS.len() || !row.cells[0].starts_with(':'));
    rows(file, table, COLUMNS)
}

impl Args {
    pub fn run(self) -> Result<()> {
        let terms = self.file.as_deref().map_or_else(|| groups(&self.words), read)?;
        let answers =
            self.levels.rank(&self.ranking, |lexicon, top| self.vectors.of(lexicon).analogies(&terms, top))?;
        let questions: Vec<_> = terms.iter().map(|[a, b, c]| format!("{a} : {b} :: {c}")).collect();
        self.showing.lists(&questions, &answers)
    }
}
