//! `hololex measures`.

use super::asking::{Asking, Vectors, levels_at, optional};
use super::layouts;
use crate::Result;
use crate::query::{Lexicon, Questions};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hololex measures run/level-1.h5 --file stimuli.csv --csv\n  hololex measures run/level-1.h5 --tsv > all-words.tsv",
    mut_arg("words", |words| optional(words).help("The words [default: the whole vocabulary]"))
)]
pub struct Args {
    #[command(flatten)]
    asking: Asking,
    /// The density is the mean cosine of the nearest N words
    #[arg(short = 'n', long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u16).range(1..=1000))]
    top: u16,
    /// Take only words that occurred at least N times as neighbours, and as the whole vocabulary
    #[arg(long, value_name = "N", default_value_t = 1)]
    min_count: u64,
    #[command(flatten)]
    vectors: Vectors,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let Asking { path, batch } = &self.asking;
        let levels = levels_at(path)?;
        let set_up = |lexicon| self.vectors.of(lexicon).with_min_count(self.min_count);
        let questions = if batch.is_empty() {
            Questions::new(&Vec::from_iter(set_up(Lexicon::new(levels[0].clone()))?.words().map(String::from)))?
        } else {
            batch.questions()?
        };
        batch.ask(
            levels,
            questions,
            |lexicon, words: &[String]| set_up(lexicon)?.measures(words, self.top.into()),
            |answers, form| layouts::fields(answers, form, &["count", "length", "density"]),
        )
    }
}
