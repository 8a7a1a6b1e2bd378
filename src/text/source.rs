//! One open file: finds its format, and cuts its text into pieces.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};
use serde::Serialize;

use super::decode::{NAME_THE_ENCODING, TextReader, count_lines, single_spaced};
use super::walk::{self, Input, LeftOut};
use super::{Format, Piece, ReadOptions, Sentences, bytes, conllu, gutenberg, indexed, layout, prose};
use crate::error::At;
use crate::{Error, Result};

/// The most text in a piece that is not its file's last.
pub(super) const PIECE: usize = 1 << 20;
/// Text is held back until every Gutenberg marker that could claim it has been seen.
const HELD_BACK: usize = 3 * gutenberg::REACH;
/// How much of a file decides its format. Front matter alone must not.
const SAMPLE: usize = 48 << 10;

/// How a file was read.
#[derive(Clone, Debug, Serialize)]
pub struct FileRead {
    /// The file, or `standard input`.
    #[serde(serialize_with = "walk::lossy")]
    pub path: PathBuf,
    /// How it marks its sentences.
    pub format: Format,
    /// The lines of Project Gutenberg's header and licence that were removed.
    pub gutenberg_lines: u64,
    /// Whether it was read in a legacy encoding, as asked, although it starts as UTF-8 that is not ASCII.
    pub looks_like_utf8: bool,
}

pub(super) struct Source {
    path: Arc<Path>,
    format: Format,
    word_list: Arc<[String]>,
    /// `None` once all the text is in `text`, so that small files hold no descriptor while they wait.
    reader: Option<TextReader>,
    /// Text that has not been handed out, and its first line.
    text: String,
    line: u64,
    double_spaced: bool,
    gutenberg_lines: u64,
    looks_like_utf8: bool,
}

impl Source {
    /// Reads the start of `input`. A file in a folder that is not text is left out.
    pub fn open(input: &Input, options: &ReadOptions, word_list: &Arc<[String]>) -> Result<Result<Self, LeftOut>> {
        let name = bytes::name_of(&input.path);
        let (head, bytes) = bytes::unpack(&input.path).and_then(|bytes| bytes::peek(bytes, SAMPLE)).at(name)?;
        let extension = walk::extension(name);
        let wide = Encoding::for_bom(&head).is_some() || !options.encoding.is_ascii_compatible();
        // A file that claims to be text is not dropped for a NUL byte: decoding it says what is wrong.
        let claims_text = input.named || extension == "txt" || extension == "conllu";
        match walk::known_format(&head).or((!wide && !claims_text && head.contains(&0)).then_some("binary")) {
            Some(kind) if input.named => {
                return Err(Error::file(
                    name,
                    format!("this is {kind}, not text; unpack it or convert it to plain text"),
                ));
            }
            Some(reason) => return Ok(Err(LeftOut { path: name.into(), reason })),
            None => {}
        }
        let mut source = Self {
            path: name.into(),
            format: Format::Lines,
            word_list: word_list.clone(),
            reader: Some(TextReader::new(name, bytes, options.encoding, NAME_THE_ENCODING)),
            text: String::new(),
            line: 1,
            double_spaced: false,
            gutenberg_lines: 0,
            looks_like_utf8: !wide && options.encoding != UTF_8 && starts_as_utf8(&head),
        };
        source.fill(true)?;
        source.format = source.find_format(options, &extension)?;
        Ok(Ok(source))
    }

    fn fill(&mut self, starts_file: bool) -> Result<()> {
        if let Some(reader) = &mut self.reader {
            reader.fill(&mut self.text, PIECE + HELD_BACK)?;
            self.double_spaced |= starts_file && layout::is_double_spaced(&sample(&self.text));
            if self.double_spaced {
                self.text = single_spaced(&self.text);
            }
            self.gutenberg_lines += gutenberg::strip(&mut self.text, starts_file, reader.ended());
            if reader.ended() {
                self.reader = None;
            } else if self.text.len() < PIECE + HELD_BACK {
                return self.fill(false);
            }
        }
        Ok(())
    }

