//! The arguments that questions share.

use std::path::{Path, PathBuf};

use super::answers::{Answers, Reply, report};
use crate::archive::{Level, LevelNumber};
use crate::cli::output::{Columns, Form, log_columns};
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
    /// Whether no question was given.
    pub fn is_empty(&self) -> bool {
        self.words.is_empty() && self.file.is_none()
    }

    pub fn questions<Q: Question>(&self) -> Result<Questions<Q>> {
        self.read(Questions::read, Questions::new)
    }

    /// The questions that `from_file` or `from_words` makes.
    pub fn read<Q>(
        &self,
        from_file: fn(&Path, &[String]) -> Result<Questions<Q>>,
        from_words: fn(&[String]) -> Result<Questions<Q>>,
    ) -> Result<Questions<Q>> {
        let questions = match &self.file {
            Some(file) => from_file(file, &self.columns.chosen)?,
            None => from_words(&self.words)?,
        };
        log_columns(&questions.account);
        Ok(questions)
    }

    /// Has each of the `levels` `answer` the questions, and then `print`s the answers.
    pub fn ask<Q: Question, T>(
        &self,
        levels: Vec<Level>,
        questions: Questions<Q>,
        answer: impl Fn(Lexicon, &[Q]) -> Result<Vec<Answer<T>>>,
        print: impl FnOnce(Answers<Q, T>, Form) -> Result<()>,
    ) -> Result<()> {
        let mut answers = Answers { questions, levels: Vec::new() };
        for level in levels {
            let outcomes = answers.questions.ask(|questions| answer(Lexicon::new(level.clone()), questions))?;
            answers.levels.push((Lexicon::new(level), outcomes));
        }
        let mut reasons = Vec::new();
        for Reply { row, outcome, .. } in answers.replies() {
            match outcome {
                Err(unanswered) if !unanswered.missing.is_empty() => {
                    reasons.extend(unanswered.missing.iter().map(ToString::to_string));
                }
                Err(unanswered) if unanswered.is_fault() => reasons.push(match &self.file {
                    Some(file) => Error::line(file, row.line, &unanswered.reason).to_string(),
                    None => unanswered.reason.clone(),
                }),
                _ => {}
            }
        }
        let is_fatal = self.strict || answers.replies().all(|reply| reply.outcome.is_err());
        print(answers, self.form)?;
        report(reasons, is_fatal)
    }
}

/// Makes the words of a [`Batch`] optional.
pub fn optional(words: clap::Arg) -> clap::Arg {
    words.required_unless_present(clap::builder::Resettable::Reset)
}

/// The level in a file, or the trained levels of a run. There is at least one.
pub fn levels_at(path: &Path) -> Result<Vec<Level>> {
    let mut levels = Run::levels_at(path)?;
    if levels.len() > 1 {
        // Beside trained levels, the random vectors say nothing.
        levels.retain(|level| level.header.settings.level != LevelNumber(0));
    }
    Ok(levels)
}

/// The levels to ask, and the questions.
#[derive(clap::Args)]
pub struct Asking {
    /// A level, or a run's folder for its trained levels side by side
    #[arg(value_name = "LEVEL.h5|RUN")]
    pub path: PathBuf,
    #[command(flatten)]
    pub batch: Batch,
}

impl Asking {
    /// As [`Batch::ask`], with the usual questions.
    pub fn run<Q: Question, T>(
        &self,
        answer: impl Fn(Lexicon, &[Q]) -> Result<Vec<Answer<T>>>,
        print: impl FnOnce(Answers<Q, T>, Form) -> Result<()>,
    ) -> Result<()> {
        let questions = self.batch.questions()?;
        self.batch.ask(levels_at(&self.path)?, questions, answer, print)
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
