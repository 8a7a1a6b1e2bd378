//! What a run tells its user: a bar on a terminal, and plain lines in a batch log.

use std::cell::RefCell;
use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

use indicatif::{HumanCount, HumanDuration, ProgressBar, ProgressStyle};

use crate::archive::{LevelNumber, Times};
use crate::cluster::Placement;
use crate::model::Options;
use crate::train::{Event, Job};

/// The time between lines of progress in a log.
const PERIOD: Duration = Duration::from_secs(10);

/// The ranks whose seats are listed.
const LISTED_RANKS: usize = 16;

/// Writes a line to standard error. A log that cannot be written, as on a full disk, must not end the run.
macro_rules! say {
    ($($line:tt)*) => { drop(std::io::stderr().write_all((format!($($line)*) + "\n").as_bytes())) };
}

/// Says what is about to run, and where.
pub fn introduce(job: &Job, placement: &Placement) {
    let (corpus, settings, seats) = (job.corpus(), job.settings(), &placement.0);
    let (tokens, words) = (HumanCount(corpus.len()), HumanCount(corpus.vocabulary().len() as u64));
    say!(
        "model {}, dimension {}, seed {}: {tokens} tokens, {words} words",
        settings.model,
        settings.dim.get(),
        settings.seed
    );
    let engine = job.engine().map_or("none".into(), |engine| format!("{} ({})", engine.name(), engine.instructions()));
    say!("engine {engine}, ranks {}, threads {}", seats.len(), seats.iter().map(|seat| seat.threads).sum::<usize>());
    for (rank, seat) in seats.iter().enumerate().take(LISTED_RANKS) {
        say!("  rank {rank} on {}: threads {}, CPU affinity {}", seat.node, seat.threads, seat.cpu_list());
    }
    if seats.len() > LISTED_RANKS {
        say!("  and {} more ranks", seats.len() - LISTED_RANKS);
    }
    if let Some(advice) = placement.advice() {
        say!("warning: {advice}");
    }
}

/// The level in progress.
struct Progress {
    level: LevelNumber,
    resumed: u64,
    start: Instant,
    last_line: Instant,
    bar: ProgressBar,
}

/// Reports a run's events.
pub struct Log {
    tokens: u64,
    last_level: LevelNumber,
    progress: RefCell<Option<Progress>>,
}

impl Log {
    pub fn new(job: &Job) -> Self {
        Self { tokens: job.corpus().len(), last_level: job.levels().last().unwrap_or_default(), progress: None.into() }
    }

    pub fn hear(&self, event: Event) {
        let line = match event {
            Event::Progress(done) => return self.advance(done),
            Event::LongSentences(count) => {
                let window = Options::SENTENCE;
                format!(
                    "{count} sentences are longer than {} words; their n-grams reach {window} words to either side",
                    window + 1
                )
            }
            Event::NewWords(count) => {
                format!("{count} words have no vector in the --from file, and get their level-0 vectors")
            }
            Event::Kept(level) => format!("level {level}: finished before, and verified"),
            Event::CheckpointDropped(cause) => {
                format!("warning: the checkpoint cannot be used, so its level starts again: {cause}")
            }
            Event::Started(level, resumed) => {
                self.start(level, resumed);
                if resumed == 0 {
                    format!("level {level} of {}: training", self.last_level)
                } else {
                    format!(
                        "level {level} of {}: resuming from a checkpoint at {}%",
                        self.last_level,
                        100 * resumed / self.tokens
                    )
                }
            }
            Event::Saved => "checkpoint saved".into(),
            Event::Finished(path, Times { vectors, compute, waiting, reduce, checkpoint, write }) => {
                let rate = self.progress.take().map_or(String::new(), |_| {
                    format!("{} tokens/s; ", HumanCount((self.tokens as f64 / compute) as u64))
                });
                format!(
                    "wrote {} ({rate}seconds: vectors {vectors:.1}, compute {compute:.1}, waiting {waiting:.1}, reduce {reduce:.1}, \
                     checkpoints {checkpoint:.1}, write {write:.1})",
                    path.display()
                )
            }
        };
        match &*self.progress.borrow() {
            Some(progress) => progress.bar.suspend(|| say!("{line}")),
            None => say!("{line}"),
        }
    }

    fn start(&self, level: LevelNumber, resumed: u64) {
        let style = ProgressStyle::with_template("{wide_bar} {msg}").expect("a valid template");
        let bar = ProgressBar::new(self.tokens).with_style(style).with_finish(indicatif::ProgressFinish::AndClear);
        self.progress.replace(Some(Progress { level, resumed, start: Instant::now(), last_line: Instant::now(), bar }));
    }

    fn advance(&self, done: u64) {
        let mut progress = self.progress.borrow_mut();
        let Some(progress) = progress.as_mut().filter(|progress| done > progress.resumed) else { return };
        let rate = (done - progress.resumed) as f64 / progress.start.elapsed().as_secs_f64();
        let left = HumanDuration(Duration::from_secs_f64((self.tokens - done) as f64 / rate));
        let (level, percent) = (progress.level, 100 * done / self.tokens);
        let status = format!("level {level}: {percent}%, {} tokens/s, {left} left", HumanCount(rate as u64));
        if std::io::stderr().is_terminal() {
            progress.bar.set_position(done);
            progress.bar.set_message(status);
        } else if progress.last_line.elapsed() >= PERIOD {
            progress.last_line = Instant::now();
            say!("{status}");
        }
    }
}
