//! Which columns of a file are the wanted ones.

use std::path::Path;

use super::is_number;
use super::sheet::{Sheet, holds_numbers};
use crate::{Error, Result, Setting};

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

    /// Whether the user gave numbers alone, so that no heading is looked for.
    pub fn is_by_number(&self) -> bool {
        !self.chosen.is_empty() && self.chosen.iter().all(|name| name.parse::<usize>().is_ok())
    }

    /// Whether `cell` is a known heading, or one that the user chose.
    pub fn knows(&self, cell: &str) -> bool {
        self.columns.iter().any(|column| column.goes_by(cell))
            || self.chosen.iter().any(|name| name.parse::<usize>().is_err() && same_heading(name, cell))
    }

    /// Whether `cells` has a heading for every required column.
    pub fn is_named_by(&self, cells: &[String]) -> bool {
        !self.is_by_number() && (0..self.required()).all(|index| !self.named(index, cells).is_empty())
    }

    /// The places, from 0, that the user's choice or else a known heading gives to the wanted column `index`.
    fn named(&self, index: usize, headings: &[String]) -> Vec<usize> {
        let fits = |&place: &usize| match self.chosen.get(index) {
            Some(name) => {
                name.parse().map_or(same_heading(name, &headings[place]), |number: usize| number == place + 1)
            }
            None => self.chosen.is_empty() && self.columns[index].goes_by(&headings[place]),
        };
        (0..headings.len()).filter(fits).collect()
    }

    /// The place of each wanted column: by name, or else in order.
    pub fn locate(&self, sheet: &Sheet) -> Result<Vec<Option<usize>>> {
        let mut places = Vec::new();
        for (index, column) in self.columns.iter().enumerate() {
            let named = self.named(index, &sheet.headings);
            if named.len() > 1 {
                return Err(self.refusal(sheet, &format!("several columns could be {}", column.role())));
            } else if let Some(name) = self.chosen.get(index).filter(|_| named.is_empty()) {
                return Err(self.refusal(sheet, &format!("there is no column {name:?}")));
            } else if let Some(place) = named.first().filter(|&&place| places.contains(&Some(place))) {
                return Err(self.refusal(sheet, &format!("column {} is taken twice", place + 1)));
            }
            places.push(named.first().copied());
        }
        if places.iter().take_while(|place| place.is_some()).count() >= self.required() {
            Ok(places)
        } else if !self.chosen.is_empty() || sheet.places.len() < self.required() {
            Err(self.refusal(sheet, &format!("{} columns are needed", self.required().min(self.columns.len()))))
        } else if (0..sheet.places.len()).all(|index| self.suits_in_order(sheet, index, &places)) {
            Ok((0..self.columns.len()).map(|index| sheet.places.get(index).copied()).collect())
        } else {
            Err(self.refusal(sheet, "no known headings say which columns to use"))
        }
    }

    /// Whether the sheet's column `index` can be the wanted column `index`. `named` is where headings put each of those.
    fn suits_in_order(&self, sheet: &Sheet, index: usize, named: &[Option<usize>]) -> bool {
        let place = sheet.places[index];
        if let Some(role) = named.iter().position(|&named| named == Some(place)) {
            return role == index;
        }
        let Some(column) = self.columns.get(index) else { return false };
        if *column == Column::SECTION || column.optional && !sheet.headings[place].is_empty() {
            return false;
        }
        match column.kind {
            Kind::Word | Kind::Sentence => sheet.places.len() == 1 || !holds_numbers(&sheet.records, place),
            Kind::Number => sheet.records.iter().any(|record| is_number(record.cell(place))),
            Kind::Label => true,
        }
    }

    /// An error that lists the columns, each by its heading or its first cell, and says how to choose among them.
    fn refusal(&self, sheet: &Sheet, cause: &str) -> Error {
        let mut listed = Vec::new();
        for &place in sheet.places.iter().take(40) {
            let heading = &sheet.headings[place];
            let label = if heading.is_empty() { sheet.records[0].cell(place) } else { heading };
            listed.push(format!("{} \"{label:.40}\"", place + 1));
        }
        let roles: Vec<_> = self.columns.iter().filter(|column| !column.optional).map(Column::role).collect();
        let advice = format!("name {} with {}, by heading or by number", roles.join(","), Setting("columns"));
        Error::file(self.path, format!("{cause}. The columns are {}; {advice}", listed.join(", ")))
    }
}
