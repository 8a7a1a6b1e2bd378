//! A space, in a file or in memory, and the utterances that can be put to it.

pub mod codebook;
pub mod export;
pub mod overview;
pub mod vectors;

use std::path::Path;

use self::codebook::Codebook;
use super::features::extractor::Extractor;
use super::features::pattern::Pattern;
use super::features::token::fold;
use super::features::word_lists::WordLists;
use super::indexing::collection::Collection;
use super::indexing::input;
use super::{Families, Family, RuleFile, Sentence, Settings};
use crate::algebra::sparse::IndexSpace;
use crate::archive::space::{Contents, SpaceFile, Store};
use crate::text::ReadOptions;
use crate::{Error, Result, Setting, atomic};

const MAIN_VERB_NEGATION: &str = "negation:main-verb";

/// A stored or a new utterance.
#[derive(Clone, Debug, Default)]
pub struct Utterance {
    /// Its row, if it is stored.
    pub row: Option<usize>,
    /// Its name.
    pub id: String,
    /// Its text.
    pub text: String,
    /// The names of its features, sorted. A word that counts several times is there as often.
    pub features: Vec<String>,
    /// The families of the space that it cannot have, since it came with no parse.
    pub off: Families,
}

impl Utterance {
    /// The same utterance with the features of `families` only.
    pub(super) fn limited_to(&self, families: Families) -> Self {
        let mut limited = self.clone();
        limited.features.retain(|name| Family::of(name).is_some_and(|family| families.has(family)));
        limited
    }
}

/// A vector for each utterance, as the product of which features it holds and the features' vectors.
pub struct Space {
    pub(super) settings: Settings,
    pub(super) codebook: Codebook,
    pub(super) store: Store,
}

impl Space {
    /// Opens a space and reads its codebook. The rest is read, and checked, when it is needed.
    pub fn open(path: &Path) -> Result<Self> {
        let damaged = |fault| Error::file(path, format!("the file is damaged: {fault}"));
        let (file, settings): (_, Settings) = SpaceFile::open(path)?;
        IndexSpace::new(settings.seed, settings.dim, settings.nonzeros).map_err(damaged)?;
        let features = file.features(settings.dim, settings.nonzeros)?;
        let store = Store::open(file, features.names.len())?;
        let codebook = Codebook::stored(&settings, store.rows(), features).map_err(damaged)?;
        Ok(Self { settings, codebook, store })
    }

    pub(super) fn in_memory(settings: Settings, codebook: Codebook, contents: Contents) -> Self {
        Self { settings, codebook, store: Store::Memory(Box::new(contents)) }
    }

    /// A space replaces only another space, and only when asked: it may keep the one copy of a user's lists.
    pub(super) fn check_output(path: &Path, overwrite: bool) -> Result<()> {
        let is_space = path.is_file() && SpaceFile::open::<serde::de::IgnoredAny>(path).is_ok();
        let refusal = match is_space {
            true => format!("the space exists; choose another name, or use {}", Setting("overwrite")),
            false => "this exists and is not a sound utterance space; remove it, or choose another name".into(),
        };
        atomic::check_output(path, [], || is_space && overwrite, &refusal).map(drop)
    }

    /// Writes the space to a file.
    pub fn save(&self, path: &Path, overwrite: bool) -> Result<()> {
        Self::check_output(path, overwrite)?;
        let destination = if path.exists() { path.into() } else { atomic::Destination::new_file(path) };
        self.store.write(destination, &self.settings, &self.codebook.features)
    }

    /// How the space was made.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The number of utterances.
    pub fn rows(&self) -> usize {
        self.store.rows()
    }

    /// A fault in a request to this space.
    pub(super) fn fault(&self, cause: impl std::fmt::Display) -> Error {
        match self.store.path() {
            Some(path) => Error::file(path, cause),
            None => Error::invalid(cause),
        }
    }

    /// Those of `families` that the space has. It must have some.
    pub fn present(&self, families: Families) -> Result<Families> {
        let own = self.settings.weights.families();
        if families.among(own).is_empty() {
            return Err(self.fault(format!("the space has no {families}; its families are {own}")));
        }
        Ok(families.among(own))
    }

