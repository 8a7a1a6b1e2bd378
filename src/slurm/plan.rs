//! From forecasts to jobs: what each runs, what it waits for, and what it asks for.
//!
//! ```text
//! prepare ─ train-1 ─┬─ train-2 ─ evaluate-2 ──┬─ report
//!                    └─ evaluate-0, evaluate-1 ┘
//! ```

use std::ffi::OsString;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::site::Memory;
use super::{Launcher, Member, Site, Sweep, option};
use crate::archive::LevelNumber;
use crate::run::Layout;
use crate::train::Forecast;
use crate::{Error, Result};

/// SLURM's unit of memory.
const MIB: u64 = 1 << 20;

/// The memory of a job that does not train, beside what grows with its input.
const BASE_MIB: u64 = 2048;

/// One call of `sbatch`.
#[derive(Clone, Debug)]
pub struct BatchJob {
    /// The name of the job, and of its log.
    pub name: String,
    /// The options of `sbatch` that ask for nodes, memory and time.
    pub resources: Vec<String>,
    /// The earlier jobs of the plan, by index, that must succeed first.
    pub after: Vec<usize>,
    /// What starts its ranks, if it has any.
    pub launcher: Option<Launcher>,
    /// Whether it is a job array.
    pub is_array: bool,
    /// The arguments of the program, for each task of the array.
    pub commands: Vec<Vec<OsString>>,
}

/// The text that a first job turns into the corpus.
#[derive(Clone, Debug)]
pub struct Preparation {
    /// The arguments of `train` that name the text, and say how to read it.
    pub arguments: Vec<OsString>,
    /// The size of the text.
    pub bytes: u64,
}

/// All that one submission is to do.
#[derive(Clone, Debug)]
pub struct Pipeline {
    /// The folder of the report, and of the runs.
    pub folder: PathBuf,
    /// The corpus that all runs train on.
    pub corpus: PathBuf,
    /// How to make it, unless the user has.
    pub preparation: Option<Preparation>,
    /// The options of `train` that all runs share.
    pub options: Vec<OsString>,
    /// How the runs differ.
    pub sweep: Sweep,
    /// The runs, and what each needs. There is at least one.
    pub runs: Vec<(Member, Forecast)>,
    /// Whether the levels of a run must be trained in one job.
    pub levels_learn_together: bool,
    /// Whether the runs keep snapshots, which are evaluated with them, on their common items.
    pub has_snapshots: bool,
}

impl Pipeline {
    /// The jobs, each after those that it waits for.
    pub fn plan(&self, site: &Site, launcher: &Launcher) -> Result<Vec<BatchJob>> {
        let mut jobs = Vec::from_iter(self.preparation.as_ref().map(|text| self.prepare_job(text, site)));
        // The last job so far that prepares or trains.
        let mut latest = Vec::from_iter(0..jobs.len());
        let mut evaluations = Vec::new();
        for part in self.parts() {
            if self.runs.iter().any(|(_, forecast)| is_pending(forecast, part.clone())) {
                jobs.push(BatchJob { after: latest, ..self.train_job(part.clone(), site, launcher)? });
                latest = vec![jobs.len() - 1];
            }
            for index in part.filter(|&index| !self.has_snapshots || index + 1 == self.levels().len()) {
                jobs.push(BatchJob { after: latest.clone(), ..self.evaluate_job(index, site) });
                evaluations.push(jobs.len() - 1);
            }
        }
        jobs.push(BatchJob { after: evaluations, ..self.report_job(site) });
        Ok(jobs)
    }

    /// The levels of the first run. The others have as many, though their numbers may differ.
    fn levels(&self) -> &[LevelNumber] {
        &self.runs[0].1.levels
    }

    /// How training divides into jobs: for each, the indices of the levels that it writes.
    fn parts(&self) -> Vec<Range<usize>> {
        let mut parts = Vec::new();
        let mut start = 0;
        for (index, &level) in self.levels().iter().enumerate() {
            let is_last = index + 1 == self.levels().len();
            if is_last || (takes_training(level) && !self.levels_learn_together) {
                parts.push(start..index + 1);
                start = index + 1;
            }
        }
        parts
    }

    /// The largest `need` of any run. All tasks of an array ask for the same.
    fn most(&self, need: impl Fn(&Forecast) -> u64) -> u64 {
        self.runs.iter().map(|(_, forecast)| need(forecast)).max().unwrap_or(0)
    }

    fn prepare_job(&self, text: &Preparation, site: &Site) -> BatchJob {
        let command = [&["slurm".into(), "prepare".into()], &text.arguments[..]].concat();
        // Six times as long as writing the text would take.
        let minutes = 10 + text.bytes / (site.write_speed * 10_000_000);
        BatchJob::new("prepare", one_process(site, BASE_MIB + text.bytes / 8 / MIB, minutes), vec![command])
    }

