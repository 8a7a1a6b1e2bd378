//! A run's folder: whose it is, and what is in it beside the levels.
//!
//! Two guards keep jobs from damaging each other. A lock, which dies with its holder, turns a second job away. Where
//! locks do not work, `run.json` does: it is made exclusively, a job with other settings is refused, and jobs with the
//! same settings only ever rename the same bits into place.

use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Read};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};
use xxhash_rust::xxh3::xxh3_128;

use super::Job;
use crate::archive::{Level, LevelFile, Settings, Times, levels_in};
use crate::atomic::{self, DRAFT_SUFFIX, Draft};
use crate::cluster::host;
use crate::error::{At, Error, Result};

const MANIFEST: &str = "run.json";
const TIMES: &str = "times.json";
const LOCK: &str = ".lock";

/// How long to wait for the lock. The ranks of a killed job can outlive their launcher by a moment.
const PATIENCE: Duration = Duration::from_secs(3);

/// A draft that nobody has written to for this long is dead, even if we cannot tell whose it was.
const ABANDONED: Duration = Duration::from_secs(3600);

/// Where a run keeps the checkpoint of a level.
pub fn checkpoint_path(run: &Path, level: Level) -> PathBuf {
    run.join(format!("checkpoint-{level}.h5"))
}

/// Where a run keeps the corpus that it made from text.
pub fn corpus_path(run: &Path) -> PathBuf {
    run.join("text.corpus")
}

/// The settings that all levels of a run share.
fn identity(settings: &Settings) -> Map<String, Value> {
    let Ok(Value::Object(mut fields)) = serde_json::to_value(settings) else { unreachable!("settings are a struct") };
    fields.retain(|name, _| !["level", "below_digest", "program_version"].contains(&name.as_str()));
    fields.sort_keys();
    fields
}

/// Each setting that differs, by the name that the user knows.
fn differences(found: &Map<String, Value>, asked: &Map<String, Value>) -> Vec<String> {
    let names = asked.keys().chain(found.keys().filter(|name| !asked.contains_key(*name)));
    let show = |value: Option<&Value>| value.map_or("not set".into(), Value::to_string);
    let describe = |name: &String| match name.as_str() {
        "corpus_digest" => "the corpus is different".into(),
        "from_digest" => "--from is different".into(),
        "stop_words" => "the stop words are different".into(),
        _ => {
            format!("{} is {} there and {} here", name.replace('_', "-"), show(found.get(name)), show(asked.get(name)))
        }
    };
    names.filter(|name| found.get(*name) != asked.get(*name)).map(describe).collect()
}

impl Job {
    /// A digest of the settings, the corpus and the level below.
    pub(super) fn digest(&self, below_digest: &str) -> String {
        format!("{:032x}", xxh3_128(json!([identity(self.settings()), below_digest]).to_string().as_bytes()))
    }

    /// Fails if `folder` holds a run with other settings.
    pub fn check_folder(&self, folder: &Path) -> Result<()> {
        let (manifest, mut found) = (folder.join(MANIFEST), Vec::new());
        if manifest.exists() {
            let text = fs::read(&manifest).at(&manifest)?;
            let damaged = |cause| Error::file(&manifest, format!("it is damaged ({cause}); remove it and run again"));
            found.push(serde_json::from_slice(&text).map_err(damaged)?);
        }
        if folder.exists() {
            // A damaged level is reported when its turn comes.
            let levels = levels_in(folder)?.into_iter().filter_map(|path| LevelFile::open(path).ok());
            found.extend(levels.map(|level| identity(&level.header.settings)));
        }
        let asked = identity(self.settings());
        match found.iter().map(|found| differences(found, &asked)).find(|differences| !differences.is_empty()) {
            None => Ok(()),
            Some(differences) => {
                let advice = "choose another folder, or replace that run with --overwrite";
                Err(Error::file(
                    folder,
                    format!("this folder holds another run ({}); {advice}", differences.join("; ")),
                ))
            }
        }
    }
}

/// The right to train into a folder, for as long as this is held.
pub struct Folder {
    path: PathBuf,
    _lock: File,
}

