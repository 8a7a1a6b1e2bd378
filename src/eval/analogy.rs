//! Analogies (Mikolov et al. 2013): *a* is to *b* as *c* is to the other word nearest to `b - a + c`, in unit vectors.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Evaluation, Gold, LeftOut, Score, Subject, Test, only, stats};
use crate::Result;
use crate::archive::Level;
use crate::corpus::WordId;
use crate::query::{Probe, analogy, nearest};
use crate::table::{Column, Table};

const COLUMNS: [Column; 5] = [
    Column::word(&["a", "word1"]),
    Column::word(&["b", "word2"]),
    Column::word(&["c", "word3"]),
    Column::word(&["d", "word4"]),
    Column::SECTION,
];

/// Questions, each with the name of its section.
pub struct Questions {
    /// Where they came from.
    pub gold: Gold,
    questions: Vec<(String, [String; 4])>,
}

impl Questions {
    /// Questions, each with the name of its section, under a name for results to show. The last word is the answer.
    pub fn new(name: impl AsRef<Path>, questions: Vec<(String, [String; 4])>) -> Self {
        Self { gold: Gold::new(name, &questions), questions }
    }

    /// Reads rows of four words. A row such as `: family` begins a section. `columns` is empty, or names the four
    /// words' columns, and perhaps one of sections.
    pub fn read(path: &Path, columns: &[String]) -> Result<Self> {
        let table = Table::read(path, &COLUMNS, columns)?;
        let mut rows = Vec::new();
        for row in &table.rows {
            let words = [table.text(row, 0)?, table.text(row, 1)?, table.text(row, 2)?, table.text(row, 3)?];
            let section = if row.cells[4].is_empty() { "unnamed" } else { &row.cells[4] };
            rows.push((section.into(), words.map(String::from)));
        }
        let mut questions = Self::new(path, rows);
        questions.gold.read_as(table.account);
        Ok(questions)
    }
}

/// The settings of [`evaluate`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Options {
    /// Only this many of the most frequent words can be asked about or answered.
    pub max_words: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { max_words: 300_000 }
    }
}

/// How many analogies a level completes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Analogy {
    /// The settings.
    pub options: Options,
    /// The share of the questions scored that got the right answer.
    pub accuracy: f64,
    /// Wilson's 95% interval of `accuracy`.
    pub interval: [f64; 2],
    /// The number of questions scored.
    pub questions: usize,
    /// The questions not scored.
    pub left_out: LeftOut,
    /// The sections that have scored questions, in the file's order.
    pub sections: Vec<Section>,
    /// Each question.
    pub items: Vec<Item>,
}

/// The result on one section.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Section {
    /// Its name.
    pub name: String,
    /// The number of questions scored.
    pub questions: usize,
    /// The share answered rightly.
    pub accuracy: f64,
}

/// One question.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Item {
    /// Its section.
    pub section: String,
    /// Its words, as the file has them. The last is the right answer.
    pub words: [String; 4],
    /// The level's answer.
    pub answer: String,
    /// Whether that is right.
    pub correct: bool,
}

impl Analogy {
    fn of(options: Options, items: Vec<Item>, left_out: LeftOut) -> Option<Self> {
        if items.is_empty() {
            return None;
        }
        let share = |items: &[Item]| items.iter().filter(|item| item.correct).count() as f64 / items.len() as f64;
        let mut sections = Vec::new();
        for items in items.chunk_by(|a, b| a.section == b.section) {
            sections.push(Section { name: items[0].section.clone(), questions: items.len(), accuracy: share(items) });
        }
        let accuracy = share(&items);
        let interval = stats::wilson(accuracy, items.len());
        Some(Self { options, accuracy, interval, questions: items.len(), left_out, sections, items })
    }
}

impl Evaluation for Analogy {
    const NAME: &str = "analogy";

    fn options(&self) -> impl Serialize {
        self.options
    }

    fn left_out(&self) -> &LeftOut {
        &self.left_out
    }

    fn score(&self) -> Option<Score> {
        Some(Score { measure: "accuracy", value: self.accuracy, interval: Some(self.interval), items: self.questions })
    }

    fn item_names(&self) -> Vec<String> {
        self.items.iter().map(|item| item.words.join(" ")).collect()
    }

    fn narrowed(&self, kept: &[bool], left_out: LeftOut, _: Option<&Level>) -> Option<Self> {
        Self::of(self.options, only(&self.items, kept), left_out)
    }

    fn tests_against(&self, lower: &Self) -> Vec<Test> {
        Test::over_items("accuracy", [&self.items, &lower.items], |item| &item.words, |item| item.correct.into())
    }
}

/// Answers the questions whose four words `level` has.
pub fn evaluate(level: &Subject, questions: &Questions, options: Options) -> Result<Analogy> {
    let vocabulary = &level.header().vocabulary;
    let candidates: Vec<bool> = vocabulary.ids().map(|id| level.is_among_commonest(id, options.max_words)).collect();
    let allowed = |id: WordId| candidates[id.index()];
    let mut left_out = LeftOut::default();
    let mut asked = Vec::new();
    let mut probes = Vec::new();
    for (section, words) in &questions.questions {
        let Some(ids) = level.find_all(words, &mut left_out) else { continue };
        if let Some(&rare) = ids.iter().find(|&&id| !allowed(id)) {
            left_out.note(format!("word not among the {} most frequent", options.max_words), level.word(rare));
            continue;
        }
        let given = [ids[0], ids[1], ids[2]];
        probes.push(Probe { vector: analogy(given.map(|id| level.unit(id))), exclude: given.into() });
        asked.push((section, words, ids[3]));
    }
    let mut items = Vec::new();
    for ((section, words, right), found) in asked.into_iter().zip(nearest(level.units(), &probes, 1, allowed)) {
        let answer = found.first().map(|neighbour| neighbour.id);
        let correct = answer == Some(right);
        let answer = answer.map_or("", |id| level.word(id)).into();
        items.push(Item { section: section.clone(), words: words.clone(), answer, correct });
    }
    Analogy::of(options, items, left_out.clone()).ok_or_else(|| level.too_few("no question can be answered", &left_out))
}
