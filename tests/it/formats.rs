//! Files of each format version, kept as they were written, open whole. A newer format is refused by name.

use hololex::archive::{Checkpoint, Level};
use serde_json::Value;

use crate::support::{Scratch, assert_mentions, project, stderr};

/// A copy of the samples of version 1, with those of version 2 in `format-2/`.
fn stored() -> Scratch {
    let scratch = Scratch::new();
    for (folder, root) in [("tests/format-1", "tests/format-1"), ("tests/format-2", "tests")] {
        for entry in walkdir::WalkDir::new(project(folder)).into_iter().map(Result::unwrap) {
            if entry.file_type().is_file() {
                let name = entry.path().strip_prefix(project(root)).unwrap();
                scratch.write(name.to_str().unwrap(), std::fs::read(entry.path()).unwrap());
            }
        }
    }
    scratch
}

#[track_caller]
fn assert_near(found: &Value, expected: f64) {
    assert!((found.as_f64().unwrap() - expected).abs() < 1e-4, "{found} is not {expected}");
}

#[test]
fn the_corpus_holds_its_sentences() {
    let scratch = stored();
    let sentences = std::fs::read_to_string(project("scripts/sample/table-1.txt")).unwrap();
    assert_eq!(scratch.run("dump table-1.corpus"), sentences);
    assert_mentions(&scratch.run("info table-1.corpus"), &["verified"]);
}

#[test]
fn the_level_holds_what_training_gives_today() {
    let scratch = stored();
    scratch.run("train table-1.corpus -o run --dim 16 --levels 1");
    let [old, new] = ["level-1.h5", "run/level-1.h5"].map(|name| Level::open(scratch.path(name)).unwrap());
    assert_eq!(old.header.vocabulary.words(), new.header.vocabulary.words());
    assert_eq!(old.header.basis, new.header.basis);
    let (old, new) = (old.memory().unwrap(), new.memory().unwrap());
    // FFTW's last bits depend on the processor.
    assert!(old.values().iter().zip(new.values()).all(|(old, new)| (old - new).abs() < 1e-4));
    scratch.run("train table-1.corpus -o more --from level-1.h5");
}

#[test]
fn the_checkpoint_holds_part_of_a_level() {
    let scratch = stored();
    let path = scratch.path("checkpoint-1.h5");
    let checkpoint = Checkpoint::open(&path).unwrap();
    checkpoint.verify().unwrap();
    let done = checkpoint.done().unwrap();
    assert!(checkpoint.stamp.level.0 == 1 && done.contains(&0) && done.contains(&1));
}

#[test]
fn the_interrupted_run_resumes_to_the_bits_that_its_own_version_gives() {
    let scratch = stored();
    let sentences = std::fs::read_to_string(project("scripts/sample/table-1.txt")).unwrap();
    scratch.write("text.txt", sentences.repeat(2000));
    scratch.run("prepare text.txt -o text.corpus");
    let resumed = scratch.command("train text.corpus -o interrupted --dim 256 --levels 1").output().unwrap();
    assert_mentions(&stderr(&resumed), &["resuming from a checkpoint"]);
    let level = Level::open(scratch.path("interrupted/level-1.h5")).unwrap();
    assert_eq!(level.memory_digest(), "2333218206d322c1d1a64c6af5f40435");
}

#[test]
fn the_space_answers_a_search() {
    let scratch = stored();
    assert_mentions(&scratch.run("utterances info space.h5"), &["8 utterances", "verified"]);
    assert_mentions(&scratch.run("utterances search space.h5 --feature role:agent=fish"), &["1b"]);
}

#[test]
fn the_levels_with_later_settings_keep_them_and_their_cosines() {
    let scratch = stored();
    for (level, settings, cosine) in [
        ("format-2/boundaries/level-1.h5", ["boundaries", "max_n"], 0.3104),
        ("0.2/online/level-2.h5", ["context_centred", "stages"], -0.5994),
        ("0.2/fading/level-1.h5", ["distance_weight", "nonzeros"], -0.2582),
        ("0.2/reduced.h5", ["reduced", "rooted"], -0.4229),
        ("format-2/trigrams.h5", ["boundaries", "sources"], 0.5156),
    ] {
        assert_mentions(&scratch.run(&format!("info {level}")), &[settings[0], settings[1], "verified"]);
        assert_near(&scratch.json(&format!("cosine {level} eagles birds"))[0]["cosine"], cosine);
    }
    assert_eq!(Level::open(scratch.path("format-2/trigrams.h5")).unwrap().table("trigrams").unwrap().len(), 21);
}

