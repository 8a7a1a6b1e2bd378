//! `hololex utterances ablate`.

use std::path::PathBuf;

use super::heading;
use crate::Result;
use crate::cli::output;
use crate::utterance::ablation::{Design, Outcome, Share, ablate};
use crate::utterance::labels::Labels;
use crate::utterance::{Families, Space};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("source").required(true).args(["labels", "by_fact", "by_file"]))]
#[command(after_help = super::help_with_families(
    "  hololex utterances ablate reviews.h5 --labels stars.csv
  hololex utterances ablate web.h5 --by-fact genre --test triples,grammar,classes,roles"
))]
pub struct Args {
    /// The space
    #[arg(value_name = "SPACE.h5")]
    space: PathBuf,
    /// A table of id and label. An id names an utterance, a document or an input file
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// Take the labels from this fact, and hide it from the classifier
    #[arg(long, value_name = "KEY")]
    by_fact: Option<String>,
    /// Take each input file as a label
    #[arg(long)]
    by_file: bool,
    /// The model that each family is added to
    #[arg(long, value_name = "FAMILIES", default_value = "words")]
    base: Families,
    /// The families or groups to add and to leave out, one at a time [default: each family]
    #[arg(long, value_name = "FAMILIES", value_delimiter = ',')]
    test: Vec<String>,
    /// The number of folds
    #[arg(long, value_name = "N", default_value_t = 5)]
    folds: usize,
    /// Take every utterance as a document of its own, as for a file of unrelated posts
    #[arg(long)]
    independent: bool,
    /// The seed of the folds
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(mut self) -> Result<()> {
        let space = Space::open(&self.space)?;
        let labels = match (&self.labels, &self.by_fact) {
            (Some(path), _) => Labels::read(&space, path),
            (_, Some(key)) => Labels::by_fact(&space, key),
            _ => Labels::by_file(&space),
        }?;
        if self.test.is_empty() {
            self.test.extend(space.settings.weights.families().iter().map(|family| family.name().to_string()));
        }
        let tested = self.test.into_iter().map(|name| Ok((name.clone(), space.present(Families::named(&name)?)?)));
        let Self { base, folds, independent, seed, .. } = self;
        let found = ablate(
            &space,
            &labels,
            &Design { base, tested: tested.collect::<Result<_>>()?, folds, independent, seed },
        )?;
        if self.json {
            return output::json(&found);
        }
        output::line(format!(
            "{} of {} utterances have labels: {} documents, {} labels, {folds} folds. The commonest label has {:.1}%.\n\
             base: {}",
            found.utterances,
            space.rows(),
            found.documents,
            found.labels.len(),
            100.0 * found.majority,
            space.present(base).map_or("no features".into(), |base| base.to_string()),
        ))?;
        let titles = heading(["model", "accuracy %", "95% interval", "change", "95% interval", "p"]);
        output::table(titles.chain(found.models.iter().map(row)))
    }
}

fn row(outcome: &Outcome) -> Vec<String> {
    let (accuracy, [low, high]) = (100.0 * outcome.accuracy, outcome.interval.map(|end| 100.0 * end));
    let mut cells = vec![outcome.model.clone(), format!("{accuracy:.1}"), format!("{low:.1} to {high:.1}")];
    if let (Some(Share { value, interval }), Some(p)) = (outcome.change, outcome.p) {
        let (change, [low, high]) = (100.0 * value, interval.map(|end| 100.0 * end));
        cells.extend([format!("{change:+.1}"), format!("{low:+.1} to {high:+.1}"), format!("{p:.5}")]);
    }
    cells
}
