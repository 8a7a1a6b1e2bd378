//! The `lanes` engine: a sentence in each SIMD lane, and one fused step for all of them.
//!
//! This file runs a plan: it owns the buffers, brings spectra into lanes, and takes totals out.

mod butterfly;
mod kernel;
mod leaves;
mod transpose;
mod tree;
mod vector;

use std::cell::Cell;
use std::ops::RangeInclusive;

use pulp::Arch;

use self::kernel::{Kernel, Row, Rows};
use self::leaves::{Operand, Spectrum, Task};
use self::tree::Tree;
use self::vector::{Isa, MOST_LANES};
use super::fetch::Fetcher;
use super::{Backend, Batch, Factor, Form, Input, Part, Plan, Sink, Spectra, Worker};
use crate::algebra::{Buffer, Permutation};
use crate::corpus::WordId;

/// The range of dimensions. They must be powers of two.
pub const DIMS: RangeInclusive<usize> = 256..=8192;

/// The most memory that a thread keeps words in. A longer window brings some words into lanes more than once.
const WORD_BYTES: usize = 8 << 20;

pub fn fits(dim: usize) -> bool {
    DIMS.contains(&dim) && dim.is_power_of_two()
}

pub fn backend(arch: Arch, before: &Permutation) -> Box<dyn Backend> {
    match arch {
        #[cfg(target_arch = "x86_64")]
        Arch::V4(simd) => LanesBackend::boxed(simd, before),
        #[cfg(target_arch = "x86_64")]
        Arch::V3(simd) => LanesBackend::boxed(simd, before),
        #[cfg(target_arch = "aarch64")]
        Arch::Neon(simd) => LanesBackend::boxed(simd, before),
        _ => LanesBackend::boxed(pulp::Scalar::new(), before),
    }
}

struct LanesBackend<S> {
    simd: S,
    tree: Tree,
}

impl<S: Isa> LanesBackend<S> {
    fn boxed(simd: S, before: &Permutation) -> Box<dyn Backend> {
        Box::new(Self { simd, tree: Tree::new(before, size_of::<S::f32s>()) })
    }
}

impl<S: Isa> Backend for LanesBackend<S> {
    fn lanes(&self) -> usize {
        S::F32_LANES
    }

    fn scales(&self) -> Vec<f32> {
        // A complex value stands for its conjugate too. The first two values are real.
        (0..self.tree.dim).map(|i| if i < 2 { 1.0 } else { 2.0 } / self.tree.dim as f32).collect()
    }

    fn worker(&self) -> Box<dyn Worker + '_> {
        let kernel = Kernel { simd: self.simd, tree: &self.tree };
        Box::new(LanesWorker { kernel, memory: Memory::new(self.tree.rows()), fetcher: Fetcher::default() })
    }
}

/// The memory that a worker's buffers are cut from.
struct Memory<S: Isa> {
    rows: Buffer<Row<S>>,
    /// The rows from one buffer's start to the next one's.
    pitch: usize,
}

impl<S: Isa> Memory<S> {
    fn new(buffer_rows: usize) -> Self {
        // The odd lines keep the same row of different buffers in different cache sets.
        Self { rows: Buffer::zeros(0), pitch: buffer_rows + 17 * MOST_LANES / S::F32_LANES }
    }

    /// At least `count` separate buffers, which hold junk.
    fn buffers(&mut self, count: usize) -> impl Iterator<Item = Rows<'_, S>> {
        if self.rows.len() < count * self.pitch {
            let huge_page = (2 << 20) / size_of::<Row<S>>();
            self.rows = Buffer::zeros((count * self.pitch).next_multiple_of(huge_page));
        }
        Cell::from_mut(&mut *self.rows).as_slice_of_cells().chunks_exact(self.pitch)
    }

    fn array<const N: usize>(&mut self) -> [Rows<'_, S>; N] {
        let mut buffers = self.buffers(N);
        std::array::from_fn(|_| buffers.next().expect("as many as were asked for"))
    }
}

struct LanesWorker<'a, S: Isa> {
    kernel: Kernel<'a, S>,
    memory: Memory<S>,
    fetcher: Fetcher,
}

