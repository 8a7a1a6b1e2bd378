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
    /// The lists, one after another, each in ascending order.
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

/// Reads blocks of feature lists, from any number of threads at once.
pub struct ListReader {
    path: PathBuf,
    file: std::fs::File,
    /// Where `starts`, `features` and `norms` are in the file.
    offsets: [u64; 3],
    digests: Vec<u64>,
    rows: usize,
    entries: u64,
    features: usize,
}

impl ListReader {
    /// Opens the lists of a space with this many `features`.
    pub(super) fn open(path: &Path, space: &File, features: usize) -> Result<Self> {
        let file = std::fs::File::open(path).at(path)?;
        let open = || -> hdf5::Result<Self> {
            let (rows, entries) = (space.dataset("lists/norms")?.size(), space.dataset("lists/features")?.size());
            let offset = |name: &str, len: usize| -> hdf5::Result<u64> {
                Ok(h5::array(space, name, &[len])?.offset().ok_or(format!("/{name} is no longer contiguous"))?)
            };
            let offsets =
                [offset("lists/starts", rows + 1)?, offset("lists/features", entries)?, offset("lists/norms", rows)?];
            let digests = h5::array(space, "lists/digests", &[rows.div_ceil(BLOCK_ROWS)])?.read_raw()?;
            Ok(Self { path: path.into(), file, offsets, digests, rows, entries: entries as u64, features })
        };
        open().at(path)
    }

    /// The number of utterances.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of blocks.
    pub fn blocks(&self) -> usize {
        self.digests.len()
    }

    /// Reads and checks one block, in place of what `lists` held.
    pub fn read_block(&self, block: usize, lists: &mut Lists) -> Result<()> {
        self.read_blocks(block..block + 1, lists)
    }

    /// The lists of all utterances.
    pub fn all(&self) -> Result<Lists> {
        let mut lists = Lists::default();
        self.read_blocks(0..self.blocks(), &mut lists).map(|()| lists)
    }

    /// The features of one utterance.
    pub fn row(&self, row: usize) -> Result<Vec<u32>> {
        let mut lists = Lists::default();
        self.read_block(row / BLOCK_ROWS, &mut lists)?;
        Ok(lists.row(row % BLOCK_ROWS).into())
    }

    fn read_blocks(&self, blocks: Range<usize>, lists: &mut Lists) -> Result<()> {
        let damaged = || Error::file(&self.path, "the file is damaged: /lists does not match its digests");
        let first = blocks.start * BLOCK_ROWS;
        let rows = self.rows.min(blocks.end * BLOCK_ROWS) - first;
        self.fill(self.offsets[0], first as u64, rows + 1, &mut lists.starts)?;
        let (start, end) = (lists.starts[0], lists.starts[rows]);
        if !lists.starts.is_sorted() || end > self.entries {
            return Err(damaged());
        }
        self.fill(self.offsets[1], start, (end - start) as usize, &mut lists.features)?;
        self.fill(self.offsets[2], first as u64, rows, &mut lists.norms)?;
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
