//! The rows of a table that are nearest, by cosine, to each of many probes.
//!
//! The table passes through the cache once, a block of rows at a time. A fast, rough product screens each block
//! against all probes, and only rows that could enter a probe's list are measured exactly. So the answer does not
//! depend on the processor, the threads, or the other probes of the batch.

mod sketch;

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

pub(super) use self::sketch::Sketch;
use super::screen::{Floors, Screen};
use crate::Result;
use crate::algebra::{Matrix, vector};
use crate::corpus::WordId;

/// A vector whose neighbours are wanted.
#[derive(Clone, Debug)]
pub struct Probe {
    /// Its values, of any length but zero: a vector of zeros has no neighbours.
    pub vector: Vec<f32>,
    /// Rows that may not answer it, such as the words of the question.
    pub exclude: Vec<WordId>,
}

/// A row, and its cosine with a probe.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbour {
    /// The row.
    pub id: WordId,
    /// The cosine, as [`vector::cosine`] gives it.
    pub cosine: f64,
}

impl Eq for Neighbour {}

/// Nearer comes first, and of two that are equally near, the earlier row.
impl Ord for Neighbour {
    fn cmp(&self, other: &Self) -> Ordering {
        other.cosine.total_cmp(&self.cosine).then(self.id.cmp(&other.id))
    }
}

impl PartialOrd for Neighbour {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// For each probe, the `top` nearest rows of `table` among those that are `allowed`, nearest first.
///
/// Rows need not have length one. A row of zeros is nobody's neighbour.
///
/// ```
/// use hololex::algebra::Matrix;
/// use hololex::corpus::WordId;
/// use hololex::query::{Probe, nearest};
///
/// let table = Matrix::from_fn(4, 2, |row, out| out.copy_from_slice(&[1.0, row as f32]));
/// let probe = Probe { vector: vec![0.0, 1.0], exclude: vec![WordId(3)] };
/// let found = nearest(&table, &[probe], 2, |id| id != WordId(1));
/// assert_eq!(found[0].iter().map(|neighbour| neighbour.id.0).collect::<Vec<_>>(), [2, 0]);
/// ```
pub fn nearest(
    table: &Matrix,
    probes: &[Probe],
    top: usize,
    allowed: impl Fn(WordId) -> bool + Sync,
) -> Vec<Vec<Neighbour>> {
    let read = |first: usize, out: &mut [f32]| {
        out.copy_from_slice(&table.values()[first * table.width()..][..out.len()]);
        Ok(())
    };
    let rows = Rows { len: table.len(), width: table.width(), grain: 1, read: &read, allowed: &allowed };
    rows.nearest(probes, top).expect("reading from memory cannot fail")
}

/// Fills its buffer with whole rows, from the given row on.
type Read<'a> = &'a (dyn Fn(usize, &mut [f32]) -> Result<()> + Sync);

/// A table that is read a block at a time.
pub(super) struct Rows<'a> {
    pub len: usize,
    pub width: usize,
    /// Blocks are cheapest to read in multiples of this many rows.
    pub grain: usize,
    pub read: Read<'a>,
    /// Whether a row may be a neighbour.
    pub allowed: &'a (dyn Fn(WordId) -> bool + Sync),
}

/// Floors for the screen that every row passes, and that none does.
const ANY_COSINE: f32 = -2.0;
const NO_COSINE: f32 = 2.0;

/// For each of several vectors, the best rows so far, with the worst of them on top. The threads share them.
struct Lists {
    top: usize,
    lists: Vec<Mutex<BinaryHeap<Neighbour>>>,
}

impl Lists {
    fn new(count: usize, top: usize) -> Self {
        Self { top, lists: (0..count).map(|_| Mutex::default()).collect() }
    }

    /// The cosine that a row needs to enter a list. It only rises, so an old value is safe to screen by.
    fn floor(&self, list: usize) -> f32 {
        let list = self.lists[list].lock().expect("no thread panics");
        list.peek().filter(|_| list.len() == self.top).map_or(ANY_COSINE, |worst| worst.cosine as f32)
    }

    fn offer(&self, list: usize, neighbour: Neighbour) {
        let mut list = self.lists[list].lock().expect("no thread panics");
        if list.len() < self.top {
            list.push(neighbour);
        } else if let Some(mut worst) = list.peek_mut().filter(|worst| neighbour < **worst) {
            *worst = neighbour;
        }
    }

    fn into_sorted(self) -> Vec<Vec<Neighbour>> {
        self.lists.into_par_iter().map(|list| list.into_inner().expect("no thread panics").into_sorted_vec()).collect()
    }
}

