//! `hololex combine`: one level from several.

use std::path::PathBuf;

use super::output::check_output;
use crate::Result;
use crate::archive::Level;
use crate::combine::{Options, combine};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hololex combine run/level-1.h5 run/level-2.h5 -o both.h5 --weights 1,2\n  \
    hololex combine run/level-3.h5 -o even.h5 --whiten 0.35\n  \
    hololex combine ri/level-1.h5 -o compact.h5 --reduce 300 --whiten 0.4")]
pub struct Args {
    /// The levels, of one dimension unless they are reduced. The first gives the words and the settings
    #[arg(required = true, value_name = "LEVEL.h5")]
    levels: Vec<PathBuf>,
    /// The level to write
    #[arg(short, long, value_name = "LEVEL.h5")]
    output: PathBuf,
    /// A weight for each level [default: equal]
    #[arg(long, value_name = "W,W,...", value_delimiter = ',')]
    weights: Vec<f64>,
    /// First take the square root of each value, with its sign. In random indexing, this damps fixed phrases
    #[arg(long)]
    root: bool,
    /// Remove the vocabulary's mean
    #[arg(long)]
    centre: bool,
    /// Centre, and divide by the covariance to this power; 0.5 whitens fully
    #[arg(long, value_name = "POWER", default_value_t = 0.0)]
    whiten: f64,
    /// Centre, and keep only the K strongest directions of the common words. The levels stand side by side
    #[arg(long, value_name = "K")]
    reduce: Option<usize>,
    /// Replace the level if it exists
    #[arg(long)]
    overwrite: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let Self { levels, output, weights, root, centre, whiten, reduce, overwrite } = self;
        let destination = check_output(&output, levels.iter().map(PathBuf::as_path), overwrite)?;
        let levels = levels.iter().map(Level::open).collect::<Result<Vec<_>>>()?;
        let combined = combine(&levels, &Options { weights, root, centre, whiten, reduce })?;
        combined.level.save(destination)?;
        for (level, words) in levels.iter().zip(combined.lacking).filter(|&(_, words)| words > 0) {
            eprintln!("{} lacks {words} of the words, and adds nothing to them", level.path().display());
        }
        let with_trigrams = if combined.level.has("trigrams") { ", with trigrams kept apart for scores" } else { "" };
        eprintln!("wrote {}{with_trigrams}", output.display());
        Ok(())
    }
}
