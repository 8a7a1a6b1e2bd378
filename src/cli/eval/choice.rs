//! `hololex eval choice`.

use std::io;
use std::path::PathBuf;

use super::cells::{interval, row, score, table};
use super::scoring::{Lister, Scoring, Shown};
use crate::Result;
use crate::eval::Record;
use crate::eval::choice::{self, Choice, Item, Questions};
use crate::table::Cell;

/// Take a multiple-choice test, such as the TOEFL's synonyms
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hololex eval choice run --questions synonyms.csv")]
pub struct Args {
    /// Rows of a cue, its options and the answer
    #[arg(long, value_name = "FILE")]
    questions: PathBuf,
    #[command(flatten)]
    scoring: Scoring,
}

impl Args {
    pub fn run(mut self) -> Result<()> {
        let questions = Questions::read(&self.questions, self.scoring.columns())?;
        self.scoring.carried.clone_from(&questions.other_headings);
        self.scoring.run(&[&self.questions], &questions.gold, |level| choice::evaluate(level, &questions))
    }
}

impl Shown for Choice {
    const COLUMNS: &str = "cue,answer,chosen,margin,correct";
    const ITEMS_IN_JSON: bool = true;

    fn list(&self, row: Lister) -> io::Result<()> {
        self.items.iter().try_for_each(|Item { question, chosen, margin, correct, other }| {
            let texts = [&question.cue, &question.answer, chosen].map(|text| Cell::Text(text));
            let carried: Vec<Cell> = other.iter().map(|(_, cell)| Cell::Carried(cell)).collect();
            row(&[&texts[..], &[Cell::Number(*margin), Cell::Count((*correct).into())], &carried].concat())
        })
    }

    fn print(records: &[Record<Self>]) -> Result<()> {
        let summary = |Record { level, result, .. }: &Record<Self>| {
            row![level, result.questions, score(result.accuracy), interval(result.interval), score(result.chance)]
        };
        table(row!["level", "questions", "accuracy", "95% interval", "chance"], records.iter().map(summary))
    }
}
