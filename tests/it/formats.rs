//! Files of format version 1, kept as they were written, open whole. A newer format is refused by name.

use hololex::archive::{Checkpoint, Level};

use crate::support::{Scratch, assert_mentions, project};

fn stored() -> Scratch {
    let scratch = Scratch::new();
    for entry in std::fs::read_dir(project("tests/format-1")).unwrap().map(Result::unwrap) {
        scratch.write(entry.file_name().to_str().unwrap(), std::fs::read(entry.path()).unwrap());
    }
    scratch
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
fn the_space_answers_a_search() {
    let scratch = stored();
    assert_mentions(&scratch.run("utterances info space.h5"), &["8 utterances", "verified"]);
    assert_mentions(&scratch.run("utterances search space.h5 --feature role:agent=fish"), &["1b"]);
}

#[test]
fn a_newer_format_is_refused_by_name() {
    let scratch = stored();
    scratch.python(
        "import h5py
for name in ('level-1.h5', 'checkpoint-1.h5', 'space.h5'):
    with h5py.File(name, 'r+') as f: f.attrs['format_version'] = 2",
    );
    let mut corpus = std::fs::read(scratch.path("table-1.corpus")).unwrap();
    corpus[8] = 2;
    scratch.write("table-1.corpus", corpus);
    for (command, file) in [
        ("info", "table-1.corpus"),
        ("info", "level-1.h5"),
        ("info", "checkpoint-1.h5"),
        ("utterances info", "space.h5"),
    ] {
        assert_mentions(&scratch.fail(&format!("{command} {file}")), &[file, "format version 2"]);
    }
}
