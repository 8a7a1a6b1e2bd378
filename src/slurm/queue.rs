//! Handing a plan to `sbatch`: all of its jobs, or none.

use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use super::check::PASSED;
use super::{BatchJob, Site, client, option, shell_line};
use crate::error::{At, Error, Result};

/// A job that SLURM has taken.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Queued {
    /// Its number.
    pub id: u64,
    /// Its cluster, if the site file names any.
    pub cluster: Option<String>,
    /// What sbatch wrote to standard error.
    pub remarks: String,
}

/// The way to a site's queue, for the jobs of one folder.
pub struct Queue<'a> {
    site: &'a Site,
    logs: PathBuf,
}

impl<'a> Queue<'a> {
    /// For jobs that keep their logs in `logs/` within `folder`.
    pub fn new(site: &'a Site, folder: &Path) -> Result<Self> {
        Ok(Self { site, logs: std::path::absolute(folder.join("logs")).at(folder)? })
    }

    /// The shell's line for each job of `plan`, as if SLURM numbered them from 1.
    pub fn lines(&self, plan: &[BatchJob]) -> Vec<OsString> {
        let ids = Vec::from_iter(1..=plan.len() as u64);
        let line = |(job, id)| {
            let mut line = OsString::from("sbatch ");
            line.push(shell_line(&self.arguments(job, dependency(job, plan, &ids))));
            line.push(format!(" # job {id}"));
            line
        };
        plan.iter().zip(&ids).map(line).collect()
    }

    /// Asks SLURM whether it would take each job, and queues none.
    pub fn test(&self, plan: &[BatchJob]) -> Result<()> {
        for job in plan {
            let answer = client::run("sbatch", &self.arguments(job, vec!["--test-only".into()]))?;
            if !answer.succeeded {
                return Err(self.refusal(job, &answer.errors));
            }
        }
        Ok(())
    }

    /// Queues the jobs of `plan`. If one is refused, it cancels the others.
    pub fn submit(&self, plan: &[BatchJob]) -> Result<Vec<Queued>> {
        fs::create_dir_all(&self.logs).at(&self.logs)?;
        let mut queued: Vec<Queued> = Vec::new();
        for job in plan {
            match self.submit_next(job, plan, &queued) {
                Ok(next) => queued.push(next),
                Err(error) if queued.is_empty() => return Err(error),
                Err(error) => return Err(Error::Many(vec![error, cancel(&queued)])),
            }
        }
        Ok(queued)
    }

    fn submit_next(&self, job: &BatchJob, plan: &[BatchJob], earlier: &[Queued]) -> Result<Queued> {
        let ids = Vec::from_iter(earlier.iter().map(|queued| queued.id));
        let mut options = dependency(job, plan, &ids);
        options.extend(cluster_option(earlier));
        let answer = client::run("sbatch", &self.arguments(job, options))?;
        if !answer.succeeded {
            return Err(self.refusal(job, &answer.errors));
        }
        let Some((id, cluster)) = job_number(&answer.output) else {
            let cause = format!("sbatch took the job {} but gave no number for it", job.name);
            return Err(Error::invalid(format!("{cause}, so look for it with squeue. It said: {}", answer.output)));
        };
        Ok(Queued { id, cluster, remarks: answer.errors })
    }

    /// Where the log of a job is, unless it is an array.
    pub fn log(&self, job: &BatchJob) -> PathBuf {
        self.logs.join(format!("{}.log", job.name))
    }

    /// Queues [`BatchJob::check`], waits for it to end, and returns its log.
    pub fn run_check(&self, job: &BatchJob) -> Result<String> {
        let path = self.log(job);
        fs::create_dir_all(&self.logs).and_then(|()| fs::write(&path, "")).at(&path)?;
        let answer = client::run("sbatch", &self.arguments(job, vec!["--wait".into()]))?;
        if !answer.succeeded && job_number(&answer.output).is_none() {
            return Err(self.refusal(job, &answer.errors));
        }
        let log = String::from_utf8_lossy(&fs::read(&path).at(&path)?).into_owned();
        if answer.succeeded && log.contains(PASSED) {
            return Ok(log);
        }
        let advice = if log.is_empty() {
            "It wrote no log: it was cancelled, or the nodes cannot write to this folder.".into()
        } else {
            format!(
                "If the ranks did not start, or did not find each other, set LAUNCHER in {} to mpirun or to a plugin \
                 from `srun --mpi=list`. If a library is missing, load it in load_modules.",
                self.site.file.display()
            )
        };
        Err(Error::file(&path, format!("the check failed.\n{log}{advice}")))
    }

