//! Utterance spaces: words and constructions in one vector (Karlgren).
//!
//! An utterance's vector is the weighted sum of the vectors of the features that it holds.
//!
//! | folder | its job |
//! |---|---|
//! | `features` | from the tokens of a sentence to the names of its features |
//! | `indexing` | from files or [`Sentence`] values to a [`Space`], through an [`Indexer`] |
//! | `space` | the features' weights and vectors, and the utterances, in a file or in memory |
//! | `query` | search, explanation, and the recovery of features from a vector |
//! | `ablation` | what each family of features is worth to a classifier |
//!
//! ```
//! use hololex::utterance::{IndexOptions, Indexer, Search, Sentence};
//!
//! let mut indexer = Indexer::new(IndexOptions::default())?;
//! indexer.add(&["The owl slept.", "We could not leave."].map(Sentence::plain))?;
//! let (space, _summary) = indexer.finish()?;
//! let answers = space.search(&[space.typed("an owl")?], &Search::default())?;
//! assert_eq!(answers[0].hits[0].text, "The owl slept.");
//! # Ok::<(), hololex::Error>(())
//! ```

pub mod ablation;
mod features;
mod indexing;
mod query;
mod settings;
mod space;

pub use features::family::{Families, Family, Weight, Weights};
pub use features::rule_files::RuleFile;
pub use indexing::options::IndexOptions;
pub use indexing::sentence::{Sentence, Word};
pub use indexing::summary::Summary;
pub use indexing::{Indexer, index};
pub use query::explanation::{Explanation, RecoveredFeature, Recovery, SharedFeature};
pub use query::recovery::{Score, Trial};
pub use query::search::{Answer, Hit, Search};
pub use settings::{Settings, Tags, Unit};
pub use space::export::VectorFormat;
pub use space::overview::{FamilyUse, FeatureUse, Overview};
pub use space::{Space, Utterance};
