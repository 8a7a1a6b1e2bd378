//! Reads the file that lists a fixed vocabulary.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::{ListUse, PrepareOptions};
use crate::Result;
use crate::table::{Column, Table};
use crate::text;

/// The words of a fixed vocabulary, as `options` would find them in text.
pub fn listed_words(path: &Path, options: &PrepareOptions) -> Result<(Vec<String>, ListUse)> {
    // The list is in the encoding of the text.
    let table = Table::parse(path, &text::read_in(path, options.read.encoding)?, &Column::WORD_LIST, &options.columns)?;
    let mut words = FxHashSet::default();
    let mut used = ListUse::default();
    for entry in table.rows.iter().map(|row| &row.cells[0]).filter(|entry| !entry.is_empty()) {
        used.entries += 1;
        match <[String; 1]>::try_from(options.rules.words(entry)) {
            Ok([word]) => used.repeated += usize::from(!words.insert(word)),
            Err(_) => used.not_one_word.push(entry.clone()),
        }
    }
    Ok((words.into_iter().collect(), ListUse { input: table.account, ..used }))
}
