//! All the evaluations at once, and the report of what they saved.

use std::path::PathBuf;

use hololex::Result;
use hololex::eval::Batch;
use hololex::eval::suite::{Outcome, Suite};
use hololex::report::{Report, WordList};
use pyo3::prelude::*;

use crate::evaluation::VALUES;
use crate::keywords::Keywords;
use crate::training::Run;
use crate::work::{Object, exception, report, supervise, to_python, work};

/// The results, and the messages about the tasks that were skipped and that failed.
#[pyfunction]
pub fn evaluate_all<'py>(py: Python<'py>, runs: Vec<Py<Run>>, keywords: Keywords) -> PyResult<Object<'py>> {
    let names: Vec<String> = keywords.take("only")?.unwrap_or_default();
    let only = names.iter().map(|name| name.parse()).collect::<Result<_>>().map_err(exception)?;
    let suite = Suite { gold: keywords.take("gold")?, corpus: keywords.take("corpus")?, only };
    report(py, || {
        let mut with_snapshots = Vec::new();
        for run in &runs {
            with_snapshots.extend(run.get().0.clone().with_snapshots()?);
        }
        let Outcome { results, skipped, failed } = suite.run(&Batch::new(with_snapshots), drop)?;
        Ok((results, skipped, failed))
    })
}

/// Words to map: a file, or each word with its group.
#[derive(FromPyObject)]
pub enum Words {
    File(PathBuf),
    Grouped(Vec<(String, Option<String>)>),
}

/// The scores, the findings, and the results that were left out.
#[pyfunction]
pub fn write_report<'py>(
    py: Python<'py>,
    runs: Vec<Py<Run>>,
    page: PathBuf,
    words: Option<Words>,
    keywords: Keywords,
) -> PyResult<Object<'py>> {
    let figures: Option<PathBuf> = keywords.take("figures")?;
    let words = match words {
        None => None,
        Some(Words::Grouped(words)) => Some(WordList::new(VALUES, words).map_err(exception)?),
        Some(Words::File(path)) => {
            let columns: Vec<String> = keywords.take("columns")?.unwrap_or_default();
            Some(work(py, || WordList::read(&path, &columns))?)
        }
    };
    keywords.finish()?;
    let runs: Vec<_> = runs.iter().map(|run| run.get().0.clone()).collect();
    // A report trains the paper's small example.
    let job = |_| {
        let made = Report::new(&runs, words.as_ref())?;
        made.write(&page, figures.as_deref())?;
        Ok((made.scores, made.findings, made.left_out))
    };
    to_python(py, &supervise(py, job, |_| Ok(()))?)
}
