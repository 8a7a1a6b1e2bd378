//! The bytes of a corpus file: a header, the tokens, and a tail with their checksums and the vocabulary.
//!
//! The digest covers the header and the tail, and so, through the checksums, every token.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

use super::{Token, Vocabulary};
use crate::text::{Language, Rules};

const _: () = assert!(cfg!(target_endian = "little"), "a corpus is little-endian, and is mapped as it is");

pub const MAGIC: [u8; 8] = *b"\x89HLXCORP";
/// The newest version. It adds the language, so a corpus without one is still written as version 1.
pub const VERSION: u32 = 2;
pub const HEADER_BYTES: u64 = size_of::<Header>() as u64;
/// The tokens under one checksum.
pub const CHUNK: u64 = 1 << 14;

const KEEP_CASE: u8 = 1;
const TOKENIZED: u8 = 2;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Header {
    pub magic: [u8; 8],
    pub version: u32,
    rules: u8,
    /// The language's code, filled up with zeros.
    language: [u8; 3],
    pub tokens: u64,
    pub sentences: u64,
    words: u64,
    text_bytes: u64,
    digest: [u8; 16],
}

/// Where token number `index` is in the file.
pub fn offset(index: u64) -> u64 {
    HEADER_BYTES + index * size_of::<Token>() as u64
}

/// Consecutive ranges of whole chunks that cover `tokens`, each large enough for one efficient read.
pub fn stretches(tokens: u64) -> Vec<Range<u64>> {
    const STRETCH: u64 = 16 * CHUNK;
    (0..tokens.div_ceil(STRETCH)).map(|n| n * STRETCH..tokens.min((n + 1) * STRETCH)).collect()
}

/// The checksum of each chunk of `tokens`, which start a chunk, at token number `start`.
pub fn checksums(start: u64, tokens: &[Token]) -> impl Iterator<Item = u64> {
    let chunks = tokens.chunks(CHUNK as usize).zip(start / CHUNK..);
    chunks.map(|(chunk, number)| xxh3_64_with_seed(bytemuck::cast_slice(chunk), number))
}

impl Header {
    /// The header and the tail of a corpus.
    pub fn encode(rules: Rules, sentences: u64, checksums: &[u64], vocabulary: &Vocabulary) -> (Self, Vec<u8>) {
        let mut tail: Vec<u8> = checksums.iter().chain(vocabulary.counts()).flat_map(|n| n.to_le_bytes()).collect();
        let numbers = tail.len();
        tail.extend(vocabulary.words().iter().flat_map(|word| word.bytes().chain([b'\n'])));
        let code = rules.language.map_or("", Language::code);
        let mut language = [0; 3];
        language[..code.len()].copy_from_slice(code.as_bytes());
        let mut header = Self {
            magic: MAGIC,
            version: if rules.language.is_some() { 2 } else { 1 },
            rules: u8::from(rules.keep_case) * KEEP_CASE + u8::from(rules.tokenized) * TOKENIZED,
            language,
            tokens: vocabulary.counts().iter().sum(),
            sentences,
            words: vocabulary.len() as u64,
            text_bytes: (tail.len() - numbers) as u64,
            digest: [0; 16],
        };
        header.digest = header.digest_with(&tail);
        (header, tail)
    }

    /// The checksums and the vocabulary in `tail`, unless it or the header is damaged.
    pub fn decode(&self, tail: &[u8]) -> Option<(Vec<u64>, Vocabulary)> {
        if self.digest_with(tail) != self.digest {
            return None;
        }
        let (checksums, rest) = tail.split_at_checked(8 * self.tokens.div_ceil(CHUNK) as usize)?;
        let (counts, text) = rest.split_at_checked(8 * self.words as usize)?;
        let words: Vec<String> = str::from_utf8(text).ok()?.split_terminator('\n').map(String::from).collect();
        let numbers = bytemuck::pod_collect_to_vec::<u8, u64>;
        (words.len() as u64 == self.words).then(|| (numbers(checksums), Vocabulary::new(words, numbers(counts))))
    }

    /// The size of the whole file. A damaged header may claim more than 64 bits hold.
    pub fn file_bytes(&self) -> u128 {
        let numbers = u128::from(self.tokens.div_ceil(CHUNK)) + u128::from(self.words);
        u128::from(HEADER_BYTES) + 4 * u128::from(self.tokens) + 8 * numbers + u128::from(self.text_bytes)
    }

    pub fn rules(&self) -> Rules {
        let language = String::from_utf8_lossy(&self.language).trim_end_matches('\0').parse().ok();
        Rules { keep_case: self.rules & KEEP_CASE != 0, tokenized: self.rules & TOKENIZED != 0, language }
    }

    pub fn digest(&self) -> String {
        format!("{:032x}", u128::from_be_bytes(self.digest))
    }

    fn digest_with(&self, tail: &[u8]) -> [u8; 16] {
        let mut hasher = Xxh3::new();
        hasher.update(&bytemuck::bytes_of(self)[std::mem::offset_of!(Self, rules)..std::mem::offset_of!(Self, digest)]);
        hasher.update(tail);
        hasher.digest128().to_be_bytes()
    }
}
