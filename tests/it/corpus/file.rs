//! The corpus file, whole and damaged.

use hololex::corpus::Corpus;

use super::prepared;
use crate::support::{Scratch, assert_mentions};

#[test]
fn mapped_and_unmapped_reads_agree_with_the_text() {
    let scratch = Scratch::new();
    let text: String =
        (0..300_000).map(|n| format!("w{}{}", n % 101, if n % 37_500 == 37_499 { '\n' } else { ' ' })).collect();
    scratch.write("in.txt", &text);
    prepared(&scratch, "in.txt");
    let path = scratch.path("x.corpus");
    for corpus in [Corpus::open(&path).unwrap(), Corpus::open_unmapped(&path).unwrap()] {
        corpus.verify().unwrap();
        assert_eq!((corpus.len(), corpus.sentences()), (300_000, 8));
        let word = |token: &hololex::corpus::Token| corpus.vocabulary().word(token.word());
        for range in [0..0, 5..9, 16_380..40_000, 299_999..300_000, 300_000..300_000] {
            let expected = range.clone().map(|n| format!("w{}", n % 101));
            assert!(corpus.tokens(range).unwrap().iter().map(word).eq(expected));
        }
        let mut lines = text.lines();
        let next_line = |sentence: &[_]| {
            assert!(sentence.iter().map(word).eq(lines.next().unwrap().split(' ')));
            Ok(())
        };
        corpus.for_each_sentence(next_line).unwrap();
        assert_eq!(lines.next(), None);
    }
}

#[test]
fn any_damage_is_found() {
    let scratch = Scratch::new();
    scratch.write("in.txt", "one two\ntwo three\n");
    prepared(&scratch, "in.txt");
    let whole = std::fs::read(scratch.path("x.corpus")).unwrap();
    let changed = |at: usize, bits: u8| {
        let mut bytes = whole.clone();
        bytes[at] ^= bits;
        bytes
    };
    for at in 0..whole.len() {
        for bytes in [changed(at, 1), changed(at, 0x80), whole[..at].to_vec()] {
            assert!(Corpus::open(scratch.write("bad.corpus", bytes)).and_then(|corpus| corpus.verify()).is_err());
        }
    }
    let cases = [
        (vec![], "empty"),
        (b"some text".to_vec(), "not a corpus"),
        (whole[..20].to_vec(), "truncated"),
        (whole[..whole.len() - 1].to_vec(), "truncated"),
        (changed(64, 1), "corrupted"),
        (changed(whole.len() - 2, 1), "corrupted"),
        (changed(8, 2), "version 3"),
    ];
    for (bytes, cause) in cases {
        scratch.write("bad.corpus", bytes);
        assert_mentions(&scratch.fail("dump bad.corpus"), &["bad.corpus", cause]);
    }
    assert_mentions(&scratch.fail("dump lost.corpus"), &["lost.corpus", "No such file"]);
}
