//! The exemplar model's options and its table of exemplars, which `order` and `sentence` share.

use std::path::{Path, PathBuf};

use super::cells::{row, section};
use crate::archive::LevelNumber;
use crate::cli::output;
use crate::corpus::Corpus;
use crate::eval::exemplar::{ExemplarSource, Exemplars, Options, Pool, Sentences, Setup};
use crate::{Error, Result};

#[derive(clap::Args)]
#[command(next_help_heading = "Exemplar model", group = clap::ArgGroup::new("source"))]
pub struct Model {
    /// Sample exemplars from this corpus, leaving out the tests and their permutations
    #[arg(long, value_name = "FILE", group = "source")]
    corpus: Option<PathBuf>,
    /// Take the exemplars from this file, one sentence a line
    #[arg(long, value_name = "FILE", group = "source")]
    exemplars: Option<PathBuf>,
    /// Leave the tests and their permutations out of that file too
    #[arg(long, conflicts_with = "corpus")]
    hold_out: bool,
    /// A corpus's exemplars have no word seen less often [default: 300 per 145 million tokens]
    #[arg(long, value_name = "N", conflicts_with = "exemplars")]
    min_count: Option<u64>,
    /// How many samples to draw. There is one if it takes all exemplars
    #[arg(long, value_name = "N", default_value_t = Options::default().samples)]
    samples: usize,
    /// The exemplars in a sample
    #[arg(long, value_name = "N", default_value_t = Options::default().sample_size)]
    sample_size: usize,
    /// The seed of the samples
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    seed: u64,
    /// Use the echo, all exemplars weighted by their cosine to this power, instead of the best exemplar
    #[arg(long, value_name = "POWER")]
    echo: Option<u32>,
    /// Build order vectors from n-grams alone, without the words' positions
    #[arg(long)]
    ngrams_only: bool,
    /// Try all orders of sentences of up to this many words, at most 9. Longer ones get a beam search
    #[arg(long, value_name = "WORDS", default_value_t = Options::default().exhaustive)]
    exhaustive: usize,
    /// How many beginnings a beam search keeps
    #[arg(long, value_name = "N", default_value_t = Options::default().beam)]
    beam: usize,
}

impl Model {
    /// The corpus or the file of exemplars.
    pub fn input(&self) -> Result<&Path> {
        let input = self.corpus.as_deref().or(self.exemplars.as_deref());
        input.ok_or_else(|| Error::invalid("the exemplar model needs --corpus or --exemplars"))
    }

    /// Whether any option is given that only the exemplar model has.
    pub fn has_own_options(&self) -> bool {
        let Options { seed, exhaustive, beam, .. } = self.options();
        self.exemplars.is_some()
            || self.hold_out
            || self.options() != Options { seed, exhaustive, beam, ..Options::default() }
    }

    /// Reads the `tests`, if there are any, and the exemplars. Each file that is a table takes the next of `columns`.
    pub fn read(&self, tests: Option<&Path>, columns: &[String]) -> Result<(Option<Sentences>, ExemplarSource)> {
        let mut columns = columns.chunks(1);
        let mut read = |path| Sentences::read(path, columns.next().unwrap_or_default());
        let tests = tests.map(&mut read).transpose()?;
        let source = if let Some(path) = &self.exemplars {
            let sentences = read(path)?;
            output::log_columns(&sentences.gold.table);
            ExemplarSource::list(sentences, self.hold_out)
        } else {
            ExemplarSource::corpus(Corpus::open(self.input()?)?, self.min_count)
        };
        if columns.next().is_some() {
            return Err(Error::invalid("--columns takes a column of --tests, and then one of --exemplars"));
        }
        Ok((tests, source))
    }

    pub fn options(&self) -> Options {
        let Self { samples, sample_size, seed, exhaustive, beam, .. } = *self;
        Options { exponent: self.echo, positions: !self.ngrams_only, samples, sample_size, seed, exhaustive, beam }
    }
}

/// Prints which exemplars the levels met, and how.
pub fn print(setup: &Setup, levels: &[(LevelNumber, &Exemplars)]) -> Result<()> {
    let mut rows = Vec::new();
    for alike in levels.chunk_by(|a, b| a.1 == b.1) {
        let names: Vec<String> = alike.iter().map(|(level, _)| level.to_string()).collect();
        let exemplars = alike[0].1;
        for &Pool { length, available, per_sample, matching_tests, lacking_words } in &exemplars.pools {
            let samples = if available > per_sample { exemplars.samples } else { 1 };
            rows.push(row![names.join(", "), length, available, samples, per_sample, matching_tests, lacking_words]);
        }
    }
    let floor = setup.min_count.map_or(String::new(), |floor| format!(", of words seen at least {floor} times"));
    let tests = if setup.hold_out { "tests left out" } else { "tests among them" };
    let heading = row!["level", "length", "available", "samples", "in each", tests, "left out for a missing word"];
    section(&format!("Exemplars from {}{floor}", levels[0].1.source.name), heading, rows)?;
    let Options { exponent, positions, .. } = setup.model;
    let retrieval = exponent.map_or("the best exemplar".into(), |power| format!("the echo, with exponent {power}"));
    output::line(format!(
        "Orders are rated by n-grams {} against {retrieval}.",
        if positions { "and positions" } else { "alone" }
    ))
}
