//! The ablation, on labels whose cause is known.

use hololex::algebra::random;
use serde_json::Value;

use super::{clauses, indexed};
use crate::support::{Scratch, assert_mentions, stderr};

fn model<'a>(found: &'a Value, name: &str) -> &'a Value {
    found["models"].as_array().unwrap().iter().find(|model| model["model"] == name).unwrap()
}

fn covers(interval: &Value, value: f64) -> bool {
    (interval[0].as_f64().unwrap()..=interval[1].as_f64().unwrap()).contains(&value)
}

#[test]
fn the_family_that_carries_the_label_is_found_and_the_label_itself_is_hidden() {
    let scratch = indexed("in.conllu", &clauses(600, 5), "");
    let found = scratch.json("utterances ablate s.h5 --by-fact genre --test verb,roles,facts");
    assert_eq!((&found["documents"], &found["majority"]), (&120.into(), &0.5.into()));
    for name in ["base", "+roles", "+facts", "-verb"] {
        assert!((model(&found, name)["accuracy"].as_f64().unwrap() - 0.5).abs() < 0.08, "{name}: {found}");
    }
    for name in ["+verb", "all", "-roles"] {
        assert!(model(&found, name)["accuracy"].as_f64().unwrap() > 0.99, "{name}: {found}");
    }
    assert!(model(&found, "-verb")["p"].as_f64().unwrap() < 0.001);
    assert!(covers(&model(&found, "+roles")["change"]["interval"], 0.0));
    assert_eq!(scratch.json("utterances ablate s.h5 --by-fact genre --test verb,roles,facts --threads 1"), found);

    let table: String = (0..120).map(|at| format!("{};d{at}\r\n", ["told", "seen"][at % 2])).collect();
    scratch.write("labels.csv", format!("Label;Document\r\n{table}"));
    assert_eq!(
        model(&scratch.json("utterances ablate s.h5 --labels labels.csv --test verb"), "+verb"),
        model(&found, "+verb")
    );
}

#[test]
fn a_document_stays_in_one_fold_and_counts_once_in_the_interval() {
    // Each document repeats a word of its own, which tells its label only to a classifier that has seen the document.
    let sentence = |at: usize| format!("# text = {at}\n{}", super::parse(&format!("w{0} w{0} X X 0 root", at / 10)));
    let heading =
        |at: usize| if at.is_multiple_of(10) { format!("# newdoc\n# genre = g{}\n", at / 10 % 10) } else { "".into() };
    let scratch = indexed("in.conllu", &(0..1000).map(|at| heading(at) + &sentence(at)).collect::<String>(), "");
    let leaky = scratch.json("utterances ablate s.h5 --by-fact genre --test words --independent");
    assert_eq!(model(&leaky, "base")["accuracy"], 1.0);
    let found = scratch.json("utterances ablate s.h5 --by-fact genre --test words");
    let base = model(&found, "base");
    let accuracy = base["accuracy"].as_f64().unwrap();
    assert!(accuracy < 0.2, "{found}");
    // A document's sentences are all right or all wrong, so this is the interval of 100 trials, not of 1,000.
    let reach = 1.984_217 * (accuracy * (1.0 - accuracy) / 99.0).sqrt();
    assert!((base["interval"][1].as_f64().unwrap() - accuracy - reach).abs() < 1e-6, "{base}");
}

#[test]
fn unusable_labels_are_refused() {
    let scratch = indexed("in.conllu", &clauses(20, 5), "");
    let cases = [
        ("d0,a\nd9,b\n", "line 2: the space has no utterance, document or file called \"d9\""),
        ("d0,a\nd0,b\n", "line 2: \"d0\" has another label on line 1"),
        ("d0,a\nd1,a\n", "different labels, not 1"),
        ("d0,a\nd1,a\nd2,b\n", "\"b\" occurs in one document only"),
        ("d0,a\nd1,a\nd2,b\nd3,b\n", "--folds must be from 2 to the number of documents, 4"),
    ];
    for (table, cause) in cases {
        scratch.write("labels.csv", table);
        assert_mentions(&scratch.fail("utterances ablate s.h5 --labels labels.csv"), &[cause]);
    }
    scratch.run("utterances index in.conllu in.conllu -o s.h5 --overwrite");
    assert_mentions(
        &scratch.fail("utterances ablate s.h5 --labels labels.csv"),
        &["several documents are called \"d0\""],
    );
}

