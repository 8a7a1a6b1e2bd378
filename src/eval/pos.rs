//! Experiment 1: each word takes the part of speech whose prototype is nearest.
//!
//! A tag's prototype is the sum of its words' unit vectors.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::tagging::Tagging;
use super::{Evaluation, LeftOut, Score, Subject, Test, only, stats};
use crate::Result;
use crate::algebra::{Matrix, dot_rows, vector};
use crate::archive::Level;
use crate::corpus::WordId;

/// The settings of [`evaluate`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Options {
    /// Words seen less often are left out.
    pub min_count: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { min_count: 5 }
    }
}

/// How well a level sorts words by part of speech (Figure 4).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pos {
    /// The settings.
    pub options: Options,
    /// The share of words nearest to their own tag's prototype, which includes them, as in the paper.
    pub accuracy: f64,
    /// Wilson's 95% interval of `accuracy`.
    pub interval: [f64; 2],
    /// The accuracy when each word is first taken out of its prototype.
    pub leave_one_out: f64,
    /// One over the number of tags.
    pub chance: f64,
    /// The accuracy of always answering the commonest tag.
    pub commonest_share: f64,
    /// The number of words scored.
    pub words: usize,
    /// The gold words not scored.
    pub left_out: LeftOut,
    /// The tags, commonest first.
    pub tags: Vec<String>,
    /// `confusion[gold][predicted]` counts words, with tags in the order of `tags`.
    pub confusion: Vec<Vec<usize>>,
    /// Each word, most frequent first.
    pub items: Vec<Item>,
}

/// One word's tags.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Item {
    /// The word.
    pub word: String,
    /// Its gold tag.
    pub tag: String,
    /// The tag of the nearest prototype.
    pub predicted: String,
    /// The same, with the word taken out of its own prototype.
    pub leave_one_out: String,
}

impl Item {
    fn is_right(&self) -> bool {
        self.predicted == self.tag
    }

    fn is_right_left_out(&self) -> bool {
        self.leave_one_out == self.tag
    }
}

impl Evaluation for Pos {
    const NAME: &str = "pos";

    fn options(&self) -> impl Serialize {
        self.options
    }

    fn left_out(&self) -> &LeftOut {
        &self.left_out
    }

    /// Not `accuracy`: with a few hundred words that is near 1 for random vectors, and falls as a model learns.
    fn score(&self) -> Option<Score> {
        let interval = Some(stats::wilson(self.leave_one_out, self.words));
        Some(Score { measure: "leave_one_out", value: self.leave_one_out, interval, items: self.words })
    }

    fn item_names(&self) -> Vec<String> {
        self.items.iter().map(|item| item.word.clone()).collect()
    }

    /// Prototypes of more words would give other answers, so the level is scored again.
    fn narrowed(&self, kept: &[bool], left_out: LeftOut, level: Option<&Level>) -> Option<Self> {
        let tagging = Tagging::new("", only(&self.items, kept).into_iter().map(|item| (item.word, item.tag)));
        let result = evaluate(&Subject::new(level?).ok()?, &tagging, self.options).ok()?;
        Some(Self { left_out: LeftOut([left_out.0, result.left_out.0].concat()), ..result })
    }

    fn tests_against(&self, lower: &Self) -> Vec<Test> {
        let test = |measure, is_right: fn(&Item) -> bool| {
            Test::over_items(measure, [&self.items, &lower.items], |item| &item.word, |item| is_right(item).into())
        };
        [test("accuracy", Item::is_right), test("leave_one_out", Item::is_right_left_out)].concat()
    }
}

/// Classifies the words of `tagging`.
pub fn evaluate(level: &Subject, tagging: &Tagging, options: Options) -> Result<Pos> {
    let mut left_out = LeftOut::default();
    let mut by_tag = BTreeMap::<&str, Vec<WordId>>::new();
    for (id, tag) in tagging.tags(level, options.min_count, &mut left_out) {
        by_tag.entry(tag).or_default().push(id);
    }
    let (mut classes, lone): (Vec<_>, Vec<_>) = by_tag.into_iter().partition(|(_, words)| words.len() > 1);
    for (_, words) in lone {
        left_out.note("the only word with its tag", level.word(words[0]));
    }
    if classes.len() < 2 {
        return Err(level.too_few("fewer than two tags have two words each", &left_out));
    }
    classes.sort_by_key(|(_, words)| Reverse(words.len()));
    let (tags, classes): (Vec<&str>, Vec<Vec<WordId>>) = classes.into_iter().unzip();
    let mut words: Vec<(WordId, usize)> =
        classes.iter().enumerate().flat_map(|(tag, words)| words.iter().map(move |&id| (id, tag))).collect();
    words.sort_unstable();

    let mut confusion = vec![vec![0; tags.len()]; tags.len()];
    let mut items = Vec::new();
    for (&(id, tag), answers) in words.iter().zip(classify(level, &classes, &words)) {
        confusion[tag][answers[0]] += 1;
        let [predicted, leave_one_out] = answers.map(|answer| tags[answer].into());
        items.push(Item { word: level.word(id).into(), tag: tags[tag].into(), predicted, leave_one_out });
    }
    let share =
        |is_right: fn(&Item) -> bool| items.iter().filter(|item| is_right(item)).count() as f64 / items.len() as f64;
    let accuracy = share(Item::is_right);
    Ok(Pos {
        options,
        accuracy,
        interval: stats::wilson(accuracy, items.len()),
        leave_one_out: share(Item::is_right_left_out),
        chance: 1.0 / tags.len() as f64,
        commonest_share: classes[0].len() as f64 / items.len() as f64,
        words: items.len(),
        left_out,
        tags: tags.into_iter().map(String::from).collect(),
        confusion,
        items,
    })
}

/// For each word and its class, the nearest class with the word in its prototype, and without.
fn classify(level: &Subject, classes: &[Vec<WordId>], words: &[(WordId, usize)]) -> Vec<[usize; 2]> {
    let dim = level.units().width();
    let sums = Matrix::from_fn(classes.len(), dim, |class, sum| {
        for &id in &classes[class] {
            vector::add(sum, 1.0, level.unit(id));
        }
    });
    let mut prototypes = sums.clone();
    prototypes.normalize_rows();
    let block = |words: &[(WordId, usize)]| {
        let units: Vec<f32> = words.iter().map(|&(id, _)| level.unit(id)).collect::<Vec<_>>().concat();
        let mut cosines = vec![0.0; words.len() * classes.len()];
        dot_rows(&units, prototypes.values(), dim, &mut cosines);
        let answer = |(&(id, class), cosines): (&(WordId, usize), &mut [f32])| {
            let with_word = nearest(cosines);
            let mut others = sums.row(class).to_vec();
            vector::add(&mut others, -1.0, level.unit(id));
            cosines[class] = vector::cosine(&others, level.unit(id)) as f32;
            [with_word, nearest(cosines)]
        };
        words.iter().zip(cosines.chunks_mut(classes.len())).map(answer).collect::<Vec<_>>()
    };
    words.par_chunks(128).flat_map_iter(block).collect()
}

/// The place of the highest cosine, or the first of several.
fn nearest(cosines: &[f32]) -> usize {
    let mut best = 0;
    for (at, &cosine) in cosines.iter().enumerate() {
        if cosine > cosines[best] {
            best = at;
        }
    }
    best
}
