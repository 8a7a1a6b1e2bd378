//! What the runs scored: each evaluation's main score by level, and along each learning curve.

use super::chart::{figure, tests};
use super::{order, pairs, sentence, syntax};
use crate::Result;
use crate::eval::{Evaluation, analogy::Analogy, choice::Choice, minimal_pairs::MinimalPairs, order::WordOrder};
use crate::eval::{pairs::Pairs, pos::Pos, resonance::ResonantOrder, sentence::Sentence};
use crate::eval::{similarity::Similarity, types::Types};
use crate::report::content::{Axis, Figure, Marks, Panel, Section, Series, Table, Value, Values};
use crate::report::curve::{Curve, Group, each_curve};
use crate::report::numbers::thousands;
use crate::report::runs::Runs;

pub fn sections(runs: &Runs) -> Result<Vec<Section>> {
    let section = |id, title, about| Section { id, title, about, ..Section::default() };
    let changes = Group::by_level(runs);
    Ok(vec![
        section("benchmarks", "Similarity and analogy", ABOUT_BENCHMARKS)
            .with_scores::<Similarity>(runs, "pairs", |_| String::new())?
            .with_scores::<Analogy>(runs, "questions", |_| String::new())?,
        section("choice", "Multiple choice", "How often is the right option the one that is nearest to the cue?")
            .with_scores::<Choice>(runs, "questions", |choice| format!("Guessing would score {:.3}.", choice.chance))?,
        section("parts-of-speech", "Parts of speech", ABOUT_TAGS)
            .with_details([syntax::yardsticks(&Group::by_level(runs))])
            .with_scores::<Pos>(runs, "words", |pos| {
                format!("Always answering the commonest tag would score {:.3}.", pos.commonest_share)
            })?,
        section("types", "Syntactic types", ABOUT_TYPES).with_scores::<Types>(runs, "words", |_| String::new())?,
        section("word-order", "Word order", order::ABOUT)
            .with_details([order::measures(&Group::by_level(runs))])
            .with_scores::<WordOrder>(runs, "sentences", |order| order::describe(&order.options, &order.exemplars))?,
        section("resonance", "Word order by resonance", "How often has a sentence the best score of all its orders?")
            .with_scores::<ResonantOrder>(runs, "sentences", |_| String::new())?,
        sentences(runs)?,
        section("minimal-pairs", "Minimal pairs", "How often has the grammatical sentence of a pair the higher score?")
            .with_scores::<MinimalPairs>(runs, "pairs", |_| "Guessing would score 0.5.".into())?,
        section("changes", "Changes between levels", ABOUT_CHANGES)
            .with_details(each_curve(&changes).map(|(group, curve)| pairs::largest(&group.name, curve)))
            .with_scores::<Pairs>(runs, "rising pairs", |_| "Their words match if they have the same tags.".into())?,
    ])
}

const ABOUT_BENCHMARKS: &str =
    "How well do cosines follow human ratings of word pairs, and how many analogies do the vectors complete?";
const ABOUT_TAGS: &str =
    "Each word takes the part of speech whose prototype is nearest. The prototypes are made of the other words.";
const ABOUT_TYPES: &str = "How well do the cosines between words follow the likeness of their types in Combinatory \
    Categorial Grammar? Runs with different vocabularies share a chart only if one command scored them together.";
const ABOUT_CHANGES: &str = "The pairs of frequent words whose cosine rises or falls most from the level below.";

impl Section {
    fn with_details(mut self, tables: impl IntoIterator<Item = Table>) -> Self {
        self.details.extend(tables);
        self
    }

    /// Adds the main score of `T`: for each series, a chart for each learning curve and one over levels; and then the
    /// tests between levels. The score is of `items`, and `about` adds to the captions.
    fn with_scores<T: Evaluation>(mut self, runs: &Runs, items: &str, about: fn(&T) -> String) -> Result<Self> {
        let learning = Group::by_words_read(runs);
        let groups = Group::<T>::by_level(runs);
        for group in &groups {
            for curve in learning.iter().filter(|curve| curve.first().series == group.first().series) {
                self.figures.extend(chart(curve, Axis::WORDS_READ, items, about)?);
            }
            self.figures.extend(chart(group, Axis::LEVELS, items, about)?);
        }
        let tests = tests(&groups);
        match self.details.iter_mut().find(|table| table.title == tests.title) {
            Some(earlier) => earlier.rows.extend(tests.rows),
            None => self.details.push(tests),
        }
        Ok(self)
    }
}

/// Each sentence has a score of its own, so the charts over levels are not those of the other evaluations.
fn sentences(runs: &Runs) -> Result<Section> {
    let mut figures = Vec::new();
    for group in Group::by_words_read(runs) {
        let about = |result: &Sentence| format!("It is \"{}\".", result.items[0].sentence);
        figures.extend(chart(&group, Axis::WORDS_READ, "sentence", about)?);
    }
    let groups = Group::by_level(runs);
    for (group, curve) in each_curve(&groups) {
        figures.push(sentence::chart(&group.name, curve, false)?);
    }
    Ok(Section {
        id: "sentences",
        title: "Sentences",
        about: "How does the exemplar model rate each sentence? Zero is the mean of all orders of its words.",
        figures,
        details: vec![tests(&groups)],
        ..Section::default()
    })
}

/// There is none for results without a score, or for a single result, which the overview has.
fn chart<T: Evaluation>(group: &Group<T>, axis: Axis, items: &str, about: fn(&T) -> String) -> Result<Option<Figure>> {
    let first = &group.first().result;
    let Some(score) = first.score() else { return Ok(None) };
    let series = |curve: &Curve<T>| {
        let values = curve.values(|result| result.score().map(|score| Value::new(score.value, score.interval)));
        Series { name: curve.name.clone(), colour: curve.colour, values }
    };
    let panel = Panel::ours(group.curves.iter().map(series).collect());
    let records = || group.curves.iter().flat_map(Curve::records);
    if records().count() < 2 {
        return Ok(None);
    }
    let most = records().filter_map(|record| record.result.score()).map(|score| score.items).max().unwrap_or(0);
    let is_compared = records().any(|record| record.run != group.first().run) && !first.item_names().is_empty();
    let shared = if is_compared { " that all these runs have" } else { "" };
    let mut caption = format!("{} {items}{shared}. {}", thousands(most), about(first));
    if panel.series.iter().flat_map(|series| series.values.values()).any(|value| value.interval.is_some()) {
        caption += " Bars are 95% intervals, over seeds if there are several.";
    }
    let measure = match score.measure {
        "spearman" => "Spearman's correlation",
        "leave_one_out" => "leave-one-out accuracy",
        other => other,
    };
    figure(&group.name, caption.trim_end(), Marks::Lines, Values { axis, measure, panels: vec![panel] }).map(Some)
}
