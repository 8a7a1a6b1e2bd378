//! Calling the library: without the interpreter's lock, and with its errors and results in Python's kinds.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use hololex::atomic::{Destination, check_output};
use hololex::query::{Answer, Missing};
use hololex::{Error, Result, Setting, interrupt};
use pyo3::exceptions::{PyKeyError, PyMemoryError, PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use serde::Serialize;

/// Any Python value.
pub type Object<'py> = Bound<'py, PyAny>;

/// Runs `job` while Python's other threads go on. Ctrl-C stops it.
pub fn work<T: Send>(py: Python, job: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    refuse_fork()?;
    let job = || raising(job);
    // Python gives signals to its main thread alone, so the others need no pool of their own.
    if !is_main_thread(py)? {
        return py.detach(job);
    }
    py.detach(|| interrupt::run(job, || Python::attach(|py| py.check_signals()))).map_err(exception)??
}

/// As [`work`], for a job that trains, which gets the flag to pause on. It also stops if `watch` fails, which is called often.
pub fn supervise<T: Send>(
    py: Python,
    job: impl FnOnce(Arc<AtomicBool>) -> Result<T> + Send,
    watch: impl Fn(Python) -> PyResult<()> + Sync,
) -> PyResult<T> {
    refuse_fork()?;
    let job = |pause| raising(|| job(pause));
    let watch = || Python::attach(|py| py.check_signals().and_then(|()| watch(py)));
    py.detach(|| interrupt::run_on_thread(job, watch)).map_err(exception)??
}

/// Runs `job`, with its errors as Python's.
fn raising<T>(job: impl FnOnce() -> Result<T>) -> PyResult<T> {
    match hololex::memory::or_too_little(|| Ok(job())) {
        Ok(result) => result.map_err(exception),
        Err(lack) => Err(PyMemoryError::new_err(lack.to_string())),
    }
}

fn is_main_thread(py: Python) -> PyResult<bool> {
    let threading = py.import("threading")?;
    Ok(threading.call_method0("current_thread")?.is(threading.call_method0("main_thread")?))
}

/// As [`work`], with the result as dicts, lists and numbers.
pub fn report<'py, T: Serialize + Send>(
    py: Python<'py>,
    job: impl FnOnce() -> Result<T> + Send,
) -> PyResult<Object<'py>> {
    to_python(py, &work(py, job)?)
}

/// As [`report`], for a batch of questions. Each gives its answer or `None`, the words that it lacks, and a message.
pub fn answer<'py, T: Serialize + Send>(
    py: Python<'py>,
    job: impl FnOnce() -> Result<Vec<Answer<T>>> + Send,
) -> PyResult<Object<'py>> {
    let spell = |answer: Answer<T>| match answer {
        Ok(found) => (Some(found), Vec::new(), String::new()),
        Err(missing) => (None, missing.iter().map(|lack| lack.word.clone()).collect(), describe(&missing)),
    };
    report(py, || Ok(job()?.into_iter().map(spell).collect::<Vec<_>>()))
}

pub fn to_python<'py>(py: Python<'py>, value: &impl Serialize) -> PyResult<Object<'py>> {
    Ok(pythonize::pythonize(py, value)?)
}

/// A fork has none of its parent's threads, so work that was handed to them would wait for ever.
fn refuse_fork() -> PyResult<()> {
    static OWNER: OnceLock<u32> = OnceLock::new();
    if *OWNER.get_or_init(std::process::id) != std::process::id() {
        let cause = "this process is a fork of one that has used hololex; start processes by \"spawn\", or use threads";
        return Err(PyRuntimeError::new_err(cause));
    }
    Ok(())
}

pub fn exception(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        // The number chooses the subclass, such as `FileNotFoundError`.
        Error::Io { source, .. } => match source.raw_os_error() {
            Some(number) => PyOSError::new_err((number, message)),
            None => std::io::Error::new(source.kind(), message).into(),
        },
        Error::Many(mut faults) if faults.len() == 1 => exception(faults.remove(0)),
        _ => PyValueError::new_err(message),
    }
}

pub fn key_error(missing: &[Missing]) -> PyErr {
    PyKeyError::new_err(describe(missing))
}

fn describe(missing: &[Missing]) -> String {
    missing.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")
}

/// `path` from the root. A run or a level goes back to its folder later, and a notebook may have changed its own by then.
pub fn absolute(path: PathBuf) -> PathBuf {
    std::path::absolute(&path).unwrap_or(path)
}

/// Where to write `path`, which may replace a file only with `overwrite`.
pub fn destination(path: PathBuf, overwrite: bool) -> Result<Destination> {
    let refusal = format!("the file exists; write to another, or use {}", Setting("overwrite"));
    check_output(&path, None::<&Path>, || overwrite, &refusal)
}
