//! Reads the formats with a word and its values on each line: word2vec text, GloVe and CSV.

use std::borrow::Cow;
use std::io::{BufRead, Read};
use std::path::Path;

use rayon::prelude::*;

use super::spreadsheet::unguard;
use super::{Entries, Format, checked_dim, word2vec_header};
use crate::error::{At, Error, Result};
use crate::text::table::is_missing;

/// The bytes that are read, and then parsed in parallel, at a time.
const BATCH: u64 = 1 << 22;

/// How many lines may stand above the data of a CSV file.
const PREAMBLE: usize = 12;

/// What divides the fields of a line.
#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    Spaces,
    Cells(u8),
}

impl Syntax {
    /// The syntax under which the first lines of a file end in the most numbers, if any gives two.
    pub fn of(head: &[u8], choices: &[Self]) -> Option<Self> {
        let lines: Vec<_> = numbered(head, &mut 0).into_iter().take(PREAMBLE + 1).map(|(_, line)| line).collect();
        let lines: Vec<_> = lines.into_iter().map(String::from_utf8_lossy).collect();
        let score = |syntax: Self| lines.iter().map(|line| syntax.numbers_at_end(line)).max().unwrap_or(0);
        choices.iter().rev().copied().max_by_key(|&syntax| score(syntax)).filter(|&syntax| score(syntax) >= 2)
    }

    /// Every syntax. Of two that fit equally, the earlier wins.
    pub const ALL: [Self; 4] = [Self::Cells(b','), Self::Cells(b';'), Self::Cells(b'\t'), Self::Spaces];

    /// The fields of `line`, without empty ones at its end.
    fn fields(self, line: &str) -> Vec<Cow<'_, str>> {
        let mut fields: Vec<Cow<str>> = match self {
            Self::Spaces => return line.split_ascii_whitespace().map(Cow::from).collect(),
            // A quotation mark on its own is a word.
            Self::Cells(by) if line.contains('"') && line.matches('"').count().is_multiple_of(2) => {
                let mut reader =
                    csv::ReaderBuilder::new().delimiter(by).has_headers(false).from_reader(line.as_bytes());
                reader
                    .records()
                    .flatten()
                    .take(1)
                    .flat_map(|record| Vec::from_iter(record.iter().map(|cell| cell.to_owned().into())))
                    .collect()
            }
            Self::Cells(by) => line.split([char::from(by)]).map(Cow::from).collect(),
        };
        fields.truncate(fields.iter().rposition(|field| !field.trim_ascii().is_empty()).map_or(0, |last| last + 1));
        fields
    }

    fn number(self, field: &str) -> Option<f32> {
        let decimal_comma = matches!(self, Self::Cells(b';' | b'\t'));
        let field = field.trim_ascii();
        field
            .parse()
            .ok()
            .or_else(|| field.replace('−', "-").replace(',', if decimal_comma { "." } else { "," }).parse().ok())
    }

    /// How many numbers end `line`. Its first field is the word, whatever it looks like.
    pub fn numbers_at_end(self, line: &str) -> usize {
        self.fields(line).iter().skip(1).rev().take_while(|field| self.number(field).is_some()).count()
    }

    /// Whether a line above the data is a title, or the headings that R, pandas or a person gives to columns.
    fn is_heading(self, line: &str) -> bool {
        let fields = self.fields(line);
        let Some((label, rest)) = fields.split_first() else { return true };
        if line.matches('"').count() % 2 == 1 {
            // The start of a quoted word that runs over two lines, which must not pass unnoticed.
            return false;
        }
        let counts_from = |start: usize| rest.iter().zip(start..).all(|(field, number)| *field == number.to_string());
        let labels_words = ["", "word", "words", "token", "term"].contains(&label.to_lowercase().as_str());
        rest.iter().all(|field| self.number(field).is_none() && !is_missing(field))
            || (labels_words || rest.len() >= 4) && (counts_from(0) || counts_from(1))
    }

    /// Puts the values of `line` in `out`, and returns its word.
    fn parse(self, line: &[u8], out: &mut [f32]) -> Result<String, String> {
        let line = str::from_utf8(line).map_err(|_| "this line is not UTF-8; save the file as UTF-8")?;
        let fields = self.fields(line);
        let first = fields.first().map_or("", |first| first.as_ref());
        // GloVe's own files hold words with spaces. One whose last part is a number cannot be told from a long row.
        let parts = match fields.len().checked_sub(out.len()) {
            Some(1) => 1,
            Some(parts @ 2..)
                if self == Self::Spaces && fields[1..parts].iter().all(|part| self.number(part).is_none()) =>
            {
                parts
            }
            _ => {
                let (found, dim) = (fields.len().saturating_sub(1), out.len());
                return Err(format!(
                    "{first:.60} has {found} values, not {dim}: the file is ragged or truncated",
                    first = format!("{first:?}")
                ));
            }
        };
        for (out, field) in out.iter_mut().zip(&fields[parts..]) {
            *out =
                self.number(field).ok_or_else(|| format!("{field:?}, in the vector of {first:?}, is not a number"))?;
        }
        Ok(match self {
            Self::Spaces => fields[..parts].join(" "),
            Self::Cells(_) => unguard(if line.starts_with('"') { first } else { first.trim_ascii() }).into(),
        })
    }

    /// Whether the last value of a line that has no line break is shorter than most, and so may have lost digits.
    fn looks_cut(self, line: &[u8]) -> bool {
        let line = String::from_utf8_lossy(line);
        let digits = |field: &Cow<str>| field.trim_ascii().trim_start_matches('-').len();
        let lengths: Vec<usize> = self.fields(&line).iter().skip(1).map(digits).collect();
        let closed = line.ends_with(|last: char| !last.is_ascii_digit() && last != '.');
        !closed
            && lengths.last().is_some_and(|last| 2 * lengths.iter().filter(|&len| len > last).count() > lengths.len())
    }
}

