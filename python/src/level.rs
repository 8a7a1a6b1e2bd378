//! A level in memory: its tables, its questions and its algebra.

use std::path::PathBuf;

use hololex::algebra::Matrix;
use hololex::archive::foreign::{self, ExportOptions, Format, ImportOptions};
use hololex::archive::{self, Header};
use hololex::encoding::{self, Grams, Sequence};
use hololex::engine::Convolver;
use hololex::query::{Cloze, Contrast, ContrastOptions, Lexicon, Side, Sides, Stimuli, Unknown};
use hololex::{Error, Result};
use pyo3::prelude::*;

use crate::arrays::{Vectors, array, filled, view};
use crate::keywords::{Keywords, invalid};
use crate::work::{Object, absolute, answer, destination, exception, key_error, report, to_python, work};

#[pyclass(frozen)]
pub struct Level {
    lexicon: Lexicon,
}

/// A sequence as a user gives it.
#[derive(FromPyObject)]
enum Given {
    Text(String),
    Places(Vec<Option<String>>),
}

impl Level {
    pub fn new(level: &archive::Level) -> Result<Self> {
        Ok(Self { lexicon: Lexicon::new(level.load()?) })
    }

    pub fn inner(&self) -> &archive::Level {
        self.lexicon.level()
    }

    fn header(&self) -> &Header {
        &self.inner().header
    }

    /// The lexicon that the last of the `keywords` describe.
    fn asking(&self, keywords: &Keywords) -> PyResult<Lexicon> {
        let mut lexicon = self.lexicon.clone().with_unseen(keywords.take("unseen")?.unwrap_or(false));
        if let Some(table) = keywords.take::<String>("table")? {
            lexicon = lexicon.with_table(&table);
        }
        if let Some(min_count) = keywords.take("min_count")? {
            lexicon = lexicon.with_min_count(min_count).map_err(exception)?;
        }
        keywords.finish()?;
        Ok(lexicon)
    }
}

pub fn top(keywords: &Keywords) -> PyResult<usize> {
    keywords.take("n")?.filter(|&top| top > 0).ok_or_else(|| invalid("`n` must be at least 1"))
}

fn unknown(keywords: &Keywords) -> PyResult<Unknown> {
    Ok(if keywords.take("allow_unknown")? == Some(true) { Unknown::AsUnk } else { Unknown::Missing })
}

fn import_options(keywords: &Keywords) -> PyResult<ImportOptions> {
    let mut options =
        ImportOptions { corpus: keywords.take("corpus")?, seed: keywords.take("seed")?, ..ImportOptions::default() };
    keywords.set("keep_first", &mut options.keep_first)?;
    keywords.set("fold_case", &mut options.fold_case)?;
    Ok(options)
}

#[pymethods]
impl Level {
    #[staticmethod]
    fn open(py: Python, path: PathBuf) -> PyResult<Self> {
        work(py, || Self::new(&archive::Level::open(absolute(path))?))
    }

    #[staticmethod]
    fn from_file(py: Python, path: PathBuf, keywords: Keywords) -> PyResult<Self> {
        let mut options = import_options(&keywords)?;
        options.format = keywords.parsed("format")?;
        options.words = keywords.take("words")?;
        keywords.set("columns", &mut options.columns)?;
        keywords.set("skip_invalid", &mut options.skip_invalid)?;
        keywords.finish()?;
        work(py, || Self::new(&foreign::import(&path, &options)?.level))
    }

    #[staticmethod]
    fn from_array(py: Python, vectors: &Object, words: Vec<String>, keywords: Keywords) -> PyResult<Self> {
        let counts = keywords.take("counts")?;
        let options = import_options(&keywords)?;
        keywords.finish()?;
        let vectors = Vectors::new(vectors)?;
        let dim = vectors.dim;
        let values = vectors.values();
        work(py, || Self::new(&foreign::import_array(words, values, dim, counts, &options)?.level))
    }

    fn save(&self, py: Python, path: PathBuf, overwrite: bool) -> PyResult<()> {
        work(py, || self.inner().save(destination(path, overwrite)?))
    }

    fn export(&self, py: Python, path: PathBuf, overwrite: bool, keywords: Keywords) -> PyResult<()> {
        let format = keywords.parsed("format")?;
        let mut options = ExportOptions::default();
        keywords.set("table", &mut options.table)?;
        keywords.set("min_count", &mut options.min_count)?;
        keywords.set("unit", &mut options.unit)?;
        keywords.set("skip_unfit", &mut options.skip_unfit)?;
        keywords.finish()?;
        work(py, || {
            let format = Format::for_output(&path, format)?;
            for file in format.files(&path)? {
                destination(file, overwrite)?;
            }
            foreign::export(self.inner(), destination(path, overwrite)?, format, &options).map(drop)
        })
    }

