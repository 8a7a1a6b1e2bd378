//! Input past the limits is refused under a memory cap, and odd input within them is read.

use super::archives::tar;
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
fn the_limits_hold_in_every_format_and_inside_archives() {
    let scratch = Scratch::new();
    scratch.write("vast.zst", compress("zstd", &b"a ".repeat(1 << 20)).repeat(1000));
    let starts = ["<TEI><p>", "<TEI><p n=\"", "<html><p>", "{\"text\": \"", "@Begin\n*CHI:\t", "@@4001 "];
    for start in starts {
        scratch.write("start.zst", compress("zstd", start.as_bytes()));
        assert_mentions(&refusal_under_cap(&scratch, "cat start.zst vast.zst"), &["limit of 32 MiB"]);
    }
    assert_mentions(&refusal("<TEI>".repeat(1001), ""), &["nested past the limit"]);
    let vast = std::fs::read(scratch.path("vast.zst")).unwrap();
    scratch.write("vast.tar", tar(&[("a.jsonl.zst", &[compress("zstd", b"{\"text\": \""), vast].concat())]));
    assert_mentions(&refusal_under_cap(&scratch, "cat vast.tar"), &["a.jsonl.zst, line 1", "limit of 32 MiB"]);
}

#[test]
fn a_vast_file_in_an_archive_is_refused_before_it_is_all_copied() {
    let scratch = Scratch::new();
    let mut header = tar::Header::new_gnu();
    header.set_path("a.xml").unwrap();
    header.set_size(1 << 40);
    header.set_cksum();
    let content = compress("zstd", &b"a ".repeat(1 << 20)).repeat(1000);
    scratch.write("vast.tar.zst", [compress("zstd", header.as_bytes()), content.clone()].concat());
    assert_mentions(&refusal_under_cap(&scratch, "cat vast.tar.zst"), &["a.xml", "limit of 500 to 1"]);
    scratch.write("vast.zip.zst", [compress("zstd", b"PK\x03\x04"), content].concat());
    assert_mentions(&refusal_under_cap(&scratch, "cat vast.zip.zst"), &["the zip", "limit of 500 to 1"]);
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
