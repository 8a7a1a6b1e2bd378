//! One page of results: what some runs scored, maps of their words, and for HHM, which findings of Kelly et al. (2020)
//! hold on them.
//!
//! ```text
//! runs      the levels and saved results of some folders, less the stale ones
//! results   what is done alike with the results of every evaluation
//! models    which runs are seeds of one model, and which are stages of one learning curve
//! curve     results side by side: a curve for each model, with its seeds pooled
//! sections  what each figure shows and each finding claims, as plain data (content, finding)
//! draw      charts and maps as SVG
//! page      all of it as HTML
//! ```

mod content;
mod curve;
mod draw;
mod finding;
mod models;
mod numbers;
mod page;
mod paper;
mod results;
mod runs;
mod sections;
mod words;

use std::fs;
use std::path::{Path, PathBuf};

use self::content::{Page, Section};
pub use self::finding::{Check, Finding, Verdict};
use self::page::MARK;
pub use self::runs::LevelScore;
pub use self::words::WordList;
use crate::atomic;
use crate::error::{At, Result};
use crate::run::Run;

/// A finished report.
pub struct Report {
    /// The page. It needs no other file.
    pub html: String,
    /// The file name and SVG of each figure.
    pub figures: Vec<(String, String)>,
    /// The main score of each saved result, on the items that all the runs have.
    pub scores: Vec<LevelScore>,
    /// The paper's findings, as they fare on these results. There are none unless a run is HHM with order information.
    pub findings: Vec<Finding>,
    /// Each saved result that was not used, and why.
    pub left_out: Vec<String>,
}

/// Where the figures of a report went.
pub struct Written {
    /// Their folder.
    pub folder: PathBuf,
    /// The figures of earlier reports in it. They stay, since the user may have made something of them.
    pub earlier: Vec<PathBuf>,
}

impl Report {
    /// Reports on the results that are saved in `runs` and their snapshots. The levels of the first are mapped: its
    /// commonest words, or else `words`.
    pub fn new(runs: &[Run], words: Option<&WordList>) -> Result<Self> {
        let mut with_snapshots = Vec::new();
        for run in runs {
            with_snapshots.extend(run.clone().with_snapshots()?);
        }
        let all = runs::Runs::load(&with_snapshots)?;
        let own = all.under_own_names();
        let replication = all.for_replication();
        let page = Page {
            title: sections::title(&own),
            left_out: all.left_out,
            own: sections::own(&own, words)?,
            replication: replication.as_ref().map(sections::replication).transpose()?.unwrap_or_default(),
            settings: sections::settings(&own),
        };
        Ok(Self {
            html: page::render(&page),
            figures: page.own.iter().chain(&page.replication).flat_map(figure_files).collect(),
            scores: own.scores(),
            findings: page.replication.into_iter().flat_map(|section| section.findings).collect(),
            left_out: page.left_out,
        })
    }

    /// Writes the page, and each figure into the folder `figures`: by default `report-figures`, for `report.html`.
    /// Nothing is replaced but an empty file or a part of an earlier report.
    pub fn write(&self, page: &Path, figures: Option<&Path>) -> Result<Written> {
        let mut beside = page.file_stem().unwrap_or_default().to_owned();
        beside.push("-figures");
        let folder = figures.map_or_else(|| page.with_file_name(beside), PathBuf::from);
        let destination = check_destination(page)?;
        // A page that goes to a pipe has nothing to put a folder beside, and holds its figures anyway.
        if figures.is_none() && atomic::is_stream(page) {
            atomic::write(destination, |out| out.write_all(self.html.as_bytes()))?;
            return Ok(Written { folder: page.into(), earlier: Vec::new() });
        }
        fs::create_dir_all(&folder).at(&folder)?;
        for (name, _) in &self.figures {
            check_destination(&folder.join(name))?;
        }
        for (name, svg) in &self.figures {
            atomic::write(folder.join(name), |out| out.write_all(svg.as_bytes()))?;
        }
        atomic::write(destination, |out| out.write_all(self.html.as_bytes()))?;

        let mut earlier = Vec::new();
        for entry in fs::read_dir(&folder).at(&folder)? {
            let path = entry.at(&folder)?.path();
            let is_new = self.figures.iter().any(|(name, _)| path.ends_with(name));
            if !is_new && path.extension() == Some("svg".as_ref()) && atomic::is_marked(&path, MARK) {
                earlier.push(path);
            }
        }
        Ok(Written { folder, earlier })
    }
}

/// The file name and SVG of each figure of a section.
fn figure_files(section: &Section) -> Vec<(String, String)> {
    let mut files = Vec::new();
    for (figure, number) in section.figures.iter().zip(1..) {
        let name = match &figure.key {
            Some(key) => format!("{}-{key}.svg", section.id),
            None if section.figures.len() > 1 => format!("{}-{number}.svg", section.id),
            None => format!("{}.svg", section.id),
        };
        files.push((name, format!("{MARK}\n{}", figure.svg)));
    }
    files
}

fn check_destination(path: &Path) -> Result<atomic::Destination> {
    let refusal = "this file is not from an earlier report; remove it, or give another name";
    atomic::check_output(path, [], || atomic::is_marked(path, MARK), refusal)
}
