//! Removes Project Gutenberg's header and licence, also from books that were joined into one file.
//!
//! A marker line shows where a book starts or ends. The text beside it goes too, but only as far as it is plainly
//! Gutenberg's: back to the line that opens a header, and on to the line that closes a licence.

use std::ops::Range;

use memchr::memmem;

use super::decode::count_lines;
use super::layout::unwrap_lines;

/// More than the longest header, and than the longest licence, in bytes.
pub(super) const REACH: usize = 32 << 10;
/// More than the longest stretch of a header that has none of its `TERMS`, in bytes.
const LONGEST_DIGRESSION: usize = 2 << 10;
/// More than the longest paragraph of credits, in bytes.
const LONGEST_NOTE: usize = 600;

/// Words that run through a header, in lower case.
const TERMS: [&str; 7] = ["gutenberg", "etext", "ebook", "small print", "copyright", "donation", "warrant"];

/// How the paragraphs begin that Gutenberg puts right after a marker, in lower case.
const NOTES: [&str; 11] = [
    "produced by",
    "e-text prepared by",
    "etext prepared by",
    "this etext was",
    "this e-text was",
    "this ebook was",
    "transcribed from",
    "note: project gutenberg",
    "note: images of the original",
    "this file should be named",
    "updated editions will replace",
];

/// LF, and the CR that stands for a line break in a paragraph.
const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// The lines that close a header, or open a licence.
struct Marker {
    lines: Range<usize>,
    starts_book: bool,
}

fn line_end(text: &str, at: usize) -> usize {
    text[at..].find(LINE_ENDS).map_or(text.len(), |end| at + end)
}

/// `text` without its last word, if that is `word` in any case.
fn strip_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let text = text.trim_end();
    let (rest, last) = text.split_at_checked(text.len().checked_sub(word.len())?)?;
    last.eq_ignore_ascii_case(word).then_some(rest)
}

/// The marker whose `Gutenberg` or `SMALL PRINT` is at `at`, if it is one.
fn marker_at(text: &str, at: usize) -> Option<Marker> {
    let before = &text[..at];
    let (lead, starts_book) = if text[at..].starts_with("SMALL") {
        (strip_word(strip_word(before, "the")?.trim_end_matches(['*', ' ']), "end")?, true)
    } else {
        let before = strip_word(before, "project")?;
        let before = strip_word(before, "copyrighted").unwrap_or(before);
        let before = strip_word(strip_word(before, "the").or(strip_word(before, "this")).unwrap_or(before), "of")?;
        strip_word(before, "start").map(|lead| (lead, true)).or(strip_word(before, "end").map(|lead| (lead, false)))?
    };
    let margin = lead.trim_end_matches(['*', ' ', '\t', '\u{feff}']);
    let starts_line = margin.is_empty() || margin.ends_with(LINE_ENDS);
    let is_starred = lead[margin.len()..].contains('*');
    // With no stars, only a title may follow: "End of Project Gutenberg's Emma", "End of the Project Gutenberg EBook".
    let is_titled = || {
        let rest = text[at + "Gutenberg".len()..].trim_start();
        text[lead.len()..].starts_with('E') && rest.starts_with(|c: char| c.is_uppercase() || "'’e".contains(c))
    };
    if !starts_line || !(is_starred || !starts_book && is_titled()) {
        return None;
    }
    let mut end = line_end(text, at);
    // A long title takes the closing stars to the next line.
    if is_starred && !text[at..end].contains('*') {
        let next_end = line_end(text, text.len() - text[end..].trim_start().len());
        if text[end..next_end].trim_end().ends_with("**") {
            end = next_end;
        }
    }
    Some(Marker { lines: margin.len()..end, starts_book })
}

fn markers(text: &str) -> Vec<Marker> {
    let places =
        ["GUTENBERG", "Gutenberg", "SMALL PRINT"].into_iter().flat_map(|word| memmem::find_iter(text.as_bytes(), word));
    let mut markers: Vec<Marker> = places.filter_map(|at| marker_at(text, at)).collect();
    markers.sort_by_key(|marker| marker.lines.start);
    markers
}

/// `text` in lower case, from its first word.
fn opening(text: &str) -> String {
    text.trim_start_matches(|c: char| !c.is_alphanumeric()).to_ascii_lowercase()
}

/// Whether a line with this `opening` is the title of a header, such as `The Project Gutenberg EBook of Emma`.
fn is_title(opening: &str) -> bool {
    let rest = opening.strip_prefix("the ").unwrap_or(opening).strip_prefix("project gutenberg");
    let kinds = [" ebook", " etext", " e-text", " edition", "'s", "’s"];
    rest.is_some_and(|rest| kinds.iter().any(|kind| rest.starts_with(kind)))
}

