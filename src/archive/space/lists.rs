//! Which features each utterance holds: a sparse matrix by rows, with the length of each utterance's vector.
//!
//! A search reads all of it, and HDF5 would do that on one thread. So these three arrays are contiguous, threads
//! read blocks of rows straight from the file, and each block has a digest in place of HDF5's checksums.

use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use bytemuck::Pod;
use hdf5::{File, H5Type};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::archive::h5;
use crate::error::{At, Error, Result};

/// The utterances in a block. A block of sentences stays in the cache while it is checked and scored.
pub const BLOCK_ROWS: usize = 1024;

/// The feature lists of neighbouring utterances.
#[derive(Clone, Debug, Default)]
pub struct Lists {
    /// Where each list starts, and the last one ends, among the features of the whole space.
    pub starts: Vec<u64>,
    /// The lists, one after another, each in ascending order. A word that counts several times is there as often.
    pub features: Vec<u32>,
    /// The length of each utterance's vector.
    pub norms: Vec<f32>,
}

impl Lists {
    /// Where the lists of `rows` are in `features`.
    #[inline]
    pub fn span(&self, rows: Range<usize>) -> Range<usize> {
        (self.starts[rows.start] - self.starts[0]) as usize..(self.starts[rows.end] - self.starts[0]) as usize
    }

    /// The features of one utterance, counted from the first of these.
    #[inline]
    pub fn row(&self, row: usize) -> &[u32] {
        &self.features[self.span(row..row + 1)]
    }

    /// A copy of one block of these lists, which must be those of the whole space.
    pub(super) fn block(&self, block: usize) -> Self {
        let rows = rows_of(block, self.norms.len());
        Self {
            starts: self.starts[rows.start..=rows.end].into(),
            features: self.features[self.span(rows.clone())].into(),
            norms: self.norms[rows].into(),
        }
    }

    fn digest(&self, rows: Range<usize>) -> u64 {
        let parts: [&[u8]; 3] = [
            bytemuck::cast_slice(&self.starts[rows.start..=rows.end]),
            bytemuck::cast_slice(&self.features[self.span(rows.clone())]),
            bytemuck::cast_slice(&self.norms[rows]),
        ];
        parts.iter().fold(0, |seed, part| xxh3_64_with_seed(part, seed))
    }

    pub(super) fn write(&self, file: &File) -> hdf5::Result<()> {
        fn contiguous<T: H5Type>(file: &File, name: &str, values: &[T]) -> hdf5::Result<()> {
            file.new_dataset::<T>().obj_track_times(false).shape(values.len()).create(name)?.write_raw(values)
        }
        let rows = self.norms.len();
        let blocks = (0..rows.div_ceil(BLOCK_ROWS)).into_par_iter();
        let digests: Vec<u64> = blocks.map(|block| self.digest(rows_of(block, rows))).collect();
        h5::write_array(file, "lists/digests", &[digests.len()], &digests)?;
        contiguous(file, "lists/starts", &self.starts)?;
        contiguous(file, "lists/features", &self.features)?;
        contiguous(file, "lists/norms", &self.norms)
    }
}

fn rows_of(block: usize, rows: usize) -> Range<usize> {
    block * BLOCK_ROWS..rows.min((block + 1) * BLOCK_ROWS)
}

/// Where in the file an array of `len` values starts. They must lie there just as they do in memory.
fn offset_of<T: H5Type>(space: &File, name: &str, len: usize) -> hdf5::Result<u64> {
    let array = h5::array(space, name, &[len])?;
    let Some(offset) = array.offset() else {
        return Err(h5::repacked(&format!("another program has compressed or chunked /{name}")));
    };
    if !array.dtype()?.is::<T>() || offset.saturating_add((len * size_of::<T>()) as u64) > space.size() {
        return Err(format!("/{name} has the wrong type, or lies outside the file").into());
    }
    Ok(offset)
}

/// Reads blocks of feature lists, from any number of threads at once.
pub struct ListReader {
    path: PathBuf,
    file: std::fs::File,
    starts_offset: u64,
    features_offset: u64,
    norms_offset: u64,
    digests: Vec<u64>,
    rows: usize,
    /// The length of all lists together.
    entries: u64,
    /// The number of features in the space.
    features: usize,
}

impl ListReader {
    /// Opens the lists of a space with this many `features`.
    pub(super) fn open(path: &Path, space: &File, features: usize) -> Result<Self> {
        let file = std::fs::File::open(path).at(path)?;
        let open = || -> hdf5::Result<Self> {
            let rows = h5::dataset(space, "lists/norms")?.size();
            let entries = h5::dataset(space, "lists/features")?.size();
            if rows == 0 || entries == 0 {
                return Err("/lists is empty".into());
            }
            Ok(Self {
                path: path.into(),
                file,
                starts_offset: offset_of::<u64>(space, "lists/starts", rows + 1)?,
                features_offset: offset_of::<u32>(space, "lists/features", entries)?,
                norms_offset: offset_of::<f32>(space, "lists/norms", rows)?,
                digests: h5::array(space, "lists/digests", &[rows.div_ceil(BLOCK_ROWS)])?.read_raw()?,
                rows,
                entries: entries as u64,
                features,
            })
        };
        open().at(path)
    }

    /// The number of utterances.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The lists of all utterances.
    pub(super) fn all(&self) -> Result<Lists> {
        let mut lists = Lists::default();
        self.read(0..self.digests.len(), &mut lists)?;
        Ok(lists)
    }

    /// Reads and checks some blocks, in place of what `lists` held.
    pub(super) fn read(&self, blocks: Range<usize>, lists: &mut Lists) -> Result<()> {
        let damaged = || Error::file(&self.path, "the file is damaged: /lists does not match its digests");
        let first = blocks.start * BLOCK_ROWS;
        let rows = self.rows.min(blocks.end * BLOCK_ROWS) - first;
        self.fill(self.starts_offset, first as u64, rows + 1, &mut lists.starts)?;
        let start = lists.starts[0];
        let end = lists.starts[rows];
        if !lists.starts.is_sorted() || end > self.entries {
            return Err(damaged());
        }
        self.fill(self.features_offset, start, (end - start) as usize, &mut lists.features)?;
        self.fill(self.norms_offset, first as u64, rows, &mut lists.norms)?;
        let digests = (0..blocks.len()).map(|block| lists.digest(rows_of(block, rows)));
        let highest = crate::algebra::simd::vectorized(
            #[inline(always)]
            || lists.features.iter().fold(0, |highest, &feature| feature.max(highest)),
        );
        let sound = digests.eq(self.digests[blocks].iter().copied()) && (highest as usize) < self.features;
        if sound { Ok(()) } else { Err(damaged()) }
    }

    fn fill<T: Pod>(&self, offset: u64, first: u64, len: usize, values: &mut Vec<T>) -> Result<()> {
        values.resize(len, T::zeroed());
        self.file.read_exact_at(bytemuck::cast_slice_mut(values), offset + first * size_of::<T>() as u64).at(&self.path)
    }
}
