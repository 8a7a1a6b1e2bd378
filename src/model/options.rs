//! A model's settings as a user gives them, their defaults, and the checks that they make sense together.

use serde::{Deserialize, Serialize};

use super::{Encoding, Indexing, Model, Ngrams, StopWords};
use crate::algebra::Dim;
use crate::{Error, Result};

/// Which model to train.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// The Hierarchical Holographic Model: each level is trained on the one below
    #[default]
    Hhm,
    /// BEAGLE: one level of context and order, weighted equally
    Beagle,
    /// Random indexing: one level of sparse index vectors
    Ri,
}

/// What a token learns about its neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Information {
    /// Which words are where: n-grams (hhm), or a permutation for each offset (ri)
    Order,
    /// Which words are there
    Context,
    /// Order and context (hhm)
    Both,
    /// Which words come before, and which after (ri)
    Direction,
}

macro_rules! display_as_serialized {
    ($($name:ty),*) => {$(
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                self.serialize(f)
            }
        }
    )*};
}

display_as_serialized!(Kind, Information, Encoding);

/// Settings of a model. `None` stands for that model's default.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The model.
    pub kind: Kind,
    /// Order for HHM, context for random indexing. BEAGLE has both.
    pub information: Option<Information>,
    /// 5 for HHM, 6 for BEAGLE, 2 for random indexing.
    pub window: Option<usize>,
    /// 2.
    pub min_n: Option<usize>,
    /// `2 × window + 1`, or 7 for BEAGLE.
    pub max_n: Option<usize>,
    /// Whether n-grams may have gaps.
    pub open: bool,
    /// English function words.
    pub stop_words: Option<StopWords>,
    /// 10.
    pub nonzeros: Option<usize>,
    /// The power by which frequent neighbours count less; 0 for none.
    pub frequency_weight: f64,
    /// The share of a level-0 vector that follows from the word's spelling; 0 for none.
    pub spelling: f64,
}

impl Options {
    /// The window that covers a sentence of 100 words, the longest that Kelly et al. keep.
    pub const SENTENCE: usize = 99;

    /// The widest window.
    pub const MAX_WINDOW: usize = 500;

    /// The model's usual dimension.
    pub fn default_dim(&self) -> usize {
        if self.kind == Kind::Ri { 2000 } else { 1024 }
    }

    /// Checks the settings. One that the model would ignore is an error.
    pub fn model(&self, seed: u64, dim: Dim) -> Result<Model> {
        let Self { kind, frequency_weight, spelling, .. } = *self;
        for (name, value) in [("--frequency-weight", frequency_weight), ("--spelling", spelling)] {
            if !(0.0..=1.0).contains(&value) {
                return Err(Error::invalid(format!("{name} must be from 0 to 1, not {value}")));
            }
        }
        let (usual_information, usual_window) = match kind {
            Kind::Hhm => (Information::Order, 5),
            Kind::Beagle => (Information::Both, 6),
            Kind::Ri => (Information::Context, 2),
        };
        let (information, window) =
            (self.information.unwrap_or(usual_information), self.window.unwrap_or(usual_window));
        if !(1..=Self::MAX_WINDOW).contains(&window) {
            let most = Self::MAX_WINDOW;
            return Err(Error::invalid(format!("--window must be from 1 to {most}, or `sentence`, not {window}")));
        }
        let (order, context, encoding) = match (kind, information) {
            (Kind::Hhm, Information::Order) => (true, false, None),
            (Kind::Hhm, Information::Context) => (false, true, None),
            (Kind::Hhm | Kind::Beagle, Information::Both) => (true, true, None),
            (Kind::Ri, Information::Context) => (false, false, Some(Encoding::Context)),
            (Kind::Ri, Information::Direction) => (false, false, Some(Encoding::Direction)),
            (Kind::Ri, Information::Order) => (false, false, Some(Encoding::Order)),
            _ => return Err(Error::invalid(format!("--model {kind} has no --information {information}"))),
        };
        let idle = [
            ("--window", self.window.is_some() && !order && encoding.is_none()),
            ("--min-n", self.min_n.is_some() && !order),
            ("--max-n", self.max_n.is_some() && !order),
            ("--open", self.open && !order),
            ("--stop-words or --stop-top", self.stop_words.is_some() && !context),
            ("--spelling", spelling > 0.0 && encoding.is_some()),
            ("--nonzeros", self.nonzeros.is_some() && encoding.is_none()),
        ];
        if let Some((name, _)) = idle.iter().find(|(_, idle)| *idle) {
            return Err(Error::invalid(format!("{name} does not apply to --model {kind} --information {information}")));
        }
        let usual_max_n = if kind == Kind::Beagle && !self.open { 7 } else { 2 * window + 1 };
        let ngrams = || Ngrams::new(window, self.min_n.unwrap_or(2), self.max_n.unwrap_or(usual_max_n), self.open);
        let indexing = |encoding| Indexing::new(seed, dim, self.nonzeros.unwrap_or(10), window, encoding);
        Ok(Model {
            kind,
            seed,
            dim,
            order: order.then(ngrams).transpose()?,
            context: context.then(|| self.stop_words.clone().unwrap_or(StopWords::English)),
            indexing: encoding.map(indexing).transpose()?,
            frequency_weight,
            spelling,
        })
    }
}
