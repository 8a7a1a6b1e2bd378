//! The lists of commands in the help, grouped by purpose. clap has headings for options, but not for commands.

use clap::{Command, CommandFactory};

use super::Cli;

/// Headings, each with the names of its commands.
type Groups = [(&'static str, &'static [&'static str])];

const COMMANDS: &Groups = &[
    ("Make a model from your text", &["train", "prepare", "dump", "combine", "info"]),
    ("Ask about words", &["similar", "cosine", "matrix", "analogy", "measures", "fluency", "compare"]),
    ("Ask about sentences and word order", &["cloze", "score", "before", "after", "utterances"]),
    ("Test a model", &["eval", "report"]),
    ("Exchange vectors with other tools", &["export", "import"]),
    ("Set up", &["slurm", "completions", "man"]),
];

const EVALUATIONS: &Groups = &[
    ("All at once", &["all"]),
    ("Meaning", &["similarity", "choice", "analogy"]),
    ("Word classes", &["pos", "types", "pairs"]),
    ("Word order and grammar", &["order", "sentence", "minimal-pairs"]),
];

/// The program's commands and options, with the grouped help.
pub fn program() -> Command {
    grouped(Cli::command(), COMMANDS).mut_subcommand("eval", |eval| grouped(eval, EVALUATIONS))
}

fn grouped(parent: Command, groups: &Groups) -> Command {
    // clap aligns and wraps one list in the groups' order, and the headings are then put into it.
    let mut listing = Command::new("").disable_help_subcommand(true).help_template("{subcommands}");
    for &name in groups.iter().flat_map(|(_, names)| *names) {
        let summary = parent.find_subcommand(name).and_then(Command::get_about).cloned();
        listing = listing.subcommand(Command::new(name).about(summary.unwrap_or_default()));
    }
    let mut list = listing.render_help().ansi().to_string();
    let header = parent.get_styles().get_header();
    let literal = parent.get_styles().get_literal();
    for (heading, names) in groups {
        let first = format!("  {literal}{}{literal:#}", names[0]);
        list = list.replacen(&first, &format!("\n{header}{heading}:{header:#}\n{first}"), 1);
    }
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n{list}\n{header}Options:{header:#}\n{{options}}\n\n\
         Each command has its own --help, with an example."
    );
    parent.help_template(template)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_command_is_in_one_group() {
        let program = Cli::command();
        for (parent, groups) in [(&program, COMMANDS), (program.find_subcommand("eval").unwrap(), EVALUATIONS)] {
            let mut all: Vec<&str> = parent.get_subcommands().map(Command::get_name).collect();
            let mut listed: Vec<&str> = groups.iter().flat_map(|(_, names)| *names).copied().collect();
            all.sort_unstable();
            listed.sort_unstable();
            assert_eq!(listed, all);
        }
    }

    #[test]
    fn a_heading_is_followed_by_its_commands_and_their_summaries() {
        let help = program().render_help().to_string();
        assert!(help.contains("\n\nAsk about words:\n  similar      List the words"), "{help}");
        assert!(COMMANDS.iter().all(|(heading, _)| help.contains(heading)), "{help}");
    }
}
