//! The runs of a report: their levels, their saved results, and the models that those belong to.

use std::any::Any;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::models::{self, Model};
use super::paper;
use super::results::{Entry, Results};
use crate::archive::{Level, LevelNumber, Settings};
use crate::error::{At, Error, Result};
use crate::eval::{self, Evaluation, Record, Score};
use crate::eval::{analogy::Analogy, choice::Choice, minimal_pairs::MinimalPairs, order::WordOrder, pairs::Pairs};
use crate::eval::{pos::Pos, resonance::ResonantOrder, sentence::Sentence, similarity::Similarity, types::Types};
use crate::run::{Layout, Run};

/// A run, under the user's name for it.
#[derive(Clone)]
pub struct NamedRun {
    pub name: String,
    pub folder: PathBuf,
    /// The run's own levels, and then any other files in its folder that have results.
    pub levels: Vec<ModelLevel>,
    /// How many of `levels` are the run's own.
    own: usize,
}

impl NamedRun {
    pub fn own_levels(&self) -> &[ModelLevel] {
        &self.levels[..self.own]
    }
}

/// A level, with the number of its model.
#[derive(Clone)]
pub struct ModelLevel {
    pub level: Level,
    pub model: usize,
}

impl ModelLevel {
    pub fn settings(&self) -> &Settings {
        &self.level.header.settings
    }
}

/// The main score of one saved result.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LevelScore {
    /// The name of the level's run.
    pub run: String,
    /// The tokens that the run has read, if that is known.
    pub words_read: Option<u64>,
    /// The level's number.
    pub level: LevelNumber,
    /// [`Evaluation::NAME`].
    pub evaluation: &'static str,
    /// The name of the gold data.
    pub gold: String,
    /// Scores that share this can be compared.
    pub series: String,
    /// The score.
    #[serde(flatten)]
    pub score: Score,
}

#[derive(Default)]
pub struct Runs {
    pub runs: Vec<NamedRun>,
    pub models: Vec<Model>,
    pub left_out: Vec<String>,
    /// The entries of each evaluation.
    pub results: Vec<Box<dyn Results>>,
}

impl Runs {
    pub fn load(given: &[Run]) -> Result<Self> {
        let mut distinct = Vec::new();
        let mut folders = Vec::new();
        let mut seen = BTreeSet::new();
        for run in given {
            let layout = run.layout().ok_or_else(|| Error::invalid("a report is made of runs that have folders"))?;
            let folder = layout.folder();
            if run.levels().is_empty() && !layout.results().is_dir() {
                let cause = "the folder has no level files, such as level-1.h5, and no saved results";
                return Err(Error::file(folder, cause));
            }
            if seen.insert(folder.canonicalize().at(folder)?) {
                distinct.push(run);
                folders.push(folder);
            }
        }
        if distinct.is_empty() {
            return Err(Error::invalid("a report needs at least one run"));
        }
        let mut runs = Self::default();
        for (run, folder) in distinct.iter().zip(&folders) {
            let own = run.levels().len();
            let mut named = NamedRun { name: short_name(folder, &folders), folder: folder.into(), levels: vec![], own };
            for level in run.levels() {
                let highest = &run.levels()[own - 1].header.settings;
                let mut model = Model::of(&level.header.settings, highest, Some(level), &named.name);
                model.whole = whole_run(folder, &folders);
                named.levels.push(ModelLevel { level: level.clone(), model: runs.add_model(model) });
            }
            runs.runs.push(named);
        }
        // The largest changes are about the step from the level that was trained on, and no other.
        let is_other_step = |record: &Record<Pairs>| {
            let other = record.settings.below_digest != record.result.below_digest;
            other.then_some("it compares the level with one that it was not trained on")
        };
        runs.results = vec![
            runs.load_results::<Pos>(&distinct, |_| None)?,
            runs.load_results::<Pairs>(&distinct, is_other_step)?,
            runs.load_results::<Types>(&distinct, |_| None)?,
            runs.load_results::<WordOrder>(&distinct, |_| None)?,
            runs.load_results::<ResonantOrder>(&distinct, |_| None)?,
            runs.load_results::<Sentence>(&distinct, |_| None)?,
            runs.load_results::<MinimalPairs>(&distinct, |_| None)?,
            runs.load_results::<Similarity>(&distinct, |_| None)?,
            runs.load_results::<Choice>(&distinct, |_| None)?,
            runs.load_results::<Analogy>(&distinct, |_| None)?,
        ];
        models::describe(&mut runs.models);
        models::find_curves(&mut runs.models);
        Ok(runs)
    }

