//! The scripts of the README: the demo with the real program, and the installer with stand-ins for apt.

mod fetch;

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::support::{HOLOLEX, Scratch, assert_mentions, fail, project, stderr, succeed};

fn demo(scratch: &Scratch) -> Command {
    let mut command = scratch.program(project("scripts/demo.sh"));
    command.env("HOLOLEX", HOLOLEX).env("HOLOLEX_DEMO", scratch.path("demo"));
    command.env("GIT_SERVER", fetch::server(scratch));
    command
}

#[test]
fn in_the_demo_level_2_recovers_the_classes_of_the_grammar() {
    let scratch = Scratch::new();
    // The server has no books, which must not spoil the rest.
    let shown = succeed(&mut demo(&scratch));
    assert_mentions(&shown, &["eagles  1       birds", "level 2", "otters", "could not be fetched", "tutorial"]);
    let text = std::fs::read_to_string(scratch.path("demo/grammar.txt")).unwrap();
    let class = |word: &str| text.split_whitespace().position(|found| found == word).unwrap() % 4;
    let words: std::collections::BTreeSet<_> = text.split_whitespace().collect();
    assert_eq!(words.len(), 32);
    // The least that any word is closer to all of its class than to every other word.
    let margin = |level: u32| {
        let all = Vec::from_iter(words.iter().copied()).join(" ");
        let answers = scratch.json(&format!("similar demo/grammar/level-{level}.h5 --top 31 {all}"));
        let margins = answers.as_array().unwrap().iter().map(|answer| {
            let own = class(answer["query"].as_str().unwrap());
            let found = answer["words"].as_array().unwrap().iter();
            let (kin, others): (Vec<_>, Vec<_>) =
                found.partition(|found| class(found["word"].as_str().unwrap()) == own);
            kin[6]["cosine"].as_f64().unwrap() - others[0]["cosine"].as_f64().unwrap()
        });
        margins.reduce(f64::min).unwrap()
    };
    let margins = [margin(1), margin(2)];
    assert!(margins[0] < 0.0 && margins[1] > 0.1, "{margins:?}");
}

#[test]
fn the_demo_ends_on_the_novels_that_it_fetches() {
    let scratch = Scratch::new();
    scratch.write("server/owner/data/book.txt", "His mother walked. His mother ran. He shook his head. ".repeat(5));
    let pinned = fetch::pin(&scratch, "book.txt");
    scratch.write("list.tsv", format!("owner/data\t{pinned}\tbook.txt\n"));
    let shown = succeed(demo(&scratch).env("NOVELS_LIST", "list.tsv"));
    assert_mentions(&shown, &["walked  1     ran", "he _ his head  1     shook"]);
}

#[test]
fn the_demo_trains_on_a_folder_again_and_again() {
    let scratch = Scratch::new();
    for word in ["zebras", "yaks"] {
        scratch.write("my books/a.txt", format!("Lions chase {word}. Lions sleep."));
        assert_mentions(&succeed(demo(&scratch).arg("my books")), &["level 4", word]);
    }
    assert_mentions(&fail(demo(&scratch).arg("nowhere")), &["nowhere: no such folder"]);
}

/// What the installer says on a machine that lacks the package `missing`. Its apt-get only repeats its arguments.
fn install(purpose: &str, missing: &str) -> String {
    let scratch = Scratch::new();
    let query = format!("case $3 in {missing}) exit 1;; *) echo installed;; esac");
    for (name, body) in [("dpkg-query", query.as_str()), ("apt-get", "echo \"apt: $*\""), ("sudo", "exec \"$@\"")] {
        let path = scratch.write(&format!("bin/{name}"), format!("#!/bin/sh\n{body}\n"));
        std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
    }
    let path = format!("{}:{}", scratch.path("bin").display(), std::env::var("PATH").unwrap());
    let output = scratch.program(project("scripts/install-deps.sh")).arg(purpose).env("PATH", path).output().unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    stderr(&output)
}

#[test]
fn the_installer_announces_and_installs_only_what_is_missing() {
    let log = install("build", "libfftw3-dev");
    assert!(log.starts_with("Installing with apt-get: libfftw3-dev\n"), "{log}");
    assert!(log.ends_with("install --yes --no-install-recommends libfftw3-dev\n"), "{log}");
    assert_eq!(install("build", "slurmd"), "");
    assert_mentions(&install("test", "slurmd"), &["--no-install-recommends slurmd"]);
}
