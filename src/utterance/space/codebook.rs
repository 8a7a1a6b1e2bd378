//! The weight and the vector of every feature.
//!
//! | feature | vector |
//! |---|---|
//! | `word:fish` | the index vector of `fish`, as in the word models |
//! | `role:agent=fish` | that vector, permuted by the permutation of `agent` |
//! | `fact:genre=news` | the index vector of `fact:news`, multiplied by the key of `genre` |
//! | `dense:fish` | the word's vector in a level, as long as an index vector and followed by zeros |
//! | any other | the index vector of its whole name |

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::algebra::key::Key;
use crate::algebra::sparse::{IndexSpace, IndexVector};
use crate::algebra::{Dim, Matrix, Permutation, vector};
use crate::archive::space::{Features, Strings};
use crate::utterance::features::roles::ROLES;
use crate::utterance::{Families, Family, Settings, Weights};
use crate::{Error, Result, Setting};

/// Each key takes memory in proportion to the dimension.
const MOST_FACT_KEYS: usize = 1000;

/// What the seed gives to any name, whether or not a space holds it.
struct Encoder {
    index: IndexSpace,
    /// The inverse of each role's permutation.
    roles: FxHashMap<&'static str, Permutation>,
    keys: FxHashMap<String, Key>,
    weights: Weights,
    utterances: f64,
}

impl Encoder {
    fn new(settings: &Settings, utterances: usize) -> Result<Self> {
        let &Settings { seed, dim, nonzeros, weights, .. } = settings;
        let role = |role| (role, Permutation::new(seed, &format!("role:{role}"), dim).inverse());
        if settings.fact_keys().count() > MOST_FACT_KEYS {
            return Err(Error::invalid(format!("{} may name at most {MOST_FACT_KEYS} keys", Setting("facts"))));
        }
        Ok(Self {
            index: IndexSpace::new(seed, dim, nonzeros)?,
            roles: ROLES.into_iter().map(role).collect(),
            keys: settings.fact_keys().map(|key| (key.into(), Key::new(seed, key, dim))).collect(),
            weights,
            utterances: utterances as f64,
        })
    }

    /// A dense feature has no index vector, nor has a fact that is only kept.
    fn index_vector(&self, name: &str) -> Option<IndexVector> {
        let (family, rest) = Family::split(name)?;
        Some(match (family, rest.split_once('=')) {
            (Family::Dense, _) => return None,
            (Family::Words, _) => self.index.vector(rest),
            (Family::Roles, Some((role, filler))) => self.index.vector(filler).permuted(self.roles.get(role)?),
            (Family::Facts, Some((key, value))) => {
                self.index.vector(&format!("fact:{value}")).multiplied(self.keys.get(key)?)
            }
            _ => self.index.vector(name),
        })
    }

    /// The family's weight. For a word, times its inverse frequency, scaled so that a word seen once has 1.
    fn weight(&self, name: &str, count: u32) -> f32 {
        let Some((family, rest)) = Family::split(name) else { return 0.0 };
        let weight = self.weights.of(family);
        if family.is_of_words() {
            let rarity = libm::log1p(self.utterances / f64::from(count.max(1))) / libm::log1p(self.utterances);
            return weight * rarity as f32;
        }
        let has_key = || rest.split_once('=').is_some_and(|(key, _)| self.keys.contains_key(key));
        if family == Family::Facts && !has_key() { 0.0 } else { weight }
    }
}

/// The features of a space, numbered in the order of their names.
pub struct Codebook {
    /// What is stored of them.
    pub features: Features,
    encoder: Encoder,
    dim: Dim,
    nonzeros: usize,
    dense: Range<usize>,
}

impl Codebook {
    /// The codebook of sorted `names`, of which `counts` of all `utterances` hold each.
    pub fn new(
        settings: &Settings,
        utterances: usize,
        names: Strings,
        counts: Vec<u32>,
        dense: Option<Matrix>,
    ) -> Result<Self> {
        let encoder = Encoder::new(settings, utterances)?;
        let nonzeros = settings.nonzeros;
        let weights = counts.par_iter().enumerate().map(|(id, &count)| encoder.weight(names.get(id), count)).collect();
        let mut places = vec![0; names.len() * nonzeros];
        let mut signs = vec![0; names.len() * nonzeros];
        let rows = places.par_chunks_mut(nonzeros).zip(signs.par_chunks_mut(nonzeros));
        rows.enumerate().for_each(|(id, (places, signs))| {
            let Some(vector) = encoder.index_vector(names.get(id)) else { return };
            for (at, &(place, sign)) in vector.entries().iter().enumerate() {
                places[at] = place;
                signs[at] = sign;
            }
        });
        Self::stored(settings, utterances, Features { names, counts, weights, places, signs, dense })
    }

    /// The codebook that a file holds.
    pub fn stored(settings: &Settings, utterances: usize, features: Features) -> Result<Self> {
        let dense = features.names.starting_with(Family::Dense.prefix());
        if dense.len() != features.dense.as_ref().map_or(0, Matrix::len) {
            return Err(Error::invalid("its dense words and their vectors differ in number"));
        }
        let encoder = Encoder::new(settings, utterances)?;
        Ok(Self { features, encoder, dim: settings.dim, nonzeros: settings.nonzeros, dense })
    }

