//! Text to a corpus file: threads turn pieces into tokens, which are counted and written in order.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rustc_hash::FxHashSet;

use super::encoder::{Encoded, Encoder};
use super::interner::Interner;
use super::summary::{Histogram, ListUse, Summary};
use super::writer::Writer;
use super::{Corpus, UNKNOWN};
use crate::text::{self, Pieces, ReadOptions, Rules};
use crate::{Error, Result};

/// How to make a corpus.
#[derive(Clone, Debug)]
pub struct PrepareOptions {
    /// How files become sentences.
    pub read: ReadOptions,
    /// How sentences become words.
    pub rules: Rules,
    /// Keep at most this many words, `<unk>` aside.
    pub max_words: usize,
    /// Keep only words that occur this often.
    pub min_count: u64,
    /// Keep exactly the words that this file lists, whatever `max_words` and `min_count` say.
    pub vocabulary: Option<PathBuf>,
}

impl Default for PrepareOptions {
    fn default() -> Self {
        Self {
            read: ReadOptions::default(),
            rules: Rules::default(),
            max_words: 100_000,
            min_count: 1,
            vocabulary: None,
        }
    }
}

/// The tokens so far.
struct Tally {
    writer: Writer,
    /// Occurrences, by provisional id.
    counts: Vec<u64>,
    lengths: Histogram,
    /// The length of the sentence that has not ended yet.
    open: u64,
    wordless: u64,
}

impl Tally {
    fn add(&mut self, piece: &Encoded, words: usize) -> Result<()> {
        self.wordless += piece.wordless;
        if piece.starts_closed && self.open > 0 {
            self.writer.end_sentence()?;
            self.lengths.add(std::mem::take(&mut self.open));
        }
        self.counts.resize(words, 0);
        for token in &piece.tokens {
            self.counts[token.word().index()] += 1;
            self.open += 1;
            if token.ends_sentence() {
                self.lengths.add(std::mem::take(&mut self.open));
            }
        }
        self.writer.append(&piece.tokens)
    }
}

/// The words of a fixed vocabulary, as `options` would find them in text.
fn listed_words(path: &Path, options: &PrepareOptions) -> Result<(Vec<String>, ListUse)> {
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

/// A corpus may replace a corpus or an empty file, and nothing else.
fn check_output(output: &Path) -> Result<()> {
    if output.as_os_str() == "-" {
        return Err(Error::invalid("a corpus is a file, and cannot go to standard output"));
    }
    let refusal = "it exists and is not a corpus, so it is left alone; choose another name";
    crate::atomic::check_output(output, [], || output.is_file() && Corpus::is_corpus(output), refusal)
}

fn no_words(inputs: &[PathBuf], pieces: &Pieces) -> Error {
    let strays =
        pieces.left_out().iter().take(5).map(|stray| format!("; left out {} ({})", stray.path.display(), stray.reason));
    let cause = format!("there are no words to read{}", strays.collect::<String>());
    match inputs {
        [input] if input.as_os_str() != "-" => Error::file(input, cause),
        _ => Error::invalid(cause),
    }
}

/// Reads `inputs` and writes the corpus `output`. Its bytes depend on the text and the options alone.
pub fn prepare(inputs: &[PathBuf], output: &Path, options: &PrepareOptions) -> Result<Summary> {
    check_output(output)?;
    let mut pieces = Pieces::open_without(inputs, &options.read, options.vocabulary.as_deref())?;
    let (list, vocabulary_list) =
        options.vocabulary.as_ref().map(|path| listed_words(path, options)).transpose()?.unzip();
    let interner = Interner::new(list.as_deref());
    let mut tally =
        Tally { writer: Writer::new(output)?, counts: Vec::new(), lengths: Histogram::new(), open: 0, wordless: 0 };
    let idle = Mutex::new(Vec::new());
    let encode = |piece: &text::Piece| {
        interner.check_room()?;
        let encoder = idle.lock().expect("no thread panics").pop();
        let mut encoder = encoder.unwrap_or_else(|| Encoder::new(options.rules, &interner));
        let encoded = encoder.encode(piece);
        idle.lock().expect("no thread panics").push(encoder);
        encoded
    };
    pieces.process(encode, |encoded| tally.add(&encoded, interner.len()))?;
    drop(idle);
    interner.check_room()?;

    let (sentences, distinct) = (tally.lengths.sentences(), interner.len() - 1);
    if sentences == 0 {
        return Err(no_words(inputs, &pieces));
    }
    let (vocabulary, rows) = interner.choose(&tally.counts, options.max_words, options.min_count);
    let tokens = vocabulary.counts().iter().sum();
    let unknown_tokens =
        vocabulary.words().iter().position(|word| word == UNKNOWN).map_or(0, |row| vocabulary.counts()[row]);
    if unknown_tokens == tokens {
        return Err(match &options.vocabulary {
            Some(list) => Error::file(list, "none of its words is in the input, so every token would be <unk>"),
            None => {
                Error::invalid(format!("every token would be <unk>: no word reaches --min-count {}", options.min_count))
            }
        });
    }
    let digest = tally.writer.finish(&rows, &vocabulary, sentences, options.rules)?;
    let is_divided = |entry: &&String| !entry.is_empty() && options.rules.words(entry).len() != 1;
    Ok(Summary {
        files: pieces.files().to_vec(),
        left_out: pieces.left_out().to_vec(),
        sentences,
        wordless_sentences: tally.wordless,
        tokens,
        words: vocabulary.len(),
        distinct_words: list.is_none().then_some(distinct),
        unknown_tokens,
        unseen_words: vocabulary.counts().iter().filter(|&&count| count == 0).count(),
        vocabulary_list,
        divided_entries: pieces.word_list().iter().filter(is_divided).count(),
        lengths: tally.lengths.spread(),
        digest,
    })
}
