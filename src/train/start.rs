//! The safe start of a run: what a folder holds is left alone until the job has passed every check.

use std::path::{Path, PathBuf};

use super::levels::Trainer;
use super::limits::{check_disk, check_memory};
use super::request::SNAPSHOTS;
use super::shards::Survey;
use super::{Control, Event, Forecast, Input, Job, Request};
use crate::atomic::{Draft, remove_if_there};
use crate::cluster::{Cluster, Placement};
use crate::corpus::{Corpus, prepare};
use crate::model::Options;
use crate::run::{Claim, Contents, Layout, Run};
use crate::{Error, Result, Setting};

/// Trains a run on this process's threads. With a folder, it takes the folder's lock, keeps the levels that are there
/// already, and goes on from a checkpoint.
pub fn train(input: impl Into<Input>, request: &Request, control: &Control) -> Result<Run> {
    train_on(&Cluster::alone(), input.into(), request, control)
}

/// As [`train`], on all ranks of `cluster`, each of which must call it. It fails on all or on none. If the run has a
/// folder, only the root gets its levels.
pub fn train_on(cluster: &Cluster, input: Input, request: &Request, control: &Control) -> Result<Run> {
    cluster.agree(check(&input, request, control))?;
    let layout = control.folder.as_ref().map(Layout::new);
    let placement = Placement::find(cluster, rayon::current_num_threads());
    let name = input.name();

    let mut claim = None;
    let mut text = None;
    let corpus = if needs_preparing(&input)? {
        let path = cluster.on_root(|| {
            claim = layout.as_ref().map(Claim::take).transpose()?;
            let prepared = PreparedText::new(&input, request, layout.as_ref(), control)?;
            Ok(text.insert(prepared).path().as_os_str().to_owned())
        })?;
        open_corpus(&PathBuf::from(path), control)
    } else {
        given_corpus(input, control)
    };
    let job = cluster.agree(corpus.and_then(|corpus| Job::new(corpus, name, request)))?;
    cluster.agree(check_memory(&job, &placement, cluster.rank()))?;
    let arithmetic = job.agree_on_arithmetic(cluster)?;
    let surveys = job.survey(cluster)?;

    cluster.on_root(|| {
        if let Some(layout) = &layout {
            let taken = claim.take().map_or_else(|| Claim::take(layout), Ok)?;
            move_in(&job, claim.insert(taken), text.take(), control)?;
        }
        (control.listener)(Event::Accepted(&job, &placement));
        for note in notes(&job, &surveys) {
            (control.listener)(Event::Note(note));
        }
        Ok(())
    })?;
    Trainer { job: &job, cluster, control, claim: claim.as_ref(), arithmetic, weights: job.weights(), surveys }.run()
}

/// What [`train`] would need, once all that can be checked without training has been. It writes nothing to the folder.
pub fn forecast(input: impl Into<Input>, request: &Request, control: &Control) -> Result<Forecast> {
    let input = input.into();
    check(&input, request, control)?;
    let name = input.name();
    let text = needs_preparing(&input)?.then(|| PreparedText::new(&input, request, None, control)).transpose()?;
    let corpus = match &text {
        Some(text) => open_corpus(text.path(), control)?,
        None => given_corpus(input, control)?,
    };
    let job = Job::new(corpus, name, request)?;
    let mut pending = job.files();
    if let Some(layout) = control.folder.as_ref().map(Layout::new) {
        let is_replaced = Contents::of(&layout)?.clashes_with(&job.identity(), &pending, control.overwrite)?;
        pending = job.pending((!is_replaced).then_some(&layout));
        check_disk(&job, layout.folder(), &pending)?;
    }
    job.forecast(pending, rayon::current_num_threads())
}

