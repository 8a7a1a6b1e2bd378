//! `eval order --by resonance` and `eval minimal-pairs`.

use serde_json::json;

use super::{literal, trained};
use crate::eval::assert_agrees;
use crate::support::assert_mentions;

#[test]
fn the_order_with_the_best_score_wins() {
    let scratch = trained("--dim 256 --boundaries");
    let tests = ["the old dog sees", "the dog sees the king", "sees dog the", "a tall horse never fears"];
    scratch.write("tests", tests.join("\n") + "\nthe zebra sees\ndog dog\n");
    let ours = scratch.json("eval order run/level-1.h5 --tests tests --by resonance");
    assert_agrees(&ours, &literal(&scratch, &format!("order('run/level-1.h5', {tests:?})")), 0.0);
    assert_eq!((&ours["items"][0]["accuracy"], &ours["items"][2]["accuracy"]), (&json!(1.0), &json!(0.0)));

    let beam = scratch.json("eval order run --tests tests --by resonance --exhaustive 3 --beam 30 --save");
    let item = &beam["levels"][0]["items"][3];
    assert_eq!([&item["produced"], &item["search"]], [&ours["items"][3]["produced"], &json!("beam")]);
    assert_mentions(
        &scratch.run("eval order run --corpus run/text.corpus --draw 5 --length 4 --by resonance"),
        &["rank"],
    );
    assert_mentions(&scratch.fail("eval order run --tests tests --by resonance --echo 3"), &["no exemplars"]);
    assert_mentions(&scratch.fail("eval order run --tests tests"), &["--corpus"]);
}

#[test]
fn minimal_pairs_come_from_blimp_and_from_tables_and_count_by_paradigm() {
    let scratch = trained("--dim 256 --boundaries");
    let blimp = json!({"sentence_good": "The old dog sees.", "sentence_bad": "Old the sees dog.", "UID": "order"});
    scratch.write("pairs/a.jsonl", format!("{blimp}\n"));
    let rows = "Sees a,A king sees a bird\nThe dog sees a king,Dog the the\ndog a a,A old bird hears\nthe,the zebra\nA dog.,a dog\n";
    scratch.write("pairs/mine.csv", format!("bad,good\n{rows}"));
    let paradigms = json!([
        {"paradigm": "mine", "pairs": 3, "ties": 0, "accuracy": 2.0 / 3.0},
        {"paradigm": "order", "pairs": 1, "ties": 0, "accuracy": 1.0},
    ]);
    let expected =
        json!({"accuracy": 5.0 / 6.0, "pairs": 4, "paradigms": paradigms, "left_out": [{"count": 1}, {"count": 1}]});
    assert_agrees(&scratch.json("eval minimal-pairs run/level-1.h5 --pairs pairs --tsv items.tsv"), &expected, 1e-12);

    let items = std::fs::read_to_string(scratch.path("items.tsv")).unwrap();
    let good_score: f64 = items.lines().nth(1).unwrap().split('\t').nth(4).unwrap().parse().unwrap();
    scratch.write("good", "The old dog sees.\n");
    assert_agrees(&scratch.json("score run/level-1.h5 --file good")[0]["score"], &json!(good_score), 1e-6);

    scratch.write("bare.csv", rows);
    assert_mentions(&scratch.fail("eval minimal-pairs run --pairs bare.csv"), &["grammatical", "--columns"]);
    assert_mentions(&scratch.run("eval minimal-pairs run --pairs bare.csv --columns 2,1"), &["bare", "0.667"]);
    scratch.write("cut.jsonl", format!("{blimp}\n{{\"sentence_good\": \"a\"}}\n"));
    assert_mentions(&scratch.fail("eval minimal-pairs run --pairs cut.jsonl"), &["line 2", "sentence_bad"]);
}
