//! Every model against its literal version.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::literal::{Lesson, Marks, Model, Ngrams, environments, table};
use super::{FUNCTION_WORDS, level, prepared, text};
use crate::support::{Scratch, assert_mentions, shared, stderr};

const ENGINES: [&str; 2] = ["--engine fftw --dim 45", "--engine lanes --dim 256"];
const ELEVEN_GRAMS: Ngrams = Ngrams::runs(5, 2, 11);

fn order(ngrams: Ngrams) -> Model {
    Model::Hhm(Some(ngrams), None)
}

fn list(words: &[&str]) -> Vec<String> {
    words.iter().map(|word| word.to_string()).collect()
}

/// Trains on `a.corpus` into `run`, and checks each level, for every `step`th word from the rarest.
fn check_some(scratch: &Scratch, options: &str, model: &Model, weight: f64, step: usize) {
    std::fs::remove_dir_all(scratch.path("run")).ok();
    scratch.run(&format!("train a.corpus -o run {options} --frequency-weight {weight}"));
    let lines = scratch.run("dump a.corpus");
    for number in 1..hololex::run::Run::levels_at(scratch.path("run")).unwrap().len().max(2) as u32 {
        let below = level(scratch, "run", number - 1);
        let level = level(scratch, "run", number);
        let words = (0..level.header.vocabulary.len()).rev().step_by(step);
        Lesson::new(&level, &lines, environments(model, &below), weight).check(model, words);
    }
}

fn check(scratch: &Scratch, options: &str, model: &Model) {
    check_some(scratch, options, model, 0.0, 1);
}

#[test]
fn the_papers_models_on_both_engines() {
    let scratch = prepared(&text(1, 30, &[1, 2, 3, 23, 7, 1, 12]));
    for engine in ENGINES {
        for (options, ngrams) in [
            ("", ELEVEN_GRAMS),
            ("--max-n 5", Ngrams::runs(5, 2, 5)),
            ("--window 10", Ngrams::runs(10, 2, 21)),
            ("--window sentence", Ngrams::runs(99, 2, usize::MAX)),
            ("--window 10 --min-n 7 --max-n 7", Ngrams::runs(10, 7, 7)),
        ] {
            check(&scratch, &format!("{engine} --levels 2 {options}"), &order(ngrams));
        }
    }
}

#[test]
fn each_dimension_of_lanes_and_awkward_ones_of_fftw() {
    let scratch = prepared("a b c d\nb a\n");
    let lanes = [512, 1024, 2048, 4096, 8192].map(|dim| format!("--engine lanes --dim {dim}"));
    let fftw = [3, 4, 17, 300, 1001, 1024].map(|dim| format!("--engine fftw --dim {dim}"));
    for options in lanes.iter().chain(&fftw) {
        check(&scratch, &format!("{options} --levels 1"), &order(ELEVEN_GRAMS));
    }
}

#[test]
fn a_sentence_window_reaches_99_words_and_longer_sentences_are_counted() {
    let line = |len: usize| (0..len).map(|word| format!("w{word} ")).collect::<String>() + "\n";
    let scratch = prepared(&(line(100) + &line(101) + &line(140)));
    let model = order(Ngrams::runs(99, 2, usize::MAX));
    check_some(&scratch, "--window sentence --levels 1 --engine fftw --dim 128", &model, 0.0, 23);
    check_some(&scratch, "--window sentence --levels 1 --engine lanes --dim 256", &model, 0.0, 70);
    let log = scratch.command("train a.corpus -o again --window sentence --levels 1 --dim 256").output().unwrap();
    assert_mentions(&stderr(&log), &["2 sentences are longer than 100 words"]);
}

#[test]
fn an_endless_line_crosses_pieces_and_blocks() {
    // Blocks of 512 tokens, so that each has several pieces.
    let scratch = prepared(&text(2, 150, &[3, 4500, 129, 1]));
    for engine in ENGINES {
        check(&scratch, &format!("{engine} --levels 1 --window 2"), &order(Ngrams::runs(2, 2, 5)));
    }
    check(&scratch, "--dim 16 --levels 1 --information context --stop-top 0", &Model::Hhm(None, Some(Vec::new())));
    check(&scratch, "--dim 40 --model ri --information order --window 3", &Model::Indexing(3, Marks::Offset));
}

