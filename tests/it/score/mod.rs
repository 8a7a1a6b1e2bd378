//! `train --boundaries`, `score`, and the evaluations that rest on scores.

mod boundaries;
mod definition;
mod evaluations;
mod tables;

use serde_json::Value;

use crate::eval::sentences;
use crate::support::Scratch;

/// A folder with `text.txt`, and a level 1 in `run` that was trained on it with these `options`.
fn trained(options: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("text.txt", sentences("corpus", 200) + "yes\nthe unicorn sleeps\n");
    scratch.run(&format!("train text.txt --sentences lines -o run --levels 1 {options}"));
    scratch
}

/// The value of a Python expression over the functions of `literal.py`.
fn literal(scratch: &Scratch, expression: &str) -> Value {
    let source = format!("import json\n{}\nprint(json.dumps({expression}))", include_str!("literal.py"));
    serde_json::from_str(&scratch.python(&source)).unwrap()
}
