//! Tests of slurm.
