//! CoNLL-U treebanks, parsed without copying their text.

use std::borrow::Cow;

use super::Piece;
use crate::{Error, Result};

/// A syntactic word or an empty node, with its ten columns. A column with no value holds `_`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word<'a> {
    /// Its place in the sentence, from 1. For an empty node, the place of the word that it follows.
    pub id: u32,
    /// The word as written.
    pub form: &'a str,
    /// Its lemma.
    pub lemma: &'a str,
    /// Its universal part of speech.
    pub upos: &'a str,
    /// Its part of speech in the language's own tag set.
    pub xpos: &'a str,
    /// Its morphological features.
    pub feats: &'a str,
    /// The `id` of its head, 0 for the root, or `None` if the sentence is not parsed. Heads never form a cycle.
    pub head: Option<u32>,
    /// Its relation to its head.
    pub deprel: &'a str,
    /// Its enhanced dependencies.
    pub deps: &'a str,
    /// Anything else, such as `SpaceAfter=No`.
    pub misc: &'a str,
}

/// One written token that stands for several words, as `didn't` does for `did` and `n't`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Multiword<'a> {
    /// The `id` of its first word.
    pub first: u32,
    /// The `id` of its last word.
    pub last: u32,
    /// The token as written.
    pub form: &'a str,
    /// Its last column.
    pub misc: &'a str,
}

/// A sentence of at least one word.
#[derive(Clone, Debug, Default)]
pub struct Sentence<'a> {
    /// The line of the file where it starts.
    pub line: u64,
    /// Its comments, without the `#`.
    pub comments: Vec<&'a str>,
    /// Its syntactic words: `words[i].id` is `i + 1`.
    pub words: Vec<Word<'a>>,
    /// Its multiword tokens, in order.
    pub multiwords: Vec<Multiword<'a>>,
    /// Words that are understood but not written.
    pub empty_nodes: Vec<Word<'a>>,
}

impl<'a> Sentence<'a> {
    /// The value of the comment `# key = value`.
    pub fn comment(&self, key: &str) -> Option<&'a str> {
        self.comments.iter().find_map(|comment| Some(comment.strip_prefix(key)?.trim_start().strip_prefix('=')?.trim()))
    }

    /// The sentence as written: its `text` comment, or else its [`surface`](Self::surface).
    pub fn text(&self) -> Cow<'a, str> {
        self.comment("text").map_or_else(|| self.surface().into(), Cow::Borrowed)
    }

    /// The written tokens, spaced as their `SpaceAfter` says. A multiword token stands in for its words.
    pub fn surface(&self) -> String {
        let mut text = String::new();
        let mut multiwords = self.multiwords.iter().peekable();
        let mut at = 0;
        while let Some(word) = self.words.get(at) {
            let token = multiwords.next_if(|token| token.first == word.id);
            let (form, misc, last) = token.map_or((word.form, word.misc, word.id), |t| (t.form, t.misc, t.last));
            at = last as usize;
            text.push_str(form);
            if at < self.words.len() && (misc == "_" || !misc.split('|').any(|entry| entry == "SpaceAfter=No")) {
                text.push(' ');
            }
        }
        text
    }

    fn add(&mut self, row: &'a str) -> Result<(), String> {
        let [id, form, lemma, upos, xpos, feats, head, deprel, deps, misc] = columns(row)
            .map_err(|count| format!("CoNLL-U has 10 columns divided by tabs, and this line has {count}"))?;
        let next = self.words.len() as u32 + 1;
        let number = |text: &str| text.parse::<u32>().map_err(|_| format!("\"{id:.40}\" is not an id"));
        let word = |id, head| Word { id, form, lemma, upos, xpos, feats, head, deprel, deps, misc };
        if let Ok(id) = id.parse::<u32>() {
            if id != next {
                let hint = if id == 1 { "; a blank line must end each sentence" } else { "" };
                return Err(format!("id {id} where {next} should come{hint}"));
            }
            let head = (head != "_").then(|| head.parse().map_err(|_| format!("head \"{head:.40}\" is not a number")));
            self.words.push(word(id, head.transpose()?));
        } else if let Some((first, last)) = id.split_once('-') {
            let (first, last) = (number(first)?, number(last)?);
            if first != next || last < first || self.multiwords.last().is_some_and(|before| before.last >= first) {
                return Err(format!("the range {id} must start at the next word, {next}, and overlap no other"));
            }
            self.multiwords.push(Multiword { first, last, form, misc });
        } else {
            let (after, place) = id.split_once('.').unwrap_or_default();
            self.empty_nodes.push(word(number(place).and(number(after))?, None));
        }
        Ok(())
    }

    /// The first fault that shows only in the whole sentence, with the `id` of the word that has it.
    fn fault(&self) -> Option<(u32, String)> {
        let count = self.words.len() as u32;
        if let Some(Multiword { first, last, .. }) = self.multiwords.last().filter(|token| token.last > count) {
            return Some((*first, format!("the range {first}-{last} runs past the sentence's {count} words")));
        }
        if let Some(Word { id, head: Some(head), .. }) = self.words.iter().find(|word| word.head > Some(count)) {
            return Some((*id, format!("head {head} is out of range: the sentence has {count} words")));
        }
        // Climbs from each word until the root, or a word that some climb has passed.
        let mut passed_by = vec![0; self.words.len() + 1];
        for start in 1..=count {
            let mut at = start as usize;
            while at != 0 && passed_by[at] == 0 {
                passed_by[at] = start;
                at = self.words[at - 1].head.unwrap_or(0) as usize;
            }
            if passed_by[at] == start {
                return Some((at as u32, format!("the heads of word {at} lead back to it")));
            }
        }
        None
    }
}

