//! Reads word2vec's binary format: a line of two numbers, then each word, a space and its little-endian floats.

use std::io::{BufRead, ErrorKind, Read};
use std::path::Path;

use super::{Entries, checked_dim, word2vec_header};
use crate::error::{At, Error, Result};

/// The most bytes in a word. Past this, the reader has lost its place.
pub const LONGEST_WORD: usize = 1 << 20;

/// A word, with the line break before it and the space after it.
const LONGEST_FIELD: u64 = LONGEST_WORD as u64 + 2;

/// Reads `source`, which came from `path`.
pub fn read(path: &Path, mut source: impl BufRead) -> Result<Entries> {
    let mut bytes = Vec::new();
    source.by_ref().take(LONGEST_FIELD).read_until(b'\n', &mut bytes).at(path)?;
    let (count, dim) = word2vec_header(&bytes).ok_or_else(|| Error::line(path, 1, super::NO_HEADER))?;
    let mut row = vec![[0; 4]; checked_dim(path, dim)?.get()];
    let mut entries = Entries { dim, ..Entries::default() };
    for number in 1..=count {
        let fault = |cause: &str| {
            let after = entries.words.last().map_or(String::new(), |word| format!(", after {word:?}"));
            Error::file(path, format!("word {number} of {count}{after}: {cause}"))
        };
        bytes.clear();
        source.by_ref().take(LONGEST_FIELD).read_until(b' ', &mut bytes).at(path)?;
        if !bytes.ends_with(b" ") && bytes.len() < LONGEST_FIELD as usize {
            return Err(fault("the file is truncated"));
        }
        // The original tool ends each vector with a line break, and gensim does not.
        let word = bytes.strip_suffix(b" ").map(|word| word.strip_prefix(b"\n").unwrap_or(word));
        let bytes = word.filter(|word| !word.contains(&b'\n') && !word.contains(&0));
        let bytes = bytes.ok_or_else(|| fault("this is not a word; the vector before it may have another length"))?;
        let word = String::from_utf8_lossy(bytes);
        match source.read_exact(row.as_flattened_mut()) {
            Err(cause) if cause.kind() == ErrorKind::UnexpectedEof => {
                return Err(fault(&format!("the file is truncated, in the vector of {word:?}")));
            }
            result => result.at(path)?,
        }
        entries.values.extend(row.iter().map(|&value| f32::from_le_bytes(value)));
        entries.push(word.into(), number as u64, str::from_utf8(bytes).is_ok());
    }
    bytes.clear();
    source.take(LONGEST_FIELD).read_to_end(&mut bytes).at(path)?;
    if !bytes.trim_ascii().is_empty() {
        return Err(Error::file(path, format!("more data follows the {count} words that its first line announces")));
    }
    Ok(entries)
}
