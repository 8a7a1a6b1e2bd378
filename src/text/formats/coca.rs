//! The text files of COCA, COHA, NOW and their kin: a text a line, as tokens between spaces.

use html_escape::decode_html_entities;

use super::tokens::TokenJoiner;
use super::{Boundary, Extract, Reader, Scanner};
use crate::Result;
use crate::text::ReadOptions;

pub struct Coca {
    input: Scanner,
    tokens: TokenJoiner,
}

impl Coca {
    pub fn new(input: Scanner, options: &ReadOptions) -> Self {
        Self { input, tokens: TokenJoiner::new(options, true) }
    }
}

impl Reader for Coca {
    fn read(&mut self, out: &mut Extract) -> Result<bool> {
        if !self.input.next_line()? {
            return Ok(false);
        }
        for token in decode_html_entities(self.input.line()).split_whitespace() {
            // Older releases mark paragraphs with `#`.
            self.tokens.push(if token == "#" { "<p>" } else { token }, self.input.number(), out);
        }
        out.end(Boundary::Paragraph);
        Ok(true)
    }
}
