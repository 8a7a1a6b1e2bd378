//! Batches of questions, typed or from a table. One that cannot be answered keeps its place, with the reason.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::{Answer, Cloze, Missing};
use crate::table::{Account, Column, Row, Table};
use crate::{Error, Result};

const FIRST_RESPONSE: &str = "first response";

/// A table of verbal fluency.
const RESPONSES: [Column; 3] = [
    Column::label(&["participant", "subject", "id"]),
    Column::word(&["response", "word", "item", "entry"]),
    Column::label(&["list", "listnum"]).optional(),
];

/// A kind of question, as a row of a table holds it.
pub trait Question: Sized {
    /// The columns to read. Any after the first [`WIDTH`](Self::WIDTH) are optional, and are only carried along.
    const COLUMNS: &[Column];
    /// How many cells make a question.
    const WIDTH: usize;
    /// Whether a cell of several words is a [phrase](super::Lexicon::phrase).
    const HAS_PHRASES: bool = true;

    /// The question that `WIDTH` cells ask.
    fn from_cells(cells: &[String]) -> Result<Self>;
}

impl Question for String {
    const COLUMNS: &[Column] = &Column::WORD_LIST;
    const WIDTH: usize = 1;

    fn from_cells(cells: &[String]) -> Result<Self> {
        Ok(cells[0].clone())
    }
}

impl Question for [String; 2] {
    const COLUMNS: &[Column] = &[Column::word(&["word1", "prime", "cue"]), Column::word(&["word2", "target"])];
    const WIDTH: usize = 2;

    fn from_cells(cells: &[String]) -> Result<Self> {
        Ok([0, 1].map(|at| cells[at].clone()))
    }
}

impl Question for [String; 3] {
    // Published analogies come with their answers, in sections.
    const COLUMNS: &[Column] = &[
        Column::word(&["word1"]),
        Column::word(&["word2"]),
        Column::word(&["word3"]),
        Column::word(&["word4"]).optional(),
        Column::SECTION,
    ];
    const WIDTH: usize = 3;

    fn from_cells(cells: &[String]) -> Result<Self> {
        Ok([0, 1, 2].map(|at| cells[at].clone()))
    }
}

impl Question for Cloze {
    const COLUMNS: &[Column] = &[Column::SENTENCE];
    const WIDTH: usize = 1;
    const HAS_PHRASES: bool = false;

    fn from_cells(cells: &[String]) -> Result<Self> {
        cells[0].parse()
    }
}

/// Why a question has no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unanswered {
    /// The words that the level lacks. If there are none, the question itself is at fault.
    pub missing: Vec<Missing>,
    /// The reason, in a few words.
    pub reason: String,
}

impl Unanswered {
    /// Whether an answer was due. The first response of a list has nothing to be compared with.
    pub fn is_fault(&self) -> bool {
        self.reason != FIRST_RESPONSE
    }
}

/// The answer to one row, or why it has none.
pub type Outcome<T> = Result<T, Unanswered>;

/// Questions of one kind, with whatever else their table holds.
#[derive(Clone, Debug)]
pub struct Questions<Q> {
    /// The cells of each question, and the other cells of its row.
    pub rows: Vec<Row>,
    /// The headings of the other cells.
    pub other_headings: Vec<String>,
    /// How the table was read, if there was one.
    pub account: Option<Account>,
    /// The questions that can be put to a level.
    sound: Vec<Q>,
    /// For each row, why it is not among those.
    faults: Vec<Option<String>>,
}

impl<Q: Question> Questions<Q> {
    /// Questions from a flat list of their cells, as on a command line.
    pub fn new(cells: &[String]) -> Result<Self> {
        if !cells.len().is_multiple_of(Q::WIDTH) {
            let cause = format!("each question takes {} words, so {} cannot be right", Q::WIDTH, cells.len());
            return Err(Error::invalid(cause));
        }
        let row = |(line, cells): (u64, &[String])| Row { line, cells: cells.into(), others: Vec::new() };
        Ok(Self::from_rows((1..).zip(cells.chunks(Q::WIDTH)).map(row).collect(), Vec::new(), None))
    }

