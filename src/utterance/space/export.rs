//! The vectors of a space, written for other learning tools. Every format keeps every bit of every value.

use std::io::{self, Write};
use std::path::Path;

use rayon::prelude::*;
use serde::Deserialize;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::vectors::{SparseRow, Vectors};
use crate::algebra::Matrix;
use crate::archive::foreign::npy;
use crate::archive::space::Strings;
use crate::atomic::Destination;
use crate::table::{Cell, Dialect};
use crate::utterance::{Families, Space};
use crate::{Error, Result, Setting, atomic};

/// How many rows a thread turns into bytes at once.
const PIECE: usize = 64;

/// A layout of utterances × dimensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum VectorFormat {
    /// A dense NumPy matrix.
    Npy,
    /// A sparse SciPy matrix.
    Npz,
    /// A sparse Matrix Market file.
    Mtx,
    /// An id and its values on each line, divided by commas.
    Csv,
    /// The same, divided by tabs.
    Tsv,
}

impl VectorFormat {
    /// The format that the extension of `path` names.
    pub fn of(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        serde_json::from_value(extension.into()).map_err(|_| {
            Error::file(path, format!("end the name in .npy, .npz, .mtx, .csv or .tsv, or give {}", Setting("format")))
        })
    }
}

/// Writes what `encode` makes of each of the `rows`, in order, on all threads.
fn each_row(
    out: &mut dyn Write,
    rows: usize,
    encode: impl Fn(usize, &mut Vec<u8>) -> io::Result<()> + Sync,
) -> io::Result<()> {
    let mut pieces = vec![Vec::new(); 8 * rayon::current_num_threads()];
    for first in (0..rows).step_by(PIECE * pieces.len()) {
        pieces.par_iter_mut().enumerate().try_for_each(|(piece, bytes)| {
            bytes.clear();
            (first + piece * PIECE..rows).take(PIECE).try_for_each(|row| encode(row, bytes))
        })?;
        pieces.iter().try_for_each(|bytes| out.write_all(bytes))?;
    }
    Ok(())
}

/// How many values of each vector are not zero.
fn nonzeros(vectors: &Vectors) -> Vec<usize> {
    let count = |row| vectors.dense(row).iter().filter(|&&value| value != 0.0).count();
    (0..vectors.shape()[0]).into_par_iter().map(count).collect()
}

/// The arrays lie one after another, so each vector is built anew for each, rather than all being kept.
fn write_npz(out: &mut dyn Write, vectors: &Vectors) -> io::Result<()> {
    let shape = vectors.shape();
    let mut starts = vec![0];
    let mut total = 0;
    for count in nonzeros(vectors) {
        total += count;
        starts.push(total as i64);
    }
    let mut zip = ZipWriter::new_stream(out);
    let mut array = |name: &str, kind: &str, shape: &[usize], fill: &dyn Fn(&mut dyn Write) -> io::Result<()>| {
        zip.start_file(
            format!("{name}.npy"),
            SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored).large_file(true),
        )?;
        npy::start_array(&mut zip, kind, shape).and_then(|()| fill(&mut zip))
    };
    array("format", "|S3", &[], &|out| out.write_all(b"csr"))?;
    array("shape", "<i8", &[2], &|out| out.write_all(bytemuck::cast_slice(&shape.map(|size| size as i64))))?;
    array("indptr", "<i8", &[starts.len()], &|out| out.write_all(bytemuck::cast_slice(&starts)))?;
    let indices = |row: usize, bytes: &mut Vec<u8>| {
        let places: Vec<i32> = vectors.sparse(row).places.into_iter().map(i32::from).collect();
        bytes.write_all(bytemuck::cast_slice(&places))
    };
    array("indices", "<i4", &[total], &|out| each_row(out, shape[0], indices))?;
    let data = |row: usize, bytes: &mut Vec<u8>| bytes.write_all(bytemuck::cast_slice(&vectors.sparse(row).values));
    array("data", "<f4", &[total], &|out| each_row(out, shape[0], data))?;
    zip.finish()?;
    Ok(())
}

