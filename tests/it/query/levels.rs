//! Small levels with known vectors.

use std::path::Path;

use hololex::algebra::{Dim, Matrix, random};
use hololex::archive::{Header, Level, LevelNumber, Settings};
use hololex::corpus::Vocabulary;
use hololex::model::Model;

/// Writes a level of these words and counts, whose vectors are random and of unequal lengths. Returns the vectors.
pub fn random_level(path: &Path, level: u32, dim: usize, words: &[(impl AsRef<str> + Sync, u64)]) -> Matrix {
    let memory = Matrix::from_fn(words.len(), dim, |row, out| {
        random::word_vector(level.into(), words[row].0.as_ref(), out);
        out.iter_mut().for_each(|value| *value = (*value + 0.01) * 10f32.powi(row as i32 % 13 - 6));
    });
    let dim = Dim::new(dim).unwrap();
    let settings = Settings { level: LevelNumber(level), ..Settings::new(Model::Imported, dim, 0, Default::default()) };
    let (words, counts) = words.iter().map(|(word, count)| (word.as_ref().to_owned(), *count)).unzip();
    let header = Header::new(settings, Vocabulary::new(words, counts));
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    Level::new(header, memory.clone()).unwrap().save(path).unwrap();
    memory
}

/// The words `w0`, `w1` and so on, each rarer than the last.
pub fn numbered_words(count: u64) -> Vec<(String, u64)> {
    (0..count).map(|row| (format!("w{row}"), count - row)).collect()
}
