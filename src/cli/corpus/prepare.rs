//! `hololex prepare`: text to a corpus, and a summary of what was read.

use std::path::{Path, PathBuf};

use crate::Result;
use crate::corpus::{self, PrepareOptions};
use crate::text::Rules;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  hololex prepare novels/ -o novels.corpus --min-count 5")]
pub struct Args {
    /// Text files, plain or compressed; folders of them; or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The corpus to write
    #[arg(short, long, value_name = "X.corpus")]
    output: PathBuf,
    #[command(flatten)]
    options: PrepareArgs,
}

/// How text becomes a corpus.
#[derive(clap::Args, Clone, Debug, Default, PartialEq)]
pub struct PrepareArgs {
    /// Keep the N most frequent words; the rest become <unk> [default: 100000]
    #[arg(long, value_name = "N")]
    max_words: Option<usize>,
    /// Keep the words that occur at least N times [default: 1]
    #[arg(long, value_name = "N")]
    min_count: Option<u64>,
    /// Keep upper case, rather than folding it
    #[arg(long)]
    keep_case: bool,
    /// Take words exactly as they are split on white space
    #[arg(long)]
    tokenized: bool,
}

impl PrepareArgs {
    /// Whether none of the options was given.
    #[allow(dead_code)]
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

impl Args {
    pub fn run(self) -> Result<()> {
        prepare_and_log(&self.inputs, &self.output, &self.options)
    }
}

/// Makes the corpus `output`, and writes its summary to standard error.
pub fn prepare_and_log(inputs: &[PathBuf], output: &Path, args: &PrepareArgs) -> Result<()> {
    let default = PrepareOptions::default();
    let options = PrepareOptions {
        rules: Rules { keep_case: args.keep_case, tokenized: args.tokenized },
        max_words: args.max_words.unwrap_or(default.max_words),
        min_count: args.min_count.unwrap_or(default.min_count),
    };
    let summary = corpus::prepare(inputs, output, &options)?;
    eprintln!("{} sentences, {} tokens, {} words", summary.sentences, summary.tokens, summary.words);
    Ok(())
}
