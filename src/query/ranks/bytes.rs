//! Rough cosines from bytes, which AVX-512 VNNI multiplies four times as fast as floats.
//!
//! One instruction multiplies four neighbouring values of a probe, a "quad", by those of a row in each lane, and adds
//! the products to a sum. So rows lie side by side in panels, and probes in bands:
//!
//! ```text
//! for each panel, for each band:
//!     for each quad: sums[probe][lane] += band[quad][probe] · panel[quad][lane]
//! ```

use std::arch::x86_64::{__m512i, _mm512_dpbusd_epi32, _mm512_set1_epi32, _mm512_setzero_si512};

use pulp::Arch;

use super::Rough;
use crate::algebra::{Buffer, simd};

/// The rows in a panel: three vectors.
const PANEL: usize = 48;

/// The probes in a band. With a panel's three vectors, their sums take 24 of the 32 registers.
const BAND: usize = 8;

/// The instruction takes rows without a sign, so this is added to their values.
const OFFSET: i32 = 128;

/// The margin of a cosine, in standard deviations of its error. That error is a sum of as many independent roundings
/// as there are dimensions, and passes seven deviations once in 400 billion pairs. A bound for the worst case would
/// send so many pairs to be measured exactly that nothing was gained.
const DEVIATIONS: f32 = 7.0;

/// Whether this processor has the instructions, and may use them.
pub fn are_available() -> bool {
    matches!(simd::arch(), Arch::V4(_)) && is_x86_feature_detected!("avx512vnni")
}

/// Vectors of length one, each rounded to 255 steps, in panels or in bands.
pub struct Bytes {
    quads: Buffer<u32>,
    /// The size of a step in each vector, and 0 in those that only fill the last panel or band.
    steps: Vec<f32>,
    /// The sum of each vector's rounded values, times [`OFFSET`].
    offsets: Vec<i32>,
}

/// Rounds `values` so that the largest is ±127, and adds `offset`. Returns the size of a step, and the sum of the
/// rounded values.
#[inline(always)]
fn round(values: &[f32], offset: i32, bytes: &mut [u8]) -> (f32, i32) {
    // Adding this leaves the nearest integer in the low bits.
    const SHIFT: f32 = (3 << 22) as f32;
    // Positive floats are ordered as their bits are, and integers compare in vectors.
    let largest = values.iter().map(|value| value.abs().to_bits()).max().map_or(0.0, f32::from_bits);
    let scale = 127.0 / largest;
    let mut sum = 0;
    for (byte, value) in bytes.iter_mut().zip(values) {
        let rounded = i32::from((value * scale + SHIFT).to_bits() as i8);
        *byte = (rounded + offset) as u8;
        sum += rounded;
    }
    (largest / 127.0, sum)
}

impl Rough for Bytes {
    fn new(vectors: &[(&[f32], f64)], are_probes: bool) -> Self {
        let (side_by_side, offset) = if are_probes { (BAND, 0) } else { (PANEL, OFFSET) };
        let len = vectors.len().next_multiple_of(side_by_side);
        let mut rounded = vec![0; vectors[0].0.len().div_ceil(4)];
        let mut all = Self { quads: Buffer::zeros(len * rounded.len()), steps: vec![0.0; len], offsets: vec![0; len] };
        for (index, &(values, norm)) in vectors.iter().enumerate() {
            let (step, sum) = simd::vectorized(
                #[inline(always)]
                || round(values, offset, bytemuck::cast_slice_mut(&mut rounded)),
            );
            all.steps[index] = step / norm as f32;
            all.offsets[index] = sum * OFFSET;
            let lane = index % side_by_side;
            let places = all.quads[(index - lane) * rounded.len() + lane..].iter_mut().step_by(side_by_side);
            for (place, &quad) in places.zip(&rounded) {
                *place = quad;
            }
        }
        all
    }

    fn cosines(&self, rows: &Self, cosines: &mut Vec<f32>) -> (usize, f32) {
        assert!(are_available());
        cosines.resize(self.steps.len() * rows.steps.len(), 0.0);
        // SAFETY: the processor has the instructions.
        unsafe { multiply(self, rows, cosines) };
        // A rounding error is uniform over one step, and meets a vector of length one.
        let variance = |steps: &[f32]| steps.iter().copied().fold(0.0, f32::max).powi(2) / 12.0;
        (rows.steps.len(), DEVIATIONS * (variance(&self.steps) + variance(&rows.steps)).sqrt())
    }
}

#[target_feature(enable = "avx512f,avx512vnni")]
fn multiply(probes: &Bytes, rows: &Bytes, cosines: &mut [f32]) {
    let stride = rows.steps.len();
    let quads = rows.quads.len() / stride;
    let panels = bytemuck::cast_slice::<_, [__m512i; 3]>(&rows.quads).chunks(quads);
    for (panel, first_row) in panels.zip((0..).step_by(PANEL)) {
        let bands = bytemuck::cast_slice::<_, [i32; BAND]>(&probes.quads).chunks(quads);
        for (band, first_probe) in bands.zip((0..).step_by(BAND)) {
            for (probe, sums) in (first_probe..).zip(products(band, panel)) {
                let cosines = &mut cosines[probe * stride + first_row..][..PANEL];
                for ((cosine, sum), step) in cosines.iter_mut().zip(sums).zip(&rows.steps[first_row..][..PANEL]) {
                    *cosine = (sum - probes.offsets[probe]) as f32 * probes.steps[probe] * step;
                }
            }
        }
    }
}

#[target_feature(enable = "avx512f,avx512vnni")]
fn products(band: &[[i32; BAND]], panel: &[[__m512i; 3]]) -> [[i32; PANEL]; BAND] {
    let mut sums = [[_mm512_setzero_si512(); 3]; BAND];
    for (probes, rows) in band.iter().zip(panel) {
        for probe in 0..BAND {
            let quad = _mm512_set1_epi32(probes[probe]);
            for vector in 0..3 {
                sums[probe][vector] = _mm512_dpbusd_epi32(sums[probe][vector], rows[vector], quad);
            }
        }
    }
    bytemuck::cast(sums)
}
