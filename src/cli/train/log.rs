//! What a run tells its user: a bar on a terminal, and plain lines in a batch log.

use std::cell::{Cell, RefCell};
use std::io::{IsTerminal, Write};
use std::ops::RangeInclusive;
use std::path::Path;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};

use crate::archive::{LevelNumber, Times};
use crate::cli::corpus::describe;
use crate::cluster::Placement;
use crate::train::{Event, Job};

/// The time between lines of progress in a log, and in a verbose one.
const PERIOD: Duration = Duration::from_secs(60);
const VERBOSE_PERIOD: Duration = Duration::from_secs(10);

/// The ranks whose places are listed.
const LISTED_RANKS: usize = 16;

/// The levels that are learning.
struct Progress {
    name: String,
    resumed: u64,
    total: u64,
    start: Instant,
    last_line: Instant,
    bar: ProgressBar,
}

/// Reports a run's events.
pub struct Log {
    verbose: bool,
    last_level: Cell<LevelNumber>,
    progress: RefCell<Option<Progress>>,
}

impl Log {
    pub fn new(verbose: bool) -> Self {
        Self { verbose, last_level: Cell::default(), progress: RefCell::default() }
    }

    pub fn hear(&self, event: Event) {
        match event {
            Event::Prepared(path, summary) => {
                self.say(describe(path.unwrap_or(Path::new("a temporary corpus")), summary).trim_end());
            }
            Event::Accepted(job, placement) => self.introduce(job, placement),
            Event::Note(note) => self.say(&note),
            Event::Detail(detail) => self.detail(&detail),
            Event::Started { levels, done, total } => self.start(&levels, done, total),
            Event::Progress(done) => self.advance(done),
            Event::Finished(path, times) => self.finish(path, times),
        }
    }

    /// Writes a line to standard error. A log that cannot be written, as on a full disk, must not end the run.
    fn say(&self, line: &str) {
        let write = || drop(std::io::stderr().write_all(format!("{line}\n").as_bytes()));
        match &*self.progress.borrow() {
            Some(progress) => progress.bar.suspend(write),
            None => write(),
        }
    }

    fn detail(&self, line: &str) {
        if self.verbose {
            self.say(line);
        }
    }

    /// Says what is about to run, and where.
    fn introduce(&self, job: &Job, placement: &Placement) {
        self.last_level.set(job.levels().last().unwrap_or_default());
        let settings = job.settings();
        let model = format!("model {}, dimension {}, seed {}", settings.model, settings.dim.get(), settings.seed);
        let tokens = HumanCount(job.corpus().len());
        self.say(&format!("{model}: {tokens} tokens, {} words", HumanCount(job.words() as u64)));
        let ranks = &placement.0;
        let engine =
            job.engine().map_or("none".into(), |engine| format!("{} ({})", engine.name(), engine.instructions()));
        let threads: usize = ranks.iter().map(|rank| rank.threads).sum();
        self.say(&format!("engine {engine}, ranks {}, threads {threads}", ranks.len()));
        for (number, rank) in ranks.iter().enumerate().take(LISTED_RANKS) {
            let cpus = rank.cpu_list();
            self.detail(&format!("  rank {number} on {}: threads {}, CPU affinity {cpus}", rank.node, rank.threads));
        }
        if ranks.len() > LISTED_RANKS {
            self.detail(&format!("  and {} more ranks", ranks.len() - LISTED_RANKS));
        }
        if let Some(advice) = placement.advice() {
            self.say(&format!("warning: {advice}"));
        }
    }

    fn start(&self, levels: &RangeInclusive<LevelNumber>, resumed: u64, total: u64) {
        let (name, heading) = if levels.start() == levels.end() {
            (format!("level {}", levels.start()), format!("level {} of {}", levels.start(), self.last_level.get()))
        } else {
            let name = format!("levels {} to {}", levels.start(), levels.end());
            (name.clone(), name)
        };
        match resumed {
            0 => self.say(&format!("{heading}: training")),
            _ => self.say(&format!("{heading}: resuming from a checkpoint at {}%", 100 * resumed / total)),
        }
        let style = ProgressStyle::with_template("{wide_bar} {msg}").expect("a valid template");
        let bar = ProgressBar::new(total).with_style(style).with_finish(ProgressFinish::AndClear);
        let start = Instant::now();
        self.progress.replace(Some(Progress { name, resumed, total, start, last_line: start, bar }));
    }

    fn advance(&self, done: u64) {
        let mut borrowed = self.progress.borrow_mut();
        let Some(progress) = borrowed.as_mut().filter(|progress| done > progress.resumed) else { return };
        let rate = (done - progress.resumed) as f64 / progress.start.elapsed().as_secs_f64();
        let left = HumanDuration(Duration::from_secs_f64((progress.total - done) as f64 / rate));
        let percent = 100 * done / progress.total;
        let status = format!("{}: {percent}%, {} tokens/s, {left} left", progress.name, HumanCount(rate as u64));
        let period = if self.verbose { VERBOSE_PERIOD } else { PERIOD };
        if std::io::stderr().is_terminal() {
            progress.bar.set_position(done);
            progress.bar.set_message(status);
        } else if progress.last_line.elapsed() >= period {
            progress.last_line = Instant::now();
            drop(borrowed);
            self.say(&status);
        }
    }

    fn finish(&self, path: &Path, times: Times) {
        let Times { vectors, compute, waiting, reduce, checkpoint, write } = times;
        let rate = self.progress.take().map(|progress| HumanCount((progress.total as f64 / compute) as u64));
        let rate = rate.map_or(String::new(), |rate| format!(" ({rate} tokens/s)"));
        self.say(&format!("wrote {}{rate}", path.display()));
        self.detail(&format!(
            "  seconds: vectors {vectors:.1}, compute {compute:.1}, waiting {waiting:.1}, reduce {reduce:.1}, \
             checkpoints {checkpoint:.1}, write {write:.1}"
        ));
    }
}
