//! The order information that a word would gain in a given place: the question to which that word is the answer.

use rayon::prelude::*;

use super::Ngrams;
use crate::algebra::{Basis, Matrix, vector};
use crate::corpus::WordId;
use crate::engine::{Choice, Engine, Plan, Spectra};
use crate::{Result, interrupt};

/// The blanks that a thread takes at a time.
const SHARE: usize = 8 * Engine::GROUP;

/// A place among words.
#[derive(Clone, Copy, Debug)]
pub struct Blank<'a> {
    /// The words. The one in the place itself is not used.
    pub words: &'a [WordId],
    /// The place.
    pub at: usize,
}

impl Blank<'_> {
    /// Blanks of one shape follow one plan.
    fn shape(&self) -> (usize, usize) {
        (self.words.len(), self.at)
    }
}

/// Encodes blanks among a set of words.
pub struct BlankEncoder {
    engine: Engine,
    spectra: Spectra,
}

impl BlankEncoder {
    /// The words are the rows of `environment`.
    pub fn new(basis: &Basis, environment: &Matrix) -> Result<Self> {
        let engine = Engine::new(Choice::Auto, basis)?;
        Ok(Self { spectra: engine.spectra(environment), engine })
    }

    /// What `measure` makes of each blank's index and the sum of its `ngrams`.
    pub fn map<T: Send>(
        &self,
        ngrams: Ngrams,
        blanks: &[Blank],
        measure: impl Fn(usize, &[f32]) -> T + Sync,
    ) -> Vec<T> {
        self.map_plans(|len, at| (ngrams.plan(len, at..at + 1), ngrams.adds_placeholder()), blanks, measure)
    }

    /// The same with any `plan` for a number of words and a place. It comes with whether its total has a `Φ` too many.
    pub(crate) fn map_plans<T: Send>(
        &self,
        plan: impl Fn(usize, usize) -> (Plan, bool) + Sync,
        blanks: &[Blank],
        measure: impl Fn(usize, &[f32]) -> T + Sync,
    ) -> Vec<T> {
        let dim = self.engine.dim();
        let width = self.engine.width();
        let mut indices: Vec<usize> = (0..blanks.len()).collect();
        indices.sort_by_key(|&index| blanks[index].shape());
        let alike = indices.chunk_by(|&a, &b| blanks[a].shape() == blanks[b].shape());
        let shares: Vec<&[usize]> = alike.flat_map(|indices| indices.chunks(SHARE)).collect();

        let workspace = || (self.engine.worker(), vec![0.0; Engine::GROUP * width], vec![0.0; Engine::GROUP * dim]);
        let measured = shares.into_par_iter().map_init(workspace, |(worker, spectra, vectors), share| {
            let (len, at) = blanks[share[0]].shape();
            let (plan, adds_placeholder) = plan(len, at);
            let mut measured = Vec::new();
            for group in share.chunks(Engine::GROUP) {
                interrupt::check();
                let sentences: Vec<_> = group.iter().map(|&index| blanks[index].words).collect();
                // A plan with no n-gram emits nothing.
                spectra.fill(0.0);
                worker.run(&plan, &self.spectra, &sentences, &mut |_, sentence: usize, total: &[f32]| {
                    let spectrum = &mut spectra[sentence * width..][..width];
                    spectrum.copy_from_slice(total);
                    if adds_placeholder {
                        vector::add(spectrum, -1.0, self.spectra.placeholder());
                    }
                });
                worker.inverse(&spectra[..group.len() * width], &mut vectors[..group.len() * dim]);
                for (&index, vector) in group.iter().zip(vectors.chunks(dim)) {
                    measured.push((index, measure(index, vector)));
                }
            }
            measured
        });
        let mut measured: Vec<(usize, T)> = measured.flatten_iter().collect();
        measured.sort_unstable_by_key(|&(index, _)| index);
        measured.into_iter().map(|(_, measure)| measure).collect()
    }
}