    fn train_job(&self, part: Range<usize>, site: &Site, launcher: &Launcher) -> Result<BatchJob> {
        let levels = self.levels();
        let count_trained =
            |levels: &[LevelNumber]| levels.iter().filter(|&&level| takes_training(level)).count() as u64;
        let commands = self.runs.iter().map(|(member, _)| {
            let mut member = member.clone();
            if part.end < levels.len() {
                member.levels = Some(count_trained(&levels[..part.end]) as u32);
            }
            [vec!["train".into()], member.arguments(&[&self.corpus], &self.options)].concat()
        });

        let write_seconds = self.most(|forecast| forecast.checkpoint_bytes) / (site.write_speed * 1_000_000) + 1;
        // SLURM looks at the clock twice a minute, and the warning may find a checkpoint or a level half written.
        let warning_seconds = 60 + 2 * write_seconds;
        if 60 * site.max_minutes < 2 * warning_seconds {
            let least = warning_seconds.div_ceil(30);
            let cause = format!("MAX_MINUTES must be {least} or more, to leave time for a checkpoint");
            return Err(Error::file(&site.file, cause));
        }
        let level_seconds = self.most(|forecast| (3600.0 * forecast.core_hours_per_level) as u64);
        let compute_seconds = count_trained(&levels[part.clone()]) * level_seconds / (site.ranks() * site.threads);
        // Twice the forecast, since the node may be slower than this one; and the levels below are verified first.
        let seconds = 2 * compute_seconds + levels.len() as u64 * write_seconds + warning_seconds;
        let mut resources = all_ranks(site, self.rank_mib(), site.max_minutes.min(seconds / 60 + 5));
        resources.extend(["--requeue".into(), format!("--signal=B:USR1@{warning_seconds}")]);

        let name = format!("train-{}", levels[part.end - 1]);
        let job = BatchJob::new(&name, resources, commands.collect());
        Ok(BatchJob { launcher: Some(launcher.clone()), is_array: self.sweep != Sweep::None, ..job })
    }

    /// The job that evaluates the level at `index`, or all of a run that has snapshots.
    fn evaluate_job(&self, index: usize, site: &Site) -> BatchJob {
        let commands = self.runs.iter().map(|(member, forecast)| {
            let mut command = vec!["eval".into(), "all".into(), option("corpus", &self.corpus)];
            if site.gold.is_dir() {
                command.push(option("gold", &site.gold));
            }
            if let Sweep::Ngrams(_) = self.sweep {
                command.push(option("only", "order"));
            }
            let level = Layout::new(&member.folder).level(forecast.levels[index]);
            command.extend(["--".into(), if self.has_snapshots { member.folder.clone() } else { level }.into()]);
            command
        });
        let name = format!("evaluate-{}", self.levels()[index]);
        let job = BatchJob::new(&name, self.evaluation_resources(site), commands.collect());
        BatchJob { is_array: self.sweep != Sweep::None, ..job }
    }

    fn report_job(&self, site: &Site) -> BatchJob {
        let mut command = vec!["report".into(), option("output", self.folder.join("report.html")), "--".into()];
        command.extend(self.runs.iter().map(|(member, _)| OsString::from(&member.folder)));
        if let Sweep::Ngrams(base) = &self.sweep {
            command.push(base.into());
        }
        BatchJob::new("report", self.evaluation_resources(site), vec![command])
    }

    /// The forecast memory of a rank, and a tenth more.
    fn rank_mib(&self) -> u64 {
        (self.most(|forecast| forecast.memory_bytes) * 11 / 10).div_ceil(MIB)
    }

    fn evaluation_resources(&self, site: &Site) -> Vec<String> {
        let mib = BASE_MIB + self.most(|forecast| forecast.checkpoint_bytes) / MIB;
        one_process(site, mib.max(self.rank_mib()), site.evaluation_minutes)
    }
}

impl BatchJob {
    fn new(name: &str, resources: Vec<String>, commands: Vec<Vec<OsString>>) -> Self {
        Self { name: name.into(), resources, after: Vec::new(), launcher: None, is_array: false, commands }
    }

    /// A job of one minute, in the shape of a training job, that runs [`check_ranks`](super::check_ranks) in `folder`.
    pub fn check(folder: &Path, site: &Site, launcher: &Launcher) -> Self {
        let speed = option("write-speed", site.write_speed.to_string());
        let command = vec!["slurm".into(), "check".into(), option("output", folder), speed];
        Self { launcher: Some(launcher.clone()), ..Self::new("check", all_ranks(site, 512, 1), vec![command]) }
    }
}

fn is_pending(forecast: &Forecast, part: Range<usize>) -> bool {
    forecast.levels[part].iter().any(|level| forecast.pending.contains(level))
}

/// Level 0 takes only a moment, so the job of level 1 writes it.
fn takes_training(level: LevelNumber) -> bool {
    level != LevelNumber(0)
}

fn one_process(site: &Site, mib: u64, minutes: u64) -> Vec<String> {
    all_ranks(&Site { nodes: 1, ranks_per_node: 1, ..site.clone() }, mib, minutes)
}

fn all_ranks(site: &Site, rank_mib: u64, minutes: u64) -> Vec<String> {
    let mut options = vec![
        format!("--nodes={}", site.nodes),
        format!("--ntasks={}", site.ranks()),
        format!("--ntasks-per-node={}", site.ranks_per_node),
        format!("--cpus-per-task={}", site.threads),
        format!("--time={minutes}"),
    ];
    match site.memory {
        Memory::PerNode => options.push(format!("--mem={}M", rank_mib * site.ranks_per_node)),
        Memory::PerCpu => options.push(format!("--mem-per-cpu={}M", rank_mib.div_ceil(site.threads))),
        Memory::Unstated => {}
    }
    options
}
