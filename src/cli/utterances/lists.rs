//! `hololex utterances lists`.

use std::path::PathBuf;

use crate::Result;
use crate::utterance::{RuleFile, Space};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  hololex utterances lists -o mine\n  \
    hololex utterances index in.conllu -o out.h5 --word-lists mine/word-lists.txt --patterns mine/patterns.txt")]
pub struct Args {
    /// The folder for word-lists.txt and patterns.txt
    #[arg(short, long, value_name = "FOLDER")]
    output: PathBuf,
    /// Write those that this space was made with, not the built-in ones
    #[arg(long, value_name = "SPACE.h5")]
    from: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let files = match &self.from {
            Some(space) => RuleFile::stored_in(Space::open(space)?.settings()),
            None => RuleFile::built_in(),
        };
        RuleFile::write_all(&files, &self.output)?;
        for file in &files {
            eprintln!("wrote {}", self.output.join(&file.path).display());
        }
        Ok(())
    }
}