#[test]
fn the_level_with_boundaries_scores_a_sentence() {
    let scratch = stored();
    scratch.write("sentences.txt", "eagles soar over trees\n");
    let scored = scratch.json("score format-2/boundaries/level-1.h5 --file sentences.txt");
    assert_near(&scored[0]["words"][0]["cosine"], 0.8918);
}

#[test]
fn the_continued_run_forgets_what_was_added() {
    let scratch = stored();
    assert_mentions(&scratch.run("info format-2/continued/level-1.h5"), &["table-1.txt (36 tokens)", "(5 tokens)"]);
    assert_eq!(scratch.json("info format-2/continued/text.corpus")["language"], "en");
    scratch.run("train format-2/continued/text.corpus -o forgotten --continue format-2/continued --forget");

    scratch.write("table-1.txt", std::fs::read(project("scripts/sample/table-1.txt")).unwrap());
    scratch.run("train table-1.txt -o first --dim 16 --levels 1 --min-count 2 --frequency-weight 0.5");
    let cosine = |run: &str| scratch.json(&format!("cosine {run} fly soar"))[0]["cosine"].as_f64().unwrap();
    assert!((cosine("forgotten") - cosine("first")).abs() < 1e-4);
    assert!((cosine("format-2/continued") - cosine("first")).abs() > 1e-2);
}

#[test]
fn the_space_of_passages_counts_repeats_and_keeps_its_facts() {
    let scratch = stored();
    assert_mentions(&scratch.run("utterances info format-2/space.h5"), &["3 utterances", "verified"]);
    scratch.write("query.txt", "Fish swim and swim.\n");
    let best = |options: &str| {
        scratch.json(&format!("utterances search format-2/space.h5 --file query.txt {options}"))[0]["hits"][0].clone()
    };
    assert_near(&best("")["cosine"], 1.0);
    assert_eq!(best("--feature fact:label=air")["id"], "a");
}

#[test]
fn the_saved_results_of_later_evaluations_are_reported() {
    let scratch = stored();
    let report = scratch.json("report format-2/boundaries");
    let scores = report["scores"].as_array().unwrap();
    let found: Vec<_> = scores.iter().map(|score| (score["evaluation"].as_str(), score["value"].as_f64())).collect();
    let expected = [("resonance", 1.0), ("minimal-pairs", 1.0), ("choice", 0.5)];
    assert_eq!(found, expected.map(|(name, value)| (Some(name), Some(value))));
}

#[test]
fn only_what_a_reader_of_version_1_would_misread_has_version_2() {
    let scratch = Scratch::new();
    scratch.write("text.txt", "Eagles soar over trees. Birds fly.");
    let train = "train text.txt --dim 16 --levels 1";
    for (name, command) in [
        ("plain", train),
        ("edges", &format!("{train} --boundaries")),
        ("english", &format!("{train} --language en")),
        ("sentences.h5", "utterances index text.txt"),
        ("documents.h5", "utterances index text.txt --unit document"),
    ] {
        scratch.run(&format!("{command} -o {name}"));
    }
    let versions = scratch.python(
        "import h5py
for name in 'plain/level-1 edges/level-1 english/level-1 sentences documents'.split():
    print(h5py.File(name + '.h5').attrs['format_version'], end=' ')",
    );
    assert_eq!(versions.trim(), "1 2 2 1 2");
    let of_corpus = |run| std::fs::read(scratch.path(&format!("{run}/text.corpus"))).unwrap()[8];
    assert_eq!(["plain", "english"].map(of_corpus), [1, 2]);
}

#[test]
fn a_newer_format_is_refused_by_name() {
    let scratch = stored();
    scratch.python(
        "import h5py
for name in ('level-1.h5', 'checkpoint-1.h5', 'space.h5'):
    with h5py.File(name, 'r+') as f: f.attrs['format_version'] = 3",
    );
    let mut corpus = std::fs::read(scratch.path("table-1.corpus")).unwrap();
    corpus[8] = 3;
    scratch.write("table-1.corpus", corpus);
    for (command, file) in [
        ("info", "table-1.corpus"),
        ("info", "level-1.h5"),
        ("info", "checkpoint-1.h5"),
        ("utterances info", "space.h5"),
    ] {
        assert_mentions(&scratch.fail(&format!("{command} {file}")), &[file, "format version 3"]);
    }
}
