//! `train --from`: levels on top of another file.

use hololex::algebra::{Basis, Dim};
use hololex::archive::Level;

use super::literal::{Lesson, Model, Ngrams, environment, table};
use super::{level, prepared, text};
use crate::support::{Scratch, assert_mentions, stderr};

/// Stacks `options` on `from`, and checks level `number`, which takes the vectors of `fresh` from level 0 of `seed`.
fn check_stack(scratch: &Scratch, from: &str, number: u32, seed: u64, fresh: &[&str]) -> Level {
    let log = stderr(&scratch.command(&format!("train a.corpus -o stack --from {from}")).output().unwrap());
    assert_eq!(log.contains(&format!("{} words have no vector", fresh.len())), !fresh.is_empty(), "{log}");
    let from = Level::open(scratch.path(from)).unwrap();
    let stacked = level(scratch, "stack", number);
    assert_eq!(hololex::run::Run::levels_at(scratch.path("stack")).unwrap().len(), 1);
    scratch.run(&format!("train a.corpus -o plain --levels 1 --seed {seed} --dim {}", from.header.settings.dim.get()));
    let first = level(scratch, "plain", 0);
    let link = |word: &String| {
        let file = if fresh.contains(&word.as_str()) { &first } else { &from };
        let below = &table(file, "memory")[file.header.vocabulary.id(word).unwrap().index()];
        environment(stacked.header.basis.group(), below)
    };
    let words = stacked.header.vocabulary.words();
    let model = Model::Hhm(Some(Ngrams::runs(5, 2, 11)), None);
    Lesson::new(&stacked, &scratch.run("dump a.corpus"), words.iter().map(link).collect(), 0.0)
        .check(&model, 0..words.len());
    stacked
}

#[test]
fn stacking_on_a_runs_own_level_continues_it_to_the_bit() {
    let scratch = prepared(&text(1, 30, &[9, 4, 17]));
    scratch.run("train a.corpus -o whole --levels 3 --dim 256 --seed 5");
    std::fs::copy(scratch.path("whole/level-1.h5"), scratch.path("alone.h5")).unwrap();
    scratch.run("train a.corpus -o stack --from alone.h5 --levels 2");
    for number in [2, 3] {
        assert_eq!(
            table(&level(&scratch, "stack", number), "memory"),
            table(&level(&scratch, "whole", number), "memory")
        );
    }
}

#[test]
fn rows_are_matched_by_text_and_missing_or_empty_ones_start_afresh() {
    let scratch = prepared("birds fly over new trees\nalone birds sing\ntrees trees grow\n");
    scratch.write("old.txt", "fly fly over birds\nalone\nunused trees grow\n");
    scratch.run("train old.txt --sentences lines -o old --model beagle --dim 60 --seed 9");
    let stacked = check_stack(&scratch, "old/level-1.h5", 2, 9, &["new", "sing", "alone"]);
    assert_eq!(stacked.header.basis, level(&scratch, "old", 1).header.basis);
}

#[test]
fn imported_vectors_are_centred_and_constant_ones_start_afresh() {
    let scratch = prepared("birds fly over trees\nflat birds zero\n");
    let rows = [
        "unused 1 2 3 4 5 6 7 8",
        "trees 101 103 102 99 100 104 98 101",
        "flat 0.1 0.1 0.1 0.1 0.1 0.1 0.1 0.1",
        "zero 0 0 0 0 0 0 0 0",
        "birds 1e30 -2e30 0 3e30 1e30 0 0 5e29",
        "fly 1e-30 -2e-30 0 0 4e-30 0 1e-30 0",
    ];
    scratch.write("glove.txt", rows.join("\n") + "\n");
    scratch.run("import glove.txt -o glove.h5 --seed 4");
    let stacked = check_stack(&scratch, "glove.h5", 1, 4, &["over", "flat", "zero"]);
    assert_eq!(stacked.header.basis, Basis::new(4, Dim::new(8).unwrap()));
}

#[test]
fn a_file_that_does_not_fit_is_refused() {
    let scratch = prepared("birds fly\n");
    scratch.write("other.txt", "nothing shared\n");
    scratch.run("train other.txt -o other --levels 1 --dim 32");
    scratch.run("train a.corpus -o run --levels 1 --dim 32");
    for (options, parts) in [
        ("-o new --from other/level-1.h5", ["other/level-1.h5", "none of the corpus's words"]),
        ("-o new --from run/level-1.h5 --dim 64", ["run/level-1.h5", "dimension is 32"]),
        ("-o new --from run/level-1.h5 --model ri", ["--model ri", "--from"]),
        ("-o new --from run/level-7.h5", ["run/level-7.h5", "No such file"]),
        ("-o run --from run/level-1.h5 --overwrite", ["run/level-1.h5", "would remove"]),
    ] {
        assert_mentions(&scratch.fail(&format!("train a.corpus {options}")), &parts);
    }
    scratch.run("info run/level-1.h5");
}

#[test]
fn context_does_not_collapse_and_a_run_of_the_old_rule_is_not_extended() {
    let scratch = prepared(&text(4, 300, &[12; 1500]));
    scratch.run("train a.corpus -o run --information context --dim 256");
    let memory = level(&scratch, "run", 4).memory().unwrap();
    let mut cosines: Vec<f64> =
        (10..50).map(|row| hololex::algebra::vector::cosine(memory.row(row), memory.row(row + 40))).collect();
    cosines.sort_by(f64::total_cmp);
    assert!(cosines[20] < 0.9, "{cosines:?}");

    // The first release wrote no such attribute.
    scratch.python(
        "import h5py
with h5py.File('run/level-2.h5', 'r+') as f:
    f['attributes'] = bytearray(bytes(f.pop('attributes')[:]).replace(b'\"context_centred\":true,', b''))",
    );
    let message = scratch.fail("train a.corpus -o run --information context --dim 256 --levels 5");
    assert_mentions(&message, &["level-2.h5", "without taking out the mean context", "another folder"]);
}
