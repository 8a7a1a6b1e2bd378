//! Running SLURM's own programs.

use std::env;
use std::ffi::OsStr;
use std::process::{Command, Stdio};

use crate::error::{At, Result};

/// How the names begin of the variables that describe a job or its ranks.
const JOB_PREFIXES: [&str; 7] = ["SLURM_", "SLURMD_", "SRUN_", "PMI_", "PMIX_", "PALS_", "OMPI_COMM_"];

/// How the names begin of those among them that a user or a site has set.
const SETTING_PREFIXES: [&str; 4] = ["SLURM_CONF", "SLURM_CLUSTERS", "SLURM_JWT", "PMIX_MCA_"];

/// What a program said.
pub struct Answer {
    pub succeeded: bool,
    pub output: String,
    pub errors: String,
}

/// Whether this machine can submit jobs.
pub fn is_installed() -> bool {
    on_path("sbatch")
}

/// Whether there is a `program` on the `PATH`.
pub fn on_path(program: &str) -> bool {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join(program).is_file())
}

/// Runs `program` as if from a login node.
///
/// Within a job, sbatch would hand that job's variables on to the new one, where srun reads them as options. An
/// inherited `SLURM_MEM_PER_CPU` beside the new job's `SLURM_MEM_PER_NODE` is even fatal.
pub fn run(program: &str, arguments: &[impl AsRef<OsStr>]) -> Result<Answer> {
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::null());
    if env::var_os("SLURM_JOB_ID").is_some() {
        for (name, _) in env::vars_os() {
            let starts_with = |prefix: &str| name.as_encoded_bytes().starts_with(prefix.as_bytes());
            if JOB_PREFIXES.into_iter().any(starts_with) && !SETTING_PREFIXES.into_iter().any(starts_with) {
                command.env_remove(&name);
            }
        }
    }
    let output = command.output().at(program)?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
    Ok(Answer { succeeded: output.status.success(), output: text(&output.stdout), errors: text(&output.stderr) })
}
