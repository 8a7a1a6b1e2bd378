//! Reads the formats with a word and its values on each line: word2vec text, GloVe, CSV and TSV.
//! They run to gigabytes, so a [`Table`] reads only their first lines, to find the columns.

use std::borrow::Cow;
use std::io::{BufRead, Read};
use std::path::Path;

use rayon::prelude::*;

use super::{Entries, Format, NO_HEADER, checked_dim, word2vec_header};
use crate::error::{At, Error, Result, Setting};
use crate::table::{self, Account, Column, Table};

/// The bytes that are read, and then parsed in parallel, at a time.
const BATCH: u64 = 1 << 22;

const COLUMNS: [Column; 3] =
    [Column::WORD, Column::number(&["first value"]).optional(), Column::number(&["last value"]).optional()];

/// A line with its number. Its text is a copy only if it was not UTF-8.
type Line<'a> = (u64, Cow<'a, str>);

/// What the first lines of a file say about the rest. Columns are places from 0.
#[derive(Default)]
struct LineFormat {
    separator: u8,
    width: usize,
    word: usize,
    values: Vec<usize>,
    /// The last line above the vectors.
    preamble: u64,
    /// The number of words, if the file states it.
    announced: Option<usize>,
    account: Option<Account>,
}

/// Reads `source`, which came from `path`. `chosen` names the columns of CSV or TSV.
pub fn read(path: &Path, mut source: impl BufRead, format: Format, chosen: &[String]) -> Result<Entries> {
    let mut bytes = Vec::new();
    next_batch(&mut source, &mut bytes).at(path)?;
    let layout = LineFormat::of(path, &lines(&bytes, &mut 0), format, chosen)?;
    let dim = checked_dim(path, layout.values.len())?.get();
    let mut entries = Entries { dim, account: layout.account.clone(), ..Entries::default() };
    let mut seen = 0;
    while !bytes.is_empty() {
        let mut lines = lines(&bytes, &mut seen);
        lines.retain(|(line, _)| *line > layout.preamble);
        let vectors: Vec<_> = lines.par_iter().map(|(_, text)| layout.parse(text)).collect();
        for ((line, text), vector) in lines.iter().zip(vectors) {
            let (word, values) = vector.map_err(|cause| Error::line(path, *line, cause))?;
            entries.push(word, *line, matches!(text, Cow::Borrowed(_)));
            entries.values.extend(values);
        }
        next_batch(&mut source, &mut bytes).at(path)?;
    }

    let found = entries.words.len();
    let is_value = |word: &&String| word.contains(['.', ',']) && layout.number(word).is_some();
    match (layout.announced, entries.words.last()) {
        (None, _) if 2 * entries.words.iter().filter(is_value).count() > found => {
            Err(Error::file(path, "its lines start with decimal numbers, so the column of words is missing"))
        }
        (Some(count), Some(last)) if found < count => {
            Err(Error::line(path, seen, format!("the file is truncated after {last:?}, word {found} of {count}")))
        }
        (Some(count), _) if found > count => {
            let cause = format!("the first line announces {count} words, but {:?} is one more", entries.words[count]);
            Err(Error::line(path, entries.places[count], cause))
        }
        _ => Ok(entries),
    }
}

/// Puts the next whole lines in `bytes`, or none at the end.
fn next_batch(source: &mut impl BufRead, bytes: &mut Vec<u8>) -> std::io::Result<usize> {
    bytes.clear();
    source.take(BATCH).read_to_end(bytes)?;
    source.read_until(b'\n', bytes)
}

/// The lines of `bytes` that hold more than separators. `seen` counts all lines.
fn lines<'a>(mut bytes: &'a [u8], seen: &mut u64) -> Vec<Line<'a>> {
    let mut lines = Vec::new();
    while !bytes.is_empty() {
        let (line, rest) = bytes.split_at(memchr::memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len()));
        bytes = rest.strip_prefix(b"\r\n").or(rest.get(1..)).unwrap_or(rest);
        *seen += 1;
        if !line.iter().all(|byte| b" \t,;".contains(byte)) {
            lines.push((*seen, str::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Cow::from)));
        }
    }
    lines
}

