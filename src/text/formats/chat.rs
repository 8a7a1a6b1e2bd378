//! CHAT, the format of CHILDES and TalkBank: the speech on the main tiers, without the transcriber's codes.
//!
//! The words are those that CHAT's own `%mor` tier analyses: what a speaker took back or repeated is left out, and a
//! form that the transcriber corrected gives way to the correction.

use std::collections::BTreeMap;

use super::{Extract, MAX_RECORD, Reader, Record, Scanner};
use crate::Result;
use crate::text::{FileRead, Format, ReadOptions};

/// Stand-ins for speech that could not be made out, or was not written down.
const UNTRANSCRIBED: [&str; 5] = ["xxx", "yyy", "www", "xx", "yy"];
/// Codes that take back the word or the group before them.
const RETRACINGS: [&str; 6] = ["/", "//", "///", "/-", "/?", "e"];
/// The mark on both sides of a time in the recording.
const BULLET: char = '\u{15}';

#[derive(Default)]
struct Speaker {
    role: String,
    age: String,
}

pub struct Chat {
    input: Scanner,
    wanted: Vec<String>,
    speakers: BTreeMap<String, Speaker>,
    /// The current tier, with the lines that continue it.
    tier: String,
    words: String,
}

/// Whether the codes and roles in `wanted` choose this speaker. One with `-` in front leaves a speaker out.
fn is_chosen(wanted: &[String], code: &str, role: &str) -> bool {
    let matches = |name: &str| name.eq_ignore_ascii_case(code) || name.eq_ignore_ascii_case(role);
    let mut chosen = wanted.iter().filter(|name| !name.starts_with('-')).peekable();
    let is_left_out = wanted.iter().filter_map(|name| name.strip_prefix('-')).any(matches);
    !is_left_out && (chosen.peek().is_none() || chosen.any(|name| matches(name)))
}

/// Adds `word` and a space to `words` without its marks, unless it is a code, a filler, a pause or a time.
fn push_word(word: &str, words: &mut String) {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let is_time = word.split_once('_').is_some_and(|(start, end)| is_digits(start) && is_digits(end));
    let is_pause = word.starts_with('(') && !word.contains(char::is_alphabetic);
    if word.starts_with(['&', '+', '0', '#']) || is_time || is_pause {
        return;
    }
    // `@` opens the mark of a special form, and `$` a part of speech.
    let form = word.split(['@', '$']).next().unwrap_or_default();
    let start = words.len();
    // A stuttered part stands between two `↫`.
    for c in form.split('↫').step_by(2).flat_map(str::chars) {
        // Omitted letters stand in brackets. The rest are marks of length, stress, pitch, voice and overlap.
        let is_mark =
            matches!(c, '(' | ')' | ':' | '^' | 'ˈ' | 'ˌ' | 'ː' | '°' | '§' | '‡' | '„' | '⁇' | '⁎' | 'Ἡ' | 'Ϋ')
                || matches!(c, '\u{2190}'..='\u{2bff}' | '\u{2}' | '\u{1}');
        if !is_mark {
            words.push(c);
        }
    }
    if words.len() == start || UNTRANSCRIBED.contains(&&words[start..]) {
        words.truncate(start);
    } else {
        words.push(' ');
    }
}

