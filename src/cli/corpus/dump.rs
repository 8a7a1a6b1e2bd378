//! `hololex dump`: a corpus as text.

use std::path::PathBuf;

use crate::Result;
use crate::cli::output;
use crate::corpus::Corpus;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  hololex dump novels.corpus | head")]
pub struct Args {
    /// A file made by `hololex prepare`
    corpus: PathBuf,
    /// Print each word and its count instead, most frequent first
    #[arg(long)]
    words: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let corpus = Corpus::open_unmapped(&self.corpus)?;
        let vocabulary = corpus.vocabulary();
        if self.words {
            let mut rows = vocabulary.words().iter().zip(vocabulary.counts());
            return output::stream(|out| rows.try_for_each(|(word, count)| writeln!(out, "{word}\t{count}")));
        }
        // A token may hold a space, which must not pass for the space between two.
        let words: Vec<String> = vocabulary.words().iter().map(|word| word.replace(char::is_whitespace, "_")).collect();
        let mut text = Vec::new();
        for stretch in corpus.stretches() {
            let tokens = stretch?;
            output::stream(|out| {
                tokens.chunks(1024).try_for_each(|tokens| {
                    text.clear();
                    for token in tokens {
                        text.extend_from_slice(words[token.word().index()].as_bytes());
                        text.push(if token.ends_sentence() { b'\n' } else { b' ' });
                    }
                    out.write_all(&text)
                })
            })?;
        }
        Ok(())
    }
}
