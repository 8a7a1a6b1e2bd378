//! Arithmetic on single vectors. Sums run in a fixed order, so every processor gives the same bits.

use super::simd::vectorized;

/// `Σ term(a[i], b[i])` in sixteen running sums, which fill any vector unit.
#[inline(always)]
fn sum(a: &[f32], b: &[f32], term: impl Fn(f64, f64) -> f64) -> f64 {
    assert_eq!(a.len(), b.len());
    let (a, a_rest) = a.as_chunks::<16>();
    let (b, b_rest) = b.as_chunks::<16>();
    let mut sums = [0.0; 16];
    vectorized(
        #[inline(always)]
        || {
            let mut running = [0.0; 16];
            for (a, b) in a.iter().zip(b) {
                for lane in 0..16 {
                    running[lane] += term(a[lane].into(), b[lane].into());
                }
            }
            sums = running;
        },
    );
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a.into(), b.into()))).sum()
}

/// `v[i] ← change(v[i])`.
#[inline(always)]
fn update(v: &mut [f32], change: impl Fn(f64) -> f64) {
    vectorized(
        #[inline(always)]
        || {
            for value in v {
                *value = change((*value).into()) as f32;
            }
        },
    );
}

/// The dot product.
pub fn dot(a: &[f32], b: &[f32]) -> f64 {
    sum(a, b, |a, b| a * b)
}

/// The Euclidean length.
pub fn norm(v: &[f32]) -> f64 {
    dot(v, v).sqrt()
}

/// The cosine of the angle between two vectors, or 0 if one has no length.
pub fn cosine(a: &[f32], b: &[f32]) -> f64 {
    let lengths = norm(a) * norm(b);
    if lengths > 0.0 { dot(a, b) / lengths } else { 0.0 }
}

/// Whether `v` is free of infinities and NaNs.
pub fn is_finite(v: &[f32]) -> bool {
    dot(v, v).is_finite()
}

/// `sum += weight × term`.
pub fn add(sum: &mut [f32], weight: f32, term: &[f32]) {
    assert_eq!(sum.len(), term.len());
    vectorized(
        #[inline(always)]
        || {
            for (sum, term) in sum.iter_mut().zip(term) {
                *sum += weight * term;
            }
        },
    );
}

/// `v ← factor × v`.
pub fn scale(v: &mut [f32], factor: f32) {
    update(v, |value| value * f64::from(factor));
}

/// Replaces each value by the square root of its size, with its sign.
pub fn root(v: &mut [f32]) {
    update(v, |value| value.abs().sqrt().copysign(value));
}

/// Scales `v` to length one. Returns false, and leaves it alone, if it has no length.
pub fn normalize(v: &mut [f32]) -> bool {
    let scale = 1.0 / norm(v);
    if scale.is_finite() {
        update(v, |value| value * scale);
    }
    scale.is_finite()
}

/// `v ← unit(centred(v))`. Returns false, and leaves it alone, if `v` is constant.
pub fn standardize(v: &mut [f32]) -> bool {
    if v.iter().all(|&value| value == v[0]) {
        return false;
    }
    let mean = sum(v, v, |value, _| value) / v.len() as f64;
    let scale = 1.0 / sum(v, v, |value, _| (value - mean) * (value - mean)).sqrt();
    update(v, |value| (value - mean) * scale);
    true
}
