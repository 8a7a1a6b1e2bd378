//! `hololex eval pairs`.

use std::io;
use std::path::PathBuf;

use super::cells::{probability, row, score, section, table};
use super::scoring::{Lister, Scoring, Shown};
use crate::Result;
use crate::archive::Level;
use crate::cli::output::log_columns;
use crate::eval::pairs::{self, Direction, Match, Pair, Pairs, Tally};
use crate::eval::tagging::Tagging;
use crate::eval::{Record, Subject};
use crate::table::Cell;

/// How many pairs of each direction are printed. The JSON and the CSV have all.
const PAIRS_SHOWN: usize = 5;

/// Find the word pairs that rise and fall most from one level to the next (Table 2, Figure 3)
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hololex eval pairs run --tags kelly-words.txt --csv pairs.csv")]
#[command(mut_arg("columns", |columns| columns.requires("tags")))]
pub struct Args {
    /// Tags to compare, in any form that `eval pos` reads. Without them, the pairs are only listed
    #[arg(long, value_name = "FILE")]
    tags: Option<PathBuf>,
    /// Take CoNLL-U's language-specific tags, not the universal ones
    #[arg(long, requires = "tags")]
    xpos: bool,
    /// What to compare the level, or a run's lowest level, with [default: the level below it in its folder]
    #[arg(long, value_name = "LEVEL")]
    below: Option<PathBuf>,
    /// How many pairs to find in each direction
    #[arg(long, value_name = "N", default_value_t = pairs::Options::default().count)]
    count: usize,
    /// Leave out words seen less often [default: 1000 per 145 million tokens]
    #[arg(long, value_name = "N")]
    min_count: Option<u64>,
    #[command(flatten)]
    scoring: Scoring,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let read = |tags| Tagging::read_tags(tags, self.scoring.columns(), self.xpos);
        let tagging = self.tags.as_deref().map(read).transpose()?;
        let gold = pairs::gold(tagging.as_ref());
        log_columns(&gold.table);
        let options = pairs::Options { count: self.count, min_count: self.min_count };
        let (batch, list) = self.scoring.open::<Pairs>(self.tags.as_deref().as_slice())?;
        let below = self.below.as_ref().map(Level::open).transpose()?;
        let evaluate = |level: &Subject, below: &Subject| pairs::evaluate(level, below, tagging.as_ref(), options);
        self.scoring.give_out(batch.score_steps(&gold, below.as_ref(), evaluate), list)
    }
}

fn directions(pairs: &Pairs) -> [(&'static str, &Direction); 2] {
    [("rising", &pairs.rising), ("falling", &pairs.falling)]
}

fn tags(pair: &Pair) -> [&str; 3] {
    let [first, second] = pair.tags.as_ref().map_or(["", ""], |[first, second]| [first, second]);
    [first, second, pair.agreement.map_or("", Match::name)]
}

impl Shown for Pairs {
    const COLUMNS: &str = "direction,word1,word2,cosine_below,cosine,change,tag1,tag2,match";
    const ITEMS_IN_JSON: bool = true;

    fn list(&self, row: Lister) -> io::Result<()> {
        for (name, direction) in directions(self) {
            for pair in &direction.pairs {
                let words = [name, &pair.words[0], &pair.words[1]].map(Cell::Text);
                let cosines = [pair.below, pair.cosine, pair.cosine - pair.below].map(Cell::Number);
                row(&[words, cosines, tags(pair).map(Cell::Text)].concat())?;
            }
        }
        Ok(())
    }

    fn print(records: &[Record<Self>]) -> Result<()> {
        let mut summary = Vec::new();
        let mut examples = Vec::new();
        let mut tallies = Vec::new();
        for Record { level, result, .. } in records {
            let levels = format!("{} to {level}", result.below);
            summary.push(row![levels, result.words, result.min_count, result.rising.pairs.len()]);
            for (name, direction) in directions(result) {
                examples.extend(direction.pairs.iter().take(PAIRS_SHOWN).map(|pair| {
                    let tags = tags(pair)[..2].join(" ");
                    row![levels, name, pair.words.join(" "), score(pair.below), score(pair.cosine), tags]
                }));
                tallies.extend(direction.matches.iter().map(|&Tally { kind, count, share, chance, p }| {
                    row![levels, name, kind.name(), count, score(share), score(chance), probability(p)]
                }));
            }
        }
        table(row!["levels", "words", "seen at least", "pairs each way"], summary)?;
        section("The largest changes", row!["levels", "direction", "pair", "before", "after", "tags"], examples)?;
        section("Agreement of tags", row!["levels", "direction", "match", "pairs", "share", "chance", "p"], tallies)
    }
}
