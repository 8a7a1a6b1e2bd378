//! One word's sums, in either of two forms that stand for the same integers.
//!
//! Training waits on main memory for these rows, and a term seldom needs more than 32 bits. So while threads add to a
//! row, it is *split*: each sum is `high × 2^30 + low`, the highs fill the first half of its memory, and the lows the
//! second. A term touches only the lows. Now and then, before they can overflow, they carry into the highs.
//!
//! ```text
//! joined   | sum 0 | sum 1 | sum 2 | sum 3 | bound | 0    |
//! split    | 4 highs       | 4 lows        | bound | room |
//! ```

use std::ops::Range;

use crate::algebra::simd::vectorized;

/// Bounds are counted in units of this many grid steps.
const BOUND_UNIT: f64 = (1u64 << 20) as f64;

/// The bound at which a sum could outgrow its high part. Bounds stop here, so that adding those of all ranks cannot wrap.
pub const FULL: i64 = (1 << 41) - (1 << 11);

/// The largest term, in grid steps, that can be rounded by way of a double.
const LARGEST_TERM: f64 = (1u64 << 50) as f64;

/// A high counts in units of `2^LOW_BITS`.
const LOW_BITS: u32 = 30;

/// After a carry, no low is larger than this.
const HALF: i64 = 1 << (LOW_BITS - 1);

/// How much may be added to a low between two carries.
const ROOM: i64 = i32::MAX as i64 - HALF;

/// The bytes of a split row that a term touches.
pub fn bytes_in_use(width: usize) -> Range<usize> {
    width * size_of::<i32>()..(width + 2) * size_of::<i64>()
}

/// The high and the low of `sum`.
#[inline(always)]
fn parts(sum: i64) -> (i32, i32) {
    let high = sum.wrapping_add(HALF) >> LOW_BITS;
    (high as i32, sum.wrapping_sub(high << LOW_BITS) as i32)
}

#[inline(always)]
fn highs_and_lows(sums: &mut [i64]) -> (&mut [i32], &mut [i32]) {
    let width = sums.len();
    bytemuck::cast_slice_mut(sums).split_at_mut(width)
}

/// A view of a row's cells.
pub struct Row<'a> {
    sums: &'a mut [i64],
    bound: &'a mut i64,
    /// How much may still be added to any low. It is 0 if, and only if, the row is joined.
    room: &'a mut i64,
    scratch: &'a mut Vec<i64>,
}

impl<'a> Row<'a> {
    #[inline(always)]
    pub fn new(cells: &'a mut [i64], width: usize, scratch: &'a mut Vec<i64>) -> Self {
        let (sums, [bound, room, ..]) = cells.split_at_mut(width) else { panic!("a row has two cells after its sums") };
        Self { sums, bound, room, scratch }
    }

    /// Notes that up to `most` steps were added to any one sum.
    #[inline(always)]
    pub fn raise_bound(&mut self, most: f64) {
        // A NaN fails this comparison too.
        let units = if most < LARGEST_TERM { (most / BOUND_UNIT) as i64 + 1 } else { FULL };
        *self.bound = FULL.min(*self.bound + units);
    }

    /// Adds the cells of a joined row.
    pub fn merge(&mut self, cells: &[i64]) {
        for (sum, term) in self.join().iter_mut().zip(cells) {
            *sum = sum.wrapping_add(*term);
        }
        *self.bound = FULL.min(*self.bound + cells[self.sums.len()]);
    }

    /// The sums as plain integers.
    #[inline(always)]
    pub fn join(&mut self) -> &mut [i64] {
        if *self.room > 0 {
            *self.room = 0;
            self.sums.clone_into(self.scratch);
            let (highs, lows) = highs_and_lows(self.scratch);
            vectorized(
                #[inline(always)]
                || {
                    for ((sum, high), low) in self.sums.iter_mut().zip(highs).zip(lows) {
                        *sum = (i64::from(*high) << LOW_BITS) + i64::from(*low);
                    }
                },
            );
        }
        self.sums
    }

    /// The lows, each of which can take `most` more steps, or `None` if that is too many or NaN.
    #[inline(always)]
    pub fn lows_with_room_for(&mut self, most: f64) -> Option<&mut [i32]> {
        let needed = (most < (ROOM / 2) as f64).then(|| most as i64 + 1)?;
        if *self.room == 0 {
            self.split();
        } else if *self.room <= needed {
            self.make_room();
        }
        *self.room -= needed;
        Some(highs_and_lows(self.sums).1)
    }

    #[inline(always)]
    fn split(&mut self) {
        self.sums.clone_into(self.scratch);
        let (highs, lows) = highs_and_lows(self.sums);
        for ((high, low), &sum) in highs.iter_mut().zip(lows).zip(&*self.scratch) {
            (*high, *low) = parts(sum);
        }
        *self.room = ROOM;
    }

    /// Leaves at least half of [`ROOM`].
    #[inline(always)]
    fn make_room(&mut self) {
        let (highs, lows) = highs_and_lows(self.sums);
        // Terms mostly cancel, so there is often more room than was counted on, and the highs need not be fetched.
        let largest = lows.iter().fold(0, |largest, low| low.unsigned_abs().max(largest));
        *self.room = i64::from(i32::MAX) - i64::from(largest);
        if *self.room > ROOM / 2 {
            return;
        }
        for (high, low) in highs.iter_mut().zip(lows) {
            let (carried, left) = parts(i64::from(*low));
            *high = high.wrapping_add(carried);
            *low = left;
        }
        *self.room = ROOM;
    }
}
