//! The file of an utterance space.
