//! A level's vectors, written for other tools. Every format keeps every bit of every value.

use std::io::{self, Write};

use rayon::prelude::*;

use super::{Format, binary, npy};
use crate::archive::Level;
use crate::atomic::Destination;
use crate::corpus::WordId;
use crate::table::{Cell, Dialect};
use crate::{Error, Result, Setting, atomic, interrupt};

/// About how many values a thread turns into text at once.
const PIECE: usize = 1 << 15;

/// Which vectors to export.
#[derive(Clone, Debug)]
pub struct ExportOptions {
    /// `memory`, `environment`, `order` or `context`.
    pub table: String,
    /// Leave out rarer words. The default, 1, leaves out listed words that never occurred, whose vectors are noise.
    pub min_count: u64,
    /// Scale each vector to length one.
    pub unit: bool,
    /// Leave out the words that the format cannot hold, rather than refusing them.
    pub skip_unfit: bool,
}

impl Default for ExportOptions {
    fn default() -> Self {
        Self { table: "memory".into(), min_count: 1, unit: false, skip_unfit: false }
    }
}

impl Format {
    /// Whether a reader would get `word` back as it is.
    fn holds(self, word: &str) -> bool {
        // Python's `splitlines` breaks at all of these.
        let ends_line = |c| matches!(c, '\n'..='\r' | '\x1c'..='\x1e' | '\u{85}' | '\u{2028}' | '\u{2029}');
        match self {
            Self::Word2vecBinary if word.len() > binary::LONGEST_WORD => false,
            Self::Word2vec | Self::Word2vecBinary | Self::Glove => !word.contains(|c| matches!(c, ' ' | '\t'..='\r')),
            Self::Tsv if word.contains('\t') => false,
            Self::Csv | Self::Tsv => !word.contains(['\n', '\r']),
            Self::Npy => !word.contains(ends_line),
        }
    }

    fn write_row(self, out: &mut Vec<u8>, word: &str, values: &[f32]) -> io::Result<()> {
        match self {
            Self::Csv | Self::Tsv => {
                let dialect = if self == Self::Csv { Dialect::Csv } else { Dialect::Tsv };
                let values = values.iter().map(|&value| Cell::Single(value));
                return dialect.write_row(out, [Cell::Text(word)].into_iter().chain(values));
            }
            Self::Npy => out.extend(values.iter().flat_map(|value| value.to_le_bytes())),
            Self::Word2vecBinary => {
                write!(out, "{word} ")?;
                out.extend(values.iter().flat_map(|value| value.to_le_bytes()));
                out.push(b'\n');
            }
            Self::Word2vec | Self::Glove => {
                let mut digits = zmij::Buffer::new();
                out.extend_from_slice(word.as_bytes());
                for &value in values {
                    out.push(b' ');
                    out.extend_from_slice(digits.format_finite(value).as_bytes());
                }
                out.push(b'\n');
            }
        }
        Ok(())
    }
}

fn rows_to_export(level: &Level, format: Format, options: &ExportOptions) -> Result<Vec<WordId>> {
    level.check_min_count(options.min_count)?;
    let vocabulary = &level.header.vocabulary;
    let frequent = |&id: &WordId| !level.header.settings.counted || vocabulary.count(id) >= options.min_count;
    let (ids, unfit): (Vec<_>, Vec<_>) =
        vocabulary.ids().filter(frequent).partition(|&id| format.holds(vocabulary.word(id)));
    if !unfit.is_empty() && !options.skip_unfit {
        let mut named: Vec<_> =
            unfit.iter().take(5).map(|&id| format!("{:?}", format!("{:.60}", vocabulary.word(id)))).collect();
        if unfit.len() > named.len() {
            named.push(format!("and {} more", unfit.len() - named.len()));
        }
        let cause = format!("{format} would cut {} at a space, a line break or its limit of length", named.join(", "));
        let advice = format!("use another format, or {} to leave them out", Setting("skip_unfit"));
        return Err(Error::file(level.path(), format!("{cause}; {advice}")));
    }
    if ids.is_empty() {
        return Err(Error::file(level.path(), format!("no word is left to export; lower {}", Setting("min_count"))));
    }
    Ok(ids)
}

/// Writes vectors of `level` to a file, in the order of its rows, and returns how many.
/// For `.npy`, the words go to [`word_list_path`](super::word_list_path).
pub fn export(
    level: &Level,
    destination: impl Into<Destination>,
    format: Format,
    options: &ExportOptions,
) -> Result<usize> {
    let destination: Destination = destination.into();
    let word_list = destination.sibling(npy::word_list_path(destination.path()));
    let vocabulary = &level.header.vocabulary;
    let dim = level.header.settings.dim.get();
    let ids = rows_to_export(level, format, options)?;
    let mut table = level.table(&options.table)?;
    if options.unit {
        table.normalize_rows();
    }
    let piece = (PIECE / dim).max(1);
    atomic::write(destination, |out| {
        match format {
            Format::Word2vec | Format::Word2vecBinary => writeln!(out, "{} {dim}", ids.len())?,
            Format::Npy => npy::start_array(out, "<f4", &[ids.len(), dim])?,
            Format::Glove | Format::Csv | Format::Tsv => {}
        }
        let mut pieces = vec![Vec::new(); 8 * rayon::current_num_threads()];
        for batch in ids.chunks(piece * pieces.len()) {
            interrupt::check();
            pieces.iter_mut().for_each(Vec::clear);
            pieces.par_iter_mut().zip(batch.par_chunks(piece)).try_for_each(|(bytes, ids)| {
                ids.iter().try_for_each(|&id| format.write_row(bytes, vocabulary.word(id), table.row(id.index())))
            })?;
            pieces.iter().try_for_each(|bytes| out.write_all(bytes))?;
        }
        // The list takes its name only once the matrix, the likelier of the two to fail, is written.
        out.flush()?;
        if format == Format::Npy {
            let words = |out: &mut dyn Write| ids.iter().try_for_each(|&id| writeln!(out, "{}", vocabulary.word(id)));
            atomic::write(word_list, words).map_err(io::Error::other)?;
        }
        Ok(())
    })?;
    Ok(ids.len())
}
