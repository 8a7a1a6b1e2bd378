//! What every evaluation does: go through the levels, then print, list and save the results.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap::builder::RangedU64ValueParser;
use serde_json::json;

use crate::archive::foreign::spreadsheet::{Cell, write_row};
use crate::archive::levels_in;
use crate::atomic::{self, Draft};
use crate::cli::output;
use crate::error::{At, Error, Result};
use crate::eval::stats::Estimate;
use crate::eval::{Evaluation, Gold, Over, Record, Subject, between_levels};

/// A row of a table, from values of any printable types.
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($cell.to_string()),*] };
}
pub(super) use row;

/// Takes one row of the per-item CSV.
pub type Lister<'a> = &'a mut dyn FnMut(&[Cell]) -> io::Result<()>;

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
pub struct Job {
    /// A level file, or a run's folder for all its levels
    #[arg(value_name = "LEVEL|RUN")]
    pub path: PathBuf,
    /// Print JSON instead of tables
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// Write each item's scores to a CSV file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    csv: Option<PathBuf>,
    /// Store each level's result in the folder eval/ beside it, for `hololex report`
    #[arg(long, help_heading = "Output")]
    save: bool,
}

impl Job {
    /// Whether the scores of single items will be written.
    pub fn lists_items(&self) -> bool {
        self.csv.is_some() || self.save
    }

    /// The level files, lowest first.
    pub fn levels(&self) -> Result<Vec<PathBuf>> {
        let levels = levels_in(&self.path)?;
        if levels.is_empty() {
            return Err(Error::file(&self.path, "the folder has no level files, such as level-1.h5"));
        }
        Ok(levels)
    }

    /// Evaluates every level. `inputs` are the other files that the command reads.
    pub fn run<T: Shown>(
        &self,
        inputs: &[&Path],
        gold: &Gold,
        evaluate: impl FnMut(&Subject) -> Result<T>,
    ) -> Result<()> {
        self.run_on(&self.levels()?, inputs, gold, evaluate)
    }

    /// Evaluates some of the levels.
    pub fn run_on<T: Shown>(
        &self,
        levels: &[PathBuf],
        inputs: &[&Path],
        gold: &Gold,
        mut evaluate: impl FnMut(&Subject) -> Result<T>,
    ) -> Result<()> {
        if let Some(csv) = &self.csv {
            check_destination(csv, inputs)?;
        }
        let mut records = Vec::new();
        for path in levels {
            let level = Subject::open(path)?;
            let record = Record::new(&level.file, gold, evaluate(&level)?);
            if self.save {
                eprintln!("saved {}", record.save(atomic::folder_of(path))?.display());
            }
            records.push(record);
        }
        if let Some(csv) = &self.csv {
            write_csv(csv, &records)?;
        }
        if self.json { self.print_json(&records) } else { print_tables(&records) }
    }

    fn print_json<T: Shown>(&self, records: &[Record<T>]) -> Result<()> {
        let mut levels: Vec<_> = records.iter().map(|record| json!(record)).collect();
        for level in levels.iter_mut().filter(|_| !T::ITEMS_IN_JSON).filter_map(|level| level.as_object_mut()) {
            level.shift_remove("items");
        }
        match self.path.is_dir() {
            true => output::json(&json!({ "levels": levels, "tests": between_levels(records) })),
            false => output::json(&levels[0]),
        }
    }
}

/// Refuses, before any work is done, a `--csv` that cannot be written or would replace anything but an earlier one.
fn check_destination(csv: &Path, inputs: &[&Path]) -> Result<()> {
    let Ok(found) = fs::metadata(csv) else { return Draft::new(csv).map(drop) };
    if found.is_dir() {
        return Err(Error::file(csv, "this is a folder; give --csv a file's name"));
    }
    if inputs.iter().any(|input| found.is_file() && input.canonicalize().ok() == csv.canonicalize().ok()) {
        return Err(Error::file(csv, "this is an input; give --csv another name"));
    }
    if found.is_file() && found.len() > 0 {
        let mut start = Vec::new();
        File::open(csv).and_then(|file| file.take(6).read_to_end(&mut start)).at(csv)?;
        if start != b"level," {
            return Err(Error::file(csv, "this file is not an earlier --csv; remove it, or give another name"));
        }
    }
    Ok(())
}

fn write_csv<T: Shown>(path: &Path, records: &[Record<T>]) -> Result<()> {
    atomic::write(path, |out| {
        writeln!(out, "level,{}", T::COLUMNS)?;
        records.iter().try_for_each(|record| {
            let level = [Cell::Count(record.level.0.into())];
            record.result.list(&mut |cells| write_row(out, level.iter().chain(cells).copied()))
        })
    })
}

fn print_tables<T: Shown>(records: &[Record<T>]) -> Result<()> {
    T::print(records)?;
    let tests = between_levels(records).into_iter().map(|comparison| {
        let (test, levels) = (comparison.test, format!("{} - {}", comparison.upper, comparison.lower));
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

/// Prints the first table.
pub fn table(heading: Vec<String>, rows: impl IntoIterator<Item = Vec<String>>) -> Result<()> {
    output::table([heading].into_iter().chain(rows))
}

/// Prints a further table under a title, if it has rows.
pub fn section(title: &str, heading: Vec<String>, rows: impl IntoIterator<Item = Vec<String>>) -> Result<()> {
    let mut rows = rows.into_iter().peekable();
    if rows.peek().is_none() {
        return Ok(());
    }
    output::line(format!("\n{title}"))?;
    table(heading, rows)
}

/// Accepts a whole number from 1 to `most`.
pub fn up_to(most: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most)
}

pub fn score(value: f64) -> String {
    format!("{value:.3}")
}

pub fn interval(ends: impl Into<Option<[f64; 2]>>) -> String {
    ends.into().map_or("-".into(), |[low, high]| format!("{low:.3} to {high:.3}"))
}

/// A mean and its standard error.
pub fn estimate(estimate: impl Into<Option<Estimate>>, decimals: usize) -> String {
    match estimate.into() {
        Some(Estimate { mean, standard_error: Some(error), .. }) => format!("{mean:.decimals$} ± {error:.decimals$}"),
        Some(Estimate { mean, .. }) => format!("{mean:.decimals$}"),
        None => "-".into(),
    }
}

pub fn probability(p: impl Into<Option<f64>>) -> String {
    p.into().map_or("-".into(), |p| if p < 1e-4 { "<0.0001".into() } else { format!("{p:.4}") })
}

/// A CSV cell for a value that may be missing.
pub fn optional(value: Option<f64>) -> Cell<'static> {
    value.map_or(Cell::Empty, Cell::Number)
}
