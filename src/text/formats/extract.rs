//! The bare text that a reader has found, divided into passages, which no sentence crosses.

use std::sync::Arc;

use super::MAX_RECORD;
use crate::text::{Format, layout};

/// A table's row, a JSON line, an article or an utterance of a transcript, with what its file says about it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Record {
    /// The line where it starts.
    pub line: u64,
    /// Its id, or nothing.
    pub id: String,
    /// Names and values: a table's other columns, or a speaker's code, role and age. None is empty.
    pub facts: Vec<(String, String)>,
    /// Whether it is a text of its own, as all records are but the utterances of a transcript.
    pub is_document: bool,
}

impl Record {
    /// A document with these named values, of which the one named `id` is its id.
    pub(super) fn document<'a>(line: u64, values: impl IntoIterator<Item = (&'a str, impl AsRef<str>)>) -> Self {
        let mut record = Self { line, is_document: true, ..Self::default() };
        for (name, value) in values {
            let value = value.as_ref().trim();
            if name.eq_ignore_ascii_case("id") {
                record.id = value.into();
            } else if !name.is_empty() && !value.is_empty() {
                record.facts.push((name.into(), value.into()));
            }
        }
        record
    }
}

/// What ends between two passages. Each implies those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Boundary {
    Sentence,
    Paragraph,
    Record,
}

/// A stretch of text, which runs to the start of the next.
#[derive(Clone, Debug, Hash)]
pub struct Passage {
    pub start: usize,
    /// Its line in the file.
    pub line: u64,
    /// How it marks its sentences: as lines, or as prose.
    pub layout: Format,
    pub follows: Boundary,
    pub record: Option<Arc<Record>>,
}

pub struct Extract {
    text: String,
    passages: Vec<Passage>,
    /// What has ended since the last text, or `None` while a passage is open.
    ended: Option<Boundary>,
    record: Option<Arc<Record>>,
    keeps_facts: bool,
}

impl Extract {
    pub fn new(keeps_facts: bool) -> Self {
        Self { text: String::new(), passages: Vec::new(), ended: Some(Boundary::Paragraph), record: None, keeps_facts }
    }

    /// Whether more text would join a passage, rather than start one.
    pub fn is_open(&self) -> bool {
        self.ended.is_none()
    }

    /// Adds `text` to the open passage, or starts one with it, on `line` and in `layout`.
    pub fn push(&mut self, mut text: &str, line: u64, layout: Format) {
        if let Some(follows) = self.ended {
            text = text.trim_start();
            if text.is_empty() {
                return;
            }
            self.passages.push(Passage { start: self.text.len(), line, layout, follows, record: self.record.clone() });
            self.ended = None;
        }
        self.text.push_str(text);
    }

    /// Puts `separator`, which is ASCII white space, after the text so far, unless white space is there already.
    pub fn separate(&mut self, separator: char) {
        if self.is_open() && !self.text.ends_with([' ', '\t', '\n']) {
            self.text.push(separator);
        }
    }

    /// Takes any of `marks` off the end of the open passage, so that the next text joins its last word.
    pub fn trim_end(&mut self, marks: &[char]) {
        if self.is_open() {
            let start = self.open_start();
            self.text.truncate(start + self.text[start..].trim_end_matches(marks).len());
        }
    }

    pub fn end(&mut self, boundary: Boundary) {
        if self.is_open() {
            self.mark_wraps();
            self.text.push('\n');
        }
        self.ended = self.ended.max(Some(boundary));
    }

    /// In an open passage of prose, a line break before lower case only wraps. It becomes CR, as in plain text. If that
    /// shows the passage to be wrapped at a width, its other breaks are judged as those of plain text are.
    fn mark_wraps(&mut self) {
        let Some(&Passage { start, layout: Format::Paragraphs, .. }) = self.passages.last() else { return };
        let mut has_wraps = false;
        let mut at = start;
        while let Some(length) = memchr::memchr(b'\n', &self.text.as_bytes()[at..]) {
            at += length + 1;
            if self.text[at..].trim_start_matches([' ', '\t']).starts_with(char::is_lowercase) {
                self.text.replace_range(at - 1..at, "\r");
                has_wraps = true;
            }
        }
        if has_wraps && layout::is_wrapped(&self.text[start..]) {
            let mut passage = self.text.split_off(start);
            layout::unwrap_lines(&mut passage, true);
            self.text.push_str(&passage);
        }
    }

    /// Starts a record. `describe` is called only if ids and facts are wanted.
    pub fn start_record(&mut self, describe: impl FnOnce() -> Record) {
        self.end(Boundary::Record);
        self.record = self.keeps_facts.then(|| Arc::new(describe()));
    }

    fn open_start(&self) -> usize {
        self.passages.last().filter(|_| self.is_open()).map_or(self.text.len(), |passage| passage.start)
    }

    /// The text so far.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The length of the passages that have ended.
    pub fn ended_length(&self) -> usize {
        self.open_start()
    }

    /// The line of the open passage and the limit in MiB, if it has grown past that.
    pub fn overflow(&self) -> Option<(u64, usize)> {
        let passage = self.passages.last()?;
        (self.text.len() - passage.start > MAX_RECORD + 1).then_some((passage.line, MAX_RECORD >> 20))
    }

    /// Removes the passages that have ended, and returns them with their text.
    pub fn take_ended(&mut self) -> (String, Vec<Passage>) {
        let rest = self.text.split_off(self.open_start());
        let open = if self.is_open() { self.passages.pop() } else { None };
        let open = Vec::from_iter(open.map(|passage| Passage { start: 0, ..passage }));
        (std::mem::replace(&mut self.text, rest), std::mem::replace(&mut self.passages, open))
    }
}
