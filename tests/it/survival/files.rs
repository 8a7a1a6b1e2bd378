//! Stored files that are damaged, edited or foreign are refused with a message, and never give another answer.

use std::fs;
use std::time::{Duration, Instant};

use hololex::algebra::random::{below, stream};
use rayon::prelude::*;

use super::rig::{Rig, names};
use crate::support::{HOLOLEX, Scratch, assert_mentions, fail, project, stderr};

/// A folder with the files in `tests/it/survival/cases`.
fn cases() -> Scratch {
    let scratch = Scratch::new();
    let folder = project("tests/it/survival/cases");
    for name in names(&folder) {
        scratch.write(&name, fs::read(folder.join(&name)).unwrap());
    }
    scratch
}

#[test]
fn an_edited_level_is_refused_by_every_command() {
    let scratch = cases();
    scratch.write("run/level-1.h5", fs::read(scratch.path("edited.h5")).unwrap());
    scratch.write("pairs.csv", "word1,word2,score\ncat,king,1\ncat,the,2\n");
    scratch.write("a.txt", "the cat\n");
    for command in [
        "similar edited.h5 cat",
        "cosine edited.h5 cat the",
        "eval similarity edited.h5 --pairs pairs.csv",
        "export edited.h5 -o out.csv",
        "combine edited.h5 -o out.h5",
        "train a.txt -o new --from edited.h5",
        "info edited.h5",
        "report run",
    ] {
        assert_mentions(&scratch.fail(command), &["does not match its digest", "hololex import"]);
    }
    scratch.run("import edited.h5 -o mine.h5");
    scratch.run("similar mine.h5 cat");
}

#[test]
fn an_edited_environment_is_refused_where_it_is_used() {
    let rig = Rig::new(100, 1);
    rig.scratch.python("import h5py\nwith h5py.File('whole/level-1.h5', 'r+') as f: f['environment'][3, 3] = 1");
    for command in ["info whole/level-1.h5", "similar whole/level-1.h5 w0 --table environment"] {
        assert_mentions(&rig.scratch.fail(command), &["/environment does not match its digest"]);
    }
}

#[test]
fn damaged_and_oversized_files_get_a_message() {
    let scratch = cases();
    for name in ["info-segv.h5", "info-abort.h5", "info-hang.h5"] {
        assert_mentions(&scratch.fail(&format!("info {name}")), &[name, "damaged"]);
    }
    assert_mentions(&scratch.fail("similar huge-labels.h5 cat"), &["/labels", "more than the file can hold"]);
}

#[test]
fn compressed_files_are_read_or_the_filter_is_named() {
    let scratch = cases();
    assert_eq!(scratch.json("similar lzf.h5 cat"), scratch.json("similar good.h5 cat"));
    let message = scratch.fail("utterances info space-gzip.h5");
    assert!(!message.contains("damaged"), "{message}");
    let advice = &message[message.find("h5repack").unwrap()..];
    let advice = advice.replace("FILE", "space-gzip.h5").replace("COPY", "plain.h5");
    crate::support::succeed(scratch.program("sh").args(["-c", &advice]));
    assert_mentions(&scratch.run("utterances info plain.h5"), &["verified"]);
    scratch.python(
        "import h5py
with h5py.File('good.h5', 'r+') as f:
    shape = f.pop('memory').shape
    f.create_dataset('memory', shape, 'f4', compression=32015, allow_unknown_filter=True)",
    );
    let message = scratch.fail("similar good.h5 cat");
    assert_mentions(&message, &["filter", "h5repack"]);
    assert!(!message.contains("damaged"), "{message}");
}

#[test]
fn a_run_whose_levels_do_not_build_on_each_other_is_refused_by_every_command() {
    let rig = Rig::new(100, 2);
    rig.scratch.run("train a.corpus -o run --dim 256 --levels 2 --seed 1");
    fs::copy(rig.scratch.path("whole/level-2.h5"), rig.run.join("level-2.h5")).unwrap();
    rig.scratch.write("tags.tsv", "w0\tN\nw1\tN\nw2\tV\nw3\tV\n");
    let commands =
        ["info run", "eval pos run --tags tags.tsv", "eval all run", "report run", "train a.txt -o new --continue run"];
    for command in commands {
        assert_mentions(&rig.scratch.fail(command), &["level-2.h5", "not built on the level below"]);
    }
    fs::remove_file(rig.run.join("level-1.h5")).unwrap();
    assert_mentions(&rig.scratch.fail("info run"), &["level-2.h5", "another run", "seed"]);
}

