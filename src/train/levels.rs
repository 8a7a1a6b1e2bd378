//! The climb from level to level: keep those that are finished, and train and store the others.

use std::io::ErrorKind;
use std::ops::RangeInclusive;
use std::sync::atomic::Ordering::Relaxed;

use super::accumulate::timed;
use super::forgetting::check_nothing_left;
use super::learning::Learning;
use super::request::FROM;
use super::shards::Survey;
use super::{Control, Event, Job};
use crate::algebra::Matrix;
use crate::archive::{Header, Level, LevelNumber, Times};
use crate::cluster::Cluster;
use crate::run::{Claim, Identity, Layout, Run};
use crate::{Error, Result};

/// The level that the next one is built on.
#[derive(Default)]
struct Below {
    digest: String,
    /// The level itself, if every rank has just made it. Otherwise it is in a file.
    level: Option<Level>,
}

/// A job at work.
pub struct Trainer<'a> {
    pub job: &'a Job,
    pub cluster: &'a Cluster,
    pub control: &'a Control<'a>,
    /// The root's right to the folder, if the run has one.
    pub claim: Option<&'a Claim>,
    /// The fingerprint of the ranks' arithmetic.
    pub arithmetic: String,
    /// How much each word counts in its neighbours' memories.
    pub weights: Vec<f32>,
    /// The blocks of each stage.
    pub surveys: Vec<Survey>,
}

