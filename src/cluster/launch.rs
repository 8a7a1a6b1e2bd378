//! How this process was started, as its environment tells.

use std::env;
use std::fs::File;

/// `mpirun` sets one of these: Open MPI's, or that of MPICH and Intel MPI.
const MPIRUN_VARIABLES: [&str; 2] = ["OMPI_COMM_WORLD_SIZE", "MPI_LOCALNRANKS"];

/// A plugin of `srun` that speaks to MPI sets one of these. A plain batch script has only `SLURM_PROCID`.
const PLUGIN_VARIABLES: [&str; 3] = ["PMIX_RANK", "PMI_RANK", "PALS_RANKID"];

/// The first of these that is set says how many copies the launcher started.
const SIZE_VARIABLES: [&str; 3] = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"];

/// What a launcher has told this process.
#[derive(Default)]
pub struct Launch {
    /// Whether it expects the process to start MPI.
    pub speaks_mpi: bool,
    /// The variable that counts the copies that it started, and their number.
    pub copies: Option<(&'static str, usize)>,
}

impl Launch {
    pub fn from_environment() -> Self {
        let by_mpirun = MPIRUN_VARIABLES.into_iter().any(is_set);
        if !by_mpirun && typed_in_interactive_job() {
            return Self::default();
        }
        Self {
            speaks_mpi: by_mpirun || PLUGIN_VARIABLES.into_iter().any(is_set),
            copies: SIZE_VARIABLES.into_iter().find_map(|name| Some((name, number(name)?))),
        }
    }
}

/// Whether the shell of `srun --pty bash` started this process. The variables then describe that shell's launch.
///
/// The tasks of a further `srun` inherit `SLURM_PTY_PORT` too, but they have no terminal.
fn typed_in_interactive_job() -> bool {
    let is_the_task = number("SLURM_TASK_PID") == Some(std::process::id() as usize);
    is_set("SLURM_PTY_PORT") && !is_the_task && File::open("/dev/tty").is_ok()
}

fn is_set(variable: &str) -> bool {
    env::var_os(variable).is_some()
}

/// The value of a variable, if it is a number above 0.
pub fn number(variable: &str) -> Option<usize> {
    env::var(variable).ok()?.parse().ok().filter(|&number| number > 0)
}
