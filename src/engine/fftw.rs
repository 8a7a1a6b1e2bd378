//! The `fftw` engine, for any dimension: two sentences ride one complex transform, as its real and imaginary parts.
//!
//! Permuting treats the two parts separately. To multiply them by different words, their spectra are taken apart
//! and put together again: with `z = x + iy`, `X[k] = (Z[k] + conj Z[−k]) / 2` and `iY[k] = (Z[k] − conj Z[−k]) / 2`.
//! A spectrum is the `dim / 2 + 1` complex values of one real vector, padded to whole cache lines.

use ::fftw::plan::{C2CPlan, C2CPlan32};
use ::fftw::types::{Flag, Sign, c32};
use bytemuck::{cast_slice, cast_slice_mut};
use pulp::{Arch, Simd};

use super::fetch::Fetcher;
use super::{Backend, Batch, Form, Input, Part, Plan, Sink, Spectra, Worker};
use crate::algebra::{Buffer, Permutation};
use crate::corpus::WordId;

/// FFTW's complex transform and its inverse, unscaled.
struct Transform {
    dim: usize,
    plans: [C2CPlan32; 2],
    signal: Buffer<c32>,
    spectrum: Buffer<c32>,
}

impl Transform {
    fn new(dim: usize) -> Self {
        let mut signal = Buffer::zeros(dim);
        let mut spectrum = Buffer::zeros(dim + 1);
        let plans = [Sign::Forward, Sign::Backward].map(|sign| {
            // Measured plans differ from run to run, and so would the last bits.
            let flags = Flag::ESTIMATE | Flag::DESTROYINPUT;
            C2CPlan32::new(&[dim], &mut signal, &mut spectrum[..dim], sign, flags).expect("FFTW plans any size")
        });
        Self { dim, plans, signal, spectrum }
    }

    fn forward(&mut self) {
        forward(&mut self.plans[0], &mut self.signal, &mut self.spectrum);
    }

    fn inverse(&mut self) {
        self.plans[1].c2c(&mut self.spectrum[..self.dim], &mut self.signal).expect("aligned as planned");
    }
}

/// Transforms `signal`, and repeats frequency 0 at the end, where its mirror image is looked for.
fn forward(plan: &mut C2CPlan32, signal: &mut [c32], spectrum: &mut [c32]) {
    let dim = signal.len();
    plan.c2c(signal, &mut spectrum[..dim]).expect("aligned as planned");
    spectrum[dim] = spectrum[0];
}

pub fn backend(arch: Arch, before: &Permutation) -> Box<dyn Backend> {
    Box::new(Fftw { arch, before: before.clone() })
}

struct Fftw {
    arch: Arch,
    before: Permutation,
}

impl Fftw {
    fn dim(&self) -> usize {
        self.before.indices().len()
    }

    /// The floats in a spectrum.
    fn width(&self) -> usize {
        (self.dim() / 2 * 2 + 2).next_multiple_of(16)
    }
}

impl Backend for Fftw {
    fn lanes(&self) -> usize {
        2
    }

    fn scales(&self) -> Vec<f32> {
        vec![1.0 / self.dim() as f32; self.width()]
    }

    fn worker(&self) -> Box<dyn Worker + '_> {
        let transform = Transform::new(self.dim());
        let fetcher = Fetcher::default();
        Box::new(FftwWorker { fftw: self, transform, fetcher, chains: Vec::new(), totals: Buffer::zeros(0) })
    }
}

/// The spectra of both lanes.
type Both = [*const c32; 2];

#[derive(Clone, Copy)]
enum Operand {
    Zero,
    Apart(Both),
    /// The `dim + 1` values of `Z`.
    Together(*const c32),
}

/// What a step does between two transforms.
#[derive(Clone, Copy)]
struct Task {
    dim: usize,
    operand: Operand,
    impulse: bool,
    factor: Option<Both>,
    plus: Option<Both>,
    total: Option<Both>,
    /// What to put together again, and where its `dim + 1` values go.
    keep: Option<(Part, *mut c32)>,
}

/// The conjugates of `values`, in reverse order.
#[inline(always)]
fn mirrored<S: Simd>(simd: S, mut values: S::c32s) -> S::c32s {
    cast_slice_mut::<S::c32s, [u32; 2]>(std::slice::from_mut(&mut values)).reverse();
    simd.conj_c32s(values)
}

impl Task {
    /// Does every frequency.
    ///
    /// # Safety
    /// Each pointer leads to a whole spectrum, and those of `total` and `keep` may be written to.
    #[inline(always)]
    unsafe fn all<S: Simd>(&self, simd: S, fetcher: &mut Fetcher) {
        let bins = self.dim / 2 + 1;
        // The largest frequency may be its own mirror image, so it is never part of a register.
        let whole = (bins - 1) / S::C32_LANES * S::C32_LANES;
        // SAFETY: the caller vouches for the pointers, and `k` stays within a spectrum.
        unsafe {
            for k in (0..whole).step_by(S::C32_LANES) {
                self.frequencies(simd, k);
                fetcher.advance(1);
            }
            for k in whole..bins {
                self.frequencies(pulp::Scalar::new(), k);
            }
        }
    }

