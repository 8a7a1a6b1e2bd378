//! `hololex completions` and `hololex man`: the help, for a shell and for `man`.

use std::path::PathBuf;

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, output};
use crate::error::{At, Result};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  hololex completions bash > ~/.local/share/bash-completion/completions/hololex")]
    Completions {
        /// The shell
        shell: Shell,
    },
    /// Write a man page for each command
    #[command(after_help = "Example:\n  hololex man -o ~/.local/share/man/man1")]
    Man {
        /// The folder for the pages
        #[arg(short, long, value_name = "FOLDER")]
        output: PathBuf,
    },
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "hololex", &mut script);
                output::stream(|out| out.write_all(&script))
            }
            Self::Man { output } => std::fs::create_dir_all(&output)
                .and_then(|()| clap_mangen::generate_to(Cli::command(), &output))
                .at(&output),
        }
    }
}
