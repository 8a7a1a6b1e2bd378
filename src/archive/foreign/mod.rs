//! Other tools' formats for word vectors: word2vec text and binary, GloVe text, CSV, TSV and NumPy's `.npy`.
//!
//! ```
//! use hololex::archive::foreign::{ExportOptions, Format, ImportOptions, export, import};
//!
//! let folder = tempfile::tempdir()?;
//! let path = |name| folder.path().join(name);
//! std::fs::write(path("glove.txt"), "sun 1.0 0.5\nmoon -2.0 0.25\n")?;
//! let level = import(&path("glove.txt"), &ImportOptions::default())?.level;
//! export(&level, &path("vectors.csv"), Format::Csv, &ExportOptions::default())?;
//! assert_eq!(std::fs::read_to_string(path("vectors.csv"))?, "sun,1.0,0.5\nmoon,-2.0,0.25\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod binary;
mod export;
mod import;
mod lines;
pub(crate) mod npy;

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::algebra::Dim;
use crate::table::Account;
use crate::text::COMPRESSED;
use crate::{Error, Result, Setting, interrupt};

pub use export::{ExportOptions, export};
pub use import::{ImportOptions, Imported, import, import_array};
pub use npy::word_list_path;

const NO_HEADER: &str = "a word2vec file starts with its numbers of words and dimensions";

/// A layout of words and their vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// The numbers of words and dimensions, then a word and its values on each line.
    Word2vec,
    /// The same, with values as 32-bit floats.
    Word2vecBinary,
    /// As word2vec, without the first line.
    Glove,
    /// A word and its values on each line, divided by commas. Words are guarded against spreadsheets.
    Csv,
    /// The same with tabs, and bare words.
    Tsv,
    /// A NumPy matrix, with its words in a text file beside it.
    Npy,
}

impl Format {
    /// The names that [`str::parse`] takes, in the order of the variants.
    pub const NAMES: [&str; 6] = ["word2vec", "word2vec-binary", "glove", "csv", "tsv", "npy"];

    /// The format to write to `path`: the one that was `asked` for, or else the one that its ending stands for.
    pub fn for_output(path: &Path, asked: Option<Self>) -> Result<Self> {
        match (asked, path.extension().and_then(|ending| ending.to_str())) {
            (_, Some(packed)) if COMPRESSED.contains(&packed) => {
                Err(Error::file(path, format!("export does not compress; leave out .{packed}")))
            }
            (Some(format), _) => Ok(format),
            (_, Some("txt" | "vec")) => Ok(Self::Word2vec),
            (_, Some("bin")) => Ok(Self::Word2vecBinary),
            (_, Some(name @ ("csv" | "tsv" | "npy"))) => name.parse(),
            _ => Err(Error::file(path, format!("the name does not tell the format; give {}", Setting("format")))),
        }
    }

    /// The files that an export to `path` writes.
    pub fn files(self, path: &Path) -> Result<Vec<PathBuf>> {
        if self != Self::Npy {
            return Ok(vec![path.into()]);
        }
        if path == Path::new("-") || path.metadata().is_ok_and(|found| !found.is_file()) {
            return Err(Error::file(path, "an .npy matrix needs a file, so that its words can go beside it"));
        }
        Ok(vec![path.into(), word_list_path(path)])
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let formats = [Self::Word2vec, Self::Word2vecBinary, Self::Glove, Self::Csv, Self::Tsv, Self::Npy];
        let place = Self::NAMES.iter().position(|known| *known == name);
        let unknown =
            || Error::invalid(format!("{} is one of {}, not {name:?}", Setting("format"), Self::NAMES.join(", ")));
        place.map(|place| formats[place]).ok_or_else(unknown)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Word2vec => "word2vec text",
            Self::Word2vecBinary => "word2vec binary",
            Self::Glove => "GloVe text",
            Self::Csv => "CSV",
            Self::Tsv => "TSV",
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
    /// The rows whose words were not UTF-8, in order.
    not_utf8: Vec<usize>,
    /// How CSV or TSV was read.
    account: Option<Account>,
}

impl Entries {
    /// Entries that are numbered from 1.
    fn numbered(words: Vec<String>, values: Vec<f32>, dim: usize) -> Self {
        Self { places: (1..=words.len() as u64).collect(), words, values, dim, ..Self::default() }
    }

    fn push(&mut self, word: String, place: u64, was_utf8: bool) {
        interrupt::check();
        if !was_utf8 {
            self.not_utf8.push(self.words.len());
        }
        self.words.push(word);
        self.places.push(place);
    }

    fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.dim..][..self.dim]
    }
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