impl Folder {
    /// Makes the folder if need be, locks it, and clears away the drafts of dead jobs.
    pub fn claim(path: &Path) -> Result<Self> {
        fs::create_dir_all(path).at(path)?;
        let mut lock =
            File::options().read(true).write(true).create(true).truncate(false).open(path.join(LOCK)).at(path)?;
        let start = Instant::now();
        let locked = loop {
            match lock.try_lock() {
                Err(TryLockError::WouldBlock) if start.elapsed() < PATIENCE => std::thread::sleep(PATIENCE / 100),
                Err(TryLockError::WouldBlock) => {
                    return Err(Error::file(
                        path,
                        "another job is training into this folder; wait for it, or cancel it",
                    ));
                }
                outcome => break outcome.is_ok(),
            }
        };
        // Some file systems lock within a node only, so the lock vouches only for a holder on this one.
        let (mut last_host, host) = (String::new(), host());
        let alone = locked && lock.read_to_string(&mut last_host).is_ok() && last_host == host;
        let folder = Self { path: path.into(), _lock: lock };
        folder.remove(|name, entry| {
            let idle = entry.metadata().and_then(|found| found.modified()).ok().and_then(|time| time.elapsed().ok());
            name.starts_with('.')
                && name.ends_with(DRAFT_SUFFIX)
                && (alone || idle.is_some_and(|idle| idle > ABANDONED))
        })?;
        folder
            ._lock
            .write_all_at(host.as_bytes(), 0)
            .and_then(|()| folder._lock.set_len(host.len() as u64))
            .at(path)?;
        Ok(folder)
    }

    /// Makes the folder `job`'s. If it holds another run, that is an error, or with `overwrite` that run is removed.
    pub fn adopt(&self, job: &Job, overwrite: bool) -> Result<()> {
        let manifest = self.path.join(MANIFEST);
        match job.check_folder(&self.path) {
            Err(_) if overwrite => self.clear(job)?,
            checked => checked?,
        }
        if manifest.exists() {
            return Ok(());
        }
        let draft = Draft::new(&manifest)?;
        serde_json::to_writer_pretty(draft.file(), &identity(job.settings()))
            .map_err(std::io::Error::from)
            .at(&manifest)?;
        match draft.commit_new() {
            Err(Error::Io { source, .. }) if source.kind() == ErrorKind::AlreadyExists => job.check_folder(&self.path),
            committed => committed,
        }
    }

    /// Removes a run's own files and the results of its evaluations. The manifest goes last, in case this job dies.
    fn clear(&self, job: &Job) -> Result<()> {
        let real = |path: &Path| path.canonicalize().ok();
        if let Some(from) = job
            .from
            .as_ref()
            .filter(|from| real(from.path()).as_deref().and_then(Path::parent) == real(&self.path).as_deref())
        {
            return Err(Error::file(from.path(), "--overwrite would remove this file, which --from needs"));
        }
        let numbered = |name: &str, stem| {
            name.strip_prefix(stem).and_then(|rest| rest.strip_suffix(".h5")).is_some_and(|n| n.parse::<u32>().is_ok())
        };
        self.remove(|name, _| numbered(name, "level-") || numbered(name, "checkpoint-") || name == TIMES)?;
        let results = self.path.join("eval");
        if results.is_dir() {
            remove_from(&results, |name, _| name.starts_with("level-") && name.ends_with(".json"))?;
        }
        self.remove(|name, _| name == MANIFEST)
    }

    fn remove(&self, chosen: impl Fn(&str, &fs::DirEntry) -> bool) -> Result<()> {
        remove_from(&self.path, chosen)
    }
}

fn remove_from(folder: &Path, chosen: impl Fn(&str, &fs::DirEntry) -> bool) -> Result<()> {
    for entry in fs::read_dir(folder).at(folder)? {
        let entry = entry.at(folder)?;
        if chosen(&entry.file_name().to_string_lossy(), &entry) {
            fs::remove_file(entry.path()).at(entry.path())?;
        }
    }
    Ok(())
}

/// Notes in `times.json` where the time for `level` went.
pub fn record_times(run: &Path, level: Level, ranks: usize, times: Times) -> Result<()> {
    let path = run.join(TIMES);
    let mut all: Map<String, Value> =
        fs::read(&path).ok().and_then(|text| serde_json::from_slice(&text).ok()).unwrap_or_default();
    all.insert(
        format!("level-{level}"),
        json!({ "ranks": ranks, "threads": rayon::current_num_threads(), "seconds": times }),
    );
    atomic::write(&path, |out| Ok(serde_json::to_writer_pretty(out, &all)?))
}
