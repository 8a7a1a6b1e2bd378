//! Results with their origin, their files under `RUN/eval/`, and the tests between levels.

use std::collections::HashMap;
use std::fs;
use std::hash::Hash;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{LeftOut, Subject, stats};
use crate::archive::{Level, LevelNumber, Settings};
use crate::atomic;
use crate::error::{At, Error, Result};

/// The folder of a run that holds saved results.
const FOLDER: &str = "eval";

const FORMAT_VERSION: u32 = 1;

/// The result of one evaluation on one level.
pub trait Evaluation: Serialize + DeserializeOwned {
    /// The subcommand.
    const NAME: &str;

    /// The settings that results must share to be compared.
    fn options(&self) -> impl Serialize;

    /// The gold items that were not scored.
    fn left_out(&self) -> &LeftOut;

    /// The one number that sums the result up, if there is one.
    fn score(&self) -> Option<Score>;

    /// The paired tests of this result against that of a `lower` level, for the same gold data and settings.
    fn tests_against(&self, _lower: &Self) -> Vec<Test> {
        Vec::new()
    }
}

/// The main score of a result.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Score {
    /// What it measures, such as `accuracy`.
    pub measure: &'static str,
    /// The score.
    pub value: f64,
    /// Its 95% interval.
    pub interval: Option<[f64; 2]>,
    /// How many items it is a score of.
    pub items: usize,
}

/// Which data a result was scored on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gold {
    /// The file's name without its folder, or a word such as `drawn` for items that came from no file.
    pub name: String,
    /// A digest of the items, which does not depend on how the file was saved.
    pub digest: String,
}

impl Gold {
    /// Describes `items` that came from `path`.
    pub fn new(path: impl AsRef<Path>, items: &impl Serialize) -> Self {
        Self { name: file_name(path.as_ref()), digest: digest(items) }
    }
}

pub(super) fn digest(value: &impl Serialize) -> String {
    format!("{:016x}", xxh3_64(&serde_json::to_vec(value).expect("plain data")))
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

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
    let (folder, mut records) = (run.join(FOLDER), Vec::<Record<T>>::new());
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

/// What a test takes as its independent cases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Over {
    /// Samples of exemplars: whether the difference would hold with other exemplars from this corpus.
    Samples,
    /// Test items: whether it would hold for other words or sentences.
    Items,
}

/// A two-sided repeated-measures permutation test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Test {
    /// What was compared, such as `accuracy`.
    pub measure: String,
    /// The cases.
    pub over: Over,
    /// How many there were.
    pub n: usize,
    /// The mean difference: the upper level less the lower.
    pub difference: f64,
    /// The probability of a difference as large, were the two sides interchangeable.
    pub p: f64,
}

impl Test {
    /// The test of `(upper, lower)` pairs. One case is no evidence, and gives none.
    pub fn paired(measure: &str, over: Over, pairs: impl IntoIterator<Item = (f64, f64)>) -> Option<Self> {
        let (upper, lower): (Vec<f64>, Vec<f64>) = pairs.into_iter().unzip();
        let right_or_wrong = upper.iter().chain(&lower).all(|&score| score == 0.0 || score == 1.0);
        let wins = |a: &[f64], b: &[f64]| a.iter().zip(b).filter(|(a, b)| a > b).count();
        let p = match right_or_wrong {
            true => stats::paired_sign_test(wins(&upper, &lower), wins(&lower, &upper)),
            false => stats::paired_permutation_test(&upper, &lower),
        };
        let (n, difference) = (upper.len(), stats::mean(&upper) - stats::mean(&lower));
        (n > 1).then(|| Self { measure: measure.into(), over, n, difference, p })
    }
}

/// The items that both levels scored, side by side.
pub(super) fn shared_items<'a, T, K: Hash + Eq>(
    upper: &'a [T],
    lower: &'a [T],
    key: impl Fn(&'a T) -> K,
) -> Vec<(&'a T, &'a T)> {
    let lower: HashMap<K, &T> = lower.iter().map(|item| (key(item), item)).collect();
    upper.iter().filter_map(|item| Some((item, *lower.get(&key(item))?))).collect()
}

/// A test between two levels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// The lower level.
    pub lower: LevelNumber,
    /// The upper level.
    pub upper: LevelNumber,
    /// The test.
    #[serde(flatten)]
    pub test: Test,
}

/// The tests between each record and the one before it, where both are of one series and one folder.
pub fn between_levels<'a, T: Evaluation + 'a>(records: impl IntoIterator<Item = &'a Record<T>>) -> Vec<Comparison> {
    let records: Vec<_> = records.into_iter().collect();
    let neighbours =
        records.windows(2).filter(|pair| pair[0].series == pair[1].series && pair[0].folder == pair[1].folder);
    let compare = |pair: &[&Record<T>]| {
        let (lower, upper) = (pair[0].level, pair[1].level);
        pair[1].result.tests_against(&pair[0].result).into_iter().map(move |test| Comparison { lower, upper, test })
    };
    neighbours.flat_map(compare).collect()
}
