//! `hololex cloze`: which words fill a blank.

use std::path::{Path, PathBuf};

use super::answers::Showing;
use super::asking::{Levels, Ranking};
use crate::query::{Cloze, Unknown};
use crate::{Error, Result, text};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  hololex cloze run/level-1.h5 \"eagles _ over trees\"")]
pub struct Args {
    #[command(flatten)]
    levels: Levels,
    /// Sentences, each in quotes, with _ for the blank
    #[arg(value_name = "SENTENCE", required_unless_present = "file", conflicts_with = "file")]
    sentences: Vec<String>,
    /// Take the sentences from a file, one on each line; - is standard input
    #[arg(short, long, value_name = "FILE")]
    file: Option<PathBuf>,
    /// Let a word that the level lacks stand as <unk>, as in training, rather than marking its sentence
    #[arg(long)]
    allow_unknown: bool,
    #[command(flatten)]
    ranking: Ranking,
    #[command(flatten)]
    showing: Showing,
}

fn read(file: &Path) -> Result<Vec<Cloze>> {
    let text = text::read_to_string(file)?;
    let lines = (1..).zip(text.lines().map(str::trim));
    let lines =
        lines.filter(|(_, line)| line.contains(|c: char| c == '_' || c.is_alphanumeric()) && !line.starts_with("# "));
    let sentences = lines.map(|(number, line)| line.parse().map_err(|cause| Error::line(file, number, cause)));
    match sentences.collect::<Result<Vec<_>>>()? {
        sentences if sentences.is_empty() => Err(Error::file(file, "the file has no sentences")),
        sentences => Ok(sentences),
    }
}

impl Args {
    pub fn run(self) -> Result<()> {
        let typed = || self.sentences.iter().map(|sentence| sentence.parse()).collect();
        let sentences = self.file.as_deref().map_or_else(typed, read)?;
        let unknown = if self.allow_unknown { Unknown::AsUnk } else { Unknown::Missing };
        let answers = self.levels.rank(&self.ranking, |lexicon, top| lexicon.cloze(&sentences, unknown, top))?;
        self.showing.lists(&Vec::from_iter(sentences.iter().map(Cloze::to_string)), &answers)
    }
}