    /// The entries of the evaluation `T`.
    pub fn entries<T: Evaluation>(&self) -> &[Entry<T>] {
        let found = self.results.iter().find_map(|results| (&**results as &dyn Any).downcast_ref::<Vec<Entry<T>>>());
        found.expect("each evaluation is loaded")
    }

    /// All the runs on their common items, with each model under the user's name for it.
    pub fn under_own_names(&self) -> Self {
        let mut runs = self.of_models(&vec![true; self.models.len()]);
        for (colour, model) in runs.models.iter_mut().enumerate() {
            model.name = model.label();
            model.colour = colour;
        }
        runs
    }

    /// The runs that the paper's findings apply to, if there are any, with the paper's names and colours.
    pub fn for_replication(&self) -> Option<Self> {
        let applies = |model: &Model| model.replicates && !model.is_early_stage;
        let kept: Vec<bool> = self.models.iter().map(applies).collect();
        if !kept.contains(&true) {
            return None;
        }
        let mut runs = self.of_models(&kept);
        let mut spare_colours = paper::MODELS.len()..;
        for model in runs.models.iter_mut().filter(|model| applies(model)) {
            let alike = self.models.iter().filter(|other| applies(other) && other.description == model.description);
            model.name = match alike.count() {
                1 => model.description.clone(),
                _ => format!("{} ({})", model.description, model.label()),
            };
            let known = paper::MODELS.iter().position(|known| known.name == model.name);
            model.colour = known.or_else(|| spare_colours.next()).unwrap_or_default();
        }
        Some(runs)
    }

    /// The runs and results of the models that are `kept`, on the items that they have in common.
    fn of_models(&self, kept: &[bool]) -> Self {
        let is_kept = |run: &&NamedRun| run.levels.first().is_none_or(|level| kept[level.model]);
        Self {
            runs: self.runs.iter().filter(is_kept).cloned().collect(),
            models: self.models.clone(),
            left_out: self.left_out.clone(),
            results: self.results.iter().map(|results| results.of_models(kept)).collect(),
        }
    }

    /// The main score of each result.
    pub fn scores(&self) -> Vec<LevelScore> {
        let mut scores = Vec::new();
        for results in &self.results {
            let mut summaries = results.summaries();
            summaries.sort_by_key(|summary| (summary.gold.to_lowercase(), summary.series));
            for summary in summaries {
                scores.extend(summary.score.map(|score| LevelScore {
                    run: summary.run.into(),
                    words_read: self.models[summary.model].tokens,
                    level: summary.level,
                    evaluation: summary.evaluation,
                    gold: summary.gold.into(),
                    series: summary.series.into(),
                    score,
                }));
            }
        }
        scores
    }

    /// Whether a model is part of a sweep over single n-gram sizes, which belongs in Figures 7 and 8 alone.
    pub fn in_sweep(&self, model: usize) -> bool {
        let size = self.models[model].one_size;
        size.is_some() && self.models.iter().any(|other| other.one_size != size)
    }

    /// The first run that has levels. Those of a sweep, and the early stages of a learning curve, come last.
    pub fn main(&self) -> Option<&NamedRun> {
        let is_minor = |model: usize| self.in_sweep(model) || self.models[model].is_early_stage;
        self.runs.iter().filter(|run| run.own > 0).min_by_key(|run| is_minor(run.levels[0].model))
    }

