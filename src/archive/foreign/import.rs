//! Other tools' vectors as a level 0, which can be queried, evaluated and trained upon.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use rustc_hash::{FxHashMap, FxHashSet};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::{Entries, Format, binary, checked_dim, lines, npy, word2vec_header};
use crate::algebra::{Basis, Dim, Matrix, vector};
use crate::archive::{Header, Level, Settings};
use crate::corpus::{Corpus, Vocabulary};
use crate::error::{At, Error, Result, Setting};
use crate::model::Model;
use crate::table::Account;
use crate::text::{self, Rules};

/// How many bytes are looked at to tell the format.
const HEAD: usize = 1 << 20;

/// How a fastText model starts: 793712314 as a little-endian number.
const FASTTEXT: &[u8] = b"\xba\x16\x4f\x2f";

/// How to read a file of vectors.
#[derive(Clone, Debug, Default)]
pub struct ImportOptions {
    /// The format. By default the content tells.
    pub format: Option<Format>,
    /// In CSV or TSV, the columns of the word, the first value and the last, as for [`crate::table::Table::read`].
    pub columns: Vec<String>,
    /// The word list of an `.npy` matrix, if it is not at [`word_list_path`](super::word_list_path).
    pub words: Option<PathBuf>,
    /// A corpus that gives the words their counts, and the level its tokenizer's settings.
    pub corpus: Option<PathBuf>,
    /// The seed of `Φ` and the permutations, for the levels that are trained on this one. By default it is 0, and an
    /// edited level keeps its own.
    pub seed: Option<u64>,
    /// Of a word that comes again with another vector, keep the first, rather than refusing the file.
    pub keep_first: bool,
    /// Put words in lower case, and keep the first of those that become equal.
    pub fold_case: bool,
    /// Leave out words that are not UTF-8, rather than refusing the file.
    pub skip_invalid: bool,
}

/// What an import found.
#[derive(Clone)]
pub struct Imported {
    /// The new level, in memory.
    pub level: Level,
    /// The format that was read, unless the file was a level.
    pub format: Option<Format>,
    /// How CSV or TSV was read.
    pub account: Option<Account>,
    /// How many vectors were left out because their word came earlier.
    pub repeats: usize,
    /// How many were left out because their word is not UTF-8.
    pub invalid: usize,
}

impl Imported {
    /// How many words count as missing, because they never occur in the corpus.
    pub fn absent(&self) -> usize {
        let Header { settings, vocabulary, .. } = &*self.level.header;
        vocabulary.counts().iter().filter(|&&count| settings.counted && count == 0).count()
    }

    /// How many words no lower-case text will match, if the level's rules make text lower-case.
    pub fn only_in_capitals(&self) -> usize {
        let Header { settings, vocabulary, .. } = &*self.level.header;
        let unmatched = |word: &&String| !settings.rules.keep_case && vocabulary.id(&word.to_lowercase()).is_none();
        vocabulary.words().iter().filter(unmatched).count()
    }
}

/// Makes a level of the vectors in `input`, which may be compressed. It may also be a level that another program has
/// edited, whose memory vectors, counts and tokenizer's settings are then taken.
pub fn import(input: &Path, options: &ImportOptions) -> Result<Imported> {
    let corpus = options.corpus.as_ref().map(Corpus::open).transpose()?;
    let (origin, entries) = read(input, options)?;
    make_level(input, origin, entries, corpus, options)
}

/// Makes a level of `words` and their vectors, which lie one after another in `values`. The words' `counts` may be known.
pub fn import_array(
    words: Vec<String>,
    values: &[f32],
    dim: usize,
    counts: Option<Vec<u64>>,
    options: &ImportOptions,
) -> Result<Imported> {
    let vectors = values.len() / Dim::new(dim)?.get();
    for (name, found) in [("vectors", vectors), ("counts", counts.as_ref().map_or(vectors, Vec::len))] {
        if found != words.len() || found == 0 {
            return Err(Error::invalid(format!("there are {} words and {found} {name}", words.len())));
        }
    }
    let corpus = options.corpus.as_ref().map(Corpus::open).transpose()?;
    let entries = Entries::numbered(words, values.into(), dim);
    make_level(Path::new("the array"), Origin::Array(counts), entries, corpus, options)
}

