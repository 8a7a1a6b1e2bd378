//! One level's pass over a stage: threads learn blocks, ranks add up their sums, and the root saves checkpoints.
//!
//! The threads never wait for other ranks. Meanwhile the main thread meets the other ranks' a few times a second, to
//! learn the progress and whether to stop. When a rank runs out of work long before the others, the rest is dealt again.

use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use super::shards::shard;
use super::stages::Stage;
use super::{Control, Event};
use crate::algebra::Matrix;
use crate::archive::{Checkpoint, Stamp, Times};
use crate::cluster::Cluster;
use crate::model::{SharedSums, Source, Sums};
use crate::{Error, Result};

/// The shortest and the longest time between meetings. They start close, in case a pause is asked for already.
const TICKS: (Duration, Duration) = (Duration::from_millis(1), Duration::from_millis(200));

/// Runs `step`, and adds the seconds that it took to `seconds`.
pub fn timed<T>(seconds: &mut f64, step: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = step();
    *seconds += start.elapsed().as_secs_f64();
    result
}

/// A pass over one stage for one level.
pub struct Pass<'a> {
    pub stage: &'a Stage<'a>,
    pub sources: &'a [Box<dyn Source + 'a>],
    /// Where checkpoints go, if the run has a folder.
    pub checkpoint: Option<&'a Path>,
    pub stamp: &'a Stamp,
    /// What earlier steps have learned, which a checkpoint must keep too.
    pub learned: Vec<&'a Matrix>,
    /// The tokens that those steps have read.
    pub work_before: u64,
    pub cluster: &'a Cluster,
    pub control: &'a Control<'a>,
}

/// What a pass has done so far.
pub struct Partial {
    /// This rank's sums, for each source.
    sums: Vec<Sums>,
    /// For each block, 1 if any rank has done it.
    pub done: Vec<u8>,
}

impl Partial {
    pub fn new(pass: &Pass) -> Self {
        Self {
            sums: pass.sources.iter().map(|source| source.sums()).collect(),
            done: vec![0; pass.stage.blocks.count()],
        }
    }
}

/// The blocks of a shard, which threads take in order and always finish.
struct Queue {
    shard: Vec<usize>,
    taken: AtomicUsize,
    tokens: AtomicU64,
    stop: AtomicBool,
}

impl Queue {
    fn next(&self) -> Option<usize> {
        if self.stop.load(Relaxed) { None } else { self.shard.get(self.taken.fetch_add(1, Relaxed)).copied() }
    }
}

/// What is to be done after a stretch, if blocks are left.
#[derive(PartialEq)]
enum NextAction {
    DealAgain,
    Save,
    SaveAndPause,
}

