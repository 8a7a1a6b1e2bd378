//! Other tools' formats for word vectors: word2vec text and binary, GloVe text, CSV and NumPy's `.npy`.
//!
//! ```
//! use hololex::archive::Level;
//! use hololex::archive::foreign::{ExportOptions, Format, ImportOptions, export, import};
//!
//! let folder = tempfile::tempdir()?;
//! let path = |name| folder.path().join(name);
//! std::fs::write(path("glove.txt"), "sun 1.0 0.5\nmoon -2.0 0.25\n")?;
//! import(&path("glove.txt"), &path("level-0.h5"), &ImportOptions::default())?;
//!
//! let level = Level::open(path("level-0.h5"))?;
//! export(&level, &path("vectors.csv"), Format::Csv, &ExportOptions::default())?;
//! assert_eq!(std::fs::read_to_string(path("vectors.csv"))?, "sun,1.0,0.5\nmoon,-2.0,0.25\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod binary;
mod export;
mod import;
mod lines;
pub(crate) mod npy;
pub mod spreadsheet;

use std::fmt;
use std::path::Path;

use crate::algebra::Dim;
use crate::{Error, Result};

pub use export::{ExportOptions, export};
pub use import::{ImportOptions, Imported, import};
pub use npy::word_list_path;

/// A layout of words and their vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// The numbers of words and dimensions, then a word and its values on each line
    Word2vec,
    /// The same, with values as 32-bit floats
    Word2vecBinary,
    /// As word2vec, without the first line
    Glove,
    /// A word and its values on each line, divided by commas
    Csv,
    /// A NumPy matrix, with its words in a text file beside it
    Npy,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Word2vec => "word2vec text",
            Self::Word2vecBinary => "word2vec binary",
            Self::Glove => "GloVe text",
            Self::Csv => "CSV",
            Self::Npy => ".npy",
        })
    }
}

/// Vectors as a file holds them, before they are checked.
#[derive(Default)]
struct Entries {
    words: Vec<String>,
    /// Each word's line or, in a format without lines, its number from 1.
    places: Vec<u64>,
    values: Vec<f32>,
    dim: usize,
    /// The lines above the data that were taken for titles or headings.
    headings: Vec<u64>,
}

/// The numbers of words and dimensions, if `line` is the first line of a word2vec file.
fn word2vec_header(line: &[u8]) -> Option<(usize, usize)> {
    match str::from_utf8(line).ok()?.split_ascii_whitespace().collect::<Vec<_>>()[..] {
        [words, dim] => Some((words.parse().ok()?, dim.parse().ok()?)),
        _ => None,
    }
}

/// Checks the dimension that the file at `path` gives its vectors.
fn checked_dim(path: &Path, dim: usize) -> Result<Dim> {
    Dim::new(dim).map_err(|cause| Error::file(path, cause))
}
