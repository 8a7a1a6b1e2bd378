//! Writes a corpus file in two passes, so that memory does not grow with it.
//!
//! Rows follow frequency, which is known only at the end. So tokens first go to the draft under provisional ids,
//! and are then renumbered in place.

use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use rayon::prelude::*;

use super::format::{self, Header};
use super::selection::Selection;
use super::{Token, WordId};
use crate::Result;
use crate::atomic::{Destination, Draft};
use crate::error::At;
use crate::text::Rules;

pub struct Writer {
    path: PathBuf,
    draft: Draft,
    tokens: u64,
    last: WordId,
}

impl Writer {
    pub fn new(destination: Destination) -> Result<Self> {
        Ok(Self { path: destination.path().into(), draft: Draft::new(destination)?, tokens: 0, last: WordId(0) })
    }

    fn write_at(&self, index: u64, tokens: &[Token]) -> Result<()> {
        self.draft.file().write_all_at(bytemuck::cast_slice(tokens), format::offset(index)).at(&self.path)
    }

    /// Adds tokens under their provisional ids.
    pub fn append(&mut self, tokens: &[Token]) -> Result<()> {
        self.write_at(self.tokens, tokens)?;
        self.tokens += tokens.len() as u64;
        self.last = tokens.last().map_or(self.last, |token| token.word());
        Ok(())
    }

    /// Marks the last token so far as the end of its sentence.
    pub fn end_sentence(&mut self) -> Result<()> {
        self.write_at(self.tokens - 1, &[Token::new(self.last, true)])
    }

    /// Replaces each provisional id by its row, completes and names the file, and returns its digest.
    pub fn finish(self, selection: &Selection, sentences: u64, rules: Rules) -> Result<String> {
        let file = self.draft.file();
        let renumber = |tokens: &mut Vec<Token>, range: std::ops::Range<u64>| {
            tokens.resize((range.end - range.start) as usize, Token::new(WordId(0), false));
            file.read_exact_at(bytemuck::cast_slice_mut(tokens), format::offset(range.start)).at(&self.path)?;
            selection.renumber(tokens);
            self.write_at(range.start, tokens)?;
            Ok(format::checksums(range.start, tokens).collect())
        };
        let checksums: Vec<Vec<u64>> =
            format::stretches(self.tokens).into_par_iter().map_init(Vec::new, renumber).collect::<Result<_>>()?;
        let (header, tail) = Header::encode(rules, sentences, &checksums.concat(), &selection.vocabulary);
        assert_eq!(header.tokens, self.tokens, "every token is counted once");
        file.write_all_at(&tail, format::offset(self.tokens)).at(&self.path)?;
        file.write_all_at(bytemuck::bytes_of(&header), 0).at(&self.path)?;
        self.draft.commit().map(|()| header.digest())
    }
}