    /// Reads a table. `chosen` names its columns, as for [`Table::read`].
    pub fn read(path: &Path, chosen: &[String]) -> Result<Self> {
        let mut table = Table::read(path, Q::COLUMNS, chosen)?;
        for column in (Q::WIDTH..Q::COLUMNS.len()).rev() {
            carry_if_filled(&mut table, column);
        }
        Ok(Self::from_rows(table.rows, table.other_headings, Some(table.account)))
    }

    fn from_rows(rows: Vec<Row>, other_headings: Vec<String>, account: Option<Account>) -> Self {
        let mut sound = Vec::new();
        let mut faults = Vec::new();
        for row in &rows {
            let question = match row.cells.iter().position(String::is_empty) {
                Some(column) => Err(format!("{} is empty", Q::COLUMNS[column].role())),
                None => Q::from_cells(&row.cells).map_err(|fault| fault.to_string()),
            };
            faults.push(question.as_ref().err().cloned());
            sound.extend(question);
        }
        Self { rows, other_headings, account, sound, faults }
    }

    /// An outcome for each row. `answer` gets the questions that are sound, and must answer each in turn.
    pub fn ask<T>(&self, answer: impl FnOnce(&[Q]) -> Result<Vec<Answer<T>>>) -> Result<Vec<Outcome<T>>> {
        let mut answers = answer(&self.sound)?.into_iter();
        let outcome = |fault: &Option<String>| match fault {
            Some(reason) => Err(Unanswered { missing: Vec::new(), reason: reason.clone() }),
            None => {
                let answer = answers.next().expect("an answer for each question");
                answer.map_err(|missing| Unanswered { missing, reason: "not in the vocabulary".into() })
            }
        };
        Ok(self.faults.iter().map(outcome).collect())
    }
}

impl Questions<[String; 2]> {
    /// One list of responses, each as a pair with the one before it.
    pub fn responses(words: &[String]) -> Result<Self> {
        let previous = [None].into_iter().chain(words.iter().cloned().map(Some)).collect();
        Ok(Self::paired(Questions::<String>::new(words)?.rows, previous))
    }

    /// Reads a table of verbal fluency, whose columns are the participant, the response and perhaps the list. Each row
    /// becomes a pair: the response before it, by that participant in that list, and its own.
    pub fn read_responses(path: &Path, chosen: &[String]) -> Result<Self> {
        let mut table = Table::read(path, &RESPONSES, chosen)?;
        let mut latest = FxHashMap::default();
        let mut previous = Vec::new();
        for row in &table.rows {
            let participant = table.text(row, 0)?;
            let list = if table.has(2) { table.text(row, 2)? } else { "" };
            previous.push(latest.insert((participant, list), &row.cells[1]).cloned());
        }
        carry_if_filled(&mut table, 2);
        carry_if_filled(&mut table, 0);
        Ok(Self {
            other_headings: table.other_headings,
            account: Some(table.account),
            ..Self::paired(table.rows, previous)
        })
    }

    fn paired(responses: Vec<Row>, previous: Vec<Option<String>>) -> Self {
        let mut questions = Self::from_rows(Vec::new(), Vec::new(), None);
        for (mut row, previous) in responses.into_iter().zip(previous) {
            let fault = match previous.as_deref() {
                _ if row.cells[0].is_empty() => Some("the response is empty"),
                None => Some(FIRST_RESPONSE),
                Some("") => Some("the response before is empty"),
                Some(_) => None,
            };
            row.cells.insert(0, previous.unwrap_or_default());
            if fault.is_none() {
                questions.sound.push([0, 1].map(|at| row.cells[at].clone()));
            }
            questions.faults.push(fault.map(String::from));
            questions.rows.push(row);
        }
        questions
    }
}

/// As [`carry`], and drops the column if it is empty.
fn carry_if_filled(table: &mut Table, column: usize) {
    carry(table, column, table.rows.iter().any(|row| !row.cells[column].is_empty()));
}

/// Takes `column` out of the wanted ones. If it `is_kept`, it becomes the first of the other columns.
pub(super) fn carry(table: &mut Table, column: usize, is_kept: bool) {
    if is_kept {
        let used = &table.account.columns[column];
        table.other_headings.insert(0, used.heading.as_ref().unwrap_or(&used.role).clone());
    }
    for row in &mut table.rows {
        let cell = row.cells.remove(column);
        if is_kept {
            row.others.insert(0, cell);
        }
    }
}
