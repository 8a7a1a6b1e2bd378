//! Two jobs, or two different requests, aimed at one folder.

use std::fs;

use rustix::process::Signal;

use super::rig::{OFTEN, Rig, freeze_at, names, signal, text};
use crate::support::{assert_mentions, fail, succeed};

#[test]
fn a_second_job_is_turned_away_and_told_who_is_there() {
    let rig = Rig::new(10_000, 2);
    let first = rig.spawn(1, OFTEN);
    let root = freeze_at(&rig.run, "checkpoint-");
    assert_mentions(&fail(&mut rig.train(1, "--seed 1 --overwrite")), &["another job", &format!("process {root}")]);
    signal(root, Signal::CONT);
    assert!(first.wait().0.success());
    assert_eq!(rig.intact_levels(), 3);
}

/// Removing the lock's file stands in for a file system whose locks do not reach other nodes.
#[test]
fn without_locks_jobs_still_cannot_mix_their_levels() {
    let rig = Rig::new(10_000, 2);
    for rival in ["", "--window 2 --overwrite"] {
        let first = rig.spawn(1, OFTEN);
        let root = freeze_at(&rig.run, "checkpoint-1");
        fs::remove_file(rig.run.join(".lock")).unwrap();
        succeed(&mut rig.train(1, rival));
        signal(root, Signal::CONT);
        let (status, log) = first.wait();
        if rival.is_empty() {
            assert!(status.success() && rig.intact_levels() == 3, "{log}");
        } else {
            assert_mentions(&log, &["another run"]);
            assert_eq!(rig.scratch.json("info run/level-1.h5")["window"], 2);
        }
        fs::remove_dir_all(&rig.run).unwrap();
    }
}

#[test]
fn more_levels_extend_a_run_but_other_changes_are_refused_by_name() {
    let rig = Rig::new(500, 2);
    rig.scratch.run("train a.corpus -o run --dim 256 --levels 1");
    assert_mentions(&fail(&mut rig.train(1, "--seed 3 --window 4")), &["seed is 0 there and 3 here", "window is 5"]);
    rig.scratch.write("b.txt", text(499));
    assert_mentions(
        &rig.scratch.fail("train b.txt -o run --dim 256"),
        &["the corpus is different", "the corpus file that it began with"],
    );
    assert_mentions(&rig.finish(1, ""), &["level 1: finished before", "level 2 of 2: training"]);
}

#[test]
fn a_successor_clears_only_the_drafts_of_training() {
    let rig = Rig::new(500, 1);
    rig.finish(1, "");
    let drafts =
        [".level-2.h5.abc123.partial", "..text.corpus.abc123.partial.def456.partial", ".report.html.abc123.partial"];
    drafts.iter().for_each(|name| fs::write(rig.run.join(name), "").unwrap());
    succeed(&mut rig.train(1, ""));
    assert_eq!(drafts.map(|name| names(&rig.run).contains(name)), [false, false, true]);
}
