//! Tells the line breaks that only wrap a sentence from those that end one.
//!
//! The evidence is at the joints, where one line of text follows another: a line that stops in the middle of a sentence
//! was wrapped. Each layout finds some joints surprising, and a change of layout is a surprise too. Every joint gets the
//! layout that explains the whole text with the least surprise (Viterbi's algorithm). So a file may join several
//! layouts, and a file of two lines is judged like a book.

use std::ops::Range;

use super::prose::{is_closer, is_stop, sentence_length};
use super::{Format, Rules};

/// Text with fewer stops than one in this many bytes has had its punctuation removed.
const BYTES_PER_STOP: usize = 1500;
/// Even the longest sentences have a comma in this many bytes.
const BYTES_PER_COMMA: usize = 500;
/// No ordinary wrapping leaves a line this long, in characters.
const UNWRAPPED: usize = 135;
/// Lines of fewer bytes are often of one length by chance.
const NARROW: usize = 50;
/// The lines to either side that show how wide the text is.
const NEIGHBOURS: usize = 3;
/// The surprise at a change of layout.
const CHANGE: u32 = 8;
/// Among lines, this many in a row are prose if half of them plainly are.
const STRETCH: usize = 32;

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Wrapped,
    /// Each line stands alone, as a sentence or a paragraph.
    Unwrapped,
    /// Wrapped, with a blank line after every line.
    DoubleSpaced,
}

/// Of layouts that explain a text equally well, the first is taken.
const LAYOUTS: [Layout; 3] = [Layout::Wrapped, Layout::Unwrapped, Layout::DoubleSpaced];

/// How a line ends.
#[derive(Clone, Copy, PartialEq)]
enum Ending {
    /// With a stop.
    Closed,
    /// Inside a sentence that began with a capital, since no capital follows.
    RunsOn,
    /// With a comma, or at the width of the text.
    LikelyWrapped,
    Unclear,
    /// With no stop and with room to spare, as a heading does.
    Short,
}

struct Line<'a> {
    text: &'a str,
    /// The line breaks and blank lines after it.
    gap: Range<usize>,
    blank_lines: usize,
    width: usize,
    is_closed: bool,
}

/// Where a line meets the next.
struct Joint {
    gap: Range<usize>,
    blank_lines: usize,
    ending: Ending,
    /// The longest line near it, in characters.
    width: usize,
    /// Whether the very next line starts in lower case.
    is_before_lower_case: bool,
    /// Whether it lies in a long stretch that has lost its punctuation, where lower case shows nothing.
    is_in_bare_text: bool,
    layout: Layout,
}

impl Joint {
    /// How surprising it is in each of the `LAYOUTS`.
    fn surprise(&self) -> [u32; 3] {
        match (self.blank_lines, self.ending) {
            (0, Ending::RunsOn) => [0, 3, 3],
            (0, Ending::LikelyWrapped) => [0, 2, 3],
            (0, Ending::Closed | Ending::Unclear) => [0, 0, 3],
            (0, Ending::Short) => [2, 0, 3],
            (1, Ending::RunsOn) => [3, 3, 0],
            (1, Ending::LikelyWrapped) => [1, 1, 0],
            (1, Ending::Closed | Ending::Unclear) => [0, 0, 1],
            (1, Ending::Short) => [0, 0, 2],
            _ => [0, 0, 0],
        }
    }

    fn is_wrap(&self) -> bool {
        match self.layout {
            Layout::Wrapped => self.blank_lines == 0,
            // A stray break may fall inside a sentence.
            Layout::Unwrapped => self.is_before_lower_case && !self.is_in_bare_text,
            Layout::DoubleSpaced => self.blank_lines <= 1,
        }
    }

    /// Whether it lies in wrapped text, and shows that itself.
    fn is_plain_wrap(&self) -> bool {
        let is_open = matches!(self.ending, Ending::RunsOn | Ending::LikelyWrapped);
        self.layout != Layout::Unwrapped && self.is_wrap() && is_open
    }
}

fn starts_with_letter(line: &str, is_of_case: fn(char) -> bool) -> bool {
    line.chars().find(|c| c.is_alphanumeric()).is_some_and(is_of_case)
}

/// The number of sentences that end inside `line`.
fn inner_ends(line: &str) -> usize {
    let mut ends = 0;
    let mut rest = line;
    loop {
        rest = &rest[sentence_length(rest, false, Rules::default())..];
        if !rest.contains(char::is_alphanumeric) {
            return ends;
        }
        ends += 1;
    }
}

