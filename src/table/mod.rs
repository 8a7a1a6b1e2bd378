//! Tables and lists, as they are published and as people and spreadsheets save them.
//!
//! One reader serves every table, and it never guesses a column. The wanted [`Column`]s are those that the user names,
//! or those with known headings, or all the columns of a table that has no others. Anything else is refused.
//!
//! ```
//! use hololex::table::{Column, Table};
//!
//! let wanted = [Column::WORD, Column::number(&["rating"])];
//! let table = Table::parse("norms.csv".as_ref(), "Item;Rating;Word\n1;6,5;owl\n", &wanted, &[])?;
//! let row = &table.rows[0];
//! assert_eq!((table.text(row, 0)?, table.number(row, 1)?), ("owl", 6.5));
//! assert_eq!(row.others, ["1"]);
//! # Ok::<(), hololex::Error>(())
//! ```

mod columns;
mod records;
mod write;

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Error, Result};
pub use columns::Column;
use columns::{Wanted, holds_numbers, is_papers_word_list};
use records::Record;
pub(crate) use records::Separator;
pub use write::{Cell, Dialect, guard, unguard};

/// The data rows of a file.
#[derive(Clone, Debug, Default)]
pub struct Table {
    /// The rows, in order.
    pub rows: Vec<Row>,
    /// The headings of the columns that were not asked for. One that has none is called `column3`, by its number.
    pub other_headings: Vec<String>,
    /// How the file was read.
    pub account: Account,
    /// The numbers, from 1, of the other columns.
    pub(crate) other_numbers: Vec<usize>,
    pub(crate) separator: Separator,
}

/// A row of data. Cells have no quotes or outer spaces, and may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    /// The line on which it starts, counted from 1.
    pub line: u64,
    /// A cell for each wanted column, in the order in which they were asked for.
    pub cells: Vec<String>,
    /// A cell for each of [`Table::other_headings`].
    pub others: Vec<String>,
}

/// Which columns of a file were used, and which lines were passed over. It prints as one line for the log.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Account {
    /// The file.
    pub file: PathBuf,
    /// An entry for each wanted column.
    pub columns: Vec<Used>,
    /// The lines that are neither data nor empty: titles, headings and comments.
    pub passed_over: Vec<u64>,
}

/// Where a wanted column was found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Used {
    /// What the column is for, such as `word1`.
    pub role: String,
    /// Its number in the file, from 1. An optional column may have none.
    pub number: Option<usize>,
    /// Its heading in the file.
    pub heading: Option<String>,
}

impl Display for Account {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let describe = |used: &Used| {
            let heading = used.heading.as_ref().map_or(String::new(), |heading| format!(" ({heading:?})"));
            Some(format!("{} from column {}{heading}", used.role, used.number?))
        };
        let columns: Vec<String> = self.columns.iter().filter_map(describe).collect();
        write!(f, "{}: {}", self.file.display(), columns.join(", "))?;
        for (shown, line) in self.passed_over.iter().take(10).enumerate() {
            write!(f, "{} {line}", if shown == 0 { "; passed over line" } else { "," })?;
        }
        if self.passed_over.len() > 10 { write!(f, " and {} more", self.passed_over.len() - 10) } else { Ok(()) }
    }
}

impl Table {
    /// Reads the `wanted` columns of a file, or of standard input for `-`. Optional columns come last in `wanted`.
    /// `chosen` is empty, or names the columns in the same order, each by its heading or by its number from 1.
    pub fn read(path: &Path, wanted: &[Column], chosen: &[String]) -> Result<Self> {
        Self::parse(path, &crate::text::read_to_string(path)?, wanted, chosen)
    }

