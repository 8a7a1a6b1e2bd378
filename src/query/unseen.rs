//! Vectors for words that a level has never seen, from their spelling.

use std::sync::{Mutex, OnceLock};

use rustc_hash::FxHashMap;

use crate::Result;
use crate::algebra::{spelling, vector};
use crate::archive::{Header, Level, LevelNumber};
use crate::corpus::WordId;

/// How many known words stand in for an unseen one.
const MODELS: usize = 10;

/// The unseen words that were asked about. They are numbered on from the level's last row.
#[derive(Default)]
pub(super) struct Unseen {
    words: Mutex<Vec<String>>,
    /// For each character n-gram, the usable words that have it.
    holders: OnceLock<FxHashMap<String, Vec<WordId>>>,
}

/// The share of spelling in a level 0 that has one. Such a level has a vector for any word.
fn spelling_share(Header { settings, .. }: &Header) -> Option<f64> {
    let share = settings.model.holographic()?.spelling;
    (share > 0.0 && settings.level == LevelNumber(0)).then_some(share)
}

impl Unseen {
    /// A number for `text`, if it is one word and a vector can be found for it.
    pub fn admit(&self, header: &Header, text: &str) -> Option<WordId> {
        let [word] = <[String; 1]>::try_from(header.settings.rules.words(text)).ok()?;
        if spelling_share(header).is_none() && self.spelled_like(header, &word).is_empty() {
            return None;
        }
        let mut words = self.words.lock().expect("no thread panics");
        words.push(word);
        Some(WordId((header.vocabulary.len() + words.len() - 1) as u32))
    }

    /// The known words whose n-grams are most like those of `word`, each with the cosine of their counts.
    fn spelled_like(&self, header: &Header, word: &str) -> Vec<(WordId, f32)> {
        let vocabulary = &header.vocabulary;
        let holders = self.holders.get_or_init(|| {
            let mut holders = FxHashMap::<String, Vec<WordId>>::default();
            for id in vocabulary.ids().filter(|&id| header.usable(id, 1)) {
                spelling::for_each_gram(vocabulary.word(id), |gram| holders.entry(gram.into()).or_default().push(id));
            }
            holders
        });
        let mut shared = FxHashMap::<WordId, f32>::default();
        spelling::for_each_gram(word, |gram| {
            holders.get(gram).into_iter().flatten().for_each(|&id| *shared.entry(id).or_default() += 1.0);
        });
        // A word of n characters has 3n n-grams.
        let length = |word: &str| (3.0 * word.chars().count() as f32).sqrt();
        let cosine = |(id, shared): (WordId, f32)| (id, shared / length(word) / length(vocabulary.word(id)));
        let mut like: Vec<_> = shared.into_iter().map(cosine).collect();
        like.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        like.truncate(MODELS);
        like
    }

    /// Writes the vector, in `table`, of a word that was admitted as `id`, over zeros.
    pub fn vector(&self, level: &Level, table: &str, id: WordId, out: &mut [f32]) -> Result<()> {
        let header = &level.header;
        let word = self.words.lock().expect("no thread panics")[id.index() - header.vocabulary.len()].clone();
        if let Some(share) = spelling_share(header) {
            spelling::word_vector(header.settings.seed, &word, share, out);
            return Ok(());
        }
        let (ids, weights): (Vec<_>, Vec<_>) = self.spelled_like(header, &word).into_iter().unzip();
        let mut models = level.gather(table, &ids)?;
        models.normalize_rows();
        models.rows().zip(weights).for_each(|(model, weight)| vector::add(out, weight, model));
        Ok(())
    }
}