fn write_mtx(out: &mut dyn Write, vectors: &Vectors) -> io::Result<()> {
    let [rows, dim] = vectors.shape();
    let total: usize = nonzeros(vectors).iter().sum();
    writeln!(out, "%%MatrixMarket matrix coordinate real general\n{rows} {dim} {total}")?;
    let columns: Vec<String> = (1..=dim).map(|column| format!(" {column} ")).collect();
    each_row(out, rows, |row, bytes| {
        let SparseRow { places, values } = vectors.sparse(row);
        let row = (row + 1).to_string();
        let mut digits = zmij::Buffer::new();
        for (place, value) in places.into_iter().zip(values) {
            for part in [&row, &columns[usize::from(place)], digits.format_finite(value), "\n"] {
                bytes.extend_from_slice(part.as_bytes());
            }
        }
        Ok(())
    })
}

fn write_table(out: &mut dyn Write, vectors: &Vectors, ids: &Strings, dialect: Dialect) -> io::Result<()> {
    each_row(out, ids.len(), |row, bytes| {
        let values = vectors.dense(row).into_iter().map(Cell::Single);
        dialect.write_row(bytes, [Cell::Text(ids.get(row))].into_iter().chain(values))
    })
}

impl Space {
    /// The vectors that the features of `families` give to all utterances, scaled to length one if `normalize`.
    pub fn vectors(&self, families: Families, normalize: bool) -> Result<Matrix> {
        let lists = self.store.lists()?;
        let vectors = Vectors::new(&self.codebook, &lists, self.present(families)?, normalize);
        Ok(Matrix::from_fn(self.rows(), self.codebook.dim(), |row, out| out.copy_from_slice(&vectors.dense(row))))
    }

    /// Writes those vectors, without holding them all in memory.
    pub fn write_vectors(
        &self,
        destination: impl Into<Destination>,
        format: VectorFormat,
        families: Families,
        normalize: bool,
    ) -> Result<()> {
        let lists = self.store.lists()?;
        let ids = self.store.ids()?;
        let vectors = Vectors::new(&self.codebook, &lists, self.present(families)?, normalize);
        atomic::write(destination, |out| match format {
            VectorFormat::Npy => {
                npy::start_array(out, "<f4", &vectors.shape())?;
                each_row(out, ids.len(), |row, bytes| bytes.write_all(bytemuck::cast_slice(&vectors.dense(row))))
            }
            VectorFormat::Npz => write_npz(out, &vectors),
            VectorFormat::Mtx => write_mtx(out, &vectors),
            VectorFormat::Csv => write_table(out, &vectors, &ids, Dialect::Csv),
            VectorFormat::Tsv => write_table(out, &vectors, &ids, Dialect::Tsv),
        })
    }

    /// Writes a table of what each row of the vectors is, with a column for each kind of fact. It is CSV, unless the
    /// name ends in `.tsv`.
    pub fn write_rows(&self, destination: impl Into<Destination>) -> Result<()> {
        let destination: Destination = destination.into();
        let is_tsv = matches!(VectorFormat::of(destination.path()), Ok(VectorFormat::Tsv));
        let dialect = if is_tsv { Dialect::Tsv } else { Dialect::Csv };
        let ids = self.store.ids()?;
        let texts = self.store.texts()?;
        let origins = self.store.origins()?;
        let lists = self.store.lists()?;
        let fact_keys = self.codebook.fact_keys();
        let mut headings: Vec<String> = ["row", "id", "document", "file", "text"].map(String::from).into();
        for &(key, _) in &fact_keys {
            headings.push(if headings.iter().any(|own| own == key) { format!("fact:{key}") } else { key.into() });
        }
        atomic::write(destination, |out| {
            dialect.write_row(out, headings.iter().map(|heading| Cell::Carried(heading)))?;
            each_row(out, ids.len(), |row, bytes| {
                let document = origins.document_of[row] as usize;
                let file = origins.files.get(origins.file_of[document] as usize);
                let names = [ids.get(row), origins.documents.get(document), file, texts.get(row)];
                let facts: Vec<String> =
                    fact_keys.iter().map(|(_, ids)| self.codebook.fact_values(lists.row(row), ids).join("|")).collect();
                let mut cells = vec![Cell::Count(row as u64)];
                cells.extend(names.map(Cell::Text));
                cells.extend(facts.iter().map(|value| Cell::Carried(value)));
                dialect.write_row(bytes, cells)
            })
        })
    }
}
