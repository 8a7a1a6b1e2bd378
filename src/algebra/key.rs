//! Dense ±1 keys, for binding by multiplication (Karlgren, section 3).
//!
//! The product of two sparse vectors is nearly always zero, so one factor is a key. Every value of a key squares to
//! one: multiplying by it again undoes the binding.

use super::{Dim, random};

/// A vector of +1 and −1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Key(Vec<i8>);

impl Key {
    /// The key that follows from `seed` and `name`.
    pub fn new(seed: u64, name: &str, dim: Dim) -> Self {
        let mut stream = random::stream(seed, "key", name);
        Self((0..dim.get()).map(|_| [1, -1][random::below(&mut stream, 2)]).collect())
    }

    /// The values.
    pub fn signs(&self) -> &[i8] {
        &self.0
    }

    /// Multiplies `v` by the key, coordinate by coordinate.
    pub fn multiply(&self, v: &mut [f32]) {
        assert_eq!(v.len(), self.0.len());
        for (value, &sign) in v.iter_mut().zip(&self.0) {
            *value *= f32::from(sign);
        }
    }
}
