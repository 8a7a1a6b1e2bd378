//! The standard benchmarks, which the paper does not use.

use super::{figure, over_levels, tests};
use crate::Result;
use crate::eval::analogy::Analogy;
use crate::eval::similarity::Similarity;
use crate::report::content::{Marks, Panel, Section, Value, thousands};
use crate::report::curve::{Group, Measure};
use crate::report::runs::Runs;

const RATINGS: Measure<Similarity> =
    Measure { name: "spearman", value: |result| Value::new(result.spearman, result.interval) };
const ANSWERS: Measure<Analogy> =
    Measure { name: "accuracy", value: |result| Value::new(result.accuracy, result.interval) };

pub fn section(runs: &Runs) -> Result<Section> {
    let (ratings, analogies) = (Group::by_level(runs, &runs.similarity), Group::by_level(runs, &runs.analogy));
    let chart = |title: &str, count: usize, items: &str, measure, series| {
        let about = format!("{} {items}. Bars are 95% intervals over {items}, or over seeds.", thousands(count));
        figure(title, &about, Marks::Lines, over_levels(measure, vec![Panel::ours(series)]))
    };
    let rated = ratings.iter().map(|group| {
        chart(&group.name, group.first().result.pairs, "pairs", "Spearman's correlation", RATINGS.series(&group.curves))
    });
    let answered = analogies.iter().map(|group| {
        chart(&group.name, group.first().result.questions, "questions", "accuracy", ANSWERS.series(&group.curves))
    });
    let mut between = tests(&ratings);
    between.rows.extend(tests(&analogies).rows);
    Ok(Section {
        id: "benchmarks",
        title: "Similarity and analogy",
        about: "Human ratings of word pairs, and analogies. They are not in the paper, \
                and serve to set the levels beside other embeddings.",
        figures: rated.chain(answered).collect::<Result<_>>()?,
        details: vec![between],
        findings: Vec::new(),
        supply: "hololex eval similarity RUN --pairs SimLex-999.txt --save",
    })
}
