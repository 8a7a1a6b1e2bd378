//! The climb from level to level: keep those that are finished, and train and write the others.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::accumulate::{Pass, timed};
use super::folder::{checkpoint_path, record_times, remove_if_there};
use super::shards::Blocks;
use super::{Control, Event, Job};
use crate::algebra::Matrix;
use crate::archive::{Header, Level, LevelNumber, Stamp, Tables, Times, level_path};
use crate::cluster::Cluster;
use crate::{Error, Result};

/// The vectors that the next level is built from.
struct Below {
    /// Their digest.
    digest: String,
    /// The vectors themselves, if this process has just made them. Otherwise they are in a file.
    memory: Option<Level>,
}

struct Run<'a> {
    job: &'a Job,
    folder: &'a Path,
    cluster: &'a Cluster,
    control: &'a Control<'a>,
    blocks: Blocks,
    costs: Vec<i64>,
    arithmetic: String,
}

impl Job {
    /// Trains the levels that `folder` lacks. The root must hold the [`Folder`](super::Folder), and have had it adopt
    /// this job. It fails on all ranks or on none.
    pub fn run(&self, folder: &Path, cluster: &Cluster, control: &Control) -> Result<()> {
        let arithmetic = self.agree_on_arithmetic(cluster)?;
        let blocks = Blocks::new(&self.corpus, self.rule());
        let survey = blocks.survey(&self.corpus, self.settings().model.window(), cluster)?;
        let run = Run { job: self, folder, cluster, control, blocks, costs: survey.costs, arithmetic };
        if survey.long_sentences > 0 && self.rule().ngrams().is_some() {
            run.tell(Event::LongSentences(survey.long_sentences));
        }
        run.climb().map_err(|fault| match &fault {
            Error::Io { source, .. } if matches!(source.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded) => {
                let advice =
                    "make room and run the same command again: finished levels and the last checkpoint are kept";
                Error::Many(vec![fault, Error::invalid(advice)])
            }
            _ => fault,
        })
    }
}

