//! The vectors of stored utterances, built from their features for other learners.

use super::codebook::Codebook;
use crate::algebra::vector;
use crate::archive::space::Lists;
use crate::utterance::Families;

/// The values of a vector that are not zero.
#[derive(Clone, Debug, Default)]
pub struct SparseRow {
    /// Their places, in rising order.
    pub places: Vec<u16>,
    /// The values.
    pub values: Vec<f32>,
}

/// The utterances of a space, seen through some of its features.
pub struct Vectors<'a> {
    codebook: &'a Codebook,
    lists: &'a Lists,
    kept: Vec<bool>,
    normalize: bool,
}

impl<'a> Vectors<'a> {
    /// The vectors of the features of `families`, scaled to length one if `normalize`.
    pub fn new(codebook: &'a Codebook, lists: &'a Lists, families: Families, normalize: bool) -> Self {
        Self { codebook, lists, kept: codebook.mask(families), normalize }
    }

    /// Leaves out the facts with this `key` too.
    pub fn hide_fact(&mut self, key: &str) {
        if let Some((_, ids)) = self.codebook.fact_keys().into_iter().find(|(own, _)| *own == key) {
            self.kept[ids].fill(false);
        }
    }

    /// The numbers of utterances and of dimensions.
    pub fn shape(&self) -> [usize; 2] {
        [self.lists.norms.len(), self.codebook.dim()]
    }

    /// One utterance's vector.
    pub fn dense(&self, row: usize) -> Vec<f32> {
        let mut v = vec![0.0; self.codebook.dim()];
        self.codebook.compose(self.lists.row(row).iter().copied().filter(|&id| self.kept[id as usize]), &mut v);
        if self.normalize {
            vector::normalize(&mut v);
        }
        v
    }

    /// The same without its zeros.
    pub fn sparse(&self, row: usize) -> SparseRow {
        let v = self.dense(row);
        let len = v.iter().filter(|&&value| value != 0.0).count();
        // Zeros fall at random, so a branch on them would be mispredicted: every place is written, and a zero's is
        // overwritten by the next.
        let mut places = vec![0; len + 1];
        let mut filled = 0;
        for (place, &value) in v.iter().enumerate() {
            places[filled] = place as u16;
            filled += usize::from(value != 0.0);
        }
        places.pop();
        SparseRow { values: places.iter().map(|&place| v[usize::from(place)]).collect(), places }
    }
}
