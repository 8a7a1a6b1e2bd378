//! A full disk, and a limit on the size of files.

use std::fs::{self, File};
use std::io::{self, Read};
use std::process::{Child, Stdio};

use rustix::process::Signal;

use super::rig::{OFTEN, Rig, freeze_at, names, signal};
use crate::support::{HOLOLEX, assert_mentions, fail, skip};

/// Moves the run to a file system of 16 MB, which lasts as long as the returned process's input is open.
fn small_disk(rig: &mut Rig) -> Option<Child> {
    fs::create_dir(rig.scratch.path("disk")).unwrap();
    let mut command = rig.scratch.program("unshare");
    command.args([
        "--map-root-user",
        "--mount",
        "sh",
        "-c",
        "mount -t tmpfs -o size=16m none disk && echo && exec cat",
    ]);
    let mut keeper = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().ok()?;
    if keeper.stdout.take()?.read_exact(&mut [0]).is_err() {
        keeper.wait().unwrap();
        return None;
    }
    rig.run = format!("/proc/{}/cwd/disk/run", keeper.id()).into();
    Some(keeper)
}

#[test]
fn a_full_disk_loses_nothing_finished() {
    let mut rig = Rig::new(15_000, 3);
    let Some(mut keeper) = small_disk(&mut rig) else { return skip("root", "cannot mount a small file system") };
    let filler = rig.run.with_file_name("filler");
    for (ranks, options, moment, victim) in [(1, "", "level-1", "level-"), (2, OFTEN, "checkpoint-", ".h5")] {
        let job = rig.spawn(ranks, options);
        let root = freeze_at(&rig.run, moment);
        io::copy(&mut io::repeat(1), &mut File::create(&filler).unwrap()).unwrap_err();
        let finished = rig.intact_levels();
        signal(root, Signal::CONT);
        let (status, log) = job.wait();
        assert_eq!(status.code(), Some(1), "{log}");
        let fault = log.lines().find(|line| line.contains("No space left on device")).expect(&log);
        assert!(fault.contains(victim) || fault.contains("times.json"), "{log}");
        assert_mentions(&log, &["make room"]);
        assert!(rig.intact_levels() >= finished);
        assert!(!names(&rig.run).iter().any(|name| name.ends_with(".partial")));

        // While the disk is full, a new start says so at once.
        io::copy(&mut io::repeat(1), &mut File::options().append(true).open(&filler).unwrap()).unwrap_err();
        assert_mentions(&fail(&mut rig.train(1, "")), &["no space: the levels need"]);
        fs::remove_file(&filler).unwrap();
        let log = rig.finish(1, "");
        assert!(log.contains("level 0: finished before") && !log.contains("cannot be used"), "{log}");
        fs::remove_dir_all(&rig.run).unwrap();
    }
    keeper.wait().unwrap();
}

#[test]
fn a_limit_on_file_size_is_an_error_not_a_crash() {
    let rig = Rig::new(500, 1);
    let mut limited = rig.scratch.program("bash");
    limited.args(["-c", "ulimit -f 1100 && exec \"$0\" train a.corpus -o run --dim 256 --levels 1", HOLOLEX]);
    assert_mentions(&fail(&mut limited), &["level-1.h5", "File too large"]);
    assert_mentions(&rig.finish(1, ""), &["level 0: finished before"]);
}
