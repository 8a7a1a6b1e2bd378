//! NumPy's `.npy` matrix, and the list of words that goes with it.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::{Entries, checked_dim};
use crate::error::{At, Error, Result, Setting};
use crate::text;

/// How every such file starts.
pub const MAGIC: &[u8] = b"\x93NUMPY";

/// Where the words of the matrix at `path` are: `vectors.words.txt` for `vectors.npy`.
pub fn word_list_path(path: &Path) -> PathBuf {
    let packed = path.extension().is_some_and(|ending| text::COMPRESSED.iter().any(|known| ending == *known));
    if packed { word_list_path(&path.with_extension("")) } else { path.with_extension("words.txt") }
}

/// Starts an array of any NumPy type, such as `<f4`, and any shape. Its values follow from byte 128.
pub fn start_array(out: &mut dyn Write, kind: &str, shape: &[usize]) -> io::Result<()> {
    let shape: String = shape.iter().map(|size| format!("{size},")).collect();
    out.write_all(&[MAGIC, &[1, 0, 118, 0]].concat())?;
    writeln!(out, "{:117}", format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': ({shape}), }}"))
}

/// The type of the values, whether columns come first, the shape, and the bytes of the values.
fn parse(bytes: &[u8]) -> Option<(&str, bool, Vec<usize>, &[u8])> {
    let (len, rest) = match *bytes.strip_prefix(MAGIC)? {
        [1, _, a, b, ref rest @ ..] => (u32::from_le_bytes([a, b, 0, 0]), rest),
        [2 | 3, _, a, b, c, d, ref rest @ ..] => (u32::from_le_bytes([a, b, c, d]), rest),
        _ => return None,
    };
    let (fields, values) = rest.split_at_checked(len as usize)?;
    let field = |name: &str| Some(str::from_utf8(fields).ok()?.split_once(name)?.1.split_once(':')?.1.trim_start());
    let sizes = field("shape")?.strip_prefix('(')?.split_once(')')?.0.split(',').map(str::trim);
    let shape = sizes.filter(|size| !size.is_empty()).map(|size| size.parse().ok()).collect::<Option<_>>()?;
    Some((field("descr")?.split(['\'', '"']).nth(1)?, field("fortran_order")?.starts_with("True"), shape, values))
}

/// Reads the matrix in `source`, which came from `path`, and the words in `list`, one on each line.
pub(super) fn read(path: &Path, mut source: impl Read, list: &Path) -> Result<Entries> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes).at(path)?;
    let fault = |cause: String| Error::file(path, cause);
    let (kind, by_columns, shape, bytes) = parse(&bytes).ok_or_else(|| fault("its .npy header is damaged".into()))?;
    let [rows, dim] = shape[..] else {
        return Err(fault(format!("the array has the shape {shape:?}, not that of words × dimensions")));
    };
    if !list.exists() {
        let advice = format!("name it with {}", Setting("words"));
        return Err(fault(format!("its word list, {}, does not exist; {advice}", list.display())));
    }
    let words: Vec<String> =
        text::read_to_string(list)?.trim_end_matches(['\r', '\n']).lines().map(String::from).collect();
    if words.len() != rows {
        let hint = if words.len() == dim { "; transpose the matrix" } else { "" };
        return Err(fault(format!("it has {rows} rows, but {} has {} words{hint}", list.display(), words.len())));
    }
    checked_dim(path, dim)?;
    let (size, mut values): (usize, Vec<f32>) = match kind {
        "<f4" => (4, bytes.as_chunks().0.iter().map(|&value| f32::from_le_bytes(value)).collect()),
        ">f4" => (4, bytes.as_chunks().0.iter().map(|&value| f32::from_be_bytes(value)).collect()),
        "<f8" => (8, bytes.as_chunks().0.iter().map(|&value| f64::from_le_bytes(value) as f32).collect()),
        ">f8" => (8, bytes.as_chunks().0.iter().map(|&value| f64::from_be_bytes(value) as f32).collect()),
        _ => return Err(fault(format!("its values have the type {kind:?}; save them as float32 or float64"))),
    };
    if values.len() < rows * dim {
        let word = &words[if by_columns { values.len() % rows } else { values.len() / dim }];
        return Err(fault(format!("the file is truncated, in the vector of {word:?}")));
    }
    if bytes.len() > rows * dim * size {
        return Err(fault(format!("more data follows the matrix of {rows} × {dim}")));
    }
    if by_columns {
        values = (0..rows * dim).map(|at| values[at % dim * rows + at / dim]).collect();
    }
    Ok(Entries::numbered(words, values, dim))
}
