//! A level: its header and its tables of vectors, in a file or in memory.
//!
//! Whoever holds a [`Level`] may trust it. Opening a file checks the memory vectors against their digest, another
//! table is checked when it is first used, and every later read passes the file's checksums.

mod file;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_128;

use self::file::LevelFile;
use super::{Header, h5};
use crate::algebra::Matrix;
use crate::atomic::Destination;
use crate::corpus::WordId;
use crate::{Error, Result, Setting};

/// A level's tables of words × dim.
#[derive(Clone, Debug)]
pub struct Tables {
    /// The memory vectors. At level 0, the random vectors.
    pub memory: Matrix,
    /// The vectors that the level was built from.
    pub environment: Option<Matrix>,
    /// The order information, where `memory` is not that alone.
    pub order: Option<Matrix>,
    /// BEAGLE's context information.
    pub context: Option<Matrix>,
    /// Trigrams that were learned apart from `order`, on the same environment vectors. Scores use them.
    pub trigrams: Option<Matrix>,
}

impl From<Matrix> for Tables {
    fn from(memory: Matrix) -> Self {
        Self { memory, environment: None, order: None, context: None, trigrams: None }
    }
}

impl Tables {
    /// The tables that are there, with their names.
    fn named(&self) -> impl Iterator<Item = (&'static str, &Matrix)> {
        let Self { memory, environment, order, context, trigrams } = self;
        let tables = [Some(memory), environment.as_ref(), order.as_ref(), context.as_ref(), trigrams.as_ref()];
        Level::TABLES.into_iter().zip(tables).filter_map(|(name, table)| Some((name, table?)))
    }
}

/// Where a level's vectors are.
enum Store {
    File(LevelFile),
    Memory(Tables),
}

/// Fills a buffer with whole rows of a table, from a given row on. Many threads may call it at once.
pub type RowReader<'a> = Box<dyn Fn(usize, &mut [f32]) -> Result<()> + Sync + 'a>;

/// A vector for each word, with all that is needed to ask about them and to train on them. Clones share the vectors.
#[derive(Clone)]
pub struct Level {
    /// The level's settings, words and basis.
    pub header: Arc<Header>,
    memory_digest: String,
    path: PathBuf,
    store: Arc<Store>,
}

impl Level {
    /// The tables of words × dim that a level may have. Every level has the first.
    pub const TABLES: [&str; 5] = ["memory", "environment", "order", "context", "trigrams"];

    /// A level in memory. `tables` may be a [`Matrix`] of memory vectors alone.
    pub fn new(header: Header, tables: impl Into<Tables>) -> Result<Self> {
        let tables: Tables = tables.into();
        let shape = (header.vocabulary.len(), header.settings.dim.get());
        for (name, table) in tables.named() {
            let found = (table.len(), table.width());
            if found != shape {
                return Err(Error::invalid(format!("the {name} vectors have the shape {found:?}, not {shape:?}")));
            }
            if let Some(row) = table.first_not_finite() {
                return Err(Error::invalid(not_finite(&header, name, row)));
            }
        }
        if let Some(word) = header.vocabulary.words().iter().find(|word| word.contains('\0')) {
            return Err(Error::invalid(format!("{word:?} cannot be a word: it holds a NUL character")));
        }
        Ok(Self {
            memory_digest: digest(&tables.memory),
            path: format!("level {}", header.settings.level).into(),
            header: Arc::new(header),
            store: Arc::new(Store::Memory(tables)),
        })
    }

