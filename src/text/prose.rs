//! Where the sentences of prose end.
//!
//! A sentence can end only in a gap: the marks and white space between a stop and the next word. The decision rests
//! on the gap and the words beside it, never on where lines were wrapped.

use super::Rules;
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

/// The length of the footnote mark that `text` starts with: `[1]`, `[2, 5]`, `[3-4]` or raised digits.
pub(super) fn footnote_length(text: &str) -> Option<usize> {
    let Some(inside) = text.strip_prefix('[') else {
        let rest = text.trim_start_matches(|c| matches!(c, '¹' | '²' | '³' | '⁰' | '⁴'..='⁹'));
        return (rest.len() < text.len()).then_some(text.len() - rest.len());
    };
    let rest = inside.trim_start_matches(|c: char| c.is_ascii_digit() || matches!(c, ',' | ' ' | '-' | '–'));
    let numbers = &inside[..inside.len() - rest.len()];
    // Four digits are a year.
    let are_small = numbers.split(|c: char| !c.is_ascii_digit()).all(|number| number.len() <= 3);
    let is_mark = rest.starts_with(']') && numbers.starts_with(|c: char| c.is_ascii_digit()) && are_small;
    is_mark.then_some(numbers.len() + "[]".len())
}

/// The length of the terminal's colour code that `text` starts with, such as `ESC[1;32m`. `grep` follows each with `ESC[K`.
pub(super) fn colour_code_length(text: &str) -> Option<usize> {
    let numbers = text.strip_prefix("\x1b[")?;
    let rest = numbers.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').strip_prefix(['m', 'K'])?;
    Some(text.len() - rest.len())
}