/// Adds the speech of a main tier to `words`.
fn push_speech(mut tier: &str, words: &mut String) {
    // Where in `words` each open `<` group starts, and the word or group that a code in brackets would apply to.
    let mut groups = Vec::new();
    let mut scope = 0;
    loop {
        tier = tier.trim_start();
        if let Some(rest) = tier.strip_prefix(BULLET) {
            tier = rest.split_once(BULLET).map_or("", |(_, after)| after);
        } else if let Some(rest) = tier.strip_prefix('<') {
            groups.push(words.len());
            tier = rest;
        } else if let Some(rest) = tier.strip_prefix('>') {
            scope = groups.pop().unwrap_or(scope);
            tier = rest;
        } else if let Some(rest) = tier.strip_prefix('[') {
            let (code, after) = rest.split_once(']').unwrap_or((rest, ""));
            let correction = code.strip_prefix(": ");
            if correction.is_some() || RETRACINGS.contains(&code) {
                words.truncate(scope);
                groups.iter_mut().rev().take_while(|start| **start > scope).for_each(|start| *start = scope);
            }
            correction.unwrap_or_default().split_whitespace().for_each(|word| push_word(word, words));
            tier = after;
        } else if tier.is_empty() {
            return;
        } else {
            // `+<` is a code of its own, and opens no group.
            let ends_word = |c: char| c.is_whitespace() || matches!(c, '[' | '>' | BULLET);
            let (word, rest) = tier.split_at(tier.find(ends_word).unwrap_or(tier.len()));
            scope = words.len();
            push_word(word, words);
            tier = rest;
        }
    }
}

impl Chat {
    pub fn new(input: Scanner, options: &ReadOptions) -> Self {
        let wanted = options.speakers.clone();
        Self { input, wanted, speakers: BTreeMap::new(), tier: String::new(), words: String::new() }
    }

    /// Puts the current line, and the indented lines that continue it, into `tier`.
    fn gather_tier(&mut self) -> Result<()> {
        self.tier.clear();
        self.tier.push_str(self.input.line());
        while self.input.upcoming().starts_with(['\t', ' ']) && self.input.next_line()? {
            self.tier.push_str(self.input.line());
            if self.tier.len() > MAX_RECORD {
                return Err(self.input.too_long("a tier"));
            }
        }
        Ok(())
    }

    fn note_header(&mut self) {
        if let Some(participants) = self.tier.strip_prefix("@Participants:") {
            // Each is a code, perhaps a name, and a role.
            for mut fields in participants.split(',').map(str::split_whitespace) {
                if let Some(code) = fields.next() {
                    let role = fields.last().unwrap_or_default().into();
                    self.speakers.insert(code.into(), Speaker { role, age: String::new() });
                }
            }
        } else if let Some(id) = self.tier.strip_prefix("@ID:")
            && let [_language, _corpus, code, age, ..] = id.split('|').collect::<Vec<_>>()[..]
        {
            self.speakers.entry(code.into()).or_default().age = age.into();
        }
    }

    fn add_utterance(&mut self, line: u64, out: &mut Extract) -> Result<()> {
        let Some((code, speech)) = self.tier[1..].split_once(':') else {
            return Err(self.input.fault_at(line, "a main tier needs a colon after its speaker, as in *MOT:"));
        };
        if !self.speakers.contains_key(code) {
            self.speakers.insert(code.into(), Speaker::default());
        }
        let speaker = &self.speakers[code];
        if is_chosen(&self.wanted, code, &speaker.role) {
            let facts = [("speaker", code), ("role", &speaker.role), ("age", &speaker.age)];
            out.start_record(|| Record { is_document: false, ..Record::document(line, facts) });
            self.words.clear();
            push_speech(speech, &mut self.words);
            // A stop is all that is left of an utterance that was only a gesture or a noise.
            if self.words.contains(char::is_alphanumeric) {
                out.push(&self.words, line, Format::Lines);
            }
        }
        Ok(())
    }
}

impl Reader for Chat {
    fn read(&mut self, out: &mut Extract) -> Result<bool> {
        if !self.input.next_line()? {
            return Ok(false);
        }
        let line = self.input.number();
        self.gather_tier()?;
        match self.tier.as_bytes().first() {
            Some(b'*') => self.add_utterance(line, out)?,
            Some(b'@') => self.note_header(),
            Some(b'%') => {}
            _ if self.tier.trim().is_empty() => {}
            _ => return Err(self.input.fault_at(line, "a line of CHAT starts with *, %, @ or a tab")),
        }
        Ok(true)
    }

    fn report(&self, file: &mut FileRead) {
        file.speakers = self.speakers.iter().map(|(code, speaker)| (code.clone(), speaker.role.clone())).collect();
    }
}
