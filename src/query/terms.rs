//! The terms of a question: words, and phrases such as *ice cream*, which are the sum of their words' unit vectors.

use std::borrow::Cow;

use super::{Answer, Lexicon, Probe};
use crate::Result;
use crate::algebra::vector;
use crate::corpus::WordId;

/// A word or a phrase.
pub(super) struct Term<'a> {
    /// The row of each of its words.
    pub ids: &'a [WordId],
    pub vector: Cow<'a, [f32]>,
}

impl<'a> Term<'a> {
    fn new(ids: &'a [WordId], vectors: &[&'a [f32]]) -> Self {
        if let [vector] = vectors {
            return Self { ids, vector: Cow::Borrowed(vector) };
        }
        Self { ids, vector: sum_of_units(vectors.iter().map(|&word| (1.0, word)), vectors[0].len()).into() }
    }

    /// The probe for its neighbours, which its own words are not.
    pub fn probe(&self) -> Probe {
        Probe { vector: self.vector.to_vec(), exclude: self.ids.into() }
    }
}

/// The sum of vectors of `dim` values, each taken at length one and then times its sign.
pub(super) fn sum_of_units<'a>(terms: impl IntoIterator<Item = (f32, &'a [f32])>, dim: usize) -> Vec<f32> {
    let mut sum = vec![0.0; dim];
    for (sign, term) in terms {
        let mut unit = term.to_vec();
        vector::normalize(&mut unit);
        vector::add(&mut sum, sign, &unit);
    }
    sum
}

impl Lexicon {
    /// The words of `text`, if it is a phrase: the level lacks the whole, but has each part between spaces or hyphens.
    pub fn phrase<'a>(&self, text: &'a str) -> Option<Vec<&'a str>> {
        let is_known = |word: &str| self.level.header.find(word).is_some();
        let divides = |letter: char| letter.is_whitespace() || letter == '-';
        let words: Vec<&str> = text.split(divides).filter(|word| !word.is_empty()).collect();
        (words.len() > 1 && !is_known(text) && words.iter().all(|word| is_known(word))).then_some(words)
    }

    /// Answers each question whose terms were all found.
    pub(super) fn with_terms<'a, S: AsRef<str> + 'a, T: Send>(
        &self,
        questions: impl IntoIterator<Item = &'a [S]>,
        answer: impl Fn(&[Term]) -> T + Sync,
    ) -> Result<Vec<Answer<T>>> {
        let words_of = |text: &'a S| self.phrase(text.as_ref()).unwrap_or_else(|| vec![text.as_ref()]);
        let questions: Vec<Vec<Vec<&str>>> =
            questions.into_iter().map(|terms| terms.iter().map(words_of).collect()).collect();
        let words: Vec<Vec<&str>> = questions.iter().map(|terms| terms.concat()).collect();
        self.with_vectors(&self.table, self.find_all(words.iter().map(Vec::as_slice)), |question, ids, vectors| {
            let mut terms = Vec::new();
            let mut start = 0;
            for words in &questions[question] {
                let end = start + words.len();
                terms.push(Term::new(&ids[start..end], &vectors[start..end]));
                start = end;
            }
            answer(&terms)
        })
    }
}
