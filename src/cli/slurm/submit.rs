//! `slurm/submit`, once the script has read the site file.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use indicatif::HumanBytes;

use super::training;
use super::typed::{TypedArgs, parse_train};
use crate::cli::{alone, conclude, output};
use crate::slurm::{self, BatchJob, Launcher, Member, Pipeline, Preparation, Queue, Site, Sweep};
use crate::train::Forecast;
use crate::{Error, Result};

const SUBMITTING: &str = "Submitting";

#[derive(clap::Args)]
#[command(
    override_usage = "slurm/submit [OPTIONS] --output <RUN> <INPUT>...",
    after_help = "Examples:\n  slurm/submit --check -o run\n  slurm/submit novels/ -o run --min-count 5 --levels 4",
    mut_arg("inputs", |arg| arg.required(false).required_unless_present("check")),
    mut_arg("json", |arg| arg.hide(true)),
    mut_arg("dry_run", |arg| {
        arg.help("Check all that a login node can, print the sbatch lines, and submit nothing").help_heading(SUBMITTING)
    }),
)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    train: TypedArgs,
    /// Several runs, as job arrays: models (the paper's four), seeds=N, or ngrams=BASE (each n-gram size from 2 to 7
    /// alone, on levels 0 to 2 of the finished run BASE)
    #[arg(long, default_value = "none", hide_default_value = true, help_heading = SUBMITTING)]
    sweep: Sweep,
    /// Settings that replace those of slurm/site.sh [default: $HOLOLEX_SITE]
    #[arg(long, value_name = "FILE", help_heading = SUBMITTING)]
    site: Option<PathBuf>,
    /// Only try the site's settings in a job of one minute, wait for it, and say what to change
    #[arg(long, help_heading = SUBMITTING)]
    check: bool,
    /// A setting that the script has read
    #[arg(long = "setting", hide = true)]
    settings: Vec<OsString>,
}

impl Args {
    pub fn run(self) -> ExitCode {
        match Site::from_settings(&self.settings) {
            // A forecast is for as many threads as the process has.
            Ok(site) => alone(Some(site.threads as u16), || self.submit(&site)),
            Err(error) => conclude(Err(error), true),
        }
    }

    fn submit(&self, site: &Site) -> Result<()> {
        if self.train.has("threads") {
            return Err(Error::invalid("set THREADS in the site file, not --threads"));
        }
        if self.train.has("json") {
            return Err(Error::invalid(
                "the dry run prints sbatch lines; for JSON, use hololex train --dry-run --json",
            ));
        }
        let launcher = Launcher::choose(site)?;
        let queue = Queue::new(site, self.train.output())?;
        let plan = if self.check {
            vec![BatchJob::check(self.train.output(), site, &launcher)]
        } else {
            let pipeline = self.pipeline()?;
            if !site.gold.is_dir() {
                let gold = site.gold.display();
                eprintln!("there is no {gold}, so most evaluations will be skipped; scripts/fetch-gold.sh fills it");
            }
            pipeline.plan(site, &launcher)?
        };

        if self.train.has("dry_run") {
            if slurm::is_installed() {
                queue.test(&plan)?;
                eprintln!("SLURM would take these jobs; --check tries the nodes too");
            } else {
                eprintln!("there is no sbatch here, so SLURM has not checked these jobs or their launcher");
            }
            let lines = queue.lines(&plan).join("\n".as_ref());
            return output::stream(|out| out.write_all(lines.as_encoded_bytes()).and_then(|()| writeln!(out)));
        }
        if self.check {
            eprintln!("waiting for a job that runs {launcher}; its log is {}", queue.log(&plan[0]).display());
            return output::line(queue.run_check(&plan[0])?.trim_end());
        }
        for (job, queued) in plan.iter().zip(queue.submit(&plan)?) {
            if !queued.remarks.is_empty() {
                eprintln!("{}", queued.remarks);
            }
            output::line(format!("{} {}", queued.id, job.name))?;
        }
        Ok(())
    }

    /// Checks each run as its jobs will see it, and forecasts it.
    fn pipeline(&self) -> Result<Pipeline> {
        let folder = self.train.output();
        let members = self.sweep.members(folder, self.train.levels())?;
        let whole = Member { folder: folder.clone(), options: Vec::new(), levels: self.train.levels() };
        let arguments = whole.arguments(&self.train.inputs(), &self.train.options());
        let source = training::source(&parse_train(&arguments)?)?;

        let options = self.train.options_for_corpus();
        let mut runs = Vec::new();
        let mut levels_learn_together = false;
        let mut has_snapshots = false;
        for member in members {
            let args = parse_train(&member.arguments(&[source.corpus()], &options))?;
            let request = args.request()?;
            levels_learn_together |= request.learns_levels_together();
            has_snapshots |= !request.snapshots.is_empty();
            runs.push((member, source.forecast(&request, &args.control())?));
        }
        log_needs(&runs, source.is_estimated());
        Ok(Pipeline {
            folder: folder.clone(),
            corpus: source.corpus().into(),
            preparation: source.text_bytes().map(|bytes| Preparation { arguments, bytes }),
            options,
            sweep: self.sweep.clone(),
            runs,
            levels_learn_together,
            has_snapshots,
        })
    }
}

fn log_needs(runs: &[(Member, Forecast)], is_estimated: bool) {
    let forecasts = || runs.iter().map(|(_, forecast)| forecast);
    eprintln!(
        "{}needs: {} a rank, {} of disk, {:.0} core-minutes of training",
        if is_estimated { "estimated " } else { "" },
        HumanBytes(forecasts().map(|forecast| forecast.memory_bytes).max().unwrap_or(0)),
        HumanBytes(forecasts().map(|forecast| forecast.disk_bytes).sum()),
        (60.0 * forecasts().map(|forecast| forecast.core_hours).sum::<f64>()).ceil(),
    );
}
