//! Experiment 4: how the exemplar model rates given orders of words, such as Chomsky's *colorless green ideas*.

use serde::{Deserialize, Serialize};

use super::comparison::shared_items;
use super::exemplar::{self, ExemplarSource, Exemplars, Search, Sentences, Setup, Trials};
use super::order::{Frequency, frequencies};
use super::stats::Estimate;
use super::{Evaluation, LeftOut, Over, Score, Subject, Test};
use crate::Result;

/// The paper's two sentences.
pub const CHOMSKY: [&str; 2] = ["colorless green ideas sleep furiously", "furiously sleep ideas green colorless"];

/// [`CHOMSKY`], to rate.
pub fn chomsky() -> Sentences {
    Sentences::new("chomsky", CHOMSKY.map(String::from).into())
}

/// How a level rates some sentences (Figure 9).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sentence {
    /// The settings.
    pub options: Setup,
    /// The sentences not scored.
    pub left_out: LeftOut,
    /// The exemplars that were used.
    pub exemplars: Exemplars,
    /// Each sentence, in the order given.
    pub items: Vec<Item>,
    /// The tests between sentences that have the same words. They need more than one sample.
    pub contrasts: Vec<Contrast>,
}

/// One sentence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    /// Its words, with spaces between.
    pub sentence: String,
    /// How the other orders were searched.
    pub search: Search,
    /// How many standard deviations its cosine lies above the mean of all orders, over samples.
    pub deviation: Estimate,
    /// The permutation test of that against 0, given more than one sample.
    pub p: Option<f64>,
    /// Its rank among the distinct orders, from 1. A beam search gives none.
    pub rank: Option<Estimate>,
    /// In how many samples it was the best order.
    pub first: usize,
    /// Its deviation in each sample.
    pub deviations: Vec<f64>,
    /// Its rank in each sample.
    pub ranks: Vec<usize>,
    /// The best orders, commonest first.
    pub produced: Vec<Frequency>,
    /// The best exemplars, commonest first.
    pub exemplars: Vec<Frequency>,
}

/// A test between two orders of the same words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contrast {
    /// The two orders.
    pub sentences: [String; 2],
    /// The test of the first one's deviation less the second's.
    #[serde(flatten)]
    pub test: Test,
}

impl Item {
    fn of(test: &Trials) -> Self {
        let deviations: Vec<f64> = test.trials.iter().map(|trial| trial.deviation).collect();
        let ranks: Vec<usize> = test.trials.iter().filter_map(|trial| trial.rank).collect();
        let against_zero = deviations.iter().map(|&deviation| (deviation, 0.0));
        Self {
            sentence: test.words.join(" "),
            search: test.search,
            deviation: Estimate::of(&deviations),
            p: Test::paired("deviation", Over::Samples, against_zero).map(|test| test.p),
            rank: (!ranks.is_empty()).then(|| Estimate::of(&ranks.iter().map(|&rank| rank as f64).collect::<Vec<_>>())),
            first: test.trials.iter().filter(|trial| trial.produced == test.words).count(),
            deviations,
            ranks,
            produced: frequencies(&test.trials, |trial| &trial.produced),
            exemplars: frequencies(&test.trials, |trial| &trial.exemplar),
        }
    }

    fn against(&self, other: &Self, measure: &str) -> Option<Test> {
        Test::paired(measure, Over::Samples, self.deviations.iter().copied().zip(other.deviations.iter().copied()))
    }
}

impl Evaluation for Sentence {
    const NAME: &str = "sentence";

    fn options(&self) -> impl Serialize {
        &self.options
    }

    fn left_out(&self) -> &LeftOut {
        &self.left_out
    }

    /// The deviation of the first sentence.
    fn score(&self) -> Option<Score> {
        let deviation = self.items.first()?.deviation;
        Some(Score { measure: "deviation", value: deviation.mean, interval: deviation.interval(), items: 1 })
    }

    fn tests_against(&self, lower: &Self) -> Vec<Test> {
        if self.exemplars.samples_digest != lower.exemplars.samples_digest {
            return Vec::new();
        }
        let test = |(upper, lower): (&Item, &Item)| upper.against(lower, &format!("deviation of {}", upper.sentence));
        shared_items(&self.items, &lower.items, |item| &item.sentence).into_iter().filter_map(test).collect()
    }
}

/// Rates each of `sentences` among the other orders of its words, once for each sample of exemplars from `source`.
pub fn evaluate(
    level: &Subject,
    sentences: &Sentences,
    source: &ExemplarSource,
    options: exemplar::Options,
) -> Result<Sentence> {
    let (scored, exemplars, left_out) = exemplar::run(level, sentences, source, options)?;
    let items: Vec<Item> = scored.iter().map(Item::of).collect();
    let mut bags: Vec<Vec<String>> = scored.into_iter().map(|test| test.words).collect();
    for bag in &mut bags {
        bag.sort_unstable();
    }
    // Each order meets the first one that was given of its words.
    let contrast = |(at, item): (usize, &Item)| {
        let first = &items[bags[..at].iter().position(|bag| *bag == bags[at])?];
        let test = first.against(item, "deviation")?;
        Some(Contrast { sentences: [first.sentence.clone(), item.sentence.clone()], test })
    };
    let contrasts = items.iter().enumerate().filter_map(contrast).collect();
    Ok(Sentence { options: source.setup(options), left_out, exemplars, items, contrasts })
}
