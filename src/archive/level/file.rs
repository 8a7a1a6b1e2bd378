//! The layout of a level's file.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Level, RowReader, Tables, chunk_rows, digest, digest_of_rows, not_finite, row_digest};
use crate::algebra::{Basis, Permutation, vector};
use crate::archive::{Header, History, Settings, Text, h5};
use crate::atomic::Destination;
use crate::corpus::Vocabulary;
use crate::error::{At, Error, Result};

const KIND: &str = "level";

/// The words as bytes, which HDF5 can checksum and Octave can read. Neither holds for [`WORDS`].
const LABELS: &str = "labels";
const WORDS: &str = "vocabulary/words";

/// The parts of a [`History`].
const TEXTS: &str = "texts";
const CUT_COUNTS: &str = "vocabulary/cut_counts";
const WEIGHTS: &str = "vocabulary/weights";

/// The digest of each table. Some files have only the first.
#[derive(Serialize, Deserialize)]
struct Digests {
    memory_digest: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    environment_digest: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    order_digest: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    context_digest: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trigrams_digest: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Attributes {
    #[serde(flatten)]
    digests: Digests,
    #[serde(flatten)]
    settings: Settings,
}

/// Writes a level whose memory vectors have this digest.
pub fn write(destination: Destination, header: &Header, memory_digest: &str, tables: &Tables) -> Result<()> {
    let Header { settings, vocabulary, basis, history } = header;
    let words = vocabulary.len();
    let dim = settings.dim.get();
    let digests = Digests {
        memory_digest: memory_digest.into(),
        environment_digest: tables.environment.as_ref().map(digest),
        order_digest: tables.order.as_ref().map(digest),
        context_digest: tables.context.as_ref().map(digest),
        trigrams_digest: tables.trigrams.as_ref().map(digest),
    };
    let labels: Vec<u8> = vocabulary.words().iter().flat_map(|word| word.bytes().chain([0])).collect();
    h5::create(destination, KIND, &Attributes { digests, settings: settings.clone() }, |file| {
        h5::group(file, "vocabulary")?;
        h5::group(file, "permutations")?;
        h5::write_strings(file, WORDS, vocabulary.words())?;
        h5::write_array(file, LABELS, &[labels.len()], &labels)?;
        h5::write_array(file, "vocabulary/counts", &[words], vocabulary.counts())?;
        h5::write_array(file, "placeholder", &[dim], basis.placeholder())?;
        h5::write_array(file, "permutations/before", &[dim], basis.before().indices())?;
        h5::write_array(file, "permutations/group", &[dim], basis.group().indices())?;
        write_history(file, history, words)?;
        tables.named().try_for_each(|(name, table)| h5::write_array(file, name, &[words, dim], table.values()))
    })
}

/// A level's open file.
pub struct LevelFile {
    path: PathBuf,
    file: hdf5::File,
    /// The names at its root.
    tables: Vec<String>,
    digests: Digests,
    /// For each of [`Level::TABLES`], whether it has passed [`LevelFile::check_digest`].
    checked: [AtomicBool; Level::TABLES.len()],
}

impl LevelFile {
    /// Opens the file and reads its header.
    pub fn open(path: &Path) -> Result<(Self, Header)> {
        let (file, Attributes { digests, settings }) = h5::open(path, KIND)?;
        let vocabulary = read_vocabulary(&file).at(path)?;
        let basis = read_basis(&file, settings.dim.get()).at(path)?;
        let history = read_history(&file, &settings, &vocabulary).at(path)?;
        let tables = file.member_names().at(path)?;
        if !tables.iter().any(|name| name == "memory") {
            return Err(Error::file(path, "the file is damaged or incomplete (it has no /memory)"));
        }
        let file = Self { path: path.into(), file, tables, digests, checked: Default::default() };
        Ok((file, Header { settings, vocabulary, basis, history }))
    }

    /// The digest that the file claims for its memory vectors.
    pub fn memory_digest(&self) -> &str {
        &self.digests.memory_digest
    }

    pub fn has(&self, table: &str) -> bool {
        self.tables.iter().any(|name| name == table)
    }

    /// Reads rows of a table, and checks them against their checksums.
    pub fn reader<'a>(&'a self, header: &'a Header, table: &str) -> Result<RowReader<'a>> {
        let words = header.vocabulary.len();
        let dim = header.settings.dim.get();
        let dataset = h5::array(&self.file, table, &[words, dim]).at(&self.path)?;
        let reader = h5::RowReader::new(dataset, dim).at(&self.path)?;
        let table = table.to_owned();
        Ok(Box::new(move |first, out| {
            assert!(out.len().is_multiple_of(dim) && first + out.len() / dim <= words, "whole rows of the table");
            reader.read(first, out).at(&self.path)?;
            match out.chunks(dim).position(|row| !vector::is_finite(row)) {
                Some(row) => Err(Error::file(&self.path, not_finite(header, &table, first + row))),
                None => Ok(()),
            }
        }))
    }

