//! The library's one error type. A message names the cause, and says what to do next where it can.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

/// Why a job could not be done.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The operating system refused to read or write a file.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        source: std::io::Error,
    },
    /// A file does not hold what it should.
    #[error("{}{}: {cause}", path.display(), line.map_or(String::new(), |n| format!(", line {n}")))]
    File {
        /// The file or folder.
        path: PathBuf,
        /// The line at fault, counted from 1.
        line: Option<u64>,
        /// What is wrong.
        cause: String,
    },
    /// A setting or a request is impossible.
    #[error("{0}")]
    Invalid(String),
    /// Several independent faults, reported together.
    #[error("{}", .0.iter().map(Error::to_string).collect::<Vec<_>>().join("\n"))]
    Many(Vec<Error>),
    /// A rank failed, and this is its message.
    #[error("rank {rank}: {message}")]
    Rank {
        /// The lowest rank that failed.
        rank: usize,
        /// Its error.
        message: String,
    },
    /// Training stopped on SIGUSR1, with its work saved.
    #[error("stopped on request, with the work so far saved; run the same command again to go on")]
    Paused,
}

/// The library's result type.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// A fault in the file at `path`.
    pub fn file(path: impl AsRef<Path>, cause: impl Display) -> Self {
        Self::File { path: path.as_ref().into(), line: None, cause: cause.to_string() }
    }

    /// A fault on one line, counted from 1, of the file at `path`.
    pub fn line(path: impl AsRef<Path>, line: u64, cause: impl Display) -> Self {
        Self::File { path: path.as_ref().into(), line: Some(line), cause: cause.to_string() }
    }

    /// An impossible setting or request.
    pub fn invalid(cause: impl Display) -> Self {
        Self::Invalid(cause.to_string())
    }

    /// Fails with all of `faults` at once, if there are any.
    pub(crate) fn all(faults: Vec<Self>) -> Result<()> {
        if faults.is_empty() { Ok(()) } else { Err(Self::Many(faults)) }
    }
}

/// Names the file that a failure belongs to.
pub trait At<T> {
    /// Turns the failure into an [`Error`] that names `path`.
    fn at(self, path: impl AsRef<Path>) -> Result<T>;
}

impl<T> At<T> for std::io::Result<T> {
    fn at(self, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|source| Error::Io { path: path.as_ref().into(), source })
    }
}

/// The name of a setting, for a message: `Setting("min_count")` reads as `` `min_count` ``, and in the program as
/// `--min-count`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setting(pub &'static str);

/// One choice for the whole process, since messages are put together far from the interface that shows them.
static SPELL_AS_FLAGS: AtomicBool = AtomicBool::new(false);

impl Setting {
    /// From now on, messages spell each setting as its command-line flag.
    pub(crate) fn spell_as_flags() {
        SPELL_AS_FLAGS.store(true, Ordering::Relaxed);
    }
}

impl Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if SPELL_AS_FLAGS.load(Ordering::Relaxed) {
            write!(f, "--{}", self.0.replace('_', "-"))
        } else {
            write!(f, "`{}`", self.0)
        }
    }
}
