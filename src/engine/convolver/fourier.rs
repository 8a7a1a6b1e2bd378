//! Circular convolution by Fourier transforms of small radices, on buffers with a real vector in each lane.
//!
//! FFTW takes one vector at a time, and at dimension 300 its three transforms alone take longer than all of this.
//!
//! A real vector is read as half as many complex numbers, with its even values as their real parts. If `A` and `B` are
//! the transforms of two such, of length `m`, then that of their convolution, read the same way, is
//!
//! ```text
//! A[k] B[k] − (1 + exp(−2πik / m)) / 4 · (A[k] − conj A[−k]) (B[k] − conj B[−k])
//! ```
//!
//! A dimension that the radices do not divide is padded with zeros until nothing wraps around, and folded afterwards.

use std::f64::consts::TAU;
use std::mem::swap;

use bytemuck::Zeroable;

use crate::algebra::simd::within;
use crate::engine::lanes::{Isa, Lanes, Pair};

/// The real and the imaginary parts of a complex number in each lane.
type Complex<S> = [<S as pulp::Simd>::f32s; 2];

/// The convolution of one dimension.
pub struct Fourier {
    dim: usize,
    /// The radix of each pass of a transform.
    radices: Vec<usize>,
    /// `exp(−2πik / m)`, for each `k` below `m`.
    roots: Vec<[f32; 2]>,
}

/// The radices whose product is `length`, if there are any.
fn radices(mut length: usize) -> Option<Vec<usize>> {
    let mut found = Vec::new();
    for radix in [8, 6, 5, 4, 3, 2] {
        while length.is_multiple_of(radix) {
            found.push(radix);
            length /= radix;
        }
    }
    (length == 1).then_some(found)
}

impl Fourier {
    pub fn new(dim: usize) -> Self {
        let unpadded = dim.is_multiple_of(2).then_some(dim / 2);
        let radices = unpadded.into_iter().chain(dim..).find_map(radices).expect("a power of two will do");
        let length: usize = radices.iter().product();
        let root = |k: usize| {
            let (sin, cos) = libm::sincos(-TAU * k as f64 / length as f64);
            [cos as f32, sin as f32]
        };
        Self { dim, radices, roots: (0..length).map(root).collect() }
    }

    /// The rows in a buffer.
    pub fn size(&self) -> usize {
        2 * self.roots.len()
    }

