//! Context information (Kelly et al., section 2.1.2): the sum of the other words in the sentence.
//!
//! That is the sentence's total less the token's own vector. Sentences are taken in groups: first their totals, and
//! then each word's tokens together, so that its row of sums is fetched once for the group.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::{Adder, Context, Learner, Lesson, Reach, Source, Sums};
use crate::algebra::simd::{LINE, prefetch, vectorized};
use crate::algebra::{Matrix, vector};
use crate::corpus::Vocabulary;

/// Grid steps to the length of one environment vector.
const STEPS: usize = 1 << 26;

/// The memory for the totals of a group of sentences. The last bits depend on it.
const GROUP_BYTES: usize = 4 << 20;

/// The most vectors that are added one after another in single precision.
const RUN: usize = 64;

/// The values of a sum that stay in registers while its terms are read.
const STRETCH: usize = 64;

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
    let shares: Vec<f64> = (0..vocabulary.len()).map(|word| if stop[word] { 0.0 } else { share(word) }).collect();
    environment.mean(&shares)
}

/// A token that gives and receives context.
#[derive(Clone, Copy)]
struct Occurrence {
    word: u32,
    /// Its sentence's place in the group.
    sentence: u32,
}

impl ContextSource<'_> {
    /// Writes the sum of what the `tokens` give.
    fn total(&self, tokens: &[Occurrence], out: &mut [f32]) {
        // Adding halves keeps the sum of an endless line as exact as that of a short one.
        if tokens.len() > RUN {
            let (left, right) = tokens.split_at(tokens.len() / 2);
            let mut rest = vec![0.0; out.len()];
            self.total(left, out);
            self.total(right, &mut rest);
            vector::add(out, 1.0, &rest);
            return;
        }
        sum_by_stretches(
            out,
            #[inline(always)]
            |start, sums| {
                for token in tokens {
                    let weight = self.weights[token.word as usize];
                    let values = &self.environment.row(token.word as usize)[start..][..sums.len()];
                    for (sum, value) in sums.iter_mut().zip(values) {
                        *sum += weight * value;
                    }
                }
            },
        );
    }

    /// Adds what the `tokens` of one word receive from the sentences with these `totals`. `term` is scratch space.
    fn receive(&self, tokens: &[Occurrence], totals: &Matrix, term: &mut [f32], adder: &mut Adder) {
        let word = tokens[0].word as usize;
        let destination = adder.destination(word).start;
        let weight = self.weights[word];
        let own = self.environment.row(word);
        sum_by_stretches(
            term,
            #[inline(always)]
            |start, sums| {
                // The word's sums arrive meanwhile. A term touches as many bytes of them as it has itself.
                for offset in (0..size_of_val(sums)).step_by(LINE) {
                    prefetch(destination + start * size_of::<f32>() + offset);
                }
                let own = &own[start..][..sums.len()];
                for token in tokens {
                    let total = &totals.row(token.sentence as usize)[start..][..sums.len()];
                    for ((sum, total), own) in sums.iter_mut().zip(total).zip(own) {
                        *sum += total - weight * own;
                    }
                }
            },
        );
        adder.add(word, term);
    }
}

/// Lets `add` sum each stretch of `out` from zero, given where it starts. Reading a little of every term at a time
/// keeps many of them on their way from memory at once.
#[inline(always)]
fn sum_by_stretches(out: &mut [f32], add: impl Fn(usize, &mut [f32])) {
    vectorized(
        #[inline(always)]
        || {
            let (stretches, rest) = out.as_chunks_mut::<STRETCH>();
            for (at, stretch) in stretches.iter_mut().enumerate() {
                let mut sums = [0.0; STRETCH];
                add(at * STRETCH, &mut sums);
                *stretch = sums;
            }
            rest.fill(0.0);
            add(stretches.len() * STRETCH, rest);
        },
    );
}

impl Source for ContextSource<'_> {
    fn reach(&self) -> Reach {
        Reach::Sentence
    }

    fn sums(&self) -> Sums {
        Sums::new(self.environment.len(), self.environment.width(), STEPS)
    }

    fn learner(&self) -> Learner<'_> {
        let dim = self.environment.width();
        let mut totals = Matrix::zeros(GROUP_BYTES / (dim * size_of::<f32>()), dim);
        let mut tokens = Vec::new();
        let mut term = vec![0.0; dim];
        Box::new(move |block, adder| {
            let sentences: Vec<_> = block.sentences().filter(|sentence| sentence.targets.start == 0).collect();
            for group in sentences.chunks(totals.len()) {
                tokens.clear();
                for (at, sentence) in group.iter().enumerate() {
                    let first = tokens.len();
                    let words = sentence.words.iter().filter(|word| !self.stop[word.index()]);
                    tokens.extend(words.map(|word| Occurrence { word: word.0, sentence: at as u32 }));
                    if tokens.len() - first < 2 {
                        tokens.truncate(first);
                    } else {
                        self.total(&tokens[first..], totals.row_mut(at));
                    }
                }
                tokens.sort_unstable_by_key(|token| u64::from(token.word) << 32 | u64::from(token.sentence));
                for same_word in tokens.chunk_by(|a, b| a.word == b.word).flat_map(|all| all.chunks(RUN)) {
                    self.receive(same_word, &totals, &mut term, adder);
                }
            }
        })
    }

    fn finish(self: Box<Self>, sums: Sums) -> Matrix {
        Matrix::from_fn(self.environment.len(), self.environment.width(), |word, out| sums.read(word, None, out))
    }
}
