//! The level file, `level-N.h5`.

use std::ops::Range;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::{Header, LevelNumber, Settings, h5};
use crate::algebra::{Basis, Matrix, Permutation, vector};
use crate::corpus::{Vocabulary, WordId};
use crate::error::{At, Error, Result};

const KIND: &str = "level";

/// The words as bytes, which HDF5 can checksum and Octave can read. Neither holds for `/vocabulary/words`.
const LABELS: &str = "labels";
const WORDS: &str = "vocabulary/words";

#[derive(Serialize, Deserialize)]
struct Attributes {
    memory_digest: String,
    #[serde(flatten)]
    settings: Settings,
}

/// Where a run keeps a level.
pub fn level_path(run: &Path, level: LevelNumber) -> PathBuf {
    run.join(format!("level-{level}.h5"))
}

/// The level files that `path` stands for: itself if it is a file, or those of a run's folder, lowest first.
/// The list is empty for a folder that has none.
pub fn levels_in(path: &Path) -> Result<Vec<PathBuf>> {
    if !std::fs::metadata(path).at(path)?.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut levels = Vec::new();
    for entry in std::fs::read_dir(path).at(path)? {
        let file = entry.at(path)?.path();
        let number = || file.file_name()?.to_str()?.strip_prefix("level-")?.strip_suffix(".h5")?.parse::<u32>().ok();
        levels.extend(number().map(|number| (number, file.clone())));
    }
    levels.sort();
    Ok(levels.into_iter().map(|(_, file)| file).collect())
}

/// A digest of the bits of `memory`.
fn digest(memory: &Matrix) -> String {
    let rows: Vec<u128> = memory.par_rows().map(|row| xxh3_128(bytemuck::cast_slice(row))).collect();
    format!("{:032x}", xxh3_128(bytemuck::cast_slice(&rows)))
}

/// Each word's UTF-8 bytes, ended by a zero.
fn labels(vocabulary: &Vocabulary) -> Vec<u8> {
    vocabulary.words().iter().flat_map(|word| word.bytes().chain([0])).collect()
}

fn not_finite(path: &Path, header: &Header, table: &str, row: usize) -> Error {
    let word = &header.vocabulary.words()[row];
    Error::file(path, format!("/{table} holds a value that is not finite, in the vector of {word:?}"))
}

/// Writes a level, with any of the `parts` `environment`, `order` and `context`. Returns the digest of `memory`.
pub fn write_level(path: &Path, header: &Header, memory: &Matrix, parts: &[(&str, &Matrix)]) -> Result<String> {
    let Header { settings, vocabulary, basis } = header;
    let (words, dim) = (vocabulary.len(), settings.dim.get());
    if let Some(row) = memory.first_not_finite() {
        return Err(not_finite(path, header, "memory", row));
    }
    let attributes = Attributes { memory_digest: digest(memory), settings: settings.clone() };
    let labels = labels(vocabulary);
    h5::create(path, KIND, &attributes, |file| {
        h5::write_strings(file, WORDS, vocabulary.words())?;
        h5::write_array(file, LABELS, &[labels.len()], &labels)?;
        h5::write_array(file, "vocabulary/counts", &[words], vocabulary.counts())?;
        h5::write_array(file, "placeholder", &[dim], basis.placeholder())?;
        h5::write_array(file, "permutations/before", &[dim], basis.before().indices())?;
        h5::write_array(file, "permutations/group", &[dim], basis.group().indices())?;
        let mut tables = [("memory", memory)].into_iter().chain(parts.iter().copied());
        tables.try_for_each(|(name, table)| h5::write_array(file, name, &[words, dim], table.values()))
    })?;
    Ok(attributes.memory_digest)
}

/// An open level file. Its vectors are read, and their checksums checked, on request.
pub struct Level {
    /// The level's settings, words and basis.
    pub header: Header,
    memory_digest: String,
    path: PathBuf,
    file: hdf5::File,
}

impl Level {
    /// The tables of words × dim that a level may have. Every level has the first.
    pub const TABLES: [&str; 4] = ["memory", "environment", "order", "context"];

    /// Opens a level and reads its header.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let (file, Attributes { memory_digest, settings }) = h5::open(path, KIND)?;
        let read = || -> hdf5::Result<Header> {
            let labels = String::from_utf8(file.dataset(LABELS)?.read_raw()?).or(Err("/labels is not UTF-8"))?;
            let words: Vec<String> = labels.split_terminator('\0').map(String::from).collect();
            let counts = h5::array(&file, "vocabulary/counts", &[words.len()])?.read_raw()?;
            let array = |name: &str| h5::array(&file, name, &[settings.dim.get()]);
            let permutation = |name: &str| -> hdf5::Result<_> {
                Ok(Permutation::from_indices(array(name)?.read_raw()?).ok_or(format!("/{name} is no permutation"))?)
            };
            let placeholder = array("placeholder")?.read_raw()?;
            let before = permutation("permutations/before")?;
            let group = permutation("permutations/group")?;
            let basis = Basis::from_parts(placeholder, before, group).map_err(|fault| fault.to_string())?;
            Ok(Header { settings, vocabulary: Vocabulary::new(words, counts), basis })
        };
        Ok(Self { header: read().at(path)?, memory_digest, path: path.into(), file })
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The digest of `/memory`. Equal digests mean equal bits.
    pub fn memory_digest(&self) -> &str {
        &self.memory_digest
    }

