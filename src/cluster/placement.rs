//! Where the ranks run: on which nodes and cores, and with how many threads.

use std::collections::BTreeSet;

use rustix::process::{Pid, getppid};
use serde::{Deserialize, Serialize};

use super::Cluster;
use super::launch::number;
use crate::Setting;

/// Where one rank runs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RankPlacement {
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

/// Where each rank runs.
#[derive(Clone, Debug)]
pub struct Placement(pub Vec<RankPlacement>);

/// This machine's name.
pub fn host() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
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
        Self(cluster.gather(&RankPlacement { node: host(), slurm_node, cpus: affinity(None), threads, offered }))
    }

    /// The threads that a rank has by default: its cores, shared fairly with the ranks that may use the same ones, and
    /// no more than SLURM has given it.
    pub fn default_threads(cluster: &Cluster) -> usize {
        let placement = Self::find(cluster, 0);
        let own = &placement.0[cluster.rank()];
        let share = (own.cpus.len() / placement.rivals(own).count()).clamp(1, parallelism());
        share.min(number("SLURM_CPUS_PER_TASK").unwrap_or(share))
    }

    /// The ranks on the node of `own`, itself included.
    pub fn neighbours<'a>(&'a self, own: &'a RankPlacement) -> impl Iterator<Item = &'a RankPlacement> {
        self.0.iter().filter(|other| other.node == own.node)
    }

    /// The ranks that have a CPU in common with `own`, itself included.
    fn rivals<'a>(&'a self, own: &'a RankPlacement) -> impl Iterator<Item = &'a RankPlacement> {
        self.neighbours(own).filter(|other| other.cpus.iter().any(|cpu| own.cpus.binary_search(cpu).is_ok()))
    }

    /// What slows the first badly placed rank down, and how to fix it.
    pub fn advice(&self) -> Option<String> {
        (0..self.0.len()).find_map(|rank| self.advice_for(rank))
    }

    fn advice_for(&self, rank: usize) -> Option<String> {
        let own = &self.0[rank];
        let RankPlacement { node, threads, offered, .. } = own;
        let setting = Setting("threads");

        let cpus = own.cpus.len();
        if cpus < *threads {
            let fix = launch_advice(*threads);
            return Some(format!(
                "rank {rank} has {threads} threads but is pinned to {cpus} of the CPUs: {fix}, or lower {setting}"
            ));
        }
        let shared_cpus = count_cpus(self.rivals(own));
        let rival_threads: usize = self.rivals(own).map(|rival| rival.threads).sum();
        if shared_cpus < rival_threads {
            let ranks = self.rivals(own).count();
            let fix = launch_advice(*threads);
            return Some(format!(
                "{ranks} ranks on {node} compete for the same {shared_cpus} CPUs with {rival_threads} threads: \
                 start fewer ranks, lower {setting}, or {fix}"
            ));
        }
        let used_cpus = count_cpus(self.neighbours(own));
        if 2 * used_cpus <= *offered {
            let fix = launch_advice(offered / self.neighbours(own).count());
            return Some(format!(
                "mpirun has pinned the ranks on {node} to {used_cpus} of its {offered} CPUs; for all, {fix}"
            ));
        }
        None
    }
}

/// The CPUs that any of `ranks` may use.
fn count_cpus<'a>(ranks: impl Iterator<Item = &'a RankPlacement>) -> usize {
    ranks.flat_map(|rank| &rank.cpus).collect::<BTreeSet<_>>().len()
}

/// How to give each rank this many CPUs. A CPU is a hardware thread, but Open MPI's `PE` counts cores unless told.
fn launch_advice(cpus: usize) -> String {
    format!(
        "use mpirun --use-hwthread-cpus --map-by slot:PE={cpus} (or --bind-to none), or srun --cpus-per-task={cpus}"
    )
}

impl RankPlacement {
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

    fn advice(ranks: &[(&str, &[usize], usize)]) -> Option<String> {
        let place = |&(node, cpus, threads): &(&str, &[usize], usize)| RankPlacement {
            node: node.into(),
            cpus: cpus.into(),
            threads,
            ..RankPlacement::default()
        };
        Placement(ranks.iter().map(place).collect()).advice()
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
        let idle = Placement(vec![RankPlacement {
            node: "a".into(),
            cpus: vec![0],
            threads: 1,
            offered: 8,
            slurm_node: None,
        }]);
        assert!(
            idle.advice()
                .unwrap()
                .contains("to 1 of its 8 CPUs; for all, use mpirun --use-hwthread-cpus --map-by slot:PE=8")
        );
    }
}