impl Trainer<'_> {
    pub fn tell(&self, event: Event) {
        if self.cluster.is_root() {
            (self.control.listener)(event);
        }
    }

    pub fn layout(&self) -> Option<Layout> {
        self.control.folder.as_ref().map(Layout::new)
    }

    /// Trains the levels that the run lacks. It fails on all ranks or on none.
    pub fn run(&self) -> Result<Run> {
        let in_memory = self.climb().map_err(|fault| match &fault {
            Error::Io { source, .. } if matches!(source.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded) => {
                let advice =
                    "make room and run the same command again: finished levels and the last checkpoint are kept";
                Error::Many(vec![fault, Error::invalid(advice)])
            }
            _ => fault,
        })?;
        self.cluster.agree(match self.claim {
            Some(claim) => Run::just_trained(claim, &self.job.files()),
            None => Run::new(in_memory),
        })
    }

    /// Returns the levels, if the run has no folder.
    fn climb(&self) -> Result<Vec<Level>> {
        let job = self.job;
        let mut in_memory = Vec::new();
        let mut below = Below { digest: job.settings().from_digest.clone().unwrap_or_default(), level: None };
        if job.files().contains(&LevelNumber(0)) {
            below = match self.finished(&(LevelNumber(0)..=LevelNumber(0)), "")? {
                Some(digest) => Below { digest, level: None },
                None => {
                    let mut times = Times::default();
                    let level = timed(&mut times.vectors, || self.level_0(job.final_header(), self.cluster));
                    self.store(level, times, &mut in_memory)?
                }
            };
        }
        let mut has_trained = false;
        for group in job.groups() {
            if let Some(digest) = self.finished(&group, &below.digest)? {
                below = Below { digest, level: None };
                continue;
            }
            // Between levels a pause needs no checkpoint. But each start gains some ground, however soon it is asked.
            if has_trained && self.cluster.gather(&self.control.pause.load(Relaxed)).contains(&true) {
                return Err(Error::Paused);
            }
            has_trained = true;
            below = self.train(&group, below, &mut in_memory)?;
        }
        Ok(in_memory)
    }

    /// The digest of the last of these levels, if the folder has them all, and their snapshots.
    fn finished(&self, levels: &RangeInclusive<LevelNumber>, below_digest: &str) -> Result<Option<String>> {
        self.cluster.on_root(|| {
            let numbers = (levels.start().0..=levels.end().0).map(LevelNumber);
            let has_all = |claim: &&Claim| numbers.clone().all(|level| claim.layout().level(level).exists());
            let Some(claim) = self.claim.filter(has_all) else { return Ok(None) };
            if levels.start().0 > 0 && self.job.lacks_a_snapshot(claim.layout()) {
                return Ok(None);
            }
            let mut digest = below_digest.to_owned();
            for level in numbers.clone() {
                digest = self.verify(claim.layout(), level, &digest)?;
                self.tell(Event::Note(format!("level {level}: finished before, and verified")));
            }
            // A job that died just after writing the levels has left their checkpoint.
            claim.drop_checkpoint(*levels.start())?;
            Ok(Some(digest))
        })
    }

    /// The digest of a level in the folder, which must be intact, and just what this job would make.
    fn verify(&self, layout: &Layout, number: LevelNumber, below_digest: &str) -> Result<String> {
        let path = layout.level(number);
        let advice = "remove that file and run the same command again: the other levels are kept";
        let advised = |fault: Error| Error::Many(vec![fault, Error::invalid(advice)]);
        let level = Level::open(&path).and_then(|level| level.check().map(|()| level)).map_err(advised)?;
        let settings = &level.header.settings;
        if let Some(clash) = Identity::of(settings).differences(&self.job.identity()) {
            return Err(advised(Error::file(&path, format!("it belongs to another run ({clash})"))));
        }
        if settings.below_digest != below_digest {
            return Err(advised(Error::file(&path, "it was not built on the level below it")));
        }
        if settings.model.context().is_some_and(|context| context.centred != self.job.centres_context(number)) {
            let cause = "it was trained without taking out the mean context, as is now done above level 1";
            let advice =
                "train into another folder, or remove the levels from this one up and run the same command again";
            return Err(Error::file(&path, format!("{cause}; {advice}")));
        }
        Ok(level.memory_digest().into())
    }

    /// Level 0 for the words of `header`. Each rank of `cluster` draws a share of the vectors.
    pub(super) fn level_0(&self, header: &Header, cluster: &Cluster) -> Result<Level> {
        let rule = self.job.rule();
        let words = header.vocabulary.words();
        let dim = header.settings.dim.get();
        let own = cluster.share(words.len());
        let mut memory = Matrix::from_fn(words.len(), dim, |row, out| {
            if own.contains(&row) {
                rule.first_vector(&words[row], out);
            }
        });
        cluster.join_shares(memory.values_mut(), dim);
        let mut header = header.clone();
        header.settings.below_digest.clear();
        Level::new(header, memory)
    }

    fn train(&self, levels: &RangeInclusive<LevelNumber>, below: Below, in_memory: &mut Vec<Level>) -> Result<Below> {
        let first = *levels.start();
        if self.job.centres_context(*levels.end()) && first <= self.job.settings().level.next().max(LevelNumber(2)) {
            self.tell(Event::Note("above level 1, the corpus's mean context is taken out of what a token adds".into()));
        }
        let mut times = Times::default();
        let environment = timed(&mut times.vectors, || self.environment(first, below.level))?;
        let mut learning =
            self.cluster.agree(timed(&mut times.vectors, || Learning::new(self.job, levels, environment)))?;
        self.learn(&mut learning, &below.digest, &mut times)?;
        if let Some(growth) = self.job.growth.as_ref().filter(|_| self.job.settings().forgotten) {
            let vocabulary = &self.job.header.vocabulary;
            self.cluster.agree(check_nothing_left(vocabulary, &growth.counts_before, &learning.tables()))?;
        }

        let mut made = match &self.job.remainder {
            None => learning.into_levels(self.job.header.clone()),
            Some((header, rows)) => learning.to_levels(header.clone(), rows),
        };
        let mut below = Below { digest: below.digest, level: None };
        // The first level of the group gets the time of all their learning.
        while let Some(level) = timed(&mut times.vectors, || made.next(&below.digest)) {
            below = self.store(level, std::mem::take(&mut times), in_memory)?;
        }
        self.cluster.on_root(|| self.claim.map_or(Ok(()), |claim| claim.drop_checkpoint(first)))?;
        Ok(below)
    }

    /// The environment vectors of `level`. If the vectors below are in a file, the root reads it for all.
    fn environment(&self, level: LevelNumber, below: Option<Level>) -> Result<Matrix> {
        let job = self.job;
        if let Some(below) = below.filter(|_| job.growth.is_none()) {
            let mut vectors = below.into_memory()?;
            job.rule().link(&job.header, &mut vectors);
            return Ok(vectors);
        }
        let zeros = || Matrix::zeros(job.words(), job.settings().dim.get());
        let read = if self.cluster.is_root() { self.read_environment(level) } else { Ok(zeros()) };
        let mut environment = self.cluster.agree(read)?;
        self.cluster.broadcast(0, environment.values_mut());
        Ok(environment)
    }

    fn read_environment(&self, level: LevelNumber) -> Result<Matrix> {
        let header = &self.job.header;
        let words = header.vocabulary.words();
        let rule = self.job.rule();
        if let Some(from) = self.job.from.as_ref().filter(|_| level == header.settings.level.next()) {
            let mut vectors = from.rows_for("memory", words)?;
            let lacking = rule.link(header, &mut vectors);
            if lacking > 0 {
                let note = format!("{lacking} words have no vector in the {FROM} file, and get their level-0 vectors");
                self.tell(Event::Note(note));
            }
            Ok(vectors)
        } else if let Some(old) = self.job.continued_level(level) {
            let mut environment = old.rows_for("environment", words)?;
            environment.update_rows(|row, vector| {
                if old.header.vocabulary.id(&words[row]).is_none() {
                    rule.environment(&header.basis, &words[row], None, vector);
                }
            });
            Ok(environment)
        } else {
            let layout = self.layout().expect("a level that is not in memory is in the folder");
            let mut vectors = Level::open_lazily(&layout.level(LevelNumber(level.0 - 1)))?.memory()?;
            rule.link(header, &mut vectors);
            Ok(vectors)
        }
    }

    /// Writes a level that every rank has made, or adds it to those `in_memory`.
    fn store(&self, level: Result<Level>, mut times: Times, in_memory: &mut Vec<Level>) -> Result<Below> {
        let level = self.cluster.agree(level)?;
        let number = level.header.settings.level;
        self.cluster.on_root(|| {
            let Some(claim) = self.claim else { return Ok(()) };
            timed(&mut times.write, || claim.save(&level))?;
            claim.record_times(number, self.cluster.size(), times)?;
            self.tell(Event::Finished(&claim.layout().level(number), times));
            Ok(())
        })?;
        if self.control.folder.is_none() {
            in_memory.push(level.clone());
        }
        Ok(Below { digest: level.memory_digest().into(), level: Some(level) })
    }
}
