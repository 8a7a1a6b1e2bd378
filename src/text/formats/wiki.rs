//! WikiExtractor's output: articles between `<doc>` and `</doc>`, a paragraph a line. It is not well-formed XML.

use html_escape::decode_html_entities;

use super::markup::{document_of, without_tags};
use super::{Boundary, Extract, Reader, Scanner};
use crate::Result;
use crate::text::{Format, ReadOptions};

pub struct Wiki {
    input: Scanner,
    layout: Format,
}

impl Wiki {
    pub fn new(input: Scanner, options: &ReadOptions) -> Self {
        Self { input, layout: options.layout_of_records() }
    }
}

impl Reader for Wiki {
    fn read(&mut self, out: &mut Extract) -> Result<bool> {
        if !self.input.next_line()? {
            return Ok(false);
        }
        let line = self.input.line();
        if line.starts_with("<doc ") {
            out.start_record(|| document_of(line, self.input.number()));
        } else {
            // The extractor escapes the tags and the entities that it leaves in the text.
            let unescaped = decode_html_entities(line);
            out.push(&decode_html_entities(&without_tags(&unescaped)), self.input.number(), self.layout);
            out.end(Boundary::Paragraph);
        }
        Ok(true)
    }
}
