//! The commands that move vectors in and out of other tools.

mod export;
mod import;

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use crate::{Error, Result};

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

/// Refuses an `output` that is one of the `inputs`, and one that holds anything unless `overwrite` allows it.
pub fn check_output<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a Path>, overwrite: bool) -> Result<()> {
    let Ok(found) = output.metadata() else { return Ok(()) };
    let is_output = |input: &Path| input.metadata().is_ok_and(|it| (it.dev(), it.ino()) == (found.dev(), found.ino()));
    if found.is_dir() {
        Err(Error::file(output, "this is a folder; name a file to write"))
    } else if inputs.into_iter().any(is_output) {
        Err(Error::file(output, "this is an input; write to another file"))
    } else if found.is_file() && found.len() > 0 && !overwrite {
        Err(Error::file(output, "the file exists; write to another, or use --overwrite"))
    } else {
        Ok(())
    }
}
