//! The arguments of `hololex train`.

use std::path::PathBuf;
use std::time::Duration;

use crate::Result;
use crate::archive::Level;
use crate::cli::corpus::PrepareArgs;
use crate::cli::output::Columns;
use crate::engine::Choice;
use crate::model::{Information, Kind, Options, StopWords};
use crate::run::Run;
use crate::table::Column;
use crate::train::{Input, Request};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hololex train novels.corpus -o run\n  \
    mpirun -n 2 hololex train novels.corpus -o run --window 10 --levels 3\n  \
    hololex train novels/ -o beagle --model beagle\n  \
    hololex train emma.txt -o more --continue beagle\n  \
    hololex train novels.corpus -o curve --online --snapshots 1M,2M,4M\n\n\
    Run the same command again to resume. On SIGUSR1 it saves its work and exits with status 75.")]
pub struct Args {
    /// A corpus, or text to prepare first
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// The folder for the levels
    #[arg(short, long, value_name = "RUN")]
    pub output: PathBuf,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    growth: GrowthArgs,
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
    /// Also log where each rank runs, each checkpoint, and the time of each part
    #[arg(short, long, help_heading = "Running")]
    pub verbose: bool,
    #[command(flatten, next_help_heading = "Preparing text")]
    pub prepare: PrepareArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Model")]
struct ModelArgs {
    /// The model [default: hhm]
    #[arg(long, value_enum)]
    model: Option<Kind>,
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
    /// Let n-grams see where a sentence starts and ends
    #[arg(long)]
    boundaries: bool,
    /// What a token learns about its neighbours [default: order; beagle: both; ri: context]
    #[arg(long, value_enum)]
    information: Option<Information>,
    /// A list of the words that neither give nor receive context [default: English function words]
    #[arg(long, value_name = "FILE")]
    stop_words: Option<PathBuf>,
    /// Take the N most frequent words as the stop words; 0 for none
    #[arg(long, value_name = "N", conflicts_with = "stop_words")]
    stop_top: Option<usize>,
    /// The non-zero values in an index vector (ri) [default: 10]
    #[arg(long, value_name = "N")]
    nonzeros: Option<usize>,
    /// Let frequent neighbours count less, by this power of their frequency, such as 0.5 [default: 0]
    #[arg(long, value_name = "POWER")]
    frequency_weight: Option<f64>,
    /// Let distant neighbours count less, by this power of their distance, such as 1 (ri) [default: 0]
    #[arg(long, value_name = "POWER")]
    distance_weight: Option<f64>,
    /// Let this share of each level-0 vector follow from the word's spelling, such as 0.9 [default: 0]
    #[arg(long, value_name = "SHARE")]
    spelling: Option<f64>,
    /// Stack the levels on this file rather than on random vectors
    #[arg(long, value_name = "LEVEL.h5")]
    from: Option<PathBuf>,
    /// The seed of the random vectors and permutations [default: 0, or that of --from]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// What computes the n-grams
    #[arg(long, value_enum, default_value = "auto")]
    engine: Choice,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Growing")]
struct GrowthArgs {
    /// Add the text to this finished run, with its settings. That run stays as it is
    #[arg(long = "continue", value_name = "RUN")]
    continued: Option<PathBuf>,
    /// Take the text out of the run that is continued
    #[arg(long, requires = "continued")]
    forget: bool,
    /// Learn all levels at once, in the corpus's order
    #[arg(long)]
    online: bool,
    /// Keep the model as it stood after these numbers of words, such as 500k,1M,2M
    #[arg(long, value_name = "N,N,...", value_delimiter = ',', value_parser = words)]
    snapshots: Vec<u64>,
}

fn window(text: &str) -> Result<usize, &'static str> {
    if text == "sentence" { Ok(Options::SENTENCE) } else { text.parse().map_err(|_| "expected a number or `sentence`") }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0")
}

/// A number of words, which may end in `k`, `M` or `G`.
fn words(text: &str) -> Result<u64, &'static str> {
    let units = [(['k', 'K'], 1e3), (['m', 'M'], 1e6), (['g', 'G'], 1e9)];
    let scaled = units.into_iter().find_map(|(letters, unit)| Some((text.strip_suffix(letters)?, unit)));
    let (digits, unit) = scaled.unwrap_or((text, 1.0));
    let number = digits.parse::<f64>().ok().map(|number| (number * unit).round()).filter(|&number| number >= 1.0);
    number.map(|number| number as u64).ok_or("expected a number of words, such as 50000, 500k or 1.5M")
}

impl Args {
    /// What to train on.
    pub fn input(&self) -> Input {
        let options = (!self.prepare.is_default()).then(|| Box::new(self.prepare.options()));
        Input::Files { paths: self.inputs.clone(), options }
    }

    /// What to train, with the files that it names opened.
    pub fn request(&self) -> Result<Request> {
        let Self { model, growth, .. } = self;
        Ok(Request {
            model: model.options(&self.prepare.columns)?,
            levels: model.levels,
            dim: model.dim,
            seed: model.seed,
            from: model.from.as_ref().map(Level::open).transpose()?,
            continued: growth.continued.as_ref().map(Run::open).transpose()?,
            forget: growth.forget,
            online: growth.online,
            snapshots: growth.snapshots.clone(),
            engine: model.engine,
        })
    }
}

impl ModelArgs {
    fn options(&self, columns: &Columns) -> Result<Options> {
        let list = self.stop_words.as_deref().map(|path| columns.read(path, &Column::WORD_LIST)).transpose()?;
        let listed = list.map(|list| StopWords::Listed(list.rows.iter().map(|row| row.cells[0].clone()).collect()));
        Ok(Options {
            kind: self.model,
            information: self.information,
            window: self.window,
            min_n: self.min_n,
            max_n: self.max_n,
            open: self.open,
            boundaries: self.boundaries,
            stop_words: listed.or(self.stop_top.map(StopWords::MostFrequent)),
            nonzeros: self.nonzeros,
            frequency_weight: self.frequency_weight,
            distance_weight: self.distance_weight,
            spelling: self.spelling,
        })
    }
}
