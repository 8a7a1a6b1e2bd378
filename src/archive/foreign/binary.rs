//! Reads word2vec's binary format: a line of two numbers, then each word, a space and its little-endian floats.

use std::io::{BufRead, ErrorKind, Read};
use std::path::Path;

use super::{Entries, checked_dim, word2vec_header};
use crate::error::{At, Error, Result};

/// The most bytes in a word. Past this, the reader has lost its place.
const LONGEST_WORD: u64 = 4096;

/// Reads `source`, which came from `path`.
pub fn read(path: &Path, mut source: impl BufRead) -> Result<Entries> {
    let mut bytes = Vec::new();
    source.by_ref().take(LONGEST_WORD).read_until(b'\n', &mut bytes).at(path)?;
    let (count, dim) = word2vec_header(&bytes)
        .ok_or_else(|| Error::line(path, 1, "a word2vec file starts with its numbers of words and dimensions"))?;
    let mut row = vec![[0; 4]; checked_dim(path, dim)?.get()];
    let mut entries = Entries { dim, ..Entries::default() };
    for number in 1..=count {
        let fault = |cause: &str| {
            let after = entries.words.last().map_or(String::new(), |word| format!(", after {word:?}"));
            Error::file(path, format!("word {number} of {count}{after}: {cause}"))
        };
        bytes.clear();
        source.by_ref().take(LONGEST_WORD).read_until(b' ', &mut bytes).at(path)?;
        if !bytes.ends_with(b" ") && bytes.len() < LONGEST_WORD as usize {
            return Err(fault("the file is truncated"));
        }
        // The original tool ends each vector with a line break, and gensim does not.
        let word = bytes.strip_suffix(b" ").map(|word| word.strip_prefix(b"\n").unwrap_or(word));
        let word = word.and_then(|word| str::from_utf8(word).ok()).filter(|word| !word.contains(['\n', '\0']));
        let word =
            word.ok_or_else(|| fault("this is not a UTF-8 word; the vector before it may have another length"))?;
        match source.read_exact(row.as_flattened_mut()) {
            Err(cause) if cause.kind() == ErrorKind::UnexpectedEof => {
                return Err(fault(&format!("the file is truncated, in the vector of {word:?}")));
            }
            result => result.at(path)?,
        }
        entries.values.extend(row.iter().map(|&value| f32::from_le_bytes(value)));
        entries.words.push(word.into());
        entries.places.push(number as u64);
    }
    bytes.clear();
    source.take(LONGEST_WORD).read_to_end(&mut bytes).at(path)?;
    if !bytes.trim_ascii().is_empty() {
        return Err(Error::file(path, format!("more data follows the {count} words that its first line announces")));
    }
    Ok(entries)
}
