//! Small tables and word lists, as they are published and as people and spreadsheets save them again.
//!
//! [`Table::read`] cuts a file into cells, and [`Table::select`] finds the wanted columns: by their headings if the
//! file has them, and otherwise by position. A row is one line.

use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// How many rows may stand above the data: titles, notes and headings.
const PREAMBLE: usize = 12;

const SEPARATORS: [char; 3] = ['\t', ';', ','];

/// A wanted column, with the headings that it goes by, in lower case and without spaces or punctuation.
#[derive(Clone, Copy, Debug)]
pub enum Column {
    /// A column of words or labels.
    Text(&'static [&'static str]),
    /// A column of numbers.
    Number(&'static [&'static str]),
}

impl Column {
    /// A column of words.
    pub const WORD: Self = Self::Text(&["word", "words", "token", "form", "term"]);

    fn names(self) -> &'static [&'static str] {
        let (Self::Text(names) | Self::Number(names)) = self;
        names
    }
}

/// A line that is not empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    /// The line, counted from 1.
    pub line: u64,
    /// The cells, without quotes or outer spaces. The last is never empty.
    pub cells: Vec<String>,
}

/// The rows of a file.
#[derive(Clone, Debug)]
pub struct Table {
    path: PathBuf,
    /// The rows in order.
    pub rows: Vec<Row>,
    /// The lines that [`Table::select`] took for titles or headings.
    pub headings: Vec<u64>,
}

/// The words of a set, however they are laid out: those under the heading `word`, or else all that a file holds.
/// Numbers after a line's first word are counts, not words.
pub fn word_set(path: &Path) -> Result<Vec<String>> {
    let table = Table::read(path, 1)?;
    let listed = table.clone().select(&[Column::WORD]).ok().filter(|listed| !listed.headings.is_empty());
    let words = |row: Row| {
        let line = row.cells.join(" ");
        let words = line.split(|c: char| c.is_whitespace() || SEPARATORS.contains(&c)).filter(|word| !word.is_empty());
        Vec::from_iter(
            words.enumerate().filter(|(at, word)| *at == 0 || decimal(word).is_none()).map(|(_, word)| word.into()),
        )
    };
    Ok(listed.unwrap_or(table).rows.into_iter().flat_map(words).collect())
}

impl Table {
    /// Reads a table that should have at least `width` columns, divided by tabs, semicolons, commas or spaces.
    /// Empty rows and columns, and lines that begin with `# `, are left out.
    pub fn read(path: &Path, width: usize) -> Result<Self> {
        Self::parse(path, &super::read_to_string(path)?, width)
    }

    /// As [`Table::read`], for `text` that came from `path`.
    pub fn parse(path: &Path, text: &str, width: usize) -> Result<Self> {
        let lines = lines(text);
        let sample: Vec<_> = lines.iter().copied().step_by(lines.len() / 200 + 1).collect();
        let mostly_wide = |rows: &[Row], width: usize| {
            let wide = rows.iter().filter(|row| row.cells.iter().filter(|cell| !cell.is_empty()).count() >= width);
            wide.count() * 2 > rows.len()
        };
        let mut rows = match SEPARATORS.into_iter().find(|&by| mostly_wide(&cut(&sample, by), width.max(2))) {
            Some(by) => cut(&lines, by),
            None => {
                // A spreadsheet keeps a line of spaced values in one cell, and may quote it and pad the row.
                let whole = cut(&lines, padding(&sample).unwrap_or('\t'));
                let spaced: Vec<Row> = whole.iter().map(Row::at_spaces).collect();
                // In a list of words, `white rabbit` is one entry, but `rabbit 12` has a count.
                let counted = spaced.iter().filter(|row| row.cells.get(1).is_some_and(|cell| decimal(cell).is_some()));
                let columns = if width == 1 { counted.count() * 2 > spaced.len() } else { mostly_wide(&spaced, 2) };
                if columns { spaced } else { whole }
            }
        };
        let widest =
            rows.iter().map(|row| row.cells.len()).max().ok_or_else(|| Error::file(path, "the file has no rows"))?;
        let mut filled = vec![false; widest];
        for row in &rows {
            filled.iter_mut().zip(&row.cells).for_each(|(filled, cell)| *filled |= !cell.is_empty());
        }
        for row in &mut rows {
            let mut filled = filled.iter();
            row.cells.retain(|_| filled.next() == Some(&true));
        }
        Ok(Self { path: path.into(), rows, headings: Vec::new() })
    }

