//! How each kind of answer is laid out: ranked lists, cosines of pairs, and fields of single words.

use serde::Serialize;
use serde_json::{Value, json};

use super::answers::{Answers, Reply, level_of, mark, query_text};
use crate::Result;
use crate::cli::output::{Form, for_people, optional};
use crate::query::{Filler, Match, Question};
use crate::table::Cell;

/// An entry of a ranked list.
pub trait Ranked: Serialize {
    /// The heading of what it is ranked by.
    const MEASURE: &str;

    fn word_and_value(&self) -> (&str, f64);
}

impl Ranked for Match {
    const MEASURE: &str = "cosine";

    fn word_and_value(&self) -> (&str, f64) {
        (&self.word, self.cosine)
    }
}

impl Ranked for Filler {
    const MEASURE: &str = "share";

    fn word_and_value(&self) -> (&str, f64) {
        (&self.word, self.share)
    }
}

/// Prints a ranked list of words for each question.
pub fn lists<Q: Question, R: Ranked>(answers: Answers<Q, Vec<R>>, form: Form) -> Result<()> {
    if form.json {
        return answers.print_json(|reply| {
            json!({"query": query_text(&reply.row.cells), "words": reply.outcome.as_deref().unwrap_or_default()})
        });
    }
    if form.dialect().is_some() {
        return answers.print_long(form, &["query", "level", "rank", "word", R::MEASURE], false, ranked_cells);
    }
    let mut headings = vec!["query".into(), "rank".into()];
    for (lexicon, _) in &answers.levels {
        headings.extend([answers.heading(lexicon, "word"), R::MEASURE.into()]);
    }
    answers.print_wide(headings, |replies| {
        let depth = replies.iter().map(|reply| reply.outcome.as_ref().map_or(0, Vec::len)).max().unwrap_or(0);
        let mut lines = Vec::new();
        for rank in 0..depth.max(1) {
            let mut line = vec![query_text(&replies[0].shown())];
            line.push(if depth > 0 { (rank + 1).to_string() } else { "-".into() });
            for reply in replies {
                line.extend(match reply.outcome.as_ref().map(|words| words.get(rank).map(R::word_and_value)) {
                    Ok(Some((word, value))) => [word.into(), format!("{value:.4}")],
                    _ if rank > 0 => Default::default(),
                    Ok(None) => ["(none)".into(), String::new()],
                    Err(unanswered) => [mark(unanswered), String::new()],
                });
            }
            lines.push(line);
        }
        lines
    })
}

/// The rank, word and value of each entry, or one empty row, so that the question keeps its place.
fn ranked_cells<R: Ranked>(words: Option<&Vec<R>>) -> Vec<Vec<Cell<'_>>> {
    let Some(words) = words.filter(|words| !words.is_empty()) else { return vec![vec![Cell::Empty; 3]] };
    let ranked = (1..).zip(words.iter().map(R::word_and_value));
    ranked.map(|(rank, (word, value))| vec![Cell::Count(rank), Cell::Text(word), Cell::Number(value)]).collect()
}

/// Prints the cosine of each pair, whose words go under the headings `first` and `second`.
pub fn cosines(answers: Answers<[String; 2], f64>, form: Form, [first, second]: [&str; 2]) -> Result<()> {
    if form.json {
        return answers.print_json(
            |reply| json!({"query": reply.row.cells, "counts": reply.counts(), "cosine": reply.outcome.as_ref().ok()}),
        );
    }
    if form.dialect().is_some() {
        return answers.print_long(form, &[first, second, "level", "cosine"], true, |cosine| {
            vec![vec![optional(cosine.copied())]]
        });
    }
    let mut headings = Vec::from([first, "count1", second, "count2"].map(String::from));
    headings.extend(answers.levels.iter().map(|(lexicon, _)| answers.heading(lexicon, "cosine")));
    answers.print_wide(headings, |replies| {
        let mut line = Vec::new();
        for (word, count) in replies[0].shown().into_iter().zip(replies[0].counts()) {
            line.extend([word, count.map_or(String::new(), |count| count.to_string())]);
        }
        line.extend(
            replies.iter().map(|reply| reply.outcome.as_ref().map_or_else(mark, |cosine| format!("{cosine:.4}"))),
        );
        vec![line]
    })
}

/// Prints a row for each word and level, with these `fields` of its answer.
pub fn fields<T: Serialize>(answers: Answers<String, T>, form: Form, fields: &[&str]) -> Result<()> {
    // Only JSON has lists and flags.
    let plain = |value: &Value| match value {
        _ if form.json => value.clone(),
        Value::Array(words) => Vec::from_iter(words.iter().filter_map(Value::as_str)).join(" ").into(),
        &Value::Bool(flag) => u64::from(flag).into(),
        _ => value.clone(),
    };
    let values = |answer: T| {
        let object = json!(answer);
        Vec::from_iter(fields.iter().map(|&field| plain(&object[field])))
    };
    let mut levels = Vec::new();
    for (lexicon, outcomes) in answers.levels {
        levels.push((lexicon, outcomes.into_iter().map(|outcome| outcome.map(values)).collect()));
    }
    let answers = Answers { questions: answers.questions, levels };
    if form.json {
        return answers.print_json(|reply| {
            let mut object = json!({"word": reply.row.cells[0]});
            for (index, &field) in fields.iter().enumerate() {
                object[field] = reply.outcome.as_ref().map_or(Value::Null, |values| values[index].clone());
            }
            object
        });
    }
    let headings = [&["word", "level"], fields].concat();
    if form.dialect().is_some() {
        return answers.print_long(form, &headings, false, |values| {
            vec![values.map_or(vec![Cell::Empty; fields.len()], |values| values.iter().map(cell).collect())]
        });
    }
    let line = |reply: &Reply<Vec<Value>>| {
        let mut line = vec![query_text(&reply.shown()), level_of(reply.lexicon).to_string()];
        match reply.outcome {
            Ok(values) => line.extend(values.iter().map(cell).map(for_people)),
            Err(unanswered) => line.push(mark(unanswered)),
        }
        line.resize(headings.len(), String::new());
        line
    };
    answers.print_wide(headings.iter().map(|&heading| heading.into()).collect(), |replies| {
        replies.iter().map(line).collect()
    })
}

fn cell(value: &Value) -> Cell<'_> {
    let number = value.as_u64().map(Cell::Count).or(value.as_f64().map(Cell::Number));
    number.or(value.as_str().map(Cell::Text)).unwrap_or(Cell::Empty)
}
