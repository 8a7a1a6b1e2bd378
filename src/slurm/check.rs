//! What the check job does: each thing that training needs of a cluster, once and small.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use crate::cluster::{Cluster, Placement, host};
use crate::error::{At, Error, Result};

/// The last line of a check that found no fault.
pub(super) const PASSED: &str = "the check passed";

/// The values in the table that is summed and written: 64 MiB.
const VALUES: usize = 8 << 20;

/// Has the ranks add up a table, write it to `folder`, read it and lock it. Returns a line for each finding, with what
/// to change. `write_speed` is what the site file promises, in MB a second.
pub fn check_ranks(cluster: &Cluster, folder: &Path, write_speed: u64) -> Result<Vec<String>> {
    let placement = Placement::find(cluster, rayon::current_num_threads());
    let mut lines = vec![format!("ranks started: {}", cluster.size())];
    for (rank, place) in placement.0.iter().enumerate() {
        lines.push(format!("  rank {rank} on {}: threads {}, CPUs {}", place.node, place.threads, place.cpu_list()));
    }
    lines.extend(placement.advice().map(|advice| format!("warning: {advice}")));

    let mut table = vec![1; VALUES];
    let megabytes = size_of_val(&table[..]) as f64 / 1e6;
    let start = Instant::now();
    cluster.sum(&mut table);
    lines.push(format!("reduce: {:.0} MB a second", megabytes / start.elapsed().as_secs_f64()));
    let is_right = table.iter().all(|&sum| sum == cluster.size() as i64);
    let fault = Error::invalid("MPI added wrongly; build with another library");
    cluster.agree(if is_right { Ok(()) } else { Err(fault) })?;

    // The root holds the file, and its lock, until this function returns.
    let mut held = None;
    let start = Instant::now();
    let (path, can_lock) = cluster.on_root(|| {
        let file = held.insert(tempfile::Builder::new().prefix(".check.").tempfile_in(folder).at(folder)?);
        file.write_all(bytemuck::cast_slice(&table)).and_then(|()| file.as_file().sync_all()).at(folder)?;
        Ok((file.path().as_os_str().to_owned(), file.as_file().try_lock().is_ok()))
    })?;
    let speed = megabytes / start.elapsed().as_secs_f64();
    lines.push(format!("write: {speed:.0} MB a second"));
    if speed < write_speed as f64 {
        let safe = speed.max(1.0);
        lines.push(format!("warning: lower WRITE_SPEED to {safe:.0}, or a checkpoint may miss the time limit"));
    }

    let path = PathBuf::from(path);
    let file = cluster.agree(open_shared(&path, bytemuck::cast_slice(&table)))?;
    let is_kept_out = matches!(file.try_lock(), Err(TryLockError::WouldBlock));
    let all_kept_out = cluster.gather(&is_kept_out).into_iter().all(|kept_out| kept_out);
    lines.push(if can_lock && all_kept_out {
        "lock: holds on every node".into()
    } else {
        "warning: locks do not hold on every node in this folder, so do not submit a run while it is training".into()
    });
    lines.push(PASSED.into());
    Ok(lines)
}

/// Opens a file in which another node has written `expected`.
fn open_shared(path: &Path, expected: &[u8]) -> Result<File> {
    if !fs::read(path).is_ok_and(|found| found == expected) {
        let cause = format!("{} cannot read what rank 0 wrote; choose a folder that all nodes share", host());
        return Err(Error::file(path, cause));
    }
    File::options().read(true).write(true).open(path).at(path)
}
