//! What a job will need: memory, disk and processor time.

use std::time::{Duration, Instant};

use serde::Serialize;

use super::Job;
use super::shards::Blocks;
use crate::Result;
use crate::archive::LevelNumber;
use crate::corpus::{Token, Vocabulary, WordId};
use crate::model::{Block, Source, Sums};
use crate::run::Layout;

/// The memory of a rank beside its tables: the program, its libraries and MPI's buffers.
const BASE_BYTES: u64 = 100 << 20;

/// The memory of a thread, for each source.
const THREAD_BYTES: u64 = 16 << 20;

/// The memory or disk that a word takes beside its vectors.
const WORD_BYTES: u64 = 200;

/// A timing takes this many stretches of the corpus, of this many tokens at most.
const SAMPLES: u64 = 32;
const SAMPLE_TOKENS: u64 = 1024;

/// A timing is repeated for this long.
const TIMING: Duration = Duration::from_millis(50);

/// What is left to do, and what it needs.
#[derive(Clone, Debug, Serialize)]
pub struct Forecast {
    /// The tokens of the corpus.
    pub tokens: u64,
    /// The words of its vocabulary.
    pub words: usize,
    /// The engine for order information, or `none`.
    pub engine: String,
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

/// What a forecast needs to know of the text. An estimate has these for a text that has not been read.
pub(super) struct Sizes {
    pub words: usize,
    pub tokens: u64,
    /// Whether it is read in several stages.
    pub is_staged: bool,
    /// The tokens that have been read at each snapshot.
    pub snapshots: Vec<u64>,
    /// Whether it is taken out of a run.
    pub forgets: bool,
}

impl Sizes {
    /// The bytes in a table of words × `width` floats.
    fn table_bytes(&self, width: usize) -> u64 {
        4 * (self.words * width) as u64
    }
}

impl Job {
    fn sums_bytes(&self) -> u64 {
        let width = self.engine().map_or(self.settings().dim.get(), |engine| engine.width());
        8 * (self.rule().source_count() * self.sizes.words * Sums::pitch(width)) as u64
    }

    /// The bytes that the levels of a group keep from one step to the next.
    fn learned_bytes(&self) -> u64 {
        let has_one_step = self.growth.is_none() && self.group_size() == 1 && !self.sizes.is_staged;
        let tables = if has_one_step { 0 } else { self.group_size() * self.rule().sum_count() };
        tables as u64 * self.sizes.table_bytes(self.settings().dim.get())
    }

    /// The most memory that a rank with this many threads needs.
    pub(super) fn memory_bytes(&self, threads: usize) -> u64 {
        let sizes = &self.sizes;
        let dim = self.settings().dim.get();
        let table = sizes.table_bytes(dim);
        // Beside the environment and the sums are the spectra, and later the vectors that the sums stand for.
        let spectra = self.engine().map_or(table, |engine| 2 * sizes.table_bytes(engine.width()));
        let centred = if self.levels().any(|level| self.centres_context(level)) { table } else { 0 };
        let step = table + self.sums_bytes() + spectra + centred;
        let learned = self.learned_bytes();
        let learning = if learned == 0 { step } else { learned + table + step };
        // A snapshot, and what is left after forgetting, are made from a copy.
        let is_copied = !sizes.snapshots.is_empty() || sizes.forgets;
        let copying = if is_copied { 2 * learned + 5 * table } else { 0 };
        let words = sizes.words + self.from.as_ref().map_or(0, |from| from.header.vocabulary.len());
        let threads = (threads * self.rule().source_count()) as u64 * THREAD_BYTES;
        learning.max(copying) + words as u64 * WORD_BYTES + BASE_BYTES + threads
    }

    /// The levels that are still to be written, to a folder with this layout or to none.
    pub(super) fn pending(&self, layout: Option<&Layout>) -> Vec<LevelNumber> {
        let is_missing = |level: LevelNumber| layout.is_none_or(|layout| !layout.level(level).exists());
        // Levels that learn together are made together, and so are their snapshots.
        let is_all_again = (self.group_size() > 1 && self.levels().any(is_missing))
            || layout.is_some_and(|layout| self.lacks_a_snapshot(layout));
        self.files().into_iter().filter(|&level| is_missing(level) || (is_all_again && level.0 > 0)).collect()
    }

