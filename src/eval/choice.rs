//! Multiple choice, as in the synonym test of the TOEFL: the level picks the option that is nearest to the cue.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Evaluation, Gold, LeftOut, Score, Subject, Test, only, stats};
use crate::algebra::vector;
use crate::archive::Level;
use crate::table::{Column, Table};
use crate::{Error, Result, Setting};

/// The answer comes before the options here, because their number varies.
const COLUMNS: [Column; 10] = [
    Column::word(&["cue", "question", "stem", "word"]),
    Column::label(&["answer", "correct", "key"]),
    Column::label(&["option1", "optiona", "choice1", "a", "distractor1"]),
    Column::label(&["option2", "optionb", "choice2", "b", "distractor2"]).optional(),
    Column::label(&["option3", "optionc", "choice3", "c", "distractor3"]).optional(),
    Column::label(&["option4", "optiond", "choice4", "d", "distractor4"]).optional(),
    Column::label(&["option5", "optione", "choice5", "e", "distractor5"]).optional(),
    Column::label(&["option6", "optionf", "choice6", "f", "distractor6"]).optional(),
    Column::label(&["option7", "optiong", "choice7", "g", "distractor7"]).optional(),
    Column::label(&["option8", "optionh", "choice8", "h", "distractor8"]).optional(),
];

/// A cue, with the right option and the wrong ones.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Question {
    /// The word that is asked about.
    pub cue: String,
    /// The right option.
    pub answer: String,
    /// The other options.
    pub distractors: Vec<String>,
}

impl Question {
    /// The cue, the answer, and then the distractors.
    fn words(&self) -> Vec<String> {
        [&self.cue, &self.answer].into_iter().chain(&self.distractors).cloned().collect()
    }
}

/// A test.
pub struct Questions {
    /// Where it came from.
    pub gold: Gold,
    /// The headings of the table's other columns.
    pub other_headings: Vec<String>,
    questions: Vec<Question>,
    /// Each question's cells in those columns.
    others: Vec<Vec<String>>,
}

impl Questions {
    /// Questions, under a name for results to show.
    pub fn new(name: impl AsRef<Path>, questions: Vec<Question>) -> Self {
        let others = vec![Vec::new(); questions.len()];
        Self { gold: Gold::new(name, &questions), other_headings: Vec::new(), questions, others }
    }

    /// Reads a table of a cue, its options and the answer. `columns` is empty, or names them in that order.
    ///
    /// Every answer is one of its options, or every one is an option's letter or its number from 1. Or else none is, and
    /// the options are the distractors; the columns must then be named, since no order shows which word is right.
    pub fn read(path: &Path, columns: &[String]) -> Result<Self> {
        let text = crate::text::read_to_string(path)?;
        let parse = |mut chosen: Vec<String>| {
            if let Some(answer) = chosen.pop() {
                chosen.insert(chosen.len().min(1), answer);
            }
            Table::parse(path, &text, &COLUMNS, &chosen)
        };
        if columns.len() > COLUMNS.len() {
            return Err(Error::invalid(format!("a question has at most {} options", COLUMNS.len() - 2)));
        }
        let mut table = parse(columns.into())?;
        let is_named =
            !columns.is_empty() || COLUMNS[1].goes_by(table.account.columns[1].heading.as_deref().unwrap_or(""));
        if !is_named {
            // With no heading to go by, the answer is the last column.
            let numbers = table.account.columns.iter().filter_map(|used| used.number);
            table = parse(numbers.map(|number| number.to_string()).collect())?;
        }

        // The whole table names its answers in one way, which is the one that fits more rows.
        let by_word: Vec<_> = table.rows.iter().map(|row| place_of_word(&row.cells[1], &row.cells[2..])).collect();
        let by_label: Vec<_> = table.rows.iter().map(|row| place_of_label(&row.cells[1], &row.cells[2..])).collect();
        let found = |places: &[Option<usize>]| places.iter().flatten().count();
        let places = if found(&by_label) > found(&by_word) { by_label } else { by_word };
        let options_are_distractors = is_named && found(&places) == 0;
        let mut questions = Vec::new();
        for (row, place) in table.rows.iter().zip(places) {
            let mut distractors = row.cells[2..].to_vec();
            let key = table.text(row, 1)?;
            let answer = match place {
                Some(place) => distractors.remove(place),
                None if options_are_distractors => key.to_owned(),
                None => {
                    let advice = format!("{} takes the cue, the options and then the answer", Setting("columns"));
                    return Err(table.fault(row, format!("the answer {key:?} is none of the options; {advice}")));
                }
            };
            distractors.retain(|option| !["", "NA"].contains(&option.as_str()));
            if distractors.is_empty() {
                return Err(table.fault(row, "a question needs two options or more"));
            }
            questions.push(Question { cue: table.text(row, 0)?.into(), answer, distractors });
        }
        let mut questions = Self::new(path, questions);
        questions.gold.read_as(table.account);
        questions.other_headings = table.other_headings;
        questions.others = table.rows.into_iter().map(|row| row.others).collect();
        Ok(questions)
    }
}

