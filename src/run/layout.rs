//! The names of the files in a run's folder.

use std::path::{Path, PathBuf};

use super::Identity;
use crate::archive::LevelNumber;
use crate::error::{At, Error, Result, Setting};

pub(super) const MANIFEST: &str = "run.json";
pub(super) const TIMES: &str = "times.json";
pub(super) const CORPUS: &str = "text.corpus";
const LOCK: &str = ".lock";

/// Where a run keeps each thing. The folder need not exist.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    folder: PathBuf,
}

impl Layout {
    /// The layout of a run in `folder`.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    /// The layout of the folder that holds `file`.
    pub fn around(file: &Path) -> Self {
        Self::new(crate::atomic::folder_of(file))
    }

    /// The run's folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Whether the folder is a run's, or a job is making it one.
    pub fn is_run(&self) -> bool {
        self.manifest().exists() || self.lock().exists()
    }

    /// The file of a level.
    pub fn level(&self, level: LevelNumber) -> PathBuf {
        self.folder.join(format!("level-{level}.h5"))
    }

    /// The checkpoint of an unfinished level.
    pub fn checkpoint(&self, level: LevelNumber) -> PathBuf {
        self.folder.join(format!("checkpoint-{level}.h5"))
    }

    /// The corpus that the run made, if its input was text.
    pub fn corpus(&self) -> PathBuf {
        self.folder.join(CORPUS)
    }

    /// The refusal to replace that corpus by another.
    pub(crate) fn other_corpus(&self) -> Error {
        let advice = format!("choose another folder, or replace it with {}", Setting("overwrite"));
        Error::file(self.corpus(), format!("it was made from other text or options; {advice}"))
    }

    /// The folder of saved evaluations.
    pub fn results(&self) -> PathBuf {
        self.folder.join("eval")
    }

    /// The run that is the model as it stood after this many words.
    pub fn snapshot(&self, words: u64) -> Self {
        Self::new(self.folder.join(format!("at-{words}")))
    }

    /// The snapshots that are there, each with its number of words, earliest first. Another run that a user has put
    /// under such a name is none.
    pub fn snapshots(&self) -> Result<Vec<(u64, Self)>> {
        let mut points: Vec<u64> =
            names_in(&self.folder)?.iter().filter_map(|name| name.strip_prefix("at-")?.parse().ok()).collect();
        points.sort_unstable();
        let mut snapshots = Vec::new();
        for words in points {
            let snapshot = self.snapshot(words);
            if snapshot.is_run() && !self.is_stranger(&snapshot)? {
                snapshots.push((words, snapshot));
            }
        }
        Ok(snapshots)
    }

    /// Whether the manifests show that this run did not take `snapshot`.
    fn is_stranger(&self, snapshot: &Self) -> Result<bool> {
        Ok(match (Identity::read(self)?, Identity::read(snapshot)?) {
            (Some(run), Some(snapshot)) => !snapshot.is_snapshot_of(&run),
            _ => false,
        })
    }

    pub(super) fn manifest(&self) -> PathBuf {
        self.folder.join(MANIFEST)
    }

    pub(super) fn times(&self) -> PathBuf {
        self.folder.join(TIMES)
    }

    pub(super) fn lock(&self) -> PathBuf {
        self.folder.join(LOCK)
    }

    /// The numbers of the level files that are there, lowest first.
    pub fn levels(&self) -> Result<Vec<LevelNumber>> {
        self.numbered("level-")
    }

    /// The numbers of the checkpoints that are there, lowest first.
    pub fn checkpoints(&self) -> Result<Vec<LevelNumber>> {
        self.numbered("checkpoint-")
    }

    fn numbered(&self, stem: &str) -> Result<Vec<LevelNumber>> {
        let mut numbers: Vec<_> = names_in(&self.folder)?.iter().filter_map(|name| number_in(name, stem)).collect();
        numbers.sort();
        Ok(numbers)
    }
}

/// The names of all that `folder` holds.
pub(super) fn names_in(folder: &Path) -> Result<Vec<String>> {
    let entries = std::fs::read_dir(folder).at(folder)?;
    entries.map(|entry| Ok(entry.at(folder)?.file_name().to_string_lossy().into_owned())).collect()
}

/// The number in a name such as `level-2.h5`, whose `stem` is `level-`.
pub(super) fn number_in(name: &str, stem: &str) -> Option<LevelNumber> {
    let digits = name.strip_prefix(stem)?.strip_suffix(".h5")?;
    digits.parse().ok().filter(|number: &u32| number.to_string() == digits).map(LevelNumber)
}
