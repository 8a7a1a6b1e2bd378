//! `hololex eval sentence`.

use std::io;
use std::path::PathBuf;

use super::cells::{estimate, probability, row, score, section, table};
use super::exemplars::{self, Model};
use super::scoring::{Lister, Scoring, Shown};
use crate::Result;
use crate::cli::output::optional;
use crate::eval::Record;
use crate::eval::exemplar::Sentences;
use crate::eval::sentence::{self, Contrast, Item, Sentence};
use crate::table::Cell;

/// Rate given sentences among all orders of their words (Experiment 4)
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  hololex eval sentence run --corpus novels.corpus \"old dogs bark\" \"bark dogs old\""
)]
// The sentences follow the level, so there can be only one. Changing an argument puts it last, hence the indices.
#[command(mut_arg("paths", |paths| {
    paths.index(1).num_args(1).action(clap::ArgAction::Set).help("A level file, or a run's folder for all its levels")
}))]
pub struct Args {
    #[command(flatten)]
    scoring: Scoring,
    /// The sentences, each in quotes [default: "colorless green ideas sleep furiously" and its reverse]
    #[arg(value_name = "SENTENCE", index = 2)]
    sentences: Vec<String>,
    /// Read the sentences from a file, one a line
    #[arg(long, value_name = "FILE", conflicts_with = "sentences")]
    tests: Option<PathBuf>,
    #[command(flatten)]
    model: Model,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let (tests, source) = self.model.read(self.tests.as_deref(), self.scoring.columns())?;
        let sentences = match tests {
            Some(tests) => tests,
            None if self.sentences.is_empty() => sentence::chomsky(),
            None => Sentences::new("given", self.sentences),
        };
        let options = self.model.options();
        let inputs: Vec<_> = self.tests.as_deref().into_iter().chain([self.model.input()?]).collect();
        self.scoring.run(&inputs, &sentences.gold, |level| sentence::evaluate(level, &sentences, &source, options))
    }
}

impl Shown for Sentence {
    const COLUMNS: &str = "sentence,search,sample,deviation,rank";
    const ITEMS_IN_JSON: bool = true;

    fn list(&self, row: Lister) -> io::Result<()> {
        for item in &self.items {
            let sentence = Cell::Text(&item.sentence);
            let search = Cell::Text(item.search.name());
            for (sample, &deviation) in item.deviations.iter().enumerate() {
                let rank = optional(item.ranks.get(sample).map(|&rank| rank as f64));
                row(&[sentence, search, Cell::Count(sample as u64 + 1), Cell::Number(deviation), rank])?;
            }
        }
        Ok(())
    }

    fn print(records: &[Record<Self>]) -> Result<()> {
        let mut ratings = Vec::new();
        let mut contrasts = Vec::new();
        for Record { level, result, .. } in records {
            ratings.extend(result.items.iter().map(|Item { sentence, search, deviation, p, rank, first, .. }| {
                let first = format!("{first} of {}", deviation.n);
                row![
                    level,
                    sentence,
                    estimate(*deviation, 3),
                    probability(*p),
                    estimate(*rank, 1),
                    first,
                    search.name()
                ]
            }));
            contrasts.extend(result.contrasts.iter().map(|Contrast { sentences: [first, second], test }| {
                row![level, first, second, score(test.difference), probability(test.p)]
            }));
        }
        table(row!["level", "sentence", "deviation", "p", "rank", "first in samples", "search"], ratings)?;
        let heading = row!["level", "sentence", "less", "difference", "p"];
        section("Permutation tests between orders, over samples", heading, contrasts)?;
        let levels: Vec<_> = records.iter().map(|record| (record.level, &record.result.exemplars)).collect();
        exemplars::print(&records[0].result.options, &levels)
    }
}
