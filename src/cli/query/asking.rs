//! What the questions' arguments share: the levels to ask, and words from the command line or from a file.

use std::path::{Path, PathBuf};

use crate::archive::foreign::spreadsheet::unguard;
use crate::archive::{Level, LevelNumber, level_path, levels_in};
use crate::query::{Answer, Lexicon, Match};
use crate::text::table::{Column, Table};
use crate::{Error, Result};

/// A level's answers, in the order of the questions.
pub type Answers<T> = (LevelNumber, Vec<Answer<T>>);

/// The levels to ask.
#[derive(clap::Args)]
pub struct Levels {
    /// A level, or a run's folder for its trained levels side by side
    #[arg(value_name = "LEVEL.h5|RUN")]
    path: PathBuf,
}

impl Levels {
    /// Puts the same questions to each level.
    pub fn ask<T>(&self, ask: impl Fn(Lexicon) -> Result<Vec<Answer<T>>>) -> Result<Vec<Answers<T>>> {
        let mut paths = levels_in(&self.path)?;
        if paths.len() > 1 {
            // Beside trained levels, the random vectors say nothing.
            paths.retain(|path| *path != level_path(&self.path, LevelNumber(0)));
        }
        if paths.is_empty() {
            return Err(Error::file(&self.path, "this folder holds no level-N.h5"));
        }
        let ask =
            |path| Lexicon::open(path).and_then(|lexicon| Ok((lexicon.level().header.settings.level, ask(lexicon)?)));
        paths.iter().map(ask).collect()
    }

    /// As [`ask`](Self::ask), for questions whose answer is a ranked list. `ask` gets the length of the list too.
    pub fn rank(
        &self,
        ranking: &Ranking,
        ask: impl Fn(Lexicon, usize) -> Result<Vec<Answer<Vec<Match>>>>,
    ) -> Result<Vec<Answers<Vec<Match>>>> {
        self.ask(|lexicon| ask(lexicon.with_min_count(ranking.min_count)?, ranking.top as usize))
    }
}

/// Which words a ranked list holds.
#[derive(clap::Args)]
pub struct Ranking {
    /// How many words to list
    #[arg(short = 'n', long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    top: u32,
    /// List only words that occurred at least N times
    #[arg(long, value_name = "N", default_value_t = 1)]
    min_count: u64,
}

/// Which vectors are compared.
#[derive(clap::Args)]
pub struct Vectors {
    /// The vectors to compare; order and context are BEAGLE's
    #[arg(long, default_value = "memory", value_parser = Level::TABLES)]
    table: String,
    /// Give a word that the level lacks a vector from its spelling
    #[arg(long)]
    unseen: bool,
}

impl Vectors {
    /// `lexicon`, set to compare these vectors.
    pub fn of(&self, lexicon: Lexicon) -> Lexicon {
        lexicon.with_table(&self.table).with_unseen(self.unseen)
    }
}

/// Single words to ask about.
#[derive(clap::Args)]
pub struct Words {
    /// The words
    #[arg(value_name = "WORD", required_unless_present = "file", conflicts_with = "file")]
    words: Vec<String>,
    /// Take the words from a list, a table's first column or its column headed "word"; - is standard input
    #[arg(short, long, value_name = "FILE")]
    pub file: Option<PathBuf>,
}

impl Words {
    pub fn read(&self) -> Result<Vec<String>> {
        let listed = |file: &Path| Ok(rows(file, Table::read(file, 1)?, [Column::WORD])?.into_flattened());
        self.file.as_deref().map_or_else(|| Ok(self.words.clone()), listed)
    }
}

/// The `columns` of each row of the `table` in `file`. Lines that are passed over are named.
pub fn rows<const N: usize>(file: &Path, table: Table, columns: [Column; N]) -> Result<Vec<[String; N]>> {
    let table = table.select(&columns)?;
    table.headings.iter().for_each(|line| eprintln!("{}, line {line}: taken for a heading", file.display()));
    Ok(table.rows.iter().map(|row| std::array::from_fn(|column| unguard(&row.cells[column]).into())).collect())
}

/// The words of the command line, `N` at a time.
pub fn groups<const N: usize>(words: &[String]) -> Result<Vec<[String; N]>> {
    match words.as_chunks() {
        (groups, []) => Ok(groups.into()),
        _ => Err(Error::invalid(format!("each question takes {N} words, so {} cannot be right", words.len()))),
    }
}
