//! What differs from cluster to cluster. `slurm/site.sh` describes each setting, and has its default.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use super::option;
use crate::{Error, Result};

/// How a job asks for memory. Some clusters forbid one way, or both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Memory {
    PerNode,
    PerCpu,
    Unstated,
}

/// The settings of a site file.
#[derive(Clone, Debug)]
pub struct Site {
    /// The site file.
    pub file: PathBuf,
    /// The folder of gold files.
    pub gold: PathBuf,
    /// The threads of a rank, and the CPUs of every other job.
    pub threads: u64,
    /// The folder of the scripts.
    pub(super) folder: PathBuf,
    pub(super) sbatch_options: Vec<OsString>,
    pub(super) nodes: u64,
    pub(super) ranks_per_node: u64,
    pub(super) memory: Memory,
    /// `mpirun`, a plugin of `srun`, or nothing.
    pub(super) launcher: String,
    pub(super) has_launch_function: bool,
    pub(super) max_minutes: u64,
    pub(super) evaluation_minutes: u64,
    /// In MB a second.
    pub(super) write_speed: u64,
}

impl Site {
    /// Reads the words `NAME=value` that `slurm/submit` makes of a site file. A list repeats its name.
    pub fn from_settings(settings: &[OsString]) -> Result<Self> {
        let all = |name: &str| -> Vec<&OsStr> {
            let prefix = format!("{name}=");
            let values = settings.iter().filter_map(|setting| setting.as_bytes().strip_prefix(prefix.as_bytes()));
            values.filter(|value| !value.is_empty()).map(OsStr::from_bytes).collect()
        };
        let value = |name: &str| all(name).pop().unwrap_or_default();
        let text = |name: &str| value(name).to_string_lossy();

        let file = PathBuf::from(value("FILE"));
        if file.as_os_str().is_empty() {
            return Err(Error::invalid(
                "run slurm/submit, which reads the site file; `hololex slurm init` writes both",
            ));
        }
        let number = |name: &str| match text(name).parse::<u16>() {
            Ok(number @ 1..) => Ok(u64::from(number)),
            _ => Err(Error::file(&file, format!("{name} must be a number from 1 to 65535, not {:?}", text(name)))),
        };

        let mut sbatch_options = Vec::new();
        sbatch_options.extend(all("ACCOUNT").pop().map(|account| option("account", account)));
        sbatch_options.extend(all("PARTITION").pop().map(|partition| option("partition", partition)));
        sbatch_options.extend(all("SBATCH_OPTIONS").into_iter().map(OsString::from));
        let memory = match &*text("MEMORY") {
            // sbatch refuses a job that asks in two ways.
            _ if sbatch_options.iter().any(|word| asks_for_memory(word)) => Memory::Unstated,
            "node" | "" => Memory::PerNode,
            "cpu" => Memory::PerCpu,
            "none" => Memory::Unstated,
            other => return Err(Error::file(&file, format!("MEMORY must be node, cpu or none, not {other:?}"))),
        };
        Ok(Self {
            gold: value("GOLD").into(),
            threads: number("THREADS")?,
            folder: value("FOLDER").into(),
            sbatch_options,
            nodes: number("NODES")?,
            ranks_per_node: number("RANKS_PER_NODE")?,
            memory,
            launcher: text("LAUNCHER").into(),
            has_launch_function: !value("LAUNCH_FUNCTION").is_empty(),
            max_minutes: number("MAX_MINUTES")?,
            evaluation_minutes: number("EVALUATION_MINUTES")?,
            write_speed: number("WRITE_SPEED")?,
            file,
        })
    }

    /// The ranks of a training job.
    pub(super) fn ranks(&self) -> u64 {
        self.nodes * self.ranks_per_node
    }
}

fn asks_for_memory(word: &OsStr) -> bool {
    let word = word.to_string_lossy();
    matches!(word.split('=').next(), Some("--mem" | "--mem-per-cpu" | "--mem-per-gpu"))
}
