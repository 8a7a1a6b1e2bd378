//! A user's own words, to map.

use std::collections::HashMap;
use std::path::Path;

use crate::eval::stats;
use crate::table::{self, Account, Column, Table};
use crate::{Error, Result};

const GROUP: Column = Column::label(&["group", "category", "class", "condition"]).optional();

/// More dots than this cannot be told apart.
const MAX_WORDS: usize = 1000;

/// A column with more different numbers than this is a measure, such as a reaction time, and not a code for groups.
const MAX_CODES: usize = 8;

/// Words to map, each perhaps in a group that gives it its colour.
pub struct WordList {
    pub(super) name: String,
    pub(super) words: Vec<(String, Option<String>)>,
    /// How the file was read, if the words came from one.
    pub account: Option<Account>,
}

impl WordList {
    /// Words with their groups, under a name for the caption. Groups that differ only in case are one.
    pub fn new(name: &str, mut words: Vec<(String, Option<String>)>) -> Result<Self> {
        if words.len() > MAX_WORDS {
            return Err(Error::invalid(format!("{name}: a map takes at most {MAX_WORDS} words, not {}", words.len())));
        }
        let mut spellings = HashMap::new();
        for group in words.iter_mut().filter_map(|(_, group)| group.as_mut()) {
            *group = spellings.entry(group.to_lowercase()).or_insert_with(|| group.clone()).clone();
        }
        Ok(Self { name: name.into(), words, account: None })
    }

    /// Reads a list of words, or a table of words and groups. `columns` is empty, or names the column of words and
    /// perhaps that of groups. A column of measurements is divided into quarters.
    pub fn read(path: &Path, columns: &[String]) -> Result<Self> {
        let table = Table::read(path, &[Column::WORD, GROUP], columns)?;
        let mut words = Vec::new();
        let mut numbers = Vec::new();
        for row in &table.rows {
            let group = Some(&row.cells[1]).filter(|cell| !table::is_missing_label(cell));
            numbers.extend(group.map(|_| table.number(row, 1)));
            words.push((table.text(row, 0)?.into(), group.cloned()));
        }
        if let Ok(numbers) = numbers.into_iter().collect::<Result<Vec<f64>>>()
            && let Some(quarters) = quarters(&numbers)
        {
            for (group, quarter) in words.iter_mut().filter_map(|(_, group)| group.as_mut()).zip(quarters) {
                *group = quarter;
            }
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Ok(Self { account: Some(table.account), ..Self::new(&name, words)? })
    }
}

/// For each of some measurements, the range of the quarter that it falls in.
fn quarters(numbers: &[f64]) -> Option<Vec<String>> {
    let mut distinct = numbers.to_vec();
    distinct.sort_by(f64::total_cmp);
    distinct.dedup();
    if distinct.len() <= MAX_CODES {
        return None;
    }
    let quarter = |rank: f64| ((rank - 1.0) * 4.0 / numbers.len() as f64) as usize;
    let quarters: Vec<usize> = stats::ranks(numbers).into_iter().map(quarter).collect();
    let mut ranges = [[f64::INFINITY, f64::NEG_INFINITY]; 4];
    for (&quarter, &number) in quarters.iter().zip(numbers) {
        let [low, high] = ranges[quarter];
        ranges[quarter] = [low.min(number), high.max(number)];
    }
    let describe = |quarter: usize| format!("Q{}: {} to {}", quarter + 1, ranges[quarter][0], ranges[quarter][1]);
    Some(quarters.into_iter().map(describe).collect())
}
