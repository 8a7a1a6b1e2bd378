//! `hololex utterances`.

mod ablate;
mod explain;
mod export;
mod features;
mod given;
mod index;
mod info;
mod lists;
mod recovery;
mod search;

use std::process::ExitCode;

use super::{alone, together};

/// The end of the help of each command that takes families.
const FAMILIES: &str = "\
Families: words, triples, verb, negation, auxiliaries, subclauses, adverbials, pronouns, amplifiers, hedges, attitudes, \
verb-classes, roles, patterns, facts, dense.
Groups: grammar (verb to pronouns), classes (amplifiers to verb-classes), constructions (triples to patterns), all.";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a space: one vector for each sentence, passage or document
    Index(index::Args),
    /// Find the utterances nearest to an utterance or a feature
    Search(search::Args),
    /// Recover the features of an utterance from its vector, or those that two share
    Explain(explain::Args),
    /// Write the vectors for other tools
    Export(export::Args),
    /// Measure what each family is worth to a classifier
    Ablate(ablate::Args),
    /// Measure how well features are recovered from vectors, against dimension
    Recovery(recovery::Args),
    /// List the features of a space
    Features(features::Args),
    /// Describe a space, and verify it
    Info(info::Args),
    /// Write out the word lists and the patterns, for editing
    Lists(lists::Args),
}

impl Command {
    pub fn run(self, threads: Option<u16>) -> ExitCode {
        match self {
            Self::Index(args) => together(threads, |cluster| args.run(cluster)),
            Self::Search(args) => alone(threads, || args.run()),
            Self::Explain(args) => alone(threads, || args.run()),
            Self::Export(args) => alone(threads, || args.run()),
            Self::Ablate(args) => alone(threads, || args.run()),
            Self::Recovery(args) => alone(threads, || args.run()),
            Self::Features(args) => alone(threads, || args.run()),
            Self::Info(args) => alone(threads, || args.run()),
            Self::Lists(args) => alone(threads, || args.run()),
        }
    }
}

/// The end of a command's help: the families, then `examples`.
fn help_with_families(examples: &str) -> String {
    format!("{FAMILIES}\n\nExamples:\n{examples}")
}

/// The heading of a table.
fn heading<const N: usize>(titles: [&str; N]) -> std::iter::Once<Vec<String>> {
    std::iter::once(titles.map(String::from).into())
}

/// The start of a user's `text`, on one line and with nothing that a terminal would obey.
fn excerpt(text: &str) -> String {
    const LONGEST: usize = 200;
    let mut letters = text.chars().map(|letter| if letter.is_control() { ' ' } else { letter });
    let start: String = letters.by_ref().take(LONGEST).collect();
    if letters.next().is_some() { start + "…" } else { start }
}
