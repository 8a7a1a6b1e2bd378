//! Every distinct word met so far, shared by all threads, and the choice of the vocabulary from them.
//!
//! Ids here are provisional: they depend on which thread came first, and never reach the finished file.

use std::cmp::Reverse;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use hashbrown::HashTable;
use xxhash_rust::xxh3::xxh3_64;

use super::{UNKNOWN, Vocabulary, WordId};
use crate::{Error, Result};

/// The most distinct words that are counted.
const MAX_DISTINCT: usize = 50_000_000;
/// The most text in all distinct words together.
const MAX_TEXT: usize = 1 << 30;
const SHARDS: usize = 256;
const UNKNOWN_ID: WordId = WordId(0);
const REMEDY: &str = "check that the input is text, or give a fixed list with --vocabulary";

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
    /// An interner of `<unk>` alone that takes in each new word, or one of exactly the words in `list`.
    pub fn new(list: Option<&[String]>) -> Self {
        let shards = std::iter::repeat_with(Mutex::default).take(SHARDS).collect();
        let interner = Self { shards, words: 0.into(), text_bytes: 0.into(), fixed: false };
        for word in [UNKNOWN].into_iter().chain(list.unwrap_or_default().iter().map(String::as_str)) {
            interner.id(word);
        }
        Self { fixed: list.is_some(), ..interner }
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
        match table.find(hash, |&(start, _)| {
            text[start as usize..].strip_prefix(word).is_some_and(|rest| rest.starts_with('\n'))
        }) {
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
        let (words, text_bytes) = (self.len(), self.text_bytes.load(Relaxed));
        if words > MAX_DISTINCT || text_bytes > MAX_TEXT {
            let limit =
                format!("{} million distinct words, or {} GiB of them", MAX_DISTINCT / 1_000_000, MAX_TEXT >> 30);
            return Err(Error::invalid(format!("the input is past the limit of {limit}; {REMEDY}")));
        }
        // A failed allocation would abort the program, so room is asked for ahead. It is never touched.
        let (growth, mut room) = (32 * words + 2 * text_bytes, Vec::<u8>::new());
        if growth > 16 << 20 && room.try_reserve_exact(growth + (64 << 20)).is_err() {
            return Err(Error::invalid(format!("out of memory after {words} distinct words; allow more, {REMEDY}")));
        }
        std::hint::black_box(room);
        Ok(())
    }

    /// The vocabulary, and the row of each provisional id, given their `counts`.
    ///
    /// A fixed list is kept whole. Otherwise it is the `max_words` commonest words that occur `min_count` times.
    pub fn choose(self, counts: &[u64], max_words: usize, min_count: u64) -> (Vocabulary, Vec<WordId>) {
        let shards: Vec<Shard> =
            self.shards.into_iter().map(|shard| shard.into_inner().expect("no thread panics")).collect();
        let (max_words, min_count) = if self.fixed { (usize::MAX, 0) } else { (max_words, min_count) };
        let mut kept = Vec::new();
        let keep_best = |kept: &mut Vec<_>| {
            if kept.len() > max_words {
                kept.select_nth_unstable(max_words);
                kept.truncate(max_words);
            }
        };
        for Shard { table, text } in &shards {
            let frequent = table.iter().filter(|(_, id)| *id != UNKNOWN_ID && counts[id.index()] >= min_count);
            kept.extend(frequent.map(|&(start, id)| (Reverse(counts[id.index()]), word_at(text, start), id)));
            if kept.len() / 2 > max_words {
                keep_best(&mut kept);
            }
        }
        keep_best(&mut kept);
        let unknown = counts.iter().sum::<u64>() - kept.iter().map(|(count, ..)| count.0).sum::<u64>();
        kept.extend((unknown > 0).then_some((Reverse(unknown), UNKNOWN, UNKNOWN_ID)));
        kept.sort_unstable();
        let unknown_row = kept.iter().position(|&(.., id)| id == UNKNOWN_ID).unwrap_or_default();
        let mut rows = vec![WordId(unknown_row as u32); counts.len()];
        for (&(.., id), row) in kept.iter().zip(0..) {
            rows[id.index()] = WordId(row);
        }
        let (words, counts) = kept.into_iter().map(|(count, word, _)| (word.to_string(), count.0)).unzip();
        (Vocabulary::new(words, counts), rows)
    }
}