    /// The convolution of the vectors that the first two of the `buffers` start with. It overwrites all three.
    pub fn convolve<'a, S: Isa>(&self, simd: S, buffers: &'a mut [Vec<S::f32s>; 3]) -> &'a [S::f32s] {
        let [first, second, result] = buffers;
        for vector in [&mut *first, &mut *second] {
            vector[self.dim..].fill(S::f32s::zeroed());
            self.transform(simd, vector, result);
        }
        within(
            simd,
            #[inline(always)]
            || self.multiply(simd, first.as_chunks().0, second.as_chunks().0, result.as_chunks_mut().0),
        );
        self.transform(simd, result, first);
        let (vector, wrapped) = result.split_at_mut(self.dim);
        within(
            simd,
            #[inline(always)]
            || {
                for (value, wrapped) in vector.iter_mut().zip(wrapped) {
                    *value = simd.add_f32s(*value, *wrapped);
                }
            },
        );
        vector
    }

    /// The formula above. It scales the `product` and stores it backwards, so that another transform is the inverse.
    #[inline(always)]
    fn multiply<S: Isa>(&self, simd: S, first: &[Complex<S>], second: &[Complex<S>], product: &mut [Complex<S>]) {
        let length = self.roots.len();
        let scale = Lanes::splat(simd, 1.0 / length as f32);
        for (k, [cos, sin]) in self.roots.iter().enumerate() {
            let mirror = if k == 0 { 0 } else { length - k };
            let a = load(simd, first[k]);
            let b = load(simd, second[k]);
            let odd = less_conjugate(a, load(simd, first[mirror])).times(less_conjugate(b, load(simd, second[mirror])));
            let sum = a.times(b).plus(odd.times(Pair::splat(simd, &[(1.0 + cos) / -4.0, sin / -4.0])));
            product[mirror] = store(Pair(sum.0 * scale, sum.1 * scale));
        }
    }

    /// Replaces `values` by their transform, in Stockham's way: each pass goes from one buffer to the other.
    fn transform<S: Isa>(&self, simd: S, values: &mut Vec<S::f32s>, spare: &mut Vec<S::f32s>) {
        let mut stride = 1;
        for &radix in &self.radices {
            let from = values.as_chunks().0;
            let to = spare.as_chunks_mut().0;
            within(
                simd,
                #[inline(always)]
                || match radix {
                    2 => self.pass::<S, 2>(simd, stride, from, to),
                    3 => self.pass::<S, 3>(simd, stride, from, to),
                    4 => self.pass::<S, 4>(simd, stride, from, to),
                    5 => self.pass::<S, 5>(simd, stride, from, to),
                    6 => self.pass::<S, 6>(simd, stride, from, to),
                    _ => self.pass::<S, 8>(simd, stride, from, to),
                },
            );
            swap(values, spare);
            stride *= radix;
        }
    }

    /// Splits each of `stride` interleaved transforms into `RADIX` shorter ones.
    #[inline(always)]
    fn pass<S: Isa, const RADIX: usize>(&self, simd: S, stride: usize, from: &[Complex<S>], to: &mut [Complex<S>]) {
        let part = self.roots.len() / RADIX;
        let roots: [[f32; 2]; RADIX] = std::array::from_fn(|power| self.roots[power * part]);
        for (to, start) in to.chunks_exact_mut(RADIX * stride).zip((0..).step_by(stride)) {
            for offset in 0..stride {
                let values = std::array::from_fn(|term| load(simd, from[term * part + start + offset]));
                let sums = butterfly(simd, values, &roots);
                to[offset] = store(sums[0]);
                for frequency in 1..RADIX {
                    let twiddle = Pair::splat(simd, &self.roots[frequency * start]);
                    to[frequency * stride + offset] = store(sums[frequency].times(twiddle));
                }
            }
        }
    }
}

/// The transform of a few `values`. Opposite terms, and opposite frequencies, share a cosine and a sine.
#[inline(always)]
fn butterfly<S: Isa, const N: usize>(simd: S, values: [Pair<S>; N], roots: &[[f32; 2]; N]) -> [Pair<S>; N] {
    let mut sums = values;
    for frequency in 0..N / 2 + 1 {
        let mut even = values[0];
        let mut odd = Pair::splat(simd, &[0.0; 2]);
        for term in 1..N / 2 + 1 {
            let root = Pair::splat(simd, &roots[term * frequency % N]);
            let [a, b] = [values[term], values[N - term]];
            if 2 * term == N {
                even = plus_scaled(even, a, root.0);
            } else {
                even = plus_scaled(even, a.plus(b), root.0);
                // This is `i (a − b)`.
                odd = plus_scaled(odd, Pair(b.1 - a.1, a.0 - b.0), root.1);
            }
        }
        if (2 * frequency).is_multiple_of(N) {
            sums[frequency] = even;
        } else {
            sums[frequency] = even.plus(odd);
            sums[N - frequency] = Pair(even.0 - odd.0, even.1 - odd.1);
        }
    }
    sums
}

#[inline(always)]
fn load<S: Isa>(simd: S, [re, im]: Complex<S>) -> Pair<S> {
    Pair(Lanes(re, simd), Lanes(im, simd))
}

#[inline(always)]
fn store<S: Isa>(Pair(re, im): Pair<S>) -> Complex<S> {
    [re.0, im.0]
}

/// `a − conj b`.
#[inline(always)]
fn less_conjugate<S: Isa>(a: Pair<S>, b: Pair<S>) -> Pair<S> {
    Pair(a.0 - b.0, a.1 + b.1)
}

/// `sum + a × factor`.
#[inline(always)]
fn plus_scaled<S: Isa>(sum: Pair<S>, a: Pair<S>, factor: Lanes<S>) -> Pair<S> {
    Pair(sum.0.add_product(a.0, factor), sum.1.add_product(a.1, factor))
}
