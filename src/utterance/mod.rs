//! Utterance spaces: words and constructions in one vector (Karlgren).
//!
//! An utterance's vector is the weighted sum of the vectors of the features that it holds. The [`Extractor`] finds
//! the features, the [`Codebook`] gives each its weight and vector, [`index`] stores both, and a [`Space`] is
//! searched, explained and exported.

pub mod ablation;
mod batch;
mod classifier;
mod codebook;
mod collection;
pub mod export;
mod extractor;
mod family;
mod grammar;
mod index;
mod input;
pub mod labels;
pub mod pattern;
pub mod recovery;
mod roles;
mod search;
mod settings;
mod space;
mod token;
mod vectors;
pub mod word_lists;
mod word_vectors;

pub use codebook::Codebook;
pub use extractor::Extractor;
pub use family::{Families, Family, Weights};
pub use index::{Indexed, Job, index};
pub use search::Hit;
pub use settings::{Settings, Tags, Unit};
pub use space::{Space, Utterance};

/// The numbers below `len` in a random order.
fn shuffled(len: usize, stream: &mut crate::algebra::random::Stream) -> Vec<usize> {
    let mut keyed: Vec<_> = (0..len).map(|at| (rand::Rng::next_u64(stream), at)).collect();
    keyed.sort_unstable();
    keyed.into_iter().map(|(_, at)| at).collect()
}
