//! `hololex compare`.

use std::path::PathBuf;

use super::asking::{Batch, levels_at, optional};
use super::layouts;
use crate::Result;
use crate::query::{Contrast, ContrastOptions, Questions};

const FIELDS: [&str; 8] = ["count_a", "count_b", "cosine", "z", "p", "flagged", "neighbours_a", "neighbours_b"];

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hololex compare austen dickens\n  hololex compare austen/level-2.h5 dickens/level-2.h5 want manners",
    mut_arg("words", |words| optional(words).help("The words [default: those that differ most]"))
)]
pub struct Args {
    /// A level, or a run's folder for its first trained level
    #[arg(value_name = "A")]
    a: PathBuf,
    /// The same for another corpus, trained with the same options
    #[arg(value_name = "B")]
    b: PathBuf,
    #[command(flatten)]
    batch: Batch,
    /// How many words to list
    #[arg(short = 'n', long, value_name = "N", default_value_t = 20, conflicts_with_all = ["words", "file"])]
    top: usize,
    /// List every word that is judged
    #[arg(long, conflicts_with_all = ["top", "words", "file"])]
    all: bool,
    /// Judge only words that occurred at least N times in each corpus
    #[arg(long, value_name = "N", default_value_t = ContrastOptions::default().min_count)]
    min_count: u64,
    /// Flag the words whose p is below P
    #[arg(long, value_name = "P", default_value_t = ContrastOptions::default().threshold)]
    threshold: f64,
    /// How many neighbours to give in each level
    #[arg(long, value_name = "N", default_value_t = ContrastOptions::default().neighbours)]
    neighbours: usize,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let Self { min_count, threshold, neighbours, .. } = self;
        let a = levels_at(&self.a)?.remove(0);
        let b = levels_at(&self.b)?.remove(0);
        let contrast = Contrast::new(a.clone(), b, ContrastOptions { min_count, threshold, neighbours })?;
        let ranked = contrast.ranked();
        let flagged = ranked.iter().filter(|&&(_, p)| p < threshold).count();
        let by_chance = threshold * ranked.len() as f64;
        eprintln!("{flagged} of {} words have p < {threshold}; chance gives about {by_chance:.0}", ranked.len());
        let questions = if self.batch.is_empty() {
            let listed = ranked.iter().take(if self.all { ranked.len() } else { self.top });
            Questions::new(&Vec::from_iter(listed.map(|&(word, _)| word.to_owned())))?
        } else {
            self.batch.questions()?
        };
        self.batch.ask(
            vec![a],
            questions,
            |_, words: &[String]| contrast.differences(words),
            |answers, form| layouts::fields(answers, form, &FIELDS),
        )
    }
}
