//! What a job will need: memory, disk and processor time.

use std::path::Path;
use std::time::Instant;

use serde::Serialize;

use super::Job;
use super::probe::learn_block;
use super::shards::Blocks;
use crate::Result;
use crate::algebra::Matrix;
use crate::archive::{LevelNumber, level_path};
use crate::corpus::{Token, Vocabulary, WordId};
use crate::model::{Block, Sums};

/// The memory of a rank beside its tables: the program, its libraries and MPI's buffers.
const BASE_BYTES: u64 = 100 << 20;

/// The memory of a thread, for each source.
const THREAD_BYTES: u64 = 16 << 20;

/// The memory or disk that a word takes beside its vectors.
const WORD_BYTES: u64 = 200;

/// A timing takes this many stretches of the corpus, of this many tokens at most.
const SAMPLES: (u64, u64) = (32, 1024);

/// What is left to do, and what it needs.
#[derive(Clone, Debug, Serialize)]
pub struct Forecast {
    /// The tokens of the corpus.
    pub tokens: u64,
    /// The words of its vocabulary.
    pub words: usize,
    /// The levels that the run has when it is complete.
    pub levels: Vec<LevelNumber>,
    /// Those of them that are not there yet.
    pub pending: Vec<LevelNumber>,
    /// The most memory that a rank needs, the mapped corpus aside.
    pub memory_bytes: u64,
    /// The disk that the pending levels need, with room for two checkpoints while one replaces the other.
    pub disk_bytes: u64,
    /// The size of a checkpoint.
    pub checkpoint_bytes: u64,
    /// The processor time for one level.
    pub core_hours_per_level: f64,
    /// The processor time for the pending levels.
    pub core_hours: f64,
}

impl Job {
    fn words(&self) -> u64 {
        self.header.vocabulary.len() as u64
    }

    /// The bytes in a table of words × `width` floats.
    fn table_bytes(&self, width: usize) -> u64 {
        self.words() * 4 * width as u64
    }

    fn sums_bytes(&self) -> u64 {
        let width = self.engine().map_or(self.settings().dim.get(), |engine| engine.width());
        self.rule().source_count() as u64 * self.words() * 8 * Sums::pitch(width) as u64
    }

    /// The most memory that a rank with this many threads needs.
    pub fn memory_bytes(&self, threads: usize) -> u64 {
        let (dim, sources) = (self.settings().dim.get(), self.rule().source_count() as u64);
        let table = self.table_bytes(dim);
        // Beside the environment and the sums are the spectra, and later the vectors that the sums stand for.
        let learning =
            table + self.sums_bytes() + self.engine().map_or(table, |engine| 2 * self.table_bytes(engine.width()));
        let stacking = self
            .from
            .as_ref()
            .map_or(0, |from| table + from.header.vocabulary.len() as u64 * (4 * dim as u64 + WORD_BYTES));
        learning.max(stacking) + self.words() * WORD_BYTES + BASE_BYTES + threads as u64 * sources * THREAD_BYTES
    }

    fn pending(&self, folder: &Path) -> impl Iterator<Item = LevelNumber> {
        self.files().filter(|&level| !level_path(folder, level).exists())
    }

    /// The disk for the levels that `folder` lacks.
    pub fn level_bytes(&self, folder: &Path) -> u64 {
        let tables = |level| if level == LevelNumber(0) { 1 } else { self.rule().table_count() as u64 };
        let size = |level| tables(level) * self.table_bytes(self.settings().dim.get()) + self.words() * WORD_BYTES / 4;
        self.pending(folder).map(size).sum()
    }

    /// The seconds that one thread takes for a level, from a moment's training on samples of the corpus.
    fn time_level(&self) -> Result<f64> {
        let blocks = Blocks::new(&self.corpus, self.rule());
        let (len, size) = (self.corpus.len(), SAMPLES.1.min(blocks.tokens(0).div_ceil(SAMPLES.0)));
        // The samples' own words are numbered afresh, which keeps the tables small.
        let (mut tokens, mut rows) = (Vec::new(), rustc_hash::FxHashMap::default());
        let mut words = Vec::new();
        for start in (0..len).step_by(len.div_ceil(SAMPLES.0) as usize) {
            for token in self.corpus.tokens(start..len.min(start + size))?.iter() {
                let row = *rows.entry(token.word()).or_insert_with(|| {
                    words.push(token.word());
                    WordId(words.len() as u32 - 1)
                });
                tokens.push(Token::new(row, token.ends_sentence()));
            }
        }
        let all = &self.header.vocabulary;
        let vocabulary = Vocabulary::new(
            words.iter().map(|&id| all.word(id).into()).collect(),
            words.iter().map(|&id| all.count(id)).collect(),
        );
        let environment = Matrix::from_fn(words.len(), self.settings().dim.get(), |row, out| {
            self.rule().environment(&self.header.basis, &vocabulary.words()[row], None, out);
        });
        let (sources, block) =
            (self.rule().sources(self.engine(), &vocabulary, &environment), Block::new(&tokens, 0..tokens.len()));
        let start = Instant::now();
        sources.iter().for_each(|source| drop(learn_block(&**source, &block)));
        Ok(start.elapsed().as_secs_f64() * len as f64 / tokens.len() as f64)
    }

    /// What is left to do in `folder`, for ranks with this many threads.
    pub fn forecast(&self, folder: &Path, threads: usize) -> Result<Forecast> {
        let pending: Vec<_> = self.pending(folder).collect();
        let trained = pending.iter().filter(|&&level| level != LevelNumber(0)).count();
        let core_hours_per_level = self.time_level()? / 3600.0;
        Ok(Forecast {
            tokens: self.corpus.len(),
            words: self.header.vocabulary.len(),
            levels: self.files().collect(),
            pending,
            memory_bytes: self.memory_bytes(threads),
            disk_bytes: self.level_bytes(folder) + if trained > 0 { 2 * self.sums_bytes() } else { 0 },
            checkpoint_bytes: self.sums_bytes(),
            core_hours_per_level,
            core_hours: core_hours_per_level * trained as f64,
        })
    }
}
