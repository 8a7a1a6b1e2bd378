//! A sentence as a value: what any file is read into, and what a program gives to be indexed.

use crate::text::conllu;
use crate::utterance::features::extractor::Extractor;
use crate::utterance::features::token::Token;

/// A word with what a parser says of it. A field that is not known is empty.
#[derive(Clone, Copy, Debug, Default)]
pub struct Word<'a> {
    /// The word as written.
    pub form: &'a str,
    /// Its lemma.
    pub lemma: &'a str,
    /// Its universal part of speech.
    pub upos: &'a str,
    /// Its part of speech in the language's own tag set.
    pub xpos: &'a str,
    /// Its morphological features, as in `Number=Sing|Tense=Past`.
    pub feats: &'a str,
    /// The place of its head in the sentence, from 0. The root has none or, as in spaCy, its own place.
    pub head: Option<usize>,
    /// Its relation to its head, by Universal Dependencies or spaCy's English models.
    pub relation: &'a str,
}

/// A sentence, and where it stands.
#[derive(Clone, Debug, Default)]
pub struct Sentence<'a> {
    /// Its text.
    pub text: &'a str,
    /// Its words. If there are none, the text is divided into words.
    pub words: Vec<Word<'a>>,
    /// Its name, or nothing.
    pub id: &'a str,
    /// Whether it is the first of a passage.
    pub starts_passage: bool,
    /// The name, perhaps empty, of the document that it is the first of. That starts a passage too.
    pub document: Option<&'a str>,
    /// Its facts, as keys and values. Those of a document's first sentence hold for the document.
    pub facts: Vec<(&'a str, &'a str)>,
}

impl<'a> Sentence<'a> {
    /// A sentence with no parse.
    pub fn plain(text: &'a str) -> Self {
        Self { text, ..Self::default() }
    }
}

impl<'a> Word<'a> {
    pub(super) fn from_conllu(word: &conllu::Word<'a>) -> Self {
        let given = |column: &'a str| if column == "_" { "" } else { column };
        Self {
            form: word.form,
            lemma: given(word.lemma),
            upos: given(word.upos),
            xpos: given(word.xpos),
            feats: given(word.feats),
            head: word.head.and_then(|head| (head as usize).checked_sub(1)),
            relation: if word.head.is_some() { given(word.deprel) } else { "" },
        }
    }

    /// The token of this word, which stands at `place` in its sentence.
    pub(super) fn token(&self, place: usize, extractor: &Extractor) -> Token<'a> {
        Token {
            word: extractor.fold(self.form),
            lemma: extractor.fold(self.lemma),
            upos: self.upos,
            xpos: self.xpos,
            feats: self.feats,
            head: self.head.filter(|&head| head != place),
            relation: self.relation,
            classes: Vec::new(),
        }
    }
}
