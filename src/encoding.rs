//! A user's own sequences of words as vectors, bound as training binds them.
//!
//! An n-gram is its words' environment vectors, folded from the left with `g ← (P_before g) * e`. A blank is `Φ`.

use crate::algebra::Matrix;
use crate::corpus::WordId;
use crate::engine::{Bind, Factor, Plan, Planner};
use crate::model::{Blank, BlankEncoder};
use crate::query::{Answer, Cloze, Lexicon};
use crate::text::Rules;
use crate::{Error, Result};

/// The most places in a sequence.
const LONGEST: usize = 10_000;

/// Words in order, of which one may be left blank.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sequence(Vec<Option<String>>);

impl Sequence {
    /// A sequence of these `places`, where `None` is the blank.
    pub fn new(places: Vec<Option<String>>) -> Result<Self> {
        if !(2..=LONGEST).contains(&places.len()) {
            return Err(Error::invalid(format!("a sequence has 2 to {LONGEST} places, not {}", places.len())));
        }
        if places.iter().filter(|place| place.is_none()).count() > 1 {
            return Err(Error::invalid("a sequence has one blank at most"));
        }
        Ok(Self(places))
    }

    /// The words that `rules` find in `text`, where `_` is the blank.
    pub fn parse(text: &str, rules: Rules) -> Result<Self> {
        let words = |text: &str| rules.words(text).into_iter().map(Some);
        let is_blank = |chunk: &str| chunk.contains('_') && !chunk.contains(char::is_alphanumeric);
        match text.parse() {
            Ok(Cloze { before, after }) => Self::new(words(&before).chain([None]).chain(words(&after)).collect()),
            Err(fault) if text.split_whitespace().any(is_blank) => Err(fault),
            Err(_) => Self::new(words(text).collect()),
        }
    }
}

/// Which n-grams of a sequence are added up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grams {
    /// Only the whole sequence.
    Whole,
    /// With a blank, what training adds to a word in its place. Without, every run of `min_n` to `max_n` words.
    Learned,
}

/// A vector for each of `sequences`, unless the level lacks some of their words.
pub fn encode(lexicon: &Lexicon, sequences: &[Sequence], grams: Grams) -> Result<Answer<Matrix>> {
    let level = lexicon.level();
    let model = level.header.settings.model.original();
    let ngrams = match grams {
        Grams::Whole => None,
        Grams::Learned => Some(model.ngrams().ok_or_else(|| {
            Error::file(level.path(), "this level has learned no n-grams, so it does not say which to add up")
        })?),
    };
    let mut words: Vec<&String> = sequences.iter().flat_map(|sequence| sequence.0.iter().flatten()).collect();
    words.sort_unstable();
    words.dedup();
    let mut rows = Vec::new();
    let mut missing = Vec::new();
    for word in &words {
        match lexicon.find(word) {
            Ok(row) => rows.push(row),
            Err(lack) => missing.push(lack),
        }
    }
    if !missing.is_empty() {
        return Ok(Err(missing));
    }
    // The vectors of level 0, and imported ones, are built from nothing.
    let table = if level.has("environment") { "environment" } else { "memory" };
    let known = level.gather(table, &rows)?;
    let boundary = level.header.basis.boundary();
    let boundary_id = WordId(known.len() as u32);
    let environment = Matrix::from_fn(known.len() + 1, known.width(), |row, out| {
        out.copy_from_slice(if row < known.len() { known.row(row) } else { &boundary });
    });

    let has_boundaries = grams == Grams::Learned && model.has_boundaries();
    let id = |word: &String| WordId(words.partition_point(|&other| other < word) as u32);
    let mut placed = Vec::new();
    for Sequence(places) in sequences {
        let ids: Vec<WordId> = places.iter().map(|place| place.as_ref().map_or(boundary_id, id)).collect();
        placed.push(match places.iter().position(Option::is_none) {
            Some(at) if has_boundaries => ([&[boundary_id], &ids[..], &[boundary_id]].concat(), at + 1),
            // With no blank, the place lies past the end.
            at => (ids, at.unwrap_or(places.len())),
        });
    }
    let blanks: Vec<Blank> = placed.iter().map(|(words, at)| Blank { words, at: *at }).collect();
    let plan = |len, at| match ngrams {
        Some(ngrams) if at < len => (ngrams.plan(len, at..at + 1), ngrams.adds_placeholder()),
        Some(ngrams) => (plan_runs(len, at, ngrams.min_n(), ngrams.max_n()), false),
        None => (plan_runs(len, at, len, len), false),
    };
    let encoder = BlankEncoder::new(&level.header.basis, &environment)?;
    let vectors = encoder.map_plans(plan, &blanks, |_, vector| vector.to_vec());
    Ok(Ok(Matrix::from_fn(vectors.len(), known.width(), |row, out| out.copy_from_slice(&vectors[row]))))
}

/// The plan for the sum of all runs of `min_n` to `max_n` among `len` places, with `Φ` at `blank`.
fn plan_runs(len: usize, blank: usize, min_n: usize, max_n: usize) -> Plan {
    let factor = |place: usize| if place == blank { Factor::Placeholder } else { Factor::Word(place as u32) };
    let mut planner = Planner::default();
    let mut total = None;
    for start in 0..(len + 1).saturating_sub(min_n) {
        let mut chain = None;
        for (n, place) in (1..=max_n).zip(start..len) {
            let plus = total.filter(|_| n >= min_n);
            let bound = planner.bind(Bind { chain, impulse: n == 1, factor: factor(place), plus });
            chain = Some(bound.product);
            if n >= min_n {
                total = Some(bound.total);
            }
        }
    }
    if let Some(total) = total {
        planner.emit(total, 0);
    }
    planner.finish()
}
