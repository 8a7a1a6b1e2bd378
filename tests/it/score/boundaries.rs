//! Training with boundaries, which are no words.

use hololex::algebra::vector;
use hololex::archive::Level;

use super::{literal, trained};
use crate::eval::sentences;
use crate::support::{Scratch, assert_mentions};

#[test]
fn boundaries_are_learned_as_defined() {
    let scratch = Scratch::new();
    // The long sentence is cut between blocks and between pieces.
    let long = sentences("long", 300).replace('\n', " ");
    scratch.write("text.txt", format!("yes\n{}{long}\n{}", sentences("first", 40), sentences("last", 40)));
    for options in ["--dim 256 --max-n 3 --frequency-weight 0.5", "--dim 60 --window 2 --min-n 3 --online"] {
        scratch.run(&format!("train text.txt --sentences lines -o run --overwrite --levels 1 --boundaries {options}"));
        let error = literal(&scratch, "training_error('run/level-1.h5', 'text.txt')");
        assert!(error.as_f64().unwrap() < 1e-4, "{options}: {error}");
    }
}

#[test]
fn boundaries_follow_a_run_that_grows_and_forgets() {
    let scratch = trained("--dim 256 --boundaries");
    scratch.write("more.txt", sentences("more", 30) + "zebras sleep\n");
    scratch.run("train more.txt --sentences lines -o grown --continue run");
    scratch.run("train text.txt more.txt --sentences lines -o whole --levels 1 --dim 256 --boundaries");
    scratch.run("train more.txt --sentences lines -o shrunk --continue grown --forget --boundaries");
    for pair in [["grown", "whole"], ["shrunk", "run"]] {
        let [ours, expected] = pair.map(|run| Level::open(scratch.path(run).join("level-1.h5")).unwrap());
        assert!(ours.header.settings.model.has_boundaries());
        assert_eq!(ours.header.vocabulary.words(), expected.header.vocabulary.words());
        for (ours, expected) in ours.memory().unwrap().rows().zip(expected.memory().unwrap().rows()) {
            assert!(vector::cosine(ours, expected) > 0.99999, "{pair:?}");
        }
    }
}

#[test]
fn a_boundary_is_no_word_and_cloze_follows_it() {
    let [with, without] = ["--dim 256 --boundaries", "--dim 256"].map(trained);
    let [bounded, plain] = [&with, &without].map(|scratch| Level::open(scratch.path("run/level-1.h5")).unwrap());
    assert_eq!(bounded.header.vocabulary.words(), plain.header.vocabulary.words());
    assert_eq!(bounded.header.vocabulary.counts(), plain.header.vocabulary.counts());

    with.write("items", "the unicorn _\n");
    let best = &with.json("cloze run --file items")[0]["words"][0];
    assert_eq!(best["word"], "sleeps");
    with.write("items", "the unicorn sleeps\n");
    assert_eq!(with.json("score run/level-1.h5 --file items")[0]["words"][2]["cosine"], best["cosine"]);

    assert_mentions(&without.fail("train text.txt -o more --continue run --boundaries"), &["--boundaries"]);
    assert_mentions(&without.fail("train text.txt -o ri --model ri --boundaries"), &["--boundaries does not apply"]);
}