impl Run<'_> {
    fn climb(&self) -> Result<()> {
        let digest = self.job.from.as_ref().map_or("", Level::memory_digest).into();
        let (mut below, mut trained) = (Below { digest, memory: None }, false);
        for level in self.job.files() {
            below = match self.cluster.on_root(|| self.finished(level, &below.digest))? {
                Some(digest) => Below { digest, memory: None },
                None if level == LevelNumber(0) => self.first_level()?,
                // Between levels a pause needs no checkpoint. But each start gains some ground, however soon it is asked.
                None if trained && self.cluster.gather(&self.control.pause.load(Relaxed)).contains(&true) => {
                    return Err(Error::Paused);
                }
                None => {
                    trained = true;
                    self.train(level, below)?
                }
            };
        }
        Ok(())
    }

    fn tell(&self, event: Event) {
        if self.cluster.is_root() {
            (self.control.listener)(event);
        }
    }

    /// The digest of `level`, if the folder has it. It must be intact, and built on the level below.
    fn finished(&self, level: LevelNumber, below_digest: &str) -> Result<Option<String>> {
        let path = level_path(self.folder, level);
        if !path.exists() {
            return Ok(None);
        }
        let verify = || {
            let file = Level::open(&path)?;
            self.job.check_level(&file)?;
            file.check()?;
            if file.header.settings.below_digest != below_digest {
                return Err(Error::file(&path, "it was not built on the level below it"));
            }
            Ok(file.memory_digest().to_owned())
        };
        let advice = Error::invalid("remove that file and run the same command again: the other levels are kept");
        let digest = verify().map_err(|fault| Error::Many(vec![fault, advice]))?;
        // A job that died just after writing the level has left its checkpoint.
        self.drop_checkpoint(level)?;
        self.tell(Event::Kept(level));
        Ok(Some(digest))
    }

    fn drop_checkpoint(&self, level: LevelNumber) -> Result<()> {
        remove_if_there(&checkpoint_path(self.folder, level))
    }

    fn first_level(&self) -> Result<Below> {
        let Job { header, .. } = self.job;
        let model = self.job.rule();
        let (words, mut times) = (header.vocabulary.words(), Times::default());
        let memory = timed(&mut times.vectors, || {
            Matrix::from_fn(words.len(), header.settings.dim.get(), |row, out| model.first_vector(&words[row], out))
        });
        self.write(LevelNumber(0), String::new(), memory.into(), times)
    }

    /// The environment vectors of `level`. If the vectors below are in a file, the root reads it for all.
    fn environment(&self, level: LevelNumber, below: Option<Level>) -> Result<Matrix> {
        let Job { header, from, .. } = self.job;
        let model = self.job.rule();
        let (words, dim) = (header.vocabulary.words(), header.settings.dim.get());
        let new_words = AtomicUsize::new(0);
        let link = |memory: &Matrix, row_of: &(dyn Fn(usize) -> Option<usize> + Sync)| {
            Matrix::from_fn(words.len(), dim, |word, out| {
                if !model.environment(&header.basis, &words[word], row_of(word).map(|row| memory.row(row)), out) {
                    new_words.fetch_add(1, Relaxed);
                }
            })
        };
        if let Some(memory) = below.as_ref().and_then(|below| below.in_memory("memory")) {
            return Ok(link(memory, &Some));
        }
        let read = || match from.as_ref().filter(|_| level == header.settings.level.next()) {
            Some(from) => {
                let vocabulary = &from.header.vocabulary;
                let environment = link(&from.memory()?, &|word| vocabulary.id(&words[word]).map(|id| id.index()));
                self.tell(Event::NewWords(new_words.load(Relaxed)));
                Ok(environment)
            }
            None => Ok(link(&Level::open(level_path(self.folder, LevelNumber(level.0 - 1)))?.memory()?, &Some)),
        };
        let environment = if self.cluster.is_root() { read() } else { Ok(Matrix::zeros(words.len(), dim)) };
        let mut environment = self.cluster.agree(environment)?;
        self.cluster.broadcast(0, environment.values_mut());
        Ok(environment)
    }

    fn train(&self, level: LevelNumber, below: Below) -> Result<Below> {
        let Self { job, cluster, control, blocks, .. } = *self;
        let (vocabulary, mut times) = (&job.header.vocabulary, Times::default());
        let environment = timed(&mut times.vectors, || self.environment(level, below.memory))?;
        let sources = timed(&mut times.vectors, || job.rule().sources(job.engine(), vocabulary, &environment));
        let stamp = Stamp { level, run_digest: job.digest(&below.digest), arithmetic: self.arithmetic.clone() };
        let (corpus, checkpoint) = (&job.corpus, &checkpoint_path(self.folder, level));
        let pass = Pass { corpus, blocks, costs: &self.costs, sources: &sources, checkpoint, stamp, cluster, control };
        let sums = pass.run(&mut times)?;
        if let Some(row) = sums.iter().find_map(|sums| sums.first_overflow()) {
            let (word, advice) = (&vocabulary.words()[row], "use a larger --dim, or a smaller --window");
            return Err(Error::invalid(format!(
                "at level {level}, the sums of {word:?} overflow or are not finite; {advice}"
            )));
        }
        // Every rank makes the memory vectors, so that none waits for the next level's input.
        let found = timed(&mut times.vectors, || {
            sources.into_iter().zip(sums).map(|(source, sums)| source.finish(sums)).collect()
        });
        let tables = timed(&mut times.vectors, || job.rule().tables(environment, found));
        self.write(level, below.digest, tables, times)
    }

    fn write(&self, level: LevelNumber, below_digest: String, tables: Tables, mut times: Times) -> Result<Below> {
        let mut header: Header = self.job.header.clone();
        header.settings.level = level;
        header.settings.below_digest = below_digest;
        let made = self.cluster.agree(Level::new(header, tables))?;
        self.cluster.on_root(|| {
            let path = level_path(self.folder, level);
            self.job.check_still_owns(self.folder)?;
            timed(&mut times.write, || made.save(&path))?;
            self.drop_checkpoint(level)?;
            record_times(self.folder, level, self.cluster.size(), times)?;
            self.tell(Event::Finished(&path, times));
            Ok(())
        })?;
        Ok(Below { digest: made.memory_digest().into(), memory: Some(made) })
    }
}
