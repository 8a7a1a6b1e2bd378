//! Combined levels beside NumPy, word forms, and the recipes that use both.

use hololex::algebra::{Dim, Permutation, spelling, vector};
use hololex::archive::Level;

use crate::query::levels::{numbered_words, random_level};
use crate::support::{HOLOLEX, Scratch, assert_mentions, project, succeed};

const TEXT: &str = "we walked home\nthey talked home\nwe walk fast\nthey talk fast\na dog barked\nthe cat sleeps\n";

fn trained(options: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("a.txt", TEXT);
    scratch.run(&format!("train a.txt --sentences lines -o run --dim 256 --levels 2 {options}"));
    scratch
}

fn digest(scratch: &Scratch, name: &str) -> String {
    Level::open(scratch.path(name)).unwrap().memory_digest().into()
}

#[test]
fn combining_follows_its_definition() {
    // More words than one block holds, and fewer words than dimensions.
    for (words, dim) in [(5000, 48), (20, 70)] {
        let scratch = Scratch::new();
        let mut all = numbered_words(words);
        all.extend([("<unk>".into(), 1), ("never".into(), 0)]);
        random_level(&scratch.path("a.h5"), 1, dim, &all);
        random_level(&scratch.path("b.h5"), 2, dim, &all[3..]);
        for (name, options) in
            [("sum", ""), ("centred", "--centre"), ("0.25", "--whiten 0.25"), ("0.5", "--whiten 0.5")]
        {
            scratch.run(&format!("combine a.h5 b.h5 --weights 2,3 -o {name}.h5 {options}"));
        }
        let permutation = Permutation::new(0, "combined 1", Dim::new(dim).unwrap());
        scratch.python(&format!(
            "import h5py, numpy as np
load = lambda name: h5py.File(name + '.h5')['memory'][:].astype(float)
unit = lambda x: x / np.linalg.norm(x, axis=1, keepdims=True)
m = 2 * unit(load('a'))[:-1]
m[3:] += 3 * unit(load('b'))[:-1, {:?}]
m = unit(m)
centred = m - m[:-1].mean(0)
variance, directions = np.linalg.eigh(centred[:-1].T @ centred[:-1])
kept = variance > 1e-9 * variance[-1]
whitened = lambda p: centred @ directions[:, kept] * (variance[-1] / variance[kept]) ** p @ directions[:, kept].T
for name, expected in [('sum', m), ('centred', centred), ('0.25', whitened(0.25)), ('0.5', whitened(0.5))]:
    found = load(name)
    assert (np.linalg.norm(found[:-1] - expected, axis=1) < 1e-3 * np.linalg.norm(expected, axis=1)).all(), name
    assert not found[-1].any(), name",
            permutation.indices()
        ));
        succeed(
            scratch
                .command("combine a.h5 b.h5 --weights 2,3 -o again.h5 --whiten 0.5 --threads 3")
                .env("HOLOLEX_SIMD", "none"),
        );
        assert_eq!(digest(&scratch, "again.h5"), digest(&scratch, "0.5.h5"));
    }
}

#[test]
fn reducing_follows_its_definition() {
    // More words than give the directions, with counts on both sides of the cap, and the commonest last.
    let scratch = Scratch::new();
    let mut words: Vec<_> = numbered_words(21_000).into_iter().rev().collect();
    words.extend([("<unk>".into(), 50_000), ("never".into(), 0)]);
    random_level(&scratch.path("a.h5"), 1, 9, &words);
    random_level(&scratch.path("b.h5"), 2, 5, &words[3..]);
    scratch.run("combine a.h5 b.h5 --weights 2,3 -o c.h5 --root --reduce 7 --whiten 0.25");
    scratch.python(
        "import h5py, numpy as np
load = lambda name: h5py.File(name + '.h5')['memory'][:].astype(float)
unit = lambda x: x / np.linalg.norm(x, axis=1, keepdims=True)
a, b = (unit(np.sign(x) * np.abs(x) ** 0.5) for x in (load('a'), load('b')))
m = unit(np.hstack([2 * a, np.vstack([np.zeros((3, 5)), 3 * b])]))[:-1]
weights = np.r_[np.zeros(1000), np.minimum(np.arange(1001, 21001), 3000) ** 0.5, 0]
m -= np.average(m, axis=0, weights=weights)
variance, directions = np.linalg.eigh(m.T * weights @ m)
expected = (m @ directions * (variance[-1] / variance) ** 0.25)[:, :-8:-1]
found = load('c')
assert np.allclose(found[:-1], expected * np.sign((found[:-1] * expected).sum(0)), atol=1e-4)
assert not found[-1].any()",
    );
    let again = "combine a.h5 b.h5 --weights 2,3 -o again.h5 --root --reduce 7 --whiten 0.25 --threads 3";
    succeed(scratch.command(again).env("HOLOLEX_SIMD", "none"));
    assert_eq!(digest(&scratch, "again.h5"), digest(&scratch, "c.h5"));
}

