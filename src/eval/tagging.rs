//! Gold labels of words: part-of-speech tags and CCG types.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use super::{Gold, LeftOut, Subject};
use crate::corpus::WordId;
use crate::table::{Column, Table};
use crate::text::{Format, Pieces, ReadOptions, conllu};
use crate::{Error, Result, Setting};

/// The heading of tags that are sets of letters. The table reader gives it to the last column of the paper's list.
const LETTERS: &str = "letters";

const TAG: Column = Column::word(&["tag", "pos", "postag", "upos", "xpos", "partofspeech", "category", LETTERS]);
const TYPE: Column = Column::word(&["type", "supertag", "ccg", "ccgtype", "tag", "category"]);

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
    /// Words with their tags, under a name for results to show. A word that comes again takes its commonest tag, and
    /// `JJ|NN` is a set of tags.
    pub fn new(name: impl AsRef<Path>, tagged: impl IntoIterator<Item = (impl Into<String>, impl AsRef<str>)>) -> Self {
        Self::from_counts(name, tagged.into_iter().map(|(word, tag)| (word.into(), tag_set(tag.as_ref(), OR), 1)))
    }

    /// Words, with a label and how often the word has it.
    pub fn from_counts(name: impl AsRef<Path>, entries: impl IntoIterator<Item = (String, String, u64)>) -> Self {
        let mut words = BTreeMap::<String, BTreeMap<String, u64>>::new();
        for (word, label, count) in entries.into_iter().filter(|&(_, _, count)| count > 0) {
            let total = words.entry(word).or_default().entry(label).or_default();
            *total = total.saturating_add(count);
        }
        Self { gold: Gold::new(name, &words), words }
    }

    /// Reads part-of-speech tags: a table of word and tag, with or without a count; the paper's list of word, index,
    /// count and tag letters; or CoNLL-U, whose language-specific tags are taken if `xpos` is set.
    /// `columns` is empty, or names a table's columns.
    pub fn read_tags(path: &Path, columns: &[String], xpos: bool) -> Result<Self> {
        let text = if path.is_dir() { None } else { Some(crate::text::read_to_string(path)?) };
        let is_token = |line: &str| line.starts_with("1\t") && line.split('\t').count() == 10;
        let is_table = |text: &String| !columns.is_empty() || !text.lines().take(100).any(is_token);
        let Some(text) = text.filter(is_table) else {
            if !columns.is_empty() {
                return Err(Error::file(path, format!("{} is for a table, but this is a folder", Setting("columns"))));
            }
            return Ok(Self::from_counts(path, treebank(path, xpos)?));
        };
        if xpos {
            return Err(Error::file(path, format!("{} is for CoNLL-U, but this is a table", Setting("xpos"))));
        }
        let table = Table::parse(path, &text, &[Column::WORD, TAG, Column::COUNT.optional()], columns)?;
        if table.account.columns[1].heading.as_ref().is_some_and(|heading| heading.eq_ignore_ascii_case(LETTERS)) {
            // The count in the paper's list is of the word, and not of its tags.
            return Self::from_table(table, false, |letters| tag_set(letters, ""));
        }
        if let Some(row) = table.rows.iter().find(|row| ["NA", "N/A", "#N/A", "NaN"].contains(&row.cells[1].as_str())) {
            let advice = format!("remove such rows, or head the column {LETTERS:?} if each letter is a tag");
            return Err(table.fault(row, format!("{:?} looks like a missing tag; {advice}", row.cells[1])));
        }
        let counted = table.has(2);
        Self::from_table(table, counted, |tags| tag_set(tags, OR))
    }

    /// Reads a table of word, CCG type and count. `columns` is empty, or names those three.
    pub fn read_types(path: &Path, columns: &[String]) -> Result<Self> {
        let table = Table::read(path, &[Column::WORD, TYPE, Column::COUNT], columns)?;
        Self::from_table(table, true, str::to_owned)
    }

    fn from_table(table: Table, counted: bool, label: impl Fn(&str) -> String) -> Result<Self> {
        let mut entries = Vec::new();
        for row in &table.rows {
            let word = table.text(row, 0)?.to_owned();
            let label = label(table.text(row, 1)?);
            let count = if counted { table.count(row, 2)? } else { 1 };
            entries.push((word, label, count));
        }
        let mut tagging = Self::from_counts(&table.account.file, entries);
        tagging.gold.read_as(table.account);
        Ok(tagging)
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
        let mut tags = Vec::new();
        for (id, Labels { counts, own }) in self.labels(level, min_count, left_out) {
            let is_foreign = |tag: &str| own.is_none_or(|own| !own.contains_key(tag));
            let commonest = counts.into_iter().min_by_key(|&(tag, count)| (Reverse(count), is_foreign(tag)));
            tags.extend(commonest.map(|(tag, _)| (id, tag)));
        }
        tags
    }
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
