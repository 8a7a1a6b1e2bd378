//! The exemplar model agrees with its literal version, and its samples are honest.

use serde_json::{Value, json};

use super::{assert_agrees, literal, sentences, trained};
use crate::support::{Scratch, assert_mentions};

/// Sentences of several lengths, one with a word twice, and two that permute a sentence of the corpus.
fn write_tests(scratch: &Scratch) {
    let first = sentences("corpus", 1);
    let reversed: Vec<&str> = first.split_whitespace().rev().collect();
    scratch
        .write("tests.txt", format!("{}the dog sees the cat\n{first}{}\n", sentences("tests", 4), reversed.join(" ")));
}

#[test]
fn order_agrees_with_the_literal_version_on_both_engines() {
    for dim in [256, 45] {
        let scratch = trained(dim);
        write_tests(&scratch);
        let cases = [
            (0, "--exemplars text.txt", ""),
            (1, "--exemplars text.txt --hold-out --ngrams-only", "hold_out=True, positions=False"),
            (2, "--corpus text.corpus --min-count 35", "hold_out=True, min_count=35"),
            (0, "--corpus text.corpus --echo 1", "hold_out=True, exponent=1"),
            (1, "--corpus text.corpus --echo 8", "hold_out=True, exponent=8"),
            (0, "--corpus text.corpus --echo 450", "hold_out=True, exponent=450"),
        ];
        let calls = cases
            .map(|(level, _, settings)| format!("order('run/level-{level}.h5', 'tests.txt', 'text.txt', {settings})"));
        let expected = literal(&scratch, &format!("[{}]", calls.join(", ")));
        for (at, (level, options, _)) in cases.into_iter().enumerate() {
            let ours = scratch.json(&format!("eval order run/level-{level}.h5 --tests tests.txt {options}"));
            assert_agrees(&ours, &expected[at], 1e-3);
        }
    }
}

#[test]
fn each_sample_is_scored_alone_and_counted_once() {
    let scratch = trained(64);
    let six: Vec<_> = sentences("six", 30).lines().step_by(5).map(String::from).collect();
    scratch.write("six.txt", six.join("\n"));
    scratch.write("one.txt", "the dog sees a cat\ncat a sees dog the\n");
    let call =
        |exponent| format!("deviations('run/level-1.h5', 'the dog sees a cat', 'six.txt', 2, exponent={exponent})");
    let expected = literal(&scratch, &format!("[{}]", ["None", "3", "5000"].map(call).join(", ")));
    for (at, echo) in ["", "--echo 3", "--echo 5000"].into_iter().enumerate() {
        let options = "--tests one.txt --exemplars six.txt --sample-size 2 --samples 300";
        let ours = scratch.json(&format!("eval sentence run/level-1.h5 {options} {echo}"));
        let mut deviations: Vec<f64> = serde_json::from_value(ours["items"][0]["deviations"].clone()).unwrap();
        deviations.sort_by(f64::total_cmp);
        assert_agrees(&json!(deviations), &expected[at], 1e-3);
        let mean = |item: usize| ours["items"][item]["deviation"]["mean"].as_f64().unwrap();
        assert_agrees(&ours["contrasts"], &json!([{ "n": 15, "difference": mean(0) - mean(1) }]), 1e-9);
    }
}

#[test]
fn one_sample_is_tested_over_items_alone() {
    let scratch = trained(64);
    let over = |result: &Value| -> Vec<Value> {
        result["tests"].as_array().unwrap().iter().map(|test| test["over"].clone()).collect()
    };
    let all = scratch.json("eval order run --corpus text.corpus --draw 20 --length 5");
    assert_eq!(over(&all), ["items"; 4]);
    let expected = json!({ "tests": 20, "exemplars": { "samples": 1 }, "over_samples": { "accuracy": { "standard_error": null } } });
    assert_agrees(&all["levels"][1], &expected, 0.0);

    let sampled = "eval order run --corpus text.corpus --draw 20 --length 5 --sample-size 30 --samples 8";
    let some = scratch.json(sampled);
    assert_eq!(over(&some)[..4], ["samples", "samples", "items", "items"]);
    assert_eq!(some["levels"][0]["exemplars"], some["levels"][2]["exemplars"]);
    assert_eq!(some, scratch.json(&format!("{sampled} --threads 1")));
    assert_ne!(some["levels"][1]["samples"], scratch.json(&format!("{sampled} --seed 1"))["levels"][1]["samples"]);
}

#[test]
fn a_beam_with_room_for_every_order_finds_the_best() {
    let scratch = trained(256);
    write_tests(&scratch);
    let command = "eval order run/level-1.h5 --tests tests.txt --corpus text.corpus";
    let (full, beam) = (scratch.json(command), scratch.json(&format!("{command} --exhaustive 3 --beam 120")));
    for (full, beam) in full["items"].as_array().unwrap().iter().zip(beam["items"].as_array().unwrap()) {
        let expected =
            json!({ "search": "beam", "rank": null, "produced": full["produced"], "deviation": full["deviation"] });
        assert_agrees(beam, &expected, 0.3);
    }
    assert_mentions(
        &scratch.run(&format!("{command} --exhaustive 4")),
        &["6 tests of more than 4 words had a beam search"],
    );
}

#[test]
fn tests_that_cannot_be_scored_are_accounted_for() {
    let scratch = trained(16);
    let long = "the dog ".repeat(30);
    scratch.write("tests.txt", format!("The dog sees a cat.\nthe dragon sees a cat\ndog dog\nthe dog\n{long}\n"));
    let printed = scratch.run("eval order run/level-1.h5 --tests tests.txt --corpus text.corpus");
    let reasons =
        ["4 left out", "\"dragon\"", "only one possible order", "no exemplar of its length", "more than 50 words"];
    assert_mentions(&printed, &reasons);
    let typed = crate::support::fail(scratch.command("eval sentence run --corpus text.corpus").arg("zebras sleep"));
    assert_mentions(&typed, &["level-0.h5", "\"zebras\""]);
    assert_mentions(&scratch.fail("eval sentence run --corpus text.corpus"), &["level-0.h5", "\"colorless\""]);
    assert_mentions(&scratch.fail("eval order run --corpus text.corpus"), &["only 0 different sentences have 7 words"]);
}
