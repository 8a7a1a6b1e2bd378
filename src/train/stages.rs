//! Stages: the stretches of whole sentences that a corpus is learned in, and the words that each has.

use std::borrow::Cow;
use std::ops::Range;

use super::Job;
use super::growth::in_order;
use super::request::SNAPSHOTS;
use super::shards::{Blocks, Survey};
use crate::cluster::Cluster;
use crate::corpus::{Corpus, Vocabulary, WordId};
use crate::model::{Block, Reach};
use crate::{Error, Result};

/// The fewest tokens in a stage of online learning.
const SMALLEST: u64 = 64;

/// A stage of online learning is this many times shorter than the text before it.
const SHORTER: u64 = 4;

/// The tokens that are looked at in one go.
const STRIDE: u64 = 1 << 14;

/// Where a corpus is cut. That depends on the corpus and the settings alone.
pub struct Stages {
    /// The tokens of the corpus that have been read when each stage ends.
    pub ends: Vec<u64>,
    /// Each snapshot's number of words, as it was asked for, and the end of the stage after which it is taken.
    pub snapshots: Vec<(u64, u64)>,
    online: bool,
}

impl Stages {
    /// The stages of `corpus` for a model that has read `read_before` tokens.
    pub fn new(corpus: &Corpus, read_before: u64, online: bool, points: &[u64]) -> Result<Self> {
        let mut snapshots = Vec::new();
        for &point in points {
            let within = read_before + 1..=read_before + corpus.len();
            if !within.contains(&point) {
                let range = format!("from {} to {} words", within.start(), within.end());
                return Err(Error::invalid(format!("{SNAPSHOTS} has {point}, but this run reads {range}")));
            }
            snapshots.push((point, sentence_end(corpus, point - read_before)?));
        }
        snapshots.sort_unstable();
        snapshots.dedup();

        let mut ends: Vec<u64> = snapshots.iter().map(|&(_, end)| end).chain([corpus.len()]).collect();
        let mut read = 0;
        while online && read < corpus.len() {
            let size = ((read_before + read) / SHORTER).max(SMALLEST);
            read = sentence_end(corpus, corpus.len().min(read + size))?;
            ends.push(read);
        }
        ends.sort_unstable();
        ends.dedup();
        Ok(Self { ends, snapshots, online })
    }

    /// The attribute `stages` of a model that has read the corpus up to `read`: the ends so far. Online learning has
    /// it even for a corpus of one stage, since its upper levels are not those of batch training.
    pub fn describe(&self, read: u64) -> Option<String> {
        let ends: Vec<String> = self.ends.iter().filter(|&&end| end <= read).map(u64::to_string).collect();
        (self.online || self.ends.len() > 1).then(|| ends.join(" "))
    }

    /// The tokens of a stage.
    pub fn range(&self, stage: usize) -> Range<u64> {
        let start = if stage == 0 { 0 } else { self.ends[stage - 1] };
        start..self.ends[stage]
    }
}

/// The fewest tokens, `tokens` or more, that are whole sentences.
fn sentence_end(corpus: &Corpus, tokens: u64) -> Result<u64> {
    for start in (tokens - 1..corpus.len()).step_by(STRIDE as usize) {
        let stretch = corpus.tokens(start..corpus.len().min(start + STRIDE))?;
        if let Some(last) = stretch.iter().position(|token| token.ends_sentence()) {
            return Ok(start + last as u64 + 1);
        }
    }
    Ok(corpus.len())
}

/// A stage, ready to be read. It numbers its own words, so that its tables are no larger than it needs.
pub struct Stage<'a> {
    corpus: &'a Corpus,
    /// Its words, with their counts in it.
    pub vocabulary: Cow<'a, Vocabulary>,
    /// The job's row for each of them. `None` if they are the job's words.
    pub rows: Option<Vec<WordId>>,
    /// Its number for each word of the corpus. `None` if they are the corpus's words.
    own_ids: Option<Vec<WordId>>,
    pub blocks: Blocks,
    /// The cost of each block.
    pub costs: &'a [i64],
}

impl<'a> Stage<'a> {
    /// The stage whose blocks `survey` has found.
    pub fn new(job: &'a Job, survey: &'a Survey, cluster: &Cluster) -> Result<Self> {
        let corpus = &job.corpus;
        let Survey { blocks, ref costs, .. } = *survey;
        if job.growth.is_none() && blocks.all() == (0..corpus.len()) {
            let vocabulary = Cow::Borrowed(corpus.vocabulary());
            return Ok(Self { corpus, vocabulary, rows: None, own_ids: None, blocks, costs });
        }
        let counts = job.count(blocks.all(), cluster)?;
        let (vocabulary, rows) = in_order(job.header.vocabulary.words(), &counts, |row| counts[row] > 0);
        let mut own_id_of_row = vec![WordId(0); job.words()];
        for (own, row) in rows.iter().enumerate() {
            own_id_of_row[row.index()] = WordId(own as u32);
        }
        let own_ids = corpus.vocabulary().ids().map(|id| own_id_of_row[job.row_of(id).index()]).collect();
        Ok(Self { corpus, vocabulary: Cow::Owned(vocabulary), rows: Some(rows), own_ids: Some(own_ids), blocks, costs })
    }

    /// One of its blocks.
    pub fn block(&self, block: usize, reach: Reach) -> Result<Block> {
        let mut block = Block::read(self.corpus, self.blocks.range(block), reach)?;
        if let Some(own_ids) = &self.own_ids {
            block.renumber(own_ids);
        }
        Ok(block)
    }
}

impl Job {
    /// Reads through each stage, a part on each rank, which verifies the whole corpus.
    pub(super) fn survey(&self, cluster: &Cluster) -> Result<Vec<Survey>> {
        let window = self.settings().model.window();
        let survey = |stage| Blocks::new(self.stages.range(stage), self.rule()).survey(&self.corpus, window, cluster);
        (0..self.stages.ends.len()).map(survey).collect()
    }

    /// The job's row for a word of the corpus.
    fn row_of(&self, word: WordId) -> WordId {
        self.growth.as_ref().map_or(word, |growth| growth.corpus_rows[word.index()])
    }

    /// How often each of the job's words occurs among the tokens in `range`.
    pub(super) fn count(&self, range: Range<u64>, cluster: &Cluster) -> Result<Vec<u64>> {
        let mut counts = vec![0i64; self.words()];
        let starts = range.clone().step_by(STRIDE as usize);
        let counted = starts.skip(cluster.rank()).step_by(cluster.size()).try_for_each(|start| {
            for token in self.corpus.tokens(start..range.end.min(start + STRIDE))?.iter() {
                counts[self.row_of(token.word()).index()] += 1;
            }
            Ok(())
        });
        cluster.agree(counted)?;
        cluster.sum(&mut counts);
        Ok(counts.into_iter().map(|count| count as u64).collect())
    }
}
