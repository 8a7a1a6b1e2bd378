//! `hololex score`.

use std::path::PathBuf;

use serde_json::{Map, Value, json};

use super::answers::report;
use crate::Result;
use crate::archive::Level;
use crate::cli::output::{self, Columns, Form, optional};
use crate::query::{Lexicon, Rows, Scored, ScoredWord, Sides, Stimuli, Unknown};
use crate::table::{Cell, Row};

const MEASURES: [&str; 4] = ["cosine", "rank", "count", "score"];

/// Say how well each word fits its place, and give each sentence a score
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hololex score order.h5 \"She opened the door.\" \"She door the opened.\"\n  \
    hololex score order.h5 --file reading-times.tsv --side left --tsv")]
pub struct Args {
    /// The level
    #[arg(value_name = "LEVEL.h5")]
    level: PathBuf,
    /// Sentences, each in quotes
    #[arg(value_name = "SENTENCE", required_unless_present = "file", conflicts_with_all = ["file", "columns", "rows"])]
    sentences: Vec<String>,
    /// Take them from a list, or from a table with a column "sentence", or with "word" and perhaps "item" and
    /// "position"; - is standard input
    #[arg(short, long, value_name = "FILE")]
    file: Option<PathBuf>,
    /// What a row of that table holds [default: as its headings say]
    #[arg(long, value_enum)]
    rows: Option<Rows>,
    #[command(flatten)]
    columns: Columns,
    /// Which neighbours make a word's blank
    #[arg(long, value_enum, default_value_t)]
    side: Sides,
    /// Score a word that the level lacks as <unk>, rather than leaving it and its sentence without a score
    #[arg(long)]
    allow_unknown: bool,
    /// Fail if any row has no score, not only if no word has
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    form: Form,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let stimuli = self.stimuli()?;
        let unknown = if self.allow_unknown { Unknown::AsUnk } else { Unknown::Missing };
        let scored = Lexicon::new(Level::open(&self.level)?).score(&stimuli, self.side, unknown)?;
        match stimuli.kind {
            Rows::Words => print_words(&stimuli, &scored, self.form)?,
            Rows::Sentences if self.form.json => print_json(&stimuli, &scored)?,
            Rows::Sentences => print_sentences(&stimuli, &scored, self.form)?,
        }

        let mut reasons = Vec::new();
        for (row, scored) in stimuli.rows.iter().zip(&scored) {
            reasons.extend(scored.missing.iter().map(ToString::to_string));
            if scored.words.is_empty() {
                reasons.push(format!("{:?} has no word", row.cells[0]));
            }
        }
        report(reasons, self.strict || scored.iter().flat_map(|row| &row.words).all(|word| word.score.is_none()))
    }

    fn stimuli(&self) -> Result<Stimuli> {
        let Some(file) = &self.file else { return Ok(Stimuli::new(&self.sentences)) };
        let stimuli = Stimuli::read(file, self.rows, &self.columns.chosen)?;
        output::log_columns(&stimuli.account);
        Ok(stimuli)
    }
}

/// The cells of [`MEASURES`], of which `word` gives all but the `score`.
fn measures(word: Option<&ScoredWord>, score: Option<f64>) -> [Cell<'static>; 4] {
    let Some(word) = word else { return [Cell::Empty, Cell::Empty, Cell::Empty, optional(score)] };
    let rank = word.rank.map_or(Cell::Empty, |rank| Cell::Count(rank as u64));
    [optional(word.cosine), rank, Cell::Count(word.count), optional(score)]
}

fn carried(row: &Row) -> impl Iterator<Item = Cell<'_>> {
    row.others.iter().map(|cell| Cell::Carried(cell))
}

fn headings<'a>(own: &[&'a str], stimuli: &'a Stimuli) -> Vec<&'a str> {
    own.iter().copied().chain(stimuli.other_headings.iter().map(String::as_str)).collect()
}

/// One row for each that was given, so that the table can stand in for the user's.
fn print_words(stimuli: &Stimuli, scored: &[Scored], form: Form) -> Result<()> {
    let rows = stimuli.rows.iter().zip(scored).map(|(row, scored)| {
        let only_word = scored.words.first().filter(|_| scored.words.len() == 1);
        let start = [Cell::Text(&row.cells[0]), Cell::Count(scored.words.len() as u64)];
        start.into_iter().chain(measures(only_word, scored.score)).chain(carried(row)).collect()
    });
    form.print(&headings(&[&["word", "tokens"][..], &MEASURES].concat(), stimuli), rows)
}

/// One row for each word. A sentence with no word keeps a row too.
fn print_sentences(stimuli: &Stimuli, scored: &[Scored], form: Form) -> Result<()> {
    let mut rows = Vec::new();
    for (row, scored) in stimuli.rows.iter().zip(scored) {
        for position in 0..scored.words.len().max(1) {
            // People need to read the sentence only once.
            let is_shown = position == 0 || form.dialect().is_some();
            let mut cells = vec![Cell::Empty; 2];
            if is_shown {
                cells = vec![Cell::Text(&row.cells[0]), optional(scored.score)];
            }
            let word = scored.words.get(position);
            cells.extend(
                word.map_or([Cell::Empty; 2], |word| [Cell::Count(position as u64 + 1), Cell::Text(&word.word)]),
            );
            cells.extend(measures(word, word.and_then(|word| word.score)));
            cells.extend(carried(row).filter(|_| is_shown));
            rows.push(cells);
        }
    }
    form.print(&headings(&[["sentence", "sentence_score", "position", "word"], MEASURES].concat(), stimuli), rows)
}

fn print_json(stimuli: &Stimuli, scored: &[Scored]) -> Result<()> {
    let keys = output::distinct(headings(&["sentence", "score", "words", "missing"], stimuli).into_iter());
    let object = |(row, scored): (&Row, &Scored)| {
        let own = [json!(row.cells[0]), json!(scored.score), json!(scored.words), json!(scored.missing)];
        let values = own.into_iter().chain(row.others.iter().map(|cell| json!(cell)));
        keys.iter().cloned().zip(values).collect::<Map<String, Value>>()
    };
    output::json(&stimuli.rows.iter().zip(scored).map(object).collect::<Vec<_>>())
}
