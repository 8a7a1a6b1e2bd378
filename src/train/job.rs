//! A request to train, checked against its corpus.

use std::path::PathBuf;

use crate::algebra::{Basis, Dim};
use crate::archive::{Header, Level, LevelNumber, Settings};
use crate::corpus::Corpus;
use crate::engine::{Choice, Engine};
use crate::model::{self, Kind, Model, Rule};
use crate::{Error, Result};

/// The most levels in one run.
const MAX_LEVELS: u32 = 1000;

/// What to train. `None` stands for the default.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The model and its settings.
    pub model: model::Options,
    /// How many levels: 4 for HHM from level 0, and otherwise 1.
    pub levels: Option<u32>,
    /// The dimension: that of `from`, or else the model's usual one.
    pub dim: Option<usize>,
    /// The seed: that of `from`, or else 0.
    pub seed: Option<u64>,
    /// A level file to stack on, in place of level 0.
    pub from: Option<PathBuf>,
    /// The engine for order information.
    pub engine: Choice,
}

/// All that a run computes with.
pub struct Job {
    pub(super) corpus: Corpus,
    pub(super) engine: Option<Engine>,
    pub(super) from: Option<Level>,
    /// What the run's levels have in common. Its level is the one that the run starts from.
    pub(super) header: Header,
    pub(super) levels: u32,
}

impl Job {
    /// Checks `request`.
    pub fn new(corpus: Corpus, request: &Request) -> Result<Self> {
        let from = request.from.as_ref().map(Level::open).transpose()?;
        let (below, kind) = (from.as_ref().map(|from| &from.header), request.model.kind);
        let levels = request.levels.unwrap_or(if kind == Kind::Hhm && from.is_none() { 4 } else { 1 });
        if !(1..=MAX_LEVELS).contains(&levels) {
            return Err(Error::invalid(format!("--levels must be from 1 to {MAX_LEVELS}, not {levels}")));
        }
        if kind != Kind::Hhm && levels > 1 {
            return Err(Error::invalid(format!("--model {kind} has one level; stack more on it with --from")));
        }
        if kind == Kind::Ri && from.is_some() {
            return Err(Error::invalid("--model ri starts from its own index vectors, so it takes no --from"));
        }
        let inherited = below.map(|below| below.settings.dim.get());
        let dim = Dim::new(request.dim.or(inherited).unwrap_or(request.model.default_dim()))?;
        let seed = request.seed.or(below.map(|below| below.settings.seed)).unwrap_or(0);
        let model = request.model.model(seed, dim, corpus.vocabulary())?;
        let basis = match below {
            Some(below) if below.settings.model != Model::Imported => below.basis.clone(),
            _ => Basis::new(seed, dim),
        };
        let mut settings = Settings::new(model, dim, seed, corpus.rules());
        settings.corpus_digest = corpus.digest().into();
        if let Some(from) = &from {
            let below = &from.header;
            if below.settings.dim != dim {
                let cause = format!("its dimension is {}, but --dim is {}", below.settings.dim.get(), dim.get());
                return Err(Error::file(from.path(), cause));
            }
            if !corpus.vocabulary().words().iter().any(|word| below.vocabulary.id(word).is_some()) {
                return Err(Error::file(from.path(), "it has none of the corpus's words"));
            }
            settings.level = below.settings.level;
            settings.from_digest = Some(from.memory_digest().into());
        }
        let engine = settings.model.ngrams().map(|_| Engine::new(request.engine, &basis)).transpose()?;
        if let Some(engine) = &engine {
            settings.engine = engine.name().into();
        }
        let header = Header { settings, vocabulary: corpus.vocabulary().clone(), basis };
        Ok(Self { corpus, engine, from, header, levels })
    }

    pub(super) fn rule(&self) -> Rule<'_> {
        Rule::of(self.settings()).expect("a job's model can be trained")
    }

    /// The corpus.
    pub fn corpus(&self) -> &Corpus {
        &self.corpus
    }

    /// The settings that the run's levels share.
    pub fn settings(&self) -> &Settings {
        &self.header.settings
    }

    /// The engine, if the model needs one.
    pub fn engine(&self) -> Option<&Engine> {
        self.engine.as_ref()
    }

    /// The levels that it trains, lowest first.
    pub fn levels(&self) -> impl Iterator<Item = LevelNumber> + use<> {
        let start = self.header.settings.level.0;
        (start + 1..=start + self.levels).map(LevelNumber)
    }

    /// The levels that it writes: those that it trains, and level 0 unless it stacks on a file.
    pub fn files(&self) -> impl Iterator<Item = LevelNumber> + use<> {
        self.from.is_none().then_some(LevelNumber(0)).into_iter().chain(self.levels())
    }
}