    /// The data rows, each with exactly the cells of `columns`, none of them empty. Titles and headings are left out.
    pub fn select(mut self, columns: &[Column]) -> Result<Self> {
        let usual = self.usual_width();
        let top = &self.rows[..self.rows.len().min(PREAMBLE)];
        let titles = top.iter().position(|row| row.cells.len() >= usual.min(2)).unwrap_or(0);
        // In a plain list, `word` further down is a word.
        let reach = if columns.len() == 1 { titles + 1 } else { PREAMBLE };
        let heading = top.iter().take(reach).enumerate().find_map(|(at, row)| Some((at + 1, row.places(columns)?)));
        // And a row of one cell is a word too, even above rows that have notes.
        let titles = if columns.len() == 1 { 0 } else { titles };
        let (start, places) = heading.unwrap_or((titles, (0..columns.len()).collect()));
        let is_label = |row: &Row| {
            columns.iter().zip(&places).any(|(column, &place)| {
                matches!(column, Column::Number(_)) && row.cells.get(place).is_some_and(|cell| is_heading(cell))
            })
        };
        // Headings that are not known by name still show where a number should be.
        let unknown_heading = start == titles && top.get(start).is_some_and(is_label);
        self.headings = self.rows.drain(..start + usize::from(unknown_heading)).map(|row| row.line).collect();
        if self.rows.is_empty() {
            return Err(Error::file(&self.path, "the file has headings but no data"));
        }
        for row in &mut self.rows {
            let cell = |(column, &place): (&Column, &usize)| {
                row.cells.get(place).filter(|cell| !cell.is_empty()).cloned().ok_or_else(|| {
                    let wanted: Vec<_> = columns.iter().map(|column| column.names()[0]).collect();
                    let (name, place, wanted) = (column.names()[0], place + 1, wanted.join(", "));
                    Error::line(&self.path, row.line, format!("no {name} in column {place}; a row needs: {wanted}"))
                })
            };
            row.cells = columns.iter().zip(&places).map(cell).collect::<Result<_>>()?;
        }
        Ok(self)
    }

    /// Whether one of the first rows names all of `columns`.
    pub fn has_heading(&self, columns: &[Column]) -> bool {
        self.rows.iter().take(PREAMBLE).any(|row| row.places(columns).is_some())
    }

    /// The entries of a list of texts, which may hold spaces and commas: the cells under the heading of `column` if
    /// there is one, and otherwise the lines.
    pub fn texts(path: &Path, text: &str, column: Column) -> Result<Vec<String>> {
        let lines = lines(text);
        // A heading is the first line, or follows a title. Further down, `sentence` is a word of some text.
        let headed = |by: char| {
            let top = cut(&lines[..lines.len().min(2)], by);
            top.into_iter().find_map(|row| Some((by, row.line, row.cells.len(), row.places(&[column])?[0])))
        };
        let name = column.names()[0];
        let mut texts = Vec::new();
        if let Some((by, heading, width, place)) = SEPARATORS.into_iter().find_map(headed) {
            for row in cut(&lines[lines.partition_point(|&(line, _)| line <= heading)..], by) {
                if width > 1 && row.cells.len() > width {
                    let cause = format!("the row is wider than the heading; quote a {name} that holds {by:?}");
                    return Err(Error::line(path, row.line, cause));
                }
                let cell = if width == 1 { Some(row.cells.join(" ")) } else { row.cells.into_iter().nth(place) };
                texts.extend(cell.filter(|cell| !cell.is_empty()));
            }
        } else {
            let numbered = |line: &str| line.split_once(SEPARATORS).is_some_and(|(first, _)| decimal(first).is_some());
            if 2 * lines.iter().filter(|(_, line)| numbered(line)).count() > lines.len() {
                return Err(Error::file(path, format!("this is a table with no column headed {name}")));
            }
            texts.extend(lines.iter().map(|(_, line)| line.trim().to_owned()));
        }
        if texts.is_empty() { Err(Error::file(path, "the file has no rows")) } else { Ok(texts) }
    }

    /// The median number of cells in a row.
    pub fn usual_width(&self) -> usize {
        let mut widths: Vec<usize> = self.rows.iter().map(|row| row.cells.len()).collect();
        widths.sort_unstable();
        widths.get(widths.len() / 2).copied().unwrap_or(0)
    }

    /// A cell as a finite number, with a decimal point or a decimal comma.
    pub fn number(&self, row: &Row, column: usize) -> Result<f64> {
        let cell = &row.cells[column];
        decimal(cell).ok_or_else(|| self.fault(row, format!("{cell:?} is not a number")))
    }

    /// A cell as a whole number, 0 or more, whose thousands may be marked.
    pub fn count(&self, row: &Row, column: usize) -> Result<u64> {
        let cell = &row.cells[column];
        let groups: Vec<&str> = cell.split([',', '.', '\'', ' ', '\u{a0}', '\u{202f}']).collect();
        let marked = groups[0].len() <= 3 && !cell.starts_with('0') && groups[1..].iter().all(|group| group.len() == 3);
        let value = if marked { decimal(&groups.concat()) } else { decimal(cell) };
        let whole = value.filter(|value| *value >= 0.0 && value.fract() == 0.0);
        whole.map(|value| value as u64).ok_or_else(|| self.fault(row, format!("{cell:?} is not a count")))
    }

