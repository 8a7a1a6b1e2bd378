//! Other tools' vectors as a level 0, which can be queried, evaluated and trained upon.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use rustc_hash::{FxHashMap, FxHashSet};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::lines::Syntax;
use super::{Entries, Format, binary, checked_dim, lines, npy, word2vec_header};
use crate::algebra::{Basis, Matrix, vector};
use crate::archive::{Header, Level, Settings};
use crate::corpus::{Corpus, Vocabulary};
use crate::error::{At, Error, Result};
use crate::model::Model;
use crate::text;

/// How many bytes are looked at to tell the format.
const HEAD: usize = 1 << 20;

/// How to read a file of vectors.
#[derive(Clone, Debug, Default)]
pub struct ImportOptions {
    /// The format. By default the content tells.
    pub format: Option<Format>,
    /// The word list of an `.npy` matrix, if it is not at [`word_list_path`](super::word_list_path).
    pub words: Option<PathBuf>,
    /// A corpus that gives the words their counts, and the level its tokenizer's settings.
    pub corpus: Option<PathBuf>,
    /// The seed of `Φ` and the permutations, for the levels that are trained on this one.
    pub seed: u64,
    /// Of a word that comes again with another vector, keep the first, rather than refusing the file.
    pub keep_first: bool,
    /// Put words in lower case, and keep the first of those that become equal.
    pub fold_case: bool,
}

/// What an import found.
#[derive(Clone, Debug)]
pub struct Imported {
    /// The format that was read.
    pub format: Format,
    /// The header of the new level.
    pub header: Header,
    /// How many vectors were left out because their word came earlier.
    pub repeats: usize,
    /// The lines above the data that were taken for titles or headings.
    pub headings: Vec<u64>,
}

/// Reads the vectors in `input`, which may be compressed, and writes them as the level `output`.
pub fn import(input: &Path, output: &Path, options: &ImportOptions) -> Result<Imported> {
    let corpus = options.corpus.as_ref().map(Corpus::open).transpose()?;
    let (format, mut entries) = read(input, options)?;
    if entries.words.is_empty() {
        return Err(Error::file(input, "the file holds no vectors"));
    }
    compose(&mut entries.words);
    if options.fold_case {
        entries.words.iter_mut().for_each(|word| *word = word.to_lowercase());
    }
    let mut rows = distinct_rows(input, format, &entries, options.keep_first || options.fold_case)?;
    let count = |row: usize| {
        let vocabulary = corpus.as_ref()?.vocabulary();
        Some(vocabulary.count(vocabulary.id(&entries.words[row])?))
    };
    let dim = checked_dim(input, entries.dim)?;
    let rules = corpus.as_ref().map(Corpus::rules).unwrap_or_default();
    let mut settings = Settings::new(Model::Imported, dim, options.seed, rules);
    settings.counted = corpus.is_some();
    if let Some(corpus) = &corpus {
        rows.sort_by_cached_key(|&row| (Reverse(count(row).unwrap_or(0)), &entries.words[row]));
        if count(rows[0]).unwrap_or(0) == 0 {
            return Err(Error::file(input, format!("none of its words occurs in {}", corpus.path().display())));
        }
        settings.corpus_digest = corpus.digest().into();
    }
    let (words, counts) = rows.iter().map(|&row| (entries.words[row].clone(), count(row).unwrap_or(0))).unzip();
    let header = Header { settings, vocabulary: Vocabulary::new(words, counts), basis: Basis::new(options.seed, dim) };
    let memory = Matrix::from_fn(rows.len(), dim.get(), |row, out| out.copy_from_slice(entries.row(rows[row])));
    Level::new(header.clone(), memory)?.save(output)?;
    Ok(Imported { format, header, repeats: entries.words.len() - rows.len(), headings: entries.headings })
}

impl Entries {
    fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.dim..][..self.dim]
    }
}

