//! `hololex export`: a level's vectors for other tools.

use std::path::PathBuf;

use crate::Result;
use crate::archive::Level;
use crate::archive::foreign::{self, ExportOptions, Format};
use crate::cli::output::check_output;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  hololex export run/level-2.h5 -o vectors.bin --format word2vec-binary")]
pub struct Args {
    /// The level to export
    #[arg(value_name = "LEVEL.h5")]
    level: PathBuf,
    /// The file to write. The words of X.npy go to X.words.txt
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The format [default: by the name's ending, .txt, .vec, .bin, .csv, .tsv or .npy]
    #[arg(long, value_parser = super::format_parser())]
    format: Option<Format>,
    /// The vectors to export
    #[arg(long, default_value = "memory", value_parser = Level::TABLES)]
    table: String,
    /// Leave out words that occurred fewer than N times
    #[arg(long, value_name = "N", default_value_t = 1)]
    min_count: u64,
    /// Scale each vector to length one
    #[arg(long)]
    unit: bool,
    /// Leave out words that the format cannot hold, rather than refusing them
    #[arg(long)]
    skip_unfit: bool,
    /// Replace the file if it exists
    #[arg(long)]
    overwrite: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let Self { level, output, format, table, min_count, unit, skip_unfit, overwrite } = self;
        let format = Format::for_output(&output, format)?;
        let outputs = format.files(&output)?;
        let level = Level::open(level)?;
        let checked = outputs.iter().map(|output| check_output(output, [level.path()], overwrite));
        let destination = checked.collect::<Result<Vec<_>>>()?.remove(0);
        let written =
            foreign::export(&level, destination, format, &ExportOptions { table, min_count, unit, skip_unfit })?;
        let words = level.header.vocabulary.len();
        let dim = level.header.settings.dim.get();
        let names: Vec<_> = outputs.iter().map(|output| output.to_string_lossy()).collect();
        eprintln!("wrote {written} of {words} words, {dim} values each, as {format}: {}", names.join(" and "));
        Ok(())
    }
}
