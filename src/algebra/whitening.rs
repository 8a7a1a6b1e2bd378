//! Removing the mean of a table's rows, and evening out the variance of their directions.
//!
//! A matrix library rounds differently on different processors. So its factors lie on grids so coarse that every
//! product and sum is exact in doubles, and the result has the same bits everywhere.

use nalgebra::DMatrix;
use rayon::prelude::*;

use super::simd::vectorized;
use super::{Buffer, Matrix};

/// Grid steps to the unit for the rows, whose length is at most 2.
const ROW_STEPS: f64 = (1u64 << 18) as f64;

/// Grid steps to the unit for the transform, whose rows are no longer than 1. A product is then below 2^51.
const TRANSFORM_STEPS: f64 = (1u64 << 31) as f64;

/// The rows in one product. Their covariance is below 2^50.
const BLOCK: usize = 2048;

/// A direction with less than this share of the largest variance holds only rounding errors.
const EMPTY: f64 = 1e-9;

/// Subtracts from every row the mean of the rows that `count`.
pub fn centre(table: &mut Matrix, count: &[bool]) {
    let mut mean = vec![0.0; table.width()];
    for (row, _) in table.rows().zip(count).filter(|&(_, &counts)| counts) {
        mean.iter_mut().zip(row).for_each(|(sum, &value)| *sum += f64::from(value));
    }
    let rows = count.iter().filter(|&&counts| counts).count().max(1) as f64;
    table.update_rows(|_, row| {
        row.iter_mut().zip(&mean).for_each(|(value, sum)| *value = (f64::from(*value) - sum / rows) as f32);
    });
}

/// Multiplies rows by their covariance to the power `−power`, scaled so that the strongest direction is unchanged.
///
/// The rows are centred, and no longer than 2. Only those that `count` make up the covariance.
pub fn whiten(table: &mut Matrix, count: &[bool], power: f64) {
    let dim = table.width();
    let on_grid = |rows: &[f32], steps: &mut [f64]| {
        steps.par_chunks_mut(dim).zip(rows.par_chunks(dim)).for_each(|(steps, row)| {
            vectorized(
                #[inline(always)]
                || {
                    steps
                        .iter_mut()
                        .zip(row)
                        .for_each(|(out, &value)| *out = (f64::from(value) * ROW_STEPS).round_ties_even())
                },
            );
        });
    };
    let [mut steps, mut result] = [BLOCK, BLOCK.max(dim)].map(|rows| Buffer::<f64>::zeros(rows * dim));
    let mut covariance = vec![0.0; dim * dim];
    for (rows, count) in table.values().chunks(BLOCK * dim).zip(count.chunks(BLOCK)) {
        let steps = &mut steps[..rows.len()];
        on_grid(rows, steps);
        steps.chunks_mut(dim).zip(count).filter(|&(_, &counts)| !counts).for_each(|(row, _)| row.fill(0.0));
        product(steps, Layout::Columns, steps, dim, &mut result[..dim * dim]);
        covariance.iter_mut().zip(&*result).for_each(|(sum, part)| *sum += part);
    }
    let Some((transform, scale)) = transform(covariance, dim, power) else { return };
    for rows in table.values_mut().chunks_mut(BLOCK * dim) {
        let (steps, whitened) = (&mut steps[..rows.len()], &mut result[..rows.len()]);
        on_grid(rows, steps);
        product(steps, Layout::Rows, &transform, dim, whitened);
        rows.iter_mut().zip(whitened).for_each(|(value, whitened)| *value = (*whitened * (scale / ROW_STEPS)) as f32);
    }
}

/// The power of a covariance, on its grid, and what one step of that stands for. `None` if the rows are all zero.
fn transform(covariance: Vec<f64>, dim: usize, power: f64) -> Option<(Vec<f64>, f64)> {
    // Half of the bits for each factor of `V g Vᵀ = (V √g)(V √g)ᵀ`.
    const FACTOR_STEPS: f64 = (1u64 << 26) as f64;
    let eigen = DMatrix::from_vec(dim, dim, covariance).symmetric_eigen();
    let largest = Some(eigen.eigenvalues.max()).filter(|&largest| largest > 0.0)?;
    let gain = |&variance: &f64| if variance > EMPTY * largest { libm::pow(largest / variance, power) } else { 0.0 };
    let gains: Vec<f64> = eigen.eigenvalues.iter().map(gain).collect();
    let most = gains.iter().copied().fold(1.0, f64::max);
    let directions = eigen.eigenvectors.as_slice().chunks(dim).zip(gains).flat_map(|(direction, gain)| {
        direction.iter().map(move |value| (value * (gain / most).sqrt() * FACTOR_STEPS).round_ties_even())
    });
    let directions: Vec<f64> = directions.collect();
    let mut transform = vec![0.0; dim * dim];
    product(&directions, Layout::Columns, &directions, dim, &mut transform);
    let coarser = TRANSFORM_STEPS / (FACTOR_STEPS * FACTOR_STEPS);
    transform.iter_mut().for_each(|value| *value = (*value * coarser).round_ties_even());
    Some((transform, most / TRANSFORM_STEPS))
}

/// Whether a table of rows is taken as it is, or transposed.
enum Layout {
    Rows,
    Columns,
}

/// Writes `a b` or `aᵀ b`, for tables whose rows have `dim` values, on all threads.
fn product(a: &[f64], layout: Layout, b: &[f64], dim: usize, out: &mut [f64]) {
    let (stride, inner) = (dim as isize, b.len() / dim);
    let (rows, across, down) = match layout {
        Layout::Rows => (a.len() / dim, 1, stride),
        Layout::Columns => (dim, stride, 1),
    };
    assert_eq!((a.len(), out.len()), (rows * inner, rows * dim));
    // SAFETY: with these strides `a` is rows × inner, `b` is inner × dim and `out` is rows × dim.
    unsafe {
        let (out, a, b, threads) = (out.as_mut_ptr(), a.as_ptr(), b.as_ptr(), gemm::Parallelism::Rayon(0));
        gemm::gemm(
            rows, dim, inner, out, 1, stride, false, a, across, down, b, 1, stride, 0.0, 1.0, false, false, false,
            threads,
        );
    }
}
