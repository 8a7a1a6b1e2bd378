//! One occurrence of a word, as the corpus file stores it.

use bytemuck::{Pod, Zeroable};

use super::WordId;

const ENDS_SENTENCE: u32 = 1 << 31;

/// A word's row, and in the top bit whether the token is the last of its sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Token(u32);

impl Token {
    /// An occurrence of `word`.
    #[inline]
    pub fn new(word: WordId, ends_sentence: bool) -> Self {
        debug_assert!(word.0 < ENDS_SENTENCE);
        Self(word.0 | if ends_sentence { ENDS_SENTENCE } else { 0 })
    }

    /// The word's row.
    #[inline]
    pub fn word(self) -> WordId {
        WordId(self.0 & !ENDS_SENTENCE)
    }

    /// Whether this is the last token of its sentence.
    #[inline]
    pub fn ends_sentence(self) -> bool {
        self.0 & ENDS_SENTENCE != 0
    }
}
