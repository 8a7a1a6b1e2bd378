//! The report on runs of one's own: their names, their common items, learning curves, and maps of one's own words.

use std::fs;

use serde_json::{Value, json};

use crate::eval::sentences;
use crate::support::{Scratch, assert_mentions, project, succeed};

/// BEAGLE after 30, 90 and 270 sentences, each scored apart on pairs of which the first run lacks some.
fn curve() -> Scratch {
    let scratch = Scratch::new();
    let text = succeed(&mut scratch.program(project("scripts/sample/grammar.sh")));
    let lines: Vec<&str> = text.lines().cycle().take(270).collect();
    let mut words: Vec<&str> = text.split_whitespace().collect();
    words.sort_unstable();
    words.dedup();
    let pair = |(at, pair): (usize, &[&str])| format!("{} {} {}\n", pair[0], pair[1], at % 5);
    scratch.write("pairs.txt", words.windows(2).enumerate().map(pair).collect::<String>());
    for (run, sentences) in [("infant", 30), ("child", 90), ("adult", 270)] {
        let heard = lines[..sentences].iter().filter(|line| run != "infant" || !line.contains("eagles"));
        scratch.write("text.txt", heard.map(|line| format!("{line}\n")).collect::<String>());
        scratch.run(&format!("train text.txt --sentences lines -o {run} --model beagle --dim 64"));
        scratch.run(&format!("eval similarity {run} --pairs pairs.txt --save"));
    }
    scratch
}

fn read(scratch: &Scratch, name: &str) -> String {
    fs::read_to_string(scratch.path(name)).unwrap()
}

#[test]
fn a_learning_curve_is_drawn_on_the_items_that_all_its_runs_have() {
    let scratch = curve();
    let report = scratch.json("report infant child adult");
    let together = scratch.json("eval similarity infant child adult --pairs pairs.txt");
    let pick = |all: &Value, keys: [&str; 4]| -> Vec<Value> {
        all.as_array().unwrap().iter().map(|one| json!(keys.map(|key| &one[key]))).collect()
    };
    let scores = pick(&report["scores"], ["run", "level", "items", "value"]);
    assert_eq!(scores, pick(&together["levels"], ["run", "level", "pairs", "spearman"]));
    let alone = scratch.json("eval similarity adult/level-1.h5 --pairs pairs.txt");
    assert!(alone["pairs"].as_u64() > scores[0][2].as_u64());

    assert_mentions(&read(&scratch, "report-figures/benchmarks-1.svg"), &["words read", "1.08k", "Level 1"]);
    assert_mentions(&read(&scratch, "report-figures/benchmarks-2.svg"), &["infant", "child", "adult"]);
    assert_mentions(&read(&scratch, "report.html"), &["pairs that all these runs have", "Report on adult"]);
}

#[test]
fn only_runs_that_have_read_each_others_text_make_a_curve() {
    let scratch = Scratch::new();
    let austen = sentences("austen", 30) + "emma sees the king\n";
    let dickens = sentences("dickens", 200) + "pip sees the king\n";
    scratch.write("pairs.txt", "dog cat 3\ndog sees 1\nthe a 4\nold green 2\n");
    let both = format!("{austen}{dickens}");
    for (run, text, options) in [
        ("austen", &austen, ""),
        ("dickens", &dickens, ""),
        ("both", &both, ""),
        ("cut", &both, "--min-count 2"),
        ("grown", &dickens, "--continue austen"),
    ] {
        scratch.write("text.txt", text);
        scratch.run(&format!("train text.txt --sentences lines -o {run} --model ri --dim 64 {options}"));
        scratch.run(&format!("eval similarity {run} --pairs pairs.txt --save"));
    }
    for (runs, is_curve) in [
        ("austen dickens", false),
        ("austen dickens both", false),
        ("austen both", true),
        ("austen cut", true),
        ("austen grown", true),
    ] {
        scratch.run(&format!("report {runs}"));
        assert_eq!(read(&scratch, "report.html").contains("words read"), is_curve, "{runs}");
    }
}

#[test]
fn random_vectors_do_not_seem_to_know_the_tags_of_a_few_words() {
    let scratch = Scratch::new();
    scratch.write("text.txt", String::from_iter((0..60).map(|word| format!("w{word} ").repeat(5) + "\n")));
    scratch.write("gold/brill-tags.tsv", String::from_iter((0..60).map(|word| format!("w{word}\tT{}\n", word % 6))));
    scratch.run("train text.txt --sentences lines -o run --levels 1");
    assert_eq!(scratch.json("eval pos run/level-0.h5 --tags gold/brill-tags.tsv")["accuracy"], 1.0);
    let suite = scratch.json("eval all run --gold gold --only pos");
    let score = suite["results"][0]["score"]["value"].as_f64().unwrap();
    assert!(score < 0.35, "chance is a sixth, and level 0 has {score}");
}

