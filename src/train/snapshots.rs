//! Snapshots: the model as it stood part of the way through the corpus, each a run of its own.

use super::forgetting::subtract;
use super::learning::{Learning, with_counts};
use super::levels::Trainer;
use super::{Event, Job};
use crate::Result;
use crate::archive::Header;
use crate::cluster::Cluster;
use crate::corpus::WordId;
use crate::run::{Claim, Identity, Layout};

impl Job {
    /// Whether the run's folder lacks a level of one of its snapshots. Only learning all over again can make that.
    pub(super) fn lacks_a_snapshot(&self, layout: &Layout) -> bool {
        let is_whole = |snapshot: Layout| self.files().into_iter().all(|level| snapshot.level(level).exists());
        !self.stages.snapshots.iter().all(|&(point, _)| is_whole(layout.snapshot(point)))
    }
}

impl Trainer<'_> {
    /// Keeps the model as it stands, when it has `read` this much of the corpus and met each word `counts` times, as
    /// the snapshot for this `point`.
    pub(super) fn snapshot(&self, learning: &Learning, point: u64, read: u64, counts: &[u64]) -> Result<()> {
        self.cluster.on_root(|| {
            let claim = self.claim.expect("a run with snapshots has a folder");
            let (header, rows) = self.snapshot_header(read, counts);
            let snapshot = Claim::take(&claim.layout().snapshot(point))?;
            snapshot.adopt(&Identity::of(&header.settings))?;
            let mut digest = header.settings.from_digest.clone().unwrap_or_default();
            let level_0 = header.settings.from_digest.is_none().then(|| self.level_0(&header, &Cluster::alone()));
            let mut levels = learning.to_levels(header, &rows);
            let mut next = level_0.or_else(|| levels.next(&digest));
            while let Some(level) = next.transpose()? {
                snapshot.save(&level)?;
                digest = level.memory_digest().into();
                next = levels.next(&digest);
            }
            self.tell(Event::Note(format!("wrote the snapshot {}", snapshot.layout().folder().display())));
            Ok(())
        })
    }

    /// The header of a snapshot, and the job's row for each of its words.
    fn snapshot_header(&self, read: u64, counts: &[u64]) -> (Header, Vec<WordId>) {
        let job = self.job;
        let mut header = job.header.clone();
        header.settings.stages = job.stages.describe(read);
        if job.rule().frequency_weight() > 0.0 {
            header.history.weights = Some(self.weights.clone());
        }
        // The history has the whole corpus as its last text, of which only a part has been read.
        let mut text = header.history.texts.pop().expect("the job's own text");
        text.tokens = read;
        let mut read_counts = counts.to_vec();
        let mut cut_texts_before = 0;
        if let Some(growth) = &job.growth {
            subtract(&mut read_counts, &growth.counts_before);
            cut_texts_before = growth.levels[0].header.history.cut_counts.len();
        }
        header.history.cut_counts.truncate(cut_texts_before);
        header.history.add(text, &header.vocabulary, &read_counts);
        with_counts(&header, counts, job.header.vocabulary.counts())
    }
}
