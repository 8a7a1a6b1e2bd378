//! The vocabulary, and the token file that ranks map into memory.

mod encoder;
mod file;
mod format;
mod interner;
mod prepare;
mod summary;
mod token;
mod vocabulary;
mod writer;

pub use file::Corpus;
pub use prepare::{PrepareOptions, prepare};
pub use summary::{Lengths, ListUse, Summary};
pub use token::Token;
pub use vocabulary::{Vocabulary, WordId};

pub use crate::text::UNKNOWN;