impl<S: Isa> LanesWorker<'_, S> {
    /// Transforms groups of vectors. `change` gets three buffers, with `from` in the lanes of the first, and returns
    /// which one holds the results.
    fn transform<const FROM_SAMPLES: bool, const TO_SAMPLES: bool>(
        &mut self,
        from: &[f32],
        to: &mut [f32],
        change: impl for<'r> Fn(Kernel<S>, [Rows<'r, S>; 3], &mut Fetcher) -> Rows<'r, S>,
    ) {
        let kernel = self.kernel;
        let dim = kernel.tree.dim;
        assert!(from.len() == to.len() && from.len().is_multiple_of(dim));
        let buffers @ [first, _, spare] = self.memory.array();
        for (from, to) in from.chunks(S::F32_LANES * dim).zip(to.chunks_mut(S::F32_LANES * dim)) {
            let lanes = from.len() / dim;
            kernel.gather::<FROM_SAMPLES>(|lane| &from[lane % lanes * dim..], first);
            let results = change(kernel, buffers, &mut self.fetcher);
            let copy = |lane: usize, vector: &[f32]| to[lane * dim..][..dim].copy_from_slice(vector);
            // SAFETY: `copy` writes only to `to`.
            unsafe { kernel.scatter::<TO_SAMPLES>(results, spare, lanes, copy) };
        }
    }

    fn run_batch(&mut self, plan: &Plan, batch: Batch, sink: &mut dyn Sink) {
        let Self { kernel, memory, fetcher } = self;
        let gather = |form, factor, to| kernel.gather::<false>(|lane| batch.get(form, factor, lane), to);
        let placeholder = |form| Spectrum::Same(batch.get(form, Factor::Placeholder, 0));

        let slots = plan.span().min(WORD_BYTES / (kernel.tree.rows() * size_of::<Row<S>>())).max(1);
        let mut buffers = memory.buffers(2 + plan.chains() + plan.totals() + slots);
        let (Some(scratch), Some(mut work)) = (buffers.next(), buffers.next()) else { unreachable!() };
        let mut chains: Vec<_> = buffers.by_ref().take(plan.chains()).collect();
        let totals: Vec<_> = buffers.by_ref().take(plan.totals()).collect();
        // A word goes into lanes once, and serves every step within its window. Each slot notes whose word it holds.
        let mut words: Vec<_> = buffers.take(slots).map(|rows| (None, rows)).collect();

        for (index, step) in plan.steps().iter().enumerate() {
            let operand = match step.input {
                Input::Nothing => Operand::Zero,
                Input::Stored(Factor::Placeholder) => Operand::Stored(placeholder(Form::Permuted)),
                Input::Stored(word) => {
                    // The register of the result is free until the leaves are done.
                    let rows = step.keep.map_or(work, |(_, register)| chains[register]);
                    gather(Form::Permuted, word, rows);
                    Operand::Stored(Spectrum::Each(rows))
                }
                Input::Chain { register, last: false } => Operand::Chain(chains[register]),
                Input::Chain { register, last: true } => {
                    // Working in place keeps one buffer less in the cache.
                    std::mem::swap(&mut work, &mut chains[register]);
                    Operand::Chain(work)
                }
            };
            let factor = match step.factor {
                Factor::Placeholder => placeholder(Form::Factor),
                Factor::Word(position) => {
                    let (held, rows) = &mut words[position as usize % slots];
                    if held.replace(position) != Some(position) {
                        gather(Form::Factor, step.factor, rows);
                    }
                    Spectrum::Each(rows)
                }
            };
            let plus = step.plus.map(|register| totals[register]);
            let total = step.total.map(|register| totals[register]);
            let keep = step.keep.map(|(part, _)| (part, work));
            kernel.bind(Task { operand, impulse: step.impulse, factor: Some(factor), plus, total, keep });
            if let Some((_, register)) = step.keep {
                fetcher.look_ahead(batch, index, sink);
                kernel.merge(work, fetcher);
                kernel.split(work, true, scratch, chains[register], fetcher);
            }
            if let (Some(label), Some(total)) = (step.emit, total) {
                let sentences = batch.sentences();
                let take = |lane, spectrum: &[f32]| sink.take(label, sentences.start + lane, spectrum);
                // SAFETY: the sink cannot reach the buffers.
                unsafe { kernel.scatter::<false>(total, work, sentences.len(), take) };
            }
        }
    }
}

impl<S: Isa> Worker for LanesWorker<'_, S> {
    fn run(&mut self, plan: &Plan, spectra: &Spectra, sentences: &[&[WordId]], sink: &mut dyn Sink) {
        assert_eq!(spectra.width, self.kernel.tree.dim);
        self.fetcher.start(plan);
        for batch in Batch::all(spectra, sentences, S::F32_LANES) {
            self.run_batch(plan, batch, sink);
        }
    }

    fn forward(&mut self, vectors: &[f32], spectra: &mut [f32]) {
        self.transform::<true, false>(vectors, spectra, |kernel, [rows, leaves, scratch], fetcher| {
            kernel.split(rows, false, scratch, leaves, fetcher);
            kernel.bind(Task { total: Some(rows), ..Task::on(Operand::Chain(leaves)) });
            rows
        });
    }

    fn inverse(&mut self, spectra: &[f32], vectors: &mut [f32]) {
        self.transform::<false, true>(spectra, vectors, |kernel, [spectra, rows, _], fetcher| {
            let operand = Operand::Stored(Spectrum::Each(spectra));
            kernel.bind(Task { keep: Some((Part::Product, rows)), ..Task::on(operand) });
            kernel.merge(rows, fetcher);
            rows
        });
    }
}
