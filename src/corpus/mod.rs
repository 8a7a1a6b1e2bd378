//! The vocabulary, and the token file that ranks map into memory.

mod file;
mod format;
mod prepare;
mod token;
mod vocabulary;
mod writer;

pub use file::Corpus;
pub use prepare::{PrepareOptions, Summary, prepare};
pub use token::Token;
pub use vocabulary::{UNKNOWN, Vocabulary, WordId};
