//! The vocabulary, and the token file that ranks map into memory.

mod builder;
mod encoder;
mod file;
mod format;
mod interner;
mod list;
mod prepare;
mod selection;
mod summary;
mod tally;
mod token;
mod vocabulary;
mod writer;

pub use builder::CorpusBuilder;
pub use file::Corpus;
pub use prepare::{PrepareOptions, prepare};
pub use selection::{Cut, VocabularyOptions};
pub use summary::{Lengths, ListUse, Summary};
pub use token::Token;
pub use vocabulary::{Vocabulary, WordId};

pub use crate::text::UNKNOWN;