    /// As [`Table::read`], for `text` that came from `path`.
    pub fn parse(path: &Path, text: &str, wanted: &[Column], chosen: &[String]) -> Result<Self> {
        let wanted = Wanted { path, columns: wanted, chosen };
        let separator = Separator::of(text, &wanted);
        let (mut records, mut passed_over) = separator.cut(text, &wanted);
        passed_over.extend(records.drain(..wanted.titles(&records)).map(|title| title.line));
        let Some(first) = records.first().cloned() else { return Err(Error::file(path, "the file has no rows")) };
        if let Some(ragged) =
            records.iter().find(|record| separator.is_ragged(record, &first) && !wanted.is_by_number())
        {
            let cause =
                format!("this row has {} cells, but line {} has {}", ragged.cells.len(), first.line, first.cells.len());
            return Err(Error::line(path, ragged.line, format!("{cause}; quote any cell that holds the separator")));
        }

        let width = records.iter().map(|record| record.cells.len()).max().unwrap_or(0);
        let is_filled = |&place: &usize| records.iter().any(|record| !record.cell(place).is_empty());
        let mut present: Vec<usize> = (0..width).filter(is_filled).collect();
        // R and pandas number the rows in a first column with no name.
        let indexed = ["", "Unnamed: 0"].contains(&first.cell(present[0])) && holds_numbers(&records[1..], present[0]);
        present.drain(..usize::from(indexed));
        let mut headings = Vec::new();
        if is_papers_word_list(&records) {
            headings = ["word", "index", "count", "letters"].map(String::from).into();
        } else if indexed || wanted.is_headed(&records) {
            // Tables that were joined end to end repeat their headings.
            let is_heading =
                |record: &mut Record| record.cells == first.cells && (record.line == first.line || first.filled() > 1);
            passed_over.extend(records.extract_if(.., is_heading).map(|heading| heading.line));
            headings.clone_from(&first.cells);
        }
        headings.resize(width, String::new());
        passed_over.sort_unstable();
        if records.is_empty() {
            return Err(Error::file(path, "the file has headings but no data"));
        }

        let places = wanted.locate(&headings, &present, &records)?;
        let is_empty = |place: &&usize| records.iter().all(|record| record.cell(**place).is_empty());
        if let Some(place) = places.iter().take(wanted.required()).flatten().find(is_empty) {
            return Err(Error::file(path, format!("column {} is empty", place + 1)));
        }
        present.retain(|&place| !places.contains(&Some(place)));
        let heading = |place: usize| Some(headings[place].clone()).filter(|heading| !heading.is_empty());
        let used = |(column, place): (&Column, &Option<usize>)| Used {
            role: column.role().into(),
            number: place.map(|place| place + 1),
            heading: place.and_then(heading),
        };
        // Only CSV is written with guards, but a list may be one column of it.
        let guarded = separator.is_csv() || width == 1;
        let row = |record: &Record| {
            let cell = |(column, place): (&Column, &Option<usize>)| match *place {
                Some(place) if guarded => unguard(record.cell(place)).to_owned(),
                Some(place) => record.cell(place).to_owned(),
                None if *column == Column::SECTION => record.section.clone(),
                None => String::new(),
            };
            let others = present.iter().map(|&place| record.cell(place).to_owned()).collect();
            Row { line: record.line, cells: wanted.columns.iter().zip(&places).map(cell).collect(), others }
        };
        let columns = wanted.columns.iter().zip(&places).map(used).collect();
        Ok(Self {
            rows: records.iter().map(row).collect(),
            other_headings: present
                .iter()
                .map(|&place| heading(place).unwrap_or(format!("column{}", place + 1)))
                .collect(),
            account: Account { file: path.into(), columns, passed_over },
            other_numbers: present.iter().map(|place| place + 1).collect(),
            separator,
        })
    }

    /// Whether the file has the wanted `column`, which may be optional.
    pub fn has(&self, column: usize) -> bool {
        self.account.columns[column].number.is_some()
    }

    /// A cell that must not be empty.
    pub fn text<'a>(&self, row: &'a Row, column: usize) -> Result<&'a str> {
        let cell = Some(row.cells[column].as_str()).filter(|cell| !cell.is_empty());
        let Used { role, number, .. } = &self.account.columns[column];
        cell.ok_or_else(|| self.fault(row, format!("no {role} in column {}", number.unwrap_or(column + 1))))
    }

    /// A cell as a finite number, with a decimal point or a decimal comma.
    pub fn number(&self, row: &Row, column: usize) -> Result<f64> {
        let cell = self.text(row, column)?;
        decimal(cell).ok_or_else(|| self.fault(row, format!("{cell:?} is not a number")))
    }

    /// A cell as a whole number, 0 or more, whose thousands may be marked.
    pub fn count(&self, row: &Row, column: usize) -> Result<u64> {
        let cell = self.text(row, column)?;
        count(cell).ok_or_else(|| self.fault(row, format!("{cell:?} is not a count")))
    }

    /// An error that names the file and the line of `row`.
    pub fn fault(&self, row: &Row, cause: impl Display) -> Error {
        Error::line(&self.account.file, row.line, cause)
    }
}

/// Whether a cell is what R, pandas or a spreadsheet writes for a missing value.
pub fn is_missing(cell: &str) -> bool {
    ["", "na", "n/a", "nan", "null", "none", "#n/a"].iter().any(|missing| cell.eq_ignore_ascii_case(missing))
}

fn decimal(cell: &str) -> Option<f64> {
    cell.replace(',', ".").replace('−', "-").parse().ok().filter(|value: &f64| value.is_finite())
}

fn count(cell: &str) -> Option<u64> {
    let groups: Vec<&str> = cell.split([',', '.', '\'', ' ', '\u{a0}', '\u{202f}']).collect();
    let marked = groups[0].len() <= 3 && !cell.starts_with('0') && groups[1..].iter().all(|group| group.len() == 3);
    let value = if marked { decimal(&groups.concat()) } else { decimal(cell) }?;
    (value >= 0.0 && value.fract() == 0.0).then_some(value as u64)
}

fn is_number(cell: &str) -> bool {
    decimal(cell).is_some() || count(cell).is_some()
}
