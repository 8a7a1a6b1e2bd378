//! Input past the limits is refused under a memory cap, and odd input within them is read.

use super::{compress, read, refusal};
use crate::support::{HOLOLEX, Scratch, assert_mentions, fail};

/// The message of `prepare` on what the shell command `source` prints, in 500 MB of address space.
fn refusal_under_cap(scratch: &Scratch, source: &str) -> String {
    let script = format!("{source} | (ulimit -v 500000; exec \"$0\" prepare - -o x.corpus --threads 1)");
    fail(scratch.program("sh").args(["-c", &script, HOLOLEX]))
}

#[test]
fn a_small_archive_of_one_vast_word_is_refused() {
    let scratch = Scratch::new();
    scratch.write("vast.zst", compress("zstd", &vec![b'a'; 1 << 24]).repeat(256));
    assert_mentions(&refusal_under_cap(&scratch, "cat vast.zst"), &["line 1", "a word", "limit"]);
}

#[test]
fn endless_distinct_words_are_refused() {
    assert_mentions(&refusal_under_cap(&Scratch::new(), "seq 1000000000"), &["distinct words", "--vocabulary"]);
}

#[test]
fn long_words_are_read_up_to_the_limit() {
    let word = "a".repeat(65_536);
    assert!(
        read(format!("{word}\n{}\nhttp://x.org/{}\n", "-".repeat(200_000), "b/".repeat(50_000)), "").starts_with(&word)
    );
    assert_mentions(&refusal(format!("fine\nand {word}a\n"), ""), &["in.txt, line 2", "limit of 65536 bytes"]);
}

#[test]
fn a_sentence_may_be_longer_than_a_piece() {
    let endless = "on and on ".repeat(250_000) + "end";
    let spaces = " ".repeat(2_200_000);
    for (sentences, end) in [("lines", "\n"), ("prose", "\n\n"), ("prose", ". ")] {
        for gap in ["", &spaces] {
            let dump = read(format!("First{end}And {endless}{gap}{end}Last"), &format!("--sentences {sentences}"));
            assert!(dump == format!("first | and {endless} | last"), "{sentences} {end:?} {}", gap.len());
        }
    }
}
