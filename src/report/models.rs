//! Which levels are of one model, which models are stages of one learning curve, and what they are called.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};

use super::paper;
use crate::archive::{Header, Level, Settings};
use crate::corpus::{UNKNOWN, Vocabulary};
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
    /// The header of one of its levels, if that has the words' counts.
    counted: Option<Arc<Header>>,
    /// If it is a snapshot or has snapshots, the name of the run that holds them. Only those are on one curve with it.
    pub whole: Option<String>,
    /// If it is a stage of a learning curve, the name of the last stage's run.
    pub curve: Option<String>,
    /// Whether it is a stage before the last.
    pub is_early_stage: bool,
    /// The size of its n-grams, if it is an HHM with only one.
    pub one_size: Option<u64>,
    /// Whether it is the model that the paper's findings are about: HHM with order information.
    pub replicates: bool,
}

impl Model {
    /// The model of a level of the run that the user calls `run`. The run's `highest` level has the settings that
    /// do not apply to the lowest ones. Any `level` of the run that is still there tells what it has read.
    pub fn of(settings: &Settings, highest: &Settings, level: Option<&Level>, run: &str) -> Self {
        let counted = level.map(|level| level.header.clone()).filter(|header| header.settings.counted);
        let tokens = counted.as_ref().map(|header| header.vocabulary.counts().iter().sum::<u64>());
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
            counted,
            whole: None,
            curve: None,
            is_early_stage: false,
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

    /// The settings that do not depend on its text.
    fn apart_from_text(&self) -> Fields {
        let mut shared = self.identity.clone();
        shared.retain(|name, _| !OF_ONE_STAGE.contains(&name.as_str()));
        shared.extend(self.whole.clone().map(|whole| ("whole".into(), whole)));
        shared
    }

    /// Whether the two are alike, except that one has read the other's text and more.
    fn is_stage_with(&self, other: &Self) -> bool {
        let Some((own, theirs)) = self.counted.as_ref().zip(other.counted.as_ref()) else { return false };
        let is_nested = || match self.tokens.cmp(&other.tokens) {
            Ordering::Less => is_part(&own.vocabulary, &theirs.vocabulary),
            Ordering::Greater => is_part(&theirs.vocabulary, &own.vocabulary),
            Ordering::Equal => false,
        };
        self.apart_from_text() == other.apart_from_text() && (self.whole.is_some() || is_nested())
    }
}

/// Whether, by its counts, one text is part of another: no word is more frequent in it. Different texts fail that
/// however unequal their sizes, since each has names and topics of its own.
fn is_part(part: &Vocabulary, whole: &Vocabulary) -> bool {
    // A word that became `<unk>` is rarer than any that was kept.
    let is_cut = whole.id(UNKNOWN).is_some_and(|id| whole.count(id) > 0);
    let kept = whole.ids().filter(|&id| whole.word(id) != UNKNOWN).map(|id| whole.count(id));
    let most_if_absent = if is_cut { kept.min().unwrap_or(0) } else { 0 };
    let in_whole = |word: &str| whole.id(word).map_or(most_if_absent, |id| whole.count(id));
    part.words().iter().zip(part.counts()).all(|(word, &count)| word == UNKNOWN || count <= in_whole(word))
}

/// Marks the stages of each learning curve: models of which each has read the text of the one before, and more.
pub fn find_curves(models: &mut [Model]) {
    let stages_with = |own: usize| -> Vec<usize> {
        (0..models.len()).filter(|&other| other == own || models[own].is_stage_with(&models[other])).collect()
    };
    let all_stages: Vec<Vec<usize>> = (0..models.len()).map(stages_with).collect();
    for (own, stages) in all_stages.iter().enumerate() {
        // Two authors are no curve, even beside a run of both.
        if stages.len() > 1 && stages.iter().all(|&stage| all_stages[stage] == *stages) {
            let last = stages.iter().map(|&stage| &models[stage]).max_by_key(|model| model.tokens).expect("a stage");
            let name = last.whole.clone().unwrap_or_else(|| last.label());
            models[own].is_early_stage = models[own].tokens < last.tokens;
            models[own].curve = Some(name);
        }
    }
}

/// Adds to each description its unusual settings, and those that differ within its family.
pub fn describe(models: &mut [Model]) {
    let mut marks = vec![String::new(); models.len()];
    for (model, marks) in models.iter().zip(&mut marks) {
        for (key, value) in &model.identity {
            let is_unusual = USUAL.iter().any(|(name, usual)| name == key && usual != value)
                || ["from_digest", "spelling"].contains(&key.as_str());
            let is_other_kin =
                |kin: &Model| kin.description == model.description && kin.apart_from_text() != model.apart_from_text();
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
