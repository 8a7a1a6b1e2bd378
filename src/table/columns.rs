//! Which columns of a file are the wanted ones.

use std::path::Path;

use super::records::Record;
use super::{count, is_missing, is_number};
use crate::{Error, Result, Setting};

/// How many rows may stand above the headings.
const MAX_TITLES: usize = 12;

/// A wanted column, with the headings that it goes by. The first of them names it in messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Column {
    headings: &'static [&'static str],
    kind: Kind,
    optional: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Word,
    Sentence,
    Label,
    Number,
}

impl Column {
    /// The words of a list.
    pub const WORD: Self = Self::word(&["word", "words", "token", "form", "term"]);
    /// The sentences of a list.
    pub const SENTENCE: Self = Self::sentence(&["sentence", "sentences", "text"]);
    /// How often a word occurs.
    pub const COUNT: Self = Self::number(&["count", "frequency", "freq", "occurrences"]);
    /// A list of words, which may have a number after each.
    pub const WORD_LIST: [Self; 2] = [Self::WORD, Self::number(&["count"]).optional()];
    /// The column headed `section`, or else the name in the last line such as `: family`. It is asked for last.
    pub const SECTION: Self = Self::label(&["section"]).optional();

    /// Words or tags. A column of numbers is not taken for these unless it is named.
    pub const fn word(headings: &'static [&'static str]) -> Self {
        Self { headings, kind: Kind::Word, optional: false }
    }

    /// Running text. In a plain list of it, spaces and the commas of prose do not divide columns.
    pub const fn sentence(headings: &'static [&'static str]) -> Self {
        Self { headings, kind: Kind::Sentence, optional: false }
    }

    /// Names or classes, which may be numbers.
    pub const fn label(headings: &'static [&'static str]) -> Self {
        Self { headings, kind: Kind::Label, optional: false }
    }

    /// Numbers.
    pub const fn number(headings: &'static [&'static str]) -> Self {
        Self { headings, kind: Kind::Number, optional: false }
    }

    /// The same column, which a table may lack.
    pub const fn optional(self) -> Self {
        Self { optional: true, ..self }
    }

    /// What the column is called in messages.
    pub fn role(&self) -> &'static str {
        self.headings[0]
    }

    /// Whether `heading` is one of its headings.
    pub fn goes_by(&self, heading: &str) -> bool {
        self.headings.iter().any(|known| same_heading(known, heading))
    }
}

/// Headings are equal but for case, spaces, and the marks that R and others put for spaces and brackets.
fn same_heading(a: &str, b: &str) -> bool {
    let plain = |heading: &str| heading.to_lowercase().replace(|c: char| c.is_whitespace() || "_.()".contains(c), "");
    plain(a) == plain(b)
}

/// The columns that a command wants of a file, and those that the user chose for them.
pub(super) struct Wanted<'a> {
    pub path: &'a Path,
    pub columns: &'a [Column],
    pub chosen: &'a [String],
}

