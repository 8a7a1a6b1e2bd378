//! Whether a job fits the memory and the disk that it has been given, checked before it starts.

use std::path::Path;

use indicatif::HumanBytes;
use rustix::process::{Resource, getrlimit};

use super::Job;
use crate::archive::LevelNumber;
use crate::cluster::{Placement, RankPlacement};
use crate::corpus::Token;
use crate::error::{At, Error, Result, Setting};
use crate::memory::{cgroup_limit, installed, slurm_limit};

/// The addresses that the allocator reserves for each thread. Like the mapped corpus, they count against `ulimit -v`.
const ARENA_BYTES: u64 = 64 << 20;

/// Fails if the ranks on the node of `rank` need more memory than they may have.
pub fn check_memory(job: &Job, placement: &Placement, rank: usize) -> Result<()> {
    let here = &placement.0[rank];
    let need = |rank: &RankPlacement| job.memory_bytes(rank.threads);
    let own = need(here);
    let node = placement.neighbours(here).map(need).sum();
    let granted = placement.neighbours(here).filter(|other| other.slurm_node == here.slurm_node).map(need).sum();
    let mapped = job.corpus().len() * size_of::<Token>() as u64 + here.threads as u64 * ARENA_BYTES;
    let limits = [
        (getrlimit(Resource::As).current, own + mapped, "the limit of ulimit -v is"),
        (getrlimit(Resource::Data).current, own, "the limit of ulimit -d is"),
        (slurm_limit(), granted, "SLURM has granted (--mem)"),
        // Some clusters give each rank a control group of its own.
        (cgroup_limit(), own, "the control group's limit is"),
        (installed(), node, "the node has"),
    ];
    for (limit, need, name) in limits {
        if let Some(limit) = limit.filter(|&limit| limit < need) {
            let [need, own, limit] = [need, own, limit].map(HumanBytes);
            let cause = format!("this run needs {need} of memory on {} ({own} a rank), but {name} {limit}", here.node);
            let lower = format!("lower {} or the corpus's {}", Setting("dim"), Setting("max_words"));
            return Err(Error::invalid(format!(
                "{cause}; ask for more, use fewer ranks with more threads, or {lower}"
            )));
        }
    }
    Ok(())
}

/// Fails if `folder`, which need not exist yet, cannot be written or has no room for the `pending` levels.
pub fn check_disk(job: &Job, folder: &Path, pending: &[LevelNumber]) -> Result<()> {
    let absolute = std::path::absolute(folder).at(folder)?;
    let nearest = absolute.ancestors().find(|path| path.exists()).unwrap_or(&absolute);
    tempfile::tempfile_in(nearest).at(folder)?;
    let space = rustix::fs::statvfs(nearest).map_err(std::io::Error::from).at(folder)?;
    let free = space.f_bavail * space.f_frsize;
    let need = job.level_bytes(pending);
    if space.f_blocks > 0 && free < need {
        let cause = format!("no space: the levels need {} of disk, but {} is free", HumanBytes(need), HumanBytes(free));
        return Err(Error::file(folder, cause));
    }
    Ok(())
}
