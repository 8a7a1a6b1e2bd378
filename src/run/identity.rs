//! The settings that all levels of a run share, which its manifest `run.json` holds.

use std::fs;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Layout;
use crate::Setting;
use crate::archive::Settings;
use crate::error::{At, Error, Result};

/// The attributes in which the levels of one run may differ.
const OF_ONE_LEVEL: [&str; 4] = ["level", "below_digest", "context_centred", "program_version"];

/// The attributes in which a snapshot may differ from its run.
const OF_ONE_SNAPSHOT: [&str; 2] = ["stages", "stop_words"];

/// What makes a run the run that it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Identity(Map<String, Value>);

impl Identity {
    /// That of the run which a level with these `settings` belongs to.
    pub fn of(settings: &Settings) -> Self {
        let Ok(Value::Object(mut fields)) = serde_json::to_value(settings) else {
            unreachable!("settings have fields")
        };
        fields.retain(|name, _| !OF_ONE_LEVEL.contains(&name.as_str()));
        fields.sort_keys();
        Self(fields)
    }

    /// That of the run in a folder, if it has a manifest.
    pub fn read(layout: &Layout) -> Result<Option<Self>> {
        let path = layout.manifest();
        if !path.exists() {
            return Ok(None);
        }
        let damaged = |cause| Error::file(&path, format!("it is damaged ({cause}); remove it and run again"));
        serde_json::from_slice(&fs::read(&path).at(&path)?).map(Some).map_err(damaged)
    }

    /// Whether both runs read the same corpus.
    pub fn has_corpus_of(&self, other: &Self) -> bool {
        self.0.get("corpus_digest") == other.0.get("corpus_digest")
    }

    /// Whether this may be a snapshot that `run` has taken.
    pub fn is_snapshot_of(&self, run: &Self) -> bool {
        let mut names = self.0.keys().chain(run.0.keys());
        names.all(|name| OF_ONE_SNAPSHOT.contains(&name.as_str()) || self.0.get(name) == run.0.get(name))
    }

    /// How this, "there", differs from `asked`, "here", if it does.
    pub fn differences(&self, asked: &Self) -> Option<String> {
        let names = asked.0.keys().chain(self.0.keys().filter(|name| !asked.0.contains_key(*name)));
        let show = |value: Option<&Value>| value.map_or("not set".into(), Value::to_string);
        let describe = |name: &String| match name.as_str() {
            "corpus_digest" => "the corpus is different".into(),
            "from_digest" => format!("{} is different", Setting("from")),
            "continued_digest" => format!("{} is different", Setting("continue")),
            "stages" => format!("{} or {} is different", Setting("online"), Setting("snapshots")),
            "stop_words" => "the stop words are different".into(),
            _ => {
                let there = show(self.0.get(name));
                let here = show(asked.0.get(name));
                format!("{} is {there} there and {here} here", name.replace('_', "-"))
            }
        };
        let all: Vec<String> = names.filter(|name| self.0.get(*name) != asked.0.get(*name)).map(describe).collect();
        (!all.is_empty()).then(|| all.join("; "))
    }
}
