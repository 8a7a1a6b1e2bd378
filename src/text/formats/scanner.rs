//! A file's decoded text, a line at a time or as a stream for a parser, in bounded memory.

use std::fmt::Display;
use std::io::{self, BufRead, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::MAX_RECORD;
use crate::text::decode::TextReader;
use crate::{Error, Result};

/// How much text is in view beyond the current line.
const LOOKAHEAD: usize = 16 << 10;

pub struct Scanner {
    path: Arc<Path>,
    reader: TextReader,
    buffer: String,
    /// The current line, without its line break.
    line: Range<usize>,
    /// Where the unread text starts.
    position: usize,
    /// The number of the line that holds the byte at `counted`.
    number: u64,
    counted: usize,
    /// The bytes that a parser has taken since its last step began.
    in_step: usize,
}

impl Scanner {
    pub fn new(path: Arc<Path>, reader: TextReader) -> Self {
        Self { path, reader, buffer: String::new(), line: 0..0, position: 0, number: 1, counted: 0, in_step: 0 }
    }

    fn count_lines_to(&mut self, end: usize) {
        self.number += memchr::memchr_iter(b'\n', &self.buffer.as_bytes()[self.counted..end]).count() as u64;
        self.counted = end;
    }

    /// Drops the text that has been read, and at least doubles the rest.
    fn refill(&mut self) -> Result<()> {
        self.count_lines_to(self.position);
        self.buffer.drain(..self.position);
        self.position = 0;
        self.counted = 0;
        self.line = 0..0;
        let wanted = (2 * self.buffer.len()).clamp(2 * LOOKAHEAD, MAX_RECORD + 2 * LOOKAHEAD);
        self.reader.fill(&mut self.buffer, wanted)
    }

    /// Moves to the next line. Returns false at the end of the file.
    pub fn next_line(&mut self) -> Result<bool> {
        loop {
            let rest = &self.buffer.as_bytes()[self.position..];
            let length = memchr::memchr(b'\n', rest).unwrap_or(rest.len());
            if length > MAX_RECORD {
                self.count_lines_to(self.position);
                return Err(self.too_long("a line"));
            } else if length + LOOKAHEAD > rest.len() && !self.reader.ended() {
                self.refill()?;
                continue;
            } else if rest.is_empty() {
                return Ok(false);
            }
            self.number += u64::from(self.counted < self.position);
            self.counted = self.position;
            self.line = self.position..self.position + length;
            self.position = self.buffer.len().min(self.line.end + 1);
            return Ok(true);
        }
    }

    /// The current line. Files that were joined may each have brought a byte-order mark, which is dropped.
    pub fn line(&self) -> &str {
        self.buffer[self.line.clone()].trim_start_matches('\u{feff}')
    }

    /// The current line's number, from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// The next few thousand bytes after the current line.
    pub fn upcoming(&self) -> &str {
        &self.buffer[self.position..self.buffer.floor_char_boundary(self.position + LOOKAHEAD)]
    }

    /// For a parser that reads the stream: says that it begins on a new tag or text, to which the limit applies anew.
    pub fn begin_step(&mut self) {
        self.in_step = 0;
    }

    /// For a parser that reads the stream: the line that it has reached.
    pub fn line_reached(&mut self) -> u64 {
        self.count_lines_to(self.position);
        self.number
    }

    /// A fault on the current line.
    pub fn fault(&self, cause: impl Display) -> Error {
        self.fault_at(self.number, cause)
    }

    pub fn fault_at(&self, line: u64, cause: impl Display) -> Error {
        Error::line(&self.path, line, cause)
    }

    pub fn too_long(&self, what: &str) -> Error {
        self.fault(format!("{what} is longer than the limit of {} MiB", MAX_RECORD >> 20))
    }
}

/// Errors are this crate's own, inside an [`io::Error`].
impl BufRead for Scanner {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.position == self.buffer.len() {
            if self.in_step > MAX_RECORD {
                return Err(io::Error::other(self.too_long("a tag, or the text between two tags,")));
            }
            self.refill().map_err(io::Error::other)?;
        }
        Ok(&self.buffer.as_bytes()[self.position..])
    }

    #[inline]
    fn consume(&mut self, amount: usize) {
        self.position += amount;
        self.in_step += amount;
    }
}

impl Read for Scanner {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(bytes)?;
        self.consume(count);
        Ok(count)
    }
}
