//! A request to train, checked against its corpus.

use std::ops::RangeInclusive;
use std::path::Path;

use serde_json::json;
use xxhash_rust::xxh3::xxh3_128;

use super::Request;
use super::forecast::Sizes;
use super::growth::Growth;
use super::learning::with_counts;
use super::stages::Stages;
use crate::algebra::Basis;
use crate::archive::{Header, History, Level, LevelNumber, Settings, Text};
use crate::corpus::{Corpus, WordId};
use crate::engine::Engine;
use crate::model::{Model, Rule, StopWords};
use crate::run::Identity;
use crate::{Error, Result};

/// All that a run computes with.
pub struct Job {
    pub(super) corpus: Corpus,
    /// The level of another run that the first trained level stands on.
    pub(super) from: Option<Level>,
    /// The finished run whose sums the levels start from.
    pub(super) growth: Option<Growth>,
    /// What the run's levels have in common while they learn. Its level is the one below the first that is trained.
    pub(super) header: Header,
    /// If the corpus is taken out, the header for the words that are left, and the job's row for each of them.
    pub(super) remainder: Option<(Header, Vec<WordId>)>,
    pub(super) stages: Stages,
    pub(super) sizes: Sizes,
    pub(super) levels: u32,
    engine: Option<Engine>,
    together: bool,
}

impl Job {
    /// Holds a request that has passed [`Request::check`] against its corpus, which has this `name`.
    pub(super) fn new(corpus: Corpus, name: String, request: &Request) -> Result<Self> {
        let text = Text { name, digest: corpus.digest().into(), tokens: corpus.len(), forgotten: request.forget };
        let (growth, mut header) = match &request.continued {
            Some(run) => Growth::new(run, request, &corpus, text).map(|(growth, header)| (Some(growth), header))?,
            None => (None, first_header(&corpus, request, text)?),
        };
        let settings = &mut header.settings;
        let engine = settings.model.ngrams().map(|_| Engine::new(request.engine, &header.basis)).transpose()?;
        if let Some(engine) = &engine {
            settings.engine = engine.name().into();
        }
        let counts_before = growth.as_ref().map_or(&[][..], |growth| &growth.counts_before);
        let stages = Stages::new(&corpus, counts_before.iter().sum(), request.online, &request.snapshots)?;
        settings.corpus_digest = corpus.digest().into();
        settings.stages = stages.describe(corpus.len());
        let remainder = request.forget.then(|| with_counts(&header, header.vocabulary.counts(), counts_before));
        let sizes = Sizes {
            words: header.vocabulary.len(),
            tokens: corpus.len(),
            is_staged: stages.ends.len() > 1,
            snapshots: stages.snapshots.iter().map(|&(_, end)| end).collect(),
            forgets: request.forget,
        };
        let from = request.from.clone();
        let levels = request.level_count();
        let together = request.learns_levels_together();
        Ok(Self { corpus, from, growth, header, remainder, stages, sizes, levels, engine, together })
    }

    /// The corpus.
    pub fn corpus(&self) -> &Corpus {
        &self.corpus
    }

    /// The settings that the run's levels share.
    pub fn settings(&self) -> &Settings {
        &self.header.settings
    }

    /// The number of words in the vocabulary.
    pub fn words(&self) -> usize {
        self.header.vocabulary.len()
    }

    /// The engine, if the model needs one.
    pub fn engine(&self) -> Option<&Engine> {
        self.engine.as_ref()
    }

    /// The levels that it trains, lowest first.
    pub fn levels(&self) -> impl Iterator<Item = LevelNumber> + use<> {
        let start = self.settings().level.0;
        (start + 1..=start + self.levels).map(LevelNumber)
    }

    /// The levels that it writes: those that it trains, and level 0 unless it stands on another run's level.
    pub(super) fn files(&self) -> Vec<LevelNumber> {
        let has_level_0 = self.settings().from_digest.is_none();
        has_level_0.then_some(LevelNumber(0)).into_iter().chain(self.levels()).collect()
    }

