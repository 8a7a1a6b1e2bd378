//! What a space takes from a level: its words' vectors, and word classes clustered from them.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::algebra::{Matrix, random, vector};
use crate::archive::Level;
use crate::archive::space::WordClasses;
use crate::utterance::features::token::fold;
use crate::{Error, Result, interrupt};

/// The classes are fitted to this many of the most frequent words, whose vectors are the surest.
const FITTED_WORDS: usize = 4000;

const MOST_ROUNDS: usize = 20;

/// Distances are whole numbers of steps, so that their sum is exact. There are this many to the unit.
const DISTANCE_STEPS: usize = 1 << 20;

/// The words of a level, most frequent first, with vectors of length one.
pub struct WordVectors {
    /// The words, folded as tokens are.
    pub words: Vec<String>,
    /// Their vectors.
    vectors: Matrix,
}

impl WordVectors {
    /// The words of `level`, less the direction that they all share, which would swamp any sum of them.
    pub fn of(level: &Level) -> Result<Self> {
        let header = &level.header;
        let mut memory = level.memory()?;
        memory.normalize_rows();
        let mut seen = FxHashSet::default();
        let mut words = Vec::new();
        let mut rows = Vec::new();
        for id in header.vocabulary.ids().filter(|&id| header.usable(id, 1)) {
            // Tokens are in lower case, so *Paris* serves for *paris* where the level has nothing better.
            let word = fold(header.vocabulary.word(id));
            let row = memory.row(header.find(&word).unwrap_or(id).index());
            if vector::norm(row) > 0.0 && seen.insert(word.clone()) {
                words.push(word.into_owned());
                rows.push(row);
            }
        }
        if words.len() < 2 {
            return Err(Error::file(level.path(), "the level has fewer than two words with vectors"));
        }
        let mut mean = vec![0.0; memory.width()];
        for row in &rows {
            vector::add(&mut mean, 1.0 / rows.len() as f32, row);
        }
        let vectors = Matrix::from_fn(rows.len(), memory.width(), |at, out| {
            out.copy_from_slice(rows[at]);
            vector::add(out, -1.0, &mean);
            vector::normalize(out);
        });
        Ok(Self { words, vectors })
    }

    /// The vectors, scaled to `length`, in the order of their words' text.
    pub fn sorted_vectors(&self, length: f32) -> Matrix {
        let order = self.sorted();
        let fill = |at: usize, row: &mut [f32]| vector::add(row, length, self.vectors.row(order[at]));
        Matrix::from_fn(order.len(), self.vectors.width(), fill)
    }

    /// The places of the words in the order of their text.
    fn sorted(&self) -> Vec<usize> {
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
                for (row, &own) in self.vectors.rows().zip(&class_of) {
                    if own as usize == class {
                        vector::add(centre, 1.0, row);
                    }
                }
                vector::normalize(centre);
            });
        }
        let class_of = self.nearest(self.words.len(), &centres);
        let order = self.sorted();
        let name = |class| class_of.iter().position(|&own| own == class).map_or("", |first| &self.words[first]);
        WordClasses {
            words: order.iter().map(|&at| &self.words[at]).collect(),
            class_of: order.iter().map(|&at| class_of[at]).collect(),
            names: (0..centres.len() as u32).map(|class| format!("[{}]", name(class))).collect(),
        }
    }

    /// k-means++: a word is drawn the more readily, the farther it is from the centres so far.
    fn first_centres(&self, fitted: usize, count: usize, seed: u64) -> Vec<Vec<f32>> {
        let mut stream = random::stream(seed, "word classes", "");
        let mut centres = Vec::new();
        let mut distances = vec![2 * DISTANCE_STEPS; fitted];
        while centres.len() < count {
            interrupt::check();
            let Some(drawn) = draw(&mut stream, &distances) else { break };
            let centre = self.vectors.row(drawn);
            distances.par_iter_mut().zip(self.vectors.par_rows()).for_each(|(distance, row)| {
                let to_centre = (1.0 - vector::dot(row, centre)) * DISTANCE_STEPS as f64;
                *distance = (to_centre as usize).min(*distance);
            });
            centres.push(centre.to_vec());
        }
        centres
    }

    /// The nearest centre to each of the first `words`.
    fn nearest(&self, words: usize, centres: &[Vec<f32>]) -> Vec<u32> {
        let nearest = |row: &[f32]| {
            interrupt::check();
            let cosines = (0..).zip(centres).map(|(class, centre)| (class, vector::dot(row, centre)));
            cosines.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(class, _)| class)
        };
        self.vectors.par_rows().take(words).map(nearest).collect()
    }
}

/// A place in `weights`, drawn in proportion to them, unless they are all 0.
fn draw(stream: &mut random::Stream, weights: &[usize]) -> Option<usize> {
    let mut left = random::below(stream, weights.iter().sum());
    for (place, &weight) in weights.iter().enumerate() {
        if left < weight {
            return Some(place);
        }
        left -= weight;
    }
    None
}
