//! SRT and WebVTT: the text of the cues. A sentence may run from one cue into the next.

use super::markup::without_tags;
use super::{Boundary, Extract, Reader, Scanner};
use crate::Result;
use crate::text::{Format, ReadOptions, Sentences};

/// No sentence runs on across a longer silence, in seconds.
const LONGEST_PAUSE: f64 = 5.0;
/// Subtitles with fewer stops than one in this many cues are unpunctuated, as automatic ones are.
const CUES_PER_STOP: usize = 10;
const STOPS: [char; 9] = ['.', '!', '?', '…', '。', '！', '？', '؟', '।'];

pub struct Subtitles {
    input: Scanner,
    is_vtt: bool,
    /// `Lines` if each cue is a sentence.
    layout: Format,
    /// Whether each cue repeats the last line of the one before, as YouTube's automatic captions do.
    rolls: bool,
    in_cue: bool,
    starts_cue: bool,
    /// When the last cue ended, in seconds.
    last_end: f64,
    last_text: String,
}

/// A time such as `01:02:03,500` or `02:03.500`, in seconds.
fn seconds(time: &str) -> Option<f64> {
    let mut total = 0;
    let (whole, fraction) = time.split_once([',', '.']).unwrap_or((time, "0"));
    for part in whole.split(':') {
        total = 60u64.saturating_mul(total).saturating_add(part.trim().parse().ok()?);
    }
    whole.contains(':').then_some(total as f64 + fraction.parse::<u32>().ok()? as f64 / 1000.0)
}

/// The start and the end of a cue, if `line` gives them.
pub fn timing(line: &str) -> Option<(f64, f64)> {
    let (start, rest) = line.split_once('>')?;
    Some((seconds(start.strip_suffix("--")?.trim())?, seconds(rest.split_whitespace().next()?)?))
}

/// Whether `text`, which opens a cue, goes on with a sentence that `before` left unfinished.
fn runs_on(before: &str, text: &str) -> bool {
    let before = before.trim_end_matches(['"', '\'', '”', '’', '»']);
    let starts_lower = text.trim_start_matches(['.', '…', ' ']).starts_with(char::is_lowercase);
    // Sounds are described in brackets, and songs stand between notes.
    let is_aside = before.ends_with([']', ')', '♪']) || text.starts_with(['[', '♪']);
    let trails_off = before.ends_with("...") || before.ends_with('…');
    let is_title = ["Mr.", "Mrs.", "Ms.", "Dr."].iter().any(|title| before.ends_with(title));
    !is_aside && (!before.ends_with(STOPS) || is_title || trails_off && starts_lower)
}

impl Subtitles {
    pub fn new(input: Scanner, format: Format, sample: &str, options: &ReadOptions) -> Self {
        let cues = sample.matches("-->").count();
        let stops = sample.lines().filter(|line| !line.contains("-->") && without_tags(line).contains(STOPS)).count();
        let is_unpunctuated =
            options.sentences == Sentences::Auto && cues >= CUES_PER_STOP && stops * CUES_PER_STOP < cues;
        Self {
            input,
            is_vtt: format == Format::Vtt,
            layout: if is_unpunctuated { Format::Lines } else { options.layout_of_records() },
            rolls: sample.contains("><c>"),
            in_cue: false,
            starts_cue: false,
            last_end: 0.0,
            last_text: String::new(),
        }
    }

    /// Whether the current line is the number of the cue that follows.
    fn is_counter(&self) -> bool {
        let next = || self.input.upcoming().trim_start().lines().next();
        self.input.line().trim().bytes().all(|byte| byte.is_ascii_digit()) && next().and_then(timing).is_some()
    }

    fn add_text(&mut self, out: &mut Extract) {
        let line = self.input.line().trim();
        let text = without_tags(line);
        let text = html_escape::decode_html_entities(text.trim());
        if text.is_empty() || self.rolls && text == self.last_text {
            return;
        }
        // A dash or a voice tag opens a speaker's turn, though the tag is also repeated in the turn's later cues.
        let is_new_voice = line.starts_with("<v") && !text.starts_with(char::is_lowercase);
        let starts_turn = text.starts_with(['-', '–', '—']) || text.starts_with(">>") || is_new_voice;
        if starts_turn || self.starts_cue && (self.layout == Format::Lines || !runs_on(&self.last_text, &text)) {
            out.end(Boundary::Paragraph);
        }
        out.separate(' ');
        out.push(&text, self.input.number(), self.layout);
        self.starts_cue = false;
        self.last_text.clear();
        self.last_text.push_str(&text);
    }
}

impl Reader for Subtitles {
    fn read(&mut self, out: &mut Extract) -> Result<bool> {
        if !self.input.next_line()? {
            return Ok(false);
        }
        let line = self.input.line();
        if let Some((start, end)) = timing(line) {
            if (start - self.last_end).abs() > LONGEST_PAUSE {
                out.end(Boundary::Paragraph);
            }
            self.last_end = end;
            self.in_cue = true;
            self.starts_cue = true;
        } else if line.starts_with(|c: char| c.is_ascii_digit()) && line.contains("->") && line.contains(':') {
            return Err(self.input.fault("a cue's times should read as 00:00:01,000 --> 00:00:03,500"));
        } else if line.is_empty() {
            // Between WebVTT's cues stand names, notes and styles. In SRT, text may follow a stray blank line.
            self.in_cue &= !self.is_vtt;
        } else if self.in_cue && !self.is_counter() {
            self.add_text(out);
        }
        Ok(true)
    }
}
