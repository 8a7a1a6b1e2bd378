//! Table 2 and Figure 3: the word pairs whose cosines rise and fall most from one level to the next.
//!
//! Pairs are taken greedily, largest change first, and a pair is passed over if either word is taken. The changes
//! are computed a block at a time, and only the largest are kept. If those run out, the free words are scanned again.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::sync::Mutex;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::tagging::{OR, Tagging};
use super::{Evaluation, Gold, LeftOut, Score, Subject, check_range, cosines, scaled_floor, stats};
use crate::Result;
use crate::algebra::{Matrix, vector};
use crate::archive::LevelNumber;
use crate::corpus::WordId;

/// How many candidates one scan keeps for each direction.
const CANDIDATES: usize = 1 << 20;

/// The side of a block of changes.
const BLOCK: usize = 512;

/// The settings of [`evaluate`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Options {
    /// How many pairs to find in each direction.
    pub count: usize,
    /// Words seen less often are left out. The default is 1,000 per 145 million tokens.
    pub min_count: Option<u64>,
}

impl Default for Options {
    fn default() -> Self {
        Self { count: 500, min_count: None }
    }
}

/// The pairs that change most between two levels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pairs {
    /// The settings.
    pub options: Options,
    /// The level that this one is compared with.
    pub below: LevelNumber,
    /// The digest of its vectors.
    pub below_digest: String,
    /// The frequency floor that applied.
    pub min_count: u64,
    /// The number of words that pairs were made of.
    pub words: usize,
    /// The words not used.
    pub left_out: LeftOut,
    /// The pairs with the largest change, largest first.
    pub rising: Direction,
    /// The pairs with the smallest change, which is usually a fall, smallest first.
    pub falling: Direction,
}

/// The pairs at one extreme.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Direction {
    /// How many pairs are exact, partial and mismatched, in that order. Empty without tags.
    pub matches: Vec<Tally>,
    /// The pairs.
    pub pairs: Vec<Pair>,
}

/// How two words' sets of tags agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Match {
    /// The same set.
    Exact,
    /// Some tag in common.
    Partial,
    /// None.
    Mismatch,
}

impl Match {
    /// The name that results use.
    pub fn name(self) -> &'static str {
        ["exact", "partial", "mismatch"][self as usize]
    }

    fn of(a: &str, b: &str) -> Self {
        if a == b {
            Self::Exact
        } else if a.split(OR).any(|tag| b.split(OR).any(|other| tag == other)) {
            Self::Partial
        } else {
            Self::Mismatch
        }
    }
}

/// How many pairs agree in one way, beside chance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    /// The kind of agreement.
    pub kind: Match,
    /// The number of pairs.
    pub count: usize,
    /// Their share of the pairs found.
    pub share: f64,
    /// The share among all pairs of the words used.
    pub chance: f64,
    /// The two-sided binomial test of `count` against `chance`.
    pub p: f64,
}

/// Two words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pair {
    /// The words, the more frequent first.
    pub words: [String; 2],
    /// Their cosine in the level below.
    pub below: f64,
    /// Their cosine in this level.
    pub cosine: f64,
    /// Their tags, if tags were given.
    pub tags: Option<[String; 2]>,
    /// How those agree.
    pub agreement: Option<Match>,
}

impl Evaluation for Pairs {
    const NAME: &str = "pairs";

    fn options(&self) -> impl Serialize {
        self.options
    }

    fn left_out(&self) -> &LeftOut {
        &self.left_out
    }

    /// The share of rising pairs with the same tags.
    fn score(&self) -> Option<Score> {
        let share = self.rising.matches.first()?.share;
        let items = self.rising.pairs.len();
        Some(Score { measure: "exact matches", value: share, interval: Some(stats::wilson(share, items)), items })
    }
}

/// What a result of [`evaluate`] was scored on.
pub fn gold(tagging: Option<&Tagging>) -> Gold {
    tagging.map_or_else(|| Gold::new("untagged", &()), |tagging| tagging.gold.clone())
}

/// Finds the pairs that change most from `below` to `level`, among the words of `tagging`, or else all words.
pub fn evaluate(level: &Subject, below: &Subject, tagging: Option<&Tagging>, options: Options) -> Result<Pairs> {
    check_range("count", options.count, 1..=1_000_000)?;
    let vocabulary = &level.header().vocabulary;
    let min_count = options.min_count.unwrap_or_else(|| scaled_floor(1000, level.fewest_tokens()));
    let mut left_out = LeftOut::default();
    let listed: Vec<(WordId, &str)> = match tagging {
        Some(tagging) => tagging.tags(level, min_count, &mut left_out),
        None => {
            let find = |word: &String| level.find(word, min_count).map_err(|lack| left_out.note(lack, word)).ok();
            vocabulary.words().iter().filter_map(find).map(|id| (id, "")).collect()
        }
    };
    let mut upper = Vec::new();
    let mut lower = Vec::new();
    let mut tags = Vec::new();
    for (id, tag) in listed {
        let Ok(id_below) = below.find(level.word(id), 1) else {
            left_out.note("word not in the level below", level.word(id));
            continue;
        };
        upper.push(id);
        lower.push(id_below);
        tags.push(tag);
    }
    if upper.len() < 2 {
        return Err(level.too_few("fewer than two words can be paired", &left_out));
    }
    let after = level.gather(&upper);
    let before = below.gather(&lower);
    let chances = tagging.map(|_| chances(&tags));
    let [rising, falling] = extremes(&after, &before, options.count.min(upper.len() / 2), CANDIDATES).map(|found| {
        let pair = |[i, j]: [usize; 2]| Pair {
            words: [i, j].map(|at| level.word(upper[at]).into()),
            below: vector::dot(before.row(i), before.row(j)),
            cosine: vector::dot(after.row(i), after.row(j)),
            tags: tagging.map(|_| [i, j].map(|at| tags[at].into())),
            agreement: tagging.map(|_| Match::of(tags[i], tags[j])),
        };
        let pairs: Vec<Pair> = found.into_iter().map(pair).collect();
        let tally = |&(kind, chance): &(Match, f64)| {
            let count = pairs.iter().filter(|pair| pair.agreement == Some(kind)).count();
            let p = stats::binomial_test(count, pairs.len(), chance);
            Tally { kind, count, share: count as f64 / pairs.len() as f64, chance, p }
        };
        Direction { matches: chances.iter().flatten().map(tally).collect(), pairs }
    });
    let below_digest = below.level.memory_digest().into();
    let below = below.header().settings.level;
    Ok(Pairs { options, below, below_digest, min_count, words: upper.len(), left_out, rising, falling })
}

