//! Bad input gets a message with the file and the cause, a failure on every rank, and no hang.

use super::{flip, level, prepared, text, truncate};
use crate::support::{Scratch, assert_mentions, fail};

/// Arguments that name a file at fault, and what the message must hold. [`with_bad_files`] makes the files.
const BAD_FILES: [(&str, [&str; 2]); 9] = [
    ("missing.corpus -o new", ["missing.corpus", "No such file"]),
    ("empty.corpus -o new", ["empty.corpus", "empty"]),
    ("short.corpus -o new", ["short.corpus", "truncated"]),
    ("flipped.corpus -o flipped", ["flipped.corpus", "corrupted"]),
    ("blank.txt -o new", ["blank.txt", "no words"]),
    ("a.corpus -o run --dim 32 --window 4", ["run: this folder holds another run", "window is 5 there and 4 here"]),
    ("a.corpus -o nan --from nan.h5", ["nan.h5", "not finite"]),
    ("a.corpus -o a.txt", ["a.txt", "exists"]),
    ("a.corpus -o new --information context --stop-words missing.txt", ["missing.txt", "No such file"]),
];

fn with_bad_files() -> Scratch {
    let scratch = prepared(&text(1, 20, &[10; 2000]));
    scratch.run("train a.corpus -o run --dim 32 --levels 1");
    scratch.write("empty.corpus", "");
    scratch.write("blank.txt", " \n...\n");
    truncate(&scratch, "a.corpus", "short.corpus");
    std::fs::copy(scratch.path("a.corpus"), scratch.path("flipped.corpus")).unwrap();
    // Among the last tokens, which are not the root's to read.
    flip(&scratch, "flipped.corpus", |size| size * 9 / 10);
    std::fs::copy(scratch.path("run/level-1.h5"), scratch.path("nan.h5")).unwrap();
    scratch.python("import h5py\nwith h5py.File('nan.h5', 'r+') as f: f['memory'][3, 5] = float('nan')");
    scratch
}

#[test]
fn a_bad_file_is_named_with_the_cause_and_no_level_is_written() {
    let scratch = with_bad_files();
    for (arguments, parts) in BAD_FILES {
        assert_mentions(&scratch.fail(&format!("train {arguments}")), &parts);
    }
    for run in ["new", "flipped", "nan"] {
        assert!(hololex::run::Run::levels_at(scratch.path(run)).unwrap_or_default().is_empty(), "{run}");
    }
}

#[cfg(feature = "mpi")]
#[test]
fn every_rank_fails_and_none_hangs() {
    let scratch = with_bad_files();
    scratch.write("b.txt", "other words\n");
    scratch.run("prepare b.txt -o 1.corpus");
    std::fs::copy(scratch.path("a.corpus"), scratch.path("0.corpus")).unwrap();
    std::fs::copy(scratch.path("a.corpus"), scratch.path("only-0.corpus")).unwrap();
    let more = [
        ("a.corpus -o new --min-n 1", ["--min-n", "at least 2"]),
        ("only-$OMPI_COMM_WORLD_RANK.corpus -o one", ["rank 1: only-1.corpus", "No such file"]),
        ("$OMPI_COMM_WORLD_RANK.corpus -o two", ["rank 1", "different corpora"]),
    ];
    for (arguments, parts) in BAD_FILES.into_iter().chain(more) {
        // Each rank's shell succeeds, so that the launcher does not end a rank that would have hung.
        let rank = format!("\"$0\" train {arguments}; echo status $?");
        let launcher = ["120", "mpirun", "--oversubscribe", "--bind-to", "none", "-n", "2", "sh", "-c", &rank];
        let output = scratch.program("timeout").args(launcher).arg(crate::support::HOLOLEX).output().unwrap();
        let log = crate::support::stderr(&output);
        assert_eq!(String::from_utf8_lossy(&output.stdout), "status 1\nstatus 1\n", "{arguments}: {log}");
        assert_eq!(log.matches("hololex: ").count(), 1, "{log}");
        assert_mentions(&log, &parts);
    }
}

