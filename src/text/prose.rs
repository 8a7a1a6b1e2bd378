//! Where the sentences of prose end.
//!
//! A sentence can end only in a gap: the marks and white space between a stop and the next word. The decision rests
//! on the gap and the words beside it, never on where lines were wrapped.

use super::abbreviations::{self, Abbreviation};
use super::rules::{is_apostrophe, is_in_word, is_invisible, plain};

/// Stops that end a sentence with no space after them.
fn is_wide_stop(c: char) -> bool {
    matches!(c, '。' | '！' | '？' | '｡')
}

/// Marks that can end a sentence, in the Latin, Chinese, Indic, Arabic, Armenian, Ethiopic and other scripts.
pub(super) fn is_stop(c: char) -> bool {
    matches!(c, '.' | '!' | '?' | '…' | '‼' | '⁇'..='⁉' | '．' | '।' | '॥' | '؟' | '۔' | '։' | '።' | '፧' | '။' | '។')
        || is_wide_stop(c)
}

fn is_quote(c: char) -> bool {
    matches!(c, '"' | '“' | '”' | '„' | '«' | '»' | '‹' | '›' | '」' | '』') || is_apostrophe(c)
}

/// Marks that may follow a sentence's stop.
pub(super) fn is_closer(c: char) -> bool {
    is_quote(c) || matches!(c, ')' | ']' | '}' | '）' | '》' | '】' | '_' | '*') || is_invisible(c)
}

/// Whether a byte can start a stop or a line end in UTF-8.
const MAY_END: [bool; 256] = {
    let (mut table, starts, mut at) = ([false; 256], b".!?\n\xd6\xd8\xdb\xe0\xe1\xe2\xe3\xef", 0);
    while at < starts.len() {
        table[starts[at] as usize] = true;
        at += 1;
    }
    table
};

/// Whether the line that `text` starts with is blank, and ends.
pub(super) fn starts_blank(text: &str) -> bool {
    text.trim_start_matches(|c: char| c != '\n' && (c.is_whitespace() || is_invisible(c))).starts_with('\n')
}

/// Whether a line ends its paragraph, given the text `after` its line break.
fn ends_paragraph(after: &str, paragraph_a_line: bool) -> bool {
    starts_blank(after) || paragraph_a_line && !after.trim_start_matches([' ', '\t']).starts_with(char::is_lowercase)
}

/// What lies between a stop and the next word.
#[derive(Default)]
struct Gap {
    /// Where the next word starts, or the paragraph ends.
    end: usize,
    /// Where the sentence would end: at the first space or dash after the last stop.
    cut: Option<usize>,
    stops: usize,
    /// A comma or the like, after which the sentence goes on.
    comma: bool,
    dash: bool,
    closing_quote: bool,
    opening_quote: bool,
}

impl Gap {
    fn after(text: &str, stop: usize, paragraph_a_line: bool) -> Self {
        let mut gap = Self { end: text.len(), ..Self::default() };
        for (at, c) in text[stop..].char_indices().map(|(at, c)| (stop + at, c)) {
            let rest = &text[at + c.len_utf8()..];
            if c == '\n' && ends_paragraph(rest, paragraph_a_line) || c.is_alphanumeric() && !is_apostrophe(c) {
                gap.end = at;
                break;
            }
            let dash = matches!(c, '‒'..='―') || c == '-' && rest.starts_with('-');
            if dash || c.is_whitespace() {
                gap.dash |= dash;
                gap.cut.get_or_insert(at);
            } else if is_stop(c) {
                gap.stops += if c == '…' { 3 } else { 1 };
                gap.cut = None;
            } else if is_quote(c) {
                *(if gap.cut.is_some() { &mut gap.opening_quote } else { &mut gap.closing_quote }) = true;
            } else {
                gap.comma |= matches!(c, ',' | ';' | ':' | '\u{37e}');
            }
        }
        gap
    }
}

/// The short word that `text` ends with, and the text before it. A word may hold dots, as `U.S` does.
fn last_word(text: &str) -> (&str, &str) {
    let in_word = |c| is_in_word(c) || is_invisible(c) || is_apostrophe(c) || matches!(c, '.' | '_');
    let start = text.char_indices().rev().take(24).take_while(|&(_, c)| in_word(c)).last();
    let (before, word) = text.split_at(start.map_or(text.len(), |(at, _)| at));
    (before, word.trim_start_matches(|c: char| !c.is_alphanumeric() || is_apostrophe(c)))
}

