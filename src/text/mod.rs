//! Files to sentences of words.

mod rules;
pub mod table;

pub use rules::Rules;
