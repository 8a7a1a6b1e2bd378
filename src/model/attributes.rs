//! A [`Model`] as the flat attributes that files hold.

use serde::{Deserialize, Serialize};

use super::kind::Name;
use super::{Combination, Context, Encoding, Holographic, Indexing, Information, Model, Ngrams};
use crate::algebra::Dim;
use crate::{Error, Result};

/// Spaces divide the stop words, so a space within one is written as this.
const INNER_SPACE: &str = "\u{1f}";

/// The attributes that describe a model. One that does not apply is 0, or absent.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Attributes {
    model: Name,
    window: usize,
    min_n: usize,
    max_n: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    information: Option<Information>,
    #[serde(skip_serializing_if = "Option::is_none")]
    open: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    boundaries: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stop_words: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    context_centred: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    frequency_weight: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    distance_weight: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    spelling: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    encoding: Option<Encoding>,
    #[serde(skip_serializing_if = "Option::is_none")]
    nonzeros: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sources: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    centred: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    whitened: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reduced: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rooted: Option<bool>,
}

impl Attributes {
    /// The attributes of `model`.
    pub fn of(model: &Model) -> Self {
        let mut attributes = Self { model: model.name(), window: model.window(), ..Self::default() };
        attributes.describe(model);
        attributes
    }

    fn describe(&mut self, model: &Model) {
        match model {
            Model::Hhm(holographic) | Model::Beagle(holographic) => self.describe_holographic(holographic),
            Model::RandomIndexing(indexing) => {
                self.encoding = Some(indexing.encoding);
                self.nonzeros = Some(indexing.nonzeros);
                self.frequency_weight = Some(indexing.frequency_weight);
                self.distance_weight = (indexing.distance_weight > 0.0).then_some(indexing.distance_weight);
            }
            Model::Imported => {}
            Model::Combined(combination) => {
                self.describe(&combination.first);
                self.sources = Some(combination.sources.clone());
                self.centred = Some(combination.centred);
                self.whitened = Some(combination.whitened);
                self.reduced = combination.reduced.then_some(true);
                self.rooted = combination.rooted.then_some(true);
            }
        }
    }

    fn describe_holographic(&mut self, holographic: &Holographic) {
        self.information = Some(match (&holographic.order, &holographic.context) {
            (Some(_), Some(_)) => Information::Both,
            (Some(_), None) => Information::Order,
            (None, _) => Information::Context,
        });
        self.frequency_weight = Some(holographic.frequency_weight);
        self.spelling = (holographic.spelling > 0.0).then_some(holographic.spelling);
        if let Some(ngrams) = holographic.order {
            self.min_n = ngrams.min_n;
            self.max_n = ngrams.max_n;
            self.open = Some(ngrams.open);
            self.boundaries = ngrams.boundaries.then_some(true);
        }
        if let Some(context) = &holographic.context {
            let words: Vec<String> = context.stop_words.iter().map(|word| word.replace(' ', INNER_SPACE)).collect();
            self.stop_words = Some(words.join(" "));
            self.context_centred = context.centred.then_some(true);
        }
    }

    /// The model that these attributes describe, in a level of this `seed` and `dim`.
    pub fn model(&self, seed: u64, dim: Dim) -> Result<Model> {
        Ok(match self.model {
            Name::Hhm => Model::Hhm(self.holographic()?),
            Name::Beagle => Model::Beagle(self.holographic()?),
            Name::Ri => Model::RandomIndexing(self.indexing(seed, dim)?),
            Name::Imported => Model::Imported,
            Name::Combined => {
                // A combination keeps the settings of its first level, but not that level's name. HHM and BEAGLE
                // mark order alike.
                let first = match (self.information, self.encoding) {
                    (Some(_), _) => Model::Hhm(self.holographic()?),
                    (None, Some(_)) => Model::RandomIndexing(self.indexing(seed, dim)?),
                    (None, None) => Model::Imported,
                };
                Model::Combined(Combination {
                    first: Box::new(first),
                    sources: required(self.sources.clone(), "sources")?,
                    centred: required(self.centred, "centred")?,
                    whitened: required(self.whitened, "whitened")?,
                    reduced: self.reduced.unwrap_or(false),
                    rooted: self.rooted.unwrap_or(false),
                })
            }
        })
    }

    fn holographic(&self) -> Result<Holographic> {
        let (order, context) = match required(self.information, "information")? {
            Information::Order => (Some(self.ngrams()?), None),
            Information::Context => (None, Some(self.context()?)),
            Information::Both => (Some(self.ngrams()?), Some(self.context()?)),
            Information::Direction => return Err(Error::invalid("only random indexing has direction information")),
        };
        Ok(Holographic {
            order,
            context,
            frequency_weight: required(self.frequency_weight, "frequency_weight")?,
            spelling: self.spelling.unwrap_or(0.0),
        })
    }

    fn ngrams(&self) -> Result<Ngrams> {
        let ngrams = Ngrams::new(self.window, self.min_n, self.max_n, required(self.open, "open")?)?;
        Ok(Ngrams { boundaries: self.boundaries.unwrap_or(false), ..ngrams })
    }

    fn context(&self) -> Result<Context> {
        let words = required(self.stop_words.as_deref(), "stop_words")?.split_terminator(' ');
        Ok(Context {
            stop_words: words.map(|word| word.replace(INNER_SPACE, " ")).collect(),
            centred: self.context_centred.unwrap_or(false),
        })
    }

    fn indexing(&self, seed: u64, dim: Dim) -> Result<Indexing> {
        let nonzeros = required(self.nonzeros, "nonzeros")?;
        let encoding = required(self.encoding, "encoding")?;
        let frequency_weight = required(self.frequency_weight, "frequency_weight")?;
        let distance_weight = self.distance_weight.unwrap_or(0.0);
        Indexing::new(seed, dim, nonzeros, self.window, encoding, frequency_weight, distance_weight)
    }
}

fn required<T>(value: Option<T>, name: &str) -> Result<T> {
    value.ok_or_else(|| Error::invalid(format!("the attribute {name} is missing")))
}