    /// The usable results of one evaluation. A copy of a run is not another seed, so each counts once.
    fn load_results<T: Evaluation>(
        &mut self,
        given: &[&Run],
        unfit: fn(&Record<T>) -> Option<&'static str>,
    ) -> Result<Box<dyn Results>> {
        let mut entries = Vec::<Entry<T>>::new();
        for (number, run) in given.iter().enumerate() {
            for record in eval::load::<T>(run)? {
                let entry = self.entry(number, record)?;
                let Entry { record, path, level, .. } = &entry;
                let is_stale = level.as_ref().is_some_and(|level| level.memory_digest() != record.memory_digest);
                let name = format!("{} on {} of {}", T::NAME, record.gold.name, path.display());
                let cause = if is_stale { Some("it is stale, as the level has changed since") } else { unfit(record) };
                if let Some(cause) = cause {
                    self.left_out.push(format!("{name}: {cause}"));
                    continue;
                }
                let place = |record: &Record<T>| (record.series.clone(), record.level, record.settings.seed);
                match entries.iter().find(|other| other.model == entry.model && place(&other.record) == place(record)) {
                    None => entries.push(entry),
                    Some(twin) if twin.record.memory_digest == record.memory_digest => {}
                    Some(twin) => {
                        self.left_out.push(format!("{name}: {} has the same settings and seed", twin.path.display()));
                    }
                }
            }
        }
        Ok(Box::new(entries))
    }

    /// Finds the level and the model of a record of run `number`. A level that was removed keeps its results.
    fn entry<T: Evaluation>(&mut self, number: usize, record: Record<T>) -> Result<Entry<T>> {
        let run = self.runs[number].clone();
        let path = run.folder.join(&record.file);
        let is_own = record.settings.model.is_trained() || run.own_levels().iter().any(|own| own.level.path() == path);
        let name = if is_own { run.name.clone() } else { format!("{}/{}", run.name, record.file) };
        let mut found = run.levels.iter().find(|known| known.level.path() == path).cloned();
        if found.is_none() && path.exists() {
            let level = Level::open(&path)?;
            let settings = &level.header.settings;
            let model = self.add_model(Model::of(settings, settings, Some(&level), &name));
            found = Some(ModelLevel { level, model });
            self.runs[number].levels.extend(found.clone());
        }
        let model = found.as_ref().map(|found| found.model).unwrap_or_else(|| {
            let highest = run.own_levels().last().filter(|_| is_own);
            let settings = highest.map_or(&record.settings, ModelLevel::settings);
            self.add_model(Model::of(&record.settings, settings, highest.map(|highest| &highest.level), &name))
        });
        Ok(Entry { run: name, path, level: found.map(|found| found.level), model, record })
    }

    /// The number of `model`, which is added unless it is there already.
    fn add_model(&mut self, model: Model) -> usize {
        let Some(number) = self.models.iter().position(|known| known.identity == model.identity) else {
            self.models.push(model);
            return self.models.len() - 1;
        };
        if !self.models[number].runs.contains(&model.runs[0]) {
            self.models[number].runs.extend(model.runs);
        }
        number
    }
}

/// The run that `folder` is a snapshot in, or `folder` itself if some of `all` are snapshots in it.
fn whole_run(folder: &Path, all: &[&Path]) -> Option<String> {
    let around = Layout::around(folder);
    let has_snapshots = all.iter().any(|other| Layout::around(other).folder() == folder && *other != folder);
    let whole = if has_snapshots { folder } else { around.is_run().then(|| around.folder())? };
    // Collecting the parts drops a final slash.
    Some(whole.components().collect::<PathBuf>().display().to_string())
}

/// The last part of a folder's name, or the name as it was given if another of `all` ends alike.
fn short_name(folder: &Path, all: &[&Path]) -> String {
    let is_unique = all.iter().filter(|other| other.file_name() == folder.file_name()).count() == 1;
    folder.file_name().filter(|_| is_unique).unwrap_or(folder.as_os_str()).to_string_lossy().into()
}
