//! What a corpus, a level, a checkpoint or a run holds, once all its checksums are verified.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Layout, Run};
use crate::archive::{Checkpoint, Level, Settings, Stamp, Text};
use crate::corpus::Corpus;
use crate::text::Rules;
use crate::{Error, Result};

/// The facts about something that hololex has stored.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[expect(missing_docs, reason = "the fields are named in docs/reference/formats.md")]
pub enum Stored {
    Corpus {
        path: String,
        sentences: u64,
        tokens: u64,
        words: usize,
        digest: String,
        #[serde(flatten)]
        rules: Rules,
    },
    Level {
        path: String,
        words: usize,
        tokens: u64,
        memory_digest: String,
        #[serde(flatten)]
        settings: Box<Settings>,
        texts: Vec<Text>,
    },
    Checkpoint {
        path: String,
        blocks: usize,
        blocks_done: usize,
        #[serde(flatten)]
        stamp: Stamp,
    },
    Run {
        /// Its levels, and then its checkpoints.
        files: Vec<Stored>,
        snapshots: Vec<PathBuf>,
    },
}

/// Verifies the file or the run at `path`, and describes it.
pub fn inspect(path: impl AsRef<Path>) -> Result<Stored> {
    let path = path.as_ref();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if path.is_dir() {
        inspect_run(path)
    } else if Corpus::is_corpus(path) || name.ends_with(".corpus") {
        inspect_corpus(&Corpus::open(path)?)
    } else if name.starts_with("checkpoint-") {
        inspect_checkpoint(path)
    } else {
        inspect_level(&Level::open(path)?)
    }
}

fn inspect_corpus(corpus: &Corpus) -> Result<Stored> {
    corpus.verify()?;
    Ok(Stored::Corpus {
        path: corpus.path().to_string_lossy().into(),
        sentences: corpus.sentences(),
        tokens: corpus.len(),
        words: corpus.vocabulary().len(),
        digest: corpus.digest().into(),
        rules: corpus.rules(),
    })
}

fn inspect_level(level: &Level) -> Result<Stored> {
    level.check()?;
    let header = &level.header;
    Ok(Stored::Level {
        path: level.path().to_string_lossy().into(),
        words: header.vocabulary.len(),
        tokens: header.vocabulary.counts().iter().sum(),
        memory_digest: level.memory_digest().into(),
        settings: Box::new(header.settings.clone()),
        texts: header.history.texts.clone(),
    })
}

fn inspect_checkpoint(path: &Path) -> Result<Stored> {
    let checkpoint = Checkpoint::open(path)?;
    checkpoint.verify()?;
    let done = checkpoint.done()?;
    Ok(Stored::Checkpoint {
        path: path.to_string_lossy().into(),
        blocks: done.len(),
        blocks_done: done.iter().filter(|&&done| done != 0).count(),
        stamp: checkpoint.stamp,
    })
}

/// All damaged files of the run, its own corpus among them, are reported at once.
fn inspect_run(folder: &Path) -> Result<Stored> {
    let layout = Layout::new(folder);
    let mut found: Vec<Result<Stored>> = match Run::open(folder) {
        Ok(run) => run.levels().iter().map(inspect_level).collect(),
        Err(fault) => {
            // The levels that do open may still be damaged in their other tables.
            let opened = layout.levels()?.into_iter().filter_map(|level| Level::open(layout.level(level)).ok());
            [Err(fault)].into_iter().chain(opened.map(|level| inspect_level(&level))).collect()
        }
    };
    found.extend(layout.checkpoints()?.into_iter().map(|level| inspect_checkpoint(&layout.checkpoint(level))));
    if found.is_empty() {
        return Err(Error::file(folder, "this folder holds no levels"));
    }
    let mut files = Vec::new();
    let mut faults = Vec::new();
    for file in found {
        match file {
            Ok(file) => files.push(file),
            Err(fault) => faults.push(fault),
        }
    }
    if layout.corpus().exists() {
        faults.extend(inspect(layout.corpus()).err());
    }
    let snapshots: Vec<PathBuf> =
        layout.snapshots()?.into_iter().map(|(_, snapshot)| snapshot.folder().into()).collect();
    faults.extend(snapshots.iter().filter_map(|snapshot| inspect_run(snapshot).err()));
    Error::all(faults)?;
    Ok(Stored::Run { files, snapshots })
}