impl LineFormat {
    fn of(path: &Path, lines: &[Line], format: Format, chosen: &[String]) -> Result<Self> {
        let (line, first) = lines.first().ok_or_else(|| Error::file(path, "the file holds no vectors"))?;
        let spaced = |dim| Self { separator: b' ', width: dim + 1, values: (1..=dim).collect(), ..Self::default() };
        match format {
            Format::Glove => Ok(spaced(first.split_ascii_whitespace().skip(1).count())),
            Format::Word2vec => {
                let (count, dim) = word2vec_header(first.as_bytes()).ok_or(Error::line(path, *line, NO_HEADER))?;
                Ok(Self { preamble: *line, announced: Some(count), ..spaced(checked_dim(path, dim)?.get()) })
            }
            _ => Self::of_table(path, lines, chosen),
        }
    }

    fn of_table(path: &Path, lines: &[Line], chosen: &[String]) -> Result<Self> {
        let head: String = lines.iter().take(16).flat_map(|(_, text)| [text, "\n"]).collect();
        let mut table = Table::parse(path, &head, &COLUMNS, chosen);
        if table.is_err() && chosen.is_empty() {
            // With no heading for it, the word comes first.
            table = Table::parse(path, &head, &COLUMNS, &["1".into()]);
        }
        let Table { rows, other_headings, mut account, other_places, separator } = table?;
        account.passed_over = lines[..rows[0].line as usize - 1].iter().map(|(line, _)| *line).collect();
        let [word, first, last] = [0, 1, 2].map(|column| account.columns[column].number.map(|number| number - 1));
        // Dimensions are headed d1, d2 or x, y. Anything else among them, such as a count, is no dimension.
        let stem = |name: &str| if name.len() == 1 { String::new() } else { name.replace(char::is_numeric, "") };
        if first.is_none() && other_headings.windows(2).any(|pair| stem(&pair[0]) != stem(&pair[1])) {
            let cause = format!("not all of {:.200} look like dimensions", other_headings.join(", "));
            let advice = format!("name the word, the first value and the last with {}", Setting("columns"));
            return Err(Error::file(path, format!("{cause}; {advice}")));
        }
        let end = [word, first, last, other_places.last().copied()].into_iter().flatten().max().unwrap_or(0);
        let values = first.map_or(other_places, |first| (first..=last.unwrap_or(end)).collect());
        let preamble = account.passed_over.last().copied().unwrap_or(0);
        let word = word.unwrap_or(0);
        Ok(Self { separator, width: end + 1, word, values, preamble, announced: None, account: Some(account) })
    }

    /// The word and the values of `line`.
    fn parse(&self, line: &str) -> Result<(String, Vec<f32>), String> {
        let fields = self.fields(line);
        let word = fields.get(self.word).map_or("", |word| word);
        let dim = self.values.len();
        if fields.len() > self.width || self.values[dim - 1] >= fields.len() {
            let found = (fields.len() + dim).saturating_sub(self.width);
            return Err(format!("\"{word:.60}\" has {found} values, not {dim}: the file is ragged or truncated"));
        }
        let mut values = Vec::with_capacity(dim);
        for field in self.values.iter().map(|&place| &fields[place]) {
            let fault = || format!("{field:?}, in the vector of {word:?}, is not a number");
            values.push(self.number(field).ok_or_else(fault)?);
        }
        let word = if line.contains('"') { word } else { word.trim_ascii() };
        Ok((if table::is_csv(self.separator) { table::unguard(word) } else { word }.into(), values))
    }

    /// The fields of `line`, without empty ones at its end.
    fn fields<'a>(&self, line: &'a str) -> Vec<Cow<'a, str>> {
        let mut fields: Vec<Cow<str>> = if self.separator == b' ' {
            line.split_ascii_whitespace().map(Cow::from).collect()
        } else if line.contains('"') && line.matches('"').count().is_multiple_of(2) {
            let record = table::reader(line, self.separator, true).into_records().flatten().next();
            record.iter().flatten().map(|field| field.to_owned().into()).collect()
        } else {
            line.split([char::from(self.separator)]).map(Cow::from).collect()
        };
        while fields.pop_if(|field| field.trim_ascii().is_empty()).is_some() {}
        // GloVe's own files hold words with spaces. One whose last part is a number cannot be told from a long row.
        let extra = fields.len().saturating_sub(self.width);
        if self.separator == b' ' && extra > 0 && fields[1..=extra].iter().all(|part| self.number(part).is_none()) {
            let word = fields[..=extra].join(" ");
            fields.splice(..=extra, [word.into()]);
        }
        fields
    }

    fn number(&self, field: &str) -> Option<f32> {
        let comma = if b";\t".contains(&self.separator) { "." } else { "," };
        field.parse().or_else(|_| field.trim_ascii().replace('−', "-").replace(',', comma).parse()).ok()
    }
}