    fn settings<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        to_python(py, &self.header().settings)
    }

    fn history<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        to_python(py, &self.header().history.texts)
    }

    fn digest(&self) -> &str {
        self.inner().memory_digest()
    }

    fn words(&self) -> &[String] {
        self.header().vocabulary.words()
    }

    fn counts(&self) -> &[u64] {
        self.header().vocabulary.counts()
    }

    fn usable_rows(&self, min_count: u64) -> Vec<usize> {
        let header = self.header();
        header.vocabulary.ids().filter(|&id| header.usable(id, min_count)).map(|id| id.index()).collect()
    }

    fn table<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Option<Object<'py>>> {
        view(py, self.inner(), name)
    }

    fn has(&self, word: &str) -> bool {
        self.header().find(word).is_some()
    }

    fn row(&self, word: &str) -> PyResult<usize> {
        self.lexicon.find(word).map(|id| id.index()).map_err(|missing| key_error(&[missing]))
    }

    fn similar<'py>(&self, py: Python<'py>, words: Vec<String>, keywords: Keywords) -> PyResult<Object<'py>> {
        let top = top(&keywords)?;
        let lexicon = self.asking(&keywords)?;
        answer(py, || lexicon.similar(&words, top))
    }

    fn nearest<'py>(&self, py: Python<'py>, vectors: &Object, keywords: Keywords) -> PyResult<Object<'py>> {
        let top = top(&keywords)?;
        let lexicon = self.asking(&keywords)?;
        let vectors = Vectors::of_dim(vectors, self.header().settings.dim.get())?;
        let values = vectors.values();
        answer(py, || lexicon.nearest(values, top))
    }

    fn analogy<'py>(&self, py: Python<'py>, terms: Vec<[String; 3]>, keywords: Keywords) -> PyResult<Object<'py>> {
        let top = top(&keywords)?;
        let lexicon = self.asking(&keywords)?;
        answer(py, || lexicon.analogies(&terms, top))
    }

    fn cosine<'py>(&self, py: Python<'py>, pairs: Vec<[String; 2]>, keywords: Keywords) -> PyResult<Object<'py>> {
        let lexicon = self.asking(&keywords)?;
        answer(py, || lexicon.cosines(&pairs))
    }

    fn matrix<'py>(&self, py: Python<'py>, words: Vec<String>, keywords: Keywords) -> PyResult<Object<'py>> {
        let lexicon = self.asking(&keywords)?;
        let cosines = work(py, || {
            if words.is_empty() {
                return Err(Error::invalid("a matrix needs at least one word"));
            }
            let cosines = lexicon.matrix(&words)?;
            Ok(Matrix::from_fn(words.len(), words.len(), |row, out| {
                for (column, out) in out.iter_mut().enumerate() {
                    *out = cosines.get(row, column).unwrap_or(f32::NAN);
                }
            }))
        })?;
        array(py, cosines)
    }

    fn cloze<'py>(&self, py: Python<'py>, sentences: Vec<String>, keywords: Keywords) -> PyResult<Object<'py>> {
        let top = top(&keywords)?;
        let unknown = unknown(&keywords)?;
        let by_frequency = keywords.choice("by", &[("cosine", false), ("frequency", true)])?.unwrap_or(false);
        let lexicon = self.asking(&keywords)?;
        let sentences = sentences.iter().map(|text| text.parse()).collect::<Result<Vec<Cloze>>>().map_err(exception)?;
        if by_frequency {
            answer(py, || lexicon.fillers(&sentences, unknown, top))
        } else {
            answer(py, || lexicon.cloze(&sentences, unknown, top))
        }
    }

    fn score<'py>(&self, py: Python<'py>, texts: Vec<String>, keywords: Keywords) -> PyResult<Object<'py>> {
        let unknown = unknown(&keywords)?;
        let sides = keywords.choice("side", &[("both", Sides::Both), ("left", Sides::Left)])?.unwrap_or_default();
        let is_running = keywords.choice("rows", &[("sentences", false), ("words", true)])?.unwrap_or(false);
        let stimuli = if is_running { Stimuli::running(texts) } else { Stimuli::new(texts) };
        report(py, || self.lexicon.score(&stimuli, sides, unknown))
    }

    fn measures<'py>(&self, py: Python<'py>, words: Vec<String>, keywords: Keywords) -> PyResult<Object<'py>> {
        let top = top(&keywords)?;
        let lexicon = self.asking(&keywords)?;
        answer(py, || lexicon.measures(&words, top))
    }

    /// The words, which are by default all that are judged, and how each differs in `other`.
    fn compare<'py>(
        &self,
        py: Python<'py>,
        other: &Self,
        words: Option<Vec<String>>,
        keywords: Keywords,
    ) -> PyResult<(Vec<String>, Object<'py>)> {
        let mut options = ContrastOptions::default();
        keywords.set("min_count", &mut options.min_count)?;
        keywords.set("threshold", &mut options.threshold)?;
        keywords.set("neighbours", &mut options.neighbours)?;
        keywords.finish()?;
        let contrast = work(py, || Contrast::new(self.inner().clone(), other.inner().clone(), options))?;
        let ranked = || contrast.ranked().into_iter().map(|(word, _)| word.into()).collect();
        let words: Vec<String> = work(py, || Ok(words.unwrap_or_else(ranked)))?;
        let differences = answer(py, || contrast.differences(&words))?;
        Ok((words, differences))
    }

    fn beside<'py>(
        &self,
        py: Python<'py>,
        words: Vec<String>,
        after: bool,
        keywords: Keywords,
    ) -> PyResult<Object<'py>> {
        let top = top(&keywords)?;
        let lexicon = self.asking(&keywords)?;
        answer(py, || lexicon.beside(&words, if after { Side::After } else { Side::Before }, top))
    }

    fn placeholder(&self) -> &[f32] {
        self.header().basis.placeholder()
    }

    fn permutation(&self, name: &str, inverse: bool) -> PyResult<Vec<u32>> {
        let permutation = match name {
            "before" => self.header().basis.before(),
            "group" => self.header().basis.group(),
            _ => return Err(invalid(format!("a permutation is \"before\" or \"group\", not {name:?}"))),
        };
        Ok(if inverse { permutation.inverse().indices().into() } else { permutation.indices().into() })
    }

    /// Binds `a` and `b`. Or else `a` is a trace, `b` stood on one side in it, and the other side is `wanted`.
    fn convolve<'py>(&self, a: &Object<'py>, b: &Object, wanted: Option<&str>) -> PyResult<Object<'py>> {
        let py = a.py();
        let operation = match wanted {
            None => Convolver::bind,
            Some("right") => Convolver::unbind_right,
            Some("left") => Convolver::unbind_left,
            Some(other) => return Err(invalid(format!("`wanted` is \"left\" or \"right\", not {other:?}"))),
        };
        let dim = self.header().settings.dim.get();
        let given = [Vectors::of_dim(a, dim)?, Vectors::of_dim(b, dim)?];
        let count = if given[0].count == 1 { given[1].count } else { given[0].count };
        let [a, b] = [given[0].values(), given[1].values()];
        filled(py, count, dim, |out| work(py, || operation(&Convolver::new(&self.header().basis)?, a, b, out)))
    }

    fn encode<'py>(&self, py: Python<'py>, sequences: Vec<Given>, whole: bool) -> PyResult<Object<'py>> {
        let sequence = |given| match given {
            Given::Text(text) => Sequence::parse(&text, self.header().settings.rules),
            Given::Places(places) => Sequence::new(places),
        };
        let vectors = work(py, || {
            let sequences = sequences.into_iter().map(sequence).collect::<Result<Vec<_>>>()?;
            encoding::encode(&self.lexicon, &sequences, if whole { Grams::Whole } else { Grams::Learned })
        })?;
        array(py, vectors.map_err(|missing| key_error(&missing))?)
    }
}

#[pyfunction]
pub fn combine(py: Python, levels: Vec<Py<Level>>, keywords: Keywords) -> PyResult<Level> {
    let mut options = hololex::combine::Options { reduce: keywords.take("reduce")?, ..Default::default() };
    keywords.set("weights", &mut options.weights)?;
    keywords.set("root", &mut options.root)?;
    keywords.set("centre", &mut options.centre)?;
    keywords.set("whiten", &mut options.whiten)?;
    keywords.finish()?;
    let levels: Vec<_> = levels.iter().map(|level| level.get().inner().clone()).collect();
    work(py, || Level::new(&hololex::combine::combine(&levels, &options)?.level))
}