#[test]
fn too_little_memory_gets_a_message_from_every_command() {
    let scratch = Scratch::new();
    scratch.write("a.txt", (0..3000).map(|word| format!("w{word} w0\n")).collect::<String>());
    scratch.run("train a.txt -o run --sentences lines --model ri --dim 16384");
    scratch.write("tags.tsv", "w0\tN\nw1\tN\nw2\tV\nw3\tV\n");
    for command in ["combine run/level-1.h5 -o out.h5", "eval pos run/level-1.h5 --tags tags.tsv"] {
        let message = fail(scratch.command(command).env("SLURM_MEM_PER_NODE", "100"));
        assert_mentions(&message, &["too little memory", "SLURM has granted 100"]);
        let limited = format!("ulimit -S -s 8192 -d 150000 && exec \"$0\" --threads 1 {command}");
        let message = fail(scratch.program("bash").args(["-c", &limited, HOLOLEX]).env_remove("RUST_MIN_STACK"));
        assert_mentions(&message, &["too little memory", "ulimit"]);
    }
    assert_eq!(names(&scratch.path("")).len(), 3);
}

/// Flips a seeded bit of `file` 1,000 times. Each of `commands` must then fail with a message, or answer as before.
fn survives_flips(file: &str, commands: &[&str]) {
    const FLIPS: usize = 1000;
    let name = file.rsplit('/').next().unwrap();
    let intact = fs::read(project(file)).unwrap();
    let answer = |scratch: &Scratch, command: &str| {
        let mut child = scratch.command(&format!("--threads 1 {command}"));
        let mut child = child
            .stdout(fs::File::create(scratch.path("out")).unwrap())
            .stderr(std::process::Stdio::piped())
            .spawn()
            .unwrap();
        let start = Instant::now();
        while child.try_wait().unwrap().is_none() {
            if start.elapsed() > Duration::from_secs(120) {
                child.kill().unwrap();
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        let output = child.wait_with_output().unwrap();
        (output.status.code(), fs::read(scratch.path("out")).unwrap(), stderr(&output))
    };
    let scratch = Scratch::new();
    scratch.write(name, &intact);
    let expected: Vec<_> = commands.iter().map(|command| answer(&scratch, command)).collect();
    assert!(expected.iter().all(|(status, ..)| *status == Some(0)), "{expected:?}");

    let mut stream = stream(0, "test", name);
    let bits: Vec<usize> = (0..FLIPS).map(|_| below(&mut stream, 8 * intact.len())).collect();
    let is_refused = |&&bit: &&usize| {
        let scratch = Scratch::new();
        let mut bytes = intact.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        scratch.write(name, bytes);
        let mut refused = false;
        for (command, (_, expected, _)) in commands.iter().zip(&expected) {
            match answer(&scratch, command) {
                (Some(0), found, _) => assert!(found == *expected, "bit {bit} changes the answer of {command}"),
                (Some(1), _, message) if message.contains(name) => refused = true,
                (status, _, message) => panic!("bit {bit}, {command}: {status:?}, {message}"),
            }
        }
        refused
    };
    assert!(bits.par_iter().filter(is_refused).count() > FLIPS / 10);
}

#[test]
fn flipped_bits_in_a_level() {
    survives_flips("tests/format-1/level-1.h5", &["info level-1.h5", "after level-1.h5 eagles --json"]);
}

#[test]
fn flipped_bits_in_a_corpus() {
    survives_flips("tests/format-1/table-1.corpus", &["info table-1.corpus", "dump table-1.corpus"]);
}

#[test]
fn flipped_bits_in_a_checkpoint() {
    survives_flips("tests/format-1/checkpoint-1.h5", &["info checkpoint-1.h5"]);
}

#[test]
fn flipped_bits_in_a_space() {
    let search = "utterances search space.h5 --feature role:agent=fish --json";
    survives_flips("tests/format-1/space.h5", &["utterances info space.h5", search]);
}
