//! Which words a run took the words of a text for, so that forgetting takes out just what learning put in.
//!
//! A word may have been `<unk>` in one text, and have joined the vocabulary with a later one. So a level keeps the
//! counts of each text that had `<unk>` tokens, and the text to be forgotten must fit within one of those, or within all
//! the others together.

use crate::algebra::{Matrix, vector};
use crate::archive::{Header, Text};
use crate::corpus::{Corpus, UNKNOWN, Vocabulary, WordId};
use crate::{Error, Result};

/// Rounding leaves far less than this of a token in its word's sums, and a token adds far more.
const TRACE: f64 = 0.01;

fn refuse(cause: String) -> Error {
    Error::invalid(format!("this text cannot be forgotten: {cause}"))
}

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
    let known = &header.vocabulary;
    let history = &mut header.history;
    let words = corpus.vocabulary();
    let was_learned = history.texts.iter().any(|learned| learned.digest == text.digest);
    if !was_learned && words.count_of(UNKNOWN) > 0 {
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
    if was_learned {
        // This very corpus was learned, so each of its words was itself, even if a larger text has room for it as <unk>.
        let is_itself = |id: WordId, reading: &Reading| known.word(reading.rows[id.index()]) == words.word(id);
        let is_literal = |reading: &Reading| words.ids().all(|id| words.count(id) == 0 || is_itself(id, reading));
        if fitting.iter().any(|(_, reading)| is_literal(reading)) {
            fitting.retain(|(_, reading)| is_literal(reading));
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
    if fitting.iter().any(|(_, other)| *other != reading) {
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

/// Checks the `sums` that forgetting has left. A word of `vocabulary` that had tokens `before` and has none now must be
/// left with nothing. Otherwise its neighbours were not those that it was learned with, which counts cannot show.
pub fn check_nothing_left(vocabulary: &Vocabulary, before: &[u64], sums: &[&Matrix]) -> Result<()> {
    for id in vocabulary.ids().filter(|&id| vocabulary.count(id) == 0 && before[id.index()] > 0) {
        let rounding = TRACE * before[id.index()] as f64;
        if sums.iter().any(|table| vector::norm(table.row(id.index())) > rounding) {
            return Err(refuse(format!(
                "the run learned {:?} with other neighbours; read the text with the options and the version of \
                 hololex that it was learned with",
                vocabulary.word(id)
            )));
        }
    }
    Ok(())
}

/// Takes `less` out of `counts`, word by word.
pub fn subtract(counts: &mut [u64], less: &[u64]) {
    for (count, less) in counts.iter_mut().zip(less) {
        *count -= less;
    }
}
