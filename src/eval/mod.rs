//! The experiments of Kelly et al. (2020), and standard benchmarks, on trained levels.

pub mod stats;
