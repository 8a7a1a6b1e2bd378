//! How strongly a level's memory resonates with a stretch of words.
//!
//! Each word of an n-gram has learned it, with `Φ` in its own place. So each gives a cosine, and a rare word's says
//! the most, since less else is in its memory:
//!
//! ```text
//! resonance = √dim × Σ cosineᵢ / √countᵢ / √(Σ 1 / countᵢ)        chance gives 0 ± 1
//! a word's score = asinh(resonance of the bigram that it ends / 2) + 0.7 asinh(the same for the trigram / 2)
//!                  + 0.25 ln(its share of the tokens)
//! ```
//!
//! `asinh` is a logarithm for n-grams that stand out, so that no one of them decides a sentence, and is linear within
//! the noise. A cosine leaves out much of how common a word is, which the last term puts back.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Lexicon;
use super::order::Marking;
use crate::algebra::{Matrix, vector};
use crate::archive::Level;
use crate::corpus::{UNKNOWN, WordId};
use crate::model::{BOUNDARY_SHARE, Blank, BlankEncoder, Ngrams};
use crate::{Error, Result, Setting};

/// The sizes of n-gram that are scored, with their weights. Longer ones are too rare to stand out from the noise.
const SIZES: [(usize, f64); 2] = [(2, 1.0), (3, 0.7)];

/// The weight of a word's log frequency.
const FREQUENCY_WEIGHT: f64 = 0.25;

/// The resonance, in standard deviations of chance, past which it counts by its logarithm.
const KNEE: f64 = 2.0;

/// Far more than the rounding error of a probe, and far less than the length of an n-gram.
const ROUNDING: f64 = 1e-4;

/// What stands at a place in a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Slot {
    Word(WordId),
    /// What lies before the first word and after the last.
    Edge,
    /// A word that has no vector. No n-gram reaches across it.
    Gap,
}

impl Slot {
    pub fn word(self) -> Option<WordId> {
        match self {
            Self::Word(id) => Some(id),
            Self::Edge | Self::Gap => None,
        }
    }
}

/// Vectors with their lengths.
struct Memories {
    vectors: Matrix,
    norms: Vec<f64>,
}

impl Memories {
    fn gather(level: &Level, table: &str, words: &[WordId]) -> Result<Self> {
        let vectors = level.gather(table, words)?;
        Ok(Self { norms: vectors.par_rows().map(vector::norm).collect(), vectors })
    }

    fn cosine(&self, row: WordId, probe: &[f32]) -> f64 {
        let lengths = vector::norm(probe) * self.norms[row.index()];
        if lengths > 0.0 { vector::dot(probe, self.vectors.row(row.index())) / lengths } else { 0.0 }
    }
}

/// The part of a level that some sentences need.
pub(crate) struct Resonance<'a> {
    level: &'a Level,
    marking: Marking,
    /// The words, rising. Their places here are their rows in the tables below.
    words: Vec<WordId>,
    /// It has two more rows: the boundary's vector, and zeros.
    environment: Matrix,
    /// Absent for random indexing.
    encoder: Option<BlankEncoder>,
    learned: Memories,
    /// Trigrams that were learned apart, so that bigrams do not hide them.
    trigrams: Option<Memories>,
}

impl<'a> Resonance<'a> {
    /// Reads the vectors of `words`, which may repeat.
    pub fn new(level: &'a Level, words: impl IntoIterator<Item = WordId>) -> Result<Self> {
        let header = &level.header;
        let marking = Lexicon::new(level.clone()).marking()?;
        let ngrams = header.settings.model.ngrams();
        if let Some(min_n) = ngrams.map(|ngrams| ngrams.min_n()).filter(|&min_n| min_n > 3) {
            let cause =
                format!("scores come from bigrams and trigrams, and this level has {} {min_n}", Setting("min_n"));
            return Err(Error::file(level.path(), cause));
        }
        let mut words: Vec<WordId> = words.into_iter().collect();
        words.sort_unstable();
        words.dedup();

        let of_words = level.gather("environment", &words)?;
        let mut environment = Matrix::zeros(words.len() + 2, of_words.width());
        environment.values_mut()[..of_words.values().len()].copy_from_slice(of_words.values());
        if header.settings.model.has_boundaries() {
            environment.row_mut(words.len()).copy_from_slice(&header.basis.boundary());
        }
        Ok(Self {
            encoder: ngrams.map(|_| BlankEncoder::new(&header.basis, &environment)).transpose()?,
            learned: Memories::gather(level, level.order_table(), &words)?,
            trigrams: level.has("trigrams").then(|| Memories::gather(level, "trigrams", &words)).transpose()?,
            level,
            marking,
            words,
            environment,
        })
    }

