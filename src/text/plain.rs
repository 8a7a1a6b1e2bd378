//! A file whose lines are the text itself, or a treebank's rows: finds its layout, and cuts it into pieces.

use std::path::Path;
use std::sync::Arc;

use super::decode::{TextReader, count_lines};
use super::source::PIECE;
use super::{FileRead, Format, Piece, ReadOptions, Rules, Sentences, gutenberg, indexed, layout, prose};
use crate::error::Setting;
use crate::{Error, Result};

/// Text is held back until every Gutenberg marker that could claim it has been seen.
const HELD_BACK: usize = 3 * gutenberg::REACH;
/// How much of a file decides its layout. Front matter alone must not.
const SAMPLE: usize = 48 << 10;

pub(super) struct PlainText {
    path: Arc<Path>,
    format: Format,
    /// `None` once all the text is in `text`, so that small files hold no descriptor while they wait.
    reader: Option<TextReader>,
    /// Text that has not been handed out, and its first line.
    text: String,
    line: u64,
    sentences: Sentences,
    rules: Rules,
    gutenberg_lines: u64,
}

impl PlainText {
    /// Reads the start of a file whose `format` is `Text` or `Conllu`.
    pub fn open(path: Arc<Path>, reader: TextReader, format: Format, options: &ReadOptions) -> Result<Self> {
        let mut file = Self {
            path,
            format,
            reader: Some(reader),
            text: String::new(),
            line: 1,
            sentences: options.sentences,
            rules: options.rules(),
            gutenberg_lines: 0,
        };
        file.fill()?;
        if format == Format::Text {
            file.format = file.find_layout(options)?;
        }
        file.unwrap_lines();
        Ok(file)
    }

    fn fill(&mut self) -> Result<()> {
        while let Some(reader) = &mut self.reader
            && self.text.len() < PIECE + HELD_BACK
        {
            reader.fill(&mut self.text, PIECE + HELD_BACK)?;
            if self.format != Format::Conllu {
                layout::unify_line_ends(&mut self.text);
            }
            self.gutenberg_lines += gutenberg::strip(&mut self.text, reader.ended());
            if reader.ended() {
                self.reader = None;
            }
        }
        Ok(())
    }

    /// The layout of the text that is handed out, in which prose has a paragraph a line.
    fn piece_format(&self) -> Format {
        if self.format == Format::Prose { Format::Paragraphs } else { self.format }
    }

    fn unwrap_lines(&mut self) {
        // Prose may hold lines that stand alone, but lines cannot hold prose. So a file that has both is prose.
        if self.format == Format::Lines && self.sentences == Sentences::Auto && layout::has_prose(&self.text) {
            self.format = Format::Prose;
        }
        if self.piece_format() == Format::Paragraphs {
            layout::unwrap_lines(&mut self.text, self.sentences == Sentences::Auto);
        }
    }

    fn find_layout(&self, options: &ReadOptions) -> Result<Format> {
        let text = self.text.trim_start();
        let start = whole_lines(text, 0, SAMPLE / 3);
        if options.word_list.is_some() {
            let lengths = options.lengths.unwrap_or_else(|| indexed::has_lengths(start));
            return Ok(if lengths { Format::LengthsAndIndices } else { Format::Indices });
        }
        let sample = sample(text);
        match options.sentences {
            Sentences::Lines => Ok(Format::Lines),
            Sentences::Prose => Ok(layout::of_text(&sample, false)),
            Sentences::Auto if indexed::looks_indexed(start) => {
                let as_indices = format!("if they are indices, name their {}", Setting("word_list"));
                let as_words = format!("if they are the words, say {} lines", Setting("sentences"));
                Err(Error::file(&self.path, format!("it holds only numbers; {as_indices}, and {as_words}")))
            }
            Sentences::Auto => Ok(layout::of_text(&sample, true)),
        }
    }

    /// The next piece, or `None` at the end of the file.
    pub fn next_piece(&mut self) -> Result<Option<Piece>> {
        if self.reader.is_some() && self.text.len() < PIECE + HELD_BACK {
            self.fill()?;
            self.unwrap_lines();
        }
        let (end, continues) = if self.reader.is_none() { (self.text.len(), false) } else { self.cut()? };
        let rest = self.text.split_off(end);
        let text = std::mem::replace(&mut self.text, rest);
        let first_line = self.line;
        self.line += count_lines(&text);
        let piece = Piece::new(self.path.clone(), first_line, self.piece_format(), text);
        Ok((end > 0).then_some(Piece { continues, ..piece }))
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
            (!rest.is_empty())
                .then(|| self.text.len() - rest.len() + self.piece_format().sentence_length(rest, self.rules))
        };
        std::iter::successors(after(&0), after).take_while(|&end| end <= PIECE).last()
    }

    pub fn text_ahead(&self) -> &str {
        &self.text
    }

    pub fn report(&self, file: &mut FileRead) {
        file.format = self.format;
        file.gutenberg_lines = self.gutenberg_lines;
    }
}

/// All of a short `text`, or three stretches of a long one.
fn sample(text: &str) -> String {
    match text.len() {
        length if length <= SAMPLE => text.to_string(),
        length => [0, length / 3, length / 3 * 2].map(|at| whole_lines(text, at, SAMPLE / 3)).join("\n"),
    }
}

/// About `length` bytes of `text` from `at`, as whole lines where it has line breaks.
pub(super) fn whole_lines(text: &str, at: usize, length: usize) -> &str {
    let mut part = &text[text.floor_char_boundary(at)..text.floor_char_boundary(at + length)];
    if at + length < text.len() {
        part = part.rsplit_once('\n').map_or(part, |(whole, _)| whole);
    }
    if at > 0 { part.split_once('\n').map_or(part, |(_, whole)| whole) } else { part }
}
