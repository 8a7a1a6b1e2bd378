//! Dense vectors and word classes from a level.

use hololex::algebra::{Dim, Matrix, random, vector};
use hololex::archive::{Header, Level, Settings};
use hololex::corpus::Vocabulary;
use hololex::model::Model;
use hololex::text::Rules;

use super::{column, held};
use crate::support::{Scratch, assert_mentions};

const KINDS: [[&str; 3]; 4] =
    [["the", "a", "this"], ["cat", "dog", "pup"], ["ran", "sat", "hid"], ["red", "big", "old"]];

/// A folder with some text, and a level in which the words of a kind are alike.
fn folder() -> Scratch {
    let (scratch, dim, words) = (Scratch::new(), Dim::new(256).unwrap(), KINDS.as_flattened());
    let memory = Matrix::from_fn(12, 256, |row, out| {
        let mut own = vec![0.0; 256];
        random::word_vector(0, words[row], &mut own);
        random::word_vector(1, KINDS[row / 3][0], out);
        vector::add(out, 0.3, &own);
    });
    let vocabulary = Vocabulary::new(words.iter().map(|&word| word.into()).collect(), (1..=12).rev().collect());
    let header = Header::new(Settings::new(Model::Imported, dim, 0, Rules::default()), vocabulary);
    Level::new(header, memory.clone()).unwrap().save(scratch.path("level.h5")).unwrap();
    scratch.write("in.txt", "the cat ran\nthis dog hid\nbig old zebra\nred\ndog\n");
    scratch
}

#[test]
fn clustered_classes_make_triples_of_plain_text() {
    let scratch = folder();
    scratch.run("utterances index in.txt -o s.h5 --overwrite --sentences lines --word-classes level.h5 --clusters 4");
    let clause = "triple:[the]-[cat]-[ran]";
    assert_eq!(held(&scratch, &["triple"]), [clause, clause, "triple:[red]-[red]-[?]", "", ""]);
    scratch.write("new.txt", "a pup sat");
    assert_eq!(scratch.json("utterances search s.h5 --file new.txt --families triples")[0]["features"][0], clause);
}

#[test]
fn dense_vectors_find_a_word_that_the_space_never_saw() {
    let scratch = folder();
    scratch.run("utterances index in.txt -o s.h5 --overwrite --sentences lines --dense level.h5");
    assert_eq!(held(&scratch, &["dense"])[2], "dense:big dense:old");
    let hits = &scratch.json("utterances search s.h5 --text pup")[0]["hits"];
    assert_eq!(column(hits, "text")[0], "dog");
    scratch.run("utterances export s.h5 -o x.npy");
    let cosine = scratch
        .python("import numpy as n; x = n.load('x.npy'); print(x[0] @ x[1] / n.prod(n.linalg.norm(x[:2], axis=1)))");
    let found = scratch.json("utterances search s.h5 --row 0")[0]["hits"][0]["cosine"].as_f64().unwrap();
    // The two share no word, and chance overlap has a standard deviation of 0.022.
    assert!(found > 5.0 * 0.022 && (found - cosine.trim().parse::<f64>().unwrap()).abs() < 1e-5, "{found} {cosine}");
    assert_mentions(
        &scratch.fail("utterances index in.txt -o s.h5 --overwrite --dense level.h5 --dim 100"),
        &["level.h5", "--dim 256"],
    );
}

#[test]
fn a_search_by_meaning_finds_the_passage_that_shares_no_word_with_it() {
    let scratch = folder();
    scratch.write("book.txt", "It is big. It is old.\n\nOur dog sat. Our cat hid.\n\nThis one.\n");
    scratch.run("utterances index book.txt -o s.h5 --meaning level.h5 --sentences prose");
    assert_eq!(held(&scratch, &[""])[2], "dense:this");
    for (query, id) in [("red", "book.txt:1"), ("pup,ran", "book.txt:3"), ("the", "book.txt:5")] {
        let hit = &scratch.json(&format!("utterances search s.h5 --text {query}"))[0]["hits"][0];
        assert_eq!((&hit["id"], &hit["shared"]), (&id.into(), &serde_json::json!([])), "{query}");
    }
}
