//! What every HDF5 file of ours has in common: no locks, a version, checksums, and settings as attributes.

mod chunks;

use std::path::Path;

use bytemuck::NoUninit;
use hdf5::file::LibraryVersion;
use hdf5::types::VarLenUnicode;
use hdf5::{Dataset, File, FileBuilder, H5Type};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use self::chunks::RowReader;
use crate::atomic::Draft;
use crate::error::{At, Error, Result};

/// The version of the layout of levels, checkpoints and utterance spaces.
pub const FORMAT_VERSION: u64 = 1;

/// The root attributes once more, as JSON. We read these: HDF5 has no checksum for the strings of an attribute.
const ATTRIBUTES: &str = "attributes";

/// A chunk is the unit of checksumming. This size stays in the cache while it is summed and copied.
const CHUNK_BYTES: usize = 1 << 18;

impl<T> At<T> for hdf5::Result<T> {
    fn at(self, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|failure| {
            // HDF5 gives the system's error only inside its text.
            let text = failure.to_string();
            let errno = text.split_once("errno = ").and_then(|(_, rest)| rest.split(',').next()?.parse().ok());
            match errno {
                Some(code) => Error::Io { path: path.as_ref().into(), source: std::io::Error::from_raw_os_error(code) },
                None => Error::file(path, format!("the file is damaged or incomplete ({text})")),
            }
        })
    }
}

/// File locks often fail on NFS and Lustre, and a finished file never changes.
fn builder() -> FileBuilder {
    let mut builder = File::with_options();
    builder.fapl().file_locking(false);
    builder
}

/// Writes a file of this `kind` through `fill`. It appears at `path` only when whole.
///
/// Each field of `attributes` is a number, a flag or a string, and becomes a root attribute.
pub fn create(
    path: &Path,
    kind: &str,
    attributes: &impl Serialize,
    fill: impl FnOnce(&File) -> hdf5::Result<()>,
) -> Result<()> {
    let Ok(Value::Object(mut fields)) = serde_json::to_value(attributes) else { panic!("attributes are a struct") };
    fields.extend([("format_version".into(), FORMAT_VERSION.into()), ("kind".into(), kind.into())]);
    let draft = Draft::new(path)?;
    let write = || {
        let mut builder = builder();
        // The layout of 1.10 checksums the file's own structure too.
        builder.fapl().libver_bounds(LibraryVersion::V110, LibraryVersion::V110);
        builder.fcpl().obj_track_times(false);
        let file = builder.create(draft.path())?;
        fields.iter().try_for_each(|(name, value)| write_attribute(&file, name, value))?;
        let json = Value::Object(fields).to_string();
        write_array(&file, ATTRIBUTES, &[json.len()], json.as_bytes())?;
        fill(&file)?;
        file.flush()?;
        file.close()
    };
    write().at(path)?;
    draft.commit()
}

/// Opens a file that must be of this `kind`, and reads its root attributes.
pub fn open<T: DeserializeOwned>(path: &Path, kind: &str) -> Result<(File, T)> {
    if std::fs::metadata(path).at(path)?.is_dir() {
        return Err(Error::file(path, format!("this is a folder, not a {kind} file")));
    }
    let file = match builder().open(path) {
        Err(failure) if failure.to_string().contains("signature not found") => {
            return Err(Error::file(path, format!("this is not a {kind} file, or its start is damaged")));
        }
        opened => opened.at(path)?,
    };
    let foreign = || Error::file(path, format!("this HDF5 file is not a hololex {kind} file"));
    if !file.attr_names().at(path)?.iter().any(|name| name == "format_version") {
        return Err(foreign());
    }
    let version: u64 = file.attr("format_version").and_then(|version| version.read_scalar()).at(path)?;
    if version > FORMAT_VERSION {
        let advice = format!("this hololex reads up to version {FORMAT_VERSION}, so upgrade it");
        return Err(Error::file(path, format!("the file has format version {version}; {advice}")));
    }
    let damaged = |cause| Error::file(path, format!("its attributes are damaged: {cause}"));
    let json = file.dataset(ATTRIBUTES).and_then(|json| json.read_raw::<u8>()).at(path)?;
    let mut fields: serde_json::Map<_, _> = serde_json::from_slice(&json).map_err(damaged)?;
    fields.shift_remove("format_version");
    if fields.shift_remove("kind").is_none_or(|found| found != kind) {
        return Err(foreign());
    }
    Ok((file, serde_json::from_value(fields.into()).map_err(damaged)?))
}

fn write_attribute(file: &File, name: &str, value: &Value) -> hdf5::Result<()> {
    fn put<T: H5Type>(file: &File, name: &str, value: T) -> hdf5::Result<()> {
        file.new_attr::<T>().create(name)?.write_scalar(&value)
    }
    match value {
        Value::Null => Ok(()),
        Value::Bool(flag) => put(file, name, *flag),
        Value::String(text) => put(file, name, unicode(text)?),
        Value::Number(number) => match (number.as_i64(), number.as_u64()) {
            (Some(signed), _) => put(file, name, signed),
            (_, Some(unsigned)) => put(file, name, unsigned),
            _ => put(file, name, number.as_f64().unwrap_or(f64::NAN)),
        },
        Value::Array(_) | Value::Object(_) => panic!("the attribute {name} is not a single value"),
    }
}

fn unicode(text: &str) -> hdf5::Result<VarLenUnicode> {
    text.parse().map_err(|_| format!("{text:?} holds a NUL character").into())
}

/// How many rows of `row_bytes` make a chunk.
pub fn chunk_rows(row_bytes: usize) -> usize {
    (CHUNK_BYTES / row_bytes).max(1)
}

/// Stores `values` in C order as a checksummed array of this `shape`.
pub fn write_array<T: H5Type + NoUninit>(file: &File, name: &str, shape: &[usize], values: &[T]) -> hdf5::Result<()> {
    assert_eq!(values.len(), shape.iter().product::<usize>());
    let dataset = file.new_dataset::<T>().obj_track_times(false).shape(shape);
    if values.is_empty() {
        return dataset.create(name).map(drop);
    }
    let row_bytes = size_of_val(values) / shape[0];
    let mut chunk = shape.to_vec();
    chunk[0] = chunk_rows(row_bytes).min(shape[0]);
    let dataset = dataset.chunk(&chunk[..]).fletcher32().create(name)?;
    chunks::write(&dataset, chunk[0], row_bytes, bytemuck::cast_slice(values))
}

/// Opens an array that must have this `shape`.
pub fn array(file: &File, name: &str, shape: &[usize]) -> hdf5::Result<Dataset> {
    let dataset = file.dataset(name)?;
    match dataset.get_shape()? {
        found if found == shape => Ok(dataset),
        found => Err(format!("/{name} has the shape {found:?}, not {shape:?}").into()),
    }
}

/// Stores a list of strings. HDF5 cannot checksum these, so the caller keeps a copy that it can.
pub fn write_strings(file: &File, name: &str, strings: &[String]) -> hdf5::Result<()> {
    let strings = strings.iter().map(|text| unicode(text)).collect::<hdf5::Result<Vec<_>>>()?;
    file.new_dataset::<VarLenUnicode>().obj_track_times(false).shape(strings.len()).create(name)?.write_raw(&strings)
}

/// Whether a stored list of strings is `expected`.
pub fn holds_strings(file: &File, name: &str, expected: &[String]) -> hdf5::Result<bool> {
    let stored = file.dataset(name)?.read_raw::<VarLenUnicode>()?;
    Ok(stored.iter().map(VarLenUnicode::as_bytes).eq(expected.iter().map(String::as_bytes)))
}
