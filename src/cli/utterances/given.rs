//! The options that commands share: which utterances, and which of their families.

use std::path::PathBuf;

use crate::Result;
use crate::cli::corpus::read::ReadArgs;
use crate::utterance::{Families, Space, Utterance};

/// A choice of families.
#[derive(clap::Args)]
pub struct Attention {
    /// Use only these families, joined by commas
    #[arg(long, value_name = "FAMILIES", default_value = "all")]
    families: Vec<Families>,
    /// Leave these families out
    #[arg(long, value_name = "FAMILIES")]
    without: Vec<Families>,
}

impl Attention {
    pub fn chosen(&self) -> Families {
        self.families.iter().copied().fold(Families::NONE, Families::and)
    }

    pub fn left_out(&self) -> Families {
        self.without.iter().copied().fold(Families::NONE, Families::and)
    }

    pub fn families(&self) -> Families {
        self.chosen().without(self.left_out())
    }
}

/// Stored and new utterances.
#[derive(clap::Args)]
#[group(id = "utterances", multiple = true)]
pub struct Given {
    /// A stored utterance, by its sent_id or other name
    #[arg(long)]
    id: Vec<String>,
    /// A stored utterance, by its row, counted from 0
    #[arg(long, value_name = "N")]
    row: Vec<usize>,
    /// A new utterance of plain text
    #[arg(long, allow_hyphen_values = true)]
    text: Vec<String>,
    /// A file of new utterances, in any format that `index` reads
    #[arg(long, value_name = "FILE")]
    file: Vec<PathBuf>,
}

impl Given {
    /// The utterances. The log says which of `families` the new ones cannot have.
    pub fn utterances(&self, space: &Space, families: Families, reading: &ReadArgs) -> Result<Vec<Utterance>> {
        let named = self.id.iter().map(|id| space.named(id));
        let stored = self.row.iter().map(|&row| space.stored(row));
        let typed = self.text.iter().map(|text| space.typed(text));
        let mut all: Vec<_> = named.chain(stored).chain(typed).collect::<Result<_>>()?;
        for path in &self.file {
            all.extend(space.read(path, &reading.options())?);
        }
        let off = all.iter().map(|utterance| utterance.off).fold(Families::NONE, Families::and).among(families);
        if !off.is_empty() {
            eprintln!("Off, as the new text has no parse: {off}. For those, give it in CoNLL-U with --file.");
        }
        Ok(all)
    }
}
