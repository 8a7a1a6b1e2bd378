//! Rough cosines from 16-bit integers, on AVX2 and AVX-512.
//!
//! One instruction multiplies two neighbouring values of a row by those of a probe in each lane, and adds the two
//! products. So a "pair" of values is the unit here, and probes lie side by side in panels two vectors wide:
//!
//! ```text
//! for each panel, for each band of rows:
//!     for each pair: sums[row][lane] += band[row][pair] · panel[pair][lane]
//! ```

use std::ops::Range;

use pulp::{Arch, Simd, cast};
use rayon::prelude::*;

use super::{Probe, Row};
use crate::algebra::simd::{self, within};
use crate::algebra::{Buffer, vector};

/// The length of a rounded vector. The product of two fits 32 bits.
const SCALE: f64 = 32_767.0;

/// Rows are padded to a multiple of this, which is a whole number of bands for each instruction set.
const ROWS: usize = 12;

/// Probes, rounded and laid out in panels.
pub struct Probes {
    panels: Buffer<u32>,
    /// The probes in a panel.
    lanes: usize,
    /// The pairs in a vector.
    pairs: usize,
}

/// Scales a row to length [`SCALE`] and rounds it.
fn round((values, norm): Row, pairs: &mut [u32]) {
    // Adding this leaves the nearest integer in the low bits.
    const SHIFT: f64 = (3u64 << 51) as f64;
    let scale = if norm > 0.0 { SCALE / norm } else { 0.0 };
    simd::vectorized(
        #[inline(always)]
        || {
            for (out, &value) in bytemuck::cast_slice_mut::<_, u16>(pairs).iter_mut().zip(values) {
                *out = (f64::from(value) * scale + SHIFT).to_bits() as u16;
            }
        },
    );
}

impl Probes {
    /// `None` if the processor lacks the instructions.
    pub fn new(probes: &[Probe], width: usize) -> Option<Self> {
        let lanes = match simd::arch() {
            Arch::V4(_) => 32,
            Arch::V3(_) => 16,
            _ => return None,
        };
        let pairs = width.div_ceil(2);
        let mut panels = Buffer::zeros(probes.len().next_multiple_of(lanes) * pairs);
        panels.par_chunks_mut(lanes * pairs).zip(probes.par_chunks(lanes)).for_each(|(panel, probes)| {
            let mut rounded = vec![0; pairs];
            for (lane, probe) in probes.iter().enumerate() {
                round((&probe.vector, vector::norm(&probe.vector)), &mut rounded);
                panel[lane..].iter_mut().step_by(lanes).zip(&rounded).for_each(|(out, &pair)| *out = pair);
            }
        });
        Some(Self { panels, lanes, pairs })
    }

    /// Rounds `rows`. Returns how far a score may be from the true cosine.
    pub fn prepare(&self, rows: &[Row], ready: &mut Vec<u32>) -> f32 {
        ready.resize(rows.len().next_multiple_of(ROWS) * self.pairs, 0);
        ready.chunks_exact_mut(self.pairs).zip(rows).for_each(|(pairs, &row)| round(row, pairs));
        // Rounding moves each value by half a step at most, and so a vector by this much.
        let moved = (0.5 * (2.0 * self.pairs as f64).sqrt() / SCALE) as f32;
        moved * (2.0 + moved) + 8.0 * f32::EPSILON
    }

    /// Scores the rounded rows against a `tile` of probes. Returns the distance from one row's scores to the next's.
    pub fn score(&self, rows: &[u32], tile: Range<usize>, scores: &mut Vec<f32>) -> usize {
        let stride = tile.len().next_multiple_of(self.lanes);
        scores.resize(rows.len() / self.pairs * stride, 0.0);
        let panels = &self.panels[tile.start * self.pairs..][..stride * self.pairs];
        match simd::arch() {
            Arch::V4(simd) => within(
                simd,
                #[inline(always)]
                || {
                    products::<_, 12>(
                        simd,
                        #[inline(always)]
                        |a, b| cast(simd.multiply_wrapping_add_adjacent_i16x32(cast(a), cast(b))),
                        rows,
                        panels,
                        self.pairs,
                        scores,
                    );
                },
            ),
            Arch::V3(simd) => within(
                simd,
                #[inline(always)]
                || {
                    products::<_, 4>(
                        simd,
                        #[inline(always)]
                        |a, b| cast(simd.multiply_wrapping_add_adjacent_i16x16(cast(a), cast(b))),
                        rows,
                        panels,
                        self.pairs,
                        scores,
                    );
                },
            ),
            _ => unreachable!("the probes were made for one of these"),
        }
        stride
    }
}

/// The sums of a band of `BAND` rows stay in registers while a panel goes by.
#[inline(always)]
fn products<S: Simd, const BAND: usize>(
    simd: S,
    multiply: impl Fn(S::u32s, S::u32s) -> S::u32s,
    rows: &[u32],
    panels: &[u32],
    pairs: usize,
    scores: &mut [f32],
) {
    let stride = panels.len() / pairs;
    for (index, panel) in bytemuck::cast_slice::<_, [S::u32s; 2]>(panels).chunks_exact(pairs).enumerate() {
        for (band, scores) in rows.chunks_exact(BAND * pairs).zip(scores.chunks_exact_mut(BAND * stride)) {
            let band: [&[u32]; BAND] = std::array::from_fn(|row| &band[row * pairs..][..pairs]);
            let mut sums = [[simd.splat_u32s(0); 2]; BAND];
            for (pair, [left, right]) in (0..pairs).zip(panel) {
                for row in 0..BAND {
                    // SAFETY: each row of the band was cut to `pairs` values.
                    let value = simd.splat_u32s(unsafe { *band[row].get_unchecked(pair) });
                    sums[row][0] = simd.add_u32s(sums[row][0], multiply(value, *left));
                    sums[row][1] = simd.add_u32s(sums[row][1], multiply(value, *right));
                }
            }
            for (sums, scores) in sums.into_iter().zip(scores.chunks_exact_mut(stride)) {
                let sums: &[i32] = bytemuck::cast_slice(&sums);
                for (score, &sum) in scores[index * sums.len()..].iter_mut().zip(sums) {
                    *score = sum as f32 * (SCALE * SCALE).recip() as f32;
                }
            }
        }
    }
}
