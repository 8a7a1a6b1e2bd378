//! The `lanes` engine: a sentence in each SIMD lane, and one fused step for all of them.
//!
//! This file runs a plan: it owns the buffers, brings spectra into lanes, and takes totals out.

mod butterfly;
mod kernel;
mod tree;
mod vector;

use std::ops::RangeInclusive;

use pulp::Arch;

use self::kernel::{Kernel, Rows, Source, Spectrum, Task};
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
        Arch::V4(simd) => Lanes::boxed(simd, before),
        #[cfg(target_arch = "x86_64")]
        Arch::V3(simd) => Lanes::boxed(simd, before),
        #[cfg(target_arch = "aarch64")]
        Arch::Neon(simd) => Lanes::boxed(simd, before),
        _ => Lanes::boxed(pulp::Scalar::new(), before),
    }
}

struct Lanes<S> {
    simd: S,
    tree: Tree,
}

impl<S: Isa> Lanes<S> {
    fn boxed(simd: S, before: &Permutation) -> Box<dyn Backend> {
        Box::new(Self { simd, tree: Tree::new(before, size_of::<S::f32s>()) })
    }
}

impl<S: Isa> Backend for Lanes<S> {
    fn lanes(&self) -> usize {
        S::F32_LANES
    }

    fn scales(&self) -> Vec<f32> {
        // A complex value stands for its conjugate too. The first two values are real.
        (0..self.tree.dim).map(|i| if i < 2 { 1.0 } else { 2.0 } / self.tree.dim as f32).collect()
    }

    fn worker(&self) -> Box<dyn Worker + '_> {
        let kernel = Kernel { simd: self.simd, tree: &self.tree, one: 1.0 };
        Box::new(Machine { kernel, memory: Buffer::zeros(0), fetcher: Fetcher::default() })
    }
}

struct Machine<'a, S: Isa> {
    kernel: Kernel<'a, S>,
    memory: Buffer<S::f32s>,
    fetcher: Fetcher,
}

/// The `FnOnce` bound matters: any other closure is called through a shim that is compiled for plain instructions.
#[inline(always)]
fn compiled<S: Isa>(simd: S, calls: impl FnOnce()) {
    simd.vectorize(calls);
}

/// Runs kernel calls, compiled for the kernel's instruction set.
macro_rules! kernel {
    ($machine:ident, $calls:expr) => {
        compiled(
            $machine.kernel.simd,
            #[inline(always)]
            // SAFETY: buffers come from `Machine::buffers`, and rows from slices whose lengths were checked.
            || unsafe { $calls },
        )
    };
}

/// Which word each of a few buffers holds. A word goes into lanes once, and serves every step within its window.
struct Held<S: Isa> {
    buffers: Vec<Rows<S>>,
    positions: Vec<Option<u32>>,
}

impl<S: Isa> Machine<'_, S> {
    /// Separate buffers, which hold junk. They last until the next call.
    fn buffers(&mut self, count: usize) -> Vec<Rows<S>> {
        // The odd lines keep the same row of different buffers in different cache sets.
        let rows = self.kernel.tree.rows() + 17 * MOST_LANES / S::F32_LANES;
        if self.memory.len() < count * rows {
            self.memory = Buffer::zeros((count * rows).max((2 << 20) / size_of::<S::f32s>()));
        }
        let start = self.memory.as_mut_ptr();
        (0..count).map(|index| start.wrapping_add(index * rows)).collect()
    }

    /// Brings each lane's row of `table` for `factor` into `buffer`.
    fn bring(&self, batch: Batch, form: Form, factor: Factor, buffer: Rows<S>) {
        let rows: [_; MOST_LANES] = std::array::from_fn(|lane| batch.get(form, factor, lane).as_ptr());
        kernel!(self, self.kernel.gather::<false>(&rows, buffer));
    }

    /// Hands each of the first `lanes` lanes of `buffer` to `take`, by way of `spare`.
    fn hand_out<const SAMPLES: bool>(
        &self,
        (buffer, spare): (Rows<S>, Rows<S>),
        lanes: usize,
        mut take: impl FnMut(usize, &[f32]),
    ) {
        let (dim, vectors) = (self.kernel.tree.dim, spare.cast::<f32>());
        let pitch = dim + MOST_LANES;
        kernel!(self, self.kernel.scatter::<SAMPLES>(buffer, vectors, pitch));
        for lane in 0..lanes {
            // SAFETY: a buffer has more than `pitch` rows, and the line above wrote these values.
            take(lane, unsafe { std::slice::from_raw_parts(vectors.add(lane * pitch), dim) });
        }
    }

    fn columns(&mut self, task: Task<S>) {
        kernel!(self, self.kernel.columns(&{ task }, &mut self.fetcher));
    }

    fn merge_root(&mut self, work: Rows<S>) {
        kernel!(self, self.kernel.root::<false>(work, &mut self.fetcher));
    }

    /// Transforms groups of vectors: `change` gets a buffer with `from` in its lanes, and leaves the results there.
    fn transform<const FROM_SAMPLES: bool, const TO_SAMPLES: bool>(
        &mut self,
        (from, to): (&[f32], &mut [f32]),
        change: impl Fn(&mut Self, Task<S>),
    ) {
        let dim = self.kernel.tree.dim;
        assert!(from.len() == to.len() && from.len().is_multiple_of(dim));
        let &[work, spare] = self.buffers(2).as_slice() else { unreachable!() };
        for (from, to) in from.chunks(S::F32_LANES * dim).zip(to.chunks_mut(S::F32_LANES * dim)) {
            let lanes = from.len() / dim;
            let rows: [_; MOST_LANES] = std::array::from_fn(|lane| from[lane % lanes * dim..].as_ptr());
            kernel!(self, self.kernel.gather::<FROM_SAMPLES>(&rows, work));
            let source = Source::Zero;
            change(self, Task { source, impulse: false, factor: None, plus: None, total: None, keep: None, work });
            self.hand_out::<TO_SAMPLES>((work, spare), lanes, |lane, row| to[lane * dim..][..dim].copy_from_slice(row));
        }
    }
}

