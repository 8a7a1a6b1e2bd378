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
        if let Some((_, list)) = help.split_once("Commands:\n") {
            let lines = list.lines().take_while(|line| !line.is_empty()).filter(|line| !line.starts_with("   "));
            let names = lines.filter_map(|line| line.split_whitespace().next()).filter(|&name| name != "help");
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
