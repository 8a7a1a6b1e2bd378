//! Cutting the corpus into blocks, and dealing them to ranks in shards of equal cost.
//!
//! Blocks depend on the corpus and the settings alone. They are the unit of sharding and of checkpointing.

use std::ops::Range;

use rayon::prelude::*;

use crate::Result;
use crate::cluster::Cluster;
use crate::corpus::Corpus;
use crate::model::{Block, Reach, Rule};

/// The blocks of a stretch of the corpus.
#[derive(Clone, Copy)]
pub struct Blocks {
    size: u64,
    start: u64,
    end: u64,
}

/// What reading through the blocks of a stage found.
pub struct Survey {
    pub blocks: Blocks,
    /// The cost of each block.
    pub costs: Vec<i64>,
    /// The sentences that are too long for the window to reach from one end to the other.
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
        let own = cluster.share(self.count());
        let measured: Vec<[i64; 2]> = cluster.agree(own.clone().into_par_iter().map(measure).collect())?;
        let mut all = vec![[0; 2]; self.count()];
        all[own].copy_from_slice(&measured);
        cluster.sum(all.as_flattened_mut());
        let costs = all.iter().map(|[cost, _]| *cost).collect();
        Ok(Survey { blocks: self, costs, long_sentences: all.iter().map(|[_, long]| *long as u64).sum() })
    }
}

/// The share of the blocks not yet `done` that falls to `rank` of `ranks`. Its blocks are neighbours, so a rank reads
/// one stretch of the file.
pub fn shard(costs: &[i64], done: &[u8], rank: usize, ranks: usize) -> Vec<usize> {
    let pending = || (0..costs.len()).filter(|&block| done[block] == 0);
    let total: i128 = pending().map(|block| i128::from(costs[block])).sum();
    let mut before = 0;
    let mut shard = Vec::new();
    for block in pending() {
        // A block falls to the rank whose part of the total cost holds its middle.
        let cost = i128::from(costs[block]);
        if (2 * before + cost) * ranks as i128 / (2 * total) == rank as i128 {
            shard.push(block);
        }
        before += cost;
    }
    shard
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
