//! Text that a corpus has divided into tokens, put together again so that it gives the words that plain text gives.

use super::{Boundary, Extract, Record};
use crate::text::{Format, ReadOptions};

/// A row of this many `@` stands for words that COCA and its kin leave out.
const GAP: usize = 3;

/// Whether `token` is the end of an English word that taggers split off, as in `did n't`.
pub fn is_clitic(token: &str) -> bool {
    let ending = token.strip_prefix('\'').or(token.strip_prefix('’'));
    match ending {
        Some(ending) => ["s", "re", "ve", "ll", "d", "m"].iter().any(|clitic| ending.eq_ignore_ascii_case(clitic)),
        None => matches!(token, "n't" | "n’t" | "N'T" | "N’T"),
    }
}

/// The number in COCA's mark for the start of a text, such as `@@4001` or `##4001`.
pub fn text_id(token: &str) -> Option<&str> {
    let id = token.strip_prefix("@@").or(token.strip_prefix("##"))?;
    (!id.is_empty() && id.bytes().all(|byte| byte.is_ascii_digit())).then_some(id)
}

pub struct TokenJoiner {
    /// Whether the corpus's own tokens are wanted. They are then divided by tabs, since one may hold a space.
    tokenized: bool,
    /// Whether a stop ends a sentence, since nothing else marks them.
    stops_end_sentences: bool,
    /// Whether the next token was written with no space before it.
    pub glued: bool,
    after_stop: bool,
    /// How many `@` have come in a row.
    at_signs: usize,
}

impl TokenJoiner {
    pub fn new(options: &ReadOptions, stops_end_sentences: bool) -> Self {
        Self { tokenized: options.tokenized, stops_end_sentences, glued: false, after_stop: false, at_signs: 0 }
    }

    pub fn push(&mut self, token: &str, line: u64, out: &mut Extract) {
        if token == "@" {
            self.at_signs += 1;
            return;
        }
        match std::mem::take(&mut self.at_signs) {
            GAP.. => {
                out.end(Boundary::Sentence);
                // The start of this word was lost in the gap.
                if is_clitic(token) {
                    return;
                }
            }
            count => (0..count).for_each(|_| self.push_word("@", line, out)),
        }
        if let Some(id) = text_id(token) {
            out.start_record(|| Record::document(line, [("id", id)]));
        } else if matches!(token, "<p>" | "<P>" | "<h>" | "<H>") || token.starts_with("@!") {
            // A paragraph, a heading, or the name of the next speaker.
            out.end(Boundary::Paragraph);
        } else {
            self.push_word(token, line, out);
        }
    }

    fn push_word(&mut self, token: &str, line: u64, out: &mut Extract) {
        let is_stop = token.bytes().all(|byte| matches!(byte, b'.' | b'!' | b'?')) && token != "..." || token == "。";
        if self.after_stop && !is_stop && !matches!(token, ")" | "]" | "”" | "’" | "''" | "\"") {
            out.end(Boundary::Sentence);
            self.after_stop = false;
        }
        self.after_stop |= is_stop && self.stops_end_sentences;
        let glued = std::mem::take(&mut self.glued);
        if self.tokenized {
            out.separate('\t');
        } else if !glued && !is_clitic(token) {
            out.separate(' ');
        }
        out.push(token, line, Format::Lines);
    }
}
