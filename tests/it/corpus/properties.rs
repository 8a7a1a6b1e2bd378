//! Seeded properties: how a text is saved, and how it is processed, never changes its corpus.

use hololex::text::{Pieces, ReadOptions, Rules};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use unicode_normalization::UnicodeNormalization;

use super::{COMPRESSIONS, compress, prepared, read};
use crate::support::Scratch;

/// Paragraphs of prose, each on one line, and the sentences that the model should see.
fn prose(random: &mut ChaCha8Rng, paragraphs: usize) -> (Vec<String>, String) {
    let starts = ["The", "Él", "Mr. Darcy", "J. R. Smith", "\"Go!\" she said", "Ёж", "_Then_", "É. Zola"];
    let words =
        ["walked", "naïve", "didn’t", "3.5", "far,", "by--the", "Dr. Bell", "чайка", "한국어", "so;", "and", "𐐨𐐩"];
    let ends = ["home.", "here!", "café?", "(away).", "\"now.\""];
    let mut text = Vec::new();
    let mut expected = String::new();
    for _ in 0..paragraphs {
        let mut paragraph = Vec::new();
        for _ in 0..random.random_range(1..7) {
            let mut sentence = vec![*starts.choose(random).unwrap()];
            sentence.extend((0..random.random_range(1..20)).map(|_| *words.choose(random).unwrap()));
            sentence.push(ends.choose(random).unwrap());
            expected += &(Rules::default().words(&sentence.join(" ")).join(" ") + "\n");
            paragraph.extend(sentence);
        }
        text.push(paragraph.join(" "));
    }
    (text, expected)
}

fn wrap(paragraph: &str, width: usize) -> String {
    let mut text = String::new();
    let mut column = 0;
    for word in paragraph.split(' ') {
        let length = word.chars().count() + 1;
        if column > 0 {
            text.push(if column + length > width { '\n' } else { ' ' });
        }
        column = if column + length > width { length } else { column + length };
        text += word;
    }
    text
}

/// `paragraphs` as someone might save them.
fn saved(random: &mut ChaCha8Rng, paragraphs: &[String], width: usize, between: &str) -> Vec<u8> {
    let text = paragraphs.iter().map(|paragraph| wrap(paragraph, width)).collect::<Vec<_>>().join(between);
    let text = text.replace('\n', ["\n", "\r\n", "\r"].choose(random).unwrap());
    let text: String = if random.random() { text.nfd().collect() } else { text };
    let marked = format!("\u{feff}{text}");
    let bytes = match random.random_range(0..4) {
        0 => text.into_bytes(),
        1 => marked.into_bytes(),
        2 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    };
    if random.random() { compress(COMPRESSIONS.choose(random).unwrap(), &bytes) } else { bytes }
}

fn assert_saving_changes_nothing(seed: u64, paragraphs: usize) {
    let scratch = Scratch::new();
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let (paragraphs, expected) = prose(&mut random, paragraphs);
    let width = *[1, 12, 30, 60, 72, 100, 200, 500].choose(&mut random).unwrap();
    let layouts = [(width, "\n\n"), (width, "\n"), (usize::MAX, "\n\n"), (usize::MAX, "\n"), (usize::MAX, " ")];
    let mut first = None;
    for (threads, (width, between)) in (1..).zip(layouts) {
        scratch.write("in", saved(&mut random, &paragraphs, width, between));
        let (dump, summary) = prepared(&scratch, &format!("in --threads {threads}"));
        assert!(dump == expected, "seed {seed}, width {width}, {between:?}\n{summary}");
        let bytes = std::fs::read(scratch.path("x.corpus")).unwrap();
        assert!(*first.get_or_insert_with(|| bytes.clone()) == bytes, "seed {seed}");
    }
}

#[test]
fn saving_and_threads_never_change_a_corpus() {
    (0..24).for_each(|seed| assert_saving_changes_nothing(seed, 20));
}

#[test]
fn nor_do_the_cuts_between_pieces() {
    assert_saving_changes_nothing(100, 7_000);
}

#[test]
fn double_spacing_changes_no_sentence_and_no_line_number() {
    let scratch = Scratch::new();
    let mut random = ChaCha8Rng::seed_from_u64(0);
    // A line end, and the width. `\r\r\n` is what converting CRLF a second time leaves.
    for (paragraphs, end, width) in [(20, "\n\n", 30), (20, "\r\n\r\n", 100), (7_000, "\r\r\n", 72)] {
        let (paragraphs, expected) = prose(&mut random, paragraphs);
        let body = paragraphs.iter().map(|paragraph| wrap(paragraph, width)).collect::<Vec<_>>().join("\n\n");
        let book = format!(
            "*** START OF THE PROJECT GUTENBERG EBOOK A\nLONG TITLE ***\n\nProduced by some\nvolunteers\n\n\
             A heading\n\n{body}\n\n*** END OF THE PROJECT GUTENBERG EBOOK ***\n\nThe Project Gutenberg licence.\n"
        );
        scratch.write("single", &book);
        scratch.write("double", book.replace('\n', end));
        assert!(prepared(&scratch, "double").0 == format!("a heading\n{expected}"), "{end:?}");
        let lines = |name| -> Vec<u64> {
            let pieces = Pieces::open(&[scratch.path(name)], &ReadOptions::default()).unwrap();
            pieces.flat_map(|piece| Vec::from_iter(piece.unwrap().sentences().map(|span| span.line))).collect()
        };
        assert!(lines("single").into_iter().map(|line| 2 * line - 1).eq(lines("double")), "{end:?}");
    }
}

#[test]
fn the_cache_of_chunks_gives_the_words_of_the_rules() {
    let parts = [
        "a", "B", "7", "é", "e\u{301}", "'", "’", ".", ",", "_", "-", "\u{a0}", "\u{1}", "\u{b}", "\t", "火", "א",
        "<unk>", "longword",
    ];
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut chunk = || (0..random.random_range(1..7)).map(|_| *parts.choose(&mut random).unwrap()).collect::<String>();
    let lines: Vec<String> = (0..10_000).map(|_| [chunk(), chunk(), chunk(), chunk()].join(" ")).collect();
    for (options, keep_case, tokenized) in
        [("", false, false), ("--keep-case", true, false), ("--tokenized", false, true)]
    {
        let words = lines.iter().map(|line| Rules { keep_case, tokenized, language: None }.words(line).join(" "));
        let expected: Vec<String> = words.filter(|line| !line.is_empty()).collect();
        assert!(read(lines.join("\n"), &format!("--sentences lines {options}")) == expected.join(" | "), "{options}");
    }
}
