//! Holographic word vectors (the Hierarchical Holographic Model, BEAGLE) and random indexing.
//!
//! | to | start at |
//! |---|---|
//! | make a corpus from files, or from values | [`corpus::prepare`], [`corpus::Corpus::from_tokens`] |
//! | train levels, in a folder or in memory | [`train::train`] |
//! | open a run, or a level's vectors | [`run::Run`], [`archive::Level`] |
//! | ask for neighbours, cosines, analogies or cloze | [`query::Lexicon`] |
//! | bind vectors, or encode a sequence of words | [`engine::Convolver`], [`encoding`] |
//! | move vectors in and out | [`archive::foreign`] |
//! | make one level from several | [`combine::combine`] |
//! | run the paper's experiments | [`eval`], [`report`] |
//! | index and search sentences | [`utterance`] |
//!
//! Work runs on rayon's global pool, or on one of [`interrupt`]'s. No result depends on its size.

pub mod algebra;
pub mod archive;
pub mod atomic;
pub mod cli;
pub mod cluster;
pub mod combine;
pub mod corpus;
pub mod encoding;
pub mod engine;
pub mod error;
pub mod eval;
pub mod interrupt;
pub mod memory;
pub mod model;
pub mod query;
pub mod report;
pub mod run;
mod slurm;
pub mod table;
pub mod text;
pub mod train;
pub mod utterance;

pub use error::{Error, Result, Setting};
