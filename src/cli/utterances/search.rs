//! `hololex utterances search`.

use std::path::PathBuf;

use super::given::{Attention, Given};
use super::{excerpt, heading};
use crate::Result;
use crate::cli::corpus::read::ReadArgs;
use crate::cli::output::{self, Form};
use crate::table::Cell;
use crate::utterance::{Answer, Hit, Search, Space};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("query").required(true).multiple(true).args(["id", "row", "text", "file", "feature"]))]
#[command(after_help = super::help_with_families(
    "  hololex utterances search reviews.h5 --text \"I did not like the clarinet\" --families words
  hololex utterances search reviews.h5 --id reviews-001325-0002 --families constructions
  hololex utterances search reviews.h5 --feature role:agent=fish"
))]
pub struct Args {
    /// The space
    #[arg(value_name = "SPACE.h5")]
    space: PathBuf,
    #[command(flatten)]
    given: Given,
    /// A feature, such as role:agent=fish. A hit holds all of them; with no other query, their sum is the query
    #[arg(long, value_name = "NAME")]
    feature: Vec<String>,
    /// With --feature, rank every utterance, whether it holds the features or not
    #[arg(long, requires = "feature", conflicts_with = "utterances")]
    rank_all: bool,
    #[command(flatten)]
    attention: Attention,
    #[command(flatten)]
    reading: ReadArgs,
    /// How many utterances to list
    #[arg(short = 'n', long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    top: u32,
    #[command(flatten)]
    form: Form,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let space = Space::open(&self.space)?;
        let families = self.attention.families();
        let queries = self.given.utterances(&space, families, &self.reading)?;
        let search = Search { top: self.top as usize, families, features: self.feature, rank_all: self.rank_all };
        let answers = space.search(&queries, &search)?;
        if self.form.json {
            return output::json(&answers);
        }
        if self.form.dialect().is_some() {
            let headings = ["query", "rank", "cosine", "shared", "row", "id", "text"];
            return self.form.print(&headings, answers.iter().flat_map(cells));
        }
        for (at, answer) in answers.iter().enumerate() {
            let gap = if at > 0 { "\n" } else { "" };
            output::line(format!("{gap}{}", excerpt(&answer.query)))?;
            print_hits(answer)?;
        }
        Ok(())
    }
}

/// A row for each hit. A query with none keeps its place.
fn cells(answer: &Answer) -> Vec<Vec<Cell<'_>>> {
    let query = Cell::Text(&answer.query);
    if answer.hits.is_empty() {
        return vec![[query].into_iter().chain([Cell::Empty; 6]).collect()];
    }
    let mut rows = Vec::new();
    for (rank, hit) in (1..).zip(&answer.hits) {
        let shared = Cell::Count(hit.shared.len() as u64);
        let row = Cell::Count(hit.row as u64);
        let cosine = Cell::Single(hit.cosine);
        rows.push(vec![query, Cell::Count(rank), cosine, shared, row, Cell::Text(&hit.id), Cell::Text(&hit.text)]);
    }
    rows
}

fn print_hits(answer: &Answer) -> Result<()> {
    let row = |Hit { cosine, row, id, text, shared }: &Hit| {
        let shared = format!("{}/{}", shared.len(), answer.features.len());
        vec![format!("{cosine:.3}"), shared, row.to_string(), excerpt(id), excerpt(text)]
    };
    output::table(heading(["cosine", "shared", "row", "id", "text"]).chain(answer.hits.iter().map(row)))
}
