//! What every HDF5 file of ours has in common: no locks, a version, checksums, and settings as attributes.

mod chunks;

use std::path::Path;

use bytemuck::NoUninit;
use hdf5::file::LibraryVersion;
use hdf5::types::{TypeDescriptor, VarLenUnicode};
use hdf5::{Dataset, File, FileBuilder, H5Type};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

pub use self::chunks::RowReader;
use crate::atomic::Draft;
use crate::error::{At, Error, Result};

/// The version of the layout of levels, checkpoints and utterance spaces.
pub const FORMAT_VERSION: u64 = 1;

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
pub fn create(path: &Path, kind: &str, fill: impl FnOnce(&File) -> hdf5::Result<()>) -> Result<()> {
    let draft = Draft::new(path)?;
    let write = || {
        let mut builder = builder();
        // The layout of 1.10 checksums the file's own structure too.
        builder.fapl().libver_bounds(LibraryVersion::V110, LibraryVersion::V110);
        builder.fcpl().obj_track_times(false);
        let file = builder.create(draft.path())?;
        write_attributes(&file, &serde_json::json!({ "format_version": FORMAT_VERSION, "kind": kind }))?;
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
    let mut attributes = read_attributes(&file).at(path)?;
    let (version, found) = (attributes.remove("format_version"), attributes.remove("kind"));
    match version.and_then(|version| version.as_u64()) {
        Some(version) if version > FORMAT_VERSION => {
            let advice = format!("this hololex reads up to version {FORMAT_VERSION}, so upgrade it");
            Err(Error::file(path, format!("the file has format version {version}; {advice}")))
        }
        Some(_) if found.is_some_and(|found| found == kind) => serde_json::from_value(attributes.into())
            .map(|attributes| (file, attributes))
            .map_err(|cause| Error::file(path, format!("its attributes are damaged: {cause}"))),
        _ => Err(Error::file(path, format!("this HDF5 file is not a hololex {kind} file"))),
    }
}

/// Stores each field of `fields` as a root attribute. A field is a number, a flag or a string.
pub fn write_attributes(file: &File, fields: &impl Serialize) -> hdf5::Result<()> {
    fn put<T: H5Type>(file: &File, name: &str, value: T) -> hdf5::Result<()> {
        file.new_attr::<T>().create(name)?.write_scalar(&value)
    }
    let Ok(Value::Object(fields)) = serde_json::to_value(fields) else { panic!("attributes come from a struct") };
    fields.iter().try_for_each(|(name, value)| match value {
        Value::Null => Ok(()),
        Value::Bool(flag) => put(file, name, *flag),
        Value::String(text) => put(file, name, unicode(text)?),
        Value::Number(number) => match (number.as_i64(), number.as_u64()) {
            (Some(signed), _) => put(file, name, signed),
            (_, Some(unsigned)) => put(file, name, unsigned),
            _ => put(file, name, number.as_f64().unwrap_or(f64::NAN)),
        },
        Value::Array(_) | Value::Object(_) => panic!("the attribute {name} is not a single value"),
    })
}

/// The root attributes of the types that we write. Others, which a user may have added, are passed over.
fn read_attributes(file: &File) -> hdf5::Result<Map<String, Value>> {
    let mut fields = Map::new();
    for name in file.attr_names()? {
        let attribute = file.attr(&name)?;
        let value = match attribute.dtype()?.to_descriptor()? {
            _ if !attribute.is_scalar() => continue,
            TypeDescriptor::Boolean => attribute.read_scalar::<bool>()?.into(),
            TypeDescriptor::Integer(_) => attribute.read_scalar::<i64>()?.into(),
            TypeDescriptor::Unsigned(_) => attribute.read_scalar::<u64>()?.into(),
            TypeDescriptor::Float(_) => attribute.read_scalar::<f64>()?.into(),
            TypeDescriptor::VarLenUnicode => string(&attribute.read_scalar()?).into(),
            _ => continue,
        };
        fields.insert(name, value);
    }
    Ok(fields)
}

fn unicode(text: &str) -> hdf5::Result<VarLenUnicode> {
    text.parse().map_err(|_| format!("{text:?} holds a NUL character").into())
}

/// HDF5 does not check that stored strings are UTF-8.
fn string(text: &VarLenUnicode) -> String {
    String::from_utf8_lossy(text.as_bytes()).into_owned()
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

/// Stores a list of strings. HDF5 cannot checksum these, so the caller keeps a digest.
pub fn write_strings(file: &File, name: &str, strings: &[String]) -> hdf5::Result<()> {
    let strings = strings.iter().map(|text| unicode(text)).collect::<hdf5::Result<Vec<_>>>()?;
    file.new_dataset::<VarLenUnicode>().obj_track_times(false).shape(strings.len()).create(name)?.write_raw(&strings)
}

/// Reads a list of strings.
pub fn read_strings(file: &File, name: &str) -> hdf5::Result<Vec<String>> {
    Ok(file.dataset(name)?.read_raw::<VarLenUnicode>()?.iter().map(string).collect())
}
