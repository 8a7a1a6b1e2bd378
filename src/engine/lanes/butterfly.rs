//! The arithmetic of splitting a node of the [tree](super::tree), and of merging it again.
//!
//! Merging is the transpose of splitting, so it undoes it up to a scale, which the stored spectra carry.
//!
//! A butterfly has 16 values, and AVX2 has 16 registers. So each input comes from a `read` closure when it is first
//! needed, and each result goes to a `write` closure as soon as it exists. Every read precedes every write, so a node
//! may work in place. The closures must be `#[inline(always)]`.

use std::f32::consts::FRAC_1_SQRT_2;

use super::vector::{Isa, Lanes};

/// Two rows: a complex number, or two values of a real node.
#[derive(Clone, Copy)]
pub struct Pair<S: Isa>(pub Lanes<S>, pub Lanes<S>);

impl<S: Isa> Pair<S> {
    #[inline(always)]
    pub fn splat(simd: S, values: &[f32; 2]) -> Self {
        Self(Lanes::splat(simd, values[0]), Lanes::splat(simd, values[1]))
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }

    /// The complex product.
    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        Self((self.0 * other.0).sub_product(self.1, other.1), (self.0 * other.1).add_product(self.1, other.0))
    }

    /// The complex product with the conjugate of `other`.
    #[inline(always)]
    pub fn times_conjugate(self, other: Self) -> Self {
        self.swapped().times(other).swapped()
    }

    /// Swapping the real and imaginary parts on both sides of an operation conjugates it.
    #[inline(always)]
    fn swapped(self) -> Self {
        Self(self.1, self.0)
    }

    /// `(self + 1) × other`, at no more cost.
    #[inline(always)]
    pub fn plus_one_times(self, other: Self) -> Self {
        let (re, im) = (other.0.add_product(self.0, other.0), other.1.add_product(self.0, other.1));
        Self(re.sub_product(self.1, other.1), im.add_product(self.1, other.0))
    }

    /// The sum and the difference of the two rows.
    #[inline(always)]
    pub fn folded(self) -> Self {
        Self(self.0 + self.1, self.0 - self.1)
    }

    /// `self ± other`.
    #[inline(always)]
    fn both(self, other: Self, one: One<S>) -> (Self, Self) {
        (self.plus(other), Self(minus(self.0, other.0, one), minus(self.1, other.1, one)))
    }

    /// `self ± i × other`.
    #[inline(always)]
    fn both_turned(self, other: Self, one: One<S>) -> (Self, Self) {
        (Self(minus(self.0, other.1, one), self.1 + other.0), Self(self.0 + other.1, minus(self.1, other.0, one)))
    }
}

/// Ones, whose value the compiler must not know, for a butterfly that has no twiddles to keep the multipliers busy.
pub type One<S> = Option<Lanes<S>>;

/// `a − 1 × b` has the bits of `a − b`, but leaves the adders free.
#[inline(always)]
fn minus<S: Isa>(a: Lanes<S>, b: Lanes<S>, one: One<S>) -> Lanes<S> {
    match one {
        Some(one) => a.sub_product(one, b),
        None => a - b,
    }
}

const COS_PI_8: f32 = 0.923_879_5;
const SIN_PI_8: f32 = 0.382_683_43;

/// The twists that turn `x^4 − i` into `x^4 − 1`. Every other one does so for `x^2 − i`.
const QUARTER_TURN: [[f32; 2]; 4] = [[1.0, 0.0], [COS_PI_8, SIN_PI_8], [FRAC_1_SQRT_2; 2], [SIN_PI_8, COS_PI_8]];

/// The transform of the four pairs that start at `first` and lie `step` apart.
#[inline(always)]
fn dft4<S: Isa>(read: &impl Fn(usize) -> Pair<S>, (first, step): (usize, usize), one: One<S>) -> [Pair<S>; 4] {
    let (even, even_odd) = (*read)(first).both((*read)(first + 2 * step), one);
    let (odd, odd_odd) = (*read)(first + step).both((*read)(first + 3 * step), one);
    let ((y0, y2), (y1, y3)) = (even.both(odd, one), even_odd.both_turned(odd_odd, one));
    [y0, y1, y2, y3]
}

