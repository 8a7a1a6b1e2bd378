//! What went into a corpus, and everything that did not.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Cut;
use crate::text::{FileRead, Language, LeftOut};

/// What [`prepare`](super::prepare) read and wrote.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Summary {
    /// Each file that was read, and how.
    pub files: Vec<FileRead>,
    /// Stray files in folders.
    pub left_out: Vec<LeftOut>,
    /// The language that was named, or that the script shows.
    pub language: Option<Language>,
    /// What the text looks like, if it has no language and is plainly not English.
    pub looks_like: Option<Language>,
    /// Sentences written.
    pub sentences: u64,
    /// Sentences that were dropped for having no words, such as a row of stars.
    pub wordless_sentences: u64,
    /// Tokens written.
    pub tokens: u64,
    /// Rows of the vocabulary, with `<unk>` if it occurs.
    pub words: usize,
    /// Distinct words in the input, `<unk>` aside. They are not counted under a fixed vocabulary.
    pub distinct_words: Option<usize>,
    /// Where rare words were cut off, if any were.
    pub cut: Option<Cut>,
    /// Tokens that are `<unk>`.
    pub unknown_tokens: u64,
    /// Words of a fixed vocabulary that never occur.
    pub unseen_words: usize,
    /// How the entries of a fixed vocabulary were used.
    pub vocabulary_list: Option<ListUse>,
    /// Entries of the indexed form's word list that the rules turn into several words, or none.
    pub divided_entries: usize,
    /// The spread of sentence lengths.
    pub lengths: Lengths,
    /// The corpus's digest.
    pub digest: String,
}

impl Summary {
    /// The share of the tokens that are `<unk>`, from 0 to 1.
    pub fn unknown_share(&self) -> f64 {
        self.unknown_tokens as f64 / self.tokens as f64
    }

    /// Whether so much of the text is `<unk>`, over 5%, that the user should be warned.
    pub fn is_much_unknown(&self) -> bool {
        self.unknown_share() > 0.05
    }
}

/// What became of the entries of a fixed vocabulary.
#[derive(Clone, Debug, Default, Serialize)]
pub struct ListUse {
    /// How the file was read.
    pub input: crate::table::Account,
    /// Entries in the file.
    pub entries: usize,
    /// Entries that give the same word as an earlier one.
    pub repeated: usize,
    /// Entries that were dropped because the rules turn them into several words, or none.
    pub not_one_word: Vec<String>,
}

/// Sentence lengths, in tokens.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Lengths {
    /// The shortest.
    pub min: u64,
    /// Half of the sentences are no longer than this.
    pub median: u64,
    /// The mean.
    pub mean: f64,
    /// 90% are no longer than this.
    pub p90: u64,
    /// 99% are no longer than this.
    pub p99: u64,
    /// The longest.
    pub max: u64,
}

/// How many sentences have each length.
pub(super) struct Histogram {
    short: [u64; 256],
    long: BTreeMap<u64, u64>,
}

impl Default for Histogram {
    fn default() -> Self {
        Self { short: [0; _], long: BTreeMap::new() }
    }
}

impl Histogram {
    pub fn add(&mut self, length: u64) {
        match self.short.get_mut(length as usize) {
            Some(count) => *count += 1,
            None => *self.long.entry(length).or_default() += 1,
        }
    }

    fn bars(&self) -> impl Iterator<Item = (u64, u64)> {
        (0..).zip(self.short).chain(self.long.iter().map(|(&length, &count)| (length, count)))
    }

    pub fn sentences(&self) -> u64 {
        self.bars().map(|(_, count)| count).sum()
    }

    /// The shortest length that `percent` of the sentences do not exceed.
    fn percentile(&self, percent: u64) -> u64 {
        let rank = (self.sentences() * percent).div_ceil(100).max(1);
        let mut seen = 0;
        for (length, count) in self.bars() {
            seen += count;
            if seen >= rank {
                return length;
            }
        }
        0
    }

    pub fn spread(&self) -> Lengths {
        let sentences = self.sentences();
        let [min, median, p90, p99, max] = [0, 50, 90, 99, 100].map(|percent| self.percentile(percent));
        let tokens: u64 = self.bars().map(|(length, count)| length * count).sum();
        Lengths { min, median, mean: tokens as f64 / sentences as f64, p90, p99, max }
    }
}