#[test]
fn impossible_settings_are_refused_before_a_folder_is_made() {
    let scratch = prepared("eagles soar over trees\n");
    for (options, cause) in [
        ("--dim 1", "dimension"),
        ("--dim 65537", "dimension"),
        ("--levels 0", "--levels"),
        ("--levels 1001", "--levels"),
        ("--window 0", "--window"),
        ("--window 501", "--window"),
        ("--window 18446744073709551615", "--window"),
        ("--window wide", "--window"),
        ("--min-n 1", "--min-n"),
        ("--min-n 12 --max-n 12", "holds only 11 words"),
        ("--min-n 4 --max-n 3", "--max-n"),
        ("--max-n 0", "--max-n"),
        ("--open --window 11", "--open"),
        ("--open --max-n 4", "--open"),
        ("--engine lanes --dim 300", "lanes"),
        ("--threads 0", "--threads"),
        ("--frequency-weight nan", "--frequency-weight"),
        ("--distance-weight 1", "--distance-weight does not apply"),
        ("--model ri --distance-weight 2", "--distance-weight must be from 0 to 1"),
        ("--frequency-weight inf", "--frequency-weight"),
        ("--information direction", "direction"),
        ("--information context --window 3", "--window"),
        ("--stop-top 5", "--stop-top"),
        ("--nonzeros 4", "--nonzeros"),
        ("--model beagle --levels 2", "one level"),
        ("--model beagle --information order", "--information"),
        ("--model ri --nonzeros 3", "--nonzeros"),
        ("--model ri --dim 10", "--nonzeros"),
        ("--model ri --max-n 3", "--max-n"),
        ("--min-count 2", "prepared already"),
        ("a.txt", "only input"),
    ] {
        assert_mentions(&scratch.fail(&format!("train a.corpus -o run {options}")), &[cause]);
        assert!(!scratch.path("run").exists(), "{options}");
    }
}

#[test]
fn another_run_is_replaced_only_when_asked_and_other_files_stay() {
    let scratch = prepared("eagles soar over trees\n");
    scratch.write("b.txt", "birds fly\n");
    scratch.write("run/notes.txt", "mine");
    scratch.run("train a.txt -o run --dim 32 --levels 2");
    let files = || {
        ["level-0.h5", "level-2.h5", "text.corpus"].map(|name| std::fs::read(scratch.path("run").join(name)).unwrap())
    };
    let before = files();
    for (arguments, difference) in [
        ("a.txt --dim 64", "dim"),
        ("a.txt --dim 32 --seed 1", "seed"),
        ("a.txt --dim 32 --open", "open"),
        ("a.txt --dim 32 --model beagle", "model"),
        ("a.txt --dim 32 --frequency-weight 0.5", "frequency-weight"),
        ("b.txt --dim 32", "corpus"),
    ] {
        assert_mentions(
            &scratch.fail(&format!("train -o run {arguments}")),
            &["another run", difference, "--overwrite"],
        );
    }
    scratch.fail("train a.txt -o run --overwrite --window 0");
    // The first token follows a header of 64 bytes.
    flip(&scratch, "a.corpus", |_| 64);
    assert_mentions(&scratch.fail("train a.corpus -o run --overwrite"), &["corrupted"]);
    assert!(files() == before);
    scratch.run("train b.txt -o run --dim 32 --levels 1 --overwrite");
    assert_eq!(level(&scratch, "run", 1).header.vocabulary.words(), ["birds", "fly"]);
    assert!(!scratch.path("run/level-2.h5").exists() && scratch.path("run/notes.txt").exists());
}

#[test]
fn a_corpus_in_the_folder_is_replaced_only_when_asked() {
    let scratch = Scratch::new();
    scratch.write("a.txt", "Eagles soar.");
    scratch.write("b.txt", "Birds fly.");
    std::fs::create_dir(scratch.path("run")).unwrap();
    scratch.run("prepare a.txt -o run/text.corpus");
    assert_mentions(&scratch.fail("train b.txt -o run --levels 1"), &["run/text.corpus", "--overwrite"]);
    assert_eq!(scratch.run("dump run/text.corpus"), "eagles soar\n");
    scratch.run("train b.txt -o run --levels 1 --overwrite");
    assert_eq!(scratch.run("dump run/text.corpus"), "birds fly\n");
}

#[test]
fn sums_that_overflow_are_refused() {
    // In two dimensions, each convolution makes a vector √2 times as long.
    let scratch = prepared(&"a ".repeat(100));
    assert_mentions(&scratch.fail("train a.corpus -o run --dim 2 --window sentence"), &["\"a\"", "overflow"]);
    assert!(!scratch.path("run/level-1.h5").exists());
}

#[test]
fn a_launcher_that_does_not_match_the_library_is_refused() {
    let scratch = prepared("eagles soar\n");
    // Such a launcher says that it started two copies, and each finds itself alone.
    for variable in ["PMI_SIZE", "SLURM_STEP_NUM_TASKS"] {
        assert_mentions(&fail(scratch.command("train a.corpus -o run").env(variable, "2")), &["2 copies", variable]);
    }
    assert!(!scratch.path("run").exists());
}
