//! Reads the formats with a word and its values on each line: word2vec text, GloVe, CSV and TSV.
//! They run to gigabytes, so a [`Table`] reads only their first lines, to find the columns.

use std::borrow::Cow;
use std::io::{BufRead, Read};
use std::path::Path;

use rayon::prelude::*;

use super::{Entries, Format, checked_dim, word2vec_header};
use crate::error::{At, Error, Result, Setting};
use crate::table::{Account, Column, Separator, Table, unguard};

/// The bytes that are read, and then parsed in parallel, at a time.
const BATCH: u64 = 1 << 22;

/// A line with its number. Its text is a copy only if it was not UTF-8.
type Line<'a> = (u64, Cow<'a, str>);

const COLUMNS: [Column; 3] =
    [Column::WORD, Column::number(&["first value"]).optional(), Column::number(&["last value"]).optional()];

/// Where the word and its values are, as places from 0 among `width` fields.
struct Layout {
    separator: Separator,
    width: usize,
    word: usize,
    values: Vec<usize>,
}

impl Layout {
    fn spaced(dim: usize) -> Self {
        Self { separator: Separator::Spaces, width: dim + 1, word: 0, values: (1..=dim).collect() }
    }

    /// The layout of a table that starts with `lines`, from which its titles and headings are taken off.
    fn of_table(path: &Path, lines: &mut &[Line], chosen: &[String]) -> Result<(Self, Option<Account>)> {
        let head: String = lines.iter().take(16).flat_map(|(_, text)| [text, "\n"]).collect();
        let parse = |chosen: &[String]| Table::parse(path, &head, &COLUMNS, chosen);
        // With no heading for it, the word comes first.
        let mut table =
            parse(chosen).or_else(|fault| if chosen.is_empty() { parse(&["1".into()]) } else { Err(fault) })?;
        let (preamble, data) = lines.split_at(table.rows[0].line as usize - 1);
        table.account.passed_over = preamble.iter().map(|(line, _)| *line).collect();
        *lines = data;
        let [word, first, last] = [0, 1, 2].map(|column| table.account.columns[column].number);
        let width =
            table.other_numbers.iter().copied().chain([word, first, last].into_iter().flatten()).max().unwrap_or(0);
        let numbers = first.map_or(table.other_numbers, |first| (first..=last.unwrap_or(width)).collect());
        // Dimensions are headed d1, d2 or x, y. Anything else among them, such as a count, is no dimension.
        let stem =
            |heading: &String| if heading.len() == 1 { String::new() } else { heading.replace(char::is_numeric, "") };
        if first.is_none() && table.other_headings.windows(2).any(|pair| stem(&pair[0]) != stem(&pair[1])) {
            let advice = format!("name the word, the first value and the last with {}", Setting("columns"));
            return Err(Error::file(
                path,
                format!("not all of {:.200} look like dimensions; {advice}", table.other_headings.join(", ")),
            ));
        }
        let values = numbers.into_iter().map(|number| number - 1).collect();
        Ok((Self { separator: table.separator, width, word: word.unwrap_or(1) - 1, values }, Some(table.account)))
    }

    /// The fields of `line`, without empty ones at its end.
    fn fields<'a>(&self, line: &'a str) -> Vec<Cow<'a, str>> {
        let mut fields: Vec<Cow<str>> = if self.separator == Separator::Spaces {
            line.split_ascii_whitespace().map(Cow::from).collect()
        } else if line.contains('"') && line.matches('"').count().is_multiple_of(2) {
            let record = self.separator.reader(line.as_bytes(), true).into_records().flatten().next();
            record.iter().flatten().map(|field| field.to_owned().into()).collect()
        } else {
            line.split([char::from(self.separator as u8)]).map(Cow::from).collect()
        };
        fields.truncate(fields.iter().rposition(|field| !field.trim_ascii().is_empty()).map_or(0, |last| last + 1));
        fields
    }

    fn number(&self, field: &str) -> Option<f32> {
        let comma = if matches!(self.separator, Separator::Semicolon | Separator::Tab) { "." } else { "," };
        field.parse().or_else(|_| field.trim_ascii().replace('−', "-").replace(',', comma).parse()).ok()
    }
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

