//! The statistics agree with SciPy.

use hololex::algebra::random;
use hololex::eval::stats::{self, Estimate};

use crate::support::Scratch;

/// Seeded tenths, with many ties.
fn tenths(name: &str, n: usize) -> Vec<f64> {
    let mut stream = random::stream(1, "statistics", name);
    (0..n).map(|_| random::below(&mut stream, 10) as f64 / 10.0).collect()
}

#[test]
fn statistics_agree_with_scipy() {
    let (a, b) = (tenths("a", 60), tenths("b", 60));
    let estimate = Estimate::of(&a);
    let flips = |n: usize, resamples: &str| {
        format!("s.permutation_test((a[:{n}] - b[:{n}],), np.mean, permutation_type='samples', {resamples}).pvalue")
    };
    let wilson = "s.binomtest(66, 200).proportion_ci(method='wilson')";
    let mut packed: Vec<u64> = a.iter().zip(&b).map(|(&a, &b)| stats::pack(a as f32 - 0.5, -b as f32)).collect();
    let mut cases = vec![
        (stats::packed_spearman(&mut packed).unwrap(), "s.spearmanr(a, -b)[0]".to_string(), 1e-12),
        (stats::spearman(&a, &b).unwrap(), "s.spearmanr(a, b)[0]".into(), 1e-12),
        (estimate.standard_error.unwrap(), "s.sem(a)".into(), 1e-12),
        (estimate.interval().unwrap()[0], "s.t.interval(0.95, 59, a.mean(), s.sem(a))[0]".into(), 1e-7),
        (stats::wilson(0.33, 200)[0], format!("{wilson}.low"), 1e-12),
        (stats::wilson(0.33, 200)[1], format!("{wilson}.high"), 1e-12),
        (stats::paired_sign_test(3, 12), "s.binomtest(3, 15).pvalue".into(), 1e-9),
        (stats::paired_permutation_test(&a[..13], &b[..13]), flips(13, "n_resamples=np.inf"), 1e-12),
        (stats::paired_permutation_test(&a, &b), flips(60, "n_resamples=50_000, random_state=1"), 0.06),
    ];
    for (k, n, p) in [(90, 500, 0.13), (45, 500, 0.13), (0, 20, 0.3), (5, 10, 0.5), (400, 5000, 0.05)] {
        cases.push((stats::binomial_test(k, n, p), format!("s.binomtest({k}, {n}, {p}).pvalue"), 1e-8));
    }
    let prints: String = cases.iter().map(|(_, source, _)| format!("print(float({source}))\n")).collect();
    let source = format!("import numpy as np, scipy.stats as s\na, b = np.array({a:?}), np.array({b:?})\n{prints}");
    let answers = Scratch::new().python(&source);
    assert_eq!(answers.lines().count(), cases.len());
    for ((ours, source, tolerance), theirs) in cases.iter().zip(answers.lines()) {
        let theirs: f64 = theirs.parse().unwrap();
        assert!((ours - theirs).abs() <= tolerance * theirs.abs(), "{source}: {ours} against {theirs}");
    }
}

#[test]
fn nothing_is_claimed_without_variation() {
    assert_eq!(stats::spearman(&[1.0, 1.0, 1.0], &[1.0, 2.0, 3.0]), None);
    assert_eq!(Estimate::of(&[0.5]).standard_error, None);
    assert_eq!(stats::paired_permutation_test(&[0.5; 50], &[0.5; 50]), 1.0);
    assert_eq!(stats::paired_sign_test(0, 0), 1.0);
}
