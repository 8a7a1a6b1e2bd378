//! CSV and TSV: one column is the text, and the others are facts about it.
//!
//! The parser is fed a line at a time. That keeps line numbers and the limit on a row, and shows a quotation mark that
//! is never closed, which would otherwise swallow the rows after it.

use std::borrow::Cow;
use std::cmp::Reverse;

use csv_core::ReadRecordResult;

use super::markup::without_html;
use super::{Extract, MAX_RECORD, Reader, Record, Scanner};
use crate::Result;
use crate::error::Setting;
use crate::text::{FileRead, Format, ReadOptions};

pub const DELIMITERS: [u8; 4] = [b',', b'\t', b';', b'|'];
/// How R, pandas and spreadsheets write a cell that has no value.
const MISSING: [&str; 3] = ["NA", "NaN", "#N/A"];

pub struct Row {
    line: u64,
    pub cells: Vec<String>,
}

impl Row {
    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }
}

/// The first rows of `sample`.
pub fn rows_of(sample: &str, delimiter: u8) -> Vec<Row> {
    let reader =
        csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(sample.as_bytes());
    let mut rows = Vec::new();
    for record in reader.into_records().take(50).flatten() {
        // The position is that of any blank lines before the row.
        let position = record.position().expect("a row that was read has a position");
        let blank_lines = sample.bytes().skip(position.byte() as usize).take_while(|&byte| byte == b'\n').count();
        let cells = record.iter().map(|cell| cell.trim().to_string()).collect();
        rows.push(Row { line: position.line() + blank_lines as u64, cells });
    }
    rows
}

/// A table's columns.
pub struct Heading {
    delimiter: u8,
    names: Vec<String>,
    /// The line of the names, or 0 if the columns are known by their numbers.
    line: u64,
    text: usize,
}

/// The first row with several cells, or else the first row: a title may stand above a table.
fn first_full_row(rows: &[Row]) -> Option<&Row> {
    rows.iter().find(|row| row.filled() > 1).or(rows.first())
}

impl Heading {
    /// The row that has the heading `wanted`, if it is the first full one, or is fuller and follows soon after: a title
    /// may hold a delimiter too, or name groups of columns.
    fn by_name(rows: &[Row], delimiter: u8, wanted: &str) -> Option<Self> {
        let first = first_full_row(rows)?;
        let may_be_heading =
            |row: &&Row| row.line <= first.line || row.line <= first.line + 4 && row.filled() > first.filled();
        rows.iter().filter(may_be_heading).find_map(|row| {
            let text = row.cells.iter().position(|name| name.to_lowercase() == wanted.to_lowercase())?;
            Some(Self { delimiter, names: row.cells.clone(), line: row.line, text })
        })
    }

    /// Finds the column that `wanted` names, or else numbers in a table with no headings. Fails with the cause.
    pub fn find(sample: &str, format: Format, wanted: &str) -> Result<Self, String> {
        let mut readings = DELIMITERS.map(|delimiter| (delimiter, rows_of(sample, delimiter)));
        // Of readings that fit equally well, the first is taken.
        if format == Format::Tsv {
            readings.sort_by_key(|&(delimiter, _)| delimiter != b'\t');
        }
        let number = wanted.parse::<usize>().ok();
        let named = readings.iter().filter_map(|(delimiter, rows)| Self::by_name(rows, *delimiter, wanted));
        if let Some(heading) = named.min_by_key(|heading| heading.line).filter(|_| number.is_none()) {
            let mut later = heading.names.iter().skip(heading.text + 1);
            if later.any(|name| name.eq_ignore_ascii_case(wanted)) {
                return Err(format!("two columns are headed \"{wanted}\"; rename one"));
            }
            return Ok(heading);
        }

        // With no heading to go by, the delimiter is the one that gives most rows the same number of cells.
        let agreement = |(delimiter, rows): &&(u8, Vec<Row>)| {
            let width = first_full_row(rows).map_or(0, |row| row.cells.len());
            let alike = rows.iter().filter(|row| width > 1 && row.cells.len() == width).count();
            Reverse((format == Format::Tsv && *delimiter == b'\t' && width > 1, alike))
        };
        let (delimiter, rows) = readings.iter().min_by_key(agreement).expect("there are delimiters");
        let first = first_full_row(rows).map_or(&[][..], |row| &row.cells);
        if let Some(number) = number.filter(|number| (1..=first.len()).contains(number)) {
            let names = (1..=first.len()).map(|number| number.to_string()).collect();
            return Ok(Self { delimiter: *delimiter, names, line: 0, text: number - 1 });
        }
        let names = first.iter().take(40).map(|name| format!("\"{name:.40}\"")).collect::<Vec<_>>().join(", ");
        let remedy = format!("give {} the text's heading or, if there are none, its number", Setting("text_column"));
        Err(format!("no column \"{wanted}\" among {names}; {remedy}"))
    }
}

pub struct Delimited {
    input: Scanner,
    heading: Heading,
    layout: Format,
    parser: csv_core::Reader,
    /// The cells of a row that needs the parser, one after the other, and where each ends.
    cells: Vec<u8>,
    ends: Vec<usize>,
}

