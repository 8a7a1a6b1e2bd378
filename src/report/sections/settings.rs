//! What the page was made from: the runs, the evaluations' settings, and the items that those left out.

use crate::eval::{Evaluation, Omission};
use crate::report::content::{Section, Table, cells};
use crate::report::models::{Fields, fields};
use crate::report::numbers::thousands;
use crate::report::runs::{Entry, Runs, each_evaluation};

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
    let evaluations = each_evaluation!(evaluated(), &runs);
    let table = |title: &str, heading, rows| Table { title: title.into(), heading, rows };
    Section {
        id: "settings",
        title: "Settings",
        about: "Runs that differ only in their seed count as one model. \
                When other models are given too, those with one size of n-gram appear in Figures 7 and 8 alone.",
        details: vec![
            table("Runs", &["Folder", "Settings"], trained),
            table(
                "Evaluations",
                &["Evaluation", "Data", "Series", "Results", "Settings", "Left out"],
                evaluations.concat(),
            ),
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
fn evaluated<T: Evaluation>(entries: &[Entry<T>]) -> Vec<Vec<String>> {
    let omitted = |entry: &Entry<T>| {
        let reason = |Omission { reason, count, .. }: &Omission| format!("{}: {reason}", thousands(count));
        entry.record.result.left_out().0.iter().map(reason).collect::<Vec<_>>().join("; ")
    };
    let mut keyed: Vec<_> = entries.iter().map(|entry| ((&entry.record.series, omitted(entry)), entry)).collect();
    keyed.sort_by(|a, b| a.0.cmp(&b.0));
    let rows = keyed.chunk_by(|a, b| a.0 == b.0).map(|alike| {
        let ((series, omitted), Entry { record, .. }) = &alike[0];
        cells![T::NAME, record.gold.name, series, alike.len(), list(&fields(&record.result.options())), omitted]
    });
    rows.collect()
}
