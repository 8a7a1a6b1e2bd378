//! `slurm/submit --dry-run`, and the evaluations without SLURM.

use std::process::Command;

use super::{AWKWARD, write_site};
use crate::support::{HOLOLEX, Scratch, assert_mentions, fail, project, stderr, succeed};
use crate::survival::rig::{names, text};

fn setup(site: &str) -> Scratch {
    let scratch = Scratch::new();
    // With no SLURM on the PATH, a dry run asks no cluster that this machine may belong to.
    write_site(&scratch, &format!("{site}\nload_modules() {{ PATH=/absent; }}\n"));
    scratch.write("a.txt", text(300));
    scratch
}

fn dry_run(scratch: &Scratch, arguments: &str) -> Command {
    let mut command = scratch.program(project("slurm/submit"));
    command.args(["--dry-run", "--site", "site.sh"]).args(arguments.split(' '));
    command
}

/// The value that `option` has in each line that has it.
fn values<'a>(lines: &'a str, option: &str) -> Vec<&'a str> {
    lines.split([' ', '\'']).filter_map(|word| word.strip_prefix(option)?.strip_prefix('=')).collect()
}

#[test]
fn each_evaluation_waits_for_its_own_level_and_the_report_for_all() {
    let scratch = setup("ACCOUNT=lab PARTITION=short");
    let lines = succeed(dry_run(&scratch, "a.txt --levels 2 --min-count 2 --dim=256 -o").arg(AWKWARD));
    let jobs = ["prepare", "train-1", "evaluate-0", "evaluate-1", "train-2", "evaluate-2", "report"];
    assert_eq!(values(&lines, "--job-name"), jobs);
    let waits = ["afterok:1", "afterok:2", "afterok:2", "afterok:2", "afterok:5", "afterok:3:4:6"];
    assert_eq!(values(&lines, "--dependency"), waits);
    assert_eq!((values(&lines, "--account"), values(&lines, "--partition")), (vec!["lab"; 7], vec!["short"; 7]));
    assert_eq!((values(&lines, "--min-count"), values(&lines, "--dim")), (vec!["2"], vec!["256"; 3]));
    assert!(!scratch.path(AWKWARD).exists());
    // A shell reads the printed lines back to the same words, and a job does so with its command.
    let sbatch = r#"sbatch() { eval "printf '%s\n' ${*: -1}"; }"#;
    let words = succeed(scratch.program("bash").args(["-c", &format!("{sbatch}\n{lines}")]));
    assert_mentions(&words, &[&format!("\n{AWKWARD}\n"), &format!("\n--output={AWKWARD}/report.html\n")]);
}

#[test]
fn levels_that_learn_together_have_one_job_which_gets_every_option() {
    let scratch = setup("");
    let lines = succeed(&mut dry_run(&scratch, "a.txt -o run --dim 256 --levels 2 --online --snapshots 500,1000"));
    assert_eq!(values(&lines, "--job-name"), ["prepare", "train-2", "evaluate-2", "report"]);
    assert!(!lines.lines().nth(2).unwrap().contains("level-2.h5"), "the whole run is evaluated, with its snapshots");
    let training = lines.lines().nth(1).unwrap();
    assert_mentions(training, &["--levels=2", "--online", "--snapshots=500", "1000"]);
}

#[test]
fn a_site_file_from_windows_and_a_corpus_of_any_name_change_nothing() {
    let scratch = setup("PARTITION=short");
    scratch.run("prepare a.txt -o tokens.bin");
    let plan = || succeed(&mut dry_run(&scratch, "tokens.bin -o run --dim 256 --levels 1"));
    let clean = plan();
    assert_eq!(values(&clean, "--job-name")[0], "train-1");
    let site = std::fs::read_to_string(scratch.path("site.sh")).unwrap();
    scratch.write("site.sh", format!("\u{feff}{}", site.replace('\n', "\r\n")));
    assert_eq!(plan(), clean);
}

#[test]
fn the_program_writes_out_scripts_that_work_and_keeps_the_site_file() {
    let scratch = setup("");
    scratch.run("slurm init");
    assert_eq!(names(&scratch.path("slurm")), names(&project("slurm")));
    let mut submit = scratch.program(scratch.path("slurm/submit"));
    assert_mentions(&succeed(submit.args("a.txt -o run --dim 256 --dry-run --site=site.sh".split(' '))), &["train-4"]);

    let site = scratch.write("slurm/site.sh", "ACCOUNT=mine");
    scratch.write("slurm/submit", "my own");
    assert_mentions(&scratch.fail("slurm init"), &["slurm/submit", "--overwrite"]);
    scratch.run("slurm init --overwrite");
    assert_eq!(std::fs::read_to_string(site).unwrap(), "ACCOUNT=mine");
}

