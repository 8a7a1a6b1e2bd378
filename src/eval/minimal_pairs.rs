//! Minimal pairs, as in BLiMP: does the grammatical sentence of a pair get the higher [score](crate::query::Scored)?

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Evaluation, Gold, LeftOut, Score, Subject, Test, only, stats};
use crate::archive::Level;
use crate::error::At;
use crate::query::Resonance;
use crate::table::{Account, Column, Table};
use crate::{Error, Result, Setting, text};

const COLUMNS: [Column; 3] = [
    Column::sentence(&["good", "sentencegood", "goodsentence", "grammatical", "acceptable"]),
    Column::sentence(&["bad", "sentencebad", "badsentence", "ungrammatical", "unacceptable"]),
    Column::label(&["paradigm", "uid"]).optional(),
];

/// The files of a folder that are read.
const EXTENSIONS: [&str; 4] = ["jsonl", "csv", "tsv", "txt"];

/// Two sentences that differ in one point of grammar.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pair {
    /// The set that it belongs to.
    #[serde(default, alias = "UID")]
    pub paradigm: String,
    /// The grammatical sentence.
    #[serde(alias = "sentence_good")]
    pub good: String,
    /// The other one.
    #[serde(alias = "sentence_bad")]
    pub bad: String,
}

/// Pairs to be scored.
pub struct PairSet {
    /// Where they came from.
    pub gold: Gold,
    pairs: Vec<Pair>,
}

impl PairSet {
    /// Pairs, under a name for results to show.
    pub fn new(name: impl AsRef<Path>, pairs: Vec<Pair>) -> Self {
        Self { gold: Gold::new(name, &pairs), pairs }
    }

    /// Reads a file of BLiMP or a table, or a folder of them. A pair that names no paradigm takes its file's name.
    /// `columns` is empty, or names a table's good sentence, its bad one and, if it has one, its paradigm.
    pub fn read(path: &Path, columns: &[String]) -> Result<Self> {
        let mut all = Vec::new();
        let mut first_account = None;
        for file in files(path)? {
            let text = text::read_to_string(&file)?;
            let (mut pairs, account) = if text.trim_start().starts_with('{') {
                (from_json_lines(&file, &text, columns)?, None)
            } else {
                from_table(&file, &text, columns).map(|(pairs, account)| (pairs, Some(account)))?
            };
            for pair in pairs.iter_mut().filter(|pair| pair.paradigm.is_empty()) {
                pair.paradigm = file.file_stem().unwrap_or_default().to_string_lossy().into();
            }
            all.append(&mut pairs);
            first_account = first_account.or(account);
        }
        let mut set = Self::new(path, all);
        if let Some(account) = first_account {
            set.gold.read_as(account);
        }
        Ok(set)
    }
}

/// The files of pairs in a folder, by name, or else `path` itself.
fn files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut files = Vec::new();
    for entry in fs::read_dir(path).at(path)? {
        let entry = entry.at(path)?;
        let file = entry.path();
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        let extension = file.extension().unwrap_or_default();
        if !is_hidden && EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)) {
            files.push(file);
        }
    }
    if files.is_empty() {
        return Err(Error::file(path, format!("no file in this folder ends in .{}", EXTENSIONS.join(", ."))));
    }
    files.sort();
    Ok(files)
}

fn from_json_lines(path: &Path, text: &str, columns: &[String]) -> Result<Vec<Pair>> {
    if !columns.is_empty() {
        return Err(Error::file(path, format!("{} is for tables, and this file has JSON lines", Setting("columns"))));
    }
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let pair = |(number, line): (u64, &str)| {
        let fault = |cause| Error::line(path, number, format!("expected sentence_good and sentence_bad: {cause}"));
        serde_json::from_str(line).map_err(fault)
    };
    lines.map(pair).collect()
}

fn from_table(path: &Path, text: &str, columns: &[String]) -> Result<(Vec<Pair>, Account)> {
    let table = Table::parse(path, text, &COLUMNS, columns)?;
    // Some sets put the bad sentence first, and a wrong guess would give a likely score.
    let is_named = |column: usize| {
        table.account.columns[column].heading.as_ref().is_some_and(|heading| COLUMNS[column].goes_by(heading))
    };
    if columns.is_empty() && !is_named(0) && !is_named(1) {
        let advice = format!("head the columns good and bad, or name them in that order with {}", Setting("columns"));
        return Err(Error::file(path, format!("nothing says which sentence is the grammatical one; {advice}")));
    }
    let mut pairs = Vec::new();
    for row in &table.rows {
        let paradigm = row.cells[2].clone();
        pairs.push(Pair { paradigm, good: table.text(row, 0)?.into(), bad: table.text(row, 1)?.into() });
    }
    Ok((pairs, table.account))
}

