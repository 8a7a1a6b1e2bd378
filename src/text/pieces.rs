//! Files, folders and standard input as one ordered stream of pieces, and a way to process them on all threads.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};
use rayon::prelude::*;

use super::indexed::read_word_list;
use super::source::{self, FileRead, OpenText, Opened, PIECE};
use super::walk::{self, Input, LeftOut};
use super::{Format, Language, Piece, Rules};
use crate::error::Setting;
use crate::{Error, Result, interrupt};

/// The most files that are opened at once.
const OPEN_FILES: usize = 256;

/// How to find the sentences of plain text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sentences {
    /// Choose for each file.
    #[default]
    Auto,
    /// Punctuation and paragraphs end sentences.
    Prose,
    /// A line is a sentence.
    Lines,
}

impl FromStr for Sentences {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "auto" => Ok(Self::Auto),
            "prose" => Ok(Self::Prose),
            "lines" => Ok(Self::Lines),
            _ => Err(Error::invalid(format!("{} is auto, prose or lines, not {name:?}", Setting("sentences")))),
        }
    }
}

/// How to read files.
#[derive(Clone, Debug)]
pub struct ReadOptions {
    /// The format of every file. `None` goes by each one's signature or extension.
    pub format: Option<Format>,
    /// The column or field that holds the text, if not `text`. A number counts the columns of a file with no headings.
    pub text_column: Option<String>,
    /// The codes or roles of the speakers to read in transcripts, or all if none. One with `-` in front is left out.
    pub speakers: Vec<String>,
    /// Whether sentences carry their [`Record`](super::Record).
    pub facts: bool,
    /// Whether a tagged corpus gives its own tokens, such as `did` and `n't`, rather than the words as written.
    pub tokenized: bool,
    /// The language, whose abbreviations end no sentence.
    pub language: Option<Language>,
    /// How to find the sentences of text whose format does not mark them.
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
        Self {
            format: None,
            text_column: None,
            speakers: Vec::new(),
            facts: false,
            tokenized: false,
            language: None,
            sentences: Sentences::Auto,
            encoding: UTF_8,
            word_list: None,
            lengths: None,
        }
    }
}

impl ReadOptions {
    /// The rules, as far as they bear on where sentences end.
    pub(super) fn rules(&self) -> Rules {
        Rules { tokenized: self.tokenized, language: self.language, ..Rules::default() }
    }

    pub(super) fn text_column(&self) -> &str {
        self.text_column.as_deref().unwrap_or("text")
    }

    /// How a cell, a field or a block of markup marks its sentences.
    pub(super) fn layout_of_records(&self) -> Format {
        if self.sentences == Sentences::Lines { Format::Lines } else { Format::Paragraphs }
    }
}

/// The encoding that `label` names, such as `latin1` or `cp1251`.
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

/// A file that has not been read to its end.
enum Pending {
    Unopened(Input),
    Open(Box<OpenText>),
    Failed(Error),
}

/// The pieces of some inputs, in an order that depends on the inputs alone.
///
/// A file that cannot be read gives one error, and the stream goes on with the next file.
pub struct Pieces {
    options: ReadOptions,
    word_list: Arc<[String]>,
    pending: VecDeque<Pending>,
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
        let pending = walk::walk(inputs, &not_text, &mut left_out)?.into_iter().map(Pending::Unopened).collect();
        let word_list = options.word_list.as_ref().map(|path| read_word_list(path, options.encoding)).transpose()?;
        let word_list = word_list.unwrap_or_default().into();
        Ok(Self { options: options.clone(), word_list, pending, read: Vec::new(), left_out })
    }

    /// The files that have been read to their end.
    pub fn files(&self) -> &[FileRead] {
        &self.read
    }

    /// The stray files found so far.
    pub fn left_out(&self) -> &[LeftOut] {
        &self.left_out
    }

    /// Takes the language from the script of the first text, if that has no spaces between its words, and returns it.
    pub(crate) fn adopt_language_of_script(&mut self) -> Option<Language> {
        while !matches!(self.pending.front()?, Pending::Open(_) | Pending::Failed(_)) {
            self.open_more();
        }
        let Pending::Open(source) = self.pending.front()? else { return None };
        self.options.language = Language::of_script(source.text_ahead());
        self.options.language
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
        let mut batch = Vec::new();
        let mut results = Vec::new();
        loop {
            interrupt::check();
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
                Ok(next) if next.is_empty() && results.is_empty() => return self.check_speakers(),
                Ok(next) => next,
                Err(fault) => {
                    return Err(Error::Many([fault].into_iter().chain(self.filter_map(Result::err)).collect()));
                }
            };
        }
    }

    /// Refuses a name that fits no speaker: with a slip in `-CHI`, the child's speech would be read unnoticed.
    fn check_speakers(&self) -> Result<()> {
        let known: BTreeSet<&str> =
            self.read.iter().flat_map(|file| &file.speakers).flat_map(|(code, role)| [code.as_str(), role]).collect();
        let mut names = self.options.speakers.iter().map(|name| name.trim_start_matches('-'));
        let Some(name) = names.find(|name| !known.iter().any(|known| known.eq_ignore_ascii_case(name))) else {
            return Ok(());
        };
        let listed: Vec<&str> = known.into_iter().filter(|known| !known.is_empty()).take(40).collect();
        let found = match listed[..] {
            [] => "no input is a CHAT transcript".into(),
            _ => format!("there are {}", listed.join(", ")),
        };
        let cause = format!("{} names \"{name}\", which is no speaker's code or role", Setting("speakers"));
        Err(Error::invalid(format!("{cause}; {found}")))
    }

    fn next_batch(&mut self) -> Result<Vec<Piece>> {
        let mut batch = Vec::new();
        let mut bytes = 0;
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
        let mut inputs = Vec::new();
        let mut bytes = 0;
        let is_unopened = |file: &mut Pending| matches!(file, Pending::Unopened(_));
        while inputs.len() < OPEN_FILES
            && bytes < batch_bytes() as u64
            && let Some(Pending::Unopened(input)) = self.pending.pop_front_if(is_unopened)
        {
            bytes += input.size.min(PIECE as u64);
            inputs.push(input);
        }
        let opened: Vec<_> = inputs.par_iter().map(|input| source::open(input, &self.options)).collect();
        let mut next = Vec::new();
        for file in opened {
            match file {
                Ok(Opened::Text(source)) => next.push(Pending::Open(source)),
                Ok(Opened::Archive { members, left_out }) => {
                    next.extend(members.into_iter().map(Pending::Unopened));
                    self.left_out.extend(left_out);
                }
                Ok(Opened::Stray(stray)) => self.left_out.push(stray),
                Err(fault) => next.push(Pending::Failed(fault)),
            }
        }
        for file in next.into_iter().rev() {
            self.pending.push_front(file);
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
            let mut source = match self.pending.pop_front()? {
                Pending::Open(source) => source,
                Pending::Failed(fault) => return Some(Err(fault)),
                unopened => {
                    self.pending.push_front(unopened);
                    self.open_more();
                    continue;
                }
            };
            match source.next_piece() {
                Ok(Some(piece)) => {
                    self.pending.push_front(Pending::Open(source));
                    return Some(Ok(Piece { word_list: self.word_list.clone(), rules: self.options.rules(), ..piece }));
                }
                Ok(None) => self.read.push(source.into_report()),
                Err(fault) => return Some(Err(fault)),
            }
        }
    }
}
