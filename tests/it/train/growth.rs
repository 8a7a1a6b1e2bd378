//! Models that grow: text that is added, text that is forgotten, and levels that learn online.

use hololex::algebra::vector::cosine;
use hololex::archive::Level;
use hololex::run::Run;

use super::literal::{Lesson, Ngrams, Vector, add, assert_close, environment, table};
use super::{level, text};
use crate::support::{Scratch, assert_mentions, project, stderr};

const MODELS: [&str; 5] = [
    "--dim 256 --levels 1",
    "--dim 45 --levels 1 --information both",
    "--dim 256 --model beagle",
    "--dim 300 --model ri",
    "--dim 300 --model ri --information order",
];

/// Three texts, of which the second has words that the first lacks, and one word that is otherwise alone in its line.
fn texts() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("a.txt", text(1, 40, &[7, 3, 12, 1, 9].repeat(12)) + "alone\n");
    scratch.write("b.txt", text(2, 70, &[5, 14, 2, 8].repeat(8)) + "whom alone w1 w2\n");
    scratch.write("c.txt", text(3, 90, &[6, 11].repeat(6)));
    scratch
}

fn train(scratch: &Scratch, arguments: &str) -> String {
    let output = scratch.command(&format!("train --sentences lines {arguments}")).output().unwrap();
    assert!(output.status.success(), "{arguments}: {}", stderr(&output));
    stderr(&output)
}

/// Asserts that two levels have the same words and counts, and for every word all but the same vector in each table.
#[track_caller]
fn assert_alike(found: &Level, expected: &Level) {
    let vocabulary = &expected.header.vocabulary;
    assert_eq!(found.header.vocabulary.words(), vocabulary.words());
    assert_eq!(found.header.vocabulary.counts(), vocabulary.counts());
    assert_eq!(found.header.settings.model, expected.header.settings.model);
    for name in Level::TABLES.into_iter().filter(|name| expected.has(name)) {
        let found = found.table(name).unwrap();
        for (row, expected) in expected.table(name).unwrap().rows().enumerate() {
            let found = found.row(row);
            let is_zero = |vector: &[f32]| vector.iter().all(|&value| value == 0.0);
            let alike = if is_zero(expected) { is_zero(found) } else { cosine(found, expected) > 0.999_999 };
            assert!(alike, "/{name} of {:?}", vocabulary.words()[row]);
        }
    }
}

#[test]
fn continuing_equals_joint_training_and_forgetting_undoes_it() {
    for model in MODELS {
        let scratch = texts();
        train(&scratch, &format!("a.txt -o first {model}"));
        train(&scratch, &format!("a.txt b.txt -o joint {model}"));
        train(&scratch, &format!("b.txt -o second {model}"));
        let before = std::fs::read(scratch.path("first/level-1.h5")).unwrap();
        assert_mentions(&train(&scratch, "b.txt -o more --continue first"), &["new words join"]);
        assert!(std::fs::read(scratch.path("first/level-1.h5")).unwrap() == before);
        train(&scratch, "b.txt -o less --continue more --forget");
        train(&scratch, "a.txt -o part --continue joint --forget");
        for (found, expected) in [("more", "joint"), ("less", "first"), ("part", "second")] {
            for number in [0, 1] {
                assert_alike(&level(&scratch, found, number), &level(&scratch, expected, number));
            }
        }
        assert_mentions(&scratch.run("info less"), &["learned  ", "a.txt", "b.txt", "forgot"]);
        assert_mentions(&train(&scratch, "b.txt -o less --continue more --forget"), &["level 1: finished before"]);
    }
}

