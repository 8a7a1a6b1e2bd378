//! Stimuli to be scored: sentences, or a table with a sentence or a word to a row.

use std::ops::Range;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::questions::carry;
use crate::table::{Account, Column, Row, Table};
use crate::text::{self, Rules};
use crate::{Error, Result, Setting};

/// A word, the text that it is part of, and its place there.
const WORD_COLUMNS: [Column; 3] = [
    Column::WORD,
    Column::label(&["item", "itemid", "story", "trial", "sentence", "sentenceid", "sentid", "textid"]).optional(),
    Column::number(&["position", "zone", "wordnumber", "wordnum"]).optional(),
];

/// What a row of a table holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rows {
    /// A sentence, or several.
    Sentences,
    /// A word or a region of a running text, as in a table of reading times.
    Words,
}

/// Texts, and the rows that they came from.
#[derive(Clone, Debug)]
pub struct Stimuli {
    /// What each row holds.
    pub kind: Rows,
    /// The rows. Each has one cell, with its text.
    pub rows: Vec<Row>,
    /// The headings of their other cells.
    pub other_headings: Vec<String>,
    /// How the table was read, if there was one.
    pub account: Option<Account>,
    /// The parts of each text, in reading order. A part is the rows that have it, since each reader may have a row.
    texts: Vec<Vec<Vec<usize>>>,
}

/// Stimuli, as a level's rules divide them.
pub(super) struct Divided {
    /// The words of each sentence.
    pub sentences: Vec<Vec<String>>,
    /// For each row, its words, counted through all the sentences.
    pub spans: Vec<Range<usize>>,
}

impl Stimuli {
    /// Stimuli of a sentence or several each.
    pub fn new(sentences: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let rows = (1..).zip(sentences).map(|(line, text)| Row { line, cells: vec![text.into()], others: Vec::new() });
        Self::of_sentences(rows.collect(), Vec::new(), None)
    }

    /// One running text, with a row for each of its words or regions.
    pub fn running(parts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let parts = Self::new(parts);
        Self { kind: Rows::Words, texts: vec![parts.texts.concat()], ..parts }
    }

    /// Reads a list or a table. Without a `kind`, its headings must tell it. `chosen` is empty, or names the column
    /// of sentences, or those of the words, their items and their positions.
    pub fn read(path: &Path, kind: Option<Rows>, chosen: &[String]) -> Result<Self> {
        let text = text::read_to_string(path)?;
        let kind = kind.map_or_else(|| kind_of(path, &text, chosen), Ok)?;
        match kind {
            Rows::Sentences => {
                let table = Table::parse(path, &text, &[Column::SENTENCE], chosen)?;
                Ok(Self::of_sentences(table.rows, table.other_headings, Some(table.account)))
            }
            Rows::Words => Self::of_words(Table::parse(path, &text, &WORD_COLUMNS, chosen)?),
        }
    }

    fn of_sentences(rows: Vec<Row>, other_headings: Vec<String>, account: Option<Account>) -> Self {
        let texts = (0..rows.len()).map(|row| vec![vec![row]]).collect();
        Self { kind: Rows::Sentences, rows, other_headings, account, texts }
    }

    fn of_words(mut table: Table) -> Result<Self> {
        let texts = if table.has(2) { texts_by_position(&table)? } else { texts_as_they_come(&table) };
        // The item and the position are carried along like any other column.
        for column in [2, 1] {
            let is_there = table.has(column);
            carry(&mut table, column, is_there);
        }
        let Table { rows, other_headings, account, .. } = table;
        Ok(Self { kind: Rows::Words, rows, other_headings, account: Some(account), texts })
    }

    /// Divides each text into sentences and words.
    pub(super) fn divide(&self, rules: Rules) -> Divided {
        let mut sentences = Vec::new();
        let mut spans = vec![0..0; self.rows.len()];
        let mut count = 0;
        for parts in &self.texts {
            let cells: Vec<&str> = parts.iter().map(|rows| self.rows[rows[0]].cells[0].as_str()).collect();
            let mut words = Vec::new();
            for (rows, cell) in parts.iter().zip(&cells) {
                let start = count + words.len();
                words.extend(rules.words(cell));
                for &row in rows {
                    spans[row] = start..count + words.len();
                }
            }
            count += words.len();
            // Text that is tokenized already has no stops to go by.
            if !rules.tokenized {
                for sentence in text::prose_sentences(&cells.join(" "), rules) {
                    let length = rules.words(sentence).len().min(words.len());
                    sentences.push(words.drain(..length).collect());
                }
            }
            sentences.push(words);
        }
        sentences.retain(|words| !words.is_empty());
        Divided { sentences, spans }
    }
}

/// What the rows of a table hold, going by its headings. A plain list holds sentences.
fn kind_of(path: &Path, text: &str, chosen: &[String]) -> Result<Rows> {
    let is_headed = |column: Column| {
        let table = Table::parse(path, text, &[column], &[]);
        table.ok().and_then(|table| table.account.columns[0].heading.clone()).filter(|heading| column.goes_by(heading))
    };
    if let Some(name) = chosen.first() {
        return Ok(if chosen.len() > 1 || Column::WORD.goes_by(name) { Rows::Words } else { Rows::Sentences });
    }
    match (is_headed(Column::SENTENCE), is_headed(Column::WORD)) {
        (Some(sentences), Some(words)) => {
            let cause = format!("it has both the columns {sentences:?} and {words:?}");
            Err(Error::file(path, format!("{cause}; say with {} which of them to score", Setting("rows"))))
        }
        (None, Some(_)) => Ok(Rows::Words),
        (_, None) => Ok(Rows::Sentences),
    }
}

/// Each stretch of rows with one item is a text.
fn texts_as_they_come(table: &Table) -> Vec<Vec<Vec<usize>>> {
    let rows: Vec<usize> = (0..table.rows.len()).collect();
    let items = rows.chunk_by(|&a, &b| table.rows[a].cells[1] == table.rows[b].cells[1]);
    items.map(|rows| rows.iter().map(|&row| vec![row]).collect()).collect()
}

/// Each item is a text, whose rows may stand anywhere and in any order.
fn texts_by_position(table: &Table) -> Result<Vec<Vec<Vec<usize>>>> {
    let mut numbers = FxHashMap::default();
    let mut items: Vec<Vec<(f64, usize)>> = Vec::new();
    for (index, row) in table.rows.iter().enumerate() {
        let number = *numbers.entry(&row.cells[1]).or_insert(items.len());
        items.resize(items.len().max(number + 1), Vec::new());
        items[number].push((table.number(row, 2)?, index));
    }
    let mut texts = Vec::new();
    for mut item in items {
        item.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut parts = Vec::new();
        for alike in item.chunk_by(|a, b| a.0 == b.0) {
            let first = &table.rows[alike[0].1];
            let mut rows = alike.iter().map(|&(_, row)| &table.rows[row]);
            if let Some(other) = rows.find(|row| row.cells[0] != first.cells[0]) {
                let clash = format!("{:?} has the item and position of {:?}", other.cells[0], first.cells[0]);
                let advice = format!(
                    "name the word, a column that tells the texts apart, and the position with {}",
                    Setting("columns")
                );
                return Err(table.fault(other, format!("{clash} in line {}; {advice}", first.line)));
            }
            parts.push(alike.iter().map(|&(_, row)| row).collect());
        }
        texts.push(parts);
    }
    Ok(texts)
}