    /// Opens a level's file. The vectors stay in the file until they are asked for.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let level = Self::open_lazily(path.as_ref())?;
        drop(level.reader("memory")?);
        Ok(level)
    }

    /// As [`Level::open`], but the memory vectors too are checked only when they are first used.
    pub(crate) fn open_lazily(path: &Path) -> Result<Self> {
        let (file, header) = LevelFile::open(path)?;
        Ok(Self {
            memory_digest: file.memory_digest().into(),
            path: path.into(),
            header: Arc::new(header),
            store: Arc::new(Store::File(file)),
        })
    }

    /// Reads the memory vectors of a level's file that another program has changed, with no regard to their digest.
    pub(super) fn open_edited(path: impl AsRef<Path>) -> Result<Self> {
        let (file, header) = LevelFile::open(path.as_ref())?;
        let memory = read_all(&header, &file.reader(&header, "memory")?)?;
        Ok(Self { path: path.as_ref().into(), ..Self::new(header, memory)? })
    }

    /// Writes the level as a file, which appears only when whole.
    pub fn save(&self, destination: impl Into<Destination>) -> Result<()> {
        match &*self.store {
            Store::Memory(tables) => file::write(destination.into(), &self.header, &self.memory_digest, tables),
            Store::File(_) => self.load()?.save(destination),
        }
    }

    /// The same level with all its tables in memory, which suits many questions.
    pub fn load(&self) -> Result<Self> {
        if let Store::Memory(_) = *self.store {
            return Ok(self.clone());
        }
        let part = |name| self.has(name).then(|| self.table(name)).transpose();
        let tables = Tables {
            memory: self.memory()?,
            environment: part("environment")?,
            order: part("order")?,
            context: part("context")?,
            trigrams: part("trigrams")?,
        };
        Ok(Self { store: Arc::new(Store::Memory(tables)), ..self.clone() })
    }

    /// What messages call the level: its file, or a name such as `level 2` if it has none.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The digest of the memory vectors. Equal digests mean equal bits.
    pub fn memory_digest(&self) -> &str {
        &self.memory_digest
    }

    /// Refuses a floor on counts that this level cannot honour.
    pub fn check_min_count(&self, min_count: u64) -> Result<()> {
        if min_count > 1 && !self.header.settings.counted {
            let advice = format!("import the vectors with {}", Setting("corpus"));
            return Err(Error::file(&self.path, format!("{} needs the words' counts; {advice}", Setting("min_count"))));
        }
        Ok(())
    }

    /// Whether the level has the table `name`.
    pub fn has(&self, name: &str) -> bool {
        match &*self.store {
            Store::File(file) => Self::TABLES.contains(&name) && file.has(name),
            Store::Memory(_) => self.in_memory(name).is_some(),
        }
    }

    /// The table `name` without a copy, if the level is in memory and has it.
    pub fn in_memory(&self, name: &str) -> Option<&Matrix> {
        match &*self.store {
            Store::File(_) => None,
            Store::Memory(tables) => tables.named().find_map(|(own, table)| (own == name).then_some(table)),
        }
    }

    /// The table that holds order information as it was learned. BEAGLE and combined levels keep that apart.
    pub fn order_table(&self) -> &'static str {
        if self.has("order") { "order" } else { "memory" }
    }

    /// The number of rows that share a checksum. Reads are cheapest in multiples of it.
    pub(crate) fn chunk_rows(&self) -> usize {
        chunk_rows(&self.header)
    }

    /// The means of reading rows of a table.
    pub(crate) fn reader(&self, name: &str) -> Result<RowReader<'_>> {
        if let Some(table) = self.in_memory(name) {
            return Ok(Box::new(move |first, out| {
                out.copy_from_slice(&table.values()[first * table.width()..][..out.len()]);
                Ok(())
            }));
        }
        match &*self.store {
            Store::File(file) if self.has(name) => {
                file.check_digest(&self.header, name)?;
                file.reader(&self.header, name)
            }
            _ => {
                let tables: Vec<_> = Self::TABLES.into_iter().filter(|table| self.has(table)).collect();
                Err(Error::file(&self.path, format!("this level has no {name} vectors, only {}", tables.join(" and "))))
            }
        }
    }

    /// A copy of the memory vectors.
    pub fn memory(&self) -> Result<Matrix> {
        self.table("memory")
    }

    /// The memory vectors, without a copy if they are in memory and no clone of the level shares them.
    pub(crate) fn into_memory(mut self) -> Result<Matrix> {
        match Arc::get_mut(&mut self.store) {
            Some(Store::Memory(tables)) => Ok(std::mem::replace(&mut tables.memory, Matrix::zeros(0, 1))),
            Some(Store::File(_)) | None => self.memory(),
        }
    }

    /// A copy of a whole table, which is one of [`Level::TABLES`].
    pub fn table(&self, name: &str) -> Result<Matrix> {
        read_all(&self.header, &self.reader(name)?)
    }

    /// One word's row of a table.
    pub fn row(&self, name: &str, id: WordId) -> Result<Vec<f32>> {
        let mut values = vec![0.0; self.header.settings.dim.get()];
        self.reader(name)?(id.index(), &mut values)?;
        Ok(values)
    }

    /// The rows `ids` of a table, in that order. Of a file, only the chunks that hold them are read, each once.
    pub fn gather(&self, name: &str, ids: &[WordId]) -> Result<Matrix> {
        let dim = self.header.settings.dim.get();
        if let Some(table) = self.in_memory(name) {
            return Ok(Matrix::from_fn(ids.len(), dim, |at, out| out.copy_from_slice(table.row(ids[at].index()))));
        }
        let read = self.reader(name)?;
        let chunk_rows = self.chunk_rows();
        let mut table = Matrix::zeros(ids.len(), dim);
        let mut wanted: Vec<_> = ids.iter().map(|id| id.index()).zip(table.values_mut().chunks_mut(dim)).collect();
        wanted.sort_unstable_by_key(|&(row, _)| row);
        let chunks = wanted.par_chunk_by_mut(|a, b| a.0 / chunk_rows == b.0 / chunk_rows);
        chunks.try_for_each_init(Vec::new, |span, wanted| {
            let first = wanted[0].0;
            let last = wanted[wanted.len() - 1].0;
            span.resize((last + 1 - first) * dim, 0.0);
            read(first, span)?;
            for (row, out) in wanted {
                out.copy_from_slice(&span[(*row - first) * dim..][..dim]);
            }
            Ok(())
        })?;
        Ok(table)
    }

    /// The rows of a table for these `words`, in their order. A word that the level lacks gets zeros.
    pub(crate) fn rows_for(&self, name: &str, words: &[String]) -> Result<Matrix> {
        let ids: Vec<Option<WordId>> = words.iter().map(|word| self.header.vocabulary.id(word)).collect();
        let mut table = self.gather(name, &Vec::from_iter(ids.iter().map(|id| id.unwrap_or(WordId(0)))))?;
        for row in (0..ids.len()).filter(|&row| ids[row].is_none()) {
            table.row_mut(row).fill(0.0);
        }
        Ok(table)
    }

    /// Checks all that a file holds, also the parts that only other programs read.
    pub fn check(&self) -> Result<()> {
        let Store::File(file) = &*self.store else { return Ok(()) };
        for name in Self::TABLES.into_iter().filter(|name| self.has(name)) {
            file.check_digest(&self.header, name)?;
        }
        file.check_words(&self.header)
    }
}

