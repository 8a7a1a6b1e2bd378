//! Other tools' formats for word vectors.
