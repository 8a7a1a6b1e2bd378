//! The arithmetic of splitting a node of the [tree](super::tree), and of merging it again.
//!
//! Merging is the transpose of splitting, so it undoes it up to a scale, which the stored spectra carry.

use std::f32::consts::FRAC_1_SQRT_2;

use pulp::Simd;

use super::tree::{RADIX, Twiddles};
use super::vector::Lanes;

/// Two rows: a complex number, or two values of a real node.
#[derive(Clone, Copy)]
pub struct Pair<S: Simd>(pub Lanes<S>, pub Lanes<S>);

impl<S: Simd> Pair<S> {
    #[inline(always)]
    pub fn splat(simd: S, [re, im]: [f32; 2]) -> Self {
        Self(Lanes::splat(simd, re), Lanes::splat(simd, im))
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }

    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1)
    }

    /// The complex product.
    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        Self((self.0 * other.0).sub_product(self.1, other.1), (self.0 * other.1).add_product(self.1, other.0))
    }

    /// The sum and the difference of the two rows.
    #[inline(always)]
    pub fn folded(self) -> Self {
        Self(self.0 + self.1, self.0 - self.1)
    }

    /// `self ± other`.
    #[inline(always)]
    fn both(self, other: Self) -> (Self, Self) {
        (self.plus(other), self.minus(other))
    }

    /// `self ± i × other`.
    #[inline(always)]
    fn both_turned(self, other: Self) -> (Self, Self) {
        (Self(self.0 - other.1, self.1 + other.0), Self(self.0 + other.1, self.1 - other.0))
    }
}

const COS_PI_8: f32 = 0.923_879_5;
const SIN_PI_8: f32 = 0.382_683_43;

/// The twiddles that split `x^m − i` four ways. Every other one splits it two ways.
const QUARTER_TURN: [[f32; 2]; 4] = [[1.0, 0.0], [COS_PI_8, SIN_PI_8], [FRAC_1_SQRT_2; 2], [SIN_PI_8, COS_PI_8]];

#[inline(always)]
fn dft4<S: Simd>([a, b, c, d]: [Pair<S>; 4]) -> [Pair<S>; 4] {
    let ((even, even_odd), (odd, odd_odd)) = (a.both(c), b.both(d));
    let ((y0, y2), (y1, y3)) = (even.both(odd), even_odd.both_turned(odd_odd));
    [y0, y1, y2, y3]
}

/// `x[k] ← Σ x[q] e^(2πi qk/n)`, for `n` up to 8.
#[inline(always)]
fn dft<S: Simd>(x: &mut [Pair<S>]) {
    match *x {
        [_] => {}
        [a, b] => (x[0], x[1]) = a.both(b),
        [a, b, c, d] => x.copy_from_slice(&dft4([a, b, c, d])),
        _ => {
            let (even, odd) = (dft4([x[0], x[2], x[4], x[6]]), dft4([x[1], x[3], x[5], x[7]]));
            let half = Lanes::splat(x[0].0.1, FRAC_1_SQRT_2);
            (x[0], x[4]) = even[0].both(odd[0]);
            (x[2], x[6]) = even[2].both_turned(odd[2]);
            let (Pair(im, re), Pair(a, b)) = (odd[1].folded(), even[1]);
            x[1] = Pair(a.add_product(half, re), b.add_product(half, im));
            x[5] = Pair(a.sub_product(half, re), b.sub_product(half, im));
            let (Pair(re, im), Pair(a, b)) = (odd[3].folded(), even[3]);
            x[3] = Pair(a.sub_product(half, re), b.add_product(half, im));
            x[7] = Pair(a.add_product(half, re), b.sub_product(half, im));
        }
    }
}

#[inline(always)]
fn twiddle<S: Simd>(x: &mut [Pair<S>], twiddles: &[[f32; 2]], step: usize) {
    for q in 1..x.len() {
        x[q] = x[q].times(Pair::splat(x[q].0.1, twiddles[q * step]));
    }
}

#[inline(always)]
fn split_complex<S: Simd>(x: &mut [Pair<S>], twiddles: &[[f32; 2]], step: usize) {
    twiddle(x, twiddles, step);
    dft(x);
}

/// Swapping the real and imaginary parts on both sides conjugates what happens between.
#[inline(always)]
fn merge_complex<S: Simd>(x: &mut [Pair<S>], twiddles: &[[f32; 2]], step: usize) {
    swap(x);
    dft(x);
    twiddle(x, twiddles, step);
    swap(x);
}

#[inline(always)]
fn swap<S: Simd>(x: &mut [Pair<S>]) {
    for pair in x {
        *pair = Pair(pair.1, pair.0);
    }
}

/// Splits the real node `x[..2 × HALF]` into a real one and a complex one, and the complex one all the way.
#[inline(always)]
fn split_real<S: Simd, const HALF: usize>(x: &mut [Pair<S>]) {
    if x.len() > HALF {
        for q in 0..HALF {
            let (low, high) = (x[q].folded(), x[q + HALF].folded());
            (x[q], x[q + HALF]) = (Pair(low.0, high.0), Pair(low.1, high.1));
        }
        split_complex(&mut x[HALF..2 * HALF], &QUARTER_TURN, 4 / HALF);
    }
}

#[inline(always)]
fn merge_real<S: Simd, const HALF: usize>(x: &mut [Pair<S>]) {
    if x.len() > HALF {
        merge_complex(&mut x[HALF..2 * HALF], &QUARTER_TURN, 4 / HALF);
        for q in 0..HALF {
            let (sums, differences) = (x[q], x[q + HALF]);
            (x[q], x[q + HALF]) = (Pair(sums.0, differences.0).folded(), Pair(sums.1, differences.1).folded());
        }
    }
}

/// Turns the `K` pairs that a node has at one stride into one pair of each child. A real node has no twiddles.
#[inline(always)]
pub fn split<S: Simd, const K: usize>(x: &mut [Pair<S>; K], twiddles: Option<&Twiddles>) {
    const { assert!(K <= RADIX) };
    match twiddles {
        Some(twiddles) => split_complex(x, twiddles, 1),
        None => {
            split_real::<S, 4>(x);
            split_real::<S, 2>(x);
            split_real::<S, 1>(x);
        }
    }
}

/// The transpose of [`split`].
#[inline(always)]
pub fn merge<S: Simd, const K: usize>(x: &mut [Pair<S>; K], twiddles: Option<&Twiddles>) {
    match twiddles {
        Some(twiddles) => merge_complex(x, twiddles, 1),
        None => {
            merge_real::<S, 1>(x);
            merge_real::<S, 2>(x);
            merge_real::<S, 4>(x);
        }
    }
}
