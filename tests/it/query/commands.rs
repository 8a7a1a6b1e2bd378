//! `similar`, `cosine`, `matrix` and `analogy`, as a user runs them.

use hololex::algebra::{Matrix, vector};
use serde_json::{Value, json};

use super::levels::random_level;
use crate::support::{Scratch, assert_mentions, stderr};

const WORDS: [(&str, u64); 8] =
    [("<unk>", 90), ("the", 50), ("walked", 9), ("talked", 8), ("walker", 3), ("café", 2), ("=x", 1), ("unseen", 0)];

/// A run with levels 0 to 2, and the vectors of level 1.
fn run() -> (Scratch, Matrix) {
    let scratch = Scratch::new();
    let [_, memory, _] = [0, 1, 2].map(|n| random_level(&scratch.path(&format!("run/level-{n}.h5")), n, 6, &WORDS));
    (scratch, memory)
}

fn listed(answer: &Value) -> Vec<&str> {
    answer["words"].as_array().unwrap().iter().map(|found| found["word"].as_str().unwrap()).collect()
}

/// The words of `rows`, by their cosine with `probe`.
fn ranked(memory: &Matrix, probe: &[f32], mut rows: Vec<usize>) -> Vec<&'static str> {
    rows.sort_by(|&a, &b| vector::cosine(probe, memory.row(b)).total_cmp(&vector::cosine(probe, memory.row(a))));
    rows.into_iter().map(|row| WORDS[row].0).collect()
}

#[test]
fn similar_leaves_out_the_word_itself_unk_and_words_that_never_occurred() {
    let (scratch, memory) = run();
    let answer = scratch.json("similar run/level-1.h5 Walked");
    assert_eq!(listed(&answer[0]), ranked(&memory, memory.row(2), vec![1, 3, 4, 5, 6]));
    let answer = scratch.json("similar run/level-1.h5 café --min-count 8 -n 2");
    assert_eq!(listed(&answer[0]), ranked(&memory, memory.row(5), vec![1, 2, 3])[..2]);
    assert_mentions(&scratch.fail("similar run/level-1.h5 unseen"), &["\"unseen\" is not in the vocabulary"]);
}

#[test]
fn a_run_shows_its_trained_levels_side_by_side() {
    let (scratch, _) = run();
    let both = scratch.json("similar run walked");
    assert_eq!(both, json!([1, 2].map(|n| scratch.json(&format!("similar run/level-{n}.h5 walked"))[0].take())));
    let table = scratch.run("similar run walked -n 1");
    let rows: Vec<Vec<_>> = table.lines().map(|line| line.split_whitespace().collect()).collect();
    assert_eq!(rows[0].join(" "), "query rank level 1 cosine level 2 cosine");
    assert_eq!([rows[1][2], rows[1][4]], [listed(&both[0])[0], listed(&both[1])[0]]);
}

#[test]
fn a_missing_word_keeps_its_row_and_is_named_with_near_spellings() {
    let (scratch, _) = run();
    scratch.write("words.csv", "\u{feff}id;Word\r\n1;the\r\n2;wlaked\r\n3;café\r\n");
    let output = scratch.command("similar run/level-1.h5 -f words.csv -n 1 --json").output().unwrap();
    assert!(output.status.success());
    assert_mentions(
        &stderr(&output),
        &["\"wlaked\" is not in the vocabulary (near spellings: walked, talked, walker)"],
    );
    let answers: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!([0, 1, 2].map(|at| listed(&answers[at]).len()), [1, 0, 1]);
    assert_eq!(answers[1]["missing"], json!([{"word": "wlaked", "near": ["walked", "talked", "walker"]}]));
    assert_mentions(&scratch.run("similar run/level-1.h5 -f words.csv"), &["(missing: wlaked)"]);
    assert_mentions(
        &scratch.run("similar run/level-1.h5 -f words.csv --csv"),
        &["\nwlaked,1,,,,wlaked,\"not in the vocabulary\",,2\n"],
    );
    assert_mentions(&scratch.fail("similar run/level-1.h5 -f words.csv --strict"), &["wlaked"]);
}

#[test]
fn pairs_and_the_matrix_give_the_cosines() {
    let (scratch, memory) = run();
    let cosine = vector::cosine(memory.row(2), memory.row(6));
    scratch.write("pairs.csv", "rt,target,prime\n512,'=x,walked\n498,zebra,the\n");
    let answers = scratch.json("cosine run/level-1.h5 --file pairs.csv");
    assert_eq!([&answers[0]["query"], &answers[0]["other"]], [&json!(["walked", "=x"]), &json!({"rt": "512"})]);
    let typed = scratch.json("cosine run/level-1.h5 walked =x");
    assert_eq!(
        typed,
        json!([{"query": ["walked", "=x"], "counts": [9, 1], "level": 1, "missing": [], "cosine": cosine}])
    );
    assert_eq!(answers[1]["cosine"], Value::Null);
    assert_eq!(
        scratch.run("cosine run/level-1.h5 --file pairs.csv --csv"),
        format!(
            "word1,word2,level,cosine,missing,reason,phrases,count1,count2,rt\nwalked,'=x,1,{cosine},,,,9,1,512\nthe,zebra,1,,zebra,\"not in the vocabulary\",,50,,498\n"
        )
    );
    let cosine = cosine as f32;
    let matrix = format!("word,walked,zebra,'=x\nwalked,1.0,,{cosine}\nzebra,,,\n'=x,{cosine},,1.0\n");
    assert_eq!(scratch.run("matrix run/level-1.h5 walked zebra =x"), matrix);
    assert_eq!(scratch.json("matrix run/level-1.h5 walked zebra")["cosines"], json!([[1.0, null], [null, null]]));
    assert_mentions(&scratch.fail("matrix run/level-1.h5 -f pairs.csv -o pairs.csv --overwrite"), &["is an input"]);
    assert_mentions(&scratch.fail("cosine run the walked talked"), &["takes 2 words"]);
}

#[test]
fn an_analogy_adds_unit_vectors() {
    let (scratch, mut memory) = run();
    memory.normalize_rows();
    let probe: Vec<f32> = (0..6).map(|at| memory.row(2)[at] - memory.row(1)[at] + memory.row(3)[at]).collect();
    scratch.write("questions", ": verbs\nthe walked talked café\nthe walked zebra the\nthe the the the\n");
    let answers = scratch.json("analogy run/level-1.h5 --file questions");
    assert_eq!(listed(&answers[0]), ranked(&memory, &probe, vec![4, 5, 6]));
    assert_eq!(answers[1]["missing"][0]["word"], "zebra");
}

#[test]
fn impossible_requests_say_why() {
    let (scratch, _) = run();
    scratch.write("empty/notes.txt", "words\n");
    assert_mentions(&scratch.fail("similar empty the"), &["empty", "no level"]);
    assert_mentions(&scratch.fail("similar empty/notes.txt the"), &["notes.txt", "not a level"]);
    assert_mentions(&scratch.fail("similar run the --table context"), &["level-1.h5", "no context vectors"]);
}