    /// The disk for these `levels`, and for the snapshots of them.
    pub(super) fn level_bytes(&self, levels: &[LevelNumber]) -> u64 {
        let sizes = &self.sizes;
        let tables = |level| if level == LevelNumber(0) { 1 } else { self.rule().table_count() as u64 };
        let word_bytes = |&level: &LevelNumber| tables(level) * 4 * self.settings().dim.get() as u64 + WORD_BYTES / 4;
        // By Heaps' law, the words that a part of a text has grow about as the root of its length.
        let snapshots = sizes.snapshots.iter().map(|&end| match self.growth {
            Some(_) => 1.0,
            None => (end as f64 / sizes.tokens as f64).sqrt(),
        });
        let words = sizes.words as f64 * (1.0 + snapshots.sum::<f64>());
        words as u64 * levels.iter().map(word_bytes).sum::<u64>()
    }

    /// Samples of the corpus, and their words. They are about as much as a block of the whole text, since a smaller
    /// block leaves lanes idle.
    pub(super) fn samples(&self) -> Result<(Vec<Token>, Vocabulary)> {
        let len = self.corpus.len();
        let blocks = Blocks::new(0..self.sizes.tokens.max(len), self.rule());
        let size = SAMPLE_TOKENS.min(blocks.tokens(0).div_ceil(SAMPLES));
        // The samples' own words are numbered afresh, which keeps the tables small.
        let mut tokens = Vec::new();
        let mut rows = rustc_hash::FxHashMap::default();
        let mut words = Vec::new();
        for start in (0..len).step_by(len.div_ceil(SAMPLES) as usize) {
            for token in self.corpus.tokens(start..len.min(start + size))?.iter() {
                let row = *rows.entry(token.word()).or_insert_with(|| {
                    words.push(token.word());
                    WordId(words.len() as u32 - 1)
                });
                tokens.push(Token::new(row, token.ends_sentence()));
            }
        }
        Ok((tokens, self.corpus.vocabulary().select(&words)))
    }

    /// The seconds that one thread takes for a token, from a moment's training on samples of the corpus.
    fn time_token(&self) -> Result<f64> {
        let (tokens, vocabulary) = self.samples()?;
        let environment = self.rule().first_environment(&self.header.basis, vocabulary.words());
        let sources = self.rule().sources(self.engine(), &vocabulary, &environment);
        let block = Block::new(&tokens, 0..tokens.len());
        let time: Duration = sources.iter().map(|source| time_block(&**source, &block)).sum();
        Ok(time.as_secs_f64() / tokens.len() as f64)
    }

    /// What the `pending` levels need, on ranks with this many threads.
    pub(super) fn forecast(&self, pending: Vec<LevelNumber>, threads: usize) -> Result<Forecast> {
        let sizes = &self.sizes;
        let trained = pending.iter().filter(|&&level| level != LevelNumber(0)).count();
        let core_hours_per_level = self.time_token()? * sizes.tokens as f64 / 3600.0;
        let checkpoint_bytes = self.sums_bytes() + self.learned_bytes();
        Ok(Forecast {
            tokens: sizes.tokens,
            words: sizes.words,
            engine: self.settings().engine.clone(),
            levels: self.files(),
            memory_bytes: self.memory_bytes(threads),
            disk_bytes: self.level_bytes(&pending) + if trained > 0 { 2 * checkpoint_bytes } else { 0 },
            pending,
            checkpoint_bytes,
            core_hours_per_level,
            core_hours: core_hours_per_level * trained as f64,
        })
    }
}

/// The time that `source` takes to learn `block`. It is the shortest of at least two tries, since the first also pays
/// for fresh memory, and any may be interrupted.
fn time_block(source: &dyn Source, block: &Block) -> Duration {
    let mut sums = source.sums();
    let shared = sums.share();
    let mut adder = shared.adder();
    let mut learn = source.learner();
    let mut times = Vec::new();
    while times.len() < 2 || times.iter().sum::<Duration>() < TIMING {
        let start = Instant::now();
        learn(block, &mut adder);
        times.push(start.elapsed());
    }
    times.into_iter().min().expect("there were two tries")
}
