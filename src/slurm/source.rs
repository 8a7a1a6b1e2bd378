//! What the runs of a pipeline train on, as far as a login node should look at it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;
use walkdir::WalkDir;

use crate::atomic::Draft;
use crate::corpus::{Corpus, PrepareOptions, Summary, prepare};
use crate::error::{At, Error, Result};
use crate::run::Layout;
use crate::text::COMPRESSED;
use crate::train::{self, Control, Forecast, Request};

/// Text up to this size takes a login node a moment to prepare.
const SMALL_BYTES: u64 = 20_000_000;

/// A little under what English takes. A poor guess at the time costs a requeue at worst.
const BYTES_PER_TOKEN: u64 = 5;

/// The corpus of a pipeline, which a job may have yet to make.
pub struct Source {
    corpus: PathBuf,
    text_bytes: Option<u64>,
    known: Known,
}

/// What a forecast has to go on.
enum Known {
    /// The corpus itself.
    Corpus(PathBuf),
    /// A copy of the corpus that the job will make.
    Copy(NamedTempFile),
    /// Sizes alone.
    Sizes {
        /// The most words that the vocabulary can have.
        words: usize,
        /// Roughly the tokens.
        tokens: u64,
    },
}

impl Source {
    /// A corpus that the user has made.
    pub fn prepared(corpus: &Path) -> Self {
        Self { corpus: corpus.into(), text_bytes: None, known: Known::Corpus(corpus.into()) }
    }

    /// Text that a job will give to [`prepare_corpus`], with the same arguments.
    pub fn text(inputs: &[PathBuf], options: &PrepareOptions, run: &Layout, overwrite: bool) -> Result<Self> {
        let corpus = run.corpus();
        let bytes = text_bytes(inputs)?;
        let known = if bytes <= SMALL_BYTES {
            let copy = NamedTempFile::new().at(std::env::temp_dir())?;
            prepare(inputs, copy.path(), options)?;
            check_replacement(run, copy.path(), overwrite)?;
            Known::Copy(copy)
        } else if corpus.exists() && !overwrite {
            // The job will fail unless it makes the same corpus again.
            Known::Corpus(corpus.clone())
        } else {
            let tokens = bytes / BYTES_PER_TOKEN;
            Known::Sizes { words: most_words(options)?.min(tokens as usize), tokens }
        };
        Ok(Self { corpus, text_bytes: Some(bytes), known })
    }

    /// Where the jobs will find the corpus.
    pub fn corpus(&self) -> &Path {
        &self.corpus
    }

    /// Roughly the size of the text, if there is any to prepare.
    pub fn text_bytes(&self) -> Option<u64> {
        self.text_bytes
    }

    /// Whether forecasts come from the size of the text alone.
    pub fn is_estimated(&self) -> bool {
        matches!(self.known, Known::Sizes { .. })
    }

    /// Checks a run on this source, and says what it will need.
    pub fn forecast(&self, request: &Request, control: &Control) -> Result<Forecast> {
        match &self.known {
            Known::Corpus(path) => train::forecast(vec![path.clone()], request, control),
            Known::Copy(copy) => train::forecast(vec![copy.path().to_owned()], request, control),
            Known::Sizes { words, tokens } => train::estimate(*words, *tokens, request, control),
        }
    }
}

/// Makes the corpus of a `run`. A different one that is there already is an error, unless `overwrite`.
pub fn prepare_corpus(inputs: &[PathBuf], options: &PrepareOptions, run: &Layout, overwrite: bool) -> Result<Summary> {
    let corpus = run.corpus();
    let draft = Draft::new(&corpus)?;
    let summary = prepare(inputs, draft.path(), options).map_err(|fault| draft.renamed_in(fault))?;
    check_replacement(run, draft.path(), overwrite)?;
    // Jobs of an earlier submission may have the old file mapped, which replacing it would break on NFS.
    if overwrite || !corpus.exists() {
        draft.commit()?;
    }
    Ok(summary)
}

fn check_replacement(run: &Layout, new: &Path, overwrite: bool) -> Result<()> {
    let kept = run.corpus();
    if !overwrite && kept.exists() && Corpus::open(kept)?.digest() != Corpus::open(new)?.digest() {
        return Err(run.other_corpus());
    }
    Ok(())
}

fn text_bytes(inputs: &[PathBuf]) -> Result<u64> {
    let mut bytes = 0;
    for input in inputs {
        // A job cannot read this shell's pipes.
        if !input.is_file() && !input.is_dir() {
            return Err(Error::file(input, "there is no such file or folder"));
        }
        File::open(input).at(input)?;
        // What cannot be listed is for `prepare` to judge.
        for entry in WalkDir::new(input).follow_links(true).into_iter().flatten() {
            let extension = entry.path().extension().unwrap_or_default();
            let is_packed = COMPRESSED.iter().chain(&["tgz", "zip"]).any(|known| extension.eq_ignore_ascii_case(known));
            // Text shrinks to about a quarter.
            let factor = if is_packed { 4 } else { 1 };
            bytes += factor * entry.metadata().ok().filter(|found| found.is_file()).map_or(0, |found| found.len());
        }
    }
    Ok(bytes)
}

/// The largest vocabulary that `options` allow. It also checks that the files that they name are there.
fn most_words(options: &PrepareOptions) -> Result<usize> {
    if let Some(path) = &options.read.word_list {
        File::open(path).at(path)?;
    }
    let listed = match &options.vocabulary {
        Some(path) => fs::read(path).at(path)?.split(|&byte| byte == b'\n').count(),
        None => options.words.max_words,
    };
    // One more for <unk>.
    Ok(listed.saturating_add(1))
}
