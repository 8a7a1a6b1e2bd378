//! A table in bytes, for one question at a time.
//!
//! A single probe does so little with each value that its time is that of reading the table. The sketch is a quarter of
//! the size. It bounds each cosine from above, and only rows whose bound could enter the list are measured exactly.

use std::ops::Range;

use rayon::prelude::*;

use super::{Lists, Neighbour, Probe};
use crate::algebra::simd::{LINE, vectorized};
use crate::algebra::{Buffer, Matrix, vector};
use crate::corpus::WordId;

/// The length of a rounded probe. Its product with a row of bytes fits 32 bits at any dimension.
const PROBE_LENGTH: f64 = 32_767.0;

/// The rows that a thread takes at a time.
const SHARE: usize = 1024;

/// How a row of length one was rounded.
#[derive(Clone, Copy, Default)]
struct Rounding {
    /// What a 1 among its bytes stands for.
    step: f32,
    /// How far rounding has moved the row.
    moved: f32,
}

/// The rows of a table at length one, each rounded to 255 steps.
pub struct Sketch {
    bytes: Buffer<i8>,
    /// The bytes in a row. It is padded to whole cache lines, so that no loop has a slow remainder.
    pitch: usize,
    roundings: Vec<Rounding>,
}

impl Sketch {
    pub fn new(table: &Matrix) -> Self {
        let pitch = table.width().next_multiple_of(LINE);
        let mut bytes = Buffer::zeros(table.len() * pitch);
        let rows = table.par_rows().zip(bytes.par_chunks_mut(pitch));
        let roundings = rows.map_init(Vec::new, |unit, (row, bytes)| round(row, unit, bytes)).collect();
        Self { bytes, pitch, roundings }
    }

    /// As [`nearest`](super::nearest), for the `table` that this is a sketch of.
    pub fn nearest(
        &self,
        table: &Matrix,
        probe: &Probe,
        top: usize,
        allowed: impl Fn(WordId) -> bool + Sync,
    ) -> Vec<Neighbour> {
        let probe_norm = vector::norm(&probe.vector);
        if probe_norm == 0.0 {
            return Vec::new();
        }
        let mut rounded = vec![0; self.pitch];
        for (rounded, &value) in rounded.iter_mut().zip(&probe.vector) {
            *rounded = (f64::from(value) / probe_norm * PROBE_LENGTH).round() as i16;
        }
        let list = Lists::new(1, top);
        (0..table.len()).into_par_iter().step_by(SHARE).for_each(|first| {
            let bounds = self.bounds(&rounded, first..table.len().min(first + SHARE));
            let mut floor = list.floor(0);
            for (id, bound) in (first as u32..).map(WordId).zip(bounds) {
                if bound < floor || !allowed(id) || probe.exclude.contains(&id) {
                    continue;
                }
                let row = table.row(id.index());
                let norm = vector::norm(row);
                if norm > 0.0 {
                    list.offer(0, Neighbour { id, cosine: vector::dot(&probe.vector, row) / (probe_norm * norm) });
                    floor = list.floor(0);
                }
            }
        });
        list.into_sorted().remove(0)
    }

    /// For each of `rows`, a number that its cosine with the probe cannot pass, from the `rounded` probe.
    fn bounds(&self, rounded: &[i16], rows: Range<usize>) -> Vec<f32> {
        let probe_moved = (0.5 * (rounded.len() as f64).sqrt() / PROBE_LENGTH) as f32;
        let bytes = self.bytes[rows.start * self.pitch..].chunks_exact(self.pitch);
        let roundings = &self.roundings[rows];
        let mut bounds = vec![0.0; roundings.len()];
        vectorized(
            #[inline(always)]
            || {
                for ((bound, bytes), &Rounding { step, moved }) in bounds.iter_mut().zip(bytes).zip(roundings) {
                    let mut product = 0;
                    for (&byte, &value) in bytes.iter().zip(rounded) {
                        product += i32::from(byte) * i32::from(value);
                    }
                    let error = moved + probe_moved * (1.0 + moved) + 16.0 * f32::EPSILON;
                    *bound = product as f32 * step / PROBE_LENGTH as f32 + error;
                }
            },
        );
        bounds
    }
}

/// Rounds `row` to `bytes`, with `unit` as working space.
fn round(row: &[f32], unit: &mut Vec<f32>, bytes: &mut [i8]) -> Rounding {
    // Adding this leaves the nearest integer in the low bits.
    const SHIFT: f32 = (3 << 22) as f32;
    row.clone_into(unit);
    if !vector::normalize(unit) {
        return Rounding::default();
    }
    let step = vectorized(
        #[inline(always)]
        || {
            // Positive floats are ordered as their bits are, and integers compare in vectors.
            let step = unit.iter().map(|value| value.abs().to_bits()).max().map_or(0.0, f32::from_bits) / 127.0;
            for (value, byte) in unit.iter_mut().zip(bytes) {
                *byte = (*value / step + SHIFT).to_bits() as i8;
                *value -= f32::from(*byte) * step;
            }
            step
        },
    );
    Rounding { step, moved: vector::norm(unit) as f32 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::algebra::random;

    #[test]
    fn a_sketch_finds_what_the_whole_table_does() {
        // A large common part puts many cosines within the error of the bytes.
        for (width, common) in [(2, 0.0), (7, 0.0), (64, 0.0), (100, 3.0), (100, 300.0)] {
            let table = Matrix::from_fn(SHARE + 300, width, |row, out| {
                random::word_vector(1, &(row % 290).to_string(), out);
                out[0] += common;
                vector::scale(out, [0.0, 1.0, 1e-20, 1e15, -3.0][row % 5]);
            });
            let sketch = Sketch::new(&table);
            for (row, top) in [(0, 3), (1, 1), (2, 10), (3, 10), (4, 400)] {
                let probe = Probe { vector: table.row(row).into(), exclude: vec![WordId(row as u32)] };
                let allowed = |id: WordId| id.0 % 7 != 3;
                let found = sketch.nearest(&table, &probe, top, allowed);
                assert_eq!(found, super::super::nearest(&table, &[probe], top, allowed)[0]);
            }
        }
    }
}
