//! `hololex utterances explain`.

use std::path::PathBuf;

use super::given::{Attention, Given};
use super::{excerpt, heading};
use crate::Result;
use crate::cli::corpus::read::ReadArgs;
use crate::cli::output;
use crate::utterance::{RecoveredFeature, Recovery, SharedFeature, Space};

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
    reading: ReadArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let space = Space::open(&self.space)?;
        let families = self.attention.families();
        let explanation = space.explain(&self.given.utterances(&space, families, &self.reading)?, families)?;
        if self.json {
            return output::json(&serde_json::json!(explanation));
        }
        for recovery in &explanation.utterances {
            output::line(summary(recovery))?;
        }
        match (explanation.cosine, &explanation.shared) {
            (Some(cosine), Some(shared)) => print_shared(cosine, shared),
            _ => print_features(&explanation.utterances[0]),
        }
    }
}

fn summary(recovery: &Recovery) -> String {
    let right = recovery.recovered.iter().filter(|found| found.held).count();
    format!(
        "{}: {}\n{right} features recovered, {} missed, {} false; {:.1}% of the vector is left",
        excerpt(&recovery.id),
        excerpt(&recovery.text),
        recovery.missed.len(),
        recovery.recovered.len() - right,
        100.0 * recovery.residue
    )
}

fn print_features(recovery: &Recovery) -> Result<()> {
    let recovered = recovery.recovered.iter().map(|RecoveredFeature { feature, weight, measured, held }| {
        let mark = if *held { "" } else { "false" };
        vec![excerpt(feature), format!("{weight:.3}"), format!("{measured:.3}"), mark.into()]
    });
    let missed = recovery.missed.iter().map(|name| vec![excerpt(name), String::new(), String::new(), "missed".into()]);
    output::table(heading(["feature", "weight", "measured"]).chain(recovered).chain(missed))
}

fn print_shared(cosine: f64, shared: &[SharedFeature]) -> Result<()> {
    let row = |name: &str, part: f64| vec![excerpt(name), format!("{part:.3}")];
    let explained: f64 = shared.iter().map(|one| one.contribution).sum();
    let rows = shared.iter().map(|one| row(&one.feature, one.contribution));
    output::line(format!("cosine {cosine:.3}"))?;
    output::table(heading(["shared", "adds"]).chain(rows).chain([row("(other overlap)", cosine - explained)]))
}
