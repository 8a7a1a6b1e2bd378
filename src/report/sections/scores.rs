//! What the runs scored: each evaluation's main score by level, and along each learning curve.

use super::chart::{figure, over_levels, tests};
use super::{order, pairs, sentence, syntax};
use crate::Result;
use crate::eval::sentence::Sentence;
use crate::eval::{Evaluation, Score};
use crate::report::content::{Axis, Figure, Marks, Panel, Section, Series, Value, Values};
use crate::report::curve::{Curve, Group};
use crate::report::numbers::thousands;
use crate::report::runs::{Entry, Runs};

pub fn sections(runs: &Runs) -> Result<Vec<Section>> {
    Ok(vec![
        benchmarks(runs)?,
        parts_of_speech(runs)?,
        types(runs)?,
        word_order(runs)?,
        sentences(runs)?,
        changes(runs)?,
    ])
}

fn benchmarks(runs: &Runs) -> Result<Section> {
    let mut figures = charts(runs, &runs.similarity, "pairs", |_| String::new())?;
    figures.extend(charts(runs, &runs.analogy, "questions", |_| String::new())?);
    let mut between = tests(&Group::by_level(runs, &runs.similarity));
    between.rows.extend(tests(&Group::by_level(runs, &runs.analogy)).rows);
    Ok(Section {
        id: "benchmarks",
        title: "Similarity and analogy",
        about: "How well do cosines follow human ratings of word pairs, and how many analogies do the vectors complete?",
        figures,
        details: vec![between],
        ..Section::default()
    })
}

fn parts_of_speech(runs: &Runs) -> Result<Section> {
    let groups = Group::by_level(runs, &runs.pos);
    Ok(Section {
        id: "parts-of-speech",
        title: "Parts of speech",
        about: syntax::ABOUT_TAGS,
        figures: charts(runs, &runs.pos, "words", |pos| {
            format!("Always answering the commonest tag would score {:.3}.", pos.commonest_share)
        })?,
        details: vec![syntax::yardsticks(&groups), tests(&groups)],
        ..Section::default()
    })
}

fn types(runs: &Runs) -> Result<Section> {
    Ok(Section {
        id: "types",
        title: "Syntactic types",
        about: "How well do the cosines between words follow the likeness of their types in Combinatory Categorial \
                Grammar? Runs with different vocabularies share a chart only if one command scored them together.",
        figures: charts(runs, &runs.types, "words", |_| String::new())?,
        ..Section::default()
    })
}

fn word_order(runs: &Runs) -> Result<Section> {
    let groups = Group::by_level(runs, &runs.order);
    Ok(Section {
        id: "word-order",
        title: "Word order",
        about: order::ABOUT,
        figures: charts(runs, &runs.order, "sentences", |result| order::describe(&result.options, &result.exemplars))?,
        details: vec![order::measures(&groups), tests(&groups)],
        ..Section::default()
    })
}

fn sentences(runs: &Runs) -> Result<Section> {
    let mut figures = Vec::new();
    for group in Group::by_words_read(runs, &runs.sentence) {
        let about = |result: &Sentence| format!("It is \"{}\".", result.items[0].sentence);
        figures.extend(chart(&group, Axis::WORDS_READ, "sentence", about)?);
    }
    let groups = Group::by_level(runs, &runs.sentence);
    for group in &groups {
        for curve in &group.curves {
            figures.push(sentence::chart(&group.name, curve, false)?);
        }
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

fn changes(runs: &Runs) -> Result<Section> {
    let mut details = Vec::new();
    for group in Group::by_level(runs, &runs.pairs) {
        details.extend(group.curves.iter().map(|curve| pairs::largest(&group.name, curve)));
    }
    Ok(Section {
        id: "changes",
        title: "Changes between levels",
        about: "The pairs of frequent words whose cosine rises or falls most from the level below.",
        figures: charts(runs, &runs.pairs, "rising pairs", |_| "Their words match if they have the same tags.".into())?,
        details,
        ..Section::default()
    })
}

/// For each series, a chart for each learning curve and then one over levels. The score is of `items`, and `about`
/// adds to the caption.
fn charts<T: Evaluation>(
    runs: &Runs,
    entries: &[Entry<T>],
    items: &str,
    about: fn(&T) -> String,
) -> Result<Vec<Figure>> {
    let learning = Group::by_words_read(runs, entries);
    let mut figures = Vec::new();
    for group in Group::by_level(runs, entries) {
        for curve in learning.iter().filter(|curve| curve.first().series == group.first().series) {
            figures.extend(chart(curve, Axis::WORDS_READ, items, about)?);
        }
        figures.extend(chart(&group, Axis::LEVELS, items, about)?);
    }
    Ok(figures)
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
    let values = Values { axis, ..over_levels(measure(score), vec![panel]) };
    figure(&group.name, caption.trim_end(), Marks::Lines, values).map(Some)
}

fn measure(score: Score) -> &'static str {
    if score.measure == "spearman" { "Spearman's correlation" } else { score.measure }
}
