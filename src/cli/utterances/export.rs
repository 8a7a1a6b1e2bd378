//! `hololex utterances export`.

use std::path::PathBuf;

use clap::ValueEnum;

use super::given::Attention;
use crate::cli::output::check_output;
use crate::utterance::Space;
use crate::utterance::export::{Format, write_rows, write_vectors};
use crate::{Error, Result};

#[derive(clap::Args)]
#[command(after_help = super::help_with_families(
    "  hololex utterances export reviews.h5 -o vectors.npz --rows rows.csv
  hololex utterances export reviews.h5 -o words.npy --families words --normalize"
))]
pub struct Args {
    /// The space
    #[arg(value_name = "SPACE.h5")]
    space: PathBuf,
    /// The file for the vectors
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Its format [default: that of its extension]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Also write the id, document, file and text of each row to this CSV file
    #[arg(long, value_name = "FILE")]
    rows: Option<PathBuf>,
    #[command(flatten)]
    attention: Attention,
    /// Scale each vector to length one
    #[arg(long)]
    normalize: bool,
    /// Replace files that exist
    #[arg(long)]
    overwrite: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let by_extension = || Format::from_str(self.output.extension()?.to_str()?, true).ok();
        let format = (self.format.or_else(by_extension))
            .ok_or_else(|| Error::file(&self.output, "end the name in .npy, .npz, .mtx or .csv, or give --format"))?;
        let space = Space::open(&self.space)?;
        let families = space.present(self.attention.families())?;
        for path in self.rows.iter().chain([&self.output]) {
            check_output(path, [space.path()], self.overwrite)?;
        }
        let place =
            |path: &PathBuf| (crate::atomic::folder_of(path).canonicalize().ok(), path.file_name().map(PathBuf::from));
        if self.rows.as_ref().map(place) == Some(place(&self.output)) {
            return Err(Error::file(&self.output, "--output and --rows must be different files"));
        }
        write_vectors(&space, &self.output, format, families, self.normalize)?;
        self.rows.iter().try_for_each(|path| write_rows(&space, path))?;
        eprintln!("{} vectors of {} values, with: {families}", space.rows(), space.codebook.dim());
        Ok(())
    }
}
