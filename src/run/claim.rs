//! The right to train into a folder, and all that training writes there.
//!
//! Two guards keep jobs from damaging each other. A lock, which dies with its holder, turns a second job away. Where
//! locks do not work, the manifest does: it is made exclusively, a job with other settings is refused, and jobs with the
//! same settings only ever rename the same bits into place.

use std::fs::{self, File, TryLockError};
use std::os::unix::fs::FileExt;
use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};

use super::layout::{CORPUS, MANIFEST, TIMES, names_in, number_in};
use super::{Identity, Layout};
use crate::archive::{Level, LevelNumber, Times};
use crate::atomic::{self, DRAFT_SUFFIX, Destination, Draft, remove_if_there};
use crate::cluster::host;
use crate::error::{At, Error, Result};

/// How long to wait for the lock. The ranks of a killed job can outlive their launcher by a moment.
const PATIENCE: Duration = Duration::from_secs(3);

/// A draft that nobody has written to for this long is dead, even if we cannot tell whose it was.
const ABANDONED: Duration = Duration::from_secs(600);

/// The right to train into a folder, for as long as this is held.
pub struct Claim {
    layout: Layout,
    _lock: File,
}

impl Claim {
    /// Makes the folder if need be, locks it, and clears away the drafts of dead jobs.
    pub fn take(layout: &Layout) -> Result<Self> {
        let folder = layout.folder();
        fs::create_dir_all(folder).at(folder)?;
        let lock =
            File::options().read(true).write(true).create(true).truncate(false).open(layout.lock()).at(folder)?;
        let holder = || fs::read_to_string(layout.lock()).unwrap_or_default();
        let start = Instant::now();
        let locked = loop {
            match lock.try_lock() {
                Err(TryLockError::WouldBlock) if start.elapsed() < PATIENCE => std::thread::sleep(PATIENCE / 100),
                Err(TryLockError::WouldBlock) => {
                    let cause = format!("another job is training into this folder ({})", holder().trim());
                    return Err(Error::file(folder, format!("{cause}; wait for it, or cancel it")));
                }
                outcome => break outcome.is_ok(),
            }
        };
        // Some file systems lock within a node only, so the lock vouches only for a holder on this one.
        let here = format!("host {}, ", host());
        let alone = locked && holder().starts_with(&here);
        for name in names_in(folder)?.iter().filter(|name| is_our_draft(name)) {
            let draft = folder.join(name);
            let idle = || draft.metadata().ok()?.modified().ok()?.elapsed().ok();
            if alone || idle().is_some_and(|idle| idle > ABANDONED) {
                remove_if_there(&draft)?;
            }
        }
        let job = std::env::var("SLURM_JOB_ID").map_or(String::new(), |id| format!("SLURM job {id}, "));
        let note = format!("{here}{job}process {}\n", std::process::id());
        lock.write_all_at(note.as_bytes(), 0).and_then(|()| lock.set_len(note.len() as u64)).at(folder)?;
        Ok(Self { layout: layout.clone(), _lock: lock })
    }

    /// Where the run's files go.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Makes the folder that of the run with this `identity`, unless another run has it.
    pub fn adopt(&self, identity: &Identity) -> Result<()> {
        let manifest = self.layout.manifest();
        if !manifest.exists() {
            let draft = Draft::new(Destination::new_file(&manifest))?;
            serde_json::to_writer_pretty(draft.file(), identity).map_err(std::io::Error::from).at(&manifest)?;
            match draft.commit() {
                Err(_) if manifest.exists() => {}
                committed => return committed,
            }
        }
        self.check_still_owned(identity)
    }

    /// Fails if the folder has been given to another run, as overwriting can do where locks do not work.
    fn check_still_owned(&self, identity: &Identity) -> Result<()> {
        match Identity::read(&self.layout)?.and_then(|found| found.differences(identity)) {
            Some(clash) => {
                Err(Error::file(self.layout.folder(), format!("another run has taken this folder ({clash})")))
            }
            None => Ok(()),
        }
    }

    /// Writes a level of the run.
    pub fn save(&self, level: &Level) -> Result<()> {
        self.check_still_owned(&Identity::of(&level.header.settings))?;
        level.save(self.layout.level(level.header.settings.level))
    }

    /// Removes the checkpoint of a level, if there is one.
    pub fn drop_checkpoint(&self, level: LevelNumber) -> Result<()> {
        remove_if_there(&self.layout.checkpoint(level))
    }

    /// Notes where the time for `level` went.
    pub fn record_times(&self, level: LevelNumber, ranks: usize, times: Times) -> Result<()> {
        let mut all = recorded_times(&self.layout);
        let threads = rayon::current_num_threads();
        all.insert(format!("level-{level}"), json!({ "ranks": ranks, "threads": threads, "seconds": times }));
        atomic::write(self.layout.times(), |out| Ok(serde_json::to_writer_pretty(out, &all)?))
    }
}

/// The record of times, with an entry `level-N` for each level that the run has written.
pub(super) fn recorded_times(layout: &Layout) -> Map<String, Value> {
    fs::read(layout.times()).ok().and_then(|text| serde_json::from_slice(&text).ok()).unwrap_or_default()
}

/// Whether `name` is a draft that training made. Other commands may be writing theirs in the same folder.
fn is_our_draft(name: &str) -> bool {
    let destination = name.strip_prefix('.').and_then(|name| name.strip_suffix(DRAFT_SUFFIX)?.rsplit_once('.'));
    destination.is_some_and(|(name, _)| {
        let is_numbered = number_in(name, "level-").or(number_in(name, "checkpoint-")).is_some();
        is_numbered || [TIMES, MANIFEST, CORPUS].contains(&name) || is_our_draft(name)
    })
}
