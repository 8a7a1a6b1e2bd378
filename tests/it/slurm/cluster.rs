//! A real two-node SLURM. Where that cannot start, the tests that need it are skipped.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use rustix::process::Signal;

use super::write_site;
use crate::support::{Scratch, project, skip, stderr, succeed};
use crate::survival::rig::{freeze_at, has_usr1, names, signal, wait_for};

/// A running cluster, with a working folder.
pub struct Slurm {
    state: tempfile::TempDir,
    pub scratch: Scratch,
}

impl Slurm {
    pub fn start() -> Option<Self> {
        Self::configured(|_| Vec::new())
    }

    /// `configure` may put files beside slurm.conf, and returns more lines for it.
    pub fn configured(configure: impl FnOnce(&Path) -> Vec<String>) -> Option<Self> {
        // MUNGE needs a short path that everybody can enter.
        let slurm = Self { state: tempfile::tempdir_in("/tmp").unwrap(), scratch: Scratch::new() };
        let output = slurm.script("start").args(configure(slurm.state.path())).output().unwrap();
        if !output.status.success() {
            skip("root", &format!("SLURM cannot start: {}", stderr(&output)));
            return None;
        }
        write_site(&slurm.scratch, "");
        Some(slurm)
    }

    pub fn script(&self, action: &str) -> Command {
        let mut command = self.scratch.program(project("tests/slurm-cluster.sh"));
        command.arg(action).arg(self.state.path());
        command
    }

    /// A command on the login node, split at spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.script("run");
        command.args(line.split(' '));
        command
    }

    pub fn run(&self, line: &str) -> String {
        succeed(&mut self.command(line))
    }

    /// `slurm/submit`, with the folder's site file.
    pub fn submit(&self, arguments: &str) -> Command {
        let mut command = self.script("run");
        command.arg(project("slurm/submit")).args(["--site", "site.sh"]).args(arguments.split(' '));
        command
    }

    /// Stops a training job within a level, sends it the warning that comes before a time limit, and lets it go on.
    pub fn warn(&self, run: &Path, job: &str) {
        let root = freeze_at(run, "checkpoint-");
        self.run(&format!("scancel --batch --signal=USR1 {job}"));
        wait_for("the signal to reach the ranks", || has_usr1(root, "ShdPnd").then_some(()));
        signal(root, Signal::CONT);
    }

    /// Waits for the queue to empty, and returns each job's name and state.
    pub fn drain(&self) -> String {
        wait_for("the queue to empty", || {
            std::thread::sleep(Duration::from_millis(250));
            let queue = self.run("squeue --noheader --format=%i,%r");
            // A requeued job would wait two minutes. Within the same second, its node would refuse it as revoked.
            for job in queue.lines().filter_map(|line| line.strip_suffix(",BeginTime")) {
                std::thread::sleep(Duration::from_secs(2));
                // The old step outlives its job by some seconds, and until then the new one cannot have its socket.
                let socket = |node: &str| self.state.path().join(format!("{node}/stepd.slurm.pmix.{job}.0"));
                wait_for("the old step to end", || (!socket("n1").exists() && !socket("n2").exists()).then_some(()));
                self.command(&format!("scontrol update JobId={job} StartTime=now")).output().unwrap();
            }
            queue.is_empty().then(|| self.run("squeue --noheader --states=all --sort=i --format=%j=%T"))
        })
    }
}

impl Drop for Slurm {
    fn drop(&mut self) {
        self.script("stop").output().ok();
    }
}

/// The number of the job with this `name`, in what `submit` has printed.
pub fn job_number(submitted: &str, name: &str) -> String {
    submitted.lines().find_map(|line| line.strip_suffix(name)?.strip_suffix(' ')).expect(submitted).into()
}

pub fn logs(run: &Path) -> String {
    let folder = run.join("logs");
    names(&folder).iter().map(|name| format!("== {name}\n{}", fs::read_to_string(folder.join(name)).unwrap())).collect()
}
