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

    pub(super) fn role(&self) -> &'static str {
        self.headings[0]
    }

    pub(crate) fn goes_by(&self, heading: &str) -> bool {
        self.headings.iter().any(|known| same_heading(known, heading))
    }
}

/// Headings are equal but for case, spaces, and the marks that R and others put for spaces and brackets.
fn same_heading(a: &str, b: &str) -> bool {
    let plain = |heading: &str| heading.to_lowercase().replace(|c: char| c.is_whitespace() || "_.()".contains(c), "");
    plain(a) == plain(b)
}

/// Where the columns of a file are. Places count from 0.
pub(super) struct Layout {
    /// Whether the first record holds headings.
    pub headed: bool,
    pub headings: Vec<String>,
    /// The place of each wanted column.
    pub places: Vec<Option<usize>>,
    pub others: Vec<usize>,
}

/// The columns that a command wants, and those that the user chose for them.
pub(super) struct Wanted<'a> {
    path: &'a Path,
    pub columns: &'a [Column],
    chosen: &'a [String],
    /// How many columns must be found.
    pub required: usize,
}

impl<'a> Wanted<'a> {
    pub fn new(path: &'a Path, columns: &'a [Column], chosen: &'a [String]) -> Result<Self> {
        let required = columns.iter().filter(|column| !column.optional).count();
        let wanted = Self { path, columns, chosen, required: required.max(chosen.len()) };
        if !chosen.is_empty() && !(required..=columns.len()).contains(&chosen.len()) {
            return Err(Error::invalid(format!("{} takes {}", Setting("columns"), wanted.roles())));
        }
        Ok(wanted)
    }

    fn roles(&self) -> String {
        let role =
            |column: &Column| if column.optional { format!("[{}]", column.role()) } else { column.role().into() };
        self.columns.iter().map(role).collect::<Vec<_>>().join(",")
    }

    pub fn has_sections(&self) -> bool {
        self.columns.contains(&Column::SECTION)
    }

    pub fn is_prose(&self) -> bool {
        self.required == 1 && self.columns[0].kind == Kind::Sentence && self.chosen.iter().all(|name| name == "1")
    }

    pub fn is_by_number(&self) -> bool {
        !self.chosen.is_empty() && self.chosen.iter().all(|name| name.parse::<usize>().is_ok())
    }

    /// The places whose `headings` name the wanted column `index`, or the place that was chosen by its number.
    fn named(&self, index: usize, headings: &[String]) -> Vec<usize> {
        let fits = |heading: &str| match self.chosen.get(index) {
            Some(name) => same_heading(name, heading),
            None => self.chosen.is_empty() && self.columns[index].goes_by(heading),
        };
        match self.chosen.get(index).and_then(|name| name.parse::<usize>().ok()) {
            Some(number) => Vec::from_iter(number.checked_sub(1)),
            None => (0..headings.len()).filter(|&place| fits(&headings[place])).collect(),
        }
    }

    /// The record that names every required column.
    pub fn heading_row(&self, records: &[Record]) -> Option<usize> {
        let names_all = |record: &Record| (0..self.required).all(|index| !self.named(index, &record.cells).is_empty());
        let at = records.iter().take(MAX_TITLES + 1).position(names_all).filter(|_| !self.is_by_number())?;
        // Below other words of a list, `word` is one of them.
        let is_title = |above: &Record| above.filled() < records[at].filled() || above.cell(0).contains(' ');
        (self.required > 1 || records[..at].iter().all(is_title)).then_some(at)
    }

    /// How many records are titles: those above the headings, or lone phrases above rows of several cells.
    pub fn titles(&self, records: &[Record]) -> usize {
        let is_phrase = |record: &Record| record.filled() == 1 && record.cells.iter().any(|cell| cell.contains(' '));
        let below_phrases = records.iter().take(MAX_TITLES + 1).position(|record| !is_phrase(record));
        let may_have_titles = |&at: &usize| records[at].filled() > 1 && !self.is_prose();
        self.heading_row(records).or(below_phrases.filter(may_have_titles)).unwrap_or(0)
    }