    /// Refuses a `--min-count` that this level cannot honour.
    pub fn check_min_count(&self, min_count: u64) -> Result<()> {
        if min_count > 1 && !self.header.settings.counted {
            return Err(Error::file(
                &self.path,
                "--min-count needs the words' counts; import the vectors with --corpus",
            ));
        }
        Ok(())
    }

    /// The memory vectors.
    pub fn memory(&self) -> Result<Matrix> {
        self.table("memory")
    }

    /// Whether the file has the table `name`.
    pub fn has(&self, name: &str) -> bool {
        self.file.link_exists(name)
    }

    /// The table that holds order information as it was learned. BEAGLE and combined levels keep that apart.
    pub fn order_table(&self) -> &'static str {
        if self.has("order") { "order" } else { "memory" }
    }

    /// The number of rows that share a checksum. Reads are cheapest in multiples of it.
    pub fn chunk_rows(&self) -> usize {
        h5::chunk_rows(self.header.settings.dim.get() * size_of::<f32>())
    }

    /// A function that fills its buffer with whole rows of a table, from a given row on, and checks them.
    /// Many threads may call it at once.
    pub fn reader(&self, name: &str) -> Result<impl Fn(usize, &mut [f32]) -> Result<()> + Sync> {
        let (words, dim) = (self.header.vocabulary.len(), self.header.settings.dim.get());
        if name != Self::TABLES[0] && !self.has(name) {
            let tables: Vec<_> = Self::TABLES.into_iter().filter(|table| self.has(table)).collect();
            return Err(Error::file(
                &self.path,
                format!("this level has no {name} vectors, only {}", tables.join(" and ")),
            ));
        }
        let dataset = h5::array(&self.file, name, &[words, dim]);
        let reader = dataset.and_then(|dataset| h5::RowReader::new(dataset, dim)).at(&self.path)?;
        Ok(move |first: usize, out: &mut [f32]| {
            assert!(out.len().is_multiple_of(dim) && first + out.len() / dim <= words, "whole rows of the table");
            reader.read(first, out).at(&self.path)?;
            match out.chunks(dim).position(|row| !vector::is_finite(row)) {
                Some(row) => Err(not_finite(&self.path, &self.header, name, first + row)),
                None => Ok(()),
            }
        })
    }

    /// A whole table: `memory`, `environment`, `order` or `context`.
    pub fn table(&self, name: &str) -> Result<Matrix> {
        let (read, rows, dim) = (self.reader(name)?, self.chunk_rows(), self.header.settings.dim.get());
        let mut table = Matrix::zeros(self.header.vocabulary.len(), dim);
        let chunks = table.values_mut().par_chunks_mut(rows * dim).enumerate();
        chunks.find_map_first(|(chunk, out)| read(chunk * rows, out).err()).map_or(Ok(table), Err)
    }

    /// Neighbouring rows of a table, one after another.
    pub fn rows(&self, name: &str, rows: Range<usize>) -> Result<Vec<f32>> {
        let mut values = vec![0.0; rows.len() * self.header.settings.dim.get()];
        self.reader(name)?(rows.start, &mut values)?;
        Ok(values)
    }

    /// The rows `ids` of a table, in that order. Only the chunks that hold them are read, each once.
    pub fn gather(&self, name: &str, ids: &[WordId]) -> Result<Matrix> {
        let (read, rows, dim) = (self.reader(name)?, self.chunk_rows(), self.header.settings.dim.get());
        let mut table = Matrix::zeros(ids.len(), dim);
        let mut wanted: Vec<_> = ids.iter().map(|id| id.index()).zip(table.values_mut().chunks_mut(dim)).collect();
        wanted.sort_unstable_by_key(|&(row, _)| row);
        wanted.par_chunk_by_mut(|a, b| a.0 / rows == b.0 / rows).try_for_each_init(Vec::new, |span, wanted| {
            let (first, last) = (wanted[0].0, wanted[wanted.len() - 1].0);
            span.resize((last + 1 - first) * dim, 0.0);
            read(first, span)?;
            wanted.iter_mut().for_each(|(row, out)| out.copy_from_slice(&span[(*row - first) * dim..][..dim]));
            Ok(())
        })?;
        Ok(table)
    }

    /// One word's row of a table.
    pub fn row(&self, name: &str, id: WordId) -> Result<Vec<f32>> {
        self.rows(name, id.index()..id.index() + 1)
    }

    /// Checks every table against its checksums, and returns the memory vectors.
    pub fn verify(&self) -> Result<Matrix> {
        for part in Self::TABLES.into_iter().skip(1).filter(|part| self.has(part)) {
            self.table(part)?;
        }
        if !h5::holds_strings(&self.file, WORDS, self.header.vocabulary.words()).at(&self.path)? {
            return Err(Error::file(&self.path, "the file is damaged: the words do not match their checksummed copy"));
        }
        let memory = self.memory()?;
        if digest(&memory) != self.memory_digest {
            return Err(Error::file(&self.path, "/memory does not match its digest: it was changed after training"));
        }
        Ok(memory)
    }
}
