//! Every evaluation, with its default settings, on the published gold files.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::Serialize;

use super::analogy::{self, Questions};
use super::batch::{layout_around, level_below};
use super::exemplar::{ExemplarSource, Sentences};
use super::minimal_pairs::{self, PairSet};
use super::similarity::{self, Ratings};
use super::tagging::Tagging;
use super::{Batch, Evaluation, Gold, Record, Score, Subject, order, pairs, pos, resonance, sentence, types};
use crate::archive::{Level, LevelNumber};
use crate::corpus::Corpus;
use crate::query::Resonance;
use crate::run::Run;
use crate::{Error, Result, Setting};

/// An evaluation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// [`pos`].
    Pos,
    /// [`pairs`].
    Pairs,
    /// [`types`].
    Types,
    /// [`order`].
    Order,
    /// [`resonance`].
    Resonance,
    /// [`sentence`].
    Sentence,
    /// [`minimal_pairs`].
    MinimalPairs,
    /// [`similarity`].
    Similarity,
    /// [`analogy`].
    Analogy,
}

impl Kind {
    /// Its [`Evaluation::NAME`].
    pub fn name(self) -> &'static str {
        match self {
            Self::Pos => pos::Pos::NAME,
            Self::Pairs => pairs::Pairs::NAME,
            Self::Types => types::Types::NAME,
            Self::Order => order::WordOrder::NAME,
            Self::Resonance => resonance::ResonantOrder::NAME,
            Self::Sentence => sentence::Sentence::NAME,
            Self::MinimalPairs => minimal_pairs::MinimalPairs::NAME,
            Self::Similarity => similarity::Similarity::NAME,
            Self::Analogy => analogy::Analogy::NAME,
        }
    }

    /// Whether a result is due from `level`. Level 0 is random: it has learned no order, and changes from it say nothing.
    fn applies_to(self, run: &Run, level: &Level) -> bool {
        let settings = &level.header.settings;
        match self {
            Self::Pairs if settings.level.0 < 2 || !settings.model.is_trained() => false,
            Self::Pairs => {
                let below = LevelNumber(settings.level.0 - 1);
                run.level(below.0).is_ok() || layout_around(level).is_some_and(|around| around.level(below).exists())
            }
            Self::Resonance | Self::MinimalPairs => settings.level.0 > 0 || !settings.model.is_trained(),
            _ => true,
        }
    }

    /// Why `subject` cannot have a result, if it cannot.
    fn obstacle(self, subject: &Subject) -> Option<Error> {
        match self {
            Self::Sentence => {
                let word = sentence::CHOMSKY[0].split(' ').find(|word| subject.find(word, 1).is_err())?;
                Some(subject.fault(format!("it, or a level scored with it, lacks the word {word:?}")))
            }
            Self::Resonance | Self::MinimalPairs => Resonance::new(&subject.level, []).err(),
            _ => None,
        }
    }
}

impl FromStr for Kind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = TASKS.iter().find(|task| task.kind.name() == name);
        found.map(|task| task.kind).ok_or_else(|| {
            let mut names: Vec<&str> = TASKS.iter().map(|task| task.kind.name()).collect();
            names.dedup();
            Error::invalid(format!("no evaluation is called {name}; there are {}", names.join(", ")))
        })
    }
}

/// One evaluation on one gold file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Task {
    /// The evaluation.
    pub kind: Kind,
    /// The name that `scripts/fetch-gold.sh` gives its gold file or folder, if it needs one.
    pub file: Option<&'static str>,
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.file {
            Some(file) => write!(f, "{} on {file}", self.kind.name()),
            None => f.write_str(self.kind.name()),
        }
    }
}

