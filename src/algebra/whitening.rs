//! The principal directions of a table's rows: removing the mean, evening out the variances, and keeping the strongest.
//!
//! Each row has a weight in the mean and the covariance. One of weight 0 has no say, but is changed like the others.

use rayon::prelude::*;

use super::eigen::Eigen;
use super::product::{self, PANEL, Panel, PanelRow};
use super::simd::vectorized;
use super::{Matrix, vector};

/// The rows whose covariance is summed in single precision, before it joins the total in double.
const BLOCK: usize = 512;

/// A direction with less than this share of the largest variance may hold only rounding errors, and is dropped.
const EMPTY: f64 = 1e-6;

/// Subtracts the weighted mean from every row but those of zeros: a word with no vector must not get one.
pub fn centre(table: &mut Matrix, weights: &[f64]) {
    let mean = table.mean(weights);
    table.update_rows(|_, row| {
        if row.iter().any(|&value| value != 0.0) {
            vector::add(row, -1.0, &mean);
        }
    });
}

/// Multiplies centred rows by their covariance to the power `−power`, scaled so that the strongest direction is
/// unchanged.
pub fn whiten(table: &mut Matrix, weights: &[f64], power: f64) {
    let dim = table.width();
    // `V g Vᵀ` is `(V √g)(V √g)ᵀ`.
    let half = directions(table, weights, dim, power / 2.0);
    let rows_as_columns = |first: usize| {
        let mut panel = vec![PanelRow::default(); dim];
        for (direction, out) in panel.iter_mut().enumerate() {
            for (value, row) in out.0.iter_mut().zip(&half[direction / PANEL][first..]) {
                *value = row.0[direction % PANEL];
            }
        }
        panel
    };
    let half: Vec<Panel> = (0..dim).into_par_iter().step_by(PANEL).map(rows_as_columns).collect();
    let columns =
        |right: &Panel| half.iter().flat_map(|left| product::tile(left, right)).take(dim).map(PanelRow).collect();
    let transform: Vec<Panel> = half.par_iter().map(columns).collect();
    table.values_mut().par_chunks_mut(PANEL * dim).for_each(|rows| {
        product::multiply(&product::transposed(rows, dim), &transform, rows, dim);
    });
}

/// The coordinates of centred rows along their `count` strongest directions, each scaled as [`whiten`] would.
pub fn reduce(table: &Matrix, weights: &[f64], count: usize, power: f64) -> Matrix {
    let dim = table.width();
    let directions = directions(table, weights, count, power);
    let mut reduced = Matrix::zeros(table.len(), count);
    let outs = reduced.values_mut().par_chunks_mut(PANEL * count);
    table.values().par_chunks(PANEL * dim).zip(outs).for_each(|(rows, out)| {
        product::multiply(&product::transposed(rows, dim), &directions, out, count);
    });
    reduced
}

/// The `count` strongest directions as columns, each of the length `(largest variance / its variance) ^ power`.
fn directions(table: &Matrix, weights: &[f64], count: usize, power: f64) -> Vec<Panel> {
    let eigen = Eigen::new(covariance(table, weights), table.width());
    let variances = eigen.values();
    let largest = variances[0];
    let gain = |&variance: &f64| if variance > EMPTY * largest { libm::pow(largest / variance, power) } else { 0.0 };
    let gains: Vec<f64> = variances.iter().map(gain).collect();
    let mut panels = eigen.vectors(count);
    for (panel, gains) in panels.iter_mut().zip(gains.chunks(PANEL)) {
        for row in panel {
            for (value, &gain) in row.0.iter_mut().zip(gains) {
                *value *= gain as f32;
            }
        }
    }
    panels
}

/// `Σ weight × row rowᵀ`, on and below the diagonal.
fn covariance(table: &Matrix, weights: &[f64]) -> Vec<f64> {
    let dim = table.width();
    let weighted = table.rows().zip(weights).filter(|&(_, &weight)| weight > 0.0);
    let rows: Vec<(&[f32], f32)> = weighted.map(|(row, weight)| (row, weight.sqrt() as f32)).collect();
    let mut sums = vec![0.0; dim * dim];
    let mut panels = vec![Panel::new(); dim.div_ceil(PANEL)];
    for block in rows.chunks(BLOCK) {
        panels.par_iter_mut().enumerate().for_each(|(at, panel)| {
            panel.resize(block.len(), PanelRow::default());
            vectorized(
                #[inline(always)]
                || {
                    for (out, (row, scale)) in panel.iter_mut().zip(block) {
                        for (out, value) in out.0.iter_mut().zip(&row[at * PANEL..]) {
                            *out = scale * value;
                        }
                    }
                },
            );
        });
        product::add_gram(&panels, &mut sums, dim);
    }
    sums
}
