//! Gold tables: no column is guessed, and results say which were used.

use std::fs;

use serde_json::json;

use super::{assert_agrees, sentences, trained};
use crate::support::{Scratch, assert_mentions, stderr};

/// A level with the words of the two cases.
fn level() -> Scratch {
    let scratch = Scratch::new();
    let words = "sun 1 0\nmoon 3 1\ndog 0 1\ncat 1 2\ndoor 2 1\ngate 21 10\nhorse 1 9\nran 9 -1\nslept 8 -2\n";
    scratch.write("vectors.txt", words);
    scratch.run("import vectors.txt -o level.h5");
    scratch
}

#[test]
fn ratings_beside_their_deviations_are_refused_until_the_columns_are_named() {
    let scratch = level();
    scratch.write("ratings.csv", include_str!("cases/ratings-sd-first.csv"));
    let command = "eval similarity level.h5 --pairs ratings.csv";
    assert_mentions(&scratch.fail(command), &["rating_sd", "rating_mean", "--columns"]);

    let named = format!("{command} --columns word1,word2,rating_mean");
    let expected = json!({
        "spearman": 1.0,
        "gold": { "table": { "columns": [{}, {}, { "number": 4, "heading": "rating_mean" }], "passed_over": [1] } },
    });
    assert_agrees(&scratch.json(&named), &expected, 1e-12);
    let log = stderr(&scratch.command(&named).output().unwrap());
    assert_mentions(&log, &["score from column 4 (\"rating_mean\")", "passed over line 1"]);
}

#[test]
fn tags_in_the_third_column_are_refused_until_the_columns_are_named() {
    let scratch = level();
    scratch.write("tags.csv", include_str!("cases/tags-third.csv"));
    assert_mentions(&scratch.fail("eval pos level.h5 --tags tags.csv"), &["length", "Wortart", "--columns"]);

    for columns in ["word,Wortart", "1,3"] {
        let result = scratch.json(&format!("eval pos level.h5 --tags tags.csv --columns {columns}"));
        assert_agrees(&result, &json!({ "tags": ["N", "V"], "accuracy": 1.0, "words": 4 }), 0.0);
    }
}

#[test]
fn columns_name_the_tests_and_then_the_exemplars() {
    let scratch = trained(16);
    let table = |heading: &str, lines: String| -> String {
        let rows = lines.lines().zip(1..).map(|(line, id)| format!("{id}\t{line}\n"));
        format!("id\t{heading}\n{}", String::from_iter(rows))
    };
    scratch.write("tests.txt", sentences("tests", 3));
    scratch.write("tests.tsv", table("item", sentences("tests", 3)));
    scratch.write("heard.tsv", table("utterance", fs::read_to_string(scratch.path("text.txt")).unwrap()));
    let tables = "eval order run/level-1.h5 --tests tests.tsv --exemplars heard.tsv";
    assert_mentions(&scratch.fail(tables), &["tests.tsv", "--columns"]);
    let plain = scratch.json("eval order run/level-1.h5 --tests tests.txt --exemplars text.txt");
    assert_eq!(scratch.json(&format!("{tables} --columns item,utterance"))["items"], plain["items"]);
}

#[test]
fn tsv_has_bare_words() {
    let scratch = level();
    scratch.write("tags.tsv", "dog\ttrue\nhorse\ttrue\nran\tfalse\nslept\tfalse\n");
    for _ in 0..2 {
        scratch.run("eval pos level.h5 --tags tags.tsv --tsv items.tsv");
    }
    let items = fs::read_to_string(scratch.path("items.tsv")).unwrap();
    assert_mentions(&items, &["level\tword\ttag\tpredicted\tleave_one_out\n", "\tdog\ttrue\ttrue\ttrue\n"]);
}
