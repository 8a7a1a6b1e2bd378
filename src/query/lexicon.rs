//! A level, open for questions, and what all questions share: finding their words, and ranking the answers.

use std::fmt;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use serde::Serialize;

use super::nearest::{Neighbour, Probe, Rows, Sketch};
use super::spelling::Speller;
use super::unseen::Unseen;
use crate::algebra::Matrix;
use crate::archive::Level;
use crate::corpus::WordId;
use crate::{Result, interrupt};

/// With more probes than this, one pass over a table is faster than a pass over its sketch for each.
const SKETCHED_PROBES: usize = 4;

/// The answer to one question, or the words of it that the level lacks.
pub type Answer<T> = std::result::Result<T, Vec<Missing>>;

/// A word that is not in the vocabulary, or that never occurred.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Missing {
    /// The word as it was given.
    pub word: String,
    /// A few words of the level that are spelled much like it, the likeliest first.
    pub near: Vec<String>,
}

impl fmt::Display for Missing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?} is not in the vocabulary", self.word)?;
        if self.near.is_empty() { Ok(()) } else { write!(f, " (near spellings: {})", self.near.join(", ")) }
    }
}

/// A word that answers a question.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Match {
    /// The word.
    pub word: String,
    /// The cosine of its vector with the question's.
    pub cosine: f64,
}

/// A level, open for questions. It may be in a file or in memory. Clones share what questions have prepared.
#[derive(Clone)]
pub struct Lexicon {
    pub(super) level: Level,
    pub(super) table: String,
    min_count: u64,
    speller: Arc<OnceLock<Speller>>,
    /// For each of [`Level::TABLES`], if it is in memory.
    sketches: Arc<[OnceLock<Sketch>; Level::TABLES.len()]>,
    unseen: Option<Arc<Unseen>>,
}

impl Lexicon {
    /// Asks `level`, comparing its memory vectors.
    pub fn new(level: Level) -> Self {
        Self {
            level,
            table: "memory".into(),
            min_count: 1,
            speller: Arc::default(),
            sketches: Arc::default(),
            unseen: None,
        }
    }

    /// Compares the vectors of another table: `environment`, or BEAGLE's `order` or `context`.
    pub fn with_table(self, table: &str) -> Self {
        Self { table: table.into(), ..self }
    }

    /// With `unseen`, a word that the level lacks gets a vector from its spelling, rather than being missing.
    pub fn with_unseen(self, unseen: bool) -> Self {
        Self { unseen: unseen.then(Arc::default), ..self }
    }

    /// Answers only with words that occurred at least `min_count` times. Rarer ones may still be asked about.
    pub fn with_min_count(self, min_count: u64) -> Result<Self> {
        self.level.check_min_count(min_count)?;
        Ok(Self { min_count, ..self })
    }

    /// The level.
    pub fn level(&self) -> &Level {
        &self.level
    }

    /// The row of `word`, under the level's own rules for case and spelling.
    pub fn find(&self, word: &str) -> Result<WordId, Missing> {
        self.level.header.find(word).ok_or_else(|| self.missing(word))
    }

    /// How often `word` occurred, if the level has it and knows its counts.
    pub fn count(&self, word: &str) -> Option<u64> {
        let header = &self.level.header;
        header.find(word).filter(|_| header.settings.counted).map(|id| header.vocabulary.count(id))
    }

