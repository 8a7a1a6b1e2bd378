//! Gold labels of words: part-of-speech tags and CCG types.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use super::{Gold, LeftOut, Subject};
use crate::corpus::WordId;
use crate::text::table::{Column, Row, Table};
use crate::text::{Format, Pieces, ReadOptions, conllu};
use crate::{Error, Result};

const LABEL: Column =
    Column::Text(&["tag", "supertag", "ccg", "type", "upos", "xpos", "pos", "partofspeech", "category"]);
const COUNT: Column = Column::Number(&["count", "frequency", "freq", "occurrences"]);

/// The one-letter tags of the Moby part-of-speech list.
const MOBY: &str = "NphVtiAvCP!rDIo";

/// What divides the members of a set of tags.
pub(super) const OR: &str = "|";

/// How often a word has each label.
pub(super) type Counts<'a> = BTreeMap<&'a str, u64>;

/// Words, with how often each has each label.
pub struct Tagging {
    /// Where the words came from.
    pub gold: Gold,
    words: BTreeMap<String, BTreeMap<String, u64>>,
}

/// A word's labels in one level.
#[derive(Default)]
struct Labels<'a> {
    /// Of all spellings that the level takes for this word.
    counts: Counts<'a>,
    /// Of the level's own spelling.
    own: Option<&'a BTreeMap<String, u64>>,
}

impl Tagging {
    /// Reads part-of-speech tags: a table of word and tag, with or without a count; the paper's list of word, index,
    /// count and tag letters; or CoNLL-U, whose language-specific tags are taken if `xpos` is set.
    pub fn read_tags(path: &Path, xpos: bool) -> Result<Self> {
        let text = if path.is_dir() { None } else { Some(crate::text::read_to_string(path)?) };
        let is_token = |line: &str| line.starts_with("1\t") && line.split('\t').count() == 10;
        let Some(text) = text.filter(|text| !text.lines().take(100).any(is_token)) else {
            return Ok(Self::new(path, treebank(path, xpos)?));
        };
        if xpos {
            return Err(Error::file(path, "--xpos is for CoNLL-U, but this is a table"));
        }
        let table = Table::parse(path, &text, 2)?;
        let is_count = |row: &Row, column| row.cells.len() > column && table.count(row, column).is_ok();
        let mostly =
            |fits: &dyn Fn(&Row) -> bool| table.rows.iter().filter(|row| fits(row)).count() * 2 > table.rows.len();
        let indexed = |row: &Row| row.cells.len() == 4 && is_count(row, 1) && is_count(row, 2);
        if mostly(&indexed) && !mostly(&|row| is_count(row, 3)) {
            let table = table.select(&[Column::WORD, Column::Number(&["index", "rank", "id"]), COUNT, LABEL])?;
            let letters = table.rows.iter().all(|row| row.cells[3].chars().all(|letter| MOBY.contains(letter)));
            let entry = |row: &Row| (row.cells[0].clone(), tag_set(&row.cells[3], if letters { "" } else { OR }), 1);
            return Ok(Self::new(path, table.rows.iter().map(entry)));
        }
        let counted = table.has_heading(&[Column::WORD, LABEL, COUNT])
            || !table.has_heading(&[Column::WORD, LABEL]) && mostly(&|row| is_count(row, 2));
        let entries = entries(table, counted)?;
        Ok(Self::new(path, entries.into_iter().map(|(word, tag, count)| (word, tag_set(&tag, OR), count))))
    }

    /// Reads a table of word, CCG type and count.
    pub fn read_types(path: &Path) -> Result<Self> {
        Ok(Self::new(path, entries(Table::read(path, 3)?, true)?))
    }

    fn new(path: &Path, entries: impl IntoIterator<Item = (String, String, u64)>) -> Self {
        let mut words = BTreeMap::<String, BTreeMap<String, u64>>::new();
        for (word, label, count) in entries.into_iter().filter(|&(_, _, count)| count > 0) {
            let total = words.entry(word).or_default().entry(label).or_default();
            *total = total.saturating_add(count);
        }
        Self { gold: Gold::new(path, &words), words }
    }

    /// The words that the level has, in its order. Spellings that it does not tell apart are added up.
    fn labels(&self, level: &Subject, min_count: u64, left_out: &mut LeftOut) -> BTreeMap<WordId, Labels<'_>> {
        let mut found = BTreeMap::<WordId, Labels>::new();
        for (word, counts) in &self.words {
            let Ok(id) = level.find(word, min_count).map_err(|lack| left_out.note(lack, word)) else { continue };
            let labels = found.entry(id).or_default();
            labels.own = labels.own.or((level.word(id) == word).then_some(counts));
            for (label, &count) in counts {
                let total = labels.counts.entry(label).or_default();
                *total = total.saturating_add(count);
            }
        }
        found
    }

    /// Each word's counts of labels.
    pub(super) fn profiles(
        &self,
        level: &Subject,
        min_count: u64,
        left_out: &mut LeftOut,
    ) -> Vec<(WordId, Counts<'_>)> {
        self.labels(level, min_count, left_out).into_iter().map(|(id, labels)| (id, labels.counts)).collect()
    }

    /// Each word's commonest tag. A tie goes to a tag of the level's own spelling, and then to the first by text.
    pub(super) fn tags(&self, level: &Subject, min_count: u64, left_out: &mut LeftOut) -> Vec<(WordId, &str)> {
        let commonest =
            self.labels(level, min_count, left_out).into_iter().filter_map(|(id, Labels { counts, own })| {
                let foreign = |tag: &str| own.is_none_or(|own| !own.contains_key(tag));
                Some((id, counts.into_iter().min_by_key(|&(tag, count)| (Reverse(count), foreign(tag)))?.0))
            });
        commonest.collect()
    }
}

fn entries(table: Table, counted: bool) -> Result<Vec<(String, String, u64)>> {
    let table = table.select(&[Column::WORD, LABEL, COUNT][..if counted { 3 } else { 2 }])?;
    let entry =
        |row: &Row| Ok((row.cells[0].clone(), row.cells[1].clone(), if counted { table.count(row, 2)? } else { 1 }));
    table.rows.iter().map(entry).collect()
}

/// One spelling for a set of tags, in whatever order they were listed.
fn tag_set(tags: &str, divider: &str) -> String {
    let mut members: Vec<&str> = tags.split(divider).filter(|member| !member.is_empty()).collect();
    members.sort_unstable();
    members.dedup();
    members.join(OR)
}

/// Each word of a treebank, or of a folder of them, with its tags.
fn treebank(path: &Path, xpos: bool) -> Result<Vec<(String, String, u64)>> {
    let mut counts = BTreeMap::<(String, String), u64>::new();
    for piece in Pieces::open(&[path.into()], &ReadOptions::default())? {
        let piece = piece?;
        // A treebank's folder also holds its licence and notes.
        for sentence in conllu::sentences(&piece).take_while(|_| piece.format == Format::Conllu) {
            let tagged = sentence?.words.into_iter().map(|word| (word.form, if xpos { word.xpos } else { word.upos }));
            for (form, tag) in tagged.filter(|&(_, tag)| tag != "_") {
                *counts.entry((form.into(), tag.into())).or_default() += 1;
            }
        }
    }
    if counts.is_empty() {
        let column = if xpos { "XPOS" } else { "UPOS" };
        return Err(Error::file(
            path,
            format!("no word has a tag in {column}; give a CoNLL-U file, or a folder of them"),
        ));
    }
    Ok(counts.into_iter().map(|((word, tag), count)| (word, tag, count)).collect())
}