/// The lines that are not blank. A CR ends a line too, so that text can be judged again.
fn lines(text: &str) -> Vec<Line<'_>> {
    let mut lines: Vec<Line> = Vec::with_capacity(text.len() / 48);
    let mut start = 0;
    for end in memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).chain([text.len()]) {
        let line = text[start..end].trim();
        if !line.is_empty() {
            let is_closed = line.trim_end_matches(|c: char| is_closer(c) || c.is_whitespace()).ends_with(is_stop);
            let width = if line.is_ascii() { line.len() } else { line.chars().count() };
            lines.push(Line { text: line, gap: end..end + 1, blank_lines: 0, width, is_closed });
        } else if let Some(last) = lines.last_mut() {
            last.blank_lines += 1;
            last.gap.end = end + 1;
        }
        start = end + 1;
    }
    lines
}

/// Whether a run of lines, of which only the last can be closed, has sentences at all.
fn is_punctuated(run: &[Line]) -> bool {
    let needed = run.iter().map(|line| line.text.len()).sum::<usize>() / BYTES_PER_STOP;
    run.iter().rev().flat_map(|line| line.text.chars().rev()).filter(|&c| is_stop(c)).nth(needed).is_some()
}

/// Whether a run of lines is long, and lacks even commas.
fn is_bare(run: &[Line]) -> bool {
    let length: usize = run.iter().map(|line| line.text.len()).sum();
    let commas: usize = run.iter().map(|line| line.text.matches(',').count()).sum();
    length > BYTES_PER_STOP && commas * BYTES_PER_COMMA < length
}

/// How a `line` with no stop at its end meets the `next`, in punctuated text of this `width`.
fn open_ending(line: &Line, next: &Line, width: usize, is_capitalised: bool) -> Ending {
    // Numbers and scripts without case may open a paragraph, so across a blank line it takes lower case.
    let runs_on = match line.blank_lines {
        0 => !starts_with_letter(next.text, char::is_uppercase),
        _ => starts_with_letter(next.text, char::is_lowercase),
    };
    if is_capitalised && runs_on {
        Ending::RunsOn
    } else if line.blank_lines == 0 && line.text.ends_with([',', ';', '，', '-', '\u{ad}']) {
        Ending::LikelyWrapped
    } else if line.width * 5 < width * 4 {
        Ending::Short
    } else if line.text.len() >= NARROW || inner_ends(line.text) + inner_ends(next.text) > 0 {
        Ending::LikelyWrapped
    } else {
        Ending::Unclear
    }
}

/// The joints between `lines`, each with its layout.
fn joints(lines: &[Line]) -> Vec<Joint> {
    let mut joints = Vec::with_capacity(lines.len());
    let mut follows_capital = false;
    for run in lines.split_inclusive(|line| line.is_closed || line.blank_lines > 1) {
        // A run may begin in the middle of a sentence, as after `"Go!"`, so the run before has a say.
        let has_capital = starts_with_letter(run[0].text, char::is_uppercase);
        let is_capitalised = has_capital || follows_capital;
        follows_capital = has_capital;
        let is_punctuated = is_punctuated(run);
        let is_in_bare_text = !is_punctuated && is_bare(run);
        for line in run {
            let number = joints.len();
            let Some(next) = lines.get(number + 1) else { break };
            let near = &lines[number.saturating_sub(NEIGHBOURS)..lines.len().min(number + NEIGHBOURS + 1)];
            let width = near.iter().map(|line| line.width).max().unwrap_or(0);
            let ending = if line.is_closed {
                Ending::Closed
            } else if is_punctuated {
                open_ending(line, next, width, is_capitalised)
            } else {
                Ending::Short
            };
            joints.push(Joint {
                gap: line.gap.clone(),
                blank_lines: line.blank_lines,
                ending,
                width,
                is_before_lower_case: line.blank_lines == 0 && next.text.starts_with(char::is_lowercase),
                is_in_bare_text,
                layout: Layout::Wrapped,
            });
        }
    }
    choose_layouts(&mut joints);
    joints
}

