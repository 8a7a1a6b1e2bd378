//! What a sentence holds: from its tokens to the names of its features, family by family.

pub mod extractor;
pub mod family;
mod grammar;
pub mod pattern;
pub mod roles;
pub mod rule_files;
pub mod token;
pub mod word_lists;
