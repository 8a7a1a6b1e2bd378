//! Prints answers. For people, levels stand side by side. CSV, TSV and JSON have a row for each level.

use rustc_hash::FxHashSet;
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::archive::LevelNumber;
use crate::cli::output::{self, Form};
use crate::query::{Lexicon, Missing, Outcome, Question, Questions, Unanswered};
use crate::table::{Account, Cell, Row};
use crate::{Error, Result};

/// How many reasons standard error gives. The results mark every question that has no answer.
const NAMED: usize = 20;

/// Questions, and each level's outcomes in their order.
pub struct Answers<Q, T> {
    pub questions: Questions<Q>,
    pub levels: Vec<(Lexicon, Vec<Outcome<T>>)>,
}

/// One level's reply to one question.
pub struct Reply<'a, T> {
    pub row: &'a Row,
    pub lexicon: &'a Lexicon,
    pub outcome: &'a Outcome<T>,
    /// The cells of the question that were taken as the sum of their words.
    phrases: Vec<&'a str>,
}

impl<T> Reply<'_, T> {
    /// The cells of the question for people, with a phrase as `ice + cream`.
    pub fn shown(&self) -> Vec<String> {
        let words = |cell| self.lexicon.phrase(cell).filter(|_| self.phrases.contains(&cell));
        self.row.cells.iter().map(|cell| words(cell).map_or(cell.clone(), |words| words.join(" + "))).collect()
    }

    /// How often each word of the question occurred.
    pub fn counts(&self) -> Vec<Option<u64>> {
        self.row.cells.iter().map(|word| self.lexicon.count(word)).collect()
    }
}

pub fn level_of(lexicon: &Lexicon) -> LevelNumber {
    lexicon.level().header.settings.level
}

/// A reply in JSON.
#[derive(Serialize)]
struct Object<'a> {
    #[serde(flatten)]
    answer: Value,
    level: LevelNumber,
    missing: &'a [Missing],
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    phrases: Vec<&'a str>,
    #[serde(flatten)]
    source: Option<Source<'a>>,
}

/// Where in a table a question stood.
#[derive(Serialize)]
struct Source<'a> {
    line: u64,
    other: Value,
    input: &'a Account,
}

