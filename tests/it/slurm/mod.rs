//! The batch scripts, on paper and on a real SLURM.

#[cfg(feature = "mpi")]
mod cluster;
#[cfg(feature = "mpi")]
mod other_libraries;
#[cfg(feature = "mpi")]
mod pipeline;
#[cfg(feature = "mpi")]
mod sites;
mod submit;

use crate::support::{HOLOLEX, Scratch};

/// A name that a careless script, or SLURM itself, would take apart.
const AWKWARD: &str = r#"it's "a" $(run) 100%j, \ *"#;

/// Writes `site.sh`, for two nodes with a thread each, and the two gold files that its evaluations will find.
fn write_site(scratch: &Scratch, more: &str) {
    let site = format!("HOLOLEX='{HOLOLEX}' GOLD=gold NODES=2 THREADS=1\n{more}");
    scratch.write("site.sh", site);
    scratch
        .write("gold/brill-tags.tsv", String::from_iter((0..100).map(|n| format!("w{n}\t{}\n", ["NN", "VB"][n % 2]))));
    scratch.write("gold/kelly-ordering-sentences.txt", "w1 w2 w3 w4 w5 w6 w7\nw9 w8 w7 w3 w2 w1 w0\n");
}
