//! `hololex utterances lists`.

use std::path::PathBuf;

use crate::error::At;
use crate::utterance::{Space, pattern, word_lists};
use crate::{Error, Result, atomic};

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
        let settings = self.from.as_deref().map(Space::open).transpose()?.map(|space| space.settings);
        let (lists, patterns) = match &settings {
            Some(settings) => (&*settings.word_lists, &*settings.patterns),
            None => (word_lists::BUILT_IN, pattern::BUILT_IN),
        };
        let files = [(self.output.join("word-lists.txt"), lists), (self.output.join("patterns.txt"), patterns)];
        for (path, text) in &files {
            if path.exists() && std::fs::read(path).at(path)? != text.as_bytes() {
                return Err(Error::file(
                    path,
                    "this exists and differs, so it may hold your edits; choose another folder",
                ));
            }
        }
        std::fs::create_dir_all(&self.output).at(&self.output)?;
        for (path, text) in &files {
            atomic::write(path, |out| out.write_all(text.as_bytes()))?;
            eprintln!("wrote {}", path.display());
        }
        Ok(())
    }
}