    /// Does one register's worth of frequencies from `k` on, all of them at most `dim / 2`.
    ///
    /// # Safety
    /// As for [`Task::all`].
    #[inline(always)]
    #[expect(unsafe_op_in_unsafe_fn, reason = "one contract covers every access")]
    unsafe fn frequencies<S: Simd>(&self, simd: S, k: usize) {
        let mirror = self.dim + 1 - k - S::C32_LANES;
        let read = |from: *const c32, k: usize| from.add(k).cast::<S::c32s>().read_unaligned();
        let write = |to: *const c32, k: usize, values| to.add(k).cast::<S::c32s>().cast_mut().write_unaligned(values);
        let mut x = match self.operand {
            Operand::Zero => [simd.splat_c32s(c32::ZERO); 2],
            Operand::Apart([first, second]) => [read(first, k), read(second, k)],
            Operand::Together(z) => {
                let image = mirrored(simd, read(z, mirror));
                let z = read(z, k);
                let second = simd.conj_c32s(simd.swap_re_im_c32s(simd.sub_c32s(z, image)));
                let mut both = [simd.add_c32s(z, image), second];
                for half in cast_slice_mut::<S::c32s, f32>(&mut both) {
                    *half *= 0.5;
                }
                both
            }
        };
        for (lane, x) in x.iter_mut().enumerate() {
            if self.impulse {
                *x = simd.add_c32s(*x, simd.splat_c32s(c32::ONE));
            }
            if let Some(factor) = self.factor {
                *x = simd.mul_c32s(*x, read(factor[lane], k));
            }
            let mut total = *x;
            if let Some(plus) = self.plus {
                total = simd.add_c32s(total, read(plus[lane], k));
            }
            if let Some(to) = self.total {
                write(to[lane], k, total);
            }
            if let Some((Part::Total, _)) = self.keep {
                *x = total;
            }
        }
        if let Some((_, z)) = self.keep {
            let turned = simd.swap_re_im_c32s(simd.conj_c32s(x[1]));
            write(z, mirror, mirrored(simd, simd.sub_c32s(x[0], turned)));
            write(z, k, simd.add_c32s(x[0], turned));
        }
    }
}

/// Does `task` with the instructions of `arch`, and lets `fetcher` go on beside it.
///
/// # Safety
/// As for [`Task::all`].
unsafe fn perform(arch: Arch, task: Task, fetcher: &mut Fetcher) {
    struct Pass<'a>(Task, &'a mut Fetcher);

    impl pulp::WithSimd for Pass<'_> {
        type Output = ();

        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) {
            let Self(task, fetcher) = self;
            // Each arm is the same loop. For the listed tasks the compiler knows every branch. The tokens of a task serve
            // first as a pattern, then as a value.
            macro_rules! specialize {
                ($($known:tt),*) => {
                    match (task.operand, task.impulse, task.factor, task.plus, task.total, task.keep) {
                        $($known => {
                            let (operand, impulse, factor, plus, total, keep) = $known;
                            let task = Task { dim: task.dim, operand, impulse, factor, plus, total, keep };
                            // SAFETY: only `perform` can make a `Pass`, and its caller vouches for the task.
                            unsafe { task.all(simd, fetcher) }
                        })*
                    }
                };
            }
            use {Operand::Apart, Operand::Together, Part::Product};
            specialize!(
                (Apart(first), true, Some(word), None, None, Some((Product, to))),
                (Together(chain), true, Some(word), None, None, Some((Product, to))),
                (Together(chain), true, Some(word), None, Some(total), Some((Product, to))),
                (Together(chain), false, Some(word), Some(plus), Some(total), Some((Product, to))),
                (Together(chain), false, Some(word), Some(plus), Some(total), None),
                any
            );
        }
    }

    arch.dispatch(Pass(task, fetcher));
}

struct FftwWorker<'a> {
    fftw: &'a Fftw,
    transform: Transform,
    fetcher: Fetcher,
    /// `Z` for each chain register.
    chains: Vec<Buffer<c32>>,
    /// Two spectra for each total register.
    totals: Buffer<f32>,
}

