//! The vocabulary, and the token file that ranks map into memory.

mod vocabulary;

pub use vocabulary::{UNKNOWN, Vocabulary, WordId};
