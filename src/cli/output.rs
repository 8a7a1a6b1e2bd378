//! Where results go: tables for people and JSON for programs on standard output, or the file that `-o` names.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use comfy_table::{Table, presets};
use serde::Serialize;
use serde_json::Value;

use crate::atomic::{self, Destination};
use crate::error::{At, Result};
use crate::table::{Account, Cell, Column, Dialect};

/// Writes to buffered standard output through `fill`.
pub fn stream(fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    fill(&mut out).and_then(|()| out.flush()).at("standard output")
}

/// Prints `text` and a line break.
pub fn line(text: impl Display) -> Result<()> {
    stream(|out| writeln!(out, "{text}"))
}

/// Prints `value` as one JSON document.
pub fn json(value: &impl Serialize) -> Result<()> {
    stream(|out| {
        serde_json::to_writer_pretty(&mut *out, value)?;
        writeln!(out)
    })
}

/// Prints `rows` in aligned columns. A heading is the first row.
pub fn table(rows: impl IntoIterator<Item = Vec<String>>) -> Result<()> {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).add_rows(rows);
    table.column_iter_mut().for_each(|column| {
        column.set_padding((0, 2));
    });
    line(table.trim_fmt())
}

/// Refuses an `output` that is one of the `inputs`, and a file that holds anything unless `overwrite` allows it.
pub fn check_output<'a>(
    output: &Path,
    inputs: impl IntoIterator<Item = &'a Path>,
    overwrite: bool,
) -> Result<Destination> {
    atomic::check_output(output, inputs, || overwrite, "the file exists; write to another, or use --overwrite")
}

/// The form of a command's results: a table for people, unless one of these is given.
#[derive(clap::Args, Clone, Copy)]
#[group(id = "form", multiple = false)]
pub struct Form {
    /// Print CSV, with words guarded against spreadsheets
    #[arg(long)]
    pub csv: bool,
    /// Print tab-separated values with bare words, for R and pandas
    #[arg(long)]
    pub tsv: bool,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

impl Form {
    /// CSV or TSV, if one was asked for.
    pub fn dialect(self) -> Option<Dialect> {
        self.csv.then_some(Dialect::Csv).or(self.tsv.then_some(Dialect::Tsv))
    }

    /// Prints `rows` under `headings`. In JSON, each row is an object.
    pub fn print<'a>(self, headings: &[&str], rows: impl IntoIterator<Item = Vec<Cell<'a>>>) -> Result<()> {
        let distinct = distinct(headings.iter().copied());
        let rows = rows.into_iter();
        if let Some(dialect) = self.dialect() {
            stream(|out| {
                dialect.write_row(out, distinct.iter().map(|heading| Cell::Carried(heading)))?;
                rows.into_iter().try_for_each(|row| dialect.write_row(out, row))
            })
        } else if self.json {
            let object = |row: Vec<Cell>| Value::from_iter(distinct.iter().cloned().zip(row.into_iter().map(to_json)));
            json(&rows.map(object).collect::<Value>())
        } else {
            table([distinct].into_iter().chain(rows.map(|row| row.into_iter().map(for_people).collect())))
        }
    }
}

/// `headings`, with `input_` in front of any that comes again, as one from the user's table may.
pub fn distinct<'a>(headings: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut distinct = Vec::new();
    for mut heading in headings.map(String::from) {
        while distinct.contains(&heading) {
            heading.insert_str(0, "input_");
        }
        distinct.push(heading);
    }
    distinct
}

fn to_json(cell: Cell) -> Value {
    match cell {
        Cell::Text(text) | Cell::Carried(text) => text.into(),
        Cell::Count(count) => count.into(),
        Cell::Number(value) => value.into(),
        Cell::Single(value) => value.into(),
        Cell::Empty => Value::Null,
    }
}

/// A cell for a number that may be missing.
pub fn optional(value: Option<f64>) -> Cell<'static> {
    value.map_or(Cell::Empty, Cell::Number)
}

/// Says which columns of a table were used and which lines were passed over, if the input was a table.
pub fn log_columns(account: &Option<Account>) {
    if let Some(account) = account {
        eprintln!("{account}");
    }
}

/// A cell as an aligned table shows it.
pub fn for_people(cell: Cell) -> String {
    match cell {
        Cell::Text(text) | Cell::Carried(text) => text.into(),
        Cell::Count(count) => count.to_string(),
        Cell::Number(value) if value.is_finite() => format!("{value:.4}"),
        Cell::Single(value) if value.is_finite() => format!("{value:.4}"),
        Cell::Number(_) | Cell::Single(_) | Cell::Empty => String::new(),
    }
}

/// Which columns of an input table to use.
#[derive(clap::Args, Clone, Debug, Default, PartialEq)]
pub struct Columns {
    /// The table's columns to use, in order: headings, or numbers from 1
    #[arg(long = "columns", id = "columns", value_name = "NAME,NAME", value_delimiter = ',')]
    pub chosen: Vec<String>,
}

impl Columns {
    /// Reads the `wanted` columns of the table at `path`, and says in the log which they were.
    pub fn read(&self, path: &Path, wanted: &[Column]) -> Result<crate::table::Table> {
        let table = crate::table::Table::read(path, wanted, &self.chosen)?;
        eprintln!("{}", table.account);
        Ok(table)
    }
}