impl<S: Isa> Worker for Machine<'_, S> {
    fn run(&mut self, plan: &Plan, spectra: &Spectra, sentences: &[&[WordId]], sink: &mut dyn Sink) {
        assert!(sentences.len() <= S::F32_LANES && spectra.width == self.kernel.tree.dim);
        let batch = Batch { spectra, sentences };
        let slots = plan.span().min(WORD_BYTES / (self.kernel.tree.rows() * size_of::<S::f32s>())).max(1);
        let mut chains = self.buffers(1 + plan.chains() + plan.totals() + slots);
        let mut held = Held::<S> { buffers: chains.split_off(chains.len() - slots), positions: vec![None; slots] };
        let totals = chains.split_off(1 + plan.chains());
        let spare = chains.pop().expect("one more than the chains");
        let mut newest = None;
        self.fetcher.look_ahead(plan.steps(), newest, batch, sink);
        for (index, step) in plan.steps().iter().enumerate() {
            let same = |form| Spectrum::Same(batch.get(form, Factor::Placeholder, 0).as_ptr());
            let keep = step.keep.map(|(_, register)| chains[register]);
            let mut work = spare;
            let source = match step.input {
                Input::Nothing => Source::Zero,
                Input::Stored(Factor::Placeholder) => Source::Spectrum(same(Form::Permuted)),
                Input::Stored(word) => {
                    self.bring(batch, Form::Permuted, word, work);
                    Source::Spectrum(Spectrum::Each(work))
                }
                Input::Chain { register, last } => {
                    if last {
                        work = chains[register];
                    }
                    Source::Chain(chains[register])
                }
            };
            let factor = match step.factor {
                Factor::Placeholder => same(Form::Factor),
                Factor::Word(position) => {
                    let slot = position as usize % slots;
                    if held.positions[slot].replace(position) != Some(position) {
                        self.bring(batch, Form::Factor, step.factor, held.buffers[slot]);
                    }
                    newest = newest.max(Some(position));
                    Spectrum::Each(held.buffers[slot])
                }
            };
            let (plus, total) = (step.plus.map(|at| totals[at]), step.total.map(|at| totals[at]));
            let part = step.keep.map(|(part, _)| part);
            self.columns(Task { source, impulse: step.impulse, factor: Some(factor), plus, total, keep: part, work });
            if let Some(chain) = keep {
                self.merge_root(work);
                kernel!(self, self.kernel.permute(work, chain));
            }
            if let (Some(label), Some(total)) = (step.emit, total) {
                self.hand_out::<false>((total, work), sentences.len(), |lane, spectrum| {
                    sink.take(label, lane, spectrum)
                });
                self.fetcher.look_ahead(&plan.steps()[index + 1..], newest, batch, sink);
            }
        }
    }

    fn forward(&mut self, vectors: &[f32], spectra: &mut [f32]) {
        self.transform::<true, false>((vectors, spectra), |machine, task| {
            kernel!(machine, machine.kernel.root::<true>(task.work, &mut machine.fetcher));
            machine.columns(Task { source: Source::Chain(task.work), total: Some(task.work), ..task });
        });
    }

    fn inverse(&mut self, spectra: &[f32], vectors: &mut [f32]) {
        self.transform::<false, true>((spectra, vectors), |machine, task| {
            machine.columns(Task {
                source: Source::Spectrum(Spectrum::Each(task.work)),
                keep: Some(Part::Product),
                ..task
            });
            machine.merge_root(task.work);
        });
    }
}
