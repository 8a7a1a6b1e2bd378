//! A block's tokens, listed by word.

use crate::corpus::WordId;
use crate::model::Block;

/// A token, and how many words of its window there are on either side of it.
#[derive(Clone, Copy, Default)]
pub struct Occurrence {
    /// Its place in the text.
    pub position: u32,
    pub before: u16,
    pub after: u16,
}

/// Where each word stands in a block.
#[derive(Default)]
pub struct Concordance {
    /// The sentences, one after another.
    pub text: Vec<WordId>,
    occurrences: Vec<Occurrence>,
    /// For each word, where its occurrences end.
    ends: Vec<u32>,
}

impl Concordance {
    /// Lists the targets of `block`, by a counting sort over this many `words`.
    pub fn fill(&mut self, block: &Block, words: usize, window: usize) {
        self.ends.clear();
        self.ends.resize(words, 0);
        for sentence in block.sentences() {
            for word in &sentence.words[sentence.targets] {
                self.ends[word.index()] += 1;
            }
        }
        // Each word's list starts empty, where that of the word before will end.
        let mut total = 0;
        for end in &mut self.ends {
            let count = *end;
            *end = total;
            total += count;
        }
        self.occurrences.resize(total as usize, Occurrence::default());
        self.text.clear();
        for sentence in block.sentences() {
            for target in sentence.targets {
                let end = &mut self.ends[sentence.words[target].index()];
                self.occurrences[*end as usize] = Occurrence {
                    position: (self.text.len() + target) as u32,
                    before: window.min(target) as u16,
                    after: window.min(sentence.words.len() - 1 - target) as u16,
                };
                *end += 1;
            }
            self.text.extend(sentence.words);
        }
    }

    /// The tokens of `word`, in the order of the text.
    pub fn of(&self, word: usize) -> &[Occurrence] {
        let start = if word == 0 { 0 } else { self.ends[word - 1] };
        &self.occurrences[start as usize..self.ends[word] as usize]
    }
}
