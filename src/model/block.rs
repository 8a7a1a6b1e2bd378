//! A block: the stretch of the corpus that one thread learns at a time, with the neighbours that it needs.

use std::ops::Range;

use crate::Result;
use crate::corpus::{Corpus, Token, WordId};

/// Which words around a block are needed.
#[derive(Clone, Copy, Debug)]
pub enum Reach {
    /// This many to either side.
    Words(usize),
    /// The rest of each sentence that starts in the block.
    Sentence,
}

/// Tokens to learn, among their neighbours.
pub struct Block {
    words: Vec<WordId>,
    sentences: Vec<Range<usize>>,
    targets: Range<usize>,
    /// How many words at each end of a sentence are boundaries, and so no targets.
    padding: usize,
}

/// As much of a sentence as a block needs.
pub struct Sentence<'a> {
    /// Its words.
    pub words: &'a [WordId],
    /// Those of them that belong to the block. This starts at 0 only if the sentence starts in the block.
    pub targets: Range<usize>,
}

impl Block {
    /// The block of `targets` among `tokens`.
    pub fn new(tokens: &[Token], targets: Range<usize>) -> Self {
        let mut sentences = Vec::new();
        let mut start = 0;
        for sentence in tokens.split_inclusive(|token| token.ends_sentence()) {
            let end = start + sentence.len();
            if end > targets.start && start < targets.end {
                sentences.push(start..end);
            }
            start = end;
        }
        Self { words: tokens.iter().map(|token| token.word()).collect(), sentences, targets, padding: 0 }
    }

    /// The same block, with `boundary` before and after each sentence. Where the block holds only part of a sentence,
    /// the cut is further from the targets than they reach, so a boundary there does no harm.
    pub(crate) fn padded(&self, boundary: WordId) -> Self {
        let mut words = Vec::new();
        let mut sentences = Vec::new();
        let mut targets: Option<Range<usize>> = None;
        for sentence in self.sentences() {
            let start = words.len();
            words.push(boundary);
            words.extend(sentence.words);
            words.push(boundary);
            sentences.push(start..words.len());
            let first = targets.map_or(start + 1 + sentence.targets.start, |targets| targets.start);
            targets = Some(first..start + 1 + sentence.targets.end);
        }
        Self { words, sentences, targets: targets.unwrap_or_default(), padding: 1 }
    }

    /// Reads the tokens in `range`, and their neighbours.
    pub(crate) fn read(corpus: &Corpus, range: Range<u64>, reach: Reach) -> Result<Self> {
        // One word to the left shows whether the first sentence starts here.
        let (left, right) = match reach {
            Reach::Words(words) => (words.max(1), words),
            Reach::Sentence => (1, 0),
        };
        let start = range.start.saturating_sub(left as u64);
        let targets = (range.start - start) as usize..(range.end - start) as usize;
        let mut tokens = corpus.tokens(start..corpus.len().min(range.end + right as u64))?;
        let ends = |tokens: &[Token]| tokens.iter().any(|token| token.ends_sentence());
        if matches!(reach, Reach::Sentence) && (range.start == 0 || ends(&tokens[..targets.end - 1])) {
            let mut more = 1024;
            while !ends(&tokens[targets.end - 1..]) && start + (tokens.len() as u64) < corpus.len() {
                tokens = corpus.tokens(start..corpus.len().min(range.end + more))?;
                more *= 2;
            }
        }
        Ok(Self::new(&tokens, targets))
    }

    /// Replaces each word by its entry in `ids`.
    pub(crate) fn renumber(&mut self, ids: &[WordId]) {
        for word in &mut self.words {
            *word = ids[word.index()];
        }
    }

    /// The sentences that have words in the block.
    pub fn sentences(&self) -> impl Iterator<Item = Sentence<'_>> {
        self.sentences.iter().map(|Range { start, end }| Sentence {
            words: &self.words[*start..*end],
            targets: self.targets.start.max(start + self.padding) - start
                ..self.targets.end.min(end - self.padding) - start,
        })
    }
}

impl Sentence<'_> {
    /// The positions within `window` words of any of `targets`.
    pub(crate) fn around(&self, targets: Range<usize>, window: usize) -> Range<usize> {
        targets.start.saturating_sub(window)..self.words.len().min(targets.end + window)
    }
}