#[test]
fn forgetting_follows_the_words_and_weights_that_a_text_was_learned_with() {
    for model in ["--model beagle --dim 256 --stop-top 2", "--model ri --dim 300"] {
        let scratch = texts();
        let log = {
            train(&scratch, &format!("a.txt -o first {model} --min-count 6 --frequency-weight 0.5"));
            train(&scratch, "b.txt -o more --continue first")
        };
        assert_mentions(&log, &["were <unk> there", "keep their frequency weights"]);
        assert_eq!(log.contains("stop words stay"), model.contains("beagle"));
        train(&scratch, "c.txt -o most --continue more");
        // In another order than they were learned in.
        train(&scratch, "b.txt -o less --continue most --forget");
        train(&scratch, "c.txt -o least --continue less --forget");
        assert_alike(&level(&scratch, "least", 1), &level(&scratch, "first", 1));

        train(&scratch, "a.txt -o later --continue more --forget");
        let later = level(&scratch, "later", 1);
        train(&scratch, &format!("b.txt -o second {model}"));
        assert_eq!(later.header.vocabulary.words(), level(&scratch, "second", 1).header.vocabulary.words());
    }
}

#[test]
fn what_cannot_be_done_exactly_is_refused() {
    let scratch = texts();
    train(&scratch, "a.txt -o run --dim 32 --levels 2");
    scratch.run("prepare a.txt -o cut.corpus --sentences lines --min-count 6");
    scratch.run("prepare a.txt -o cased.corpus --keep-case");
    for (arguments, cause) in [
        ("a.txt --forget", "upper levels"),
        ("b.txt --forget --levels 1", "never learned it"),
        ("a.txt --forget --levels 1 --sentences lines", "all that the run has learned"),
        ("cut.corpus --forget --levels 1", "may hide words"),
        ("cased.corpus", "other rules"),
        ("b.txt --keep-case", "no other rules"),
        ("b.txt --dim 64", "leave out --dim"),
        ("b.txt --model beagle --levels 1", "leave out --model"),
        ("b.txt --levels 3", "2 trained levels"),
        ("b.txt --from run/level-1.h5", "no --from"),
        ("b.txt --snapshots 400", "need --online"),
        ("b.txt --online --snapshots 1M", "this run reads from"),
    ] {
        assert_mentions(&scratch.fail(&format!("train {arguments} -o new --continue run")), &[cause]);
        assert!(!scratch.path("new/level-0.h5").exists(), "{arguments}");
    }
    assert_mentions(&scratch.fail("train b.txt -o run --continue run --overwrite"), &["would remove"]);
    assert_eq!(Run::open(scratch.path("run")).unwrap().levels().len(), 3);
    train(&scratch, "a.txt -o ri --model ri --dim 100 --frequency-weight 0.5");
    for (option, usual) in [("--model", "hhm"), ("--frequency-weight", "0")] {
        let refusal = scratch.fail(&format!("train b.txt -o new --continue ri {option} {usual}"));
        assert_mentions(&refusal, &[&format!("leave out {option}")]);
    }
    train(&scratch, "b.txt -o same --continue run --dim 32 --window 5 --model hhm --spelling 0");
    std::fs::remove_file(scratch.path("run/level-1.h5")).unwrap();
    assert_mentions(&scratch.fail("train b.txt -o new --continue run"), &["levels are missing"]);
}

#[test]
fn a_level_of_the_first_release_is_continued() {
    let scratch = Scratch::new();
    scratch.write("old/level-1.h5", std::fs::read(project("tests/format-1/level-1.h5")).unwrap());
    scratch.write("a.txt", std::fs::read(project("scripts/sample/table-1.txt")).unwrap());
    scratch.write("b.txt", "eagles fly over the sea\n");
    assert_mentions(&train(&scratch, "b.txt -o more --continue old"), &["5, of 5 distinct, and ", "do not occur"]);
    train(&scratch, "a.txt b.txt -o joint --dim 16 --levels 1");
    assert_alike(&level(&scratch, "more", 1), &level(&scratch, "joint", 1));
}

