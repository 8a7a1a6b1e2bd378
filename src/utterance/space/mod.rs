//! An open space, and the utterances that can be put to it.

pub(super) mod codebook;
pub mod export;
pub(super) mod vectors;

use std::ops::Range;
use std::path::Path;

use super::indexing::collection::Collection;
use super::indexing::input;
use super::{Codebook, Extractor, Families, Family, Settings};
use crate::archive::space::{ListReader, Origins, SpaceFile, Strings};
use crate::text::ReadOptions;
use crate::{Error, Result};

/// A stored or a new utterance.
#[derive(Clone, Debug)]
pub struct Utterance {
    /// Its row, if it is stored.
    pub row: Option<usize>,
    /// Its name.
    pub id: String,
    /// Its text.
    pub text: String,
    /// The names of its features, sorted.
    pub features: Vec<String>,
    /// The families of the space that it cannot have, since it came with no parse.
    pub off: Families,
}

impl Utterance {
    /// The same utterance with the features of `families` only.
    pub fn attending(mut self, families: Families) -> Self {
        self.features.retain(|name| Family::split(name).is_some_and(|(family, _)| families.has(family)));
        self.off = self.off.among(families);
        self
    }
}

/// A space on disk.
pub struct Space {
    /// How it was made.
    pub settings: Settings,
    /// Its features.
    pub codebook: Codebook,
    /// The features of each utterance.
    pub lists: ListReader,
    file: SpaceFile,
}

impl Space {
    /// Opens a space and reads its codebook.
    pub fn open(path: &Path) -> Result<Self> {
        let (file, settings): (_, Settings) = SpaceFile::open(path)?;
        let features = file.features(settings.dim, settings.nonzeros)?;
        let lists = file.lists(features.names.len())?;
        Ok(Self { codebook: Codebook::stored(&settings, lists.rows(), features)?, settings, lists, file })
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// The number of utterances.
    pub fn rows(&self) -> usize {
        self.lists.rows()
    }

    /// The name of every utterance.
    pub fn ids(&self) -> Result<Strings> {
        self.file.ids(0..self.rows())
    }

    /// The texts of the utterances `rows`.
    pub fn texts(&self, rows: Range<usize>) -> Result<Strings> {
        self.file.texts(rows)
    }

    /// The documents and files of the utterances.
    pub fn origins(&self) -> Result<Origins> {
        self.file.origins(self.rows())
    }

    /// Checks every part of the file against its checksums.
    pub fn verify(&self) -> Result<()> {
        self.lists.all()?;
        self.ids()?;
        self.texts(0..self.rows())?;
        self.origins()?;
        self.extractor().map(drop)
    }

    /// Those of `families` that the space has. It must have some.
    pub fn present(&self, families: Families) -> Result<Families> {
        let own = self.settings.weights.families();
        Some(families.among(own))
            .filter(|families| !families.is_empty())
            .ok_or_else(|| Error::file(self.path(), format!("the space has no {families}; its families are {own}")))
    }

    /// The utterance in `row`.
    pub fn stored(&self, row: usize) -> Result<Utterance> {
        if row >= self.rows() {
            return Err(Error::file(self.path(), format!("there is no row {row}; the last is {}", self.rows() - 1)));
        }
        Ok(Utterance {
            row: Some(row),
            id: self.file.ids(row..row + 1)?.get(0).into(),
            text: self.texts(row..row + 1)?.get(0).into(),
            features: self.lists.row(row)?.into_iter().map(|id| self.codebook.name(id).into()).collect(),
            off: Families::default(),
        })
    }

    /// The one utterance called `id`.
    pub fn named(&self, id: &str) -> Result<Utterance> {
        let ids = self.ids()?;
        let rows: Vec<usize> = (0..ids.len()).filter(|&row| ids.get(row) == id).take(2).collect();
        let cause = match rows[..] {
            [row] => return self.stored(row),
            [first, second] => format!("rows {first} and {second} are both called {id:?}; choose one with --row"),
            _ => format!("no utterance is called {id:?}; the first is called {:?}", ids.get(0)),
        };
        Err(Error::file(self.path(), cause))
    }

    /// A new utterance of plain text, taken as one sentence.
    pub fn typed(&self, text: &str) -> Result<Utterance> {
        let extractor = self.extractor()?;
        let found = self.new_utterances(&input::typed(text, &extractor), &extractor).pop();
        let found = found.ok_or_else(|| Error::invalid(format!("{text:?} holds no word")))?;
        Ok(Utterance { id: "new".into(), ..found })
    }

    /// The new utterances of a file: its sentences, or in a space of documents its documents.
    pub fn read(&self, path: &Path, reading: &ReadOptions) -> Result<Vec<Utterance>> {
        let (extractor, unit) = (self.extractor()?, self.settings.unit);
        let collection = input::read(&[path.into()], reading, &extractor, unit)?;
        Some(self.new_utterances(&collection, &extractor))
            .filter(|found| !found.is_empty())
            .ok_or_else(|| Error::file(path, "the file holds no sentence"))
    }

    /// The numbers of the features called `names`, which some utterance must hold.
    pub fn feature_ids(&self, names: &[String]) -> Result<Vec<u32>> {
        let features = &self.codebook.features;
        let id = |name: &String| {
            let id = self.codebook.id(name).or_else(|| self.codebook.id(&super::features::token::fold(name)));
            id.ok_or_else(|| {
                let nearest = features.names.iter().min_by_key(|other| strsim::levenshtein(name, other));
                let advice =
                    format!("the nearest name is {:?}, and `utterances features` lists all", nearest.unwrap_or(""));
                Error::file(self.path(), format!("no utterance holds the feature {name:?}; {advice}"))
            })
        };
        names.iter().map(id).collect()
    }

    fn extractor(&self) -> Result<Extractor> {
        Extractor::new(&self.settings, self.file.classes()?.as_ref(), [self.path(); 2])
    }

    fn new_utterances(&self, collection: &Collection, extractor: &Extractor) -> Vec<Utterance> {
        let off = if collection.parsed == 0 { extractor.needing_parse() } else { Families::default() };
        let utterance = |row| {
            let mut features = collection.names(row);
            features.retain(|name| !name.starts_with(Family::Dense.prefix()) || self.codebook.id(name).is_some());
            let has = |family: &Family| features.iter().any(|name| name.starts_with(family.prefix()));
            let off = off.without(off.iter().filter(has).collect());
            Utterance {
                row: None,
                id: collection.ids.get(row).into(),
                text: collection.texts.get(row).into(),
                features,
                off,
            }
        };
        (0..collection.ids.len()).map(utterance).collect()
    }
}
