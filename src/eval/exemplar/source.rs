//! Where tests and exemplars come from: a corpus, or files of one sentence a line.

use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::{MAX_LENGTH, Options, Setup};
use crate::algebra::random;
use crate::corpus::{Corpus, UNKNOWN, WordId};
use crate::eval::{Gold, LeftOut, Subject, check_range, scaled_floor};
use crate::table::{Column, Table};
use crate::text::Rules;
use crate::{Error, Result, Setting};

/// Sentences as text. Each level divides them into words by its own rules.
pub struct Sentences {
    /// Where they came from.
    pub gold: Gold,
    pub(super) lines: Vec<String>,
}

impl Sentences {
    /// Sentences that came from `origin`.
    pub fn new(origin: impl AsRef<Path>, lines: Vec<String>) -> Self {
        Self { gold: Gold::new(origin, &lines), lines }
    }

    /// Reads a sentence from each line, or a table's column headed `sentence`. `columns` is empty, or names another.
    pub fn read(path: &Path, columns: &[String]) -> Result<Self> {
        let table = Table::read(path, &[Column::SENTENCE], columns)?;
        let lines = table.rows.iter().map(|row| table.text(row, 0).map(String::from));
        let mut sentences = Self::new(path, lines.collect::<Result<_>>()?);
        sentences.gold.read_as(table.account);
        Ok(sentences)
    }

    /// The number and the words of each sentence that `level` can put in order. The others are noted in `left_out`.
    pub(in crate::eval) fn orderable(&self, level: &Subject, left_out: &mut LeftOut) -> Vec<(usize, Vec<WordId>)> {
        let mut orderable = Vec::new();
        for (number, line) in self.lines.iter().enumerate() {
            let words = level.header().settings.rules.words(line);
            if words.len() > MAX_LENGTH {
                left_out.note(format!("more than {MAX_LENGTH} words"), &words[..5].join(" "));
            } else if words.iter().all(|word| *word == words[0]) {
                left_out.note("only one possible order", line);
            } else if let Some(ids) = level.find_all(&words, left_out) {
                orderable.push((number, ids));
            }
        }
        orderable
    }
}

enum Store {
    Corpus { corpus: Box<Corpus>, min_count: u64 },
    List { lines: Vec<String>, hold_out: bool },
}

/// The sentences that exemplars are sampled from.
pub struct ExemplarSource {
    pub(super) gold: Gold,
    store: Store,
}

/// The possible exemplars of one length. They depend on no level's vectors or words.
#[derive(Default)]
pub(super) struct Stock {
    /// Their words, one sentence after another, as places in [`Candidates::words`].
    pub words: Vec<u32>,
    pub matching_tests: usize,
}

pub(super) struct Candidates {
    pub words: Vec<String>,
    pub by_length: BTreeMap<usize, Stock>,
}

/// A word's term in the key of a bag of words, which is their sum and so ignores order and case.
fn key(word: &str) -> u64 {
    xxh3_64(word.to_lowercase().as_bytes())
}

fn bag(words: impl IntoIterator<Item = u64>) -> u64 {
    words.into_iter().fold(0, u64::wrapping_add)
}

impl ExemplarSource {
    /// The sentences of a corpus whose words were all seen `min_count` times: by default, 300 per 145 million tokens.
    /// Tests and their permutations are left out.
    pub fn corpus(corpus: Corpus, min_count: Option<u64>) -> Self {
        let min_count = min_count.unwrap_or_else(|| scaled_floor(300, corpus.len()));
        let gold = Gold::new(corpus.path(), &corpus.digest());
        Self { gold, store: Store::Corpus { corpus: Box::new(corpus), min_count } }
    }

    /// A list of sentences, as given, or with `hold_out` less the tests and their permutations.
    pub fn list(sentences: Sentences, hold_out: bool) -> Self {
        Self { gold: sentences.gold, store: Store::List { lines: sentences.lines, hold_out } }
    }

    pub(in crate::eval) fn setup(&self, model: Options) -> Setup {
        let (min_count, hold_out) = match self.store {
            Store::Corpus { min_count, .. } => (Some(min_count), true),
            Store::List { hold_out, .. } => (None, hold_out),
        };
        Setup { model, source_digest: self.gold.digest.clone(), min_count, hold_out }
    }

