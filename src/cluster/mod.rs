//! One process, or MPI ranks, behind one interface. Nothing else knows about MPI.
//!
//! Every method but `rank`, `size` and `is_root` is collective: all ranks must call it, in the same order. So a
//! step that can fail on one rank alone goes through [`Cluster::agree`] before the next collective call.

mod placement;
#[cfg(feature = "mpi")]
mod ranks;

use bytemuck::Pod;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use placement::{Placement, Seat, host};

use crate::{Error, Result};

/// A launcher that speaks to MPI sets one of these. A plain batch script has only `SLURM_PROCID`.
const RANK_VARIABLES: [&str; 3] = ["OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"];

/// The first of these that is set says how many copies the launcher started.
const SIZE_VARIABLES: [&str; 3] = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"];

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
        // Starting MPI without a launcher is slow, and fails where there is no ssh.
        let launched = RANK_VARIABLES.iter().any(|name| std::env::var_os(name).is_some());
        let cluster = match launched {
            #[cfg(feature = "mpi")]
            true => Self(Box::new(ranks::Ranks::join()?)),
            _ => Self::alone(),
        };
        let started =
            SIZE_VARIABLES.iter().find_map(|name| Some((name, std::env::var(name).ok()?.parse::<usize>().ok()?)));
        match started {
            Some((name, copies)) if cluster.size() != copies => {
                let advice = if cfg!(feature = "mpi") {
                    "the launcher does not match the MPI library; use that library's mpirun, or srun --mpi=pmix"
                } else {
                    "this hololex was built without the mpi feature; start one copy, or build it with MPI"
                };
                let seen = cluster.size();
                Err(Error::invalid(format!(
                    "{copies} copies were started ({name}), but this one sees {seen}: {advice}"
                )))
            }
            _ => Ok(cluster),
        }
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
        Ok(self.gather(&Vec::from_iter(value)).swap_remove(0).swap_remove(0))
    }
}
