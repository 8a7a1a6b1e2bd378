//! A fast, rough product of rows and probes, which rules out the pairs that cannot matter.

use super::Probe;
use crate::algebra::{Matrix, dot_rows, vector};

/// The probes that meet a block at once.
const TILE: usize = 1024;

/// Probes, ready to meet blocks of rows.
pub struct Screen {
    units: Matrix,
}

/// A thread's working space.
#[derive(Default)]
pub struct Scratch {
    units: Vec<f32>,
    scores: Vec<f32>,
}

impl Screen {
    pub fn new(probes: &[Probe], width: usize) -> Self {
        let mut units = Matrix::from_fn(probes.len(), width, |probe, unit| unit.copy_from_slice(&probes[probe].vector));
        units.normalize_rows();
        Self { units }
    }

    /// How many rows a block should have.
    pub fn block_rows(&self) -> usize {
        ((1 << 18) / self.units.width()).max(1)
    }

    /// Calls `measure(probe, row)` for every pair whose cosine may reach the probe's floor, and takes its result as
    /// the new floor. Each row comes with its length.
    pub fn pass(
        &self,
        rows: &[(&[f32], f64)],
        floors: &mut [f32],
        Scratch { units, scores }: &mut Scratch,
        mut measure: impl FnMut(usize, usize) -> f32,
    ) {
        let width = self.units.width();
        let margin = (width + 8) as f32 * f32::EPSILON;
        units.clear();
        rows.iter().for_each(|(row, _)| units.extend_from_slice(row));
        units.chunks_exact_mut(width).for_each(|row| _ = vector::normalize(row));
        for (tile, probes) in self.units.values().chunks(TILE * width).enumerate().filter(|_| !rows.is_empty()) {
            scores.resize(probes.len() / width * rows.len(), 0.0);
            dot_rows(probes, units, width, scores);
            for (probe, scores) in (tile * TILE..).zip(scores.chunks_exact(rows.len())) {
                for (row, score) in scores.iter().enumerate() {
                    if score + margin >= floors[probe] {
                        floors[probe] = measure(probe, row);
                    }
                }
            }
        }
    }
}
