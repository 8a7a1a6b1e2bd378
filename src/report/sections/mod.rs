//! The sections of the page: those on the runs themselves, and those of the replication, in the paper's order.

mod chart;
mod example;
mod maps;
mod order;
mod overview;
mod pairs;
mod scores;
mod sentence;
mod settings;
mod syntax;

pub use self::overview::title;
pub use self::settings::section as settings;
use super::content::Section;
use super::runs::Runs;
use super::words::WordList;
use crate::Result;

/// The sections that the runs have something for.
pub fn own(runs: &Runs, words: Option<&WordList>) -> Result<Vec<Section>> {
    let mut sections = scores::sections(runs)?;
    sections.push(maps::section(runs, words)?);
    sections
        .retain(|section| !section.figures.is_empty() || section.details.iter().any(|table| !table.rows.is_empty()));
    sections.insert(0, overview::section(runs));
    Ok(sections)
}

/// Figures 2 to 9, with or without data.
pub fn replication(runs: &Runs) -> Result<Vec<Section>> {
    Ok(vec![
        example::section(runs)?,
        pairs::section(runs)?,
        syntax::parts_of_speech(runs)?,
        syntax::types(runs)?,
        order::by_level(runs)?,
        order::accuracy_by_size(runs)?,
        order::deviation_by_size(runs)?,
        sentence::section(runs)?,
    ])
}