#[test]
fn what_rests_on_scores_or_choices_is_in_the_suite_and_the_report() {
    let scratch = Scratch::new();
    scratch.write("text.txt", sentences("corpus", 200));
    scratch.write("gold/blimp/order.csv", "good,bad\nthe old dog sees,old the sees dog\na cat sees a king,cat a a\n");
    scratch.write("gold/kelly-ordering-sentences.txt", "the old dog sees\na cat likes the king\n");
    scratch.write("choice.csv", "cue,option1,option2,answer\ndog,cat,sees,cat\nold,the,green,green\n");
    scratch.run("train text.txt --sentences lines -o run --levels 2 --dim 256 --max-n 3");
    let suite = scratch.json("eval all run --gold gold --only resonance,minimal-pairs");
    let alone = scratch.json("eval minimal-pairs run/level-1.h5 --pairs gold/blimp");
    assert_eq!(suite["results"][1]["score"]["value"], alone["accuracy"]);
    scratch.run("eval choice run --questions choice.csv --save");

    let report = scratch.json("report run");
    let name = |score: &Value| format!("{} {}", score["evaluation"].as_str().unwrap(), score["level"]);
    let names: Vec<String> = report["scores"].as_array().unwrap().iter().map(name).collect();
    assert_eq!(
        names.join(", "),
        "resonance 1, resonance 2, minimal-pairs 1, minimal-pairs 2, choice 0, choice 1, choice 2"
    );
    for (figure, gold) in [("resonance", "kelly-ordering"), ("minimal-pairs", "blimp"), ("choice", "choice.csv")] {
        assert_mentions(&read(&scratch, &format!("report-figures/{figure}.svg")), &[gold, "Level 2"]);
    }

    scratch.run("train text.txt --sentences lines -o context --model ri --dim 64");
    let suite = scratch.json("eval all context --gold gold --only minimal-pairs");
    assert_eq!(suite["results"], json!([]));
    assert_mentions(&suite["skipped"].to_string(), &["minimal-pairs on blimp", "only context"]);
}

#[test]
fn the_snapshots_of_two_runs_make_two_curves() {
    let scratch = curve();
    let text = read(&scratch, "text.txt");
    scratch.write("other.txt", text.lines().take(200).map(|line| format!("{line}\n")).collect::<String>());
    for (text, run, point) in [("text.txt", "adult", 360), ("other.txt", "other", 100)] {
        let model = format!("--model beagle --dim 64 --snapshots {point}");
        scratch.run(&format!("train {text} --sentences lines -o {run} {model} --overwrite"));
    }
    scratch.run("eval similarity adult other --pairs pairs.txt --save");
    scratch.run("report adult/ other other/at-100");
    let first = read(&scratch, "report-figures/benchmarks-1.svg");
    assert_mentions(&first, &["pairs.txt, adult", "360", "1.08k"]);
    assert!(!first.lines().any(|line| line == "800"));
    assert_mentions(&read(&scratch, "report-figures/benchmarks-2.svg"), &["pairs.txt, other", "\n800\n"]);
}

#[test]
fn a_run_brings_its_snapshots_to_evaluations_and_to_the_report() {
    let scratch = curve();
    scratch.run("train text.txt --sentences lines -o growing --dim 16 --levels 1 --online --snapshots 100,400");
    let levels = scratch.json("eval similarity growing --pairs pairs.txt --save")["levels"].clone();
    let levels = levels.as_array().unwrap();
    assert_eq!(levels.len(), 3 * 2);
    assert_eq!(levels[0]["run"], "growing/at-100");
    assert!(levels.iter().all(|level| level["pairs"] == levels[0]["pairs"]));
    let report = scratch.json("report growing");
    assert_eq!(report["scores"].as_array().unwrap().len(), levels.len());
    assert_mentions(&read(&scratch, "report-figures/benchmarks-1.svg"), &["words read", "1.08k"]);
    assert_mentions(&read(&scratch, "report.html"), &["growing and 2 of its snapshots"]);
}

#[test]
fn a_run_that_the_paper_is_not_about_has_no_replication() {
    let scratch = curve();
    assert_eq!(scratch.json("report adult")["findings"], json!([]));
    let page = read(&scratch, "report.html");
    assert_mentions(&page, &["BEAGLE", "Similarity and analogy"]);
    assert!(!["Kelly", "No data", "Parts of speech", "words read"].iter().any(|absent| page.contains(absent)));
}

#[test]
fn a_list_of_words_is_mapped_in_the_colours_of_a_column() {
    let scratch = curve();
    let text = read(&scratch, "text.txt");
    let words: std::collections::BTreeSet<&str> = text.split_whitespace().collect();
    let row = |(word, at): (&&str, usize)| format!("{};{word};{}\n", 500 + at, ["living", "made", "Living"][at % 3]);
    let rows: String = words.iter().zip(0..12).map(row).collect();
    scratch.write("mine.csv", format!("RT;Item;Kind\n{rows};dragon;living\n"));
    assert_mentions(&scratch.fail("report adult --words mine.csv"), &["mine.csv", "--columns"]);

    scratch.run("report adult --words mine.csv --columns item,kind");
    let map = read(&scratch, "report-figures/map-level-1.svg");
    assert_mentions(&map, &["living", "made"]);
    assert!(!map.contains("Living"));
    let is_named = |word: &&&str| map.lines().any(|line| line == **word);
    assert_eq!(Vec::from_iter(words.iter().filter(is_named)), Vec::from_iter(words.iter().take(12)));
    assert_mentions(&read(&scratch, "report.html"), &["The level lacks 1: dragon."]);

    scratch.run("report adult --words mine.csv --columns item,rt");
    assert_mentions(&read(&scratch, "report-figures/map-level-1.svg"), &["Q1: 500 to 502", "Q4: 509 to 511"]);
}