/// The share of each kind of agreement among all pairs of words with these tags.
fn chances(tags: &[&str]) -> [(Match, f64); 3] {
    let mut sizes = BTreeMap::<&str, usize>::new();
    for tag in tags {
        *sizes.entry(tag).or_default() += 1;
    }
    let mut pairs = [0; 3];
    for (a, size) in &sizes {
        for (b, other) in &sizes {
            pairs[Match::of(a, b) as usize] += size * (other - usize::from(a == b));
        }
    }
    let all = (tags.len() * (tags.len() - 1)) as f64;
    [Match::Exact, Match::Partial, Match::Mismatch].map(|kind| (kind, pairs[kind as usize] as f64 / all))
}

/// A pair of rows, with its change in the wanted direction.
type Candidate = (f32, [u32; 2]);

fn largest_first(a: &Candidate, b: &Candidate) -> Ordering {
    b.0.total_cmp(&a.0).then(a.1.cmp(&b.1))
}

/// The largest candidates so far. All that were dropped are at most `floor`.
struct Shortlist {
    kept: Vec<Candidate>,
    floor: f32,
}

impl Shortlist {
    fn trim(&mut self, room: usize) {
        if self.kept.len() > room {
            self.floor = self.kept.select_nth_unstable_by(room, largest_first).1.0;
            self.kept.truncate(room);
        }
    }
}

/// The `count` disjoint pairs of rows that rise most, and those that fall most. `count` is at most half the rows.
fn extremes(after: &Matrix, before: &Matrix, count: usize, room: usize) -> [Vec<[usize; 2]>; 2] {
    let mut found = [Vec::new(), Vec::new()];
    let mut free = [vec![true; after.len()], vec![true; after.len()]];
    while found.iter().any(|found| found.len() < count) {
        for ((candidates, found), free) in scan(after, before, &free, room).into_iter().zip(&mut found).zip(&mut free) {
            for [i, j] in candidates.into_iter().map(|(_, pair)| pair.map(|row| row as usize)) {
                if found.len() < count && free[i] && free[j] {
                    free[i] = false;
                    free[j] = false;
                    found.push([i, j]);
                }
            }
        }
    }
    found
}

/// For each direction, the `room` pairs of its free rows that change most, in order.
fn scan(after: &Matrix, before: &Matrix, free: &[Vec<bool>; 2], room: usize) -> [Vec<Candidate>; 2] {
    let rows = after.len();
    let lists = [(); 2].map(|()| Mutex::new(Shortlist { kept: Vec::new(), floor: f32::NEG_INFINITY }));
    let starts = |from: usize| (from..rows).step_by(BLOCK);
    let blocks: Vec<_> = starts(0).flat_map(|top| starts(top).map(move |left| (top, left))).collect();
    blocks.into_par_iter().for_each(|(top, left)| {
        let columns = left..rows.min(left + BLOCK);
        let width = columns.len();
        let [after, before] = [after, before].map(|table| cosines(table, top..rows.min(top + BLOCK), columns.clone()));
        for ((list, free), sign) in lists.iter().zip(free).zip([1.0, -1.0]) {
            let floor = list.lock().expect("no thread panicked").floor;
            let mut passed = Vec::new();
            for (i, (after, before)) in (top..).zip(after.chunks(width).zip(before.chunks(width))) {
                for (j, (after, before)) in (left..).zip(after.iter().zip(before)) {
                    let change = sign * (after - before);
                    if change >= floor && i < j && free[i] && free[j] {
                        passed.push((change, [i as u32, j as u32]));
                    }
                }
            }
            let mut list = list.lock().expect("no thread panicked");
            list.kept.append(&mut passed);
            if list.kept.len() > 2 * room {
                list.trim(room);
            }
        }
    });
    lists.map(|list| {
        let mut list = list.into_inner().expect("no thread panicked");
        list.trim(room);
        list.kept.par_sort_unstable_by(largest_first);
        list.kept
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::algebra::random;

    #[test]
    fn a_short_list_of_candidates_finds_the_same_pairs() {
        let table = |seed| Matrix::from_fn(BLOCK + 9, 8, |row, out| random::word_vector(seed, &row.to_string(), out));
        let after = table(1);
        let before = table(2);
        assert_eq!(extremes(&after, &before, 260, 40), extremes(&after, &before, 260, CANDIDATES));
    }
}
