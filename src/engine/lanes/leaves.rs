//! The sweep over the leaves, where a chain is a spectrum for a moment, and is bound to a word.
//!
//! A buffer of spectra has no slices: its rows are in the order of the values, a leaf after a leaf. The unsafe
//! functions here have the contract of those in [`kernel`](super::kernel).

#![expect(unsafe_op_in_unsafe_fn, reason = "one contract covers every access")]

use super::butterfly::{One, Pair, merge, split};
use super::kernel::{Kernel, Row, Rows, compiled};
use super::tree::RADIX;
use super::vector::{Isa, Lanes};
use crate::engine::Part;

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

/// A spectrum to read.
#[derive(Clone, Copy)]
pub enum Spectrum<'a, S: Isa> {
    /// Each lane has its own.
    Each(Rows<'a, S>),
    /// All lanes have the same.
    Same(&'a [f32]),
}

/// `P_before chain`.
#[derive(Clone, Copy)]
pub enum Operand<'a, S: Isa> {
    Zero,
    Stored(Spectrum<'a, S>),
    /// A buffer that is split down to its leaves.
    Chain(Rows<'a, S>),
}

/// What a step does between splitting and merging.
#[derive(Clone, Copy)]
pub struct Task<'a, S: Isa> {
    pub operand: Operand<'a, S>,
    pub impulse: bool,
    pub factor: Option<Spectrum<'a, S>>,
    pub plus: Option<Rows<'a, S>>,
    pub total: Option<Rows<'a, S>>,
    /// What to merge, and into the leaves of which buffer. That may be the chain's.
    pub keep: Option<(Part, Rows<'a, S>)>,
}

impl<'a, S: Isa> Task<'a, S> {
    /// The task that does nothing with `operand`.
    pub fn on(operand: Operand<'a, S>) -> Self {
        Self { operand, impulse: false, factor: None, plus: None, total: None, keep: None }
    }
}

#[inline(always)]
unsafe fn at<S: Isa>(rows: Rows<S>, row: usize) -> *mut Row<S> {
    rows.as_ptr().add(row).cast_mut().cast()
}

impl<S: Isa> Kernel<'_, S> {
    /// The pair of `spectrum` that starts at `row`.
    #[inline(always)]
    unsafe fn pair(self, spectrum: Spectrum<S>, row: usize) -> Pair<S> {
        match spectrum {
            Spectrum::Each(rows) => self.load(at::<S>(rows, row)),
            Spectrum::Same(values) => Pair::splat(self.simd, &*values.as_ptr().add(row).cast()),
        }
    }

    /// Binds one frequency, given `P_before chain` there. Returns what the chain continues from.
    #[inline(always)]
    unsafe fn frequency(self, task: Task<S>, x: Pair<S>, real: bool, row: usize) -> Pair<S> {
        let product = match task.factor {
            None => x,
            Some(factor) => match (self.pair(factor, row), real, task.impulse) {
                (e, true, true) => Pair(e.0.add_product(x.0, e.0), e.1.add_product(x.1, e.1)),
                (e, true, false) => Pair(x.0 * e.0, x.1 * e.1),
                (e, false, true) => x.plus_one_times(e),
                (e, false, false) => x.times(e),
            },
        };
        let total = match task.plus {
            Some(plus) => product.plus(self.load(at::<S>(plus, row))),
            None => product,
        };
        if let Some(rows) = task.total {
            self.store(at::<S>(rows, row), total);
        }
        if matches!(task.keep, Some((Part::Total, _))) { total } else { product }
    }

    /// Does one leaf. The real leaf ends in one pair of real values, at frequencies 0 and `dim / 2`.
    #[inline(always)]
    unsafe fn leaf<const REAL: bool>(self, task: Task<S>, leaf: usize, pitch: usize, one: One<S>) {
        let row = leaf * 2 * RADIX;
        let zero = Pair::splat(self.simd, &[0.0; 2]);
        let mut bound = [zero; RADIX];
        if let Operand::Chain(chain) = task.operand {
            split::<S, RADIX, REAL>(
                #[inline(always)]
                |q| self.load(at::<S>(chain, q * pitch + 2 * leaf)),
                one,
                #[inline(always)]
                |k, pair| {
                    let real = REAL && k == 0;
                    bound[k] = self.frequency(task, if real { pair.folded() } else { pair }, real, row + 2 * k);
                },
            );
        } else {
            each!(k => {
                let x = if let Operand::Stored(spectrum) = task.operand { self.pair(spectrum, row + 2 * k) } else { zero };
                bound[k] = self.frequency(task, x, REAL && k == 0, row + 2 * k);
            });
        }
        if let Some((_, to)) = task.keep {
            if REAL {
                bound[0] = bound[0].folded();
            }
            merge::<S, RADIX, REAL>(
                #[inline(always)]
                |k| bound[k],
                one,
                #[inline(always)]
                |q, pair| self.store(at::<S>(to, q * pitch + 2 * leaf), pair),
            );
        }
    }

    /// Does the real leaf, or all the complex ones.
    #[inline(always)]
    unsafe fn leaves<const REAL: bool>(self, task: Task<S>) {
        // The compiler would turn `a − 1 × b` back into `a − b`, if it knew the value.
        let one = Lanes::splat(self.simd, std::hint::black_box(1.0));
        let one = if S::REGISTER_COUNT > 2 * RADIX { Some(one) } else { None };
        let pitch = self.tree.pitch;
        for leaf in if REAL { 0..1 } else { 1..self.tree.dim / (2 * RADIX) } {
            self.leaf::<REAL>(task, leaf, pitch, one);
        }
    }

    fn check(self, task: &Task<S>) {
        let is_whole = |rows: Rows<S>| rows.len() >= self.tree.rows();
        let has_all_values = |spectrum| match spectrum {
            Spectrum::<S>::Each(rows) => is_whole(rows),
            Spectrum::Same(values) => values.len() == self.tree.dim,
        };
        assert!(match task.operand {
            Operand::Zero => true,
            Operand::Stored(spectrum) => has_all_values(spectrum),
            Operand::Chain(rows) => is_whole(rows),
        });
        assert!(task.factor.is_none_or(has_all_values));
        assert!([task.plus, task.total, task.keep.map(|(_, rows)| rows)].into_iter().flatten().all(is_whole));
    }

    /// Does `task` at every frequency.
    pub fn bind(self, task: Task<S>) {
        self.check(&task);
        // SAFETY: the buffers are whole.
        compiled!(self, unsafe { self.leaves::<true>(task) });
        // Each arm is the same loop. For the listed tasks the compiler knows every branch, and so keeps a leaf in
        // registers from end to end. The tokens of a task serve first as a pattern, then as a value.
        macro_rules! specialize {
            ($($known:tt),*) => {
                match (task.operand, task.impulse, task.factor, task.plus, task.total, task.keep) {
                    // SAFETY: the buffers are whole.
                    $($known => compiled!(self, unsafe {
                        let (operand, impulse, factor, plus, total, keep) = $known;
                        self.leaves::<false>(Task { operand, impulse, factor, plus, total, keep });
                    }),)*
                }
            };
        }
        use {Operand::Chain, Operand::Stored, Part::Product, Spectrum::Each, Spectrum::Same};
        specialize!(
            // Before the target.
            (Stored(Each(first)), true, Some(Each(word)), None, None, Some((Product, to))),
            (Chain(chain), true, Some(Each(word)), None, None, Some((Product, to))),
            // At the target.
            (Chain(chain), true, Some(Same(placeholder)), None, Some(total), Some((Product, to))),
            (Chain(chain), true, Some(Same(placeholder)), None, None, Some((Product, to))),
            // After it.
            (Chain(chain), false, Some(Each(word)), None, None, Some((Product, to))),
            (Chain(chain), false, Some(Each(word)), Some(plus), Some(total), Some((Product, to))),
            (Chain(chain), false, Some(Each(word)), Some(plus), Some(total), None),
            any
        );
    }
}
