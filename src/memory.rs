//! How much memory this process may have, and what happens when a table would need more.
//!
//! Under a control group or SLURM, asking for too much succeeds, and the process is killed later without a word. So the
//! limits are read beforehand.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::Path;

use indicatif::HumanBytes;

use crate::{Error, Result, Setting};

/// Smaller tables are not worth a look at the limits.
const LARGE: usize = 16 << 20;

/// The limit that the control groups of this process, version 1 or 2, set on memory.
pub(crate) fn cgroup_limit() -> Option<u64> {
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
pub(crate) fn slurm_limit() -> Option<u64> {
    let number = |name: &str| std::env::var(name).ok()?.parse::<u64>().ok().filter(|&number| number > 0);
    let per_cpu = || Some(number("SLURM_MEM_PER_CPU")? * number("SLURM_CPUS_ON_NODE")?);
    number("SLURM_MEM_PER_NODE").or_else(per_cpu).map(|megabytes| megabytes << 20)
}

/// The memory of this node.
pub(crate) fn installed() -> Option<u64> {
    bytes_in("/proc/meminfo", "MemTotal:")
}

/// A figure of one of the kernel's tables, which are in kilobytes.
fn bytes_in(table: &str, name: &str) -> Option<u64> {
    let table = std::fs::read_to_string(table).ok()?;
    let kilobytes =
        table.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next()?.parse::<u64>().ok());
    kilobytes.map(|kilobytes| kilobytes << 10)
}

/// What a thread unwinds with when there is no room for a table.
struct Exhausted(String);

/// Gives up on the work in hand, unless the limits leave room for a table of this many `bytes`.
pub(crate) fn reserve(bytes: usize) {
    if bytes < LARGE {
        return;
    }
    let need = bytes as u64 + bytes_in("/proc/self/status", "RssAnon:").unwrap_or(0);
    let limits = [
        (slurm_limit(), "SLURM has granted"),
        (cgroup_limit(), "the control group's limit is"),
        (installed(), "the machine has"),
    ];
    for (limit, name) in limits {
        if let Some(limit) = limit.filter(|&limit| limit < need) {
            give_up(&format!("this needs at least {}, but {name} {}", HumanBytes(need), HumanBytes(limit)));
        }
    }
}

/// Gives up on the work in hand, since the system has refused a table of this many `bytes`.
pub(crate) fn refused(bytes: usize) -> ! {
    give_up(&format!("the system refused a table of {} (see ulimit -v and -d)", HumanBytes(bytes as u64)))
}

/// Tables are made in too many places for each to pass on an error, so this unwinds to [`or_too_little`].
fn give_up(cause: &str) -> ! {
    let advice = format!("ask for more, or use levels of a lower {} or {}", Setting("dim"), Setting("max_words"));
    resume_unwind(Box::new(Exhausted(format!("too little memory: {cause}; {advice}"))))
}

/// Runs `work`, and turns a lack of memory for its tables into an error.
pub fn or_too_little<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|cause| match cause.downcast::<Exhausted>() {
        Ok(exhausted) => Err(Error::Invalid(exhausted.0)),
        Err(panic) => resume_unwind(panic),
    })
}
