//! Rearrangements of a vector's coordinates.

use super::{Dim, random};

/// The permutation `P` with `(P v)[i] = v[p[i]]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Permutation(Vec<u32>);

impl Permutation {
    /// The uniformly random permutation that follows from `seed` and `name`.
    pub fn new(seed: u64, name: &str, dim: Dim) -> Self {
        let mut stream = random::stream(seed, "permutation", name);
        let mut p: Vec<u32> = (0..dim.get() as u32).collect();
        random::shuffle(&mut stream, &mut p);
        Self(p)
    }

    /// The permutation `p`, if it holds each index once.
    pub fn from_indices(p: Vec<u32>) -> Option<Self> {
        let mut sorted = p.clone();
        sorted.sort_unstable();
        sorted.into_iter().eq(0..p.len() as u32).then_some(Self(p))
    }

    /// `p`, counted from 0.
    pub fn indices(&self) -> &[u32] {
        &self.0
    }

    /// The permutation that undoes this one. Its indices say where this one moves each coordinate to.
    pub fn inverse(&self) -> Self {
        let mut inverse = vec![0; self.0.len()];
        for (to, &from) in self.0.iter().enumerate() {
            inverse[from as usize] = to as u32;
        }
        Self(inverse)
    }

    /// `out = P v`.
    #[inline]
    pub fn apply<T: Copy>(&self, v: &[T], out: &mut [T]) {
        assert!(v.len() == self.0.len() && out.len() == v.len());
        for (out, &from) in out.iter_mut().zip(&self.0) {
            // SAFETY: every index of a permutation is below its length. The check would double the cost.
            *out = unsafe { *v.get_unchecked(from as usize) };
        }
    }
}
