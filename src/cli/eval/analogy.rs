//! `hololex eval analogy`.

use std::io;
use std::path::PathBuf;

use super::cells::{interval, row, score, section, table};
use super::scoring::{Lister, Scoring, Shown};
use crate::Result;
use crate::eval::Record;
use crate::eval::analogy::{self, Analogy, Item, Questions};
use crate::table::Cell;

/// Complete analogies: a is to b as c is to what?
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hololex eval analogy run/level-1.h5 --questions questions-words.txt")]
pub struct Args {
    /// Rows of four words, in sections that begin with `: name`
    #[arg(long, value_name = "FILE")]
    questions: PathBuf,
    /// Ask about, and answer with, only this many of the most frequent words
    #[arg(long, value_name = "N", default_value_t = analogy::Options::default().max_words)]
    max_words: usize,
    #[command(flatten)]
    scoring: Scoring,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let questions = Questions::read(&self.questions, self.scoring.columns())?;
        let options = analogy::Options { max_words: self.max_words };
        self.scoring.run(&[&self.questions], &questions.gold, |level| analogy::evaluate(level, &questions, options))
    }
}

impl Shown for Analogy {
    const COLUMNS: &str = "section,a,b,c,expected,answer,correct";
    const ITEMS_IN_JSON: bool = false;

    fn list(&self, row: Lister) -> io::Result<()> {
        self.items.iter().try_for_each(|Item { section, words: [a, b, c, expected], answer, correct }| {
            let texts = [section, a, b, c, expected, answer].map(|text| Cell::Text(text));
            row(&[&texts[..], &[Cell::Count((*correct).into())]].concat())
        })
    }

    fn print(records: &[Record<Self>]) -> Result<()> {
        let summary = |Record { level, result, .. }: &Record<Self>| {
            row![level, result.questions, score(result.accuracy), interval(result.interval)]
        };
        table(row!["level", "questions", "accuracy", "95% interval"], records.iter().map(summary))?;
        let sections = records.iter().flat_map(|Record { level, result, .. }| {
            result.sections.iter().map(move |part| row![level, part.name, part.questions, score(part.accuracy)])
        });
        section("By section", row!["level", "section", "questions", "accuracy"], sections)
    }
}
