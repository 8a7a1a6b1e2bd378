//! Utterance spaces.

use std::path::PathBuf;

use hololex::Result;
use hololex::utterance::ablation::{Design, Labels, ablate};
use hololex::utterance::{self, Families, IndexOptions, Indexer, RuleFile, Search, Sentence, Utterance, Word};
use pyo3::prelude::*;

use crate::arrays::array;
use crate::keywords::{Keywords, invalid};
use crate::level::Level;
use crate::text::{Source, read_options};
use crate::work::{Object, exception, report, to_python, work};

/// The sentences that are indexed at a time.
const BATCH: usize = 4096;

/// Form, lemma, both parts of speech, features, head and relation.
type ParsedWord = (String, String, String, String, String, Option<usize>, String);

/// A [`Sentence`] that owns its strings.
#[derive(FromPyObject)]
struct Given {
    text: String,
    words: Vec<ParsedWord>,
    id: String,
    document: Option<String>,
    facts: Vec<(String, String)>,
}

impl Given {
    fn sentence(&self) -> Sentence<'_> {
        let words = self.words.iter().map(|(form, lemma, upos, xpos, feats, head, relation)| Word {
            form,
            lemma,
            upos,
            xpos,
            feats,
            head: *head,
            relation,
        });
        Sentence {
            text: &self.text,
            words: words.collect(),
            id: &self.id,
            starts_passage: self.document.is_some(),
            document: self.document.as_deref(),
            facts: self.facts.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect(),
        }
    }
}

/// A stored utterance by its row, new text, or a parse.
#[derive(FromPyObject)]
enum Query {
    Row(usize),
    Text(String),
    Parsed(Vec<Given>),
}

fn families(keywords: &Keywords) -> PyResult<Families> {
    let chosen = keywords.parsed("families")?.unwrap_or(Families::ALL);
    Ok(chosen.without(keywords.parsed("without")?.unwrap_or(Families::NONE)))
}

fn index_options(keywords: &Keywords) -> PyResult<IndexOptions> {
    let level = |name| PyResult::Ok(keywords.take::<Py<Level>>(name)?.map(|level| level.get().inner().clone()));
    let rules = |name| keywords.take::<PathBuf>(name)?.as_deref().map(RuleFile::read).transpose().map_err(exception);
    let mut options = IndexOptions {
        language: keywords.parsed("language")?,
        families: keywords.parsed("families")?.unwrap_or(Families::ALL),
        without: keywords.parsed("without")?.unwrap_or(Families::NONE),
        facts: keywords.take("facts")?,
        word_lists: rules("word_lists")?,
        patterns: rules("patterns")?,
        dense: level("dense")?,
        word_classes: level("word_classes")?,
        dim: keywords.take("dim")?,
        ..IndexOptions::default()
    };
    options.unit = keywords.variant("unit")?.unwrap_or(options.unit);
    options.tags = keywords.variant("tags")?.unwrap_or(options.tags);
    for weight in keywords.take::<Vec<String>>("weights")?.unwrap_or_default() {
        options.weights.push(weight.parse().map_err(invalid)?);
    }
    keywords.set("clusters", &mut options.clusters)?;
    keywords.set("nonzeros", &mut options.nonzeros)?;
    keywords.set("seed", &mut options.seed)?;
    Ok(options)
}

#[pyclass(frozen)]
pub struct Space(utterance::Space);

impl Space {
    fn utterances(&self, queries: &[Query]) -> Result<Vec<Utterance>> {
        let mut utterances = Vec::new();
        for query in queries {
            match query {
                Query::Row(row) => utterances.push(self.0.stored(*row)?),
                Query::Text(text) => utterances.push(self.0.typed(text)?),
                Query::Parsed(given) => {
                    utterances.extend(self.0.utterances(&Vec::from_iter(given.iter().map(Given::sentence)))?);
                }
            }
        }
        Ok(utterances)
    }
}

#[pymethods]
impl Space {
    #[staticmethod]
    fn open(py: Python, path: PathBuf) -> PyResult<Self> {
        work(py, || utterance::Space::open(&path).map(Self))
    }

