//! Questions to a level's order information: which words fill a blank, and which stand beside a word.
//!
//! A memory vector is the sum of the questions that its word answers (Kelly et al., section 2.1.1). So a cloze
//! sentence is encoded as training would encode it, and compared with memory vectors. The reverse undoes the binding
//! of a bigram in one memory vector, and compares what comes out with environment vectors.

use std::slice;

use super::{Answer, Cloze, Lexicon, Match, Probe};
use crate::algebra::{Matrix, Permutation, vector};
use crate::archive::Header;
use crate::corpus::{UNKNOWN, WordId};
use crate::engine::Convolver;
use crate::model::{Blank, BlankEncoder, Indexing, Model, Ngrams};
use crate::{Error, Result, Setting};

const ENVIRONMENT: &str = "environment";

/// Where a neighbour stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Just before the word.
    Before,
    /// Just after it.
    After,
}

/// What becomes of a cloze sentence with a word, within the window of its blank, that the level lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unknown {
    /// The word is reported as missing.
    Missing,
    /// The word stands as `<unk>`, as in training, if the level has trained that.
    AsUnk,
}

/// How a level marks where its words' neighbours stood.
pub(super) enum Marking {
    Convolution(Ngrams),
    /// A permutation for each offset from `-window` to `window`.
    Permutations(Vec<Permutation>),
}

impl Marking {
    pub(super) fn window(&self) -> usize {
        match self {
            Self::Convolution(ngrams) => ngrams.window(),
            Self::Permutations(permutations) => permutations.len() / 2,
        }
    }

    /// What training adds to a word that stands among the words with these `vectors`, with `blank` of them before it.
    pub(super) fn encode(&self, header: &Header, vectors: &[&[f32]], blank: usize) -> Result<Vec<f32>> {
        let dim = header.settings.dim.get();
        let placed = vectors.iter().enumerate().map(|(at, vector)| (at + usize::from(at >= blank), *vector));
        match self {
            Self::Convolution(_) if vectors.is_empty() => Ok(vec![0.0; dim]),
            Self::Convolution(ngrams) => {
                let mut sentence = Matrix::zeros(vectors.len() + 1, dim);
                for (place, vector) in placed {
                    sentence.row_mut(place).copy_from_slice(vector);
                }
                let words: Vec<WordId> = (0..sentence.len() as u32).map(WordId).collect();
                let encoder = BlankEncoder::new(&header.basis, &sentence)?;
                Ok(encoder.map(*ngrams, &[Blank { words: &words, at: blank }], |_, probe| probe.to_vec()).remove(0))
            }
            Self::Permutations(permutations) => {
                let mut sum = vec![0.0; dim];
                let mut term = vec![0.0; dim];
                for (place, index_vector) in placed {
                    permutations[self.window() + place - blank].apply(index_vector, &mut term);
                    vector::add(&mut sum, 1.0, &term);
                }
                Ok(sum)
            }
        }
    }

    /// For each of the `memories`, an estimate of the sum of the environment vectors of its neighbours on one `side`.
    fn unbind(&self, header: &Header, memories: &Matrix, side: Side) -> Result<Matrix> {
        let mut neighbours = Matrix::zeros(memories.len(), memories.width());
        match self {
            Self::Convolution(_) => {
                let unbind = if side == Side::Before { Convolver::unbind_left } else { Convolver::unbind_right };
                let convolver = Convolver::new(&header.basis)?;
                unbind(&convolver, memories.values(), header.basis.placeholder(), neighbours.values_mut())?;
            }
            Self::Permutations(permutations) => {
                let centre = self.window();
                let inverse = permutations[if side == Side::Before { centre - 1 } else { centre + 1 }].inverse();
                neighbours.update_rows(|row, out| inverse.apply(memories.row(row), out));
            }
        }
        Ok(neighbours)
    }
}

