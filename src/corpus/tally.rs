//! Counts tokens as they come, and at the end chooses the vocabulary and sums up.

use super::interner::Interner;
use super::selection::{self, Selection};
use super::summary::{Histogram, Summary};
use super::{Token, UNKNOWN, VocabularyOptions};
use crate::error::Setting;
use crate::{Error, Result};

/// The tokens so far.
#[derive(Default)]
pub struct Tally {
    /// Occurrences, by provisional id.
    counts: Vec<u64>,
    lengths: Histogram,
    /// The length of the sentence that has not ended yet.
    open: u64,
    /// Sentences that had no words.
    pub wordless: u64,
}

impl Tally {
    /// Counts `tokens`, whose ids come from `interner`.
    pub fn add(&mut self, tokens: &[Token], interner: &Interner) {
        self.counts.resize(interner.len(), 0);
        for token in tokens {
            self.counts[token.word().index()] += 1;
            self.open += 1;
            if token.ends_sentence() {
                self.end_sentence();
            }
        }
    }

    /// Whether the last token did not end its sentence.
    pub fn is_in_sentence(&self) -> bool {
        self.open > 0
    }

    pub fn end_sentence(&mut self) {
        self.lengths.add(self.open);
        self.open = 0;
    }

    pub fn sentences(&self) -> u64 {
        self.lengths.sentences()
    }

    /// The vocabulary, and a summary that lacks only the digest and what concerns files.
    pub fn finish(self, interner: &Interner, options: &VocabularyOptions) -> Result<(Selection, Summary)> {
        if self.sentences() == 0 {
            return Err(Error::invalid("there are no words to read"));
        }
        let selection = selection::select(interner, &self.counts, options);
        let counts = selection.vocabulary.counts();
        let unknown_row = selection.vocabulary.words().iter().position(|word| word == UNKNOWN);
        let summary = Summary {
            sentences: self.sentences(),
            wordless_sentences: self.wordless,
            tokens: counts.iter().sum(),
            words: counts.len(),
            distinct_words: (!options.is_fixed()).then(|| self.counts[1..].iter().filter(|&&count| count > 0).count()),
            cut: selection.cut,
            unknown_tokens: unknown_row.map_or(0, |row| counts[row]),
            unseen_words: counts.iter().filter(|&&count| count == 0).count(),
            lengths: self.lengths.spread(),
            ..Summary::default()
        };
        if summary.unknown_tokens < summary.tokens {
            return Ok((selection, summary));
        }
        let cause = match summary.cut {
            Some(cut) if cut.setting == "max_words" => {
                format!("more words than {} {} share the highest count", Setting("max_words"), cut.value)
            }
            Some(cut) => format!("no word reaches {} {}", Setting("min_count"), cut.value),
            None if options.is_fixed() => format!("none of the words of the {} is in the input", Setting("vocabulary")),
            None => "the input has no other word".into(),
        };
        Err(Error::invalid(format!("every token would be <unk>: {cause}")))
    }
}
