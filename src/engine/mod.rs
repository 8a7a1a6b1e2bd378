//! "Permute, then convolve", the step that nearly all the time goes to, with two back ends.
//!
//! An engine runs one [`Plan`] on several sentences side by side, one in each *lane*. Vectors go in and come out as
//! *spectra*: coordinates of the engine's own, which can be added like the vectors that they stand for.
//!
//! ```
//! use hololex::algebra::{Basis, Dim, Matrix, random, vector};
//! use hololex::corpus::WordId;
//! use hololex::engine::{Bind, Choice, Convolver, Engine, Factor, Planner};
//!
//! let dim = Dim::new(256)?;
//! let basis = Basis::new(0, dim);
//! let words = Matrix::from_fn(2, 256, |row, out| random::word_vector(0, ["eagles", "soar"][row], out));
//!
//! // The bigram (P_before e₀) * e₁.
//! let mut planner = Planner::default();
//! let first = planner.bind(Bind { chain: None, impulse: true, factor: Factor::Word(0), plus: None });
//! let both = planner.bind(Bind { chain: Some(first.product), impulse: false, factor: Factor::Word(1), plus: None });
//! planner.emit(both.total, 0);
//!
//! let engine = Engine::new(Choice::Auto, &basis)?;
//! let mut worker = engine.worker();
//! let mut spectrum = Vec::new();
//! let sentences: [&[WordId]; 1] = [&[WordId(0), WordId(1)]];
//! worker.run(&planner.finish(), &engine.spectra(&words), &sentences, &mut |_, _, total: &[f32]| spectrum = total.to_vec());
//! let mut bigram = vec![0.0; 256];
//! worker.inverse(&spectrum, &mut bigram);
//!
//! let mut expected = vec![0.0; 256];
//! Convolver::new(&basis)?.bind(words.row(0), words.row(1), &mut expected)?;
//! assert!(vector::cosine(&bigram, &expected) > 0.9999);
//! # Ok::<(), hololex::Error>(())
//! ```

mod convolver;
mod fetch;
mod fftw;
mod lanes;
mod plan;
#[cfg(test)]
mod tests;

use std::ops::Range;

use pulp::Arch;
use rayon::prelude::*;

pub use convolver::Convolver;
pub use plan::{Bind, Bound, Factor, Input, Part, Plan, Planner, Step, Total, Value};

use crate::algebra::{Basis, Buffer, Matrix, simd};
use crate::corpus::WordId;
use crate::error::Setting;
use crate::{Error, Result};

/// The rows of this many of the most frequent words stay in the cache, so fetching them ahead only costs time.
pub const CACHED_WORDS: usize = 16;

/// Which engine to use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Choice {
    /// The faster one that applies.
    #[default]
    Auto,
    /// FFTW, for any dimension.
    Fftw,
    /// The fused SIMD step, for powers of two from 256 to 8192.
    Lanes,
}

/// Receives the totals that a plan emits. A closure of `(label, sentence, spectrum)` is one.
pub trait Sink {
    /// Takes the total that the sentence with this index has for `label`.
    fn take(&mut self, label: u32, sentence: usize, spectrum: &[f32]);

    /// The addresses that [`Sink::take`] will write to, so that the engine can fetch them while it computes.
    fn destination(&self, _label: u32, _sentence: usize) -> Option<Range<usize>> {
        None
    }
}

impl<F: FnMut(u32, usize, &[f32])> Sink for F {
    fn take(&mut self, label: u32, sentence: usize, spectrum: &[f32]) {
        self(label, sentence, spectrum);
    }
}

/// One thread's share of an engine: its scratch space, and what it can do with it.
pub trait Worker {
    /// Runs `plan` on `sentences`, [`Engine::lanes`] at a time. Past a sentence's end, each word counts as a zero vector.
    fn run(&mut self, plan: &Plan, spectra: &Spectra, sentences: &[&[WordId]], sink: &mut dyn Sink);

    /// The unscaled Fourier transforms of any number of vectors.
    fn forward(&mut self, vectors: &[f32], spectra: &mut [f32]);

    /// The vectors that any number of emitted spectra, or sums of them, stand for.
    fn inverse(&mut self, spectra: &[f32], vectors: &mut [f32]);
}

trait Backend: Send + Sync {
    fn lanes(&self) -> usize;

    /// For each value of a spectrum, the factor that makes [`Worker::inverse`] undo [`Worker::forward`].
    fn scales(&self) -> Vec<f32>;

    fn worker(&self) -> Box<dyn Worker + '_>;
}

/// Two spectra for each word, and after them those of `Φ` and of the zero vector.
pub struct Spectra {
    /// A row holds both spectra, and then a cache line of padding, so that rows start in different cache sets.
    table: Buffer<f32>,
    width: usize,
    words: usize,
}

/// Which of a word's spectra is meant.
#[derive(Clone, Copy)]
enum Form {
    /// That of `e`, scaled.
    Factor,
    /// That of `P_before e`, which spares each chain its first transforms.
    Permuted,
}

impl Spectra {
    /// The floats from one row's start to the next one's.
    fn pitch(width: usize) -> usize {
        2 * width + 16
    }

    #[inline]
    fn row(&self, form: Form, row: usize) -> &[f32] {
        &self.table[row * Self::pitch(self.width) + form as usize * self.width..][..self.width]
    }

    /// `Φ`, as a plan would emit it.
    pub fn placeholder(&self) -> &[f32] {
        self.row(Form::Factor, self.words)
    }
}

