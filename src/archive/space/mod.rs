//! The file of an utterance space.
//!
//! The utterances' vectors are the product of two factors, and the file holds those: the [`Lists`] of which
//! features each utterance has, and the [`Features`] with their weights and vectors.
//!
//! Nothing that is read is trusted: a size is checked before memory is set aside for it, and a number that points into
//! another array is checked against that array.

mod lists;
mod store;
mod strings;

use std::ops::Range;
use std::path::{Path, PathBuf};

use bytemuck::Pod;
use hdf5::H5Type;
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use lists::{BLOCK_ROWS, Lists};
pub use store::Store;
pub use strings::Strings;

use super::h5;
use crate::algebra::{Dim, Matrix, vector};
use crate::atomic::Destination;
use crate::error::{At, Result};

const KIND: &str = "space";
const IDS: &str = "utterances/ids";
const TEXTS: &str = "utterances/texts";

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
#[derive(Clone, Debug, Default)]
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

/// All that a space holds but its settings and its features.
#[derive(Debug)]
pub struct Contents {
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

/// Fills `values` from a `table` whose rows have `width` values, on all threads.
fn read_table<T: H5Type + Pod + Send + Sync>(table: hdf5::Dataset, width: usize, values: &mut [T]) -> hdf5::Result<()> {
    let reader = h5::RowReader::new(table, width)?;
    let rows = h5::chunk_rows(width * size_of::<T>());
    values.par_chunks_mut(rows * width).enumerate().try_for_each(|(chunk, out)| reader.read(chunk * rows, out))
}

fn write(destination: Destination, settings: &impl Serialize, features: &Features, contents: &Contents) -> Result<()> {
    let Contents { lists, ids, texts, origins, classes } = contents;
    h5::create(destination, KIND, settings, |file| {
        let numbers = |name: &str, values: &[u32]| h5::write_array(file, name, &[values.len()], values);
        let shape = [features.names.len(), features.places.len() / features.names.len()];
        for name in ["features", "lists", "utterances", "documents"] {
            h5::group(file, name)?;
        }
        features.names.write(file, "features/names")?;
        numbers("features/counts", &features.counts)?;
        h5::write_array(file, "features/weights", &shape[..1], &features.weights)?;
        h5::write_array(file, "features/places", &shape, &features.places)?;
        h5::write_array(file, "features/signs", &shape, &features.signs)?;
        if let Some(dense) = &features.dense {
            h5::write_array(file, "features/dense", &[dense.len(), dense.width()], dense.values())?;
        }
        lists.write(file)?;
        ids.write(file, IDS)?;
        texts.write(file, TEXTS)?;
        numbers("utterances/document", &origins.document_of)?;
        origins.documents.write(file, "documents/names")?;
        numbers("documents/file", &origins.file_of)?;
        origins.files.write(file, "files")?;
        if let Some(classes) = classes {
            h5::group(file, "classes")?;
            classes.words.write(file, "classes/words")?;
            numbers("classes/class", &classes.class_of)?;
            classes.names.write(file, "classes/names")?;
        }
        Ok(())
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

    /// The features, whose vectors have `nonzeros` values, at least one, in `dim` dimensions.
    pub fn features(&self, dim: Dim, nonzeros: usize) -> Result<Features> {
        let file = &self.file;
        let read = || -> hdf5::Result<Features> {
            let names = Strings::read_all(file, "features/names")?;
            if names.is_empty() || !names.iter().is_sorted_by(|a, b| a < b) {
                return Err("/features/names is empty or out of order".into());
            }
            let places: Vec<u16> = self.index_table("features/places", [names.len(), nonzeros])?;
            if usize::from(places.iter().fold(0, |highest, &place| place.max(highest))) >= dim.get() {
                return Err("/features/places reaches beyond the dimension".into());
            }
            let weights: Vec<f32> = h5::array(file, "features/weights", &[names.len()])?.read_raw()?;
            if !vector::is_finite(&weights) {
                return Err("/features/weights holds a value that is not finite".into());
            }
            Ok(Features {
                counts: h5::array(file, "features/counts", &[names.len()])?.read_raw()?,
                weights,
                places,
                signs: self.index_table("features/signs", [names.len(), nonzeros])?,
                dense: file.link_exists("features/dense").then(|| self.dense_table(dim)).transpose()?,
                names,
            })
        };
        read().at(&self.path)
    }

    fn index_table<T: H5Type + Pod + Send + Sync>(&self, name: &str, shape: [usize; 2]) -> hdf5::Result<Vec<T>> {
        let table = h5::array(&self.file, name, &shape)?;
        let mut values = bytemuck::zeroed_vec(shape[0] * shape[1]);
        read_table(table, shape[1], &mut values)?;
        Ok(values)
    }

    fn dense_table(&self, dim: Dim) -> hdf5::Result<Matrix> {
        let table = h5::dataset(&self.file, "features/dense")?;
        let mut dense = match table.get_shape()?[..] {
            [rows, width] if (1..=dim.get()).contains(&width) => Matrix::zeros(rows, width),
            _ => return Err("/features/dense has the wrong shape".into()),
        };
        read_table(table, dense.width(), dense.values_mut())?;
        match dense.first_not_finite() {
            Some(_) => Err("/features/dense holds a value that is not finite".into()),
            None => Ok(dense),
        }
    }

    fn strings(&self, name: &str, rows: Range<usize>) -> Result<Strings> {
        Strings::read(&self.file, name, rows).at(&self.path)
    }

    /// The documents and files of all `rows` utterances.
    fn origins(&self, rows: usize) -> Result<Origins> {
        let read = || -> hdf5::Result<Origins> {
            let documents = Strings::read_all(&self.file, "documents/names")?;
            let files = Strings::read_all(&self.file, "files")?;
            let document_of = self.links("utterances/document", rows, &documents)?;
            let file_of = self.links("documents/file", documents.len(), &files)?;
            Ok(Origins { document_of, documents, file_of, files })
        };
        read().at(&self.path)
    }

    /// The clustered word classes, if the space has them.
    fn classes(&self) -> Result<Option<WordClasses>> {
        let read = || -> hdf5::Result<WordClasses> {
            let words = Strings::read_all(&self.file, "classes/words")?;
            let names = Strings::read_all(&self.file, "classes/names")?;
            Ok(WordClasses { class_of: self.links("classes/class", words.len(), &names)?, words, names })
        };
        self.file.link_exists("classes").then(read).transpose().at(&self.path)
    }

    /// An array of `len` places in `targets`.
    fn links(&self, name: &str, len: usize, targets: &Strings) -> hdf5::Result<Vec<u32>> {
        let links: Vec<u32> = h5::array(&self.file, name, &[len])?.read_raw()?;
        if links.iter().any(|&link| link as usize >= targets.len()) {
            return Err(format!("/{name} holds a number that is too high").into());
        }
        Ok(links)
    }
}
