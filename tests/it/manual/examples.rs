//! The examples of the manual run, and print what the page shows.
//!
//! In a `console` block, a line that starts with `$ ` is a command, and the lines below it are its output. An `r` block
//! is one program, with its output behind `#> `. An `sh` block installs or downloads, and is not run.
//!
//! The books and data that a reader fetches have small stand-ins here, which the scripts find in place and keep. So
//! figures differ from the page's, and only headings are compared.

use std::fs::{read_dir, read_to_string};
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use crate::support::{HOLOLEX, Scratch, project, skip, stderr, succeed};

struct Example {
    /// A program, and the option with which it takes `source`.
    interpreter: [&'static str; 2],
    source: String,
    shown: Vec<String>,
}

fn examples(page: &Path) -> Vec<Example> {
    let mut examples = Vec::new();
    for block in read_to_string(page).unwrap().split("```").skip(1).step_by(2) {
        let (language, body) = block.split_once('\n').unwrap();
        match language {
            "console" => {
                for line in body.lines() {
                    match line.strip_prefix("$ ") {
                        Some(command) => {
                            let source = format!("set -o pipefail; {command}");
                            examples.push(Example { interpreter: ["bash", "-c"], source, shown: Vec::new() });
                        }
                        None => examples.last_mut().unwrap().shown.push(line.into()),
                    }
                }
            }
            "r" => {
                let shown = body.lines().filter_map(|line| line.strip_prefix("#>")).map(String::from).collect();
                examples.push(Example { interpreter: ["Rscript", "-e"], source: body.into(), shown });
            }
            _ => assert!(!body.lines().any(|line| line.starts_with("hololex ")), "{page:?} hides a command: {body}"),
        }
    }
    assert!(!examples.is_empty(), "{page:?} has no examples");
    examples
}

/// Runs an example, which must succeed, and returns its results and its log.
fn run(checkout: &Scratch, example: &Example) -> String {
    let programs = Path::new(HOLOLEX).parent().unwrap();
    let [program, option] = example.interpreter;
    let mut command = checkout.program(program);
    command.args([option, &example.source]);
    command.env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()));
    // A file with no stand-in must fail the test, and not be fetched.
    command.env("GIT_SERVER", checkout.path("no-server"));
    let output = command.output().unwrap_or_else(|cause| panic!("{program}: {cause}"));
    assert!(output.status.success(), "{}\nfailed:\n{}", example.source, stderr(&output));
    String::from_utf8_lossy(&output.stdout).into_owned() + &stderr(&output)
}

/// A line's words, with every number alike.
fn shape(line: &str) -> Vec<&str> {
    let is_number = |word: &str| word.trim_start_matches(['-', '+', '(']).starts_with(|first: char| first.is_numeric());
    line.split_whitespace().map(|word| if is_number(word) { "0" } else { word }).collect()
}

/// Runs a page's examples. The first line of each paragraph of output must be printed, but for its numbers,
/// with rows below it where the page has some. A paragraph `…` stands for output that the page leaves out.
fn follow(checkout: &Scratch, page: &Path) {
    for example in examples(page) {
        if example.interpreter[0] == "Rscript" && Command::new("Rscript").arg("--version").output().is_err() {
            skip("tools", "R is missing");
            continue;
        }
        let printed = run(checkout, &example);
        for paragraph in
            example.shown.split(|line| line.is_empty()).filter(|lines| !lines.is_empty() && *lines != ["…"])
        {
            let heading = &paragraph[0];
            let from_heading = printed.lines().skip_while(|line| shape(line) != shape(heading));
            let lines = from_heading.take_while(|line| !line.is_empty()).count();
            assert!(
                lines >= paragraph.len().min(3),
                "{page:?}: {}\nshows\n{heading}\nbut prints\n{printed}",
                example.source
            );
        }
    }
}

fn checkout() -> Scratch {
    let scratch = Scratch::new();
    symlink(project("scripts"), scratch.path("scripts")).unwrap();
    scratch
}

fn checkout_with_data() -> Scratch {
    let scratch = checkout();
    succeed(scratch.program("python3").arg(project("tests/it/manual/stand_ins.py")));
    scratch
}

#[test]
fn the_readme_can_be_followed() {
    follow(&checkout_with_data(), &project("README.md"));
}

#[test]
fn the_tutorial_and_then_each_guide_can_be_followed() {
    let checkout = checkout_with_data();
    follow(&checkout, &project("docs/tutorial.md"));
    for guide in read_dir(project("docs/guides")).unwrap() {
        follow(&checkout, &guide.unwrap().path());
    }
}

/// Its examples need no stand-ins, so every line can be compared.
#[test]
fn the_page_of_models_shows_what_is_printed() {
    let checkout = checkout();
    for example in examples(&project("docs/reference/models.md")) {
        let printed = run(&checkout, &example);
        assert!(printed.starts_with(&example.shown.join("\n")), "{}\nprints\n{printed}", example.source);
    }
}