    /// Draws `count` tests of `length` words from the corpus, no two with the same words.
    pub fn draw_tests(&self, count: usize, length: usize, seed: u64) -> Result<Sentences> {
        let Store::Corpus { corpus, .. } = &self.store else {
            return Err(Error::invalid(format!("tests can be drawn only from a corpus; give {}", Setting("tests"))));
        };
        check_range("draw", count, 1..=1_000_000)?;
        check_range("length", length, 2..=MAX_LENGTH)?;
        let Candidates { words, by_length } =
            self.candidates(corpus.rules(), &Sentences::new("", Vec::new()), &[length])?;
        let mut sentences: Vec<&[u32]> = by_length[&length].words.chunks(length).collect();
        let mut stream = random::stream(seed, "tests", "");
        let mut bags = FxHashSet::default();
        let mut lines = Vec::new();
        while lines.len() < count && !sentences.is_empty() {
            let sentence = sentences.swap_remove(random::below(&mut stream, sentences.len()));
            let sentence: Vec<&str> = sentence.iter().map(|&at| words[at as usize].as_str()).collect();
            if sentence.iter().any(|word| *word != sentence[0])
                && bags.insert(bag(sentence.iter().map(|word| key(word))))
            {
                lines.push(sentence.join(" "));
            }
        }
        if lines.len() < count {
            let found =
                format!("only {} different sentences have {length} words that are frequent enough", lines.len());
            let cause = format!("{found}, so {count} cannot be drawn; lower {}", Setting("draw"));
            return Err(Error::file(corpus.path(), cause));
        }
        Ok(Sentences::new("drawn", lines))
    }

    /// The possible exemplars of each of `lengths`. A file's sentences are divided by `rules`.
    pub(super) fn candidates(&self, rules: Rules, tests: &Sentences, lengths: &[usize]) -> Result<Candidates> {
        let (own_rules, hold_out) = match &self.store {
            Store::Corpus { corpus, .. } => (corpus.rules(), true),
            Store::List { hold_out, .. } => (rules, *hold_out),
        };
        let bags =
            |rules: Rules| tests.lines.iter().map(move |line| bag(rules.words(line).iter().map(|word| key(word))));
        let tests: FxHashSet<u64> = bags(rules).chain(bags(own_rules)).collect();
        let mut by_length: BTreeMap<usize, Stock> = lengths.iter().map(|&length| (length, Stock::default())).collect();
        let offer = |stock: &mut Stock, words: &mut dyn Iterator<Item = u32>, bag: u64| {
            let is_test = tests.contains(&bag);
            stock.matching_tests += usize::from(is_test);
            if !(is_test && hold_out) {
                stock.words.extend(words);
            }
        };
        let mut words = Vec::new();
        match &self.store {
            Store::Corpus { corpus, min_count } => {
                let vocabulary = corpus.vocabulary();
                let frequent = |id| vocabulary.count(id) >= *min_count && vocabulary.word(id) != UNKNOWN;
                let keys: Vec<_> = vocabulary.ids().map(|id| frequent(id).then(|| key(vocabulary.word(id)))).collect();
                corpus.for_each_sentence(|tokens| {
                    let ids = || tokens.iter().map(|token| token.word());
                    if let Some(stock) = by_length.get_mut(&tokens.len())
                        && ids().all(|id| keys[id.index()].is_some())
                    {
                        offer(stock, &mut ids().map(|id| id.0), bag(ids().filter_map(|id| keys[id.index()])));
                    }
                    Ok(())
                })?;
                words = vocabulary.words().to_vec();
            }
            Store::List { lines, .. } => {
                let mut places = FxHashMap::default();
                for sentence in lines.iter().map(|line| rules.words(line)) {
                    let Some(stock) = by_length.get_mut(&sentence.len()) else { continue };
                    let bag = bag(sentence.iter().map(|word| key(word)));
                    let place = |word: String| {
                        *places.entry(word).or_insert_with_key(|word| {
                            words.push(word.clone());
                            words.len() as u32 - 1
                        })
                    };
                    offer(stock, &mut sentence.into_iter().map(place), bag);
                }
            }
        }
        Ok(Candidates { words, by_length })
    }
}
