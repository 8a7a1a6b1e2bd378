//! A fingerprint of this process's arithmetic. Sums may be mixed only where it is the same.

use xxhash_rust::xxh3::Xxh3;

use super::Job;
use crate::cluster::Cluster;
use crate::corpus::{Token, Vocabulary, WordId};
use crate::error::Setting;
use crate::model::{Block, Model};
use crate::{Error, Result};

/// Raise this with any change to the sums that the probe might miss, such as how blocks or pieces are cut. Do so only
/// for the models that the change touches, since their checkpoints are then of no use.
fn arithmetic_version(model: &Model) -> u32 {
    // The order in which these are summed has changed, which the probe's short sentences do not always show.
    if model.ngrams().is_some_and(|ngrams| ngrams.has_limited_lengths()) { 2 } else { 1 }
}

impl Job {
    /// Trains the job's model on two sentences of made-up words, and digests the bits.
    fn probe(&self) -> String {
        const WORDS: u32 = 4;
        let tokens: Vec<_> = (0..16).map(|at| Token::new(WordId(at % WORDS), at == 12 || at == 15)).collect();
        let vocabulary =
            Vocabulary::new((0..WORDS).map(|word| format!("probe {word}")).collect(), vec![4; WORDS as usize]);
        let environment = self.rule().first_environment(&self.header.basis, vocabulary.words());
        let mut hasher = Xxh3::new();
        for source in self.rule().sources(self.engine(), &vocabulary, &environment) {
            let mut sums = source.sums();
            source.learner()(&Block::new(&tokens, 0..tokens.len()), &mut sums.share().adder());
            hasher.update(bytemuck::cast_slice(sums.cells()));
            hasher.update(bytemuck::cast_slice(source.finish(sums).values()));
        }
        format!("{}-{:016x}", arithmetic_version(&self.settings().model), hasher.digest())
    }

    /// The fingerprint, once all ranks are known to have the same one, and the same job.
    pub(super) fn agree_on_arithmetic(&self, cluster: &Cluster) -> Result<String> {
        let differs = |rank: usize, what: &str| Err(Error::invalid(format!("rank {rank} and rank 0 {what}")));
        let jobs = cluster.gather(&(self.digest(self.settings().level, ""), self.levels));
        if let Some(rank) = jobs.iter().position(|job| *job != jobs[0]) {
            return differs(rank, "have different corpora, settings, engines or versions of hololex");
        }
        let mut probes = cluster.gather(&self.probe());
        if let Some(rank) = probes.iter().position(|probe| *probe != probes[0]) {
            let advice =
                format!("use nodes with one kind of CPU and one build of FFTW, or {} lanes", Setting("engine"));
            return differs(rank, &format!("compute a probe to different bits; {advice}"));
        }
        Ok(probes.swap_remove(0))
    }
}
