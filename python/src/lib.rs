//! The native module of the Python package. It turns Python's values into the library's and back, and decides nothing.
//!
//! Users see only the classes of `python/hololex/`, which have the names and the documentation.

mod arrays;
mod evaluation;
mod keywords;
mod level;
mod space;
mod study;
mod text;
mod training;
mod work;

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

use pyo3::prelude::*;

/// Runs the program, and returns its exit status.
#[pyfunction]
fn program(arguments: Vec<OsString>) -> PyResult<u8> {
    let code = hololex::cli::run(arguments);
    std::io::stdout().flush()?;
    // An `ExitCode` does not tell its number.
    Ok((0..=u8::MAX).find(|&number| ExitCode::from(number) == code).unwrap_or(1))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        evaluation::evaluate,
        level::{Level, combine},
        program,
        space::Space,
        study::{evaluate_all, write_report},
        text::{prepare, words},
        training::{Run, train},
    };
}