    /// Finds the columns in `records`, which start below any titles.
    pub fn locate(&self, records: &[Record]) -> Result<Layout> {
        let first = &records[0];
        let width = records.iter().map(|record| record.cells.len()).max().unwrap_or(0);
        let mut present: Vec<usize> =
            (0..width).filter(|&place| records.iter().any(|record| !record.cell(place).is_empty())).collect();
        // R and pandas number the rows in a first column with no name.
        let indexed = present.len() > 1
            && ["", "Unnamed: 0"].contains(&first.cell(present[0]))
            && records.len() > 1
            && records[1..].iter().all(|record| count(record.cell(present[0])).is_some());
        if indexed {
            present.remove(0);
        }

        let paper = is_papers_word_list(records);
        let mut headings =
            if paper { ["word", "index", "count", "letters"].map(String::from).into() } else { first.cells.clone() };
        let mut named: Vec<Vec<usize>> = (0..self.columns.len()).map(|index| self.named(index, &headings)).collect();
        let all_named = named[..self.required].iter().all(|places| !places.is_empty());
        if !all_named && self.chosen.is_empty() {
            named = self.in_order(&present, &named, records)?;
        }
        let places: Vec<Option<usize>> = named.iter().map(|places| places.first().copied()).collect();
        for (index, column) in self.columns.iter().enumerate() {
            let cause = match (&named[index][..], self.chosen.get(index)) {
                ([_, _, ..], _) => format!("several columns could be {}", column.role()),
                ([], Some(name)) => format!("no column is headed {name:?}"),
                (&[place], _) if place >= width => format!("there is no column {}", place + 1),
                (&[place], _) if places[..index].contains(&Some(place)) => {
                    format!("column {} is taken twice", place + 1)
                }
                _ => continue,
            };
            return Err(self.refusal(&cause, &present, first));
        }

        let headed =
            !paper && (indexed || all_named && !self.is_by_number() || self.starts_with_headings(records, &places));
        if !headed && !paper {
            headings.clear();
        }
        present.retain(|&place| !places.contains(&Some(place)));
        Ok(Layout { headed, headings, places, others: present })
    }

    /// Takes the columns as they come, if there are no others and nothing speaks against it.
    fn in_order(&self, present: &[usize], named: &[Vec<usize>], records: &[Record]) -> Result<Vec<Vec<usize>>> {
        let fits = |(index, &place): (usize, &usize)| {
            let Some(column) = self.columns.get(index).filter(|&&column| column != Column::SECTION) else {
                return false;
            };
            let named_otherwise =
                named.iter().enumerate().any(|(other, places)| other != index && places.contains(&place));
            let numbers = holds_numbers(&records[usize::from(records.len() > 1)..], place);
            // An optional column is taken only by its own heading, if the table has headings.
            let misnamed = column.optional && named[index].is_empty() && is_label(records[0].cell(place)) && numbers;
            let suits = match column.kind {
                Kind::Word | Kind::Sentence => !numbers || present.len() == 1,
                Kind::Number => records.iter().any(|record| is_number(record.cell(place))),
                Kind::Label => true,
            };
            suits && !named_otherwise && !misnamed
        };
        if present.len() < self.required {
            return Err(self.refusal("there are too few columns", present, &records[0]));
        }
        if !present.iter().enumerate().all(fits) {
            return Err(self.refusal("no known headings say which columns to use", present, &records[0]));
        }
        Ok((0..self.columns.len()).map(|index| Vec::from_iter(present.get(index).copied())).collect())
    }

    /// Whether the first record has a known heading, or a label on top of numbers that are not wanted as words.
    fn starts_with_headings(&self, records: &[Record], places: &[Option<usize>]) -> bool {
        records[0].cells.iter().enumerate().any(|(place, cell)| {
            let column = places.iter().position(|&taken| taken == Some(place)).map(|index| self.columns[index]);
            let wants_text = column.is_some_and(|column| matches!(column.kind, Kind::Word | Kind::Sentence));
            self.columns.iter().any(|column| column.goes_by(cell))
                || !wants_text && is_label(cell) && holds_numbers(&records[1..], place)
        })
    }

    fn refusal(&self, cause: &str, present: &[usize], first: &Record) -> Error {
        let describe = |&place: &usize| format!("{} \"{:.40}\"", place + 1, first.cell(place));
        let listed: Vec<String> = present.iter().take(40).map(describe).collect();
        let advice = format!("name {} with {}, by heading or by number", self.roles(), Setting("columns"));
        Error::line(self.path, first.line, format!("{cause}. The columns are {}; {advice}", listed.join(", ")))
    }
}

/// Whether a column holds numbers, and otherwise only missing values.
fn holds_numbers(records: &[Record], place: usize) -> bool {
    let mut cells = records.iter().map(|record| record.cell(place)).filter(|cell| !is_missing(cell)).peekable();
    cells.peek().is_some() && cells.all(is_number)
}

/// Whether a cell could name a column of numbers, rather than being a missing or a spoilt one of them.
fn is_label(cell: &str) -> bool {
    cell.starts_with(char::is_alphabetic) && !is_missing(cell) && !cell.split(' ').any(is_number)
}

/// The word list of Kelly et al. (2020) has no headings: a word, its rising index, its count and its tag letters.
fn is_papers_word_list(records: &[Record]) -> bool {
    let fits = |record: &Record| {
        record.filled() == 4
            && count(record.cell(1)).is_some()
            && count(record.cell(2)).is_some()
            && !is_number(record.cell(3))
    };
    records.iter().all(fits) && records.is_sorted_by(|a, b| count(a.cell(1)) < count(b.cell(1)))
}
