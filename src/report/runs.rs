//! The runs of a report: their levels, their saved results, and the models that those are seeds of.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::paper;
use crate::archive::{Level, Settings, levels_in};
use crate::error::{At, Error, Result};
use crate::eval::{self, Evaluation, Record};
use crate::eval::{analogy::Analogy, order::WordOrder, pairs::Pairs, pos::Pos};
use crate::eval::{sentence::Sentence, similarity::Similarity, types::Types};
use crate::model::Model as Typed;

/// The settings that all seeds and levels of a model share.
pub type Identity = BTreeMap<String, String>;

/// Settings at their usual values, which a model's name passes over.
const USUAL: [(&str, &str); 3] = [("information", "order"), ("open", "false"), ("frequency_weight", "0.0")];

pub struct Run {
    pub folder: PathBuf,
    pub levels: Vec<Trained>,
}

/// What a level file says of itself.
pub struct Trained {
    pub path: PathBuf,
    pub settings: Settings,
    pub memory_digest: String,
    pub words: usize,
    pub tokens: u64,
    pub model: usize,
}

pub struct Model {
    pub identity: Identity,
    pub name: String,
    pub colour: usize,
    /// The size of its n-grams, if it is an HHM with only one.
    pub one_size: Option<u32>,
}

/// A saved result.
pub struct Entry<T> {
    /// The level that was scored.
    pub path: PathBuf,
    pub model: usize,
    pub record: Record<T>,
}

#[derive(Default)]
pub struct Runs {
    pub runs: Vec<Run>,
    pub models: Vec<Model>,
    pub left_out: Vec<String>,
    pub pairs: Vec<Entry<Pairs>>,
    pub pos: Vec<Entry<Pos>>,
    pub types: Vec<Entry<Types>>,
    pub order: Vec<Entry<WordOrder>>,
    pub sentence: Vec<Entry<Sentence>>,
    pub similarity: Vec<Entry<Similarity>>,
    pub analogy: Vec<Entry<Analogy>>,
}

impl Runs {
    pub fn load(folders: &[PathBuf]) -> Result<Self> {
        let (mut runs, mut seen) = (Self::default(), BTreeSet::new());
        for folder in folders {
            if seen.insert(folder.canonicalize().at(folder)?) {
                runs.add_run(folder)?;
            }
        }
        if runs.runs.is_empty() {
            return Err(Error::invalid("a report needs at least one run"));
        }
        // Figure 3 is about the step from the level that was trained on, and no other.
        runs.pairs = runs.results(|record: &Record<Pairs>| {
            let other = record.settings.below_digest != record.result.below_digest;
            other.then_some("it compares the level with one that it was not trained on")
        })?;
        runs.pos = runs.results(|_| None)?;
        runs.types = runs.results(|_| None)?;
        runs.order = runs.results(|_| None)?;
        runs.sentence = runs.results(|_| None)?;
        runs.similarity = runs.results(|_| None)?;
        runs.analogy = runs.results(|_| None)?;
        runs.tell_models_apart();
        Ok(runs)
    }

    /// Whether a model is part of a sweep over single n-gram sizes, which belongs in Figures 7 and 8 alone.
    pub fn in_sweep(&self, model: usize) -> bool {
        let size = self.models[model].one_size;
        size.is_some() && self.models.iter().any(|other| other.one_size != size)
    }

    /// The first run that has levels. Those of a sweep come last.
    pub fn main(&self) -> Option<&Run> {
        self.runs.iter().filter(|run| !run.levels.is_empty()).min_by_key(|run| self.in_sweep(run.levels[0].model))
    }

    fn add_run(&mut self, folder: &Path) -> Result<()> {
        if !folder.is_dir() {
            return Err(Error::file(folder, "this is not a folder; give the folder that holds the levels"));
        }
        let mut levels = Vec::new();
        for path in levels_in(folder)? {
            let file = Level::open(&path)?;
            let (settings, vocabulary) = (file.header.settings.clone(), &file.header.vocabulary);
            let (words, tokens) = (vocabulary.len(), vocabulary.counts().iter().sum());
            let (model, memory_digest) = (self.model_of(&settings, &path), file.memory_digest().into());
            levels.push(Trained { path, settings, memory_digest, words, tokens, model });
        }
        if levels.is_empty() && !folder.join("eval").is_dir() {
            return Err(Error::file(folder, "the folder has no level files, such as level-1.h5, and no saved results"));
        }
        self.runs.push(Run { folder: folder.into(), levels });
        Ok(())
    }