/// The memory of each level above 0 once `stages` have been read, by the rule of stages taken literally.
fn learn_literally(top: &Level, level_0: &Level, levels: usize, stages: &[String]) -> Vec<Vec<Vector>> {
    let first = table(level_0, "memory");
    let mut sums = vec![vec![vec![0.0; first[0].len()]; first.len()]; levels];
    // Each level's environment and memory vectors, as they stand.
    let present = |sums: &[Vec<Vector>]| {
        let mut below = first.clone();
        let stand = |sums: &Vec<Vector>| {
            let environments: Vec<Vector> =
                below.iter().map(|row| environment(top.header.basis.group(), row)).collect();
            below.clone_from(&environments);
            below.iter_mut().zip(sums).for_each(|(memory, sum)| add(memory, 1.0, sum));
            (environments, below.clone())
        };
        sums.iter().map(stand).collect::<Vec<_>>()
    };
    for stage in stages {
        let at_start = present(&sums);
        for (sums, (environments, _)) in sums.iter_mut().zip(at_start) {
            let lesson = Lesson::new(top, stage, environments, 0.0);
            for (word, sum) in sums.iter_mut().enumerate() {
                add(sum, 1.0, &lesson.order(word, Ngrams::runs(2, 2, 5)));
            }
        }
    }
    present(&sums).into_iter().map(|(_, memory)| memory).collect()
}

#[track_caller]
fn assert_literal(scratch: &Scratch, run: &str, stages: &[String]) {
    let expected = learn_literally(&level(scratch, run, 3), &level(scratch, run, 0), 3, stages);
    for (number, expected) in (1..).zip(expected) {
        for (found, expected) in table(&level(scratch, run, number), "memory").iter().zip(&expected) {
            assert_close(found, expected, &format!("level {number} of {run}"));
        }
    }
}

/// The text of each stage of a run that has read the start of `lines`.
fn stages(scratch: &Scratch, run: &str, lines: &str) -> Vec<String> {
    let ends = level(scratch, run, 1).header.settings.stages.clone().unwrap();
    let mut lines = lines.lines();
    let mut read = 0;
    let stage = |end: &str| {
        let mut text = String::new();
        while read < end.parse().unwrap() {
            let line = lines.next().unwrap();
            read += line.split(' ').count();
            text += &format!("{line}\n");
        }
        assert_eq!(read.to_string(), end, "a stage is whole sentences");
        text
    };
    ends.split(' ').map(stage).collect()
}

#[test]
fn online_training_and_its_snapshots_follow_the_rule_of_stages() {
    let scratch = texts();
    let lines = std::fs::read_to_string(scratch.path("a.txt")).unwrap();
    train(&scratch, "a.txt -o run --dim 45 --window 2 --levels 3 --online --snapshots 100,0.25k");
    assert!(stages(&scratch, "run", &lines).len() >= 7);
    for run in ["run", "run/at-100", "run/at-250"] {
        assert_literal(&scratch, run, &stages(&scratch, run, &lines));
    }
    let read = scratch.json("info run/at-250/level-2.h5")["tokens"].as_u64().unwrap();
    assert!((250..262).contains(&read), "{read}");
    train(&scratch, "a.txt -o batch --dim 45 --window 2 --levels 1");
    assert_alike(&level(&scratch, "run", 1), &level(&scratch, "batch", 1));

    let log = train(&scratch, "b.txt -o more --continue run/at-250");
    assert_mentions(&log, &["follow the rule of stages"]);
    let mut all = stages(&scratch, "run/at-250", &lines);
    all.push(std::fs::read_to_string(scratch.path("b.txt")).unwrap());
    assert_literal(&scratch, "more", &all);
}

#[test]
fn a_stacked_run_is_continued_on_what_it_stood_on() {
    let scratch = texts();
    // Of the words that join with b.txt, the base has some and lacks others.
    train(&scratch, "a.txt c.txt -o base --dim 64 --levels 1");
    train(&scratch, "a.txt -o first --from base/level-1.h5");
    train(&scratch, "a.txt b.txt -o joint --from base/level-1.h5");
    assert_mentions(&scratch.fail("train b.txt -o more --continue first"), &["name that file with --from"]);
    assert_mentions(&scratch.fail("train b.txt -o more --continue first --from base/level-0.h5"), &["other vectors"]);
    assert_mentions(&train(&scratch, "b.txt -o more --continue first --from base/level-1.h5"), &["have no vector"]);
    assert_alike(&level(&scratch, "more", 2), &level(&scratch, "joint", 2));
    assert_mentions(&train(&scratch, "b.txt -o less --continue more --forget"), &["words leave the vocabulary"]);
    assert_alike(&level(&scratch, "less", 2), &level(&scratch, "first", 2));
}

