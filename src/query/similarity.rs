//! Questions about the angles between words' vectors: neighbours, pairs, matrices and analogies.

use std::slice;

use rayon::prelude::*;

use super::terms::{Term, sum_of_units};
use super::{Answer, Lexicon, Match, Missing, Probe};
use crate::algebra::vector;
use crate::{Error, Result, interrupt};

/// The cosine of each word of a list with each other.
#[derive(Clone, Debug)]
pub struct CosineMatrix {
    /// The words of the list that the level lacks.
    pub missing: Vec<Missing>,
    /// The entries of the list that were taken as [phrases](Lexicon::phrase).
    pub phrases: Vec<String>,
    /// For each word of the list, its row in `triangle`.
    places: Vec<Option<usize>>,
    /// Row `i` holds the cosines with rows 0 to `i`.
    triangle: Vec<Vec<f32>>,
}

impl CosineMatrix {
    /// The most words in a list. Their matrix takes 800 MB, and several times that as text.
    pub const MAX_WORDS: usize = 20_000;

    /// The cosine of the words at two places of the list, unless one is missing.
    pub fn get(&self, row: usize, column: usize) -> Option<f32> {
        let row = self.places[row]?;
        let column = self.places[column]?;
        Some(self.triangle[row.max(column)][row.min(column)])
    }
}

impl Lexicon {
    /// For each word, the `top` other words with the most similar vectors.
    pub fn similar<S: AsRef<str> + Sync>(&self, words: &[S], top: usize) -> Result<Vec<Answer<Vec<Match>>>> {
        let probes = self.with_terms(words.iter().map(slice::from_ref), |terms| terms[0].probe())?;
        self.rank(&self.table, probes, top)
    }

    /// For each of `vectors`, which lie one after another, the `top` words with the most similar ones.
    pub fn nearest(&self, vectors: &[f32], top: usize) -> Result<Vec<Answer<Vec<Match>>>> {
        let dim = self.level.header.settings.dim.get();
        if !vectors.len().is_multiple_of(dim) || !vector::is_finite(vectors) {
            return Err(Error::invalid(format!("each vector must have {dim} finite values")));
        }
        let probes = vectors.chunks(dim).map(|vector| Ok(Probe { vector: vector.into(), exclude: Vec::new() }));
        self.rank(&self.table, probes.collect(), top)
    }

    /// For each `[a, b, c]`, the `top` other words that best end "a is to b as c is to …": those nearest to
    /// `b − a + c`, with each of the three at length one.
    pub fn analogies<S: AsRef<str> + Sync>(&self, terms: &[[S; 3]], top: usize) -> Result<Vec<Answer<Vec<Match>>>> {
        let probe = |terms: &[Term]| Probe {
            vector: analogy([0, 1, 2].map(|at| &*terms[at].vector)),
            exclude: terms.iter().flat_map(|term| term.ids).copied().collect(),
        };
        let probes = self.with_terms(terms.iter().map(|terms| &terms[..]), probe)?;
        self.rank(&self.table, probes, top)
    }

    /// The cosine of each pair of words.
    pub fn cosines<S: AsRef<str> + Sync>(&self, pairs: &[[S; 2]]) -> Result<Vec<Answer<f64>>> {
        self.with_terms(pairs.iter().map(|pair| &pair[..]), |terms| vector::cosine(&terms[0].vector, &terms[1].vector))
    }

    /// The cosine of each of `words` with each.
    pub fn matrix<S: AsRef<str> + Sync>(&self, words: &[S]) -> Result<CosineMatrix> {
        // This many rows stay in the cache while all the earlier ones go by.
        const BAND: usize = 16;
        if words.len() > CosineMatrix::MAX_WORDS {
            let most = CosineMatrix::MAX_WORDS;
            let asked = words.len();
            return Err(Error::invalid(format!(
                "a matrix takes at most {most} words, not {asked}; export the vectors"
            )));
        }
        let mut vectors = Vec::new();
        let mut missing = Vec::new();
        let mut places = Vec::new();
        for found in self.with_terms(words.iter().map(slice::from_ref), |terms| terms[0].vector.to_vec())? {
            places.push(found.is_ok().then_some(vectors.len()));
            match found {
                Ok(vector) => vectors.push(vector),
                Err(absent) => missing.extend(absent),
            }
        }
        let norms: Vec<f64> = vectors.iter().map(|row| vector::norm(row)).collect();
        let mut triangle: Vec<Vec<f32>> = (1..=vectors.len()).map(|len| vec![0.0; len]).collect();
        triangle.par_chunks_mut(BAND).enumerate().with_max_len(1).for_each(|(band, rows)| {
            interrupt::check();
            for column in 0..band * BAND + rows.len() {
                for (row, cosines) in (band * BAND..).zip(rows.iter_mut()) {
                    let lengths = norms[row] * norms[column];
                    if column <= row && lengths > 0.0 {
                        cosines[column] = (vector::dot(&vectors[row], &vectors[column]) / lengths) as f32;
                    }
                }
            }
        });
        let phrases =
            words.iter().map(S::as_ref).filter(|text| self.phrase(text).is_some()).map(String::from).collect();
        Ok(CosineMatrix { missing, phrases, places, triangle })
    }
}

/// The vector for "a is to b as c is to …".
pub(crate) fn analogy([a, b, c]: [&[f32]; 3]) -> Vec<f32> {
    sum_of_units([(-1.0, a), (1.0, b), (1.0, c)], a.len())
}
