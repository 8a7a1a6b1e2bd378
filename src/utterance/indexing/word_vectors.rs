//! What a space takes from a level: its words' vectors, and word classes clustered from them.

use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::algebra::{Matrix, random, vector};
use crate::archive::Level;
use crate::archive::space::WordClasses;
use crate::utterance::features::token::fold;
use crate::{Error, Result};

/// The classes are fitted to this many of the most frequent words, whose vectors are the surest.
const FITTED_WORDS: usize = 4000;

const MOST_ROUNDS: usize = 20;

/// The words of a level, most frequent first, with vectors of length one.
pub struct WordVectors {
    /// The words, folded as tokens are.
    pub words: Vec<String>,
    /// Their vectors.
    pub vectors: Matrix,
}

impl WordVectors {
    /// Reads a level and takes away the direction that all its words share, which would swamp any sum of them.
    pub fn read(path: &Path) -> Result<Self> {
        let level = Level::open(path)?;
        let (header, mut memory) = (&level.header, level.memory()?);
        memory.normalize_rows();
        let mut seen = FxHashSet::default();
        let usable = header.vocabulary.ids().filter(|&id| header.usable(id, 1));
        let (words, rows): (Vec<_>, Vec<_>) = usable
            .map(|id| (fold(header.vocabulary.word(id)).into_owned(), memory.row(id.index())))
            .filter(|(word, row)| vector::norm(row) > 0.0 && seen.insert(word.clone()))
            .unzip();
        if words.len() < 2 {
            return Err(Error::file(path, "the level has fewer than two words with vectors"));
        }
        let mut mean = vec![0.0; memory.width()];
        rows.iter().for_each(|row| vector::add(&mut mean, 1.0 / rows.len() as f32, row));
        let vectors = Matrix::from_fn(rows.len(), memory.width(), |at, out| {
            out.copy_from_slice(rows[at]);
            vector::add(out, -1.0, &mean);
            vector::normalize(out);
        });
        Ok(Self { words, vectors })
    }

    /// The places of the words in the order of their text.
    pub fn sorted(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.words.len()).collect();
        order.sort_unstable_by_key(|&at| &self.words[at]);
        order
    }

    /// At most `count` classes, by k-means on the sphere. Each is named after its most frequent word, as in `[the]`.
    pub fn cluster(&self, count: usize, seed: u64) -> WordClasses {
        let fitted = self.words.len().min(FITTED_WORDS.max(4 * count));
        let mut centres = self.first_centres(fitted, count, seed);
        let mut class_of = Vec::new();
        for _ in 0..MOST_ROUNDS {
            let next = self.nearest(fitted, &centres);
            if next == class_of {
                break;
            }
            class_of = next;
            centres.par_iter_mut().enumerate().for_each(|(class, centre)| {
                centre.fill(0.0);
                let members = self.vectors.rows().zip(&class_of).filter(|&(_, &own)| own as usize == class);
                members.for_each(|(row, _)| vector::add(centre, 1.0, row));
                vector::normalize(centre);
            });
        }
        let (class_of, order) = (self.nearest(self.words.len(), &centres), self.sorted());
        let name = |class| class_of.iter().position(|&own| own == class).map_or("", |first| &self.words[first]);
        WordClasses {
            words: order.iter().map(|&at| &self.words[at]).collect(),
            class_of: order.iter().map(|&at| class_of[at]).collect(),
            names: (0..centres.len() as u32).map(|class| format!("[{}]", name(class))).collect(),
        }
    }

    /// k-means++: a word is drawn the more readily, the farther it is from the centres so far.
    fn first_centres(&self, fitted: usize, count: usize, seed: u64) -> Vec<Vec<f32>> {
        let (mut stream, mut centres) = (random::stream(seed, "word classes", ""), Vec::new());
        let mut distances = vec![2 << 20; fitted];
        while centres.len() < count {
            let mut left = random::below(&mut stream, distances.iter().sum());
            let drawn = distances.iter().position(|&far| left.checked_sub(far).map(|rest| left = rest).is_none());
            let Some(centre) = drawn.map(|drawn| self.vectors.row(drawn)) else { break };
            distances.par_iter_mut().zip(self.vectors.par_rows()).for_each(|(distance, row)| {
                *distance = (((1.0 - vector::dot(row, centre)) * f64::from(1 << 20)) as usize).min(*distance);
            });
            centres.push(centre.to_vec());
        }
        centres
    }

    /// The nearest centre to each of the first `words`.
    fn nearest(&self, words: usize, centres: &[Vec<f32>]) -> Vec<u32> {
        let nearest = |row: &[f32]| {
            let cosines = (0..).zip(centres).map(|(class, centre)| (class, vector::dot(row, centre)));
            cosines.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(class, _)| class)
        };
        self.vectors.par_rows().take(words).map(nearest).collect()
    }
}
