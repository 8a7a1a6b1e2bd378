//! `hololex matrix`: the cosine of each word of a list with each other.

use std::io::{self, Write};
use std::path::PathBuf;

use rayon::prelude::*;

use super::answers::report;
use super::asking::{Batch, Vectors};
use crate::archive::Level;
use crate::cli::output::check_output;
use crate::query::{CosineMatrix, Lexicon, Missing};
use crate::table::{Account, Cell, Dialect};
use crate::{Result, atomic};

/// The rows that are turned into text, in parallel, at a time.
const BATCH: usize = 256;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  hololex matrix run/level-1.h5 --file stimuli.txt -o cosines.csv")]
pub struct Args {
    /// The level to ask
    #[arg(value_name = "LEVEL.h5")]
    level: PathBuf,
    #[command(flatten)]
    batch: Batch,
    #[command(flatten)]
    vectors: Vectors,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long, requires = "output")]
    overwrite: bool,
}

fn write_rows(out: &mut dyn Write, words: &[String], matrix: &CosineMatrix, dialect: Dialect) -> io::Result<()> {
    dialect.write_row(out, ["word"].into_iter().chain(words.iter().map(String::as_str)).map(Cell::Text))?;
    let line = |row: usize| {
        let cosines = (0..words.len()).map(|column| matrix.get(row, column).map_or(Cell::Empty, Cell::Single));
        let mut line = Vec::new();
        dialect.write_row(&mut line, [Cell::Text(&words[row])].into_iter().chain(cosines)).map(|()| line)
    };
    for first in (0..words.len()).step_by(BATCH) {
        let lines: Vec<_> = (first..words.len().min(first + BATCH)).into_par_iter().map(line).collect();
        lines.into_iter().try_for_each(|line| out.write_all(&line?))?;
    }
    Ok(())
}

fn write_json(out: &mut dyn Write, words: &[String], matrix: &CosineMatrix, input: Option<&Account>) -> io::Result<()> {
    #[derive(serde::Serialize)]
    struct Document<'a> {
        words: &'a [String],
        missing: &'a [Missing],
        phrases: &'a [String],
        #[serde(skip_serializing_if = "Option::is_none")]
        input: Option<&'a Account>,
        cosines: Vec<Vec<f32>>,
    }
    // JSON has no NaN, and writes it as null.
    let row = |row| (0..words.len()).map(|column| matrix.get(row, column).unwrap_or(f32::NAN)).collect();
    let document = Document {
        words,
        missing: &matrix.missing,
        phrases: &matrix.phrases,
        input,
        cosines: (0..words.len()).map(row).collect(),
    };
    serde_json::to_writer(&mut *out, &document)?;
    writeln!(out)
}

impl Args {
    pub fn run(self) -> Result<()> {
        let inputs = self.batch.file.iter().chain([&self.level]).map(PathBuf::as_path);
        let destination = check_output(self.output.as_deref().unwrap_or("-".as_ref()), inputs, self.overwrite)?;
        let questions = self.batch.questions::<String>()?;
        let words: Vec<String> = questions.rows.iter().map(|row| row.cells.concat()).collect();
        let lexicon = self.vectors.of(Lexicon::new(Level::open(&self.level)?));
        let matrix = lexicon.matrix(&words)?;
        for phrase in &matrix.phrases {
            eprintln!("{phrase:?} is taken as the sum of its words");
        }
        let reasons = matrix.missing.iter().map(ToString::to_string).collect();
        report(reasons, self.batch.strict || matrix.missing.len() == words.len())?;
        let form = self.batch.form;
        let write = |out: &mut dyn Write| match form.json {
            true => write_json(out, &words, &matrix, questions.account.as_ref()),
            false => write_rows(out, &words, &matrix, form.dialect().unwrap_or(Dialect::Csv)),
        };
        atomic::write(destination, write)
    }
}
