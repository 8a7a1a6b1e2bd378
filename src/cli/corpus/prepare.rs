//! `hololex prepare`: text to a corpus.

use std::path::PathBuf;

use clap::builder::{BoolishValueParser, RangedU64ValueParser};

use super::describe;
use super::read::{READING, ReadArgs};
use crate::Result;
use crate::cli::output;
use crate::corpus::{self, PrepareOptions, VocabularyOptions};
use crate::text::{Language, ReadOptions, Rules};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  hololex prepare novels/ -o novels.corpus --min-count 5")]
pub struct Args {
    /// Files of text in any --format, plain or compressed; folders, zips or tars of them; or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The corpus to write
    #[arg(short, long, value_name = "X.corpus")]
    output: PathBuf,
    /// Also print the summary, with every file, as JSON on standard output
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: PrepareArgs,
}

/// How text becomes a corpus.
#[derive(clap::Args, Clone, Debug, Default, PartialEq)]
pub struct PrepareArgs {
    #[command(flatten)]
    read: ReadArgs,
    /// The text's language, such as de or zh: sets stop words, abbreviations, elision, case folding and dictionaries
    #[arg(long, value_name = "CODE", help_heading = READING)]
    language: Option<Language>,
    /// Keep upper case, rather than folding it
    #[arg(long, help_heading = READING)]
    keep_case: bool,
    /// Take words exactly as they are split on white space, with their case and punctuation
    #[arg(long, help_heading = READING)]
    tokenized: bool,
    /// Read each line of the input as a sentence of 1-based indices into this list of words
    #[arg(long, value_name = "FILE", help_heading = READING)]
    word_list: Option<PathBuf>,
    /// Whether lines of indices have their length in front [default: find out for each file]
    #[arg(long, value_name = "yes|no", requires = "word_list", help_heading = READING)]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    lengths: Option<bool>,
    /// Keep at most the N most frequent words, cutting between counts; the rest become <unk> [default: 100000]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..), help_heading = WORDS)]
    max_words: Option<usize>,
    /// Keep only words that occur at least N times [default: 1]
    #[arg(long, value_name = "N", help_heading = WORDS)]
    min_count: Option<u64>,
    /// Keep exactly the words of this list or table
    #[arg(long, value_name = "FILE", conflicts_with_all = ["max_words", "min_count"], help_heading = WORDS)]
    vocabulary: Option<PathBuf>,
    #[command(flatten)]
    pub columns: output::Columns,
}

const WORDS: &str = "Vocabulary";

impl PrepareArgs {
    /// Whether the options are all at their defaults.
    pub fn is_default(&self) -> bool {
        // The columns may be those of the stop words.
        *self == Self { columns: self.columns.clone(), ..Self::default() }
    }

    /// The options as the library takes them.
    pub fn options(&self) -> PrepareOptions {
        let default = PrepareOptions::default();
        PrepareOptions {
            read: ReadOptions { word_list: self.word_list.clone(), lengths: self.lengths, ..self.read.options() },
            rules: Rules { keep_case: self.keep_case, tokenized: self.tokenized, language: self.language },
            words: VocabularyOptions {
                max_words: self.max_words.unwrap_or(default.words.max_words),
                min_count: self.min_count.unwrap_or(default.words.min_count),
                keep: Vec::new(),
            },
            run_folder: None,
            vocabulary: self.vocabulary.clone(),
            columns: self.columns.chosen.clone(),
        }
    }
}

impl Args {
    pub fn run(self) -> Result<()> {
        let summary = corpus::prepare(&self.inputs, &self.output, &self.options.options())?;
        eprint!("{}", describe(&self.output, &summary));
        if self.json { output::json(&summary) } else { Ok(()) }
    }
}
