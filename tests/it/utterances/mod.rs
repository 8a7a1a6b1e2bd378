//! Utterance spaces. Every parse in these tests is model-labelled, but for the treebank in the shared data.

mod ablation;
mod algebra;
mod faults;
mod features;
mod inputs;
mod levels;
mod paper;
mod patterns;
mod search;
mod sharding;
mod values;

use std::collections::BTreeSet;
use std::fmt::Write;

use hololex::algebra::random;
use hololex::utterance::Space;
use serde_json::Value;

use crate::support::Scratch;

const EXAMPLES: &str = include_str!("karlgren.conllu");

/// A CoNLL-U sentence from words written as `form lemma UPOS XPOS head relation [FEATS]`, divided by `;`.
fn parse(words: &str) -> String {
    let mut rows = String::new();
    for (id, word) in (1..).zip(words.split(';')) {
        let cells: Vec<&str> = word.split_whitespace().chain(["_"]).collect();
        writeln!(rows, "{id}\t{}\t{}\t{}\t{}\t_\t_", cells[..4].join("\t"), cells[6], cells[4], cells[5]).unwrap();
    }
    rows + "\n"
}

/// Random clauses in documents of `size`. The genre `told` has the past tense and `seen` the present, with the same words.
fn clauses(count: usize, size: usize) -> String {
    let (mut stream, mut text) = (random::stream(1, "clauses", ""), String::new());
    let mut word = |stem: &str, kinds| format!("{stem}{0} {stem}{0}", random::below(&mut stream, kinds));
    for at in 0..count {
        let (genre, tag) = [("told", "VBD"), ("seen", "VBP")][at / size % 2];
        if at % size == 0 {
            writeln!(text, "# newdoc id = d{}\n# genre = {genre}", at / size).unwrap();
        }
        let (subject, verb, adjective, object) = (word("n", 300), word("v", 40), word("a", 90), word("n", 300));
        let tail = ["", "; well well ADV RB 2 advmod", "; . . PUNCT . 2 punct"][at / 2 % 3];
        let words = format!("{subject} NOUN NNS 2 nsubj; {verb} VERB {tag} 0 root; {adjective} ADJ JJ 4 amod");
        write!(text, "# sent_id = s{at}\n{}", parse(&format!("{words}; {object} NOUN NNS 2 obj{tail}"))).unwrap();
    }
    text
}

/// A folder in which `input` has been indexed as `s.h5`.
fn indexed(name: &str, input: &str, options: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write(name, input);
    scratch.run(&format!("utterances index {name} -o s.h5 {options}"));
    scratch
}

/// The features of each utterance of `s.h5` whose names start with one of `starts`.
fn held(scratch: &Scratch, starts: &[&str]) -> Vec<String> {
    let space = Space::open(&scratch.path("s.h5")).unwrap();
    let row = |row| {
        let mut features = space.stored(row).unwrap().features;
        features.retain(|name| starts.iter().any(|start| name.starts_with(start)));
        features.join(" ")
    };
    (0..space.rows()).map(row).collect()
}

/// The text under `key` in each entry of a JSON list.
fn column(list: &Value, key: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|entry| entry[key].as_str().unwrap().into()).collect()
}

fn set<'a>(names: impl IntoIterator<Item = &'a str>) -> BTreeSet<&'a str> {
    names.into_iter().collect()
}
