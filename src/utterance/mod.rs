//! Utterance spaces: words and constructions in one vector (Karlgren).
//!
//! An utterance's vector is the weighted sum of the vectors of the features that it holds. The [`Extractor`] finds
//! the features, the [`Codebook`] gives each its weight and vector, [`index`] stores both, and a [`Space`] is
//! searched, explained and exported.

pub mod ablation;
mod features;
mod indexing;
mod query;
mod settings;
mod space;

pub use ablation::labels;
pub use features::extractor::Extractor;
pub use features::family::{Families, Family, Weights};
pub use features::{pattern, word_lists};
pub use indexing::{Indexed, Job, index};
pub use query::recovery;
pub use query::search::Hit;
pub use settings::{Settings, Tags, Unit};
pub use space::codebook::Codebook;
pub use space::{Space, Utterance, export};

/// The numbers below `len` in a random order.
fn shuffled(len: usize, stream: &mut crate::algebra::random::Stream) -> Vec<usize> {
    let mut keyed: Vec<_> = (0..len).map(|at| (rand::Rng::next_u64(stream), at)).collect();
    keyed.sort_unstable();
    keyed.into_iter().map(|(_, at)| at).collect()
}
