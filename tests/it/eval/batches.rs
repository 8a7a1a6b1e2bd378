//! Several levels at once: their common items, and `eval all`.

use hololex::archive::Level;
use hololex::eval::pos::{self, Pos};
use hololex::eval::{self, Subject, similarity::Similarity, tagging::Tagging, types::Types};
use hololex::run::Run;
use serde_json::json;

use super::{assert_agrees, tagged, trained};
use crate::support::{Scratch, assert_mentions};

/// Words that only `run` has. The run `small` read the same text without them.
const LATE: [&str; 3] = ["king", "brave", "fears"];

/// Two runs, with each gold file in `all/`, and the same without the late words in `common/`.
fn two_runs() -> Scratch {
    let scratch = trained(16);
    let is_early = |line: &&str| !LATE.iter().any(|word| line.contains(word));
    let early = |text: &str| text.lines().filter(is_early).map(|line| format!("{line}\n")).collect::<String>();
    scratch.write("small.txt", early(&std::fs::read_to_string(scratch.path("text.txt")).unwrap()));
    scratch.run("train small.txt --sentences lines -o small --levels 1 --dim 16");
    let words: Vec<(&str, &str)> = tagged().collect();
    let rows = |row: &dyn Fn(usize) -> String| (0..words.len() - 1).map(|at| row(at) + "\n").collect::<String>();
    for (name, table) in [
        ("brill-tags.tsv", rows(&|at| format!("{}\t{}", words[at].0, words[at].1))),
        ("pmb-supertags.tsv", rows(&|at| format!("{}\t{}\t3", words[at].0, words[at].1))),
        ("men.txt", rows(&|at| format!("{} {} {}", words[at].0, words[at + 1].0, at % 7))),
    ] {
        scratch.write(&format!("common/{name}"), early(&table));
        scratch.write(&format!("all/{name}"), table);
    }
    scratch
}

#[test]
fn several_runs_are_scored_as_if_the_gold_data_had_only_their_common_words() {
    let scratch = two_runs();
    let together = scratch.json("eval all run small --gold all --only pos,types,similarity");
    let alone = |run: &str| {
        let results = scratch.json(&format!("eval all {run} --gold common --only pos,types,similarity"));
        results["results"].as_array().unwrap().iter().map(|one| json!({ "score": one["score"] })).collect::<Vec<_>>()
    };
    let expected = [alone("run"), alone("small")].concat();
    assert_eq!(expected.len(), 3 * (3 + 2));
    assert_agrees(&together["results"], &json!(expected), 1e-12);
    assert_mentions(&together["skipped"].to_string(), &["similarity on SimLex-999.txt"]);

    let printed = scratch.run("eval similarity run small --pairs all/men.txt --csv /dev/stdout");
    assert_mentions(
        &printed,
        &["run,level,word1", "\nsmall,1,", "== small", "6: word that another of the levels lacks"],
    );
    let tests = &scratch.json("eval similarity run small --pairs all/men.txt")["tests"];
    assert_agrees(tests, &json!([{ "upper": 1 }, { "upper": 2 }, { "upper": 1 }]), 0.0);
}

fn narrowed<T: eval::Evaluation>(scratch: &Scratch) -> Vec<eval::Record<T>> {
    let runs = ["run", "small"].map(|run| Run::open(scratch.path(run)).unwrap());
    let mut records: Vec<_> = runs.iter().flat_map(|run| eval::load::<T>(run).unwrap()).collect();
    eval::keep_common_items(records.iter_mut().zip(runs.iter().flat_map(Run::levels).map(Some)));
    records
}

#[test]
fn results_that_were_saved_apart_are_narrowed_or_kept_apart() {
    let scratch = two_runs();
    scratch.run("eval all run --gold all --only pos,types,similarity");
    scratch.run("eval all small --gold all --only pos,types,similarity");

    let expected = scratch.json("eval similarity run/level-1.h5 --pairs common/men.txt");
    let similarity = &narrowed::<Similarity>(&scratch)[1].result;
    assert_eq!(json!([similarity.pairs, similarity.spearman]), json!([expected["pairs"], expected["spearman"]]));
    assert_eq!(similarity.left_out.count(), 6);

    let expected = scratch.json("eval pos run/level-0.h5 --tags common/brill-tags.tsv");
    let pos = &narrowed::<Pos>(&scratch)[0].result;
    assert_eq!(json!(pos.confusion), expected["confusion"]);
    assert_eq!(pos.left_out.count(), LATE.len());

    let types = narrowed::<Types>(&scratch);
    assert_eq!(types[0].series, types[2].series);
    assert_ne!(types[0].series, types[3].series);
}

#[test]
fn one_failure_does_not_stop_the_suite_but_fails_it() {
    let scratch = two_runs();
    scratch.write("all/brill-tags.tsv", "dog\n");
    assert_mentions(&scratch.fail("eval all run --gold all"), &["These evaluations failed", "pos on brill-tags.tsv"]);
    assert_eq!(super::saved::<Similarity>(&scratch, "run").len(), 3);
    assert_mentions(&scratch.fail("eval all run --gold absent"), &["absent", "no such folder"]);
    assert_mentions(&scratch.fail("eval all run --only poss"), &["no evaluation is called poss"]);
}

#[test]
fn a_level_in_memory_is_scored_on_gold_data_made_from_values() {
    let scratch = trained(16);
    let stored = Level::open(scratch.path("run/level-1.h5")).unwrap();
    let level = Level::new((*stored.header).clone(), stored.memory().unwrap()).unwrap();
    let tags = Tagging::new("mine", tagged());
    let subject = Subject::new(&level).unwrap();
    let record = eval::Record::new(&subject, &tags.gold, pos::evaluate(&subject, &tags, Default::default()).unwrap());
    let expected = scratch.json("eval pos run/level-1.h5 --tags tags.tsv");
    assert_eq!(json!([record.series, record.result.confusion]), json!([expected["series"], expected["confusion"]]));
    assert_mentions(&record.save().unwrap_err().to_string(), &["save the level first"]);
}
