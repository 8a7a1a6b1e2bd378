//! Runs, and their training.

use std::cell::Cell;
use std::path::PathBuf;
use std::sync::{Mutex, mpsc};
use std::time::Duration;

use hololex::engine::Choice;
use hololex::model::{Options, StopWords};
use hololex::train::{Control, Event, Input, Request};
use pyo3::prelude::*;

use crate::keywords::{Keywords, invalid};
use crate::level::Level;
use crate::text::{Source, build, prepare_options};
use crate::work::{absolute, exception, supervise, work};

#[pyclass(frozen)]
pub struct Run(pub hololex::run::Run);

#[pymethods]
impl Run {
    #[staticmethod]
    fn open(py: Python, folder: PathBuf) -> PyResult<Self> {
        let folder = absolute(folder);
        let run = work(py, || hololex::run::Run::open(&folder))?;
        if run.levels().is_empty() {
            return Err(invalid(format!("{}: this folder holds no levels", folder.display())));
        }
        Ok(Self(run))
    }

    #[staticmethod]
    fn of(level: &Level) -> PyResult<Self> {
        hololex::run::Run::new(vec![level.inner().clone()]).map(Self).map_err(exception)
    }

    fn numbers(&self) -> Vec<u32> {
        self.0.levels().iter().map(|level| level.header.settings.level.0).collect()
    }

    fn level(&self, py: Python, number: u32) -> PyResult<Level> {
        work(py, || Level::new(self.0.level(number)?))
    }
}

#[derive(FromPyObject)]
enum Window {
    Words(usize),
    Named(String),
}

fn model_options(keywords: &Keywords) -> PyResult<Options> {
    let mut model = Options {
        kind: keywords.variant("model")?,
        information: keywords.variant("information")?,
        min_n: keywords.take("min_n")?,
        max_n: keywords.take("max_n")?,
        nonzeros: keywords.take("nonzeros")?,
        frequency_weight: keywords.take("frequency_weight")?,
        distance_weight: keywords.take("distance_weight")?,
        spelling: keywords.take("spelling")?,
        ..Options::default()
    };
    model.window = match keywords.take("window")? {
        None => None,
        Some(Window::Words(words)) => Some(words),
        Some(Window::Named(name)) if name == "sentence" => Some(Options::SENTENCE),
        Some(Window::Named(name)) => {
            return Err(invalid(format!("`window` is a number or \"sentence\", not {name:?}")));
        }
    };
    model.stop_words = match (keywords.take("stop_words")?, keywords.take("stop_top")?) {
        (Some(_), Some(_)) => return Err(invalid("give `stop_words` or `stop_top`, not both")),
        (listed, top) => listed.map(StopWords::Listed).or(top.map(StopWords::MostFrequent)),
    };
    keywords.set("boundaries", &mut model.boundaries)?;
    keywords.set("open", &mut model.open)?;
    Ok(model)
}

fn request(keywords: &Keywords) -> PyResult<Request> {
    let engines = [("auto", Choice::Auto), ("fftw", Choice::Fftw), ("lanes", Choice::Lanes)];
    Ok(Request {
        model: model_options(keywords)?,
        levels: keywords.take("levels")?,
        dim: keywords.take("dim")?,
        seed: keywords.take("seed")?,
        from: keywords.take::<Py<Level>>("from_")?.map(|level| level.get().inner().clone()),
        continued: keywords.take::<Py<Run>>("continue_")?.map(|run| run.get().0.clone()),
        forget: keywords.take("forget")?.unwrap_or(false),
        online: keywords.take("online")?.unwrap_or(false),
        snapshots: keywords.take("snapshots")?.unwrap_or_default(),
        engine: keywords.choice("engine", &engines)?.unwrap_or_default(),
    })
}

/// What training has to tell. It goes to the caller's thread, which is the only one that R or a notebook expects calls on.
enum News {
    Progress { first_level: u32, last_level: u32, done: u64, total: u64 },
    Note(String),
}

/// Trains, and calls `progress(first_level, last_level, done, total)` and `note(text)` on the way.
#[pyfunction]
pub fn train(py: Python, source: Source, keywords: Keywords, progress: Py<PyAny>, note: Py<PyAny>) -> PyResult<Run> {
    let request = request(&keywords)?;
    let folder = keywords.take("output")?.map(absolute);
    let overwrite = keywords.take("overwrite")?.unwrap_or(false);
    let seconds = keywords.take("checkpoint_every")?.map(Duration::try_from_secs_f64).transpose().map_err(invalid)?;
    let left = keywords.len();
    let is_tokenized = matches!(source, Source::Values(_)) && request.continued.is_none();
    let options = prepare_options(&source, &keywords, is_tokenized)?;
    let has_options = keywords.len() < left;
    keywords.finish()?;
    request.check().map_err(exception)?;
    let input = match source {
        Source::Paths(paths) => Input::Files { paths, options: has_options.then(|| Box::new(options)) },
        Source::Values(sentences) => build(sentences, &request.prepare_options(options).map_err(exception)?)?.0.into(),
    };

    let (sender, news) = mpsc::channel();
    let job = |pause| {
        let stage = Cell::new((0, 0, 0));
        let progress = |done| {
            let (first_level, last_level, total) = stage.get();
            News::Progress { first_level, last_level, done, total }
        };
        let listener = |event: Event| {
            let news = match event {
                Event::Started { levels, done, total } => {
                    stage.set((levels.start().0, levels.end().0, total));
                    progress(done)
                }
                Event::Progress(done) => progress(done),
                Event::Note(text) => News::Note(text),
                _ => return,
            };
            sender.send(news).expect("the receiver outlives the job");
        };
        let mut control = Control { folder, overwrite, pause, listener: &listener, ..Control::default() };
        control.checkpoint_every = seconds.unwrap_or(control.checkpoint_every);
        hololex::train::train(input, &request, &control)
    };
    let news = Mutex::new(news);
    let pass_on = |py: Python| {
        for news in news.lock().expect("only the caller's thread takes it").try_iter() {
            match news {
                News::Progress { first_level, last_level, done, total } => {
                    progress.call1(py, (first_level, last_level, done, total))?
                }
                News::Note(text) => note.call1(py, (text,))?,
            };
        }
        Ok(())
    };
    let run = supervise(py, job, pass_on)?;
    pass_on(py)?;
    Ok(Run(run))
}
