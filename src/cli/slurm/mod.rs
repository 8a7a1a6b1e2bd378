//! `hololex slurm`: the scripts for a cluster, and the hidden commands that those scripts call.

mod submit;
mod training;
mod typed;

use std::path::PathBuf;
use std::process::ExitCode;

use super::{alone, output, together, train};
use crate::slurm::{check_ranks, write_scripts};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write the site file and the scripts that submit a study to SLURM
    #[command(
        after_help = "Example:\n  hololex slurm init slurm\n  $EDITOR slurm/site.sh\n  slurm/submit novels/ -o run"
    )]
    Init {
        /// Where they go. A site file that is there is kept
        #[arg(default_value = "slurm")]
        folder: PathBuf,
        /// Replace the scripts of another version
        #[arg(long)]
        overwrite: bool,
    },
    /// Submit a pipeline: prepare, a training job and an evaluation job for each level, and the report
    #[command(hide = true)]
    Submit(Box<submit::Args>),
    /// The first job: prepare the text of this training command as its run's corpus
    #[command(hide = true)]
    Prepare(Box<train::Args>),
    /// Fail unless this training command has written all its levels
    #[command(hide = true)]
    Finished(Box<train::Args>),
    /// What the ranks of the check job run
    #[command(hide = true)]
    Check {
        #[arg(long)]
        output: PathBuf,
        #[arg(long)]
        write_speed: u64,
    },
}

impl Command {
    pub fn run(self, threads: Option<u16>) -> ExitCode {
        match self {
            Self::Init { folder, overwrite } => alone(threads, || write_scripts(&folder, overwrite)),
            Self::Submit(args) => args.run(),
            Self::Prepare(args) => alone(threads, || training::prepare(&args)),
            Self::Finished(args) => alone(threads, || training::check_finished(&args)),
            Self::Check { output: folder, write_speed } => together(threads, |cluster| {
                let findings = check_ranks(cluster, &folder, write_speed)?;
                cluster.on_root(|| output::line(findings.join("\n")))
            }),
        }
    }
}
