//! Training: for each level, shard the corpus, accumulate, reduce and write.
//!
//! The same request always gives the same bits. Running it again resumes, on any number of ranks and threads.
//!
//! ```
//! use hololex::archive::Level;
//! use hololex::cluster::Cluster;
//! use hololex::corpus::{Corpus, PrepareOptions, prepare};
//! use hololex::train::{Control, Folder, Job, Request};
//!
//! let scratch = tempfile::tempdir()?;
//! let (text, corpus, run) = (scratch.path().join("a.txt"), scratch.path().join("a.corpus"), scratch.path().join("run"));
//! std::fs::write(&text, "Eagles soar over trees. Birds fly above forest.")?;
//! prepare(&[text], &corpus, &PrepareOptions::default())?;
//!
//! let job = Job::new(Corpus::open(&corpus)?, &Request { levels: Some(2), ..Request::default() })?;
//! let folder = Folder::claim(&run)?;
//! folder.adopt(&job, false)?;
//! job.run(&run, &Cluster::alone(), &Control::default())?;
//! assert_eq!(Level::open(run.join("level-2.h5"))?.memory()?.len(), 8);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod accumulate;
mod folder;
mod forecast;
mod job;
mod levels;
mod limits;
mod probe;
mod shards;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

pub use folder::{Folder, checkpoint_path, corpus_path};
pub use forecast::Forecast;
pub use job::{Job, Request};
pub use limits::{check_disk, check_memory};

use crate::archive::{LevelNumber, Times};

/// How a run is steered while it goes.
pub struct Control<'a> {
    /// The time between checkpoints.
    pub checkpoint_every: Duration,
    /// Set this, on any rank, to save the work so far and stop with [`Error::Paused`](crate::Error::Paused).
    pub pause: Arc<AtomicBool>,
    /// Hears what happens. It is called on the root alone.
    pub listener: &'a dyn Fn(Event),
}

impl Default for Control<'_> {
    fn default() -> Self {
        Self { checkpoint_every: Duration::from_secs(300), pause: Arc::default(), listener: &|_| {} }
    }
}

/// What happens in a run.
#[derive(Debug)]
pub enum Event<'a> {
    /// This many sentences are longer than `--window sentence` covers.
    LongSentences(u64),
    /// This many words have no usable vector in the file that the run stacks on.
    NewWords(usize),
    /// A level was there already, and is intact.
    Kept(LevelNumber),
    /// A checkpoint is of no use, for this reason, so its level starts again.
    CheckpointDropped(&'a str),
    /// Learning starts, with this many tokens done before.
    Started(LevelNumber, u64),
    /// This many of the level's tokens are done.
    Progress(u64),
    /// A checkpoint was written.
    Saved,
    /// A level was written.
    Finished(&'a Path, Times),
}
