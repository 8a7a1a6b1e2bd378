//! A stretch of one file that holds whole sentences, and can be processed apart from the rest.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use serde::Serialize;
use xxhash_rust::xxh3::Xxh3;

use super::decode::count_lines;
use super::formats::{Boundary, Passage};
use super::mend::Mender;
use super::{Record, Rules, conllu, indexed, prose};
use crate::{Error, Result};

/// A file's format or, for plain text, how it marks its sentences.
#[derive(Clone, Copy, Debug, Default, Hash, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    /// Plain text, in a layout that is yet to be found.
    #[default]
    Text,
    /// Prose, in which a single line break is a space.
    Prose,
    /// Prose with a paragraph a line.
    Paragraphs,
    /// A sentence a line.
    Lines,
    /// A CoNLL-U treebank.
    Conllu,
    /// A line of indices into a word list for each sentence.
    Indices,
    /// As `Indices`, with each sentence's length in front.
    LengthsAndIndices,
    /// A transcript of CHILDES or TalkBank.
    Chat,
    /// SubRip subtitles.
    Srt,
    /// WebVTT subtitles.
    Vtt,
    /// XML, such as TEI or the British National Corpus.
    Xml,
    /// A web page.
    Html,
    /// WikiExtractor's output.
    Wiki,
    /// A JSON object a line.
    Jsonl,
    /// A table with quoted cells, whatever its delimiter.
    Csv,
    /// A table with tabs between its cells.
    Tsv,
    /// A token a line.
    Vertical,
    /// The text files of COCA and its kin.
    Coca,
}

impl FromStr for Format {
    type Err = Error;

    /// The format of one of the [`NAMES`](Self::NAMES).
    fn from_str(name: &str) -> Result<Self> {
        match Self::NAMES.into_iter().find(|(known, _)| name.eq_ignore_ascii_case(known)) {
            Some((_, format)) => Ok(format),
            None => {
                let names = Self::NAMES.map(|(name, _)| name).join(", ");
                Err(Error::invalid(format!("{name:?} is not among the formats {names}")))
            }
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            Self::Text => "plain text",
            Self::Prose => "prose",
            Self::Paragraphs => "unwrapped prose",
            Self::Lines => "lines",
            Self::Conllu => "CoNLL-U",
            Self::Indices => "indices",
            Self::LengthsAndIndices => "lengths and indices",
            Self::Chat => "CHAT",
            Self::Srt => "SRT",
            Self::Vtt => "WebVTT",
            Self::Xml => "XML",
            Self::Html => "HTML",
            Self::Wiki => "WikiExtractor's output",
            Self::Jsonl => "JSON Lines",
            Self::Csv => "CSV",
            Self::Tsv => "TSV",
            Self::Vertical => "a vertical file",
            Self::Coca => "COCA's text",
        })
    }
}

impl Format {
    /// The formats that can be asked for.
    pub const NAMES: [(&str, Self); 13] = [
        ("text", Self::Text),
        ("conllu", Self::Conllu),
        ("chat", Self::Chat),
        ("srt", Self::Srt),
        ("vtt", Self::Vtt),
        ("xml", Self::Xml),
        ("html", Self::Html),
        ("wiki", Self::Wiki),
        ("jsonl", Self::Jsonl),
        ("csv", Self::Csv),
        ("tsv", Self::Tsv),
        ("vertical", Self::Vertical),
        ("coca", Self::Coca),
    ];

    /// The length of the sentence that `text` starts with. Not for CoNLL-U.
    pub(super) fn sentence_length(self, text: &str, rules: Rules) -> usize {
        match self {
            Self::Prose | Self::Paragraphs => prose::sentence_length(text, self == Self::Paragraphs, rules),
            _ => memchr::memchr(b'\n', text.as_bytes()).unwrap_or(text.len()),
        }
    }
}

/// Up to about a megabyte of decoded text, with LF line ends.
#[derive(Clone, Debug)]
pub struct Piece {
    /// The file, or `standard input`.
    pub path: Arc<Path>,
    /// The line of the file where the text starts, counted from 1.
    pub first_line: u64,
    /// The file's format or layout.
    pub format: Format,
    /// The text. The lines of Project Gutenberg's header and licence are empty. In prose, a CR stands for each
    /// line break inside a paragraph. Of a table, markup and the like, it is the bare text alone.
    pub text: String,
    /// Whether the last sentence goes on in the next piece, as only one of over a megabyte does.
    pub continues: bool,
    /// Where the bare text of a table, markup and the like divides. Plain text has none.
    pub(super) passages: Vec<Passage>,
    pub(super) word_list: Arc<[String]>,
    /// The rules that bear on where sentences end.
    pub(super) rules: Rules,
}

/// A sentence as it stands in its file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span<'a> {
    /// The line where it starts.
    pub line: u64,
    /// Its text, trimmed. It may hold line breaks, and may have no words.
    pub text: &'a str,
    /// Whether it is the first of a paragraph, a block of markup, a turn or a record.
    pub starts_paragraph: bool,
    /// Whether it is the first of a record.
    pub starts_record: bool,
    /// The record that it lies in, if its format has records and [`facts`](super::ReadOptions::facts) were asked for.
    pub record: Option<&'a Record>,
}

