//! The vectors of a space, written for other learning tools. Every format keeps every bit of every value.

use std::io::{self, Write};
use std::path::Path;

use rayon::prelude::*;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::vectors::{SparseRow, Vectors};
use crate::archive::foreign::npy;
use crate::archive::foreign::spreadsheet::{Cell, write_row};
use crate::utterance::{Families, Space};
use crate::{Result, atomic};

/// How many rows a thread turns into bytes at once.
const PIECE: usize = 64;

/// A layout of utterances × dimensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// A dense NumPy matrix
    Npy,
    /// A sparse SciPy matrix, for scipy.sparse.load_npz
    Npz,
    /// A sparse Matrix Market file, for R, Julia or MATLAB
    Mtx,
    /// An id and its values on each line
    Csv,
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
    let (shape, mut starts) = (vectors.shape(), vec![0]);
    nonzeros(vectors).into_iter().for_each(|count| starts.push(starts[starts.len() - 1] + count as i64));
    let (mut zip, total) = (ZipWriter::new_stream(out), starts[shape[0]] as usize);
    let mut array = |name: &str, kind: &str, shape: &[usize], fill: &dyn Fn(&mut dyn Write) -> io::Result<()>| {
        zip.start_file(format!("{name}.npy"), SimpleFileOptions::default().large_file(true))?;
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
    let ([rows, dim], total) = (vectors.shape(), nonzeros(vectors).iter().sum::<usize>());
    writeln!(out, "%%MatrixMarket matrix coordinate real general\n{rows} {dim} {total}")?;
    let columns: Vec<String> = (1..=dim).map(|column| format!(" {column} ")).collect();
    each_row(out, rows, |row, bytes| {
        let (SparseRow { places, values }, row) = (vectors.sparse(row), (row + 1).to_string());
        let mut digits = zmij::Buffer::new();
        for (place, value) in places.into_iter().zip(values) {
            let line = [&row, &columns[usize::from(place)], digits.format_finite(value), "\n"];
            line.iter().for_each(|part| bytes.extend_from_slice(part.as_bytes()));
        }
        Ok(())
    })
}

/// Writes the vectors of the features of `families`, scaled to length one if `unit`.
pub fn write_vectors(space: &Space, path: &Path, format: Format, families: Families, unit: bool) -> Result<()> {
    let (lists, ids) = (space.lists.all()?, space.ids()?);
    let vectors = Vectors::new(&space.codebook, &lists, families, unit);
    atomic::write(path, |out| match format {
        Format::Npy => {
            npy::start_array(out, "<f4", &vectors.shape())?;
            each_row(out, ids.len(), |row, bytes| bytes.write_all(bytemuck::cast_slice(&vectors.dense(row))))
        }
        Format::Npz => write_npz(out, &vectors),
        Format::Mtx => write_mtx(out, &vectors),
        Format::Csv => each_row(out, ids.len(), |row, bytes| {
            let values = vectors.dense(row).into_iter().map(Cell::Single);
            write_row(bytes, [Cell::Text(ids.get(row))].into_iter().chain(values))
        }),
    })
}

/// Writes a CSV table that says what each row of the vectors is.
pub fn write_rows(space: &Space, path: &Path) -> Result<()> {
    let (ids, texts, origins) = (space.ids()?, space.texts(0..space.rows())?, space.origins()?);
    atomic::write(path, |out| {
        write_row(out, ["row", "id", "document", "file", "text"].map(Cell::Text))?;
        each_row(out, ids.len(), |row, bytes| {
            let document = origins.document_of[row] as usize;
            let file = origins.files.get(origins.file_of[document] as usize);
            let names = [ids.get(row), origins.documents.get(document), file, texts.get(row)];
            write_row(bytes, [Cell::Count(row as u64)].into_iter().chain(names.map(Cell::Text)))
        })
    })
}
