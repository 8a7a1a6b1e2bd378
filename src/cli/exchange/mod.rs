//! The commands that move vectors in and out of other tools.

mod export;
mod import;

use crate::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a level's vectors as word2vec, GloVe, CSV or .npy
    Export(export::Args),
    /// Make a level from word2vec, GloVe, CSV or .npy vectors
    Import(import::Args),
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Export(args) => args.run(),
            Self::Import(args) => args.run(),
        }
    }
}
