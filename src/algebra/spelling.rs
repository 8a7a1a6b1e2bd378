//! Word forms (Kelly et al., section 5.4): vectors that reflect how a word is spelled.

use rand::Rng;

use super::simd::vectorized;
use super::{random, vector};

/// The lengths of a word's character n-grams. Its start and its end count as characters.
const LENGTHS: std::ops::RangeInclusive<usize> = 2..=4;

/// Calls `visit` on each character n-gram of `<word>`.
pub fn for_each_gram(word: &str, mut visit: impl FnMut(&str)) {
    let marked = format!("<{word}>");
    let bounds: Vec<usize> = marked.char_indices().map(|(at, _)| at).chain([marked.len()]).collect();
    for length in LENGTHS {
        for gram in bounds.windows(length + 1) {
            visit(&marked[gram[0]..gram[length]]);
        }
    }
}

/// A level-0 vector of which `share` of the variance comes from the word's n-grams, and the rest is its own.
///
/// Each n-gram has a random vector of ±1, so two words start out as alike as their spellings are.
pub fn word_vector(seed: u64, word: &str, share: f64, out: &mut [f32]) {
    random::word_vector(seed, word, out);
    if share == 0.0 {
        return;
    }
    let mut grams = vec![0.0f32; out.len().next_multiple_of(32)];
    for_each_gram(word, |gram| {
        let mut stream = random::stream(seed, "spelling", gram);
        vectorized(
            #[inline(always)]
            || {
                for values in grams.as_chunks_mut::<32>().0 {
                    let signs = stream.next_u32();
                    for (bit, value) in values.iter_mut().enumerate() {
                        *value += if signs >> bit & 1 == 1 { 1.0 } else { -1.0 };
                    }
                }
            },
        );
    });
    let grams = &mut grams[..out.len()];
    if vector::standardize(grams) {
        out.iter_mut().for_each(|value| *value *= (1.0 - share).sqrt() as f32);
        vector::add(out, share.sqrt() as f32, grams);
        vector::standardize(out);
    }
}
