//! Tests that run the real program, a module per topic.

mod combine;
mod corpus;
mod eval;
mod exchange;
mod formats;
mod manual;
mod query;
mod report;
mod score;
mod scripts;
mod slurm;
mod support;
mod survival;
mod tables;
mod train;
mod utterances;
