//! `hololex eval order`.

use std::io;
use std::path::PathBuf;

use super::cells::{estimate, interval, row, score, section, table};
use super::exemplars::{self, Model};
use super::scoring::{Lister, Scoring, Shown};
use crate::cli::output::{self, optional};
use crate::eval::Record;
use crate::eval::exemplar::{Options, Sentences};
use crate::eval::order::{self, Estimates, WordOrder};
use crate::eval::resonance;
use crate::table::Cell;
use crate::{Error, Result};

/// How many tests have their results printed. The JSON and the CSV have all.
pub const TESTS_SHOWN: usize = 3;

/// Put shuffled sentences back in order, with the exemplar model (Experiment 3) or by their scores
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hololex eval order run --tests kelly-ordering-sentences.txt --corpus novels.corpus\n  \
    hololex eval order order.h5 --tests kelly-ordering-sentences.txt --by resonance"
)]
pub struct Args {
    /// What picks the order
    #[arg(long, value_enum, default_value_t)]
    by: By,
    /// The test sentences, one a line [default: drawn from the corpus]
    #[arg(long, value_name = "FILE", required_unless_present = "corpus")]
    tests: Option<PathBuf>,
    /// How many tests to draw from the corpus
    #[arg(long, value_name = "N", default_value_t = 200, conflicts_with = "tests")]
    draw: usize,
    /// The words in each of those
    #[arg(long, value_name = "WORDS", default_value_t = 7, conflicts_with = "tests")]
    length: usize,
    #[command(flatten)]
    scoring: Scoring,
    #[command(flatten)]
    model: Model,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum By {
    /// Likeness to a sentence of the corpus
    #[default]
    Exemplar,
    /// The score that `hololex score` gives
    Resonance,
}

impl Args {
    pub fn run(self) -> Result<()> {
        match self.by {
            By::Exemplar => self.by_exemplar(),
            By::Resonance => self.by_resonance(),
        }
    }

    fn by_resonance(self) -> Result<()> {
        if self.model.has_own_options() {
            let cause = "--by resonance uses no exemplars; of their options it takes --exhaustive and --beam";
            return Err(Error::invalid(format!("{cause}, and those that draw tests from --corpus")));
        }
        let Options { seed, exhaustive, beam, .. } = self.model.options();
        let (tests, input) = match &self.tests {
            Some(path) => (Sentences::read(path, self.scoring.columns())?, path.as_path()),
            None => {
                eprintln!("tests that a level was trained on are easier for it: draw them from another corpus");
                let (_, source) = self.model.read(None, self.scoring.columns())?;
                (source.draw_tests(self.draw, self.length, seed)?, self.model.input()?)
            }
        };
        let options = resonance::Options { exhaustive, beam };
        self.scoring.run(&[input], &tests.gold, |level| resonance::evaluate(level, &tests, options))
    }

    fn by_exemplar(self) -> Result<()> {
        let (tests, source) = self.model.read(self.tests.as_deref(), self.scoring.columns())?;
        let options = self.model.options();
        let tests = match tests {
            Some(tests) => tests,
            None => source.draw_tests(self.draw, self.length, options.seed)?,
        };
        let inputs: Vec<_> = self.tests.as_deref().into_iter().chain([self.model.input()?]).collect();
        self.scoring.run(&inputs, &tests.gold, |level| order::evaluate(level, &tests, &source, options))
    }
}

impl Shown for WordOrder {
    const COLUMNS: &str = "sentence,search,produced,exemplar,accuracy,deviation,edit_distance,rank";
    const ITEMS_IN_JSON: bool = true;

    fn list(&self, row: Lister) -> io::Result<()> {
        self.items.iter().try_for_each(|item| {
            let texts = [&item.sentence, item.search.name(), &item.produced[0].sentence, &item.exemplars[0].sentence];
            let scores = [item.scores.accuracy, item.scores.deviation, item.scores.edit_distance].map(Cell::Number);
            row(&[&texts.map(Cell::Text)[..], &scores, &[optional(item.scores.rank)]].concat())
        })
    }

    fn print(records: &[Record<Self>]) -> Result<()> {
        let means = |pick: fn(&Self) -> (usize, Estimates)| {
            records.iter().map(move |Record { level, result, .. }| {
                let (cases, Estimates { accuracy, rank, deviation, edit_distance }) = pick(result);
                row![
                    level,
                    cases,
                    estimate(accuracy, 3),
                    estimate(rank, 1),
                    estimate(deviation, 3),
                    estimate(edit_distance, 2)
                ]
            })
        };
        let heading = |cases: &str| row!["level", cases, "accuracy", "rank", "deviation", "edit distance"];
        let summary = |Record { level, result, .. }: &Record<Self>| {
            row![level, result.tests, score(result.accuracy), interval(result.interval)]
        };
        table(row!["level", "tests", "accuracy", "95% interval over tests"], records.iter().map(summary))?;
        if records.iter().any(|record| record.result.samples.len() > 1) {
            let rows = means(|order| (order.samples.len(), order.over_samples));
            section("Means and standard errors over samples", heading("samples"), rows)?;
        }
        section(
            "Means and standard errors over tests",
            heading("tests"),
            means(|order| (order.tests, order.over_items)),
        )?;
        let produced = records.iter().flat_map(|Record { level, result, .. }| {
            result.items.iter().take(TESTS_SHOWN).map(move |item| row![level, item.sentence, item.produced[0].sentence])
        });
        section("The first tests", row!["level", "sentence", "order most often produced"], produced)?;
        let levels: Vec<_> = records.iter().map(|record| (record.level, &record.result.exemplars)).collect();
        let Self { options, beam_searched, .. } = &records[0].result;
        exemplars::print(options, &levels)?;
        if *beam_searched > 0 {
            let longest = options.model.exhaustive;
            let width = options.model.beam;
            let tests = format!("{beam_searched} tests of more than {longest} words");
            output::line(format!("{tests} had a beam search of width {width}, which gives no rank."))?;
        }
        Ok(())
    }
}
