//! The words of a corpus or a level, with their counts.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::text::Language;

/// A word's row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WordId(pub u32);

impl WordId {
    /// The row, counted from 0.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Distinct words in the order of their rows.
#[derive(Clone, Debug)]
pub struct Vocabulary {
    words: Vec<String>,
    counts: Vec<u64>,
    ids: OnceLock<FxHashMap<String, WordId>>,
}

impl Vocabulary {
    /// Pairs `words` with their `counts`.
    pub fn new(words: Vec<String>, counts: Vec<u64>) -> Self {
        assert_eq!(words.len(), counts.len());
        Self { words, counts, ids: OnceLock::new() }
    }

    /// The number of words.
    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// Whether there are no words.
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// Every word, by row.
    pub fn words(&self) -> &[String] {
        &self.words
    }

    /// Every word's occurrences, by row.
    pub fn counts(&self) -> &[u64] {
        &self.counts
    }

    /// Every row.
    pub fn ids(&self) -> impl Iterator<Item = WordId> + use<> {
        (0..self.len() as u32).map(WordId)
    }

    /// The language that the words look like, if they are plainly not English.
    pub fn other_than_english(&self) -> Option<Language> {
        Language::other_than_english(self.ids().map(|id| (self.word(id), self.count(id))))
    }

    /// A row's word.
    pub fn word(&self, id: WordId) -> &str {
        &self.words[id.index()]
    }

    /// A row's occurrences.
    pub fn count(&self, id: WordId) -> u64 {
        self.counts[id.index()]
    }

    /// The occurrences of exactly this text, which need not have a row.
    pub fn count_of(&self, word: &str) -> u64 {
        self.id(word).map_or(0, |id| self.count(id))
    }

    /// The vocabulary of these rows, in their order.
    pub fn select(&self, rows: &[WordId]) -> Self {
        Self::new(
            rows.iter().map(|&row| self.word(row).into()).collect(),
            rows.iter().map(|&row| self.count(row)).collect(),
        )
    }

    /// The row of exactly this text.
    pub fn id(&self, word: &str) -> Option<WordId> {
        self.ids.get_or_init(|| self.words.iter().cloned().zip(self.ids()).collect()).get(word).copied()
    }
}
