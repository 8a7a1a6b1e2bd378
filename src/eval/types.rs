//! Experiment 2: Spearman's correlation between words' cosines in a level and the cosines of their CCG type counts.
//!
//! Each unordered pair of words counts once, and takes eight bytes: its two cosines, in single precision.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::tagging::{Counts, Tagging};
use super::{Evaluation, LeftOut, Score, Subject, cosines, stats};
use crate::algebra::{Buffer, Matrix};
use crate::corpus::WordId;
use crate::{Result, Setting};

/// The most words that can be compared. Their pairs take 6.4 GB.
const MAX_WORDS: usize = 40_000;

/// How many words are multiplied with the others at once.
const BLOCK: usize = 192;

/// The settings of [`evaluate`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Options {
    /// Words seen less often are left out.
    pub min_count: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { min_count: 1 }
    }
}

/// How well a level's cosines follow those of CCG types (Figure 5).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Types {
    /// The settings.
    pub options: Options,
    /// The correlation over all pairs. Pairs share words, so it has no standard error.
    pub spearman: f64,
    /// The number of words.
    pub words: usize,
    /// The number of pairs.
    pub pairs: usize,
    /// The number of types that the words have.
    pub types: usize,
    /// The gold words not used.
    pub left_out: LeftOut,
    /// Each word, most frequent first, if that was asked for.
    pub items: Vec<Item>,
}

/// One word's share of the result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    /// The word.
    pub word: String,
    /// The correlation over its pairs with all other words. There is none if it shares no type with any.
    pub spearman: Option<f64>,
}

impl Evaluation for Types {
    const NAME: &str = "types";

    fn options(&self) -> impl Serialize {
        self.options
    }

    fn left_out(&self) -> &LeftOut {
        &self.left_out
    }

    fn score(&self) -> Option<Score> {
        Some(Score { measure: "spearman", value: self.spearman, interval: None, items: self.words })
    }

    /// A word's correlation is over its pairs with all other words, so a result cannot be narrowed.
    fn item_names(&self) -> Vec<String> {
        self.items.iter().map(|item| item.word.clone()).collect()
    }
}

/// Words' type counts, scaled to length one.
struct Profiles {
    /// For each word, its types and their weights.
    by_word: Vec<Vec<(usize, f64)>>,
    /// For each type, its words and their weights.
    by_type: Vec<Vec<(usize, f64)>>,
}

impl Profiles {
    fn new(counts: &[Counts]) -> Self {
        let mut numbers = BTreeMap::new();
        let mut by_word = Vec::new();
        let mut by_type = Vec::<Vec<_>>::new();
        for (word, counts) in counts.iter().enumerate() {
            let length = counts.values().map(|&count| (count as f64).powi(2)).sum::<f64>().sqrt();
            let mut weights = Vec::new();
            for (&name, &count) in counts {
                let number = *numbers.entry(name).or_insert(by_type.len());
                if number == by_type.len() {
                    by_type.push(Vec::new());
                }
                by_type[number].push((word, count as f64 / length));
                weights.push((number, count as f64 / length));
            }
            by_word.push(weights);
        }
        Self { by_word, by_type }
    }

    /// The cosines of `word` with every word.
    fn cosines(&self, word: usize) -> Vec<f64> {
        let mut cosines = vec![0.0; self.by_word.len()];
        for &(number, weight) in &self.by_word[word] {
            for &(other, its) in &self.by_type[number] {
                cosines[other] += weight * its;
            }
        }
        cosines
    }
}

/// Compares `level` with `tagging`. Each word's own correlation, which `per_word` asks for, doubles the time.
pub fn evaluate(level: &Subject, tagging: &Tagging, options: Options, per_word: bool) -> Result<Types> {
    let mut left_out = LeftOut::default();
    let (ids, counts): (Vec<WordId>, Vec<Counts>) =
        tagging.profiles(level, options.min_count, &mut left_out).into_iter().unzip();
    let words = ids.len();
    if words < 3 {
        return Err(level.too_few("fewer than three words have types", &left_out));
    }
    if words > MAX_WORDS {
        let floor = Setting("min_count");
        let cause = format!("{words} words have types, but at most {MAX_WORDS} can be compared; raise {floor}");
        return Err(level.fault(cause));
    }
    let units = level.gather(&ids);
    let profiles = Profiles::new(&counts);
    let mut pairs = Buffer::<u64>::zeros(words * (words - 1) / 2);
    // The pairs make a triangle, with a row for each word's pairs with the words after it.
    let mut rest = &mut pairs[..];
    let mut rows = Vec::new();
    for word in 0..words {
        rows.extend(rest.split_off_mut(..words - 1 - word));
    }
    let blocks = rows.par_chunks_mut(BLOCK).with_max_len(1).enumerate();
    let each: Vec<Option<f64>> =
        blocks.flat_map_iter(|(block, rows)| fill(&units, &profiles, block * BLOCK, rows, per_word)).collect();
    let spearman = stats::packed_spearman(&mut pairs)
        .ok_or_else(|| level.too_few("all pairs of words are equally alike, so there is no correlation", &left_out))?;
    let items = ids.iter().zip(each).map(|(&id, spearman)| Item { word: level.word(id).into(), spearman }).collect();
    Ok(Types { options, spearman, words, pairs: pairs.len(), types: profiles.by_type.len(), left_out, items })
}

/// Fills `rows` with the pairs of each word from `first` on with the words after it. Returns each word's own
/// correlation, if that is wanted.
fn fill(
    units: &Matrix,
    profiles: &Profiles,
    first: usize,
    rows: &mut [&mut [u64]],
    per_word: bool,
) -> Vec<Option<f64>> {
    let words = units.len();
    let block = first..first + rows.len();
    let from_first = cosines(units, block.clone(), first..words);
    let before_first = if per_word && first > 0 { cosines(units, block.clone(), 0..first) } else { Vec::new() };
    let mut correlations = Vec::new();
    for (at, word) in block.enumerate() {
        let by_types = profiles.cosines(word);
        let from_first = &from_first[at * (words - first)..][..words - first];
        for (slot, pair) in rows[at].iter_mut().zip(packed(&by_types[word + 1..], &from_first[at + 1..])) {
            *slot = pair;
        }
        if per_word {
            let earlier = packed(&by_types[..first], &before_first[at * first..][..first]);
            let mut own: Vec<u64> = earlier.chain(packed(&by_types[first..], from_first)).collect();
            own.swap_remove(word);
            correlations.push(stats::packed_spearman(&mut own));
        }
    }
    correlations
}

/// Rounding to single precision makes ties of cosines that are equal on paper.
fn packed(by_types: &[f64], in_level: &[f32]) -> impl Iterator<Item = u64> {
    by_types.iter().zip(in_level).map(|(&types, &level)| stats::pack(types as f32, level))
}
