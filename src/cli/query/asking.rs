//! The arguments that questions share.

use std::path::PathBuf;

use super::answers::{Answers, Reply, report};
use crate::archive::{Level, LevelNumber};
use crate::cli::output::{Columns, Form};
use crate::query::{Answer, Lexicon, Question, Questions};
use crate::run::Run;
use crate::{Error, Result};

/// The questions, and how their answers are shown.
#[derive(clap::Args)]
pub struct Batch {
    /// The words
    #[arg(value_name = "WORD", required_unless_present = "file", conflicts_with_all = ["file", "columns"])]
    words: Vec<String>,
    /// Take the words from a list, or from a table's column headed "word"; - is standard input
    #[arg(short, long, value_name = "FILE")]
    pub file: Option<PathBuf>,
    #[command(flatten)]
    columns: Columns,
    #[command(flatten)]
    pub form: Form,
    /// Fail if any question has no answer, not only if none has
    #[arg(long)]
    pub strict: bool,
}

impl Batch {
    pub fn questions<Q: Question>(&self) -> Result<Questions<Q>> {
        let questions = match &self.file {
            Some(file) => Questions::read(file, &self.columns.chosen)?,
            None => Questions::new(&self.words)?,
        };
        if let Some(account) = &questions.account {
            eprintln!("{account}");
        }
        Ok(questions)
    }
}

/// The levels to ask, and the questions.
#[derive(clap::Args)]
pub struct Asking {
    /// A level, or a run's folder for its trained levels side by side
    #[arg(value_name = "LEVEL.h5|RUN")]
    path: PathBuf,
    #[command(flatten)]
    batch: Batch,
}

impl Asking {
    fn levels(&self) -> Result<Vec<Level>> {
        let mut levels = Run::levels_at(&self.path)?;
        if levels.len() > 1 {
            // Beside trained levels, the random vectors say nothing.
            levels.retain(|level| level.header.settings.level != LevelNumber(0));
        }
        Ok(levels)
    }

    /// Has each level `answer` the questions, and then `print`s the answers.
    pub fn run<Q: Question, T>(
        &self,
        answer: impl Fn(Lexicon, &[Q]) -> Result<Vec<Answer<T>>>,
        print: fn(&Answers<Q, T>, Form) -> Result<()>,
    ) -> Result<()> {
        let mut answers = Answers { questions: self.batch.questions()?, levels: Vec::new() };
        for level in self.levels()? {
            let number = level.header.settings.level;
            let outcomes = answers.questions.ask(|questions| answer(Lexicon::new(level), questions))?;
            answers.levels.push((number, outcomes));
        }
        print(&answers, self.batch.form)?;

        let mut reasons = Vec::new();
        for Reply { row, outcome, .. } in answers.replies() {
            match outcome {
                Ok(_) => {}
                Err(unanswered) if !unanswered.missing.is_empty() => {
                    reasons.extend(unanswered.missing.iter().map(ToString::to_string));
                }
                Err(unanswered) => reasons.push(match &self.batch.file {
                    Some(file) => Error::line(file, row.line, &unanswered.reason).to_string(),
                    None => unanswered.reason.clone(),
                }),
            }
        }
        report(reasons, self.batch.strict || answers.replies().all(|reply| reply.outcome.is_err()))
    }
}

/// Which words a ranked list holds.
#[derive(clap::Args)]
pub struct Ranking {
    /// How many words to list
    #[arg(short = 'n', long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    pub top: u32,
    /// List only words that occurred at least N times
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub min_count: u64,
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
