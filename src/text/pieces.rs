//! Files, folders and standard input as one ordered stream of pieces, and a way to process them on all threads.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};
use rayon::prelude::*;

use super::source::{FileRead, PIECE, Source};
use super::walk::{self, Input, LeftOut};
use super::{Piece, read_word_list};
use crate::{Error, Result};

/// The most files that are opened at once.
const OPEN_FILES: usize = 256;

/// How to find the sentences of plain text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Sentences {
    /// Choose for each file
    #[default]
    Auto,
    /// Punctuation and paragraphs end sentences
    Prose,
    /// A line is a sentence
    Lines,
}

/// How to read files.
#[derive(Clone, Debug)]
pub struct ReadOptions {
    /// How to find the sentences of plain text. CoNLL-U is known by its name or its first rows.
    pub sentences: Sentences,
    /// The encoding of files with no byte-order mark.
    pub encoding: &'static Encoding,
    /// The list that the input's numbers point into, if it is in the indexed form.
    pub word_list: Option<PathBuf>,
    /// Whether indexed lines have their length in front. `None` finds out for each file.
    pub lengths: Option<bool>,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self { sentences: Sentences::Auto, encoding: UTF_8, word_list: None, lengths: None }
    }
}

/// The encoding that `label` names, such as `latin1` or `cp1251`. Fit to be clap's `value_parser`.
pub fn encoding(label: &str) -> Result<&'static Encoding> {
    let known = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
    // Python spells some labels with other dashes: `latin-1`, `utf_16`.
    known(label)
        .or_else(|| known(&label.replace('_', "-")))
        .or_else(|| known(&label.replace(['_', '-'], "")))
        .ok_or_else(|| {
            Error::invalid(
                "not a known encoding; some are utf-8, utf-16le, latin1, windows-1251, koi8-r, macintosh and gbk",
            )
        })
}

/// The pieces of some inputs, in an order that depends on the inputs alone.
///
/// A file that cannot be read gives one error, and the stream goes on with the next file.
pub struct Pieces {
    options: ReadOptions,
    word_list: Arc<[String]>,
    waiting: VecDeque<Input>,
    open: VecDeque<Result<Source>>,
    read: Vec<FileRead>,
    left_out: Vec<LeftOut>,
}

impl Pieces {
    /// Lists the files of `inputs`, where `-` is standard input. Reports all missing ones at once.
    pub fn open(inputs: &[PathBuf], options: &ReadOptions) -> Result<Self> {
        Self::open_without(inputs, options, &[])
    }

    /// As [`open`](Self::open), but leaves out `not_text`, which are word lists or a run's folder.
    pub fn open_without(inputs: &[PathBuf], options: &ReadOptions, not_text: &[&Path]) -> Result<Self> {
        let not_text: Vec<&Path> = not_text.iter().copied().chain(options.word_list.as_deref()).collect();
        let mut left_out = Vec::new();
        let waiting = walk::walk(inputs, &not_text, &mut left_out)?.into();
        let word_list = options.word_list.as_ref().map(|path| read_word_list(path, options.encoding)).transpose()?;
        let (options, word_list) = (options.clone(), word_list.unwrap_or_default().into());
        Ok(Self { options, word_list, waiting, open: VecDeque::new(), read: Vec::new(), left_out })
    }

    /// The files that have been read to their end.
    pub fn files(&self) -> &[FileRead] {
        &self.read
    }

    /// The stray files found so far.
    pub fn left_out(&self) -> &[LeftOut] {
        &self.left_out
    }

    /// The word list of the indexed form, or nothing.
    pub fn word_list(&self) -> &[String] {
        &self.word_list
    }

    /// Runs `work` on the pieces in parallel, and hands its results to `collect` in order.
    ///
    /// An error of theirs ends the run at once. After a file that cannot be read, the others are only checked, so
    /// that all such files are reported together.
    pub fn process<T: Send>(
        &mut self,
        work: impl Fn(&Piece) -> Result<T> + Sync,
        mut collect: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<()> {
        let (mut batch, mut results) = (Vec::new(), Vec::new());
        loop {
            // Three stages overlap: reading the next batch, working on this one, and collecting the last.
            let (next, (collected, worked)) = rayon::join(
                || self.next_batch(),
                || {
                    rayon::join(
                        || results.drain(..).try_for_each(|result: Result<T>| collect(result?)),
                        || batch.par_iter().with_max_len(1).map(&work).collect(),
                    )
                },
            );
            collected?;
            results = worked;
            batch = match next {
                Ok(next) if next.is_empty() && results.is_empty() => return Ok(()),
                Ok(next) => next,
                Err(fault) => {
                    return Err(Error::Many([fault].into_iter().chain(self.filter_map(Result::err)).collect()));
                }
            };
        }
    }

    fn next_batch(&mut self) -> Result<Vec<Piece>> {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while bytes < batch_bytes()
            && let Some(piece) = self.next().transpose()?
        {
            bytes += piece.text.len();
            batch.push(piece);
        }
        Ok(batch)
    }

    /// Opens the next few files in parallel. That unpacks and decodes the whole of a small one.
    fn open_more(&mut self) {
        let mut bytes = 0;
        let fits = |input: &&Input| {
            bytes += input.size.min(PIECE as u64);
            bytes <= batch_bytes() as u64
        };
        let count = self.waiting.iter().take(OPEN_FILES).take_while(fits).count();
        let inputs: Vec<Input> = self.waiting.drain(..count).collect();
        let opened: Vec<_> =
            inputs.par_iter().map(|input| Source::open(input, &self.options, &self.word_list)).collect();
        for source in opened {
            match source {
                Ok(Ok(source)) => self.open.push_back(Ok(source)),
                Ok(Err(stray)) => self.left_out.push(stray),
                Err(fault) => self.open.push_back(Err(fault)),
            }
        }
    }
}

/// Enough text to keep all threads busy.
fn batch_bytes() -> usize {
    3 * PIECE * rayon::current_num_threads()
}

impl Iterator for Pieces {
    type Item = Result<Piece>;

    fn next(&mut self) -> Option<Result<Piece>> {
        loop {
            let mut source = match self.open.pop_front() {
                Some(Ok(source)) => source,
                Some(Err(fault)) => return Some(Err(fault)),
                None if self.waiting.is_empty() => return None,
                None => {
                    self.open_more();
                    continue;
                }
            };
            match source.next_piece() {
                Ok(Some(piece)) => {
                    self.open.push_front(Ok(source));
                    return Some(Ok(piece));
                }
                Ok(None) => self.read.push(source.report()),
                Err(fault) => return Some(Err(fault)),
            }
        }
    }
}
