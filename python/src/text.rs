//! Text on its way to a corpus: files, or lists of tokens.

use std::path::PathBuf;

use hololex::corpus::{self, Corpus, CorpusBuilder, PrepareOptions, Summary, VocabularyOptions};
use hololex::text::{self, ReadOptions, Rules, Sentences};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyIterator, PyString};

use crate::keywords::{Keywords, invalid};
use crate::work::{Object, exception, report, to_python, work};

/// Files and folders, or an iterator of values.
#[derive(FromPyObject)]
pub enum Source<'py> {
    Paths(Vec<PathBuf>),
    Values(Bound<'py, PyIterator>),
}

pub fn read_options(keywords: &Keywords) -> PyResult<ReadOptions> {
    let mut options = ReadOptions {
        format: keywords.parsed("format")?,
        text_column: keywords.take("text_column")?,
        ..ReadOptions::default()
    };
    keywords.set("speakers", &mut options.speakers)?;
    let ways = [("auto", Sentences::Auto), ("prose", Sentences::Prose), ("lines", Sentences::Lines)];
    options.sentences = keywords.choice("sentences", &ways)?.unwrap_or_default();
    if let Some(label) = keywords.take::<String>("encoding")? {
        options.encoding = text::encoding(&label).map_err(invalid)?;
    }
    Ok(options)
}

fn rules(keywords: &Keywords, tokenized: bool) -> PyResult<Rules> {
    Ok(Rules {
        keep_case: keywords.take("keep_case")?.unwrap_or(false),
        tokenized: keywords.take("tokenized")?.unwrap_or(tokenized),
        language: keywords.parsed("language")?,
    })
}

/// The options that apply to `source`. Its rules are those of tokenized text by default, if `tokenized`.
pub fn prepare_options(source: &Source, keywords: &Keywords, tokenized: bool) -> PyResult<PrepareOptions> {
    let mut options = PrepareOptions { rules: rules(keywords, tokenized)?, ..PrepareOptions::default() };
    // The limits stay among the keywords, and are refused, if there is a fixed vocabulary.
    if let Some(words) = keywords.take("vocabulary")? {
        options.words = VocabularyOptions::exactly(words);
    } else {
        keywords.set("max_words", &mut options.words.max_words)?;
        keywords.set("min_count", &mut options.words.min_count)?;
        keywords.set("keep", &mut options.words.keep)?;
    }
    if let Source::Paths(_) = source {
        options.read = read_options(keywords)?;
        options.read.word_list = keywords.take("word_list")?;
        options.read.lengths = keywords.take("lengths")?;
    }
    Ok(options)
}

/// The corpus of lists of tokens.
pub fn build(sentences: Bound<PyIterator>, options: &PrepareOptions) -> PyResult<(Corpus, Summary)> {
    let py = sentences.py();
    let mut builder = CorpusBuilder::new(options.rules, &options.words).map_err(exception)?;
    let mut tokens = Vec::<PyBackedStr>::new();
    for (number, sentence) in (1u64..).zip(sentences) {
        let sentence = sentence?;
        let refuse = |found: &Object| {
            PyTypeError::new_err(format!("sentence {number} must be a list of strings, but has {found:?}"))
        };
        if sentence.is_instance_of::<PyString>() {
            return Err(refuse(&sentence));
        }
        tokens.clear();
        for token in sentence.try_iter()? {
            let token = token?;
            tokens.push(token.extract().map_err(|_| refuse(&token))?);
        }
        builder.add_tokens(&tokens).map_err(exception)?;
        // Reading a list runs no Python code, which is where signals and other threads would have their turn.
        if number % 4096 == 0 {
            py.detach(|| ());
            py.check_signals()?;
        }
    }
    work(py, || builder.finish())
}

#[pyfunction]
pub fn prepare<'py>(py: Python<'py>, source: Source, output: PathBuf, keywords: Keywords) -> PyResult<Object<'py>> {
    let options = prepare_options(&source, &keywords, matches!(source, Source::Values(_)))?;
    keywords.finish()?;
    match source {
        Source::Paths(paths) => report(py, || corpus::prepare(&paths, &output, &options)),
        Source::Values(sentences) => {
            let (corpus, summary) = build(sentences, &options)?;
            work(py, || corpus.save(&output))?;
            to_python(py, &summary)
        }
    }
}

#[pyfunction]
pub fn words(text: &str, keywords: Keywords) -> PyResult<Vec<String>> {
    let rules = rules(&keywords, false)?;
    keywords.finish()?;
    Ok(rules.words(text))
}