    /// Reads a table through, the first time that it is asked, and holds it against its digest.
    pub fn check_digest(&self, header: &Header, table: &str) -> Result<()> {
        let place = Level::TABLES.iter().position(|&name| name == table).expect("one of a level's tables");
        if self.checked[place].load(Ordering::Relaxed) {
            return Ok(());
        }
        let Digests { memory_digest, environment_digest, order_digest, context_digest, trigrams_digest } =
            &self.digests;
        let claimed = [
            Some(memory_digest),
            environment_digest.as_ref(),
            order_digest.as_ref(),
            context_digest.as_ref(),
            trigrams_digest.as_ref(),
        ];
        let found = self.digest(header, table)?;
        if claimed[place].is_some_and(|claimed| *claimed != found) {
            let advice = "to use edited vectors, make a new level of them with `hololex import`";
            let cause = format!("/{table} does not match its digest: it was changed after it was written; {advice}");
            return Err(Error::file(&self.path, cause));
        }
        self.checked[place].store(true, Ordering::Relaxed);
        Ok(())
    }

    /// The digest of a table as it is now, read a chunk at a time.
    fn digest(&self, header: &Header, table: &str) -> Result<String> {
        let read = self.reader(header, table)?;
        let rows = chunk_rows(header);
        let dim = header.settings.dim.get();
        let mut digests = vec![0; header.vocabulary.len()];
        digests.par_chunks_mut(rows).enumerate().try_for_each_init(Vec::new, |values, (chunk, digests)| {
            values.resize(digests.len() * dim, 0.0);
            read(chunk * rows, values)?;
            for (digest, row) in digests.iter_mut().zip(values.chunks(dim)) {
                *digest = row_digest(row);
            }
            Ok(())
        })?;
        Ok(digest_of_rows(&digests))
    }

    /// Checks the copy of the words that other programs read.
    pub fn check_words(&self, header: &Header) -> Result<()> {
        if !h5::holds_strings(&self.path, &self.file, WORDS, header.vocabulary.words())? {
            return Err(Error::file(&self.path, "the file is damaged: the words do not match their checksummed copy"));
        }
        Ok(())
    }
}

fn read_vocabulary(file: &hdf5::File) -> hdf5::Result<Vocabulary> {
    let labels = String::from_utf8(h5::dataset(file, LABELS)?.read_raw()?).or(Err("/labels is not UTF-8"))?;
    let words: Vec<String> = labels.split_terminator('\0').map(String::from).collect();
    let counts = h5::array(file, "vocabulary/counts", &[words.len()])?.read_raw()?;
    Ok(Vocabulary::new(words, counts))
}

fn read_basis(file: &hdf5::File, dim: usize) -> hdf5::Result<Basis> {
    let permutation = |name: &str| -> hdf5::Result<Permutation> {
        let indices = h5::array(file, name, &[dim])?.read_raw()?;
        Ok(Permutation::from_indices(indices).ok_or(format!("/{name} is no permutation"))?)
    };
    let placeholder = h5::array(file, "placeholder", &[dim])?.read_raw()?;
    let basis = Basis::from_parts(placeholder, permutation("permutations/before")?, permutation("permutations/group")?);
    basis.map_err(|cause| cause.to_string().into())
}

fn write_history(file: &hdf5::File, history: &History, words: usize) -> hdf5::Result<()> {
    let texts = serde_json::to_vec(&history.texts).expect("plain data");
    h5::write_array(file, TEXTS, &[texts.len()], &texts)?;
    if !history.cut_counts.is_empty() {
        h5::write_array(file, CUT_COUNTS, &[history.cut_counts.len(), words], &history.cut_counts.concat())?;
    }
    history.weights.as_ref().map_or(Ok(()), |weights| h5::write_array(file, WEIGHTS, &[words], weights))
}

fn read_history(file: &hdf5::File, settings: &Settings, vocabulary: &Vocabulary) -> hdf5::Result<History> {
    // Listing fails where the file is damaged, while a test for one name would take that for its absence.
    let names = [file.member_names()?, file.group("vocabulary")?.member_names()?].concat();
    let has = |path: &str| names.iter().any(|name| Some(name.as_str()) == path.rsplit('/').next());
    let words = vocabulary.len();
    if !has(TEXTS) {
        // A level without this record has read its corpus and nothing else.
        let tokens = vocabulary.counts().iter().sum();
        let text = Text { name: String::new(), digest: settings.corpus_digest.clone(), tokens, forgotten: false };
        return Ok(if settings.model.is_trained() { History::of_one(text, vocabulary) } else { History::default() });
    }
    let texts = serde_json::from_slice(&h5::dataset(file, TEXTS)?.read_raw()?).or(Err("/texts is no list of texts"))?;
    let mut history = History { texts, ..History::default() };
    if has(CUT_COUNTS) {
        let rows = h5::dataset(file, CUT_COUNTS)?.size() / words.max(1);
        let counts: Vec<u64> = h5::array(file, CUT_COUNTS, &[rows, words])?.read_raw()?;
        history.cut_counts = counts.chunks(words.max(1)).map(<[u64]>::to_vec).collect();
    }
    if has(WEIGHTS) {
        history.weights = Some(h5::array(file, WEIGHTS, &[words])?.read_raw()?);
    }
    Ok(history)
}