/// Writes `Σ read(q) e^(2πi qk/N)` for each `k`, where `N` is 1, 2, 4 or 8.
#[inline(always)]
fn dft<S: Isa, const N: usize>(read: impl Fn(usize) -> Pair<S>, one: One<S>, mut write: impl FnMut(usize, Pair<S>)) {
    macro_rules! write_both {
        ($k:expr, $both:expr) => {{
            let (sum, difference) = $both;
            write($k, sum);
            write($k + N / 2, difference);
        }};
    }
    match N {
        1 => write(0, read(0)),
        2 => write_both!(0, read(0).both(read(1), one)),
        4 => {
            let y = dft4(&read, (0, 1), one);
            write_both!(0, (y[0], y[2]));
            write_both!(1, (y[1], y[3]));
        }
        _ => {
            let (even, odd) = (dft4(&read, (0, 2), one), dft4(&read, (1, 2), one));
            write_both!(0, even[0].both(odd[0], None));
            write_both!(2, even[2].both_turned(odd[2], None));
            let half = Lanes::splat(even[0].0.1, FRAC_1_SQRT_2);
            let (Pair(im, re), Pair(a, b)) = (odd[1].folded(), even[1]);
            write(1, Pair(a.add_product(half, re), b.add_product(half, im)));
            write(5, Pair(a.sub_product(half, re), b.sub_product(half, im)));
            let (Pair(re, im), Pair(a, b)) = (odd[3].folded(), even[3]);
            write(3, Pair(a.sub_product(half, re), b.add_product(half, im)));
            write(7, Pair(a.add_product(half, re), b.sub_product(half, im)));
        }
    }
}

/// The conjugate of [`dft`].
#[inline(always)]
fn inverse_dft<S: Isa, const N: usize>(
    read: impl Fn(usize) -> Pair<S>,
    one: One<S>,
    mut write: impl FnMut(usize, Pair<S>),
) {
    dft::<S, N>(
        #[inline(always)]
        |q| read(q).swapped(),
        one,
        #[inline(always)]
        |k, pair| write(k, pair.swapped()),
    );
}

/// Splits the real node `x[..2 × HALF]` into a real one, which stays in `x`, and a complex one, which it splits on.
#[inline(always)]
fn split_real<S: Isa, const HALF: usize>(x: &mut [Pair<S>], write: &mut impl FnMut(usize, Pair<S>)) {
    if x.len() > HALF {
        for q in 0..HALF {
            let (low, high) = (x[q].folded(), x[q + HALF].folded());
            (x[q], x[q + HALF]) = (Pair(low.0, high.0), Pair(low.1, high.1));
            if q > 0 {
                x[q + HALF] = x[q + HALF].times(Pair::splat(low.0.1, &QUARTER_TURN[q * 4 / HALF]));
            }
        }
        dft::<S, HALF>(
            #[inline(always)]
            |q| x[HALF + q],
            None,
            #[inline(always)]
            |k, pair| (*write)(HALF + k, pair),
        );
    }
}

/// The transpose of [`split_real`]. The whole node is written; a part of one stays in `x`.
#[inline(always)]
fn merge_real<S: Isa, const HALF: usize>(x: &mut [Pair<S>], write: &mut impl FnMut(usize, Pair<S>)) {
    if x.len() > HALF {
        let mut complex = [x[0]; HALF];
        complex.copy_from_slice(&x[HALF..2 * HALF]);
        inverse_dft::<S, HALF>(
            #[inline(always)]
            |k| complex[k],
            None,
            #[inline(always)]
            |q, mut differences| {
                if q > 0 {
                    differences =
                        differences.times_conjugate(Pair::splat(differences.0.1, &QUARTER_TURN[q * 4 / HALF]));
                }
                (x[q], x[q + HALF]) = (Pair(x[q].0, differences.0).folded(), Pair(x[q].1, differences.1).folded());
                if x.len() == 2 * HALF {
                    (*write)(q, x[q]);
                    (*write)(q + HALF, x[q + HALF]);
                }
            },
        );
    }
}

#[inline(always)]
fn read_all<S: Isa, const K: usize>(read: impl Fn(usize) -> Pair<S>) -> [Pair<S>; K] {
    let mut x = [read(0); K];
    for (q, pair) in x.iter_mut().enumerate().skip(1) {
        *pair = read(q);
    }
    x
}

/// Turns the `K` pairs that a node has at one stride into one pair of each child, not yet twisted.
#[inline(always)]
pub fn split<S: Isa, const K: usize, const REAL: bool>(
    read: impl Fn(usize) -> Pair<S>,
    one: One<S>,
    mut write: impl FnMut(usize, Pair<S>),
) {
    if REAL {
        let x = &mut read_all::<S, K>(read);
        split_real::<S, 4>(x, &mut write);
        split_real::<S, 2>(x, &mut write);
        split_real::<S, 1>(x, &mut write);
        write(0, x[0]);
    } else {
        dft::<S, K>(read, one, write);
    }
}

/// The transpose of [`split`].
#[inline(always)]
pub fn merge<S: Isa, const K: usize, const REAL: bool>(
    read: impl Fn(usize) -> Pair<S>,
    one: One<S>,
    mut write: impl FnMut(usize, Pair<S>),
) {
    if REAL {
        let x = &mut read_all::<S, K>(read);
        merge_real::<S, 1>(x, &mut write);
        merge_real::<S, 2>(x, &mut write);
        merge_real::<S, 4>(x, &mut write);
    } else {
        inverse_dft::<S, K>(read, one, write);
    }
}
