//! A run's folder: whose it is, and what is in it beside the levels.
//!
//! Two guards keep jobs from damaging each other. A lock, which dies with its holder, turns a second job away. Where
//! locks do not work, `run.json` does: it is made exclusively, a job with other settings is refused, and jobs with the
//! same settings only ever rename the same bits into place.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};
use xxhash_rust::xxh3::xxh3_128;

use super::Job;
use crate::archive::{Level, LevelNumber, Settings, Times, levels_in};
use crate::atomic::{self, DRAFT_SUFFIX, Draft};
use crate::cluster::host;
use crate::corpus::Corpus;
use crate::error::{At, Error, Result};

const MANIFEST: &str = "run.json";
const TIMES: &str = "times.json";
const CORPUS: &str = "text.corpus";
const LOCK: &str = ".lock";

/// How long to wait for the lock. The ranks of a killed job can outlive their launcher by a moment.
const PATIENCE: Duration = Duration::from_secs(3);

/// A draft that nobody has written to for this long is dead, even if we cannot tell whose it was.
const ABANDONED: Duration = Duration::from_secs(600);

/// Where a run keeps the checkpoint of a level.
pub fn checkpoint_path(run: &Path, level: LevelNumber) -> PathBuf {
    run.join(format!("checkpoint-{level}.h5"))
}

/// Where a run keeps the corpus that it made from text.
pub fn corpus_path(run: &Path) -> PathBuf {
    run.join(CORPUS)
}

/// The settings that all levels of a run share.
fn identity(settings: &Settings) -> Map<String, Value> {
    let Ok(Value::Object(mut fields)) = serde_json::to_value(settings) else { unreachable!("settings are a struct") };
    fields.retain(|name, _| !["level", "below_digest", "program_version"].contains(&name.as_str()));
    fields.sort_keys();
    fields
}

/// The settings that differ, if any, by the names that the user knows.
fn differences(found: &Map<String, Value>, asked: &Map<String, Value>) -> Option<String> {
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
    let all = Vec::from_iter(names.filter(|name| found.get(*name) != asked.get(*name)).map(describe));
    (!all.is_empty()).then(|| all.join("; "))
}

impl Job {
    /// A digest of the settings, the corpus and the level below.
    pub(super) fn digest(&self, below_digest: &str) -> String {
        format!("{:032x}", xxh3_128(json!([identity(self.settings()), below_digest]).to_string().as_bytes()))
    }

    /// How the run in `folder` differs from this job, if it does.
    fn clash(&self, folder: &Path) -> Result<Option<String>> {
        let mut found = Vec::from_iter(read_manifest(folder)?);
        if folder.exists() {
            // A damaged level is reported when its turn comes.
            let levels = levels_in(folder)?.into_iter().filter_map(|path| Level::open(path).ok());
            found.extend(levels.map(|level| identity(&level.header.settings)));
        }
        let asked = identity(self.settings());
        Ok(found.iter().find_map(|found| differences(found, &asked)))
    }

    /// Whether `folder` holds a run with other settings. Without `overwrite`, that is an error.
    pub fn check_folder(&self, folder: &Path, overwrite: bool) -> Result<bool> {
        match self.clash(folder)? {
            Some(clash) if !overwrite => {
                let advice = "choose another folder, or replace that run with --overwrite";
                Err(Error::file(folder, format!("this folder holds another run ({clash}); {advice}")))
            }
            clash => Ok(clash.is_some()),
        }
    }

    /// Fails if `folder` keeps a corpus, which this job's would replace, that was made from other text.
    pub fn check_own_corpus(&self, folder: &Path) -> Result<()> {
        let path = corpus_path(folder);
        if Corpus::open(&path).is_ok_and(|kept| kept.digest() != self.corpus.digest()) {
            let advice = "choose another folder, or replace it with --overwrite";
            return Err(Error::file(path, format!("it was made from other text or options; {advice}")));
        }
        Ok(())
    }

    /// Fails if `level` has other settings than this job.
    pub(super) fn check_level(&self, level: &Level) -> Result<()> {
        let clash = differences(&identity(&level.header.settings), &identity(self.settings()));
        clash.map_or(Ok(()), |clash| Err(Error::file(level.path(), format!("it belongs to another run ({clash})"))))
    }

    /// Fails if `folder` has been given to another job, as `--overwrite` can do where locks do not work.
    pub(super) fn check_still_owns(&self, folder: &Path) -> Result<()> {
        let clash = read_manifest(folder)?.and_then(|found| differences(&found, &identity(self.settings())));
        clash.map_or(Ok(()), |clash| Err(Error::file(folder, format!("another run has taken this folder ({clash})"))))
    }
}

