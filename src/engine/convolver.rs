//! Binding and unbinding of given vectors, on the `lanes` engine where that applies, and otherwise on FFTW.
//!
//! A pair's bits do not depend on the rest of its batch. That rules out the `fftw` engine, which transforms two vectors
//! as one, so other dimensions take FFTW's real transforms.

use ::fftw::plan::{C2RPlan, C2RPlan32, R2CPlan, R2CPlan32};
use ::fftw::types::{Flag, c32};
use rayon::prelude::*;

use super::{Choice, Engine, Worker};
use crate::algebra::simd::{LINE, prefetch, vectorized};
use crate::algebra::{Basis, Buffer, Permutation};
use crate::{Error, Result, interrupt};

/// The fewest pairs that are worth a thread's setting up.
const SHARE: usize = 512;

/// Binds vectors that are given. Training uses the [`Engine`] itself, which keeps them as spectra between steps.
///
/// Each method takes whole vectors, one after another, and writes a result to `out` for each pair. A single vector goes
/// with each of the other side.
pub struct Convolver {
    engine: Engine,
}

/// Whether the first spectrum is multiplied as it is, or as its conjugate.
#[derive(Clone, Copy, PartialEq)]
enum Product {
    Convolution,
    Correlation,
}

impl Convolver {
    /// A convolver for the `P_before` of `basis`.
    pub fn new(basis: &Basis) -> Result<Self> {
        Ok(Self { engine: Engine::new(Choice::Auto, basis)? })
    }

    /// `(P_before left) * right`.
    pub fn bind(&self, left: &[f32], right: &[f32], out: &mut [f32]) -> Result<()> {
        self.convolve(left, Some(self.engine.basis.before()), right, Product::Convolution, out)
    }

    /// An estimate of `right`, from a `trace` that holds `(P_before left) * right`.
    pub fn unbind_right(&self, trace: &[f32], left: &[f32], out: &mut [f32]) -> Result<()> {
        self.convolve(left, Some(self.engine.basis.before()), trace, Product::Correlation, out)
    }

    /// An estimate of `left`, from a `trace` that holds `(P_before left) * right`.
    pub fn unbind_left(&self, trace: &[f32], right: &[f32], out: &mut [f32]) -> Result<()> {
        self.convolve(right, None, trace, Product::Correlation, out)?;
        let after = self.engine.basis.before().inverse();
        out.par_chunks_mut(self.engine.dim()).for_each_init(Vec::new, |moved, row| {
            row.clone_into(moved);
            after.apply(moved, row);
        });
        Ok(())
    }

    /// The `product` of each vector of `a`, after the `permutation`, with its partner in `b`.
    fn convolve(
        &self,
        a: &[f32],
        permutation: Option<&Permutation>,
        b: &[f32],
        product: Product,
        out: &mut [f32],
    ) -> Result<()> {
        let dim = self.engine.dim();
        assert!(a.len().is_multiple_of(dim) && b.len().is_multiple_of(dim));
        let count = match (a.len() / dim, b.len() / dim) {
            (1, count) | (count, 1) => count,
            (first, second) if first == second => first,
            (first, second) => return Err(Error::invalid(format!("{first} vectors cannot be paired with {second}"))),
        };
        assert_eq!(out.len(), count * dim);

        let groups = out.par_chunks_mut(Engine::GROUP * dim).enumerate().with_min_len(SHARE / Engine::GROUP);
        let workspace = || (self.transforms(), vec![0.0; Engine::GROUP * dim], vec![0.0; Engine::GROUP * dim]);
        groups.for_each_init(workspace, |(transforms, room_for_a, room_for_b), (group, out)| {
            interrupt::check();
            let start = group * Engine::GROUP * dim;
            let a = gather(a, start, permutation, dim, &mut room_for_a[..out.len()]);
            let b = gather(b, start, None, dim, &mut room_for_b[..out.len()]);
            transforms.convolve(a, b, product, out);
        });
        Ok(())
    }

    fn transforms(&self) -> Box<dyn Transforms + '_> {
        let engine = &self.engine;
        if engine.name() == "lanes" {
            let spectra = [(); 2].map(|()| Buffer::zeros(Engine::GROUP * engine.dim()));
            Box::new(InLanes { engine, worker: engine.worker(), spectra })
        } else {
            Box::new(OnFftw::new(engine.dim()))
        }
    }
}

/// As many vectors of `all` as fit the `room`, from the value `start` on, each after the `permutation`. A single
/// vector is repeated.
fn gather<'a>(
    all: &'a [f32],
    start: usize,
    permutation: Option<&Permutation>,
    dim: usize,
    room: &'a mut [f32],
) -> &'a [f32] {
    if permutation.is_none() && all.len() > dim {
        return &all[start..][..room.len()];
    }
    for (vector, out) in all[start % all.len()..].chunks(dim).cycle().zip(room.chunks_mut(dim)) {
        // A permutation reads at random, so the processor would not fetch the next vector by itself.
        let next = vector.as_ptr_range().end.addr();
        (next..next + size_of_val(vector)).step_by(LINE).for_each(prefetch);
        match permutation {
            Some(permutation) => permutation.apply(vector, out),
            None => out.copy_from_slice(vector),
        }
    }
    room
}

/// One thread's means of convolving up to [`Engine::GROUP`] pairs.
trait Transforms {
    fn convolve(&mut self, a: &[f32], b: &[f32], product: Product, out: &mut [f32]);
}

struct InLanes<'a> {
    engine: &'a Engine,
    worker: Box<dyn Worker + 'a>,
    spectra: [Buffer<f32>; 2],
}