    /// The words that may answer a question, in the level's order.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let vocabulary = &self.level.header.vocabulary;
        vocabulary.ids().filter(|&id| self.may_answer(id)).map(|id| vocabulary.word(id))
    }

    pub(super) fn may_answer(&self, id: WordId) -> bool {
        self.level.header.usable(id, self.min_count)
    }

    fn missing(&self, word: &str) -> Missing {
        interrupt::check();
        let header = &self.level.header;
        let near = self.speller.get_or_init(|| Speller::new(header)).near(word);
        Missing { word: word.into(), near: near.into_iter().map(|id| header.vocabulary.word(id).into()).collect() }
    }

    /// The rows of each question's words.
    pub(super) fn find_all<'a, S: AsRef<str> + Sync + 'a>(
        &self,
        questions: impl IntoIterator<Item = &'a [S]>,
    ) -> Vec<Answer<Vec<WordId>>> {
        self.find_all_or(questions, |word| self.unseen.as_ref()?.admit(&self.level.header, word))
    }

    /// As [`find_all`](Self::find_all), but `stand_in` may give a row to a word that has none.
    pub(super) fn find_all_or<'a, S: AsRef<str> + Sync + 'a>(
        &self,
        questions: impl IntoIterator<Item = &'a [S]>,
        stand_in: impl Fn(&str) -> Option<WordId> + Sync,
    ) -> Vec<Answer<Vec<WordId>>> {
        let row =
            |word: &str| self.level.header.find(word).or_else(|| stand_in(word)).ok_or_else(|| self.missing(word));
        let find = |words: &[S]| {
            let found: Vec<_> = words.iter().map(|word| row(word.as_ref())).collect();
            let missing: Vec<Missing> = found.iter().filter_map(|found| found.clone().err()).collect();
            if missing.is_empty() { Ok(found.into_iter().flatten().collect()) } else { Err(missing) }
        };
        Vec::from_iter(questions).into_par_iter().map(find).collect()
    }

    /// The vectors in `table` of rows that [`find_all`](Self::find_all) gave.
    pub(super) fn gather(&self, table: &str, ids: &[WordId]) -> Result<Matrix> {
        let is_unseen = |id: &WordId| id.index() >= self.level.header.vocabulary.len();
        let stored = Vec::from_iter(ids.iter().map(|id| if is_unseen(id) { WordId(0) } else { *id }));
        let mut vectors = self.level.gather(table, &stored)?;
        if let Some(unseen) = &self.unseen {
            vectors.par_rows_mut().zip(ids).filter(|(_, id)| is_unseen(id)).try_for_each(|(row, &id)| {
                row.fill(0.0);
                unseen.vector(&self.level, table, id, row)
            })?;
        }
        Ok(vectors)
    }

    /// Answers each question whose words were found, from their rows and their vectors in `table`.
    pub(super) fn with_vectors<T: Send>(
        &self,
        table: &str,
        questions: Vec<Answer<Vec<WordId>>>,
        answer: impl Fn(usize, &[WordId], &[&[f32]]) -> T + Sync,
    ) -> Result<Vec<Answer<T>>> {
        let mut wanted: Vec<WordId> = questions.iter().flatten().flatten().copied().collect();
        wanted.sort_unstable();
        wanted.dedup();
        let vectors = self.gather(table, &wanted)?;
        let vector = |id: &WordId| vectors.row(wanted.partition_point(|other| other < id));
        let answer = |(index, ids): (usize, Answer<Vec<WordId>>)| {
            interrupt::check();
            ids.map(|ids| answer(index, &ids, &ids.iter().map(vector).collect::<Vec<_>>()))
        };
        Ok(questions.into_par_iter().enumerate().map(answer).collect())
    }

    /// For each probe, the `top` words whose vectors in `table` are nearest.
    pub(super) fn rank(&self, table: &str, probes: Vec<Answer<Probe>>, top: usize) -> Result<Vec<Answer<Vec<Match>>>> {
        let header = &self.level.header;
        let mut asked = Vec::new();
        let mut answers = Vec::new();
        for probe in probes {
            match probe {
                Ok(probe) => {
                    asked.push(probe);
                    answers.push(Ok(Vec::new()));
                }
                Err(missing) => answers.push(Err(missing)),
            }
        }
        let found = match self.level.in_memory(table) {
            Some(vectors) if asked.len() <= SKETCHED_PROBES => {
                let nearest =
                    |probe| self.sketch(table, vectors).nearest(vectors, probe, top, |id| self.may_answer(id));
                asked.iter().map(nearest).collect()
            }
            _ => self.search(table, |rows| rows.nearest(&asked, top))?,
        };
        let name = |Neighbour { id, cosine }| Match { word: header.vocabulary.word(id).into(), cosine };
        for (answer, neighbours) in answers.iter_mut().flatten().zip(found) {
            *answer = neighbours.into_iter().map(name).collect();
        }
        Ok(answers)
    }

    /// The sketch of `table`, which has these `vectors`.
    fn sketch(&self, table: &str, vectors: &Matrix) -> &Sketch {
        let place = Level::TABLES.iter().position(|&name| name == table).expect("the level has the table");
        // It is made outside the lock, since a thread that waits for others may meanwhile take up another question.
        self.sketches[place].get().unwrap_or_else(|| {
            let sketch = Sketch::new(vectors);
            self.sketches[place].get_or_init(|| sketch)
        })
    }

    /// Runs `search` on the rows of `table` that may answer.
    pub(super) fn search<T>(&self, table: &str, search: impl FnOnce(Rows) -> Result<T>) -> Result<T> {
        search(Rows {
            len: self.level.header.vocabulary.len(),
            width: self.level.header.settings.dim.get(),
            grain: self.level.chunk_rows(),
            read: &self.level.reader(table)?,
            allowed: &|id| self.may_answer(id),
        })
    }
}
