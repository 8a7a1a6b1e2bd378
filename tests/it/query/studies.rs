//! The measures of a researcher's own study, each against NumPy.

use serde_json::{Value, json};

use super::levels::{numbered_words, random_level};
use crate::support::{Scratch, assert_mentions};

/// A level `l.h5`, in which `w0` occurred 200 times and `w199` once.
fn with_level() -> Scratch {
    let scratch = Scratch::new();
    random_level(&scratch.path("l.h5"), 1, 16, &numbered_words(200));
    scratch
}

/// The values of a Python `expression` in the memory `m` of `l.h5`, its unit vectors `u` and their cosines `c`.
fn numpy(scratch: &Scratch, expression: &str) -> Vec<f64> {
    let source = format!(
        "import h5py, numpy as np
from numpy.linalg import norm
m = h5py.File('l.h5')['memory'][:].astype(float)
u = m / norm(m, axis=1, keepdims=True)
c = u @ u.T
np.fill_diagonal(c, -2)
phrase = (u[1] + u[2]) / norm(u[1] + u[2])
print([float(x) for x in {expression}])"
    );
    serde_json::from_str(&scratch.python(&source)).unwrap()
}

/// Compares the numbers under `key`, where there are any.
#[track_caller]
pub fn assert_close(rows: &Value, key: &str, expected: &[f64]) {
    let found: Vec<f64> = rows.as_array().unwrap().iter().filter_map(|row| row[key].as_f64()).collect();
    assert_eq!(found.len(), expected.len(), "{key}");
    for (found, expected) in found.iter().zip(expected) {
        assert!((found - expected).abs() <= 1e-4 * expected.abs(), "{key}: {found}, not {expected}");
    }
}

#[test]
fn measures_of_all_words_and_of_a_few() {
    let scratch = with_level();
    let all = scratch.json("measures l.h5");
    assert_close(&all, "count", &numpy(&scratch, "range(200, 0, -1)"));
    assert_close(&all, "length", &numpy(&scratch, "norm(m, axis=1)"));
    assert_close(&all, "density", &numpy(&scratch, "np.sort(c)[:, -20:].mean(axis=1)"));
    assert_eq!(scratch.json("measures l.h5 w7 w150"), json!([all[7], all[150]]));

    let frequent = scratch.json("measures l.h5 -n 3 --min-count 191");
    assert_close(&frequent, "density", &numpy(&scratch, "np.sort(c[:10, :10])[:, -3:].mean(axis=1)"));
    // So many of the ten that all are searched at once, and two words that this leaves out.
    let mixed = scratch.json("measures l.h5 -n 3 --min-count 191 w0 w50 w1 zebra w2 w60 w3");
    assert_close(&mixed, "density", &numpy(&scratch, "np.sort(c[[0, 50, 1, 2, 60, 3], :10])[:, -3:].mean(axis=1)"));

    scratch.write("items.csv", "RT,Word\n512,w3\n700,flirp\n");
    let csv = scratch.run("measures l.h5 -f items.csv --csv");
    assert_mentions(
        &csv,
        &["word,level,count,length,density,missing,reason,phrases,RT\nw3,1,197,", "\nflirp,1,,,,flirp,"],
    );
    assert_mentions(&scratch.run("measures l.h5 -f items.csv"), &["197", "(missing: flirp)", "700"]);
}

#[test]
fn a_phrase_is_the_sum_of_unit_vectors_and_is_marked() {
    let scratch = with_level();
    scratch.write("pairs.csv", "word1,word2\nw1 w2,w3\nw3,W1-w2\nw1 zebra,w3\n");
    let pairs = scratch.json("cosine l.h5 -f pairs.csv");
    assert_close(&pairs, "cosine", &numpy(&scratch, "[phrase @ u[3]] * 2"));
    assert_eq!([&pairs[0]["phrases"], &pairs[0]["counts"]], [&json!(["w1 w2"]), &json!([null, 197])]);
    assert_eq!(pairs[2]["missing"][0]["word"], "w1 zebra");
    assert_mentions(&scratch.run("cosine l.h5 -f pairs.csv"), &["w1 + w2", "197"]);
    assert_mentions(&scratch.run("cosine l.h5 -f pairs.csv --tsv"), &["\tw1 w2\t\t197\n"]);

    let nearest = numpy(&scratch, "-np.sort(-np.delete(u @ phrase, [1, 2]))[:2]");
    assert_close(&scratch.json("similar l.h5 w1-w2 -n 2")[0]["words"], "cosine", &nearest);
    assert_eq!(scratch.json("matrix l.h5 w1-w2 w3")["phrases"], json!(["w1-w2"]));
    let measures = scratch.json("measures l.h5 w1-w2 -n 1");
    assert_close(&measures, "density", &nearest[..1]);
    assert_close(&measures, "length", &[]);
}

