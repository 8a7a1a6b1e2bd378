//! Arrays read and written a chunk at a time, past HDF5's filter pipeline.
//!
//! HDF5 checksums a chunk two bytes at a time, under a global lock, between two copies. Here it only moves the
//! stored bytes. The same Fletcher-32 sum is made outside the lock, with vector instructions.

use std::marker::PhantomData;

use bytemuck::Pod;
use hdf5::filters::Filter;
use hdf5::sync::sync;
use hdf5::{Dataset, H5Type, h5check};
use hdf5_sys::h5::{herr_t, hsize_t};
use hdf5_sys::h5d::{H5Dread_chunk1, H5Dwrite_chunk};
use hdf5_sys::h5i::hid_t;
use hdf5_sys::h5p::H5P_DEFAULT;

use crate::algebra::simd::vectorized;

// In HDF5 since 1.10.2, but not in the bindings. Their `H5Dget_chunk_info` walks through all chunks for each.
unsafe extern "C" {
    fn H5Dget_chunk_storage_size(dataset: hid_t, offset: *const hsize_t, bytes: *mut hsize_t) -> herr_t;
}

/// The bytes of the checksum that ends a stored chunk.
const SUM: usize = 4;

/// HDF5's Fletcher-32: over big-endian 16-bit words, their sum and the sum of its running values, modulo 65,535.
fn fletcher32(bytes: &[u8]) -> [u8; SUM] {
    const LANES: usize = 64;
    // After this many steps a lane's second sum still fits 32 bits.
    const STEPS: usize = 256;
    // Positive sums stay positive: HDF5 writes 0 only for a chunk of zeros.
    let reduce = |sum: u64| if sum == 0 { 0 } else { (sum - 1) % 65_535 + 1 };
    let mut first = 0;
    let mut second = 0;
    let (steps, rest) = bytes.as_chunks::<{ 2 * LANES }>();
    for steps in steps.chunks(STEPS) {
        let (firsts, seconds) = vectorized(
            #[inline(always)]
            || {
                let mut firsts = [0u32; LANES];
                let mut seconds = [0u32; LANES];
                for step in steps {
                    for (lane, word) in step.as_chunks().0.iter().enumerate() {
                        firsts[lane] += u32::from(u16::from_le_bytes(*word));
                        seconds[lane] += firsts[lane];
                    }
                }
                (firsts, seconds)
            },
        );
        second += first * (steps.len() * LANES) as u64;
        for lane in 0..LANES {
            first += u64::from(firsts[lane]);
            second += LANES as u64 * u64::from(seconds[lane]) - lane as u64 * u64::from(firsts[lane]);
        }
        first = reduce(first);
        second = reduce(second);
    }
    for word in rest.chunks(2) {
        first += u64::from(u16::from_le_bytes([word[0], word.get(1).copied().unwrap_or(0)]));
        second += first;
    }
    // Modulo 65,535, swapping the bytes of every word multiplies both sums by 256.
    ((reduce(second * 256) << 16 | reduce(first * 256)) as u32).to_le_bytes()
}

/// Fills a new checksummed `dataset`, whose chunks are `chunk_rows` whole rows of `row_bytes` each.
pub fn write(dataset: &Dataset, chunk_rows: usize, row_bytes: usize, bytes: &[u8]) -> hdf5::Result<()> {
    let mut offset = vec![0; dataset.ndim()];
    let mut stored = Vec::new();
    for chunk in bytes.chunks(chunk_rows * row_bytes) {
        stored.clear();
        stored.extend_from_slice(chunk);
        stored.resize(chunk_rows * row_bytes, 0);
        stored.extend(fletcher32(&stored));
        // SAFETY: `offset` has an entry for each dimension, and `stored` is as long as stated.
        sync(|| unsafe {
            h5check(H5Dwrite_chunk(dataset.id(), H5P_DEFAULT, 0, offset.as_ptr(), stored.len(), stored.as_ptr().cast()))
        })?;
        offset[0] += chunk_rows as u64;
    }
    Ok(())
}