    /// The arguments of sbatch. Later options win, so the site's follow the job's, and `last` follow those.
    fn arguments(&self, job: &BatchJob, last: Vec<OsString>) -> Vec<OsString> {
        let mut words = vec!["--parsable".into(), option("job-name", &job.name)];
        words.extend([option("output", self.log_pattern(job)), option("open-mode", "append")]);
        if job.is_array {
            words.push(option("array", format!("0-{}", job.commands.len() - 1)));
        }
        words.extend(job.resources.iter().map(OsString::from));
        words.extend_from_slice(&self.site.sbatch_options);
        words.extend(last);

        let Site { folder, file, .. } = self.site;
        words.extend([folder.join("job.sbatch").into(), folder.into(), file.into()]);
        words.push(job.launcher.as_ref().map(ToString::to_string).unwrap_or_default().into());
        words.extend(job.commands.iter().map(|command| shell_line(command)));
        words
    }

    /// The path of a job's log, as sbatch needs it. SLURM expands each `%` in it, unless it has a backslash.
    fn log_pattern(&self, job: &BatchJob) -> OsString {
        let folder = self.logs.as_os_str().as_bytes();
        let special = if folder.contains(&b'\\') { b'\\' } else { b'%' };
        let mut escaped = Vec::new();
        for &byte in folder {
            escaped.push(byte);
            if byte == special {
                escaped.push(byte);
            }
        }
        let task = if job.is_array && special == b'%' { "_%a" } else { "" };
        let mut pattern = OsString::from_vec(escaped);
        pattern.push(format!("/{}{task}.log", job.name));
        pattern
    }

    fn refusal(&self, job: &BatchJob, said: &str) -> Error {
        let advice =
            if said.to_lowercase().contains("mem") { "MEMORY, which is node, cpu or none," } else { "the settings" };
        let file = self.site.file.display();
        Error::invalid(format!("SLURM refuses the job {}; check {advice} in {file}\n{said}", job.name))
    }
}

/// The options that make `job` wait, given the `ids` of the jobs before it in `plan`.
fn dependency(job: &BatchJob, plan: &[BatchJob], ids: &[u64]) -> Vec<OsString> {
    let Some(&first) = job.after.first() else { return Vec::new() };
    // From one array to the next, each task waits only for the task with its own index.
    let mut condition = String::from(if job.is_array && plan[first].is_array { "aftercorr" } else { "afterok" });
    for &index in &job.after {
        condition += &format!(":{}", ids[index]);
    }
    // Otherwise a job that waits for a failed one would pend for ever.
    vec![option("dependency", condition), option("kill-on-invalid-dep", "yes")]
}

/// The option for the cluster that took the first job. Each cluster has its own numbers, so all must go there.
fn cluster_option(queued: &[Queued]) -> Option<OsString> {
    Some(option("clusters", queued.first()?.cluster.as_ref()?))
}

/// Cancels jobs, and says how that went.
fn cancel(queued: &[Queued]) -> Error {
    let mut arguments = Vec::from_iter(cluster_option(queued));
    arguments.extend(queued.iter().map(|job| OsString::from(job.id.to_string())));
    match client::run("scancel", &arguments) {
        Ok(answer) if answer.succeeded => Error::invalid("The jobs before it are cancelled."),
        _ => {
            Error::invalid(format!("The jobs before it are still queued: scancel {}", shell_line(&arguments).display()))
        }
    }
}

/// The number and the cluster in the `output` of `sbatch --parsable`, to which a site may have added a banner.
fn job_number(output: &str) -> Option<(u64, Option<String>)> {
    output.lines().rev().find_map(|line| match line.trim().split_once(';') {
        None => Some((line.trim().parse().ok()?, None)),
        Some((_, cluster)) if cluster.contains(' ') => None,
        Some((id, cluster)) => Some((id.parse().ok()?, Some(cluster.into()))),
    })
}
