//! Training: cut the work into steps, and for each shard the text, accumulate and reduce.
//!
//! A *step* is one level reading one stretch of the corpus, with environment vectors from the level below as it stands
//! at that moment. The order of the steps makes the kind of training:
//!
//! | training | steps |
//! |---|---|
//! | batch | the whole corpus, for each level from the bottom up |
//! | continuing a run, or forgetting | the whole corpus, for each level from the top down |
//! | online | the same, for each stage of the corpus in turn |
//!
//! The same request always gives the same bits. Making it again resumes, on any number of ranks and threads.
//!
//! ```
//! use hololex::corpus::Corpus;
//! use hololex::train::{Control, Request, train};
//!
//! let sentences = [["eagles", "soar", "over", "trees"], ["birds", "fly", "above", "forest"]];
//! let corpus = Corpus::from_tokens(sentences, &Default::default())?;
//! let run = train(corpus, &Request { levels: Some(2), ..Request::default() }, &Control::default())?;
//! assert_eq!(run.level(2)?.memory()?.len(), 8);
//! # Ok::<(), hololex::Error>(())
//! ```

mod accumulate;
mod estimate;
mod forecast;
mod forgetting;
mod growth;
mod input;
mod job;
mod learning;
mod levels;
mod limits;
mod probe;
mod request;
mod shards;
mod snapshots;
mod stages;
mod start;
mod steps;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

pub use estimate::estimate;
pub use forecast::Forecast;
pub use input::Input;
pub use job::Job;
pub use request::Request;
pub use start::{forecast, train, train_on};

use crate::archive::{LevelNumber, Times};
use crate::cluster::Placement;
use crate::corpus::Summary;

/// Where a run goes, and how it is steered on the way. None of it changes the result.
pub struct Control<'a> {
    /// The run's folder. Without one the levels stay in memory, and there are no checkpoints.
    pub folder: Option<PathBuf>,
    /// Whether to replace a run with other settings that the folder holds.
    pub overwrite: bool,
    /// Whether to read a corpus's file rather than map it, which suits Lustre.
    pub no_mmap: bool,
    /// The time between checkpoints.
    pub checkpoint_every: Duration,
    /// Set this, on any rank, to save the work so far and stop with [`Error::Paused`](crate::Error::Paused).
    pub pause: Arc<AtomicBool>,
    /// Hears what happens. It is called on the root alone, by the thread that called for training.
    pub listener: &'a dyn Fn(Event),
}

impl Default for Control<'_> {
    fn default() -> Self {
        Self {
            folder: None,
            overwrite: false,
            no_mmap: false,
            checkpoint_every: Duration::from_secs(300),
            pause: Arc::default(),
            listener: &|_| {},
        }
    }
}

/// What happens in a run.
pub enum Event<'a> {
    /// The text has been made a corpus. A run with a folder keeps that at this path.
    Prepared(Option<&'a Path>, &'a Summary),
    /// The job has passed every check, and runs on these ranks.
    Accepted(&'a Job, &'a Placement),
    /// Something that the user should know.
    Note(String),
    /// Something that helps to see how the work went.
    Detail(String),
    /// These levels start to learn. Work is counted in tokens, for each level that reads them.
    Started {
        /// The levels, which learn together.
        levels: RangeInclusive<LevelNumber>,
        /// The work that a checkpoint holds already.
        done: u64,
        /// All of their work.
        total: u64,
    },
    /// This much of their work is done.
    Progress(u64),
    /// A level was written.
    Finished(&'a Path, Times),
}
