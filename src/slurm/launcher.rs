//! What starts the ranks. It must suit both the MPI library and the way that this SLURM was built.

use std::env;
use std::fmt::{self, Display};

use super::{Site, client, shell_line};
use crate::cluster::mpi_library;
use crate::{Error, Result};

/// What starts the ranks of a job.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Launcher {
    /// `srun`, with this MPI plugin.
    Srun(String),
    /// The `mpirun` of Open MPI.
    OpenMpirun,
    /// The `mpirun` of another library.
    Mpirun,
    /// The function `launch` of the site file.
    Function,
}

impl Launcher {
    /// The launcher that the site file names, or else the best that works here.
    pub fn choose(site: &Site) -> Result<Self> {
        let fault = |cause: String| Error::file(&site.file, cause);
        let library = mpi_library();
        if library.is_none() && site.ranks() > 1 {
            return Err(fault("this hololex was built without MPI, so NODES and RANKS_PER_NODE must be 1".into()));
        }
        let library = library.unwrap_or_default();
        let mpirun = if library.contains("Open MPI") { Self::OpenMpirun } else { Self::Mpirun };
        let candidates = match site.launcher.as_str() {
            "" if site.has_launch_function => return Ok(Self::Function),
            _ if site.has_launch_function => return Err(fault("set LAUNCHER or define launch, but not both".into())),
            "mpirun" => vec![mpirun],
            "" if site.ranks() == 1 => vec![Self::Srun("none".into())],
            "" => {
                let plugins = plugins_for(&library, env::var_os("I_MPI_PMI_LIBRARY").is_some());
                plugins.iter().map(|&plugin| Self::Srun(plugin.into())).chain([mpirun]).collect()
            }
            plugin => vec![Self::Srun(plugin.into())],
        };
        if !client::is_installed() {
            return Ok(candidates[0].clone());
        }
        let mut obstacles = Vec::new();
        for candidate in candidates {
            match candidate.obstacle()? {
                Some(obstacle) => obstacles.push(obstacle),
                None => return Ok(candidate),
            }
        }
        let obstacles = obstacles.join(", and ");
        Err(fault(format!("nothing can start the ranks: {obstacles}; set LAUNCHER or load_modules")))
    }

    /// Why this launcher cannot work, as far as a login node can tell.
    fn obstacle(&self) -> Result<Option<String>> {
        let Self::Srun(plugin) = self else {
            return Ok((!client::on_path("mpirun")).then(|| "there is no mpirun on the PATH".into()));
        };
        // A plugin can be listed and yet lack its library, so have srun load it. That comes before it asks for a job,
        // and a refusal of the job is no concern here.
        let trial = client::run("srun", &[&format!("--mpi={plugin}"), "--test-only", "true"])?;
        if trial.succeeded || !(trial.errors.contains("Invalid MPI type") || trial.errors.contains("mpi/")) {
            return Ok(None);
        }
        let list = client::run("srun", &["--mpi=list"])?;
        let listed = listed_plugins(&format!("{}\n{}", list.output, list.errors)).join(", ");
        Ok(Some(format!("srun cannot load the plugin {plugin} (it lists {listed})")))
    }
}

/// The plugins of srun that an MPI library speaks to, best first.
fn plugins_for(library: &str, intel_pmi_is_set: bool) -> &'static [&'static str] {
    if library.contains("Open MPI") {
        &["pmix"]
    } else if library.contains("CRAY MPICH") {
        &["cray_shasta", "pmi2"]
    } else if library.contains("Intel") && !intel_pmi_is_set {
        // It finds srun's plugin only through that variable.
        &[]
    } else {
        &["pmi2"]
    }
}

/// The names in what `srun --mpi=list` prints. Older versions put `srun:` before each.
fn listed_plugins(list: &str) -> Vec<String> {
    let lines = list.lines().map(|line| line.trim_start_matches("srun:").trim());
    lines.filter(|line| !line.is_empty() && !line.contains(' ')).map(String::from).collect()
}

/// The start of the job script's line that launches the ranks.
impl Display for Launcher {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            // Some versions of srun do not inherit the job's CPUs for each task.
            Self::Srun(plugin) => {
                let plugin = shell_line(&[plugin.into()]);
                write!(f, "srun --mpi={} --cpus-per-task=$SLURM_CPUS_PER_TASK --kill-on-bad-exit=1", plugin.display())
            }
            // Left alone it pins a rank to one core. Its PE=N counts cores, and SLURM's CPUs may be hardware threads.
            Self::OpenMpirun => write!(f, "mpirun -n $SLURM_NTASKS --bind-to none"),
            Self::Mpirun => write!(f, "mpirun -n $SLURM_NTASKS"),
            Self::Function => write!(f, "launch"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_library_gets_the_plugins_that_it_speaks_to() {
        let intel = "Intel(R) MPI Library 2021.9 for Linux* OS";
        assert_eq!(plugins_for("Open MPI v4.1.4, package: Debian OpenMPI", false), ["pmix"]);
        assert_eq!(plugins_for("MPICH Version:      4.3.1", false), ["pmi2"]);
        assert_eq!(
            plugins_for("MPI VERSION    : CRAY MPICH version 8.1.25.17 (ANL base 3.4a2)", false)[0],
            "cray_shasta"
        );
        assert!(plugins_for(intel, false).is_empty());
        assert_eq!(plugins_for(intel, true), ["pmi2"]);
    }

    #[test]
    fn old_and_new_lists_of_plugins_are_read() {
        let old = "srun: MPI types are...\nsrun: none\nsrun: pmi2\n";
        let new = "MPI plugin types are...\n\tnone\n\tpmi2\nspecific pmix plugin versions available: pmix_v4\n";
        assert_eq!(listed_plugins(old), ["none", "pmi2"]);
        assert_eq!(listed_plugins(new), ["none", "pmi2"]);
    }
}
