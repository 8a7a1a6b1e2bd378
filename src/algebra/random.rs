//! Seeded randomness. A value depends on the seed, its purpose and its name, and on nothing else.

use rand::Rng;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::SeedableRng;
use rand_distr::{Distribution, StandardNormal};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::vector;

/// A generator whose output never changes between versions or machines.
pub type Stream = ChaCha8Rng;

/// The generator for one thing, such as the `"word"` named `"eagles"`.
pub fn stream(seed: u64, purpose: &str, name: &str) -> Stream {
    let mut key = [0; 32];
    key[..8].copy_from_slice(&seed.to_le_bytes());
    key[8..16].copy_from_slice(&xxh3_64(purpose.as_bytes()).to_le_bytes());
    key[16..].copy_from_slice(&xxh3_128(name.as_bytes()).to_le_bytes());
    Stream::from_seed(key)
}

/// A number below `bound`. Unlike `rand`'s ranges, its values are fixed for good; the bias is `bound / 2^64`.
pub fn below(stream: &mut Stream, bound: usize) -> usize {
    ((u128::from(stream.next_u64()) * bound as u128) >> 64) as usize
}

/// Puts `items` in a uniformly random order (Fisher and Yates, from the end).
pub fn shuffle<T>(stream: &mut Stream, items: &mut [T]) {
    for last in (1..items.len()).rev() {
        items.swap(last, below(stream, last + 1));
    }
}

/// A Gaussian vector, shifted to mean zero and scaled to length one.
pub fn gaussian(mut stream: Stream, out: &mut [f32]) {
    out.fill_with(|| StandardNormal.sample(&mut stream));
    vector::standardize(out);
}

/// A word's level-0 vector.
pub fn word_vector(seed: u64, word: &str, out: &mut [f32]) {
    gaussian(stream(seed, "word", word), out);
}
