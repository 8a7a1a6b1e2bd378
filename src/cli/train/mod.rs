//! `hololex train`: check what can be checked, take the folder, and train.

mod args;
mod log;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use indicatif::HumanBytes;

pub use self::args::Args;
use super::corpus::prepare_and_log;
use super::{output, together};
use crate::algebra::Dim;
use crate::atomic::Draft;
use crate::cluster::{Cluster, Placement, pause_on_signal};
use crate::corpus::Corpus;
use crate::error::{At, Error, Result};
use crate::text::Rules;
use crate::train::{self, Control, Folder, Job, check_disk, check_memory};

impl Args {
    pub fn run(self, threads: Option<u16>) -> ExitCode {
        let pause = pause_on_signal();
        together(
            threads,
            |cluster| if self.dry_run { cluster.on_root(|| self.forecast()) } else { self.train(cluster, pause) },
        )
    }

    /// The corpus among the inputs, or `None` if they are text.
    fn corpus(&self) -> Result<Option<&Path>> {
        let named_so = |path: &Path| path.extension().is_some_and(|extension| extension == "corpus") && !path.is_dir();
        match self.inputs.iter().find(|input| named_so(input) || (input.is_file() && Corpus::is_corpus(input))) {
            Some(corpus) if self.inputs.len() > 1 => Err(Error::file(corpus, "a corpus must be the only input")),
            Some(corpus) if !self.prepare.is_default() => Err(Error::file(
                corpus,
                "this corpus is prepared already; options for preparing text belong to `hololex prepare`",
            )),
            corpus => Ok(corpus.map(AsRef::as_ref)),
        }
    }

    fn job(&self, corpus: &Path) -> Result<Job> {
        let corpus = if self.no_mmap { Corpus::open_unmapped(corpus)? } else { Corpus::open(corpus)? };
        let request = self.model.request(corpus.rules())?;
        Job::new(corpus, &request)
    }

    /// Prepares the text as `corpus`, but only once the settings have passed the checks that need no corpus.
    fn prepare(&self, corpus: &Path) -> Result<()> {
        let request = self.model.request(Rules::default())?;
        request.model.model(
            0,
            Dim::new(request.dim.unwrap_or(request.model.default_dim()))?,
            &crate::corpus::Vocabulary::new(vec![], vec![]),
        )?;
        prepare_and_log(&self.inputs, corpus, &self.prepare)
    }

    /// The job, if it fits the memory of every rank.
    fn job_that_fits(&self, corpus: &Path, cluster: &Cluster, placement: &Placement) -> Result<Job> {
        cluster.agree(self.job(corpus).and_then(|job| check_memory(&job, placement, cluster.rank()).map(|()| job)))
    }

    /// The job, and on the root its folder. What the folder holds is left alone until the job has passed every check.
    fn start(&self, cluster: &Cluster, placement: &Placement) -> Result<(Job, Option<Folder>)> {
        let (mut folder, mut draft) = (None, None);
        let corpus: PathBuf = match cluster.agree(self.corpus())? {
            Some(corpus) => corpus.into(),
            None => PathBuf::from(cluster.on_root(|| {
                folder = Some(Folder::claim(&self.output)?);
                let path = draft.insert(Draft::new(&train::corpus_path(&self.output))?).path();
                self.prepare(path).map(|()| path.as_os_str().to_owned())
            })?),
        };
        let job = self.job_that_fits(&corpus, cluster, placement)?;
        cluster.on_root(|| {
            let claimed = folder.take().map_or_else(|| Folder::claim(&self.output), Ok)?;
            job.check_folder(&self.output, self.overwrite)?;
            if draft.is_some() && !self.overwrite {
                job.check_own_corpus(&self.output)?;
            }
            check_disk(&job, &self.output)?;
            folder.insert(claimed).adopt(&job, self.overwrite)?;
            draft.map_or(Ok(()), Draft::commit).map(|()| log::introduce(&job, placement))
        })?;
        Ok((job, folder))
    }

    fn train(&self, cluster: &Cluster, pause: Arc<AtomicBool>) -> Result<()> {
        let (job, _folder) = self.start(cluster, &Placement::find(cluster, rayon::current_num_threads()))?;
        let log = log::Log::new(&job);
        job.run(
            &self.output,
            cluster,
            &Control { checkpoint_every: self.checkpoint_every, pause, listener: &|event| log.hear(event) },
        )
    }

    fn forecast(&self) -> Result<()> {
        let job = match self.corpus()? {
            Some(corpus) => self.job(corpus)?,
            None => {
                let corpus = tempfile::NamedTempFile::new().at(std::env::temp_dir())?;
                self.prepare(corpus.path())?;
                self.job(corpus.path())?
            }
        };
        // A run that is to be overwritten has nothing to keep.
        let doomed = job.check_folder(&self.output, self.overwrite)?;
        let folder = if doomed { self.output.join("empty") } else { self.output.clone() };
        check_disk(&job, &folder)?;
        let threads = rayon::current_num_threads();
        let forecast = job.forecast(&folder, threads)?;
        if self.json {
            return output::json(&forecast);
        }
        let levels = forecast.pending.iter().map(ToString::to_string).collect::<Vec<_>>();
        let rows = [
            ("tokens", forecast.tokens.to_string()),
            ("words", forecast.words.to_string()),
            ("engine", job.settings().engine.clone()),
            ("levels to write", if levels.is_empty() { "none".into() } else { levels.join(", ") }),
            ("memory per rank", format!("{}, with {threads} threads", HumanBytes(forecast.memory_bytes))),
            ("disk", format!("{}, with checkpoints", HumanBytes(forecast.disk_bytes))),
            ("core-hours", format!("{:.3}, on cores like this one", forecast.core_hours)),
        ];
        output::table(rows.map(|(name, value)| vec![name.into(), value]))
    }
}
