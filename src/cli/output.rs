//! Results on standard output: tables for people, JSON for programs.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use comfy_table::{Table, presets};
use serde::Serialize;

use crate::Result;
use crate::error::At;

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
