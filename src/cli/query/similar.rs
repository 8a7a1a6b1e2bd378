//! `hololex similar`: a word's nearest neighbours.

use super::answers::Showing;
use super::asking::{Levels, Ranking, Vectors, Words};
use crate::Result;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hololex similar run/level-2.h5 walked\n  hololex similar run --file words.txt --csv"
)]
pub struct Args {
    #[command(flatten)]
    levels: Levels,
    #[command(flatten)]
    words: Words,
    #[command(flatten)]
    ranking: Ranking,
    #[command(flatten)]
    vectors: Vectors,
    #[command(flatten)]
    showing: Showing,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let words = self.words.read()?;
        let answers = self.levels.rank(&self.ranking, |lexicon, top| self.vectors.of(lexicon).similar(&words, top))?;
        self.showing.lists(&words, &answers)
    }
}