impl Wanted<'_> {
    /// How many columns must be found.
    pub fn required(&self) -> usize {
        self.columns.iter().filter(|column| !column.optional).count().max(self.chosen.len())
    }

    /// Whether the file may be a plain list of sentences.
    pub fn is_prose(&self) -> bool {
        self.required() == 1 && self.columns[0].kind == Kind::Sentence && self.chosen.iter().all(|name| name == "1")
    }

    pub fn is_by_number(&self) -> bool {
        !self.chosen.is_empty() && self.chosen.iter().all(|name| name.parse::<usize>().is_ok())
    }

    /// The places, from 0, that the user's choice or else a known heading gives to the wanted column `index`.
    fn named(&self, index: usize, headings: &[String]) -> Vec<usize> {
        let fits = |place: &usize| match self.chosen.get(index) {
            Some(name) => {
                name.parse().map_or(same_heading(name, &headings[*place]), |number: usize| number == place + 1)
            }
            None => self.chosen.is_empty() && self.columns[index].goes_by(&headings[*place]),
        };
        (0..headings.len()).filter(fits).collect()
    }

    /// The record that names every required column.
    pub fn heading_row(&self, records: &[Record]) -> Option<usize> {
        let names_all =
            |record: &Record| (0..self.required()).all(|index| !self.named(index, &record.cells).is_empty());
        let at = records.iter().take(MAX_TITLES + 1).position(names_all)?;
        // Below other entries of a list, before its count, or in a clause of prose, `word` or `text` is no heading.
        let row = &records[at];
        let is_title = |above: &Record| above.filled() < row.filled() || above.cell(0).contains(' ');
        let in_clause = at > 0 && self.is_prose() && row.spaced && row.filled() > 1;
        let is_entry =
            self.required() == 1 && (!records[..at].iter().all(is_title) || row.is_measured_word() || in_clause);
        (!is_entry && !self.is_by_number()).then_some(at)
    }

    /// How many records are titles: those above the headings, or lone phrases above rows of several cells.
    pub fn titles(&self, records: &[Record]) -> usize {
        let is_phrase = |record: &Record| record.filled() == 1 && record.cells.iter().any(|cell| cell.contains(' '));
        let below_phrases = records.iter().take(MAX_TITLES + 1).position(|record| !is_phrase(record));
        let has_columns = |&at: &usize| records[at].filled() > 1 && !self.is_prose();
        self.heading_row(records).or(below_phrases.filter(has_columns)).unwrap_or(0)
    }

    /// Whether the first record names the columns: with a known heading, a label on top of numbers, or as pandas does.
    pub fn is_headed(&self, records: &[Record]) -> bool {
        let is_heading = |(place, cell): (usize, &String)| {
            self.columns.iter().any(|column| column.goes_by(cell))
                || records[0].filled() > 1 && is_label(cell) && holds_numbers(&records[1..], place)
        };
        let by_pandas = records[0].cells.len() > 1 && records[0].cell(0).is_empty() && records[0].cell(1) == "0";
        by_pandas
            || self.heading_row(records) == Some(0)
            || !records[0].is_measured_word() && records[0].cells.iter().enumerate().any(is_heading)
    }

    /// The place of each wanted column. `headings` has a cell for each column, and `present` lists those with data.
    pub fn locate(&self, headings: &[String], present: &[usize], data: &[Record]) -> Result<Vec<Option<usize>>> {
        let refusal = |cause: String| {
            let label = |place: usize| if headings[place].is_empty() { data[0].cell(place) } else { &headings[place] };
            let listed: Vec<_> =
                present.iter().take(40).map(|&place| format!("{} \"{:.40}\"", place + 1, label(place))).collect();
            let roles: Vec<_> = self.columns.iter().filter(|column| !column.optional).map(Column::role).collect();
            let advice = format!("name {} with {}, by heading or by number", roles.join(","), Setting("columns"));
            Err(Error::file(self.path, format!("{cause}. The columns are {}; {advice}", listed.join(", "))))
        };
        let mut places = Vec::new();
        for (index, column) in self.columns.iter().enumerate() {
            match (&self.named(index, headings)[..], self.chosen.get(index)) {
                ([_, _, ..], _) => return refusal(format!("several columns could be {}", column.role())),
                ([], Some(name)) => return refusal(format!("there is no column {name:?}")),
                (&[place], _) if places.contains(&Some(place)) => {
                    return refusal(format!("column {} is taken twice", place + 1));
                }
                (named, _) => places.push(named.first().copied()),
            }
        }
        if places.iter().take_while(|place| place.is_some()).count() >= self.required() {
            return Ok(places);
        }
        if !self.chosen.is_empty() || present.len() < self.required() {
            return refusal(format!("{} columns are needed", self.required().min(self.columns.len())));
        }
        // The columns are taken as they come, if there are no others and nothing speaks against it.
        for (index, &place) in present.iter().enumerate() {
            let suits = |column: &Column| match column.kind {
                _ if *column == Column::SECTION || column.optional && !headings[place].is_empty() => false,
                Kind::Word | Kind::Sentence => present.len() == 1 || !holds_numbers(data, place),
                Kind::Number => data.iter().any(|record| is_number(record.cell(place))),
                Kind::Label => true,
            };
            let role = places.iter().position(|&named| named == Some(place));
            if !role.map_or(self.columns.get(index).is_some_and(suits), |role| role == index) {
                return refusal("no known headings say which columns to use".into());
            }
        }
        Ok((0..self.columns.len()).map(|index| present.get(index).copied()).collect())
    }
}

/// Whether a column holds numbers, and otherwise only missing values.
pub(super) fn holds_numbers(records: &[Record], place: usize) -> bool {
    let mut cells = records.iter().map(|record| record.cell(place)).filter(|cell| !is_missing(cell)).peekable();
    cells.peek().is_some() && cells.all(is_number)
}

/// Whether a cell could name a column of numbers, rather than being a missing or a spoilt one of them.
fn is_label(cell: &str) -> bool {
    cell.starts_with(char::is_alphabetic)
        && !is_missing(cell)
        && !cell.split(' ').any(|part| part.parse::<f64>().is_ok())
}

/// The word list of Kelly et al. (2020) has no headings: a word, its rising index, its count and its tag letters.
pub(super) fn is_papers_word_list(records: &[Record]) -> bool {
    records.iter().all(|record| record.filled() == 4 && is_number(record.cell(1)) && is_number(record.cell(2)))
        && !holds_numbers(records, 3)
        && records.is_sorted_by(|a, b| count(a.cell(1)) < count(b.cell(1)))
}
