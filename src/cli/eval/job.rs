//! What every evaluation does: go through the levels, then print, list and save the results.

use std::io;
use std::path::{Path, PathBuf};

use clap::builder::RangedU64ValueParser;
use serde_json::json;

use super::cells::{probability, row, section};
use crate::archive::foreign::spreadsheet::{Cell, write_row};
use crate::archive::levels_in;
use crate::atomic;
use crate::cli::output;
use crate::eval::{Evaluation, Gold, Over, Record, Subject, between_levels};
use crate::{Error, Result};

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
            let earlier = || !csv.is_file() || atomic::is_marked(csv, &format!("level,{}\n", T::COLUMNS));
            let refusal = "this file is not an earlier --csv of this evaluation; remove it, or give another name";
            atomic::check_output(csv, inputs.iter().copied(), earlier, refusal)?;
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

/// Accepts a whole number from 1 to `most`.
pub fn up_to(most: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most)
}
