//! How often each word filled the blank of a sentence, as far as its memory tells.
//!
//! The cosine of a memory vector with one n-gram grows with the share of the word's uses that had this n-gram. So, as in
//! naive Bayes, a word's count is multiplied by such a cosine for each short n-gram around the blank. A sum, as the
//! plain probe is, would let one bigram outvote all the others.

use rayon::prelude::*;
use serde::Serialize;

use super::nearest::Rows;
use super::order::Marking;
use super::{Answer, Cloze, Lexicon, Unknown};
use crate::algebra::vector;
use crate::corpus::WordId;
use crate::{Result, interrupt};

/// The part of a cosine that may be noise, in standard deviations of the cosine of unrelated vectors.
const NOISE: f64 = 2.0;

/// What an n-gram with no trace in memory counts for, in the same unit. It may have been too rare to show.
const UNSEEN: f64 = 0.5;

/// How many sentences share a pass over the level. Their n-grams stay in the cache.
const BATCH: usize = 32;

/// A word that may fill a blank.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Filler {
    /// The word.
    pub word: String,
    /// Its estimated share of the times that the place was filled. The shares of all words add up to one.
    pub share: f64,
}

/// The unit vectors of the n-grams around one blank.
type Grams = Vec<Vec<f32>>;

impl Lexicon {
    /// For each sentence, the `top` words that most often filled a place like its blank.
    pub fn fillers(&self, sentences: &[Cloze], unknown: Unknown, top: usize) -> Result<Vec<Answer<Vec<Filler>>>> {
        let blanks = self.with_blanks(sentences, unknown, |marking, vectors, at| self.grams(marking, vectors, at))?;
        let mut answers = Vec::new();
        for blanks in blanks.chunks(BATCH) {
            let weights = self.search(self.level.order_table(), |rows| self.weights(&rows, blanks))?;
            for (index, blank) in blanks.iter().enumerate() {
                let of_words = weights.iter().skip(index).step_by(blanks.len()).copied();
                answers.push(blank.as_ref().map(|_| self.heaviest(of_words, top)).map_err(Vec::clone));
            }
        }
        Ok(answers)
    }

    /// The n-grams of up to three words that hold the blank, or the level's shortest if it has none of those.
    fn grams(&self, marking: &Marking, vectors: &[&[f32]], blank: usize) -> Result<Grams> {
        let header = &self.level.header;
        let reach = header.settings.model.ngrams().map_or(2, |ngrams| ngrams.min_n().max(3) - 1);
        // Each n-gram so far, with its numbers of words before and after the blank.
        let mut grams: Vec<(usize, usize, Vec<f32>)> = Vec::new();
        for before in 0..=reach.min(blank) {
            for after in 0..=(reach - before).min(vectors.len() - blank) {
                // Training adds all the n-grams within these words, so take out the shorter ones.
                let mut gram = marking.encode(header, &vectors[blank - before..blank + after], before)?;
                for (_, _, shorter) in grams.iter().filter(|shorter| shorter.0 <= before && shorter.1 <= after) {
                    vector::add(&mut gram, -1.0, shorter);
                }
                grams.push((before, after, gram));
            }
        }
        // Only rounding is left of an n-gram that the level does not learn.
        let mut learned: Grams =
            grams.into_iter().map(|gram| gram.2).filter(|gram| vector::norm(gram) > 1e-3).collect();
        for gram in &mut learned {
            vector::normalize(gram);
        }
        Ok(learned)
    }

    /// For each word, its weight in each of the `blanks`.
    fn weights(&self, rows: &Rows, blanks: &[Answer<Grams>]) -> Result<Vec<f64>> {
        let mut weights = vec![0.0; rows.len * blanks.len()];
        weights.par_chunks_mut(rows.grain * blanks.len()).enumerate().try_for_each(|(block, weights)| {
            interrupt::check();
            let first = block * rows.grain;
            let mut values = vec![0.0; weights.len() / blanks.len() * rows.width];
            (rows.read)(first, &mut values)?;
            let words = (first as u32..).map(WordId).zip(values.chunks_exact(rows.width));
            for ((id, memory), weights) in words.zip(weights.chunks_exact_mut(blanks.len())) {
                let deviation = vector::norm(memory) / (rows.width as f64).sqrt();
                if deviation == 0.0 || !(rows.allowed)(id) {
                    continue;
                }
                let count = self.level.header.vocabulary.count(id) as f64;
                let evidence = |gram: &Vec<f32>| (vector::dot(gram, memory) / deviation - NOISE).max(0.0) + UNSEEN;
                for (weight, grams) in weights.iter_mut().zip(blanks) {
                    *weight = count * grams.iter().flatten().map(evidence).product::<f64>();
                }
            }
            Result::<()>::Ok(())
        })?;
        Ok(weights)
    }

    /// The `top` words by weight. Of two with the same weight, the earlier comes first.
    fn heaviest(&self, weights: impl Iterator<Item = f64>, top: usize) -> Vec<Filler> {
        let vocabulary = &self.level.header.vocabulary;
        let mut words: Vec<(WordId, f64)> = vocabulary.ids().zip(weights).filter(|word| word.1 > 0.0).collect();
        let total: f64 = words.iter().map(|word| word.1).sum();
        words.sort_by(|a, b| b.1.total_cmp(&a.1));
        let filler = |(id, weight): (WordId, f64)| Filler { word: vocabulary.word(id).into(), share: weight / total };
        words.into_iter().take(top).map(filler).collect()
    }
}
