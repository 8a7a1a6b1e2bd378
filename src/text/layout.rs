//! Tells wrapped prose, a paragraph a line and a sentence a line apart, from a sample of a file.
//!
//! The evidence is at the joints, where one line of text directly follows another. In wrapped prose they fall inside
//! sentences. Otherwise each line stands alone, and is a paragraph if lines often hold several sentences.

use super::Format;
use super::decode::single_spaced;
use super::prose::{is_closer, is_stop, sentence_length};

/// Text with fewer sentence ends than one in this many bytes has had its punctuation removed.
const BYTES_PER_STOP: usize = 1500;
/// No ordinary wrapping leaves a line this long, in characters.
const UNWRAPPED: usize = 135;

#[derive(Default)]
struct Evidence {
    bytes: usize,
    lines: usize,
    longest: usize,
    /// Lines that end with a stop.
    closed: usize,
    /// Sentence ends inside lines.
    inner: usize,
    joints: usize,
    /// The length of the line before each joint that has no stop.
    open: Vec<usize>,
    /// Open joints with no capital after them.
    running_on: usize,
    /// Open joints after a comma or a semicolon.
    commas: usize,
    /// Lines that follow a stop or a blank line, and those of them that start in lower case.
    fresh: usize,
    fresh_lower: usize,
}

fn first_letter(line: &str) -> Option<char> {
    line.chars().find(|c| c.is_alphanumeric())
}

fn is_closed(line: &str) -> bool {
    line.trim_end_matches(|c: char| is_closer(c) || c.is_whitespace()).ends_with(is_stop)
}

impl Evidence {
    fn of(sample: &str) -> Self {
        let mut found = Self::default();
        let mut previous: Option<&str> = None;
        for line in sample.lines().map(str::trim) {
            let Some(first) = first_letter(line) else {
                previous = None;
                continue;
            };
            found.bytes += line.len();
            found.lines += 1;
            found.longest = found.longest.max(line.chars().count());
            found.closed += usize::from(is_closed(line));
            let mut rest = &line[sentence_length(line, false)..];
            while first_letter(rest).is_some() {
                found.inner += 1;
                rest = &rest[sentence_length(rest, false)..];
            }
            found.joints += usize::from(previous.is_some());
            if let Some(before) = previous.replace(line).filter(|before| !is_closed(before)) {
                found.open.push(before.chars().count());
                found.running_on += usize::from(!first.is_uppercase());
                found.commas += usize::from(before.ends_with([',', ';', '，']));
            } else {
                found.fresh += 1;
                found.fresh_lower += usize::from(!first.is_uppercase());
            }
        }
        found.open.sort_unstable();
        found
    }

    fn punctuated(&self) -> bool {
        (self.closed + self.inner) * BYTES_PER_STOP > self.bytes
    }

    fn capitalised(&self) -> bool {
        self.fresh_lower * 4 <= self.fresh
    }

    fn runs_on(&self) -> bool {
        self.running_on * 2 >= self.open.len() && (self.capitalised() || self.inner * 2 >= self.closed)
    }

    fn fills_a_width(&self) -> bool {
        let open = self.open.len();
        open >= 8 && {
            let (short, long) = (self.open[open / 4], self.open[open * 9 / 10]);
            long >= 50 && short * 100 >= long * 85
        }
    }

    fn wrapped(&self) -> bool {
        let open = self.open.len();
        let verse = self.commas * 4 >= open;
        open > 0 && open * 4 >= self.joints && (self.runs_on() || self.fills_a_width() || verse)
    }

    fn prose(&self) -> Format {
        let unspaced = self.joints * 2 >= self.lines;
        // Wide wrapping breaks few lines, but those are all nearly the longest. Headings are short.
        let widely_wrapped = self.open.get(self.open.len() / 2).is_some_and(|median| median * 10 >= self.longest * 9);
        if unspaced && self.longest >= UNWRAPPED && !self.wrapped() && !widely_wrapped {
            Format::Paragraphs
        } else {
            Format::Prose
        }
    }
}

/// Whether `sample` is wrapped prose with a blank line after every line. It takes several signs of wrapping at once,
/// since short paragraphs, headings and posts also stand between blank lines.
pub(super) fn is_double_spaced(sample: &str) -> bool {
    let lines = sample.lines().map(|line| first_letter(line).is_some());
    let joints = lines.clone().zip(lines.clone().skip(1)).filter(|&(this, next)| this && next).count();
    joints * 10 < lines.filter(|&text| text).count() && {
        let found = Evidence::of(&single_spaced(sample));
        let plainly = found.fills_a_width() || found.fresh >= 8 && found.capitalised();
        found.punctuated() && found.open.len() * 2 >= found.joints && found.runs_on() && plainly
    }
}

/// How the prose in `sample` marks its paragraphs.
pub(super) fn of_prose(sample: &str) -> Format {
    Evidence::of(sample).prose()
}

/// Whether `sample` is prose or a sentence a line.
pub(super) fn of_text(sample: &str) -> Format {
    let found = Evidence::of(sample);
    let paragraphs = found.inner * 4 >= found.lines || found.joints * 4 < found.lines;
    if found.punctuated() && (found.wrapped() || paragraphs) { found.prose() } else { Format::Lines }
}
