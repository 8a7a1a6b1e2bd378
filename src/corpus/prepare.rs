//! Text to a corpus file: threads turn pieces into tokens, which are counted and written in order.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::encoder::{Encoded, Encoder};
use super::interner::Interner;
use super::list::listed_words;
use super::tally::Tally;
use super::writer::Writer;
use super::{Corpus, Summary, VocabularyOptions};
use crate::atomic::Destination;
use crate::text::{Piece, Pieces, ReadOptions, Rules};
use crate::{Error, Result};

/// How to make a corpus from files.
#[derive(Clone, Debug, Default)]
pub struct PrepareOptions {
    /// How files become sentences.
    pub read: ReadOptions,
    /// How sentences become words.
    pub rules: Rules,
    /// Which words are kept.
    pub words: VocabularyOptions,
    /// Keep exactly the words that this file lists, whatever `words` says.
    pub vocabulary: Option<PathBuf>,
    /// The column of that file, as for [`crate::table::Table::read`].
    pub columns: Vec<String>,
    /// The folder that will be trained into, which is never read as text.
    pub run_folder: Option<PathBuf>,
}

/// A corpus may replace a corpus or an empty file, and nothing else.
pub(super) fn check_output(output: &Path) -> Result<Destination> {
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

/// Writes the tokens of all `pieces` under provisional ids, and counts them.
fn write_tokens(pieces: &mut Pieces, rules: Rules, interner: &Interner, writer: &mut Writer) -> Result<Tally> {
    // An encoder's cache is worth keeping from one piece to the next.
    let idle = Mutex::new(Vec::new());
    let encode = |piece: &Piece| {
        interner.check_room()?;
        let encoder = idle.lock().expect("no thread panics").pop();
        let mut encoder = encoder.unwrap_or_else(|| Encoder::new(rules, interner));
        let encoded = encoder.encode(piece);
        idle.lock().expect("no thread panics").push(encoder);
        encoded
    };
    let mut tally = Tally::default();
    pieces.process(encode, |encoded: Encoded| {
        if encoded.starts_closed && tally.is_in_sentence() {
            writer.end_sentence()?;
            tally.end_sentence();
        }
        tally.wordless += encoded.wordless;
        tally.add(&encoded.tokens, interner);
        writer.append(&encoded.tokens)
    })?;
    interner.check_room()?;
    Ok(tally)
}

/// Reads `inputs` and writes the corpus `output`. Its bytes depend on the text and the options alone.
pub fn prepare(inputs: &[PathBuf], output: &Path, options: &PrepareOptions) -> Result<Summary> {
    let destination = check_output(output)?;
    let not_text: Vec<&Path> = options.vocabulary.iter().chain(&options.run_folder).map(PathBuf::as_path).collect();
    let read =
        ReadOptions { tokenized: options.rules.tokenized, language: options.rules.language, ..options.read.clone() };
    let mut pieces = Pieces::open_without(inputs, &read, &not_text)?;
    let mut options = options.clone();
    if options.rules.language.is_none() && !options.rules.tokenized {
        options.rules.language = pieces.adopt_language_of_script();
    }
    let (words, vocabulary_list) = match &options.vocabulary {
        Some(path) => {
            let (list, list_use) = listed_words(path, &options)?;
            (VocabularyOptions::exactly(list), Some(list_use))
        }
        None => (options.words.clone(), None),
    };
    let interner = Interner::new(&words)?;
    let mut writer = Writer::new(destination)?;
    let tally = write_tokens(&mut pieces, options.rules, &interner, &mut writer)?;
    if tally.sentences() == 0 {
        return Err(no_words(inputs, &pieces));
    }
    let (selection, summary) = tally.finish(&interner, &words)?;
    let is_divided = |entry: &&String| !entry.is_empty() && options.rules.words(entry).len() != 1;
    Ok(Summary {
        files: pieces.files().to_vec(),
        left_out: pieces.left_out().to_vec(),
        language: options.rules.language,
        looks_like: if options.rules.language.is_none() { selection.vocabulary.other_than_english() } else { None },
        vocabulary_list,
        divided_entries: pieces.word_list().iter().filter(is_divided).count(),
        digest: writer.finish(&selection, summary.sentences, options.rules)?,
        ..summary
    })
}
