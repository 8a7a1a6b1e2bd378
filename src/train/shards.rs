//! Cutting the corpus into blocks, and dealing them to ranks in shards of equal cost.
//!
//! Blocks depend on the corpus and the settings alone. They are the unit of sharding and of checkpointing.

use std::ops::Range;

use rayon::prelude::*;

use crate::Result;
use crate::cluster::Cluster;
use crate::corpus::Corpus;
use crate::model::{Block, Options, Reach, Rule};

/// The blocks of a stretch of the corpus.
#[derive(Clone, Copy)]
pub struct Blocks {
    size: u64,
    start: u64,
    end: u64,
}

/// What a pass over all the blocks found.
pub struct Survey {
    /// The cost of each block.
    pub costs: Vec<i64>,
    /// The sentences that a window of a whole sentence does not cover.
    pub long_sentences: u64,
}

impl Blocks {
    pub fn new(tokens: Range<u64>, rule: Rule) -> Self {
        let Range { start, end } = tokens;
        Self { size: ((end - start) / 16).min(rule.largest_block()).max(64).next_power_of_two(), start, end }
    }

    /// The tokens of all the blocks.
    pub fn all(self) -> Range<u64> {
        self.start..self.end
    }

    pub fn count(self) -> usize {
        (self.end - self.start).div_ceil(self.size) as usize
    }

    pub fn range(self, block: usize) -> Range<u64> {
        let start = self.start + block as u64 * self.size;
        start..self.end.min(start + self.size)
    }

    pub fn tokens(self, block: usize) -> u64 {
        let range = self.range(block);
        range.end - range.start
    }

    /// Reads, and so verifies, all the blocks, a part on each rank. A token's cost is the number of words in its
    /// window.
    pub fn survey(self, corpus: &Corpus, window: usize, cluster: &Cluster) -> Result<Survey> {
        let measure = |block: usize| {
            let block = Block::read(corpus, self.range(block), Reach::Words(window + 1))?;
            let mut cost = 0;
            let mut long = 0;
            for sentence in block.sentences() {
                cost += sentence.targets.clone().map(|at| sentence.around(at..at + 1, window).len()).sum::<usize>();
                long += usize::from(sentence.targets.start == 0 && sentence.words.len() > window + 1);
            }
            Ok([cost as i64, long as i64])
        };
        let mut found = vec![[0; 2]; self.count()];
        let own = cluster.share(self.count());
        cluster.agree(
            found[own.clone()]
                .par_iter_mut()
                .zip(own)
                .try_for_each(|(found, block)| measure(block).map(|both| *found = both)),
        )?;
        cluster.sum(found.as_flattened_mut());
        let long_sentences =
            if window == Options::SENTENCE { found.iter().map(|[_, long]| *long as u64).sum() } else { 0 };
        Ok(Survey { costs: found.iter().map(|[cost, _]| *cost).collect(), long_sentences })
    }
}

/// The share of the blocks not yet `done` that falls to `rank` of `ranks`. Its blocks are neighbours, so a rank reads
/// one stretch of the file.
pub fn shard(costs: &[i64], done: &[u8], rank: usize, ranks: usize) -> Vec<usize> {
    let pending = || (0..costs.len()).filter(|&block| done[block] == 0);
    let total: i128 = pending().map(|block| i128::from(costs[block])).sum();
    let mut before = 0;
    let owner = |block: usize| {
        let middle = 2 * before + i128::from(costs[block]);
        before += i128::from(costs[block]);
        (middle * ranks as i128 / (2 * total)) as usize
    };
    pending().zip(pending().map(owner)).filter_map(|(block, owner)| (owner == rank).then_some(block)).collect()
}

#[cfg(test)]
mod tests {
    use super::shard;
    use crate::algebra::random::{below, stream};

    #[test]
    fn shards_cover_the_pending_blocks_once_at_equal_cost() {
        let mut stream = stream(0, "test", "shards");
        for _ in 0..200 {
            let blocks = below(&mut stream, 60);
            let ranks = 1 + below(&mut stream, 9);
            let costs: Vec<i64> = (0..blocks).map(|_| 1 + below(&mut stream, 100) as i64).collect();
            let done: Vec<u8> = (0..blocks).map(|_| u8::from(below(&mut stream, 4) == 0)).collect();
            let shards: Vec<_> = (0..ranks).map(|rank| shard(&costs, &done, rank, ranks)).collect();
            assert!(shards.concat().into_iter().eq((0..blocks).filter(|&block| done[block] == 0)));
            let cost = |shard: &Vec<usize>| shard.iter().map(|&block| costs[block]).sum::<i64>();
            let fair = shards.iter().map(cost).sum::<i64>() / ranks as i64;
            assert!(shards.iter().all(|shard| (cost(shard) - fair).abs() <= 100));
        }
    }
}
