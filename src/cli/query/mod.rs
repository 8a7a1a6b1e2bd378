//! The commands that ask questions of a level.

mod analogy;
mod answers;
mod asking;
mod cosine;
mod matrix;
mod similar;

use crate::Result;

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
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Similar(args) => args.run(),
            Self::Cosine(args) => args.run(),
            Self::Matrix(args) => args.run(),
            Self::Analogy(args) => args.run(),
        }
    }
}
