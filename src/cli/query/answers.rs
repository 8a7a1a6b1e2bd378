//! Answers as a table, CSV or JSON, and the exit status that missing words lead to.

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::asking::Answers;
use crate::archive::LevelNumber;
use crate::archive::foreign::spreadsheet::{Cell, write_row};
use crate::cli::output;
use crate::query::{Match, Missing};
use crate::{Error, Result};

/// How many missing words standard error names. The results mark them all.
const NAMED: usize = 20;

/// How answers are shown.
#[derive(clap::Args)]
pub struct Showing {
    /// Print JSON
    #[arg(long, conflicts_with = "csv")]
    json: bool,
    /// Print CSV, in long form
    #[arg(long)]
    csv: bool,
    /// Fail if any word is missing, not only if no question has an answer
    #[arg(long)]
    strict: bool,
}

/// One level's answer to one question.
#[derive(Serialize)]
struct Record<'a, Q, A> {
    query: &'a Q,
    level: LevelNumber,
    missing: &'a [Missing],
    #[serde(flatten)]
    answer: A,
}

/// For each question, each level's answer, as `shape` gives it.
fn records<'a, Q, T, A>(
    questions: &'a [Q],
    levels: &'a [Answers<T>],
    shape: impl Fn(Option<&'a T>) -> A,
) -> Vec<Record<'a, Q, A>> {
    let pairs = questions.iter().enumerate().flat_map(|question| levels.iter().map(move |level| (question, level)));
    let record = |((index, query), (level, answers)): ((usize, &'a Q), &'a Answers<T>)| {
        let missing = answers[index].as_ref().err().map_or(&[][..], Vec::as_slice);
        Record { query, level: *level, missing, answer: shape(answers[index].as_ref().ok()) }
    };
    pairs.map(record).collect()
}

/// A column's heading: the level, where there are several.
fn heading<T>(levels: &[Answers<T>], level: LevelNumber, alone: &str) -> String {
    if levels.len() > 1 { format!("level {level}") } else { alone.into() }
}

fn words_of(missing: &[Missing]) -> String {
    missing.iter().map(|missing| missing.word.as_str()).collect::<Vec<_>>().join(" ")
}

fn mark(missing: &[Missing]) -> String {
    format!("(missing: {})", words_of(missing))
}

impl Showing {
    /// Prints a ranked list of words for each question.
    pub fn lists(&self, questions: &[String], levels: &[Answers<Vec<Match>>]) -> Result<()> {
        #[derive(Serialize)]
        struct List<'a> {
            words: &'a [Match],
        }
        let records = records(questions, levels, |words| List { words: words.map_or(&[], Vec::as_slice) });
        if self.json {
            output::json(&records)?;
        } else if self.csv {
            output::stream(|out| {
                write_row(out, ["query", "level", "rank", "word", "cosine", "missing"].map(Cell::Text))?;
                for Record { query, level, missing, answer } in &records {
                    let start = [Cell::Text(query), Cell::Count(level.0.into())];
                    for (rank, Match { word, cosine }) in (1..).zip(answer.words) {
                        let rest = [Cell::Count(rank), Cell::Text(word), Cell::Number(*cosine), Cell::Empty];
                        write_row(out, start.into_iter().chain(rest))?;
                    }
                    if answer.words.is_empty() {
                        write_row(
                            out,
                            start.into_iter().chain([Cell::Empty; 3]).chain([Cell::Text(&words_of(missing))]),
                        )?;
                    }
                }
                Ok(())
            })?;
        } else {
            let headings = levels.iter().flat_map(|(level, _)| [heading(levels, *level, "word"), "cosine".into()]);
            let mut rows = vec![["query".into(), "rank".into()].into_iter().chain(headings).collect()];
            for answers in records.chunks(levels.len()) {
                let depth = answers.iter().map(|record| record.answer.words.len()).max().unwrap_or(0);
                for rank in 0..depth.max(1) {
                    let cells = answers.iter().flat_map(|record| match record.answer.words.get(rank) {
                        Some(Match { word, cosine }) => [word.clone(), format!("{cosine:.4}")],
                        None if rank > 0 => Default::default(),
                        None if record.missing.is_empty() => ["(none)".into(), String::new()],
                        None => [mark(record.missing), String::new()],
                    });
                    let rank = if depth > 0 { (rank + 1).to_string() } else { "-".into() };
                    rows.push([answers[0].query.clone(), rank].into_iter().chain(cells).collect());
                }
            }
            output::table(rows)?;
        }
        self.conclude(&records)
    }

    /// Prints the cosine of each pair.
    pub fn cosines(&self, pairs: &[[String; 2]], levels: &[Answers<f64>]) -> Result<()> {
        #[derive(Serialize)]
        struct Cosine {
            cosine: Option<f64>,
        }
        let records = records(pairs, levels, |cosine| Cosine { cosine: cosine.copied() });
        if self.json {
            output::json(&records)?;
        } else if self.csv {
            output::stream(|out| {
                write_row(out, ["word1", "word2", "level", "cosine", "missing"].map(Cell::Text))?;
                records.iter().try_for_each(|Record { query: [a, b], level, missing, answer }| {
                    let (level, cosine) =
                        (Cell::Count(level.0.into()), answer.cosine.map_or(Cell::Empty, Cell::Number));
                    write_row(out, [Cell::Text(a), Cell::Text(b), level, cosine, Cell::Text(&words_of(missing))])
                })
            })?;
        } else {
            let headings = levels.iter().map(|(level, _)| heading(levels, *level, "cosine"));
            let mut rows = vec![["word1".into(), "word2".into()].into_iter().chain(headings).collect()];
            for answers in records.chunks(levels.len()) {
                let cells = answers.iter().map(|record| {
                    record.answer.cosine.map_or_else(|| mark(record.missing), |cosine| format!("{cosine:.4}"))
                });
                rows.push(answers[0].query.iter().cloned().chain(cells).collect());
            }
            output::table(rows)?;
        }
        self.conclude(&records)
    }

    fn conclude<Q, A>(&self, records: &[Record<Q, A>]) -> Result<()> {
        let answered = records.iter().any(|record| record.missing.is_empty());
        report_missing(records.iter().flat_map(|record| record.missing), self.strict || !answered)
    }
}

/// Names the `missing` words: in an error if they are `fatal`, and otherwise on standard error.
pub fn report_missing<'a>(missing: impl IntoIterator<Item = &'a Missing>, fatal: bool) -> Result<()> {
    let mut seen = FxHashSet::default();
    let distinct: Vec<_> = missing.into_iter().filter(|missing| seen.insert(&missing.word)).collect();
    let mut lines: Vec<String> = distinct.iter().take(NAMED).map(ToString::to_string).collect();
    if distinct.len() > NAMED {
        lines.push(format!("and {} more words are not", distinct.len() - NAMED));
    }
    if fatal && !lines.is_empty() {
        return Err(Error::invalid(lines.join("\n")));
    }
    lines.iter().for_each(|line| eprintln!("{line}"));
    Ok(())
}
