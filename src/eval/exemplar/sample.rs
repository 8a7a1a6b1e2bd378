//! Samples of exemplars. They follow from the seed and the sentences, so every level of a run meets the same ones.

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::source::Stock;
use super::{Options, Pool};
use crate::algebra::random;
use crate::corpus::WordId;

/// The samples of one length. No two are the same.
pub(super) struct Samples {
    pub pool: Pool,
    /// The words of each exemplar that some sample has, one sentence after another.
    pub words: Vec<WordId>,
    /// For each sample, whether it has each of those exemplars.
    pub members: Vec<Vec<bool>>,
    pub digest: u64,
}

impl Samples {
    /// Draws samples from `stock`, whose words have these `rows` in the level. There are none if no sentence has
    /// all its words there.
    pub fn draw(length: usize, stock: &Stock, rows: &[Option<WordId>], options: Options) -> Option<Self> {
        let sentences = || stock.words.chunks(length);
        let usable: Vec<bool> =
            sentences().map(|words| words.iter().all(|&word| rows[word as usize].is_some())).collect();
        let available = usable.iter().filter(|&&usable| usable).count();
        let per_sample = available.min(options.sample_size);
        // Unusable sentences are drawn and passed over, so levels with other words get nearly the same samples.
        let sample = |number: usize| {
            let mut stream = random::stream(options.seed, "exemplars", &format!("{length} {number}"));
            let mut undrawn: Vec<u32> = (0..usable.len() as u32).collect();
            let mut members = vec![false; usable.len()];
            let mut size = 0;
            while size < per_sample {
                let drawn = undrawn.swap_remove(random::below(&mut stream, undrawn.len())) as usize;
                members[drawn] = usable[drawn];
                size += usize::from(usable[drawn]);
            }
            (xxh3_64(bytemuck::cast_slice(&members)), members)
        };
        let count = if available > per_sample { options.samples } else { 1 };
        let mut drawn: Vec<(u64, Vec<bool>)> = (0..count).into_par_iter().map(sample).collect();
        let mut seen = FxHashSet::default();
        drawn.retain(|(digest, _)| seen.insert(*digest));
        let (digests, members): (Vec<u64>, Vec<Vec<bool>>) = drawn.into_iter().unzip();

        let in_use: Vec<usize> = (0..usable.len()).filter(|&at| members.iter().any(|sample| sample[at])).collect();
        let words = in_use.iter().flat_map(|&at| &stock.words[at * length..][..length]);
        let lacking_words = usable.len() - available;
        (available > 0).then(|| Self {
            pool: Pool { length, available, per_sample, matching_tests: stock.matching_tests, lacking_words },
            words: words.filter_map(|&word| rows[word as usize]).collect(),
            members: members.into_par_iter().map(|sample| in_use.iter().map(|&at| sample[at]).collect()).collect(),
            digest: xxh3_64(bytemuck::cast_slice(&digests)),
        })
    }

    /// The number of samples.
    pub fn count(&self) -> usize {
        self.members.len()
    }

    /// The number of exemplars in all samples together.
    pub fn exemplars(&self) -> usize {
        self.words.len() / self.pool.length
    }

    pub fn sentence(&self, exemplar: usize) -> &[WordId] {
        &self.words[exemplar * self.pool.length..][..self.pool.length]
    }
}
