//! The commands that make and show a corpus.

pub mod dump;
pub mod prepare;
pub mod read;
mod summary;

pub use prepare::PrepareArgs;
pub use summary::describe;
