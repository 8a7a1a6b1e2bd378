//! What a level says of single words, as predictors of lexical decision and priming.

use std::slice;

use serde::Serialize;

use super::terms::Term;
use super::{Answer, Lexicon, Neighbour};
use crate::Result;
use crate::algebra::vector;

/// How many values of the words' vectors are held at a time.
const BAND_VALUES: usize = 1 << 23;

/// The measures of a word. A phrase, or a word known only by its spelling, has only a density.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Measures {
    /// How often it occurred, if the level knows.
    pub count: Option<u64>,
    /// The length of its vector.
    pub length: Option<f64>,
    /// The mean cosine of its nearest neighbours. A vector of zeros has none.
    pub density: Option<f64>,
}

impl Lexicon {
    /// The measures of each word, with the density of its `top` nearest neighbours. [`Lexicon::words`] lists them all.
    pub fn measures<S: AsRef<str> + Sync>(&self, words: &[S], top: usize) -> Result<Vec<Answer<Measures>>> {
        let header = &self.level.header;
        let band = (BAND_VALUES / header.settings.dim.get()).max(1);
        // Searching for all words at once costs as much as searching for half of them one by one.
        let mut of_all = Vec::new();
        if 2 * words.len() > self.words().count() {
            of_all = self.search(&self.table, |rows| rows.nearest_of_all(top, band))?;
        }
        // A word's measures, and its probe if its neighbours are still to be found.
        let measure = |terms: &[Term]| {
            let term = &terms[0];
            let row = Some(term.ids[0]).filter(|id| term.ids.len() == 1 && id.index() < header.vocabulary.len());
            let measures = Measures {
                count: row.filter(|_| header.settings.counted).map(|id| header.vocabulary.count(id)),
                length: row.map(|_| vector::norm(&term.vector)),
                density: row.and_then(|id| density(of_all.get(id.index())?)),
            };
            (measures, measures.density.is_none().then(|| term.probe()))
        };
        let mut answers = Vec::new();
        for words in words.chunks(band) {
            let mut measured = self.with_terms(words.iter().map(slice::from_ref), measure)?;
            let probes: Vec<_> = measured.iter_mut().flatten().filter_map(|(_, probe)| probe.take()).collect();
            let found = self.search(&self.table, |rows| rows.nearest(&probes, top))?;
            let waiting = measured.iter_mut().flatten().filter(|(measures, _)| measures.density.is_none());
            for ((measures, _), neighbours) in waiting.zip(found) {
                measures.density = density(&neighbours);
            }
            answers.extend(measured.into_iter().map(|answer| answer.map(|(measures, _)| measures)));
        }
        Ok(answers)
    }
}

fn density(neighbours: &[Neighbour]) -> Option<f64> {
    let sum: f64 = neighbours.iter().map(|neighbour| neighbour.cosine).sum();
    (!neighbours.is_empty()).then(|| sum / neighbours.len() as f64)
}
