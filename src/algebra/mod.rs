//! Vectors: seeded random ones, permutations, similarity, and the choice of SIMD instructions.

mod buffer;
pub mod key;
mod matrix;
mod permutation;
pub mod random;
pub mod simd;
pub mod sparse;
pub mod spelling;
pub mod vector;
pub mod whitening;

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

/// What all levels of a run share: `Φ`, `P_before` and `P_group`.
#[derive(Clone, Debug, PartialEq)]
pub struct Basis {
    /// `Φ`, which stands for the target word in an n-gram.
    pub placeholder: Vec<f32>,
    /// `P_before`, which marks the left side of a convolution.
    pub before: Permutation,
    /// `P_group`, which keeps one level's information apart from the next one's.
    pub group: Permutation,
}

impl Basis {
    /// The basis that follows from `seed`.
    pub fn new(seed: u64, dim: Dim) -> Self {
        let mut placeholder = vec![0.0; dim.get()];
        random::gaussian(random::stream(seed, "placeholder", ""), &mut placeholder);
        Self { placeholder, before: Permutation::new(seed, "before", dim), group: Permutation::new(seed, "group", dim) }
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
