//! Writes CSV in which words stay text, and TSV with bare words.
//!
//! A spreadsheet runs `=x` as a formula, and turns `007`, `1e5`, `true` and `mar1` into a number, a flag or a date.
//! Quotes do not stop it. A leading apostrophe does, so [`guard`] adds one to such words and [`unguard`] takes it off.
//!
//! ```
//! use hololex::table::{Cell, Dialect, unguard};
//!
//! let mut csv = Vec::new();
//! Dialect::Csv.write_row(&mut csv, [Cell::Text("=x"), Cell::Text("a,b"), Cell::Number(-0.5), Cell::Empty])?;
//! assert_eq!(csv, b"'=x,\"a,b\",-0.5,\n");
//! assert_eq!(unguard("'=x"), "=x");
//! # Ok::<(), std::io::Error>(())
//! ```

use std::borrow::Cow;
use std::io::{self, Write};

/// What a formula starts with.
const FORMULA: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// One cell of a row.
#[derive(Clone, Copy, Debug)]
pub enum Cell<'a> {
    /// A word, a sentence or a heading.
    Text(&'a str),
    /// A cell of the user's own table, which stays as it is unless a spreadsheet would run it.
    Carried(&'a str),
    /// A count.
    Count(u64),
    /// A measurement. One that is not finite leaves the cell empty.
    Number(f64),
    /// A value of a vector, in the fewest digits that give back its bits.
    Single(f32),
    /// A missing value.
    Empty,
}

/// Whether a spreadsheet would take `text` for a number, a date or a time: it has a digit, and no letters but
/// an exponent's, a month's or those of the clock.
fn is_numeral(text: &str) -> bool {
    let fits = |letters: &str| {
        matches!(letters, "" | "e" | "am" | "pm")
            || letters.len() >= 3 && MONTHS.iter().any(|month| month.starts_with(letters))
    };
    text.contains(|c: char| c.is_ascii_digit()) && text.to_lowercase().split(|c: char| !c.is_alphabetic()).all(fits)
}

/// Apostrophes are looked past, so that a word which already looks guarded is guarded again and comes back whole.
fn needs_guard(text: &str) -> bool {
    let text = text.trim_start_matches(|c: char| c == '\'' || c.is_whitespace());
    text.starts_with(FORMULA)
        || text.starts_with('#') && (text.ends_with(['!', '?']) || text.eq_ignore_ascii_case("#n/a"))
        || ["true", "false"].iter().any(|flag| text.eq_ignore_ascii_case(flag))
        || is_numeral(text)
}

/// `text`, after an apostrophe if a spreadsheet would otherwise make something else of it.
pub fn guard(text: &str) -> Cow<'_, str> {
    if needs_guard(text) { format!("'{text}").into() } else { text.into() }
}

/// The text that [`guard`] made `cell` from. Other apostrophes, as in `'tis`, stay.
pub fn unguard(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_guard(text)).unwrap_or(cell)
}

/// How rows are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Commas, and words that are guarded against spreadsheets.
    Csv,
    /// Tabs, and bare words, for R and pandas.
    Tsv,
}

impl Dialect {
    /// Writes one row and its line break.
    pub fn write_row<'a, W: Write + ?Sized>(
        self,
        out: &mut W,
        cells: impl IntoIterator<Item = Cell<'a>>,
    ) -> io::Result<()> {
        let mut digits = zmij::Buffer::new();
        for (column, cell) in cells.into_iter().enumerate() {
            if column > 0 {
                out.write_all(if self == Self::Csv { b"," } else { b"\t" })?;
            }
            match cell {
                Cell::Text(text) => self.write_text(out, text, true)?,
                Cell::Carried(text) => {
                    self.write_text(out, text, text.starts_with(FORMULA) && !super::is_number(text))?
                }
                Cell::Count(count) => write!(out, "{count}")?,
                Cell::Number(value) if value.is_finite() => out.write_all(digits.format_finite(value).as_bytes())?,
                Cell::Single(value) if value.is_finite() => out.write_all(digits.format_finite(value).as_bytes())?,
                Cell::Number(_) | Cell::Single(_) | Cell::Empty => {}
            }
        }
        out.write_all(b"\n")
    }

    fn write_text<W: Write + ?Sized>(self, out: &mut W, text: &str, guarded: bool) -> io::Result<()> {
        let needs_quotes = match self {
            // Spreadsheets also divide at semicolons, tabs or spaces, depending on their settings.
            Self::Csv => text.contains(|c: char| matches!(c, ',' | ';' | '"' | '\u{feff}') || c.is_whitespace()),
            Self::Tsv => text.contains(['"', '\t', '\n', '\r', '\u{feff}']) || text != text.trim(),
        };
        let text = if guarded && self == Self::Csv { guard(text) } else { text.into() };
        if needs_quotes { write!(out, "\"{}\"", text.replace('"', "\"\"")) } else { out.write_all(text.as_bytes()) }
    }
}
