//! `hololex before` and `hololex after`: which words stand beside a word.

use super::answers::Showing;
use super::asking::{Levels, Ranking, Words};
use crate::Result;
use crate::query::Side;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hololex before run/level-1.h5 door\n  hololex after run/level-1.h5 looked")]
pub struct Args {
    #[command(flatten)]
    levels: Levels,
    #[command(flatten)]
    words: Words,
    #[command(flatten)]
    ranking: Ranking,
    #[command(flatten)]
    showing: Showing,
}

impl Args {
    pub fn run(self, side: Side) -> Result<()> {
        let words = self.words.read()?;
        let answers = self.levels.rank(&self.ranking, |lexicon, top| lexicon.beside(&words, side, top))?;
        self.showing.lists(&words, &answers)
    }
}
