//! A result with its origin, and the file in which a run keeps it.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::gold::{digest, file_name};
use super::{Evaluation, Gold, Subject};
use crate::archive::{Level, LevelNumber, Settings};
use crate::atomic;
use crate::error::{At, Error, Result};

/// The folder of a run that holds saved results.
const FOLDER: &str = "eval";

const FORMAT_VERSION: u32 = 1;

/// A result, with all that is needed to tell what it is a result of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record<T> {
    /// The version of this layout.
    pub format_version: u32,
    /// [`Evaluation::NAME`].
    pub evaluation: String,
    /// The level's number.
    pub level: LevelNumber,
    /// The name of the level's file, without its folder.
    pub file: String,
    /// The folder of that file. It is not saved, since a run may be moved.
    #[serde(skip)]
    pub folder: Option<PathBuf>,
    /// The digest of the level's vectors.
    pub memory_digest: String,
    /// How the level was made.
    pub settings: Settings,
    /// The data that it was scored on.
    pub gold: Gold,
    /// If it was scored on the items that it has in common with other levels, a digest of their vocabularies.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub common: Option<String>,
    /// A digest of the gold data, the evaluation's settings and `common`. Results that share it belong on one curve.
    pub series: String,
    /// The scores.
    #[serde(flatten)]
    pub result: T,
}

impl<T: Evaluation> Record<T> {
    /// Describes the `result` of `level` on `gold`.
    pub fn new(subject: &Subject, gold: &Gold, result: T) -> Self {
        let level = &subject.file;
        let common = subject.common.clone();
        let series = match &common {
            None => digest(&(&gold.digest, result.options())),
            Some(common) => digest(&(&gold.digest, result.options(), common)),
        };
        Self {
            format_version: FORMAT_VERSION,
            evaluation: T::NAME.into(),
            level: level.header.settings.level,
            file: file_name(level.path()),
            folder: Some(atomic::folder_of(level.path()).into()),
            memory_digest: level.memory_digest().into(),
            settings: level.header.settings.clone(),
            gold: gold.clone(),
            common,
            series: series[..8].into(),
            result,
        }
    }

    /// The name of the level's folder, as it was given.
    pub fn run_name(&self) -> String {
        self.folder.as_ref().map(|folder| folder.display().to_string()).unwrap_or_default()
    }

    /// Stores the record beside its level, such as `eval/level-1.pos.brill-tags.5f0c12aa.json`, and returns where.
    /// It replaces only the same evaluation of the same level file.
    pub fn save(&self) -> Result<PathBuf> {
        let run = self.folder.as_ref().ok_or_else(|| Error::invalid("only the result of a level file can be saved"))?;
        let stem = |name: &str| -> String {
            Path::new(name).file_stem().unwrap_or_default().to_string_lossy().chars().take(48).collect()
        };
        let folder = run.join(FOLDER);
        fs::create_dir_all(&folder).at(&folder)?;
        let level = self.file.strip_suffix(".h5").unwrap_or(&self.file);
        let path = folder.join(format!("{level}.{}.{}.{}.json", T::NAME, stem(&self.gold.name), self.series));
        atomic::write(&path, |out| {
            serde_json::to_writer(&mut *out, self)?;
            writeln!(out)
        })?;
        Ok(path)
    }

    /// Whether the level's file in `run` now holds other vectors than were scored. A missing file is not stale.
    pub fn is_stale(&self, run: &Path) -> Result<bool> {
        let path = run.join(&self.file);
        Ok(path.exists() && Level::open(path)?.memory_digest() != self.memory_digest)
    }
}

/// The saved results of one evaluation in `run`, by gold file, then series, then level.
pub fn load<T: Evaluation>(run: &Path) -> Result<Vec<Record<T>>> {
    #[derive(Deserialize)]
    struct Label {
        format_version: u32,
        evaluation: String,
    }
    let folder = run.join(FOLDER);
    let mut records = Vec::<Record<T>>::new();
    if !folder.exists() {
        return Ok(records);
    }
    for entry in fs::read_dir(&folder).at(&folder)? {
        let path = entry.at(&folder)?.path();
        let name = file_name(&path);
        if name.starts_with('.') || !name.ends_with(".json") || !name.contains(&format!(".{}.", T::NAME)) {
            continue;
        }
        let bytes = fs::read(&path).at(&path)?;
        let damaged = |cause| Error::file(&path, format!("not a result of `hololex eval --save`: {cause}"));
        let label: Label = serde_json::from_slice(&bytes).map_err(damaged)?;
        if label.format_version != FORMAT_VERSION {
            return Err(Error::file(&path, "another version of hololex saved this result; evaluate the level again"));
        }
        if label.evaluation == T::NAME {
            let record: Record<T> = serde_json::from_slice(&bytes).map_err(damaged)?;
            records.push(Record { folder: Some(run.into()), ..record });
        }
    }
    records.sort_by_key(|record| (record.gold.name.clone(), record.series.clone(), record.level, record.file.clone()));
    Ok(records)
}