/// Reads `source`, which came from `path`. `chosen` names the columns of CSV or TSV.
pub fn read(path: &Path, mut source: impl BufRead, format: Format, chosen: &[String]) -> Result<Entries> {
    let mut entries = Entries::default();
    let mut layout = Layout::spaced(0);
    let mut announced = None;
    let mut bytes = Vec::new();
    let mut seen = 0;
    loop {
        bytes.clear();
        source.by_ref().take(BATCH).read_to_end(&mut bytes).at(path)?;
        if source.read_until(b'\n', &mut bytes).at(path)? == 0 && bytes.is_empty() {
            break;
        }
        let mut lines = &lines(&bytes, &mut seen)[..];
        if let (0, [(line, first), rest @ ..]) = (entries.dim, lines) {
            if format == Format::Word2vec {
                let (count, dim) =
                    word2vec_header(first.as_bytes()).ok_or_else(|| Error::line(path, *line, super::NO_HEADER))?;
                announced = Some(count);
                layout = Layout::spaced(checked_dim(path, dim)?.get());
                lines = rest;
            } else if format == Format::Glove {
                layout = Layout::spaced(first.split_ascii_whitespace().skip(1).count());
            } else {
                (layout, entries.account) = Layout::of_table(path, &mut lines, chosen)?;
            }
            entries.dim = checked_dim(path, layout.values.len())?.get();
        }
        // A line of fewer bytes than values is faulty. Stopping there keeps a false dimension from claiming all memory.
        let lines =
            &lines[..lines.iter().position(|(_, text)| text.len() < entries.dim).map_or(lines.len(), |at| at + 1)];
        let start = entries.values.len();
        entries.values.resize(start + lines.len() * entries.dim, 0.0);
        let rows = entries.values[start..].par_chunks_mut(entries.dim.max(1));
        let words: Vec<_> = lines.par_iter().zip(rows).map(|((_, text), row)| parse(&layout, text, row)).collect();
        for ((line, text), word) in lines.iter().zip(words) {
            entries.push(
                word.map_err(|cause| Error::line(path, *line, cause))?,
                *line,
                matches!(text, Cow::Borrowed(_)),
            );
        }
    }
    let found = entries.words.len();
    let is_value = |word: &&String| word.contains(['.', ',']) && layout.number(word).is_some();
    match (announced, entries.words.last()) {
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

/// Puts the values of `line` in `out`, and returns its word.
fn parse(layout: &Layout, line: &str, out: &mut [f32]) -> Result<String, String> {
    let separator = layout.separator;
    let mut fields = layout.fields(line);
    // GloVe's own files hold words with spaces. One whose last part is a number cannot be told from a long row.
    let extra = fields.len().saturating_sub(layout.width);
    if separator == Separator::Spaces && extra > 0 && fields[1..=extra].iter().all(|part| layout.number(part).is_none())
    {
        let word = fields[..=extra].join(" ");
        fields.splice(..=extra, [word.into()]);
    }
    let word = fields.get(layout.word).map_or("", |word| word);
    if fields.len() > layout.width || layout.values.iter().any(|&place| place >= fields.len()) {
        let found = (fields.len() + out.len()).saturating_sub(layout.width);
        return Err(format!("\"{word:.60}\" has {found} values, not {}: the file is ragged or truncated", out.len()));
    }
    for (value, &place) in out.iter_mut().zip(&layout.values) {
        let field = &fields[place];
        *value =
            layout.number(field).ok_or_else(|| format!("{field:?}, in the vector of {word:?}, is not a number"))?;
    }
    let word = if line.contains('"') { word } else { word.trim_ascii() };
    Ok(if separator.is_csv() { unguard(word) } else { word }.into())
}
