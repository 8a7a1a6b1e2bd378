//! `hololex eval minimal-pairs`.

use std::io;
use std::path::PathBuf;

use super::cells::{interval, row, score, section, table};
use super::scoring::{Lister, Scoring, Shown};
use crate::Result;
use crate::eval::Record;
use crate::eval::minimal_pairs::{self, MinimalPairs, Pair, PairSet};
use crate::table::Cell;

/// Count how often the grammatical sentence of a pair gets the higher score, as in BLiMP
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hololex eval minimal-pairs order.h5 --pairs gold/blimp")]
pub struct Args {
    /// A file of BLiMP, a table with the columns good, bad and perhaps paradigm, or a folder of such files
    #[arg(long, value_name = "FILE|FOLDER")]
    pairs: PathBuf,
    #[command(flatten)]
    scoring: Scoring,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let set = PairSet::read(&self.pairs, self.scoring.columns())?;
        self.scoring.run(&[&self.pairs], &set.gold, |level| minimal_pairs::evaluate(level, &set))
    }
}

impl Shown for MinimalPairs {
    const COLUMNS: &str = "paradigm,good,bad,good_score,bad_score,accuracy";
    const ITEMS_IN_JSON: bool = false;

    fn list(&self, row: Lister) -> io::Result<()> {
        self.items.iter().try_for_each(|item| {
            let Pair { paradigm, good, bad } = &item.pair;
            let texts = [paradigm, good, bad].map(|text| Cell::Text(text));
            let scores = [item.good_score, item.bad_score, item.is_right().into()].map(Cell::Number);
            row(&[texts, scores].concat())
        })
    }

    fn print(records: &[Record<Self>]) -> Result<()> {
        let summary = |Record { level, result, .. }: &Record<Self>| {
            row![level, result.paradigms.len(), result.pairs, score(result.accuracy), interval(result.interval)]
        };
        table(row!["level", "paradigms", "pairs", "accuracy", "95% interval"], records.iter().map(summary))?;
        let paradigms = records.iter().flat_map(|Record { level, result, .. }| {
            result.paradigms.iter().map(move |set| row![level, set.paradigm, set.pairs, set.ties, score(set.accuracy)])
        });
        section("By paradigm", row!["level", "paradigm", "pairs", "ties", "accuracy"], paradigms)
    }
}
