//! Whole pipelines on a real SLURM.

use std::fs;

use rustix::process::Signal;

use super::cluster::{Slurm, job_number, logs};
use super::{AWKWARD, write_site};
use crate::support::{assert_mentions, succeed};
use crate::survival::rig::{OFTEN, equal_levels, freeze_at, names, signal, text};

/// Enough for each rank to have several blocks.
const SENTENCES: usize = 40_000;

/// Runs a pipeline that is requeued within its first level, with these lines in its `site` file, and holds its levels
/// against those of one process of the program under test.
pub fn check_requeued_pipeline(site: &str, launcher: &str) {
    let Some(slurm) = Slurm::start() else { return };
    let scratch = &slurm.scratch;
    write_site(scratch, site);
    let input = format!("{AWKWARD}.txt");
    let run = scratch.path(AWKWARD);
    scratch.write(&input, text(SENTENCES));
    succeed(scratch.command("train -o whole --dim 256 --levels 2").arg(&input));

    let mut submit = slurm.submit(&format!("--dim 256 --levels 2 {OFTEN}"));
    let job = job_number(&succeed(submit.args([&input, "-o", AWKWARD])), "train-1");
    slurm.warn(&run, &job);
    let states = slurm.drain();
    let logs = logs(&run);
    assert_eq!(states.matches("=COMPLETED").count(), 7, "{states}{logs}");
    assert_mentions(&logs, &["ranks 2", "requeuing job", "resuming from a checkpoint", "skipped types"]);
    assert_mentions(&slurm.run(&format!("scontrol show job {job}")), &["Restarts=1", "NodeList=n[1-2]"]);
    assert_eq!(equal_levels(&run, &scratch.path("whole")), 3);
    let saved = Vec::from_iter(names(&run.join("eval"))).join(" ");
    assert_mentions(&saved, &["level-0.order.", "level-1.pos.", "level-2.pos."]);
    assert_mentions(&fs::read_to_string(run.join("report.html")).unwrap(), &["<svg"]);
    assert_mentions(&succeed(&mut slurm.submit("--check --dry-run -o run")), &[launcher]);
}

#[test]
fn a_requeued_pipeline_under_srun_equals_a_single_process() {
    check_requeued_pipeline("", "srun --mpi=pmix");
}

#[test]
fn a_requeued_pipeline_under_mpirun_equals_a_single_process() {
    check_requeued_pipeline("LAUNCHER=mpirun", "mpirun -n $SLURM_NTASKS --bind-to none");
}

#[test]
fn a_cancelled_job_stays_cancelled() {
    let Some(slurm) = Slurm::start() else { return };
    slurm.scratch.write("a.txt", text(SENTENCES));
    slurm.scratch.run("prepare a.txt -o a.corpus");
    let submitted = succeed(&mut slurm.submit(&format!("a.corpus -o run --dim 256 --levels 1 {OFTEN}")));
    let root = freeze_at(&slurm.scratch.path("run"), "checkpoint-");
    slurm.run(&format!("scancel {}", job_number(&submitted, "train-1")));
    signal(root, Signal::CONT);
    assert_eq!(slurm.drain(), "train-1=CANCELLED\nevaluate-0=CANCELLED\nevaluate-1=CANCELLED\nreport=CANCELLED\n");
}

#[test]
fn a_sweep_runs_as_an_array_and_a_run_can_be_continued() {
    let Some(slurm) = Slurm::start() else { return };
    let scratch = &slurm.scratch;
    let finish = |arguments: &str, run: &str| {
        succeed(&mut slurm.submit(&format!("{arguments} -o {run}")));
        let states = slurm.drain();
        assert!(states.lines().all(|job| job.ends_with("=COMPLETED")), "{states}{}", logs(&scratch.path(run)));
    };
    scratch.write("a.txt", text(300));
    finish("a.txt --dim 256 --levels 1 --keep-case --sweep seeds=2", "sweep");
    scratch.run("train a.txt -o whole --dim 256 --levels 1 --keep-case --seed 1");
    assert_eq!(equal_levels(&scratch.path("sweep/seed-1"), &scratch.path("whole")), 2);

    scratch.write("b.txt", text(300) + "New Words\n");
    finish("b.txt --continue whole", "more");
    scratch.run("train b.txt -o whole-more --continue whole");
    assert_eq!(equal_levels(&scratch.path("more"), &scratch.path("whole-more")), 2);
}