    /// The row of `slot` in the tables.
    fn row(&self, slot: Slot) -> WordId {
        WordId(match slot {
            Slot::Word(id) => self.words.binary_search(&id).expect("a word that was read"),
            Slot::Edge => self.words.len(),
            Slot::Gap => self.words.len() + 1,
        } as u32)
    }

    /// What `measure` makes of the probe of each blank. It holds these `ngrams`, unless the level has none.
    fn map_probes<T: Send>(
        &self,
        ngrams: Option<Ngrams>,
        blanks: &[Blank],
        measure: impl Fn(usize, &[f32]) -> T + Sync,
    ) -> Vec<T> {
        if let Some((encoder, ngrams)) = self.encoder.as_ref().zip(ngrams) {
            return encoder.map(ngrams, blanks, measure);
        }
        let probe = |(index, Blank { words, at }): (usize, &Blank)| {
            let neighbours = words[..*at].iter().chain(&words[at + 1..]);
            let vectors: Vec<&[f32]> = neighbours.map(|row| self.environment.row(row.index())).collect();
            measure(index, &self.marking.encode(&self.level.header, &vectors, *at).expect("permutations cannot fail"))
        };
        blanks.par_iter().enumerate().map(probe).collect()
    }

    /// For each `(slots, at)`, all that training would add to the word `at` that place, and the cosine of that with
    /// what the word has learned. A word with no neighbours has neither.
    pub fn probes(&self, places: &[(&[Slot], usize)]) -> Vec<Option<(Vec<f32>, f64)>> {
        let window = self.marking.window();
        let in_reach = |&(slots, at): &(&[Slot], usize)| {
            let reach = at.saturating_sub(window)..slots.len().min(at + window + 1);
            (at - reach.start, slots[reach].iter().map(|&slot| self.row(slot)).collect::<Vec<_>>())
        };
        let stretches: Vec<_> = places.iter().map(in_reach).collect();
        let blanks: Vec<Blank> = stretches.iter().map(|(at, words)| Blank { words, at: *at }).collect();
        self.map_probes(self.level.header.settings.model.ngrams(), &blanks, |index, probe| {
            let Blank { words, at } = blanks[index];
            // With no n-gram to hold, a probe is only rounding error.
            (vector::norm(probe) > ROUNDING).then(|| (probe.to_vec(), self.learned.cosine(words[at], probe)))
        })
    }

    fn has_vector(&self, row: WordId) -> bool {
        row.index() < self.words.len()
            || row == self.row(Slot::Edge) && self.level.header.settings.model.has_boundaries()
    }

    /// Whether the level's words learn n-grams of `size` words in which they stand `at` this place.
    fn learns(&self, size: usize, at: usize) -> bool {
        let sizes = self.level.header.settings.model.ngrams().map_or(2..=2, |ngrams| ngrams.min_n()..=ngrams.max_n());
        sizes.contains(&size) && at.max(size - 1 - at) <= self.marking.window()
    }

