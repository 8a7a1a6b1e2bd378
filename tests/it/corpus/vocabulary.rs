//! Which words are kept, and what the summary counts.

use serde_json::json;

use super::{prepared, read, refusal};
use crate::support::{Scratch, assert_mentions};

const TEXT: &str = "b a c b\n***\na d <unk>\nb\n";

#[test]
fn rare_words_become_unk() {
    assert_eq!(read(TEXT, ""), "b a c b | a d <unk> | b");
    assert_eq!(read(TEXT, "--max-words 4"), "b a c b | a d <unk> | b");
    assert_eq!(read(TEXT, "--min-count 2"), "b a <unk> b | a <unk> <unk> | b");
    assert_mentions(&refusal(TEXT, "--min-count 9"), &["every token would be <unk>"]);
}

#[test]
fn words_of_one_count_stay_or_go_together() {
    let scratch = Scratch::new();
    scratch.write("in.txt", TEXT);
    let (dump, summary) = prepared(&scratch, "in.txt --max-words 3");
    assert_eq!(dump, "b a <unk> b\na <unk> <unk>\nb\n");
    assert_mentions(&summary, &["--max-words 3 left out 2 words, with counts below 2", "WARNING", "38% of the text"]);
    assert_mentions(&refusal("a b c", "--max-words 2"), &["--max-words 2 share the highest count"]);

    let rare: String = (0..100_000).map(|n| format!("the w{n}\n")).collect();
    scratch.write("in.txt", rare);
    assert_mentions(&prepared(&scratch, "in.txt").1, &["--max-words 100000 left out 100000 words", "WARNING"]);
    scratch.write("in.txt", "a b ".repeat(50) + "c");
    assert!(!prepared(&scratch, "in.txt --min-count 2").1.contains("WARNING"));
}

#[test]
fn the_summary_counts_everything() {
    let scratch = Scratch::new();
    scratch.write("in.txt", TEXT);
    let summary = scratch.json("prepare in.txt -o x.corpus --max-words 3");
    let counts = ["sentences", "wordless_sentences", "tokens", "words", "distinct_words", "unknown_tokens"];
    assert_eq!(counts.map(|key| summary[key].as_u64().unwrap()), [3, 1, 8, 3, 4, 3]);
    assert_eq!(summary["lengths"], json!({"min": 1, "median": 3, "mean": 8.0 / 3.0, "p90": 4, "p99": 4, "max": 4}));
    assert_eq!(scratch.run("dump x.corpus --words"), "<unk>\t3\nb\t3\na\t2\n");
}

#[test]
fn a_fixed_list_is_kept_whole() {
    let scratch = Scratch::new();
    scratch.write("in.txt", TEXT);
    scratch.write("list.txt", "\u{feff} A\t1\r\nnever\t2\r\n\r\nd\t3\r\na\r\nwell-known\r\n");
    let (dump, summary) = prepared(&scratch, "in.txt --vocabulary list.txt");
    assert_eq!(dump, "<unk> a <unk> <unk>\na d <unk>\n<unk>\n");
    assert_eq!(scratch.run("dump x.corpus --words"), "<unk>\t5\na\t2\nd\t1\nnever\t0\n");
    assert_mentions(
        &summary,
        &["1 are listed but never occur", "1 of the list's 5 entries repeat", "well-known", "62.50%"],
    );
}

#[test]
fn a_list_from_a_spreadsheet_keeps_words_that_end_in_a_digit() {
    let scratch = Scratch::new();
    scratch.write("in.txt", "the word mp3 1984\n");
    scratch.write("list.csv", "word,n\nthe,5\n1984,7\nmp3,2\n");
    assert_eq!(prepared(&scratch, "in.txt --vocabulary list.csv").0, "the <unk> mp3 1984\n");
}

#[test]
fn vocabularies_pass_two_to_the_16() {
    let text = (0..70_000).map(|n| format!("w{n} x{}", n % 7)).collect::<Vec<_>>().join("\n");
    assert!(read(&text, "") == text.replace('\n', " | "));
}