impl FftwWorker<'_> {
    fn task(&self) -> Task {
        Task {
            dim: self.fftw.dim(),
            operand: Operand::Zero,
            impulse: false,
            factor: None,
            plus: None,
            total: None,
            keep: None,
        }
    }

    fn reserve(&mut self, chains: usize, totals: usize) {
        let dim = self.fftw.dim();
        self.chains.resize_with(chains.max(self.chains.len()), || Buffer::zeros(dim + 1));
        if self.totals.len() < 2 * totals * self.fftw.width() {
            self.totals = Buffer::zeros(2 * totals * self.fftw.width());
        }
    }

    fn total(&mut self, register: usize) -> Both {
        let width = self.fftw.width();
        let both = self.totals[2 * register * width..][..2 * width].as_mut_ptr();
        [both.cast_const().cast(), both.wrapping_add(width).cast_const().cast()]
    }

    fn run_batch(&mut self, plan: &Plan, batch: Batch, sink: &mut dyn Sink) {
        let width = self.fftw.width();
        assert_eq!(batch.spectra.width, width);
        self.reserve(plan.chains(), plan.totals());
        for (index, step) in plan.steps().iter().enumerate() {
            let both = |form, factor| [0, 1].map(|lane| batch.get(form, factor, lane).as_ptr().cast());
            self.fetcher.look_ahead(batch, index, sink);
            let operand = match step.input {
                Input::Nothing => Operand::Zero,
                Input::Stored(factor) => Operand::Apart(both(Form::Permuted, factor)),
                Input::Chain { register, .. } => Operand::Together(self.chains[register].as_ptr()),
            };
            let task = Task {
                operand,
                impulse: step.impulse,
                factor: Some(both(Form::Factor, step.factor)),
                plus: step.plus.map(|register| self.total(register)),
                total: step.total.map(|register| self.total(register)),
                keep: step.keep.map(|(part, _)| (part, self.transform.spectrum.as_mut_ptr())),
                ..self.task()
            };
            // SAFETY: each pointer is that of a whole spectrum, and what is written belongs to this worker.
            unsafe { perform(self.fftw.arch, task, &mut self.fetcher) };
            if let Some((_, register)) = step.keep {
                self.transform.inverse();
                let Transform { dim, plans: [plan, _], signal, spectrum } = &mut self.transform;
                let moved = &mut spectrum[..*dim];
                self.fftw.before.apply(cast_slice::<c32, u64>(signal), cast_slice_mut(moved));
                forward(plan, moved, &mut self.chains[register]);
            }
            if let (Some(label), Some(register)) = (step.emit, step.total) {
                for (lane, sentence) in batch.sentences().enumerate() {
                    sink.take(label, sentence, &self.totals[(2 * register + lane) * width..][..width]);
                }
            }
        }
    }
}

impl Worker for FftwWorker<'_> {
    fn run(&mut self, plan: &Plan, spectra: &Spectra, sentences: &[&[WordId]], sink: &mut dyn Sink) {
        self.fetcher.start(plan);
        for batch in Batch::all(spectra, sentences, self.fftw.lanes()) {
            self.run_batch(plan, batch, sink);
        }
    }

    fn forward(&mut self, vectors: &[f32], spectra: &mut [f32]) {
        let dim = self.fftw.dim();
        let width = self.fftw.width();
        self.reserve(0, 1);
        for (vectors, spectra) in vectors.chunks(2 * dim).zip(spectra.chunks_mut(2 * width)) {
            let (first, second) = vectors.split_at(dim);
            for (i, sample) in self.transform.signal.iter_mut().enumerate() {
                *sample = c32::new(first[i], second.get(i).copied().unwrap_or(0.0));
            }
            self.transform.forward();
            let operand = Operand::Together(self.transform.spectrum.as_ptr());
            let total = Some(self.total(0));
            let task = Task { operand, total, ..self.task() };
            // SAFETY: each pointer is that of a whole spectrum, and what is written belongs to this worker.
            unsafe { perform(self.fftw.arch, task, &mut self.fetcher) };
            spectra.copy_from_slice(&self.totals[..spectra.len()]);
        }
    }

    fn inverse(&mut self, spectra: &[f32], vectors: &mut [f32]) {
        let dim = self.fftw.dim();
        let width = self.fftw.width();
        let zero = vec![0.0; width];
        // One at a time: a frequent word's sum would drown its partner's in rounding errors.
        for (spectrum, vector) in spectra.chunks_exact(width).zip(vectors.chunks_exact_mut(dim)) {
            let operand = Operand::Apart([spectrum.as_ptr().cast(), zero.as_ptr().cast()]);
            let keep = Some((Part::Product, self.transform.spectrum.as_mut_ptr()));
            let task = Task { operand, keep, ..self.task() };
            // SAFETY: each pointer is that of a whole spectrum, and what is written belongs to this worker.
            unsafe { perform(self.fftw.arch, task, &mut self.fetcher) };
            self.transform.inverse();
            vector.iter_mut().zip(&*self.transform.signal).for_each(|(out, sample)| *out = sample.re);
        }
    }
}