/// All that the suite runs, in order.
pub const TASKS: &[Task] = &[
    Task { kind: Kind::Pos, file: Some("brill-tags.tsv") },
    Task { kind: Kind::Pos, file: Some("kelly-words.txt") },
    Task { kind: Kind::Pairs, file: Some("kelly-words.txt") },
    Task { kind: Kind::Types, file: Some("pmb-supertags.tsv") },
    Task { kind: Kind::Order, file: Some("kelly-ordering-sentences.txt") },
    Task { kind: Kind::Resonance, file: Some("kelly-ordering-sentences.txt") },
    Task { kind: Kind::Sentence, file: None },
    Task { kind: Kind::MinimalPairs, file: Some("blimp") },
    Task { kind: Kind::MinimalPairs, file: Some("zorro") },
    Task { kind: Kind::Similarity, file: Some("SimLex-999.txt") },
    Task { kind: Kind::Similarity, file: Some("wordsim353.csv") },
    Task { kind: Kind::Similarity, file: Some("men.txt") },
    Task { kind: Kind::Analogy, file: Some("questions-words.txt") },
];

/// Where the suite's data is, and which part of it to run.
#[derive(Clone, Debug, Default)]
pub struct Suite {
    /// The folder of gold files. A task whose file is not there is skipped.
    pub gold: Option<PathBuf>,
    /// The corpus that exemplars come from. By default it is the one that the levels' run keeps.
    pub corpus: Option<PathBuf>,
    /// The evaluations to run. With none, all are run.
    pub only: Vec<Kind>,
}

/// What came of the suite's tasks.
#[derive(Debug, Default, Serialize)]
pub struct Outcome {
    /// The results.
    pub results: Vec<Saved>,
    /// The tasks whose data is not there, or that a level cannot have a result of. Each text says which, and why.
    pub skipped: Vec<String>,
    /// The same for the tasks that failed.
    pub failed: Vec<String>,
}

impl Outcome {
    fn skip(&mut self, task: Task, cause: impl fmt::Display, log: &impl Fn(String)) {
        log(format!("skipped {task}: {cause}"));
        self.skipped.push(format!("{task}: {cause}"));
    }
}

/// A result that was saved.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Saved {
    /// The level's file.
    pub file: String,
    /// The level's number.
    pub level: LevelNumber,
    /// [`Evaluation::NAME`].
    pub evaluation: &'static str,
    /// The data that it was scored on.
    pub gold: Gold,
    /// Its main score.
    pub score: Option<Score>,
    /// The file that has the whole result, unless the level has no file to put it beside.
    pub saved: Option<String>,
}

/// Scores a level, and saves the result.
type Scorer = Box<dyn Fn(&Run, &Subject) -> Result<Saved>>;

fn scorer<T: Evaluation>(gold: Gold, evaluate: impl Fn(&Run, &Subject) -> Result<T> + 'static) -> (Gold, Scorer) {
    let described = gold.clone();
    let score = move |run: &Run, level: &Subject| {
        let record = Record::new(level, &gold, evaluate(run, level)?);
        let saved = layout_around(&level.level).map(|_| record.save()).transpose()?;
        Ok(Saved {
            saved: saved.map(|path| path.display().to_string()),
            file: level.level.path().display().to_string(),
            level: record.level,
            evaluation: T::NAME,
            score: record.result.score(),
            gold: record.gold,
        })
    };
    (described, Box::new(score))
}

impl Suite {
    /// Runs each task on each level of `batch`, saves the results beside the levels, and gives `log` a line for
    /// each step. A task that fails does not stop the others.
    pub fn run(&self, batch: &Batch, log: impl Fn(String)) -> Result<Outcome> {
        if let Some(folder) = self.gold.as_ref().filter(|folder| !folder.is_dir()) {
            return Err(Error::file(folder, "there is no such folder of gold files"));
        }
        let corpus = self.corpus.clone().or_else(|| batch.corpus());
        let mut outcome = Outcome::default();
        let mut scorers = Vec::new();
        for &task in TASKS.iter().filter(|task| self.only.is_empty() || self.only.contains(&task.kind)) {
            match self.inputs(task, corpus.as_deref()) {
                Err(lack) => outcome.skip(task, lack, &log),
                Ok((file, corpus)) => match read(task.kind, &file, corpus) {
                    Ok((gold, scorer)) => {
                        if let Some(account) = gold.table {
                            log(account.to_string());
                        }
                        scorers.push((task, scorer));
                    }
                    Err(error) => outcome.failed.push(format!("{task}: {error}")),
                },
            }
        }
        // Levels are the outer loop, so that each is read once.
        for (run, level) in batch.levels() {
            let subject = batch.subject(run, level)?;
            for (task, scorer) in scorers.iter().filter(|(task, _)| task.kind.applies_to(run, level)) {
                if let Some(obstacle) = task.kind.obstacle(&subject) {
                    outcome.skip(*task, obstacle, &log);
                    continue;
                }
                match scorer(run, &subject) {
                    Ok(result) => {
                        if let Some(path) = &result.saved {
                            log(format!("saved {path}"));
                        }
                        outcome.results.push(result);
                    }
                    Err(error) => outcome.failed.push(format!("{}: {task}: {error}", level.path().display())),
                }
            }
        }
        Ok(outcome)
    }