impl<Q: Question, T> Answers<Q, T> {
    /// The reply of each level to one question.
    fn replies_to(&self, index: usize) -> impl Iterator<Item = Reply<'_, T>> {
        let row = &self.questions.rows[index];
        self.levels.iter().map(move |(lexicon, outcomes)| {
            let outcome = &outcomes[index];
            let is_phrase = |cell: &&str| Q::HAS_PHRASES && outcome.is_ok() && lexicon.phrase(cell).is_some();
            Reply { row, lexicon, outcome, phrases: row.cells.iter().map(String::as_str).filter(is_phrase).collect() }
        })
    }

    /// For each question, the reply of each level.
    pub fn replies(&self) -> impl Iterator<Item = Reply<'_, T>> {
        (0..self.questions.rows.len()).flat_map(|index| self.replies_to(index))
    }

    /// A column's heading: the level, where there are several.
    pub fn heading(&self, lexicon: &Lexicon, alone: &str) -> String {
        if self.levels.len() > 1 { format!("level {}", level_of(lexicon)) } else { alone.into() }
    }

    /// Prints an object for each reply, which starts with the keys of its `answer`.
    pub fn print_json(&self, answer: impl Fn(&Reply<T>) -> Value) -> Result<()> {
        let other_headings = output::distinct(self.questions.other_headings.iter().map(String::as_str));
        let objects = self.replies().map(|reply| {
            let unanswered = reply.outcome.as_ref().err();
            let other = || other_headings.iter().cloned().zip(reply.row.others.iter().cloned()).collect();
            Object {
                answer: answer(&reply),
                level: level_of(reply.lexicon),
                missing: unanswered.map_or(&[], |unanswered| &unanswered.missing),
                reason: unanswered.map(|unanswered| unanswered.reason.as_str()),
                source: (self.questions.account.as_ref()).map(|input| Source {
                    line: reply.row.line,
                    other: other(),
                    input,
                }),
                phrases: reply.phrases,
            }
        });
        // One object at a time, since a batch may have millions.
        output::stream(|out| {
            serde_json::Serializer::pretty(&mut *out).collect_seq(objects)?;
            writeln!(out)
        })
    }

    /// Prints the rows that `answer` makes of each reply, between the question and the columns that all rows end with.
    /// A question of several cells stays so, with its words' counts, if it `is_pair`.
    pub fn print_long(
        &self,
        form: Form,
        headings: &[&str],
        is_pair: bool,
        answer: impl Fn(Option<&T>) -> Vec<Vec<Cell>>,
    ) -> Result<()> {
        let mut headings = [headings, &["missing", "reason"]].concat();
        headings.extend(Q::HAS_PHRASES.then_some("phrases"));
        headings.extend(if is_pair { &["count1", "count2"][..] } else { &[] });
        headings.extend(self.questions.other_headings.iter().map(String::as_str));
        let texts = |reply: Reply<T>| {
            let query = if is_pair { String::new() } else { query_text(&reply.row.cells) };
            [query, reply.outcome.as_ref().err().map(missing_words).unwrap_or_default(), reply.phrases.join("|")]
        };
        let texts: Vec<_> = self.replies().map(texts).collect();
        let rows = self.replies().zip(&texts).flat_map(|(reply, [query, missing, phrases])| {
            let query = if is_pair { &reply.row.cells } else { std::slice::from_ref(query) };
            answer(reply.outcome.as_ref().ok()).into_iter().map(move |own_cells| {
                let mut cells: Vec<Cell> = query.iter().map(|text| Cell::Text(text)).collect();
                cells.push(Cell::Count(level_of(reply.lexicon).0.into()));
                cells.extend(own_cells);
                cells.push(Cell::Text(missing));
                cells.push(reply.outcome.as_ref().err().map_or(Cell::Empty, |lack| Cell::Text(&lack.reason)));
                cells.extend(Q::HAS_PHRASES.then_some(Cell::Text(phrases)));
                if is_pair {
                    cells.extend(reply.counts().into_iter().map(|count| count.map_or(Cell::Empty, Cell::Count)));
                }
                cells.extend(reply.row.others.iter().map(|cell| Cell::Carried(cell)));
                cells
            })
        });
        form.print(&headings, rows)
    }

    /// Prints a table for people, which has the other columns after these `headings` and the `lines` of each question.
    pub fn print_wide(&self, headings: Vec<String>, lines: impl Fn(&[Reply<T>]) -> Vec<Vec<String>>) -> Result<()> {
        let mut table = vec![[&headings[..], &self.questions.other_headings].concat()];
        for (index, row) in self.questions.rows.iter().enumerate() {
            for line in lines(&Vec::from_iter(self.replies_to(index))) {
                table.push([&line[..], &row.others].concat());
            }
        }
        output::table(table)
    }
}

fn missing_words(unanswered: &Unanswered) -> String {
    unanswered.missing.iter().map(|missing| missing.word.as_str()).collect::<Vec<_>>().join(" ")
}

/// What stands in a table in place of an answer.
pub fn mark(unanswered: &Unanswered) -> String {
    match unanswered.missing[..] {
        [] => format!("({})", unanswered.reason),
        _ => format!("(missing: {})", missing_words(unanswered)),
    }
}

/// A word, a sentence or an analogy as one text.
pub fn query_text(cells: &[String]) -> String {
    match cells {
        [a, b, c] => format!("{a} : {b} :: {c}"),
        cells => cells.concat(),
    }
}

/// Says why questions have no answer: in an error if that is `fatal`, and otherwise on standard error.
pub fn report(mut reasons: Vec<String>, fatal: bool) -> Result<()> {
    let mut seen = FxHashSet::default();
    reasons.retain(|reason| seen.insert(reason.clone()));
    if reasons.len() > NAMED {
        let more = reasons.len() - NAMED;
        reasons.truncate(NAMED);
        reasons.push(format!("and {more} more"));
    }
    if fatal && !reasons.is_empty() {
        return Err(Error::invalid(reasons.join("\n")));
    }
    for reason in reasons {
        eprintln!("{reason}");
    }
    Ok(())
}
