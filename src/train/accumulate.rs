//! One level's pass over the corpus: threads learn blocks, ranks add up their sums, and the root saves checkpoints.
//!
//! The threads never wait for other ranks. Meanwhile the main thread meets the other ranks' a few times a second, to
//! learn the progress and whether to stop. When a rank runs out of work long before the others, the rest is dealt again.

use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use super::shards::{Blocks, shard};
use super::{Control, Event};
use crate::archive::{Checkpoint, Stamp, Times};
use crate::cluster::Cluster;
use crate::corpus::Corpus;
use crate::model::{Block, SharedSums, Source, Sums};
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

/// A pass over the corpus for one level.
pub struct Pass<'a> {
    pub corpus: &'a Corpus,
    pub blocks: Blocks,
    pub costs: &'a [i64],
    pub sources: &'a [Box<dyn Source + 'a>],
    pub checkpoint: &'a Path,
    pub stamp: Stamp,
    pub cluster: &'a Cluster,
    pub control: &'a Control<'a>,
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
enum Then {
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

    fn tokens(&self, done: &[u8]) -> u64 {
        (0..done.len()).filter(|&block| done[block] != 0).map(|block| self.blocks.tokens(block)).sum()
    }

    /// The sums of each source over the whole corpus, on every rank.
    pub fn run(&self, times: &mut Times) -> Result<Vec<Sums>> {
        let mut sums = Vec::from_iter(self.sources.iter().map(|source| source.sums()));
        let mut done = vec![0; self.blocks.count()];
        if self.cluster.is_root() && self.checkpoint.exists() {
            match self.resume(&mut sums, times) {
                Ok(saved) => done = saved,
                Err(cause) => {
                    self.tell(Event::CheckpointDropped(&cause.to_string()));
                    sums.iter_mut().for_each(|sums| sums.cells_mut().fill(0));
                }
            }
        }
        self.cluster.broadcast(0, &mut done);
        self.tell(Event::Started(self.stamp.level, self.tokens(&done)));
        let mut saved = Instant::now();
        loop {
            let then = self.stretch(&mut sums, &mut done, saved, times)?;
            let finished = !done.contains(&0);
            if then == Then::DealAgain && !finished {
                continue;
            }
            // Every rank needs the finished sums, but until then the root alone holds what is saved.
            let reduce = if finished { Cluster::sum } else { Cluster::move_to_root };
            timed(&mut times.reduce, || sums.iter_mut().for_each(|sums| reduce(self.cluster, sums.cells_mut())));
            if finished {
                return Ok(sums);
            }
            let (so_far, cells) = (*times, Vec::from_iter(sums.iter().map(Sums::cells)));
            let save = || Checkpoint::write(self.checkpoint, &self.stamp, so_far, &done, &cells);
            timed(&mut times.checkpoint, || self.cluster.on_root(save))?;
            self.tell(Event::Saved);
            if then == Then::SaveAndPause {
                return Err(Error::Paused);
            }
            saved = Instant::now();
        }
    }

    /// Loads the checkpoint, and returns which blocks it holds.
    fn resume(&self, sums: &mut [Sums], times: &mut Times) -> Result<Vec<u8>> {
        let checkpoint = Checkpoint::open(self.checkpoint)?;
        let done = checkpoint.done()?;
        if checkpoint.stamp.arithmetic != self.stamp.arithmetic {
            let cause =
                "it was computed with other arithmetic (another version of hololex or FFTW, or another kind of CPU)";
            return Err(Error::file(self.checkpoint, cause));
        }
        if checkpoint.stamp != self.stamp || done.len() != self.blocks.count() {
            return Err(Error::file(self.checkpoint, "it belongs to another level or run"));
        }
        checkpoint.read_sums(&mut Vec::from_iter(sums.iter_mut().map(Sums::cells_mut)))?;
        *times = Times { vectors: times.vectors + checkpoint.times.vectors, ..checkpoint.times };
        Ok(done)
    }

