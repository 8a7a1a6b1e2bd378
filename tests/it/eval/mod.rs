//! `hololex eval`: each measure beside a literal version in NumPy, and the statistics beside SciPy.

mod batches;
mod exemplars;
mod files;
mod stats;
mod tables;
mod words;

use hololex::algebra::random;
use hololex::eval::{self, Evaluation, Record};
use serde_json::Value;

use crate::support::Scratch;

/// A small language's words, by part of speech.
const CLASSES: [(&str, &str); 5] = [
    ("DET", "the a some every"),
    ("ADJ", "old green small quiet brave tall"),
    ("NOUN", "dog cat bird tree idea river child king horse ship"),
    ("VERB", "sees likes finds follows hears wants fears"),
    ("ADV", "often never gladly slowly"),
];

/// Its sentences, as places in `CLASSES`.
const PATTERNS: [&[usize]; 5] =
    [&[0, 2, 3, 0, 2], &[0, 1, 2, 4, 3], &[0, 2, 3, 1, 2], &[0, 1, 2, 3], &[0, 1, 2, 3, 0, 2]];

/// Seeded sentences, one a line.
pub fn sentences(name: &str, count: usize) -> String {
    let mut stream = random::stream(0, "sentences", name);
    let sentence = |number: usize| {
        let word = |&class: &usize| {
            let words: Vec<&str> = CLASSES[class].1.split(' ').collect();
            words[random::below(&mut stream, words.len())]
        };
        PATTERNS[number % PATTERNS.len()].iter().map(word).collect::<Vec<_>>().join(" ") + "\n"
    };
    (0..count).map(sentence).collect()
}

/// Each word with its tag.
fn tagged() -> impl Iterator<Item = (&'static str, &'static str)> {
    CLASSES.into_iter().flat_map(|(tag, words)| words.split(' ').map(move |word| (word, tag)))
}

/// A folder with `text.txt`, `text.corpus`, `tags.tsv`, and levels 0 to 2 in `run`.
fn trained(dim: usize) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("text.txt", sentences("corpus", 400) + "the unicorn sleeps\n");
    scratch.write("tags.tsv", tagged().map(|(word, tag)| format!("{word}\t{tag}\n")).collect::<String>());
    scratch.run("prepare text.txt -o text.corpus --sentences lines");
    scratch.run(&format!("train text.corpus -o run --levels 2 --dim {dim}"));
    scratch
}

/// The results of one evaluation that are saved in `run`.
fn saved<T: Evaluation>(scratch: &Scratch, run: &str) -> Vec<Record<T>> {
    eval::load(&hololex::run::Run::open(scratch.path(run)).unwrap()).unwrap()
}

/// The value of a Python expression over the functions of `literal.py`.
fn literal(scratch: &Scratch, expression: &str) -> Value {
    let source = format!("{}\nprint(json.dumps({expression}))", include_str!("literal.py"));
    serde_json::from_str(&scratch.python(&format!("import json\n{source}"))).unwrap()
}

/// Asserts that `ours` has all that `expected` has, with numbers equal to within `tolerance`.
#[track_caller]
pub fn assert_agrees(ours: &Value, expected: &Value, tolerance: f64) {
    fn agrees(ours: &Value, expected: &Value, tolerance: f64) -> bool {
        match (ours, expected) {
            (Value::Number(a), Value::Number(b)) => (a.as_f64().unwrap() - b.as_f64().unwrap()).abs() <= tolerance,
            (Value::Array(a), Value::Array(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| agrees(a, b, tolerance))
            }
            (Value::Object(a), Value::Object(b)) => {
                b.iter().all(|(key, b)| a.get(key).is_some_and(|a| agrees(a, b, tolerance)))
            }
            _ => ours == expected,
        }
    }
    assert!(agrees(ours, expected, tolerance), "ours: {ours}\n\nexpected: {expected}");
}
