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
//!
//! A debug build does not inline nodes and leaves: unoptimized, all of them in one frame would overflow a thread's stack.

#![expect(unsafe_op_in_unsafe_fn, reason = "one contract, stated above, covers every access")]

use super::butterfly::{Pair, merge, split};
use super::tree::{Depth, RADIX, Tree, Twiddles};
use super::vector::{Isa, Lanes};
use crate::engine::Part;
use crate::engine::fetch::Fetcher;

/// A loop over a leaf's pairs, unrolled for certain: otherwise the pairs would live in memory.
macro_rules! each {
    ($index:ident => $body:expr) => {
        each!($index => $body; 0 1 2 3 4 5 6 7)
    };
    ($index:ident => $body:expr; $($value:literal)*) => {
        $({
            let $index: usize = $value;
            $body;
        })*
    };
}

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
    /// 1, where the compiler cannot see it.
    pub one: f32,
}

impl<S: Isa> Kernel<'_, S> {
    /// The cache lines to fetch ahead with each butterfly.
    const FETCHED: usize = S::F32_LANES.div_ceil(8);

    #[inline(always)]
    fn zero(self) -> Pair<S> {
        Pair::splat(self.simd, &[0.0; 2])
    }

    #[inline(always)]
    unsafe fn load(self, rows: Rows<S>) -> Pair<S> {
        Pair(Lanes(*rows, self.simd), Lanes(*rows.add(1), self.simd))
    }

    #[inline(always)]
    unsafe fn store(self, rows: Rows<S>, pair: Pair<S>) {
        (*rows, *rows.add(1)) = (pair.0.0, pair.1.0);
    }

    /// The pair of `spectrum` that starts at `row`, or at `value` of a spectrum without padding.
    #[inline(always)]
    unsafe fn pair(self, spectrum: Spectrum<S>, row: usize, value: usize) -> Pair<S> {
        match spectrum {
            Spectrum::Each(rows) => self.load(rows.add(row)),
            Spectrum::Same(values) => Pair::splat(self.simd, &*values.add(value).cast()),
        }
    }

    /// Splits the pairs that `read` gives, twists the children, and stores them `stride` rows apart.
    #[inline(always)]
    unsafe fn split_to<const K: usize, const REAL: bool>(
        self,
        read: impl Fn(usize) -> Pair<S>,
        twiddles: &Twiddles,
        to: Rows<S>,
        stride: usize,
    ) {
        split::<S, K, REAL>(
            read,
            None,
            #[inline(always)]
            |k, pair| {
                self.store(
                    to.add(k * stride),
                    if k == 0 { pair } else { pair.times(Pair::splat(self.simd, &twiddles[k])) },
                );
            },
        );
    }

    /// Splits or merges one node, whose butterflies take `K` pairs that lie `stride` rows apart.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn node<const K: usize, const REAL: bool, const SPLIT: bool>(
        self,
        (from, to): (Rows<S>, Rows<S>),
        stride: usize,
        twiddles: &[Twiddles],
        fetcher: &mut Fetcher,
    ) {
        for (j, twiddles) in twiddles.iter().enumerate() {
            let (from, to) = (from.add(2 * j), to.add(2 * j));
            if SPLIT {
                self.split_to::<K, REAL>(
                    #[inline(always)]
                    |q| self.load(from.add(q * stride)),
                    twiddles,
                    to,
                    stride,
                );
            } else {
                merge::<S, K, REAL>(
                    #[inline(always)]
                    |k| {
                        let pair = self.load(from.add(k * stride));
                        if k == 0 { pair } else { pair.times_conjugate(Pair::splat(self.simd, &twiddles[k])) }
                    },
                    None,
                    #[inline(always)]
                    |q, pair| self.store(to.add(q * stride), pair),
                );
            }
            fetcher.advance(Self::FETCHED);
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
        let (stride, mut row) = (2 * depth.real.len(), column * self.tree.pitch);
        let end = row + self.tree.column();
        while row < end {
            match row {
                0 => self.node::<K, true, SPLIT>((from, to), stride, &depth.real, fetcher),
                _ => self.node::<K, false, SPLIT>((from.add(row), to.add(row)), stride, &depth.complex, fetcher),
            }
            row += K * stride;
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

    /// Binds one frequency, given `P_before chain` there. Returns what the chain continues from.
    #[inline(always)]
    unsafe fn bind(self, task: Task<S>, x: Pair<S>, real: bool, row: usize, value: usize) -> Pair<S> {
        let product = match task.factor {
            None => x,
            Some(factor) => match (self.pair(factor, row, value), real, task.impulse) {
                (e, true, true) => Pair(e.0.add_product(x.0, e.0), e.1.add_product(x.1, e.1)),
                (e, true, false) => Pair(x.0 * e.0, x.1 * e.1),
                (e, false, true) => x.plus_one_times(e),
                (e, false, false) => x.times(e),
            },
        };
        let total = match task.plus {
            Some(plus) => product.plus(self.load(plus.add(row))),
            None => product,
        };
        if let Some(rows) = task.total {
            self.store(rows.add(row), total);
        }
        if task.keep == Some(Part::Total) { total } else { product }
    }

    /// The real leaf ends in one pair of real values, at frequencies 0 and `dim / 2`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn leaf<const REAL: bool>(self, task: Task<S>, leaf: usize, row: usize) {
        let one = if S::REGISTER_COUNT > 2 * RADIX { Some(Lanes::splat(self.simd, self.one)) } else { None };
        let value = leaf * 2 * RADIX;
        let (mut x, mut bound) = ([self.zero(); RADIX], [self.zero(); RADIX]);
        if let Source::Chain(_) = task.source {
            split::<S, RADIX, REAL>(
                #[inline(always)]
                |q| self.load(task.work.add(row + 2 * q)),
                one,
                #[inline(always)]
                |k, pair| {
                    let real = REAL && k == 0;
                    bound[k] =
                        self.bind(task, if real { pair.folded() } else { pair }, real, row + 2 * k, value + 2 * k);
                },
            );
        } else {
            if let Source::Spectrum(spectrum) = task.source {
                each!(k => x[k] = self.pair(spectrum, row + 2 * k, value + 2 * k));
            }
            each!(k => bound[k] = self.bind(task, x[k], REAL && k == 0, row + 2 * k, value + 2 * k));
        }
        if task.keep.is_some() {
            if REAL {
                bound[0] = bound[0].folded();
            }
            merge::<S, RADIX, REAL>(
                #[inline(always)]
                |k| bound[k],
                one,
                #[inline(always)]
                |q, pair| self.store(task.work.add(row + 2 * q), pair),
            );
        }
    }

    /// Does one column's complex leaves.
    #[inline(always)]
    unsafe fn leaves(self, task: &Task<S>, column: usize, fetcher: &mut Fetcher) {
        let leaves = self.tree.column() / (2 * RADIX);
        // Each arm is the same loop. For the listed tasks the compiler knows every branch, and so keeps a leaf in
        // registers from end to end. The tokens of a task serve first as a pattern, then as a value.
        macro_rules! specialize {
            ($($known:tt),*) => {
                match (task.source, task.impulse, task.factor, task.plus, task.total, task.keep) {
                    $($known => {
                        let (source, impulse, factor, plus, total, keep) = $known;
                        let task = Task { source, impulse, factor, plus, total, keep, work: task.work };
                        for leaf in usize::from(column == 0)..leaves {
                            self.leaf::<false>(task, column * leaves + leaf, column * self.tree.pitch + leaf * 2 * RADIX);
                            fetcher.advance(Self::FETCHED);
                        }
                    })*
                }
            };
        }
        use {Part::Product, Source::Chain, Spectrum::Each, Spectrum::Same};
        specialize!(
            (Source::Spectrum(Each(first)), true, Some(Each(word)), None, None, Some(Product)),
            (Chain(chain), true, Some(Each(word)), None, None, Some(Product)),
            (Chain(chain), true, Some(Same(placeholder)), None, Some(total), Some(Product)),
            (Chain(chain), false, Some(Each(word)), Some(plus), Some(total), Some(Product)),
            (Chain(chain), false, Some(Each(word)), Some(plus), Some(total), None),
            any
        );
    }

    /// Does everything below the root.
    #[inline(always)]
    pub unsafe fn columns(self, task: &Task<S>, fetcher: &mut Fetcher) {
        for column in 0..RADIX {
            if let Source::Chain(mut from) = task.source {
                for depth in &self.tree.middle {
                    self.depth::<true>(depth, column, (from, task.work), fetcher);
                    from = task.work;
                }
            }
            if column == 0 {
                self.leaf::<true>(*task, 0, 0);
            }
            self.leaves(task, column, fetcher);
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
        self.node::<RADIX, true, SPLIT>((rows, rows), self.tree.pitch, &self.tree.root, fetcher);
    }

    /// Splits the root of `P_before samples` into another buffer.
    #[inline(always)]
    pub unsafe fn permute(self, samples: Rows<S>, to: Rows<S>) {
        let pitch = self.tree.pitch;
        for (j, (sources, twiddles)) in self.tree.permuted.iter().zip(&self.tree.root).enumerate() {
            self.split_to::<RADIX, true>(
                #[inline(always)]
                |q| {
                    let [low, high] = sources[q];
                    Pair(
                        Lanes(*samples.byte_add(low as usize), self.simd),
                        Lanes(*samples.byte_add(high as usize), self.simd),
                    )
                },
                twiddles,
                to.add(2 * j),
                pitch,
            );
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
