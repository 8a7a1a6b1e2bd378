//! Binding and unbinding of single vectors, for queries.

use super::fftw::Transform;
use crate::algebra::Permutation;
use ::fftw::types::c32;

/// Binds one vector at a time. Training uses an [`Engine`](super::Engine), which is far faster in bulk.
pub struct Convolver {
    before: Permutation,
    after: Permutation,
    transform: Transform,
}

impl Convolver {
    /// A convolver for `P_before`.
    pub fn new(before: &Permutation) -> Self {
        Self { before: before.clone(), after: before.inverse(), transform: Transform::new(before.indices().len()) }
    }

    /// `(P_before left) * right`.
    pub fn bind(&mut self, left: &[f32], right: &[f32]) -> Vec<f32> {
        self.multiply(&permuted(&self.before, left), right, |left, right| left * right)
    }

    /// What `trace` holds bound to the right of `left`: an estimate of `right` in `(P_before left) * right`.
    pub fn unbind_right(&mut self, trace: &[f32], left: &[f32]) -> Vec<f32> {
        self.multiply(trace, &permuted(&self.before, left), |trace, left| trace * left.conj())
    }

    /// What `trace` holds bound to the left of `right`: an estimate of `left` in `(P_before left) * right`.
    pub fn unbind_left(&mut self, trace: &[f32], right: &[f32]) -> Vec<f32> {
        let moved = self.multiply(trace, right, |trace, right| trace * right.conj());
        permuted(&self.after, &moved)
    }

    fn multiply(&mut self, a: &[f32], b: &[f32], product: impl Fn(c32, c32) -> c32) -> Vec<f32> {
        let mut spectrum = |vector: &[f32]| {
            self.transform.signal().iter_mut().zip(vector).for_each(|(out, &value)| *out = value.into());
            self.transform.forward();
            self.transform.spectrum().to_vec()
        };
        let (a, b) = (spectrum(a), spectrum(b));
        let scale = 1.0 / a.len() as f32;
        self.transform.spectrum().iter_mut().zip(a.iter().zip(&b)).for_each(|(out, (&a, &b))| *out = product(a, b));
        self.transform.inverse();
        self.transform.signal().iter().map(|value| value.re * scale).collect()
    }
}

fn permuted(permutation: &Permutation, vector: &[f32]) -> Vec<f32> {
    let mut out = vec![0.0; vector.len()];
    permutation.apply(vector, &mut out);
    out
}
