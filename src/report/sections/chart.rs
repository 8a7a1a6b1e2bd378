//! The charts and tables that several sections have.

use crate::Result;
use crate::eval::{Comparison, Evaluation, between_levels};
use crate::report::content::{Axis, Figure, Marks, Panel, Table, Values, cells};
use crate::report::curve::{Group, each_curve};
use crate::report::draw;
use crate::report::finding::Significance;

/// A chart with its table. The `title` starts its caption.
pub fn figure(title: &str, about: &str, marks: Marks, values: Values) -> Result<Figure> {
    let svg = draw::chart(title, &values, marks)?;
    let wide = values.panels.len() > 1;
    Ok(Figure { key: None, svg, wide, caption: format!("{title}. {about}"), values: Some(values) })
}

pub fn over_levels(measure: &'static str, panels: Vec<Panel>) -> Values {
    Values { axis: Axis::LEVELS, measure, panels }
}

/// The evaluation's own tests between neighbouring levels, seed by seed.
pub fn tests<T: Evaluation>(groups: &[Group<T>]) -> Table {
    let mut rows = Vec::new();
    for (group, curve) in each_curve(groups) {
        let mut records: Vec<_> = curve.records().collect();
        records.sort_by_key(|record| record.settings.seed);
        for levels in records.chunk_by(|a, b| a.settings.seed == b.settings.seed) {
            for Comparison { lower, upper, test } in between_levels(levels.iter().copied()) {
                let step = format!("{lower} to {upper}");
                let measure = test.measure.replace('_', " ");
                let seed = levels[0].settings.seed;
                let change = format!("{:+.3}", test.difference);
                rows.push(cells![group.name, curve.name, seed, step, measure, change, Significance::from(test)]);
            }
        }
    }
    let heading = &["Data", "Run", "Seed", "Levels", "Measure", "Change", "Test"];
    Table { title: "Permutation tests between levels".into(), heading, rows }
}
