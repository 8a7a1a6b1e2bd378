//! Lists of strings, which are written for other programs to read.
//!
//! HDF5 keeps such strings in *global heaps*, which have no checksum, and its reader trusts their sizes: one flipped bit
//! can crash it or send it round for ever. So they are checked here, from the file's bytes, after the layout in the
//! HDF5 File Format Specification ("Global Heap").

use std::collections::hash_map::Entry;
use std::os::unix::fs::FileExt;
use std::path::Path;

use hdf5::File;
use hdf5::types::VarLenUnicode;
use rustc_hash::FxHashMap;

use crate::error::{At, Result};

/// The bytes of a reference to a string (its length, its heap's address and its number there), and also those of a
/// heap's header and of an object's.
const RECORD: usize = 16;

/// The objects of one heap, by number.
type Heap = FxHashMap<u64, Vec<u8>>;

pub(super) fn unicode(text: &str) -> hdf5::Result<VarLenUnicode> {
    text.parse().map_err(|_| format!("{text:?} holds a NUL character").into())
}

/// Stores a list of strings. HDF5 cannot checksum these, so the caller keeps a copy that it can.
pub fn write_strings(file: &File, name: &str, strings: &[String]) -> hdf5::Result<()> {
    let strings = strings.iter().map(|text| unicode(text)).collect::<hdf5::Result<Vec<_>>>()?;
    file.new_dataset::<VarLenUnicode>().obj_track_times(false).shape(strings.len()).create(name)?.write_raw(&strings)
}

/// Whether the list of strings `name`, in the `file` at `path`, is `expected`, and its heaps are sound.
pub fn holds_strings(path: &Path, file: &File, name: &str, expected: &[String]) -> Result<bool> {
    let dataset = super::array(file, name, &[expected.len()]).at(path)?;
    // A list in chunks was written by another program, and hololex has no use for it.
    let Some(offset) = dataset.offset() else { return Ok(true) };
    let bytes = Bytes { file: std::fs::File::open(path).at(path)?, size: file.size() };
    let Some(references) = bytes.read(offset, (expected.len() * RECORD) as u64) else { return Ok(false) };
    let mut heaps = FxHashMap::<u64, Option<Heap>>::default();
    for (reference, string) in references.chunks(RECORD).zip(expected) {
        let address = number(&reference[4..12]).saturating_add(file.userblock());
        let heap = match heaps.entry(address) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(bytes.heap(address)),
        };
        let stored = heap.as_ref().and_then(|heap| heap.get(&number(&reference[12..])));
        if number(&reference[..4]) != string.len() as u64 || stored.is_none_or(|stored| stored != string.as_bytes()) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// A little-endian number.
fn number(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

struct Bytes {
    file: std::fs::File,
    size: u64,
}

impl Bytes {
    /// `None` if the file does not reach that far.
    fn read(&self, offset: u64, len: u64) -> Option<Vec<u8>> {
        offset.checked_add(len).filter(|&end| end <= self.size)?;
        let mut bytes = vec![0; len as usize];
        self.file.read_exact_at(&mut bytes, offset).ok().map(|()| bytes)
    }

    /// The heap at `address`, unless its objects and its free space fail to fill it exactly.
    fn heap(&self, address: u64) -> Option<Heap> {
        let header = self.read(address, RECORD as u64).filter(|header| header.starts_with(b"GCOL\x01"))?;
        let bytes = self.read(address, number(&header[8..]))?;
        let mut heap = Heap::default();
        let mut rest = bytes.get(RECORD..)?;
        while let Some((header, data)) = rest.split_at_checked(RECORD) {
            let index = number(&header[..2]);
            let size = usize::try_from(number(&header[8..])).ok()?;
            // Object 0 is the free space, whose size counts its header.
            if index == 0 {
                return (size == rest.len()).then_some(heap);
            }
            if heap.insert(index, data.get(..size)?.to_vec()).is_some() {
                return None;
            }
            rest = data.get(size.next_multiple_of(8)..)?;
        }
        Some(heap)
    }
}
