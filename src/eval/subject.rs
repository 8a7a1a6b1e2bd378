//! A level under evaluation: which gold words it has vectors for, and the account of those that it has not.

use std::fmt;
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::algebra::{Matrix, vector};
use crate::archive::{Header, Level};
use crate::corpus::WordId;
use crate::{Error, Result};

/// A level with its memory vectors, each scaled to length one.
pub struct Subject {
    /// The level.
    pub level: Level,
    /// What the level's run is called in a batch.
    pub(super) run: String,
    units: Matrix,
    /// For each row, whether its values differ. A constant row, such as one of zeros, says nothing about its word.
    varies: Vec<bool>,
    /// The levels that must have a word too, for it to be scored.
    pub(super) peers: Vec<Arc<Header>>,
    /// A digest of their vocabularies.
    pub(super) common: Option<String>,
}

/// Why a word cannot be scored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Lack {
    Absent,
    Rare(u64),
    Constant,
    NotCommon,
}

impl fmt::Display for Lack {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Absent => write!(f, "word not in the level"),
            Self::Rare(floor) => write!(f, "word seen fewer than {floor} times"),
            Self::Constant => write!(f, "word with a constant vector"),
            Self::NotCommon => write!(f, "word that another of the levels lacks"),
        }
    }
}

impl Subject {
    /// Takes the vectors of a level, which may be in a file or in memory.
    pub fn new(level: &Level) -> Result<Self> {
        let mut units = level.memory()?;
        let scale = |row: &mut [f32]| row.iter().any(|&value| value != row[0]) && vector::normalize(row);
        let varies = units.par_rows_mut().map(scale).collect();
        Ok(Self { level: level.clone(), run: String::new(), units, varies, peers: Vec::new(), common: None })
    }

    /// Whether each peer has `word`, in a row that `fits`.
    fn peers_have(&self, word: &str, fits: impl Fn(&Header, WordId) -> bool) -> bool {
        self.peers.iter().all(|peer| peer.find(word).is_some_and(|id| fits(peer, id)))
    }

    /// Whether a word is among the `count` most frequent, here and in each peer.
    pub(super) fn is_among_commonest(&self, id: WordId, count: usize) -> bool {
        id.index() < count && self.header().usable(id, 1) && self.peers_have(self.word(id), |_, id| id.index() < count)
    }

    /// The tokens in the smallest corpus of this level and its peers, so that a floor scaled by it is the same for all.
    pub(super) fn fewest_tokens(&self) -> u64 {
        let tokens = |header: &Header| header.vocabulary.counts().iter().sum();
        let counted = self.peers.iter().filter(|peer| peer.settings.counted);
        counted.map(|peer| tokens(peer)).min().unwrap_or_else(|| tokens(self.header()))
    }

    pub(super) fn header(&self) -> &Header {
        &self.level.header
    }

    pub(super) fn word(&self, id: WordId) -> &str {
        self.header().vocabulary.word(id)
    }

    /// Every word's unit vector.
    pub(super) fn units(&self) -> &Matrix {
        &self.units
    }

    pub(super) fn unit(&self, id: WordId) -> &[f32] {
        self.units.row(id.index())
    }

    /// The unit vectors of some words, in a table of their own.
    pub(super) fn gather(&self, ids: &[WordId]) -> Matrix {
        Matrix::from_fn(ids.len(), self.units.width(), |row, out| out.copy_from_slice(self.unit(ids[row])))
    }

    /// The row of a gold word that was seen at least `min_count` times.
    pub(super) fn find(&self, text: &str, min_count: u64) -> Result<WordId, Lack> {
        let id = self.header().find(text).ok_or(Lack::Absent)?;
        if !self.header().usable(id, min_count) {
            Err(Lack::Rare(min_count))
        } else if !self.varies[id.index()] {
            Err(Lack::Constant)
        } else if !self.peers_have(text, |peer, id| peer.usable(id, min_count)) {
            Err(Lack::NotCommon)
        } else {
            Ok(id)
        }
    }

    /// The rows of all the words of an item. If one is lacking, the item is noted in `left_out`.
    pub(super) fn find_all(&self, words: &[String], left_out: &mut LeftOut) -> Option<Vec<WordId>> {
        words.iter().map(|word| self.find(word, 1).map_err(|lack| left_out.note(lack, word)).ok()).collect()
    }

    /// An error that names the level.
    pub(super) fn fault(&self, cause: impl fmt::Display) -> Error {
        Error::file(self.level.path(), cause)
    }

    /// The error for a level that leaves too little to score, with the reasons.
    pub(super) fn too_few(&self, what: &str, left_out: &LeftOut) -> Error {
        self.fault(format!("{what}; {left_out}"))
    }
}

/// The items that were left out for one reason.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Omission {
    /// Why.
    pub reason: String,
    /// How many.
    pub count: usize,
    /// The first few words or items at fault.
    pub examples: Vec<String>,
}

/// The gold items that were not scored, by reason.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeftOut(pub Vec<Omission>);

impl LeftOut {
    /// How many items were left out.
    pub fn count(&self) -> usize {
        self.0.iter().map(|omission| omission.count).sum()
    }

    /// Counts one more item.
    pub(super) fn note(&mut self, reason: impl fmt::Display, example: &str) {
        let reason = reason.to_string();
        let at = self.0.iter().position(|omission| omission.reason == reason).unwrap_or(self.0.len());
        if at == self.0.len() {
            self.0.push(Omission { reason, count: 0, examples: Vec::new() });
        }
        let Omission { count, examples, .. } = &mut self.0[at];
        *count += 1;
        if examples.len() < 4 && !examples.iter().any(|known| known == example) {
            examples.push(example.into());
        }
    }
}

impl fmt::Display for LeftOut {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} left out", self.count())?;
        for Omission { reason, count, examples } in &self.0 {
            let examples: Vec<_> = examples.iter().map(|example| format!("{example:?}")).collect();
            write!(f, "\n  {count}: {reason}, such as {}", examples.join(", "))?;
        }
        Ok(())
    }
}
