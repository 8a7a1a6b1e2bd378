//! Tables with a vector in each row, and their products.

use std::fmt;

use rayon::prelude::*;

use super::simd::vectorized;
use super::{Buffer, vector};
use crate::interrupt;

/// Rows of equal length, one after another in memory.
pub struct Matrix {
    values: Buffer<f32>,
    width: usize,
}

impl Matrix {
    /// A table of zeros.
    pub fn zeros(rows: usize, width: usize) -> Self {
        assert!(width > 0, "a row holds at least one value");
        Self { values: Buffer::zeros(rows * width), width }
    }

    /// A table whose rows `fill` writes, in parallel. It gets the row's number and its zeroed values.
    pub fn from_fn(rows: usize, width: usize, fill: impl Fn(usize, &mut [f32]) + Sync) -> Self {
        let mut matrix = Self::zeros(rows, width);
        matrix.update_rows(fill);
        matrix
    }

    /// Lets `change` rewrite each row, in parallel. It gets the row's number and its values.
    pub fn update_rows(&mut self, change: impl Fn(usize, &mut [f32]) + Sync) {
        self.par_rows_mut().enumerate().for_each(|(index, row)| change(index, row));
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.values.len() / self.width
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The number of values in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// One row.
    #[inline]
    pub fn row(&self, index: usize) -> &[f32] {
        &self.values[index * self.width..][..self.width]
    }

    /// One row, to change.
    pub fn row_mut(&mut self, index: usize) -> &mut [f32] {
        &mut self.values[index * self.width..][..self.width]
    }

    /// The rows in order.
    pub fn rows(&self) -> std::slice::ChunksExact<'_, f32> {
        self.values.chunks_exact(self.width)
    }

    /// The rows, for parallel work.
    pub fn par_rows(&self) -> rayon::slice::ChunksExact<'_, f32> {
        self.values.par_chunks_exact(self.width)
    }

    /// The rows, to change in parallel.
    pub fn par_rows_mut(&mut self) -> rayon::slice::ChunksExactMut<'_, f32> {
        self.values.par_chunks_exact_mut(self.width)
    }

    /// All values, row after row.
    #[inline]
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// All values, to change.
    pub fn values_mut(&mut self) -> &mut [f32] {
        &mut self.values
    }

    /// Scales each row to length one. A row of zeros stays as it is.
    pub fn normalize_rows(&mut self) {
        self.par_rows_mut().for_each(|row| {
            vector::normalize(row);
        });
    }

    /// The mean of the rows, each with its weight. It is zero if all weights are.
    pub fn mean(&self, weights: &[f64]) -> Vec<f32> {
        let mut sums = vec![0.0; self.width];
        vectorized(
            #[inline(always)]
            || {
                for (row, weight) in self.rows().zip(weights).filter(|&(_, &weight)| weight > 0.0) {
                    for (sum, &value) in sums.iter_mut().zip(row) {
                        *sum += weight * f64::from(value);
                    }
                }
            },
        );
        let total: f64 = weights.iter().sum();
        sums.iter().map(|sum| if total > 0.0 { (sum / total) as f32 } else { 0.0 }).collect()
    }

    /// The first row that holds an infinity or a NaN.
    pub fn first_not_finite(&self) -> Option<usize> {
        self.par_rows().position_first(|row| !vector::is_finite(row))
    }
}

impl Clone for Matrix {
    fn clone(&self) -> Self {
        Self::from_fn(self.len(), self.width, |index, row| row.copy_from_slice(self.row(index)))
    }
}

impl fmt::Debug for Matrix {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Matrix({} × {})", self.len(), self.width)
    }
}

/// `out[i][j] = a[i] · b[j]` for rows of `width` values, on the calling thread.
///
/// The last bits depend on the processor, so neither training nor `combine` uses it.
pub fn dot_rows(a: &[f32], b: &[f32], width: usize, out: &mut [f32]) {
    interrupt::check();
    let m = a.len() / width;
    let n = b.len() / width;
    assert_eq!(out.len(), m * n);
    let stride = width as isize;
    let out = out.as_mut_ptr();
    let a = a.as_ptr();
    let b = b.as_ptr();
    let serial = gemm::Parallelism::None;
    // SAFETY: with these strides `a` is m × width, `b` is width × n and `out` is m × n, all within their slices.
    unsafe {
        gemm::gemm(
            m, n, width, out, 1, n as isize, false, a, 1, stride, b, stride, 1, 0.0, 1.0, false, false, false, serial,
        );
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn products_pair_each_row_with_each() {
        let mut out = [f32::NAN; 6];
        super::dot_rows(&[1.0, 2.0, 3.0, 4.0], &[1.0, 0.0, 0.0, 1.0, 1.0, 1.0], 2, &mut out);
        assert_eq!(out, [1.0, 2.0, 3.0, 3.0, 4.0, 7.0]);
    }
}
