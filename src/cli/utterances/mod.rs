//! `hololex utterances`.

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _threads: Option<u16>) -> ExitCode {
        match self {}
    }
}
