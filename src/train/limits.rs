//! Whether a job fits the memory and the disk that it has been given, checked before it starts.

use std::path::Path;

use indicatif::HumanBytes;
use rustix::process::{Resource, getrlimit};

use super::Job;
use crate::cluster::{Placement, RankPlacement};
use crate::corpus::Token;
use crate::error::{At, Error, Result};

/// The addresses that the allocator reserves for each thread. Like the mapped corpus, they count against `ulimit -v`.
const ARENA_BYTES: u64 = 64 << 20;

/// The limit that the control groups of this process, version 1 or 2, set on memory.
fn cgroup_limit() -> Option<u64> {
    let groups = std::fs::read_to_string("/proc/self/cgroup").ok()?;
    let limits = groups.lines().filter_map(|line| match line.splitn(3, ':').collect::<Vec<_>>()[..] {
        [_, "", group] => Some(("/sys/fs/cgroup", group, "memory.max")),
        [_, "memory", group] => Some(("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes")),
        _ => None,
    });
    let files = limits.flat_map(|(root, group, name)| {
        Path::new(group).ancestors().map(move |group| format!("{root}{}/{name}", group.display()))
    });
    files.filter_map(|file| std::fs::read_to_string(file).ok()?.trim().parse().ok()).min()
}

/// What SLURM has granted the job on this node. It holds whether or not a control group enforces it.
fn slurm_limit() -> Option<u64> {
    let number = |name: &str| std::env::var(name).ok()?.parse::<u64>().ok().filter(|&number| number > 0);
    let per_cpu = || Some(number("SLURM_MEM_PER_CPU")? * number("SLURM_CPUS_ON_NODE")?);
    number("SLURM_MEM_PER_NODE").or_else(per_cpu).map(|megabytes| megabytes << 20)
}

fn installed() -> Option<u64> {
    let table = std::fs::read_to_string("/proc/meminfo").ok()?;
    let kilobytes =
        table.lines().find_map(|line| line.strip_prefix("MemTotal:")?.split_whitespace().next()?.parse::<u64>().ok());
    kilobytes.map(|kilobytes| kilobytes << 10)
}

/// Fails if the ranks on the node of `rank` need more memory than they may have.
pub fn check_memory(job: &Job, placement: &Placement, rank: usize) -> Result<()> {
    let seat = &placement.0[rank];
    let own = job.memory_bytes(seat.threads);
    let need = |seat: &RankPlacement| job.memory_bytes(seat.threads);
    let node = placement.neighbours(seat).map(need).sum();
    let granted = placement.neighbours(seat).filter(|other| other.slurm_node == seat.slurm_node).map(need).sum();
    let mapped = job.corpus().len() * size_of::<Token>() as u64 + seat.threads as u64 * ARENA_BYTES;
    let limits = [
        (getrlimit(Resource::As).current, own + mapped, "the limit of ulimit -v is"),
        (getrlimit(Resource::Data).current, own, "the limit of ulimit -d is"),
        (slurm_limit(), granted, "SLURM has granted (--mem)"),
        // Some clusters give each rank a control group of its own.
        (cgroup_limit(), own, "the control group's limit is"),
        (installed(), node, "the node has"),
    ];
    match limits.into_iter().find_map(|(limit, need, name)| Some((limit.filter(|&limit| limit < need)?, need, name))) {
        None => Ok(()),
        Some((limit, need, name)) => Err(Error::invalid(format!(
            "this run needs {} of memory on {} ({} a rank), but {name} {}; ask for more, use fewer ranks with more \
             threads, or lower --dim or the corpus's --max-words",
            HumanBytes(need),
            seat.node,
            HumanBytes(own),
            HumanBytes(limit),
        ))),
    }
}

/// Fails if `folder`, which need not exist yet, cannot be written or has no room for the levels that it lacks.
pub fn check_disk(job: &Job, folder: &Path) -> Result<()> {
    let absolute = std::path::absolute(folder).at(folder)?;
    let nearest = absolute.ancestors().find(|path| path.exists()).unwrap_or(&absolute);
    tempfile::tempfile_in(nearest).at(folder)?;
    let space = rustix::fs::statvfs(nearest).map_err(std::io::Error::from).at(folder)?;
    let (free, need) = (space.f_bavail * space.f_frsize, job.level_bytes(folder));
    if space.f_blocks > 0 && free < need {
        let cause = format!("no space: the levels need {} of disk, but {} is free", HumanBytes(need), HumanBytes(free));
        return Err(Error::file(folder, cause));
    }
    Ok(())
}
