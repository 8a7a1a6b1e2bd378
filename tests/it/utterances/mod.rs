//! Tests of utterances.
