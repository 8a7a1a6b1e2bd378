//! The same bits on any threads, ranks and instruction set, and in any version.

use std::process::Command;

use hololex::algebra::simd;
use hololex::archive::Level;
use hololex::run::Run;

use super::{level, prepared, text};
use crate::support::{Scratch, succeed};

const MODELS: [&str; 6] = [
    "--engine lanes --dim 1024 --levels 2",
    "--engine fftw --dim 301 --levels 2",
    "--dim 256 --levels 2 --information both --open --window 3 --frequency-weight 0.5",
    "--dim 100 --levels 2 --information context",
    "--model beagle --dim 256",
    "--model ri --information order --frequency-weight 0.5",
];

/// Many blocks, a sentence that spans several, and more words than a thread keeps rows of its own for.
fn corpus() -> Scratch {
    prepared(&text(1, 1200, &(0..300).map(|at| if at == 100 { 900 } else { 1 + at * 7 % 19 }).collect::<Vec<_>>()))
}

/// A digest of the bits of each level that `command` trains.
fn bits(scratch: &Scratch, command: &mut Command) -> Vec<String> {
    succeed(command.args(["-o", "run"]));
    digests(scratch)
}

/// A digest of the bits of each level in `run`, which is then removed.
fn digests(scratch: &Scratch) -> Vec<String> {
    let digest = |level: Level| {
        level.check().unwrap();
        level.memory_digest().to_owned()
    };
    let digests: Vec<_> = Run::levels_at(scratch.path("run")).unwrap().into_iter().map(digest).collect();
    std::fs::remove_dir_all(scratch.path("run")).unwrap();
    assert!(digests.len() > 1);
    digests
}

#[test]
fn every_model_on_any_threads_and_ranks() {
    let scratch = corpus();
    for (index, model) in MODELS.into_iter().enumerate() {
        let train = |options: &str| format!("train a.corpus {model} {options}");
        let expected = bits(&scratch, &mut scratch.command(&train("--threads 1")));
        let threads = format!("--no-mmap --threads {}", 2 + index);
        assert_eq!(bits(&scratch, &mut scratch.command(&train(&threads))), expected, "{model} {threads}");
        #[cfg(feature = "mpi")]
        for ranks in if index == 0 { 1..=3 } else { 2 + index % 2..=2 + index % 2 } {
            assert_eq!(
                bits(&scratch, &mut scratch.mpirun(ranks, &train("--threads 2"))),
                expected,
                "{model} on {ranks}"
            );
        }
    }
}

#[cfg(feature = "mpi")]
#[test]
fn more_ranks_than_sentences_given_text_and_one_of_them_speaks() {
    let scratch = prepared("Eagles soar over trees.\n\nBirds fly.\n");
    let expected = bits(&scratch, &mut scratch.command("train a.corpus"));
    let log = crate::support::stderr(&scratch.mpirun(4, "train a.txt -o run").output().unwrap());
    for line in ["ranks 4", "level 1 of 4: training", "wrote run/level-4.h5"] {
        assert_eq!(log.matches(line).count(), 1, "{line} in {log}");
    }
    assert_eq!(level(&scratch, "run", 4).memory_digest(), expected[4]);
}

/// Without SIMD a rank is many times slower, so the other runs out of work and is dealt some of its blocks.
#[cfg(feature = "mpi")]
#[test]
fn ranks_of_unequal_speed() {
    let scratch = corpus();
    let train = "train a.corpus --engine lanes --levels 1 --threads 1 --verbose";
    let mut uneven = scratch.mpirun(1, &format!("{train} -o run : -n 1 env {}=none", simd::VARIABLE));
    uneven.arg(crate::support::HOLOLEX).args(train.split(' '));
    let log = crate::support::stderr(&uneven.args(["-o", "run"]).output().unwrap());
    crate::support::assert_mentions(&log, &["the remaining blocks are dealt again", "wrote run/level-1.h5"]);
    assert_eq!(digests(&scratch), bits(&scratch, &mut scratch.command(train)));
}

#[test]
fn lanes_and_the_other_kernels_on_every_instruction_set() {
    let scratch = corpus();
    for model in MODELS.into_iter().filter(|model| !model.contains("fftw")).chain(["--dim 256 --levels 1 --max-n 5"]) {
        let train = || scratch.command(&format!("train a.corpus {model}"));
        let expected = bits(&scratch, &mut train());
        for (name, _) in simd::available().into_iter().skip(1).filter(|(name, _)| *name != "none") {
            assert_eq!(bits(&scratch, train().env(simd::VARIABLE, name)), expected, "{model} with {name}");
        }
    }
}

#[test]
fn a_words_first_vector_depends_on_the_seed_and_its_text_alone() {
    let eagles = |lines: &str, seed: u64| {
        let scratch = prepared(lines);
        scratch.run(&format!("train a.corpus -o run --levels 1 --dim 64 --seed {seed}"));
        let first = level(&scratch, "run", 0);
        first.row("memory", first.header.vocabulary.id("eagles").unwrap()).unwrap()
    };
    assert_eq!(eagles("eagles soar\n", 1), eagles("a b a eagles c\n", 1));
    assert_ne!(eagles("eagles soar\n", 1), eagles("eagles soar\n", 2));
}

/// If these change, new levels no longer share a space with those that users have.
#[test]
fn the_random_vectors_and_permutations_are_pinned() {
    let scratch = prepared("eagles\n");
    scratch.run("train a.corpus -o hhm --levels 1");
    scratch.run("train a.corpus -o ri --model ri");
    let first = level(&scratch, "hhm", 0);
    let index = level(&scratch, "ri", 0).memory().unwrap();
    let basis = &first.header.basis;
    let memory = first.memory().unwrap();
    assert_eq!(memory.row(0)[..3], [0.06263686, -0.041863993, 0.0062091327]);
    assert_eq!(first.memory_digest(), "080158c299c1faff7b18f2139b032cf7");
    assert_eq!(basis.placeholder()[..3], [0.020907983, -0.08829302, -0.037017066]);
    assert_eq!(basis.before().indices()[..4], [847, 483, 766, 27]);
    assert_eq!(basis.group().indices()[..4], [524, 898, 202, 803]);
    let places = |row: &[f32], sign: f32| (0..row.len()).filter(|&at| row[at] == sign).collect::<Vec<_>>();
    assert_eq!(places(index.row(0), 1.0), [433, 526, 763, 1283, 1957]);
    assert_eq!(places(index.row(0), -1.0), [230, 642, 1601, 1952, 1985]);
    // The index vector of "a", one place to the left.
    scratch.write("b.txt", "a b\n");
    scratch.run("train b.txt -o marked --model ri --information order");
    assert_eq!(places(level(&scratch, "marked", 1).memory().unwrap().row(1), 1.0), [75, 316, 1691, 1832, 1901]);
}
