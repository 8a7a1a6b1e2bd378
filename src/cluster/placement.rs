//! Where the ranks run: on which cores, with how many threads, and in how much memory.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Cluster;

/// Where one rank runs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Seat {
    /// The node's name.
    pub node: String,
    /// The CPUs that it may run on.
    pub cpus: Vec<usize>,
    /// Its threads.
    pub threads: usize,
}

/// The seat of each rank.
#[derive(Clone, Debug)]
pub struct Placement(pub Vec<Seat>);

/// This machine's name.
pub fn host() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

fn number(variable: &str) -> Option<usize> {
    std::env::var(variable).ok()?.parse().ok().filter(|&number| number > 0)
}

/// The cores that this process may keep busy, within any quota.
fn parallelism() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

fn affinity() -> Vec<usize> {
    #[cfg(target_os = "linux")]
    if let Ok(set) = rustix::thread::sched_getaffinity(None) {
        return (0..rustix::thread::CpuSet::MAX_CPU).filter(|&cpu| set.is_set(cpu)).collect();
    }
    (0..parallelism()).collect()
}

impl Placement {
    /// The placement of ranks that have this many `threads` each.
    pub fn find(cluster: &Cluster, threads: usize) -> Self {
        Self(cluster.gather(&Seat { node: host(), cpus: affinity(), threads }))
    }

    /// The threads that a rank has by default: its cores, shared fairly with the ranks that may use the same ones, and
    /// no more than SLURM has given it.
    pub fn default_threads(cluster: &Cluster) -> usize {
        let placement = Self::find(cluster, 0);
        let own = &placement.0[cluster.rank()];
        let share = (own.cpus.len() / placement.rivals(own).count()).clamp(1, parallelism());
        share.min(number("SLURM_CPUS_PER_TASK").unwrap_or(share))
    }

    /// The seats on the node of `seat`, its own included.
    pub fn neighbours<'a>(&'a self, seat: &'a Seat) -> impl Iterator<Item = &'a Seat> {
        self.0.iter().filter(|other| other.node == seat.node)
    }

    /// The seats that have a CPU in common with `seat`, its own included.
    fn rivals<'a>(&'a self, seat: &'a Seat) -> impl Iterator<Item = &'a Seat> {
        self.neighbours(seat).filter(|other| other.cpus.iter().any(|cpu| seat.cpus.binary_search(cpu).is_ok()))
    }

    /// What slows the first badly placed rank down, and how to fix it.
    pub fn advice(&self) -> Option<String> {
        let launch = |threads| {
            format!("use mpirun --map-by slot:PE={threads} (or --bind-to none), or srun --cpus-per-task={threads}")
        };
        self.0.iter().enumerate().find_map(|(rank, seat)| {
            let (cores, threads) = (seat.cpus.len(), seat.threads);
            let all_threads: usize = self.rivals(seat).map(|rival| rival.threads).sum();
            let all_cores = self.rivals(seat).flat_map(|rival| &rival.cpus).collect::<BTreeSet<_>>().len();
            if cores < threads {
                let fix = launch(threads);
                Some(format!(
                    "rank {rank} has {threads} threads but is pinned to {cores} of the cores: {fix}, or lower --threads"
                ))
            } else if all_cores < all_threads {
                let (ranks, node, fix) = (self.rivals(seat).count(), &seat.node, launch(threads));
                Some(format!(
                    "{ranks} ranks on {node} compete for the same {all_cores} cores with {all_threads} threads: \
                     start fewer ranks, lower --threads, or {fix}"
                ))
            } else {
                None
            }
        })
    }
}

impl Seat {
    /// The CPUs as ranges, such as `0-3,8`.
    pub fn cpu_list(&self) -> String {
        let range = |run: &[usize]| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        };
        self.cpus.chunk_by(|a, b| a + 1 == *b).map(range).collect::<Vec<_>>().join(",")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn advice(seats: &[(&str, &[usize], usize)]) -> Option<String> {
        let seat =
            |&(node, cpus, threads): &(&str, &[usize], usize)| Seat { node: node.into(), cpus: cpus.into(), threads };
        Placement(seats.iter().map(seat).collect()).advice()
    }

    #[test]
    fn advice_is_for_pinned_and_competing_ranks_only() {
        assert_eq!(advice(&[("a", &[0, 1], 2), ("a", &[2, 3], 2), ("b", &[0, 1], 2)]), None);
        assert_eq!(advice(&[("a", &[0, 1], 1), ("a", &[0, 1], 1)]), None);
        assert!(
            advice(&[("a", &[0, 1], 2), ("a", &[2], 2)])
                .unwrap()
                .starts_with("rank 1 has 2 threads but is pinned to 1")
        );
        assert!(advice(&[("a", &[0, 1], 2), ("a", &[0, 1], 2)]).unwrap().starts_with("2 ranks on a compete"));
    }
}
