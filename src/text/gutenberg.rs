//! Removes Project Gutenberg's header and licence, also from books that were joined into one file.

use std::ops::Range;

use memchr::memmem;

use super::decode::count_lines;
use super::prose::starts_blank;

/// More than the longest header, and than the longest licence, in bytes.
pub(super) const REACH: usize = 32 << 10;

/// How the paragraph that credits a book's transcribers begins, in lower case.
const CREDITS: [&str; 7] = [
    "produced by",
    "e-text prepared by",
    "etext prepared by",
    "this etext was",
    "this e-text was",
    "this ebook was",
    "transcribed from",
];

/// The lines that close a header, or open a licence.
struct Marker {
    lines: Range<usize>,
    starts_book: bool,
}

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |end| end + 1)
}

fn line_end(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |end| at + end)
}

fn paragraph_end(text: &str, at: usize) -> usize {
    let mut ends = text[at..].match_indices('\n').map(|(end, _)| at + end);
    ends.find(|end| starts_blank(&text[end + 1..])).unwrap_or(text.len())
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
    let margin = lead.trim_end_matches(['*', ' ', '\t', '\r', '\u{feff}']);
    let starred = lead[margin.len()..].contains('*');
    // With no stars, only a title may follow: "End of Project Gutenberg's Emma", "End of the Project Gutenberg EBook".
    let titled = || {
        let rest = text[at + "Gutenberg".len()..].trim_start();
        text[lead.len()..].starts_with('E') && rest.starts_with(|c: char| c.is_uppercase() || "'’e".contains(c))
    };
    if !(margin.is_empty() || margin.ends_with('\n')) || !(starred || !starts_book && titled()) {
        return None;
    }
    // A long title takes the closing stars to a later line.
    let near = &text[..text.floor_char_boundary(at + 400)];
    let stars = near[at..paragraph_end(near, at)].find('*').unwrap_or(0);
    Some(Marker { lines: margin.len()..line_end(text, at + stars), starts_book })
}

fn markers(text: &str) -> Vec<Marker> {
    let places =
        ["GUTENBERG", "Gutenberg", "SMALL PRINT"].into_iter().flat_map(|word| memmem::find_iter(text.as_bytes(), word));
    let mut markers: Vec<Marker> = places.filter_map(|at| marker_at(text, at)).collect();
    markers.sort_by_key(|marker| marker.lines.start);
    markers
}

/// Where the book starts, given the end of its header.
fn after_credits(text: &str, header_end: usize) -> usize {
    let start = text.len() - text[header_end..].trim_start().len();
    let near = &text[..text.floor_char_boundary(start + 600)];
    let end = paragraph_end(near, start);
    let paragraph = text[start..end].to_lowercase();
    if end < near.len() && CREDITS.iter().any(|credit| paragraph.starts_with(credit)) { end } else { header_end }
}

/// Where a header begins that ends at `marker` and follows other text: at its first mention of the project.
fn header_start(text: &str, after: usize, marker: usize) -> usize {
    let from = text.floor_char_boundary(marker.saturating_sub(REACH)).max(after);
    let mention = text[from..marker].to_ascii_lowercase().find("project gutenberg");
    mention.map_or(marker, |at| line_start(text, from + at).max(after))
}

/// Where a licence ends that starts at `marker` and is followed by other text: at the last line about the project.
fn licence_end(text: &str, marker: usize) -> usize {
    let near = &text[..text.floor_char_boundary(marker + REACH)];
    let licence = near[marker..].to_ascii_lowercase();
    line_end(near, marker + licence.rfind("gutenberg").max(licence.rfind("new ebooks")).unwrap_or(0))
}

/// Empties the lines of headers and licences, so that line numbers hold, and returns how many had text.
///
/// `text` is a window on a file. Unless it `ends_file`, markers in its last `2 * REACH` bytes wait for the next call.
pub(super) fn strip(text: &mut String, starts_file: bool, ends_file: bool) -> u64 {
    let markers = markers(text);
    let (mut kept, mut done, mut removed) = (String::new(), 0, 0);
    for (number, marker) in markers.iter().enumerate() {
        let Range { start, end } = marker.lines;
        if start < done || !ends_file && start + 2 * REACH > text.len() {
            continue;
        }
        let next_book = markers[number..]
            .iter()
            .take_while(|next| next.lines.start < start + 2 * REACH)
            .find(|next| next.starts_book);
        let from = match marker.starts_book {
            true if starts_file && number == 0 && start < REACH => 0,
            true => header_start(text, done, start),
            false => start,
        };
        let to = match next_book {
            Some(next) => after_credits(text, next.lines.end),
            None if ends_file && text.len() < start + REACH => text.len(),
            None => licence_end(text, start).max(end),
        };
        kept.push_str(&text[done..from]);
        kept.extend(std::iter::repeat_n('\n', count_lines(&text[from..to]) as usize));
        removed += text[from..to].lines().filter(|line| !line.trim().is_empty()).count() as u64;
        done = to;
    }
    if done > 0 {
        text.replace_range(..done, &kept);
    }
    removed
}
