//! The rule by which a finding of the paper holds or does not.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::numbers::thousands;
use crate::eval::stats::{self, Estimate};
use crate::eval::{Over, Test};

/// A difference is significant if each of its tests has a p below this.
const SIGNIFICANT: f64 = 0.05;

/// How a finding fares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// The difference has the paper's direction, and is significant.
    Holds,
    /// It has the paper's direction, but there is no test.
    HoldsUntested,
    /// It is not significant, whatever its direction.
    NotConfirmed,
    /// It does not have the paper's direction, and there is no test.
    FailsUntested,
    /// It has the other direction, and is significant.
    Fails,
    /// The checks of one finding disagree.
    Mixed,
    /// The results that it needs are missing.
    NoData,
}

impl Verdict {
    pub(super) const ALL: [Self; 7] = {
        use Verdict::*;
        [Holds, HoldsUntested, Mixed, NotConfirmed, FailsUntested, Fails, NoData]
    };

    /// The verdict in words.
    pub fn label(self) -> &'static str {
        match self {
            Self::Holds => "Holds",
            Self::HoldsUntested => "Holds, untested",
            Self::NotConfirmed => "Not confirmed",
            Self::FailsUntested => "Does not hold, untested",
            Self::Fails => "Does not hold",
            Self::Mixed => "Mixed",
            Self::NoData => "No data",
        }
    }

    fn untested(self) -> Self {
        match self {
            Self::Holds => Self::HoldsUntested,
            Self::Fails => Self::FailsUntested,
            other => other,
        }
    }
}

/// Something that the paper reports.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// The paper's figure that shows it.
    pub figure: u8,
    /// What the paper found.
    pub claim: &'static str,
    /// What the checks come to.
    pub verdict: Verdict,
    /// One for each model and gold file that can tell.
    pub checks: Vec<Check>,
}

impl Finding {
    pub(super) fn new(figure: u8, claim: &'static str, checks: impl IntoIterator<Item = Check>) -> Self {
        let checks: Vec<Check> = checks.into_iter().collect();
        let join = |a: Verdict, b: Verdict| {
            if a == b {
                a
            } else if a.untested() == b.untested() {
                a.untested()
            } else {
                Verdict::Mixed
            }
        };
        let verdict = checks.iter().map(|check| check.verdict).reduce(join).unwrap_or(Verdict::NoData);
        Self { figure, claim, verdict, checks }
    }
}

/// One comparison that bears on a finding.
#[derive(Clone, Debug, Serialize)]
pub struct Check {
    /// What it was made on.
    pub subject: String,
    /// How it came out.
    pub verdict: Verdict,
    /// The first value less the second.
    pub difference: f64,
    /// The largest p of those of its tests that have cases enough to be significant.
    pub p: Option<f64>,
    /// The values and the tests, in words.
    pub evidence: String,
}

/// The paper's direction.
#[derive(Clone, Copy)]
pub(super) enum Expect {
    Higher,
    Lower,
}

/// The outcome of a two-sided test.
pub(super) struct Significance {
    p: f64,
    /// The p of the most extreme outcome that so many cases could have.
    least_p: f64,
    n: usize,
    /// What there were `n` of.
    cases: &'static str,
}

impl Significance {
    /// Of a paired permutation test. Two of its `2ⁿ` patterns are as extreme as any, so it needs six cases.
    pub fn of_permutations(p: f64, n: usize, over: Over) -> Self {
        let cases = if over == Over::Samples { "samples" } else { "items" };
        Self { p, least_p: 2.0 * 0.5f64.powf(n as f64), n, cases }
    }

    /// Of a binomial test of `n` pairs against `chance`.
    pub fn of_pairs(p: f64, n: usize, chance: f64) -> Self {
        let least_p = stats::binomial_test(0, n, chance).min(stats::binomial_test(n, n, chance));
        Self { p, least_p, n, cases: "pairs" }
    }

    /// A test that could not have been significant says nothing by failing to be.
    fn can_decide(&self) -> bool {
        self.least_p < SIGNIFICANT
    }
}

impl From<Test> for Significance {
    fn from(test: Test) -> Self {
        Self::of_permutations(test.p, test.n, test.over)
    }
}

impl std::fmt::Display for Significance {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let p = if self.p < 0.001 { "< 0.001".into() } else { format!("= {:.3}", self.p) };
        let note = if self.can_decide() { "" } else { " (too few to decide)" };
        write!(f, "p {p} over {} {}{note}", thousands(self.n), self.cases)
    }
}

/// Two values, with the tests between them.
pub(super) struct Difference {
    pub this: f64,
    pub that: f64,
    pub tests: Vec<Significance>,
}

impl Difference {
    /// One seed's difference as it is, or the mean of several with a paired t-test. A permutation test would
    /// not do: it cannot reach significance with fewer than six seeds.
    pub fn pool(mut seeds: Vec<Self>) -> Option<Self> {
        let each = |value: fn(&Self) -> f64| seeds.iter().map(value).collect::<Vec<_>>();
        let Estimate { mean, standard_error: Some(error), n } = Estimate::of(&each(Self::size)) else {
            return seeds.pop();
        };
        // Seeds that all give the same difference have no spread to test it against.
        let p = (error > 1e-12).then(|| StudentsT::new(0.0, 1.0, n as f64 - 1.0).ok()).flatten();
        let tests =
            p.map(|law| Significance { p: 2.0 * law.sf((mean / error).abs()), least_p: 0.0, n, cases: "seeds" });
        let this = stats::mean(&each(|seed| seed.this));
        let that = stats::mean(&each(|seed| seed.that));
        Some(Self { this, that, tests: tests.into_iter().collect() })
    }

    pub fn size(&self) -> f64 {
        self.this - self.that
    }

    pub fn check(self, subject: String, expect: Expect) -> Check {
        let agrees = match expect {
            Expect::Higher => self.size() > 0.0,
            Expect::Lower => self.size() < 0.0,
        };
        let direction = if agrees { Verdict::Holds } else { Verdict::Fails };
        let p = self.tests.iter().filter(|test| test.can_decide()).map(|test| test.p).reduce(f64::max);
        let verdict = match p {
            None => direction.untested(),
            Some(p) if p < SIGNIFICANT => direction,
            Some(_) => Verdict::NotConfirmed,
        };
        let tests: String = self.tests.iter().map(|test| format!(", {test}")).collect();
        let evidence = format!("{:.3} against {:.3}{tests}", self.this, self.that);
        Check { subject, verdict, difference: self.size(), p, evidence }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(tests: &[(f64, usize)]) -> Verdict {
        let tests = tests.iter().map(|&(p, n)| Significance::of_permutations(p, n, Over::Samples)).collect();
        Difference { this: 0.6, that: 0.4, tests }.check(String::new(), Expect::Higher).verdict
    }

    #[test]
    fn a_test_of_too_few_cases_does_not_decide() {
        assert_eq!(verdict(&[(0.0625, 5), (0.001, 200)]), Verdict::Holds);
        assert_eq!(verdict(&[(0.0625, 6), (0.001, 200)]), Verdict::NotConfirmed);
        assert_eq!(verdict(&[(0.0625, 5), (0.3, 200)]), Verdict::NotConfirmed);
        assert_eq!(verdict(&[(0.0625, 5)]), Verdict::HoldsUntested);
    }
}
