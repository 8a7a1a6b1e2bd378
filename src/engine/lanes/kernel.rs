//! The fused bind step, written once for any vector width.
//!
//! Row `i` of a buffer holds value `i` of every lane, so no operation crosses lanes, and a lane gets the same bits
//! whatever the width. A chain rests between steps with its root split. One step is:
//!
//! ```text
//! for each column:                                  in the L1 cache
//!     split down to the leaves
//!     for each leaf, in registers: split, add δ, multiply, add to the total, merge
//!     merge up to the column
//! merge the root                                    now the rows are samples
//! split the root, loading rows in permuted order    so P_before costs nothing
//! ```
//!
//! Every function here requires that each pointer leads to a whole buffer of `Tree::rows` rows, or to a whole row of
//! `dim` floats, and that no other thread uses what is written.

#![expect(unsafe_op_in_unsafe_fn, reason = "one contract, stated above, covers every access")]

use super::butterfly::{Pair, merge, split};
use super::fetch::Fetcher;
use super::tree::{Depth, RADIX, Tree, Twiddles};
use super::vector::{Isa, Lanes};
use crate::engine::Part;

/// The first row of a buffer.
pub type Rows<S> = *mut <S as pulp::Simd>::f32s;

/// A spectrum to read.
#[derive(Clone, Copy)]
pub enum Spectrum<S: Isa> {
    /// Each lane has its own.
    Each(Rows<S>),
    /// All lanes have the same.
    Same(*const f32),
}

/// `P_before chain`.
#[derive(Clone, Copy)]
pub enum Source<S: Isa> {
    Zero,
    Spectrum(Spectrum<S>),
    /// A buffer with its root split.
    Chain(Rows<S>),
}

/// What a step does between splitting and merging.
#[derive(Clone, Copy)]
pub struct Task<S: Isa> {
    pub source: Source<S>,
    pub impulse: bool,
    pub factor: Option<Spectrum<S>>,
    pub plus: Option<Rows<S>>,
    pub total: Option<Rows<S>>,
    /// What to merge into `work`, up to the columns.
    pub keep: Option<Part>,
    /// Scratch space. It may be the source.
    pub work: Rows<S>,
}

#[derive(Clone, Copy)]
pub struct Kernel<'a, S: Isa> {
    pub simd: S,
    pub tree: &'a Tree,
}

