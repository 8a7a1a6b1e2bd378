//! Prints answers. For people, levels stand side by side. CSV, TSV and JSON have a row for each level.

use rustc_hash::FxHashSet;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::archive::LevelNumber;
use crate::cli::output::{self, Form};
use crate::query::{Match, Outcome, Questions, Unanswered};
use crate::table::{Cell, Row};
use crate::{Error, Result};

/// How many reasons standard error gives. The results mark every question that has no answer.
const NAMED: usize = 20;

/// Questions, and each level's outcomes in their order.
pub struct Answers<Q, T> {
    pub questions: Questions<Q>,
    pub levels: Vec<(LevelNumber, Vec<Outcome<T>>)>,
}

/// One level's reply to one question.
pub struct Reply<'a, T> {
    pub row: &'a Row,
    level: LevelNumber,
    pub outcome: &'a Outcome<T>,
}

/// A reply in JSON, with the account of the table that all replies share.
#[derive(Serialize)]
struct WithInput<'a> {
    #[serde(flatten)]
    object: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    input: Option<&'a Value>,
}

impl<Q, T> Answers<Q, T> {
    /// For each question, the reply of each level.
    pub fn replies(&self) -> impl Iterator<Item = Reply<'_, T>> {
        self.questions.rows.iter().enumerate().flat_map(move |(index, row)| {
            self.levels.iter().map(move |(level, outcomes)| Reply { row, level: *level, outcome: &outcomes[index] })
        })
    }

    /// A column's heading: the level, where there are several.
    fn heading(&self, level: LevelNumber, alone: &str) -> String {
        if self.levels.len() > 1 { format!("level {level}") } else { alone.into() }
    }

    /// Prints an object for each reply, with its answer under `key`.
    fn print_json(&self, query: fn(&Row) -> Value, key: &str, answer: fn(Option<&T>) -> Value) -> Result<()> {
        let other_headings = output::distinct(self.questions.other_headings.iter().map(String::as_str));
        let input = self.questions.account.as_ref().map(|account| json!(account));
        let object = |Reply { row, level, outcome }: Reply<T>| {
            let mut object =
                json!({"query": query(row), "level": level, "missing": [], key: answer(outcome.as_ref().ok())});
            if let Err(Unanswered { missing, reason }) = outcome {
                object["missing"] = json!(missing);
                object["reason"] = json!(reason);
            }
            if input.is_some() {
                object["line"] = row.line.into();
                object["other"] = other_headings.iter().cloned().zip(row.others.iter().cloned()).collect();
            }
            WithInput { object, input: input.as_ref() }
        };
        // One object at a time, since a batch may have millions.
        output::stream(|out| {
            serde_json::Serializer::pretty(&mut *out).collect_seq(self.replies().map(object))?;
            writeln!(out)
        })
    }

    /// Prints the rows that `answer` makes of each reply, between the question and the columns that all rows end with.
    fn print_long(
        &self,
        form: Form,
        headings: &[&str],
        query: fn(&Row) -> Vec<String>,
        answer: fn(Option<&T>) -> Vec<Vec<Cell>>,
    ) -> Result<()> {
        let mut headings = [headings, &["missing", "reason"]].concat();
        headings.extend(self.questions.other_headings.iter().map(String::as_str));
        let texts = |reply: &Reply<T>| (query(reply.row), reply.outcome.as_ref().err().map(missing_words));
        let texts: Vec<_> = self.replies().map(|reply| texts(&reply)).collect();
        let rows = self.replies().zip(&texts).flat_map(|(Reply { row, level, outcome }, (query, missing))| {
            answer(outcome.as_ref().ok()).into_iter().map(move |own_cells| {
                let mut cells: Vec<Cell> = query.iter().map(|text| Cell::Text(text)).collect();
                cells.push(Cell::Count(level.0.into()));
                cells.extend(own_cells);
                cells.push(missing.as_deref().map_or(Cell::Empty, Cell::Text));
                cells.push(outcome.as_ref().err().map_or(Cell::Empty, |unanswered| Cell::Text(&unanswered.reason)));
                cells.extend(row.others.iter().map(|cell| Cell::Carried(cell)));
                cells
            })
        });
        form.print(&headings, rows)
    }
}

