//! The checkpoint of an unfinished step: which blocks are done, and one table of their sums for each source. If levels
//! learn in several steps, it also has what they had learned before this one.

use std::path::Path;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::{LevelNumber, h5, level};
use crate::algebra::{Buffer, Matrix};
use crate::error::{At, Error, Result};

const KIND: &str = "checkpoint";

/// What a checkpoint belongs to. Its sums are of use only to a level that agrees on all of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    /// The level being trained.
    pub level: LevelNumber,
    /// A digest of the run's settings, its corpus and the level below.
    pub run_digest: String,
    /// The version of the arithmetic, and a digest of what it made of a probe.
    pub arithmetic: String,
    /// How many steps the level, and those that learn with it, have finished.
    #[serde(default)]
    pub step: usize,
}

/// The seconds that the root spent on a level, in all the jobs that worked on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Times {
    /// Making environment vectors and their spectra, and turning the sums into memory vectors.
    pub vectors: f64,
    /// Learning its shard.
    pub compute: f64,
    /// Waiting for slower ranks.
    pub waiting: f64,
    /// Adding the ranks' sums.
    pub reduce: f64,
    /// Saving checkpoints.
    pub checkpoint: f64,
    /// Writing the level.
    pub write: f64,
}

#[derive(Serialize, Deserialize)]
struct Attributes {
    #[serde(flatten)]
    stamp: Stamp,
    #[serde(flatten)]
    times: Times,
    digest: String,
    /// The digests of the tables that were learned before, divided by spaces.
    #[serde(default)]
    learned_digests: String,
}

/// A digest of a checkpoint's arrays. HDF5's own checksum passes a chunk that a crash has left as zeros.
fn digest(done: &[u8], sums: &[&[i64]]) -> String {
    let pieces = sums.par_iter().flat_map(|cells| cells.par_chunks(1 << 17));
    let mut digests: Vec<u128> = pieces.map(|piece| xxh3_128(bytemuck::cast_slice(piece))).collect();
    digests.push(xxh3_128(done));
    format!("{:032x}", xxh3_128(bytemuck::cast_slice(&digests)))
}

/// An open checkpoint.
pub struct Checkpoint<'a> {
    /// What it belongs to.
    pub stamp: Stamp,
    /// The time that went into it.
    pub times: Times,
    digest: String,
    learned_digests: String,
    path: &'a Path,
    file: hdf5::File,
}

impl<'a> Checkpoint<'a> {
    /// Replaces the checkpoint at `path`. `done` has a 1 for each block that `sums` hold.
    pub(crate) fn write(
        path: &Path,
        stamp: &Stamp,
        times: Times,
        learned: &[&Matrix],
        done: &[u8],
        sums: &[&[i64]],
    ) -> Result<()> {
        let learned_digests = learned.iter().map(|table| level::digest(table)).collect::<Vec<_>>().join(" ");
        let attributes = Attributes { stamp: stamp.clone(), times, digest: digest(done, sums), learned_digests };
        h5::create(path, KIND, &attributes, |file| {
            for (index, table) in learned.iter().enumerate() {
                h5::write_array(file, &format!("learned/{index}"), &[table.len(), table.width()], table.values())?;
            }
            h5::write_array(file, "done", &[done.len()], done)?;
            for (index, cells) in sums.iter().enumerate() {
                h5::write_array(file, &format!("sums/{index}"), &[cells.len()], cells)?;
            }
            Ok(())
        })
    }

    /// Opens a checkpoint and reads its attributes.
    pub fn open(path: &'a Path) -> Result<Self> {
        let (file, Attributes { stamp, times, digest, learned_digests }) = h5::open(path, KIND)?;
        Ok(Self { stamp, times, digest, learned_digests, path, file })
    }

    /// For each block, 1 if it is done.
    pub fn done(&self) -> Result<Vec<u8>> {
        h5::dataset(&self.file, "done").and_then(|done| done.read_raw()).at(self.path)
    }

    /// Fills a table for each source with its sums, and checks them.
    pub(crate) fn read_sums(&self, tables: &mut [&mut [i64]]) -> Result<()> {
        for (source, cells) in tables.iter_mut().enumerate() {
            let sums = h5::array(&self.file, &format!("sums/{source}"), &[cells.len()]);
            sums.and_then(|sums| sums.read_into_raw(cells)).at(self.path)?;
        }
        if digest(&self.done()?, &Vec::from_iter(tables.iter().map(|cells| &**cells))) != self.digest {
            return Err(Error::file(self.path, "the file is damaged: its sums do not match their digest"));
        }
        Ok(())
    }

    /// The tables that were learned before the step, checked.
    pub(crate) fn read_learned(&self) -> Result<Vec<Matrix>> {
        let mut tables = Vec::new();
        for (index, digest) in self.learned_digests.split_whitespace().enumerate() {
            let stored = h5::dataset(&self.file, &format!("learned/{index}")).at(self.path)?;
            let damaged = || Error::file(self.path, "the file is damaged: its tables do not match their digests");
            let [rows, width @ (1..)] = stored.shape()[..] else { return Err(damaged()) };
            let mut table = Matrix::zeros(rows, width);
            stored.read_into_raw(table.values_mut()).at(self.path)?;
            if level::digest(&table) != digest {
                return Err(damaged());
            }
            tables.push(table);
        }
        Ok(tables)
    }

    /// Checks the sums against their checksums.
    pub fn verify(&self) -> Result<()> {
        self.read_learned()?;
        let mut tables = Vec::new();
        for name in self.file.group("sums").and_then(|sums| sums.member_names()).at(self.path)? {
            let sums = h5::dataset(&self.file, &format!("sums/{name}")).at(self.path)?;
            tables.push(Buffer::zeros(sums.size()));
        }
        self.read_sums(&mut Vec::from_iter(tables.iter_mut().map(|cells| &mut **cells)))
    }
}