    /// The length of each vector.
    pub fn dim(&self) -> usize {
        self.dim.get()
    }

    /// The squared length of every feature's vector.
    pub fn energy(&self) -> f32 {
        self.nonzeros as f32
    }

    /// The name of a feature.
    pub fn name(&self, id: u32) -> &str {
        self.features.names.get(id as usize)
    }

    /// The number of the feature called `name`.
    pub fn id(&self, name: &str) -> Option<u32> {
        self.features.names.find(name).map(|id| id as u32)
    }

    /// What a feature's vector is multiplied by in an utterance.
    #[inline]
    pub fn weight(&self, id: u32) -> f32 {
        self.features.weights[id as usize]
    }

    /// The weight of the feature called `name`, which need not be in the space.
    pub fn weight_of(&self, name: &str) -> f32 {
        self.id(name).map_or_else(|| self.encoder.weight(name, 0), |id| self.weight(id))
    }

    /// The numbers of a family's features.
    pub fn range(&self, family: Family) -> Range<usize> {
        self.features.names.starting_with(family.prefix())
    }

    /// Whether a feature adds to the vector of some utterance. A level brings words that none holds, and a fact may
    /// have no weight.
    pub fn is_in_use(&self, id: u32) -> bool {
        self.features.counts[id as usize] > 0 && self.weight(id) > 0.0
    }

    /// The features of `family` that are in use.
    pub fn in_use(&self, family: Family) -> impl Iterator<Item = u32> {
        self.range(family).map(|id| id as u32).filter(|&id| self.is_in_use(id))
    }

    /// The key and the value of a feature that is a fact.
    pub fn fact(&self, id: u32) -> (&str, &str) {
        let fact = &self.name(id)[Family::Facts.prefix().len()..];
        fact.split_once('=').unwrap_or((fact, ""))
    }

    /// The key of each kind of fact, with the numbers of its features.
    pub fn fact_keys(&self) -> Vec<(&str, Range<usize>)> {
        let mut keys: Vec<(&str, Range<usize>)> = Vec::new();
        for id in self.range(Family::Facts) {
            let (key, _) = self.fact(id as u32);
            match keys.last_mut() {
                Some((last, ids)) if *last == key => ids.end = id + 1,
                _ => keys.push((key, id..id + 1)),
            }
        }
        keys
    }

    /// The values that an utterance with the features `held` has for one key, whose features are `ids`.
    pub fn fact_values(&self, held: &[u32], ids: &Range<usize>) -> Vec<&str> {
        held.iter().filter(|&&id| ids.contains(&(id as usize))).map(|&id| self.fact(id).1).collect()
    }

    /// For each feature, whether it is of one of `families`.
    pub fn mask(&self, families: Families) -> Vec<bool> {
        let mut mask = vec![false; self.features.names.len()];
        for family in families.iter() {
            mask[self.range(family)].fill(true);
        }
        mask
    }

    #[inline]
    fn dense_row(&self, id: u32) -> Option<&[f32]> {
        let id = id as usize;
        self.features.dense.as_ref().filter(|_| self.dense.contains(&id)).map(|dense| dense.row(id - self.dense.start))
    }

    #[inline]
    fn entries(&self, id: u32) -> impl Iterator<Item = (usize, f32)> {
        let span = id as usize * self.nonzeros..(id as usize + 1) * self.nonzeros;
        let places = &self.features.places[span.clone()];
        let signs = &self.features.signs[span];
        places.iter().zip(signs).map(|(&place, &sign)| (usize::from(place), f32::from(sign)))
    }

    /// `sum += scale × vector(id)`.
    #[inline]
    pub fn add(&self, id: u32, scale: f32, sum: &mut [f32]) {
        match self.dense_row(id) {
            Some(row) => vector::add(&mut sum[..row.len()], scale, row),
            None => self.entries(id).for_each(|(place, sign)| sum[place] += scale * sign),
        }
    }

    /// `vector(id) · v`.
    #[inline]
    pub fn dot(&self, id: u32, v: &[f32]) -> f32 {
        match self.dense_row(id) {
            Some(row) => vector::dot(row, &v[..row.len()]) as f32,
            None => self.entries(id).map(|(place, sign)| sign * v[place]).sum(),
        }
    }

    /// Writes the vector of an utterance with the features `ids`.
    pub fn compose(&self, ids: impl IntoIterator<Item = u32>, out: &mut [f32]) {
        out.fill(0.0);
        for id in ids {
            self.add(id, self.weight(id), out);
        }
    }

    /// The vector of an utterance with the features `names`, which need not be in the space.
    pub fn vector(&self, names: &[String]) -> Vec<f32> {
        let mut sum = vec![0.0; self.dim()];
        for name in names {
            if let Some(id) = self.id(name) {
                self.add(id, self.weight(id), &mut sum);
            } else if let Some(new) = self.encoder.index_vector(name) {
                new.add_to(self.encoder.weight(name, 0), &mut sum);
            }
        }
        sum
    }
}
