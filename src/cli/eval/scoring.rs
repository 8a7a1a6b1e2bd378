//! What every evaluation does: go through the levels, then print, list and save the results.

use std::io;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::cells::{probability, row, section};
use crate::Result;
use crate::atomic::{self, Destination};
use crate::cli::output::{self, Columns};
use crate::error::At;
use crate::eval::{Batch, Evaluation, Gold, Over, Record, Subject, between_levels};
use crate::table::{Cell, Dialect};

/// Takes one row of the per-item CSV.
pub type Lister<'a> = &'a mut dyn FnMut(&[Cell]) -> io::Result<()>;

/// Where the per-item CSV goes, and in which form.
type ItemList = (Destination, Dialect);

/// How an evaluation's results look.
pub trait Shown: Evaluation {
    /// The headings of the per-item CSV, after `level`.
    const COLUMNS: &str;

    /// Whether `--json` has the items. Those that run to thousands are left to `--csv` and `--save`.
    const ITEMS_IN_JSON: bool;

    /// Passes on the rows of the per-item CSV.
    fn list(&self, row: Lister) -> io::Result<()>;

    /// Prints the tables.
    fn print(records: &[Record<Self>]) -> Result<()>;
}

#[derive(clap::Args)]
pub struct Scoring {
    /// Level files, or runs' folders for all their levels. Several are scored on the items that all have
    #[arg(value_name = "LEVEL|RUN", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    columns: Columns,
    /// Print JSON instead of tables
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// Write each item's scores to a CSV file, with words guarded against spreadsheets
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    csv: Option<PathBuf>,
    /// Write the same as tab-separated values with bare words, for R and pandas
    #[arg(long, value_name = "FILE", help_heading = "Output", conflicts_with = "csv")]
    tsv: Option<PathBuf>,
    /// Store each level's result in the folder eval/ beside it, for `hololex report`
    #[arg(long, help_heading = "Output")]
    save: bool,
    /// The headings of the user's own columns, which follow the others in the list of items.
    #[arg(skip)]
    pub carried: Vec<String>,
}

impl Scoring {
    /// The columns of the gold table that the user has chosen.
    pub fn columns(&self) -> &[String] {
        &self.columns.chosen
    }

    /// Whether the scores of single items will be written.
    pub fn lists_items(&self) -> bool {
        self.list().is_some() || self.save
    }

    /// Where and how the items are listed.
    fn list(&self) -> Option<(&Path, Dialect)> {
        let csv = self.csv.as_deref().map(|path| (path, Dialect::Csv));
        csv.or(self.tsv.as_deref().map(|path| (path, Dialect::Tsv)))
    }

    /// The headings of the list of items, from `level` on.
    fn headings<T: Shown>(&self) -> Vec<String> {
        let own = ["run", "level"].into_iter().chain(T::COLUMNS.split(','));
        output::distinct(own.chain(self.carried.iter().map(String::as_str))).split_off(1)
    }

    /// Opens the levels, once it is clear that the list of items can be written, and gives where that goes. The command
    /// also reads `inputs`.
    pub fn open<T: Shown>(&self, inputs: &[&Path]) -> Result<(Batch, Option<ItemList>)> {
        let mut list = None;
        if let Some((path, dialect)) = self.list() {
            let mut heading = Vec::new();
            dialect.write_row(&mut heading, self.headings::<T>().iter().map(|name| Cell::Text(name))).at(path)?;
            let earlier = || !path.is_file() || atomic::is_marked(path, &String::from_utf8_lossy(&heading));
            let refusal = "this file is not an earlier list of this evaluation; remove it, or give another name";
            list = Some((atomic::check_output(path, inputs.iter().copied(), earlier, refusal)?, dialect));
        }
        Ok((Batch::open(&self.paths)?, list))
    }

    /// Evaluates every level, and gives out the results.
    pub fn run<T: Shown>(
        &self,
        inputs: &[&Path],
        gold: &Gold,
        evaluate: impl FnMut(&Subject) -> Result<T>,
    ) -> Result<()> {
        output::log_columns(&gold.table);
        let (batch, list) = self.open::<T>(inputs)?;
        self.give_out(batch.score(gold, evaluate), list)
    }

    /// Saves each result as it comes, and then lists and prints them all.
    pub fn give_out<T: Shown>(
        &self,
        results: impl Iterator<Item = Result<Record<T>>>,
        list: Option<ItemList>,
    ) -> Result<()> {
        let mut records = Vec::new();
        for record in results {
            let record = record?;
            if self.save {
                eprintln!("saved {}", record.save()?.display());
            }
            records.push(record);
        }
        if let Some((destination, dialect)) = list {
            write_items(destination, dialect, &self.headings::<T>(), &records)?;
        }
        if self.json {
            return self.print_json(&records);
        }
        let runs: Vec<_> = records.chunk_by(|a, b| a.run == b.run).collect();
        for (number, run) in runs.iter().enumerate() {
            if runs.len() > 1 {
                let gap = if number > 0 { "\n" } else { "" };
                output::line(format!("{gap}== {}", run[0].run))?;
            }
            print_tables(run)?;
        }
        Ok(())
    }

    fn print_json<T: Shown>(&self, records: &[Record<T>]) -> Result<()> {
        let mut levels = Vec::new();
        for record in records {
            let mut level = json!(record);
            if let Some(keys) = level.as_object_mut() {
                if !T::ITEMS_IN_JSON {
                    keys.shift_remove("items");
                }
                if has_several_runs(records) {
                    keys.shift_insert(0, "run".into(), record.run.clone().into());
                }
            }
            levels.push(level);
        }
        match self.paths.as_slice() {
            [path] if !path.is_dir() => output::json(&levels[0]),
            _ => output::json(&json!({ "levels": levels, "tests": between_levels(records) })),
        }
    }
}

fn has_several_runs<T>(records: &[Record<T>]) -> bool {
    records.iter().any(|record| record.run != records[0].run)
}

/// Writes a row for each level and item, which starts with the level's run if there are several.
fn write_items<T: Shown>(
    destination: Destination,
    dialect: Dialect,
    headings: &[String],
    records: &[Record<T>],
) -> Result<()> {
    let skipped = usize::from(!has_several_runs(records));
    atomic::write(destination, |out| {
        let headings = ["run"].into_iter().skip(skipped).chain(headings.iter().map(String::as_str));
        dialect.write_row(out, headings.map(Cell::Text))?;
        for record in records {
            let start = [Cell::Text(&record.run), Cell::Count(record.level.0.into())];
            record.result.list(&mut |cells| dialect.write_row(out, start[skipped..].iter().chain(cells).copied()))?;
        }
        Ok(())
    })
}

fn print_tables<T: Shown>(records: &[Record<T>]) -> Result<()> {
    T::print(records)?;
    let tests = between_levels(records).into_iter().map(|comparison| {
        let test = comparison.test;
        let levels = format!("{} - {}", comparison.upper, comparison.lower);
        let over = format!("{} {}", test.n, if test.over == Over::Samples { "samples" } else { "items" });
        row![levels, test.measure, over, format!("{:+.3}", test.difference), probability(test.p)]
    });
    section("Permutation tests between levels", row!["levels", "measure", "over", "difference", "p"], tests)?;
    output::line("")?;
    for alike in records.chunk_by(|a, b| a.result.left_out() == b.result.left_out()) {
        let levels: Vec<_> = alike.iter().map(|record| record.level.to_string()).collect();
        output::line(format!("Level {}: {}", levels.join(", "), alike[0].result.left_out()))?;
    }
    Ok(())
}