#[test]
fn requests_follow_the_forecast() {
    let scratch = setup("RANKS_PER_NODE=3");
    let forecast = scratch.json("train a.txt -o run --dim 8192 --dry-run --threads 1");
    let need = 3.0 * forecast["memory_bytes"].as_f64().unwrap() / f64::from(1 << 20);
    let lines = succeed(&mut dry_run(&scratch, "a.txt -o run --dim 8192"));
    let asked: f64 = values(&lines, "--mem")[1].trim_end_matches('M').parse().unwrap();
    assert!(need < asked && asked < 1.2 * need, "{asked} for {need}");
}

#[test]
fn large_text_is_sized_without_being_read() {
    let scratch = setup("MAX_MINUTES=30");
    std::fs::File::create(scratch.path("huge.txt")).unwrap().set_len(200 << 30).unwrap();
    let output = dry_run(&scratch, "huge.txt -o run --levels 1 --dim 256 --max-words 5000").output().unwrap();
    assert_mentions(&stderr(&output), &["estimated"]);
    assert_eq!(values(&String::from_utf8(output.stdout).unwrap(), "--time")[1], "30");
    assert_mentions(&fail(&mut dry_run(&scratch, "huge.txt -o run --encoding nonsense")), &["nonsense"]);

    // The sizes give what a corpus with that many words gives.
    scratch.write("all.txt", String::from_iter((0..4001).chain(0..4000).map(|word| format!("w{word}\n"))));
    let memory = |input: &str| {
        let lines = succeed(&mut dry_run(&scratch, &format!("{input} -o run --levels 2 --online --max-words 4000")));
        values(&lines, "--mem")[1].to_owned()
    };
    assert_eq!(memory("huge.txt"), memory("all.txt"));
}

#[test]
fn sweeps_are_arrays_and_finished_levels_are_not_queued() {
    let scratch = setup("");
    scratch.run("prepare a.txt -o a.corpus");
    scratch.run("train a.corpus -o base --dim 256 --window 10 --levels 2");
    for (sweep, array, last) in [
        ("models --levels 1 --dim 256", "0-3", "run/sentence"),
        ("seeds=3 --levels 1 --dim 256", "0-2", "run/seed-2"),
        ("ngrams=base", "0-17", "run/only-7-grams-level-3 base"),
    ] {
        let lines = succeed(&mut dry_run(&scratch, &format!("a.corpus -o run --sweep {sweep}")));
        assert_eq!(values(&lines, "--array")[..2], [array; 2]);
        assert_mentions(&lines, &["aftercorr:1", last]);
    }
    let lines = succeed(&mut dry_run(&scratch, "a.corpus -o base --dim 256 --window 10 --levels 3"));
    assert_eq!(
        Vec::from_iter(values(&lines, "--job-name").into_iter().filter(|job| job.starts_with("train"))),
        ["train-3"]
    );
}

#[test]
fn faults_are_found_before_the_queue() {
    let scratch = setup("");
    for (arguments, cause) in [
        ("absent.txt -o run", "absent.txt: there is no such file"),
        ("a.txt -o run --window 0", "--window must be"),
        ("a.txt -o run --widow 3", "--widow"),
        ("a.txt -o a.txt/run", "Not a directory"),
        ("a.txt -o run --sweep seeds=many", "from 1 to 1000"),
        ("a.txt -o run --sweep ngrams=absent", "absent/level-0.h5"),
        ("a.txt -o run --sweep models --window 3", "--sweep sets an option that was given too"),
        ("a.txt -o run --threads 3", "set THREADS"),
    ] {
        assert_mentions(&fail(&mut dry_run(&scratch, arguments)), &[cause]);
    }
}

#[test]
fn evaluations_run_without_slurm_and_skip_absent_gold_files_by_name() {
    let scratch = setup("");
    scratch.run("train a.txt -o run --dim 256 --levels 1");
    let mut evaluate = scratch.program(project("slurm/evaluate.sh"));
    let output =
        evaluate.args(["run", "run/text.corpus"]).envs([("HOLOLEX", HOLOLEX), ("GOLD", "gold")]).output().unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    assert_mentions(&stderr(&output), &["skipped types on pmb-supertags.tsv", "skipped similarity on men.txt"]);
    let saved = Vec::from_iter(names(&scratch.path("run/eval"))).join(" ");
    assert_mentions(&saved, &["level-0.order.", "level-1.order.", "level-1.pos."]);

    scratch.write("gold/men.txt", "");
    assert_mentions(&fail(&mut evaluate), &["These evaluations failed", "similarity on men.txt"]);
}

#[test]
fn a_training_job_fails_if_its_launcher_claims_success_but_started_nothing() {
    let job = |launch: &str| {
        let scratch = setup(&format!("launch() {{ {launch}; }}"));
        let mut job = scratch.program("bash");
        job.args([project("slurm/job.sbatch"), project("slurm")]);
        job.args(["./site.sh", "launch", "train a.txt -o run --levels 1 --dim 256"]);
        job.envs([("SLURM_JOB_ID", "1"), ("SLURM_CPUS_PER_TASK", "1")]);
        (job, scratch)
    };
    succeed(&mut job("exec \"$@\"").0);
    assert_mentions(&fail(&mut job("true").0), &["run lacks a level"]);
}
