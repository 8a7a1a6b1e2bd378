//! `hololex report`: the page shows what the evaluations saved, judges by it, and keeps users' text as text.

mod own;

use serde_json::Value;

use crate::support::{Scratch, assert_mentions, project, succeed};

/// A word and a folder that would be markup if they were not escaped.
const WORD: &str = "<script>a&b";
const RUN: &str = "r<img>";

/// A run on the sample grammar, whose classes level 2 recovers and level 1 does not, with its evaluations saved.
fn evaluated() -> Scratch {
    let scratch = Scratch::new();
    let text = succeed(&mut scratch.program(project("scripts/sample/grammar.sh"))).replace("eagles", WORD);
    let tags: std::collections::BTreeSet<_> = text
        .split_whitespace()
        .zip(["A", "N", "V", "R"].iter().cycle())
        .map(|(word, tag)| format!("{word}\t{tag}\n"))
        .collect();
    scratch.write("tags.tsv", String::from_iter(tags));
    scratch.write("a.txt", text);
    scratch.run(&format!("train a.txt --sentences lines --tokenized -o {RUN} --dim 256 --levels 2 --max-n 5"));
    scratch.run(&format!("eval pos {RUN} --tags tags.tsv --min-count 1 --save"));
    scratch.run(&format!("eval pairs {RUN} --tags tags.tsv --min-count 1 --count 8 --save"));
    scratch.run(&format!("eval order {RUN} --corpus {RUN}/text.corpus --draw 10 --length 4 --save"));
    scratch
}

fn finding<'a>(report: &'a Value, claim: &str) -> &'a Value {
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .find(|found| found["claim"].as_str().unwrap().starts_with(claim))
        .unwrap()
}

#[test]
fn the_page_is_whole_and_shows_the_saved_results() {
    let scratch = evaluated();
    let report = scratch.json(&format!("report {RUN} -o page.html"));
    let levels = &scratch.json(&format!("eval pos {RUN} --tags tags.tsv --min-count 1"))["levels"];
    let accuracy = |level: usize| levels[level]["accuracy"].as_f64().unwrap();
    let step = &finding(&report, "Level 2 tells parts of speech")["checks"][0];
    assert!((step["difference"].as_f64().unwrap() - (accuracy(2) - accuracy(1))).abs() < 1e-12);
    assert_eq!(step["subject"], "5-gram, tags.tsv");
    assert_eq!(finding(&report, "Eagles and birds grow")["verdict"], "holds");
    assert_eq!(finding(&report, "Level 2 follows CCG")["verdict"], "no-data");

    let page = std::fs::read_to_string(scratch.path("page.html")).unwrap();
    assert_mentions(
        &page,
        &[&format!("{:.3}", accuracy(1)), "0.621", "&lt;script&gt;a&amp;b", "r&lt;img&gt;", "hololex eval types"],
    );
    assert!(!["<script", "<img", "<link", "src=", "url("].iter().any(|outside| page.contains(outside)));
    scratch.python(
        "import glob, xml.etree.ElementTree as xml
names = glob.glob('page-figures/*.svg')
assert all(any(f'figure-{n}' in name for name in names) for n in (2, 3, 4, 6)), names
texts = [''.join(xml.parse(name).getroot().itertext()) for name in names]
assert sum('<script>a&b' in text for text in texts) >= 2, 'a map for each trained level'",
    );
}

#[test]
fn a_finding_that_the_results_contradict_does_not_hold() {
    let scratch = evaluated();
    // The saved results of levels 1 and 2, with one of them made right on every word and the other wrong.
    for (better, verdict) in [(2, "holds"), (1, "fails")] {
        scratch.python(&format!(
            "import glob, json
for level in (1, 2):
    [name] = glob.glob(f'{RUN}/eval/level-{{level}}.pos.*')
    result = json.load(open(name))
    result['accuracy'] = float(level == {better})
    for item in result['items']:
        item['predicted'] = item['tag'] if level == {better} else 'AN'[item['tag'] == 'A']
    json.dump(result, open(name, 'w'))"
        ));
        let report = scratch.json(&format!("report {RUN}"));
        assert_eq!(finding(&report, "Level 2 tells parts of speech")["verdict"], verdict);
    }
}

#[test]
fn stale_results_are_left_out_and_other_files_are_left_alone() {
    let scratch = evaluated();
    scratch.run("train a.txt --sentences lines --tokenized -o other --dim 256 --levels 2 --seed 1");
    std::fs::rename(scratch.path(&format!("{RUN}/eval")), scratch.path("other/eval")).unwrap();
    let report = scratch.json("report other");
    assert_mentions(&report["left_out"].to_string(), &["level-2.h5", "stale"]);
    assert_eq!(finding(&report, "Level 2 tells parts of speech")["verdict"], "no-data");

    scratch.write("mine.html", "<p>notes</p>");
    assert_mentions(&scratch.fail(&format!("report {RUN} -o mine.html")), &["mine.html", "not from an earlier report"]);
    assert_eq!(std::fs::read_to_string(scratch.path("mine.html")).unwrap(), "<p>notes</p>");
    scratch.write("empty/notes.txt", "");
    assert_mentions(&scratch.fail("report empty"), &["no level files"]);
}

#[test]
fn results_that_the_first_release_saved_still_open() {
    let scratch = Scratch::new();
    let printed = succeed(scratch.command("report --json").arg(project("tests/it/report/format-1")));
    let report: Value = serde_json::from_str(&printed).unwrap();
    let scores = report["scores"].as_array().unwrap();
    let names: Vec<&Value> = scores.iter().map(|score| &score["evaluation"]).collect();
    assert_eq!(names, ["pos", "pairs", "types", "order", "sentence", "similarity", "analogy"]);
    assert_eq!((&scores[0]["items"], &scores[5]["items"]), (&4.into(), &3.into()));
}

#[test]
fn figure_2_is_of_the_users_own_run_of_the_nine_sentences() {
    let scratch = Scratch::new();
    succeed(
        scratch
            .command("train --sentences lines --levels 3 --dim 16 -o run")
            .arg(project("scripts/sample/table-1.txt")),
    );
    scratch.run("report run");
    assert_mentions(&std::fs::read_to_string(scratch.path("report.html")).unwrap(), &["From the runs themselves"]);
}
