//! Which of the words that were met make the vocabulary.

use std::cmp::Reverse;

use serde::Serialize;

use super::interner::{Interner, UNKNOWN_ID};
use super::{Token, UNKNOWN, Vocabulary, WordId};

/// Which words get a row. All others become `<unk>`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VocabularyOptions {
    /// Keep at most this many of the most frequent words, `<unk>` aside. Words of one count stay or go together.
    pub max_words: usize,
    /// Keep only words that occur this often.
    pub min_count: u64,
    /// Words that are kept whatever their count, even 0, beside those that pass the two limits. They are taken as
    /// they are, so they must be words as the corpus's rules give them.
    pub keep: Vec<String>,
}

impl Default for VocabularyOptions {
    fn default() -> Self {
        Self { max_words: 100_000, min_count: 1, keep: Vec::new() }
    }
}

impl VocabularyOptions {
    /// A fixed vocabulary: these words and no others.
    pub fn exactly(words: Vec<String>) -> Self {
        Self { max_words: 0, min_count: 1, keep: words }
    }

    /// Whether only the words in `keep` can have a row.
    pub(super) fn is_fixed(&self) -> bool {
        self.max_words == 0
    }
}

/// Where the rare words were cut off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Cut {
    /// The setting that decided: `max_words` or `min_count`.
    pub setting: &'static str,
    /// Its value.
    pub value: u64,
    /// Words that occur less often than this became `<unk>`.
    pub min_count: u64,
    /// How many words that was.
    pub words_dropped: usize,
}

/// A vocabulary, and the way to it from provisional ids.
pub(super) struct Selection {
    pub vocabulary: Vocabulary,
    /// The row of each provisional id.
    rows: Vec<WordId>,
    pub cut: Option<Cut>,
}

impl Selection {
    /// Replaces each provisional id by its row.
    pub fn renumber(&self, tokens: &mut [Token]) {
        for token in tokens {
            *token = Token::new(self.rows[token.word().index()], token.ends_sentence());
        }
    }
}

/// The lowest count that at most `max_words` words reach.
fn lowest_count_that_fits(counts: &[u64], max_words: usize) -> u64 {
    let mut of_words = counts[UNKNOWN_ID.index() + 1..].to_vec();
    if of_words.len() <= max_words {
        return 0;
    }
    let (_, first_left_out, _) = of_words.select_nth_unstable_by_key(max_words, |&count| Reverse(count));
    *first_left_out + 1
}

/// Chooses among the words of `interner`, given their `counts` by provisional id.
pub(super) fn select(interner: &Interner, counts: &[u64], options: &VocabularyOptions) -> Selection {
    let fitting = lowest_count_that_fits(counts, options.max_words);
    let min_count = fitting.max(options.min_count).max(1);
    let mut is_kept: Vec<bool> = counts.iter().map(|&count| count >= min_count).collect();
    is_kept[UNKNOWN_ID.index()] = false;
    for word in &options.keep {
        is_kept[interner.id(word).index()] = true;
    }

    let mut kept = Vec::new();
    let mut unknown_tokens = counts[UNKNOWN_ID.index()];
    let mut words_dropped = 0;
    interner.for_each_word(|word, id| {
        if id == UNKNOWN_ID {
            return;
        }
        if is_kept[id.index()] {
            kept.push((Reverse(counts[id.index()]), word.to_string(), id));
        } else {
            unknown_tokens += counts[id.index()];
            words_dropped += 1;
        }
    });
    if unknown_tokens > 0 || is_kept[UNKNOWN_ID.index()] {
        kept.push((Reverse(unknown_tokens), UNKNOWN.to_string(), UNKNOWN_ID));
    }
    kept.sort_unstable();

    let unknown_row = kept.iter().position(|&(.., id)| id == UNKNOWN_ID).unwrap_or_default();
    let mut rows = vec![WordId(unknown_row as u32); counts.len()];
    for (row, (.., id)) in kept.iter().enumerate() {
        rows[id.index()] = WordId(row as u32);
    }
    let (setting, value) = if fitting > options.min_count {
        ("max_words", options.max_words as u64)
    } else {
        ("min_count", options.min_count)
    };
    let cut = (words_dropped > 0).then_some(Cut { setting, value, min_count, words_dropped });
    let (words, counts) = kept.into_iter().map(|(count, word, _)| (word, count.0)).unzip();
    Selection { vocabulary: Vocabulary::new(words, counts), rows, cut }
}
