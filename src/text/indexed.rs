//! The indexed form of the HHM and BEAGLE authors' programs: a list of words, and a line of 1-based indices into it
//! for each sentence, with or without the sentence's length in front.

use std::path::Path;

use encoding_rs::Encoding;
use rustc_hash::FxHashSet;

use super::read_in;
use crate::error::Setting;
use crate::{Error, Result};

/// The word at the start of each line of a file. A blank line gives an empty word, so that positions hold.
pub(super) fn read_word_list(path: &Path, encoding: &'static Encoding) -> Result<Vec<String>> {
    let text = read_in(path, encoding)?;
    let first = |line: &str| line.split_whitespace().next().unwrap_or_default().to_string();
    let words: Vec<String> = text.trim_end().lines().map(first).collect();
    if words.is_empty() { Err(Error::file(path, "the list holds no words")) } else { Ok(words) }
}

/// Whether most lines of `sample` start with the number of indices that follow. By chance, very few would.
pub(super) fn has_lengths(sample: &str) -> bool {
    let mut votes = 0i64;
    for mut fields in sample.lines().map(str::split_whitespace) {
        if let Some(first) = fields.next() {
            votes += if first.parse() == Ok(fields.count()) { 1 } else { -1 };
        }
    }
    votes > 0
}

/// Whether `sample` is rows of whole numbers, some of which recur as words do.
pub(super) fn looks_indexed(sample: &str) -> bool {
    let mut seen = FxHashSet::default();
    sample.bytes().all(|byte| byte.is_ascii_digit() || byte.is_ascii_whitespace())
        && sample.lines().any(|line| line.split_whitespace().nth(1).is_some())
        && !sample.split_whitespace().all(|number| seen.insert(number))
}

/// Adds the words of one line of indices to `text`, or says what is wrong with the line.
pub(super) fn spell(line: &str, lengths: bool, words: &[String], text: &mut String) -> Result<(), String> {
    let mut numbers = line.split_whitespace().map(|field| {
        field.parse::<usize>().map_err(|_| {
            format!("\"{field:.40}\" is not an index; with {}, input is whole numbers", Setting("word_list"))
        })
    });
    let length = if lengths { numbers.next().transpose()? } else { None };
    let mut count = 0;
    for index in numbers {
        let index = index?;
        match words.get(index.wrapping_sub(1)) {
            None => {
                return Err(format!("index {index} is outside the word list, which runs from 1 to {}", words.len()));
            }
            Some(word) if word.is_empty() => return Err(format!("index {index} is a blank line of the word list")),
            Some(word) => text.extend([word, " "]),
        }
        count += 1;
    }
    match length {
        Some(length) if length != count => Err(format!(
            "the length in front is {length}, but {count} indices follow; if lines have no lengths, say {} no",
            Setting("lengths")
        )),
        _ => Ok(()),
    }
}
