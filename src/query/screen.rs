//! A fast, rough product of rows and probes, which rules out the pairs that cannot matter.
//!
//! Both sides are scaled to length one, so a product is a cosine, and its error has a known bound. On x86 they are
//! also rounded to 16-bit integers, which multiply twice as fast as floats. Elsewhere a matrix library does the work.

#[cfg(target_arch = "x86_64")]
mod integers;

use super::Probe;
use crate::algebra::{Matrix, dot_rows, simd::vectorized, vector};
use crate::interrupt;

/// The probes that meet a block at once. Their scores stay in the cache.
const TILE: usize = 128;

/// With no more probes than this, measuring every pair exactly is cheaper than screening.
const FEW: usize = 3;

/// A row's values, and their length.
pub type Row<'a> = (&'a [f32], f64);

/// Probes, ready to meet blocks of rows.
pub enum Screen {
    /// Lets every pair through.
    Open,
    /// The probes at length one.
    Floats(Matrix),
    #[cfg(target_arch = "x86_64")]
    Integers(integers::Probes),
}

/// The cosine that a pair needs to matter to its probe, or to its row.
pub struct Floors {
    pub probes: Vec<f32>,
    pub rows: Vec<f32>,
}

/// A thread's working space.
#[derive(Default)]
pub struct Scratch {
    /// The block's rows, in the screen's form.
    rows: Vec<u32>,
    /// For each row, its scores with a tile of probes.
    scores: Vec<f32>,
}

impl Screen {
    pub fn new(probes: &[Probe], width: usize) -> Self {
        if probes.len() <= FEW {
            return Self::Open;
        }
        #[cfg(target_arch = "x86_64")]
        if let Some(probes) = integers::Probes::new(probes, width) {
            return Self::Integers(probes);
        }
        let mut units = Matrix::from_fn(probes.len(), width, |probe, unit| unit.copy_from_slice(&probes[probe].vector));
        units.normalize_rows();
        Self::Floats(units)
    }

    /// How many values a block should have: the more probes there are to fetch for it, the more.
    pub fn block_values(&self) -> usize {
        if matches!(self, Self::Open) { 1 << 16 } else { 3 << 16 }
    }

    /// Calls `measure(probe, row)` for every pair whose cosine may reach the floor of the probe or the row, and takes
    /// its result as their new floors.
    pub fn pass(
        &self,
        rows: &[Row],
        Floors { probes: floors, rows: row_floors }: &mut Floors,
        Scratch { rows: ready, scores }: &mut Scratch,
        mut measure: impl FnMut(usize, usize) -> (f32, f32),
    ) {
        let margin = self.prepare(rows, ready);
        for (first, floors) in (0..).step_by(TILE).zip(floors.chunks_mut(TILE)) {
            interrupt::check();
            let stride = self.score(ready, first..first + floors.len(), rows.len(), scores);
            for (row, scores) in scores.chunks_exact(stride).take(rows.len()).enumerate() {
                let mut passed = passing(scores, floors, row_floors[row], margin);
                while passed != 0 {
                    let probe = passed.trailing_zeros() as usize;
                    (floors[probe], row_floors[row]) = measure(first + probe, row);
                    passed &= passed - 1;
                }
            }
        }
    }

    /// Puts `rows` in the screen's form. Returns how far a score may be from the true cosine.
    fn prepare(&self, rows: &[Row], ready: &mut Vec<u32>) -> f32 {
        match self {
            Self::Open => 1.0,
            Self::Floats(units) => {
                ready.resize(rows.len() * units.width(), 0);
                for (unit, (row, _)) in bytemuck::cast_slice_mut(ready).chunks_exact_mut(units.width()).zip(rows) {
                    unit.copy_from_slice(row);
                    vector::normalize(unit);
                }
                (units.width() + 8) as f32 * f32::EPSILON
            }
            #[cfg(target_arch = "x86_64")]
            Self::Integers(probes) => probes.prepare(rows, ready),
        }
    }

    /// Scores the prepared rows against a tile of probes. Returns the distance from one row's scores to the next's.
    fn score(&self, ready: &[u32], tile: std::ops::Range<usize>, rows: usize, scores: &mut Vec<f32>) -> usize {
        match self {
            Self::Open => scores.resize(rows * tile.len(), 0.5),
            Self::Floats(units) => {
                scores.resize(rows * tile.len(), 0.0);
                let probes = &units.values()[tile.start * units.width()..tile.end * units.width()];
                dot_rows(bytemuck::cast_slice(ready), probes, units.width(), scores);
            }
            #[cfg(target_arch = "x86_64")]
            Self::Integers(probes) => return probes.score(ready, tile, scores),
        }
        tile.len()
    }
}

/// A bit for each score that comes within `margin` of its own floor, or of `row_floor`.
fn passing(scores: &[f32], floors: &[f32], row_floor: f32, margin: f32) -> u128 {
    let passes = || scores.iter().zip(floors).map(|(score, floor)| score + margin >= floor.min(row_floor));
    vectorized(
        #[inline(always)]
        || match passes().fold(false, |any, passes| any | passes) {
            true => passes().enumerate().fold(0, |bits, (probe, passes)| bits | u128::from(passes) << probe),
            false => 0,
        },
    )
}