fn chunk_rows(header: &Header) -> usize {
    h5::chunk_rows(header.settings.dim.get() * size_of::<f32>())
}

fn read_all(header: &Header, read: &RowReader) -> Result<Matrix> {
    let rows = chunk_rows(header);
    let dim = header.settings.dim.get();
    let mut table = Matrix::zeros(header.vocabulary.len(), dim);
    let chunks = table.values_mut().par_chunks_mut(rows * dim).enumerate();
    match chunks.find_map_first(|(chunk, out)| read(chunk * rows, out).err()) {
        Some(fault) => Err(fault),
        None => Ok(table),
    }
}

fn row_digest(row: &[f32]) -> u128 {
    xxh3_128(bytemuck::cast_slice(row))
}

/// A table's digest is that of its rows' digests, so that threads can share the work.
fn digest_of_rows(rows: &[u128]) -> String {
    format!("{:032x}", xxh3_128(bytemuck::cast_slice(rows)))
}

pub(super) fn digest(table: &Matrix) -> String {
    digest_of_rows(&table.par_rows().map(row_digest).collect::<Vec<_>>())
}

fn not_finite(header: &Header, table: &str, row: usize) -> String {
    format!("/{table} holds a value that is not finite, in the vector of {:?}", header.vocabulary.words()[row])
}
