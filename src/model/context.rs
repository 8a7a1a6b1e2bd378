//! Context information (Kelly et al., section 2.1.2): the sum of the other words in the sentence.

use rustc_hash::FxHashSet;

use super::{Learner, Reach, Source, Sums};
use crate::algebra::Matrix;
use crate::algebra::simd::vectorized;
use crate::corpus::{UNKNOWN, Vocabulary};

const ENGLISH: &str = include_str!("stop-words.txt");

/// Grid steps to the length of one environment vector.
const STEPS: usize = 1 << 26;

/// The words that neither give nor receive context.
#[derive(Clone, Debug)]
pub enum StopWords {
    /// English function words, in any case.
    English,
    /// These words, as the corpus spells them.
    Listed(Vec<String>),
    /// This many of the most frequent words, `<unk>` aside.
    MostFrequent(usize),
}

impl StopWords {
    /// Whether each word is a stop word.
    pub(super) fn flags(&self, vocabulary: &Vocabulary) -> Vec<bool> {
        let words = || vocabulary.words().iter().map(String::as_str);
        let stop: FxHashSet<&str> = match self {
            Self::English => {
                let english: FxHashSet<_> = ENGLISH.split_whitespace().collect();
                words().filter(|word| english.contains(word.to_lowercase().as_str())).collect()
            }
            Self::Listed(listed) => listed.iter().map(String::as_str).collect(),
            Self::MostFrequent(count) => words().filter(|&word| word != UNKNOWN).take(*count).collect(),
        };
        words().map(|word| stop.contains(word)).collect()
    }
}

pub struct Context<'a> {
    pub environment: &'a Matrix,
    pub stop: Vec<bool>,
    pub weights: Vec<f32>,
}

impl Source for Context<'_> {
    fn reach(&self) -> Reach {
        Reach::Sentence
    }

    fn sums(&self) -> Sums {
        Sums::new(self.environment.len(), self.environment.width(), STEPS)
    }

    fn learner(&self) -> Learner<'_> {
        // Doubles keep the sum of an endless line as exact as that of a short one.
        let (mut all, mut others) = (vec![0.0f64; self.environment.width()], vec![0.0; self.environment.width()]);
        let mut words = Vec::new();
        Box::new(move |block, adder| {
            for sentence in block.sentences().filter(|sentence| sentence.targets.start == 0) {
                words.clear();
                words.extend(sentence.words.iter().map(|word| word.index()).filter(|&word| !self.stop[word]));
                if words.len() < 2 {
                    continue;
                }
                vectorized(
                    #[inline(always)]
                    || {
                        all.fill(0.0);
                        for &word in &words {
                            let (weight, vector) = (self.weights[word], self.environment.row(word));
                            all.iter_mut().zip(vector).for_each(|(sum, value)| *sum += f64::from(weight * value));
                        }
                        for &word in &words {
                            let (weight, vector) = (self.weights[word], self.environment.row(word));
                            for ((other, sum), value) in others.iter_mut().zip(&all).zip(vector) {
                                *other = (sum - f64::from(weight * value)) as f32;
                            }
                            adder.add(word, &others);
                        }
                    },
                );
            }
        })
    }

    fn finish(self: Box<Self>, sums: Sums) -> Matrix {
        Matrix::from_fn(self.environment.len(), self.environment.width(), |word, out| sums.read(word, None, out))
    }
}
