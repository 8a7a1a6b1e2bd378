//! Questions to a space: which utterances are nearest, and what a vector holds.

pub mod recovery;
pub(super) mod search;
