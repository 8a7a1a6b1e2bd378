//! Matrix products with the same bits on every processor and any number of threads.
//!
//! A matrix library splits its sums to suit the processor, and so rounds differently on each. Here every value of a
//! product is one chain of fused multiply-adds, in the order of the rows. SIMD only runs many such chains side by side.

use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use super::simd::arch;
use crate::interrupt;

/// The columns in a panel.
pub const PANEL: usize = 32;

/// One row of a panel.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct PanelRow(pub [f32; PANEL]);

/// [`PANEL`] neighbouring columns of a matrix, row after row. Columns past the matrix's edge are zero.
pub type Panel = Vec<PanelRow>;

/// A square of a product.
pub type Tile = [[f32; PANEL]; PANEL];

/// `leftᵀ right`.
pub fn tile(left: &[PanelRow], right: &[PanelRow]) -> Tile {
    interrupt::check();
    assert_eq!(left.len(), right.len());
    arch().dispatch(Product { left, right })
}

/// The panel whose columns are `rows`, of which there are at most [`PANEL`], each of `width` values.
pub fn transposed(rows: &[f32], width: usize) -> Panel {
    let mut panel = vec![PanelRow::default(); width];
    // A square at a time, so that what is written stays in the cache.
    for (square, start) in panel.chunks_mut(PANEL).zip((0..).step_by(PANEL)) {
        for (column, row) in rows.chunks_exact(width).enumerate() {
            for (out, &value) in square.iter_mut().zip(&row[start..]) {
                out.0[column] = value;
            }
        }
    }
    panel
}

/// Writes `leftᵀ right` to the rows `out`, each of `width` values.
pub fn multiply(left: &[PanelRow], right: &[Panel], out: &mut [f32], width: usize) {
    for (panel, start) in right.iter().zip((0..).step_by(PANEL)) {
        let columns = PANEL.min(width - start);
        for (row, found) in out.chunks_exact_mut(width).zip(&tile(left, panel)) {
            row[start..][..columns].copy_from_slice(&found[..columns]);
        }
    }
}

/// Adds `panelsᵀ panels` to the square table `sums`, on and below the diagonal. What lies above it has no meaning.
pub fn add_gram(panels: &[Panel], sums: &mut [f64], width: usize) {
    // The lower bands are the longer, so they are handed out one at a time.
    sums.par_chunks_mut(PANEL * width).enumerate().with_max_len(1).for_each(|(band, sums)| {
        for (panel, start) in panels[..=band].iter().zip((0..).step_by(PANEL)) {
            for (row, found) in sums.chunks_exact_mut(width).zip(&tile(&panels[band], panel)) {
                for (sum, &value) in row[start..].iter_mut().zip(found) {
                    *sum += f64::from(value);
                }
            }
        }
    });
}

struct Product<'a> {
    left: &'a [PanelRow],
    right: &'a [PanelRow],
}

impl WithSimd for Product<'_> {
    type Output = Tile;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Tile {
        if S::REGISTER_COUNT >= 32 { self.in_registers::<S, 8, 2>(simd) } else { self.in_registers::<S, 4, 2>(simd) }
    }
}

impl Product<'_> {
    /// Works through the tile in parts of `ROWS` by `VECTORS`, whose sums stay in registers.
    #[inline(always)]
    fn in_registers<S: Simd, const ROWS: usize, const VECTORS: usize>(self, simd: S) -> Tile {
        let columns = VECTORS * S::F32_LANES;
        let mut tile = [[0.0; PANEL]; PANEL];
        for top in (0..PANEL).step_by(ROWS) {
            for start in (0..PANEL).step_by(columns) {
                let mut sums = [[simd.splat_f32s(0.0); VECTORS]; ROWS];
                for (left, right) in self.left.iter().zip(self.right) {
                    let factors = &left.0[top..][..ROWS];
                    let vectors = S::as_simd_f32s(&right.0[start..][..columns]).0;
                    for row in 0..ROWS {
                        let factor = simd.splat_f32s(factors[row]);
                        for vector in 0..VECTORS {
                            sums[row][vector] = simd.mul_add_f32s(factor, vectors[vector], sums[row][vector]);
                        }
                    }
                }
                for (row, sums) in tile[top..].iter_mut().zip(sums) {
                    row[start..][..columns].copy_from_slice(bytemuck::cast_slice(&sums));
                }
            }
        }
        tile
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::algebra::{random, simd};

    #[test]
    fn every_instruction_set_gives_the_bits_of_the_plain_loop() {
        let width = 37;
        let [left, right] = ["left", "right"].map(|name| {
            let mut values = vec![0.0; PANEL * width];
            random::word_vector(0, name, &mut values);
            values
        });
        let mut expected = [[0.0; PANEL]; PANEL];
        for (row, left) in expected.iter_mut().zip(left.chunks(width)) {
            for (sum, right) in row.iter_mut().zip(right.chunks(width)) {
                *sum = left.iter().zip(right).fold(0.0, |sum, (a, b)| a.mul_add(*b, sum));
            }
        }
        for (name, arch) in simd::available() {
            let found = arch.dispatch(Product { left: &transposed(&left, width), right: &transposed(&right, width) });
            assert_eq!(found, expected, "{name}");
        }
    }
}
