//! A small run with its unbroken twin, and the means to catch a running job at a chosen moment.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use hololex::algebra::random::{below, stream};
use hololex::archive::Level;
use rustix::process::{Pid, Signal, kill_process};

use crate::support::Scratch;

/// A checkpoint after every block or two.
pub const OFTEN: &str = "--checkpoint-every 0.001";

/// Seeded sentences of seven words, one a line, from a vocabulary of 600 with a few frequent ones.
pub fn text(sentences: usize) -> String {
    let mut stream = stream(0, "test", "survival");
    let mut word = || {
        let range = 1 + below(&mut stream, 600);
        format!("w{}", below(&mut stream, range))
    };
    (0..sentences).map(|_| [(); 7].map(|()| word()).join(" ") + "\n").collect()
}

/// The names in a folder, which need not exist.
pub fn names(folder: &Path) -> BTreeSet<String> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name().into_string().unwrap()).collect()
}

/// Waits for `found` to give something.
#[track_caller]
pub fn wait_for<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = found() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(180), "waited in vain for {what}");
        std::thread::sleep(Duration::from_micros(300).max(start.elapsed() / 2000));
    }
}

/// Sends a signal. The process may have ended.
pub fn signal(process: u32, signal: Signal) {
    kill_process(Pid::from_raw(process as i32).unwrap(), signal).ok();
}

/// Whether a set of signals in the status of `process`, such as `SigCgt`, has SIGUSR1.
pub fn has_usr1(process: u32, set: &str) -> bool {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    let mask = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix(set)?[1..].trim(), 16).ok());
    mask.is_some_and(|mask| mask >> (Signal::USR1.as_raw() - 1) & 1 == 1)
}

/// The process that last claimed `run`.
pub fn holder(run: &Path) -> Option<u32> {
    fs::read_to_string(run.join(".lock")).ok()?.lines().next()?.rsplit(' ').next()?.parse().ok()
}

/// Stops the root of the job in `run` as soon as a file's name starts with `prefix`, and returns that process.
pub fn freeze_at(run: &Path, prefix: &str) -> u32 {
    wait_for(prefix, || names(run).into_iter().find(|name| name.starts_with(prefix)));
    let root = holder(run).unwrap();
    signal(root, Signal::STOP);
    root
}

/// All that a verified level holds: its header, and the bits of its tables.
fn contents(path: &Path) -> impl PartialEq + use<> {
    let file = Level::open(path).unwrap();
    file.check().unwrap();
    let bits = |name| Vec::from_iter(file.table(name).unwrap().values().iter().map(|value| value.to_bits()));
    let header = &file.header;
    let tables = Level::TABLES.map(|name| file.has(name).then(|| bits(name)));
    let vocabulary = &header.vocabulary;
    let basis = format!("{:?}", header.basis);
    (header.settings.clone(), vocabulary.words().to_vec(), vocabulary.counts().to_vec(), basis, tables)
}

/// Asserts that each level in `run` equals its twin in `whole`, to the bit. Returns how many there are.
#[track_caller]
pub fn equal_levels(run: &Path, whole: &Path) -> usize {
    let levels = names(run).into_iter().filter(|name| name.starts_with("level-"));
    let same = |name: &String| contents(&run.join(name)) == contents(&whole.join(name));
    levels.inspect(|name| assert!(same(name), "{name} differs from the unbroken run's")).count()
}

/// A folder with the corpus `a.corpus`, and in `whole` the levels of an unbroken process.
pub struct Rig {
    pub scratch: Scratch,
    /// Where the run under test goes.
    pub run: PathBuf,
    levels: usize,
    /// More options that define the run.
    model: String,
}

impl Rig {
    pub fn new(sentences: usize, levels: usize) -> Self {
        Self::with_model(sentences, levels, "")
    }

    pub fn with_model(sentences: usize, levels: usize, model: &str) -> Self {
        let scratch = Scratch::new();
        scratch.write("a.txt", text(sentences));
        scratch.run("prepare a.txt -o a.corpus --sentences lines");
        scratch.run(&format!("train a.corpus -o whole --dim 256 --levels {levels} --threads 1 {model}"));
        Self { run: scratch.path("run"), scratch, levels, model: model.into() }
    }

    /// The command for the run under test. Without MPI, it has one rank.
    pub fn train(&self, ranks: usize, options: &str) -> Command {
        let threads = if options.contains("--threads") { "" } else { "--threads 1" };
        let arguments = format!("train a.corpus --dim 256 --levels {} {} {threads} {options}", self.levels, self.model);
        let mut command = match ranks {
            #[cfg(feature = "mpi")]
            2.. => self.scratch.mpirun(ranks, &arguments),
            _ => self.scratch.command(&arguments),
        };
        // These spare each start a search for networks, and each death a second's grace.
        command.envs([
            ("OMPI_MCA_pml", "ob1"),
            ("OMPI_MCA_btl", "self,vader"),
            ("OMPI_MCA_odls_base_sigkill_timeout", "0"),
        ]);
        command.arg("-o").arg(&self.run);
        command
    }

    pub fn spawn(&self, ranks: usize, options: &str) -> Running {
        let log = tempfile::NamedTempFile::new().unwrap();
        Running { child: self.train(ranks, options).stderr(log.reopen().unwrap()).spawn().unwrap(), log }
    }

    /// Runs to the end, which must leave the same levels as the unbroken run and no litter. Returns the log.
    #[track_caller]
    pub fn finish(&self, ranks: usize, options: &str) -> String {
        let (status, log) = self.spawn(ranks, options).wait();
        assert!(status.success(), "{log}");
        assert_eq!(self.intact_levels(), self.levels + 1);
        assert_eq!(names(&self.run), names(&self.scratch.path("whole")));
        log
    }

    #[track_caller]
    pub fn intact_levels(&self) -> usize {
        equal_levels(&self.run, &self.scratch.path("whole"))
    }

    /// Starts a job whose last rank has had SIGUSR1 before training begins, and waits for it.
    pub fn pause(&self, ranks: usize) -> (ExitStatus, String) {
        fs::create_dir_all(&self.run).unwrap();
        let lock = File::create(self.run.join(".lock")).unwrap();
        lock.lock().unwrap();
        let job = self.spawn(ranks, "");
        let ranks = if cfg!(feature = "mpi") { ranks } else { 1 };
        let last =
            wait_for("the handler", || job.ranks().get(ranks - 1).copied().filter(|&rank| has_usr1(rank, "SigCgt")));
        signal(last, Signal::USR1);
        lock.unlock().unwrap();
        job.wait()
    }
}

/// A job in the background. It is killed if its test fails.
pub struct Running {
    pub child: Child,
    log: tempfile::NamedTempFile,
}

impl Running {
    /// The processes that are hololex by now: the child, or those that it has launched.
    pub fn ranks(&self) -> Vec<u32> {
        let id = self.child.id();
        let children = fs::read_to_string(format!("/proc/{id}/task/{id}/children")).unwrap_or_default();
        let all = children.split_whitespace().map(|child| child.parse().unwrap()).chain([id]);
        all.filter(|id| fs::read(format!("/proc/{id}/comm")).is_ok_and(|name| name == b"hololex\n")).collect()
    }

    pub fn ended(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().unwrap()
    }

    pub fn wait(mut self) -> (ExitStatus, String) {
        (wait_for("the job's end", || self.ended()), fs::read_to_string(&self.log).unwrap())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if self.ended().is_none() {
            self.ranks().into_iter().for_each(|rank| signal(rank, Signal::KILL));
            self.child.wait().unwrap();
        }
    }
}
