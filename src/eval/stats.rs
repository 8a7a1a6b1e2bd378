//! The statistics that the evaluations report.

use rand::Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use statrs::distribution::{Binomial, ContinuousCDF, Discrete, StudentsT};

use crate::algebra::random;

/// The normal quantile of a two-sided 95% interval.
const Z: f64 = 1.959_963_984_540_054;

/// How many random sign patterns a permutation test draws when it cannot try them all.
const RESAMPLES: u64 = 99_999;

/// The most unequal pairs of which it tries every pattern.
const EXACT_PAIRS: usize = 20;

/// The mean, or NaN if there are no values.
pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The mean and the sample standard deviation, which is 0 for a single value.
pub(super) fn mean_and_sd(values: &[f64]) -> (f64, f64) {
    let mean = mean(values);
    let squares: f64 = values.iter().map(|value| (value - mean) * (value - mean)).sum();
    (mean, (squares / (values.len().max(2) - 1) as f64).sqrt())
}

/// A mean of independent values.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// The mean.
    pub mean: f64,
    /// Its standard error. One value has none.
    pub standard_error: Option<f64>,
    /// The number of values.
    pub n: usize,
}

impl Estimate {
    /// The mean of `values`, with its standard error.
    pub fn of(values: &[f64]) -> Self {
        let (mean, sd) = mean_and_sd(values);
        let n = values.len();
        Self { mean, standard_error: (n > 1).then(|| sd / (n as f64).sqrt()), n }
    }

    /// Student's 95% interval.
    pub fn interval(&self) -> Option<[f64; 2]> {
        let reach = self.standard_error? * StudentsT::new(0.0, 1.0, self.n as f64 - 1.0).ok()?.inverse_cdf(0.975);
        Some([self.mean - reach, self.mean + reach])
    }
}

/// Wilson's 95% interval for a `share` of `n` trials.
pub fn wilson(share: f64, n: usize) -> [f64; 2] {
    let n = n as f64;
    let centre = share + Z * Z / (2.0 * n);
    let reach = Z * (share * (1.0 - share) / n + Z * Z / (4.0 * n * n)).sqrt();
    [centre - reach, centre + reach].map(|end| (end / (1.0 + Z * Z / n)).clamp(0.0, 1.0))
}

/// The exact two-sided binomial test: the probability of an outcome no likelier than `successes`.
pub fn binomial_test(successes: usize, trials: usize, chance: f64) -> f64 {
    let Ok(law) = Binomial::new(chance, trials as u64) else { return f64::NAN };
    let limit = law.pmf(successes as u64) * (1.0 + 1e-7);
    (0..=trials as u64).map(|k| law.pmf(k)).filter(|&p| p <= limit).sum::<f64>().min(1.0)
}

/// The two-sided repeated-measures permutation test of the mean of `a - b`, which swaps each pair or leaves it.
///
/// It is exact up to 20 unequal pairs. Beyond that it draws 99,999 patterns, so `p` is at least 0.00001.
pub fn paired_permutation_test(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    let differences: Vec<f64> = a.iter().zip(b).map(|(a, b)| a - b).filter(|&difference| difference != 0.0).collect();
    // Sums that differ by rounding alone are ties.
    let observed = differences.iter().sum::<f64>().abs() - 1e-12 * differences.iter().map(|d| d.abs()).sum::<f64>();
    // A pattern has a bit for each pair, so each of its bytes looks up the sum of eight pairs.
    let tables: Vec<[f64; 256]> = differences.chunks(8).map(sums_by_signs).collect();
    let is_as_extreme = |pattern: &[u8]| {
        let sum: f64 = tables.iter().zip(pattern).map(|(sums, &signs)| sums[usize::from(signs)]).sum();
        sum.abs() >= observed
    };
    if differences.len() <= EXACT_PAIRS {
        let patterns = 1u32 << differences.len();
        let extreme = (0..patterns).filter(|pattern| is_as_extreme(&pattern.to_le_bytes())).count();
        return extreme as f64 / f64::from(patterns);
    }
    let mut stream = random::stream(0, "permutation test", "");
    let mut pattern = vec![0; tables.len()];
    // The observed pattern counts too.
    let mut extreme = 1;
    for _ in 0..RESAMPLES {
        stream.fill_bytes(&mut pattern);
        extreme += u64::from(is_as_extreme(&pattern));
    }
    extreme as f64 / (RESAMPLES + 1) as f64
}

