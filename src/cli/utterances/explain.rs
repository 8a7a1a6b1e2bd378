//! `hololex utterances explain`.

use std::path::PathBuf;

use serde::Serialize;

use super::given::{Attention, Given, Reading};
use super::{excerpt, heading};
use crate::algebra::vector;
use crate::cli::output;
use crate::utterance::recovery::recover;
use crate::utterance::{Space, Utterance};
use crate::{Error, Result};

#[derive(clap::Args)]
#[command(after_help = super::help_with_families(
    "  hololex utterances explain reviews.h5 --id reviews-001325-0002
  hololex utterances explain reviews.h5 --row 1 --row 7"
))]
pub struct Args {
    /// The space
    #[arg(value_name = "SPACE.h5")]
    space: PathBuf,
    #[command(flatten)]
    given: Given,
    #[command(flatten)]
    attention: Attention,
    #[command(flatten)]
    reading: Reading,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// What was read from one vector, checked against what went into it.
#[derive(Serialize)]
struct Explanation {
    id: String,
    text: String,
    recovered: Vec<Feature>,
    missed: Vec<String>,
    residue: f64,
}

#[derive(Serialize)]
struct Feature {
    feature: String,
    weight: f32,
    measured: f32,
    held: bool,
}

#[derive(Serialize)]
struct Shared<'a> {
    feature: &'a str,
    /// What the feature adds to the cosine.
    contribution: f64,
}

impl Explanation {
    fn new(space: &Space, utterance: Utterance, v: &[f32]) -> Self {
        let (codebook, Utterance { id, text, features: mut missed, .. }) = (&space.codebook, utterance);
        let found = recover(codebook, v);
        let feature = |&(id, measured): &(u32, f32)| {
            let feature = codebook.name(id).to_string();
            Feature { held: missed.binary_search(&feature).is_ok(), feature, weight: codebook.weight(id), measured }
        };
        let recovered: Vec<Feature> = found.features.iter().map(feature).collect();
        missed.retain(|name| recovered.binary_search_by(|found| found.feature.cmp(name)).is_err());
        Self { id, text, recovered, missed, residue: found.residue }
    }

    fn summary(&self) -> String {
        let wrong = self.recovered.iter().filter(|found| !found.held).count();
        let (right, missed) = (self.recovered.len() - wrong, self.missed.len());
        let (id, text, residue) = (excerpt(&self.id), excerpt(&self.text), 100.0 * self.residue);
        format!(
            "{id}: {text}\n{right} features recovered, {missed} missed, {wrong} false; {residue:.1}% of the vector is left"
        )
    }

    fn print(&self) -> Result<()> {
        let recovered = self.recovered.iter().map(|Feature { feature, weight, measured, held }| {
            vec![
                excerpt(feature),
                format!("{weight:.3}"),
                format!("{measured:.3}"),
                if *held { "" } else { "false" }.into(),
            ]
        });
        let missed = self.missed.iter().map(|name| vec![excerpt(name), String::new(), String::new(), "missed".into()]);
        output::line(self.summary())?;
        output::table(heading(["feature", "weight", "measured"]).chain(recovered).chain(missed))
    }
}

impl Args {
    pub fn run(self) -> Result<()> {
        let space = Space::open(&self.space)?;
        let utterances = self.given.utterances(&space, space.present(self.attention.families())?, &self.reading)?;
        if !(1..=2).contains(&utterances.len()) {
            let given = utterances.len();
            return Err(Error::invalid(format!(
                "give one or two utterances with --id, --row, --text or --file, not {given}"
            )));
        }
        let vectors: Vec<_> = utterances.iter().map(|utterance| space.codebook.vector(&utterance.features)).collect();
        let explanations: Vec<_> =
            utterances.into_iter().zip(&vectors).map(|(one, v)| Explanation::new(&space, one, v)).collect();
        let ([first, second], [a, b]) = (&explanations[..], &vectors[..]) else {
            return if self.json {
                output::json(&serde_json::json!({ "utterances": explanations }))
            } else {
                explanations[0].print()
            };
        };
        let scale = f64::from(space.codebook.energy()) / (vector::norm(a) * vector::norm(b));
        let in_both =
            |one: &&Feature| second.recovered.binary_search_by(|other| other.feature.cmp(&one.feature)).is_ok();
        let mut shared: Vec<_> = (first.recovered.iter().filter(in_both))
            .map(|one| Shared { feature: &one.feature, contribution: scale * f64::from(one.weight * one.weight) })
            .collect();
        shared.sort_by(|a, b| b.contribution.total_cmp(&a.contribution));
        let cosine = vector::cosine(a, b);
        if self.json {
            return output::json(
                &serde_json::json!({ "utterances": explanations, "cosine": cosine, "shared": shared }),
            );
        }
        let rest = shared.iter().fold(cosine, |rest, one| rest - one.contribution);
        let rows = shared.iter().map(|one| (one.feature, one.contribution)).chain([("(other overlap)", rest)]);
        output::line(format!("{}\n{}\ncosine {cosine:.3}", first.summary(), second.summary()))?;
        output::table(
            heading(["shared", "adds"]).chain(rows.map(|(name, part)| vec![excerpt(name), format!("{part:.3}")])),
        )
    }
}
