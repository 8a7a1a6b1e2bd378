//! Files that are refused, and files that are never overwritten.

use super::imported;
use crate::query::levels::{numbered_words, random_level};
use crate::support::{Scratch, assert_mentions};

#[test]
fn a_faulty_text_file_is_refused_with_its_line_and_word() {
    let scratch = Scratch::new();
    let cases: [(&[u8], &[&str]); 17] = [
        (b"", &["empty"]),
        (b"Call me Ishmael.\n", &["not word2vec"]),
        (b"0 5\n", &["no vectors"]),
        (b"3 2\na 1 2\nb 3 4\n", &["line 3", "truncated after \"b\", word 2 of 3"]),
        (b"1 2\na 1 2\nb 3 4\n", &["line 3", "\"b\" is one more"]),
        (b"99999999999 99999999\na 1 2\n", &["dimension"]),
        (b"2 3\na 1 2 3\nb 3 4\n", &["line 3", "\"b\" has 2 values, not 3"]),
        (b"a 1 2\nb 3 4 5\nc 6 7\n", &["line 2", "\"b\" has 3 values, not 2"]),
        (b"a,1,2,3\nb,1,,3\n", &["line 2", "\"b\"", "not a number"]),
        (b"a,NA,NA\nb,1,2\n", &["line 1", "\"NA\""]),
        (b"\"a\nb\",1,2\nc,3,4\n", &["line 1", "0 values"]),
        (b"0.5,1,2\n-1.5,3,4\n", &["column of words"]),
        (b"a,1,2\n,3,4\n", &["line 2", "cannot be a word"]),
        (b"a 1 2\nb nan 4\n", &["line 2", "\"b\"", "finite"]),
        (b"a 1 2\nb 1e60 4\n", &["line 2", "\"b\"", "finite"]),
        (b"a 1 2\nb 1 2\na 3 4\n", &["line 3", "\"a\" has another vector at line 1", "--keep-first"]),
        (b"a 1 2\ncaf\xe9 3 4\n", &["line 2", "UTF-8"]),
    ];
    for (bytes, parts) in cases {
        scratch.write("vectors", bytes);
        let message = scratch.fail("import vectors -o l.h5");
        assert_mentions(&message, &[&["vectors"], parts].concat());
        assert!(!scratch.path("l.h5").exists());
    }
    scratch.write("vectors", "a 1 2\na 3 4\n");
    assert_eq!(imported(&scratch, "vectors --keep-first").1, [1.0, 2.0]);
}

#[test]
fn a_binary_file_that_is_cut_anywhere_or_too_long_is_refused() {
    let scratch = Scratch::new();
    random_level(&scratch.path("l.h5"), 1, 5, &numbered_words(4));
    for file in ["v.bin", "v.npy"] {
        scratch.run(&format!("export l.h5 -o {file}"));
        let whole = std::fs::read(scratch.path(file)).unwrap();
        let import = format!("import {file} -o out.h5");
        for len in (0..whole.len() - 1).step_by(7) {
            scratch.write(file, &whole[..len]);
            assert_mentions(&scratch.fail(&import), &[file]);
        }
        scratch.write(file, &whole[..whole.len() - 6]);
        assert_mentions(&scratch.fail(&import), &["truncated, in the vector of \"w3\""]);
        scratch.write(file, [&whole[..], b"more"].concat());
        assert_mentions(&scratch.fail(&import), &["more data follows"]);
    }
    scratch.write("v.words.txt", "a\nb\nc\n");
    assert_mentions(&scratch.fail("import v.npy -o out.h5"), &["4 rows", "v.words.txt has 3 words"]);
}

#[test]
fn nothing_is_overwritten_by_accident() {
    let scratch = Scratch::new();
    random_level(&scratch.path("l.h5"), 1, 5, &numbered_words(4));
    let list = scratch.write("v.words.txt", "my stimuli\n");
    scratch.run("export l.h5 -o v.txt");
    assert_mentions(&scratch.fail("export l.h5 -o v.npy"), &["v.words.txt", "--overwrite"]);
    assert_mentions(&scratch.fail("import v.txt -o l.h5"), &["l.h5", "--overwrite"]);
    assert_mentions(&scratch.fail("export l.h5 -o ./l.h5 --format csv --overwrite"), &["is an input"]);
    assert_mentions(&scratch.fail("import v.txt -o v.txt --overwrite"), &["is an input"]);
    assert_eq!(std::fs::read_to_string(list).unwrap(), "my stimuli\n");
}
