//! Spearman's correlation between cosines and human ratings of word pairs, as in SimLex-999, WordSim-353 and MEN.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::comparison::shared_items;
use super::{Evaluation, Gold, LeftOut, Over, Score, Subject, Test, only, stats};
use crate::algebra::vector;
use crate::archive::Level;
use crate::table::{Column, Table};
use crate::{Error, Result};

const COLUMNS: [Column; 3] = [
    Column::word(&["word1", "w1", "worda"]),
    Column::word(&["word2", "w2", "wordb"]),
    Column::number(&["score", "simlex999", "humanmean", "similarity", "relatedness", "rating"]),
];

/// Rated pairs of words.
pub struct Ratings {
    /// Where they came from.
    pub gold: Gold,
    pairs: Vec<([String; 2], f64)>,
}

impl Ratings {
    /// Pairs with their ratings, under a name for results to show.
    pub fn new(name: impl AsRef<Path>, pairs: Vec<([String; 2], f64)>) -> Result<Self> {
        if let Some((words, _)) = pairs.iter().find(|(_, rating)| !rating.is_finite()) {
            return Err(Error::invalid(format!("the rating of {words:?} is not a finite number")));
        }
        Ok(Self { gold: Gold::new(name, &pairs), pairs })
    }

    /// Reads a table of two words and a rating. `columns` is empty, or names those three.
    pub fn read(path: &Path, columns: &[String]) -> Result<Self> {
        let table = Table::read(path, &COLUMNS, columns)?;
        let mut pairs = Vec::new();
        for row in &table.rows {
            let words = [table.text(row, 0)?, table.text(row, 1)?];
            pairs.push((words.map(String::from), table.number(row, 2)?));
        }
        let mut ratings = Self::new(path, pairs)?;
        ratings.gold.read_as(table.account);
        Ok(ratings)
    }
}

/// How well a level's cosines follow the ratings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Similarity {
    /// The correlation.
    pub spearman: f64,
    /// Its 95% interval, given more than three pairs.
    pub interval: Option<[f64; 2]>,
    /// The number of pairs scored.
    pub pairs: usize,
    /// The pairs not scored.
    pub left_out: LeftOut,
    /// Each pair, in the file's order.
    pub items: Vec<Item>,
}

/// One pair.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    /// The words, as the file has them.
    pub words: [String; 2],
    /// Their rating.
    pub rating: f64,
    /// Their cosine.
    pub cosine: f64,
}

impl Similarity {
    fn of(items: Vec<Item>, left_out: LeftOut) -> Option<Self> {
        let (ratings, cosines): (Vec<f64>, Vec<f64>) = items.iter().map(|item| (item.rating, item.cosine)).unzip();
        let spearman = stats::spearman(&ratings, &cosines)?;
        let interval = stats::spearman_interval(spearman, items.len());
        Some(Self { spearman, interval, pairs: items.len(), left_out, items })
    }
}

impl Evaluation for Similarity {
    const NAME: &str = "similarity";

    fn options(&self) -> impl Serialize {}

    fn left_out(&self) -> &LeftOut {
        &self.left_out
    }

    fn score(&self) -> Option<Score> {
        Some(Score { measure: "spearman", value: self.spearman, interval: self.interval, items: self.pairs })
    }

    fn item_names(&self) -> Vec<String> {
        self.items.iter().map(|item| item.words.join(" ")).collect()
    }

    fn narrowed(&self, kept: &[bool], left_out: LeftOut, _: Option<&Level>) -> Option<Self> {
        Self::of(only(&self.items, kept), left_out)
    }

    /// A correlation is the mean product of standardised ranks, so each pair has a share of it in each level.
    fn tests_against(&self, lower: &Self) -> Vec<Test> {
        let both = shared_items(&self.items, &lower.items, |item| &item.words);
        let ratings = standard_ranks(both.iter().map(|(upper, _)| upper.rating).collect());
        let upper = standard_ranks(both.iter().map(|(upper, _)| upper.cosine).collect());
        let lower = standard_ranks(both.iter().map(|(_, lower)| lower.cosine).collect());
        let shares = (0..both.len()).map(|pair| (ratings[pair] * upper[pair], ratings[pair] * lower[pair]));
        Test::paired("spearman", Over::Items, shares).into_iter().collect()
    }
}

/// The ranks of `values`, with a mean of 0 and a variance of 1.
fn standard_ranks(values: Vec<f64>) -> Vec<f64> {
    let ranks = stats::ranks(&values);
    let middle = stats::mean(&ranks);
    let spread = (ranks.iter().map(|rank| (rank - middle).powi(2)).sum::<f64>() / ranks.len() as f64).sqrt();
    ranks.into_iter().map(|rank| if spread > 0.0 { (rank - middle) / spread } else { 0.0 }).collect()
}

/// Scores the pairs whose words `level` has.
pub fn evaluate(level: &Subject, ratings: &Ratings) -> Result<Similarity> {
    let mut left_out = LeftOut::default();
    let item = |(words, rating): &([String; 2], f64)| {
        let ids = level.find_all(words, &mut left_out)?;
        // In single precision, like the vectors, so that each word's cosine with itself ties at 1.
        let cosine = vector::cosine(level.unit(ids[0]), level.unit(ids[1])) as f32;
        Some(Item { words: words.clone(), rating: *rating, cosine: cosine.into() })
    };
    let items: Vec<Item> = ratings.pairs.iter().filter_map(item).collect();
    Similarity::of(items, left_out.clone())
        .ok_or_else(|| level.too_few("a correlation needs pairs that differ in rating and in cosine", &left_out))
}
