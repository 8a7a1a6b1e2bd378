//! The manual: the README's examples run, its links lead somewhere, and each command's help has an example.

use std::path::Path;

use crate::support::{HOLOLEX, Scratch, assert_mentions, project, succeed};

#[cfg(feature = "mpi")]
#[test]
fn the_examples_of_the_readme_run() {
    let scratch = Scratch::new();
    let sample = std::fs::read_to_string(project("scripts/sample/table-1.txt")).unwrap();
    scratch.write("novels/a.txt", (sample + "she walked home\n").repeat(5));
    scratch.write("gold/brill-tags.tsv", "eagles\tNNS\nbirds\tNNS\nsoar\tVB\nfly\tVB\n");
    let readme = std::fs::read_to_string(project("README.md")).unwrap();
    let blocks = readme.split("```sh\n").skip(1).flat_map(|block| block.split("```").next().unwrap().lines());
    // The scripts have tests of their own.
    let examples: Vec<&str> =
        blocks.filter(|line| !line.starts_with("scripts/") && !line.starts_with("slurm/")).collect();
    assert!(examples.len() >= 8, "{examples:?}");
    let path = format!("{}:{}", Path::new(HOLOLEX).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut shell = scratch.program("bash");
    shell.env("PATH", path).env("OMPI_MCA_rmaps_base_oversubscribe", "1");
    assert_mentions(&succeed(shell.args(["-ec", &examples.join("\n")])), &["walked", "soar", "accuracy"]);
    assert!(scratch.path("report.html").exists());
}

#[test]
fn the_links_of_the_manual_lead_to_files() {
    let docs = walkdir::WalkDir::new(project("docs")).into_iter().map(|entry| entry.unwrap().into_path());
    for page in docs.chain([project("README.md")]).filter(|page| page.extension() == Some("md".as_ref())) {
        let text = std::fs::read_to_string(&page).unwrap();
        for link in text.split("](").skip(1).map(|rest| rest.split([')', '#']).next().unwrap()) {
            assert!(link.starts_with("https:") || page.parent().unwrap().join(link).exists(), "{page:?}: {link}");
        }
    }
}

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
