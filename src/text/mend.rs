//! Takes out of a sentence what printing or the web put into it: words broken at a line's end, footnote marks,
//! entities, addresses and a terminal's colour codes.
//!
//! This is apart from the rules for words, which stored levels depend on and which see one chunk at a time.

use std::borrow::Cow;
use std::cell::OnceCell;

use memchr::{memchr2, memchr2_iter, memchr3, memmem};

use super::prose::{colour_code_length, footnote_length};
use super::rules::{is_in_word, is_unspaced};
use super::{UNKNOWN, abbreviations};

/// How far around a broken word its other spellings are looked for, in bytes.
const NEAR: usize = 32 << 10;
/// Text in which one line of this many ends in a hyphen was set with broken words.
const LINES_PER_HYPHEN: usize = 50;

/// Mends the sentences of one text.
pub(super) struct Mender<'a> {
    text: &'a str,
    breaks_words: OnceCell<bool>,
}

impl<'a> Mender<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, breaks_words: OnceCell::new() }
    }

    /// The mended `sentence`, which must be a part of the text.
    pub fn mend(&self, sentence: &'a str) -> Cow<'a, str> {
        // With no early exit, the compiler tests a whole vector of bytes at once.
        if !sentence.bytes().fold(false, |found, byte| found | may_need_mending(byte)) {
            return sentence.into();
        }
        let mut mended = self.join_lines(sentence);
        // The bytes 0xc2 and 0x81 are in every raised digit.
        let bytes = mended.as_bytes();
        if memchr3(b'&', b'/', b'[', bytes).or(memchr2(0xc2, 0x81, bytes)).is_some() {
            mended = without_marks(&html_escape::decode_html_entities(&mended)).into();
        }
        mended
    }

    /// Closes up the line breaks that fall inside words.
    fn join_lines(&self, sentence: &'a str) -> Cow<'a, str> {
        let mut joined = String::new();
        let mut done = 0;
        for at in memchr2_iter(b'\n', b'\r', sentence.as_bytes()) {
            if at < done {
                continue;
            }
            let before = sentence[done..at].trim_end();
            let after = || sentence[at..].trim_start();
            let kept = match before.chars().next_back() {
                Some('\u{ad}') => before,
                Some(hyphen @ ('-' | '‐')) => {
                    let before = &before[..before.len() - hyphen.len_utf8()];
                    if !self.is_broken_word(before, after()) {
                        continue;
                    }
                    before
                }
                Some(last) if is_unspaced(last) && after().starts_with(is_unspaced) => before,
                _ => continue,
            };
            joined.push_str(kept);
            done = sentence.len() - after().len();
        }
        if done == 0 { sentence.into() } else { (joined + &sentence[done..]).into() }
    }

    /// Whether a hyphen at the end of a line, between `before` and `after`, breaks one word (`strik-ing`) rather than
    /// joining two (`well-known`). The text's own spellings decide, and else its habit.
    fn is_broken_word(&self, before: &str, after: &'a str) -> bool {
        let first = &before[before.trim_end_matches(char::is_alphabetic).len()..];
        let second = &after[..after.len() - after.trim_start_matches(char::is_alphabetic).len()];
        if first.is_empty() || !second.starts_with(char::is_lowercase) {
            return false;
        }
        let at = after.as_ptr().addr() - self.text.as_ptr().addr();
        let near = &self.text
            [self.text.floor_char_boundary(at.saturating_sub(NEAR))..self.text.floor_char_boundary(at + NEAR)];
        if count_word(near, &format!("{first}-{second}"), 1) > 0 {
            return false;
        }
        if count_word(near, &format!("{first}{second}"), 1) > 0 {
            return true;
        }
        // Each half is found once where it stands.
        let are_both_words = || [first, second].iter().all(|half| count_word(near, half, 2) == 2);
        self.breaks_words() && !abbreviations::keeps_hyphen(first, second) && !are_both_words()
    }

    fn breaks_words(&self) -> bool {
        *self.breaks_words.get_or_init(|| {
            let lines = self.text.split(['\n', '\r']).map(str::trim_end).filter(|line| !line.is_empty());
            let is_broken =
                |line: &&str| line.strip_suffix(['-', '‐']).is_some_and(|line| line.ends_with(char::is_alphabetic));
            lines.clone().filter(is_broken).count() * LINES_PER_HYPHEN >= lines.count()
        })
    }
}

/// Whether `byte` is one that all mending needs one of. Most sentences have none, even with curly quotes and dashes.
fn may_need_mending(byte: u8) -> bool {
    let is_mark = (byte == b'&') | (byte == b'/') | (byte == b'[') | (byte == b'-');
    // In UTF-8, these are in the soft hyphen, the raised digits and Unicode's hyphen.
    let is_in_mark = (byte == 0xc2) | (byte == 0x81) | (byte == 0x90);
    let may_start_unspaced = (byte >= 0xe0) & (byte != 0xe2);
    is_mark | is_in_mark | may_start_unspaced
}

/// How often `text` has `word` whole, up to `most` times.
fn count_word(text: &str, word: &str, most: usize) -> usize {
    let is_whole = |&at: &usize| !text[..at].ends_with(is_in_word) && !text[at + word.len()..].starts_with(is_in_word);
    memmem::find_iter(text.as_bytes(), word).filter(is_whole).take(most).count()
}

/// The length of the web address that `text` starts with.
fn address_length(text: &str) -> Option<usize> {
    let starts_with = |start: &str| text.get(..start.len()).is_some_and(|text| text.eq_ignore_ascii_case(start));
    let ends_address = |c: char| c.is_whitespace() || is_unspaced(c) || !c.is_ascii() && !c.is_alphanumeric();
    let length = || text.find(ends_address).unwrap_or(text.len());
    let is_address = ["http://", "https://", "ftp://"].into_iter().any(starts_with)
        || starts_with("www.") && text[..length()].contains('/');
    is_address.then(length)
}

/// `text` without footnote marks and colour codes. A web address becomes the unknown word, so that its neighbours do not meet.
fn without_marks(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(next) = rest.chars().next() {
        // A raised digit right after a letter or a digit may be a power, as in `km²`.
        let may_be_footnote = next == '[' || !kept.ends_with(is_in_word);
        let length = if let Some(length) = address_length(rest) {
            kept.extend([" ", UNKNOWN, " "]);
            length
        } else if let Some(length) = colour_code_length(rest) {
            length
        } else if let Some(length) = footnote_length(rest).filter(|_| may_be_footnote) {
            kept.push(' ');
            length
        } else {
            kept.push(next);
            next.len_utf8()
        };
        rest = &rest[length..];
    }
    kept
}