fn kind_of(word: &str) -> Option<Abbreviation> {
    if word.is_ascii() && !word.contains('_') { abbreviations::kind(word) } else { abbreviations::kind(&plain(word)) }
}

/// The first few words of `text` as split on white space, within its paragraph.
fn next_chunks(text: &str) -> impl Iterator<Item = &str> {
    let near = &text[..text.floor_char_boundary(200)];
    near.split('\n').take_while(|line| !line.trim().is_empty()).flat_map(str::split_whitespace)
}

/// The letters that `text` starts with, made plain, and whether a full stop follows them.
fn first_word(text: &str) -> (String, bool) {
    let chunk = plain(next_chunks(text).next().unwrap_or_default());
    let (word, rest) = chunk.split_at(chunk.find(|c| !is_in_word(c)).unwrap_or(chunk.len()));
    (word.into(), rest.starts_with('.'))
}

/// Whether the full stop between `before` and the word that starts `after` belongs to an abbreviation.
fn abbreviates(before: &str, after: &str, next: char) -> bool {
    let (earlier, word) = last_word(before);
    let Some(kind) = kind_of(word) else { return false };
    let capital = word.starts_with(char::is_uppercase);
    let opens_sentence = || matches!(first_word(after), (word, false) if abbreviations::opens_sentence(&word));
    match kind {
        _ if next.is_lowercase() => kind != Abbreviation::BeforeNumber && kind != Abbreviation::Pronoun,
        Abbreviation::Title => capital || !opens_sentence(),
        Abbreviation::Leading => true,
        Abbreviation::Initial => capital && !opens_sentence() || next.is_numeric(),
        Abbreviation::Either => !opens_sentence(),
        Abbreviation::Trailing | Abbreviation::BeforeNumber => next.is_numeric(),
        Abbreviation::Pronoun => {
            let is_name = |word: &str| matches!(kind_of(word), Some(Abbreviation::Initial | Abbreviation::Title));
            matches!(first_word(after), (word, true) if is_name(&word) && word.chars().count() == 1)
                || earlier.trim_end().strip_suffix('.').is_some_and(|text| is_name(last_word(text).1))
        }
    }
}

/// Whether `text` starts by naming who spoke, as `Mr. Darcy said` does.
fn names_speaker(text: &str) -> bool {
    for chunk in next_chunks(text).take(4) {
        let chunk = plain(chunk);
        if !chunk.starts_with(char::is_uppercase) {
            return abbreviations::reports_speech(chunk.split(|c| !is_in_word(c)).next().unwrap_or_default());
        }
        let titled = chunk.strip_suffix('.').is_some_and(|word| kind_of(word) == Some(Abbreviation::Title));
        if !titled && !chunk.ends_with(is_in_word) {
            break;
        }
    }
    false
}

/// The length of the sentence that `text` starts with: more than 0 unless `text` is empty or starts a blank line.
pub(super) fn sentence_length(text: &str, paragraph_a_line: bool) -> usize {
    // One who starts a sentence in lower case may start the next one so too.
    let uncapitalised = text.chars().take(32).find(|c| c.is_alphanumeric()).is_some_and(char::is_lowercase);
    let mut at = 0;
    while let Some(skipped) = text.as_bytes()[at..].iter().position(|&byte| MAY_END[byte as usize]) {
        let stop = at + skipped;
        let mark = text[stop..].chars().next().unwrap_or_default();
        at = stop + mark.len_utf8();
        if mark == '\n' && ends_paragraph(&text[at..], paragraph_a_line) {
            return stop;
        } else if is_wide_stop(mark) {
            let opens = |c| matches!(c, '“' | '‘');
            return text.len() - text[at..].trim_start_matches(|c| is_stop(c) || is_closer(c) && !opens(c)).len();
        } else if !is_stop(mark) {
            continue;
        }
        let gap = Gap::after(text, stop, paragraph_a_line);
        at = gap.end;
        let after = &text[at..];
        let (Some(cut), Some(next), false) = (gap.cut, after.chars().next(), gap.comma) else { continue };
        let runs_on = next.is_lowercase() && (!uncapitalised || gap.stops > 2 || gap.dash || gap.closing_quote);
        // The end of a paragraph is found by the next turn of the loop.
        let goes_on = if runs_on || next == '\n' {
            true
        } else if gap.closing_quote {
            matches!(mark, '!' | '?') && !gap.opening_quote && names_speaker(after)
        } else {
            mark == '.' && gap.stops == 1 && abbreviates(&text[..stop], after, next)
        };
        if !goes_on {
            return cut;
        }
    }
    text.len()
}
