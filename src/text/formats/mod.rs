//! The formats in which text lies among other things: tables, markup, transcripts and subtitles.
//!
//! Each has a [`Reader`], which takes lines or bytes from a [`Scanner`] and adds the bare text to an [`Extract`]. A new
//! format needs a file here, a variant of [`Format`], an arm in [`reader`], and its signs in `detect.rs`.

mod chat;
mod coca;
pub(super) mod detect;
mod extract;
mod html;
mod jsonl;
mod markup;
mod scanner;
mod subtitles;
mod table;
mod tokens;
mod vertical;
mod wiki;
mod xml;

pub use extract::Record;
pub(super) use extract::{Boundary, Extract, Passage};
pub(super) use scanner::Scanner;

use super::{FileRead, Format, ReadOptions};
use crate::Result;

/// The most bytes in a line, a row, a tag or a paragraph. A whole book may be one field of a record.
const MAX_RECORD: usize = 32 << 20;

/// Finds the text in one file, a small step at a time, so that memory does not grow with the file.
pub(super) trait Reader: Send {
    /// Reads the next line, row or tag, and adds its text to `out`. Returns false at the end of the file.
    fn read(&mut self, out: &mut Extract) -> Result<bool>;

    /// Adds to the summary what the reader found out about its file.
    fn report(&self, _file: &mut FileRead) {}
}

/// Whether `format` has a [`Reader`]. The others are cut into pieces as they stand.
pub(super) fn has_reader(format: Format) -> bool {
    !matches!(format, Format::Text | Format::Conllu)
}

/// The reader of `format`. `sample` is the start of the file.
pub(super) fn reader(format: Format, input: Scanner, sample: &str, options: &ReadOptions) -> Result<Box<dyn Reader>> {
    Ok(match format {
        Format::Chat => Box::new(chat::Chat::new(input, options)),
        Format::Srt | Format::Vtt => Box::new(subtitles::Subtitles::new(input, format, sample, options)),
        Format::Xml => Box::new(xml::Xml::new(input, options)),
        Format::Html => Box::new(html::Html::new(input, options)),
        Format::Wiki => Box::new(wiki::Wiki::new(input, options)),
        Format::Jsonl => Box::new(jsonl::JsonLines::new(input, options)),
        Format::Csv | Format::Tsv => Box::new(table::Delimited::new(input, format, sample, options)?),
        Format::Vertical => Box::new(vertical::Vertical::new(input, sample, options)?),
        Format::Coca => Box::new(coca::Coca::new(input, options)),
        _ => return Err(input.fault(format!("\"{format}\" is a layout of plain text, not a format to ask for"))),
    })
}