/// Gives accents the composed form that corpora and queries have, unless the file has that form as a word too.
fn compose(words: &mut [String]) {
    let given: FxHashSet<String> = words.iter().filter(|word| !word.is_ascii()).cloned().collect();
    for word in words.iter_mut().filter(|word| !is_nfc(word)) {
        let composed: String = word.nfc().collect();
        if !given.contains(&composed) {
            *word = composed;
        }
    }
}

fn read(path: &Path, options: &ImportOptions) -> Result<(Format, Entries)> {
    // Only a byte-order mark starts any decoding, so the binary formats pass unchanged.
    let source =
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(text::open(path.to_owned())?);
    let (head, source) = text::peek(Box::new(source), HEAD).at(path)?;
    let format = options.format.map_or_else(|| detect(&head).map_err(|cause| Error::file(path, cause)), Ok)?;
    if options.words.is_some() && format != Format::Npy {
        return Err(Error::file(path, format!("--words is for an .npy matrix, but this is {format}")));
    }
    let source = BufReader::with_capacity(1 << 16, source);
    let entries = match format {
        Format::Npy => npy::read(path, source, &options.words.clone().unwrap_or_else(|| npy::word_list_path(path))),
        Format::Word2vecBinary => binary::read(path, source),
        Format::Word2vec | Format::Glove | Format::Csv => lines::read(path, source, format),
    };
    Ok((format, entries?))
}

/// The format of a file that starts with `head`. Names tell little: `.txt`, `.vec` and `.bin` are all used loosely.
fn detect(head: &[u8]) -> Result<Format, &'static str> {
    let mut lines = head.trim_ascii_start().split(|byte| b"\r\n".contains(byte)).filter(|line| !line.is_empty());
    let first = lines.next().ok_or("the file is empty")?;
    if head.starts_with(npy::MAGIC) {
        Ok(Format::Npy)
    } else if head.starts_with(b"\x89HDF") {
        Err("this is an HDF5 file; a level needs no import")
    } else if word2vec_header(first).is_some() {
        let has_numbers = |line| Syntax::Spaces.numbers_at_end(&String::from_utf8_lossy(line)) >= 2;
        let is_text =
            |line| str::from_utf8(line).is_ok_and(|line| !line.contains(|c: char| c.is_control() && c != '\t'));
        let text = lines.clone().take(3).any(has_numbers) || lines.take(3).all(is_text);
        Ok(if text { Format::Word2vec } else { Format::Word2vecBinary })
    } else {
        match Syntax::of(head, &Syntax::ALL) {
            Some(Syntax::Spaces) => Ok(Format::Glove),
            Some(Syntax::Cells(_)) => Ok(Format::Csv),
            None => Err("this is not word2vec, GloVe, CSV or .npy: no early line is a word and then only numbers"),
        }
    }
}

/// Checks every entry, and returns the first row of each word.
fn distinct_rows(path: &Path, format: Format, entries: &Entries, keep_first: bool) -> Result<Vec<usize>> {
    let unit = if matches!(format, Format::Npy | Format::Word2vecBinary) { "row" } else { "line" };
    let (mut firsts, mut rows) = (FxHashMap::default(), Vec::new());
    for (row, (word, &place)) in entries.words.iter().zip(&entries.places).enumerate() {
        let fault = |cause: String| match unit {
            "line" => Error::line(path, place, cause),
            _ => Error::file(path, format!("row {place}: {cause}")),
        };
        if word.is_empty() || word.contains('\0') {
            return Err(fault(format!("{word:?} cannot be a word: it is empty or holds a NUL character")));
        }
        if !vector::is_finite(entries.row(row)) {
            return Err(fault(format!("the vector of {word:?} holds a value that is not a finite 32-bit number")));
        }
        match firsts.entry(word) {
            Entry::Vacant(first) => rows.push(*first.insert(row)),
            Entry::Occupied(first) if keep_first || entries.row(*first.get()) == entries.row(row) => {}
            Entry::Occupied(first) => {
                let cause = format!("{word:?} has another vector at {unit} {}", entries.places[*first.get()]);
                return Err(fault(format!("{cause}; remove one, or use --keep-first")));
            }
        }
    }
    Ok(rows)
}
