//! The commands that move vectors in and out of other tools.

mod export;
mod import;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::Result;
use crate::archive::foreign::Format;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a level's vectors as word2vec, GloVe, CSV, TSV or .npy
    Export(export::Args),
    /// Make a level from word2vec, GloVe, CSV, TSV or .npy vectors, or from an edited level
    Import(import::Args),
}

fn format_parser() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::NAMES).try_map(|name| name.parse::<Format>())
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Export(args) => args.run(),
            Self::Import(args) => args.run(),
        }
    }
}
