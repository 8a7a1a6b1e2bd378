//! `hololex utterances ablate`.

use std::path::PathBuf;

use serde::Serialize;

use super::heading;
use crate::Result;
use crate::cli::output::{self, Columns, Form};
use crate::table::{Account, Cell};
use crate::utterance::ablation::{Ablation, Design, Labels, Outcome, Share, ablate};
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
    #[command(flatten)]
    columns: Columns,
    /// Take the labels from this fact, such as a column of the indexed table, and hide it from the classifier
    #[arg(long, value_name = "KEY")]
    by_fact: Option<String>,
    /// Take each input file as a label
    #[arg(long)]
    by_file: bool,
    /// Take labels that differ only in case or spaces as one
    #[arg(long)]
    merge_labels: bool,
    /// The model that each family is added to
    #[arg(long, value_name = "FAMILIES", default_value = "words")]
    base: Families,
    /// The families or groups to add and to leave out, one at a time [default: each family]
    #[arg(long, value_name = "FAMILIES", value_delimiter = ',')]
    test: Vec<String>,
    /// The number of folds
    #[arg(long, value_name = "N", default_value_t = Design::default().folds)]
    folds: usize,
    /// Take every utterance as a document of its own, as for a file of unrelated posts
    #[arg(long)]
    independent: bool,
    /// The seed of the folds
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    form: Form,
}

#[derive(Serialize)]
struct Printed<'a> {
    #[serde(flatten)]
    ablation: &'a Ablation,
    #[serde(skip_serializing_if = "Option::is_none")]
    table: Option<Account>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let space = Space::open(&self.space)?;
        let mut table = None;
        let labels = if let Some(path) = &self.labels {
            let (labels, account) = Labels::read(&space, path, &self.columns.chosen, self.merge_labels)?;
            eprintln!("{account}");
            table = Some(account);
            labels
        } else if let Some(key) = &self.by_fact {
            Labels::by_fact(&space, key, self.merge_labels)?
        } else {
            Labels::by_file(&space)?
        };
        let Self { base, test, folds, independent, seed, form, .. } = self;
        let found = ablate(&space, &labels, &Design { base, test, folds, independent, seed })?;
        if found.missing > 0 {
            eprintln!("Left out {} utterances whose label is empty, NA or the like.", found.missing);
        }
        if found.copies > 0 {
            eprintln!("{} utterances repeat the text of another. No text is both learnt and tested.", found.copies);
        }
        if form.json {
            return output::json(&Printed { ablation: &found, table });
        }
        if form.dialect().is_some() {
            let headings = ["model", "accuracy", "low", "high", "change", "change_low", "change_high", "p"];
            return form.print(&headings, found.models.iter().map(cells));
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

fn cells(outcome: &Outcome) -> Vec<Cell<'_>> {
    let mut cells = vec![Cell::Text(&outcome.model), Cell::Number(outcome.accuracy)];
    cells.extend(outcome.interval.map(Cell::Number));
    match (outcome.change, outcome.p) {
        (Some(Share { value, interval: [low, high] }), Some(p)) => {
            cells.extend([value, low, high, p].map(Cell::Number))
        }
        _ => cells.extend([Cell::Empty; 4]),
    }
    cells
}

fn row(outcome: &Outcome) -> Vec<String> {
    let [low, high] = outcome.interval.map(|end| 100.0 * end);
    let mut cells =
        vec![outcome.model.clone(), format!("{:.1}", 100.0 * outcome.accuracy), format!("{low:.1} to {high:.1}")];
    if let (Some(Share { value, interval }), Some(p)) = (outcome.change, outcome.p) {
        let [low, high] = interval.map(|end| 100.0 * end);
        cells.extend([format!("{:+.1}", 100.0 * value), format!("{low:+.1} to {high:+.1}"), format!("{p:.5}")]);
    }
    cells
}
