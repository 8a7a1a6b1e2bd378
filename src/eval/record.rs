//! A result with its origin, and the file in which a run keeps it.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::batch::layout_around;
use super::gold::{digest, file_name};
use super::{Evaluation, Gold, Subject};
use crate::archive::{LevelNumber, Settings};
use crate::atomic;
use crate::error::{At, Error, Result};
use crate::run::{Layout, Run};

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
    /// The run's folder, or the level's file if that was given alone. It is not saved, since a run may be moved.
    #[serde(skip)]
    pub run: String,
    /// The folder that the level's file is in.
    #[serde(skip)]
    layout: Option<Layout>,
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
        let level = &subject.level;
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
            run: subject.run.clone(),
            layout: layout_around(level),
            memory_digest: level.memory_digest().into(),
            settings: level.header.settings.clone(),
            gold: gold.clone(),
            common,
            series: series[..8].into(),
            result,
        }
    }

    /// Stores the record beside its level, such as `eval/level-1.pos.brill-tags.5f0c12aa.json`, and returns where.
    /// It replaces only the same evaluation of the same level file.
    pub fn save(&self) -> Result<PathBuf> {
        let unsaved = || Error::invalid("a result is saved beside its level, so save the level first");
        let folder = self.layout.as_ref().ok_or_else(unsaved)?.results();
        let stem = |name: &str| -> String {
            Path::new(name).file_stem().unwrap_or_default().to_string_lossy().chars().take(48).collect()
        };
        fs::create_dir_all(&folder).at(&folder)?;
        let level = self.file.strip_suffix(".h5").unwrap_or(&self.file);
        let path = folder.join(format!("{level}.{}.{}.{}.json", T::NAME, stem(&self.gold.name), self.series));
        atomic::write(&path, |out| {
            serde_json::to_writer(&mut *out, self)?;
            writeln!(out)
        })?;
        Ok(path)
    }
}

/// The saved results of one evaluation in `run`, by gold file, then series, then level.
pub fn load<T: Evaluation>(run: &Run) -> Result<Vec<Record<T>>> {
    #[derive(Deserialize)]
    struct Label {
        format_version: u32,
        evaluation: String,
    }
    let mut records = Vec::<Record<T>>::new();
    let Some(layout) = run.layout().filter(|layout| layout.results().exists()) else { return Ok(records) };
    let folder = layout.results();
    for entry in fs::read_dir(&folder).at(&folder)? {
        let path = entry.at(&folder)?.path();
        let name = file_name(&path);
        if name.starts_with('.') || !name.ends_with(".json") || !name.contains(&format!(".{}.", T::NAME)) {
            continue;
        }
        let bytes = fs::read(&path).at(&path)?;
        let damaged = |cause| Error::file(&path, format!("not a saved evaluation: {cause}"));
        let label: Label = serde_json::from_slice(&bytes).map_err(damaged)?;
        if label.format_version != FORMAT_VERSION {
            return Err(Error::file(&path, "another version of hololex saved this result; evaluate the level again"));
        }
        if label.evaluation == T::NAME {
            let record: Record<T> = serde_json::from_slice(&bytes).map_err(damaged)?;
            records.push(Record { run: layout.folder().display().to_string(), layout: Some(layout.clone()), ..record });
        }
    }
    records.sort_by_key(|record| (record.gold.name.clone(), record.series.clone(), record.level, record.file.clone()));
    Ok(records)
}
