//! Vertical files, as of the Corpus Workbench, Sketch Engine, the CoNLL tasks and COCA: a token a line, with its
//! annotations in further columns. Tags on lines of their own, or blank lines, mark the sentences.

use html_escape::decode_html_entities;

use super::markup::document_of;
use super::tokens::TokenJoiner;
use super::{Boundary, Extract, Reader, Scanner};
use crate::Result;
use crate::error::Setting;
use crate::text::{FileRead, ReadOptions};

pub struct Vertical {
    input: Scanner,
    tokens: TokenJoiner,
    /// Whether tabs divide the columns, rather than spaces.
    has_tabs: bool,
    /// The column of the words, from 0.
    column: usize,
}

/// The name in a line that is one tag, such as `s` in `<s n="1">` or `</s>`.
pub fn tag_name(line: &str) -> Option<&str> {
    let inside = line.strip_prefix('<')?.trim_end().strip_suffix('>').filter(|inside| !inside.contains('\t'))?;
    inside.trim_start_matches('/').split([' ', '/']).next().filter(|name| *name != "unk")
}

/// Whether `line` is a comment, or CoNLL's mark between documents. The token `#` has a tab or a tag after it.
fn is_comment(line: &str, has_tabs: bool) -> bool {
    line.starts_with("-DOCSTART-") || line.starts_with('#') && line.len() > 1 && has_tabs && !line.contains('\t')
}

fn cell(line: &str, column: usize, has_tabs: bool) -> Option<&str> {
    if has_tabs { line.split('\t').nth(column) } else { line.split_whitespace().nth(column) }
}

impl Vertical {
    pub fn new(input: Scanner, sample: &str, options: &ReadOptions) -> Result<Self> {
        let has_tabs = sample.contains('\t');
        let is_token = |line: &&str| !line.trim().is_empty() && tag_name(line).is_none() && !is_comment(line, has_tabs);
        let rows: Vec<&str> = sample.lines().filter(is_token).collect();
        // Ids and positions may come before the words, but no column of words is nearly all numbers.
        let is_numbers = |column: &usize| {
            let cells = rows.iter().filter_map(|row| cell(row, *column, has_tabs));
            cells.filter(|cell| cell.starts_with(|c: char| c.is_ascii_digit())).count() * 10 > rows.len() * 9
        };
        let column = match options.text_column.as_deref().map(str::parse::<usize>) {
            None => (0..8).find(|column| !is_numbers(column)).unwrap_or(0),
            Some(Ok(number @ 1..)) => number - 1,
            Some(_) => {
                return Err(input.fault(format!("in a vertical file, {} is a number from 1", Setting("text_column"))));
            }
        };
        let has_sentence_tags = sample.lines().any(|line| matches!(tag_name(line), Some("s" | "sentence")));
        // Blank lines that are far apart set off texts, not sentences.
        let blank_lines = sample.trim().lines().filter(|line| line.trim().is_empty()).count();
        let marks_sentences = has_sentence_tags || blank_lines * 200 > rows.len();
        Ok(Self { input, tokens: TokenJoiner::new(options, !marks_sentences), has_tabs, column })
    }
}

impl Reader for Vertical {
    fn read(&mut self, out: &mut Extract) -> Result<bool> {
        if !self.input.next_line()? {
            return Ok(false);
        }
        let line = self.input.line();
        let number = self.input.number();
        match tag_name(line) {
            Some("text" | "doc") if !line.starts_with("</") => out.start_record(|| document_of(line, number)),
            Some("text" | "doc" | "p" | "paragraph" | "head" | "u" | "div") => out.end(Boundary::Paragraph),
            Some("s" | "sentence" | "gap") => out.end(Boundary::Sentence),
            Some("g") => self.tokens.glued = true,
            Some(_) => {}
            None if line.trim_start().is_empty() => out.end(Boundary::Sentence),
            None if is_comment(line, self.has_tabs) => {}
            None => {
                let token = cell(line, self.column, self.has_tabs)
                    .ok_or_else(|| self.input.fault(format!("this line has no column {}", self.column + 1)))?
                    .trim();
                if token.contains('&') {
                    self.tokens.push(&decode_html_entities(token), number, out);
                } else if !token.is_empty() {
                    self.tokens.push(token, number, out);
                }
            }
        }
        Ok(true)
    }

    fn report(&self, file: &mut FileRead) {
        file.text_column = Some((self.column + 1).to_string());
    }
}
