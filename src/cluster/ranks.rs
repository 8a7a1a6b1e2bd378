//! The transport over MPI.

use std::time::Duration;

use mpi::Threading;
use mpi::collective::SystemOperation;
use mpi::datatype::PartitionMut;
use mpi::environment::Universe;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Root};

use super::Transport;
use crate::{Error, Result};

/// Counts and offsets overflow at 2^31, and a reduction needs a copy of its input: so data travels in pieces.
const PIECE_BYTES: usize = 8 << 20;

pub struct Ranks {
    world: SimpleCommunicator,
    _universe: Universe,
}

impl Ranks {
    pub fn join() -> Result<Self> {
        let (universe, _) = mpi::initialize_with_threading(Threading::Funneled)
            .ok_or_else(|| Error::invalid("MPI can be started only once in a process"))?;
        Ok(Self { world: universe.world(), _universe: universe })
    }

    /// Waits for all ranks, asleep. MPI's own waiting spins, which takes a core from the threads at work.
    fn meet(&self) {
        let mut request = self.world.immediate_barrier();
        let mut nap = Duration::from_micros(20);
        while let Err(pending) = request.test() {
            request = pending;
            std::thread::sleep(nap);
            nap = (nap * 5 / 4).min(Duration::from_millis(2));
        }
    }
}

/// `values` in pieces to add up. Unsigned addition has the same bits, and C defines how it wraps.
fn pieces(values: &mut [i64]) -> impl Iterator<Item = &mut [u64]> {
    bytemuck::cast_slice_mut(values).chunks_mut(PIECE_BYTES / 8)
}

impl Transport for Ranks {
    fn rank(&self) -> usize {
        self.world.rank() as usize
    }

    fn size(&self) -> usize {
        self.world.size() as usize
    }

    fn sum(&self, values: &mut [i64]) {
        self.meet();
        let mut own = Vec::new();
        for piece in pieces(values) {
            piece.clone_into(&mut own);
            self.world.all_reduce_into(&own[..], piece, SystemOperation::sum());
        }
    }

    fn move_to_root(&self, values: &mut [i64]) {
        self.meet();
        let root = self.world.process_at_rank(0);
        let mut own = Vec::new();
        for piece in pieces(values) {
            if self.rank() == 0 {
                piece.clone_into(&mut own);
                root.reduce_into_root(&own[..], piece, SystemOperation::sum());
            } else {
                root.reduce_into(&*piece, SystemOperation::sum());
                piece.fill(0);
            }
        }
    }

    fn broadcast(&self, from: usize, bytes: &mut [u8]) {
        self.meet();
        for piece in bytes.chunks_mut(PIECE_BYTES) {
            self.world.process_at_rank(from as i32).broadcast_into(piece);
        }
    }

    fn gather(&self, bytes: Vec<u8>) -> Vec<Vec<u8>> {
        self.meet();
        let mut lengths = vec![0i32; self.size()];
        self.world.all_gather_into(&(bytes.len() as i32), &mut lengths[..]);
        let mut starts = Vec::new();
        let mut total = 0;
        for length in &lengths {
            starts.push(total);
            total += length;
        }
        let mut all = vec![0u8; total as usize];
        self.world
            .all_gather_varcount_into(&bytes[..], &mut PartitionMut::new(&mut all[..], &lengths[..], &starts[..]));
        starts.iter().zip(&lengths).map(|(&start, &length)| all[start as usize..][..length as usize].to_vec()).collect()
    }
}

impl Drop for Ranks {
    /// A rank that panics would wait for the others for ever, and they for it.
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.world.abort(101);
        }
    }
}
