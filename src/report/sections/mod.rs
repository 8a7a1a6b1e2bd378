//! The sections of the page, in the paper's order, and the tables that several of them have.

mod benchmarks;
mod example;
mod maps;
mod order;
mod pairs;
mod sentence;
mod settings;
mod syntax;

use super::content::{Axis, Figure, Marks, Panel, Section, Table, Values, cells};
use super::curve::Group;
use super::draw;
use super::finding::Significance;
use super::runs::Runs;
use crate::Result;
use crate::eval::{Comparison, Evaluation, between_levels};

pub fn all(runs: &Runs) -> Result<Vec<Section>> {
    let mut sections = vec![
        example::section(runs)?,
        pairs::section(runs)?,
        syntax::parts_of_speech(runs)?,
        syntax::types(runs)?,
        order::by_level(runs)?,
        order::accuracy_by_size(runs)?,
        order::deviation_by_size(runs)?,
        sentence::section(runs)?,
        benchmarks::section(runs)?,
        maps::section(runs)?,
        settings::section(runs),
    ];
    sections.iter_mut().for_each(|section| section.details.retain(|table| !table.rows.is_empty()));
    Ok(sections)
}

/// A chart with its table. The `title` starts its caption.
fn figure(title: &str, about: &str, marks: Marks, values: Values) -> Result<Figure> {
    let (svg, wide) = (draw::chart(title, &values, marks)?, values.panels.len() > 1);
    Ok(Figure { key: None, svg, wide, caption: format!("{title}. {about}"), values: Some(values) })
}

fn over_levels(measure: &'static str, panels: Vec<Panel>) -> Values {
    Values { axis: Axis::LEVELS, measure, panels }
}

/// The evaluation's own tests between neighbouring levels, seed by seed.
fn tests<T: Evaluation>(groups: &[Group<T>]) -> Table {
    let mut rows = Vec::new();
    for (group, curve) in groups.iter().flat_map(|group| group.curves.iter().map(move |curve| (group, curve))) {
        let mut records: Vec<_> = curve.records().collect();
        records.sort_by_key(|record| record.settings.seed);
        for levels in records.chunk_by(|a, b| a.settings.seed == b.settings.seed) {
            for Comparison { lower, upper, test } in between_levels(levels.iter().copied()) {
                let (step, measure) = (format!("{lower} to {upper}"), test.measure.replace('_', " "));
                let (seed, change) = (levels[0].settings.seed, format!("{:+.3}", test.difference));
                rows.push(cells![group.name, curve.name, seed, step, measure, change, Significance::from(test)]);
            }
        }
    }
    let heading = &["Data", "Model", "Seed", "Levels", "Measure", "Change", "Test"];
    Table { title: "Permutation tests between levels".into(), heading, rows }
}
