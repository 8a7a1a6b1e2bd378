//! Vectors in and out of other tools.

mod clients;
mod faults;
mod round_trip;

use hololex::archive::Level;

use crate::support::Scratch;

/// The words and values of a level.
pub fn contents(scratch: &Scratch, name: &str) -> (Vec<String>, Vec<f32>) {
    let level = Level::open(scratch.path(name)).unwrap();
    (level.header.vocabulary.words().into(), level.memory().unwrap().values().into())
}

/// The words and values that `import` makes of `file`.
pub fn imported(scratch: &Scratch, file: &str) -> (Vec<String>, Vec<f32>) {
    scratch.run(&format!("import {file} -o imported.h5 --overwrite"));
    contents(scratch, "imported.h5")
}
