//! What a level's vectors are: the model that made them, with the settings that only this model has.

use serde::{Deserialize, Serialize};

use super::{Indexing, Ngrams};

/// The model behind a level.
#[derive(Clone, Debug, PartialEq)]
pub enum Model {
    /// The Hierarchical Holographic Model: a word's memory is its environment vector plus all that it has learned.
    Hhm(Holographic),
    /// BEAGLE: a word's memory is its order and its context information, each at length one.
    Beagle(Holographic),
    /// Random indexing.
    RandomIndexing(Indexing),
    /// Vectors from another program.
    Imported,
    /// A sum of other levels.
    Combined(Combination),
}

/// The settings of HHM and BEAGLE. At least one of `order` and `context` is there.
#[derive(Clone, Debug, PartialEq)]
pub struct Holographic {
    /// The n-grams of the order information.
    pub order: Option<Ngrams>,
    /// The context information.
    pub context: Option<Context>,
    /// The power by which frequent neighbours count less; 0 for none.
    pub frequency_weight: f64,
    /// The share of a level-0 vector that follows from the word's spelling; 0 for none.
    pub spelling: f64,
}

/// The settings of context information.
#[derive(Clone, Debug, PartialEq)]
pub struct Context {
    /// The words of the vocabulary that neither give nor receive context.
    pub stop_words: Vec<String>,
    /// Whether the corpus's mean context is taken out of what a token adds.
    pub centred: bool,
}

/// How levels were combined.
#[derive(Clone, Debug, PartialEq)]
pub struct Combination {
    /// The model of the first level, whose order information the combination keeps. It is never itself combined.
    pub first: Box<Model>,
    /// The weight and the digest of each level, as text.
    pub sources: String,
    /// Whether each value was first replaced by its square root.
    pub rooted: bool,
    /// Whether the vocabulary's mean was removed.
    pub centred: bool,
    /// The power of the covariance that the sum was divided by.
    pub whitened: f64,
    /// Whether only the strongest directions were kept. That leaves no order information, so `first` is `Imported`.
    pub reduced: bool,
}

/// A model's name, as the attribute `model` has it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Name {
    #[default]
    Hhm,
    Beagle,
    Ri,
    Imported,
    Combined,
}

impl Model {
    pub(super) fn name(&self) -> Name {
        match self {
            Self::Hhm(_) => Name::Hhm,
            Self::Beagle(_) => Name::Beagle,
            Self::RandomIndexing(_) => Name::Ri,
            Self::Imported => Name::Imported,
            Self::Combined(_) => Name::Combined,
        }
    }

    /// Whether training made the vectors, as they stand.
    pub fn is_trained(&self) -> bool {
        match self {
            Self::Hhm(_) | Self::Beagle(_) | Self::RandomIndexing(_) => true,
            Self::Imported | Self::Combined(_) => false,
        }
    }

    /// The model that questions of order follow: this one, or the first of those that were combined.
    pub fn original(&self) -> &Self {
        match self {
            Self::Hhm(_) | Self::Beagle(_) | Self::RandomIndexing(_) | Self::Imported => self,
            Self::Combined(combination) => &combination.first,
        }
    }

    /// The settings of HHM or BEAGLE, if it is one of them.
    pub fn holographic(&self) -> Option<&Holographic> {
        match self {
            Self::Hhm(holographic) | Self::Beagle(holographic) => Some(holographic),
            Self::RandomIndexing(_) | Self::Imported | Self::Combined(_) => None,
        }
    }

    /// The n-grams of its holographic order information, if it has any.
    pub fn ngrams(&self) -> Option<Ngrams> {
        self.original().holographic()?.order
    }

    /// Whether those n-grams see where a sentence starts and ends.
    pub fn has_boundaries(&self) -> bool {
        self.ngrams().is_some_and(|ngrams| ngrams.boundaries)
    }

    /// The settings of its context information, if it is HHM or BEAGLE and has any.
    pub fn context(&self) -> Option<&Context> {
        self.holographic()?.context.as_ref()
    }

    /// The same, for training to bring up to date.
    pub(crate) fn context_mut(&mut self) -> Option<&mut Context> {
        match self {
            Self::Hhm(holographic) | Self::Beagle(holographic) => holographic.context.as_mut(),
            Self::RandomIndexing(_) | Self::Imported | Self::Combined(_) => None,
        }
    }

    /// How many words to either side of a token count, or 0 where no window applies.
    pub fn window(&self) -> usize {
        match self {
            Self::Hhm(holographic) | Self::Beagle(holographic) => holographic.order.map_or(0, |order| order.window),
            Self::RandomIndexing(indexing) => indexing.window(),
            Self::Imported => 0,
            Self::Combined(combination) => combination.first.window(),
        }
    }
}

impl std::fmt::Display for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.name().serialize(f)
    }
}