/// A two-dimensional array whose rows many threads may read at once.
pub struct RowReader<T> {
    dataset: Dataset,
    width: usize,
    /// The rows of a chunk, unless another tool has repacked the array, in which case HDF5 reads it.
    chunk_rows: Option<usize>,
    item: PhantomData<T>,
}

impl<T: H5Type + Pod> RowReader<T> {
    /// Opens `dataset`, whose rows have `width` values.
    pub fn new(dataset: Dataset, width: usize) -> hdf5::Result<Self> {
        let plain = dataset.filters() == [Filter::Fletcher32] && dataset.dtype()?.is::<T>();
        let chunk_rows = dataset.chunk().filter(|chunk| plain && chunk[1..] == [width]).map(|chunk| chunk[0]);
        Ok(Self { dataset, width, chunk_rows, item: PhantomData })
    }

    /// Fills `out` with whole rows, from row `first` on, checking each chunk that they lie in.
    pub fn read(&self, first: usize, mut out: &mut [T]) -> hdf5::Result<()> {
        let Some(chunk_rows) = self.chunk_rows else {
            let rows = self.dataset.read_slice_2d::<T, _>((first..first + out.len() / self.width, ..))?;
            out.copy_from_slice(&rows.into_raw_vec_and_offset().0);
            return Ok(());
        };
        let mut start = first - first % chunk_rows;
        let mut skip = first % chunk_rows * self.width;
        while !out.is_empty() {
            let (part, rest) = out.split_at_mut(out.len().min(chunk_rows * self.width - skip));
            let chunk = self.chunk(start, chunk_rows * self.width * size_of::<T>())?;
            let part: &mut [u8] = bytemuck::cast_slice_mut(part);
            part.copy_from_slice(&chunk[skip * size_of::<T>()..][..part.len()]);
            out = rest;
            start += chunk_rows;
            skip = 0;
        }
        Ok(())
    }

    /// The `len` checked bytes of the chunk that starts at `row`.
    fn chunk(&self, row: usize, len: usize) -> hdf5::Result<Vec<u8>> {
        let id = self.dataset.id();
        let offset = [row as u64, 0];
        let mut stored = Vec::<u8>::with_capacity(len + SUM);
        let mut size = 0;
        let mut skipped_filters = 0;
        // SAFETY: the array has two dimensions, and the chunk is read only if it exactly fills the reserved bytes.
        sync(|| unsafe {
            h5check(H5Dget_chunk_storage_size(id, offset.as_ptr(), &mut size))?;
            if size == (len + SUM) as u64 {
                let buffer = stored.as_mut_ptr().cast();
                h5check(H5Dread_chunk1(id, H5P_DEFAULT, offset.as_ptr(), &mut skipped_filters, buffer))?;
                stored.set_len(len + SUM);
            }
            Ok::<_, hdf5::Error>(())
        })?;
        match stored.split_last_chunk() {
            Some((values, sum)) if fletcher32(values) == *sum => Ok(stored),
            _ => Err(format!("{} does not match its checksum, from row {row} on", self.dataset.name()).into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::algebra::random::{below, stream};
    use crate::archive::h5;

    #[test]
    fn hdf5_accepts_our_checksums() {
        let folder = tempfile::tempdir().unwrap();
        let file = hdf5::File::create(folder.path().join("sums.h5")).unwrap();
        let mut random = stream(0, "test", "chunks");
        for len in [1, 2, 3, 127, 128, 131, 32_768, 32_771, 262_144, 600_001] {
            // Sums of 0 and of multiples of 65,535 have different forms.
            let noise = (0..len).map(|_| below(&mut random, 256) as u8).collect();
            for (kind, bytes) in [vec![0u8; len], vec![255; len], noise].iter().enumerate() {
                let name = format!("{len}-{kind}");
                h5::write_array(&file, &name, &[len], bytes).unwrap();
                assert_eq!(&file.dataset(&name).unwrap().read_raw::<u8>().unwrap(), bytes, "{name}");
            }
        }
    }
}
