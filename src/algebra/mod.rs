//! Vectors: seeded random ones, permutations, similarity, and the choice of SIMD instructions.

mod buffer;
mod eigen;
pub mod key;
mod matrix;
mod permutation;
mod product;
pub mod random;
pub mod simd;
pub mod sparse;
pub mod spelling;
pub mod vector;
pub(crate) mod whitening;

use serde::{Deserialize, Serialize};

pub use buffer::Buffer;
pub use matrix::{Matrix, dot_rows};
pub use permutation::Permutation;

use crate::{Error, Result};

/// The number of values in a vector, known to be in range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "usize")]
pub struct Dim(usize);

impl Dim {
    /// The largest dimension.
    pub const MAX: usize = 65_536;

    /// Checks `dim`. A vector of mean zero and length one needs two values.
    pub fn new(dim: usize) -> Result<Self> {
        match dim {
            2..=Self::MAX => Ok(Self(dim)),
            _ => Err(Error::invalid(format!("the dimension must be from 2 to {}, not {dim}", Self::MAX))),
        }
    }

    /// The number of values.
    pub fn get(self) -> usize {
        self.0
    }
}

impl TryFrom<usize> for Dim {
    type Error = Error;

    fn try_from(dim: usize) -> Result<Self> {
        Self::new(dim)
    }
}

/// What all levels of a run share: `Φ`, `P_before` and `P_group`, all of one dimension.
#[derive(Clone, Debug, PartialEq)]
pub struct Basis {
    placeholder: Vec<f32>,
    before: Permutation,
    group: Permutation,
}

impl Basis {
    /// The basis that follows from `seed`.
    pub fn new(seed: u64, dim: Dim) -> Self {
        let mut placeholder = vec![0.0; dim.get()];
        random::gaussian(random::stream(seed, "placeholder", ""), &mut placeholder);
        Self { placeholder, before: Permutation::new(seed, "before", dim), group: Permutation::new(seed, "group", dim) }
    }

    /// A basis from its parts, which must have one dimension. The engines rely on that for their bounds.
    pub fn from_parts(placeholder: Vec<f32>, before: Permutation, group: Permutation) -> Result<Self> {
        let dim = Dim::new(placeholder.len())?.get();
        for permutation in [&before, &group] {
            let len = permutation.indices().len();
            if len != dim {
                return Err(Error::invalid(format!("the placeholder has {dim} values, but a permutation has {len}")));
            }
        }
        if !vector::is_finite(&placeholder) {
            return Err(Error::invalid("the placeholder holds a value that is not finite"));
        }
        Ok(Self { placeholder, before, group })
    }

    /// `Φ`, which stands for the target word in an n-gram.
    pub fn placeholder(&self) -> &[f32] {
        &self.placeholder
    }

    /// `P_before`, which marks the left side of a convolution.
    pub fn before(&self) -> &Permutation {
        &self.before
    }

    /// `P_group`, which keeps one level's information apart from the next one's.
    pub fn group(&self) -> &Permutation {
        &self.group
    }

    /// `P_group Φ`, which stands before and after each sentence in a level with boundaries. It is the same at every
    /// level, and learns nothing, so it needs no row among the words.
    pub fn boundary(&self) -> Vec<f32> {
        let mut boundary = vec![0.0; self.placeholder.len()];
        self.group.apply(&self.placeholder, &mut boundary);
        boundary
    }

    /// The rule that links levels (Kelly et al., equation 2): `e = P_group(unit(centred(m)))`.
    ///
    /// Returns false, and leaves `environment` alone, if `memory` is constant and so has no direction.
    pub fn environment(&self, memory: &[f32], environment: &mut [f32]) -> bool {
        let mut unit = memory.to_vec();
        let varies = vector::standardize(&mut unit);
        if varies {
            self.group.apply(&unit, environment);
        }
        varies
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_basis_needs_finite_parts_of_one_dimension() {
        let identity = |len: u32| Permutation::from_indices((0..len).collect()).unwrap();
        assert!(Basis::from_parts(vec![0.5; 4], identity(4), identity(4)).is_ok());
        assert!(Basis::from_parts(vec![0.5; 4], identity(3), identity(4)).is_err());
        assert!(Basis::from_parts(vec![0.5; 4], identity(4), identity(5)).is_err());
        assert!(Basis::from_parts(vec![f32::NAN; 4], identity(4), identity(4)).is_err());
    }
}