#[test]
fn a_novel_on_one_line() {
    let Some(alice) = shared("data/texts/alice_one_line.txt") else { return };
    let scratch = prepared(&std::fs::read_to_string(alice).unwrap());
    assert_eq!(scratch.json("info a.corpus")["sentences"], 1);
    for engine in ENGINES {
        check_some(&scratch, &format!("{engine} --levels 1"), &order(ELEVEN_GRAMS), 0.0, 41);
    }
}

#[test]
fn the_widest_window_of_open_ngrams() {
    let scratch = prepared("a b c d e f g h i j k l m\n");
    check(&scratch, "--open --window 10 --levels 1 --dim 33", &order(Ngrams::open(10)));
}

#[test]
fn context_with_each_kind_of_stop_list() {
    let scratch = prepared("the cat of the dog\ncat cat dog\ncat didn't see\nthe bird\nalone\nsee the cat fly\n");
    scratch.write("stop.txt", "\u{feff}Dog\r\nsee\r\nunseen\r\n");
    for (option, stop) in [
        ("", list(&FUNCTION_WORDS)),
        ("--stop-words stop.txt", list(&["dog", "see"])),
        ("--stop-top 1", list(&["cat"])),
        ("--stop-top 0", list(&[])),
    ] {
        let options = format!("--dim 50 --levels 2 {option} --information");
        check(&scratch, &format!("{options} context"), &Model::Hhm(None, Some(stop.clone())));
        check(&scratch, &format!("{options} both"), &Model::Hhm(Some(ELEVEN_GRAMS), Some(stop)));
    }
}

#[test]
fn unknown_words_train_like_any_other() {
    let scratch = prepared(&text(3, 40, &[9, 14, 6, 11]));
    scratch.run("prepare a.txt -o a.corpus --sentences lines --max-words 6");
    assert_mentions(&scratch.run("dump a.corpus"), &["<unk> <unk>"]);
    let model = Model::Hhm(Some(ELEVEN_GRAMS), Some(list(&FUNCTION_WORDS)));
    check(&scratch, "--dim 50 --levels 2 --information both", &model);
}

#[test]
fn beagle_stores_its_parts_and_an_empty_one_adds_nothing() {
    let scratch = prepared(&(text(4, 20, &[16, 3, 9]) + "alone\nthe hermit\nalone\n"));
    for engine in ENGINES {
        let model = Model::Beagle(Ngrams::runs(6, 2, 7), list(&FUNCTION_WORDS));
        check(&scratch, &format!("--model beagle {engine}"), &model);
        let level = level(&scratch, "run", 1);
        let empty = |word: &str| {
            let row = level.header.vocabulary.id(word).unwrap().index();
            ["order", "context", "memory"].map(|name| table(&level, name)[row].iter().all(|&value| value == 0.0))
        };
        assert_eq!(
            [empty("alone"), empty("hermit"), empty("the")],
            [[true; 3], [false, true, false], [false, true, false]]
        );
    }
}

#[test]
fn random_indexing_sums_sparse_ternary_vectors() {
    let scratch = prepared(&text(5, 20, &[8, 1, 5]));
    for (options, dim, nonzeros) in [("", 2000, 10), ("--dim 301 --nonzeros 4", 301, 4)] {
        check(&scratch, &format!("--model ri {options}"), &Model::Indexing(2, Marks::None));
        for index in table(&level(&scratch, "run", 0), "memory") {
            let count = |value: f64| index.iter().filter(|&&found| found == value).count();
            assert_eq!([count(1.0), count(-1.0), count(0.0)], [nonzeros / 2, nonzeros / 2, dim - nonzeros]);
        }
    }
}

