//! Tables of stimuli, and words that a level lacks.

use serde_json::{Value, json};

use super::trained;
use crate::support::assert_mentions;

fn column(rows: &Value, name: &str) -> Vec<Value> {
    rows.as_array().unwrap().iter().map(|row| row[name].clone()).collect()
}

#[test]
fn a_table_of_sentences_keeps_its_columns() {
    let scratch = trained("--dim 256 --boundaries");
    scratch.write("items.csv", "\u{feff}id,Sentence,score\r\n7,\"Yes, dog!\",high\r\n8,...,low\r\n");
    let rows = scratch.run("score run/level-1.h5 --file items.csv --tsv");
    let rows: Vec<Vec<&str>> = rows.lines().map(|row| row.split('\t').collect()).collect();
    assert_eq!(rows[0].join(" "), "sentence sentence_score position word cosine rank count score id input_score");
    let some = |row: &Vec<&str>| [0, 3, 8, 9].map(|at| row[at]).join("|");
    assert_eq!(
        Vec::from_iter(rows[1..].iter().map(some)),
        ["Yes, dog!|yes|7|high", "Yes, dog!|dog|7|high", "...||8|low"]
    );
    assert_mentions(&scratch.fail("score run/level-1.h5 --file items.csv --strict"), &["has no word"]);
}

#[test]
fn a_word_to_a_row_scores_as_the_running_text_does() {
    let scratch = trained("--dim 256 --boundaries");
    scratch.write("sentences", "the dog sees\na king fears\nsome bird\n");
    let sentences = scratch.json("score run/level-1.h5 --file sentences --side left");
    let words: Value = column(&sentences, "words").iter().flat_map(|words| words.as_array().unwrap().clone()).collect();
    let score = |table: &str| {
        scratch.write("words.csv", table);
        scratch.json("score run/level-1.h5 --file words.csv --side left")
    };

    let in_order = score("item,word\n1,The\n1,dog\n1,sees.\n1,A\n1,king\n1,fears\n2,some\n2,bird\n");
    for measure in ["cosine", "rank", "count", "score"] {
        assert_eq!(column(&in_order, measure), column(&words, measure));
    }
    // Two readers, rows in no order, and a region of two words.
    let mixed = score("word,zone,item,rt\nfears,10,1,300\nsome,1,2,310\na king,9,1,320\nfears,10,1,330\n");
    assert_eq!(column(&mixed, "rt"), ["300", "310", "320", "330"]);
    assert_eq!(
        column(&mixed, "cosine"),
        [&words[5], &words[6], &json!({}), &words[5]].map(|word| word["cosine"].clone())
    );
    let region = (words[3]["score"].as_f64().unwrap() + words[4]["score"].as_f64().unwrap()) / 2.0;
    assert_eq!((&mixed[2]["tokens"], &mixed[2]["score"]), (&json!(2), &json!(region)));
}

#[test]
fn a_table_that_could_be_read_in_two_ways_is_refused() {
    let scratch = trained("--dim 64");
    scratch.write("both.csv", "sentence,word\n1,the\n1,dog\n");
    assert_mentions(&scratch.fail("score run/level-1.h5 --file both.csv"), &["--rows"]);
    assert_eq!(column(&scratch.json("score run/level-1.h5 --file both.csv --rows words"), "word"), ["the", "dog"]);
    scratch.write("clash.csv", "item,position,word\n1,1,the\n1,1,a\n");
    assert_mentions(&scratch.fail("score run/level-1.h5 --file clash.csv"), &["line 3", "line 2", "--columns"]);
}

#[test]
fn a_word_that_the_level_lacks_spoils_no_other_word() {
    for (options, has_unk) in [("--dim 64 --min-count 2", true), ("--dim 64", false)] {
        let scratch = trained(options);
        scratch.write("items", "the dogg sees a king\n");
        let scored = &scratch.json("score run/level-1.h5 --file items")[0];
        assert_eq!((&scored["score"], &scored["missing"][0]["word"]), (&Value::Null, &json!("dogg")));
        let is_scored: Vec<bool> = column(&scored["words"], "score").iter().map(Value::is_number).collect();
        assert_eq!(is_scored, [true, false, true, true, true]);
        assert_eq!(scratch.json("score run/level-1.h5 --file items --allow-unknown")[0]["score"].is_number(), has_unk);
        assert_mentions(&scratch.fail("score run/level-1.h5 --file items --strict"), &["dogg"]);
        assert_mentions(&scratch.fail("score run/level-1.h5 dogg"), &["not in the vocabulary"]);
    }
}
