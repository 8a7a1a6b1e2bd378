//! `hololex utterances search`.

use std::path::PathBuf;

use serde::Serialize;

use super::given::{Attention, Given, Reading};
use super::{excerpt, heading};
use crate::cli::output;
use crate::utterance::{Families, Space, Utterance};
use crate::{Error, Result};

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
    /// A feature, such as role:agent=fish. Several are summed, and a hit holds them all
    #[arg(long, value_name = "NAME", conflicts_with_all = ["utterances", "families", "without"])]
    feature: Vec<String>,
    /// With --feature, rank every utterance, whether it holds the features or not
    #[arg(long, requires = "feature")]
    rank_all: bool,
    #[command(flatten)]
    attention: Attention,
    #[command(flatten)]
    reading: Reading,
    /// How many utterances to list
    #[arg(short = 'n', long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    top: u32,
    /// Print JSON: a list with an entry for each query
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Answer {
    query: String,
    features: Vec<String>,
    hits: Vec<Found>,
}

#[derive(Serialize)]
struct Found {
    cosine: f32,
    row: usize,
    id: String,
    text: String,
    /// The query's features that the utterance holds.
    shared: Vec<String>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let space = Space::open(&self.space)?;
        let families = space.present(self.attention.families())?;
        let mut queries = self.given.utterances(&space, families, &self.reading)?;
        let mut wanted = space.feature_ids(&self.feature)?;
        wanted.sort_unstable();
        wanted.dedup();
        if !wanted.is_empty() {
            let features: Vec<String> = wanted.iter().map(|&id| space.codebook.name(id).into()).collect();
            let (id, text) = (String::new(), features.join(" + "));
            queries.push(Utterance { row: None, id, text, features, off: Families::default() });
        }
        if queries.iter().all(|query| query.features.is_empty()) {
            return Err(Error::invalid(format!("the query has no feature of these families: {families}")));
        }
        let required = if self.rank_all { &[] } else { &wanted[..] };
        let answers = queries.into_iter().map(|query| self.answer(&space, query, required));
        let answers = answers.collect::<Result<Vec<_>>>()?;
        if self.json { output::json(&answers) } else { answers.iter().enumerate().try_for_each(print) }
    }

    fn answer(&self, space: &Space, query: Utterance, required: &[u32]) -> Result<Answer> {
        let admit =
            |row, held: &[u32]| Some(row) != query.row && required.iter().all(|id| held.binary_search(id).is_ok());
        let hits = space.nearest(&space.codebook.vector(&query.features), self.top as usize, admit)?;
        let found = hits.into_iter().map(|hit| {
            let Utterance { id, text, features: mut shared, .. } = space.stored(hit.row)?;
            shared.retain(|name| query.features.binary_search(name).is_ok());
            Ok(Found { cosine: hit.cosine, row: hit.row, id, text, shared })
        });
        Ok(Answer { hits: found.collect::<Result<_>>()?, query: query.text, features: query.features })
    }
}

fn print((at, answer): (usize, &Answer)) -> Result<()> {
    output::line(format!("{}{}", if at > 0 { "\n" } else { "" }, excerpt(&answer.query)))?;
    let row = |Found { cosine, row, id, text, shared }: &Found| {
        let shared = format!("{}/{}", shared.len(), answer.features.len());
        vec![format!("{cosine:.3}"), shared, row.to_string(), excerpt(id), excerpt(text)]
    };
    output::table(heading(["cosine", "shared", "row", "id", "text"]).chain(answer.hits.iter().map(row)))
}
