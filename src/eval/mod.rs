//! The paper's experiments, and the usual benchmarks of word vectors.
