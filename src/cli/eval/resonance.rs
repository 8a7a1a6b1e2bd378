//! How the results of `hololex eval order --by resonance` look.

use std::io;

use super::cells::{estimate, interval, row, score, section, table};
use super::order::TESTS_SHOWN;
use super::scoring::{Lister, Shown};
use crate::Result;
use crate::eval::Record;
use crate::eval::resonance::ResonantOrder;
use crate::table::Cell;

impl Shown for ResonantOrder {
    const COLUMNS: &str = "sentence,search,produced,accuracy,edit_distance,rank";
    const ITEMS_IN_JSON: bool = true;

    fn list(&self, row: Lister) -> io::Result<()> {
        self.items.iter().try_for_each(|item| {
            let texts = [&item.sentence, item.search.name(), &item.produced].map(Cell::Text);
            let rank = item.rank.map_or(Cell::Empty, |rank| Cell::Count(rank as u64));
            row(&[texts, [Cell::Number(item.accuracy), Cell::Count(item.edit_distance as u64), rank]].concat())
        })
    }

    fn print(records: &[Record<Self>]) -> Result<()> {
        let summary = |Record { level, result, .. }: &Record<Self>| {
            let Self { tests, accuracy, rank, edit_distance, .. } = *result;
            row![
                level,
                tests,
                score(accuracy),
                interval(result.interval),
                estimate(rank, 1),
                estimate(edit_distance, 2)
            ]
        };
        let heading = row!["level", "tests", "accuracy", "95% interval", "rank", "edit distance"];
        table(heading, records.iter().map(summary))?;
        let produced = records.iter().flat_map(|Record { level, result, .. }| {
            result.items.iter().take(TESTS_SHOWN).map(move |item| row![level, item.sentence, item.produced])
        });
        section("The first tests", row!["level", "sentence", "order produced"], produced)
    }
}