    /// An error that names the file and the line of `row`.
    pub fn fault(&self, row: &Row, cause: impl std::fmt::Display) -> Error {
        Error::line(&self.path, row.line, cause)
    }
}

impl Row {
    fn at_spaces(&self) -> Self {
        let cells = self.cells.iter().flat_map(|cell| cell.split_whitespace());
        Self { line: self.line, cells: cells.map(String::from).collect() }
    }

    /// Where each column is, if this row names them all. A whole name counts before one word of a longer heading, and
    /// of those `prime_word` before `prime_type`.
    fn places(&self, columns: &[Column]) -> Option<Vec<usize>> {
        let cells: Vec<String> = self.cells.iter().map(|cell| cell.to_lowercase()).collect();
        let headings: Vec<Vec<&str>> =
            cells.iter().map(|cell| cell.split(|c: char| !c.is_alphanumeric()).collect()).collect();
        let mut places = Vec::new();
        for column in columns {
            let find = |fits: fn(&[&str], &str) -> bool| {
                let free = || (0..headings.len()).filter(|place| !places.contains(place));
                column.names().iter().find_map(|name| free().find(|&place| fits(&headings[place], name)))
            };
            let in_part = || {
                let of_words = find(|parts, name| parts.contains(&name) && parts.contains(&"word"));
                let joined = |parts: &[&str], name: &str| {
                    parts.contains(&name) || parts.windows(2).any(|two| two.concat() == name)
                };
                // The spread of a score is not the score.
                let is_spread =
                    |place: &usize| ["sd", "std", "se", "var"].iter().any(|spread| headings[*place].contains(spread));
                of_words.or_else(|| find(joined)).filter(|place| !is_spread(place)).filter(|_| columns.len() > 1)
            };
            let place = find(|parts, name| parts.concat() == name).or_else(in_part)?;
            places.push(place);
        }
        Some(places)
    }
}

/// The lines that hold data, with their numbers.
fn lines(text: &str) -> Vec<(u64, &str)> {
    let is_blank = |line: &str| line.chars().all(|letter| letter.is_whitespace() || SEPARATORS.contains(&letter));
    let holds_data = |(_, line): &(u64, &str)| !is_blank(line) && !line.starts_with("# ") && !line.starts_with("sep=");
    (1..).zip(text.lines().flat_map(|line| line.split('\r'))).filter(holds_data).collect()
}

/// The separator that a spreadsheet has padded every line with, if any.
fn padding(lines: &[(u64, &str)]) -> Option<char> {
    SEPARATORS.into_iter().find(|&by| lines.iter().all(|(_, line)| line.starts_with(by) || line.ends_with(by)))
}

/// Whether a cell is what R, pandas or a spreadsheet writes for a missing number.
pub fn is_missing(cell: &str) -> bool {
    ["na", "n/a", "nan", "inf", "infinity", "null", "none"].contains(&cell.to_lowercase().as_str())
        || cell.starts_with('#')
}

/// Whether a cell where a number belongs names its column, rather than being a missing or a spoilt number.
fn is_heading(cell: &str) -> bool {
    cell.starts_with(char::is_alphabetic) && !is_missing(cell) && !cell.split(' ').any(|part| decimal(part).is_some())
}

fn decimal(cell: &str) -> Option<f64> {
    cell.replace(',', ".").replace('−', "-").parse().ok().filter(|value: &f64| value.is_finite())
}

