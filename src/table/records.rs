//! Cuts text into records of cells, at a given separator.

use super::is_number;

/// A row that is not empty: a title, the headings or data.
#[derive(Clone, Debug)]
pub struct Record {
    pub line: u64,
    pub cells: Vec<String>,
    /// The name in the last line such as `: family` above it.
    pub section: String,
    /// Whether a space follows every separator, as it does in prose.
    pub is_spaced: bool,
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

/// Whether a file with this separator is CSV, where words are guarded and a quoted cell may span lines.
pub fn is_csv(separator: u8) -> bool {
    separator == b',' || separator == b';'
}

/// A reader of `text` that takes rows of any width.
pub fn reader(text: &str, separator: u8, quoting: bool) -> csv::Reader<&[u8]> {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(separator).quoting(quoting).from_reader(text.as_bytes())
}

/// The records of `text`. A space as the separator stands for any run of spaces and tabs.
pub fn cut(text: &str, separator: u8, quoting: bool) -> Vec<Record> {
    let text = if separator == b' ' { &text.replace('\t', " ") } else { text };
    let mut reader = reader(text, separator, quoting);
    let mut records = Vec::new();
    let mut fields = csv::StringRecord::new();
    let mut start = reader.position().clone();
    // Flexible records of valid text in memory cannot fail.
    while reader.read_record(&mut fields).unwrap_or(false) {
        let source = &text[start.byte() as usize..reader.position().byte() as usize];
        // Lists and published tables hold bare quotation marks, which would swallow the lines after them.
        let is_well_quoted = source.matches('"').count().is_multiple_of(2) && !fields[0].starts_with(separator as char);
        if quoting && fields.as_slice().contains(['\n', '\t']) && !(is_csv(separator) && is_well_quoted) {
            return cut(text, separator, false);
        }
        let empty_lines = source.len() - source.trim_start_matches('\n').len();
        let cells = fields.iter().map(str::trim).filter(|cell| separator != b' ' || !cell.is_empty());
        records.push(Record {
            line: start.line() + empty_lines as u64,
            cells: cells.map(String::from).collect(),
            section: String::new(),
            is_spaced: fields.iter().skip(1).all(|field| field.starts_with(' ')),
        });
        start = reader.position().clone();
    }
    records.retain(|record| record.filled() > 0);
    records
}