/// The sentences of a run that are in the lanes together.
#[derive(Clone, Copy)]
struct Batch<'a> {
    spectra: &'a Spectra,
    all: &'a [&'a [WordId]],
    lanes: usize,
    /// How many batches come before it.
    number: usize,
}

impl<'a> Batch<'a> {
    /// The batches of a run.
    fn all(spectra: &'a Spectra, all: &'a [&'a [WordId]], lanes: usize) -> impl Iterator<Item = Self> {
        (0..all.len().div_ceil(lanes)).map(move |number| Self { spectra, all, lanes, number })
    }

    /// The number of batches in the run.
    fn count(self) -> usize {
        self.all.len().div_ceil(self.lanes)
    }

    /// The index of each lane's sentence. The last batch may leave some lanes empty.
    fn sentences(self) -> Range<usize> {
        self.number * self.lanes..self.all.len().min((self.number + 1) * self.lanes)
    }

    /// The spectrum of `factor` in `lane`.
    #[inline]
    fn get(self, form: Form, factor: Factor, lane: usize) -> &'a [f32] {
        let placeholder = self.spectra.words;
        let zero = placeholder + 1;
        let row = match factor {
            Factor::Placeholder => placeholder,
            Factor::Word(position) => {
                let sentence = self.all.get(self.number * self.lanes + lane);
                sentence.and_then(|words| words.get(position as usize)).map_or(zero, |word| word.index())
            }
        };
        self.spectra.row(form, row)
    }
}

/// A back end, set up for one basis.
pub struct Engine {
    backend: Box<dyn Backend>,
    name: &'static str,
    instructions: &'static str,
    scales: Vec<f32>,
    basis: Basis,
}

impl Engine {
    /// Vectors are transformed in groups of this many. It is fixed, since `fftw`'s last bits depend on the pairing.
    pub const GROUP: usize = 16;

    /// The engine that `choice` means for this dimension on this processor.
    pub fn new(choice: Choice, basis: &Basis) -> Result<Self> {
        Self::on(simd::chosen()?, choice, basis)
    }

    fn on((instructions, arch): (&'static str, Arch), choice: Choice, basis: &Basis) -> Result<Self> {
        let dim = basis.placeholder().len();
        let (name, backend) = match choice {
            Choice::Lanes if !lanes::fits(dim) => {
                let (least, most) = lanes::DIMS.into_inner();
                let rule = format!("a dimension that is a power of two from {least} to {most}");
                let engine = Setting("engine");
                return Err(Error::invalid(format!("{engine} lanes needs {rule}, not {dim}; use {engine} fftw")));
            }
            Choice::Lanes => ("lanes", lanes::backend(arch, basis.before())),
            Choice::Auto if lanes::fits(dim) && !matches!(arch, Arch::Scalar) => {
                ("lanes", lanes::backend(arch, basis.before()))
            }
            Choice::Auto | Choice::Fftw => ("fftw", fftw::backend(arch, basis.before())),
        };
        Ok(Self { scales: backend.scales(), backend, name, instructions, basis: basis.clone() })
    }

    /// `lanes` or `fftw`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The instruction set in use.
    pub fn instructions(&self) -> &'static str {
        self.instructions
    }

    /// How many sentences run side by side.
    pub fn lanes(&self) -> usize {
        self.backend.lanes()
    }

    /// The basis that it was set up for.
    pub fn basis(&self) -> &Basis {
        &self.basis
    }

    /// The number of values in a vector.
    pub fn dim(&self) -> usize {
        self.basis.placeholder().len()
    }

    /// The number of values in a spectrum.
    pub fn width(&self) -> usize {
        self.scales.len()
    }

    /// Scratch space for one thread. It is large, so keep it for many runs.
    pub fn worker(&self) -> Box<dyn Worker + '_> {
        self.backend.worker()
    }

    /// The spectra of `words`, which has an environment vector in each row.
    pub fn spectra(&self, words: &Matrix) -> Spectra {
        self.weighted_spectra(words, |_| 1.0)
    }

    /// The spectra of the rows of `words`, each times its `weight`.
    pub fn weighted_spectra(&self, words: &Matrix, weight: impl Fn(usize) -> f32 + Sync) -> Spectra {
        let dim = self.dim();
        let width = self.width();
        let pitch = Spectra::pitch(width);
        let mut table = Buffer::shared((words.len() + 2) * pitch);
        let all_but_zero = &mut table[..(words.len() + 1) * pitch];
        all_but_zero.par_chunks_mut(Self::GROUP * pitch).enumerate().for_each_init(
            || (self.worker(), vec![0.0; Self::GROUP * 2 * dim], vec![0.0; Self::GROUP * 2 * width]),
            |(worker, vectors, spectra), (group, rows)| {
                let count = rows.len() / pitch;
                for (row, both) in (group * Self::GROUP..).zip(vectors.chunks_mut(2 * dim)).take(count) {
                    let (vector, weight) =
                        if row < words.len() { (words.row(row), weight(row)) } else { (self.basis.placeholder(), 1.0) };
                    let (plain, permuted) = both.split_at_mut(dim);
                    plain.iter_mut().zip(vector).for_each(|(out, value)| *out = weight * value);
                    self.basis.before().apply(plain, permuted);
                }
                worker.forward(&vectors[..count * 2 * dim], &mut spectra[..count * 2 * width]);
                for (row, both) in rows.chunks_mut(pitch).zip(spectra.chunks(2 * width)) {
                    row[..2 * width].copy_from_slice(both);
                    row.iter_mut().zip(&self.scales).for_each(|(value, scale)| *value *= scale);
                }
            },
        );
        Spectra { table, width, words: words.len() }
    }
}
