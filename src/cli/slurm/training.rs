//! What the jobs around training need of a parsed `train` command.

use crate::cli::corpus::describe;
use crate::cli::train::Args;
use crate::corpus::PrepareOptions;
use crate::run::Layout;
use crate::slurm::{Source, prepare_corpus};
use crate::train;
use crate::{Error, Result};

/// What the command trains on.
pub fn source(args: &Args) -> Result<Source> {
    match args.input().corpus_file()? {
        Some(corpus) => Ok(Source::prepared(corpus)),
        None => Source::text(&args.inputs, &prepare_options(args)?, &Layout::new(&args.output), args.overwrite),
    }
}

/// Makes the command's text the corpus of its run.
pub fn prepare(args: &Args) -> Result<()> {
    let layout = Layout::new(&args.output);
    let summary = prepare_corpus(&args.inputs, &prepare_options(args)?, &layout, args.overwrite)?;
    eprint!("{}", describe(&layout.corpus(), &summary));
    Ok(())
}

/// Fails unless the command has nothing left to write.
pub fn check_finished(args: &Args) -> Result<()> {
    if train::forecast(args.input(), &args.request()?, &args.control())?.pending.is_empty() {
        return Ok(());
    }
    let cause = "the launcher ended without an error, but this run lacks a level; submit the same command again";
    Err(Error::file(&args.output, cause))
}

fn prepare_options(args: &Args) -> Result<PrepareOptions> {
    let options = args.request()?.prepare_options(args.prepare.options())?;
    Ok(PrepareOptions { run_folder: Some(args.output.clone()), ..options })
}