#[test]
fn fluency_stays_within_each_participant_and_list() {
    let scratch = with_level();
    let rows = "1,1,w1,3\n2,1,w2,4\n1,1,w3,5\n2,1,w4,6\n1,2,w5,7\n1,2,w6,8\n";
    scratch.write("f.csv", format!("Subject,List,Response,RT\n{rows}"));
    let answers = scratch.json("fluency l.h5 -f f.csv --strict");
    assert_close(&answers, "cosine", &numpy(&scratch, "[c[1, 3], c[2, 4], c[5, 6]]"));
    let start = "previous,response,level,cosine,missing,reason,phrases,count1,count2,Subject,List,RT\n,w1,1,,,\"first";
    assert_mentions(&scratch.run("fluency l.h5 -f f.csv --csv"), &[start, ",199,197,1,1,5\n"]);
    // No cosine reaches across a word that is missing.
    assert_close(&scratch.json("fluency l.h5 w1 zebra w2 w3"), "cosine", &numpy(&scratch, "[c[2, 3]]"));
    scratch.write("f.csv", "participant,response\n1,w1\n,w2\n");
    assert_mentions(&scratch.fail("fluency l.h5 -f f.csv"), &["line 3", "no participant"]);
}

#[test]
fn choice_takes_the_nearest_option_however_the_answer_is_given() {
    let scratch = with_level();
    let margins = numpy(&scratch, "[c[i, i + 2] - max(c[i, i + 1], c[i, i + 3]) for i in range(40)]");
    let accuracy = margins.iter().filter(|&&margin| margin > 0.0).count() as f64 / 40.0;
    let write = |headings: &str, row: &str| {
        let word = |row: String, (name, number): (&str, u32)| row.replace(name, &format!("w{number}"));
        let rows = (0..40).map(|cue| ["Q", "X", "Y", "Z"].into_iter().zip(cue..).fold(format!("{row}\n"), word));
        scratch.write("q.csv", format!("{headings}\n{}", String::from_iter(rows)));
    };
    for (headings, row, options) in [
        ("", "Q,X,Y,Z,Y", ""),
        ("", "Q X Y Z 2", ""),
        ("Item,Answer,Cue,A,B,C", "7,B,Q,X,Y,Z", ""),
        ("cue,answer,distractor1,distractor2", "Q,Y,X,Z", ""),
        ("", "Q,Y,X,Z", "--columns 1,3,4,2"),
    ] {
        write(headings, row);
        let result = scratch.json(&format!("eval choice l.h5 --questions q.csv {options}"));
        assert_close(&result["items"], "margin", &margins);
        assert_eq!(result["accuracy"], accuracy, "{row}");
    }
    write("", "Q,Y,X,Z");
    assert_mentions(&scratch.fail("eval choice l.h5 --questions q.csv"), &["none of the options", "--columns"]);
    scratch.write("q.csv", "cue,a,b,answer\nw1,w2,w3,w2\nw1,w2,w3,w4\n");
    assert_mentions(&scratch.fail("eval choice l.h5 --questions q.csv"), &["line 3", "\"w4\" is none"]);
    scratch.write("q.csv", "cue,a,b,answer\nw1,w2,w3,w2\nw1,w2,zebra,w2\n");
    assert_mentions(&scratch.run("eval choice l.h5 --questions q.csv"), &["0.500", "1 left out", "zebra"]);

    scratch.write("q.csv", "cue,a,b,answer,level,note\nw1,w2,zebra,w2,easy,x\nw1,w2,w3,w2,hard,=y\n");
    // The second time, the list is known as an earlier one, and replaced.
    for _ in 0..2 {
        scratch.run("eval choice l.h5 --questions q.csv --csv items.csv");
    }
    let items = std::fs::read_to_string(scratch.path("items.csv")).unwrap();
    assert_mentions(&items, &[",correct,input_level,note\n1,w1,w2,", ",hard,'=y\n"]);
}

#[test]
fn cloze_by_frequency_prefers_the_word_that_filled_the_place_most() {
    let scratch = Scratch::new();
    let text =
        "bread with butter too\n".repeat(9) + &"butter melts in the sun\n".repeat(12) + "bread with impunity too\n";
    scratch.write("text.txt", text);
    scratch.write("items", "bread with _ too\nzebra _\n");
    for options in ["--model ri --information order", "--levels 1 --min-n 4", "--model beagle", "--levels 1"] {
        scratch.run(&format!("train text.txt --sentences lines -o run --overwrite {options}"));
        assert_eq!(scratch.json("cloze run -f items")[0]["words"][0]["word"], "impunity", "{options}");
        let answers = scratch.json("cloze run -f items --by frequency");
        assert_eq!(
            [&answers[0]["words"][0]["word"], &answers[1]["missing"][0]["word"]],
            ["butter", "zebra"],
            "{options}"
        );
    }
    let shares = scratch.python(
        "import h5py, numpy as np
from functools import reduce
from numpy.fft import rfft, irfft
from numpy.linalg import norm
f = h5py.File('run/level-1.h5')
words = list(f['vocabulary/words'].asstr()[:])
e = dict(zip(words, f['environment'][:]), _=f['placeholder'][:])
m, weights = f['memory'][:].astype(float), f['vocabulary/counts'][:].astype(float)
for gram in ['with _', '_ too', 'bread with _', 'with _ too']:
    g = reduce(lambda g, v: irfft(rfft(g[f['permutations/before'][:]]) * rfft(v)), [e[w] for w in gram.split()])
    weights *= np.maximum(m @ g / norm(g) / norm(m, axis=1) * len(g) ** 0.5 - 2, 0) + 0.5
print((-np.sort(-weights)[:5] / weights.sum()).tolist())",
    );
    let fillers = scratch.json("cloze run -f items --by frequency -n 5");
    assert_close(&fillers[0]["words"], "share", &serde_json::from_str::<Vec<f64>>(&shares).unwrap());
}
