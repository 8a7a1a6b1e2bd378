//! `hololex info`, on whole files and damaged ones.

use serde_json::json;

use super::{flip, prepared, text, truncate};
use crate::support::{Scratch, assert_mentions};

fn trained() -> Scratch {
    let scratch = prepared(&text(1, 40, &[10; 50]));
    scratch.run("train a.txt --sentences lines -o run --levels 3 --dim 256");
    scratch
}

#[test]
fn it_describes_a_corpus_a_level_and_a_run() {
    let scratch = trained();
    let (corpus, level, run) =
        (scratch.json("info a.corpus"), scratch.json("info run/level-2.h5"), scratch.json("info run"));
    assert_eq!(json!([corpus["kind"], corpus["sentences"], corpus["tokens"]]), json!(["corpus", 50, 500]));
    assert_eq!(json!([level["kind"], level["level"], level["dim"], level["tokens"]]), json!(["level", 2, 256, 500]));
    assert_eq!([&level["corpus_digest"], &level["words"]], [&corpus["digest"], &corpus["words"]]);
    assert_eq!(run["files"][2], level);
    assert_mentions(&scratch.run("info run"), &["hhm", "run/level-3.h5", "checksums verified"]);
}

#[test]
fn a_change_to_any_dataset_is_found() {
    let scratch = prepared("eagles soar over trees\n");
    scratch.run("train a.corpus -o run --model beagle --dim 64");
    let offsets = scratch.python(
        "import h5py\n\
         def show(name, item):\n    if getattr(item, 'chunks', None): print(item.id.get_chunk_info(0).byte_offset)\n\
         h5py.File('run/level-1.h5').visititems(show)",
    );
    let bytes = std::fs::read(scratch.path("run/level-1.h5")).unwrap();
    let word = memchr::memmem::find_iter(&bytes, b"eagles");
    let offsets: Vec<usize> = offsets.lines().map(|offset| offset.parse().unwrap()).chain(word).collect();
    assert!(offsets.len() >= 9, "four tables, the counts, the placeholder, two permutations and the words");
    for offset in offsets {
        scratch.write("bad.h5", &bytes);
        flip(&scratch, "bad.h5", |_| offset);
        assert_mentions(&scratch.fail("info bad.h5"), &["bad.h5"]);
    }
}

#[test]
fn files_that_are_cut_edited_or_foreign_are_named() {
    let scratch = trained();
    truncate(&scratch, "run/level-1.h5", "short.h5");
    truncate(&scratch, "a.corpus", "short.corpus");
    flip(&scratch, "a.corpus", |size| size / 2);
    scratch.write("empty.h5", "");
    scratch.write("folder/notes.txt", "");
    scratch.python(
        "import h5py\nh5py.File('foreign.h5', 'w').close()\n\
         with h5py.File('run/level-1.h5', 'r+') as f: f['memory'][0, 0] += 1\n\
         with h5py.File('run/level-2.h5', 'r+') as f: f['environment'][0, 0] = float('inf')\n\
         with h5py.File('run/level-3.h5', 'r+') as f: f.attrs['format_version'] = 99",
    );
    for (path, cause) in [
        ("short.h5", "incomplete"),
        ("short.corpus", "truncated"),
        ("a.corpus", "corrupted"),
        ("empty.h5", "not a"),
        ("a.txt", "not a"),
        ("foreign.h5", "not a"),
        ("missing.h5", "No such file"),
        ("folder", "no levels"),
        ("run/level-1.h5", "changed after it was written"),
        ("run/level-2.h5", "not finite"),
        ("run/level-3.h5", "version 99"),
    ] {
        assert_mentions(&scratch.fail(&format!("info {path}")), &[path, cause]);
    }
    assert_mentions(&scratch.fail("info run"), &["level-1.h5", "level-2.h5", "level-3.h5"]);
}

#[test]
fn a_run_whose_files_do_not_belong_together_is_refused() {
    let scratch = trained();
    scratch.run("train a.corpus -o other --levels 3 --dim 256 --seed 1");
    for (from, cause) in [("other/level-3.h5", "not built on the level below"), ("run/level-2.h5", "holds level 2")] {
        std::fs::copy(scratch.path(from), scratch.path("run/level-3.h5")).unwrap();
        assert_mentions(&scratch.fail("info run"), &["run/level-3.h5", cause]);
    }
    flip(&scratch, "run/text.corpus", |size| size / 2);
    assert_mentions(&scratch.fail("info run"), &["run/text.corpus", "corrupted"]);
}
