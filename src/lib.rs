//! Holographic word vectors and random indexing.

pub mod algebra;
pub mod archive;
pub mod atomic;
pub mod cli;
pub mod cluster;
pub mod corpus;
pub mod engine;
pub mod error;
pub mod eval;
pub mod model;
pub mod query;
pub mod report;
pub mod text;
pub mod train;
pub mod utterance;

pub use error::{Error, Result};
