//! `hololex eval pos`.

use std::io;
use std::path::PathBuf;

use super::cells::{interval, row, score, section, table};
use super::scoring::{Lister, Scoring, Shown};
use crate::Result;
use crate::eval::Record;
use crate::eval::pos::{self, Pos};
use crate::eval::tagging::Tagging;
use crate::table::Cell;

/// How many tags the printed confusion matrix has. The JSON has all.
const TAGS_SHOWN: usize = 8;

/// Give each word the part of speech whose prototype is nearest (Experiment 1)
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hololex eval pos run --tags brill-tags.tsv")]
pub struct Args {
    /// A table of word and tag, the paper's word list with its tag sets, or CoNLL-U
    #[arg(long, value_name = "FILE")]
    tags: PathBuf,
    /// Take CoNLL-U's language-specific tags, not the universal ones
    #[arg(long)]
    xpos: bool,
    /// Leave out words seen less often
    #[arg(long, value_name = "N", default_value_t = pos::Options::default().min_count)]
    min_count: u64,
    #[command(flatten)]
    scoring: Scoring,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let tagging = Tagging::read_tags(&self.tags, self.scoring.columns(), self.xpos)?;
        let options = pos::Options { min_count: self.min_count };
        self.scoring.run(&[&self.tags], &tagging.gold, |level| pos::evaluate(level, &tagging, options))
    }
}

impl Shown for Pos {
    const COLUMNS: &str = "word,tag,predicted,leave_one_out";
    const ITEMS_IN_JSON: bool = false;

    fn list(&self, row: Lister) -> io::Result<()> {
        self.items.iter().try_for_each(|item| {
            row(&[&item.word, &item.tag, &item.predicted, &item.leave_one_out].map(|text| Cell::Text(text)))
        })
    }

    fn print(records: &[Record<Self>]) -> Result<()> {
        let summary = |Record { level, result: pos, .. }: &Record<Self>| {
            let shares = [pos.leave_one_out, pos.chance, pos.commonest_share].map(score);
            [row![level, pos.words, pos.tags.len(), score(pos.accuracy), interval(pos.interval)], shares.into()]
                .concat()
        };
        let heading =
            row!["level", "words", "tags", "accuracy", "95% interval", "leave-one-out", "chance", "commonest tag"];
        table(heading, records.iter().map(summary))?;
        for Record { level, result: pos, .. } in records {
            let shown = pos.tags.len().min(TAGS_SHOWN);
            let has_others = shown < pos.tags.len();
            let mut heading = [&[String::new()], &pos.tags[..shown]].concat();
            heading.extend(has_others.then(|| "other".into()));
            let mut rows = Vec::new();
            for (tag, counts) in pos.tags[..shown].iter().zip(&pos.confusion) {
                let mut row = row![tag];
                row.extend(counts[..shown].iter().map(usize::to_string));
                row.extend(has_others.then(|| counts[shown..].iter().sum::<usize>().to_string()));
                rows.push(row);
            }
            section(&format!("Confusions at level {level}: gold tags down, predicted across"), heading, rows)?;
        }
        Ok(())
    }
}