/// Cuts lines into cells. Published tables hold bare quotation marks as words, so a line whose marks do not pair is
/// taken as it stands.
fn cut(lines: &[(u64, &str)], by: char) -> Vec<Row> {
    let bare = |line: &str| line.matches('"').count() % 2 == 1 || line.split('\t').any(|cell| cell == "\"");
    let quote = |cell: &str| format!("\"{}\"", cell.replace('"', "\"\""));
    let mut text = String::new();
    for (_, line) in lines {
        if bare(line) {
            text += &line.split(by).map(quote).collect::<Vec<_>>().join(&by.to_string());
        } else {
            text += line;
        }
        text.push('\n');
    }
    let mut reader =
        csv::ReaderBuilder::new().delimiter(by as u8).has_headers(false).flexible(true).from_reader(text.as_bytes());
    // Flexible records of valid text in memory cannot fail.
    let rows = reader.records().flatten().filter_map(|record| {
        let mut cells: Vec<String> = record.iter().map(|cell| cell.trim().into()).collect();
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty())? + 1);
        Some(Row { line: lines[record.position()?.line() as usize - 1].0, cells })
    });
    rows.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const RATINGS: [Column; 3] = [Column::Text(&["word1"]), Column::Text(&["word2"]), Column::Number(&["score"])];

    fn select(text: &str, columns: &[Column]) -> Result<Table> {
        Table::parse(Path::new("t"), text, columns.len())?.select(columns)
    }

    fn ratings(text: &str) -> Result<Vec<String>> {
        let table = select(text, &RATINGS)?;
        table.rows.iter().map(|row| Ok(format!("{} {}", row.cells[..2].join(" "), table.number(row, 2)?))).collect()
    }

    #[test]
    fn every_way_of_saving_gives_the_same_rows() {
        for text in [
            "sun\tmoon\t1.5\ncat\tdog\t7\n",
            "Word 1,Word 2,Human (mean)\r\nsun,moon,1.5\r\ncat,dog,7",
            "sep=;\nRatings;;\n;;\nword1;word2;score\nsun;moon;1,5\n;;\ncat;dog;7,0\n",
            "\"sun\",\"moon\",\"1,5\"\r\"cat\",\"dog\",\"7\"\r",
            "# a note\n  sun   moon 1,5\n\ncat dog 7,0  \n",
            "Made by,me,today\nScore,id,Word 2,Word 1\n1.5,1,moon,sun\n7,2,dog,cat\n",
            "\"sun moon 1,5\",,\ncat dog 7,,\n",
            ",sun,, moon, 1.5,\n,cat,, dog, 7,\n",
            "Left,Right,How alike\nsun,moon,1.5\ncat,dog,7",
        ] {
            assert_eq!(ratings(text).unwrap(), ["sun moon 1.5", "cat dog 7"], "{text:?}");
        }
    }

    #[test]
    fn bare_quotation_marks_are_words() {
        assert_eq!(ratings("\"\ta\t1\n\"\t\"\t2\n,\tb\t3\n").unwrap(), ["\" a 1", "\" \" 2", ", b 3"]);
    }

    #[test]
    fn faults_name_the_line() {
        let fault = |text| ratings(text).unwrap_err().to_string();
        assert_eq!(fault("a,b,1\n\nc,d,x\n"), "t, line 3: \"x\" is not a number");
        assert!(fault("a,b,1\nc,d,2\ne,,3\n").starts_with("t, line 3: no word2 in column 2"));
        for first in ["a,b,n/a", "a,b,about 7", "a,b,"] {
            assert!(ratings(&format!("{first}\nc,d,2\ne,f,3\n")).unwrap_err().to_string().starts_with("t, line 1:"));
        }
        assert!(fault("a b 1\nc d\n").starts_with("t, line 2: no score"));
        assert_eq!(fault("\n \n"), "t: the file has no rows");
        assert_eq!(fault("word1,word2,score\n"), "t: the file has headings but no data");
    }

    #[test]
    fn lists_keep_every_word() {
        for text in ["sword\nword\n", "Word\nsword\nword\n", "n,word\n5,sword\n3,word\n", " sword 5\n word 3\n"] {
            let rows = select(text, &[Column::WORD]).unwrap().rows;
            assert_eq!(rows.into_iter().flat_map(|row| row.cells).collect::<Vec<_>>(), ["sword", "word"], "{text:?}");
        }
    }

    #[test]
    fn no_entry_of_a_list_passes_for_a_title_or_a_heading() {
        let cells = |text, columns: &[Column]| {
            select(text, columns).unwrap().rows.iter().map(|row| row.cells.join("+")).collect::<Vec<_>>().join("|")
        };
        assert_eq!(cells("a\nb\tnote\nc\tnote\n", &[Column::WORD]), "a|b|c");
        assert_eq!(cells("alice\nwhite rabbit\nmock turtle\n", &[Column::WORD]), "alice|white rabbit|mock turtle");
        let pair = [Column::Text(&["prime", "cue"]), Column::Text(&["target"])];
        assert_eq!(cells("a,b\nrescue,target\nc,d\n", &pair), "a+b|rescue+target|c+d");
        assert_eq!(cells("prime_type,prime_word,target_word\nsame,a,b\n", &pair), "a+b");
    }

    #[test]
    fn counts_may_mark_thousands() {
        let table = select("a;1.234\nb;12,0\nc;1 000 000\nd;1,5\n", &[Column::WORD, Column::Number(&["n"])]).unwrap();
        let counts: Vec<_> = table.rows.iter().map(|row| table.count(row, 1).ok()).collect();
        assert_eq!(counts, [Some(1234), Some(12), Some(1_000_000), None]);
    }
}
