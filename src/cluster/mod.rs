//! One process, or MPI ranks, behind one interface. Nothing else knows about MPI.
//!
//! Every method but `rank`, `size` and `is_root` is collective: all ranks must call it, in the same order. So a
//! step that can fail on one rank alone goes through [`Cluster::agree`] before the next collective call.

mod launch;
mod placement;
#[cfg(feature = "mpi")]
mod ranks;
mod signals;

use std::ops::Range;

use bytemuck::Pod;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use placement::host;
pub use placement::{Placement, RankPlacement};
pub use signals::pause_on_signal;

use self::launch::Launch;
use crate::{Error, Result};

/// How the MPI library that this program runs with describes itself. `None` if it was built without MPI.
pub(crate) fn mpi_library() -> Option<String> {
    #[cfg(feature = "mpi")]
    return Some(mpi::environment::library_version().unwrap_or_default());
    #[cfg(not(feature = "mpi"))]
    None
}

/// How ranks exchange data. Its defaults are those of a process on its own.
trait Transport {
    fn rank(&self) -> usize {
        0
    }

    fn size(&self) -> usize {
        1
    }

    fn sum(&self, _values: &mut [i64]) {}

    fn move_to_root(&self, _values: &mut [i64]) {}

    fn broadcast(&self, _from: usize, _bytes: &mut [u8]) {}

    fn gather(&self, bytes: Vec<u8>) -> Vec<Vec<u8>> {
        vec![bytes]
    }
}

struct Alone;

impl Transport for Alone {}

/// The processes that share a job.
pub struct Cluster(Box<dyn Transport>);

impl Cluster {
    /// This process on its own.
    pub fn alone() -> Self {
        Self(Box::new(Alone))
    }

    /// Joins the ranks that a launcher started, or stands alone without one. Call it once, on the main thread.
    pub fn join() -> Result<Self> {
        let launch = Launch::from_environment();
        // Starting MPI without a launcher is slow, and fails where there is no ssh.
        let cluster = match launch.speaks_mpi {
            #[cfg(feature = "mpi")]
            true => Self(Box::new(ranks::Ranks::join()?)),
            _ => Self::alone(),
        };
        let seen = cluster.size();
        if let Some((variable, copies)) = launch.copies
            && copies != seen
        {
            let advice = if cfg!(feature = "mpi") {
                "the launcher does not match the MPI library; use that library's mpirun, or srun with --mpi=pmix for \
                 Open MPI and --mpi=pmi2 for MPICH"
            } else {
                "this hololex was built without the mpi feature; start one copy, or build it with MPI"
            };
            let cause = format!("{copies} copies were started ({variable}), but this one sees {seen}: {advice}");
            return Err(Error::invalid(cause));
        }
        Ok(cluster)
    }

    /// This process's number, from 0.
    pub fn rank(&self) -> usize {
        self.0.rank()
    }

    /// The number of ranks.
    pub fn size(&self) -> usize {
        self.0.size()
    }

    /// Whether this is the rank that writes files and speaks to the user.
    pub fn is_root(&self) -> bool {
        self.rank() == 0
    }

    /// Replaces `values` on every rank by their wrapping sum over the ranks.
    pub fn sum(&self, values: &mut [i64]) {
        self.0.sum(values);
    }

    /// Adds the `values` of all other ranks to the root's, wrapping, and leaves theirs zero.
    pub fn move_to_root(&self, values: &mut [i64]) {
        self.0.move_to_root(values);
    }

    /// Copies the `values` of rank `from` over those of all others.
    pub fn broadcast<T: Pod>(&self, from: usize, values: &mut [T]) {
        self.0.broadcast(from, bytemuck::cast_slice_mut(values));
    }

    /// This rank's share of so many `rows`. It is not collective.
    pub fn share(&self, rows: usize) -> Range<usize> {
        self.share_of(self.rank(), rows)
    }

    fn share_of(&self, rank: usize, rows: usize) -> Range<usize> {
        rows * rank / self.size()..rows * (rank + 1) / self.size()
    }

    /// Copies each rank's [share](Cluster::share) of a table, whose rows have `width` values, to all other ranks.
    pub fn join_shares<T: Pod>(&self, values: &mut [T], width: usize) {
        for rank in 0..self.size() {
            let rows = self.share_of(rank, values.len() / width);
            self.broadcast(rank, &mut values[rows.start * width..rows.end * width]);
        }
    }

    /// Every rank's small `value`, in the order of the ranks.
    pub fn gather<T: Serialize + DeserializeOwned>(&self, value: &T) -> Vec<T> {
        let all = self.0.gather(serde_json::to_vec(value).expect("a plain value"));
        all.iter().map(|bytes| serde_json::from_slice(bytes).expect("the same program on every rank")).collect()
    }

    /// Fails on every rank if `result` is a failure on any, with the message of the lowest such rank.
    pub fn agree<T>(&self, result: Result<T>) -> Result<T> {
        let mut failures = [i64::from(result.is_err())];
        self.sum(&mut failures);
        if failures == [0] {
            return result;
        }
        let messages = self.gather(&result.as_ref().err().map(Error::to_string));
        match messages.into_iter().enumerate().find_map(|(rank, message)| Some((rank, message?))) {
            Some((rank, message)) if rank != self.rank() => Err(Error::Rank { rank, message }),
            _ => result,
        }
    }

    /// Runs `step` on the root alone. Every rank gets its small result, or its failure.
    pub fn on_root<T: Serialize + DeserializeOwned>(&self, step: impl FnOnce() -> Result<T>) -> Result<T> {
        let value = self.agree(self.is_root().then(step).transpose())?;
        // A list of one value or none, since JSON cannot tell `Some(())` from `None`.
        let values = self.gather(&Vec::from_iter(value));
        Ok(values.into_iter().flatten().next().expect("the root has a value"))
    }
}
