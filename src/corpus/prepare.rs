//! Text to a corpus file.

use std::io::Read;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::writer::Writer;
use super::{Corpus, Token, UNKNOWN, Vocabulary, WordId};
use crate::error::At;
use crate::text::{self, Rules};
use crate::{Error, Result};

/// How to make a corpus.
#[derive(Clone, Debug)]
pub struct PrepareOptions {
    /// How text becomes words.
    pub rules: Rules,
    /// Keep at most this many words, `<unk>` aside.
    pub max_words: usize,
    /// Keep only words that occur this often.
    pub min_count: u64,
}

impl Default for PrepareOptions {
    fn default() -> Self {
        Self { rules: Rules::default(), max_words: 100_000, min_count: 1 }
    }
}

/// What went into a corpus.
#[derive(Clone, Debug)]
pub struct Summary {
    /// Sentences written.
    pub sentences: u64,
    /// Tokens written.
    pub tokens: u64,
    /// Rows of the vocabulary.
    pub words: usize,
}

/// Reads `inputs` and writes the corpus `output`.
pub fn prepare(inputs: &[PathBuf], output: &Path, options: &PrepareOptions) -> Result<Summary> {
    if output.exists() && !Corpus::is_corpus(output) {
        return Err(Error::file(output, "exists and is not a corpus; choose another name"));
    }
    let mut writer = Writer::new(output)?;
    let mut ids = FxHashMap::from_iter([(UNKNOWN.to_string(), 0)]);
    let (mut counts, mut sentences) = (vec![0u64], 0);
    for entry in inputs.iter().flat_map(|input| walkdir::WalkDir::new(input).follow_links(true).sort_by_file_name()) {
        let path = entry.map_err(Error::invalid)?.into_path();
        if path.is_dir() {
            continue;
        }
        let (mut text, mut tokens) = (String::new(), Vec::new());
        text::open(&path)?.read_to_string(&mut text).at(&path)?;
        let ends: &[char] = if text.contains(". ") { &['.', '!', '?'] } else { &['\n'] };
        for sentence in text.split(ends) {
            let words = options.rules.words(sentence);
            let length = words.len();
            sentences += u64::from(length > 0);
            for (place, word) in words.into_iter().enumerate() {
                let id = *ids.entry(word).or_insert_with(|| {
                    counts.push(0);
                    counts.len() - 1
                });
                counts[id] += 1;
                tokens.push(Token::new(WordId(id as u32), place + 1 == length));
            }
        }
        writer.append(&tokens)?;
    }
    let tokens = counts.iter().sum();
    if tokens == 0 {
        return Err(Error::invalid("the input holds no words"));
    }
    let mut kept: Vec<_> = ids.into_iter().filter(|&(_, id)| id != 0 && counts[id] >= options.min_count).collect();
    kept.sort_by(|a, b| (counts[b.1], &a.0).cmp(&(counts[a.1], &b.0)));
    kept.truncate(options.max_words);
    counts[0] = tokens - kept.iter().map(|(_, id)| counts[*id]).sum::<u64>();
    kept.extend((counts[0] > 0).then(|| (UNKNOWN.to_string(), 0)));
    kept.sort_by(|a, b| (counts[b.1], &a.0).cmp(&(counts[a.1], &b.0)));
    let mut rows = vec![WordId(kept.iter().position(|(_, id)| *id == 0).unwrap_or(0) as u32); counts.len()];
    kept.iter().zip(0..).for_each(|((_, id), row)| rows[*id] = WordId(row));
    let (words, counts) = kept.into_iter().map(|(word, id)| (word, counts[id])).unzip();
    let vocabulary = Vocabulary::new(words, counts);
    writer.finish(&rows, &vocabulary, sentences, options.rules)?;
    Ok(Summary { sentences, tokens, words: vocabulary.len() })
}
