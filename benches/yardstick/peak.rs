//! The most arithmetic that one core can do, with the instruction set that the engines use.

use std::hint::black_box;

use hololex::algebra::{Dim, simd};
use pulp::{Simd, WithSimd};

const ROUNDS: usize = 2_000_000;

/// The additions, multiplications and fused multiply-adds in an inverse transform, a forward one and the product
/// between them, each counted once. At dimension 1,024 this is within 2% of what `lanes` does.
pub fn operations_per_transform(dim: Dim) -> f64 {
    let dim = dim.get() as f64;
    3.0 * dim * dim.log2()
}

/// The operations on single values that the core does in a second, when it does nothing else.
pub fn operations_per_second() -> f64 {
    // The best of a few, since an interruption can only lower the figure.
    (0..5).map(|_| simd::arch().dispatch(Peak)).fold(0.0, f64::max)
}

struct Peak;

impl WithSimd for Peak {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f64 {
        if S::REGISTER_COUNT >= 32 { measure::<S, 12>(simd) } else { measure::<S, 8>(simd) }
    }
}

/// Runs `N` sums and `N` multiply-adds that do not wait for one another. Some processors have separate units for each.
#[inline(always)]
fn measure<S: Simd, const N: usize>(simd: S) -> f64 {
    let [mut sums, mut products] = black_box([[simd.splat_f32s(0.0); N]; 2]);
    let clock = std::time::Instant::now();
    for _ in 0..ROUNDS {
        for (sum, product) in sums.iter_mut().zip(&mut products) {
            *sum = simd.add_f32s(*sum, *sum);
            *product = simd.mul_add_f32s(*product, *product, *product);
        }
    }
    black_box([sums, products]);
    (ROUNDS * 2 * N * S::F32_LANES) as f64 / clock.elapsed().as_secs_f64()
}
