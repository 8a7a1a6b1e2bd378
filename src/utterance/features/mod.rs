//! What a sentence holds: from its tokens to the names of its features, family by family.

pub(super) mod extractor;
pub(super) mod family;
mod grammar;
pub mod pattern;
pub(super) mod roles;
pub(super) mod token;
pub mod word_lists;
