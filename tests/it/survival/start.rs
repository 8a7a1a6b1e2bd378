//! What a run finds out before it trains.

use std::fs;

use super::rig::{Rig, names};
use crate::support::{HOLOLEX, assert_mentions, fail, stderr};

#[test]
fn a_dry_run_writes_nothing_and_foresees_the_disk() {
    let rig = Rig::new(2000, 2);
    let forecast = rig.scratch.json("train a.txt -o run --dim 256 --levels 2 --dry-run");
    assert!(!rig.run.exists());
    let number = |name: &str| forecast[name].as_f64().unwrap();
    let whole = rig.scratch.path("whole");
    let written: u64 = names(&whole).iter().map(|name| fs::metadata(whole.join(name)).unwrap().len()).sum();
    let for_levels = number("disk_bytes") - 2.0 * number("checkpoint_bytes");
    assert!((0.6..1.2).contains(&(for_levels / written as f64)), "{forecast} for {written} bytes");
    assert!(number("core_hours") > 0.0 && number("core_hours") == 2.0 * number("core_hours_per_level"));
    let more = rig.scratch.json("train a.corpus -o whole --dim 256 --levels 3 --dry-run");
    assert_eq!(more["pending"], serde_json::json!([3]));
}

#[test]
fn a_folder_that_cannot_be_written_is_refused() {
    let rig = Rig::new(100, 1);
    for dry in ["", "--dry-run"] {
        assert_mentions(
            &rig.scratch.fail(&format!("train a.corpus -o a.txt/run {dry}")),
            &["a.txt/run", "Not a directory"],
        );
    }
}

#[test]
fn a_run_that_cannot_fit_its_memory_says_so_and_overwrites_nothing() {
    let rig = Rig::new(500, 1);
    rig.finish(1, "");
    let message = fail(rig.train(1, "--seed 1 --overwrite").env("SLURM_MEM_PER_NODE", "50"));
    assert_mentions(&message, &["this run needs", "SLURM has granted (--mem) 50"]);
    assert_eq!(rig.intact_levels(), 2);
    let mut limited = rig.scratch.program("bash");
    limited.args(["-c", "ulimit -v 600000 && exec \"$0\" train a.corpus -o big --dim 65536 --threads 1", HOLOLEX]);
    assert_mentions(&fail(&mut limited), &["this run needs", "ulimit -v"]);
}

#[test]
fn the_log_gives_the_placement_and_the_times() {
    let rig = Rig::new(500, 1);
    let cores = std::thread::available_parallelism().unwrap().get();
    let log = stderr(&rig.train(1, &format!("--verbose --threads {}", 4 * cores)).output().unwrap());
    assert_mentions(&log, &["engine ", "ranks 1", "CPU affinity"]);
    let times: serde_json::Value = serde_json::from_slice(&fs::read(rig.run.join("times.json")).unwrap()).unwrap();
    let seconds = |part: &str| times["level-1"]["seconds"][part].as_f64().unwrap();
    assert!(seconds("compute") > 0.0 && seconds("write") > 0.0 && seconds("waiting") + seconds("reduce") >= 0.0);
}

#[test]
fn copies_that_do_not_see_each_other_stop() {
    let rig = Rig::new(100, 1);
    assert_mentions(&fail(rig.train(1, "").env("SLURM_STEP_NUM_TASKS", "4")), &["4 copies were started"]);
}

#[cfg(feature = "mpi")]
#[test]
fn a_pinned_rank_is_told_how_to_get_its_cores() {
    let rig = Rig::new(100, 1);
    let mut command = rig.scratch.program("mpirun");
    command
        .args(["-n", "1", "--bind-to", "hwthread", HOLOLEX])
        .args("train a.corpus -o run --dim 256 --threads 2".split(' '));
    assert_mentions(&stderr(&command.output().unwrap()), &["2 threads but is pinned to 1", "--map-by slot:PE=2"]);
}

#[cfg(feature = "mpi")]
#[test]
fn when_one_rank_fails_all_stop_with_its_message() {
    let rig = Rig::new(500, 1);
    let train = "train a.corpus -o run --dim 256";
    for (second, cause) in [
        ("train absent.corpus -o run --dim 256", "rank 1: absent.corpus: No such file"),
        ("train a.corpus -o run --dim 256 --seed 1", "rank 1 and rank 0 have different"),
    ] {
        let mut command = rig.scratch.mpirun(1, train);
        command.args([":", "-n", "1", HOLOLEX]).args(second.split(' '));
        assert_eq!(fail(&mut command).matches(cause).count(), 1);
        assert_eq!(rig.intact_levels(), 0);
    }
}

/// A rank that rounds upwards stands in for a node with another CPU or another FFTW.
#[cfg(feature = "mpi")]
#[test]
fn ranks_whose_arithmetic_differs_do_not_train() {
    let rig = Rig::new(100, 1);
    let source = "#include <fenv.h>\n__attribute__((constructor)) static void up(void) { fesetround(FE_UPWARD); }";
    rig.scratch.write("up.c", source);
    crate::support::succeed(rig.scratch.program("cc").args("-shared -fPIC up.c -o up.so -lm".split(' ')));
    let train = "train a.corpus -o run --dim 256";
    let mut command = rig.scratch.mpirun(1, train);
    command.args([":", "-n", "1", "env", "LD_PRELOAD=./up.so", HOLOLEX]).args(train.split(' '));
    assert_mentions(&fail(&mut command), &["rank 1 and rank 0 compute a probe to different bits"]);
    assert_eq!(rig.intact_levels(), 0);
}