    /// The gold file and the corpus of a task, each empty if it needs none, or what is lacking.
    fn inputs<'a>(&self, task: Task, corpus: Option<&'a Path>) -> Result<(PathBuf, &'a Path), String> {
        let file = match (task.file, &self.gold) {
            (None, _) => PathBuf::new(),
            (Some(_), None) => return Err(format!("name the folder of gold files in {}", Setting("gold"))),
            (Some(name), Some(folder)) if folder.join(name).exists() => folder.join(name),
            (Some(name), Some(folder)) => {
                return Err(format!("there is no {} (scripts/fetch-gold.sh fetches it)", folder.join(name).display()));
            }
        };
        if corpus.is_none() && matches!(task.kind, Kind::Order | Kind::Sentence) {
            return Err(format!("name the corpus of exemplars in {}", Setting("corpus")));
        }
        Ok((file, corpus.unwrap_or(Path::new(""))))
    }
}

/// Reads the data of one task.
fn read(kind: Kind, file: &Path, corpus: &Path) -> Result<(Gold, Scorer)> {
    Ok(match kind {
        Kind::Pos => {
            let tags = Tagging::read_tags(file, &[], false)?;
            scorer(tags.gold.clone(), move |_, level| pos::evaluate(level, &tags, Default::default()))
        }
        Kind::Pairs => {
            let tags = Tagging::read_tags(file, &[], false)?;
            scorer(tags.gold.clone(), move |run, level| {
                let below = Subject::new(&level_below(run, &level.level)?)?;
                pairs::evaluate(level, &below, Some(&tags), Default::default())
            })
        }
        Kind::Types => {
            let counts = Tagging::read_types(file, &[])?;
            scorer(counts.gold.clone(), move |_, level| types::evaluate(level, &counts, Default::default(), true))
        }
        Kind::Order => {
            let tests = Sentences::read(file, &[])?;
            let source = ExemplarSource::corpus(Corpus::open(corpus)?, None);
            scorer(tests.gold.clone(), move |_, level| order::evaluate(level, &tests, &source, Default::default()))
        }
        Kind::Resonance => {
            let tests = Sentences::read(file, &[])?;
            scorer(tests.gold.clone(), move |_, level| resonance::evaluate(level, &tests, Default::default()))
        }
        Kind::MinimalPairs => {
            let set = PairSet::read(file, &[])?;
            scorer(set.gold.clone(), move |_, level| minimal_pairs::evaluate(level, &set))
        }
        Kind::Sentence => {
            let sentences = sentence::chomsky();
            let source = ExemplarSource::corpus(Corpus::open(corpus)?, None);
            scorer(sentences.gold.clone(), move |_, level| {
                sentence::evaluate(level, &sentences, &source, Default::default())
            })
        }
        Kind::Similarity => {
            let ratings = Ratings::read(file, &[])?;
            scorer(ratings.gold.clone(), move |_, level| similarity::evaluate(level, &ratings))
        }
        Kind::Analogy => {
            let questions = Questions::read(file, &[])?;
            scorer(questions.gold.clone(), move |_, level| analogy::evaluate(level, &questions, Default::default()))
        }
    })
}
