//! Binding and unbinding of given vectors, in any dimension, with a pair in each SIMD lane.
//!
//! No operation crosses lanes, so a pair's bits depend on neither the processor nor the rest of its batch. Permuting
//! and reversing a vector cost nothing: they only choose the rows that its values are put in.

mod fourier;

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use pulp::Arch;
use rayon::prelude::*;

use self::fourier::Fourier;
use super::lanes::Isa;
use crate::algebra::Permutation;
use crate::algebra::simd::{self, within};
use crate::{Error, Result, interrupt};

/// The fewest pairs that are worth handing to a thread.
const SHARE: usize = 256;

/// Binds vectors that are given. Training uses an [`Engine`](super::Engine), which keeps them as spectra between steps.
///
/// Each method takes whole vectors, one after another, and writes a result to `out` for each pair. A single vector goes
/// with each of the other side.
pub struct Convolver {
    arch: Arch,
    /// For each value of a vector, where `P_before` moves it.
    moved: Vec<usize>,
    fourier: Fourier,
}

/// Whole vectors, and the row that each of a vector's values goes to.
struct Operand<'a> {
    vectors: &'a [f32],
    rows: &'a [usize],
}

impl Convolver {
    /// A convolver for `P_before`.
    pub fn new(before: &Permutation) -> Self {
        let moved: Vec<usize> = before.inverse().indices().iter().map(|&to| to as usize).collect();
        Self { arch: simd::arch(), fourier: Fourier::new(moved.len()), moved }
    }

    /// `(P_before left) * right`.
    pub fn bind(&self, left: &[f32], right: &[f32], out: &mut [f32]) -> Result<()> {
        let unmoved = &self.unmoved();
        let left = Operand { vectors: left, rows: &self.moved };
        self.convolve([left, Operand { vectors: right, rows: unmoved }], unmoved, out)
    }

    /// An estimate of `right`, from a `trace` that holds `(P_before left) * right`.
    pub fn unbind_right(&self, trace: &[f32], left: &[f32], out: &mut [f32]) -> Result<()> {
        let unmoved = &self.unmoved();
        let inverse = Operand { vectors: left, rows: &self.involution(&self.moved) };
        self.convolve([Operand { vectors: trace, rows: unmoved }, inverse], unmoved, out)
    }

    /// An estimate of `left`, from a `trace` that holds `(P_before left) * right`.
    pub fn unbind_left(&self, trace: &[f32], right: &[f32], out: &mut [f32]) -> Result<()> {
        let unmoved = &self.unmoved();
        let inverse = Operand { vectors: right, rows: &self.involution(unmoved) };
        self.convolve([Operand { vectors: trace, rows: unmoved }, inverse], &self.moved, out)
    }

    fn dim(&self) -> usize {
        self.moved.len()
    }

    fn unmoved(&self) -> Vec<usize> {
        (0..self.dim()).collect()
    }

    /// The rows that turn `v[i]` into `v[−i]`, which is the approximate inverse of `v` under convolution.
    fn involution(&self, rows: &[usize]) -> Vec<usize> {
        rows.iter().map(|row| (self.dim() - row) % self.dim()).collect()
    }

    /// The convolution of each pair of `operands`. Its values are taken from `rows`.
    fn convolve(&self, operands: [Operand; 2], rows: &[usize], out: &mut [f32]) -> Result<()> {
        let dim = self.dim();
        assert!(operands.iter().all(|operand| operand.vectors.len().is_multiple_of(dim)));
        let count = match operands.each_ref().map(|operand| operand.vectors.len() / dim) {
            [1, count] | [count, 1] => count,
            [first, second] if first == second => first,
            [first, second] => return Err(Error::invalid(format!("{first} vectors cannot be paired with {second}"))),
        };
        assert_eq!(out.len(), count * dim);
        match self.arch {
            #[cfg(target_arch = "x86_64")]
            Arch::V4(simd) => self.in_lanes(simd, &operands, rows, out),
            #[cfg(target_arch = "x86_64")]
            Arch::V3(simd) => self.in_lanes(simd, &operands, rows, out),
            #[cfg(target_arch = "aarch64")]
            Arch::Neon(simd) => self.in_lanes(simd, &operands, rows, out),
            _ => self.in_lanes(pulp::Scalar::new(), &operands, rows, out),
        }
        Ok(())
    }

