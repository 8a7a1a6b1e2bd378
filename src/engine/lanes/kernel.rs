//! The bind step, written once for any vector width.
//!
//! Row `i` of a buffer holds value `i` of every lane, so no operation crosses lanes, and a lane gets the same bits
//! whatever the width. A chain rests between steps split down to its leaves. One step is three sweeps over a buffer:
//!
//! ```text
//! bind:   for each leaf, in registers:       split, add δ, multiply, add to the total, merge
//! merge:  for each slice, in the L1 cache:   merge up to the root; now the rows are samples
//! split:  for each slice, in the L1 cache:   split down to the leaves, into another buffer
//! ```
//!
//! The last sweep loads its rows in permuted order, so `P_before` costs no sweep of its own. The first is in
//! [`leaves`](super::leaves), and the other two are here.
//!
//! Safe functions check the lengths of their buffers. Unsafe ones require that each pointer has all the rows behind it
//! that the [`Tree`] gives to that buffer, slice or node.

#![expect(unsafe_op_in_unsafe_fn, reason = "one contract, stated above, covers every access")]

use std::cell::Cell;

use super::butterfly::{Pair, merge, split};
use super::tree::{Depth, Offsets, RADIX, Tree, Twiddles};
use super::vector::{Isa, Lanes};
use crate::engine::fetch::Fetcher;

/// One value of each lane.
pub type Row<S> = <S as pulp::Simd>::f32s;

/// A buffer. Its rows are cells, since a sweep may write to the buffer that it reads.
pub type Rows<'a, S> = &'a [Cell<Row<S>>];

/// Runs `$body` compiled for the kernel's instruction set, in a stack frame of its own unless the optimizer sees fit:
/// unoptimized, all the butterflies in one frame would overflow a thread's stack.
macro_rules! compiled {
    ($kernel:expr, $body:expr) => {
        $kernel.run(
            #[inline(always)]
            move || $body,
        )
    };
}
pub(super) use compiled;

#[derive(Clone, Copy)]
pub struct Kernel<'a, S: Isa> {
    pub simd: S,
    pub tree: &'a Tree,
}

