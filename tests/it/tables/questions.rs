//! Tables of questions: no column is guessed, and no row or column is lost.

use serde_json::{Value, json};

use super::with_cases;
use crate::support::{Scratch, assert_mentions, stderr};

/// The cases, and a level `L` that knows their words, item numbers and conditions too.
fn with_level() -> Scratch {
    let scratch = with_cases();
    let text =
        "he shook his head\nthe king queen prince cat dog\ndoctor nurse bread cold true false\nitem 1 2 related\n";
    scratch.write("text.txt", text);
    scratch.run("train text.txt -o run --levels 1 --dim 64");
    std::fs::copy(scratch.path("run/level-1.h5"), scratch.path("L")).unwrap();
    scratch
}

fn queries(answers: &Value) -> Value {
    answers.as_array().unwrap().iter().map(|answer| answer["query"].clone()).collect()
}

#[test]
fn a_table_with_unknown_columns_is_refused_until_they_are_named() {
    let scratch = with_level();
    for (command, listed, chosen, first) in [
        ("cosine L -f unknown-headings.csv", "3 \"PrimeWord\"", "PrimeWord,TargetWord", json!(["doctor", "NURSE"])),
        ("cosine L -f numbered-pairs.csv", "1 \"1\", 2 \"king\", 3 \"queen\"", "2,3", json!(["king", "queen"])),
        ("similar L -f stimuli.csv", "1 \"item\", 2 \"stimulus\"", "2", json!("king")),
        ("cloze L -f cloze-answers.tsv", "2 \"shook\"", "1", json!("he _ his head")),
        ("similar L -f comma-list.txt", "3 \"prince\"", "3", json!("prince")),
    ] {
        assert_mentions(&scratch.fail(command), &[listed, "--columns"]);
        assert_eq!(scratch.json(&format!("{command} --columns {chosen}"))[0]["query"], first);
    }
    assert_eq!(queries(&scratch.json("similar L -f r-write-csv.csv")), json!(["king", "cat"]));
}

#[test]
fn every_row_keeps_its_place_and_its_other_columns() {
    let scratch = with_level();
    let output = scratch.command("cosine L -f priming.csv --tsv").output().unwrap();
    assert!(output.status.success());
    assert_mentions(&stderr(&output), &["word1 from column 3 (\"Prime\")", "over line 1", "line 6: word1 is empty"]);
    let printed = String::from_utf8(output.stdout).unwrap();
    let mut rows: Vec<Vec<&str>> = printed.lines().map(|line| line.split('\t').collect()).collect();
    let answered: Vec<bool> = rows.iter_mut().map(|row| row.remove(3).parse::<f64>().is_ok()).collect();
    assert_eq!(answered[1..], [true, true, false, false, false, false, true]);
    let expected = [
        "word1|word2|level|missing|reason|phrases|count1|count2|Item|Condition|RT",
        "doctor|NURSE|1||||1|1|1|related|512",
        "bread|NURSE|1||||1|1|2|unrelated|560",
        "ice cream|COLD|1|ice cream|not in the vocabulary|||1|3|related|530",
        "XXXX|NURSE|1|XXXX|not in the vocabulary|||1|4|neutral|540",
        "|NURSE|1||word1 is empty|||1|5|neutral|545",
        "cat|FLIRP|1|FLIRP|not in the vocabulary||1||6|nonword|700",
        "true|FALSE|1||||1|1|7|related|500",
    ];
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row.join("|"))), expected);

    let csv = scratch.run("cosine L -f priming.csv --csv");
    assert_mentions(
        &csv,
        &["\n'true,'FALSE,1,", ",7,related,500\n", "\n,NURSE,1,,,\"word1 is empty\",,,1,5,neutral,545\n"],
    );
    assert_mentions(&scratch.run("cosine L -f priming.csv"), &["Condition", "(word1 is empty)", "545"]);
    let empty = &scratch.json("cosine L -f priming.csv")[4];
    assert_eq!(
        [&empty["reason"], &empty["line"], &empty["other"]["RT"]],
        [&json!("word1 is empty"), &json!(6), &json!("545")]
    );
    assert_eq!(empty["input"]["columns"][1], json!({"role": "word2", "number": 4, "heading": "Target"}));
    assert_eq!(empty["input"]["passed_over"], json!([1]));
    assert_mentions(&scratch.fail("cosine L -f priming.csv --strict"), &["word1 is empty"]);
}

#[test]
fn lists_carry_columns_too() {
    let scratch = with_level();
    scratch.write("cloze.csv", "Sentence,word,note\nno blank,-1.5,=cmd\n\"he _ his, head\",007,\n");
    let csv = scratch.run("cloze L -f cloze.csv --csv -n 1");
    assert_mentions(&csv, &["missing,reason,input_word,note\n", "0 blanks", ",-1.5,'=cmd\n", ",007,\n"]);
    scratch.write("analogies.txt", ": royal\nking queen cat dog\n");
    assert_mentions(&scratch.run("analogy L -f analogies.txt --tsv"), &["\tword4\tsection\n", "\tdog\troyal\n"]);
    assert_eq!(scratch.run("matrix L true --tsv"), "word\ttrue\ntrue\t1.0\n");
}