/// Where the header begins that ends `before`, or the length of `before` if it has none. The oldest books may have
/// their small print at the end, and then the title is that of the book before it.
fn header_start(before: &str, book_follows: bool) -> usize {
    let mut start = before.len();
    let mut last_term = before.len();
    let mut at = before.len();
    for line in before.split_inclusive(LINE_ENDS).rev() {
        at -= line.len();
        if last_term - at > LONGEST_DIGRESSION || before.len() - at > REACH {
            break;
        }
        let opening = opening(line);
        if TERMS.iter().any(|term| opening.contains(term)) {
            last_term = at;
        }
        let is_title = book_follows && is_title(&opening);
        if is_title || opening.starts_with("start**the small print") {
            start = at;
        }
        // Only the old headers, whose marker is the end of the small print, repeat their title.
        if is_title && !before[at..].contains("SMALL PRINT") {
            break;
        }
    }
    start
}

/// Whether a line with this `opening` has Project Gutenberg as its subject.
fn is_about_project(opening: &str) -> bool {
    opening.strip_prefix("the ").unwrap_or(opening).starts_with("project gutenberg")
}

/// The length of the paragraphs at the start of `after` that are Gutenberg's notes. After a book, so is any line
/// about the project.
fn notes_length(after: &str, follows_book: bool) -> usize {
    let mut near = after[..after.floor_char_boundary(8 * LONGEST_NOTE)].to_string();
    unwrap_lines(&mut near, false);
    let mut length = 0;
    let mut at = 0;
    let mut is_in_note = false;
    for line in near.split_inclusive(LINE_ENDS) {
        at += line.len();
        let opening = opening(line);
        if is_title(&opening) {
            break;
        }
        is_in_note |= NOTES.iter().any(|note| opening.starts_with(note));
        if is_in_note || follows_book && is_about_project(&opening) {
            // A note counts once its paragraph has ended, in good time.
            let has_ended = line.ends_with('\n');
            if !is_in_note || has_ended && near[length..at].trim().len() <= LONGEST_NOTE {
                length = at;
            } else if has_ended {
                break;
            }
            is_in_note &= !has_ended;
        } else if !opening.is_empty() {
            break;
        }
    }
    length
}

/// The length of the licence that `after` starts with.
fn licence_length(after: &str) -> usize {
    let near = after[..after.floor_char_boundary(REACH)].to_ascii_lowercase();
    let heading = ["start: full license", "the full project gutenberg"].iter().find_map(|heading| near.find(heading));
    let Some(heading) = heading.filter(|&at| at <= 2 * LONGEST_DIGRESSION) else { return notes_length(after, true) };
    // The licence closes with two mentions of new books, in one sentence. One that was cut short ends where its words do.
    let mut end = heading;
    for (at, _) in near.match_indices("gutenberg").filter(|&(at, _)| at > heading) {
        if at - end > 2 * LONGEST_DIGRESSION {
            break;
        }
        end = at;
        let last_sentence = &near[at..near.floor_char_boundary(at + LONGEST_NOTE / 2)];
        if let Some(close) = last_sentence.find("new ebooks.").or(last_sentence.find("end: full license")) {
            return line_end(&near, at + close);
        }
    }
    line_end(&near, end)
}

/// Empties the lines of headers and licences, so that line numbers hold, and returns how many had text.
///
/// `text` is a window on a file. Unless it `ends_file`, markers in its last `2 * REACH` bytes wait for the next call.
pub(super) fn strip(text: &mut String, ends_file: bool) -> u64 {
    let markers = markers(text);
    let mut kept = String::new();
    let mut done = 0;
    let mut removed = 0;
    for (number, marker) in markers.iter().enumerate() {
        let Range { start, end } = marker.lines;
        if start < done || !ends_file && start + 2 * REACH > text.len() {
            continue;
        }
        let next_marker = markers[number..].iter().map(|next| next.lines.start).find(|&next| next >= end);
        let after = &text[end..next_marker.unwrap_or(text.len())];
        let (from, to) = if marker.starts_book {
            let book_follows = after.contains(char::is_alphanumeric);
            (done + header_start(&text[done..start], book_follows), end + notes_length(after, false))
        } else {
            (start, end + licence_length(after))
        };
        kept.push_str(&text[done..from]);
        kept.extend(std::iter::repeat_n('\n', count_lines(&text[from..to]) as usize));
        removed += text[from..to].split(LINE_ENDS).filter(|line| !line.trim().is_empty()).count() as u64;
        done = to;
    }
    if done > 0 {
        text.replace_range(..done, &kept);
    }
    removed
}
