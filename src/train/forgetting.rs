//! Which words a run took the words of a text for, so that forgetting takes out just what learning put in.
//!
//! A word may have been `<unk>` in one text, and have joined the vocabulary with a later one. So a level keeps the
//! counts of each text that had `<unk>` tokens, and the text to be forgotten must fit within one of those, or within all
//! the others together.

use crate::archive::{Header, Text};
use crate::corpus::{Corpus, UNKNOWN, Vocabulary, WordId};
use crate::{Error, Result};

/// One way in which a run may have read a text.
#[derive(PartialEq)]
struct Reading {
    /// The run's row for each word of the text.
    rows: Vec<WordId>,
    /// How often each of the run's words occurs in the text.
    counts: Vec<u64>,
}

/// How a text was read if it is a part of one with these `counts`, or else a word that shows it to be none.
fn read_within<'a>(counts: &[u64], known: &Vocabulary, text: &'a Vocabulary) -> Result<Reading, &'a str> {
    let counted = |word: &str| known.id(word).filter(|id| counts[id.index()] > 0);
    let mut reading = Reading { rows: vec![WordId(0); text.len()], counts: vec![0; known.len()] };
    for id in text.ids().filter(|&id| text.count(id) > 0) {
        let word = text.word(id);
        let row = counted(word).or_else(|| counted(UNKNOWN)).ok_or(word)?;
        reading.rows[id.index()] = row;
        reading.counts[row.index()] += text.count(id);
        if reading.counts[row.index()] > counts[row.index()] {
            return Err(word);
        }
    }
    Ok(reading)
}

/// Takes `corpus`, which is this `text`, out of the counts and the history of `header`. Returns the row of each word of
/// the corpus.
pub fn take_out(header: &mut Header, corpus: &Corpus, text: Text) -> Result<Vec<WordId>> {
    let refuse = |cause: String| Error::invalid(format!("this text cannot be forgotten: {cause}"));
    let known = &header.vocabulary;
    let history = &mut header.history;
    let words = corpus.vocabulary();
    let was_learned = history.texts.iter().any(|learned| learned.digest == text.digest);
    if !was_learned && words.id(UNKNOWN).is_some_and(|id| words.count(id) > 0) {
        return Err(refuse(
            "its corpus has <unk> tokens, which may hide words that the run knows; give the text itself".into(),
        ));
    }

    let mut uncut = known.counts().to_vec();
    for counts in &history.cut_counts {
        subtract(&mut uncut, counts);
    }
    let mut fitting = Vec::new();
    let mut witness = None;
    for (part, counts) in history.cut_counts.iter().chain([&uncut]).enumerate() {
        match read_within(counts, known, words) {
            Ok(reading) => fitting.push((part, reading)),
            Err(word) => witness = witness.or(Some(word)),
        }
    }
    // A text without <unk> tokens is read alike wherever it fits. Such texts were counted together, and come last.
    let Some((part, reading)) = fitting.pop() else {
        let word = witness.expect("a word that does not fit");
        return Err(refuse(match read_within(known.counts(), known, words) {
            Err(word) => format!("the run's counts show that it never learned it ({word:?} occurs too often)"),
            Ok(_) => format!(
                "it is no part of any one text that the run learned ({word:?} occurs too often); forget one at a time"
            ),
        }));
    };
    if !was_learned && fitting.iter().any(|(_, other)| *other != reading) {
        return Err(refuse("it fits several texts of the run, which took different words for <unk>".into()));
    }

    let mut counts = known.counts().to_vec();
    subtract(&mut counts, &reading.counts);
    if counts.iter().all(|&count| count == 0) {
        return Err(refuse("it is all that the run has learned".into()));
    }
    if let Some(cut) = history.cut_counts.get_mut(part) {
        subtract(cut, &reading.counts);
    }
    history.texts.push(text);
    header.vocabulary = Vocabulary::new(known.words().to_vec(), counts);
    Ok(reading.rows)
}

fn subtract(counts: &mut [u64], less: &[u64]) {
    for (count, less) in counts.iter_mut().zip(less) {
        *count -= less;
    }
}