impl<S: Isa> Kernel<'_, S> {
    /// The cache lines to fetch ahead with each butterfly.
    const FETCHED: usize = S::F32_LANES.div_ceil(8);

    /// Runs `body` compiled for the kernel's instruction set.
    #[inline(always)]
    pub fn run(self, body: impl FnOnce()) {
        crate::algebra::simd::within(self.simd, body);
    }

    /// The first row of a whole buffer.
    #[inline(always)]
    pub fn start(self, rows: Rows<S>) -> *mut Row<S> {
        assert!(rows.len() >= self.tree.rows());
        rows.as_ptr().cast_mut().cast()
    }

    #[inline(always)]
    pub unsafe fn load(self, rows: *const Row<S>) -> Pair<S> {
        Pair(Lanes(*rows, self.simd), Lanes(*rows.add(1), self.simd))
    }

    #[inline(always)]
    pub unsafe fn store(self, rows: *mut Row<S>, pair: Pair<S>) {
        *rows = pair.0.0;
        *rows.add(1) = pair.1.0;
    }

    /// Splits the pairs that `read` gives, twists the children, and stores them `stride` rows apart.
    #[inline(always)]
    unsafe fn split_to<const K: usize, const REAL: bool>(
        self,
        read: impl Fn(usize) -> Pair<S>,
        twiddles: &Twiddles,
        to: *mut Row<S>,
        stride: usize,
    ) {
        split::<S, K, REAL>(
            read,
            None,
            #[inline(always)]
            |k, pair| {
                let twisted = if k == 0 { pair } else { pair.times(Pair::splat(self.simd, &twiddles[k])) };
                self.store(to.add(k * stride), twisted);
            },
        );
    }

    /// Splits or merges `K` pairs that lie `stride` rows apart.
    #[inline(always)]
    unsafe fn butterfly<const K: usize, const REAL: bool, const SPLIT: bool>(
        self,
        from: *const Row<S>,
        to: *mut Row<S>,
        stride: usize,
        twiddles: &Twiddles,
    ) {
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
    }

    /// Splits or merges what one slice has of the nodes at one depth.
    ///
    /// Just above the leaves, at the `LOWEST` depth, a node has one butterfly in a slice. The compiler is told so, since
    /// to set up a loop costs a tenth of so short a pass.
    #[inline(always)]
    unsafe fn nodes<const K: usize, const LOWEST: bool, const SPLIT: bool>(
        self,
        depth: &Depth,
        slice: usize,
        from: *const Row<S>,
        to: *mut Row<S>,
        fetcher: &mut Fetcher,
    ) {
        compiled!(self, {
            let butterflies = if LOWEST { 1 } else { depth.butterflies };
            let stride = 2 * butterflies;
            let end = self.tree.slice_rows();
            for j in 0..butterflies {
                let index = slice * butterflies + j;
                let mut row = 2 * j;
                self.butterfly::<K, true, SPLIT>(from.add(row), to.add(row), stride, &depth.real[index]);
                let twiddles = &depth.complex[index];
                row += K * stride;
                while row < end {
                    self.butterfly::<K, false, SPLIT>(from.add(row), to.add(row), stride, twiddles);
                    fetcher.advance(Self::FETCHED);
                    row += K * stride;
                }
            }
        });
    }

    #[inline(always)]
    unsafe fn depth<const SPLIT: bool>(
        self,
        depth: &Depth,
        slice: usize,
        from: *const Row<S>,
        to: *mut Row<S>,
        fetcher: &mut Fetcher,
    ) {
        match (depth.radix, depth.butterflies) {
            (2, 1) => self.nodes::<2, true, SPLIT>(depth, slice, from, to, fetcher),
            (4, 1) => self.nodes::<4, true, SPLIT>(depth, slice, from, to, fetcher),
            (8, 1) => self.nodes::<8, true, SPLIT>(depth, slice, from, to, fetcher),
            (4, _) => self.nodes::<4, false, SPLIT>(depth, slice, from, to, fetcher),
            (8, _) => self.nodes::<8, false, SPLIT>(depth, slice, from, to, fetcher),
            _ => unreachable!("the tree has no other depths"),
        }
    }

    /// Turns merged leaves into samples, in place.
    pub fn merge(self, rows: Rows<S>, fetcher: &mut Fetcher) {
        let start = self.start(rows);
        let tree = self.tree;
        // SAFETY: the buffer is whole.
        compiled!(self, unsafe {
            let stride = tree.slice_rows() / RADIX;
            for (slice, root) in tree.root.chunks_exact(stride / 2).enumerate() {
                let rows = start.add(slice * tree.pitch);
                for depth in tree.middle.iter().rev() {
                    self.depth::<false>(depth, slice, rows, rows, fetcher);
                }
                for (j, twiddles) in root.iter().enumerate() {
                    self.butterfly::<RADIX, true, false>(rows.add(2 * j), rows.add(2 * j), stride, twiddles);
                    fetcher.advance(Self::FETCHED);
                }
            }
        });
    }

    /// Splits `samples`, after `P_before` if they are to be `permuted`, down to the leaves of another buffer.
    ///
    /// The root's children go to one slice of `scratch`, which stays in the L1 cache. So no pass both reads from the
    /// L2 cache and writes to it.
    pub fn split(self, samples: Rows<S>, permuted: bool, scratch: Rows<S>, leaves: Rows<S>, fetcher: &mut Fetcher) {
        let [samples, scratch, leaves] = [samples, scratch, leaves].map(|rows| self.start(rows));
        let tree = self.tree;
        let offsets = if permuted { &tree.permuted } else { &tree.unchanged };
        // SAFETY: the buffers are whole, and the offsets are those of their rows.
        compiled!(self, unsafe {
            let stride = tree.slice_rows() / RADIX;
            let slices = offsets.chunks_exact(stride / 2).zip(tree.root.chunks_exact(stride / 2));
            for (slice, (offsets, root)) in slices.enumerate() {
                for (j, (offsets, twiddles)) in offsets.iter().zip(root).enumerate() {
                    self.split_to::<RADIX, true>(
                        #[inline(always)]
                        |q| self.load_at(samples, offsets, q),
                        twiddles,
                        scratch.add(2 * j),
                        stride,
                    );
                }
                let to = leaves.add(slice * tree.pitch);
                let mut from = scratch;
                for depth in &tree.middle {
                    self.depth::<true>(depth, slice, from, to, fetcher);
                    from = to;
                }
            }
        });
    }

    #[inline(always)]
    unsafe fn load_at(self, samples: *const Row<S>, offsets: &Offsets, q: usize) -> Pair<S> {
        let [low, high] = offsets[q];
        Pair(Lanes(*samples.byte_add(low as usize), self.simd), Lanes(*samples.byte_add(high as usize), self.simd))
    }
}
