//! The commands that make and show a corpus.

mod dump;
mod prepare;
pub mod read;
mod summary;

pub use prepare::PrepareArgs;

pub use summary::describe;

use crate::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Turn text into a corpus: one file of words, to train on again and again
    Prepare(prepare::Args),
    /// Print a corpus a sentence a line, as the model sees it
    Dump(dump::Args),
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Prepare(args) => args.run(),
            Self::Dump(args) => args.run(),
        }
    }
}