#[test]
fn a_text_is_not_forgotten_in_other_sentences_than_it_was_learned_in() {
    for model in MODELS {
        let scratch = texts();
        train(&scratch, &format!("a.txt b.txt -o run {model}"));
        let lines = std::fs::read_to_string(scratch.path("b.txt")).unwrap();
        scratch.write("joined.txt", lines.replace('\n', " "));
        let refusal = scratch.fail("train joined.txt -o less --continue run --forget --sentences lines");
        assert_mentions(&refusal, &["with other neighbours"]);
        assert!(!scratch.path("less/level-1.h5").exists(), "{model}");
    }
}

#[test]
fn a_corpus_is_forgotten_with_its_own_words_though_it_fits_in_a_larger_one() {
    let scratch = texts();
    scratch.write("small.txt", "w1 zebra w2 once\nw2 zebra w1\n");
    scratch.run("prepare small.txt -o small.corpus --sentences lines --min-count 2");
    scratch.run("prepare a.txt -o large.corpus --sentences lines --max-words 20");
    scratch.run("train small.corpus -o first --dim 64 --levels 1");
    scratch.run("train large.corpus -o more --continue first");
    scratch.run("train small.corpus -o less --continue more --forget");
    scratch.run("train large.corpus -o expected --dim 64 --levels 1");
    assert_alike(&level(&scratch, "less", 1), &level(&scratch, "expected", 1));
}

#[test]
fn a_batch_run_of_a_short_text_does_not_pass_for_an_online_one() {
    let scratch = Scratch::new();
    scratch.write("short.txt", "eagles soar over trees\nbirds fly above forest\n");
    scratch.run("train short.txt -o run --dim 32");
    assert_mentions(&scratch.fail("train short.txt -o run --dim 32 --online"), &["--online", "is different"]);
}

#[test]
fn a_snapshot_that_is_missing_is_made_again() {
    let scratch = texts();
    let command = "a.txt -o run --dim 32 --levels 2 --online --snapshots 100";
    train(&scratch, command);
    let digest = level(&scratch, "run/at-100", 2).memory_digest().to_owned();
    assert_mentions(&train(&scratch, command), &["level 2: finished before"]);
    std::fs::remove_dir_all(scratch.path("run/at-100")).unwrap();
    train(&scratch, command);
    assert_eq!(level(&scratch, "run/at-100", 2).memory_digest(), digest);
}

#[test]
fn overwriting_spares_what_is_only_named_like_a_snapshot_or_an_evaluation() {
    let scratch = texts();
    train(&scratch, "a.txt -o run --dim 32 --model beagle --stop-top 30 --snapshots 10");
    train(&scratch, "b.txt -o run/at-50 --dim 32 --levels 1");
    scratch.write("run/eval/level-1.notes.json", "{}");
    assert_eq!(Run::open(scratch.path("run")).unwrap().with_snapshots().unwrap().len(), 2);
    train(&scratch, "c.txt -o run --dim 32 --levels 1 --overwrite");
    assert!(!scratch.path("run/at-10").exists());
    assert!(scratch.path("run/at-50/level-1.h5").exists());
    assert!(scratch.path("run/eval/level-1.notes.json").exists());
}

#[test]
fn exemplars_are_not_drawn_from_the_text_that_was_added_or_forgotten() {
    let scratch = texts();
    train(&scratch, "a.txt b.txt -o run --dim 32 --levels 1");
    train(&scratch, "b.txt -o less --continue run --forget");
    let output = scratch.command("eval all less --only sentence").output().unwrap();
    assert_mentions(&stderr(&output), &["name the corpus of exemplars in --corpus"]);
}
