//! What the page was made from: the runs, the evaluations' settings, and the items that those left out.

use crate::eval::Omission;
use crate::report::content::{Section, Table, cells};
use crate::report::models::{Fields, fields};
use crate::report::numbers::thousands;
use crate::report::results::Summary;
use crate::report::runs::Runs;

pub fn section(runs: &Runs) -> Section {
    let mut trained = Vec::new();
    let mut digests = Vec::new();
    for run in &runs.runs {
        for levels in run.levels.chunk_by(|a, b| a.model == b.model) {
            let mut settings = fields(levels[levels.len() - 1].settings());
            settings.retain(|name, _| name != "level" && name != "below_digest");
            trained.push(cells![run.folder.display(), list(&settings)]);
        }
        for level in run.levels.iter().map(|known| &known.level) {
            digests.push(cells![level.path().display(), level.memory_digest()]);
        }
    }
    let evaluations = runs.results.iter().flat_map(|results| evaluated(results.summaries())).collect();
    let table = |title: &str, heading, rows| Table { title: title.into(), heading, rows };
    Section {
        id: "settings",
        title: "Settings",
        about: "Runs that differ only in their seed count as one model. \
                When other models are given too, those with one size of n-gram appear in Figures 7 and 8 alone.",
        details: vec![
            table("Runs", &["Folder", "Settings"], trained),
            table("Evaluations", &["Evaluation", "Data", "Series", "Results", "Settings", "Left out"], evaluations),
            table("Digests of the memory vectors", &["Level", "Digest"], digests),
        ],
        ..Section::default()
    }
}

fn list(settings: &Fields) -> String {
    let item = |(name, value): (&String, &String)| match name.strip_suffix("_digest") {
        Some(name) => format!("{name} {value:.12}"),
        None => format!("{} {value}", name.replace('_', "-")),
    };
    settings.iter().filter(|(_, value)| !value.is_empty()).map(item).collect::<Vec<_>>().join(", ")
}

/// A row for the results of each series that left out the same items.
fn evaluated(mut summaries: Vec<Summary>) -> Vec<Vec<String>> {
    let omitted = |summary: &Summary| {
        let reason = |Omission { reason, count, .. }: &Omission| format!("{}: {reason}", thousands(count));
        summary.left_out.0.iter().map(reason).collect::<Vec<_>>().join("; ")
    };
    summaries.sort_by_key(|summary| (summary.series, omitted(summary)));
    let mut rows = Vec::new();
    for alike in summaries.chunk_by(|a, b| a.series == b.series && omitted(a) == omitted(b)) {
        let first = &alike[0];
        rows.push(cells![
            first.evaluation,
            first.gold,
            first.series,
            alike.len(),
            list(&first.options),
            omitted(first)
        ]);
    }
    rows
}
