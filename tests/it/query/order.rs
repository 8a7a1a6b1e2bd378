//! `cloze`, `before` and `after`, on levels that are really trained.

use serde_json::Value;

use crate::support::{Scratch, assert_mentions};

const TEXT: &str =
    "eagles soar over trees\ndishes are over plates\nsquirrels live in trees\ncats chase mice\nmice fear cats\n";

fn trained(options: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("text.txt", TEXT);
    scratch.run(&format!("train text.txt --sentences lines -o run {options}"));
    scratch
}

fn best(answers: &Value) -> Vec<&str> {
    answers.as_array().unwrap().iter().map(|answer| answer["words"][0]["word"].as_str().unwrap_or("-")).collect()
}

#[test]
fn every_model_with_order_recalls_its_sentences() {
    for options in [
        "--levels 1",
        "--levels 1 --dim 1001 --window 1",
        "--levels 1 --open --information both",
        "--model beagle",
        "--model ri --information order",
        "--model ri --information direction",
    ] {
        let scratch = trained(options);
        scratch.write("items", "Eagles ___ over trees.\r\n\r\ncats _ mice\r\nmice _ cats\r\n_ live\r\nare over _\r\n");
        let fillers = scratch.json("cloze run/level-1.h5 --file items");
        assert_eq!(best(&fillers)[..4], ["soar", "chase", "fear", "squirrels"], "{options}");
        assert!(["plates", "trees"].contains(&best(&fillers)[4]), "{options}");
        assert_eq!(best(&scratch.json("before run/level-1.h5 chase fear")), ["cats", "mice"], "{options}");
        assert_eq!(best(&scratch.json("after run/level-1.h5 chase fear")), ["mice", "cats"], "{options}");
    }
}

/// A word that occurs once has learned exactly one question.
#[test]
fn the_probe_is_what_training_added() {
    for options in ["--model beagle --window 2 --min-n 3", "--model ri --information order --window 1"] {
        let scratch = trained(options);
        scratch.write("items", "_ soar over trees\nsquirrels _ in trees\n");
        let answers = scratch.json("cloze run --file items");
        assert_eq!(best(&answers), ["eagles", "live"]);
        for answer in answers.as_array().unwrap() {
            assert!(answer["words"][0]["cosine"].as_f64().unwrap() > 0.9999, "{options}: {answer}");
        }
    }
}

#[test]
fn only_unknown_words_within_the_window_count() {
    let scratch = trained("--levels 1 --window 1 --min-count 2");
    scratch.write("items", "zebras over _\nzebras _ zebras\n");
    let answers = scratch.json("cloze run --file items");
    assert_eq!((best(&answers), &answers[1]["missing"][0]["word"]), (vec!["trees", "-"], &"zebras".into()));
    assert_eq!(best(&scratch.json("cloze run --file items --allow-unknown")), ["trees", "over"]);
}

#[test]
fn a_level_that_cannot_answer_says_why() {
    let scratch = trained("--levels 1 --min-n 3");
    scratch.run("train text.txt -o context --levels 1 --information context");
    scratch.run("train text.txt -o ri --model ri");
    scratch.run("export run/level-1.h5 -o v.bin");
    scratch.run("import v.bin -o imported.h5");
    scratch.write("item", "cats _ mice\n");
    for (level, cause) in [
        ("run/level-0.h5", "random vectors"),
        ("context", "only context"),
        ("ri", "only context"),
        ("imported.h5", "--from"),
    ] {
        assert_mentions(&scratch.fail(&format!("cloze {level} --file item")), &[level, cause]);
        assert_mentions(&scratch.fail(&format!("after {level} cats")), &[level, cause]);
    }
    assert_mentions(&scratch.fail("after run cats"), &["bigrams", "--min-n 3"]);
}

#[test]
fn a_sentence_needs_one_blank_and_a_word() {
    let scratch = Scratch::new();
    scratch.write("text.txt", "cats chase mice\n");
    scratch.run("train text.txt -o run --levels 1 --dim 64");
    for (line, cause) in [("new_york is big", "0 blanks"), ("_ chase _", "2 blanks"), ("__ .", "no word")] {
        scratch.write("items", format!("cats _ mice\n{line}\n"));
        assert_mentions(&scratch.fail("cloze run --file items --strict"), &["items, line 2", cause]);
    }
}
