//! Other tools' formats for word vectors.

pub mod spreadsheet;
