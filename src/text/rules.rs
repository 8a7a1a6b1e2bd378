//! How text becomes words.
//!
//! Text is split on white space into chunks, and a chunk's words depend on that chunk alone. Its typography is made
//! plain, and Unicode's word boundaries (UAX #29) then divide it. A language adds its elision and its case
//! folding, and dictionaries for the scripts that have no spaces.

use std::sync::LazyLock;

use icu_segmenter::{WordSegmenter, WordSegmenterBorrowed};
use serde::{Deserialize, Serialize};
use unicode_normalization::char::{decompose_compatible, is_combining_mark};
use unicode_normalization::{UnicodeNormalization, is_nfc};
use unicode_segmentation::UnicodeSegmentation;

use super::Language;

/// The word that stands for all words outside the vocabulary.
pub const UNKNOWN: &str = "<unk>";

/// The tokenizer's settings. They travel in the corpus and in each level, so queries meet the same rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rules {
    /// Keep upper case, rather than folding it.
    pub keep_case: bool,
    /// Take words exactly as they are split on white space, with their case and punctuation.
    pub tokenized: bool,
    /// The language, if one was named. Without one, nothing is stored, so it has no part in a digest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language: Option<Language>,
}

/// Unicode's word boundaries, with ICU's dictionaries of Chinese, Japanese, Thai, Lao, Khmer and Burmese.
static DICTIONARIES: LazyLock<WordSegmenterBorrowed> =
    LazyLock::new(|| WordSegmenter::new_dictionary(Default::default()));

impl Rules {
    /// The words of `text`, as a corpus would hold them.
    pub fn words(&self, text: &str) -> Vec<String> {
        let mut words = Vec::new();
        self.for_each_word(text, |word| words.push(word.to_string()));
        words
    }

    /// Calls `visit` on each word of `text`. Ordinary ASCII words cost no allocation.
    pub fn for_each_word(&self, text: &str, mut visit: impl FnMut(&str)) {
        for chunk in text.split_whitespace() {
            if self.tokenized {
                if is_nfc(chunk) { visit(chunk) } else { visit(&composed(chunk)) }
            } else if let Some(word) = lone_ascii_word(chunk) {
                self.fold(word, &mut visit);
            } else {
                self.divide(chunk, &mut visit);
            }
        }
    }

    /// `word` in lower case, as the language writes it.
    pub fn lower_case(&self, word: &str) -> String {
        // Turkish İ would otherwise become an i with a second dot.
        let mut word = word.replace('İ', "i");
        if self.language.is_some_and(Language::has_dotless_i) {
            word = word.replace('I', "ı");
        }
        composed(&word.to_lowercase())
    }

    /// Calls `visit` on `word`, in lower case unless case is kept.
    fn fold(&self, word: &str, visit: &mut impl FnMut(&str)) {
        if self.keep_case || word.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
            visit(word);
        } else if word.is_ascii() && word.len() <= SHORT && !self.language.is_some_and(Language::has_dotless_i) {
            let folded = &mut [0; SHORT][..word.len()];
            folded.copy_from_slice(word.as_bytes());
            folded.make_ascii_lowercase();
            visit(str::from_utf8(folded).expect("the word is ASCII"));
        } else {
            visit(&self.lower_case(word));
        }
    }

    /// The words of any chunk. This is the definition, which the ASCII path must match.
    fn divide(&self, chunk: &str, visit: &mut impl FnMut(&str)) {
        let plain = plain(chunk);
        let mut rest = plain.as_str();
        loop {
            let unknown =
                rest.as_bytes().windows(UNKNOWN.len()).position(|w| w.eq_ignore_ascii_case(UNKNOWN.as_bytes()));
            for part in rest[..unknown.unwrap_or(rest.len())].split(' ') {
                if self.language.is_some() && part.contains(is_unspaced) {
                    self.divide_by_dictionary(part, visit);
                } else {
                    part.unicode_words().for_each(|word| self.undo_elision(word, visit));
                }
            }
            let Some(start) = unknown else { return };
            visit(UNKNOWN);
            rest = &rest[start + UNKNOWN.len()..];
        }
    }

    fn divide_by_dictionary(&self, text: &str, visit: &mut impl FnMut(&str)) {
        let mut start = 0;
        for end in DICTIONARIES.segment_str(text) {
            let segment = &text[start..end];
            if segment.contains(char::is_alphanumeric) {
                self.undo_elision(segment, visit);
            }
            start = end;
        }
    }

    /// Visits `l'eau` as `l` and `eau` in a language that elides, and any other word whole.
    fn undo_elision(&self, word: &str, visit: &mut impl FnMut(&str)) {
        let mut start = 0;
        if let Some(language) = self.language.filter(|language| language.elides()) {
            for (apostrophe, _) in word.match_indices('\'') {
                let before = &word[start..apostrophe];
                if before.starts_with(char::is_alphabetic) && language.is_elided(before, &word[apostrophe + 1..]) {
                    self.fold(before, visit);
                    start = apostrophe + 1;
                }
            }
        }
        self.fold(&word[start..], visit);
    }
}

