//! One input: finds out what it is, and opens it with the reader of its format.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};
use serde::Serialize;

use super::decode::{Remedy, TextReader};
use super::formats::{self, Boundary, Extract, Reader, Scanner, detect};
use super::plain::{PlainText, whole_lines};
use super::walk::{self, Input, LeftOut};
use super::{Format, Piece, ReadOptions, archive, bytes};
use crate::error::At;
use crate::{Error, Result};

/// About the most text in a piece.
pub(super) const PIECE: usize = 1 << 20;
/// How much of a file's start is searched for signs that it is not text, in bytes.
const HEAD: usize = 48 << 10;
/// How much of its text decides its format.
const SAMPLE: usize = 16 << 10;

/// How a file was read.
#[derive(Clone, Debug, Default, Serialize)]
pub struct FileRead {
    /// The file, or `standard input`. A file in an archive is named as if the archive were a folder.
    #[serde(serialize_with = "walk::lossy")]
    pub path: PathBuf,
    /// Its format or, for plain text, its layout.
    pub format: Format,
    /// The column or field that held the text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text_column: Option<String>,
    /// The code and the role of each speaker in a transcript, chosen or not.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub speakers: BTreeMap<String, String>,
    /// The lines of Project Gutenberg's header and licence that were removed.
    pub gutenberg_lines: u64,
    /// Whether it was read in a legacy encoding, as asked, although it starts as UTF-8 that is not ASCII.
    pub looks_like_utf8: bool,
}

/// What an input turns out to be.
pub(super) enum Opened {
    Text(Box<OpenText>),
    Archive { members: Vec<Input>, left_out: Vec<LeftOut> },
    Stray(LeftOut),
}

/// An open file of text.
pub(super) struct OpenText {
    file: FileRead,
    content: Content,
}

enum Content {
    Plain(PlainText),
    Structured(Structured),
}

/// A file whose text a [`Reader`] has to find.
struct Structured {
    path: Arc<Path>,
    /// `None` at the end of the file, so that small files hold no descriptor while they wait.
    reader: Option<Box<dyn Reader>>,
    extract: Extract,
}

impl Structured {
    /// Reads on until there is a piece's worth of whole passages.
    fn fill(&mut self, file: &mut FileRead) -> Result<()> {
        while let Some(reader) = &mut self.reader
            && self.extract.ended_length() < PIECE
        {
            if !reader.read(&mut self.extract)? {
                self.extract.end(Boundary::Record);
                reader.report(file);
                self.reader = None;
            }
            if let Some((line, limit)) = self.extract.overflow() {
                let cause = format!("a paragraph or a sentence is longer than the limit of {limit} MiB");
                return Err(Error::line(&self.path, line, cause));
            }
        }
        Ok(())
    }

    fn next_piece(&mut self, file: &mut FileRead) -> Result<Option<Piece>> {
        self.fill(file)?;
        let (text, passages) = self.extract.take_ended();
        let Some(first) = passages.first() else { return Ok(None) };
        let piece = Piece::new(self.path.clone(), first.line, file.format, text);
        Ok(Some(Piece { passages, ..piece }))
    }
}

/// The start of a file as text with LF line ends, to tell its format by. Invalid bytes are reported later.
fn sample_of(head: &[u8], encoding: &'static Encoding) -> String {
    let (text, ..) = encoding.decode(&head[..head.len().min(SAMPLE + 8)]);
    let text = if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text };
    let is_cut = head.len() > SAMPLE + 8;
    whole_lines(&text, 0, text.len().saturating_sub(usize::from(is_cut))).to_string()
}

/// Whether `head` has characters beyond ASCII, and is UTF-8 but for a last one that may be cut short.
fn starts_as_utf8(head: &[u8]) -> bool {
    let valid = str::from_utf8(head).map_or_else(|fault| fault.valid_up_to(), str::len);
    head.len() - valid < 4 && !head[..valid].is_ascii()
}

/// A file that is `kind`, and not text: left out if it was found in a folder, and refused if it was named.
fn not_text(input: &Input, kind: &str) -> Result<Opened> {
    let name = bytes::name_of(&input.path);
    if input.named {
        return Err(Error::file(name, format!("this is {kind}, not text; unpack it or convert it to plain text")));
    }
    Ok(Opened::Stray(LeftOut::new(name, kind)))
}

/// Reads the start of `input`, which is all of a small file.
pub(super) fn open(input: &Input, options: &ReadOptions) -> Result<Opened> {
    let name = bytes::name_of(&input.path);
    let (head, bytes) = input.bytes().and_then(|bytes| bytes::peek(bytes, HEAD)).at(name)?;
    if let Some(kind) = archive::kind_of(&head) {
        return match archive::open(input, kind, bytes)? {
            Some((members, left_out)) => Ok(Opened::Archive { members, left_out }),
            None => not_text(input, "an Office document or an e-book"),
        };
    }
    let is_wide = Encoding::for_bom(&head).is_some() || !options.encoding.is_ascii_compatible();
    // A file that claims to be text is not dropped for a NUL byte: decoding it says what is wrong.
    let extension = walk::extension(name);
    let claims_text = input.named || extension == "txt" || detect::by_extension(&extension).is_some();
    let is_binary = !is_wide && !claims_text && head.contains(&0);
    if let Some(kind) = walk::known_format(&head).or(is_binary.then_some("binary")) {
        return not_text(input, kind);
    }

    let sample = sample_of(&head, options.encoding);
    if !input.named
        && let Some(reason) = detect::stray(name, &sample, options)
    {
        return Ok(Opened::Stray(LeftOut::new(name, reason)));
    }
    let format = detect::format_of(name, &sample, options).map_err(|cause| Error::file(name, cause))?;
    let mut encoding = options.encoding;
    // A file that was converted to UTF-8 often still declares what it was before.
    if matches!(format, Format::Xml | Format::Html) && encoding == UTF_8 && !starts_as_utf8(&head) {
        encoding = detect::declared_encoding(&sample).unwrap_or(UTF_8);
    }
    let looks_like_utf8 = !is_wide && encoding != UTF_8 && starts_as_utf8(&head);
    let mut file = FileRead { path: name.into(), format, looks_like_utf8, ..FileRead::default() };
    let path: Arc<Path> = name.into();
    let text = TextReader::new(name, bytes, encoding, Remedy::NameTheEncoding);
    let content = if formats::has_reader(format) {
        let reader = formats::reader(format, Scanner::new(path.clone(), text), &sample, options)?;
        let mut structured = Structured { path, reader: Some(reader), extract: Extract::new(options.facts) };
        structured.fill(&mut file)?;
        Content::Structured(structured)
    } else {
        Content::Plain(PlainText::open(path, text, format, options)?)
    };
    Ok(Opened::Text(Box::new(OpenText { file, content })))
}

impl OpenText {
    /// The text that has been read and not yet handed out.
    pub fn text_ahead(&self) -> &str {
        match &self.content {
            Content::Plain(plain) => plain.text_ahead(),
            Content::Structured(structured) => structured.extract.text(),
        }
    }

    /// The next piece, or `None` at the end of the file.
    pub fn next_piece(&mut self) -> Result<Option<Piece>> {
        match &mut self.content {
            Content::Plain(plain) => plain.next_piece(),
            Content::Structured(structured) => structured.next_piece(&mut self.file),
        }
    }

    /// How the file was read, once it has ended.
    pub fn into_report(mut self) -> FileRead {
        if let Content::Plain(plain) = &self.content {
            plain.report(&mut self.file);
        }
        self.file
    }
}