impl Rows<'_> {
    /// See [`nearest`].
    pub fn nearest(&self, probes: &[Probe], top: usize) -> Result<Vec<Vec<Neighbour>>> {
        let lists = Lists::new(probes.len(), top);
        if !probes.is_empty() {
            self.scan(probes, &lists, 0, self.len)?;
        }
        Ok(lists.into_sorted())
    }

    /// For each row, the `top` nearest others, or none if it is not allowed. Only `band` rows are held at a time.
    ///
    /// Cosines are symmetric. So a band meets only the rows from its own start on, and the later ones learn from it too.
    pub fn nearest_of_all(&self, top: usize, band: usize) -> Result<Vec<Vec<Neighbour>>> {
        let lists = Lists::new(self.len, top);
        let band = band.next_multiple_of(self.grain);
        for start in (0..self.len).step_by(band) {
            let end = self.len.min(start + band);
            let mut probes = Vec::new();
            let mut values = vec![0.0; (end - start) * self.width];
            (self.read)(start, &mut values)?;
            for (id, row) in (start as u32..).map(WordId).zip(values.chunks_exact_mut(self.width)) {
                if !(self.allowed)(id) {
                    row.fill(0.0);
                }
                probes.push(Probe { vector: row.into(), exclude: vec![id] });
            }
            self.scan(&probes, &lists, start, end)?;
        }
        Ok(lists.into_sorted())
    }

    /// Offers the rows from `start` on to the lists of the probes, which are numbered from `start` too.
    /// The rows from `mutual` on have lists of their own, and are offered the probes.
    fn scan(&self, probes: &[Probe], lists: &Lists, start: usize, mutual: usize) -> Result<()> {
        let width = self.width;
        let norms: Vec<f64> = probes.iter().map(|probe| vector::norm(&probe.vector)).collect();
        let probe_floor = |probe: usize| if norms[probe] > 0.0 { lists.floor(start + probe) } else { NO_COSINE };
        let row_floor = |id: WordId| if id.index() >= mutual { lists.floor(id.index()) } else { NO_COSINE };
        let screen = Screen::new(probes, width);
        let block_rows = (screen.block_values() / width / self.grain).max(1) * self.grain;
        let next = AtomicUsize::new(start);
        let threads = rayon::current_num_threads().min(self.len.div_ceil(block_rows));
        (0..threads).into_par_iter().try_for_each(|_| {
            let mut floors = Floors { probes: (0..probes.len()).map(probe_floor).collect(), rows: Vec::new() };
            let mut block = vec![0.0; block_rows * width];
            let mut scratch = Default::default();
            loop {
                let first = next.fetch_add(block_rows, Relaxed);
                if first >= self.len {
                    return Ok(());
                }
                let block = &mut block[..block_rows.min(self.len - first) * width];
                (self.read)(first, block)?;
                let mut ids = Vec::new();
                let mut rows = Vec::new();
                for (id, row) in (first as u32..).map(WordId).zip(block.chunks_exact(width)) {
                    let norm = if (self.allowed)(id) { vector::norm(row) } else { 0.0 };
                    if norm > 0.0 {
                        ids.push(id);
                        rows.push((row, norm));
                    }
                }
                floors.rows = ids.iter().map(|&id| row_floor(id)).collect();
                screen.pass(&rows, &mut floors, &mut scratch, |probe, row| {
                    let id = ids[row];
                    let (row, norm) = rows[row];
                    if norms[probe] > 0.0 && !probes[probe].exclude.contains(&id) {
                        let cosine = vector::dot(&probes[probe].vector, row) / (norms[probe] * norm);
                        lists.offer(start + probe, Neighbour { id, cosine });
                        if id.index() >= mutual {
                            lists.offer(id.index(), Neighbour { id: WordId((start + probe) as u32), cosine });
                        }
                    }
                    (probe_floor(probe), row_floor(id))
                });
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::algebra::random;

    #[test]
    fn meeting_each_pair_once_finds_the_same_neighbours() {
        // Rows repeat, so there are ties.
        let mut table = Matrix::from_fn(300, 24, |row, out| random::word_vector(1, &(row % 250).to_string(), out));
        table.row_mut(40).fill(0.0);
        let allowed = |id: WordId| id.0 % 7 != 3;
        let probe = |(row, id): (&[f32], u32)| Probe { vector: row.into(), exclude: vec![WordId(id)] };
        let probes: Vec<Probe> = table.rows().zip(0..).map(probe).collect();
        let mut expected = nearest(&table, &probes, 5, allowed);
        expected.iter_mut().skip(3).step_by(7).for_each(Vec::clear);
        let read = |first: usize, out: &mut [f32]| {
            out.copy_from_slice(&table.values()[first * 24..][..out.len()]);
            Ok(())
        };
        let rows = Rows { len: 300, width: 24, grain: 1, read: &read, allowed: &allowed };
        for band in [2, 37, 149, 1000] {
            assert!(rows.nearest_of_all(5, band).unwrap() == expected, "{band}");
        }
    }
}