/// The ten columns of `row`, or how many it has.
fn columns(row: &str) -> Result<[&str; 10], usize> {
    let mut columns = [""; 10];
    let mut count = 0;
    let mut start = 0;
    for end in memchr::memchr_iter(b'\t', row.as_bytes()).chain([row.len()]) {
        if let Some(column) = columns.get_mut(count) {
            *column = &row[start..end];
        }
        count += 1;
        start = end + 1;
    }
    if count == columns.len() { Ok(columns) } else { Err(count) }
}

/// Whether the first line of `sample` that is no comment is a sentence's first row, or should be one.
pub(super) fn looks_like(sample: &str) -> bool {
    let mut lines = sample.lines().filter(|line| !line.trim().is_empty());
    let has_id = sample.lines().take_while(|line| line.starts_with('#')).any(|line| line.starts_with("# sent_id"));
    lines.find(|line| !line.starts_with('#')).is_some_and(|row| {
        (row.starts_with("1\t") || row.starts_with("1-")) && columns(row).is_ok() || has_id && row.starts_with('1')
    })
}

/// The sentences of a piece whose format is CoNLL-U. An error gives the file, the line and the cause.
pub fn sentences(piece: &Piece) -> impl Iterator<Item = Result<Sentence<'_>>> {
    // Files that were joined may each have brought a byte-order mark.
    let rows = piece.text.lines().map(|row| row.trim_start_matches('\u{feff}'));
    let mut rows = rows.zip(piece.first_line..);
    std::iter::from_fn(move || {
        let mut sentence = Sentence { words: Vec::with_capacity(32), ..Sentence::default() };
        let mut start = rows.clone();
        for (row, line) in rows.by_ref() {
            if row.trim_start().is_empty() {
                if sentence.words.is_empty() && sentence.multiwords.is_empty() {
                    continue;
                }
                break;
            }
            if sentence.line == 0 {
                sentence.line = line;
            }
            if let Some(comment) = row.strip_prefix('#') {
                sentence.comments.push(comment.trim());
            } else if let Err(cause) = sentence.add(row.trim_end()) {
                return Some(Err(Error::line(&piece.path, line, cause)));
            }
        }
        if let Some((id, cause)) = sentence.fault() {
            let row_start = format!("{id}\t");
            let line = start
                .find(|(row, _)| row.starts_with(&row_start))
                .filter(|_| id as usize <= sentence.words.len())
                .map_or(sentence.line, |row| row.1);
            return Some(Err(Error::line(&piece.path, line, cause)));
        }
        (!sentence.words.is_empty()).then_some(Ok(sentence))
    })
}