/// How often a level prefers the grammatical sentence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MinimalPairs {
    /// The mean of the paradigms' accuracies.
    pub accuracy: f64,
    /// Wilson's 95% interval of it, over the pairs of these paradigms.
    pub interval: [f64; 2],
    /// The number of pairs scored.
    pub pairs: usize,
    /// Each paradigm that has any of them, by name.
    pub paradigms: Vec<Paradigm>,
    /// The pairs not scored.
    pub left_out: LeftOut,
    /// Each pair, in the order given.
    pub items: Vec<Item>,
}

/// The pairs of one paradigm.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Paradigm {
    /// Its name.
    pub paradigm: String,
    /// How many were scored.
    pub pairs: usize,
    /// How many had equal scores. They count as wrong.
    pub ties: usize,
    /// The share that are right.
    pub accuracy: f64,
}

/// One pair.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    /// The sentences.
    pub pair: Pair,
    /// The good one's score.
    pub good_score: f64,
    /// The bad one's.
    pub bad_score: f64,
}

impl Item {
    /// Whether the good sentence has the higher score.
    pub fn is_right(&self) -> bool {
        self.good_score > self.bad_score
    }
}

impl MinimalPairs {
    fn of(items: Vec<Item>, left_out: LeftOut) -> Option<Self> {
        let mut by_paradigm = BTreeMap::<&str, Vec<&Item>>::new();
        for item in &items {
            by_paradigm.entry(&item.pair.paradigm).or_default().push(item);
        }
        let paradigm = |(name, items): (&str, Vec<&Item>)| Paradigm {
            paradigm: name.into(),
            pairs: items.len(),
            ties: items.iter().filter(|item| item.good_score == item.bad_score).count(),
            accuracy: items.iter().filter(|item| item.is_right()).count() as f64 / items.len() as f64,
        };
        let paradigms: Vec<Paradigm> = by_paradigm.into_iter().map(paradigm).collect();
        if paradigms.is_empty() {
            return None;
        }
        let accuracy = stats::mean(&paradigms.iter().map(|paradigm| paradigm.accuracy).collect::<Vec<_>>());
        // A mean of unequal paradigms is only as certain as a share of this many pairs.
        let reciprocals: f64 = paradigms.iter().map(|paradigm| 1.0 / paradigm.pairs as f64).sum();
        let effective_pairs = (paradigms.len().pow(2) as f64 / reciprocals).round() as usize;
        let interval = stats::wilson(accuracy, effective_pairs);
        Some(Self { accuracy, interval, pairs: items.len(), paradigms, left_out, items })
    }
}

impl Evaluation for MinimalPairs {
    const NAME: &str = "minimal-pairs";
    const NEEDS_TRAINING: bool = true;

    fn options(&self) -> impl Serialize {}

    fn left_out(&self) -> &LeftOut {
        &self.left_out
    }

    fn score(&self) -> Option<Score> {
        Some(Score { measure: "accuracy", value: self.accuracy, interval: Some(self.interval), items: self.pairs })
    }

    fn item_names(&self) -> Vec<String> {
        self.items.iter().map(|item| format!("{} / {}", item.pair.good, item.pair.bad)).collect()
    }

    fn narrowed(&self, kept: &[bool], left_out: LeftOut, _: Option<&Level>) -> Option<Self> {
        Self::of(only(&self.items, kept), left_out)
    }

    /// The pairs of a paradigm come from one template and are far from independent, so paradigms are the cases,
    /// unless there is only one.
    fn tests_against(&self, lower: &Self) -> Vec<Test> {
        if self.paradigms.len() > 1 {
            Test::over_items("accuracy", [&self.paradigms, &lower.paradigms], |set| &set.paradigm, |set| set.accuracy)
        } else {
            Test::over_items("accuracy", [&self.items, &lower.items], |item| &item.pair, |item| item.is_right().into())
        }
    }
}

/// Scores the pairs whose words `level` has.
pub fn evaluate(level: &Subject, set: &PairSet) -> Result<MinimalPairs> {
    let rules = level.header().settings.rules;
    let mut left_out = LeftOut::default();
    let mut kept = Vec::new();
    let mut sentences = Vec::new();
    for pair in &set.pairs {
        let good = rules.words(&pair.good);
        let bad = rules.words(&pair.bad);
        if good == bad {
            left_out.note("sentences that have the same words", &pair.good);
        } else if good.is_empty() || bad.is_empty() {
            left_out.note("sentence with no word", &pair.good);
        } else if let Some(good) = level.find_all(&good, &mut left_out)
            && let Some(bad) = level.find_all(&bad, &mut left_out)
        {
            kept.push(pair);
            sentences.extend([good, bad]);
        }
    }
    let scores = Resonance::new(&level.level, sentences.iter().flatten().copied())?.of_sentences(&sentences);
    let mut items = Vec::new();
    for (pair, scores) in kept.into_iter().zip(scores.chunks(2)) {
        items.push(Item { pair: pair.clone(), good_score: scores[0], bad_score: scores[1] });
    }
    MinimalPairs::of(items, left_out.clone()).ok_or_else(|| level.too_few("no pair can be scored", &left_out))
}
