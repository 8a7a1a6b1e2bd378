//! Kelly et al.'s worked example and Figure 2, and an outside check of the definition.

use hololex::algebra::vector::cosine;

use super::literal::{Lesson, Ngrams, add, assert_close, bind, doubles, table};
use super::{level, prepared, text};
use crate::support::{project, shared, succeed};

#[test]
fn the_literal_binding_permutes_and_then_convolves() {
    let rotation = hololex::algebra::Permutation::from_indices(vec![1, 2, 0]).unwrap();
    // (2, 3, 1) * (4, 5, 7)
    assert_eq!(bind(&rotation, &[1.0, 2.0, 3.0], &[4.0, 5.0, 7.0]), [34.0, 29.0, 33.0]);
}

#[test]
fn soar_learns_the_five_ngrams_of_section_2_1_1_and_two_more_with_gaps() {
    let lines = "eagles soar over trees\n";
    let scratch = prepared(lines);
    let runs = ["eagles _", "_ over", "eagles _ over", "_ over trees", "eagles _ over trees"];
    let open = [&runs[..], &["_ trees", "eagles _ trees"]].concat();
    for (option, ngrams, grams) in [("", Ngrams::runs(5, 2, 11), &runs[..]), ("--open", Ngrams::open(5), &open)] {
        scratch.run(&format!("train a.corpus -o run --overwrite --levels 1 {option}"));
        let level = level(&scratch, "run", 1);
        let basis = &level.header.basis;
        let environment = table(&level, "environment");
        let row = |word: &str| level.header.vocabulary.id(word).map(|id| id.index());
        let vector = |word| row(word).map_or(doubles(basis.placeholder()), |row| environment[row].clone());
        let mut sum = vec![0.0; 1024];
        for gram in grams {
            add(&mut sum, 1.0, &gram.split(' ').map(vector).reduce(|g, e| bind(basis.before(), &g, &e)).unwrap());
        }
        let soar = row("soar").unwrap();
        assert_close(&Lesson::new(&level, lines, environment.clone(), 0.0).order(soar, ngrams), &sum, "literal");
        add(&mut sum, 1.0, &environment[soar]);
        assert_close(&table(&level, "memory")[soar], &sum, "trained");
    }
}

#[test]
fn eagles_and_birds_grow_alike_as_in_figure_2() {
    const SEEDS: u32 = 30;
    let scratch = prepared(&std::fs::read_to_string(project("scripts/sample/table-1.txt")).unwrap());
    let mut means = [0.0; 3];
    for seed in 0..SEEDS {
        scratch.run(&format!("train a.corpus -o run --overwrite --levels 3 --seed {seed}"));
        for (mean, number) in means.iter_mut().zip(1..) {
            let level = level(&scratch, "run", number);
            let memory = |word| level.row("memory", level.header.vocabulary.id(word).unwrap()).unwrap();
            *mean += cosine(&memory("eagles"), &memory("birds")) / f64::from(SEEDS);
        }
    }
    eprintln!("eagles and birds: {means:?}");
    // Memories that start from zero, rather than from the environment vector, give 0.29 and 0.41.
    assert!(means.iter().zip([0.0, 0.19, 0.33]).all(|(mean, paper)| (mean - paper).abs() < 0.025), "{means:?}");
}

#[test]
fn the_numpy_oracle_accepts_every_model_of_the_paper() {
    let Some(oracle) = shared("oracle/check_run.py") else { return };
    let scratch = prepared(&text(7, 30, &[1, 2, 22, 6]));
    // One interpreter checks all the runs, since it takes longer to start than to check one.
    let mut script = String::from("import runpy, sys, pathlib\noracle = runpy.run_path(sys.argv[1])\n");
    let engines = [("lanes", 1024), ("fftw", 1024), ("fftw", 300), ("fftw", 1001)];
    let models = [("5", 2, 11), ("5", 2, 5), ("10", 2, 21), ("sentence", 2, 199), ("10", 7, 7)];
    for (engine, dim) in engines {
        for (window, min_n, max_n) in models {
            let run = format!("{engine}-{dim}-{window}-{max_n}");
            let ngrams = format!("--window {window} --min-n {min_n} --max-n {max_n}");
            scratch.run(&format!("train a.corpus -o {run} --levels 2 --engine {engine} --dim {dim} {ngrams}"));
            let settings = [window.parse().unwrap_or(99), min_n, max_n];
            script +=
                &format!("print(oracle['worst_error'](pathlib.Path('{run}'), open('a.txt').read(), {settings:?}))\n");
        }
    }
    let errors = succeed(scratch.program("python3").args(["-c", &script]).arg(oracle));
    let accepted = errors.lines().filter(|error| error.parse::<f64>().unwrap() <= 1e-4).count();
    assert_eq!(accepted, engines.len() * models.len(), "{errors}");
}
