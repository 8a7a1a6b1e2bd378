//! Questions to a space: which utterances are nearest, and what a vector holds.

pub mod explanation;
mod nearest;
pub mod recovery;
pub mod search;
