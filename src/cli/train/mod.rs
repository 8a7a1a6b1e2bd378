//! `hololex train`.

mod args;
mod log;

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use indicatif::HumanBytes;

pub use self::args::Args;
use self::log::Log;
use super::{output, together};
use crate::Result;
use crate::cluster::{Cluster, pause_on_signal};
use crate::train::{self, Control, Forecast};

impl Args {
    pub fn run(self, threads: Option<u16>) -> ExitCode {
        let pause = pause_on_signal();
        together(threads, |cluster| self.train(cluster, pause))
    }

    /// Where and how the run is written.
    pub fn control(&self) -> Control<'static> {
        let Self { overwrite, no_mmap, checkpoint_every, .. } = *self;
        Control { folder: Some(self.output.clone()), overwrite, no_mmap, checkpoint_every, ..Control::default() }
    }

    fn train(&self, cluster: &Cluster, pause: Arc<AtomicBool>) -> Result<()> {
        let request = cluster.agree(self.request())?;
        let log = Log::new(self.verbose);
        let control = Control { pause, listener: &|event| log.hear(event), ..self.control() };
        if self.dry_run {
            return cluster.on_root(|| self.show(&train::forecast(self.input(), &request, &control)?));
        }
        train::train_on(cluster, self.input(), &request, &control).map(drop)
    }

    fn show(&self, forecast: &Forecast) -> Result<()> {
        if self.json {
            return output::json(forecast);
        }
        let levels: Vec<String> = forecast.pending.iter().map(ToString::to_string).collect();
        let threads = rayon::current_num_threads();
        let rows = [
            ("tokens", forecast.tokens.to_string()),
            ("words", forecast.words.to_string()),
            ("engine", forecast.engine.clone()),
            ("levels to write", if levels.is_empty() { "none".into() } else { levels.join(", ") }),
            ("memory per rank", format!("{}, with {threads} threads", HumanBytes(forecast.memory_bytes))),
            ("disk", format!("{}, with checkpoints", HumanBytes(forecast.disk_bytes))),
            ("core-hours", format!("{:.3}, on cores like this one", forecast.core_hours)),
        ];
        output::table(rows.map(|(name, value)| vec![name.into(), value]))
    }
}
