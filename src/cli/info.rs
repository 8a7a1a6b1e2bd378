//! `hololex info`: what a corpus, a level or a run holds, once its checksums are verified.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::output;
use crate::Result;
use crate::archive::Text;
use crate::run::{Stored, inspect};

/// The longest value that a table shows whole.
const WIDEST: usize = 80;

/// The fields in which the files of a run differ.
const OF_ONE_FILE: [&str; 5] = ["path", "kind", "level", "memory_digest", "below_digest"];

#[derive(clap::Args)]
#[command(after_help = "Example:\n  hololex info run/level-2.h5")]
pub struct Args {
    /// A corpus, a level, a checkpoint, or the folder of a run
    path: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let stored = inspect(&self.path)?;
        if self.json {
            return output::json(&stored);
        }
        match &stored {
            Stored::Run { files, snapshots } => {
                show(&files[0], &OF_ONE_FILE)?;
                let snapshots = snapshots.iter().map(|path| vec![path.display().to_string(), "a snapshot".into()]);
                output::table(files.iter().filter_map(state).chain(snapshots))?;
            }
            file => show(file, &[])?,
        }
        output::line("checksums verified")
    }
}

/// The line for a file of a run.
fn state(file: &Stored) -> Option<Vec<String>> {
    match file {
        Stored::Level { path, memory_digest, .. } => Some(vec![path.clone(), memory_digest.clone()]),
        Stored::Checkpoint { path, blocks, blocks_done, .. } => {
            Some(vec![path.clone(), format!("{blocks_done} of {blocks} blocks done")])
        }
        Stored::Corpus { .. } | Stored::Run { .. } => None,
    }
}

/// Prints the facts about a file that are not `hidden` or empty.
fn show(file: &Stored, hidden: &[&str]) -> Result<()> {
    let mut rows = Vec::new();
    for (name, value) in json!(file).as_object().into_iter().flatten() {
        let text = match value {
            Value::String(text) => text.clone(),
            Value::Array(_) => continue,
            other => other.to_string(),
        };
        if hidden.contains(&name.as_str()) || text.is_empty() {
            continue;
        }
        let shown = match text.char_indices().nth(WIDEST) {
            Some((end, _)) if name != "path" => format!("{}…", &text[..end]),
            _ => text,
        };
        rows.push(vec![name.clone(), shown]);
    }
    if let Stored::Level { texts, .. } = file {
        rows.extend(texts.iter().map(text_row));
    }
    output::table(rows)
}

fn text_row(text: &Text) -> Vec<String> {
    let name = if text.name.is_empty() { format!("the corpus {:.8}", text.digest) } else { text.name.clone() };
    let verb = if text.forgotten { "forgot" } else { "learned" };
    vec![verb.into(), format!("{name} ({} tokens)", text.tokens)]
}