    /// The usable results of one evaluation. A copy of a run is not another seed, so each counts once.
    fn results<T: Evaluation>(&mut self, unfit: fn(&Record<T>) -> Option<&'static str>) -> Result<Vec<Entry<T>>> {
        let mut entries = Vec::<Entry<T>>::new();
        for folder in self.runs.iter().map(|run| run.folder.clone()).collect::<Vec<_>>() {
            for record in eval::load::<T>(&folder)? {
                let path = folder.join(&record.file);
                let name = format!("{} on {} of {}", T::NAME, record.gold.name, path.display());
                let stale = record.is_stale(&folder)?.then_some("it is stale, as the level has changed since");
                if let Some(cause) = stale.or(unfit(&record)) {
                    self.left_out.push(format!("{name}: {cause}"));
                    continue;
                }
                let model = self.model_of(&record.settings, &path);
                let place = |record: &Record<T>| (record.series.clone(), record.level, record.settings.seed);
                match entries.iter().find(|entry| entry.model == model && place(&entry.record) == place(&record)) {
                    None => entries.push(Entry { path, model, record }),
                    Some(twin) if twin.record.memory_digest == record.memory_digest => {}
                    Some(twin) => {
                        self.left_out.push(format!("{name}: {} has the same settings and seed", twin.path.display()));
                    }
                }
            }
        }
        Ok(entries)
    }

    fn model_of(&mut self, settings: &Settings, path: &Path) -> usize {
        let (min_n, max_n) = sizes(settings);
        let is_one_size = matches!(settings.model, Typed::Hhm(_)) && min_n > 0 && min_n == max_n;
        let mut identity = fields(settings);
        for name in ["level", "seed", "below_digest", "engine", "program_version"] {
            identity.remove(name);
        }
        if is_one_size {
            // Each level of such a model stands on a different file.
            identity.remove("from_digest");
        } else if settings.model == Typed::Imported {
            identity.insert("file".into(), path.display().to_string());
        }
        self.models.iter().position(|model| model.identity == identity).unwrap_or_else(|| {
            let one_size = is_one_size.then_some(min_n as u32);
            self.models.push(Model { identity, name: family(settings), colour: 0, one_size });
            self.models.len() - 1
        })
    }

    /// Adds to each name its unusual settings, and those that differ within its family. The paper's models keep
    /// their colours in every figure.
    fn tell_models_apart(&mut self) {
        let name = |model: &Model| {
            let tells = |&(key, value): &(&String, &String)| {
                let unusual = USUAL.iter().any(|(name, usual)| name == key && usual != value)
                    || key == "from_digest"
                    || key == "spelling";
                unusual && model.identity["model"] == "hhm"
                    || self.models.iter().any(|kin| kin.name == model.name && kin.identity.get(key) != Some(value))
            };
            let marks = model.identity.iter().filter(tells).map(|(key, value)| match key.strip_suffix("_digest") {
                Some(key) => format!(", {key} {value:.6}"),
                None if key == "stop_words" => format!(", {} stop words", value.split_whitespace().count()),
                None => format!(", {} {value}", key.replace('_', " ")),
            });
            model.name.clone() + &marks.collect::<String>()
        };
        let (names, mut spare): (Vec<String>, _) = (self.models.iter().map(name).collect(), paper::MODELS.len()..);
        for (model, name) in self.models.iter_mut().zip(names) {
            let colour = paper::MODELS.iter().position(|known| known.name == name);
            (model.colour, model.name) = (colour.or_else(|| spare.next()).unwrap_or_default(), name);
        }
    }
}

/// Each field of some settings, as text.
pub fn fields(settings: &impl serde::Serialize) -> Identity {
    let Value::Object(fields) = json!(settings) else { return Identity::new() };
    let text = |value: Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    fields.into_iter().filter(|(_, value)| !value.is_null()).map(|(name, value)| (name, text(value))).collect()
}

/// What the paper would call a model.
fn family(settings: &Settings) -> String {
    let window = settings.model.window();
    let (min_n, max_n) = sizes(settings);
    let known = paper::MODELS.iter().find(|model| (model.window, 2, model.max_n) == (window, min_n, max_n));
    match (&settings.model, known) {
        (Typed::Hhm(_), Some(model)) => model.name.into(),
        (Typed::Hhm(_), None) if max_n == 0 => "HHM".into(),
        (Typed::Hhm(_), None) if min_n == max_n => format!("{min_n}-grams only, window {window}"),
        (Typed::Hhm(_), None) => format!("{min_n}- to {max_n}-grams, window {window}"),
        (Typed::Beagle(_), _) => "BEAGLE".into(),
        (Typed::RandomIndexing(_), _) => "random indexing".into(),
        (Typed::Imported | Typed::Combined(_), _) => settings.model.to_string(),
    }
}

/// The sizes of the shortest and the longest n-gram, or zeros.
fn sizes(settings: &Settings) -> (usize, usize) {
    settings.model.ngrams().map_or((0, 0), |ngrams| (ngrams.min_n(), ngrams.max_n()))
}
