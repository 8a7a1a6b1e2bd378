//! What every HDF5 file of ours has in common: no locks, a version, checksums, and settings as attributes.

mod chunks;
mod strings;

use std::path::Path;

use bytemuck::NoUninit;
use hdf5::file::LibraryVersion;
use hdf5::filters::Filter;
use hdf5::{Dataset, File, FileBuilder, H5Type};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use self::chunks::RowReader;
use self::strings::unicode;
pub use self::strings::{holds_strings, write_strings};
use crate::atomic::{Destination, Draft};
use crate::error::{At, Error, Result};

/// The newest version of the layout of levels, checkpoints and utterance spaces.
const FORMAT_VERSION: u64 = 2;

/// The settings that a reader of version 1 would pass over, and so give wrong answers. A file that has none of them is
/// still written as version 1.
const NEED_VERSION_2: [&str; 3] = ["boundaries", "language", "repeats"];

/// The root attributes once more, as JSON. We read these: HDF5 has no checksum for the strings of an attribute.
const ATTRIBUTES: &str = "attributes";

/// A chunk is the unit of checksumming. This size stays in the cache while it is summed and copied.
const CHUNK_BYTES: usize = 1 << 18;

/// No filter packs more bytes than this into one.
const BEST_COMPRESSION: u64 = 1100;

/// What mends a file that another program has repacked.
const REPACK: &str = "make a plain copy with: h5repack -f NONE -l CONTI FILE COPY";

impl<T> At<T> for hdf5::Result<T> {
    fn at(self, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|failure| {
            // HDF5 gives the system's error only inside its text.
            let text = failure.to_string();
            let errno = text.split_once("errno = ").and_then(|(_, rest)| rest.split(',').next()?.parse().ok());
            match errno {
                Some(code) => Error::Io { path: path.as_ref().into(), source: std::io::Error::from_raw_os_error(code) },
                None if text.ends_with(REPACK) => Error::file(path, text),
                None if text.contains("allocation failed") => {
                    Error::file(path, "there is too little memory to read it")
                }
                None => Error::file(path, format!("the file is damaged or incomplete ({text})")),
            }
        })
    }
}

/// File locks often fail on NFS and Lustre, and a finished file never changes.
#[cfg(hdf5_has_lock_setting)]
fn builder() -> FileBuilder {
    let mut builder = File::with_options();
    builder.fapl().file_locking(false);
    builder
}

/// Before 1.10.7, and in 1.12.0, only a variable turns the locks off. The program sets it as it starts.
#[cfg(not(hdf5_has_lock_setting))]
fn builder() -> FileBuilder {
    File::with_options()
}

/// Writes a file of this `kind` through `fill`. It appears at `path` only when whole.
///
/// Each field of `attributes` is a number, a flag or a string, and becomes a root attribute.
pub fn create(
    destination: impl Into<Destination>,
    kind: &str,
    attributes: &impl Serialize,
    fill: impl FnOnce(&File) -> hdf5::Result<()>,
) -> Result<()> {
    let Ok(Value::Object(mut fields)) = serde_json::to_value(attributes) else { panic!("attributes are a struct") };
    let is_set =
        |name: &&str| fields.get(*name).is_some_and(|value| !matches!(value, Value::Null | Value::Bool(false)));
    let version = if NEED_VERSION_2.iter().any(is_set) { 2 } else { 1 };
    fields.extend([("format_version".into(), version.into()), ("kind".into(), kind.into())]);
    let destination: Destination = destination.into();
    let draft = Draft::new(destination.clone())?;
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
    draft.fill_steadily(write)?.at(destination.path())?;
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
    let json = dataset(&file, ATTRIBUTES).and_then(|json| json.read_raw::<u8>()).at(path)?;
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

/// Makes a group. One that HDF5 made by itself would record the time, and equal contents would not be equal files.
pub fn group(file: &File, name: &str) -> hdf5::Result<()> {
    file.create_group_builder().obj_track_times(false).create(name).map(drop)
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

/// Opens a dataset that can be read: its filters are at hand, and the file is large enough to hold its values.
pub fn dataset(file: &File, name: &str) -> hdf5::Result<Dataset> {
    let dataset = file.dataset(name)?;
    let filters = dataset.dcpl()?.get_filters().ok().filter(|filters| filters.iter().all(Filter::is_available));
    let Some(filters) = filters else {
        return Err(repacked(&format!("/{name} is compressed with a filter that this hololex lacks")));
    };
    let compressed = filters.iter().any(|filter| *filter != Filter::Fletcher32);
    let room = file.size().saturating_mul(if compressed { BEST_COMPRESSION } else { 1 });
    let shape = dataset.get_shape()?;
    let item = dataset.dtype()?.size() as u64;
    if shape.iter().fold(item, |bytes, &len| bytes.saturating_mul(len as u64)) > room {
        return Err(format!("/{name} claims the shape {shape:?}, which is more than the file can hold").into());
    }
    Ok(dataset)
}

/// Opens an array that must have this `shape`.
pub fn array(file: &File, name: &str, shape: &[usize]) -> hdf5::Result<Dataset> {
    let dataset = dataset(file, name)?;
    match dataset.get_shape()? {
        found if found == shape => Ok(dataset),
        found => Err(format!("/{name} has the shape {found:?}, not {shape:?}").into()),
    }
}

/// The failure for a sound file that another program has stored in a way that hololex cannot read.
pub fn repacked(cause: &str) -> hdf5::Error {
    format!("{cause}; {REPACK}").into()
}