    /// The levels that it trains, in the groups that learn together.
    pub(super) fn groups(&self) -> Vec<RangeInclusive<LevelNumber>> {
        let levels: Vec<_> = self.levels().collect();
        levels.chunks(self.group_size()).map(|group| group[0]..=group[group.len() - 1]).collect()
    }

    pub(super) fn group_size(&self) -> usize {
        if self.together { self.levels as usize } else { 1 }
    }

    /// The level with this number of the run that is continued.
    pub(super) fn continued_level(&self, number: LevelNumber) -> Option<&Level> {
        self.growth.as_ref()?.levels.iter().find(|level| level.header.settings.level == number)
    }

    /// The files of other levels that it reads.
    pub(super) fn needed_files(&self) -> Vec<&Path> {
        self.growth.iter().flat_map(|growth| &growth.levels).chain(&self.from).map(Level::path).collect()
    }

    /// The header of the finished levels.
    pub(super) fn final_header(&self) -> &Header {
        self.remainder.as_ref().map_or(&self.header, |(header, _)| header)
    }

    /// What all the finished levels share.
    pub(super) fn identity(&self) -> Identity {
        Identity::of(&self.final_header().settings)
    }

    /// How much each word counts in its neighbours' memories.
    pub(super) fn weights(&self) -> Vec<f32> {
        self.header.history.weights.clone().unwrap_or_else(|| self.rule().weights(&self.header.vocabulary))
    }

    pub(super) fn rule(&self) -> Rule<'_> {
        Rule::of(self.settings()).expect("a job's model can be trained")
    }

    /// Whether `level` takes the mean context out of what its tokens add. Level 1 needs no such care, since the random
    /// vectors below it have next to no mean. A level that is continued keeps the rule that it was trained by.
    pub(super) fn centres_context(&self, level: LevelNumber) -> bool {
        match self.continued_level(level) {
            Some(old) => old.header.settings.model.context().is_some_and(|context| context.centred),
            None => self.settings().model.context().is_some() && level > LevelNumber(1),
        }
    }

    /// A digest of the settings, the corpus and the level below.
    pub(super) fn digest(&self, level: LevelNumber, below_digest: &str) -> String {
        let mut parts = vec![json!(Identity::of(self.settings())), json!(below_digest)];
        if self.centres_context(level) {
            parts.push(json!("centred"));
        }
        if self.together {
            parts.push(json!(self.levels));
        }
        format!("{:032x}", xxh3_128(json!(parts).to_string().as_bytes()))
    }
}

/// The header of a run that continues none.
fn first_header(corpus: &Corpus, request: &Request, text: Text) -> Result<Header> {
    let vocabulary = corpus.vocabulary().clone();
    let below = request.from.as_ref().map(|from| &from.header);
    let dim = request.dimension()?;
    let seed = request.seed.or(below.map(|below| below.settings.seed)).unwrap_or(0);
    let mut options = request.model.clone();
    if let Some(StopWords::Listed(entries)) = &options.stop_words {
        options.stop_words = Some(StopWords::spelled(entries.iter().map(String::as_str), corpus.rules()));
    }
    let mut settings = Settings::new(options.model(seed, dim, corpus.rules(), &vocabulary)?, dim, seed, corpus.rules());
    if let Some(from) = &request.from {
        if !vocabulary.words().iter().any(|word| from.header.vocabulary.id(word).is_some()) {
            return Err(Error::file(from.path(), "it has none of the corpus's words"));
        }
        settings.level = from.header.settings.level;
        settings.from_digest = Some(from.memory_digest().into());
    }
    let basis = match below {
        Some(below) if below.settings.model != Model::Imported => below.basis.clone(),
        _ => Basis::new(seed, dim),
    };
    Ok(Header { history: History::of_one(text, &vocabulary), settings, vocabulary, basis })
}
