//! Corpora that are made from values.

use hololex::corpus::{Corpus, VocabularyOptions};
use hololex::text::Rules;

use super::prepared;
use crate::support::{Scratch, assert_mentions};

#[test]
fn values_give_the_bytes_that_files_give() {
    let scratch = Scratch::new();
    let lines: Vec<String> = (0..9000).map(|n| format!("The cafe\u{301}, w{} x{}!", n % 97, n * n % 7919)).collect();
    scratch.write("in.txt", lines.join("\n"));
    let options = VocabularyOptions { max_words: 500, min_count: 2, ..VocabularyOptions::default() };
    let from_text = Corpus::from_sentences(&lines, Rules::default(), &options).unwrap();
    let from_tokens = Corpus::from_tokens(lines.iter().map(|line| line.split(' ')), &options).unwrap();
    for (corpus, flag) in [(from_text, ""), (from_tokens, "--tokenized")] {
        prepared(&scratch, &format!("in.txt --sentences lines --max-words 500 --min-count 2 {flag}"));
        corpus.verify().unwrap();
        corpus.save(scratch.path("saved.corpus")).unwrap();
        let [saved, written] = ["saved.corpus", "x.corpus"].map(|name| std::fs::read(scratch.path(name)).unwrap());
        assert!(saved == written);
        assert_eq!(corpus.digest(), Corpus::open(scratch.path("x.corpus")).unwrap().digest());
        assert!(corpus.save(scratch.path("in.txt")).is_err());
    }
}

#[test]
fn a_token_may_hold_a_space_but_no_line_break() {
    let options = VocabularyOptions::default();
    let corpus = Corpus::from_tokens([vec!["New York", "sleeps"], vec![]], &options).unwrap();
    assert_eq!(corpus.vocabulary().words(), ["New York", "sleeps"]);
    assert_eq!(corpus.sentences(), 1);
    for (token, cause) in [("a\nb", "line break"), (" ", "blank")] {
        let fault = Corpus::from_tokens([["fine"], [token]], &options).err().unwrap();
        assert_mentions(&fault.to_string(), &["sentence 2", cause]);
    }
}

#[test]
fn given_words_are_kept_beside_those_that_pass_the_cut() {
    let options = VocabularyOptions { max_words: 1, min_count: 2, keep: vec!["rare".into(), "never".into()] };
    let corpus = Corpus::from_sentences(["the rare the cat", "the cat"], Rules::default(), &options).unwrap();
    assert_eq!(corpus.vocabulary().words(), ["the", "<unk>", "rare", "never"]);
    assert_eq!(corpus.vocabulary().counts(), [3, 2, 1, 0]);
}
