//! Where one word stands in the list of all words, by cosine with a probe, for each of many probes.
//!
//! No list is made. A rough product settles most rows, and only those that come too close to the word's own cosine
//! are measured exactly, as [`nearest`](super::nearest()) would.

#[cfg(target_arch = "x86_64")]
mod bytes;

use rayon::prelude::*;

use super::nearest::Neighbour;
use crate::algebra::{Matrix, dot_rows, simd::vectorized, vector};
use crate::archive::Level;
use crate::corpus::WordId;
use crate::{Result, interrupt};

/// The probes that meet a block of rows at once. Their cosines stay in the cache.
const TILE: usize = 64;

/// About this many values of the table make a block.
const BLOCK_VALUES: usize = 3 << 17;

/// A row that may be ranked.
struct Row<'a> {
    id: WordId,
    values: &'a [f32],
    norm: f64,
}

/// Vectors in a form whose products are quick, and near the cosines.
trait Rough: Send + Sync + Sized {
    /// Takes vectors with their lengths. They are probes, or else rows.
    fn new(vectors: &[(&[f32], f64)], are_probes: bool) -> Self;

    /// Writes the cosine of each of these probes with each of `rows`. Returns the distance from one probe's cosines
    /// to the next one's, and how far any may be from the truth.
    fn cosines(&self, rows: &Self, cosines: &mut Vec<f32>) -> (usize, f32);
}

/// Vectors of length one, for a matrix library.
struct Units(Matrix);

impl Rough for Units {
    fn new(vectors: &[(&[f32], f64)], _: bool) -> Self {
        let mut units = Matrix::zeros(vectors.len(), vectors[0].0.len());
        for (row, (values, norm)) in vectors.iter().enumerate() {
            vector::add(units.row_mut(row), norm.recip() as f32, values);
        }
        Self(units)
    }

    fn cosines(&self, Self(rows): &Self, cosines: &mut Vec<f32>) -> (usize, f32) {
        cosines.resize(self.0.len() * rows.len(), 0.0);
        dot_rows(self.0.values(), rows.values(), rows.width(), cosines);
        (rows.len(), (rows.width() + 8) as f32 * f32::EPSILON)
    }
}

/// For each probe and the word that belongs to it, that word's rank from 1 among the usable words of `level`, by the
/// vectors that hold its order information.
pub(super) fn ranks(level: &Level, probes: &[(&[f32], Neighbour)]) -> Result<Vec<usize>> {
    // Bytes need values that round independently, which the few, whole values of random indexing do not.
    #[cfg(target_arch = "x86_64")]
    if bytes::are_available() && level.header.settings.model.ngrams().is_some() {
        return ranks_by::<bytes::Bytes>(level, probes);
    }
    ranks_by::<Units>(level, probes)
}

fn ranks_by<R: Rough>(level: &Level, probes: &[(&[f32], Neighbour)]) -> Result<Vec<usize>> {
    let header = &level.header;
    let words = header.vocabulary.len();
    let dim = header.settings.dim.get();
    let read = level.reader(level.order_table())?;
    let vectors: Vec<_> = probes.par_iter().map(|&(probe, _)| (probe, vector::norm(probe))).collect();
    let tiles: Vec<R> = vectors.par_chunks(TILE).map(|tile| R::new(tile, true)).collect();
    let block_rows = (BLOCK_VALUES / dim).max(1).next_multiple_of(level.chunk_rows());

    let count_ahead = |block: &mut Vec<f32>, first: usize| {
        block.resize(block_rows.min(words - first) * dim, 0.0);
        read(first, block)?;
        let ids = (first as u32..).map(WordId);
        let rows = ids.zip(block.chunks(dim)).map(|(id, values)| Row { id, values, norm: vector::norm(values) });
        let rows: Vec<Row> = rows.filter(|row| row.norm > 0.0 && header.usable(row.id, 1)).collect();
        let mut ahead = vec![0; probes.len()];
        if rows.is_empty() {
            return Ok(ahead);
        }
        let rough_rows = R::new(&rows.iter().map(|row| (row.values, row.norm)).collect::<Vec<_>>(), false);
        let mut cosines = Vec::new();
        for (tile, start) in tiles.iter().zip((0..).step_by(TILE)) {
            interrupt::check();
            let (stride, margin) = tile.cosines(&rough_rows, &mut cosines);
            for (probe, cosines) in (start..probes.len()).zip(cosines.chunks(stride)) {
                ahead[probe] = rows_ahead(vectors[probe], probes[probe].1, &rows, &cosines[..rows.len()], margin);
            }
        }
        Ok(ahead)
    };
    let add = |sums: Vec<usize>, more: Vec<usize>| Ok(sums.iter().zip(more).map(|(sum, more)| sum + more).collect());
    let blocks = (0..words).into_par_iter().step_by(block_rows).map_init(Vec::new, count_ahead);
    let ahead = blocks.try_reduce(|| vec![0; probes.len()], add)?;
    Ok(ahead.into_iter().map(|ahead| ahead + 1).collect())
}

/// How many of `rows` come before the probe's `own` word, given their `rough` cosines.
fn rows_ahead((probe, norm): (&[f32], f64), own: Neighbour, rows: &[Row], rough: &[f32], margin: f32) -> usize {
    let low = own.cosine as f32 - margin;
    let high = own.cosine as f32 + margin;
    let (mut ahead, not_behind) = vectorized(
        #[inline(always)]
        || {
            let above = |floor: f32| rough.iter().map(|&cosine| u32::from(cosine > floor)).sum::<u32>() as usize;
            (above(high), above(low))
        },
    );
    let close = rows.iter().zip(rough).filter(|&(_, &cosine)| (cosine > low) & (cosine <= high));
    for (row, _) in close.take(not_behind - ahead) {
        let cosine = vector::dot(probe, row.values) / (norm * row.norm);
        ahead += usize::from(row.id != own.id && Neighbour { id: row.id, cosine } < own);
    }
    ahead
}
