//! What a user asks to have trained.

use crate::algebra::Dim;
use crate::archive::Level;
use crate::engine::Choice;
use crate::model::{self, Kind};
use crate::run::Run;
use crate::{Error, Result, Setting};

/// The most levels in one run.
const MAX_LEVELS: u32 = 1000;

pub(super) const CONTINUE: Setting = Setting("continue");
pub(super) const FORGET: Setting = Setting("forget");
pub(super) const FROM: Setting = Setting("from");
pub(super) const LEVELS: Setting = Setting("levels");
pub(super) const SNAPSHOTS: Setting = Setting("snapshots");
const MODEL: Setting = Setting("model");
const ONLINE: Setting = Setting("online");

/// What to train. `None` stands for the default.
#[derive(Clone, Default)]
pub struct Request {
    /// The model and its settings.
    pub model: model::Options,
    /// How many levels: those of `continued`, or 4 for HHM from level 0, and otherwise 1.
    pub levels: Option<u32>,
    /// The dimension: that of `from`, or else the model's usual one.
    pub dim: Option<usize>,
    /// The seed: that of `from`, or else 0.
    pub seed: Option<u64>,
    /// A level to stack on, in place of level 0. With `continued`, the one that that run was stacked on.
    pub from: Option<Level>,
    /// A finished run to add the text to. It gives all settings of the model.
    pub continued: Option<Run>,
    /// Whether to take the text out of `continued`, rather than add it.
    pub forget: bool,
    /// Whether all levels learn at once, in the corpus's order.
    pub online: bool,
    /// The numbers of words read after which the model is kept as it stands.
    pub snapshots: Vec<u64>,
    /// The engine for order information.
    pub engine: Choice,
}

impl Request {
    /// Whether the levels learn together, so that they cannot be trained in jobs of their own.
    pub fn learns_levels_together(&self) -> bool {
        self.online || self.continued.is_some()
    }

    /// How many levels it trains.
    pub(super) fn level_count(&self) -> u32 {
        let usual = match &self.continued {
            Some(run) => run.trained_levels().count() as u32,
            None if self.model.kind() == Kind::Hhm && self.from.is_none() => 4,
            None => 1,
        };
        self.levels.unwrap_or(usual)
    }

    /// Makes the checks that need no corpus, so that a mistake is found before any text is read.
    pub fn check(&self) -> Result<()> {
        let kind = self.model.kind();
        let levels = self.level_count();
        match &self.continued {
            Some(run) => super::growth::check(run, self)?,
            None => self.model.check(self.dimension()?)?,
        }
        let fault = if !(1..=MAX_LEVELS).contains(&levels) {
            format!("{LEVELS} must be from 1 to {MAX_LEVELS}, not {levels}")
        } else if kind != Kind::Hhm && levels > 1 {
            format!("{MODEL} {kind} has one level; stack more on it with {FROM}")
        } else if kind == Kind::Ri && self.from.is_some() {
            format!("{MODEL} ri starts from its own index vectors, so it takes no {FROM}")
        } else if self.forget && self.continued.is_none() {
            format!("{FORGET} needs the run to take the text out of, in {CONTINUE}")
        } else if self.forget && (self.online || !self.snapshots.is_empty()) {
            format!("{FORGET} takes the whole text out at once, so it takes no {ONLINE} or {SNAPSHOTS}")
        } else if !self.snapshots.is_empty() && levels > 1 && !self.online {
            format!("{SNAPSHOTS} of several levels need {ONLINE}: otherwise each level waits for all the text")
        } else {
            return Ok(());
        };
        Err(Error::Invalid(fault))
    }

    /// The dimension of a run that continues none.
    pub(super) fn dimension(&self) -> Result<Dim> {
        let Some(from) = &self.from else {
            return Dim::new(self.dim.unwrap_or(self.model.default_dim()));
        };
        let inherited = from.header.settings.dim;
        match self.dim {
            Some(dim) if dim != inherited.get() => {
                let cause = format!("its dimension is {}, but {} is {dim}", inherited.get(), Setting("dim"));
                Err(Error::file(from.path(), cause))
            }
            _ => Ok(inherited),
        }
    }
}