/// Whether `line`, which starts inside a quoted cell, leaves it open or closes it at the cell's end.
fn continues_cell(line: &str, delimiter: u8) -> bool {
    let line = line.replace("\"\"", "");
    line.split_once('"').is_none_or(|(_, after)| after.bytes().next().is_none_or(|next| next == delimiter))
}

/// A cell of a TSV line without the quotation marks that a spreadsheet or pandas put around it.
fn unquoted(cell: &str) -> Cow<'_, str> {
    match cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) if !inner.replace("\"\"", "").contains('"') => inner.replace("\"\"", "\"").into(),
        _ => cell.into(),
    }
}

impl Delimited {
    pub fn new(input: Scanner, format: Format, sample: &str, options: &ReadOptions) -> Result<Self> {
        let heading = Heading::find(sample, format, options.text_column()).map_err(|cause| input.fault(cause))?;
        let parser = csv_core::ReaderBuilder::new().delimiter(heading.delimiter).build();
        // There is room for more cells than there should be, since spreadsheets add empty ones.
        let ends = vec![0; heading.names.len() + 1024];
        Ok(Self { input, heading, layout: options.layout_of_records(), parser, cells: Vec::new(), ends })
    }

    /// Whether the current line can be split at its delimiters. Many TSV files take quotation marks for mere text, so
    /// there a line is a row if it and the next have all their tabs.
    fn is_plain_row(&self) -> bool {
        let line = self.input.line();
        let is_whole = |line: &str| line.bytes().filter(|&byte| byte == b'\t').count() + 1 == self.heading.names.len();
        let next_is_whole = || self.input.upcoming().lines().find(|next| !next.is_empty()).is_none_or(is_whole);
        !line.contains('"') || self.heading.delimiter == b'\t' && is_whole(line) && next_is_whole()
    }

    /// Parses the row that starts on the current line into `cells`, and returns their number.
    fn parse_quoted_row(&mut self) -> Result<usize> {
        let first_line = self.input.number();
        let mut length = 0;
        let mut count = 0;
        loop {
            let line = self.input.line().as_bytes();
            self.cells.resize(length + line.len() + 2, 0);
            for bytes in [line, b"\n"].into_iter().filter(|bytes| !bytes.is_empty()) {
                let (result, _, written, ended) =
                    self.parser.read_record(bytes, &mut self.cells[length..], &mut self.ends[count..]);
                length += written;
                count += ended;
                match result {
                    ReadRecordResult::InputEmpty => {}
                    ReadRecordResult::Record => return Ok(count),
                    _ => return Err(self.input.fault_at(first_line, "this row has far more cells than the table")),
                }
            }
            if length > MAX_RECORD {
                return Err(self.input.too_long(&format!("the row that starts on line {first_line}")));
            } else if !self.input.next_line()? || !continues_cell(self.input.line(), self.heading.delimiter) {
                let cause = "a cell opens with a quotation mark that is never closed; quote the whole cell, and double \
                    the marks inside it";
                return Err(self.input.fault_at(first_line, cause));
            }
        }
    }

    fn add_row(&self, cells: &[impl AsRef<str>], line: u64, out: &mut Extract) -> Result<()> {
        let names = &self.heading.names;
        let cells = || cells.iter().map(|cell| cell.as_ref().trim());
        // Files that were joined repeat their headings.
        if cells().all(str::is_empty) || cells().eq(names) && self.heading.line > 0 {
            return Ok(());
        }
        let count = cells().count();
        if count < names.len() || cells().skip(names.len()).any(|extra| !extra.is_empty()) {
            let cause = format!("this row has {count} cells, and the table has {} columns", names.len());
            let advice = "quote text that holds a delimiter or a line break";
            return Err(self.input.fault_at(line, format!("{cause}; {advice}")));
        }
        let named = names.iter().map(String::as_str).zip(cells()).enumerate();
        let others = named.filter(|(column, _)| *column != self.heading.text).map(|(_, fact)| fact);
        out.start_record(|| Record::document(line, others));
        let text = cells().nth(self.heading.text).filter(|text| !MISSING.contains(text));
        out.push(&without_html(text.unwrap_or_default()), line, self.layout);
        Ok(())
    }
}

impl Reader for Delimited {
    fn read(&mut self, out: &mut Extract) -> Result<bool> {
        if !self.input.next_line()? {
            return Ok(false);
        }
        let line = self.input.number();
        if line < self.heading.line {
            return Ok(true);
        }
        if self.is_plain_row() {
            let cells = self.input.line().splitn(self.ends.len(), char::from(self.heading.delimiter));
            self.add_row(&cells.map(unquoted).collect::<Vec<_>>(), line, out)?;
        } else {
            let count = self.parse_quoted_row()?;
            let row = str::from_utf8(&self.cells[..self.ends[count - 1]]).expect("only ASCII marks were removed");
            let starts = [0].into_iter().chain(self.ends.iter().copied());
            let cells: Vec<&str> = starts.zip(&self.ends[..count]).map(|(start, &end)| &row[start..end]).collect();
            self.add_row(&cells, line, out)?;
        }
        Ok(true)
    }

    fn report(&self, file: &mut FileRead) {
        file.text_column = Some(self.heading.names[self.heading.text].clone());
    }
}
