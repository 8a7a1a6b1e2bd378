//! Gold files as users save them, and the files that evaluations write.

use std::fs;

use hololex::eval::{self, order::WordOrder, pos::Pos};
use serde_json::json;

use super::{assert_agrees, saved, sentences, tagged, trained};
use crate::support::{assert_mentions, shared, succeed};

#[test]
fn results_saved_by_separate_jobs_give_the_tests_of_a_whole_run() {
    let scratch = trained(32);
    let order = "--corpus text.corpus --draw 10 --length 4 --sample-size 20 --samples 5";
    for level in 0..3 {
        scratch.run(&format!("eval order run/level-{level}.h5 {order} --save"));
        scratch.run(&format!("eval pos run/level-{level}.h5 --tags tags.tsv --save"));
    }
    let orders = saved::<WordOrder>(&scratch, "run");
    let tags = saved::<Pos>(&scratch, "run");
    assert_eq!(
        json!({ "levels": orders, "tests": eval::between_levels(&orders) }),
        scratch.json(&format!("eval order run {order}"))
    );
    assert_eq!(json!(eval::between_levels(&tags)), scratch.json("eval pos run --tags tags.tsv")["tests"]);

    // Other settings are kept beside the first, and the same ones replace them.
    scratch.run(&format!("eval order run/level-1.h5 {order} --save"));
    scratch.run(&format!("eval order run/level-1.h5 {order} --echo 9 --save"));
    let more = saved::<WordOrder>(&scratch, "run");
    assert_eq!((more.len(), eval::between_levels(&more)), (4, eval::between_levels(&orders)));
}

#[test]
fn a_run_whose_levels_do_not_build_on_each_other_is_refused() {
    let scratch = trained(16);
    scratch.run("train text.corpus -o other --levels 1 --dim 16 --seed 1");
    fs::copy(scratch.path("other/level-1.h5"), scratch.path("run/level-1.h5")).unwrap();
    for command in
        ["eval pos run --tags tags.tsv", "eval pairs run", "eval pairs run/level-2.h5", "eval all run", "report run"]
    {
        assert_mentions(&scratch.fail(command), &["level-2.h5", "not built on the level below"]);
    }
}

#[test]
fn csv_lists_items_as_text_and_replaces_only_its_own_kind() {
    let scratch = trained(16);
    scratch.write("tags.tsv", tagged().map(|(word, tag)| format!("{word}\t={tag}\n")).collect::<String>());
    for _ in 0..2 {
        scratch.run("eval pos run --tags tags.tsv --csv items.csv");
    }
    let csv = fs::read_to_string(scratch.path("items.csv")).unwrap();
    assert_eq!(csv.lines().count(), 1 + 3 * tagged().count());
    assert_mentions(&csv, &["level,word,tag,predicted,leave_one_out\n", "\n2,dog,'=NOUN,'="]);
    for (name, cause) in
        [("tags.tsv", "an input"), ("run/level-1.h5", "not an earlier"), ("text.txt", "not an earlier")]
    {
        let before = fs::read(scratch.path(name)).unwrap();
        assert_mentions(&scratch.fail(&format!("eval pos run --tags tags.tsv --csv {name}")), &[name, cause]);
        assert_eq!(fs::read(scratch.path(name)).unwrap(), before);
    }
}

#[test]
fn files_saved_by_a_spreadsheet_give_the_same_results() {
    let scratch = trained(16);
    let rows: String = tagged().map(|(word, tag)| format!("\"{tag}\";\"{word}\";\r\n")).collect();
    scratch.write("tags.csv", format!("\u{feff}My tags;;\r\n;;\r\nPOS tag;Word;\r\n{rows}"));
    let pos = |tags: &str| scratch.json(&format!("eval pos run/level-1.h5 --tags {tags}"));
    assert_eq!(pos("tags.csv")["series"], pos("tags.tsv")["series"]);

    let tests = sentences("tests", 4);
    let rows: String =
        tests.lines().zip(1..).map(|(line, id)| format!("{id},\"{}.\"\r\n", line.replacen(' ', ", ", 1))).collect();
    scratch.write("tests.csv", format!("id,Sentence\r\n{rows}"));
    scratch.write("tests.txt", tests);
    let order = |tests: &str| scratch.json(&format!("eval order run/level-1.h5 --corpus text.corpus --tests {tests}"));
    assert_eq!(order("tests.csv")["items"], order("tests.txt")["items"]);
}

#[test]
fn faults_name_the_file_and_the_line() {
    let scratch = trained(16);
    for (command, text, cause) in [
        ("similarity run --pairs", "dog,cat,1\ndog,king,2\ndog,ship,high\n", "line 3: \"high\" is not a number"),
        ("types run --supertags", "dog\tn\t1\ncat\tn\t-2\n", "line 2: \"-2\" is not a count"),
        ("analogy run --questions", ": a\na dog is tall\ndog cat king\nthe old sees a\n", "3 cells, but line 2 has 4"),
        ("pos run --tags", "dog\tN\ncat\tN\nking\n", "line 3: no tag"),
        ("pos run --tags", "dog\tN\ncat\tNA\nking\tN\n", "line 2: \"NA\" looks like a missing tag"),
        ("order run --corpus text.corpus --tests", "\n", "no rows"),
    ] {
        scratch.write("bad.txt", text);
        assert_mentions(&scratch.fail(&format!("eval {command} bad.txt")), &["bad.txt", cause]);
    }
    assert_mentions(&scratch.fail("eval pos . --tags tags.tsv"), &["no level files"]);
}

#[test]
fn every_item_of_the_published_files_is_scored_or_left_out() {
    let (Some(gold), Some(text)) = (shared("data/gold"), shared("data/texts/novel_curly_emdash_utf8.txt")) else {
        return;
    };
    let scratch = crate::support::Scratch::new();
    succeed(scratch.command("prepare -o text.corpus").arg(text));
    scratch.run("train text.corpus -o run --levels 1 --dim 16");
    for (command, file, key, items) in [
        ("pos --tags", "brill-tags.tsv", "words", 54_354),
        ("pos --tags", "kelly-words.txt", "words", 39_076),
        ("similarity --pairs", "SimLex-999.txt", "pairs", 999),
        ("similarity --pairs", "wordsim353.csv", "pairs", 353),
        ("similarity --pairs", "men.txt", "pairs", 3000),
        ("analogy --questions", "questions-words.txt", "questions", 19_544),
        ("order --corpus text.corpus --exhaustive 2 --beam 1 --tests", "kelly-ordering-sentences.txt", "tests", 200),
    ] {
        let printed = succeed(
            scratch.command(&format!("eval {command}")).arg(gold.join(file)).args(["run/level-1.h5", "--json"]),
        );
        let result: serde_json::Value = serde_json::from_str(&printed).unwrap();
        let left_out: u64 =
            result["left_out"].as_array().unwrap().iter().map(|some| some["count"].as_u64().unwrap()).sum();
        assert_agrees(&result[key], &json!(items - left_out), 0.0);
    }
}