    /// Learns until the level is done, a rank is idle or a checkpoint is due, and marks the blocks that any rank did.
    fn stretch(&self, sums: &mut [Sums], done: &mut [u8], saved: Instant, times: &mut Times) -> Result<Then> {
        let shard = shard(self.costs, done, self.cluster.rank(), self.cluster.size());
        let queue = Queue { shard, taken: 0.into(), tokens: 0.into(), stop: false.into() };
        let shared: Vec<_> = sums.iter_mut().map(Sums::share).collect();
        let (corpus, blocks, sources) = (self.corpus, self.blocks, self.sources);
        let (sender, results) = mpsc::channel();
        let outcome = rayon::in_place_scope(|scope| {
            let (queue, shared) = (&queue, &shared);
            scope.spawn_broadcast(move |_, _| sender.send(learn(corpus, blocks, sources, shared, queue)).unwrap_or(()));
            self.supervise(queue, &results, self.tokens(done), saved, times)
        });
        let then = self.cluster.agree(outcome)?;
        let mut finished = vec![0; done.len()];
        queue.shard.iter().take(queue.taken.into_inner()).for_each(|&block| finished[block] = 1);
        self.cluster.sum(&mut finished);
        done.iter_mut().zip(finished).for_each(|(done, finished)| *done |= finished as u8);
        Ok(then)
    }

    /// Meets the other ranks until all their threads have ended.
    fn supervise(
        &self,
        queue: &Queue,
        results: &mpsc::Receiver<Result<()>>,
        before: u64,
        saved: Instant,
        times: &mut Times,
    ) -> Result<Then> {
        let (start, mut outcome, mut ended) = (Instant::now(), Ok(()), None);
        loop {
            while ended.is_none() {
                match results.recv_timeout(start.elapsed().min(self.control.checkpoint_every).clamp(TICKS.0, TICKS.1)) {
                    Ok(result) => outcome = outcome.and(result),
                    Err(mpsc::RecvTimeoutError::Timeout) => break,
                    Err(mpsc::RecvTimeoutError::Disconnected) => ended = Some(start.elapsed()),
                }
            }
            let tokens = queue.tokens.load(Relaxed) as i64;
            let (pause, due) = (self.control.pause.load(Relaxed), saved.elapsed() >= self.control.checkpoint_every);
            // Dealing again costs about a block's time, so it pays only if a rank has more than that ahead of it.
            let behind = queue.shard.len() > queue.taken.load(Relaxed) + 2 * rayon::current_num_threads();
            let mut all =
                [ended.is_none().into(), behind.into(), outcome.is_err().into(), pause.into(), due.into(), tokens];
            self.cluster.sum(&mut all);
            let [working, behind, failed, pause, due, tokens] = all;
            self.tell(Event::Progress(before + tokens as u64));
            // A stretch does at least one block, however soon it is told to end.
            let uneven = behind > 0 && working < self.cluster.size() as i64;
            queue.stop.fetch_or(failed > 0 || ((pause + due > 0 || uneven) && tokens > 0), Relaxed);
            if let (0, Some(ended)) = (working, ended) {
                times.compute += ended.as_secs_f64();
                times.waiting += (start.elapsed() - ended).as_secs_f64();
                return outcome.map(|()| match (pause, due) {
                    (0, 0) => Then::DealAgain,
                    (0, _) => Then::Save,
                    _ => Then::SaveAndPause,
                });
            }
        }
    }
}

/// One thread's work.
fn learn(
    corpus: &Corpus,
    blocks: Blocks,
    sources: &[Box<dyn Source + '_>],
    sums: &[SharedSums],
    queue: &Queue,
) -> Result<()> {
    let mut learners =
        Vec::from_iter(sources.iter().zip(sums).map(|(source, sums)| (source.reach(), source.learner(), sums.adder())));
    while let Some(block) = queue.next() {
        for (reach, learn, adder) in &mut learners {
            learn(&Block::read(corpus, blocks.range(block), *reach)?, adder);
        }
        queue.tokens.fetch_add(blocks.tokens(block), Relaxed);
    }
    Ok(())
}
