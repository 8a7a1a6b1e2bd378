//! Finds a file's separator, and tells its comments, titles and headings from its data.

use super::columns::Wanted;
use super::records::{Record, cut};
use super::{Column, count, is_missing, is_number};
use crate::{Error, Result};

/// How many bytes at the start of a file show its separator.
const HEAD: usize = 1 << 16;

/// How many rows may stand above the headings.
const MAX_TITLES: usize = 12;

/// A file whose data has been found, but not yet the wanted columns.
#[derive(Default)]
pub struct Sheet {
    pub separator: u8,
    pub records: Vec<Record>,
    /// A cell for each column, which is empty if it has no heading.
    pub headings: Vec<String>,
    /// The places, from 0, of the columns that are neither empty nor an index.
    pub places: Vec<usize>,
    pub passed_over: Vec<u64>,
}

impl Sheet {
    pub fn read(text: &str, wanted: &Wanted) -> Result<Self> {
        let mut sheet = Self::below_titles(text, separator(text, wanted), wanted);
        if sheet.records.is_empty() {
            return Err(Error::file(wanted.path, "the file has no rows"));
        }
        if !wanted.is_by_number() {
            sheet.check_widths(wanted)?;
        }
        sheet.take_headings(wanted);
        if sheet.records.is_empty() {
            return Err(Error::file(wanted.path, "the file has headings but no data"));
        }
        sheet.passed_over.sort_unstable();
        Ok(sheet)
    }

    /// The records of `text`, but for comments, the names of sections, and titles.
    fn below_titles(text: &str, separator: u8, wanted: &Wanted) -> Self {
        let mut sheet = Self { separator, ..Self::default() };
        let mut section = String::new();
        for record in cut(text, separator, true) {
            let first = record.cell(0);
            let is_comment = first.starts_with("# ") || separator == b' ' && first == "#";
            if is_comment || record.line == 1 && first.starts_with("sep=") {
                sheet.passed_over.push(record.line);
            } else if first.starts_with(':') && record.filled() < 3 && wanted.columns.contains(&Column::SECTION) {
                section = record.cells.join(" ")[1..].trim().to_owned();
            } else {
                sheet.records.push(Record { section: section.clone(), ..record });
            }
        }
        let titles = heading_row(&sheet.records, wanted).unwrap_or_else(|| lone_phrases(&sheet.records, wanted));
        sheet.passed_over.extend(sheet.records.drain(..titles).map(|title| title.line));
        sheet
    }

    /// Refuses a row whose cells may stand in other columns than those of the first.
    fn check_widths(&self, wanted: &Wanted) -> Result<()> {
        let first = &self.records[0];
        let width = first.cells.len();
        for record in &self.records {
            let is_long = record.cells.iter().skip(width).any(|cell| !cell.is_empty());
            // Among spaces, nothing shows which cell of a short row is the missing one.
            if is_long || self.separator == b' ' && record.cells.len() < width {
                let cause = format!("this row has {} cells, but line {} has {width}", record.cells.len(), first.line);
                let advice = "quote any cell that holds the separator";
                return Err(Error::line(wanted.path, record.line, format!("{cause}; {advice}")));
            }
        }
        Ok(())
    }

    /// Lists the columns, and takes the first record out of the data if it holds their headings.
    fn take_headings(&mut self, wanted: &Wanted) {
        let first = self.records[0].clone();
        let below = &self.records[1..];
        let width = self.records.iter().map(|record| record.cells.len()).max().unwrap_or(0);
        self.places = (0..width).filter(|&place| !self.is_empty(place)).collect();
        // R and pandas number the rows in a first column with no name, and pandas numbers unnamed columns from 0.
        let has_index =
            ["", "Unnamed: 0"].contains(&first.cell(self.places[0])) && holds_numbers(below, self.places[0]);
        let is_numbered = first.cell(0).is_empty() && first.cell(1) == "0";
        let is_heading = |&place: &usize| {
            let cell = first.cell(place);
            wanted.knows(cell) || first.filled() > 1 && is_name(cell) && holds_numbers(below, place)
        };
        if is_papers_word_list(&self.records) {
            self.headings = ["word", "index", "count", "letters"].map(String::from).into();
        } else if has_index || is_numbered || !first.is_measured_word() && self.places.iter().any(is_heading) {
            self.passed_over.push(self.records.remove(0).line);
            // Tables that were joined end to end repeat their headings. In a list, `word` may well be an entry too.
            let repeats = self.records.extract_if(.., |record| record.cells == first.cells && first.filled() > 1);
            self.passed_over.extend(repeats.map(|repeat| repeat.line));
            self.headings = first.cells;
        }
        self.headings.resize(width, String::new());
        if has_index {
            self.places.remove(0);
        }
    }

