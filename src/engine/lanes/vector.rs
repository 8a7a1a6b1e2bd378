//! A SIMD register with one value for each lane, and the few operations that the kernel needs.
//!
//! Arithmetic comes from `pulp`. Only the square transposition and the pin are written for each instruction set.

use std::ops::{Add, Mul, Sub};

use pulp::Simd;

/// The most lanes that an instruction set has.
pub const MOST_LANES: usize = 16;

/// An instruction set that the kernel runs on.
pub trait Isa: Simd {
    /// Transposes the square whose rows `read` gives, and hands each row of the result to `write`.
    fn transpose(self, read: impl Fn(usize) -> Self::f32s, write: impl FnMut(usize, Self::f32s));

    /// Makes the compiler compute a value here. Left alone, it puts that off until the value is stored, and meanwhile
    /// holds on to the inputs. That matters only where registers are too few, so that they go to memory and back.
    #[inline(always)]
    fn pin(self, _values: Self::f32s) {}
}

/// One value of each lane.
#[derive(Clone, Copy)]
pub struct Lanes<S: Isa>(pub S::f32s, pub S);

impl<S: Isa> Lanes<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: f32) -> Self {
        Self(simd.splat_f32s(value), simd)
    }

    #[inline(always)]
    fn result(self, values: S::f32s) -> Self {
        self.1.pin(values);
        Self(values, self.1)
    }

    /// `self + a × b`, rounded once.
    #[inline(always)]
    pub fn add_product(self, a: Self, b: Self) -> Self {
        self.result(self.1.mul_add_f32s(a.0, b.0, self.0))
    }

    /// `self − a × b`, rounded once.
    #[inline(always)]
    pub fn sub_product(self, a: Self, b: Self) -> Self {
        self.result(self.1.negate_mul_add_f32s(a.0, b.0, self.0))
    }
}

macro_rules! operator {
    ($trait:ident, $method:ident, $simd:ident) => {
        impl<S: Isa> $trait for Lanes<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.result(self.1.$simd(self.0, other.0))
            }
        }
    };
}

operator!(Add, add, add_f32s);
operator!(Sub, sub, sub_f32s);
operator!(Mul, mul, mul_f32s);

impl Isa for pulp::Scalar {
    #[inline(always)]
    fn transpose(self, read: impl Fn(usize) -> f32, mut write: impl FnMut(usize, f32)) {
        write(0, read(0));
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::asm;
    use std::arch::x86_64::__m256;

    use pulp::x86::{V3, V4};
    use pulp::{cast, f32x8, f32x16};

    use super::Isa;

    /// Transposes the 4 × 4 squares that rows `$at..$at + 4` hold in each 128 bits.
    macro_rules! squares {
        ($isa:expr, $low:ident, $high:ident, $shuffle:ident, $read:ident, $at:expr) => {{
            let [a, b, c, d] = [cast($read($at)), cast($read($at + 1)), cast($read($at + 2)), cast($read($at + 3))];
            let (ab, cd) = ([$isa.$low(a, b), $isa.$high(a, b)], [$isa.$low(c, d), $isa.$high(c, d)]);
            [
                $isa.$shuffle::<0x44>(ab[0], cd[0]),
                $isa.$shuffle::<0xee>(ab[0], cd[0]),
                $isa.$shuffle::<0x44>(ab[1], cd[1]),
                $isa.$shuffle::<0xee>(ab[1], cd[1]),
            ]
        }};
    }

    #[inline]
    #[target_feature(enable = "avx")]
    fn pin(values: __m256) {
        // SAFETY: it has no instructions.
        unsafe { asm!("/* {} */", in(ymm_reg) values, options(nomem, nostack, preserves_flags)) }
    }

    impl Isa for V3 {
        #[inline(always)]
        fn pin(self, values: f32x8) {
            // SAFETY: `self` exists only where the processor has AVX.
            unsafe { pin(cast(values)) }
        }

        #[inline(always)]
        fn transpose(self, read: impl Fn(usize) -> f32x8, mut write: impl FnMut(usize, f32x8)) {
            let a = squares!(self.avx, _mm256_unpacklo_ps, _mm256_unpackhi_ps, _mm256_shuffle_ps, read, 0);
            let b = squares!(self.avx, _mm256_unpacklo_ps, _mm256_unpackhi_ps, _mm256_shuffle_ps, read, 4);
            for i in 0..4 {
                write(i, cast(self.avx._mm256_permute2f128_ps::<0x20>(a[i], b[i])));
                write(i + 4, cast(self.avx._mm256_permute2f128_ps::<0x31>(a[i], b[i])));
            }
        }
    }

    impl Isa for V4 {
        #[inline(always)]
        fn transpose(self, read: impl Fn(usize) -> f32x16, mut write: impl FnMut(usize, f32x16)) {
            let isa = self.avx512f;
            let a = squares!(isa, _mm512_unpacklo_ps, _mm512_unpackhi_ps, _mm512_shuffle_ps, read, 0);
            let b = squares!(isa, _mm512_unpacklo_ps, _mm512_unpackhi_ps, _mm512_shuffle_ps, read, 4);
            let c = squares!(isa, _mm512_unpacklo_ps, _mm512_unpackhi_ps, _mm512_shuffle_ps, read, 8);
            let d = squares!(isa, _mm512_unpacklo_ps, _mm512_unpackhi_ps, _mm512_shuffle_ps, read, 12);
            for i in 0..4 {
                let even = [isa._mm512_shuffle_f32x4::<0x88>(a[i], b[i]), isa._mm512_shuffle_f32x4::<0x88>(c[i], d[i])];
                let odd = [isa._mm512_shuffle_f32x4::<0xdd>(a[i], b[i]), isa._mm512_shuffle_f32x4::<0xdd>(c[i], d[i])];
                write(i, cast(isa._mm512_shuffle_f32x4::<0x88>(even[0], even[1])));
                write(i + 4, cast(isa._mm512_shuffle_f32x4::<0x88>(odd[0], odd[1])));
                write(i + 8, cast(isa._mm512_shuffle_f32x4::<0xdd>(even[0], even[1])));
                write(i + 12, cast(isa._mm512_shuffle_f32x4::<0xdd>(odd[0], odd[1])));
            }
        }
    }
}

#[cfg(target_arch = "aarch64")]
impl Isa for pulp::aarch64::Neon {
    #[inline(always)]
    fn transpose(self, read: impl Fn(usize) -> pulp::f32x4, mut write: impl FnMut(usize, pulp::f32x4)) {
        use std::arch::aarch64::vzipq_f32;

        use pulp::cast;
        // SAFETY: `self` exists only where the processor has NEON.
        let zip = |a, b| unsafe { vzipq_f32(a, b) };
        let (even, odd) = (zip(cast(read(0)), cast(read(2))), zip(cast(read(1)), cast(read(3))));
        let (low, high) = (zip(even.0, odd.0), zip(even.1, odd.1));
        for (i, row) in [low.0, low.1, high.0, high.1].into_iter().enumerate() {
            write(i, cast(row));
        }
    }
}
