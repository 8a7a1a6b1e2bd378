//! What a level has read, with all that is needed to read more or to forget.

use serde::{Deserialize, Serialize};

use crate::corpus::{UNKNOWN, Vocabulary, WordId};

/// A text that a level has learned, or has forgotten again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Text {
    /// The names of its files, without their folders. Empty if they are not known.
    pub name: String,
    /// The digest of its corpus.
    pub digest: String,
    /// How many of its tokens were read.
    pub tokens: u64,
    /// Whether it was taken out.
    pub forgotten: bool,
}

/// What a level has read. It is empty for vectors that were not trained.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct History {
    /// The texts, in the order in which they were read.
    pub texts: Vec<Text>,
    /// The count of every word in each text that had `<unk>` tokens. A word that is not counted in such a text was
    /// `<unk>` there, even if it has joined the vocabulary since.
    pub(crate) cut_counts: Vec<Vec<u64>>,
    /// How much each word counts in its neighbours' memories, where that no longer follows from the counts.
    pub(crate) weights: Option<Vec<f32>>,
}

impl History {
    /// That of a level which has read one text, with this `vocabulary`.
    pub(crate) fn of_one(text: Text, vocabulary: &Vocabulary) -> Self {
        let mut history = Self::default();
        history.add(text, vocabulary, vocabulary.counts());
        history
    }

    /// Records a text that has these `counts` of the words of `vocabulary`.
    pub(crate) fn add(&mut self, text: Text, vocabulary: &Vocabulary, counts: &[u64]) {
        self.texts.push(text);
        if vocabulary.words().iter().zip(counts).any(|(word, &count)| word == UNKNOWN && count > 0) {
            self.cut_counts.push(counts.to_vec());
        }
    }

    /// The same for a vocabulary whose words were in these `rows`, or are new.
    pub(crate) fn rearranged(&self, rows: &[Option<WordId>]) -> Self {
        fn pick<T: Copy + Default>(values: &[T], rows: &[Option<WordId>]) -> Vec<T> {
            rows.iter().map(|row| row.map_or(T::default(), |row| values[row.index()])).collect()
        }
        Self {
            texts: self.texts.clone(),
            cut_counts: self.cut_counts.iter().map(|counts| pick(counts, rows)).collect(),
            weights: self.weights.as_ref().map(|weights| pick(weights, rows)),
        }
    }
}
