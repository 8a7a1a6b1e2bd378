//! Which words neither give nor receive context.

use rustc_hash::FxHashSet;

use crate::corpus::{UNKNOWN, Vocabulary};
use crate::text::Rules;

const ENGLISH: &str = include_str!("stop-words.txt");

/// A choice of stop words.
#[derive(Clone, Debug)]
pub enum StopWords {
    /// English function words, in any case.
    English,
    /// These words, as the corpus spells them.
    Listed(Vec<String>),
    /// This many of the most frequent words, `<unk>` aside.
    MostFrequent(usize),
}

impl StopWords {
    /// The stop words of a text with these `rules` and this `vocabulary` when the user names none, if it has such.
    pub(crate) fn usual(_rules: Rules, vocabulary: &Vocabulary) -> Option<Vec<String>> {
        Some(Self::English.among(vocabulary))
    }

    /// The entries of a user's list, as `rules` spell them. An entry also stands for itself, since a treebank may hold
    /// words that the rules would cut.
    pub fn spelled<'a>(entries: impl IntoIterator<Item = &'a str>, rules: Rules) -> Self {
        let spellings = |entry: &str| rules.words(entry).into_iter().chain([entry.to_owned()]);
        Self::Listed(entries.into_iter().flat_map(spellings).collect())
    }

    /// The words of `vocabulary` that are stop words, in its order.
    pub(crate) fn among(&self, vocabulary: &Vocabulary) -> Vec<String> {
        let words = vocabulary.words().iter();
        match self {
            Self::English => {
                let english: FxHashSet<&str> = ENGLISH.split_whitespace().collect();
                words.filter(|word| english.contains(word.to_lowercase().as_str())).cloned().collect()
            }
            Self::Listed(listed) => {
                let listed: FxHashSet<&String> = listed.iter().collect();
                words.filter(|word| listed.contains(word)).cloned().collect()
            }
            Self::MostFrequent(count) => words.filter(|&word| word != UNKNOWN).take(*count).cloned().collect(),
        }
    }
}
