//! One thread's way from text to tokens with provisional ids.
//!
//! The words of a chunk between white space depend on that chunk alone, and a few thousand chunks make up most of any
//! text. So a cache from a chunk's bytes to its ids spares nearly all the work of the rules and the lexicon.

use bytemuck::{Pod, Zeroable};

use super::lexicon::Lexicon;
use super::{Token, WordId};
use crate::text::{Piece, Rules};
use crate::{Error, Result};

/// The longest word, in bytes.
const MAX_WORD: usize = 1 << 16;
/// The longest chunk that is cached.
const KEY: usize = 24;
const SLOT_BITS: u32 = 17;
const NO_WORD: u32 = u32::MAX;

/// A chunk, padded with zeros, which text never holds, and the ids of up to two words.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Slot {
    key: [u64; KEY / 8],
    ids: [u32; 2],
}

/// The tokens of a piece.
#[derive(Default)]
pub struct Encoded {
    pub tokens: Vec<Token>,
    /// Sentences with no words.
    pub wordless: u64,
    /// Whether a sentence ends before the first token, and so ends one that earlier pieces left open.
    pub starts_closed: bool,
}

pub struct Encoder<'a> {
    rules: Rules,
    lexicon: &'a Lexicon,
    cache: Vec<Slot>,
    /// A sentence, with room to read a whole key at its last byte.
    padded: Vec<u8>,
}

/// The number of bytes before the first that is a space or a control character, up to 8.
#[inline]
fn before_space(bytes: u64) -> usize {
    const ONES: u64 = u64::MAX / 255;
    (bytes.wrapping_sub(ONES * 0x21) & !bytes & (ONES * 0x80)).trailing_zeros() as usize / 8
}

/// The key and the length of the chunk that `bytes` start with, or a length of `KEY` if it is too long.
#[inline]
fn key_of(bytes: &[u8; KEY]) -> ([u64; KEY / 8], usize) {
    let mut key = [0; KEY / 8];
    for (place, part) in bytes.as_chunks().0.iter().enumerate() {
        key[place] = u64::from_le_bytes(*part);
        let length = before_space(key[place]);
        if length < 8 {
            key[place] &= (1 << (8 * length)) - 1;
            return (key, 8 * place + length);
        }
    }
    (key, KEY)
}

impl<'a> Encoder<'a> {
    pub fn new(rules: Rules, lexicon: &'a Lexicon) -> Self {
        Self { rules, lexicon, cache: bytemuck::zeroed_vec(1 << SLOT_BITS), padded: Vec::new() }
    }

    pub fn encode(&mut self, piece: &Piece) -> Result<Encoded> {
        let mut encoded = Encoded { tokens: Vec::with_capacity(piece.text.len() / 5), ..Encoded::default() };
        piece.for_each_sentence(self.rules, |sentence| {
            let before = encoded.tokens.len();
            self.add_sentence(sentence.text, &mut encoded.tokens).map_err(|at| {
                let line = sentence.line + sentence.text[..at].matches('\n').count() as u64;
                let start = &sentence.text[at..];
                Error::line(
                    &piece.path,
                    line,
                    format!("a word in \"{start:.20}...\" is longer than the limit of {MAX_WORD} bytes"),
                )
            })?;
            if !piece.continues {
                match encoded.tokens[before..].last_mut() {
                    Some(last) => *last = Token::new(last.word(), true),
                    None => {
                        encoded.wordless += 1;
                        encoded.starts_closed |= before == 0;
                    }
                }
            }
            Ok(())
        })?;
        // A piece may hold nothing but white space, or start with the line break that ends the sentence before.
        encoded.starts_closed |= !piece.continues && encoded.tokens.is_empty() || piece.starts_with_sentence_end();
        Ok(encoded)
    }

    /// Adds the words of `text` to `tokens`. Fails with the place of a chunk that has too long a word.
    fn add_sentence(&mut self, text: &str, tokens: &mut Vec<Token>) -> Result<(), usize> {
        self.padded.clear();
        self.padded.extend_from_slice(text.as_bytes());
        self.padded.extend_from_slice(&[b' '; KEY]);
        let mut at = 0;
        while at < text.len() {
            let (key, mut length) = key_of(self.padded[at..].first_chunk().expect("the sentence is padded"));
            let cached = length < KEY && self.padded[at + length].is_ascii_whitespace();
            if !cached {
                length = self.padded[at..].iter().position(u8::is_ascii_whitespace).expect("the sentence is padded");
            }
            if length > 0 {
                let mixed = key[0] ^ key[1].rotate_left(21) ^ key[2].rotate_left(42);
                let place = ((mixed ^ mixed >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOT_BITS)) as usize;
                let slot = &self.cache[place];
                if cached && slot.key == key {
                    for id in slot.ids {
                        if id != NO_WORD {
                            tokens.push(Token::new(WordId(id), false));
                        }
                    }
                } else {
                    let before = tokens.len();
                    self.add_chunk(&text[at..at + length], tokens).ok_or(at)?;
                    if cached && tokens.len() - before <= 2 {
                        let ids = [before, before + 1].map(|n| tokens.get(n).map_or(NO_WORD, |token| token.word().0));
                        self.cache[place] = Slot { key, ids };
                    }
                }
            }
            at += length + 1;
        }
        Ok(())
    }

    #[inline(never)]
    fn add_chunk(&self, chunk: &str, tokens: &mut Vec<Token>) -> Option<()> {
        let mut fits = true;
        self.rules.for_each_word(chunk, |word| {
            fits &= word.len() <= MAX_WORD;
            tokens.push(Token::new(self.lexicon.id(word), false));
        });
        fits.then_some(())
    }
}