fn read_manifest(folder: &Path) -> Result<Option<Map<String, Value>>> {
    let manifest = folder.join(MANIFEST);
    let damaged = |cause| Error::file(&manifest, format!("it is damaged ({cause}); remove it and run again"));
    manifest.exists().then(|| serde_json::from_slice(&fs::read(&manifest).at(&manifest)?).map_err(damaged)).transpose()
}

/// Whether `name` is that of a level, a checkpoint or the record of their times.
fn is_trained(name: &str) -> bool {
    let number = |stem| name.strip_prefix(stem)?.strip_suffix(".h5")?.parse::<u32>().ok();
    number("level-").or(number("checkpoint-")).is_some() || name == TIMES
}

/// Whether `name` is a draft that training made. Other commands may be writing theirs in the same folder.
fn is_our_draft(name: &str) -> bool {
    let of = name.strip_prefix('.').and_then(|name| name.strip_suffix(DRAFT_SUFFIX)?.rsplit_once('.'));
    of.is_some_and(|(of, _)| is_trained(of) || of == MANIFEST || of == CORPUS || is_our_draft(of))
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
        let lock_path = path.join(LOCK);
        let lock = File::options().read(true).write(true).create(true).truncate(false).open(&lock_path).at(path)?;
        let holder = || fs::read_to_string(&lock_path).unwrap_or_default();
        let start = Instant::now();
        let locked = loop {
            match lock.try_lock() {
                Err(TryLockError::WouldBlock) if start.elapsed() < PATIENCE => std::thread::sleep(PATIENCE / 100),
                Err(TryLockError::WouldBlock) => {
                    let cause = format!("another job is training into this folder ({})", holder().trim());
                    return Err(Error::file(path, format!("{cause}; wait for it, or cancel it")));
                }
                outcome => break outcome.is_ok(),
            }
        };
        // Some file systems lock within a node only, so the lock vouches only for a holder on this one.
        let here = format!("host {}, ", host());
        let alone = locked && holder().starts_with(&here);
        remove_from(path, |name, entry| {
            let idle = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
            is_our_draft(name) && (alone || idle().is_some_and(|idle| idle > ABANDONED))
        })?;
        let job = std::env::var("SLURM_JOB_ID").map_or(String::new(), |id| format!("SLURM job {id}, "));
        let note = format!("{here}{job}process {}\n", std::process::id());
        lock.write_all_at(note.as_bytes(), 0).and_then(|()| lock.set_len(note.len() as u64)).at(path)?;
        Ok(Self { path: path.into(), _lock: lock })
    }

    /// Makes the folder `job`'s. If it holds another run, that is an error, or with `overwrite` that run is removed.
    pub fn adopt(&self, job: &Job, overwrite: bool) -> Result<()> {
        let manifest = self.path.join(MANIFEST);
        if job.check_folder(&self.path, overwrite)? {
            self.clear(job)?;
        }
        if manifest.exists() {
            return Ok(());
        }
        let draft = Draft::new(&manifest)?;
        serde_json::to_writer_pretty(draft.file(), &identity(job.settings()))
            .map_err(std::io::Error::from)
            .at(&manifest)?;
        match draft.commit_new() {
            Err(Error::Io { source, .. }) if source.kind() == ErrorKind::AlreadyExists => {
                job.check_still_owns(&self.path)
            }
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
        remove_from(&self.path, |name, _| is_trained(name))?;
        let results = self.path.join("eval");
        if results.is_dir() {
            remove_from(&results, |name, _| name.starts_with("level-") && name.ends_with(".json"))?;
        }
        remove_if_there(&self.path.join(MANIFEST))
    }
}

/// Removes a file, unless a job with the same settings has done so, or there never was one.
pub fn remove_if_there(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.at(path),
    }
}

fn remove_from(folder: &Path, chosen: impl Fn(&str, &fs::DirEntry) -> bool) -> Result<()> {
    for entry in fs::read_dir(folder).at(folder)? {
        let entry = entry.at(folder)?;
        if chosen(&entry.file_name().to_string_lossy(), &entry) {
            remove_if_there(&entry.path())?;
        }
    }
    Ok(())
}

/// Notes in `times.json` where the time for `level` went.
pub fn record_times(run: &Path, level: LevelNumber, ranks: usize, times: Times) -> Result<()> {
    let path = run.join(TIMES);
    let mut all: Map<String, Value> =
        fs::read(&path).ok().and_then(|text| serde_json::from_slice(&text).ok()).unwrap_or_default();
    all.insert(
        format!("level-{level}"),
        json!({ "ranks": ranks, "threads": rayon::current_num_threads(), "seconds": times }),
    );
    atomic::write(&path, |out| Ok(serde_json::to_writer_pretty(out, &all)?))
}
