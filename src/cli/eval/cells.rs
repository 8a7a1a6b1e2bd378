//! How scores are written in tables.

use crate::Result;
use crate::cli::output;
use crate::eval::Score;
use crate::eval::stats::Estimate;
use crate::table::Cell;

/// A row of a table, from values of any printable types.
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($cell.to_string()),*] };
}
pub(super) use row;

/// Prints the first table.
pub fn table(heading: Vec<String>, rows: impl IntoIterator<Item = Vec<String>>) -> Result<()> {
    output::table([heading].into_iter().chain(rows))
}

/// Prints a further table under a title, if it has rows.
pub fn section(title: &str, heading: Vec<String>, rows: impl IntoIterator<Item = Vec<String>>) -> Result<()> {
    let mut rows = rows.into_iter().peekable();
    if rows.peek().is_none() {
        return Ok(());
    }
    output::line(format!("\n{title}"))?;
    table(heading, rows)
}

pub fn score(value: f64) -> String {
    format!("{value:.3}")
}

pub fn interval(ends: impl Into<Option<[f64; 2]>>) -> String {
    ends.into().map_or("-".into(), |[low, high]| format!("{low:.3} to {high:.3}"))
}

/// A mean and its standard error.
pub fn estimate(estimate: impl Into<Option<Estimate>>, decimals: usize) -> String {
    match estimate.into() {
        Some(Estimate { mean, standard_error: Some(error), .. }) => format!("{mean:.decimals$} ± {error:.decimals$}"),
        Some(Estimate { mean, .. }) => format!("{mean:.decimals$}"),
        None => "-".into(),
    }
}

pub fn probability(p: impl Into<Option<f64>>) -> String {
    p.into().map_or("-".into(), |p| if p < 1e-4 { "<0.0001".into() } else { format!("{p:.4}") })
}

/// The items, the measure, the score and the ends of its interval.
pub fn score_cells(score: Score) -> [Cell<'static>; 5] {
    let [low, high] = score.interval.map_or([Cell::Empty; 2], |ends| ends.map(Cell::Number));
    [Cell::Count(score.items as u64), Cell::Text(score.measure), Cell::Number(score.value), low, high]
}