impl Lexicon {
    /// For each sentence, the `top` words whose uses are most like its blank. See also [`Lexicon::fillers`].
    ///
    /// ```
    /// use hololex::corpus::Corpus;
    /// use hololex::query::{Lexicon, Side, Unknown};
    /// use hololex::train::{Control, Request, train};
    ///
    /// let sentences = [["eagles", "soar", "over", "trees"], ["squirrels", "live", "in", "trees"]];
    /// let corpus = Corpus::from_tokens(sentences, &Default::default())?;
    /// let run = train(corpus, &Request { levels: Some(1), ..Request::default() }, &Control::default())?;
    /// let lexicon = Lexicon::new(run.level(1)?.clone());
    /// let fillers = lexicon.cloze(&["eagles _ over trees".parse()?], Unknown::Missing, 5)?;
    /// assert_eq!(fillers[0].as_ref().unwrap()[0].word, "soar");
    ///
    /// let next = lexicon.beside(&["squirrels"], Side::After, 5)?;
    /// assert_eq!(next[0].as_ref().unwrap()[0].word, "live");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn cloze(&self, sentences: &[Cloze], unknown: Unknown, top: usize) -> Result<Vec<Answer<Vec<Match>>>> {
        let probes = self.with_blanks(sentences, unknown, |marking, vectors, blank| {
            Ok(Probe { vector: marking.encode(&self.level.header, vectors, blank)?, exclude: Vec::new() })
        })?;
        self.rank(self.level.order_table(), probes, top)
    }

    /// Has `encode` make something of each sentence, from the environment vectors of the words within the window of its
    /// blank, and the number of them before it.
    pub(super) fn with_blanks<T: Send>(
        &self,
        sentences: &[Cloze],
        unknown: Unknown,
        encode: impl Fn(&Marking, &[&[f32]], usize) -> Result<T> + Sync,
    ) -> Result<Vec<Answer<T>>> {
        let marking = self.marking()?;
        let header = &self.level.header;
        let window = marking.window();
        let in_reach = |Cloze { before, after }: &Cloze| {
            let mut words = header.settings.rules.words(before);
            words.drain(..words.len().saturating_sub(window));
            let blank = words.len();
            words.extend(header.settings.rules.words(after).into_iter().take(window));
            (words, blank)
        };
        let (words, blanks): (Vec<_>, Vec<_>) = sentences.iter().map(in_reach).unzip();
        let unk = header.vocabulary.id(UNKNOWN).filter(|&id| header.vocabulary.count(id) > 0);
        let stand_in = |word: &str| unk.filter(|_| unknown == Unknown::AsUnk || word == UNKNOWN);
        let questions = self.find_all_or(words.iter().map(Vec::as_slice), stand_in);
        // Where the window cut the sentence short, the boundary is out of its reach.
        let boundary = header.settings.model.has_boundaries().then(|| header.basis.boundary());
        let encode = |index: usize, _: &[WordId], vectors: &[&[f32]]| match &boundary {
            Some(boundary) => encode(&marking, &[&[&boundary[..]], vectors, &[boundary]].concat(), blanks[index] + 1),
            None => encode(&marking, vectors, blanks[index]),
        };
        let mut answers = Vec::new();
        for encoded in self.with_vectors(ENVIRONMENT, questions, encode)? {
            answers.push(match encoded {
                Ok(encoded) => Ok(encoded?),
                Err(missing) => Err(missing),
            });
        }
        Ok(answers)
    }

    /// For each word, the `top` words that most often stand on one `side` of it.
    pub fn beside<S: AsRef<str> + Sync>(&self, words: &[S], side: Side, top: usize) -> Result<Vec<Answer<Vec<Match>>>> {
        let marking = self.marking()?;
        if let Marking::Convolution(ngrams) = marking
            && ngrams.min_n() > 2
        {
            let has = format!("{} {}", Setting("min_n"), ngrams.min_n());
            return Err(Error::file(
                self.level.path(),
                format!("neighbours are read from bigrams, and this level has {has}"),
            ));
        }
        let questions = self.find_all(words.iter().map(slice::from_ref));
        let rows: Vec<WordId> = questions.iter().flatten().flatten().copied().collect();
        let neighbours = marking.unbind(&self.level.header, &self.gather(self.level.order_table(), &rows)?, side)?;
        let mut neighbours = neighbours.rows();
        let mut probe =
            |_| Probe { vector: neighbours.next().expect("a row for each word found").into(), exclude: Vec::new() };
        self.rank(ENVIRONMENT, questions.into_iter().map(|question| question.map(&mut probe)).collect(), top)
    }

    pub(super) fn marking(&self) -> Result<Marking> {
        let settings = &self.level.header.settings;
        let permutations = |indexing: &Indexing| {
            let window = indexing.window() as isize;
            (-window..=window).map(|offset| indexing.permutation(offset)).collect::<Option<_>>()
        };
        let marking = match settings.model.original() {
            Model::Hhm(model) | Model::Beagle(model) => model.order.map(Marking::Convolution),
            Model::RandomIndexing(indexing) => permutations(indexing).map(Marking::Permutations),
            Model::Imported | Model::Combined(_) => None,
        };
        let cause = match (&settings.model, self.level.has(ENVIRONMENT), marking) {
            (_, true, Some(marking)) => return Ok(marking),
            (_, true, None) => &format!(
                "this level holds only context, which ignores where words stand; train with {} order",
                Setting("information")
            ),
            (Model::Imported, false, _) => &format!(
                "imported vectors hold no order information that can be read; train a level on them with {}",
                Setting("from")
            ),
            (Model::Combined(combination), false, _) if combination.reduced => &format!(
                "reduced vectors hold no order information that can be read; train a level on them with {}",
                Setting("from")
            ),
            (Model::Combined(_), false, _) => {
                "order information is read from the first level that was combined, and that was not a trained one"
            }
            (Model::Hhm(_) | Model::Beagle(_) | Model::RandomIndexing(_), false, _) => {
                "level 0 holds only random vectors; ask a trained level"
            }
        };
        Err(Error::file(self.level.path(), cause))
    }
}