/// Whether a byte can start a stop or a line end in UTF-8.
const MAY_END: [bool; 256] = {
    let starts = b".!?\n\xd6\xd8\xdb\xe0\xe1\xe2\xe3\xef";
    let mut table = [false; 256];
    let mut at = 0;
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
    paragraph_a_line || starts_blank(after)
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
        let mut skipped_end = 0;
        for (at, c) in text[stop..].char_indices().map(|(at, c)| (stop + at, c)) {
            if at >= skipped_end && (c == '[' || c == '\x1b' || !c.is_ascii()) {
                skipped_end = at + footnote_length(&text[at..]).or(colour_code_length(&text[at..])).unwrap_or(0);
            }
            if at < skipped_end {
                continue;
            }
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
                gap.opening_quote |= gap.cut.is_some();
                gap.closing_quote |= gap.cut.is_none();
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

fn kind_of(word: &str, rules: Rules) -> Option<Abbreviation> {
    let is_plain = word.is_ascii() && !word.contains('_');
    if is_plain { abbreviations::kind(word, rules) } else { abbreviations::kind(&plain(word), rules) }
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
fn abbreviates(before: &str, after: &str, next: char, rules: Rules) -> bool {
    let (earlier, word) = last_word(before);
    let Some(kind) = kind_of(word, rules) else { return false };
    let capital = word.starts_with(char::is_uppercase);
    let opens_sentence = || matches!(first_word(after), (word, false) if abbreviations::opens_sentence(&word, rules));
    match kind {
        _ if next.is_lowercase() => kind != Abbreviation::BeforeNumber && kind != Abbreviation::Pronoun,
        Abbreviation::Title => capital || !opens_sentence(),
        Abbreviation::Leading => true,
        Abbreviation::Initial => capital && !opens_sentence() || next.is_numeric(),
        Abbreviation::Either => !opens_sentence(),
        Abbreviation::Trailing | Abbreviation::BeforeNumber => next.is_numeric(),
        Abbreviation::Pronoun => {
            let is_name =
                |word: &str| matches!(kind_of(word, rules), Some(Abbreviation::Initial | Abbreviation::Title));
            matches!(first_word(after), (word, true) if is_name(&word) && word.chars().count() == 1)
                || earlier.trim_end().strip_suffix('.').is_some_and(|text| is_name(last_word(text).1))
        }
    }
}

/// Whether `text` starts by naming who spoke, as `Mr. Darcy said` does.
fn names_speaker(text: &str, rules: Rules) -> bool {
    for chunk in next_chunks(text).take(4) {
        let chunk = plain(chunk);
        if !chunk.starts_with(char::is_uppercase) {
            return abbreviations::reports_speech(chunk.split(|c| !is_in_word(c)).next().unwrap_or_default());
        }
        let titled = chunk.strip_suffix('.').is_some_and(|word| kind_of(word, rules) == Some(Abbreviation::Title));
        if !titled && !chunk.ends_with(is_in_word) {
            break;
        }
    }
    false
}

/// Whether a sentence ends at a stop that has no space after it, as in `home.Then`. Names such as `System.Out.print`
/// and web addresses have other marks as well.
fn lacks_space(before: &str, after: &str, rules: Rules) -> bool {
    let mut letters = after.chars();
    let starts_sentence = match (letters.next(), letters.next()) {
        (Some('I' | 'A'), Some(second)) if second.is_whitespace() || is_apostrophe(second) => true,
        (Some(first), Some(second)) => first.is_uppercase() && second.is_lowercase(),
        _ => false,
    };
    if !starts_sentence || rules.tokenized {
        return false;
    }
    let (earlier, word) = last_word(before);
    let is_word = word.ends_with(char::is_lowercase) && word.chars().count() > 1 && !word.contains('.');
    let next_chunk = next_chunks(after).next().unwrap_or_default().trim_end_matches(|c| is_stop(c) || is_closer(c));
    let is_name = earlier.ends_with(['/', '@', '=']) || next_chunk.contains(['.', '/', '@', '=', '(']);
    is_word && !is_name && kind_of(word, rules).is_none_or(|kind| kind == Abbreviation::BeforeNumber)
}

/// Whether the writer of `sentence` does without capitals, given the text `after` one of its full stops: the sentence
/// starts in lower case, or the next full stop has lower case after it as well.
fn is_uncapitalised(sentence: &str, after: Option<&str>, rules: Rules) -> bool {
    let starts_lower = |text: &str| text.chars().take(64).find(|c| c.is_alphabetic()).is_some_and(char::is_lowercase);
    if starts_lower(sentence) {
        return true;
    }
    let Some(after) = after else { return false };
    let near = &after[..after.floor_char_boundary(400)];
    near.split_once('.').is_some_and(|(next_sentence, rest)| {
        let last = last_word(next_sentence).1;
        // Unknown abbreviations come in rows too, but with few words between them.
        let is_sentence = next_sentence.split_whitespace().count() >= 3 && kind_of(last, rules).is_none();
        is_sentence && rest.starts_with(char::is_whitespace) && starts_lower(rest)
    })
}

/// Whether the sentence that `text` starts with goes on after the `gap` that opens with the stop `mark` at `stop`.
fn goes_on(text: &str, stop: usize, mark: char, gap: &Gap, next: char, rules: Rules) -> bool {
    let after = &text[gap.end..];
    let is_full_stop = mark == '.' && gap.stops == 1;
    if next.is_lowercase() {
        let is_interrupted = gap.stops > 2 || gap.dash || gap.closing_quote && !is_full_stop;
        if is_interrupted || !is_uncapitalised(text, is_full_stop.then_some(after), rules) {
            return true;
        }
    }
    if gap.closing_quote {
        matches!(mark, '!' | '?') && !gap.opening_quote && names_speaker(after, rules)
    } else {
        is_full_stop && abbreviates(&text[..stop], after, next, rules)
    }
}

/// The length of the sentence that `text` starts with: more than 0 unless `text` is empty or starts a blank line.
pub(super) fn sentence_length(text: &str, paragraph_a_line: bool, rules: Rules) -> usize {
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
        // The end of a paragraph is found by the next turn of the loop.
        let Some(next) = text[at..].chars().next().filter(|&next| next != '\n' && !gap.comma) else { continue };
        match gap.cut {
            Some(cut) if !goes_on(text, stop, mark, &gap, next, rules) => return cut,
            None if gap.stops == 1 && lacks_space(&text[..stop], &text[at..], rules) => return at,
            _ => {}
        }
    }
    text.len()
}