    /// The space, and what the program would log about it.
    #[staticmethod]
    fn index(py: Python, source: Source, keywords: Keywords) -> PyResult<(Self, String)> {
        let options = index_options(&keywords)?;
        let mut indexer = work(py, || Indexer::new(options))?;
        match source {
            Source::Paths(paths) => {
                let reading = read_options(&keywords)?;
                keywords.finish()?;
                work(py, || indexer.read(&paths, &reading))?;
            }
            Source::Values(mut sentences) => {
                keywords.finish()?;
                loop {
                    let batch = sentences.by_ref().take(BATCH).map(|sentence| sentence?.extract());
                    let batch: Vec<Given> = batch.collect::<PyResult<_>>()?;
                    if batch.is_empty() {
                        break;
                    }
                    work(py, || indexer.add(&Vec::from_iter(batch.iter().map(Given::sentence))))?;
                }
            }
        }
        work(py, || indexer.finish().map(|(space, summary)| (Self(space), summary.to_string())))
    }

    fn save(&self, py: Python, path: PathBuf, overwrite: bool) -> PyResult<()> {
        work(py, || self.0.save(&path, overwrite))
    }

    fn rows(&self) -> usize {
        self.0.rows()
    }

    fn stored<'py>(&self, py: Python<'py>, row: usize) -> PyResult<Object<'py>> {
        report(py, || self.0.stored(row).map(|found| (found.id, found.text, found.features)))
    }

    fn overview<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        report(py, || self.0.overview())
    }

    fn features<'py>(&self, py: Python<'py>, start: &str) -> PyResult<Object<'py>> {
        to_python(py, &work(py, || Ok(self.0.features(start)))?)
    }

    fn vectors<'py>(&self, py: Python<'py>, normalize: bool, keywords: Keywords) -> PyResult<Object<'py>> {
        let families = families(&keywords)?;
        keywords.finish()?;
        array(py, work(py, || self.0.vectors(families, normalize))?)
    }

    fn search<'py>(&self, py: Python<'py>, queries: Vec<Query>, keywords: Keywords) -> PyResult<Object<'py>> {
        let mut search =
            Search { top: crate::level::top(&keywords)?, families: families(&keywords)?, ..Search::default() };
        keywords.set("features", &mut search.features)?;
        keywords.set("rank_all", &mut search.rank_all)?;
        keywords.finish()?;
        report(py, || self.0.search(&self.utterances(&queries)?, &search))
    }

    fn explain<'py>(&self, py: Python<'py>, queries: Vec<Query>, keywords: Keywords) -> PyResult<Object<'py>> {
        let families = families(&keywords)?;
        keywords.finish()?;
        report(py, || self.0.explain(&self.utterances(&queries)?, families))
    }

    fn recovery<'py>(&self, py: Python<'py>, dims: Vec<usize>, sample: usize) -> PyResult<Object<'py>> {
        report(py, || self.0.recovery(&dims, sample))
    }

    fn ablate<'py>(&self, py: Python<'py>, keywords: Keywords) -> PyResult<Object<'py>> {
        let listed: Option<Vec<Option<String>>> = keywords.take("labels")?;
        let fact: Option<String> = keywords.take("by_fact")?;
        let merge = keywords.take("merge_labels")?.unwrap_or(false);
        let mut design = Design::default();
        design.base = keywords.parsed("base")?.unwrap_or(design.base);
        keywords.set("test", &mut design.test)?;
        keywords.set("folds", &mut design.folds)?;
        keywords.set("independent", &mut design.independent)?;
        keywords.set("seed", &mut design.seed)?;
        keywords.finish()?;
        let labels = match (listed, fact) {
            (Some(_), Some(_)) => return Err(invalid("give `labels` or `by_fact`, not both")),
            (Some(listed), None) => Labels::new(listed.iter().map(Option::as_deref), merge).map_err(exception)?,
            (None, Some(key)) => work(py, || Labels::by_fact(&self.0, &key, merge))?,
            (None, None) => work(py, || Labels::by_file(&self.0))?,
        };
        report(py, || ablate(&self.0, &labels, &design))
    }
}
