//! The file of an utterance space.
//!
//! The utterances' vectors are the product of two factors, and the file holds those: the [`Lists`] of which
//! features each utterance has, and the [`Features`] with their weights and vectors.

mod lists;
mod strings;

use std::ops::Range;
use std::path::{Path, PathBuf};

use bytemuck::Pod;
use hdf5::H5Type;
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use lists::{BLOCK_ROWS, ListReader, Lists};
pub use strings::Strings;

use super::h5;
use crate::algebra::{Dim, Matrix};
use crate::error::{At, Result};

const KIND: &str = "space";

/// Every feature of a space, in the order of their names.
#[derive(Debug)]
pub struct Features {
    /// The names, such as `word:fish`.
    pub names: Strings,
    /// How many utterances hold each feature.
    pub counts: Vec<u32>,
    /// What each feature's vector is multiplied by when it is added.
    pub weights: Vec<f32>,
    /// Features × non-zeros: where each index vector's values are.
    pub places: Vec<u16>,
    /// Features × non-zeros: those values. They are 0 for a dense feature.
    pub signs: Vec<i8>,
    /// The vectors of the dense features, in order.
    pub dense: Option<Matrix>,
}

/// Where the utterances came from.
#[derive(Debug, Default)]
pub struct Origins {
    /// The document of each utterance.
    pub document_of: Vec<u32>,
    /// The name of each document.
    pub documents: Strings,
    /// The input file of each document.
    pub file_of: Vec<u32>,
    /// The name of each input file.
    pub files: Strings,
}

/// Word classes that were clustered from a level.
#[derive(Clone, Debug, Default)]
pub struct WordClasses {
    /// The words, sorted.
    pub words: Strings,
    /// The class of each word.
    pub class_of: Vec<u32>,
    /// The name of each class.
    pub names: Strings,
}

/// All that a space holds but its settings.
#[derive(Debug)]
pub struct Contents {
    /// The features.
    pub features: Features,
    /// The features of each utterance.
    pub lists: Lists,
    /// The name of each utterance.
    pub ids: Strings,
    /// The text of each utterance.
    pub texts: Strings,
    /// Their documents and files.
    pub origins: Origins,
    /// The classes that triples are made of, if they are not made of tags.
    pub classes: Option<WordClasses>,
}

/// Makes a group. One that HDF5 made by itself would record the time, and equal spaces would not be equal files.
fn group(file: &hdf5::File, name: &str) -> hdf5::Result<()> {
    file.create_group_builder().obj_track_times(false).create(name).map(drop)
}

/// Fills `values` from a table of this `shape`, on all threads.
fn read_table<T: H5Type + Pod + Send + Sync>(
    file: &hdf5::File,
    name: &str,
    shape: [usize; 2],
    values: &mut [T],
) -> hdf5::Result<()> {
    let reader = h5::RowReader::new(h5::array(file, name, &shape)?, shape[1])?;
    let rows = h5::chunk_rows(shape[1] * size_of::<T>());
    values.par_chunks_mut(rows * shape[1]).enumerate().try_for_each(|(chunk, out)| reader.read(chunk * rows, out))
}

/// Writes a space. Each field of `settings` becomes a root attribute.
pub fn write_space(path: &Path, settings: &impl Serialize, contents: &Contents) -> Result<()> {
    let Contents { features, lists, ids, texts, origins, classes } = contents;
    h5::create(path, KIND, settings, |file| {
        let numbers = |name: &str, values: &[u32]| h5::write_array(file, name, &[values.len()], values);
        let shape = [features.names.len(), features.places.len() / features.names.len()];
        ["features", "lists", "utterances", "documents"].iter().try_for_each(|name| group(file, name))?;
        features.names.write(file, "features/names")?;
        numbers("features/counts", &features.counts)?;
        h5::write_array(file, "features/weights", &shape[..1], &features.weights)?;
        h5::write_array(file, "features/places", &shape, &features.places)?;
        h5::write_array(file, "features/signs", &shape, &features.signs)?;
        if let Some(dense) = &features.dense {
            h5::write_array(file, "features/dense", &[dense.len(), dense.width()], dense.values())?;
        }
        lists.write(file)?;
        ids.write(file, "utterances/ids")?;
        texts.write(file, "utterances/texts")?;
        numbers("utterances/document", &origins.document_of)?;
        origins.documents.write(file, "documents/names")?;
        numbers("documents/file", &origins.file_of)?;
        origins.files.write(file, "files")?;
        classes.iter().try_for_each(|classes| {
            group(file, "classes")?;
            classes.words.write(file, "classes/words")?;
            numbers("classes/class", &classes.class_of)?;
            classes.names.write(file, "classes/names")
        })
    })
}

