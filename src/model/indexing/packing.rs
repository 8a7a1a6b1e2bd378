//! Several words' sums in one row of the table.
//!
//! Most words are rare, and their sums need only a few bits. So each word gets a field of as many bits as its sums can
//! need, and neighbouring words share the cells of a row. A cell is `Σ sum × 2^shift` over its fields, which is linear:
//! threads, ranks and checkpoints add such cells like any others.

use crate::algebra::Matrix;
use crate::algebra::simd::vectorized;
use crate::model::Sums;

/// The bits of a cell that are given out. The rest keep it clear of overflow.
const CELL_BITS: u32 = 62;

/// Where a word's sums are.
#[derive(Clone, Copy)]
pub struct Field {
    /// The row of the table.
    pub row: usize,
    /// How far to shift a term to the left.
    pub shift: u32,
    bits: u32,
    /// Half the range of this field and of each one below it. Added to a cell, it makes them all positive, so that
    /// none borrows from the next.
    bias: i64,
}

/// A field for each word.
pub struct Packing {
    fields: Vec<Field>,
}

impl Packing {
    /// Fields for words whose sums never exceed these `limits` in size.
    ///
    /// A word whose limit is past a whole cell gets one all the same, and the table's own check reports an overflow.
    pub fn new(limits: impl Iterator<Item = u64>) -> Self {
        let mut fields = Vec::new();
        let mut field = Field { row: 0, shift: 0, bits: 0, bias: 0 };
        for limit in limits {
            let bits = CELL_BITS.min(1 + u64::BITS - limit.leading_zeros());
            field.shift += field.bits;
            if field.shift + bits > CELL_BITS {
                field = Field { row: field.row + 1, shift: 0, bits: 0, bias: 0 };
            }
            field.bits = bits;
            field.bias += 1 << (field.shift + bits - 1);
            fields.push(field);
        }
        Self { fields }
    }

    /// The rows that the table needs.
    pub fn rows(&self) -> usize {
        self.fields.last().map_or(0, |field| field.row + 1)
    }

    pub fn field(&self, word: usize) -> Field {
        self.fields[word]
    }

    /// Each word's `width` sums, times `step`.
    pub fn unpack(&self, sums: &Sums, width: usize, step: f64) -> Matrix {
        Matrix::from_fn(self.fields.len(), width, |word, out| {
            let Field { row, shift, bits, bias } = self.fields[word];
            let cells = &sums.cells()[row * Sums::pitch(width)..];
            let half = 1 << (bits - 1);
            vectorized(
                #[inline(always)]
                || {
                    for (value, cell) in out.iter_mut().zip(cells) {
                        let sum = ((cell.wrapping_add(bias) >> shift) & (2 * half - 1)) - half;
                        *value = (sum as f64 * step) as f32;
                    }
                },
            );
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::algebra::random::{below, stream};

    #[test]
    fn sums_at_their_limits_leave_their_neighbours_alone() {
        let mut stream = stream(0, "test", "packing");
        let width = 50;
        let mut limits = vec![0, 1 << 60];
        for _ in 0..300 {
            limits.push((1 << below(&mut stream, 24)) - below(&mut stream, 2) as u64);
        }
        let packing = Packing::new(limits.iter().copied());
        assert!(packing.rows() < limits.len() / 3);
        let mut sums = Sums::new(packing.rows(), width, 1);
        let mut expected = Vec::new();
        for (word, &limit) in limits.iter().enumerate() {
            let Field { row, shift, .. } = packing.field(word);
            for cell in &mut sums.cells_mut()[row * Sums::pitch(width)..][..width] {
                let sum = limit as i64 * (below(&mut stream, 3) as i64 - 1);
                *cell += sum << shift;
                expected.push(sum as f32);
            }
        }
        assert_eq!(packing.unpack(&sums, width, 1.0).values(), expected);
    }
}