/// The sentences of `text` in `layout`, each with the white space before it.
fn split(mut text: &str, layout: Format, rules: Rules) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let (space, rest) = text.split_at(text.len() - text.trim_start().len());
        let sentence = rest[..layout.sentence_length(rest, rules)].trim_end();
        text = &rest[sentence.len()..];
        (!sentence.is_empty()).then_some((space, sentence))
    })
}

/// The sentences of a short stretch of prose, such as a stimulus.
pub(crate) fn prose_sentences(text: &str, rules: Rules) -> impl Iterator<Item = &str> {
    split(text, Format::Prose, rules).map(|(_, sentence)| sentence)
}

/// Whether the white `space` before a sentence in `layout` ends a paragraph.
fn ends_paragraph(space: &str, layout: Format) -> bool {
    let line_breaks = space.bytes().filter(|&byte| byte == b'\n').count();
    line_breaks >= if layout == Format::Paragraphs { 1 } else { 2 }
}

impl Piece {
    pub(super) fn new(path: Arc<Path>, first_line: u64, format: Format, text: String) -> Self {
        Self {
            path,
            first_line,
            format,
            text,
            continues: false,
            passages: Vec::new(),
            word_list: Arc::default(),
            rules: Rules::default(),
        }
    }

    /// The sentences, in any format but CoNLL-U, for which there is [`conllu::sentences`].
    pub fn sentences(&self) -> Box<dyn Iterator<Item = Span<'_>> + '_> {
        if self.passages.is_empty() { Box::new(self.plain_sentences()) } else { Box::new(self.passage_sentences()) }
    }

    fn plain_sentences(&self) -> impl Iterator<Item = Span<'_>> {
        let mut line = self.first_line;
        let mut counted = 0;
        let mut end = 0;
        split(&self.text, self.format, self.rules).map(move |(space, text)| {
            let start = end + space.len();
            // A piece is cut after a line break, which is the first of the two that end a paragraph.
            let starts_piece = end == 0 && (self.first_line == 1 || space.contains('\n'));
            line += count_lines(&self.text[counted..start]);
            counted = start;
            end = start + text.len();
            let starts_paragraph = starts_piece || ends_paragraph(space, self.format);
            Span { line, text, starts_paragraph, ..Span::default() }
        })
    }

    /// A sentence has the line of its passage, since the text has left the lines of its file.
    fn passage_sentences(&self) -> impl Iterator<Item = Span<'_>> {
        let ends = self.passages.iter().skip(1).map(|next| next.start).chain([self.text.len()]);
        self.passages.iter().zip(ends).flat_map(|(passage, end)| {
            let sentences = split(&self.text[passage.start..end], passage.layout, self.rules);
            sentences.enumerate().map(|(number, (space, text))| {
                let follows = if number == 0 { passage.follows } else { Boundary::Sentence };
                Span {
                    line: passage.line,
                    text,
                    starts_paragraph: follows >= Boundary::Paragraph || ends_paragraph(space, passage.layout),
                    starts_record: follows == Boundary::Record,
                    record: passage.record.as_deref(),
                }
            })
        })
    }

    /// A digest of the text, its place in its file and its records, for processes to compare.
    pub fn digest(&self) -> u64 {
        let mut hasher = Xxh3::with_seed(self.first_line);
        (&self.text, &self.passages).hash(&mut hasher);
        hasher.finish()
    }

    /// Whether `rules` take the file's own tokens. Tabs then divide them, and one may hold a space.
    pub fn has_own_tokens(&self, rules: Rules) -> bool {
        rules.tokenized && matches!(self.format, Format::Conllu | Format::Vertical)
    }

    /// Whether a sentence that the piece before left open ends before this piece's first sentence.
    pub fn starts_with_sentence_end(&self) -> bool {
        let space = self.text.len() - self.text.trim_start().len();
        space > 0 && self.format.sentence_length(&self.text, self.rules) < space
    }

    /// Calls `visit` on each sentence in any format, as text for `rules` to divide into words.
    ///
    /// A treebank gives its sentences as they were written or, if `rules` take tokenized text, its own words.
    pub fn for_each_sentence(&self, rules: Rules, mut visit: impl FnMut(Span) -> Result<()>) -> Result<()> {
        match self.format {
            Format::Conllu => conllu::sentences(self).try_for_each(|sentence| {
                let sentence = sentence?;
                let text: String = if rules.tokenized {
                    sentence.words.iter().flat_map(|word| [word.form, "\t"]).collect()
                } else {
                    let written = sentence.surface();
                    Mender::new(&written).mend(&written).into_owned()
                };
                visit(Span { line: sentence.line, text: text.trim_end(), ..Span::default() })
            }),
            Format::Indices | Format::LengthsAndIndices => {
                let mut text = String::new();
                self.sentences().try_for_each(|span| {
                    text.clear();
                    indexed::spell(span.text, self.format == Format::LengthsAndIndices, &self.word_list, &mut text)
                        .map_err(|cause| Error::line(&self.path, span.line, cause))?;
                    visit(Span { text: text.trim_end(), ..span })
                })
            }
            _ if rules.tokenized => self.sentences().try_for_each(visit),
            _ => {
                let mender = Mender::new(&self.text);
                self.sentences().try_for_each(|span| visit(Span { text: &mender.mend(span.text), ..span }))
            }
        }
    }
}
