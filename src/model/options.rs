//! A model's settings as a user gives them, their defaults, and the checks that they make sense together.

use serde::{Deserialize, Serialize};

use super::{Context, Encoding, Holographic, Indexing, Model, Ngrams, StopWords};
use crate::algebra::Dim;
use crate::corpus::Vocabulary;
use crate::text::Rules;
use crate::{Error, Result, Setting};

const MODEL: Setting = Setting("model");
const INFORMATION: Setting = Setting("information");

/// Which model to train.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    /// HHM.
    pub kind: Option<Kind>,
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
    /// Whether n-grams see where a sentence starts and ends.
    pub boundaries: bool,
    /// English function words.
    pub stop_words: Option<StopWords>,
    /// 10.
    pub nonzeros: Option<usize>,
    /// The power by which frequent neighbours count less: 0.
    pub frequency_weight: Option<f64>,
    /// The power by which distant neighbours count less in random indexing: 0.
    pub distance_weight: Option<f64>,
    /// The share of a level-0 vector that follows from the word's spelling: 0.
    pub spelling: Option<f64>,
}

impl Options {
    /// The window that covers a sentence of 100 words, the longest that Kelly et al. keep.
    pub const SENTENCE: usize = 99;

    /// The widest window.
    const MAX_WINDOW: usize = 500;

    /// The model.
    pub fn kind(&self) -> Kind {
        self.kind.unwrap_or_default()
    }

    /// The model's usual dimension.
    pub(crate) fn default_dim(&self) -> usize {
        if self.kind() == Kind::Ri { 2000 } else { 1024 }
    }

    /// Makes the checks that need no corpus.
    pub fn check(&self, dim: Dim) -> Result<()> {
        self.model(0, dim, Rules::default(), &Vocabulary::new(Vec::new(), Vec::new())).map(drop)
    }

    /// The model for a corpus with these `rules` and this `vocabulary`. A setting that the model would ignore is an error.
    pub fn model(&self, seed: u64, dim: Dim, rules: Rules, vocabulary: &Vocabulary) -> Result<Model> {
        let kind = self.kind();
        let frequency_weight = self.frequency_weight.unwrap_or(0.0);
        let distance_weight = self.distance_weight.unwrap_or(0.0);
        let spelling = self.spelling.unwrap_or(0.0);
        let fractions =
            [("frequency_weight", frequency_weight), ("distance_weight", distance_weight), ("spelling", spelling)];
        for (name, value) in fractions {
            if !(0.0..=1.0).contains(&value) {
                return Err(Error::invalid(format!("{} must be from 0 to 1, not {value}", Setting(name))));
            }
        }
        let (usual_information, usual_window) = match kind {
            Kind::Hhm => (Information::Order, 5),
            Kind::Beagle => (Information::Both, 6),
            Kind::Ri => (Information::Context, 2),
        };
        let information = self.information.unwrap_or(usual_information);
        let window = self.window.unwrap_or(usual_window);
        if !(1..=Self::MAX_WINDOW).contains(&window) {
            let range = format!("from 1 to {}, or `sentence`", Self::MAX_WINDOW);
            return Err(Error::invalid(format!("{} must be {range}, not {window}", Setting("window"))));
        }
        let indexing = |encoding| {
            self.check_none_idle(information)?;
            let nonzeros = self.nonzeros.unwrap_or(10);
            Indexing::new(seed, dim, nonzeros, window, encoding, frequency_weight, distance_weight)
                .map(Model::RandomIndexing)
        };
        let holographic = || -> Result<Holographic> {
            self.check_none_idle(information)?;
            let order = (information != Information::Context).then(|| self.ngrams(window)).transpose()?;
            let context = (information != Information::Order).then(|| self.context(rules, vocabulary)).transpose()?;
            Ok(Holographic { order, context, frequency_weight, spelling })
        };
        match (kind, information) {
            (Kind::Hhm, Information::Order | Information::Context | Information::Both) => holographic().map(Model::Hhm),
            (Kind::Beagle, Information::Both) => holographic().map(Model::Beagle),
            (Kind::Ri, Information::Context) => indexing(Encoding::Context),
            (Kind::Ri, Information::Direction) => indexing(Encoding::Direction),
            (Kind::Ri, Information::Order) => indexing(Encoding::Order),
            (Kind::Hhm | Kind::Beagle | Kind::Ri, _) => {
                Err(Error::invalid(format!("{MODEL} {kind} has no {INFORMATION} {information}")))
            }
        }
    }

    fn ngrams(&self, window: usize) -> Result<Ngrams> {
        let usual_max_n = if self.kind() == Kind::Beagle && !self.open { 7 } else { 2 * window + 1 };
        let ngrams = Ngrams::new(window, self.min_n.unwrap_or(2), self.max_n.unwrap_or(usual_max_n), self.open)?;
        Ok(Ngrams { boundaries: self.boundaries, ..ngrams })
    }

    fn context(&self, rules: Rules, vocabulary: &Vocabulary) -> Result<Context> {
        let stop_words = match &self.stop_words {
            Some(chosen) => chosen.among(vocabulary),
            None => StopWords::usual(rules, vocabulary)?,
        };
        Ok(Context { stop_words, centred: false })
    }

    /// Refuses a setting that was given but would have no effect.
    fn check_none_idle(&self, information: Information) -> Result<()> {
        let indexed = self.kind() == Kind::Ri;
        let has_ngrams = !indexed && information != Information::Context;
        let has_context = !indexed && information != Information::Order;
        let idle = [
            ("window", self.window.is_some() && !has_ngrams && !indexed),
            ("min_n", self.min_n.is_some() && !has_ngrams),
            ("max_n", self.max_n.is_some() && !has_ngrams),
            ("open", self.open && !has_ngrams),
            ("boundaries", self.boundaries && !has_ngrams),
            (self.stop_words.as_ref().map_or("", StopWords::setting), self.stop_words.is_some() && !has_context),
            ("spelling", self.spelling > Some(0.0) && indexed),
            ("distance_weight", self.distance_weight > Some(0.0) && !indexed),
            ("nonzeros", self.nonzeros.is_some() && !indexed),
        ];
        match idle.into_iter().find(|&(_, idle)| idle) {
            None => Ok(()),
            Some((name, _)) => {
                let model = format!("{MODEL} {} {INFORMATION} {information}", self.kind());
                Err(Error::invalid(format!("{} does not apply to {model}", Setting(name))))
            }
        }
    }
}