impl<S: Isa> Kernel<'_, S> {
    #[inline(always)]
    fn zeros<const K: usize>(self) -> [Pair<S>; K] {
        [Pair::splat(self.simd, [0.0; 2]); K]
    }

    #[inline(always)]
    unsafe fn load<const K: usize>(self, rows: Rows<S>, stride: usize) -> [Pair<S>; K] {
        let mut x = self.zeros();
        for (q, pair) in x.iter_mut().enumerate() {
            *pair = Pair(Lanes(*rows.add(q * stride), self.simd), Lanes(*rows.add(q * stride + 1), self.simd));
        }
        x
    }

    #[inline(always)]
    unsafe fn store<const K: usize>(self, rows: Rows<S>, stride: usize, x: &[Pair<S>; K]) {
        for (q, pair) in x.iter().enumerate() {
            (*rows.add(q * stride), *rows.add(q * stride + 1)) = (pair.0.0, pair.1.0);
        }
    }

    /// The part of `spectrum` for the leaf that starts at `row`, and at `value` of a spectrum without padding.
    #[inline(always)]
    unsafe fn load_leaf(self, spectrum: Spectrum<S>, row: usize, value: usize) -> [Pair<S>; RADIX] {
        match spectrum {
            Spectrum::Each(rows) => self.load(rows.add(row), 2),
            Spectrum::Same(values) => {
                let mut x = self.zeros();
                for (q, pair) in x.iter_mut().enumerate() {
                    *pair = Pair::splat(self.simd, *values.add(value + 2 * q).cast());
                }
                x
            }
        }
    }

    /// Splits or merges one node, whose butterflies take `K` pairs that lie `stride` rows apart.
    #[inline(always)]
    unsafe fn node<const K: usize, const SPLIT: bool>(
        self,
        (from, to): (Rows<S>, Rows<S>),
        (pairs, stride): (usize, usize),
        twiddles: Option<&Twiddles>,
        fetcher: &mut Fetcher,
    ) {
        for j in 0..pairs {
            let mut x = self.load::<K>(from.add(2 * j), stride);
            if SPLIT {
                split(&mut x, twiddles)
            } else {
                merge(&mut x, twiddles)
            }
            self.store(to.add(2 * j), stride, &x);
            fetcher.advance(self.simd);
        }
    }

    /// Splits or merges the nodes that one column has at one depth.
    #[inline(always)]
    unsafe fn nodes<const K: usize, const SPLIT: bool>(
        self,
        depth: &Depth,
        column: usize,
        (from, to): (Rows<S>, Rows<S>),
        fetcher: &mut Fetcher,
    ) {
        let (count, shape) = (depth.nodes.len() / RADIX, (depth.stride, 2 * depth.stride));
        for node in 0..count {
            let row = column * self.tree.pitch + node * K * 2 * depth.stride;
            let buffers = (from.add(row), to.add(row));
            match column * count + node {
                0 => self.node::<K, SPLIT>(buffers, shape, None, fetcher),
                index => self.node::<K, SPLIT>(buffers, shape, Some(&{ depth.nodes[index] }), fetcher),
            }
        }
    }

    #[inline(always)]
    unsafe fn depth<const SPLIT: bool>(
        self,
        depth: &Depth,
        column: usize,
        buffers: (Rows<S>, Rows<S>),
        fetcher: &mut Fetcher,
    ) {
        match depth.radix {
            2 => self.nodes::<2, SPLIT>(depth, column, buffers, fetcher),
            4 => self.nodes::<4, SPLIT>(depth, column, buffers, fetcher),
            _ => self.nodes::<8, SPLIT>(depth, column, buffers, fetcher),
        }
    }

    /// The real leaf ends in the pair of real values at frequencies 0 and `dim / 2`.
    #[inline(always)]
    unsafe fn leaf<const REAL: bool>(self, task: &Task<S>, leaf: usize, row: usize) {
        let twiddles = if REAL { None } else { Some(self.tree.leaves.get_unchecked(leaf)) };
        let value = leaf * 2 * RADIX;
        let mut x = match task.source {
            Source::Zero => self.zeros(),
            Source::Spectrum(spectrum) => self.load_leaf(spectrum, row, value),
            Source::Chain(_) => {
                let mut x = self.load(task.work.add(row), 2);
                split(&mut x, twiddles);
                if REAL {
                    x[0] = x[0].folded();
                }
                x
            }
        };
        if task.impulse {
            let one = Lanes::splat(self.simd, 1.0);
            for pair in &mut x {
                pair.0 = pair.0 + one;
            }
            if REAL {
                x[0].1 = x[0].1 + one;
            }
        }
        if let Some(factor) = task.factor {
            let e = self.load_leaf(factor, row, value);
            for q in 0..RADIX {
                x[q] = if REAL && q == 0 { Pair(x[0].0 * e[0].0, x[0].1 * e[0].1) } else { x[q].times(e[q]) };
            }
        }
        let mut total = x;
        if let Some(plus) = task.plus {
            let earlier = self.load::<RADIX>(plus.add(row), 2);
            for q in 0..RADIX {
                total[q] = total[q].plus(earlier[q]);
            }
        }
        if let Some(rows) = task.total {
            self.store(rows.add(row), 2, &total);
        }
        if let Some(part) = task.keep {
            if part == Part::Total {
                x = total;
            }
            if REAL {
                x[0] = x[0].folded();
            }
            merge(&mut x, twiddles);
            self.store(task.work.add(row), 2, &x);
        }
    }

    /// Does everything below the root.
    #[inline(always)]
    pub unsafe fn columns(self, task: &Task<S>, fetcher: &mut Fetcher) {
        let leaves = self.tree.leaves.len() / RADIX;
        for column in 0..RADIX {
            if let Source::Chain(mut from) = task.source {
                for depth in &self.tree.middle {
                    self.depth::<true>(depth, column, (from, task.work), fetcher);
                    from = task.work;
                }
            }
            if column == 0 {
                self.leaf::<true>(task, 0, 0);
            }
            for leaf in usize::from(column == 0)..leaves {
                self.leaf::<false>(task, column * leaves + leaf, column * self.tree.pitch + leaf * 2 * RADIX);
                fetcher.advance(self.simd);
            }
            if task.keep.is_some() {
                for depth in self.tree.middle.iter().rev() {
                    self.depth::<false>(depth, column, (task.work, task.work), fetcher);
                }
            }
        }
    }

    /// Splits or merges the root in place.
    #[inline(always)]
    pub unsafe fn root<const SPLIT: bool>(self, rows: Rows<S>, fetcher: &mut Fetcher) {
        self.node::<RADIX, SPLIT>((rows, rows), (self.tree.column() / 2, self.tree.pitch), None, fetcher);
    }

    /// Splits the root of `P_before samples` into another buffer.
    #[inline(always)]
    pub unsafe fn permute(self, samples: Rows<S>, to: Rows<S>) {
        for (j, sources) in self.tree.permuted.iter().enumerate() {
            let mut x = self.zeros::<RADIX>();
            for (pair, &[low, high]) in x.iter_mut().zip(sources) {
                *pair =
                    Pair(Lanes(*samples.add(low as usize), self.simd), Lanes(*samples.add(high as usize), self.simd));
            }
            split(&mut x, None);
            self.store(to.add(2 * j), self.tree.pitch, &x);
        }
    }

    /// The row for value `i` of a vector, and the distance to the next value's. A square never crosses a column.
    #[inline(always)]
    fn place<const SAMPLES: bool>(self, i: usize) -> (usize, usize) {
        let column = self.tree.column();
        if SAMPLES {
            (self.tree.row_of_sample(i), 2)
        } else {
            ((i >> column.ilog2()) * self.tree.pitch + (i & (column - 1)), 1)
        }
    }

    /// Puts one vector of samples, or one spectrum, into each lane.
    #[inline(always)]
    pub unsafe fn gather<const SAMPLES: bool>(self, vectors: &[*const f32], to: Rows<S>) {
        for i in (0..self.tree.dim).step_by(S::F32_LANES) {
            let (row, step) = self.place::<SAMPLES>(i);
            self.simd.transpose(
                #[inline(always)]
                |lane| vectors[lane].add(i).cast::<S::f32s>().read_unaligned(),
                #[inline(always)]
                |k, values| *to.add(row + k * step) = values,
            );
        }
    }

    /// Takes the lanes apart, into vectors that start `pitch` floats apart.
    #[inline(always)]
    pub unsafe fn scatter<const SAMPLES: bool>(self, from: Rows<S>, vectors: *mut f32, pitch: usize) {
        for i in (0..self.tree.dim).step_by(S::F32_LANES) {
            let (row, step) = self.place::<SAMPLES>(i);
            self.simd.transpose(
                #[inline(always)]
                |k| *from.add(row + k * step),
                #[inline(always)]
                |lane, values| vectors.add(lane * pitch + i).cast::<S::f32s>().write_unaligned(values),
            );
        }
    }
}
