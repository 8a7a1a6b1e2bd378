//! Every distinct word met so far, shared by all threads.
//!
//! Ids here are provisional: they depend on which thread came first, and never reach the finished file.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use hashbrown::HashTable;
use xxhash_rust::xxh3::xxh3_64;

use super::encoder::check_token;
use super::{UNKNOWN, VocabularyOptions, WordId};
use crate::error::Setting;
use crate::{Error, Result};

/// The most distinct words that are counted.
const MAX_DISTINCT: usize = 50_000_000;
/// The most text in all distinct words together.
const MAX_TEXT: usize = 1 << 30;
const SHARDS: usize = 256;
/// The first id that is given out.
pub const UNKNOWN_ID: WordId = WordId(0);

/// The words whose hashes fall together. One lock for all words would make threads queue.
#[derive(Default)]
struct Shard {
    /// Where each word starts in `text`, and its id.
    table: HashTable<(u32, WordId)>,
    /// Words, each ended by LF.
    text: String,
}

fn word_at(text: &str, start: u32) -> &str {
    let rest = &text[start as usize..];
    &rest[..rest.bytes().position(|byte| byte == b'\n').unwrap_or(rest.len())]
}

pub struct Interner {
    shards: Vec<Mutex<Shard>>,
    words: AtomicUsize,
    text_bytes: AtomicUsize,
    /// Whether the words are a fixed list, to which no more are added.
    fixed: bool,
}

impl Interner {
    /// An interner of `<unk>` and the words that `options` keep. It takes in new words unless those are fixed.
    pub fn new(options: &VocabularyOptions) -> Result<Self> {
        let shards = std::iter::repeat_with(Mutex::default).take(SHARDS).collect();
        let interner = Self { shards, words: 0.into(), text_bytes: 0.into(), fixed: false };
        interner.id(UNKNOWN);
        for word in &options.keep {
            check_token(word).map_err(|cause| Error::invalid(format!("among the words to keep, {cause}")))?;
            interner.id(word);
        }
        Ok(Self { fixed: options.is_fixed(), ..interner })
    }

    /// The number of ids given out.
    pub fn len(&self) -> usize {
        self.words.load(Relaxed)
    }

    pub fn id(&self, word: &str) -> WordId {
        let hash = xxh3_64(word.as_bytes());
        // The table itself uses the hash's lowest and highest bits.
        let mut shard = self.shards[(hash >> 40) as usize % SHARDS].lock().expect("no thread panics");
        let Shard { table, text } = &mut *shard;
        let is_word = |&(start, _): &(u32, WordId)| {
            text[start as usize..].strip_prefix(word).is_some_and(|rest| rest.starts_with('\n'))
        };
        match table.find(hash, is_word) {
            Some(&(_, id)) => id,
            None if self.fixed => UNKNOWN_ID,
            None => {
                let id = WordId(self.words.fetch_add(1, Relaxed) as u32);
                self.text_bytes.fetch_add(word.len(), Relaxed);
                table.insert_unique(hash, (text.len() as u32, id), |&(start, _)| {
                    xxh3_64(word_at(text, start).as_bytes())
                });
                text.extend([word, "\n"]);
                id
            }
        }
    }

    /// Refuses to go on past a limit, or if the next growth of the tables would not fit in memory.
    pub fn check_room(&self) -> Result<()> {
        let words = self.len();
        let text_bytes = self.text_bytes.load(Relaxed);
        let remedy = format!("check that the input is text, or give a fixed list with {}", Setting("vocabulary"));
        if words > MAX_DISTINCT || text_bytes > MAX_TEXT {
            let limit =
                format!("{} million distinct words, or {} GiB of them", MAX_DISTINCT / 1_000_000, MAX_TEXT >> 30);
            return Err(Error::invalid(format!("the input is past the limit of {limit}; {remedy}")));
        }
        // A failed allocation would end the program, so the system is asked for room ahead. It is never touched.
        let growth = 32 * words + 2 * text_bytes;
        if growth > 16 << 20 && memmap2::MmapMut::map_anon(growth + (64 << 20)).is_err() {
            return Err(Error::invalid(format!("out of memory after {words} distinct words; allow more, {remedy}")));
        }
        Ok(())
    }

    /// Calls `visit` on every word and its id, in no fixed order.
    pub fn for_each_word(&self, mut visit: impl FnMut(&str, WordId)) {
        for shard in &self.shards {
            let shard = shard.lock().expect("no thread panics");
            for &(start, id) in &shard.table {
                visit(word_at(&shard.text, start), id);
            }
        }
    }
}
