//! Analogies (Mikolov et al. 2013): *a* is to *b* as *c* is to the other word nearest to `b - a + c`, in unit vectors.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::record::shared_items;
use super::{Evaluation, Gold, LeftOut, Over, Score, Subject, Test, stats};
use crate::corpus::WordId;
use crate::query::{Probe, nearest};
use crate::text::table::Table;
use crate::{Error, Result};

/// Questions, each with the name of its section.
pub struct Questions {
    /// Where they came from.
    pub gold: Gold,
    questions: Vec<(String, [String; 4])>,
}

impl Questions {
    /// Reads rows of four words. A row such as `: family` begins a section.
    pub fn read(path: &Path) -> Result<Self> {
        let table = Table::read(path, 4)?;
        let (mut section, mut questions) = (None, Vec::new());
        // Whatever stands above a first section near the top is a title or a heading.
        let start = table.rows.iter().take(4).position(|row| row.cells[0].starts_with(':'));
        let start = start.or_else(|| table.rows.iter().position(|row| row.cells.len() >= 4)).unwrap_or(0);
        let titles = if table.rows[..start].iter().filter(|row| row.cells.len() == 4).count() > 1 { 0 } else { start };
        for row in &table.rows[titles..] {
            if let Some(name) = row.cells.join(" ").strip_prefix(':') {
                section = Some(name.trim().to_owned());
                continue;
            }
            let words = <[String; 4]>::try_from(row.cells.clone()).ok().filter(|words| !words.contains(&String::new()));
            let words = words.ok_or_else(|| table.fault(row, "a question is four words, and a section is `: name`"))?;
            questions.push((section.clone().unwrap_or_else(|| "unnamed".into()), words));
        }
        if questions.is_empty() {
            return Err(Error::file(path, "the file has no questions"));
        }
        Ok(Self { gold: Gold::new(path, &questions), questions })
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

    fn tests_against(&self, lower: &Self) -> Vec<Test> {
        let both = shared_items(&self.items, &lower.items, |item| &item.words);
        let scores = both.iter().map(|(upper, lower)| (upper.correct.into(), lower.correct.into()));
        Test::paired("accuracy", Over::Items, scores).into_iter().collect()
    }
}

/// Answers the questions whose four words `level` has.
pub fn evaluate(level: &Subject, questions: &Questions, options: Options) -> Result<Analogy> {
    let vocabulary = &level.header().vocabulary;
    let candidates: Vec<bool> = vocabulary.ids().map(|id| level.is_among_commonest(id, options.max_words)).collect();
    let allowed = |id: WordId| candidates[id.index()];
    let (mut left_out, mut asked, mut probes) = (LeftOut::default(), Vec::new(), Vec::new());
    for (section, words) in &questions.questions {
        let Some(ids) = level.find_all(words, &mut left_out) else { continue };
        if let Some(&rare) = ids.iter().find(|&&id| !allowed(id)) {
            left_out.note(format!("word not among the {} most frequent", options.max_words), level.word(rare));
            continue;
        }
        probes.push(Probe::analogy([ids[0], ids[1], ids[2]].map(|id| (id, level.unit(id)))));
        asked.push((section, words, ids[3]));
    }
    if asked.is_empty() {
        return Err(level.too_few("no question can be answered", &left_out));
    }
    let mut items = Vec::new();
    for ((section, words, right), found) in asked.into_iter().zip(nearest(level.units(), &probes, 1, allowed)) {
        let answer = found.first().map(|neighbour| neighbour.id);
        let (correct, answer) = (answer == Some(right), answer.map_or("", |id| level.word(id)).into());
        items.push(Item { section: section.clone(), words: words.clone(), answer, correct });
    }
    let share = |items: &[Item]| items.iter().filter(|item| item.correct).count() as f64 / items.len() as f64;
    let section =
        |items: &[Item]| Section { name: items[0].section.clone(), questions: items.len(), accuracy: share(items) };
    let (accuracy, sections) = (share(&items), items.chunk_by(|a, b| a.section == b.section).map(section).collect());
    let interval = stats::wilson(accuracy, items.len());
    Ok(Analogy { options, accuracy, interval, questions: items.len(), left_out, sections, items })
}
