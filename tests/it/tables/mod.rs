//! Tables as people save them: the reader itself, and the commands that take them.

mod lists;
mod questions;
mod reader;
mod vectors;

use crate::support::{Scratch, project};

/// A scratch folder that holds the files of `cases/`.
pub fn with_cases() -> Scratch {
    let scratch = Scratch::new();
    for entry in std::fs::read_dir(project("tests/it/tables/cases")).unwrap().map(Result::unwrap) {
        scratch.write(entry.file_name().to_str().unwrap(), std::fs::read(entry.path()).unwrap());
    }
    scratch
}
