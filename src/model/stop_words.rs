//! Which words neither give nor receive context.

use rustc_hash::FxHashSet;

use crate::corpus::{UNKNOWN, Vocabulary};
use crate::text::{Language, Rules};
use crate::{Error, Result, Setting};

/// A choice of stop words.
#[derive(Clone, Debug)]
pub enum StopWords {
    /// These words, as the corpus spells them.
    Listed(Vec<String>),
    /// This many of the most frequent words, `<unk>` aside.
    MostFrequent(usize),
}

impl StopWords {
    /// The stop words of a text when the user names none: its language's function words, in any case.
    pub(crate) fn usual(rules: Rules, vocabulary: &Vocabulary) -> Result<Vec<String>> {
        let choose = format!("give {} or {}", Setting("stop_words"), Setting("stop_top"));
        if rules.language.is_none()
            && let Some(other) = vocabulary.other_than_english()
        {
            let advice = format!("{} when the corpus is made, or {choose}", other.ask_to_name());
            return Err(Error::invalid(format!("English stop words do not fit, since {advice}")));
        }
        let language = rules.language.unwrap_or(Language::ENGLISH);
        let Some(listed) = language.stop_words() else {
            let name = language.name();
            return Err(Error::invalid(format!(
                "there are no stop words for the language {language} ({name}); {choose}"
            )));
        };
        let lower_case =
            |word: &str| if rules.language.is_some() { rules.lower_case(word) } else { word.to_lowercase() };
        Ok(vocabulary.words().iter().filter(|word| listed.contains(&lower_case(word))).cloned().collect())
    }

    /// The entries of a user's list, as `rules` spell them. An entry also stands for itself, since a treebank may hold
    /// words that the rules would cut.
    pub(crate) fn spelled<'a>(entries: impl IntoIterator<Item = &'a str>, rules: Rules) -> Self {
        let spellings = |entry: &str| rules.words(entry).into_iter().chain([entry.to_owned()]);
        Self::Listed(entries.into_iter().flat_map(spellings).collect())
    }

    /// The name of the setting that makes this choice.
    pub(crate) fn setting(&self) -> &'static str {
        match self {
            Self::Listed(_) => "stop_words",
            Self::MostFrequent(_) => "stop_top",
        }
    }

    /// The words of `vocabulary` that are stop words, in its order.
    pub(crate) fn among(&self, vocabulary: &Vocabulary) -> Vec<String> {
        let words = vocabulary.words().iter();
        match self {
            Self::Listed(listed) => {
                let listed: FxHashSet<&String> = listed.iter().collect();
                words.filter(|word| listed.contains(word)).cloned().collect()
            }
            Self::MostFrequent(count) => words.filter(|&word| word != UNKNOWN).take(*count).cloned().collect(),
        }
    }
}
