//! A build against MPICH and HDF5 1.10.5, and the oldest h5py. `tests/other-libraries.sh` makes them and runs these.

use std::fs::File;
use std::path::PathBuf;

use super::pipeline::check_requeued_pipeline;
use crate::support::{Scratch, assert_mentions, project, succeed};
use crate::survival::rig::{equal_levels, text};

fn installed(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("HOLOLEX_OTHER_LIBRARIES").expect("run tests/other-libraries.sh")).join(path)
}

/// Lines of a site file for that build. MPICH passes over loopback unless told.
fn site(more: &str) -> String {
    let folder = installed("libraries/bin");
    let modules =
        format!("export PATH='{}':$PATH UCX_TLS=tcp,self UCX_NET_DEVICES=lo HYDRA_IFACE=lo", folder.display());
    format!("HOLOLEX=hololex {more}\nload_modules() {{ {modules}; }}")
}

#[test]
#[ignore = "tests/other-libraries.sh runs it"]
fn a_requeued_pipeline_under_mpich_and_srun_equals_a_single_process() {
    check_requeued_pipeline(&site(""), "srun --mpi=pmi2");
}

#[test]
#[ignore = "tests/other-libraries.sh runs it"]
fn a_requeued_pipeline_under_mpich_and_mpirun_equals_a_single_process() {
    check_requeued_pipeline(&site("LAUNCHER=mpirun"), "'mpirun -n $SLURM_NTASKS'");
}

#[test]
#[ignore = "tests/other-libraries.sh runs it"]
fn the_oldest_hdf5_writes_the_same_levels_and_takes_no_locks() {
    let scratch = Scratch::new();
    let old = |line: &str| succeed(scratch.program(installed("libraries/bin/hololex")).args(line.split(' ')));
    let linked = succeed(scratch.program("ldd").arg(installed("libraries/bin/hololex")));
    assert_mentions(&linked, &[installed("libraries/lib/libhdf5.so.103").to_str().unwrap()]);
    scratch.write("a.txt", text(100));
    scratch.run("train a.txt -o new --dim 256 --levels 1");
    old("train a.txt -o old --dim 256 --levels 1");
    assert_eq!(equal_levels(&scratch.path("old"), &scratch.path("new")), 2);

    let level = File::open(scratch.path("new/level-1.h5")).unwrap();
    level.lock().unwrap();
    assert_eq!(old("similar new/level-1.h5 w1"), scratch.run("similar new/level-1.h5 w1"));
}

#[test]
#[ignore = "tests/other-libraries.sh runs it"]
fn the_oldest_h5py_reads_a_level() {
    let scratch = Scratch::new();
    scratch.write("a.txt", text(100));
    scratch.run("train a.txt -o run --dim 256 --levels 1");
    let mut python = scratch.program(installed("python/bin/python"));
    let vector = succeed(python.arg(project("scripts/read_level.py")).args(["run/level-1.h5", "w1"]));
    assert_eq!(vector.split_whitespace().filter(|value| value.parse::<f32>().is_ok()).count(), 256);
}
