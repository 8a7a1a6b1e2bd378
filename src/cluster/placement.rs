//! Where the ranks run: on which nodes and cores, and with how many threads.

use std::collections::BTreeSet;

use rustix::process::{Pid, getppid};
use serde::{Deserialize, Serialize};

use super::Cluster;

/// Where one rank runs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Seat {
    /// The node's name.
    pub node: String,
    /// SLURM's name for it. One machine may be several of SLURM's nodes, each with its own grant of memory.
    pub slurm_node: Option<String>,
    /// The CPUs that it may run on.
    pub cpus: Vec<usize>,
    /// Its threads.
    pub threads: usize,
    /// How many CPUs `mpirun` had to deal out on the node, or 0 if it did not start this rank.
    pub offered: usize,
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

/// The CPUs of a process, by default this one.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
fn affinity(process: Option<Pid>) -> Vec<usize> {
    #[cfg(target_os = "linux")]
    if let Ok(set) = rustix::thread::sched_getaffinity(process) {
        return (0..rustix::thread::CpuSet::MAX_CPU).filter(|&cpu| set.is_set(cpu)).collect();
    }
    (0..parallelism()).collect()
}

impl Placement {
    /// The placement of ranks that have this many `threads` each.
    pub fn find(cluster: &Cluster, threads: usize) -> Self {
        let offered = number("OMPI_COMM_WORLD_SIZE").map_or(0, |_| affinity(getppid()).len());
        let slurm_node = std::env::var("SLURMD_NODENAME").ok();
        Self(cluster.gather(&Seat { node: host(), slurm_node, cpus: affinity(None), threads, offered }))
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
            let in_use = self.neighbours(seat).flat_map(|other| &other.cpus).collect::<BTreeSet<_>>().len();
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
            } else if 2 * in_use <= seat.offered {
                let (node, offered) = (&seat.node, seat.offered);
                let fix = launch(offered / self.neighbours(seat).count());
                Some(format!(
                    "mpirun has pinned the ranks on {node} to {in_use} of its {offered} cores; for all, {fix}"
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
        let seat = |&(node, cpus, threads): &(&str, &[usize], usize)| Seat {
            node: node.into(),
            cpus: cpus.into(),
            threads,
            ..Seat::default()
        };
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
        let idle = Placement(vec![Seat { node: "a".into(), cpus: vec![0], threads: 1, offered: 8, slurm_node: None }]);
        assert!(idle.advice().unwrap().contains("to 1 of its 8 cores; for all, use mpirun --map-by slot:PE=8"));
    }
}