/// For each byte, the sum of up to eight `values`, of which its set bits negate some.
fn sums_by_signs(values: &[f64]) -> [f64; 256] {
    let signed = |signs: usize, bit: usize| if signs >> bit & 1 == 1 { -values[bit] } else { values[bit] };
    std::array::from_fn(|signs| (0..values.len()).map(|bit| signed(signs, bit)).sum())
}

/// The exact form of [`paired_permutation_test`] for scores of right or wrong (McNemar's test).
pub fn paired_sign_test(only_first_right: usize, only_second_right: usize) -> f64 {
    binomial_test(only_first_right, only_first_right + only_second_right, 0.5)
}

/// Ranks from 1. Tied values share the mean of their ranks.
pub fn ranks(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.par_sort_unstable_by(|&a, &b| values[a].total_cmp(&values[b]));
    let mut ranks = vec![0.0; values.len()];
    let mut below = 0;
    for tied in order.chunk_by(|&a, &b| values[a] == values[b]) {
        for &at in tied {
            ranks[at] = below as f64 + (tied.len() + 1) as f64 / 2.0;
        }
        below += tied.len();
    }
    ranks
}

/// Spearman's correlation, with ties. There is none if either side is constant.
pub fn spearman(a: &[f64], b: &[f64]) -> Option<f64> {
    assert_eq!(a.len(), b.len());
    let middle = (a.len() + 1) as f64 / 2.0;
    let product = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| (a - middle) * (b - middle)).sum::<f64>();
    let a = ranks(a);
    let b = ranks(b);
    Some(product(&a, &b) / (product(&a, &a) * product(&b, &b)).sqrt()).filter(|rho| rho.is_finite())
}

/// The 95% interval of Spearman's `rho` over `n` independent items, by Fisher's transform with Bonett and Wright's
/// variance, `(1 + rho² / 2) / (n - 3)`.
pub(super) fn spearman_interval(rho: f64, n: usize) -> Option<[f64; 2]> {
    let reach = Z * ((1.0 + rho * rho / 2.0) / (n as f64 - 3.0)).sqrt();
    (n > 3).then(|| [-reach, reach].map(|step| (rho.clamp(-1.0, 1.0).atanh() + step).tanh()))
}

/// Two finite values in eight bytes, for [`packed_spearman`]. Each half sorts as its value does.
pub fn pack(a: f32, b: f32) -> u64 {
    u64::from(sort_key(a)) << 32 | u64::from(sort_key(b))
}

/// Bits that sort as `value` does. Those of a float are a sign and a size, so negative ones must be turned round.
fn sort_key(value: f32) -> u32 {
    // Adding zero makes one value of -0 and 0.
    let value = value + 0.0;
    if value.is_sign_negative() { !value.to_bits() } else { value.to_bits() | 1 << 31 }
}

/// [`spearman`] for up to 2³¹ pairs from [`pack`], which it overwrites. It needs no other memory, and sums exactly.
pub fn packed_spearman(pairs: &mut [u64]) -> Option<f64> {
    // Once the first values are ranked, the second ones move to the upper halves, and the ranks take the lower.
    let first_squares = rank_upper_halves(pairs, |rank, tied| {
        for pair in tied {
            *pair = *pair << 32 | u64::from(rank as u32);
        }
    });
    let mut products = 0;
    let second_squares = rank_upper_halves(pairs, |rank, tied| {
        let first_ranks: i64 = tied.iter().map(|&pair| i64::from(pair as i32)).sum();
        products += i128::from(rank) * i128::from(first_ranks);
    });
    Some(products as f64 / (first_squares * second_squares).sqrt()).filter(|rho| rho.is_finite())
}

/// Sorts `pairs` by their upper halves, and has `visit` see each run of ties with its rank. That is counted from the
/// middle and doubled, so that it is a whole number. Returns the sum of all the squared ranks.
fn rank_upper_halves(pairs: &mut [u64], mut visit: impl FnMut(i64, &mut [u64])) -> f64 {
    let upper = |pair: &u64| (pair >> 32) as u32;
    let n = pairs.len() as i64;
    // Short lists come from threads that are busy already.
    if n > 1 << 16 {
        pairs.par_sort_unstable_by_key(upper)
    } else {
        pairs.sort_unstable_by_key(upper)
    }
    let mut below = 0;
    let mut squares = 0;
    for tied in pairs.chunk_by_mut(|a, b| upper(a) == upper(b)) {
        let rank = 2 * below + tied.len() as i64 - n;
        squares += i128::from(rank * rank) * tied.len() as i128;
        below += tied.len() as i64;
        visit(rank, tied);
    }
    squares as f64
}
