//! One page of results: the counterparts of Figures 2 to 9 of Kelly et al. (2020), and which of their findings hold.
//!
//! ```text
//! runs      the levels and saved results of some folders, less the stale ones
//! curve     results side by side: a curve for each model, with its seeds pooled
//! sections  what each figure shows and each finding claims, as plain data (content, finding)
//! draw      charts and maps as SVG
//! page      all of it as HTML
//! ```

mod content;
mod curve;
mod draw;
mod finding;
mod page;
mod paper;
mod runs;
mod sections;

use std::path::PathBuf;

pub use finding::{Check, Finding, Verdict};

use crate::Result;

/// Stands near the top of every file of a report, and tells it from files that must not be replaced.
pub const MARK: &str = "<!-- made by hololex report -->";

/// A finished report.
pub struct Report {
    /// The page. It needs no other file.
    pub html: String,
    /// The file name and SVG of each figure.
    pub figures: Vec<(String, String)>,
    /// The paper's findings, as they fare on these results.
    pub findings: Vec<Finding>,
    /// Each saved result that was not used, and why.
    pub left_out: Vec<String>,
}

impl Report {
    /// Reports on the runs in `folders`. The first gives its settings to Figure 2 and its levels to the maps.
    pub fn new(folders: &[PathBuf]) -> Result<Self> {
        let runs = runs::Runs::load(folders)?;
        let sections = sections::all(&runs)?;
        let html = page::render(&runs, &sections);
        let (mut figures, mut findings) = (Vec::new(), Vec::new());
        for section in sections {
            let numbered = section.figures.len() > 1;
            for (figure, number) in section.figures.into_iter().zip(1..) {
                let suffix = figure.key.or(numbered.then(|| number.to_string())).map(|key| format!("-{key}"));
                let name = format!("{}{}.svg", section.id, suffix.unwrap_or_default());
                figures.push((name, format!("{MARK}\n{}", figure.svg)));
            }
            findings.extend(section.findings);
        }
        Ok(Self { html, figures, findings, left_out: runs.left_out })
    }
}
