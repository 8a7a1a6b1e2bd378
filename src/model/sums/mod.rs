//! Exact sums. Each term is rounded to a fixed grid and added as an integer.
//!
//! Integer addition ignores order, so any threads, ranks and interruptions give the same bits, and a word that occurs
//! millions of times loses nothing. Beside its sums, each row adds up a bound on the size of its terms. While that
//! bound is small enough, no order of addition can have overflowed.

mod row;

use std::ops::{DerefMut, Range};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use self::row::Row;
use crate::algebra::Buffer;
use crate::algebra::simd::vectorized;

/// The memory in which each thread keeps its own rows for the most frequent words.
const PRIVATE_BYTES: usize = 4 << 20;

/// The multiples of a power of two.
#[derive(Clone, Copy)]
struct Grid {
    step: f64,
    /// The steps to the unit.
    steps: f32,
    /// Adding this leaves the nearest multiple, as an integer, in the low bits of a double.
    shift: f64,
}

impl Grid {
    #[inline(always)]
    fn round(self, value: f32) -> i64 {
        (f64::from(value) + self.shift).to_bits().wrapping_sub(self.shift.to_bits()) as i64
    }

    /// The size of the largest value of `term`, in steps. It is NaN if any value is.
    #[inline(always)]
    fn largest(self, term: &[f32]) -> f64 {
        // Compared as integers, infinities and NaNs are the largest magnitudes.
        let mut largest = 0;
        for value in term {
            largest = value.abs().to_bits().max(largest);
        }
        f64::from(f32::from_bits(largest)) * f64::from(self.steps)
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
        let steps = steps.next_power_of_two() as f32;
        let step = 1.0 / f64::from(steps);
        let grid = Grid { step, steps, shift: (3u64 << 51) as f64 * step };
        Self { cells: Buffer::shared(words * Self::pitch(width)), width, grid }
    }

    /// The cells in a row: its sums, its bound, its state, and padding to a whole cache line.
    pub fn pitch(width: usize) -> usize {
        (width + 2).next_multiple_of(8)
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
        self.cells.chunks_exact(Self::pitch(self.width)).position(|row| row[self.width] >= row::FULL)
    }

    /// Writes the sums of `word`, less exactly what adding `term` that many `times` put in.
    pub fn read(&self, word: usize, less: Option<(u64, &[f32])>, out: &mut [f32]) {
        let row = &self.cells[word * Self::pitch(self.width)..][..self.width];
        let grid = self.grid;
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

    /// Opens the table to threads, until the result is dropped.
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
        Adder { shared: self, private: Buffer::zeros(frequent * pitch), pitch, scratch: Vec::new() }
    }

    fn lock(&self, word: usize) -> impl DerefMut<Target = &'a mut [i64]> {
        self.rows[word].1.lock().expect("no thread panics while adding")
    }
}

impl Drop for SharedSums<'_> {
    fn drop(&mut self) {
        let width = self.width;
        self.rows.par_iter_mut().with_min_len(1024).for_each_init(Vec::new, |scratch, (_, cells)| {
            let cells = cells.get_mut().unwrap_or_else(PoisonError::into_inner);
            Row::new(cells, width, scratch).join();
        });
    }
}

/// Adds terms for one thread. The frequent words, whose locks threads would queue for, are summed privately, and
/// reach the table when this is dropped.
pub struct Adder<'s, 'a> {
    shared: &'s SharedSums<'a>,
    private: Buffer<i64>,
    pitch: usize,
    scratch: Vec<i64>,
}

impl Adder<'_, '_> {
    /// Lets `add` add to the row of `word`. It returns the most steps that it can have added to any one sum.
    #[inline(always)]
    fn add_to_row(&mut self, word: usize, add: impl FnOnce(&mut Row) -> f64) {
        let mut locked;
        let cells = match self.private.get_mut(word * self.pitch..(word + 1) * self.pitch) {
            Some(cells) => cells,
            None => {
                locked = self.shared.lock(word);
                &mut **locked
            }
        };
        let mut row = Row::new(cells, self.shared.width, &mut self.scratch);
        let most = add(&mut row);
        row.raise_bound(most);
    }

    /// Lets `add` add grid steps to the sums of `word`. It returns the most that it can have added to any one of them.
    #[inline(always)]
    pub fn add_steps(&mut self, word: usize, add: impl FnOnce(&mut [i64]) -> f64) {
        self.add_to_row(
            word,
            #[inline(always)]
            |row| add(row.join()),
        );
    }

    /// Rounds `term` to the grid, and adds it to the sums of `word`.
    pub fn add(&mut self, word: usize, term: &[f32]) {
        let grid = self.shared.grid;
        self.add_to_row(word, |row| {
            vectorized(
                #[inline(always)]
                || {
                    let most = grid.largest(term);
                    if let Some(lows) = row.lows_with_room_for(most) {
                        for (low, value) in lows.iter_mut().zip(term) {
                            // SAFETY: there is room for the largest value, so it is finite and fits. A cast that
                            // checks would not be vectorized.
                            *low += unsafe { (value * grid.steps).round_ties_even().to_int_unchecked::<i32>() };
                        }
                    } else {
                        for (sum, &value) in row.join().iter_mut().zip(term) {
                            *sum = sum.wrapping_add(grid.round(value));
                        }
                    }
                    most
                },
            )
        });
    }

    /// The addresses that [`Adder::add`] will use for `word`, for prefetching.
    pub fn destination(&self, word: usize) -> Range<usize> {
        let private = self.private.get(word * self.pitch).map(|cell| std::ptr::from_ref(cell).addr());
        let start = private.unwrap_or_else(|| self.shared.rows[word].0);
        let used = row::bytes_in_use(self.shared.width);
        start + used.start..start + used.end
    }
}

impl Drop for Adder<'_, '_> {
    fn drop(&mut self) {
        let width = self.shared.width;
        for (word, private) in self.private.chunks_exact_mut(self.pitch).enumerate() {
            if private[width] > 0 {
                Row::new(private, width, &mut self.scratch).join();
                Row::new(&mut self.shared.lock(word), width, &mut self.scratch).merge(private);
            }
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
        drop(shared);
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
    fn terms_of_any_size_give_the_sums_of_plain_integers() {
        use crate::algebra::random::{below, stream};
        let mut stream = stream(0, "test", "sums");
        for width in [1, 7, 33] {
            let mut sums = Sums::new(100_000, width, 4);
            let pitch = Sums::pitch(width);
            let mut expected = vec![0; sums.cells().len()];
            for _ in 0..2 {
                let shared = sums.share();
                let mut adder = shared.adder();
                for _ in 0..2000 {
                    let word = [0, 99_999][below(&mut stream, 2)];
                    // From eighths, which need rounding, to terms that are too large for 32 bits.
                    let scale = (1u64 << below(&mut stream, 24)) as f32 / 8.0;
                    let term: Vec<f32> =
                        (0..width).map(|_| (below(&mut stream, 1500) as f32 - 600.0) * scale).collect();
                    adder.add(word, &term);
                    for (sum, value) in expected[word * pitch..].iter_mut().zip(&term) {
                        *sum += (4.0 * value).round_ties_even() as i64;
                    }
                }
            }
            for word in [0, 99_999] {
                assert_eq!(sums.cells()[word * pitch..][..width], expected[word * pitch..][..width]);
            }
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
