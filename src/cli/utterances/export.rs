//! `hololex utterances export`.

use std::path::PathBuf;

use super::given::Attention;
use crate::cli::output::check_output;
use crate::utterance::{Space, VectorFormat};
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
    format: Option<VectorFormat>,
    /// Also write the id, document, file, text and facts of each row to this .csv or .tsv file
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
        let format = self.format.map_or_else(|| VectorFormat::of(&self.output), Ok)?;
        let space = Space::open(&self.space)?;
        let families = space.present(self.attention.families())?;
        let check = |path: &PathBuf| check_output(path, [self.space.as_path()], self.overwrite);
        let vectors = check(&self.output)?;
        let rows = self.rows.as_ref().map(check).transpose()?;
        let place =
            |path: &PathBuf| (crate::atomic::folder_of(path).canonicalize().ok(), path.file_name().map(PathBuf::from));
        if self.rows.as_ref().map(place) == Some(place(&self.output)) {
            return Err(Error::file(&self.output, "--output and --rows must be different files"));
        }
        space.write_vectors(vectors, format, families, self.normalize)?;
        if let Some(rows) = rows {
            space.write_rows(rows)?;
        }
        eprintln!("{} vectors of {} values, with: {families}", space.rows(), space.settings().dim.get());
        Ok(())
    }
}
