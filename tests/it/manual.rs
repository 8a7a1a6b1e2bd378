//! The manual: its examples run, its links lead somewhere, and each command's help has an example.

mod examples;
mod links;

use crate::support::{Scratch, assert_mentions};

#[test]
fn every_command_has_an_example_a_man_page_and_a_completion() {
    let scratch = Scratch::new();
    scratch.run("man -o man");
    let completions = scratch.run("completions bash");
    let (mut waiting, mut commands) = (vec![String::new()], 0);
    while let Some(command) = waiting.pop() {
        let help = scratch.run(&format!("{command} --help"));
        if let Some((_, list)) = help.split_once("<COMMAND>\n") {
            // Headings are not indented, and the rest of a wrapped summary is indented further.
            let entries = list.split("Options:").next().unwrap().lines().filter_map(|line| line.strip_prefix("  "));
            let names = entries.filter_map(|entry| entry.split(' ').next()).filter(|name| !["", "help"].contains(name));
            waiting.extend(names.map(|name| format!("{command} {name}")));
            continue;
        }
        commands += 1;
        assert_mentions(
            help.split_once("Example").unwrap_or_else(|| panic!("{help}")).1,
            &[&format!("hololex{command} ")],
        );
        assert!(scratch.path(&format!("man/hololex{}.1", command.replace(' ', "-"))).exists(), "{command}");
        assert_mentions(&completions, &[command.rsplit(' ').next().unwrap()]);
    }
    assert!(commands >= 30, "{commands}");
}
