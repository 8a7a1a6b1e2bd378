//! Text to records of cells.

use super::columns::Wanted;
use super::is_number;

/// How many bytes at the start of a file show its separator.
const HEAD: usize = 1 << 16;

/// What divides the cells of a row. A plain list is a table of tabs with one column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separator {
    Tab,
    Semicolon,
    Comma,
    Spaces,
}

/// A row that is not empty: a title, the headings or data.
#[derive(Clone, Debug)]
pub struct Record {
    pub line: u64,
    pub cells: Vec<String>,
    /// The name in the last line such as `: family` above it.
    pub section: String,
    /// Whether a space follows every separator, as it does in prose.
    spaced: bool,
}

impl Record {
    pub fn cell(&self, place: usize) -> &str {
        self.cells.get(place).map_or("", String::as_str)
    }

    /// How many cells are not empty.
    pub fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }
}

impl Separator {
    /// A comma may be a decimal mark among semicolons, and a space part of a cell, so those are tried later.
    pub const ALL: [Self; 4] = [Self::Tab, Self::Semicolon, Self::Comma, Self::Spaces];

    /// The separator that shows the wanted headings, or else the first that divides most rows.
    pub(super) fn of(text: &str, wanted: &Wanted) -> Self {
        let head = &text[..text.floor_char_boundary(HEAD)];
        let mut dividing = None;
        for separator in Self::ALL {
            let (records, _) = separator.cut(head, wanted.has_sections());
            let is_divided = |record: &&Record| match separator {
                // `white rabbit` is one entry of a list, but `rabbit 12` has a count.
                Self::Spaces if wanted.required == 1 => !wanted.is_prose() && is_number(record.cell(1)),
                Self::Semicolon | Self::Comma if wanted.is_prose() => !record.spaced,
                _ => record.cells.len() >= wanted.required.max(2),
            };
            let body = &records[wanted.titles(&records)..];
            let divides = 2 * body.iter().filter(is_divided).count() > body.len();
            let may_be_phrase = separator == Self::Spaces && wanted.required == 1 && !divides;
            if wanted.heading_row(&records).is_some() && !may_be_phrase {
                return separator;
            }
            dividing = dividing.or(divides.then_some(separator));
        }
        dividing.unwrap_or(Self::Tab)
    }

    /// A reader of cells that takes rows of any width.
    pub fn reader(self) -> csv::ReaderBuilder {
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(match self {
            Self::Tab => b'\t',
            Self::Semicolon => b';',
            Self::Comma => b',',
            Self::Spaces => b' ',
        });
        builder
    }

    /// The records of `text`, and the lines of its comments. With `sections`, a line `: name` names what follows.
    pub(super) fn cut(self, text: &str, sections: bool) -> (Vec<Record>, Vec<u64>) {
        let text = if self == Self::Spaces { &text.replace('\t', " ") } else { text };
        let mut records = Vec::new();
        let mut comments = Vec::new();
        let mut section = String::new();
        for (line, source, fields) in self.fields(text, true) {
            let mut cells: Vec<String> = fields.iter().map(|field| field.trim().to_owned()).collect();
            if self == Self::Spaces {
                cells.retain(|cell| !cell.is_empty());
            }
            let spaced = fields.iter().skip(1).all(|field| field.starts_with(' '));
            let record = Record { line, cells, section: section.clone(), spaced };
            let source = source.trim_start_matches('"');
            if source.starts_with("# ") || source.starts_with("sep=") {
                comments.push(line);
            } else if sections && record.cell(0).starts_with(':') && record.filled() < 3 {
                section = record.cells.join(" ")[1..].trim().to_owned();
            } else if record.filled() > 0 && !source.chars().all(|c| matches!(c, ',' | ';' | '\n')) {
                records.push(record);
            }
        }
        (records, comments)
    }

    /// The line, the text and the fields of each row.
    fn fields(self, text: &str, quoting: bool) -> Vec<(u64, &str, csv::StringRecord)> {
        let mut reader = self.reader().quoting(quoting).from_reader(text.as_bytes());
        let mut rows = Vec::new();
        let mut fields = csv::StringRecord::new();
        let mut start = reader.position().clone();
        // Flexible records of valid text in memory cannot fail.
        while reader.read_record(&mut fields).unwrap_or(false) {
            let with_empty_lines = &text[start.byte() as usize..reader.position().byte() as usize];
            let source = with_empty_lines.trim_start_matches('\n');
            // Lists and published tables hold bare quotation marks, which would swallow the lines after them.
            let is_csv = matches!(self, Self::Comma | Self::Semicolon) && source.matches('"').count().is_multiple_of(2);
            if quoting && !is_csv && fields.as_slice().contains(['\n', '\t']) {
                return self.fields(text, false);
            }
            rows.push((start.line() + (with_empty_lines.len() - source.len()) as u64, source, fields.clone()));
            start = reader.position().clone();
        }
        rows
    }

    /// Refuses a record whose cells may stand in other columns than those of the `first`.
    pub(super) fn check_width(self, record: &Record, first: &Record, by_number: bool) -> Result<(), String> {
        let width = first.cells.len();
        // Among spaces, nothing shows which cell of a short row is the missing one.
        let is_short = self == Self::Spaces && record.cells.len() < width;
        let is_long = record.cells.iter().skip(width).any(|cell| !cell.is_empty());
        if (is_short || is_long) && !by_number {
            let advice = "give every row the same columns, and quote a cell that holds the separator";
            return Err(format!(
                "this row has {} cells, but line {} has {width}; {advice}",
                record.cells.len(),
                first.line
            ));
        }
        Ok(())
    }
}