    /// The utterance in `row`.
    pub fn stored(&self, row: usize) -> Result<Utterance> {
        if row >= self.rows() {
            return Err(self.fault(format!("there is no row {row}; the last is {}", self.rows() - 1)));
        }
        Ok(Utterance {
            row: Some(row),
            id: self.store.id(row)?,
            text: self.store.text(row)?,
            features: self.store.list(row)?.into_iter().map(|id| self.codebook.name(id).into()).collect(),
            off: Families::NONE,
        })
    }

    /// The one utterance called `id`.
    pub fn named(&self, id: &str) -> Result<Utterance> {
        let ids = self.store.ids()?;
        let rows: Vec<usize> = (0..ids.len()).filter(|&row| ids.get(row) == id).take(2).collect();
        match rows[..] {
            [row] => self.stored(row),
            [first, second] => Err(self.fault(format!(
                "rows {first} and {second} are both called {id:?}; choose one with {}",
                Setting("row")
            ))),
            _ => Err(self.fault(format!("no utterance is called {id:?}; the first is called {:?}", ids.get(0)))),
        }
    }

    /// A new utterance of plain text, taken as one sentence.
    pub fn typed(&self, text: &str) -> Result<Utterance> {
        if !text.contains(char::is_alphanumeric) {
            return Err(Error::invalid(format!("{text:?} holds no word")));
        }
        Ok(self.utterances(&[Sentence { id: "new", ..Sentence::plain(text) }])?.remove(0))
    }

    /// New utterances, made of `sentences` by the rules and in the unit of this space.
    pub fn utterances(&self, sentences: &[Sentence]) -> Result<Vec<Utterance>> {
        self.new_utterances(|extractor, collection| input::add_values(sentences, extractor, collection))
    }

    /// The same for the sentences of a file.
    pub fn read(&self, path: &Path, reading: &ReadOptions) -> Result<Vec<Utterance>> {
        let found =
            self.new_utterances(|extractor, collection| input::read(&[path.into()], reading, extractor, collection))?;
        if found.is_empty() {
            return Err(Error::file(path, "the file holds no sentence"));
        }
        Ok(found)
    }

    /// The vector of an utterance with the `features`, which need not be in the space.
    pub fn vector(&self, features: &[String]) -> Vec<f32> {
        self.codebook.vector(features)
    }

    /// The number of the feature called `name`, which must be in the space.
    pub(super) fn feature_id(&self, name: &str) -> Result<u32> {
        if let Some(id) = self.codebook.id(name).or_else(|| self.codebook.id(&fold(name))) {
            return Ok(id);
        }
        let nearest = self.codebook.features.names.iter().min_by_key(|other| strsim::levenshtein(name, other));
        let nearest = nearest.unwrap_or_default();
        Err(self.fault(format!("no utterance holds the feature {name:?}; the nearest name is {nearest:?}")))
    }

    fn extractor(&self) -> Result<Extractor> {
        let [list_file, pattern_file] = RuleFile::stored_in(&self.settings);
        let lists = WordLists::parse(&list_file).map_err(|fault| self.fault(fault))?;
        // A line with a fault is a built-in one whose class the lists lack. Indexing passed over it too.
        let patterns = Pattern::parse_each(&pattern_file, &lists).flatten().collect();
        Ok(Extractor::new(&self.settings, lists, patterns, self.store.classes()?.as_deref()))
    }

    fn new_utterances(&self, fill: impl FnOnce(&Extractor, &mut Collection) -> Result<()>) -> Result<Vec<Utterance>> {
        let extractor = self.extractor()?;
        let mut collection = Collection::new(&self.settings);
        fill(&extractor, &mut collection)?;

        let mut needing_parse = Families::NONE;
        if collection.parsed == 0 {
            needing_parse = extractor.needing_parse();
            // A word list finds any negation, and the parses of a treebank that of the main verb.
            if self.codebook.id(MAIN_VERB_NEGATION).is_some() {
                needing_parse = needing_parse.with(Family::Negation);
            }
        }
        let mut utterances = Vec::new();
        for row in 0..collection.ids.len() {
            let mut features = collection.names(row);
            // No other vector is there for these two kinds to meet, unless the space has the feature.
            features.retain(|name| {
                !matches!(Family::of(name), Some(Family::Dense | Family::Negation)) || self.codebook.id(name).is_some()
            });
            let held = features.iter().filter_map(|name| Family::of(name)).collect();
            utterances.push(Utterance {
                row: None,
                id: collection.ids.get(row).into(),
                text: collection.texts.get(row).into(),
                features,
                off: needing_parse.without(held),
            });
        }
        Ok(utterances)
    }
}
