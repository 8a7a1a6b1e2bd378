//! The evaluations, on gold data from a file or from values.

use std::path::{Path, PathBuf};

use hololex::Result;
use hololex::corpus::Corpus;
use hololex::eval::exemplar::{ExemplarSource, Sentences};
use hololex::eval::similarity::Ratings;
use hololex::eval::tagging::Tagging;
use hololex::eval::{
    Batch, Evaluation, Record, Subject, analogy, between_levels, choice, minimal_pairs, order, pairs, pos, resonance,
    sentence, similarity, types,
};
use pyo3::prelude::*;

use crate::keywords::{Keywords, invalid};
use crate::level::Level;
use crate::training::Run;
use crate::work::{Object, exception, report, to_python, work};

/// What results call gold data that has no file.
pub const VALUES: &str = "values";

/// One request: the gold data, and the keywords that are still to be taken.
struct Asked<'py> {
    gold: Object<'py>,
    keywords: Keywords<'py>,
    /// Whether the tests between levels are wanted, rather than the results.
    tests: bool,
}

impl<'py> Asked<'py> {
    /// The gold data, which is `read` from a path or else made of rows.
    fn gold<Row: FromPyObjectOwned<'py>, T: Send>(
        &self,
        read: impl FnOnce(&Path, &[String]) -> Result<T> + Send,
        make: impl FnOnce(Vec<Row>) -> Result<T>,
    ) -> PyResult<T> {
        let Ok(path) = self.gold.extract::<PathBuf>() else { return make(self.gold.extract()?).map_err(exception) };
        let columns: Vec<String> = self.keywords.take("columns")?.unwrap_or_default();
        work(self.gold.py(), || read(&path, &columns))
    }

    fn tags(&self) -> PyResult<Tagging> {
        let xpos = self.keywords.take("xpos")?.unwrap_or(false);
        let make = |rows: Vec<(String, String)>| Ok(Tagging::new(VALUES, rows));
        self.gold(|path, columns| Tagging::read_tags(path, columns, xpos), make)
    }

    fn sentences(&self) -> PyResult<Sentences> {
        self.gold(Sentences::read, |lines| Ok(Sentences::new(VALUES, lines)))
    }

    fn exemplars(&self) -> PyResult<ExemplarSource> {
        if let Some(lines) = self.keywords.take("exemplars")? {
            let hold_out = self.keywords.take("hold_out")?.unwrap_or(false);
            return Ok(ExemplarSource::list(Sentences::new(VALUES, lines), hold_out));
        }
        let path: PathBuf = self.keywords.take("corpus")?.ok_or_else(|| invalid("give `corpus` or `exemplars`"))?;
        Ok(ExemplarSource::corpus(work(self.gold.py(), || Corpus::open(path))?, self.keywords.take("min_count")?))
    }

    /// Takes all `records`, and gives each with the name of its run, or else the tests between them.
    fn conclude<T: Evaluation + Send>(
        &self,
        records: impl Iterator<Item = Result<Record<T>>> + Send,
    ) -> PyResult<Object<'py>> {
        let py = self.gold.py();
        let save = self.keywords.take("save")?.unwrap_or(false);
        self.keywords.finish()?;
        let records = work(py, || {
            let mut done = Vec::new();
            for record in records {
                let record = record?;
                if save {
                    record.save()?;
                }
                done.push(record);
            }
            Ok(done)
        })?;
        if self.tests {
            report(py, move || Ok(between_levels(&records)))
        } else {
            to_python(py, &Vec::from_iter(records.iter().map(|record| (&record.run, record))))
        }
    }
}

#[pyfunction]
pub fn evaluate<'py>(
    name: &str,
    runs: Vec<Py<Run>>,
    gold: Object<'py>,
    keywords: Keywords<'py>,
    tests: bool,
) -> PyResult<Object<'py>> {
    let batch = Batch::new(runs.iter().map(|run| run.get().0.clone()).collect());
    let asked = Asked { gold, keywords, tests };
    let keywords = &asked.keywords;
    match name {
        "pos" => {
            let tags = asked.tags()?;
            let options = keywords.options()?;
            asked.conclude(batch.score(&tags.gold, |level| pos::evaluate(level, &tags, options)))
        }
        "pairs" => {
            let tags = (!asked.gold.is_none()).then(|| asked.tags()).transpose()?;
            let below = keywords.take::<Py<Level>>("below")?.map(|level| level.get().inner().clone());
            let options = keywords.options()?;
            let evaluate = |level: &Subject, below: &Subject| pairs::evaluate(level, below, tags.as_ref(), options);
            let gold = pairs::gold(tags.as_ref());
            asked.conclude(batch.score_steps(&gold, below.as_ref(), evaluate))
        }
        "types" => {
            let types = asked.gold(Tagging::read_types, |rows| Ok(Tagging::from_counts(VALUES, rows)))?;
            let options = keywords.options()?;
            asked.conclude(batch.score(&types.gold, |level| types::evaluate(level, &types, options, true)))
        }
        "similarity" => {
            let rated = |(a, b, rating): (String, String, f64)| ([a, b], rating);
            let ratings =
                asked.gold(Ratings::read, |rows| Ratings::new(VALUES, rows.into_iter().map(rated).collect()))?;
            asked.conclude(batch.score(&ratings.gold, |level| similarity::evaluate(level, &ratings)))
        }
        "analogy" => {
            let make = |rows: Vec<[String; 4]>| {
                Ok(analogy::Questions::new(VALUES, rows.into_iter().map(|words| (String::new(), words)).collect()))
            };
            let questions = asked.gold(analogy::Questions::read, make)?;
            let options = keywords.options()?;
            asked.conclude(batch.score(&questions.gold, |level| analogy::evaluate(level, &questions, options)))
        }
        "choice" => {
            let question = |(cue, answer, distractors)| choice::Question { cue, answer, distractors };
            let make = |rows: Vec<_>| Ok(choice::Questions::new(VALUES, rows.into_iter().map(question).collect()));
            let questions = asked.gold(choice::Questions::read, make)?;
            asked.conclude(batch.score(&questions.gold, |level| choice::evaluate(level, &questions)))
        }
        "minimal-pairs" => {
            let pair = |(good, bad)| minimal_pairs::Pair { paradigm: VALUES.into(), good, bad };
            let make = |rows: Vec<_>| Ok(minimal_pairs::PairSet::new(VALUES, rows.into_iter().map(pair).collect()));
            let pairs = asked.gold(minimal_pairs::PairSet::read, make)?;
            asked.conclude(batch.score(&pairs.gold, |level| minimal_pairs::evaluate(level, &pairs)))
        }
        "order" if keywords.choice("by", &[("exemplar", false), ("resonance", true)])? == Some(true) => {
            let tests = asked.sentences()?;
            let options = keywords.options()?;
            asked.conclude(batch.score(&tests.gold, |level| resonance::evaluate(level, &tests, options)))
        }
        "order" => {
            let tests = asked.sentences()?;
            let source = asked.exemplars()?;
            let options = keywords.options()?;
            asked.conclude(batch.score(&tests.gold, |level| order::evaluate(level, &tests, &source, options)))
        }
        "sentence" => {
            let sentences = if asked.gold.is_none() { sentence::chomsky() } else { asked.sentences()? };
            let source = asked.exemplars()?;
            let options = keywords.options()?;
            asked
                .conclude(batch.score(&sentences.gold, |level| sentence::evaluate(level, &sentences, &source, options)))
        }
        _ => Err(invalid(format!("no evaluation is called {name:?}; see help(hololex.evaluate)"))),
    }
}