fn make_level(
    input: &Path,
    origin: Origin,
    mut entries: Entries,
    corpus: Option<Corpus>,
    options: &ImportOptions,
) -> Result<Imported> {
    let (format, edited, counts) = match origin {
        Origin::Foreign(format) => (Some(format), None, None),
        Origin::Level(header) => (None, Some(*header), None),
        Origin::Array(counts) => (None, None, counts),
    };
    compose(&mut entries.words);
    if options.fold_case {
        entries.words.iter_mut().for_each(|word| *word = word.to_lowercase());
    }
    let mut rows = distinct_rows(input, format, &entries, options)?;
    if rows.is_empty() {
        return Err(Error::file(input, "the file holds no vectors"));
    }

    let dim = checked_dim(input, entries.dim)?;
    let mut settings = Settings::new(Model::Imported, dim, options.seed.unwrap_or(0), Rules::default());
    settings.counted = counts.is_some();
    let mut basis = Basis::new(settings.seed, dim);
    let mut counts = counts.unwrap_or_else(|| vec![0; entries.words.len()]);
    if let Some(edited) = edited {
        settings.rules = edited.settings.rules;
        settings.counted = edited.settings.counted;
        settings.corpus_digest = edited.settings.corpus_digest;
        counts = edited.vocabulary.counts().into();
        if options.seed.is_none() {
            settings.seed = edited.settings.seed;
            basis = edited.basis;
        }
    }
    if let Some(corpus) = &corpus {
        let vocabulary = corpus.vocabulary();
        settings.rules = corpus.rules();
        settings.counted = true;
        settings.corpus_digest = corpus.digest().into();
        counts = entries.words.iter().map(|word| vocabulary.count_of(word)).collect();
        rows.sort_by_key(|&row| (Reverse(counts[row]), &entries.words[row]));
        if counts[rows[0]] == 0 {
            return Err(Error::file(input, format!("none of its words occurs in {}", corpus.path().display())));
        }
    }

    let (words, counts) = rows.iter().map(|&row| (entries.words[row].clone(), counts[row])).unzip();
    let header = Header { settings, vocabulary: Vocabulary::new(words, counts), basis, history: Default::default() };
    let memory = Matrix::from_fn(rows.len(), dim.get(), |row, out| out.copy_from_slice(entries.row(rows[row])));
    let invalid = entries.not_utf8.len();
    let repeats = entries.words.len() - rows.len() - invalid;
    Ok(Imported { level: Level::new(header, memory)?, format, account: entries.account, repeats, invalid })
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

/// Where the entries came from.
enum Origin {
    Foreign(Format),
    Level(Box<Header>),
    /// Values in memory, perhaps with the words' counts.
    Array(Option<Vec<u64>>),
}

fn read(path: &Path, options: &ImportOptions) -> Result<(Origin, Entries)> {
    // Only a byte-order mark starts any decoding, so the binary formats pass unchanged.
    let source =
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(text::open(path.to_owned())?);
    let (head, source) = text::peek(Box::new(source), HEAD).at(path)?;
    if head.starts_with(FASTTEXT) {
        return Err(Error::file(path, "this is a fastText model; import the .vec file that comes with it"));
    }
    let format = match options.format {
        _ if head.starts_with(b"\x89HDF") => None,
        Some(format) => Some(format),
        None => Some(detect(path, &head)?),
    };
    if options.words.is_some() && format != Some(Format::Npy) {
        return Err(Error::file(path, format!("{} is for an .npy matrix, and this is none", Setting("words"))));
    }
    if !options.columns.is_empty() && !matches!(format, Some(Format::Csv | Format::Tsv)) {
        return Err(Error::file(path, format!("{} is for CSV or TSV, and this is neither", Setting("columns"))));
    }
    let Some(format) = format else {
        let level = Level::open_edited(path)?;
        let header = Header::clone(&level.header);
        let words = header.vocabulary.words().into();
        let entries = Entries::numbered(words, level.memory()?.values().into(), header.settings.dim.get());
        return Ok((Origin::Level(header.into()), entries));
    };
    let source = BufReader::with_capacity(1 << 16, source);
    let entries = match format {
        Format::Npy => npy::read(path, source, &options.words.clone().unwrap_or_else(|| npy::word_list_path(path))),
        Format::Word2vecBinary => binary::read(path, source),
        Format::Word2vec | Format::Glove | Format::Csv | Format::Tsv => {
            lines::read(path, source, format, &options.columns)
        }
    };
    Ok((Origin::Foreign(format), entries?))
}

/// The format of a file that starts with `head`. Names tell little: `.txt`, `.vec` and `.bin` are all used loosely.
fn detect(path: &Path, head: &[u8]) -> Result<Format> {
    let lines = head.trim_ascii_start().split(|byte| b"\r\n".contains(byte)).filter(|line| !line.is_empty());
    let lines: Vec<_> = lines.take(16).map(String::from_utf8_lossy).collect();
    let has_vector = |separators: &[char]| {
        let is_number = |field: &str| field.trim_matches([' ', '"']).replace(',', ".").parse::<f32>().is_ok();
        lines.iter().any(|line| line.split(separators).skip(1).filter(|field| is_number(field)).count() >= 2)
    };
    let first = lines.first().ok_or_else(|| Error::file(path, "the file is empty"))?;
    if head.starts_with(npy::MAGIC) {
        Ok(Format::Npy)
    } else if word2vec_header(first.as_bytes()).is_some() {
        let is_text = |line: &Cow<str>| !line.contains(|c: char| c == '\u{fffd}' || c.is_control() && c != '\t');
        let is_written_out = has_vector(&[' ', '\t']) || lines.iter().all(is_text);
        Ok(if is_written_out { Format::Word2vec } else { Format::Word2vecBinary })
    } else if has_vector(&['\t']) {
        Ok(Format::Tsv)
    } else if first.split_ascii_whitespace().rev().take(2).filter(|field| field.parse::<f32>().is_ok()).count() == 2 {
        Ok(Format::Glove)
    } else if has_vector(&[';', ',']) {
        Ok(Format::Csv)
    } else {
        let cause = "this is not word2vec, GloVe, CSV or .npy: no early line is a word and then only numbers";
        Err(Error::file(path, cause))
    }
}

/// Checks every entry, and returns the first row of each word.
fn distinct_rows(
    path: &Path,
    format: Option<Format>,
    entries: &Entries,
    options: &ImportOptions,
) -> Result<Vec<usize>> {
    let has_lines = !matches!(format, None | Some(Format::Npy | Format::Word2vecBinary));
    let unit = if has_lines { "line" } else { "row" };
    let keep_first = options.keep_first || options.fold_case;
    let mut firsts = FxHashMap::default();
    let mut rows = Vec::new();
    for (row, (word, &place)) in entries.words.iter().zip(&entries.places).enumerate() {
        let fault = |cause: String| {
            if has_lines { Error::line(path, place, cause) } else { Error::file(path, format!("row {place}: {cause}")) }
        };
        if entries.not_utf8.binary_search(&row).is_ok() {
            if options.skip_invalid {
                continue;
            }
            let advice = format!("save the file as UTF-8, or leave such words out with {}", Setting("skip_invalid"));
            return Err(fault(format!("{word:?} is not UTF-8; {advice}")));
        }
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
                return Err(fault(format!("{cause}; remove one, or use {}", Setting("keep_first"))));
            }
        }
    }
    Ok(rows)
}