fn missing_words(unanswered: &Unanswered) -> String {
    unanswered.missing.iter().map(|missing| missing.word.as_str()).collect::<Vec<_>>().join(" ")
}

/// What stands in a table in place of an answer.
fn mark(unanswered: &Unanswered) -> String {
    match unanswered.missing[..] {
        [] => format!("({})", unanswered.reason),
        _ => format!("(missing: {})", missing_words(unanswered)),
    }
}

/// A word, a sentence or an analogy as one text.
fn query_text(row: &Row) -> String {
    match &row.cells[..] {
        [a, b, c] => format!("{a} : {b} :: {c}"),
        cells => cells.concat(),
    }
}

/// Prints a ranked list of words for each question.
pub fn lists<Q>(answers: &Answers<Q, Vec<Match>>, form: Form) -> Result<()> {
    if form.json {
        return answers.print_json(|row| query_text(row).into(), "words", |words| json!(words.unwrap_or(&Vec::new())));
    }
    if form.dialect().is_some() {
        let headings = ["query", "level", "rank", "word", "cosine"];
        return answers.print_long(form, &headings, |row| vec![query_text(row)], ranked_cells);
    }
    let mut headings = vec!["query".into(), "rank".into()];
    for (level, _) in &answers.levels {
        headings.extend([answers.heading(*level, "word"), "cosine".into()]);
    }
    let mut lines = vec![[&headings[..], &answers.questions.other_headings].concat()];
    for (index, row) in answers.questions.rows.iter().enumerate() {
        let outcomes: Vec<_> = answers.levels.iter().map(|(_, outcomes)| &outcomes[index]).collect();
        let depth = outcomes.iter().map(|outcome| outcome.as_ref().map_or(0, Vec::len)).max().unwrap_or(0);
        for rank in 0..depth.max(1) {
            let mut line = vec![query_text(row), if depth > 0 { (rank + 1).to_string() } else { "-".into() }];
            for outcome in &outcomes {
                line.extend(match outcome.as_ref().map(|words| words.get(rank)) {
                    Ok(Some(Match { word, cosine })) => [word.clone(), format!("{cosine:.4}")],
                    _ if rank > 0 => Default::default(),
                    Ok(None) => ["(none)".into(), String::new()],
                    Err(unanswered) => [mark(unanswered), String::new()],
                });
            }
            line.extend_from_slice(&row.others);
            lines.push(line);
        }
    }
    output::table(lines)
}

/// The rank, word and cosine of each match, or one empty row, so that the question keeps its place.
fn ranked_cells(words: Option<&Vec<Match>>) -> Vec<Vec<Cell<'_>>> {
    let Some(words) = words.filter(|words| !words.is_empty()) else { return vec![vec![Cell::Empty; 3]] };
    let ranked = (1..).zip(words);
    ranked.map(|(rank, found)| vec![Cell::Count(rank), Cell::Text(&found.word), Cell::Number(found.cosine)]).collect()
}

/// Prints the cosine of each pair.
pub fn cosines(answers: &Answers<[String; 2], f64>, form: Form) -> Result<()> {
    if form.json {
        return answers.print_json(|row| json!(row.cells), "cosine", |cosine| json!(cosine));
    }
    if form.dialect().is_some() {
        let headings = ["word1", "word2", "level", "cosine"];
        return answers.print_long(
            form,
            &headings,
            |row| row.cells.clone(),
            |cosine| vec![vec![cosine.map_or(Cell::Empty, |&cosine| Cell::Number(cosine))]],
        );
    }
    let mut headings = vec!["word1".into(), "word2".into()];
    headings.extend(answers.levels.iter().map(|(level, _)| answers.heading(*level, "cosine")));
    let mut lines = vec![[&headings[..], &answers.questions.other_headings].concat()];
    for (index, row) in answers.questions.rows.iter().enumerate() {
        let mut line = row.cells.clone();
        for (_, outcomes) in &answers.levels {
            line.push(outcomes[index].as_ref().map_or_else(mark, |cosine| format!("{cosine:.4}")));
        }
        line.extend_from_slice(&row.others);
        lines.push(line);
    }
    output::table(lines)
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
