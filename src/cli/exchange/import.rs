//! `hololex import`: other tools' vectors as a level.

use std::path::PathBuf;

use crate::Result;
use crate::archive::foreign::{self, Format, ImportOptions};
use crate::cli::output::{check_output, log_columns};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  hololex import glove.6B.300d.txt -o glove.h5 --corpus novels.corpus")]
pub struct Args {
    /// The vectors, plain or compressed; an edited level; or - for standard input
    #[arg(value_name = "FILE")]
    input: PathBuf,
    /// The level to write
    #[arg(short, long, value_name = "LEVEL.h5")]
    output: PathBuf,
    /// The format [default: by the content]
    #[arg(long, value_parser = super::format_parser())]
    format: Option<Format>,
    /// In CSV or TSV, the columns of the word, the first value and the last: headings, or numbers from 1
    #[arg(long, value_name = "WORD,FIRST,LAST", value_delimiter = ',')]
    columns: Vec<String>,
    /// The words of an .npy matrix, one on each line [default: X.words.txt for X.npy]
    #[arg(long, value_name = "FILE")]
    words: Option<PathBuf>,
    /// Take the words' counts and the tokenizer's settings from this corpus. Words that it lacks then count as missing
    #[arg(long, value_name = "X.corpus")]
    corpus: Option<PathBuf>,
    /// The seed of the placeholder and the permutations, for levels trained on this one [default: 0, or an edited level's]
    #[arg(long)]
    seed: Option<u64>,
    /// Keep the first vector of a word that has several, rather than refusing the file
    #[arg(long)]
    keep_first: bool,
    /// Put words in lower case, and keep the first of those that become equal
    #[arg(long)]
    fold_case: bool,
    /// Leave out words that are not UTF-8, rather than refusing the file
    #[arg(long)]
    skip_invalid: bool,
    /// Replace the level if it exists
    #[arg(long)]
    overwrite: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let Self {
            input,
            output,
            format,
            columns,
            words,
            corpus,
            seed,
            keep_first,
            fold_case,
            skip_invalid,
            overwrite,
        } = self;
        let list = words.clone().unwrap_or_else(|| foreign::word_list_path(&input));
        let destination =
            check_output(&output, [&input, &list].into_iter().chain(&corpus).map(PathBuf::as_path), overwrite)?;
        let options = ImportOptions { format, columns, words, corpus, seed, keep_first, fold_case, skip_invalid };
        let imported = foreign::import(&input, &options)?;
        imported.level.save(destination)?;

        log_columns(&imported.account);
        let header = &imported.level.header;
        let format = imported.format.map_or("a level".into(), |format| format.to_string());
        eprintln!("read {} words, {} values each, as {format}", header.vocabulary.len(), header.settings.dim.get());
        for (count, note) in [
            (imported.repeats, "later vectors of repeated words were left out"),
            (imported.invalid, "words are not UTF-8, and were left out"),
            (imported.absent(), "words are not in the corpus, so queries and evaluations treat them as missing"),
            (
                imported.only_in_capitals(),
                "words have capitals and no lower-case form; to match lower-case text, use --fold-case",
            ),
        ] {
            if count > 0 {
                eprintln!("{count} {note}");
            }
        }
        Ok(())
    }
}