/// The lines of `bytes` that hold more than separators, with their numbers. `seen` counts all lines.
fn numbered<'a>(bytes: &'a [u8], seen: &mut u64) -> Vec<(u64, &'a [u8])> {
    let (mut lines, mut rest) = (Vec::new(), bytes);
    while !rest.is_empty() {
        let (line, after) = rest.split_at(memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()));
        rest = after.strip_prefix(b"\r\n").or(after.get(1..)).unwrap_or(after);
        *seen += 1;
        if !line.iter().all(|byte| b" \t,;".contains(byte)) {
            lines.push((*seen, line));
        }
    }
    lines
}

/// Reads `source`, which came from `path`.
pub fn read(path: &Path, mut source: impl BufRead, format: Format) -> Result<Entries> {
    let (mut entries, mut syntax, mut announced) = (Entries::default(), Syntax::Spaces, None);
    let (mut bytes, mut seen) = (Vec::new(), 0);
    loop {
        bytes.clear();
        source.by_ref().take(BATCH).read_to_end(&mut bytes).at(path)?;
        if source.read_until(b'\n', &mut bytes).at(path)? == 0 && bytes.is_empty() {
            break;
        }
        let mut lines = &numbered(&bytes, &mut seen)[..];
        if entries.dim == 0 && !lines.is_empty() {
            if format == Format::Word2vec {
                let expected = "a word2vec file starts with its numbers of words and dimensions; try --format glove";
                let (count, dim) =
                    word2vec_header(lines[0].1).ok_or_else(|| Error::line(path, lines[0].0, expected))?;
                (announced, entries.dim, lines) = (Some(count), checked_dim(path, dim)?.get(), &lines[1..]);
            } else {
                if format == Format::Csv {
                    syntax = Syntax::of(&bytes, &Syntax::ALL[..3]).unwrap_or(Syntax::ALL[0]);
                    let headings = lines[..PREAMBLE.min(lines.len() - 1)].iter();
                    let headings = headings.take_while(|(_, line)| syntax.is_heading(&String::from_utf8_lossy(line)));
                    entries.headings = headings.map(|&(number, _)| number).collect();
                    lines = &lines[entries.headings.len()..];
                }
                entries.dim = checked_dim(path, usual_dim(syntax, lines))?.get();
            }
        }
        append(path, &mut entries, syntax, lines)?;
        if let Some(&(number, last)) = lines.last().filter(|(number, _)| *number == seen)
            && bytes.ends_with(last)
            && syntax.looks_cut(last)
        {
            let cause = "the file ends in a short value and no line break, so it may be truncated";
            return Err(Error::line(path, number, format!("{cause}; if it is whole, add a line break")));
        }
    }
    let is_value = |word: &&String| word.contains(['.', ',']) && syntax.number(word).is_some();
    if announced.is_none() && 2 * entries.words.iter().filter(is_value).count() > entries.words.len() {
        return Err(Error::file(path, "its lines start with decimal numbers, so the column of words is missing"));
    }
    let (found, last) = (entries.words.len(), entries.words.last().map_or("", String::as_str));
    match announced {
        Some(count) if found < count => {
            Err(Error::line(path, seen, format!("the file is truncated after {last:?}, word {found} of {count}")))
        }
        Some(count) if found > count => {
            let cause = format!("the first line announces {count} words, but {:?} is one more", entries.words[count]);
            Err(Error::line(path, entries.places[count], cause))
        }
        _ => Ok(entries),
    }
}

/// The number of values that most of the first lines have, so that a faulty first line is the one that is blamed.
fn usual_dim(syntax: Syntax, lines: &[(u64, &[u8])]) -> usize {
    let values = |&(_, line): &(u64, &[u8])| syntax.fields(&String::from_utf8_lossy(line)).len().saturating_sub(1);
    let dims: Vec<usize> = lines.iter().take(PREAMBLE).map(values).collect();
    dims.iter().rev().copied().max_by_key(|dim| dims.iter().filter(|&other| other == dim).count()).unwrap_or(0)
}

/// Parses `lines` in parallel, and reports the first that is at fault.
fn append(path: &Path, entries: &mut Entries, syntax: Syntax, lines: &[(u64, &[u8])]) -> Result<()> {
    // A line of fewer bytes than values is faulty. Stopping there keeps a false dimension from claiming all memory.
    let lines = &lines[..lines.iter().position(|(_, line)| line.len() < entries.dim).map_or(lines.len(), |at| at + 1)];
    let start = entries.values.len();
    entries.values.resize(start + lines.len() * entries.dim, 0.0);
    let rows = entries.values[start..].par_chunks_mut(entries.dim.max(1));
    let words: Vec<_> = lines.par_iter().zip(rows).map(|((_, line), row)| syntax.parse(line, row)).collect();
    for (&(number, _), word) in lines.iter().zip(words) {
        entries.words.push(word.map_err(|cause| Error::line(path, number, cause))?);
        entries.places.push(number);
    }
    Ok(())
}
