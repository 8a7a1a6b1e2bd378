//! Context information (Kelly et al., section 2.1.2): the sum of the other words in the sentence.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::{Context, Learner, Lesson, Reach, Source, Sums};
use crate::algebra::simd::vectorized;
use crate::algebra::{Matrix, vector};
use crate::corpus::Vocabulary;

/// Grid steps to the length of one environment vector.
const STEPS: usize = 1 << 26;

/// Context information, ready to be learned for one level.
pub struct ContextSource<'a> {
    /// What each word gives to the others in its sentence, before its weight.
    environment: Cow<'a, Matrix>,
    stop: Vec<bool>,
    weights: Vec<f32>,
}

impl<'a> ContextSource<'a> {
    pub fn new(settings: &Context, lesson: Lesson<'a>) -> Self {
        let mut environment = Cow::Borrowed(lesson.environment);
        if let Some(mean) = &lesson.mean_context {
            environment.to_mut().update_rows(|_, row| vector::add(row, -1.0, mean));
        }
        Self { environment, stop: stop_flags(settings, lesson.vocabulary), weights: lesson.weights }
    }
}

/// Whether each word is a stop word.
fn stop_flags(settings: &Context, vocabulary: &Vocabulary) -> Vec<bool> {
    let stop_words: FxHashSet<&String> = settings.stop_words.iter().collect();
    vocabulary.words().iter().map(|word| stop_words.contains(word)).collect()
}

/// The mean of the vectors that the tokens give as context, where each word has this share of them.
pub fn mean(
    settings: &Context,
    vocabulary: &Vocabulary,
    environment: &Matrix,
    share: impl Fn(usize) -> f64,
) -> Vec<f32> {
    let stop = stop_flags(settings, vocabulary);
    let mut sum = vec![0.0f64; environment.width()];
    let mut total = 0.0;
    for word in (0..vocabulary.len()).filter(|&word| !stop[word]) {
        let share = share(word);
        total += share;
        for (sum, &value) in sum.iter_mut().zip(environment.row(word)) {
            *sum += share * f64::from(value);
        }
    }
    sum.iter().map(|sum| if total > 0.0 { (sum / total) as f32 } else { 0.0 }).collect()
}

impl Source for ContextSource<'_> {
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