    fn find_format(&self, options: &ReadOptions, extension: &str) -> Result<Format> {
        let text = self.text.trim_start();
        let start = whole_lines(text, 0, SAMPLE / 3);
        if options.word_list.is_some() {
            let lengths = options.lengths.unwrap_or_else(|| indexed::has_lengths(start));
            return Ok(if lengths { Format::LengthsAndIndices } else { Format::Indices });
        } else if extension == "conllu" || conllu::looks_like(start) {
            return Ok(Format::Conllu);
        }
        let sample = sample(text);
        match options.sentences {
            Sentences::Lines => Ok(Format::Lines),
            Sentences::Prose => Ok(layout::of_prose(&sample)),
            Sentences::Auto if indexed::looks_indexed(start) => Err(Error::file(
                &self.path,
                "it holds only numbers; if they are indices, name their --word-list, and if they are the words, say --sentences lines",
            )),
            Sentences::Auto => Ok(layout::of_text(&sample)),
        }
    }

    /// The next piece, or `None` at the end of the file.
    pub fn next_piece(&mut self) -> Result<Option<Piece>> {
        if self.text.len() < PIECE + HELD_BACK {
            self.fill(false)?;
        }
        let (end, continues) = if self.reader.is_none() { (self.text.len(), false) } else { self.cut()? };
        let rest = self.text.split_off(end);
        let text = std::mem::replace(&mut self.text, rest);
        let first_line = self.line;
        self.line += count_lines(&text);
        let (path, word_list) = (self.path.clone(), self.word_list.clone());
        Ok((end > 0).then_some(Piece { path, first_line, format: self.format, text, continues, word_list }))
    }

    /// Where the next piece ends, and whether that is inside a sentence.
    fn cut(&self) -> Result<(usize, bool)> {
        let near = &self.text[..self.text.floor_char_boundary(PIECE)];
        let mut line_ends = memchr::memrchr_iter(b'\n', near.as_bytes()).map(|at| at + 1);
        let before_blank = |end: &usize| prose::starts_blank(&self.text[*end..]);
        let boundary = match self.format {
            Format::Prose | Format::Paragraphs => line_ends.find(before_blank).or_else(|| self.last_sentence_end()),
            Format::Conllu => line_ends.find(before_blank),
            _ => line_ends.next(),
        };
        let refuse =
            |what| Err(Error::line(&self.path, self.line, format!("{what} is longer than the limit of 1 MiB")));
        if let Some(end) = boundary {
            return Ok((end, false));
        } else if matches!(self.format, Format::Conllu | Format::LengthsAndIndices) {
            return refuse("a sentence");
        }
        // Between two bare words, no sentence could have ended.
        let word_starts = near.rmatch_indices(char::is_whitespace).map(|(at, space)| at + space.len());
        let bare = |&at: &usize| {
            near[at..].starts_with(char::is_alphanumeric) && near[..at].trim_end().ends_with(char::is_alphanumeric)
        };
        match word_starts.clone().find(bare).or(word_starts.clone().next()) {
            Some(end) => Ok((end, true)),
            None => refuse("a word, or a stretch of text with no white space,"),
        }
    }

    fn last_sentence_end(&self) -> Option<usize> {
        let after = |&end: &usize| {
            let rest = self.text[end..].trim_start();
            (!rest.is_empty()).then(|| self.text.len() - rest.len() + self.format.sentence_length(rest))
        };
        std::iter::successors(after(&0), after).take_while(|&end| end <= PIECE).last()
    }

    pub fn report(&self) -> FileRead {
        FileRead {
            path: self.path.to_path_buf(),
            format: self.format,
            gutenberg_lines: self.gutenberg_lines,
            looks_like_utf8: self.looks_like_utf8,
        }
    }
}

/// Whether `head` has characters beyond ASCII, and is UTF-8 but for a last one that may be cut short.
fn starts_as_utf8(head: &[u8]) -> bool {
    let valid = str::from_utf8(head).map_or_else(|fault| fault.valid_up_to(), str::len);
    head.len() - valid < 4 && !head[..valid].is_ascii()
}

/// All of a short `text`, or three stretches of a long one.
fn sample(text: &str) -> String {
    match text.len() {
        length if length <= SAMPLE => text.to_string(),
        length => [0, length / 3, length / 3 * 2].map(|at| whole_lines(text, at, SAMPLE / 3)).join("\n"),
    }
}

/// About `length` bytes of `text` from `at`, as whole lines where it has line breaks.
fn whole_lines(text: &str, at: usize, length: usize) -> &str {
    let mut part = &text[text.floor_char_boundary(at)..text.floor_char_boundary(at + length)];
    if at + length < text.len() {
        part = part.rsplit_once('\n').map_or(part, |(whole, _)| whole);
    }
    if at > 0 { part.split_once('\n').map_or(part, |(_, whole)| whole) } else { part }
}
