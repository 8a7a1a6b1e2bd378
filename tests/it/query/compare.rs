//! `compare`, on two samples of one made-up language.

use hololex::algebra::random::{below, stream};
use serde_json::Value;

use super::studies::assert_close;
use crate::support::{Scratch, assert_mentions};

const WORDS: usize = 600;

/// Sentences in which each word has a few usual successors, and low numbers are frequent.
fn sample(name: &str, spelling: impl Fn(usize) -> usize) -> String {
    let mut random = stream(0, "test", name);
    let mut text = String::new();
    for _ in 0..12_000 {
        let limit = below(&mut random, WORDS) + 1;
        let mut word = below(&mut random, limit);
        for _ in 0..4 {
            text += &format!("w{} ", spelling(word));
            word = (word * 7 + below(&mut random, 2 + word % 5) * 101) % WORDS;
        }
        text.push('\n');
    }
    text
}

fn train(scratch: &Scratch, name: &str, text: &str, options: &str) {
    scratch.write("text.txt", text);
    scratch.run(&format!("train text.txt --sentences lines -o {name} --overwrite --dim 128 {options}"));
}

fn flagged(rows: &Value) -> usize {
    rows.as_array().unwrap().iter().filter(|row| row["flagged"] == true).count()
}

#[test]
fn halves_differ_by_chance_but_for_two_words_that_were_swapped() {
    let scratch = Scratch::new();
    let model = "--levels 1 --window 1";
    train(&scratch, "a", &sample("a", |word| word), model);
    train(&scratch, "b", &sample("b", |word| word), model);
    let rows = scratch.json("compare a b --all --neighbours 0");
    let allowed = 0.01 * rows.as_array().unwrap().len() as f64;
    assert!((allowed / 3.0..allowed * 3.0).contains(&(flagged(&rows) as f64)), "{} of {allowed}", flagged(&rows));

    let expected = scratch.python(
        "import h5py, numpy as np
from numpy.linalg import norm
def read(run):
    f = h5py.File(run + '/level-1.h5')
    rows = zip(f['vocabulary/words'].asstr()[:], f['memory'][:].astype(float), f['vocabulary/counts'][:].tolist())
    return {word: (m, n) for word, m, n in rows if n >= 20}
a, b = read('a'), read('b')
pairs = [a[word] + b[word] for word in a if word in b]
f, t = np.array([(n * k / (n + k), np.log((norm(x) * norm(y) - x @ y) / (n + k))) for x, n, y, k in pairs]).T
order = np.argsort(f, kind='stable')
firsts = np.clip(np.searchsorted(f[order], f) - 250, 0, len(f) - 500)
peers = np.sort([t[order[first:first + 500]] for first in firsts])
print((-np.sort(-(t - peers[:, 250]) / (peers[:, 475] - peers[:, 250]) * 1.6448536)).tolist())",
    );
    assert_close(&rows, "z", &serde_json::from_str::<Vec<f64>>(&expected).unwrap());

    let swap = |word| if word == 30 || word == 70 { 100 - word } else { word };
    train(&scratch, "b", &sample("b", swap), model);
    let rows = scratch.json("compare a b -n 2");
    let mut first = [0, 1].map(|rank| rows[rank]["word"].as_str().unwrap());
    first.sort_unstable();
    assert_eq!((first, flagged(&rows)), (["w30", "w70"], 2));
    let similar = scratch.json(&format!("similar b {} --min-count 20", rows[0]["word"].as_str().unwrap()));
    assert_eq!(rows[0]["neighbours_b"][0], similar[0]["words"][0]["word"]);

    scratch.write("words.csv", "word,class\nw30,swapped\nzebra,absent\n");
    assert_mentions(&scratch.run("compare a b -f words.csv --csv"), &["\nw30,1,", ",swapped\n", "\nzebra,1,,"]);
    assert_mentions(&scratch.fail("compare a a"), &["0 words", "differ"]);
}

#[test]
fn levels_that_share_no_space_are_refused() {
    let scratch = Scratch::new();
    train(&scratch, "a", "cats chase mice\n", "--levels 2");
    for (options, cause) in [("--seed 1", "--seed"), ("--window 2", "settings"), ("", "--min-count 20")] {
        train(&scratch, "b", "mice fear cats\n", &format!("--levels 1 {options}"));
        assert_mentions(&scratch.fail("compare a b"), &[cause]);
    }
    assert_mentions(&scratch.fail("compare a/level-2.h5 b"), &["levels 2 and 1"]);
    assert_mentions(&scratch.fail("compare a/level-0.h5 b/level-0.h5"), &["level 0"]);
}
