//! How text becomes words.
//!
//! Text is split on white space into chunks, and a chunk's words depend on that chunk alone. Its typography is made
//! plain, and Unicode's word boundaries (UAX #29) then divide it.

use serde::{Deserialize, Serialize};
use unicode_normalization::char::{decompose_compatible, is_combining_mark};
use unicode_normalization::{UnicodeNormalization, is_nfc};
use unicode_segmentation::UnicodeSegmentation;

/// The word that stands for all words outside the vocabulary.
pub const UNKNOWN: &str = "<unk>";

/// The tokenizer's settings. They travel in the corpus and in each level, so queries meet the same rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rules {
    /// Keep upper case, rather than folding it.
    pub keep_case: bool,
    /// Take words exactly as they are split on white space, with their case and punctuation.
    pub tokenized: bool,
}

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
                self.fold_ascii(word, &mut visit);
            } else {
                self.divide(chunk, &mut visit);
            }
        }
    }

    fn fold_ascii(&self, word: &str, visit: &mut impl FnMut(&str)) {
        if self.keep_case || !word.bytes().any(|byte| byte.is_ascii_uppercase()) {
            return visit(word);
        }
        let folded = &mut [0; SHORT][..word.len()];
        folded.copy_from_slice(word.as_bytes());
        folded.make_ascii_lowercase();
        visit(str::from_utf8(folded).expect("the word is ASCII"));
    }

    /// The words of any chunk. This is the definition, which the ASCII path must match.
    fn divide(&self, chunk: &str, visit: &mut impl FnMut(&str)) {
        let plain = plain(chunk);
        let mut rest = plain.as_str();
        loop {
            let unknown =
                rest.as_bytes().windows(UNKNOWN.len()).position(|w| w.eq_ignore_ascii_case(UNKNOWN.as_bytes()));
            for word in rest[..unknown.unwrap_or(rest.len())].split(' ').flat_map(str::unicode_words) {
                if word.is_ascii() && word.len() <= SHORT {
                    self.fold_ascii(word, visit);
                } else if self.keep_case {
                    visit(word);
                } else {
                    // Turkish İ would otherwise become an i with a second dot.
                    visit(&composed(&word.replace('İ', "i").to_lowercase()));
                }
            }
            let Some(start) = unknown else { return };
            visit(UNKNOWN);
            rest = &rest[start + UNKNOWN.len()..];
        }
    }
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
        for rules in [Rules::default(), Rules { keep_case: true, tokenized: false }] {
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