    /// The resonance of each of `ngrams`, which have `size` rows each. It is 0 for one that no word can have learned.
    fn of_ngrams(&self, size: usize, ngrams: &[&[WordId]]) -> Vec<f64> {
        let header = &self.level.header;
        let edge = self.row(Slot::Edge);
        let apart = self.trigrams.as_ref().filter(|_| size == 3);
        let mut blanks = Vec::new();
        let mut owners = Vec::new();
        for (index, &words) in ngrams.iter().enumerate() {
            if words.iter().all(|&row| self.has_vector(row)) && !words[1..size - 1].contains(&edge) {
                for at in (0..size).filter(|&at| words[at] != edge && (apart.is_some() || self.learns(size, at))) {
                    blanks.push(Blank { words, at });
                    owners.push(index);
                }
            }
        }
        let memories = apart.unwrap_or(&self.learned);
        let whole = Ngrams::new(size - 1, size, size, false).expect("one size of n-gram");
        let own_row = |index: usize| blanks[index].words[blanks[index].at];
        let cosines = self.map_probes(Some(whole), &blanks, |index, probe| memories.cosine(own_row(index), probe));

        let mut sums = vec![0.0; ngrams.len()];
        let mut squares = vec![0.0; ngrams.len()];
        for (index, (owner, cosine)) in owners.into_iter().zip(cosines).enumerate() {
            let count = header.vocabulary.count(self.words[own_row(index).index()]).max(1) as f64;
            sums[owner] += cosine / count.sqrt();
            squares[owner] += 1.0 / count;
        }
        let dim = header.settings.dim.get() as f64;
        let scaled = |(sum, squares): (f64, f64)| if squares > 0.0 { sum * (dim / squares).sqrt() } else { 0.0 };
        sums.into_iter().zip(squares).map(scaled).collect()
    }

    /// The score of the last slot of each triple, after the two before it. It lacks the term for frequency, which is the
    /// same in every order.
    pub fn of_triples(&self, triples: &[[Slot; 3]]) -> Vec<f64> {
        let triples: Vec<[WordId; 3]> = triples.par_iter().map(|triple| triple.map(|slot| self.row(slot))).collect();
        let mut scores = vec![0.0; triples.len()];
        for (size, weight) in SIZES {
            // Each n-gram is measured once, so equal ones have equal bits.
            let mut distinct = Vec::new();
            let mut numbers = FxHashMap::default();
            let mut number_of = Vec::new();
            for ngram in triples.iter().map(|triple| &triple[3 - size..]) {
                number_of.push(*numbers.entry(ngram).or_insert_with(|| {
                    distinct.push(ngram);
                    distinct.len() - 1
                }));
            }
            let resonances = self.of_ngrams(size, &distinct);
            for (score, number) in scores.iter_mut().zip(number_of) {
                *score += weight * libm::asinh(resonances[number] / KNEE);
            }
        }
        scores
    }

    /// For each sentence, the score of each word, and then that of its end if the level has boundaries.
    pub fn of_words(&self, sentences: &[Vec<Slot>]) -> Vec<Vec<f64>> {
        let end = self.level.header.settings.model.has_boundaries().then_some(Slot::Edge);
        let mut triples = Vec::new();
        for sentence in sentences {
            let padded = [&[Slot::Edge; 2], &sentence[..], end.as_slice()].concat();
            triples.extend(padded.windows(3).map(|triple| [triple[0], triple[1], triple[2]]));
        }
        let vocabulary = &self.level.header.vocabulary;
        let tokens: u64 = vocabulary.counts().iter().sum();
        // `<unk>` is common, but each word that it stands for is rare.
        let unk = vocabulary.id(UNKNOWN);
        let rarest = vocabulary.counts().iter().copied().filter(|&count| count > 0).min().unwrap_or(1);
        let mut scores = self.of_triples(&triples);
        for (score, [.., last]) in scores.iter_mut().zip(triples) {
            let share = match last {
                Slot::Word(id) if Some(id) == unk => rarest as f64 / tokens as f64,
                Slot::Word(id) => vocabulary.count(id) as f64 / tokens as f64,
                Slot::Edge => BOUNDARY_SHARE,
                Slot::Gap => continue,
            };
            *score += FREQUENCY_WEIGHT * libm::log(share);
        }
        let mut scores = scores.into_iter();
        sentences.iter().map(|sentence| scores.by_ref().take(sentence.len() + end.iter().len()).collect()).collect()
    }

    /// The score of each sentence: the mean of what [`Resonance::of_words`] gives.
    pub fn of_sentences(&self, sentences: &[Vec<WordId>]) -> Vec<f64> {
        let slots: Vec<_> = sentences.iter().map(|ids| ids.iter().copied().map(Slot::Word).collect()).collect();
        self.of_words(&slots).iter().map(|scores| scores.iter().sum::<f64>() / scores.len() as f64).collect()
    }
}
