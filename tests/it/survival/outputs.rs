//! Nothing of the user's is lost: not to an overwritten run, a signal, or another command that writes the same file.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::sync::Arc;

use rustix::process::Signal;

use super::rig::{OFTEN, Rig, freeze_at, names, signal};
use crate::support::{assert_mentions, stderr};

#[test]
fn overwriting_removes_only_what_the_run_wrote() {
    let rig = Rig::new(300, 1);
    let scratch = &rig.scratch;
    scratch.run("train a.txt -o run --sentences lines --dim 256 --levels 2 --online --snapshots 500");
    scratch.run("combine run/level-1.h5 run/level-2.h5 -o run/level-12.h5");
    scratch.write("tags.tsv", "w0\tN\nw1\tN\nw2\tV\nw3\tV\n");
    scratch.run("eval pos run/level-1.h5 run/level-12.h5 --tags tags.tsv --save");
    scratch.run("report run -o run/report.html");
    for name in ["run/notes.html", "run/level-7.h5", "run/at-500/notes.txt"] {
        scratch.write(name, "mine");
    }
    scratch.write("b.txt", "other words\n");
    scratch.run("prepare b.txt -o b.corpus");

    assert_mentions(
        &scratch.fail("train b.corpus -o run --dim 16 --levels 12 --overwrite"),
        &["level-7.h5", "left alone"],
    );
    let log = stderr(&scratch.command("train b.corpus -o run --dim 16 --levels 1 --overwrite").output().unwrap());
    assert_mentions(&log, &["--overwrite removed", "level-2.h5", "report.html", "text.corpus", "wrote run/level-1.h5"]);
    let left = ".lock at-500 eval level-0.h5 level-1.h5 level-12.h5 level-7.h5 notes.html run.json times.json";
    assert_eq!(Vec::from_iter(names(&rig.run)).join(" "), left);
    assert_eq!(Vec::from_iter(names(&rig.run.join("at-500"))), ["notes.txt"]);
    let results = Vec::from_iter(names(&rig.run.join("eval")));
    assert!(results.len() == 1 && results[0].starts_with("level-12."), "{results:?}");
}

#[test]
fn a_signal_leaves_no_draft_and_the_log_names_none() {
    let rig = Rig::new(10_000, 2);
    // A shell's `&` has SIGINT ignored, which children inherit. A handler is not inherited.
    signal_hook::flag::register_conditional_default(Signal::INT.as_raw(), Arc::new(true.into())).unwrap();
    for ending in [Signal::TERM, Signal::INT] {
        let job = rig.spawn(1, OFTEN);
        let root = freeze_at(&rig.run, ".checkpoint-");
        signal(root, ending);
        signal(root, Signal::CONT);
        assert_eq!(job.wait().0.signal(), Some(ending.as_raw()));
        assert!(!names(&rig.run).iter().any(|name| name.ends_with(".partial")), "{:?}", names(&rig.run));
    }
    rig.finish(1, "");
    for options in ["", "--dry-run"] {
        let log = stderr(&rig.scratch.command(&format!("train a.txt -o new --dim 16 {options}")).output().unwrap());
        assert!(log.contains("sentences") && !log.contains(".partial"), "{log}");
    }
    assert!(!rig.scratch.fail("export whole/level-1.h5 -o absent/v.csv").contains(".partial"));
}

#[test]
fn a_read_only_file_stays_and_a_replaced_one_keeps_its_mode() {
    let rig = Rig::new(100, 1);
    for (name, command) in [
        ("v.csv", "export whole/level-1.h5 --overwrite"),
        ("c.h5", "combine whole/level-1.h5 --overwrite"),
        ("b.corpus", "prepare a.txt"),
    ] {
        let command = format!("{command} -o {name}");
        let path = rig.scratch.path(name);
        rig.scratch.run(&command);
        fs::set_permissions(&path, Permissions::from_mode(0o640)).unwrap();
        rig.scratch.run(&command);
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o640, "{name}");
        fs::set_permissions(&path, Permissions::from_mode(0o444)).unwrap();
        assert_mentions(&rig.scratch.fail(&command), &[name, "read-only"]);
    }
}

#[test]
fn a_dash_is_standard_output() {
    let rig = Rig::new(100, 1);
    for command in [
        "export whole/level-1.h5 --format glove",
        "matrix whole/level-1.h5 w0 w1 --csv",
        "combine whole/level-1.h5",
        "prepare a.txt",
    ] {
        rig.scratch.run(&format!("{command} -o file"));
        let output = rig.scratch.command(&format!("{command} -o -")).output().unwrap();
        assert!(output.stdout == fs::read(rig.scratch.path("file")).unwrap(), "{command}: {}", stderr(&output));
        fs::remove_file(rig.scratch.path("file")).unwrap();
    }
    assert_mentions(&rig.scratch.fail("train a.corpus -o -"), &["a run is a folder"]);
    assert!(!rig.scratch.path("-").exists());
}

/// The first command reads a pipe, so it waits between its check and its writing for as long as the test likes.
#[test]
fn of_two_commands_that_write_one_new_file_one_fails() {
    use std::io::Write;
    use std::process::Stdio;

    let rig = Rig::new(100, 1);
    let scratch = &rig.scratch;
    crate::support::succeed(scratch.program("mkfifo").arg("pipe"));
    scratch.write("v.txt", "cat 1 2\ndog 2 1\n");
    for (command, other_input, text) in [
        ("import {} -o new.h5", "v.txt", "owl 1 2\nfox 3 1\n"),
        ("prepare {} -o new.corpus", "a.txt", "The owl slept.\n"),
    ] {
        let first = scratch.command(&command.replace("{}", "pipe")).stderr(Stdio::piped()).spawn().unwrap();
        let mut pipe = fs::File::options().write(true).open(scratch.path("pipe")).unwrap();
        scratch.run(&command.replace("{}", other_input));
        let output = scratch.path(command.rsplit(' ').next().unwrap());
        let second = fs::read(&output).unwrap();
        pipe.write_all(text.as_bytes()).unwrap();
        drop(pipe);
        let first = first.wait_with_output().unwrap();
        assert!(!first.status.success() && fs::read(&output).unwrap() == second, "{command}");
        assert_mentions(&stderr(&first), &["another command has just written"]);
    }
}
