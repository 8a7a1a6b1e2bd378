//! One thread's way from text to tokens with provisional ids.
//!
//! The words of a chunk between white space depend on that chunk alone, and a few thousand chunks make up most of any
//! text. So a cache from a chunk's bytes to its ids spares nearly all the work of the rules and the interner.

use bytemuck::{Pod, Zeroable};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::interner::Interner;
use super::{Token, WordId};
use crate::algebra::Buffer;
use crate::text::{Piece, Rules, count_lines};
use crate::{Error, Result};

/// The longest word, in bytes.
pub const MAX_WORD: usize = 1 << 16;
/// Chunks shorter than this are cached.
const KEY: usize = 24;
const BUCKET_BITS: u32 = 16;
const NO_WORD: u32 = u32::MAX;

/// A chunk's bytes, padded with zeros, which text never holds.
type Key = [u64; KEY / 8];

/// The key of empty slots, and of chunks that are not cached.
const UNCACHED: Key = [0; _];

/// For each length, the bits of a key that a chunk of that length fills.
const MASKS: [Key; KEY] = {
    let mut masks = [UNCACHED; KEY];
    let mut length = 1;
    while length < KEY {
        masks[length] = masks[length - 1];
        masks[length][(length - 1) / 8] |= 0xff << ((length - 1) % 8 * 8);
        length += 1;
    }
    masks
};

/// A stretch of a sentence between white space.
struct Chunk {
    key: Key,
    bucket: usize,
    start: usize,
    end: usize,
}

/// A chunk and the ids of its words, of which there are up to two.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Slot {
    key: Key,
    ids: [u32; 2],
}

/// Two slots, which fill a cache line. A new chunk takes the second, and moves to the first when it comes again, so that
/// chunks which occur once do not push out common ones.
type Bucket = [Slot; 2];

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
    interner: &'a Interner,
    cache: Buffer<Bucket>,
    /// A sentence, with room to read a whole key at its last byte.
    padded: Vec<u8>,
    chunks: Vec<Chunk>,
}

/// Says why `token` cannot be a word of a corpus, if it cannot.
pub fn check_token(token: &str) -> Result<(), String> {
    if token.trim().is_empty() {
        Err("a token is blank".into())
    } else if token.contains(['\n', '\r', '\t', '\0']) {
        Err(format!("the token {:?} holds a line break, a tab or a NUL", format!("{token:.40}")))
    } else if token.len() > MAX_WORD {
        Err(format!("the token \"{token:.20}...\" is longer than the limit of {MAX_WORD} bytes"))
    } else {
        Ok(())
    }
}

/// The id of a token that is taken whole, with any spaces inside it.
pub fn token_id(token: &str, interner: &Interner) -> Result<WordId, String> {
    let token = token.trim();
    check_token(token)?;
    Ok(if is_nfc(token) { interner.id(token) } else { interner.id(&token.nfc().collect::<String>()) })
}

/// The number of bytes before the first that is a space or a control character, up to 8.
#[inline]
fn before_space(bytes: u64) -> usize {
    const ONES: u64 = u64::MAX / 255;
    (bytes.wrapping_sub(ONES * 0x21) & !bytes & (ONES * 0x80)).trailing_zeros() as usize / 8
}

impl<'a> Encoder<'a> {
    pub fn new(rules: Rules, interner: &'a Interner) -> Self {
        Self { rules, interner, cache: Buffer::zeros(1 << BUCKET_BITS), padded: Vec::new(), chunks: Vec::new() }
    }

    pub fn encode(&mut self, piece: &Piece) -> Result<Encoded> {
        let mut encoded = Encoded { tokens: Vec::with_capacity(piece.text.len() / 5), ..Encoded::default() };
        let has_own_tokens = piece.has_own_tokens(self.rules);
        piece.for_each_sentence(self.rules, |sentence| {
            let before = encoded.tokens.len();
            // Tokens with no space inside are also words between white space, and take the fast way.
            if has_own_tokens && sentence.text.contains(|c: char| c != '\t' && c.is_whitespace()) {
                for token in sentence.text.split('\t').filter(|token| !token.trim().is_empty()) {
                    let id = token_id(token, self.interner)
                        .map_err(|cause| Error::line(&piece.path, sentence.line, cause))?;
                    encoded.tokens.push(Token::new(id, false));
                }
            } else if let Err(at) = self.add_sentence(sentence.text, &mut encoded.tokens) {
                let line = sentence.line + count_lines(&sentence.text[..at]);
                let start = &sentence.text[at..];
                let cause = format!("a word in \"{start:.20}...\" is longer than the limit of {MAX_WORD} bytes");
                return Err(Error::line(&piece.path, line, cause));
            }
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
        self.find_chunks(text);
        let cache: &mut [Bucket] = &mut self.cache;
        for &Chunk { key, bucket, start, end } in &self.chunks {
            let [first, second] = &mut cache[bucket];
            if second.key == key && key != UNCACHED {
                std::mem::swap(first, second);
            }
            if first.key == key && key != UNCACHED {
                for id in first.ids.into_iter().take_while(|&id| id != NO_WORD) {
                    tokens.push(Token::new(WordId(id), false));
                }
                continue;
            }
            let before = tokens.len();
            add_chunk(&text[start..end], self.rules, self.interner, tokens).ok_or(start)?;
            if key != UNCACHED && tokens.len() - before <= 2 {
                let ids = [before, before + 1].map(|n| tokens.get(n).map_or(NO_WORD, |token| token.word().0));
                *second = Slot { key, ids };
            }
        }
        Ok(())
    }

    /// Splits `text` on ASCII white space. With that done first, the loads from the cache can overlap.
    fn find_chunks(&mut self, text: &str) {
        self.chunks.clear();
        self.padded.clear();
        self.padded.extend_from_slice(text.as_bytes());
        self.padded.extend_from_slice(&[b' '; KEY]);
        let mut start = 0;
        while start < text.len() {
            let rest = &self.padded[start..];
            let parts = rest.first_chunk::<KEY>().expect("the sentence is padded").as_chunks().0;
            let mut key: Key = std::array::from_fn(|place| u64::from_le_bytes(parts[place]));
            let [first, second, third] = key.map(before_space);
            let mut length = first + first / 8 * (second + second / 8 * third);
            if length == KEY || !rest[length].is_ascii_whitespace() {
                length = rest.iter().position(u8::is_ascii_whitespace).expect("the sentence is padded");
                key = UNCACHED;
            } else if length == 0 {
                start += 1;
                continue;
            } else {
                // `word,`, `word.` and the like share the slot of `word`. A mark alone has no word to share with.
                let ends_in_mark = matches!(rest[length - 1], b',' | b'.' | b';' | b'!' | b'?');
                let bare = length - usize::from(ends_in_mark & (length > 1) & !self.rules.tokenized);
                key = std::array::from_fn(|place| key[place] & MASKS[bare][place]);
            }
            let mixed = key[0] ^ key[1].rotate_left(21) ^ key[2].rotate_left(42);
            let bucket = ((mixed ^ mixed >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - BUCKET_BITS)) as usize;
            self.chunks.push(Chunk { key, bucket, start, end: start + length });
            start += length + 1;
        }
    }
}

/// Adds the words of a chunk that is not in the cache. `None` if one is too long.
#[inline(never)]
fn add_chunk(chunk: &str, rules: Rules, interner: &Interner, tokens: &mut Vec<Token>) -> Option<()> {
    let mut fits = true;
    rules.for_each_word(chunk, |word| {
        fits &= word.len() <= MAX_WORD;
        tokens.push(Token::new(interner.id(word), false));
    });
    fits.then_some(())
}
