//! Exact sums. Each term is rounded to a fixed grid and added as an integer.
//!
//! Integer addition ignores order, so any threads, ranks and interruptions give the same bits, and a word that occurs
//! millions of times loses nothing. Beside its sums, each row adds up a bound on the size of its terms. While that
//! bound is small enough, no order of addition can have overflowed.

use std::sync::Mutex;

use crate::algebra::Buffer;
use crate::algebra::simd::vectorized;

/// Bounds are counted in units of this many grid steps.
const BOUND_UNIT: f64 = (1u64 << 20) as f64;

/// The bound at which a sum could reach 2^62. Bounds stop here, so that adding those of all ranks cannot wrap.
const FULL: i64 = 1 << 42;

/// The largest term, in grid steps, that [`Grid::round`] can take.
const LARGEST_TERM: f64 = (1u64 << 50) as f64;

/// The memory in which each thread keeps its own rows for the most frequent words.
const PRIVATE_BYTES: usize = 4 << 20;

/// The multiples of a power of two.
#[derive(Clone, Copy)]
struct Grid {
    step: f64,
    /// Adding this leaves the nearest multiple, as an integer, in the low bits of a double.
    shift: f64,
}

impl Grid {
    #[inline(always)]
    fn round(self, value: f32) -> i64 {
        (f64::from(value) + self.shift).to_bits().wrapping_sub(self.shift.to_bits()) as i64
    }
}

/// A row of sums for each word.
pub struct Sums {
    cells: Buffer<i64>,
    width: usize,
    grid: Grid,
}

impl Sums {
    /// Zeros, on a grid with `steps` to the unit, rounded up to a power of two.
    pub fn new(words: usize, width: usize, steps: usize) -> Self {
        let step = 1.0 / steps.next_power_of_two() as f64;
        let grid = Grid { step, shift: (3u64 << 51) as f64 * step };
        Self { cells: Buffer::zeros(words * Self::pitch(width)), width, grid }
    }

    /// The cells in a row: its sums, its bound, and padding to a whole cache line.
    pub fn pitch(width: usize) -> usize {
        (width + 1).next_multiple_of(8)
    }

    /// Every cell. Two tables are merged by adding these.
    pub fn cells(&self) -> &[i64] {
        &self.cells
    }

    /// Every cell, to change.
    pub fn cells_mut(&mut self) -> &mut [i64] {
        &mut self.cells
    }

    /// The first row whose sums cannot be trusted.
    pub fn first_overflow(&self) -> Option<usize> {
        self.cells.chunks_exact(Self::pitch(self.width)).position(|row| row[self.width] >= FULL)
    }

    /// Writes the sums of `word`, less exactly what adding `term` that many `times` put in.
    pub fn read(&self, word: usize, less: Option<(u64, &[f32])>, out: &mut [f32]) {
        let (row, grid) = (&self.cells[word * Self::pitch(self.width)..][..self.width], self.grid);
        let value = |sum: i64| (sum as f64 * grid.step) as f32;
        vectorized(
            #[inline(always)]
            || match less {
                None => out.iter_mut().zip(row).for_each(|(out, &sum)| *out = value(sum)),
                Some((times, term)) => out.iter_mut().zip(row).zip(term).for_each(|((out, sum), &term)| {
                    *out = value(sum.wrapping_sub(grid.round(term).wrapping_mul(times as i64)));
                }),
            },
        );
    }

    /// Opens the table to threads.
    pub fn share(&mut self) -> SharedSums<'_> {
        let rows = self.cells.chunks_exact_mut(Self::pitch(self.width));
        SharedSums {
            rows: rows.map(|row| (row.as_ptr().addr(), Mutex::new(row))).collect(),
            width: self.width,
            grid: self.grid,
        }
    }
}

/// A table that threads add to. There is one for each rank, since a node may have more threads than room for copies.
pub struct SharedSums<'a> {
    /// Each row's address, and the row.
    rows: Vec<(usize, Mutex<&'a mut [i64]>)>,
    width: usize,
    grid: Grid,
}