impl Transforms for InLanes<'_> {
    fn convolve(&mut self, a: &[f32], b: &[f32], product: Product, out: &mut [f32]) {
        let [of_a, of_b] = self.spectra.each_mut().map(|spectra| &mut spectra[..out.len()]);
        self.worker.forward(a, of_a);
        self.worker.forward(b, of_b);
        let scales = &self.engine.scales;
        for (of_a, of_b) in of_a.chunks(scales.len()).zip(of_b.chunks_mut(scales.len())) {
            // A spectrum starts with the two frequencies that are real. All its other values are complex pairs.
            for at in 0..2 {
                of_b[at] *= of_a[at] * scales[at];
            }
            multiply(bytemuck::cast_slice(&of_a[2..]), product, scales[2], bytemuck::cast_slice_mut(&mut of_b[2..]));
        }
        self.worker.inverse(of_b, out);
    }
}

struct OnFftw {
    forward: R2CPlan32,
    inverse: C2RPlan32,
    signal: Buffer<f32>,
    spectra: [Buffer<c32>; 2],
}

impl OnFftw {
    fn new(dim: usize) -> Self {
        let mut signal = Buffer::zeros(dim);
        let mut spectra = [(); 2].map(|()| Buffer::zeros(dim / 2 + 1));
        // Measured plans differ from run to run, and so would the last bits.
        let flags = || Flag::ESTIMATE | Flag::DESTROYINPUT;
        let forward = R2CPlan32::new(&[dim], &mut signal, &mut spectra[0], flags()).expect("FFTW plans any size");
        let inverse = C2RPlan32::new(&[dim], &mut spectra[0], &mut signal, flags()).expect("FFTW plans any size");
        Self { forward, inverse, signal, spectra }
    }
}

impl Transforms for OnFftw {
    fn convolve(&mut self, a: &[f32], b: &[f32], product: Product, out: &mut [f32]) {
        let dim = self.signal.len();
        for ((a, b), out) in a.chunks(dim).zip(b.chunks(dim)).zip(out.chunks_mut(dim)) {
            for (vector, spectrum) in [a, b].into_iter().zip(&mut self.spectra) {
                self.signal.copy_from_slice(vector);
                self.forward.r2c(&mut self.signal, spectrum).expect("aligned as planned");
            }
            let [of_a, of_b] = &mut self.spectra;
            multiply(of_a, product, 1.0 / dim as f32, of_b);
            self.inverse.c2r(of_b, &mut self.signal).expect("aligned as planned");
            out.copy_from_slice(&self.signal);
        }
    }
}

/// Multiplies the spectrum `b` by `a` or its conjugate, and by `scale`.
fn multiply(a: &[c32], product: Product, scale: f32, b: &mut [c32]) {
    let imaginary_scale = if product == Product::Correlation { -scale } else { scale };
    vectorized(
        #[inline(always)]
        || {
            for (b, a) in b.iter_mut().zip(a) {
                *b *= c32::new(a.re * scale, a.im * imaginary_scale);
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::algebra::{Dim, Matrix, random, simd, vector};

    /// `(P_before left) * right`, as it is defined.
    fn bind(before: &Permutation, left: &[f32], right: &[f32]) -> Vec<f32> {
        let dim = left.len();
        let term = |i: usize, j: usize| f64::from(left[before.indices()[j] as usize] * right[(dim + i - j) % dim]);
        (0..dim).map(|i| (0..dim).map(|j| term(i, j)).sum::<f64>() as f32).collect()
    }

    #[test]
    fn every_dimension_and_instruction_set_follows_the_definition() {
        for dim in (2..50).chain([256, 300, 301, 512]) {
            let basis = Basis::new(0, Dim::new(dim).unwrap());
            let [left, right] = [0, 1].map(|seed| {
                Matrix::from_fn(18, dim, |row, out| {
                    random::word_vector(seed, &row.to_string(), out);
                    out[0] += 0.5;
                })
            });
            for (name, arch) in simd::available() {
                let convolver = Convolver { engine: Engine::on((name, arch), Choice::Auto, &basis).unwrap() };
                let mut bound = Matrix::zeros(18, dim);
                convolver.bind(left.values(), right.values(), bound.values_mut()).unwrap();
                for row in [0, 17] {
                    let mut error = bind(basis.before(), left.row(row), right.row(row));
                    vector::add(&mut error, -1.0, bound.row(row));
                    assert!(vector::norm(&error) < 1e-6, "{dim} {name}");
                }
                let mut alone = vec![f32::NAN; dim];
                convolver.bind(left.row(17), right.row(17), &mut alone).unwrap();
                assert_eq!(alone, bound.row(17), "{dim} {name}");
            }
        }
    }

    #[test]
    fn unbinding_finds_each_side_again() {
        for dim in [500, 512] {
            let words = Matrix::from_fn(2, dim, |row, out| random::word_vector(0, &row.to_string(), out));
            let [left, right] = [words.row(0), words.row(1)];
            let convolver = Convolver::new(&Basis::new(0, Dim::new(dim).unwrap())).unwrap();
            let mut trace = vec![0.0; dim];
            let mut found = vec![0.0; dim];
            convolver.bind(left, right, &mut trace).unwrap();
            convolver.unbind_left(&trace, right, &mut found).unwrap();
            assert!(vector::cosine(&found, left) > 0.6);
            convolver.unbind_right(&trace, left, &mut found).unwrap();
            assert!(vector::cosine(&found, right) > 0.6);
        }
    }
}