#[test]
fn a_window_fades_with_distance() {
    let scratch = prepared(&text(7, 40, &[8, 1, 5, 30, 12]));
    scratch.write("lines.txt", scratch.run("dump a.corpus"));
    scratch.run("train a.corpus -o run --model ri --dim 60 --window 4 --distance-weight 0.7 --frequency-weight 0.5");
    scratch.python(
        "import h5py, numpy as np
level = h5py.File('run/level-1.h5')
rows = {word: row for row, word in enumerate(level['vocabulary/words'].asstr())}
counts = level['vocabulary/counts'][:]
given = level['environment'][:] * (1 + counts / counts.sum() / 0.0001)[:, None] ** -0.5
expected = np.zeros(given.shape)
for line in open('lines.txt'):
    words = [rows[word] for word in line.split()]
    for at, word in enumerate(words):
        for other, neighbour in enumerate(words):
            if 1 <= abs(other - at) <= 4:
                expected[word] += given[neighbour] * abs(other - at) ** -0.7
assert (np.linalg.norm(level['memory'][:] - expected, axis=1) <= 1e-4 * np.linalg.norm(expected, axis=1)).all()",
    );
}

/// Sentences of one word, ordinary ones, and ones around the length of a piece. Blocks have 64 tokens.
fn lengths() -> impl Strategy<Value = Vec<usize>> {
    prop::collection::vec(prop_oneof![3 => Just(1), 12 => 2..16usize, 1 => 62..67usize, 1 => 127..135usize], 1..14)
}

fn engine() -> impl Strategy<Value = String> {
    prop_oneof![2 => (16..100).prop_map(|dim| format!("--engine fftw --dim {dim}")), 1 => Just(ENGINES[1].into())]
}

fn ngrams() -> impl Strategy<Value = (String, Ngrams)> {
    let runs = (1..7usize, 0..13usize, 0..14usize).prop_map(|(window, shortest, more)| {
        let min_n = 2 + shortest % (2 * window) * (shortest % 3).min(1);
        (
            format!("--window {window} --min-n {min_n} --max-n {}", min_n + more),
            Ngrams::runs(window, min_n, min_n + more),
        )
    });
    prop_oneof![3 => runs, 1 => (1..4usize).prop_map(|window| (format!("--open --window {window}"), Ngrams::open(window)))]
}

fn weight() -> impl Strategy<Value = f64> {
    prop_oneof![Just(0.0), 0.0..0.6]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24, rng_seed: RngSeed::Fixed(2020), failure_persistence: None, max_shrink_iters: 30, ..Default::default()
    })]

    #[test]
    fn hhm_with_any_settings(
        seed: u64, lengths in lengths(), engine in engine(), (options, ngrams) in ngrams(), both: bool, weight in weight(),
    ) {
        let information = if both { "both" } else { "order" };
        let options = format!("{engine} {options} --seed {seed} --levels 2 --information {information}");
        let model = Model::Hhm(Some(ngrams), both.then(|| list(&FUNCTION_WORDS)));
        check_some(&prepared(&text(seed, 25, &lengths)), &options, &model, weight, 1);
    }

    #[test]
    fn beagle_with_any_settings(seed: u64, lengths in lengths(), engine in engine(), (options, ngrams) in ngrams()) {
        let options = format!("--model beagle {engine} {options} --seed {seed}");
        check(&prepared(&text(seed, 25, &lengths)), &options, &Model::Beagle(ngrams, list(&FUNCTION_WORDS)));
    }

    #[test]
    fn random_indexing_with_any_settings(
        seed: u64, lengths in lengths(), dim in 20..200, window in 1..9usize, marks in 0..3usize, weight in weight(),
    ) {
        let (name, marks) = [("context", Marks::None), ("direction", Marks::Side), ("order", Marks::Offset)][marks];
        let options = format!("--model ri --dim {dim} --window {window} --information {name} --seed {seed}");
        check_some(&prepared(&text(seed, 25, &lengths)), &options, &Model::Indexing(window, marks), weight, 1);
    }
}

#[test]
fn beagle_with_a_frequency_weight() {
    let scratch = prepared(&text(6, 60, &[9; 20]));
    for engine in ENGINES {
        let model = Model::Beagle(Ngrams::runs(6, 2, 7), list(&FUNCTION_WORDS));
        check_some(&scratch, &format!("--model beagle {engine}"), &model, 0.5, 1);
    }
}
