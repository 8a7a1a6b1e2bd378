//! The rows of a table that are nearest, by cosine, to each of many probes.
//!
//! The table passes through the cache once, a block of rows at a time. A fast, rough product screens each block
//! against all probes, and only rows that could enter a probe's list are measured exactly. So the answer does not
//! depend on the processor, the threads, or the other probes of the batch.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::screen::Screen;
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
    let rows = Rows { len: table.len(), width: table.width(), grain: 1, read: &read };
    rows.nearest(probes, top, &allowed).expect("reading from memory cannot fail")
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
}

/// Floors for the screen that every row passes, and that none does.
const ANY_COSINE: f32 = -2.0;
const NO_COSINE: f32 = 2.0;

/// The best rows so far for one probe, the worst of them on top.
type Best = BinaryHeap<Neighbour>;

impl Rows<'_> {
    /// See [`nearest`].
    pub fn nearest(
        &self,
        probes: &[Probe],
        top: usize,
        allowed: &(dyn Fn(WordId) -> bool + Sync),
    ) -> Result<Vec<Vec<Neighbour>>> {
        let width = self.width;
        let norms: Vec<f64> = probes.iter().map(|probe| vector::norm(&probe.vector)).collect();
        let screen = Screen::new(probes, width);
        let block_rows = (screen.block_values() / width / self.grain).max(1) * self.grain;
        let next = AtomicUsize::new(0);
        // A set of lists for each thread, not for each block: the longer a list runs, the fewer rows pass the screen.
        let scan = |_| -> Result<Vec<Best>> {
            let mut lists = vec![Best::new(); probes.len()];
            let mut floors: Vec<f32> =
                norms.iter().map(|&norm| if norm > 0.0 { ANY_COSINE } else { NO_COSINE }).collect();
            let mut block = vec![0.0; block_rows * width];
            let mut scratch = Default::default();
            loop {
                let first = next.fetch_add(block_rows, Relaxed);
                if first >= self.len {
                    return Ok(lists);
                }
                let block = &mut block[..block_rows.min(self.len - first) * width];
                (self.read)(first, block)?;
                let mut ids = Vec::new();
                let mut rows = Vec::new();
                for (id, row) in (first as u32..).map(WordId).zip(block.chunks_exact(width)) {
                    let norm = if allowed(id) { vector::norm(row) } else { 0.0 };
                    if norm > 0.0 {
                        ids.push(id);
                        rows.push((row, norm));
                    }
                }
                screen.pass(&rows, &mut floors, &mut scratch, |probe, row| {
                    let list = &mut lists[probe];
                    let id = ids[row];
                    let (row, norm) = rows[row];
                    if !probes[probe].exclude.contains(&id) {
                        let cosine = vector::dot(&probes[probe].vector, row) / (norms[probe] * norm);
                        list.push(Neighbour { id, cosine });
                        if list.len() > top {
                            list.pop();
                        }
                    }
                    list.peek().filter(|_| list.len() == top).map_or(ANY_COSINE, |worst| worst.cosine as f32)
                });
            }
        };
        let threads = rayon::current_num_threads().min(self.len.div_ceil(block_rows));
        let lists = (0..threads).into_par_iter().map(scan).collect::<Result<Vec<_>>>()?;
        let merge = |probe: usize| {
            let mut all: Vec<Neighbour> = lists.iter().flat_map(|lists| &lists[probe]).copied().collect();
            all.sort_unstable();
            all.truncate(top);
            all
        };
        Ok((0..probes.len()).into_par_iter().map(merge).collect())
    }
}
