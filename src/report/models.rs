//! Which levels are of one model, which models are stages of one learning curve, and what they are called.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::paper;
use crate::archive::Settings;
use crate::model;

/// Settings by name, as text.
pub type Fields = BTreeMap<String, String>;

/// The settings in which the levels and the seeds of one model may differ.
const OF_ONE_LEVEL: [&str; 6] = ["level", "seed", "below_digest", "context_centred", "engine", "program_version"];

/// The settings that change with the amount of text. Only those stop words are stored that the corpus has.
const OF_ONE_STAGE: [&str; 6] = ["tokens", "corpus_digest", "stop_words", "stages", "continued_digest", "forgotten"];

/// Settings at their usual values, which a model's description passes over.
const USUAL: [(&str, &str); 3] = [("information", "order"), ("open", "false"), ("frequency_weight", "0.0")];

/// Levels that differ only in their number and their seed.
#[derive(Clone)]
pub struct Model {
    pub identity: Fields,
    /// The user's names for its runs.
    pub runs: Vec<String>,
    /// What the paper would call it, with the settings that tell it from the others.
    pub description: String,
    /// What figures call it.
    pub name: String,
    pub colour: usize,
    /// How many words it has read, if that is known.
    pub tokens: Option<u64>,
    /// If it is a snapshot or has snapshots, the name of the run that holds them. Only those are on one curve with it.
    pub whole: Option<String>,
    /// The size of its n-grams, if it is an HHM with only one.
    pub one_size: Option<u64>,
    /// Whether it is the model that the paper's findings are about: HHM with order information.
    pub replicates: bool,
}

impl Model {
    /// The model of a level of the run that the user calls `run`. The run's `highest` level has the settings that
    /// do not apply to the lowest ones.
    pub fn of(settings: &Settings, highest: &Settings, tokens: Option<u64>, run: &str) -> Self {
        let mut identity = fields(settings);
        identity.retain(|name, _| !OF_ONE_LEVEL.contains(&name.as_str()));
        identity.extend(fields(highest).remove_entry("context_centred"));
        identity.extend(tokens.map(|tokens| ("tokens".into(), tokens.to_string())));
        let ngrams = match &settings.model {
            model::Model::Hhm(hhm) => hhm.order,
            model::Model::Imported => {
                identity.insert("file".into(), run.into());
                None
            }
            model::Model::Beagle(_) | model::Model::RandomIndexing(_) | model::Model::Combined(_) => None,
        };
        let one_size = ngrams.filter(|ngrams| ngrams.min_n() == ngrams.max_n()).map(|ngrams| ngrams.min_n() as u64);
        if one_size.is_some() {
            // Each level of such a model stands on a different file.
            identity.remove("from_digest");
        }
        Self {
            identity,
            runs: vec![run.into()],
            description: family(&settings.model),
            name: String::new(),
            colour: 0,
            tokens,
            whole: None,
            one_size,
            replicates: ngrams.is_some(),
        }
    }

    /// The user's name for it.
    pub fn label(&self) -> String {
        match self.runs.len() {
            1 => self.runs[0].clone(),
            count => format!("{} and {} more", self.runs[0], count - 1),
        }
    }

    /// The settings that it shares with the other stages of its learning curve.
    pub fn curve(&self) -> Fields {
        let mut shared = self.identity.clone();
        shared.retain(|name, _| !OF_ONE_STAGE.contains(&name.as_str()));
        shared.extend(self.whole.clone().map(|whole| ("whole".into(), whole)));
        shared
    }

    /// The numbers of words that the models which are like this one have read.
    pub fn stages(&self, models: &[Model]) -> BTreeSet<u64> {
        models.iter().filter(|other| other.curve() == self.curve()).filter_map(|other| other.tokens).collect()
    }

    /// Whether it is a stage on the way to another model. Two separate runs may just as well be two authors.
    pub fn is_early_stage(&self, models: &[Model]) -> bool {
        let stages = self.stages(models);
        (stages.len() > 2 || self.whole.is_some()) && self.tokens.is_some() && self.tokens.as_ref() != stages.last()
    }
}

/// Adds to each description its unusual settings, and those that differ within its family.
pub fn describe(models: &mut [Model]) {
    let mut marks = vec![String::new(); models.len()];
    for (model, marks) in models.iter().zip(&mut marks) {
        for (key, value) in &model.identity {
            let is_unusual = USUAL.iter().any(|(name, usual)| name == key && usual != value)
                || ["from_digest", "spelling"].contains(&key.as_str());
            let is_other_kin = |kin: &Model| kin.description == model.description && kin.curve() != model.curve();
            let differs = models.iter().any(|kin| is_other_kin(kin) && kin.identity.get(key) != Some(value));
            if !(is_unusual && model.identity["model"] == "hhm" || differs) {
                continue;
            }
            match key.as_str() {
                // The user's own names say these better.
                "corpus_digest" | "tokens" | "sources" | "file" => {}
                "from_digest" => *marks += ", stacked",
                "stages" => *marks += ", online",
                "continued_digest" => *marks += ", continued",
                "stop_words" => *marks += &format!(", {} stop words", value.split_whitespace().count()),
                _ => *marks += &format!(", {} {value}", key.replace('_', " ")),
            }
        }
    }
    for (model, marks) in models.iter_mut().zip(marks) {
        model.description += &marks;
    }
}

/// Each field of some settings, as text.
pub fn fields(settings: &impl serde::Serialize) -> Fields {
    let Value::Object(fields) = json!(settings) else { return Fields::new() };
    let text = |value: Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    fields.into_iter().filter(|(_, value)| !value.is_null()).map(|(name, value)| (name, text(value))).collect()
}

/// What the paper would call a model.
fn family(model: &model::Model) -> String {
    let ngrams = match model {
        model::Model::Hhm(hhm) => hhm.order,
        model::Model::Beagle(_) => return "BEAGLE".into(),
        model::Model::RandomIndexing(_) => return "random indexing".into(),
        model::Model::Imported => return "imported".into(),
        model::Model::Combined(_) => return "combined".into(),
    };
    let Some(ngrams) = ngrams else { return "HHM".into() };
    let window = model.window();
    let min_n = ngrams.min_n();
    let max_n = ngrams.max_n();
    match paper::MODELS.iter().find(|known| min_n == 2 && known.window == window && known.max_n == max_n) {
        Some(known) => known.name.into(),
        None if min_n == max_n => format!("{min_n}-grams only, window {window}"),
        None => format!("{min_n}- to {max_n}-grams, window {window}"),
    }
}
