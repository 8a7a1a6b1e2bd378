//! The language of a text, and what is known about it from data that others maintain.
//!
//! Codes and names are those of ISO 639. Stop words are NLTK's, or else those of Stopwords ISO.

use std::fmt;
use std::str::FromStr;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::Rules;
use crate::{Error, Result, Setting};

/// Our own list, which trained levels depend on.
const ENGLISH_STOP_WORDS: &str = include_str!("stop-words.txt");

/// Fewer different function words than this may be names or nonsense syllables.
const MIN_FUNCTION_WORDS: usize = 5;

/// A language. It is parsed from, shown as and stored as its ISO 639 code, such as `de` or `yue`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Language(isolang::Language);

impl Language {
    /// English, whose lists also serve for text whose language was not named.
    pub const ENGLISH: Self = Self(isolang::Language::Eng);
    /// `und`, for text in several languages or in an unknown one. It has no lists.
    pub const UNDETERMINED: Self = Self(isolang::Language::Und);

    /// The code of two letters, or of three where there is none of two.
    pub fn code(self) -> &'static str {
        self.0.to_639_1().unwrap_or(self.0.to_639_3())
    }

    /// The English name, such as `German`.
    pub fn name(self) -> &'static str {
        self.0.to_name()
    }

    /// For a message about text that looks like this language, and has none.
    pub fn ask_to_name(self) -> String {
        let looks =
            if self == Self::UNDETERMINED { "is not English".into() } else { format!("looks like {}", self.name()) };
        format!("the text {looks}; name its {}", Setting("language"))
    }

    /// The function words in lower case, as the language's rules spell them, if there is a list.
    pub fn stop_words(self) -> Option<FxHashSet<String>> {
        if self == Self::ENGLISH {
            return Some(ENGLISH_STOP_WORDS.split_whitespace().map(String::from).collect());
        }
        let rules = Rules { language: Some(self), ..Rules::default() };
        let mut words = FxHashSet::default();
        for entry in self.listed_stop_words()? {
            // The parts of a phrase need not be function words.
            if let Ok([word]) = <[String; 1]>::try_from(rules.words(entry)) {
                words.insert(word);
            }
        }
        Some(words)
    }

    fn listed_stop_words(self) -> Option<&'static [&'static str]> {
        stop_words::lookup(match self.code() {
            "nb" | "nn" => "no",
            "cmn" => "zh",
            code => code,
        })
    }

    /// Whether a word may lose its last vowel and join the next with an apostrophe, as in `l'eau`.
    pub(super) fn elides(self) -> bool {
        matches!(self.code(), "fr" | "it" | "ca" | "oc")
    }

    /// Whether the word `before` an apostrophe is elided: a vowel comes `after` it, which is Unicode's rule for French
    /// and Italian (UAX #29), or it is a function word, as in `l'homme`.
    pub(super) fn is_elided(self, before: &str, after: &str) -> bool {
        let mut base = None;
        if let Some(first) = after.chars().next() {
            unicode_normalization::char::decompose_canonical(first, |part| _ = base.get_or_insert(part));
        }
        if base.is_some_and(|letter| "aeiouyæœAEIOUYÆŒ".contains(letter)) {
            return true;
        }
        let listed = self.listed_stop_words().unwrap_or_default();
        before.len() == 1 || listed.iter().any(|word| word.eq_ignore_ascii_case(before))
    }

    /// Whether the lower case of `I` is `ı`, as Unicode's special casing has it for Turkish and Azerbaijani.
    pub(super) fn has_dotless_i(self) -> bool {
        matches!(self.code(), "tr" | "az")
    }

    /// Chinese, Japanese or Thai, if most of the letters at the start of `text` are theirs.
    pub(super) fn of_script(text: &str) -> Option<Self> {
        let letters: Vec<char> = text.chars().filter(|c| c.is_alphabetic()).take(1 << 14).collect();
        let count = |range: std::ops::RangeInclusive<char>| letters.iter().filter(|&c| range.contains(c)).count();
        let han = count('\u{3400}'..='\u{9fff}');
        let kana = count('\u{3040}'..='\u{30ff}');
        let thai = count('\u{e00}'..='\u{e7f}');
        // A character is a syllable or a word, and so outweighs several Latin letters.
        if (han + kana) * 4 > letters.len() {
            Some(Self(if kana * 10 > han { isolang::Language::Jpn } else { isolang::Language::Zho }))
        } else {
            (thai * 2 > letters.len()).then_some(Self(isolang::Language::Tha))
        }
    }

    /// The language that a text looks like, given each word and its count, if it is plainly not English. That is
    /// [`UNDETERMINED`](Self::UNDETERMINED) for an unknown language in another script.
    ///
    /// This is for refusing to use English lists, and not for choosing others. Lists of words, artificial languages
    /// and very short texts are not plainly anything.
    pub fn other_than_english<'a>(counts: impl IntoIterator<Item = (&'a str, u64)>) -> Option<Self> {
        let mut folded: FxHashMap<String, u64> = FxHashMap::default();
        for (word, count) in counts {
            // The symbols of an artificial language are often single letters, and some lists have every letter.
            let is_symbol = word.len() == 1 || word == super::UNKNOWN || !word.contains(char::is_alphabetic);
            if count > 0 && !is_symbol {
                *folded.entry(word.to_lowercase()).or_default() += count;
            }
        }
        let tokens: u64 = folded.values().sum();
        let english: u64 = ENGLISH_STOP_WORDS.split_whitespace().filter_map(|word| folded.get(word)).sum();
        // Function words are about half of running English, and a good part of any language.
        if english * 4 >= tokens {
            return None;
        }
        let mut best = None;
        let mut most = (2 * english).max(tokens / 8);
        let others = stop_words::available_languages().iter().filter_map(|code| code.parse::<Self>().ok());
        for language in others.filter(|&language| language != Self::ENGLISH) {
            let listed: FxHashSet<&str> = language.listed_stop_words().unwrap_or_default().iter().copied().collect();
            let found: Vec<u64> = listed.iter().filter_map(|&word| folded.get(word).copied()).collect();
            let covered = found.iter().sum();
            if found.len() >= MIN_FUNCTION_WORDS && covered > most {
                best = Some(language);
                most = covered;
            }
        }
        let has_no_latin = |word: &str| !word.bytes().any(|byte| byte.is_ascii_alphabetic());
        let other_script: u64 = folded.iter().filter(|(word, _)| has_no_latin(word)).map(|(_, count)| count).sum();
        best.or((other_script * 2 > tokens).then_some(Self::UNDETERMINED))
    }
}

impl FromStr for Language {
    type Err = Error;

    /// Takes `de`, `deu`, or a tag with a region or a script, such as `de-AT` or `pt_BR`.
    fn from_str(tag: &str) -> Result<Self> {
        let code = tag.split(['-', '_']).next().unwrap_or(tag).to_ascii_lowercase();
        let known = isolang::Language::from_639_1(&code).or(isolang::Language::from_639_3(&code));
        let advice = "some are en, de, fr, es, zh and ja, and und is for text in no one language";
        known.map(Self).ok_or_else(|| Error::invalid(format!("{tag:?} is not an ISO 639 language code; {advice}")))
    }
}

impl TryFrom<String> for Language {
    type Error = Error;

    fn try_from(tag: String) -> Result<Self> {
        tag.parse()
    }
}

impl From<Language> for String {
    fn from(language: Language) -> Self {
        language.code().into()
    }
}

impl fmt::Display for Language {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(self.code())
    }
}