impl<'a> SharedSums<'a> {
    /// One thread's way into the table.
    pub fn adder(&self) -> Adder<'_, 'a> {
        let pitch = Sums::pitch(self.width);
        let frequent = self.rows.len().min(PRIVATE_BYTES / (pitch * size_of::<i64>()));
        Adder { shared: self, private: Buffer::zeros(frequent * pitch), pitch }
    }

    fn lock(&self, word: usize) -> impl std::ops::DerefMut<Target = &'a mut [i64]> {
        self.rows[word].1.lock().expect("no thread panics while adding")
    }
}

/// Adds terms for one thread. The frequent words, whose locks threads would queue for, are summed privately, and
/// reach the table when this is dropped.
pub struct Adder<'s, 'a> {
    shared: &'s SharedSums<'a>,
    private: Buffer<i64>,
    pitch: usize,
}

impl Adder<'_, '_> {
    /// Lets `add` add grid steps to the sums of `word`. It returns the most that it can have added to any one of them.
    #[inline(always)]
    pub fn add_steps(&mut self, word: usize, add: impl FnOnce(&mut [i64]) -> f64) {
        let width = self.shared.width;
        let mut shared;
        let row = match self.private.get_mut(word * self.pitch..(word + 1) * self.pitch) {
            Some(row) => row,
            None => {
                shared = self.shared.lock(word);
                &mut **shared
            }
        };
        let most = add(&mut row[..width]);
        // A NaN fails this comparison too.
        let bound = if most < LARGEST_TERM { (most / BOUND_UNIT) as i64 + 1 } else { FULL };
        row[width] = FULL.min(row[width] + bound);
    }

    /// Rounds `term` to the grid, and adds it to the sums of `word`.
    pub fn add(&mut self, word: usize, term: &[f32]) {
        let grid = self.shared.grid;
        self.add_steps(word, |row| {
            vectorized(
                #[inline(always)]
                || {
                    // Compared as integers, infinities and NaNs are the largest magnitudes.
                    let mut largest = 0;
                    for (sum, &value) in row.iter_mut().zip(term) {
                        *sum = sum.wrapping_add(grid.round(value));
                        largest = value.abs().to_bits().max(largest);
                    }
                    f64::from(f32::from_bits(largest)) / grid.step
                },
            )
        });
    }

    /// Where the sums of `word` are, for prefetching.
    pub fn destination(&self, word: usize) -> *const [u8] {
        let private = self.private.get(word * self.pitch).map(|cell| std::ptr::from_ref(cell).addr());
        let address = private.unwrap_or_else(|| self.shared.rows[word].0);
        std::ptr::slice_from_raw_parts(std::ptr::without_provenance(address), self.pitch * size_of::<i64>())
    }
}

impl Drop for Adder<'_, '_> {
    fn drop(&mut self) {
        let width = self.shared.width;
        for (word, private) in self.private.chunks_exact(self.pitch).enumerate().filter(|(_, row)| row[width] > 0) {
            let mut row = self.shared.lock(word);
            row.iter_mut().zip(private).for_each(|(sum, term)| *sum = sum.wrapping_add(*term));
            row[width] = FULL.min(row[width]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sum(word: usize, terms: impl Iterator<Item = f32>) -> (Option<usize>, f32) {
        let mut sums = Sums::new(100_000, 1, 1 << 24);
        let shared = sums.share();
        let mut adder = shared.adder();
        terms.for_each(|term| adder.add(word, &[term]));
        drop(adder);
        let mut total = [0.0];
        sums.read(word, None, &mut total);
        (sums.first_overflow(), total[0])
    }

    #[test]
    fn small_terms_survive_beside_large_ones_in_private_and_shared_rows() {
        for word in [0, 99_999] {
            let terms = [3e7].into_iter().chain(std::iter::repeat_n(-0.25, 1000)).chain([-3e7]);
            assert_eq!(sum(word, terms), (None, -250.0));
        }
    }

    #[test]
    fn overflow_is_detected() {
        assert_eq!(sum(7, std::iter::repeat_n(6e7, 10_000)).0, Some(7));
        for term in [1e9, f32::NAN, f32::NEG_INFINITY] {
            assert_eq!(sum(99_999, [term].into_iter()).0, Some(99_999));
        }
    }
}
