//! A run: levels that were trained on each other, in a folder or in memory.
//!
//! Only this module knows what a run's folder holds. [`Run`] reads one, and training writes to one through a `Claim`.

mod claim;
mod contents;
mod identity;
mod inspect;
mod layout;

use std::path::Path;

pub(crate) use self::claim::Claim;
pub(crate) use self::contents::{Contents, REPORT_MARK};
pub(crate) use self::identity::Identity;
pub use self::inspect::{Stored, inspect};
pub use self::layout::Layout;
use crate::archive::{Level, LevelNumber};
use crate::{Error, Result};

/// Levels that are known to build on each other.
#[derive(Clone)]
pub struct Run {
    levels: Vec<Level>,
    layout: Option<Layout>,
}

impl Run {
    /// A run of `levels` that have no folder, lowest first.
    pub fn new(levels: Vec<Level>) -> Result<Self> {
        Error::all(broken_steps(&levels))?;
        Ok(Self { levels, layout: None })
    }

    /// Opens the levels of a run's folder, of which there may be none yet. All that is wrong is reported at once.
    ///
    /// A combined or imported level that a user has put among trained ones is no part of the run, whatever its name.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let layout = Layout::new(folder.as_ref());
        if layout.folder().is_file() {
            return Err(Error::file(layout.folder(), "this is a file; name the run's folder"));
        }
        let mut levels = Vec::new();
        let mut faults = Vec::new();
        for number in layout.levels()? {
            match Level::open(layout.level(number)) {
                Ok(level) if is_trained(&level) && level.header.settings.level != number => {
                    faults.push(Error::file(level.path(), format!("it holds level {}", level.header.settings.level)));
                }
                Ok(level) => levels.push(level),
                Err(fault) => faults.push(fault),
            }
        }
        if levels.iter().any(is_trained) {
            levels.retain(is_trained);
            faults.extend(broken_steps(&levels));
        }
        Error::all(faults)?;
        Ok(Self { levels, layout: Some(layout) })
    }

    /// The run that a job has just finished. Its levels are read again only when they are used.
    pub(crate) fn just_trained(claim: &Claim, levels: &[LevelNumber]) -> Result<Self> {
        let layout = claim.layout();
        let levels = levels.iter().map(|&level| Level::open_lazily(&layout.level(level))).collect::<Result<_>>()?;
        Ok(Self { levels, layout: Some(layout.clone()) })
    }

    /// The snapshots that the run's folder holds, earliest first, and then the run itself.
    pub fn with_snapshots(self) -> Result<Vec<Self>> {
        let mut runs = Vec::new();
        for (_, snapshot) in self.layout().map(Layout::snapshots).transpose()?.unwrap_or_default() {
            runs.push(Self::open(snapshot.folder())?);
        }
        // A job may not have reached a snapshot yet.
        runs.retain(|snapshot| !snapshot.levels.is_empty());
        runs.push(self);
        Ok(runs)
    }

    /// The levels that `path` stands for: one if it is a level's file, or all of a run's folder, lowest first.
    pub fn levels_at(path: impl AsRef<Path>) -> Result<Vec<Level>> {
        let path = path.as_ref();
        let levels = if path.is_dir() { Self::open(path)?.levels } else { vec![Level::open(path)?] };
        if levels.is_empty() {
            return Err(Error::file(path, "this folder holds no levels"));
        }
        Ok(levels)
    }

    /// The levels, lowest first.
    pub fn levels(&self) -> &[Level] {
        &self.levels
    }

    /// The levels that have learned from text: all but level 0.
    pub fn trained_levels(&self) -> impl Iterator<Item = &Level> {
        self.levels.iter().filter(|level| is_trained(level) && level.has("environment"))
    }

    /// What messages call the run.
    pub fn name(&self) -> &Path {
        self.layout().map_or(Path::new("the run"), Layout::folder)
    }

    /// Whether a job has left some of its work on the run unfinished.
    pub(crate) fn has_checkpoints(&self) -> Result<bool> {
        Ok(self.layout().map(Layout::checkpoints).transpose()?.is_some_and(|found| !found.is_empty()))
    }

    /// The level with this number.
    pub fn level(&self, number: u32) -> Result<&Level> {
        let found = self.levels.iter().find(|level| level.header.settings.level == LevelNumber(number));
        found.ok_or_else(|| match &self.layout {
            Some(layout) => Error::invalid(format!("{} is missing", layout.level(LevelNumber(number)).display())),
            None => Error::invalid(format!("the run has no level {number}")),
        })
    }

    /// The level of this run that `level` was trained on.
    pub fn below(&self, level: &Level) -> Result<&Level> {
        let settings = &level.header.settings;
        let fault = |cause: String| Error::file(level.path(), cause);
        let number = settings.level.0.checked_sub(1).ok_or_else(|| fault("level 0 has no level below".into()))?;
        let below = self.level(number).map_err(|missing| fault(missing.to_string()))?;
        if !settings.below_digest.is_empty() && settings.below_digest != below.memory_digest() {
            return Err(fault(format!("it was not trained on {}", below.path().display())));
        }
        Ok(below)
    }

    /// Where the run's files are, unless it is in memory.
    pub fn layout(&self) -> Option<&Layout> {
        self.layout.as_ref()
    }
}

fn is_trained(level: &Level) -> bool {
    level.header.settings.model.is_trained()
}

/// A fault for each of `levels` that may not follow the one before it.
fn broken_steps(levels: &[Level]) -> Vec<Error> {
    levels.windows(2).filter_map(|pair| check_step(&pair[0], &pair[1]).err()).collect()
}

/// Checks that `upper` may follow `lower` in a run. Levels between them may be missing.
fn check_step(lower: &Level, upper: &Level) -> Result<()> {
    let settings = &upper.header.settings;
    let fault = |cause: String| Err(Error::file(upper.path(), cause));
    if settings.level <= lower.header.settings.level {
        return fault(format!("it does not stand above {}", lower.path().display()));
    }
    if settings.level == lower.header.settings.level.next() && settings.below_digest != lower.memory_digest() {
        return fault("it was not built on the level below it".into());
    }
    // A level that was stacked on the one before, as a run of its own, may have other settings.
    let is_stacked = settings.from_digest.as_deref() == Some(lower.memory_digest());
    match Identity::of(&lower.header.settings).differences(&Identity::of(settings)) {
        Some(clash) if !is_stacked => fault(format!("it is of another run than {} ({clash})", lower.path().display())),
        _ => Ok(()),
    }
}