fn choose_layouts(joints: &mut [Joint]) {
    let least = |totals: &[u32; 3]| (0..LAYOUTS.len()).min_by_key(|&layout| totals[layout]).unwrap_or(0);
    // For each layout, the least surprise of the text so far if it ends in that layout. Double spacing is rare.
    let mut totals = [0, 0, CHANGE / 2];
    let mut earlier_layouts = Vec::with_capacity(joints.len());
    for joint in joints.iter() {
        let best = least(&totals);
        let after_change = totals[best] + CHANGE;
        earlier_layouts.push([0, 1, 2].map(|layout| if totals[layout] <= after_change { layout } else { best }));
        for (total, surprise) in totals.iter_mut().zip(joint.surprise()) {
            *total = after_change.min(*total) + surprise;
        }
    }
    let mut layout = least(&totals);
    for (joint, earlier) in joints.iter_mut().zip(earlier_layouts).rev() {
        joint.layout = LAYOUTS[layout];
        layout = earlier[layout];
    }
}

/// Gives prose a paragraph a line. A line break that only wraps becomes CR, which is mere white space but still
/// counts as a line. Short lines can stand alone only if `short_lines_stand`.
pub(super) fn unwrap_lines(text: &mut String, short_lines_stand: bool) {
    let joints = joints(&lines(text));
    let mut bytes = std::mem::take(text).into_bytes();
    for joint in joints {
        let may_wrap = joint.blank_lines == 0 && joint.width < UNWRAPPED || joint.is_before_lower_case;
        let is_forced = !short_lines_stand && may_wrap;
        let line_end = if joint.is_wrap() || is_forced { b'\r' } else { b'\n' };
        for byte in bytes[joint.gap].iter_mut().filter(|byte| matches!(byte, b'\n' | b'\r')) {
            *byte = line_end;
        }
    }
    *text = String::from_utf8(bytes).expect("only ASCII was replaced, by ASCII");
}

/// Turns Unicode's other line ends into LF.
pub(super) fn unify_line_ends(text: &mut String) {
    for (line_end, plain) in [("\u{85}", "\n"), ("\u{2028}", "\n"), ("\u{2029}", "\n\n")] {
        if memchr::memmem::find(text.as_bytes(), line_end.as_bytes()).is_some() {
            *text = text.replace(line_end, plain);
        }
    }
}

/// Whether a wide `line` breaks off at `joint` inside a sentence, which shows that the text was wrapped.
fn shows_wrapping(line: &Line, joint: &Joint) -> bool {
    joint.is_plain_wrap() && joint.ending == Ending::RunsOn && line.text.len() >= NARROW
}

/// Whether any line of `text` shows that.
pub(super) fn is_wrapped(text: &str) -> bool {
    let lines = lines(text);
    lines.iter().zip(joints(&lines)).any(|(line, joint)| shows_wrapping(line, &joint))
}

/// Whether `text`, which was taken for lines, has a stretch of wrapped sentences or of whole paragraphs.
pub(super) fn has_prose(text: &str) -> bool {
    let lines = lines(text);
    let mut signs = Vec::with_capacity(lines.len());
    for (line, joint) in lines.iter().zip(joints(&lines)) {
        let is_paragraph = || line.width >= 2 * UNWRAPPED && inner_ends(line.text) >= 2;
        signs.push(shows_wrapping(line, &joint) || is_paragraph());
    }
    signs.chunks(STRETCH).any(|stretch| stretch.iter().filter(|&&sign| sign).count() * 2 >= STRETCH)
}

/// What most of `sample` is: wrapped prose, a paragraph a line or, if that `may_be_lines`, a sentence a line.
pub(super) fn of_text(sample: &str, may_be_lines: bool) -> Format {
    let lines = lines(sample);
    let joints = joints(&lines);
    let unspaced = joints.iter().filter(|joint| joint.blank_lines == 0).count();
    let wraps = joints.iter().filter(|joint| joint.is_plain_wrap()).count();
    if wraps * 10 > unspaced {
        return Format::Prose;
    }
    let inner: usize = lines.iter().map(|line| inner_ends(line.text)).sum();
    let stops = inner + lines.iter().filter(|line| line.is_closed).count();
    let has_paragraphs = inner * 4 >= lines.len() || unspaced * 4 < lines.len();
    if may_be_lines && !(has_paragraphs && stops * BYTES_PER_STOP > sample.len()) {
        Format::Lines
    } else if unspaced * 2 >= lines.len() && lines.iter().any(|line| line.width >= UNWRAPPED) {
        Format::Paragraphs
    } else {
        Format::Prose
    }
}
