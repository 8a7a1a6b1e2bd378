//! Signals: whenever a run is stopped, and however it is resumed, it comes to the same bits.

use std::fs;
use std::time::{Duration, Instant};

use hololex::algebra::random::{below, stream};
use hololex::archive::Checkpoint;
use rustix::process::Signal;

use super::rig::{OFTEN, Rig, equal_levels, freeze_at, holder, names, signal, wait_for};
use crate::support::assert_mentions;

#[test]
fn sigkill_at_any_moment_leaves_whole_files_and_the_same_bits() {
    let rig = Rig::new(3000, 3);
    let mut stream = stream(0, "test", "kills");
    let mut draw = |bound| below(&mut stream, bound);
    let mut kills = 0;
    let mut in_checkpoints = 0;
    let mut in_levels = 0;
    let mut resumed = 0;
    let mut ranks = 0;
    for attempt in 0.. {
        if kills >= 50 && in_checkpoints >= 8 && in_levels >= 8 && resumed >= 8 {
            break;
        }
        assert!(
            attempt < 500,
            "{kills} kills, {in_checkpoints} in checkpoints, {in_levels} in levels, {resumed} resumed"
        );
        ranks = if ranks == 1 { 2 + draw(2) } else { [1, 1, 1, 5 - ranks.max(2)][draw(4)] };
        let threads = 1 + draw(3);
        let victim = draw(2 * ranks);
        let delay = Duration::from_micros(draw(40_000) as u64);
        // The moment is the nth draft of some kind, or else a delay after the folder is claimed.
        let (draft, nth) = [(".checkpoint-", 1 + draw(6)), (".level-", 1), ("", 0)][draw(3)];

        let before = names(&rig.run);
        let last_holder = holder(&rig.run);
        let has_new = |prefix| names(&rig.run).difference(&before).any(|name| name.starts_with(prefix));
        let mut job = rig.spawn(ranks, &format!("{OFTEN} --threads {threads}"));
        wait_for("the claim", || (holder(&rig.run) != last_holder || job.ended().is_some()).then_some(()));
        let processes = job.ranks();
        let claimed = Instant::now();
        let mut seen = before.clone();
        let due = wait_for("the moment", || {
            seen.extend(names(&rig.run).into_iter().filter(|name| name.starts_with(draft)));
            let due = if nth == 0 { claimed.elapsed() >= delay } else { seen.len() >= before.len() + nth };
            job.ended().map(|_| false).or(due.then_some(true))
        });
        if due {
            // One rank, or all of them.
            let victims = processes.get(victim..=victim).unwrap_or(&processes);
            victims.iter().for_each(|&rank| signal(rank, Signal::KILL));
        }
        let (status, log) = job.wait();

        assert!(!log.contains("hololex:") && !log.contains("cannot be used") && !log.contains("panicked"), "{log}");
        resumed += usize::from(log.contains("resuming from a checkpoint"));
        let levels = rig.intact_levels();
        for name in names(&rig.run).iter().filter(|name| name.starts_with("checkpoint-")) {
            Checkpoint::open(&rig.run.join(name)).unwrap().verify().unwrap();
        }
        if !status.success() {
            assert!(due, "{log}");
            kills += 1;
            in_checkpoints += usize::from(has_new(".checkpoint-"));
            in_levels += usize::from(has_new(".level-"));
        }
        if status.success() || levels == 4 {
            assert_eq!(levels, 4);
            rig.finish(1, "");
            fs::remove_dir_all(&rig.run).unwrap();
        }
    }
    rig.finish(1, "");
    eprintln!(
        "{kills} kills: {in_checkpoints} in checkpoints, {in_levels} in level writes; {resumed} resumed in a level"
    );
}

#[test]
fn sigusr1_to_one_rank_saves_the_work_of_all() {
    let rig = Rig::new(40_000, 1);
    for ranks in [2, 1] {
        let (status, log) = rig.pause(ranks);
        assert_eq!(status.code(), Some(75), "{log}");
        assert_mentions(&log, &["checkpoint saved", "run the same command again"]);
    }
    assert_mentions(&rig.finish(3, "--no-mmap"), &["level 0: finished before", "resuming from a checkpoint"]);
}

#[test]
fn sigterm_does_no_harm() {
    let rig = Rig::new(10_000, 2);
    let job = rig.spawn(1, OFTEN);
    let root = freeze_at(&rig.run, "checkpoint-");
    signal(root, Signal::TERM);
    signal(root, Signal::CONT);
    let (status, log) = job.wait();
    assert_eq!(status.code(), None, "it must not ask to be requeued: {log}");
    rig.finish(2, "");
}

#[test]
fn online_training_comes_to_the_same_bits_through_kills_on_one_and_two_ranks() {
    let rig = Rig::with_model(3000, 3, "--online --snapshots 2k,12k");
    let step = || Checkpoint::open(&rig.run.join("checkpoint-1.h5")).map_or(0, |checkpoint| checkpoint.stamp.step);
    // Each job is killed once it has saved a later step than the job before it did. Three levels read 27 stages.
    for (ranks, least) in [(1, 20), (2, 40), (1, 55), (2, 66)] {
        let least = least.max(step() + 1);
        let mut job = rig.spawn(ranks, &format!("{OFTEN} --threads {}", 3 - ranks));
        wait_for("a later step", || (step() >= least || job.ended().is_some()).then_some(()));
        job.ranks().into_iter().for_each(|rank| signal(rank, Signal::KILL));
        let (status, log) = job.wait();
        assert!(!log.contains("cannot be used") && !log.contains("panicked"), "{log}");
        assert!(least == 20 || log.contains("levels 1 to 3: resuming from a checkpoint"), "{log}");
        if status.success() {
            assert!(least > 40, "the job ended before it could be killed on two ranks");
            break;
        }
    }
    rig.finish(2, "");
    for snapshot in ["at-2000", "at-12000"] {
        assert_eq!(equal_levels(&rig.run.join(snapshot), &rig.scratch.path("whole").join(snapshot)), 4);
    }
}
