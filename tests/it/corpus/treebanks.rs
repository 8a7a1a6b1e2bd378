//! CoNLL-U and the indexed form.

use hololex::text::{Pieces, ReadOptions, conllu};

use super::{prepared, read, refusal};
use crate::support::{Scratch, assert_mentions, shared};

/// A treebank, written with spaces between its columns.
fn treebank() -> String {
    let rows = "1-2 Don't _ _ _ _ _ _ _ _\n1 Do do AUX VB _ 3 aux _ _\n2 n't not PART RB _ 3 advmod _ _\n\
        3 go go VERB VB _ 0 root _ SpaceAfter=No\n3.1 there there ADV RB _ _ _ 3:advmod _\n4 . . PUNCT . _ 3 punct _ _\n\n\
        1 Stay stay VERB VB _ 0 root _ _";
    format!("# sent_id = a\n{}", rows.replace(' ', "\t"))
}

#[test]
fn a_treebank_gives_its_written_words_or_its_own() {
    assert_eq!(read(treebank(), ""), "don't go | stay");
    assert_eq!(read(treebank().replace('\n', "\r\n"), "--tokenized"), "Do n't go . | Stay");
}

#[test]
fn a_treebank_is_parsed_into_columns() {
    let scratch = Scratch::new();
    let path = scratch.write("a.conllu", treebank());
    let piece = Pieces::open(&[path], &ReadOptions::default()).unwrap().next().unwrap().unwrap();
    let sentences: Vec<_> = conllu::sentences(&piece).map(Result::unwrap).collect();
    let [first, second] = &sentences[..] else { panic!("{sentences:?}") };
    assert_eq!((first.comment("sent_id"), &*first.text(), second.line), (Some("a"), "Don't go.", 9));
    let word = first.words[1];
    assert_eq!((word.id, word.lemma, word.upos, word.head, word.deprel), (2, "not", "PART", Some(3), "advmod"));
    assert_eq!((first.words.len(), first.multiwords[0].last, first.empty_nodes[0].form), (4, 2, "there"));
}

#[test]
fn a_broken_treebank_is_refused_with_its_line() {
    let faults = [
        ("not\tPART", "not PART", "line 4: CoNLL-U has 10 columns"),
        ("\n3\tgo", "\nx\tgo", "line 5: \"x\" is not an id"),
        ("\n\n", "\n", "line 8: id 1 where 5 should come"),
        ("3\tadvmod", "9\tadvmod", "line 4: head 9 is out of range"),
        ("3\taux", "1\taux", "line 3: the heads of word 1 lead back"),
        ("1-2", "1-7", "the range 1-7 runs past"),
    ];
    for (good, bad, message) in faults {
        assert_mentions(&refusal(treebank().replace(good, bad), ""), &["in.txt", message]);
    }
}

#[test]
fn a_real_treebank_gives_the_words_of_its_text() {
    let Some(folder) = shared("data/conllu") else { return };
    let all: String =
        folder.read_dir().unwrap().map(|file| hololex::text::read_to_string(file.unwrap().path()).unwrap()).collect();
    let texts: Vec<&str> = all.lines().filter_map(|line| line.strip_prefix("# text = ")).collect();
    assert!(read(&all, "") == read(texts.join("\n"), ""));
}

#[test]
fn indices_are_read_with_or_without_lengths() {
    let scratch = Scratch::new();
    scratch.write("lab/words.txt", " eagles 1 N\n soar 2 V\n birds 3 N\n");
    for (indices, format) in
        [("1 2\n3  2 1\n\n1 3\n", "as indices"), ("2 1 2\n3 3  2 1\n2 1 3\n", "as lengths and indices")]
    {
        let expected = "eagles soar\nbirds soar eagles\neagles birds\n";
        scratch.write("lab/index.txt", indices);
        let lengths = if format == "as indices" { "--lengths no" } else { "" };
        let (dump, summary) = prepared(&scratch, &format!("lab --word-list lab/words.txt {lengths}"));
        assert_eq!(dump, expected);
        assert_mentions(&summary, &[format]);
    }
    scratch.write("lab/index.txt", "1 2\n3 2 1\n2 1\n");
    assert_eq!(prepared(&scratch, "lab --word-list lab/words.txt").0, "eagles soar\nbirds soar eagles\nsoar eagles\n");
    assert_mentions(&scratch.fail("prepare lab/index.txt -o x.corpus"), &["only numbers", "--word-list"]);
    let faults = [
        ("3 2\n0 1\n", "line 2: index 0"),
        ("4 1\n", "line 1: index 4"),
        ("3 a\n", "\"a\""),
        ("1 2\n1 3\n3 1\n", "line 3: the length"),
    ];
    for (indices, message) in faults {
        scratch.write("bad.txt", indices);
        assert_mentions(&scratch.fail("prepare bad.txt --word-list lab/words.txt -o x.corpus"), &["bad.txt", message]);
    }
}
