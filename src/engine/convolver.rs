//! Binding and unbinding of given vectors: one pair at a time, or batches on an engine.

use ::fftw::types::c32;
use rayon::prelude::*;

use super::Engine;
use super::fftw::Transform;
use crate::algebra::simd::vectorized;
use crate::algebra::{Matrix, Permutation};
use crate::{Error, Result};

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

/// In each of these, both arguments are whole vectors, one after another. A single one goes with each of the others.
impl Engine {
    /// `(P_before left) * right`.
    pub fn bind(&self, left: &[f32], right: &[f32]) -> Result<Matrix> {
        self.convolve(left, Some(self.basis.before()), false, right)
    }

    /// An estimate of `right`, from a `trace` that holds `(P_before left) * right`.
    pub fn unbind_right(&self, trace: &[f32], left: &[f32]) -> Result<Matrix> {
        self.convolve(left, Some(self.basis.before()), true, trace)
    }

    /// An estimate of `left`, from a `trace` that holds `(P_before left) * right`.
    pub fn unbind_left(&self, trace: &[f32], right: &[f32]) -> Result<Matrix> {
        let after = self.basis.before().inverse();
        let mut moved = self.convolve(right, None, true, trace)?;
        moved.update_rows(|_, row| row.copy_from_slice(&permuted(&after, row)));
        Ok(moved)
    }

    /// `(permutation a) * b`, or the correlation of the two.
    fn convolve(&self, a: &[f32], permutation: Option<&Permutation>, correlate: bool, b: &[f32]) -> Result<Matrix> {
        let dim = self.dim();
        let width = self.width();
        assert!(a.len().is_multiple_of(dim) && b.len().is_multiple_of(dim));
        let count = match (a.len() / dim, b.len() / dim) {
            (1, count) | (count, 1) => count,
            (of_a, of_b) if of_a == of_b => of_a,
            (of_a, of_b) => return Err(Error::invalid(format!("{of_a} vectors cannot be paired with {of_b}"))),
        };
        // `fftw` transforms two vectors as one, so a long one would drown its partner in rounding errors.
        let group = if self.packs_real_frequencies() { Self::GROUP } else { 1 };
        let mut products = Matrix::zeros(count, dim);
        let workspace = || (self.worker(), vec![0.0; group * dim], [(); 2].map(|()| vec![0.0; group * width]));
        // A worker is costly to set up, so each does many groups.
        let groups = products.values_mut().par_chunks_mut(group * dim).enumerate().with_min_len(256 / group);
        groups.for_each_init(workspace, |(worker, vectors, spectra), (index, products)| {
            let rows = products.len() / dim;
            let vectors = &mut vectors[..rows * dim];
            let [of_a, of_b] = spectra.each_mut().map(|spectra| &mut spectra[..rows * width]);
            for (given, permutation, spectra) in [(a, permutation, &mut *of_a), (b, None, &mut *of_b)] {
                for (row, out) in (index * group..).zip(vectors.chunks_mut(dim)) {
                    let vector = &given[row * dim % given.len()..][..dim];
                    match permutation {
                        Some(permutation) => permutation.apply(vector, out),
                        None => out.copy_from_slice(vector),
                    }
                }
                worker.forward(vectors, spectra);
            }
            for (of_a, of_b) in of_a.chunks(width).zip(of_b.chunks_mut(width)) {
                self.multiply(of_a, correlate, of_b);
            }
            worker.inverse(of_b, products);
        });
        Ok(products)
    }

    /// Whether a spectrum starts with the two frequencies that are real. All its other values are complex pairs.
    fn packs_real_frequencies(&self) -> bool {
        self.width() == self.dim()
    }

    /// Multiplies the spectrum `b` by `a` or its conjugate, and scales it for the inverse transform.
    fn multiply(&self, a: &[f32], conjugate: bool, b: &mut [f32]) {
        let real = [0, 1].map(|at| a[at] * b[at] * self.scales[at]);
        let sign = if conjugate { -1.0 } else { 1.0 };
        vectorized(
            #[inline(always)]
            || {
                let factors = a.as_chunks::<2>().0.iter().zip(self.scales.as_chunks::<2>().0);
                for (b, (a, scale)) in b.as_chunks_mut::<2>().0.iter_mut().zip(factors) {
                    let product = c32::new(a[0] * scale[0], sign * a[1] * scale[1]) * c32::new(b[0], b[1]);
                    *b = [product.re, product.im];
                }
            },
        );
        if self.packs_real_frequencies() {
            b[..2].copy_from_slice(&real);
        }
    }
}
