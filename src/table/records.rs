//! Text to records of cells.

use super::columns::Wanted;
use super::{Column, is_number};

/// How many bytes at the start of a file show its separator.
const HEAD: usize = 1 << 16;

/// What divides the cells of a row. A plain list is a table of tabs with one column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
pub enum Separator {
    #[default]
    Tab = b'\t',
    Semicolon = b';',
    Comma = b',',
    Spaces = b' ',
}

/// A row that is not empty: a title, the headings or data.
#[derive(Clone, Debug)]
pub struct Record {
    pub line: u64,
    pub cells: Vec<String>,
    /// The name in the last line such as `: family` above it.
    pub section: String,
    /// Whether a space follows every separator, as it does in prose.
    pub spaced: bool,
}

impl Record {
    pub fn cell(&self, place: usize) -> &str {
        self.cells.get(place).map_or("", String::as_str)
    }

    /// How many cells are not empty.
    pub fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    /// Whether this is a row such as `word 512` or `word 0.25 0.5`, which is data whatever its word.
    pub fn is_measured_word(&self) -> bool {
        is_number(self.cell(1)) && (self.filled() == 2 || self.cell(1).contains(['.', ',']))
    }
}

impl Separator {
    /// A comma may be a decimal mark among semicolons, and a space part of a cell, so those are tried later.
    const ALL: [Self; 4] = [Self::Tab, Self::Semicolon, Self::Comma, Self::Spaces];

    /// The separator that shows the wanted headings, or else the first that divides most rows.
    pub(super) fn of(text: &str, wanted: &Wanted) -> Self {
        let head = &text[..text.floor_char_boundary(HEAD)];
        let mut dividing = None;
        for separator in Self::ALL {
            let (records, _) = separator.cut(head, wanted);
            let is_divided = |record: &&Record| match separator {
                // `white rabbit` is one entry of a list, but `rabbit 12` has a count.
                Self::Spaces if wanted.required() == 1 => {
                    !wanted.is_prose()
                        && record.filled() > 1
                        && (!wanted.chosen.is_empty() || record.cells.iter().any(|cell| is_number(cell)))
                }
                Self::Semicolon | Self::Comma if wanted.is_prose() => !record.spaced,
                _ => record.cells.len() >= wanted.required().max(2),
            };
            let body = &records[wanted.titles(&records)..];
            let divides = 2 * body.iter().filter(is_divided).count() > body.len();
            let may_be_phrase = separator == Self::Spaces && wanted.required() == 1 && !divides;
            if wanted.heading_row(&records).is_some() && !may_be_phrase {
                return separator;
            }
            dividing = dividing.or(divides.then_some(separator));
        }
        dividing.unwrap_or(Self::Tab)
    }

    pub fn is_csv(self) -> bool {
        matches!(self, Self::Semicolon | Self::Comma)
    }

    /// A reader of `text` that takes rows of any width.
    pub fn reader(self, text: &[u8], quoting: bool) -> csv::Reader<&[u8]> {
        csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(self as u8)
            .quoting(quoting)
            .from_reader(text)
    }

    /// The records of `text`, and the lines of its comments. If sections are wanted, a line `: name` names what follows.
    pub(super) fn cut(self, text: &str, wanted: &Wanted) -> (Vec<Record>, Vec<u64>) {
        let text = if self == Self::Spaces { &text.replace('\t', " ") } else { text };
        let mut records = Vec::new();
        let mut comments = Vec::new();
        let mut section = String::new();
        for (line, fields) in self.fields(text, true) {
            let mut cells: Vec<String> = fields.iter().map(|field| field.trim().to_owned()).collect();
            if self == Self::Spaces {
                cells.retain(|cell| !cell.is_empty());
            }
            let spaced = fields.iter().skip(1).all(|field| field.starts_with(' '));
            let record = Record { line, cells, section: section.clone(), spaced };
            let is_comment = record.cell(0).starts_with("# ") || self == Self::Spaces && record.cell(0) == "#";
            if is_comment || line == 1 && record.cell(0).starts_with("sep=") {
                comments.push(line);
            } else if wanted.columns.contains(&Column::SECTION)
                && record.cell(0).starts_with(':')
                && record.filled() < 3
            {
                section = record.cells.join(" ")[1..].trim().to_owned();
            } else if record.filled() > 0 {
                records.push(record);
            }
        }
        (records, comments)
    }

    /// The line and the fields of each row.
    fn fields(self, text: &str, quoting: bool) -> Vec<(u64, csv::StringRecord)> {
        let mut reader = self.reader(text.as_bytes(), quoting);
        let mut rows = Vec::new();
        let mut fields = csv::StringRecord::new();
        let mut start = reader.position().clone();
        // Flexible records of valid text in memory cannot fail.
        while reader.read_record(&mut fields).unwrap_or(false) {
            let source = &text[start.byte() as usize..reader.position().byte() as usize];
            // Lists and published tables hold bare quotation marks, which would swallow the lines after them.
            let may_span_lines = self.is_csv()
                && !fields[0].starts_with(char::from(self as u8))
                && source.matches('"').count().is_multiple_of(2);
            if quoting && !may_span_lines && fields.as_slice().contains(['\n', '\t']) {
                return self.fields(text, false);
            }
            let empty_lines = source.len() - source.trim_start_matches('\n').len();
            rows.push((start.line() + empty_lines as u64, fields.clone()));
            start = reader.position().clone();
        }
        rows
    }

    /// Whether the cells of `record` may stand in other columns than those of the `first`.
    pub(super) fn is_ragged(self, record: &Record, first: &Record) -> bool {
        // Among spaces, nothing shows which cell of a short row is the missing one.
        self == Self::Spaces && record.cells.len() < first.cells.len()
            || record.cells.iter().skip(first.cells.len()).any(|cell| !cell.is_empty())
    }
}
