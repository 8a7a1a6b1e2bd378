//! `hololex import`: other tools' vectors as a level.

use std::path::PathBuf;

use crate::Result;
use crate::archive::foreign::{self, Format, ImportOptions, Imported};
use crate::cli::output::check_level_output;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  hololex import glove.6B.300d.txt -o glove.h5 --corpus novels.corpus")]
pub struct Args {
    /// The vectors, plain or compressed; or - for standard input
    #[arg(value_name = "FILE")]
    input: PathBuf,
    /// The level to write
    #[arg(short, long, value_name = "LEVEL.h5")]
    output: PathBuf,
    /// The format [default: by the content]
    #[arg(long)]
    format: Option<Format>,
    /// The words of an .npy matrix, one on each line [default: X.words.txt for X.npy]
    #[arg(long, value_name = "FILE")]
    words: Option<PathBuf>,
    /// Take the words' counts and the tokenizer's settings from this corpus. Words that it lacks then count as missing
    #[arg(long, value_name = "X.corpus")]
    corpus: Option<PathBuf>,
    /// The seed of the placeholder and the permutations, for levels trained on this one
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Keep the first vector of a word that has several, rather than refusing the file
    #[arg(long)]
    keep_first: bool,
    /// Put words in lower case, and keep the first of those that become equal
    #[arg(long)]
    fold_case: bool,
    /// Replace the level if it exists
    #[arg(long)]
    overwrite: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let Self { input, output, format, words, corpus, seed, keep_first, fold_case, overwrite } = self;
        let list = words.clone().unwrap_or_else(|| foreign::word_list_path(&input));
        check_level_output(&output, [&input, &list].into_iter().chain(&corpus).map(PathBuf::as_path), overwrite)?;
        let options = ImportOptions { format, words, corpus, seed, keep_first, fold_case };
        let Imported { format, header, repeats, headings } = foreign::import(&input, &output, &options)?;
        let vocabulary = &header.vocabulary;
        eprintln!("read {} words, {} values each, as {format}", vocabulary.len(), header.settings.dim.get());
        for line in headings {
            eprintln!("line {line} was taken for a heading");
        }
        if repeats > 0 {
            eprintln!("left out {repeats} later vectors of repeated words");
        }
        let absent = vocabulary.counts().iter().filter(|&&count| count == 0).count();
        if header.settings.counted && absent > 0 {
            eprintln!("{absent} words are not in the corpus, so queries and evaluations treat them as missing");
        }
        let only_cased = |word: &&String| vocabulary.id(&word.to_lowercase()).is_none();
        let cased = vocabulary.words().iter().filter(only_cased).count();
        if cased > 0 && !header.settings.rules.keep_case {
            eprintln!("{cased} words have capitals and no lower-case form; to match lower-case text, use --fold-case");
        }
        Ok(())
    }
}