    fn in_lanes<S: Isa>(&self, simd: S, operands: &[Operand; 2], rows: &[usize], out: &mut [f32]) {
        let dim = self.dim();
        let lanes = S::F32_LANES;
        // On its way into or out of a lane, a vector is padded to whole registers. An odd number of them keeps the
        // vectors in different cache sets.
        let pitch = dim.div_ceil(lanes) | 1;
        let zeros = |len| vec![S::f32s::zeroed(); len];
        let workspace = || (zeros(lanes * pitch), [self.fourier.size(); 3].map(zeros));
        let batches = out.par_chunks_mut(lanes * dim).enumerate().with_min_len(SHARE / lanes);
        batches.for_each_init(workspace, |(padded, buffers), (batch, results)| {
            interrupt::check();
            for (Operand { vectors, rows }, buffer) in operands.iter().zip(&mut *buffers) {
                for (pair, padded) in (batch * lanes..).zip(padded.chunks_mut(pitch)) {
                    cast_slice_mut(padded)[..dim].copy_from_slice(&vectors[pair * dim % vectors.len()..][..dim]);
                }
                into_lanes(simd, padded, rows, buffer);
            }
            out_of_lanes(simd, self.fourier.convolve(simd, buffers), rows, padded);
            for (result, padded) in results.chunks_mut(dim).zip(padded.chunks(pitch)) {
                result.copy_from_slice(&cast_slice(padded)[..dim]);
            }
        });
    }
}

/// Puts value `i` of each of the `padded` vectors into its lane of `buffer[rows[i]]`.
fn into_lanes<S: Isa>(simd: S, padded: &[S::f32s], rows: &[usize], buffer: &mut [S::f32s]) {
    let pitch = padded.len() / S::F32_LANES;
    within(
        simd,
        #[inline(always)]
        move || {
            for (square, rows) in rows.chunks(S::F32_LANES).enumerate() {
                simd.transpose(
                    #[inline(always)]
                    |lane| padded[lane * pitch + square],
                    #[inline(always)]
                    |at, values| {
                        if let Some(&row) = rows.get(at) {
                            buffer[row] = values;
                        }
                    },
                );
            }
        },
    );
}

/// The reverse of [`into_lanes`].
fn out_of_lanes<S: Isa>(simd: S, buffer: &[S::f32s], rows: &[usize], padded: &mut [S::f32s]) {
    let pitch = padded.len() / S::F32_LANES;
    within(
        simd,
        #[inline(always)]
        move || {
            for (square, rows) in rows.chunks(S::F32_LANES).enumerate() {
                simd.transpose(
                    #[inline(always)]
                    |at| buffer[rows.get(at).copied().unwrap_or(0)],
                    #[inline(always)]
                    |lane, values| padded[lane * pitch + square] = values,
                );
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::algebra::{Dim, Matrix, random, vector};

    /// `(P_before left) * right`, as it is defined.
    fn bind(before: &Permutation, left: &[f32], right: &[f32]) -> Vec<f32> {
        let dim = left.len();
        let term = |i: usize, j: usize| f64::from(left[before.indices()[j] as usize] * right[(dim + i - j) % dim]);
        (0..dim).map(|i| (0..dim).map(|j| term(i, j)).sum::<f64>() as f32).collect()
    }

    #[test]
    fn every_dimension_and_instruction_set_follows_the_definition() {
        for dim in (2..50).chain([300, 301, 512]) {
            let before = Permutation::new(0, "before", Dim::new(dim).unwrap());
            let [left, right] = [0, 1].map(|seed| {
                Matrix::from_fn(18, dim, |row, out| {
                    random::word_vector(seed, &row.to_string(), out);
                    out[0] += 0.5;
                })
            });
            let mut convolver = Convolver::new(&before);
            let mut bound = Matrix::zeros(18, dim);
            convolver.bind(left.values(), right.values(), bound.values_mut()).unwrap();
            for row in [0, 17] {
                let mut error = bind(&before, left.row(row), right.row(row));
                vector::add(&mut error, -1.0, bound.row(row));
                assert!(vector::norm(&error) < 1e-6, "{dim}");
            }
            for (name, arch) in simd::available() {
                convolver.arch = arch;
                let mut alone = vec![f32::NAN; dim];
                convolver.bind(left.row(17), right.row(17), &mut alone).unwrap();
                assert_eq!(alone, bound.row(17), "{dim} {name}");
            }
        }
    }

    #[test]
    fn unbinding_finds_each_side_again() {
        let words = Matrix::from_fn(2, 500, |row, out| random::word_vector(0, &row.to_string(), out));
        let [left, right] = [words.row(0), words.row(1)];
        let convolver = Convolver::new(&Permutation::new(0, "before", Dim::new(500).unwrap()));
        let mut trace = [0.0; 500];
        let mut found = [0.0; 500];
        convolver.bind(left, right, &mut trace).unwrap();
        convolver.unbind_left(&trace, right, &mut found).unwrap();
        assert!(vector::cosine(&found, left) > 0.6);
        convolver.unbind_right(&trace, left, &mut found).unwrap();
        assert!(vector::cosine(&found, right) > 0.6);
    }
}
