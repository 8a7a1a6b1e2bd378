//! The utterances of a space, whether they are in memory or read from its file on request.

use std::borrow::Cow;
use std::path::Path;

use serde::Serialize;

use super::lists::{BLOCK_ROWS, ListReader, Lists};
use super::{Contents, Features, Origins, SpaceFile, Strings, WordClasses};
use crate::Result;
use crate::atomic::Destination;

/// Where the utterances are. A `row` must be one of theirs.
pub enum Store {
    /// In memory.
    Memory(Box<Contents>),
    /// In a file.
    File(SpaceFile, ListReader),
}

impl Store {
    /// The utterances of a `file` that has this many `features`.
    pub fn open(file: SpaceFile, features: usize) -> Result<Self> {
        let lists = ListReader::open(&file.path, &file.file, features)?;
        Ok(Self::File(file, lists))
    }

    /// Writes a space of these utterances. Each field of `settings` becomes a root attribute.
    pub fn write(&self, destination: Destination, settings: &impl Serialize, features: &Features) -> Result<()> {
        if let Self::Memory(contents) = self {
            return super::write(destination, settings, features, contents);
        }
        let contents = Contents {
            lists: self.lists()?.into_owned(),
            ids: self.ids()?.into_owned(),
            texts: self.texts()?.into_owned(),
            origins: self.origins()?.into_owned(),
            classes: self.classes()?.map(Cow::into_owned),
        };
        super::write(destination, settings, features, &contents)
    }

    /// The file, if there is one.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Memory(_) => None,
            Self::File(file, _) => Some(&file.path),
        }
    }

    /// The number of utterances, which is never 0.
    pub fn rows(&self) -> usize {
        match self {
            Self::Memory(contents) => contents.ids.len(),
            Self::File(_, reader) => reader.rows(),
        }
    }

    /// Puts the feature lists of one block of utterances in place of what `lists` held.
    pub fn read_block(&self, block: usize, lists: &mut Lists) -> Result<()> {
        match self {
            Self::Memory(contents) => *lists = contents.lists.block(block),
            Self::File(_, reader) => reader.read(block..block + 1, lists)?,
        }
        Ok(())
    }

    /// The features of all utterances.
    pub fn lists(&self) -> Result<Cow<'_, Lists>> {
        match self {
            Self::Memory(contents) => Ok(Cow::Borrowed(&contents.lists)),
            Self::File(_, reader) => reader.all().map(Cow::Owned),
        }
    }

    /// The features of one utterance.
    pub fn list(&self, row: usize) -> Result<Vec<u32>> {
        let mut lists = Lists::default();
        self.read_block(row / BLOCK_ROWS, &mut lists)?;
        Ok(lists.row(row % BLOCK_ROWS).into())
    }

    /// The names of all utterances.
    pub fn ids(&self) -> Result<Cow<'_, Strings>> {
        match self {
            Self::Memory(contents) => Ok(Cow::Borrowed(&contents.ids)),
            Self::File(file, _) => file.strings(super::IDS, 0..self.rows()).map(Cow::Owned),
        }
    }

    /// The name of one utterance.
    pub fn id(&self, row: usize) -> Result<String> {
        match self {
            Self::Memory(contents) => Ok(contents.ids.get(row).into()),
            Self::File(file, _) => Ok(file.strings(super::IDS, row..row + 1)?.get(0).into()),
        }
    }

    /// The texts of all utterances.
    pub fn texts(&self) -> Result<Cow<'_, Strings>> {
        match self {
            Self::Memory(contents) => Ok(Cow::Borrowed(&contents.texts)),
            Self::File(file, _) => file.strings(super::TEXTS, 0..self.rows()).map(Cow::Owned),
        }
    }

    /// The text of one utterance.
    pub fn text(&self, row: usize) -> Result<String> {
        match self {
            Self::Memory(contents) => Ok(contents.texts.get(row).into()),
            Self::File(file, _) => Ok(file.strings(super::TEXTS, row..row + 1)?.get(0).into()),
        }
    }

    /// The documents and files of the utterances.
    pub fn origins(&self) -> Result<Cow<'_, Origins>> {
        match self {
            Self::Memory(contents) => Ok(Cow::Borrowed(&contents.origins)),
            Self::File(file, _) => file.origins(self.rows()).map(Cow::Owned),
        }
    }

    /// The clustered word classes, if the space has them.
    pub fn classes(&self) -> Result<Option<Cow<'_, WordClasses>>> {
        match self {
            Self::Memory(contents) => Ok(contents.classes.as_ref().map(Cow::Borrowed)),
            Self::File(file, _) => Ok(file.classes()?.map(Cow::Owned)),
        }
    }
}
