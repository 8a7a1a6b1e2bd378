//! The level file, `level-N.h5`.

use std::ops::Range;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::{Header, Level, Settings, h5};
use crate::algebra::{Basis, Matrix, Permutation, vector};
use crate::corpus::{Vocabulary, WordId};
use crate::error::{At, Error, Result};

const KIND: &str = "level";

/// The tables of words × dim that a level may have beside `/memory`.
const PARTS: [&str; 3] = ["environment", "order", "context"];

#[derive(Serialize, Deserialize)]
struct Attributes {
    memory_digest: String,
    words_digest: String,
    #[serde(flatten)]
    settings: Settings,
}

/// Where a run keeps a level.
pub fn level_path(run: &Path, level: Level) -> PathBuf {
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
    let attributes =
        Attributes { memory_digest: digest(memory), words_digest: header.words_digest(), settings: settings.clone() };
    h5::create(path, KIND, |file| {
        h5::write_attributes(file, &attributes)?;
        h5::write_strings(file, "vocabulary/words", vocabulary.words())?;
        h5::write_array(file, "vocabulary/counts", &[words], vocabulary.counts())?;
        h5::write_array(file, "placeholder", &[dim], &basis.placeholder)?;
        h5::write_array(file, "permutations/before", &[dim], basis.before.indices())?;
        h5::write_array(file, "permutations/group", &[dim], basis.group.indices())?;
        let mut tables = [("memory", memory)].into_iter().chain(parts.iter().copied());
        tables.try_for_each(|(name, table)| h5::write_array(file, name, &[words, dim], table.values()))
    })?;
    Ok(attributes.memory_digest)
}

/// An open level file. Its vectors are read, and their checksums checked, on request.
pub struct LevelFile {
    /// The level's settings, words and basis.
    pub header: Header,
    memory_digest: String,
    path: PathBuf,
    file: hdf5::File,
}

impl LevelFile {
    /// Opens a level and reads its header.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let (file, Attributes { memory_digest, words_digest, settings }) = h5::open(path, KIND)?;
        let read = || -> hdf5::Result<Header> {
            let words = h5::read_strings(&file, "vocabulary/words")?;
            let counts = h5::array(&file, "vocabulary/counts", &[words.len()])?.read_raw()?;
            let array = |name: &str| h5::array(&file, name, &[settings.dim.get()]);
            let permutation = |name: &str| -> hdf5::Result<_> {
                Ok(Permutation::from_indices(array(name)?.read_raw()?).ok_or(format!("/{name} is no permutation"))?)
            };
            let basis = Basis {
                placeholder: array("placeholder")?.read_raw()?,
                before: permutation("permutations/before")?,
                group: permutation("permutations/group")?,
            };
            let header = Header { settings, vocabulary: Vocabulary::new(words, counts), basis };
            if header.words_digest() != words_digest {
                return Err("the words do not match their checksum".into());
            }
            if !vector::is_finite(&header.basis.placeholder) {
                return Err("/placeholder holds a value that is not finite".into());
            }
            Ok(header)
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

    /// The memory vectors.
    pub fn memory(&self) -> Result<Matrix> {
        self.table("memory")
    }

    /// Whether the file has the table `name`.
    pub fn has(&self, name: &str) -> bool {
        self.file.link_exists(name)
    }

    /// A whole table: `memory`, `environment`, `order` or `context`.
    pub fn table(&self, name: &str) -> Result<Matrix> {
        let mut table = Matrix::zeros(self.header.vocabulary.len(), self.header.settings.dim.get());
        self.dataset(name)?.read_into_raw(table.values_mut()).at(&self.path)?;
        match table.first_not_finite() {
            Some(row) => Err(not_finite(&self.path, &self.header, name, row)),
            None => Ok(table),
        }
    }

    /// Neighbouring rows of a table, one after another.
    pub fn rows(&self, name: &str, rows: Range<usize>) -> Result<Vec<f32>> {
        let block = self.dataset(name)?.read_slice_2d::<f32, _>((rows.clone(), ..)).at(&self.path)?;
        let values = block.into_raw_vec_and_offset().0;
        match values.chunks(self.header.settings.dim.get()).position(|row| !vector::is_finite(row)) {
            Some(row) => Err(not_finite(&self.path, &self.header, name, rows.start + row)),
            None => Ok(values),
        }
    }

    /// One word's row of a table.
    pub fn row(&self, name: &str, id: WordId) -> Result<Vec<f32>> {
        self.rows(name, id.index()..id.index() + 1)
    }

    /// Checks every table against its checksums, and returns the memory vectors.
    pub fn verify(&self) -> Result<Matrix> {
        for part in PARTS.into_iter().filter(|part| self.has(part)) {
            self.table(part)?;
        }
        let memory = self.memory()?;
        if digest(&memory) != self.memory_digest {
            return Err(Error::file(&self.path, "/memory does not match its digest: it was changed after training"));
        }
        Ok(memory)
    }

    fn dataset(&self, name: &str) -> Result<hdf5::Dataset> {
        h5::array(&self.file, name, &[self.header.vocabulary.len(), self.header.settings.dim.get()]).at(&self.path)
    }
}