#[test]
fn a_reduced_level_keeps_its_neighbours_and_takes_further_levels() {
    let scratch = trained("");
    // There are fewer words than that, so the last directions are empty.
    scratch.run("combine run/level-1.h5 -o c.h5 --reduce 32");
    assert_mentions(&scratch.run("info c.h5"), &["reduced", "verified"]);
    assert_mentions(&scratch.run("similar c.h5 walk --top 2"), &["talk ", "walked"]);
    assert_mentions(&scratch.fail("after c.h5 cat"), &["reduced vectors hold no order", "--from"]);
    scratch.run("train run/text.corpus -o more --from c.h5");
    assert_eq!(Level::open(scratch.path("more/level-2.h5")).unwrap().header.settings.dim.get(), 32);
}

#[test]
fn a_combined_level_serves_every_query_and_takes_further_levels() {
    let scratch = trained("");
    scratch.run("combine run/level-1.h5 run/level-2.h5 -o c.h5 --whiten 0.1");
    assert_mentions(&scratch.run("info c.h5"), &["combined", "verified"]);
    // Each of these shares one neighbour with it.
    assert_mentions(&scratch.run("similar c.h5 walk --top 2"), &["talk ", "walked"]);
    assert_eq!(scratch.json("after c.h5 cat")[0]["words"][0]["word"], "sleeps");
    let cloze = |level| succeed(scratch.command("cloze").args([level, "a _ barked"]));
    assert_eq!(cloze("c.h5"), cloze("run/level-1.h5"));
    scratch.write("tags.tsv", "walk\tVB\ntalk\tVB\nwalked\tVBD\ntalked\tVBD\n");
    assert_eq!(scratch.json("eval pos c.h5 --tags tags.tsv --min-count 1")["accuracy"], 1.0);
    scratch.run("train run/text.corpus -o more --from c.h5");
    let above = Level::open(scratch.path("more/level-3.h5")).unwrap();
    assert_eq!(above.header.settings.below_digest, digest(&scratch, "c.h5"));
}

#[test]
fn levels_that_cannot_be_combined_are_refused() {
    let scratch = trained("");
    random_level(&scratch.path("small.h5"), 1, 16, &numbered_words(3));
    random_level(&scratch.path("other.h5"), 1, 256, &numbered_words(3));
    for (arguments, cause) in [
        ("small.h5 -o c.h5", "its dimension is 16"),
        ("other.h5 -o c.h5", "none of the words"),
        ("-o c.h5 --weights 1,2", "2 numbers for 1 levels"),
        ("-o c.h5 --weights NaN", "above 0"),
        ("-o c.h5 --whiten 0.6", "from 0 to 0.5"),
        ("-o c.h5 --reduce 1", "--reduce must be from 2"),
        ("-o c.h5 --reduce 257", "the 256 dimensions"),
        ("-o run/level-1.h5 --overwrite", "this is an input"),
        ("-o other.h5", "--overwrite"),
    ] {
        assert_mentions(&scratch.fail(&format!("combine run/level-1.h5 {arguments}")), &[cause]);
    }
    assert!(!scratch.path("c.h5").exists());
}

#[test]
fn words_start_out_as_alike_as_their_spellings() {
    let cosine = |share, words: [&str; 2]| {
        let [a, b] = words.map(|word| {
            let mut vector = vec![0.0; 20_000];
            spelling::word_vector(3, word, share, &mut vector);
            vector
        });
        vector::cosine(&a, &b)
    };
    // `<walk>` has 12 n-grams and `<walked>` 18. They share the 9 of `<walk`.
    for share in [0.0, 0.5, 1.0] {
        assert!((cosine(share, ["walk", "walked"]) - share * 9.0 / (12.0f64 * 18.0).sqrt()).abs() < 0.03);
        assert!(cosine(share, ["walk", "ёж"]).abs() < 0.03);
    }
}

#[test]
fn an_unseen_word_gets_a_vector_on_request() {
    let scratch = trained("--spelling 0.9");
    assert_mentions(&scratch.fail("similar run/level-0.h5 stalked"), &["not in the vocabulary"]);
    assert_mentions(&scratch.fail("similar run/level-1.h5 ёж --unseen"), &["not in the vocabulary"]);
    for level in [0, 1] {
        let nearest = scratch.json(&format!("similar run/level-{level}.h5 Stalked --unseen"));
        assert_eq!(nearest[0]["words"][0]["word"], "talked");
    }
    // At level 0 it is the vector that the word has in a run that knows it.
    scratch.write("b.txt", "stalked walked");
    scratch.run("train b.txt -o knows --dim 256 --levels 1 --spelling 0.9");
    let matrix = |run| scratch.run(&format!("matrix {run}/level-0.h5 stalked walked --unseen"));
    assert_eq!(matrix("run"), matrix("knows"));
}

#[test]
fn the_recipes_run_and_follow_the_seed() {
    let scratch = trained("");
    for recipe in ["grammar", "meaning", "order"] {
        let [first, second] = ["0", "1"].map(|seed| {
            let out = format!("my {recipe} {seed}.h5");
            let mut script = scratch.program(project(&format!("scripts/recipe-{recipe}.sh")));
            succeed(script.env("HOLOLEX", HOLOLEX).args(["run/text.corpus", &out, "--seed", seed, "--dim", "256"]));
            assert!(!scratch.path(&format!("{out}.work")).exists());
            digest(&scratch, &out)
        });
        assert_ne!(first, second);
    }
}
