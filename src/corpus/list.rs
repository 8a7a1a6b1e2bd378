//! Reads the file that lists a fixed vocabulary.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::{ListUse, PrepareOptions};
use crate::Result;
use crate::text;

/// The words of a fixed vocabulary, as `options` would find them in text.
pub fn listed_words(path: &Path, options: &PrepareOptions) -> Result<(Vec<String>, ListUse)> {
    let (mut words, mut used) = (FxHashSet::default(), ListUse::default());
    let mut entries = text::read_word_list(path, options.read.encoding)?;
    entries.retain(|entry| !entry.is_empty());
    // A spreadsheet puts a comma or a semicolon before the next column, but in a plain list `1,000` is one word.
    let columns = 2 * entries.iter().filter(|entry| entry.contains([',', ';'])).count() > entries.len();
    let may_end = |first: &&str| columns || !options.rules.tokenized && !first.ends_with(|c: char| c.is_ascii_digit());
    let headed = entries[0].to_lowercase().split_once([',', ';']).is_some_and(|(first, _)| first == "word");
    for entry in &entries[usize::from(columns && headed)..] {
        let entry = entry.split([',', ';']).next().filter(may_end).unwrap_or(entry);
        used.entries += 1;
        match <[String; 1]>::try_from(options.rules.words(entry)) {
            Ok([word]) => used.repeated += usize::from(!words.insert(word)),
            Err(_) => used.not_one_word.push(entry.into()),
        }
    }
    Ok((words.into_iter().collect(), used))
}