fn check(input: &Input, request: &Request, control: &Control) -> Result<()> {
    request.check()?;
    input.corpus_file()?;
    match &control.folder {
        Some(folder) if folder.as_os_str() == "-" => {
            Err(Error::invalid("a run is a folder, and cannot go to standard output"))
        }
        None if !request.snapshots.is_empty() => {
            Err(Error::invalid(format!("{SNAPSHOTS} need a folder to be kept in")))
        }
        _ => Ok(()),
    }
}

/// What the user should know of a job that has been accepted.
fn notes(job: &Job, surveys: &[Survey]) -> Vec<String> {
    let mut notes = job.growth.as_ref().map(|growth| growth.notes.clone()).unwrap_or_default();
    let window = job.settings().model.window();
    let long_sentences: u64 = surveys.iter().map(|survey| survey.long_sentences).sum();
    if window == Options::SENTENCE && job.engine().is_some() && long_sentences > 0 {
        let reach = format!("their n-grams reach {window} words to either side");
        notes.push(format!("{long_sentences} sentences are longer than {} words; {reach}", window + 1));
    }
    notes
}

fn needs_preparing(input: &Input) -> Result<bool> {
    Ok(matches!(input, Input::Files { .. }) && input.corpus_file()?.is_none())
}

fn open_corpus(path: &Path, control: &Control) -> Result<Corpus> {
    if control.no_mmap { Corpus::open_unmapped(path) } else { Corpus::open(path) }
}

/// The corpus of an input that needs no preparing.
fn given_corpus(input: Input, control: &Control) -> Result<Corpus> {
    match input {
        Input::Corpus(corpus) => Ok(corpus),
        Input::Files { paths, .. } => open_corpus(&paths[0], control),
    }
}

/// The corpus that a job has made of its text. It is removed again, unless the job's folder takes it.
struct PreparedText(Draft);

impl PreparedText {
    fn new(input: &Input, request: &Request, layout: Option<&Layout>, control: &Control) -> Result<Self> {
        let Input::Files { paths, options } = input else { unreachable!("only files are prepared") };
        let mut options = request.prepare_options(options.as_deref().cloned().unwrap_or_default())?;
        options.run_folder.clone_from(&control.folder);
        let kept_at = layout.map(Layout::corpus);
        let draft = Draft::new(kept_at.clone().unwrap_or_else(|| Layout::new(std::env::temp_dir()).corpus()))?;
        let summary = prepare(paths, draft.path(), &options).map_err(|fault| draft.renamed_in(fault))?;
        (control.listener)(Event::Prepared(kept_at.as_deref(), &summary));
        Ok(Self(draft))
    }

    fn path(&self) -> &Path {
        self.0.path()
    }
}

/// Makes the claimed folder the job's, with the corpus that it has made of its `text`, if any.
fn move_in(job: &Job, claim: &Claim, text: Option<PreparedText>, control: &Control) -> Result<()> {
    let layout = claim.layout();
    let identity = job.identity();
    let contents = Contents::of(layout)?;
    let is_replaced = contents.clashes_with(&identity, &job.files(), control.overwrite)?;
    let has_other_corpus = Corpus::open(layout.corpus()).is_ok_and(|kept| kept.digest() != job.corpus.digest());
    if has_other_corpus && text.is_some() && !control.overwrite {
        return Err(layout.other_corpus());
    }
    check_disk(job, layout.folder(), &job.pending(Some(layout)))?;
    if is_replaced {
        let mut removed = contents.remove(claim, &job.needed_files())?;
        // Evaluations would take the old run's corpus for the new one's.
        if has_other_corpus && text.is_none() {
            remove_if_there(&layout.corpus())?;
            removed.push(layout.corpus());
        }
        let names = removed.iter().map(|file| file.strip_prefix(layout.folder()).unwrap_or(file).to_string_lossy());
        let names = names.collect::<Vec<_>>().join(", ");
        let note = format!("{} removed the run in {}: {names}", Setting("overwrite"), layout.folder().display());
        (control.listener)(Event::Note(note));
    }
    claim.adopt(&identity)?;
    text.map_or(Ok(()), |text| text.0.commit())
}
