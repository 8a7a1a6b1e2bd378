//! The pipeline on a real two-node SLURM. Where that cannot start, the tests say so and pass, unless
//! `HOLOLEX_TESTS_REQUIRE` lists `root`.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use rustix::process::Signal;

use super::{AWKWARD, write_site};
use crate::support::{Scratch, assert_mentions, project, stderr, succeed};
use crate::survival::rig::{OFTEN, equal_levels, freeze_at, has_usr1, names, signal, text, wait_for};

/// A running cluster, with a working folder.
struct Slurm {
    state: tempfile::TempDir,
    scratch: Scratch,
}

impl Slurm {
    fn start() -> Option<Self> {
        // MUNGE needs a short path that everybody can enter.
        let slurm = Self { state: tempfile::tempdir_in("/tmp").unwrap(), scratch: Scratch::new() };
        let output = slurm.script("start").output().unwrap();
        if !output.status.success() {
            crate::support::skip("root", &format!("SLURM cannot start: {}", stderr(&output)));
            return None;
        }
        write_site(&slurm.scratch, "");
        Some(slurm)
    }

    fn script(&self, action: &str) -> Command {
        let mut command = self.scratch.program(project("tests/slurm-cluster.sh"));
        command.arg(action).arg(self.state.path());
        command
    }

    fn run(&self, line: &str) -> String {
        succeed(self.script("run").args(line.split(' ')))
    }

    /// Submits a pipeline, and returns the number of its first training job.
    fn submit(&self, input: &str, run: &str, options: &str) -> String {
        let mut command = self.script("run");
        command.arg(project("slurm/submit")).args([input, "-o", run, "--site", "site.sh"]).args(options.split(' '));
        succeed(&mut command).lines().find_map(|line| line.strip_suffix(" train-1")).unwrap().into()
    }

    /// Stops a training job within a level, sends it the warning that comes before a time limit, and lets it go on.
    fn warn(&self, run: &Path, job: &str) {
        let root = freeze_at(run, "checkpoint-");
        self.run(&format!("scancel --batch --signal=USR1 {job}"));
        wait_for("the signal to reach the ranks", || has_usr1(root, "ShdPnd").then_some(()));
        signal(root, Signal::CONT);
    }

    /// Waits for the queue to empty, and returns each job's name and state.
    fn drain(&self) -> String {
        wait_for("the queue to empty", || {
            std::thread::sleep(Duration::from_millis(250));
            let queue = self.run("squeue --noheader --format=%i,%r");
            // A requeued job would wait two minutes. Within the same second, its node would refuse it as revoked.
            for job in queue.lines().filter_map(|line| line.strip_suffix(",BeginTime")) {
                std::thread::sleep(Duration::from_secs(2));
                // The old step outlives its job by some seconds, and until then the new one cannot have its socket.
                let socket = |node: &str| self.state.path().join(format!("{node}/stepd.slurm.pmix.{job}.0"));
                wait_for("the old step to end", || (!socket("n1").exists() && !socket("n2").exists()).then_some(()));
                self.script("run")
                    .args(["scontrol", "update", &format!("JobId={job}"), "StartTime=now"])
                    .output()
                    .unwrap();
            }
            queue.is_empty().then(|| self.run("squeue --noheader --states=all --sort=i --format=%j=%T"))
        })
    }
}

impl Drop for Slurm {
    fn drop(&mut self) {
        self.script("stop").output().ok();
    }
}

fn logs(run: &Path) -> String {
    let folder = run.join("logs");
    names(&folder).iter().map(|name| format!("== {name}\n{}", fs::read_to_string(folder.join(name)).unwrap())).collect()
}

#[test]
fn a_pipeline_that_is_requeued_within_a_level_equals_a_single_process() {
    let Some(slurm) = Slurm::start() else { return };
    let (scratch, input) = (&slurm.scratch, format!("{AWKWARD}.txt"));
    let run = scratch.path(AWKWARD);
    scratch.write(&input, text(40_000));
    succeed(scratch.command("train -o whole --dim 256 --levels 2").arg(&input));

    let job = slurm.submit(&input, AWKWARD, &format!("--dim 256 --levels 2 {OFTEN}"));
    slurm.warn(&run, &job);
    let (states, logs) = (slurm.drain(), logs(&run));
    assert_eq!(states.matches("=COMPLETED").count(), 7, "{states}{logs}");
    assert_mentions(&logs, &["ranks 2", "requeuing job", "level 1 of 1: resuming from a checkpoint", "skipped types"]);
    assert_mentions(&slurm.run(&format!("scontrol show job {job}")), &["Restarts=1", "NodeList=n[1-2]"]);
    assert_eq!(equal_levels(&run, &scratch.path("whole")), 3);
    let saved = Vec::from_iter(names(&run.join("eval"))).join(" ");
    assert_mentions(&saved, &["level-0.order.", "level-1.pos.", "level-2.pos."]);
    assert_mentions(&fs::read_to_string(run.join("report.html")).unwrap(), &["<svg"]);
}

#[test]
fn a_cancelled_job_stays_cancelled_and_a_sweep_runs_as_an_array() {
    let Some(slurm) = Slurm::start() else { return };
    let scratch = &slurm.scratch;
    scratch.write("a.txt", text(40_000));
    scratch.run("prepare a.txt -o a.corpus");
    let job = slurm.submit("a.corpus", "run", &format!("--dim 256 --levels 1 {OFTEN}"));
    let root = freeze_at(&scratch.path("run"), "checkpoint-");
    slurm.run(&format!("scancel {job}"));
    signal(root, Signal::CONT);
    assert_eq!(slurm.drain(), "train-1=CANCELLED\nevaluate-0=CANCELLED\nevaluate-1=CANCELLED\nreport=CANCELLED\n");

    scratch.write("b.txt", text(300));
    slurm.submit("b.txt", "sweep", "--dim 256 --levels 1 --sweep seeds=2");
    let states = slurm.drain();
    assert!(states.contains("report=COMPLETED"), "{states}{}", logs(&scratch.path("sweep")));
    scratch.run("train b.txt -o whole --dim 256 --levels 1 --seed 1");
    assert_eq!(equal_levels(&scratch.path("sweep/seed-1"), &scratch.path("whole")), 2);
}
