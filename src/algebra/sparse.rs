//! Sparse ternary index vectors, as random indexing uses them (Karlgren, section 3).

use super::key::Key;
use super::{Dim, Permutation, random};
use crate::{Error, Result, Setting};

/// The family of index vectors that a seed gives to names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct IndexSpace {
    seed: u64,
    dim: Dim,
    nonzeros: usize,
}

impl IndexSpace {
    /// Checks that `nonzeros` values can be half +1 and half −1, and leave the vector sparse.
    pub fn new(seed: u64, dim: Dim, nonzeros: usize) -> Result<Self> {
        let most = dim.get() / 2;
        if nonzeros < 2 || nonzeros > most || !nonzeros.is_multiple_of(2) {
            let rule = format!("an even number from 2 to half the dimension ({most})");
            return Err(Error::invalid(format!("{} must be {rule}, not {nonzeros}", Setting("nonzeros"))));
        }
        Ok(Self { seed, dim, nonzeros })
    }

    /// The index vector of a word or a feature.
    pub fn vector(&self, name: &str) -> IndexVector {
        let mut stream = random::stream(self.seed, "index", name);
        let mut places = Vec::with_capacity(self.nonzeros);
        while places.len() < self.nonzeros {
            let place = random::below(&mut stream, self.dim.get()) as u16;
            if !places.contains(&place) {
                places.push(place);
            }
        }
        IndexVector(places.into_iter().zip([1, -1].into_iter().cycle()).collect())
    }
}

/// The places of a vector's non-zero values, each with its sign.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IndexVector(Vec<(u16, i8)>);

impl IndexVector {
    /// Each non-zero value's place and sign.
    pub fn entries(&self) -> &[(u16, i8)] {
        &self.0
    }

    /// The places of the non-zero values, a positive one beside each negative one.
    pub fn pairs(&self) -> Vec<[u16; 2]> {
        let with_sign = |wanted: i8| self.0.iter().filter(move |&&(_, sign)| sign == wanted).map(|&(place, _)| place);
        with_sign(1).zip(with_sign(-1)).map(|(plus, minus)| [plus, minus]).collect()
    }

    /// `P v`, given the inverse of `P`, which says where each value goes.
    pub fn permuted(&self, inverse: &Permutation) -> Self {
        Self(self.0.iter().map(|&(place, sign)| (inverse.indices()[usize::from(place)] as u16, sign)).collect())
    }

    /// The product with `key`, coordinate by coordinate. The same key undoes it.
    pub fn multiplied(&self, key: &Key) -> Self {
        Self(self.0.iter().map(|&(place, sign)| (place, sign * key.signs()[usize::from(place)])).collect())
    }

    /// `dense += weight × self`. The opposite weight undoes it.
    pub fn add_to(&self, weight: f32, dense: &mut [f32]) {
        for &(place, sign) in &self.0 {
            dense[usize::from(place)] += weight * f32::from(sign);
        }
    }
}