/// The option that is the word `key`.
fn place_of_word(key: &str, options: &[String]) -> Option<usize> {
    options.iter().position(|option| option.to_lowercase() == key.to_lowercase())
}

/// The option whose letter or number is `key`.
fn place_of_label(key: &str, options: &[String]) -> Option<usize> {
    let place = match key.to_lowercase().as_bytes() {
        [letter @ b'a'..=b'h'] => usize::from(letter - b'a'),
        [digit @ b'1'..=b'8'] => usize::from(digit - b'1'),
        _ => return None,
    };
    (!options[place].is_empty()).then_some(place)
}

/// How many questions a level answers rightly.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    /// The share of the questions scored that got the right answer.
    pub accuracy: f64,
    /// Wilson's 95% interval of `accuracy`.
    pub interval: [f64; 2],
    /// The accuracy of guessing.
    pub chance: f64,
    /// The number of questions scored.
    pub questions: usize,
    /// The questions not scored.
    pub left_out: LeftOut,
    /// Each question.
    pub items: Vec<Item>,
}

/// One question, as a level answered it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    /// The question.
    #[serde(flatten)]
    pub question: Question,
    /// The option nearest to the cue. A tie goes to a distractor.
    pub chosen: String,
    /// The cosine of the right option, less that of the nearest distractor.
    pub margin: f64,
    /// Whether the right option was chosen.
    pub correct: bool,
    /// The heading and the cell of each other column of the table.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other: Vec<(String, String)>,
}

impl Choice {
    fn of(items: Vec<Item>, left_out: LeftOut) -> Option<Self> {
        let questions = Some(items.len()).filter(|&count| count > 0)?;
        let accuracy = items.iter().filter(|item| item.correct).count() as f64 / questions as f64;
        let chances: Vec<f64> = items.iter().map(|item| 1.0 / (item.question.distractors.len() + 1) as f64).collect();
        let interval = stats::wilson(accuracy, questions);
        Some(Self { accuracy, interval, chance: stats::mean(&chances), questions, left_out, items })
    }
}

impl Evaluation for Choice {
    const NAME: &str = "choice";

    fn options(&self) -> impl Serialize {}

    fn left_out(&self) -> &LeftOut {
        &self.left_out
    }

    fn score(&self) -> Option<Score> {
        Some(Score { measure: "accuracy", value: self.accuracy, interval: Some(self.interval), items: self.questions })
    }

    fn item_names(&self) -> Vec<String> {
        self.items.iter().map(|item| item.question.words().join(" ")).collect()
    }

    fn narrowed(&self, kept: &[bool], left_out: LeftOut, _: Option<&Level>) -> Option<Self> {
        Self::of(only(&self.items, kept), left_out)
    }

    fn tests_against(&self, lower: &Self) -> Vec<Test> {
        Test::over_items("accuracy", [&self.items, &lower.items], |item| &item.question, |item| item.correct.into())
    }
}

/// Answers the questions of which `level` has every word.
pub fn evaluate(level: &Subject, questions: &Questions) -> Result<Choice> {
    let mut left_out = LeftOut::default();
    let mut items = Vec::new();
    for (question, others) in questions.questions.iter().zip(&questions.others) {
        let Some(ids) = level.find_all(&question.words(), &mut left_out) else { continue };
        let cosine = |id| vector::dot(level.unit(ids[0]), level.unit(id));
        let rivals = question.distractors.iter().zip(&ids[2..]).map(|(word, &id)| (word, cosine(id)));
        let Some((rival, rival_cosine)) = rivals.max_by(|a, b| a.1.total_cmp(&b.1)) else {
            left_out.note("question with one option", &question.cue);
            continue;
        };
        let margin = cosine(ids[1]) - rival_cosine;
        let correct = margin > 0.0;
        let chosen = if correct { &question.answer } else { rival };
        let other = questions.other_headings.iter().cloned().zip(others.iter().cloned()).collect();
        items.push(Item { question: question.clone(), chosen: chosen.clone(), margin, correct, other });
    }
    Choice::of(items, left_out.clone()).ok_or_else(|| level.too_few("no question can be answered", &left_out))
}
