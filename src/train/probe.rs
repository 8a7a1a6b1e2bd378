//! A fingerprint of this process's arithmetic. Sums may be mixed only where it is the same.

use xxhash_rust::xxh3::Xxh3;

use super::Job;
use crate::algebra::Matrix;
use crate::cluster::Cluster;
use crate::corpus::{Token, Vocabulary, WordId};
use crate::error::Setting;
use crate::model::{Block, Source, Sums};
use crate::{Error, Result};

/// Raise this with any change to the sums that the probe might miss, such as how blocks or pieces are cut.
const ARITHMETIC_VERSION: u32 = 2;

/// The sums of one block, learned on the calling thread.
pub fn learn_block(source: &dyn Source, block: &Block) -> Sums {
    let mut sums = source.sums();
    source.learner()(block, &mut sums.share().adder());
    sums
}

impl Job {
    /// Trains the job's model on two sentences of made-up words, and digests the bits.
    fn probe(&self) -> String {
        const WORDS: u32 = 4;
        let tokens: Vec<_> = (0..16).map(|at| Token::new(WordId(at % WORDS), at == 12 || at == 15)).collect();
        let vocabulary =
            Vocabulary::new((0..WORDS).map(|word| format!("probe {word}")).collect(), vec![4; WORDS as usize]);
        let environment = Matrix::from_fn(vocabulary.len(), self.header.settings.dim.get(), |row, out| {
            self.rule().environment(&self.header.basis, &vocabulary.words()[row], None, out);
        });
        let mut hasher = Xxh3::new();
        for source in self.rule().sources(self.engine(), &vocabulary, &environment) {
            let sums = learn_block(&*source, &Block::new(&tokens, 0..tokens.len()));
            hasher.update(bytemuck::cast_slice(sums.cells()));
            hasher.update(bytemuck::cast_slice(source.finish(sums).values()));
        }
        format!("{ARITHMETIC_VERSION}-{:016x}", hasher.digest())
    }

    /// The fingerprint, once all ranks are known to have the same one, and the same job.
    pub(super) fn agree_on_arithmetic(&self, cluster: &Cluster) -> Result<String> {
        let mut all = cluster.gather(&(self.probe(), self.digest(self.settings().level, ""), self.levels));
        let differs = |rank: usize, what: &str| Err(Error::invalid(format!("rank {rank} and rank 0 {what}")));
        if let Some(rank) = all.iter().position(|own| (&own.1, own.2) != (&all[0].1, all[0].2)) {
            return differs(rank, "have different corpora, settings, engines or versions of hololex");
        }
        if let Some(rank) = all.iter().position(|own| own.0 != all[0].0) {
            let advice =
                format!("use nodes with one kind of CPU and one build of FFTW, or {} lanes", Setting("engine"));
            return differs(rank, &format!("compute a probe to different bits; {advice}"));
        }
        Ok(all.swap_remove(0).0)
    }
}
