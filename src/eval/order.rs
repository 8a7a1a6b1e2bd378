//! Experiment 3: putting a sentence's words back in order with the exemplar model.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::comparison::shared_items;
use super::exemplar::{self, ExemplarSource, Exemplars, Search, Sentences, Setup, Trial, Trials};
use super::stats::{self, Estimate};
use super::{Evaluation, LeftOut, Over, Score, Subject, Test, only};
use crate::Result;
use crate::archive::Level;

/// How well a level orders words (Figures 6 to 8).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WordOrder {
    /// The settings.
    pub options: Setup,
    /// The share of tests put in their original order, over all samples.
    pub accuracy: f64,
    /// Wilson's 95% interval of `accuracy` over test items.
    pub interval: [f64; 2],
    /// The number of tests scored.
    pub tests: usize,
    /// How many of them had a beam search.
    pub beam_searched: usize,
    /// The tests not scored.
    pub left_out: LeftOut,
    /// The exemplars that were used.
    pub exemplars: Exemplars,
    /// The means, with standard errors over samples. One sample has none.
    pub over_samples: Estimates,
    /// The means, with standard errors over test items.
    pub over_items: Estimates,
    /// The mean edit distance of the wrong orders, if there were any.
    pub edit_distance_of_errors: Option<f64>,
    /// Each sample's means over the tests.
    pub samples: Vec<Scores>,
    /// Each test, in the order given.
    pub items: Vec<Item>,
}

/// The four measures.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scores<T = f64> {
    /// Whether the order produced is the original.
    pub accuracy: T,
    /// The original's rank among the distinct orders, from 1. A beam search gives none.
    pub rank: Option<T>,
    /// How many standard deviations the original's cosine lies above the mean of all orders (Figure 8).
    pub deviation: T,
    /// The words to insert, delete or replace to make the original of the order produced.
    pub edit_distance: T,
}

/// Means of the four measures, with standard errors.
pub type Estimates = Scores<Estimate>;

impl Scores {
    fn of(trial: &Trial, original: &[String]) -> Self {
        let edits = strsim::generic_levenshtein(&trial.produced, &original.to_vec());
        let rank = trial.rank.map(|rank| rank as f64);
        Self { accuracy: f64::from(edits == 0), rank, deviation: trial.deviation, edit_distance: edits as f64 }
    }
}

impl Estimates {
    fn over(scores: impl IntoIterator<Item = Scores>) -> Self {
        let scores: Vec<Scores> = scores.into_iter().collect();
        let of = |measure: fn(&Scores) -> f64| Estimate::of(&scores.iter().map(measure).collect::<Vec<_>>());
        let ranks: Vec<f64> = scores.iter().filter_map(|scores| scores.rank).collect();
        Self {
            accuracy: of(|scores| scores.accuracy),
            rank: (!ranks.is_empty()).then(|| Estimate::of(&ranks)),
            deviation: of(|scores| scores.deviation),
            edit_distance: of(|scores| scores.edit_distance),
        }
    }

    fn means(self) -> Scores {
        let Self { accuracy, rank, deviation, edit_distance } = self;
        let rank = rank.map(|rank| rank.mean);
        Scores { accuracy: accuracy.mean, rank, deviation: deviation.mean, edit_distance: edit_distance.mean }
    }
}

/// One test sentence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    /// Its words, with spaces between.
    pub sentence: String,
    /// How its orders were searched.
    pub search: Search,
    /// Its means over the samples.
    #[serde(flatten)]
    pub scores: Scores,
    /// The orders produced, commonest first.
    pub produced: Vec<Frequency>,
    /// The best exemplars, commonest first.
    pub exemplars: Vec<Frequency>,
}

/// A sentence, and in how many samples it came up.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Frequency {
    /// Its words, with spaces between.
    pub sentence: String,
    /// The number of samples.
    pub samples: usize,
}

/// The distinct sentences that `pick` finds in `trials`, commonest first.
pub(super) fn frequencies(trials: &[Trial], pick: fn(&Trial) -> &[String]) -> Vec<Frequency> {
    let mut counts = BTreeMap::<String, usize>::new();
    for trial in trials {
        *counts.entry(pick(trial).join(" ")).or_default() += 1;
    }
    let mut found: Vec<_> = counts.into_iter().map(|(sentence, samples)| Frequency { sentence, samples }).collect();
    found.sort_by_key(|frequency| Reverse(frequency.samples));
    found
}

