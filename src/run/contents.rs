//! What a folder holds already: whether a new job may add to it, and what overwriting it removes.

use std::path::{Path, PathBuf};

use super::claim::recorded_times;
use super::layout::names_in;
use super::{Claim, Identity, Layout};
use crate::archive::{Level, LevelNumber};
use crate::atomic::{is_marked, remove_if_there};
use crate::{Error, Result, Setting};

/// What every page and figure of a report holds near its start.
pub const REPORT_MARK: &str = "<!-- made by hololex report -->";

/// The run that a folder holds, told apart from what users have put beside it.
pub struct Contents {
    layout: Layout,
    /// The settings of the manifest, or else those of each trained level.
    identities: Vec<Identity>,
    own_levels: Vec<LevelNumber>,
    /// Files with a level's name that the run did not write, each with whether it is a trained level.
    strangers: Vec<(LevelNumber, bool)>,
}

impl Contents {
    /// Looks at a folder, which need not exist.
    pub fn of(layout: &Layout) -> Result<Self> {
        let manifest = Identity::read(layout)?;
        let identities = Vec::from_iter(manifest.clone());
        let mut contents = Self { layout: layout.clone(), identities, own_levels: Vec::new(), strangers: Vec::new() };
        if !layout.folder().exists() {
            return Ok(contents);
        }
        let written = recorded_times(layout);
        for number in layout.levels()? {
            let Ok(level) = Level::open_lazily(&layout.level(number)) else {
                // A damaged level of the run is reported when its turn comes.
                if written.contains_key(&format!("level-{number}")) {
                    contents.own_levels.push(number);
                } else {
                    contents.strangers.push((number, false));
                }
                continue;
            };
            let settings = &level.header.settings;
            let identity = Identity::of(settings);
            if settings.model.is_trained() && manifest.as_ref().is_none_or(|manifest| *manifest == identity) {
                contents.own_levels.push(number);
                contents.identities.push(identity);
            } else {
                contents.strangers.push((number, settings.model.is_trained()));
            }
        }
        Ok(contents)
    }

    /// Whether a job with this `identity`, which writes these `levels`, must first remove the run that is there. That
    /// is an error unless it may `overwrite`.
    pub fn clashes_with(&self, identity: &Identity, levels: &[LevelNumber], overwrite: bool) -> Result<bool> {
        let clash = self.identities.iter().find_map(|found| found.differences(identity));
        if let Some(clash) = clash.as_ref().filter(|_| !overwrite) {
            let mut advice = format!("choose another folder, or replace that run with {}", Setting("overwrite"));
            if self.identities.iter().any(|found| !found.has_corpus_of(identity)) {
                advice += ". Other options, or another version of hololex, may make another corpus of the same text: \
                           to go on with that run, train on the corpus file that it began with";
                if self.layout.corpus().exists() {
                    advice += &format!(", {}", self.layout.corpus().display());
                }
            }
            let cause = format!("this folder holds another run ({clash}); {advice}");
            return Err(Error::file(self.layout.folder(), cause));
        }
        let is_in_the_way = |(number, is_trained): &&(LevelNumber, bool)| *is_trained || levels.contains(number);
        if let Some(&(number, _)) = self.strangers.iter().find(is_in_the_way) {
            let cause = "the run in this folder did not write this file, so it is left alone; move it away";
            return Err(Error::file(self.layout.level(number), cause));
        }
        Ok(clash.is_some())
    }

    /// Removes the run's own files, its snapshots, and the evaluations and reports of them. Returns what it removed.
    /// Nothing is removed if that would include one of the `needed` files.
    pub fn remove(&self, claim: &Claim, needed: &[&Path]) -> Result<Vec<PathBuf>> {
        debug_assert_eq!(claim.layout(), &self.layout);
        let files = self.own_files()?;
        let real = |path: &Path| path.canonicalize().ok();
        if let Some(file) = files.iter().find(|file| needed.iter().any(|needed| real(needed) == real(file))) {
            let cause = format!("{} would remove this file, which the job needs", Setting("overwrite"));
            return Err(Error::file(file, cause));
        }
        for file in &files {
            remove_if_there(file)?;
            if let Some(folder) = file.parent().filter(|&folder| folder != self.layout.folder()) {
                // This succeeds only once the folder is empty.
                std::fs::remove_dir(folder).ok();
            }
        }
        Ok(files)
    }

    /// The manifest comes last, so that the run is still known if the job that removes them dies.
    fn own_files(&self) -> Result<Vec<PathBuf>> {
        let layout = &self.layout;
        let mut files = reports_in(layout.folder())?;
        if layout.results().is_dir() {
            for name in names_in(&layout.results())? {
                let is_of_own_level = self.own_levels.iter().any(|level| name.starts_with(&format!("level-{level}.")));
                if is_of_own_level && is_saved_evaluation(&name) {
                    files.push(layout.results().join(name));
                }
            }
        }
        for (_, snapshot) in layout.snapshots()? {
            files.extend(Self::of(&snapshot)?.own_files()?);
            files.push(snapshot.lock());
        }
        files.extend(self.own_levels.iter().map(|&level| layout.level(level)));
        files.extend(layout.checkpoints()?.into_iter().map(|level| layout.checkpoint(level)));
        files.extend([layout.times(), layout.manifest()]);
        files.retain(|file| file.exists());
        Ok(files)
    }
}

/// Whether `name` ends as that of a saved evaluation does: in eight hexadecimal digits, as in `.5f0c12aa.json`.
fn is_saved_evaluation(name: &str) -> bool {
    let series = name.strip_suffix(".json").and_then(|name| name.rsplit('.').next());
    series.is_some_and(|series| series.len() == 8 && series.bytes().all(|digit| digit.is_ascii_hexdigit()))
}

/// The pages of reports in `folder`, and their figures.
fn reports_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for name in names_in(folder)? {
        let path = folder.join(&name);
        if name.ends_with("-figures") && path.is_dir() {
            files.extend(reports_in(&path)?);
        } else if (name.ends_with(".html") || name.ends_with(".svg")) && is_marked(&path, REPORT_MARK) {
            files.push(path);
        }
    }
    Ok(files)
}
