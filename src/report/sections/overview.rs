//! The top of the page: the runs, and the best that each evaluation found.

use crate::report::content::{Section, Table, cells};
use crate::report::numbers::thousands;
use crate::report::runs::{LevelScore, Runs};

/// The runs' names.
pub fn title(runs: &Runs) -> String {
    let main = &runs.main().unwrap_or(&runs.runs[0]).name;
    match runs.runs.as_slice() {
        [_] => main.clone(),
        all if runs.models.iter().all(|model| model.whole.is_some() && model.whole == runs.models[0].whole) => {
            format!("{main} and {} of its snapshots", all.len() - 1)
        }
        [first, second] => format!("{} and {}", first.name, second.name),
        all => format!("{main} and {} more runs", all.len() - 1),
    }
}

pub fn section(runs: &Runs) -> Section {
    let scores = runs.scores();
    Section {
        id: "runs",
        title: "Overview",
        tables: vec![list(runs), best(&scores)],
        supply: if scores.is_empty() { "hololex eval all RUN --gold FOLDER" } else { "" },
        ..Section::default()
    }
}

fn list(runs: &Runs) -> Table {
    let mut rows = Vec::new();
    for run in &runs.runs {
        for levels in run.levels.chunk_by(|a, b| a.model == b.model) {
            let model = &runs.models[levels[0].model];
            let header = &levels[0].level.header;
            let numbers: Vec<String> = levels.iter().map(|level| level.settings().level.to_string()).collect();
            rows.push(cells![
                if model.runs.contains(&run.name) { &run.name } else { &model.name },
                if model.replicates { format!("HHM, {}", model.description) } else { model.description.clone() },
                numbers.join(", "),
                model.tokens.map_or("–".into(), thousands),
                thousands(header.vocabulary.len()),
                thousands(header.settings.dim.get()),
                header.settings.seed
            ]);
        }
    }
    let heading = &["Run", "Model", "Levels", "Words read", "Vocabulary", "Dimensions", "Seed"];
    Table { title: "Runs".into(), heading, rows }
}

fn best(scores: &[LevelScore]) -> Table {
    let mut rows = Vec::new();
    for alike in scores.chunk_by(|a, b| a.evaluation == b.evaluation && a.series == b.series) {
        let best = alike.iter().max_by(|a, b| a.score.value.total_cmp(&b.score.value)).expect("chunks are not empty");
        let LevelScore { run, level, evaluation, gold, score, .. } = best;
        let interval = score.interval.map_or("–".into(), |[low, high]| format!("{low:.3} to {high:.3}"));
        let value = format!("{:.3}", score.value);
        rows.push(cells![evaluation, gold, thousands(score.items), score.measure, value, interval, run, level]);
    }
    let heading = &["Evaluation", "Data", "Items", "Measure", "Highest", "95% interval", "Run", "Level"];
    Table { title: "Highest scores".into(), heading, rows }
}