impl WordOrder {
    fn of(options: Setup, exemplars: Exemplars, samples: Vec<Scores>, items: Vec<Item>, left_out: LeftOut) -> Self {
        let over_items = Estimates::over(items.iter().map(|item| item.scores));
        let accuracy = over_items.accuracy.mean;
        Self {
            options,
            accuracy,
            interval: stats::wilson(accuracy, items.len()),
            tests: items.len(),
            beam_searched: items.iter().filter(|item| item.search == Search::Beam).count(),
            left_out,
            exemplars,
            over_samples: Estimates::over(samples.iter().copied()),
            over_items,
            edit_distance_of_errors: (accuracy < 1.0).then(|| over_items.edit_distance.mean / (1.0 - accuracy)),
            samples,
            items,
        }
    }
}

impl Evaluation for WordOrder {
    const NAME: &str = "order";

    fn options(&self) -> impl Serialize {
        &self.options
    }

    fn left_out(&self) -> &LeftOut {
        &self.left_out
    }

    fn score(&self) -> Option<Score> {
        Some(Score { measure: "accuracy", value: self.accuracy, interval: Some(self.interval), items: self.tests })
    }

    fn item_names(&self) -> Vec<String> {
        self.items.iter().map(|item| item.sentence.clone()).collect()
    }

    /// Only the means over all tests are kept for each sample, so the narrowed result counts as one sample.
    fn narrowed(&self, kept: &[bool], left_out: LeftOut, _: Option<&Level>) -> Option<Self> {
        let items = only(&self.items, kept);
        if items.is_empty() {
            return None;
        }
        let samples = vec![Estimates::over(items.iter().map(|item| item.scores)).means()];
        Some(Self::of(self.options.clone(), self.exemplars.clone(), samples, items, left_out))
    }

    /// Tests over samples need the same tests and the same samples at both levels, and more than one sample.
    fn tests_against(&self, lower: &Self) -> Vec<Test> {
        let both = shared_items(&self.items, &lower.items, |item| &item.sentence);
        let same_tests = both.len() == self.items.len() && both.len() == lower.items.len();
        let paired = same_tests && self.exemplars.samples_digest == lower.exemplars.samples_digest;
        let samples: Vec<_> = self.samples.iter().zip(&lower.samples).filter(|_| paired).collect();
        let items: Vec<_> = both.iter().map(|(upper, lower)| (&upper.scores, &lower.scores)).collect();
        let mut tests = Vec::new();
        for (over, cases) in [(Over::Samples, samples), (Over::Items, items)] {
            let test = |measure, value: fn(&Scores) -> f64| {
                Test::paired(measure, over, cases.iter().map(|(upper, lower)| (value(upper), value(lower))))
            };
            tests.extend(test("accuracy", |scores| scores.accuracy));
            tests.extend(test("deviation", |scores| scores.deviation));
        }
        tests
    }
}

/// Orders the words of each of `tests`, once for each sample of exemplars from `source`.
pub fn evaluate(
    level: &Subject,
    tests: &Sentences,
    source: &ExemplarSource,
    options: exemplar::Options,
) -> Result<WordOrder> {
    let (scored, exemplars, left_out) = exemplar::run(level, tests, source, options)?;
    let scores: Vec<Vec<Scores>> =
        scored.iter().map(|test| test.trials.iter().map(|trial| Scores::of(trial, &test.words)).collect()).collect();
    // A test whose length has a single sample meets it again in each sample of the other lengths.
    let sample = |at: usize| Estimates::over(scores.iter().map(|scores| scores[at % scores.len()])).means();
    let samples: Vec<Scores> = (0..exemplars.samples).map(sample).collect();
    let item = |(test, scores): (&Trials, &Vec<Scores>)| Item {
        sentence: test.words.join(" "),
        search: test.search,
        scores: Estimates::over(scores.iter().copied()).means(),
        produced: frequencies(&test.trials, |trial| &trial.produced),
        exemplars: frequencies(&test.trials, |trial| &trial.exemplar),
    };
    let items: Vec<Item> = scored.iter().zip(&scores).map(item).collect();
    Ok(WordOrder::of(source.setup(options), exemplars, samples, items, left_out))
}
