//! The arguments of `hololex train`.

use std::path::PathBuf;
use std::time::Duration;

use crate::Result;
use crate::cli::corpus::PrepareArgs;
use crate::cli::output::Columns;
use crate::engine::Choice;
use crate::model::{Information, Kind, Options, StopWords};
use crate::table::Column;
use crate::text::Rules;
use crate::train::Request;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hololex train novels.corpus -o run\n  \
    mpirun -n 2 hololex train novels.corpus -o run --window 10 --levels 3\n  \
    hololex train novels/ -o beagle --model beagle\n\n\
    Run the same command again to resume. On SIGUSR1 it saves its work and exits with status 75.")]
pub struct Args {
    /// A corpus, or text to prepare first
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// The folder for the levels
    #[arg(short, long, value_name = "RUN")]
    pub output: PathBuf,
    #[command(flatten)]
    pub model: ModelArgs,
    /// Check the settings and paths, and give the memory, disk and core-hours needed
    #[arg(long, help_heading = "Running")]
    pub dry_run: bool,
    /// Print the dry run as JSON
    #[arg(long, requires = "dry_run", help_heading = "Running")]
    pub json: bool,
    /// Replace a run with other settings that the folder holds
    #[arg(long, help_heading = "Running")]
    pub overwrite: bool,
    /// The time between checkpoints
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = seconds, help_heading = "Running")]
    pub checkpoint_every: Duration,
    /// Read the corpus rather than mapping it, which suits Lustre
    #[arg(long, help_heading = "Running")]
    pub no_mmap: bool,
    #[command(flatten, next_help_heading = "Preparing text")]
    pub prepare: PrepareArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Model")]
pub struct ModelArgs {
    /// The model
    #[arg(long, value_enum, default_value_t)]
    model: Kind,
    /// How many levels to train [default: 4; with --from, beagle or ri: 1]
    #[arg(long, value_name = "N")]
    levels: Option<u32>,
    /// The length of each vector [default: 1024; ri: 2000]
    #[arg(long, value_name = "N")]
    dim: Option<usize>,
    /// The words to either side of a token: a number, or `sentence` [default: 5; beagle: 6; ri: 2]
    #[arg(long, value_name = "N", value_parser = window)]
    window: Option<usize>,
    /// The shortest n-gram [default: 2]
    #[arg(long, value_name = "N")]
    min_n: Option<usize>,
    /// The longest n-gram [default: 2 × window + 1; beagle: 7]
    #[arg(long, value_name = "N")]
    max_n: Option<usize>,
    /// Let n-grams have gaps (windows up to 10)
    #[arg(long)]
    open: bool,
    /// What a token learns about its neighbours [default: order; beagle: both; ri: context]
    #[arg(long, value_enum)]
    information: Option<Information>,
    /// A list of the words that neither give nor receive context [default: English function words]
    #[arg(long, value_name = "FILE")]
    stop_words: Option<PathBuf>,
    #[command(flatten)]
    pub columns: Columns,
    /// Take the N most frequent words as the stop words; 0 for none
    #[arg(long, value_name = "N", conflicts_with = "stop_words")]
    stop_top: Option<usize>,
    /// The non-zero values in an index vector (ri) [default: 10]
    #[arg(long, value_name = "N")]
    nonzeros: Option<usize>,
    /// Let frequent neighbours count less, by this power of their frequency, such as 0.5
    #[arg(long, value_name = "POWER", default_value_t = 0.0)]
    frequency_weight: f64,
    /// Let this share of each level-0 vector follow from the word's spelling, such as 0.9
    #[arg(long, value_name = "SHARE", default_value_t = 0.0)]
    spelling: f64,
    /// Stack the levels on this file rather than on random vectors
    #[arg(long, value_name = "LEVEL.h5")]
    from: Option<PathBuf>,
    /// The seed of the random vectors and permutations [default: 0, or that of --from]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// What computes the n-grams
    #[arg(long, value_enum, default_value_t)]
    engine: EngineArg,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum EngineArg {
    /// The faster one that applies
    #[default]
    Auto,
    /// FFTW, for any dimension
    Fftw,
    /// The fused SIMD step, for powers of two from 256 to 8192
    Lanes,
}

impl From<EngineArg> for Choice {
    fn from(engine: EngineArg) -> Self {
        match engine {
            EngineArg::Auto => Self::Auto,
            EngineArg::Fftw => Self::Fftw,
            EngineArg::Lanes => Self::Lanes,
        }
    }
}

fn window(text: &str) -> Result<usize, &'static str> {
    if text == "sentence" { Ok(Options::SENTENCE) } else { text.parse().map_err(|_| "expected a number or `sentence`") }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0")
}

impl ModelArgs {
    /// The request, with stop words read by the corpus's `rules`.
    pub fn request(&self, rules: Rules) -> Result<Request> {
        let Self { model: kind, information, window, min_n, max_n, open, nonzeros, frequency_weight, spelling, .. } =
            *self;
        let list = self.stop_words.as_deref().map(|path| self.columns.read(path, &Column::WORD_LIST)).transpose()?;
        let listed = list.map(|list| StopWords::spelled(list.rows.iter().map(|row| row.cells[0].as_str()), rules));
        let stop_words = listed.or(self.stop_top.map(StopWords::MostFrequent));
        let model =
            Options { kind, information, window, min_n, max_n, open, stop_words, nonzeros, frequency_weight, spelling };
        Ok(Request {
            model,
            levels: self.levels,
            dim: self.dim,
            seed: self.seed,
            from: self.from.clone(),
            engine: self.engine.into(),
        })
    }
}
