//! Arguments and printing, a file per subcommand.

mod choices;
mod combine;
mod corpus;
mod ending;
mod eval;
mod exchange;
mod help;
mod info;
mod manual;
mod output;
mod query;
mod report;
mod slurm;
mod train;
mod utterances;

use std::ffi::OsString;
use std::io::ErrorKind;
use std::process::ExitCode;

use clap::{FromArgMatches, Parser, Subcommand};

pub use self::ending::Allocator;
use crate::cluster::{Cluster, Placement};
use crate::memory::or_too_little;
use crate::{Error, Result, Setting};

/// The exit status of a run that saved its work and stopped on SIGUSR1 (`EX_TEMPFAIL`).
const PAUSED: u8 = 75;

/// Learns a vector for each word from your text (HHM, BEAGLE or random indexing), and answers questions with them.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Threads in each process [default: the cores that it may use]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    /// Turn text into a corpus: one file of words, to train on again and again
    Prepare(corpus::prepare::Args),
    /// Print a corpus a sentence a line, as the model sees it
    Dump(corpus::dump::Args),
    /// Learn from text or a corpus. The result is a run: a folder with a file for each level
    Train(Box<train::Args>),
    /// Join several levels into one, or centre and whiten one
    Combine(combine::Args),
    /// Describe a corpus, a level or a run, and verify its checksums
    Info(info::Args),
    #[command(flatten)]
    Query(query::Command),
    /// Write a level's vectors as word2vec, GloVe, CSV, TSV or .npy
    Export(exchange::export::Args),
    /// Make a level from word2vec, GloVe, CSV, TSV or .npy vectors, or from an edited level
    Import(exchange::import::Args),
    /// Score a level or a run on human ratings, tests of grammar, and the HHM paper's experiments
    #[command(subcommand)]
    Eval(eval::Command),
    /// Make a web page of the saved scores, with charts, learning curves and maps of words
    Report(report::Args),
    /// Find sentences by their words, their meaning or their constructions
    #[command(subcommand)]
    Utterances(utterances::Command),
    /// Run studies on a SLURM cluster
    #[command(subcommand)]
    Slurm(slurm::Command),
    #[command(flatten)]
    Manual(manual::Command),
}

fn start_threads(threads: Option<u16>, cluster: &Cluster) -> Result<()> {
    let default = Placement::default_threads(cluster);
    let started = rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(default, usize::from)).build_global();
    let started = started.map_err(std::io::Error::other).and_then(|()| ending::clean_up_on_signals());
    cluster.agree(started.map_err(|cause| {
        Error::invalid(format!("cannot start the threads, which may be for too little memory: {cause}"))
    }))
}

/// Runs a command that one process does.
fn alone(threads: Option<u16>, command: impl FnOnce() -> Result<()>) -> ExitCode {
    conclude(start_threads(threads, &Cluster::alone()).and_then(|()| or_too_little(command)), true)
}

/// Runs a command that ranks share. It must fail on all ranks or on none.
fn together(threads: Option<u16>, command: impl FnOnce(&Cluster) -> Result<()>) -> ExitCode {
    match Cluster::join() {
        // The root speaks before any rank leaves, since a launcher kills the rest once one has failed.
        Ok(cluster) if cluster.size() > 1 => {
            conclude(start_threads(threads, &cluster).and_then(|()| command(&cluster)), cluster.is_root())
        }
        Ok(cluster) => alone(threads, || command(&cluster)),
        Err(error) => conclude(Err(error), true),
    }
}

fn conclude(result: Result<()>, speak: bool) -> ExitCode {
    match result {
        Ok(()) => ExitCode::SUCCESS,
        // The reader, such as `head`, has all that it wants.
        Err(Error::Io { source, .. }) if source.kind() == ErrorKind::BrokenPipe => ExitCode::from(141),
        Err(error) => {
            if speak {
                eprintln!("hololex: {error}");
            }
            ExitCode::from(if matches!(error, Error::Paused) { PAUSED } else { 1 })
        }
    }
}

/// Runs the program on `arguments`, the first of which is its name.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    Setting::spell_as_flags();
    let matches = help::program().get_matches_from(arguments);
    let Cli { command, threads } = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    match command {
        Command::Prepare(args) => alone(threads, || args.run()),
        Command::Dump(args) => alone(threads, || args.run()),
        Command::Slurm(command) => command.run(threads),
        Command::Train(args) => args.run(threads),
        Command::Combine(args) => alone(threads, || args.run()),
        Command::Manual(command) => alone(threads, || command.run()),
        Command::Info(args) => alone(threads, || args.run()),
        Command::Query(command) => alone(threads, || command.run()),
        Command::Export(args) => alone(threads, || args.run()),
        Command::Import(args) => alone(threads, || args.run()),
        Command::Eval(command) => alone(threads, || command.run()),
        Command::Report(args) => alone(threads, || args.run()),
        Command::Utterances(command) => command.run(threads),
    }
}
