//! The arguments of `train` as the user typed them, for jobs to repeat. No option is named here, so each new one
//! works on a cluster at once.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::parser::ValueSource;
use clap::{ArgAction, ArgMatches, Args, CommandFactory, FromArgMatches, Parser};

use crate::cli::corpus::PrepareArgs;
use crate::cli::{Cli, Command, train};
use crate::slurm::option;
use crate::{Error, Result};

/// The options of `train` that the submission itself acts on, and does not simply hand on.
const OWN_OPTIONS: [&str; 5] = ["output", "levels", "threads", "dry-run", "json"];

/// The arguments of `train`, parsed but not yet made into values.
pub struct TypedArgs(ArgMatches);

impl TypedArgs {
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.0.get_many("inputs").into_iter().flatten().cloned().collect()
    }

    pub fn output(&self) -> &PathBuf {
        self.0.get_one("output").expect("a required option")
    }

    pub fn levels(&self) -> Option<u32> {
        self.0.get_one("levels").copied()
    }

    /// Whether the option with this `id` was typed.
    pub fn has(&self, id: &str) -> bool {
        self.0.value_source(id) == Some(ValueSource::CommandLine)
    }

    /// The options to hand on, a word for each.
    pub fn options(&self) -> Vec<OsString> {
        self.options_but(&clap::Command::default())
    }

    /// Those of them that still apply once the text is a corpus.
    pub fn options_for_corpus(&self) -> Vec<OsString> {
        self.options_but(&PrepareArgs::augment_args(clap::Command::default()))
    }

    fn options_but(&self, excluded: &clap::Command) -> Vec<OsString> {
        let mut program = Cli::command();
        // This gives `train` the global options too.
        program.build();
        let mut words = Vec::new();
        for arg in program.find_subcommand("train").expect("a command").get_arguments() {
            let Some(name) = arg.get_long() else { continue };
            let id = arg.get_id().as_str();
            let is_excluded = OWN_OPTIONS.contains(&name) || excluded.get_arguments().any(|other| other.get_id() == id);
            if is_excluded || !self.has(id) {
                continue;
            }
            let flag = OsString::from(format!("--{name}"));
            match arg.get_action() {
                ArgAction::Count => words.extend(vec![flag; self.0.get_count(id).into()]),
                action if !action.takes_values() => words.push(flag),
                _ => words.extend(self.0.get_raw(id).into_iter().flatten().map(|value| option(name, value))),
            }
        }
        words
    }
}

/// What a job will make of these `arguments` of `train`.
pub fn parse_train(arguments: &[OsString]) -> Result<train::Args> {
    match Cli::try_parse_from([&["hololex".into(), "train".into()], arguments].concat()) {
        Ok(Cli { command: Command::Train(args), .. }) => Ok(*args),
        Ok(_) => unreachable!("the command is train"),
        // The user's own options have been parsed before.
        Err(clash) => {
            let clash = clash.to_string();
            let clash = clash.lines().next().unwrap_or_default().trim_start_matches("error: ");
            Err(Error::invalid(format!("--sweep sets an option that was given too: {clash}")))
        }
    }
}

impl Args for TypedArgs {
    fn augment_args(command: clap::Command) -> clap::Command {
        train::Args::augment_args(command)
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        train::Args::augment_args_for_update(command)
    }
}

impl FromArgMatches for TypedArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(matches.clone()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0 = matches.clone();
        Ok(())
    }
}