#[test]
fn the_classifier_agrees_with_scipys_minimum_of_the_same_loss() {
    // With a fold for each document there is only one way to deal them.
    let scratch = indexed("in.conllu", &clauses(480, 80), "--dim 40 --weight verb=0.3");
    let found = scratch.json("utterances ablate s.h5 --by-fact genre --test facts --folds 6");
    scratch.run("utterances export s.h5 -o x.npy --without facts --normalize");
    let expected = scratch.python(
        "import numpy as np, scipy.optimize
x, document = np.c_[np.load('x.npy'), np.ones(480)], np.arange(480) // 80
y, right = 1 - 2 * (document % 2), 0
for fold in range(6):
    a = (x * y[:, None])[document != fold]
    def loss(w):
        short = np.maximum(0, 1 - a @ w)
        return w @ w / 2 + short @ short, w - 2 * short @ a
    w = scipy.optimize.minimize(loss, np.zeros(41), jac=True).x
    right += ((x @ w * y)[document == fold] > 0).sum()
print(right / 480)",
    );
    let (found, expected) =
        (model(&found, "all")["accuracy"].as_f64().unwrap(), expected.trim().parse::<f64>().unwrap());
    assert!((0.55..0.95).contains(&expected) && (found - expected).abs() < 0.015, "{found} {expected}");
}

/// A hundred random lines whose labels have nothing to do with them, each three times, in different spellings.
fn copied_lines(own_files: bool) -> Scratch {
    let scratch = Scratch::new();
    let mut stream = random::stream(0, "copies", "");
    let mut labels = String::from("id,label\n");
    let mut all = String::new();
    for at in 0..100 {
        let text: String = (0..6).map(|_| format!("w{} ", random::below(&mut stream, 5000))).collect();
        let label = ["good", "bad"][at % 2];
        for (copy, text) in [text.clone(), text.to_uppercase(), text + "!"].iter().enumerate() {
            let number = 3 * at + copy + 1;
            if own_files {
                scratch.write(&format!("in/{number}.txt"), format!("{text}\nown{number}\n"));
                labels += &format!("{number}.txt,{label}\n");
            } else {
                all += &format!("{text}\n");
                labels += &format!("all.txt:{number},{label}\n");
            }
        }
    }
    if !own_files {
        scratch.write("in/all.txt", all);
    }
    scratch.write("labels.csv", labels);
    scratch.run("utterances index in -o s.h5 --sentences lines");
    scratch
}

#[test]
fn copies_of_a_text_stay_in_one_fold_and_count_once() {
    let found = copied_lines(false).json("utterances ablate s.h5 --labels labels.csv --independent --test words");
    assert_eq!([&found["utterances"], &found["copies"], &found["documents"]], [300, 200, 100]);
    assert!(covers(&model(&found, "base")["interval"], 0.5), "{found}");
}

#[test]
fn a_sentence_that_documents_share_is_not_learnt_while_it_is_tested() {
    let found = copied_lines(true).json("utterances ablate s.h5 --labels labels.csv --test words");
    assert_eq!([&found["utterances"], &found["copies"], &found["documents"]], [600, 200, 300]);
    // Were the copies learnt, half of the sentences would be right for that alone, and 0.75 of all.
    assert!(model(&found, "base")["accuracy"].as_f64().unwrap() < 0.6, "{found}");
}

#[test]
fn spellings_of_one_label_and_missing_labels_are_no_classes() {
    let scratch = indexed("in.conllu", &clauses(40, 5), "");
    let labels = ["very good", "none", "Very  Good", " none ", "NA", "", "very good", "none"];
    let rows: String = labels.iter().enumerate().map(|(at, label)| format!("3,d{at},\"{label}\"\n")).collect();
    scratch.write("labels.csv", format!("stars,review,verdict\n{rows}"));
    let ablate = "utterances ablate s.h5 --labels labels.csv --folds 2 --test words";
    assert_mentions(&scratch.fail(ablate), &["stars", "--columns"]);
    let ablate = format!("{ablate} --columns review,verdict");
    assert_mentions(&scratch.fail(&ablate), &["\"very good\" and \"Very  Good\"", "--merge-labels"]);

    let found = scratch.json(&format!("{ablate} --merge-labels"));
    assert_eq!(found["labels"], serde_json::json!(["very good", "none"]));
    assert_eq!([&found["utterances"], &found["missing"]], [30, 10]);
    assert_eq!(found["table"]["columns"][1]["heading"], "verdict");
    let output = scratch.command(&format!("{ablate} --merge-labels --tsv")).output().unwrap();
    assert_mentions(&stderr(&output), &["Left out 10 utterances"]);
    assert_mentions(&String::from_utf8_lossy(&output.stdout), &["model\taccuracy\t", "\n-words\t"]);
}