impl Pass<'_> {
    fn tell(&self, event: Event) {
        if self.cluster.is_root() {
            (self.control.listener)(event);
        }
    }

    /// The tokens that have been read once these blocks are `done`.
    pub fn work_done(&self, done: &[u8]) -> u64 {
        let blocks = (0..done.len()).filter(|&block| done[block] != 0);
        self.work_before + blocks.map(|block| self.stage.blocks.tokens(block)).sum::<u64>()
    }

    /// Takes up the checkpoint, if there is one of use.
    pub fn resume(&self, partial: &mut Partial, times: &mut Times) {
        if let Some(path) = self.checkpoint.filter(|path| self.cluster.is_root() && path.exists()) {
            match self.read_checkpoint(path, &mut partial.sums, times) {
                Ok(done) => partial.done = done,
                Err(cause) => {
                    let part = if self.stamp.step == 0 { "level" } else { "step" };
                    let note = format!("warning: the checkpoint cannot be used, so its {part} starts again: {cause}");
                    self.tell(Event::Note(note));
                    partial.sums.iter_mut().for_each(|sums| sums.cells_mut().fill(0));
                }
            }
        }
        self.cluster.broadcast(0, &mut partial.done);
    }

    /// Loads the checkpoint's sums, and returns which blocks they hold.
    fn read_checkpoint(&self, path: &Path, sums: &mut [Sums], times: &mut Times) -> Result<Vec<u8>> {
        let checkpoint = Checkpoint::open(path)?;
        let done = checkpoint.done()?;
        if checkpoint.stamp.arithmetic != self.stamp.arithmetic {
            let cause =
                "it was computed with other arithmetic (another version of hololex or FFTW, or another kind of CPU)";
            return Err(Error::file(path, cause));
        }
        if checkpoint.stamp != *self.stamp || done.len() != self.stage.blocks.count() {
            // Its step is not this one if its tables could not be read.
            checkpoint.read_learned()?;
            return Err(Error::file(path, "it belongs to another level or run"));
        }
        checkpoint.read_sums(&mut sums.iter_mut().map(Sums::cells_mut).collect::<Vec<_>>())?;
        *times = Times { vectors: times.vectors + checkpoint.times.vectors, ..checkpoint.times };
        Ok(done)
    }

    /// The sums of each source over the whole stage, on every rank. `saved` is when the last checkpoint was written.
    pub fn run(&self, partial: Partial, saved: &mut Instant, times: &mut Times) -> Result<Vec<Sums>> {
        let Partial { mut sums, mut done } = partial;
        loop {
            let next = self.stretch(&mut sums, &mut done, *saved, times)?;
            if !done.contains(&0) {
                timed(&mut times.reduce, || sums.iter_mut().for_each(|sums| self.cluster.sum(sums.cells_mut())));
                return Ok(sums);
            }
            if next == NextAction::DealAgain {
                self.tell(Event::Detail("a rank ran out of work, so the remaining blocks are dealt again".into()));
                continue;
            }
            if let Some(path) = self.checkpoint {
                self.save(path, &mut sums, &done, times)?;
                let saved = String::from("checkpoint saved");
                self.tell(if next == NextAction::SaveAndPause { Event::Note(saved) } else { Event::Detail(saved) });
            }
            if next == NextAction::SaveAndPause {
                return Err(Error::Paused);
            }
            *saved = Instant::now();
        }
    }

    /// Writes a checkpoint. From then on the root alone holds what is in it.
    fn save(&self, path: &Path, sums: &mut [Sums], done: &[u8], times: &mut Times) -> Result<()> {
        timed(&mut times.reduce, || sums.iter_mut().for_each(|sums| self.cluster.move_to_root(sums.cells_mut())));
        let cells: Vec<&[i64]> = sums.iter().map(Sums::cells).collect();
        let times_so_far = *times;
        let write = || Checkpoint::write(path, self.stamp, times_so_far, &self.learned, done, &cells);
        timed(&mut times.checkpoint, || self.cluster.on_root(write))?;
        Ok(())
    }

    /// Learns until the stage is done, a rank is idle or a checkpoint is due, and marks the blocks that any rank did.
    fn stretch(&self, sums: &mut [Sums], done: &mut [u8], saved: Instant, times: &mut Times) -> Result<NextAction> {
        let Self { stage, sources, cluster, .. } = *self;
        let shard = shard(stage.costs, done, cluster.rank(), cluster.size());
        let queue = Queue { shard, taken: 0.into(), tokens: 0.into(), stop: false.into() };
        let shared: Vec<_> = sums.iter_mut().map(Sums::share).collect();
        // This thread waits for every thread of the pool, so it would wait for itself.
        assert!(rayon::current_thread_index().is_none(), "training must be called from outside rayon's pools");
        let (sender, results) = mpsc::channel();
        let outcome = rayon::in_place_scope(|scope| {
            let queue = &queue;
            let shared = &shared;
            scope.spawn_broadcast(move |_, _| sender.send(learn(stage, sources, shared, queue)).unwrap_or(()));
            self.supervise(queue, &results, self.work_done(done), saved, times)
        });
        let next = cluster.agree(outcome)?;
        let mut finished = vec![0; done.len()];
        for &block in queue.shard.iter().take(queue.taken.into_inner()) {
            finished[block] = 1;
        }
        cluster.sum(&mut finished);
        for (done, finished) in done.iter_mut().zip(finished) {
            *done |= finished as u8;
        }
        Ok(next)
    }

    /// Meets the other ranks until all their threads have ended.
    fn supervise(
        &self,
        queue: &Queue,
        results: &mpsc::Receiver<Result<()>>,
        before: u64,
        saved: Instant,
        times: &mut Times,
    ) -> Result<NextAction> {
        let start = Instant::now();
        let mut outcome = Ok(());
        let mut ended = None;
        loop {
            while ended.is_none() {
                match results.recv_timeout(start.elapsed().min(self.control.checkpoint_every).clamp(TICKS.0, TICKS.1)) {
                    Ok(result) => outcome = outcome.and(result),
                    Err(mpsc::RecvTimeoutError::Timeout) => break,
                    Err(mpsc::RecvTimeoutError::Disconnected) => ended = Some(start.elapsed()),
                }
            }
            let tokens = queue.tokens.load(Relaxed) as i64;
            let pause = self.control.pause.load(Relaxed);
            let due = saved.elapsed() >= self.control.checkpoint_every;
            // Dealing again costs about a block's time, so it pays only if a rank has more than that ahead of it.
            let behind = queue.shard.len() > queue.taken.load(Relaxed) + 2 * rayon::current_num_threads();
            // Summed over the ranks, each flag says on how many it holds.
            let mut all =
                [ended.is_none().into(), behind.into(), outcome.is_err().into(), pause.into(), due.into(), tokens];
            self.cluster.sum(&mut all);
            let [working, behind, failed, pause, due, tokens] = all;
            self.tell(Event::Progress(before + tokens as u64));
            let uneven = behind > 0 && working < self.cluster.size() as i64;
            // A stretch does at least one block, however soon it is told to end.
            queue.stop.fetch_or(failed > 0 || ((pause + due > 0 || uneven) && tokens > 0), Relaxed);
            if let (0, Some(ended)) = (working, ended) {
                times.compute += ended.as_secs_f64();
                times.waiting += (start.elapsed() - ended).as_secs_f64();
                return outcome.map(|()| match (pause, due) {
                    (0, 0) => NextAction::DealAgain,
                    (0, _) => NextAction::Save,
                    _ => NextAction::SaveAndPause,
                });
            }
        }
    }
}

/// One thread's work.
fn learn(stage: &Stage, sources: &[Box<dyn Source + '_>], sums: &[SharedSums], queue: &Queue) -> Result<()> {
    let mut learners =
        Vec::from_iter(sources.iter().zip(sums).map(|(source, sums)| (source.reach(), source.learner(), sums.adder())));
    while let Some(block) = queue.next() {
        for (reach, learn, adder) in &mut learners {
            learn(&stage.block(block, *reach)?, adder);
        }
        queue.tokens.fetch_add(stage.blocks.tokens(block), Relaxed);
    }
    Ok(())
}
