//! The commands that ask questions of a level.

mod analogy;
mod answers;
mod asking;
mod beside;
mod cloze;
mod cosine;
mod matrix;
mod similar;

use crate::Result;
use crate::query::Side;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the words most similar to a word, at one level or at all levels of a run
    Similar(similar::Args),
    /// Give the cosine of pairs of words
    Cosine(cosine::Args),
    /// Write the cosine matrix of a word list as CSV
    Matrix(matrix::Args),
    /// Complete "A is to B as C is to ..."
    Analogy(analogy::Args),
    /// List the words that fill the blank in a sentence
    Cloze(cloze::Args),
    /// List the words that come just before a word
    Before(beside::Args),
    /// List the words that come just after a word
    After(beside::Args),
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Similar(args) => args.run(),
            Self::Cosine(args) => args.run(),
            Self::Matrix(args) => args.run(),
            Self::Analogy(args) => args.run(),
            Self::Cloze(args) => args.run(),
            Self::Before(args) => args.run(Side::Before),
            Self::After(args) => args.run(Side::After),
        }
    }
}
