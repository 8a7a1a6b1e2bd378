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
mod sheet;
mod write;

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Error, Result};
pub use columns::Column;
use columns::Wanted;
pub(crate) use records::{is_csv, reader};
use sheet::Sheet;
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
    /// The places, from 0, of the other columns.
    pub(crate) other_places: Vec<usize>,
    pub(crate) separator: u8,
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
        let sheet = Sheet::read(text, &wanted)?;
        let places = wanted.locate(&sheet)?;
        if let Some(place) = places.iter().take(wanted.required()).flatten().find(|&&place| sheet.is_empty(place)) {
            return Err(Error::file(path, format!("column {} is empty", place + 1)));
        }
        let other_places: Vec<_> = sheet.places.iter().copied().filter(|&at| !places.contains(&Some(at))).collect();

        // Only CSV is written with guards, but a list may be one column of it.
        let is_guarded = is_csv(sheet.separator) || sheet.headings.len() == 1;
        let mut rows = Vec::new();
        for record in &sheet.records {
            let cells = wanted.columns.iter().zip(&places).map(|(column, place)| match *place {
                Some(place) if is_guarded => unguard(record.cell(place)),
                Some(place) => record.cell(place),
                None if *column == Column::SECTION => &record.section,
                None => "",
            });
            let others = other_places.iter().map(|&place| record.cell(place).to_owned()).collect();
            rows.push(Row { line: record.line, cells: cells.map(String::from).collect(), others });
        }

        let heading = |place: usize| Some(sheet.headings[place].clone()).filter(|heading| !heading.is_empty());
        let name = |&place: &usize| heading(place).unwrap_or(format!("column{}", place + 1));
        let other_headings = other_places.iter().map(name).collect();
        let mut account = Account { file: path.into(), columns: Vec::new(), passed_over: sheet.passed_over };
        for (column, place) in wanted.columns.iter().zip(places) {
            let number = place.map(|place| place + 1);
            account.columns.push(Used { role: column.role().into(), number, heading: place.and_then(heading) });
        }
        Ok(Self { rows, other_headings, account, other_places, separator: sheet.separator })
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

/// The same for the name of a class, for which *none* is a usual one.
pub(crate) fn is_missing_label(cell: &str) -> bool {
    is_missing(cell) && !cell.eq_ignore_ascii_case("none")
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
