//! Where results go: tables for people and JSON for programs on standard output, or the file that `-o` names.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use comfy_table::{Table, presets};
use serde::Serialize;

use crate::atomic;
use crate::error::{At, Error, Result};

/// Writes to buffered standard output through `fill`.
pub fn stream(fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    fill(&mut out).and_then(|()| out.flush()).at("standard output")
}

/// Prints `text` and a line break.
pub fn line(text: impl Display) -> Result<()> {
    stream(|out| writeln!(out, "{text}"))
}

/// Prints `value` as one JSON document.
pub fn json(value: &impl Serialize) -> Result<()> {
    stream(|out| {
        serde_json::to_writer_pretty(&mut *out, value)?;
        writeln!(out)
    })
}

/// Prints `rows` in aligned columns. A heading is the first row.
pub fn table(rows: impl IntoIterator<Item = Vec<String>>) -> Result<()> {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).add_rows(rows);
    table.column_iter_mut().for_each(|column| {
        column.set_padding((0, 2));
    });
    line(table.trim_fmt())
}

/// Refuses an `output` that is one of the `inputs`, and a file that holds anything unless `overwrite` allows it.
pub fn check_output<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a Path>, overwrite: bool) -> Result<()> {
    let refusal = "the file exists; write to another, or use --overwrite";
    atomic::check_output(output, inputs, || overwrite || !output.is_file(), refusal)
}

/// As [`check_output`], for HDF5, which cannot be written to a device or a pipe.
pub fn check_level_output<'a>(
    output: &Path,
    inputs: impl IntoIterator<Item = &'a Path>,
    overwrite: bool,
) -> Result<()> {
    check_output(output, inputs, overwrite)?;
    match output.exists() && !output.is_file() {
        true => Err(Error::file(output, "HDF5 needs a file, not a device or a pipe")),
        false => Ok(()),
    }
}