    /// Whether a column is empty in every record.
    pub fn is_empty(&self, place: usize) -> bool {
        self.records.iter().all(|record| record.cell(place).is_empty())
    }
}

/// The separator that shows the wanted headings, or else the first that divides most rows.
fn separator(text: &str, wanted: &Wanted) -> u8 {
    let head = &text[..text.floor_char_boundary(HEAD)];
    // A comma may be a decimal mark among semicolons, and a space part of a cell, so those are tried later.
    let sheets = (*b"\t;, ").map(|separator| Sheet::below_titles(head, separator, wanted));
    let divides_most = |sheet: &&Sheet| {
        let divided = sheet.records.iter().filter(|record| is_divided(record, sheet.separator, wanted));
        2 * divided.count() > sheet.records.len()
    };
    let shows_headings = |sheet: &&Sheet| {
        // A list may well start with `word order`.
        let may_be_phrase = sheet.separator == b' ' && wanted.required() == 1 && !divides_most(sheet);
        !may_be_phrase && heading_row(&sheet.records, wanted).is_some()
    };
    // A plain list is a table of tabs with one column.
    let best = sheets.iter().find(shows_headings).or(sheets.iter().find(divides_most));
    best.map_or(b'\t', |sheet| sheet.separator)
}

/// Whether the cells of `record` are columns, rather than the pieces of one phrase or sentence.
fn is_divided(record: &Record, separator: u8, wanted: &Wanted) -> bool {
    match separator {
        b' ' if wanted.is_prose() => false,
        b';' | b',' if wanted.is_prose() => !record.is_spaced,
        // `white rabbit` is one entry of a list, but `rabbit 12` has a count.
        b' ' if wanted.required() == 1 && wanted.chosen.is_empty() => {
            record.filled() > 1 && record.cells.iter().any(|cell| is_number(cell))
        }
        _ => record.cells.len() >= wanted.required().max(2),
    }
}

/// Which of the first records names every required column.
fn heading_row(records: &[Record], wanted: &Wanted) -> Option<usize> {
    let at = records.iter().take(MAX_TITLES + 1).position(|record| wanted.is_named_by(&record.cells))?;
    if wanted.required() > 1 {
        return Some(at);
    }
    // One name may be chance: `word` or `text` below other entries, before its count, or in a clause of prose.
    let row = &records[at];
    let is_below_titles =
        records[..at].iter().all(|above| above.filled() < row.filled() || above.cell(0).contains(' '));
    let is_in_clause = at > 0 && wanted.is_prose() && row.is_spaced && row.filled() > 1;
    (is_below_titles && !row.is_measured_word() && !is_in_clause).then_some(at)
}

/// How many lone phrases stand above rows of several cells. They are the titles of a table without known headings.
fn lone_phrases(records: &[Record], wanted: &Wanted) -> usize {
    let is_phrase = |record: &Record| record.filled() == 1 && record.cells.iter().any(|cell| cell.contains(' '));
    let below = records.iter().take(MAX_TITLES + 1).position(|record| !is_phrase(record));
    below.filter(|&at| records[at].filled() > 1 && !wanted.is_prose()).unwrap_or(0)
}

/// Whether a column holds numbers, and otherwise only missing values.
pub fn holds_numbers(records: &[Record], place: usize) -> bool {
    let mut cells = records.iter().map(|record| record.cell(place)).filter(|cell| !is_missing(cell)).peekable();
    cells.peek().is_some() && cells.all(is_number)
}

/// Whether a cell could name a column of numbers, rather than being a missing or a spoilt one of them.
fn is_name(cell: &str) -> bool {
    let holds_number = cell.split(' ').any(|part| part.parse::<f64>().is_ok());
    cell.starts_with(char::is_alphabetic) && !is_missing(cell) && !holds_number
}

/// The word list of Kelly et al. (2020) has no headings: a word, its rising index, its count and its tag letters.
fn is_papers_word_list(records: &[Record]) -> bool {
    records.iter().all(|record| record.filled() == 4 && is_number(record.cell(1)) && is_number(record.cell(2)))
        && !holds_numbers(records, 3)
        && records.is_sorted_by(|a, b| count(a.cell(1)) < count(b.cell(1)))
}