/// An open space. Its parts are read, and their checksums checked, on request.
pub struct SpaceFile {
    path: PathBuf,
    file: hdf5::File,
}

impl SpaceFile {
    /// Opens a space and reads its settings.
    pub fn open<T: DeserializeOwned>(path: &Path) -> Result<(Self, T)> {
        let (file, settings) = h5::open(path, KIND)?;
        Ok((Self { path: path.into(), file }, settings))
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The features, whose vectors have `nonzeros` values in `dim` dimensions.
    pub fn features(&self, dim: Dim, nonzeros: usize) -> Result<Features> {
        let file = &self.file;
        let read = || -> hdf5::Result<Features> {
            let names = Strings::read(file, "features/names", None)?;
            let shape = [names.len(), nonzeros];
            // The shape is checked before any memory is set aside for it.
            h5::array(file, "features/places", &shape)?;
            let (mut places, mut signs) = (vec![0u16; shape[0] * nonzeros], vec![0; shape[0] * nonzeros]);
            read_table(file, "features/places", shape, &mut places)?;
            read_table(file, "features/signs", shape, &mut signs)?;
            if usize::from(places.iter().fold(0, |highest, &place| place.max(highest))) >= dim.get() {
                return Err("/features/places reaches beyond the dimension".into());
            }
            let mut dense = None;
            if file.link_exists("features/dense") {
                match file.dataset("features/dense")?.shape()[..] {
                    [rows, width] if rows <= names.len() && (1..=dim.get()).contains(&width) => {
                        let values = dense.insert(Matrix::zeros(rows, width)).values_mut();
                        read_table(file, "features/dense", [rows, width], values)?
                    }
                    _ => return Err("/features/dense has the wrong shape".into()),
                };
            }
            Ok(Features {
                counts: h5::array(file, "features/counts", &shape[..1])?.read_raw()?,
                weights: h5::array(file, "features/weights", &shape[..1])?.read_raw()?,
                signs,
                names,
                places,
                dense,
            })
        };
        read().at(&self.path)
    }

    /// The feature lists, given the number of features.
    pub fn lists(&self, features: usize) -> Result<ListReader> {
        ListReader::open(&self.path, &self.file, features)
    }

    /// The names of the utterances `rows`.
    pub fn ids(&self, rows: Range<usize>) -> Result<Strings> {
        Strings::read(&self.file, "utterances/ids", Some(rows)).at(&self.path)
    }

    /// The texts of the utterances `rows`.
    pub fn texts(&self, rows: Range<usize>) -> Result<Strings> {
        Strings::read(&self.file, "utterances/texts", Some(rows)).at(&self.path)
    }

    /// The documents and files of all `rows` utterances.
    pub fn origins(&self, rows: usize) -> Result<Origins> {
        let read = || -> hdf5::Result<Origins> {
            let documents = Strings::read(&self.file, "documents/names", None)?;
            let files = Strings::read(&self.file, "files", None)?;
            let document_of = self.links("utterances/document", rows, &documents)?;
            Ok(Origins {
                document_of,
                file_of: self.links("documents/file", documents.len(), &files)?,
                documents,
                files,
            })
        };
        read().at(&self.path)
    }

    /// The clustered word classes, if the space has them.
    pub fn classes(&self) -> Result<Option<WordClasses>> {
        let read = || -> hdf5::Result<WordClasses> {
            let words = Strings::read(&self.file, "classes/words", None)?;
            let names = Strings::read(&self.file, "classes/names", None)?;
            Ok(WordClasses { class_of: self.links("classes/class", words.len(), &names)?, words, names })
        };
        self.file.link_exists("classes").then(read).transpose().at(&self.path)
    }

    /// An array of `len` places in `targets`.
    fn links(&self, name: &str, len: usize, targets: &Strings) -> hdf5::Result<Vec<u32>> {
        let links: Vec<u32> = h5::array(&self.file, name, &[len])?.read_raw()?;
        let sound = links.iter().all(|&link| (link as usize) < targets.len());
        Ok(sound.then_some(links).ok_or(format!("/{name} holds a number that is too high"))?)
    }
}
