//! Files of vectors that hold more than vectors, or less than words.

use hololex::archive::Level;

use super::with_cases;
use crate::exchange::{contents, imported};
use crate::query::levels::{numbered_words, random_level};
use crate::support::{assert_mentions, stderr};

#[test]
fn only_dimensions_become_dimensions() {
    let scratch = with_cases();
    let expected = (vec!["king".into(), "queen".into()], vec![0.1, 0.2, 0.2, 0.1]);
    assert_mentions(&scratch.fail("import import-count.csv -o l.h5"), &["count, d1, d2", "--columns"]);
    scratch.write("noted.tsv", "1\tking\t0.1\t0.2\tmale\n2\tqueen\t0.2\t0.1\n");
    for file in [
        "import-pandas.csv",
        "import-count.csv --columns word,d1",
        "import-count.csv --columns 1,3,4",
        "noted.tsv --columns 2,3,4",
    ] {
        assert_eq!(imported(&scratch, file), expected, "{file}");
    }
}

#[test]
fn a_short_last_value_is_not_taken_for_truncation() {
    let scratch = with_cases();
    scratch.write("v", "a 0.123 0.456 0.789\nb 0.123 0.456 0.7");
    assert_eq!(imported(&scratch, "v").1[5], 0.7);
}

#[test]
fn a_long_word_comes_back_from_the_binary_format() {
    let scratch = with_cases();
    scratch.run("import long-word.csv -o l.h5");
    scratch.run("export l.h5 -o v.bin");
    assert_eq!(imported(&scratch, "v.bin"), contents(&scratch, "l.h5"));
    assert!(contents(&scratch, "l.h5").0[1].len() > 4000);
}

#[test]
fn words_that_are_not_utf8_are_refused_or_skipped_and_counted() {
    let scratch = with_cases();
    for (file, words, values) in
        [("cut-word.bin", "cat dog", &[1.0, 2.0, 3.0, 1.0][..]), ("bad-byte.vec", "cat", &[1.0, 2.0])]
    {
        assert_mentions(&scratch.fail(&format!("import {file} -o {file}.h5")), &["not UTF-8", "--skip-invalid"]);
        let output = scratch.command(&format!("import {file} -o {file}.h5 --skip-invalid")).output().unwrap();
        assert_mentions(&stderr(&output), &["1 words are not UTF-8"]);
        let found = contents(&scratch, &format!("{file}.h5"));
        assert_eq!((found.0.join(" ").as_str(), &found.1[..]), (words, values));
    }
}

#[test]
fn a_fasttext_model_is_named() {
    assert_mentions(&with_cases().fail("import fasttext-head.bin -o l.h5"), &["fastText", ".vec"]);
}

#[test]
fn a_level_that_was_edited_with_h5py_is_imported() {
    let scratch = with_cases();
    let mut memory = random_level(&scratch.path("l.h5"), 1, 4, &numbered_words(3));
    scratch.python("import h5py\nwith h5py.File('l.h5', 'r+') as level: level['memory'][1] = [1, 2, 3, 4]");
    memory.row_mut(1).copy_from_slice(&[1.0, 2.0, 3.0, 4.0]);
    assert_eq!(imported(&scratch, "l.h5").1, memory.values());
    assert_eq!(Level::open(scratch.path("imported.h5")).unwrap().header.vocabulary.counts(), [3, 2, 1]);
    scratch.run("similar imported.h5 w1 --min-count 2");
}
