//! The steps of a group of levels: for each stage, each level from the top down.
//!
//! Going down, every level meets the one below as that stood when the stage began.

use std::time::Instant;

use super::Event;
use super::accumulate::{Partial, Pass, timed};
use super::learning::Learning;
use super::levels::Trainer;
use super::stages::Stage;
use crate::algebra::Matrix;
use crate::archive::{Checkpoint, Stamp, Times};
use crate::model::Lesson;
use crate::{Error, Result, Setting};

/// How far a group has come.
struct Position {
    /// What its checkpoints belong to. Its `step` is the one in hand.
    stamp: Stamp,
    /// Whether that step is the first of this job, and a checkpoint may hold part of it.
    is_first: bool,
    /// When the last checkpoint was saved.
    saved: Instant,
    /// How often the model has met each word, the stage in hand included.
    counts: Vec<u64>,
}

impl Trainer<'_> {
    /// Lets `learning`, which stands on vectors with this digest, read the whole corpus. It takes the snapshots too.
    pub(super) fn learn(&self, learning: &mut Learning, below_digest: &str, times: &mut Times) -> Result<()> {
        let Self { job, cluster, .. } = *self;
        let level = learning.number(0);
        let run_digest = job.digest(level, below_digest);
        let mut stamp = Stamp { level, run_digest, arithmetic: self.arithmetic.clone(), step: 0 };
        stamp.step = self.resume(learning, &stamp);

        let levels = learning.level_count();
        let first_stage = stamp.step / levels;
        let mut counts = job.count(0..job.stages.range(first_stage).start, cluster)?;
        if let Some(growth) = &job.growth {
            for (count, before) in counts.iter_mut().zip(&growth.counts_before) {
                *count += before;
            }
        }
        let mut position = Position { stamp, is_first: true, saved: Instant::now(), counts };
        for (index, survey) in self.surveys.iter().enumerate().skip(first_stage) {
            let stage = Stage::new(job, survey, cluster)?;
            for (own, count) in stage.vocabulary.counts().iter().enumerate() {
                position.counts[stage.rows.as_ref().map_or(own, |rows| rows[own].index())] += count;
            }
            while position.stamp.step < (index + 1) * levels {
                self.step(learning, &stage, &mut position, times)?;
                position.stamp.step += 1;
                position.is_first = false;
            }
            for &(point, end) in job.stages.snapshots.iter().filter(|&&(_, end)| end == job.stages.ends[index]) {
                timed(&mut times.write, || self.snapshot(learning, point, end, &position.counts))?;
            }
        }
        Ok(())
    }

    /// Lets one level read `stage`.
    fn step(&self, learning: &mut Learning, stage: &Stage, position: &mut Position, times: &mut Times) -> Result<()> {
        let Self { job, cluster, control, .. } = *self;
        let levels = learning.level_count();
        let levels_done = position.stamp.step % levels;
        let level = levels - 1 - levels_done;
        let rows = stage.rows.as_deref();

        let clock = Instant::now();
        let rule = job.rule();
        let environment = learning.environment(level, rows);
        let weights = match rows {
            Some(rows) => rows.iter().map(|row| self.weights[row.index()]).collect(),
            None => self.weights.clone(),
        };
        let mean_context = job.centres_context(learning.number(level)).then(|| {
            let all = learning.environment(level, None);
            rule.mean_context(&job.header.vocabulary, &position.counts, &self.weights, &all)
        });
        let lesson = Lesson { vocabulary: &stage.vocabulary, environment: &environment, weights, mean_context };
        let sources = rule.sources_for(job.engine(), lesson);
        times.vectors += clock.elapsed().as_secs_f64();

        let range = stage.blocks.all();
        let checkpoint = self.layout().map(|layout| layout.checkpoint(position.stamp.level));
        let pass = Pass {
            stage,
            sources: &sources,
            checkpoint: checkpoint.as_deref(),
            stamp: &position.stamp,
            learned: learning.tables(),
            work_before: range.start * levels as u64 + (range.end - range.start) * levels_done as u64,
            cluster,
            control,
        };
        let mut partial = timed(&mut times.vectors, || Partial::new(&pass));
        if position.is_first {
            pass.resume(&mut partial, times);
            let total = job.corpus.len() * levels as u64;
            let levels = learning.number(0)..=learning.number(levels - 1);
            self.tell(Event::Started { levels, done: pass.work_done(&partial.done), total });
        }
        let sums = pass.run(partial, &mut position.saved, times)?;

        if let Some(row) = sums.iter().find_map(|sums| sums.first_overflow()) {
            let fault = format!("the sums of {:?} overflow or are not finite", stage.vocabulary.words()[row]);
            let advice = format!("use a larger {}, or a smaller {}", Setting("dim"), Setting("window"));
            return Err(Error::invalid(format!("at level {}, {fault}; {advice}", learning.number(level))));
        }
        let clock = Instant::now();
        let found = sources.into_iter().zip(sums).map(|(source, sums)| source.finish(sums)).collect();
        drop(environment);
        learning.add(level, rows, job.rule().merge(found));
        times.vectors += clock.elapsed().as_secs_f64();
        Ok(())
    }

    /// Brings `learning` to the step that its checkpoint was saved in, and returns that step. Without a checkpoint of
    /// use, it is step 0, whose pass says what is wrong.
    fn resume(&self, learning: &mut Learning, stamp: &Stamp) -> usize {
        let steps = self.job.stages.ends.len() * learning.level_count();
        let read = || -> Option<(usize, Vec<Matrix>)> {
            let path = self.claim?.layout().checkpoint(stamp.level);
            let checkpoint = Checkpoint::open(&path).ok()?;
            let step = checkpoint.stamp.step;
            if !(1..steps).contains(&step) || checkpoint.stamp != (Stamp { step, ..stamp.clone() }) {
                return None;
            }
            Some((step, checkpoint.read_learned().ok()?))
        };
        let (step, saved) = read().unwrap_or_default();
        // Only the root has read the checkpoint.
        let step = self.cluster.gather(&step)[0];
        if step == 0 {
            return 0;
        }
        for (table, saved) in learning.tables_mut().into_iter().zip(saved) {
            *table = saved;
        }
        for table in learning.tables_mut() {
            self.cluster.broadcast(0, table.values_mut());
        }
        step
    }
}