/// Whether `c` is of a script that has no spaces between words: Thai, Lao, Burmese, Khmer, kana or Han.
pub(super) fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3040}'..='\u{30ff}')
        || matches!(c, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}

/// The longest word that is folded on the stack.
const SHORT: usize = 32;

/// The word in a chunk that is a short run of ASCII letters and digits, with at most quotes and stops around it.
fn lone_ascii_word(chunk: &str) -> Option<&str> {
    let word = chunk.trim_matches(['"', '\'', ',', '.', ';', ':', '!', '?', '(', ')', '“', '”', '‘', '’']);
    ((1..=SHORT).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_alphanumeric())).then_some(word)
}

fn composed(text: &str) -> String {
    if is_nfc(text) { text.into() } else { text.nfc().collect() }
}

/// Soft hyphens, direction marks, word joiners and variation selectors: they only guide typesetting.
pub(super) fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
        || matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{e0100}'..='\u{e01ef}')
}

pub(super) fn is_apostrophe(c: char) -> bool {
    matches!(c, '\'' | '’' | '‘' | 'ʼ' | '´' | '`' | '＇')
}

/// Whether `c` is a letter, a digit or an accent.
pub(super) fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || !c.is_ascii() && is_combining_mark(c)
}

/// `chunk` in composed form, with one kind of apostrophe, no ligatures, no invisible marks and no italics.
pub(super) fn plain(chunk: &str) -> String {
    let mut text = String::with_capacity(chunk.len());
    for c in chunk.chars() {
        match c {
            _ if is_invisible(c) => {}
            _ if is_apostrophe(c) => text.push('\''),
            // Chinese punctuation divides words, even between Latin letters or digits.
            '，' | '：' | '；' | '\u{200b}' => text.push(' '),
            'ﬀ'..='ﬆ' | '０'..='９' | 'Ａ'..='Ｚ' | 'ａ'..='ｚ' => {
                decompose_compatible(c, |part| text.push(part))
            }
            _ => text.push(c),
        }
    }
    if text.contains('_') {
        text = without_underscores(&text);
    }
    if text.is_ascii() { text } else { composed(&text) }
}

/// Underscores mark italics and vanish (`_Ariel_'s`, `some_thing_`), or else divide words (`New_York`).
fn without_underscores(text: &str) -> String {
    let parts: Vec<&str> = text.split('_').collect();
    let inside = |pair: &[&str]| pair[0].ends_with(is_in_word) && pair[1].starts_with(is_in_word);
    let italic = parts.len() % 2 == 1 && !text.contains("__") && !parts.windows(2).all(inside);
    let mut joined = String::from(parts[0]);
    for part in &parts[1..] {
        if !italic && joined.ends_with(is_in_word) && part.starts_with(is_in_word) {
            joined.push(' ');
        }
        joined.push_str(part);
    }
    joined
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ascii_path_equals_unicodes_rules() {
        let alphabet: Vec<char> = "aZ7é'’\"“.,;:!(_-".chars().collect();
        let french = Rules { language: "fr".parse().ok(), ..Rules::default() };
        for rules in [Rules::default(), Rules { keep_case: true, ..Rules::default() }, french] {
            for length in 1..=4 {
                for number in 0..alphabet.len().pow(length) {
                    let digit = |place| alphabet[number / alphabet.len().pow(place) % alphabet.len()];
                    let chunk: String = (0..length).map(digit).collect();
                    let mut expected = Vec::new();
                    rules.divide(&chunk, &mut |word| expected.push(word.to_string()));
                    assert_eq!(rules.words(&chunk), expected, "{chunk}");
                }
            }
        }
    }
}
