//! A check that the built-in lists, patterns and aspects, which are English, meet no text that plainly is not.

use std::ops::Range;

use rayon::prelude::*;

use super::collection::Collection;
use crate::archive::space::Strings;
use crate::text::{Language, Rules};
use crate::{Error, Result, Setting};

/// A language is judged from at most this many utterances, and from as many words of each.
const SAMPLE: usize = 200;

/// A file with fewer bytes of text than this is judged only together with the others.
const SMALL_FILE: usize = 2000;

fn other_language(texts: &Strings, rows: Range<usize>) -> Option<Language> {
    let step = rows.len().div_ceil(SAMPLE);
    let mut words = Strings::default();
    for row in rows.step_by(step) {
        for chunk in texts.get(row).split_whitespace().take(SAMPLE) {
            Rules::default().for_each_word(chunk, |word| words.push(word));
        }
    }
    Language::other_than_english(words.iter().map(|word| (word, 1)))
}

/// Refuses a `collection` that, as a whole or in one of its files, is plainly not English.
pub fn check(collection: &Collection) -> Result<()> {
    let Collection { texts, origins, .. } = collection;
    let file_of = |document: &u32| origins.file_of[*document as usize] as usize;
    let mut parts = vec![("the input", 0..texts.len())];
    let mut start = 0;
    for documents in origins.document_of.chunk_by(|a, b| file_of(a) == file_of(b)) {
        let rows = start..start + documents.len();
        start = rows.end;
        if rows.clone().map(|row| texts.get(row).len()).sum::<usize>() >= SMALL_FILE {
            parts.push((origins.files.get(file_of(&documents[0])), rows));
        }
    }
    let found = parts.into_par_iter().find_map_first(|(name, rows)| Some((name, other_language(texts, rows)?)));
    let Some((name, language)) = found else { return Ok(()) };
    let setting = Setting("language");
    Err(Error::invalid(format!(
        "{name} does not look like English, which the built-in word lists, patterns and aspects are for; name its \
         language, as in {setting} {language}, or use them all the same with {setting} en"
    )))
}
