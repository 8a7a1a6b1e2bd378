//! The words of a level that are spelled much like one that it lacks.

use std::sync::Mutex;

use rustc_hash::FxHashMap;

use crate::archive::Header;
use crate::corpus::WordId;

/// How many near spellings are offered.
const OFFERED: usize = 5;

/// What can be compared faster than a spelling: a word's length, and a bit for each letter that it has.
#[derive(Clone, Copy)]
struct Outline {
    len: u32,
    letters: u32,
}

impl Outline {
    fn of(word: &str) -> Self {
        Self { len: word.chars().count() as u32, letters: word.chars().fold(0, |bits, c| bits | 1 << (c as u32 % 32)) }
    }

    /// No more than the number of edits between the two words.
    fn distance(self, other: Self) -> u32 {
        let lacks = |a: Self, b: Self| (a.letters & !b.letters).count_ones();
        self.len.abs_diff(other.len).max(lacks(self, other)).max(lacks(other, self))
    }
}

/// The usable words of a level, in lower case.
pub struct Speller {
    outlines: Vec<Outline>,
    words: Vec<(WordId, String)>,
    /// Earlier answers. A search is slow, and a table of trials has the same nonwords for each participant.
    found: Mutex<FxHashMap<String, Vec<WordId>>>,
}

impl Speller {
    pub fn new(header: &Header) -> Self {
        let usable = header.vocabulary.ids().filter(|&id| header.usable(id, 1));
        let words: Vec<_> = usable.map(|id| (id, header.vocabulary.word(id).to_lowercase())).collect();
        Self { outlines: words.iter().map(|(_, word)| Outline::of(word)).collect(), words, found: Mutex::default() }
    }

    /// The words within two edits of `word`, or one if it is short: the fewest edits first, then the most frequent.
    pub fn near(&self, word: &str) -> Vec<WordId> {
        let found = || self.found.lock().expect("nothing panics under this lock");
        if let Some(near) = found().get(word) {
            return near.clone();
        }
        let near = self.search(word);
        found().insert(word.into(), near.clone());
        near
    }

    fn search(&self, word: &str) -> Vec<WordId> {
        let word = word.to_lowercase();
        let outline = Outline::of(&word);
        let most = if outline.len <= 4 { 1 } else { 2 };
        let mut near: Vec<(usize, WordId)> = (self.outlines.iter().zip(&self.words))
            .filter(|(other, _)| outline.distance(**other) <= most)
            .map(|(_, (id, other))| (strsim::osa_distance(&word, other), *id))
            .filter(|&(edits, _)| edits <= most as usize)
            .collect();
        near.sort_unstable();
        near.into_iter().take(OFFERED).map(|(_, id)| id).collect()
    }
}
