//! A stretch of one file that holds whole sentences, and can be processed apart from the rest.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

use super::decode::count_lines;
use super::{Rules, conllu, indexed, prose};
use crate::{Error, Result};

const BROKEN: &str = "\u{ad}\n";

/// How a file marks its sentences.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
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
}

impl fmt::Display for Format {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            Self::Prose => "prose",
            Self::Paragraphs => "unwrapped prose",
            Self::Lines => "lines",
            Self::Conllu => "CoNLL-U",
            Self::Indices => "indices",
            Self::LengthsAndIndices => "lengths and indices",
        })
    }
}

impl Format {
    /// The length of the sentence that `text` starts with. Not for CoNLL-U.
    pub(super) fn sentence_length(self, text: &str) -> usize {
        match self {
            Self::Prose | Self::Paragraphs => prose::sentence_length(text, self == Self::Paragraphs),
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
    /// How the file marks its sentences.
    pub format: Format,
    /// The text. The lines of Project Gutenberg's header and licence are empty. In double-spaced prose, a CR stands
    /// for each blank line that only spaces the text.
    pub text: String,
    /// Whether the last sentence goes on in the next piece, as only one of over a megabyte does.
    pub continues: bool,
    pub(super) word_list: Arc<[String]>,
}

/// A sentence as it stands in its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span<'a> {
    /// The line where it starts.
    pub line: u64,
    /// Its text, trimmed. It may hold line breaks, and may have no words.
    pub text: &'a str,
}

impl Piece {
    /// The sentences of prose or of lines. For CoNLL-U there is [`conllu::sentences`].
    pub fn sentences(&self) -> impl Iterator<Item = Span<'_>> {
        let (mut at, mut counted, mut line) = (0, 0, self.first_line);
        std::iter::from_fn(move || {
            let rest = self.text[at..].trim_start();
            let (start, length) = (self.text.len() - rest.len(), self.format.sentence_length(rest));
            line += count_lines(&self.text[counted..start]);
            (counted, at) = (start, start + length);
            (length > 0).then(|| Span { line, text: rest[..length].trim_end() })
        })
    }

    /// Whether a sentence that the piece before left open ends before this piece's first sentence.
    pub fn starts_with_sentence_end(&self) -> bool {
        let space = self.text.len() - self.text.trim_start().len();
        space > 0 && self.format.sentence_length(&self.text) < space
    }

    /// Calls `visit` on each sentence in any format, as text for `rules` to divide into words.
    ///
    /// A treebank gives its sentences as they were written or, if `rules` take tokenized text, its own words.
    pub fn for_each_sentence(&self, rules: Rules, mut visit: impl FnMut(Span) -> Result<()>) -> Result<()> {
        match self.format {
            // A soft hyphen at the end of a line joins the two halves of a word.
            Format::Prose | Format::Paragraphs if self.text.contains(BROKEN) => self.sentences().try_for_each(|span| {
                visit(Span { text: &span.text.split(BROKEN).map(str::trim_start).collect::<String>(), ..span })
            }),
            Format::Prose | Format::Paragraphs | Format::Lines => self.sentences().try_for_each(visit),
            Format::Conllu => conllu::sentences(self).try_for_each(|sentence| {
                let sentence = sentence?;
                let own_words = || sentence.words.iter().flat_map(|word| [word.form, " "]).collect();
                let text = if rules.tokenized { own_words() } else { sentence.surface() };
                visit(Span { line: sentence.line, text: text.trim_end() })
            }),
            Format::Indices | Format::LengthsAndIndices => {
                let mut text = String::new();
                self.sentences().try_for_each(|Span { line, text: indices }| {
                    text.clear();
                    indexed::spell(indices, self.format == Format::LengthsAndIndices, &self.word_list, &mut text)
                        .map_err(|cause| Error::line(&self.path, line, cause))?;
                    visit(Span { line, text: text.trim_end() })
                })
            }
        }
    }
}
