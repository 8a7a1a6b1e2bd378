//! `hololex eval`: each measure beside a literal version, and the statistics beside SciPy.

mod stats;
