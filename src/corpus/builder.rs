//! A corpus in memory, made from values.

use super::encoder::{MAX_WORD, token_id};
use super::format::{self, Header};
use super::interner::Interner;
use super::tally::Tally;
use super::{Corpus, Summary, Token, VocabularyOptions, WordId};
use crate::text::Rules;
use crate::{Error, Result};

/// Makes a corpus in memory, a sentence at a time. It has the bytes and the digest that [`prepare`](super::prepare)
/// gives for the same tokens, rules and vocabulary options.
pub struct CorpusBuilder {
    rules: Rules,
    options: VocabularyOptions,
    interner: Interner,
    /// Under their provisional ids.
    tokens: Vec<Token>,
    tally: Tally,
    sentences_given: u64,
}

impl CorpusBuilder {
    /// An empty corpus. It records `rules`, which divide the text that is added, and later that of queries.
    pub fn new(rules: Rules, options: &VocabularyOptions) -> Result<Self> {
        let interner = Interner::new(options)?;
        Ok(Self {
            rules,
            options: options.clone(),
            interner,
            tokens: Vec::new(),
            tally: Tally::default(),
            sentences_given: 0,
        })
    }

    /// Adds a sentence whose tokens are taken as they are, but for Unicode's normal form (NFC). A token may hold
    /// spaces. One that is blank or holds a line break is refused, and its sentence is not added.
    pub fn add_tokens(&mut self, tokens: impl IntoIterator<Item: AsRef<str>>) -> Result<()> {
        let ids = tokens.into_iter().map(|token| token_id(token.as_ref(), &self.interner)).collect();
        self.add_sentence(ids)
    }

    /// Adds `text` as one sentence, which the rules divide into words.
    pub fn add_text(&mut self, text: &str) -> Result<()> {
        let mut ids = Vec::new();
        let mut fits = true;
        self.rules.for_each_word(text, |word| {
            fits &= word.len() <= MAX_WORD;
            ids.push(self.interner.id(word));
        });
        self.add_sentence(if fits { Ok(ids) } else { Err(format!("a word is longer than {MAX_WORD} bytes")) })
    }

    fn add_sentence(&mut self, ids: Result<Vec<WordId>, String>) -> Result<()> {
        self.sentences_given += 1;
        let ids = ids.map_err(|cause| Error::invalid(format!("sentence {}: {cause}", self.sentences_given)))?;
        if self.sentences_given.is_multiple_of(4096) {
            self.interner.check_room()?;
        }
        if self.tokens.try_reserve(ids.len()).is_err() {
            return Err(Error::invalid(format!("out of memory after {} tokens", self.tokens.len())));
        }
        let start = self.tokens.len();
        self.tokens.extend(ids.iter().enumerate().map(|(place, &id)| Token::new(id, place + 1 == ids.len())));
        self.tally.add(&self.tokens[start..], &self.interner);
        self.tally.wordless += u64::from(ids.is_empty());
        Ok(())
    }

    /// The corpus, and what went into it.
    pub fn finish(mut self) -> Result<(Corpus, Summary)> {
        let (selection, mut summary) = self.tally.finish(&self.interner, &self.options)?;
        selection.renumber(&mut self.tokens);
        let checksums: Vec<u64> = format::checksums(0, &self.tokens).collect();
        let (header, _) = Header::encode(self.rules, summary.sentences, &checksums, &selection.vocabulary);
        summary.digest = header.digest();
        Ok((Corpus::in_memory(header, self.tokens, checksums, selection.vocabulary), summary))
    }
}

impl Corpus {
    /// A corpus in memory, from sentences that are lists of tokens. Its rules are those of tokenized text.
    ///
    /// ```
    /// use hololex::corpus::Corpus;
    /// let corpus = Corpus::from_tokens([["we", "left", "New York"], ["we", "came", "home"]], &Default::default())?;
    /// assert_eq!((corpus.len(), corpus.vocabulary().len()), (6, 5));
    /// # Ok::<(), hololex::Error>(())
    /// ```
    pub fn from_tokens(
        sentences: impl IntoIterator<Item: IntoIterator<Item: AsRef<str>>>,
        options: &VocabularyOptions,
    ) -> Result<Self> {
        let mut builder = CorpusBuilder::new(Rules { tokenized: true, ..Rules::default() }, options)?;
        for sentence in sentences {
            builder.add_tokens(sentence)?;
        }
        Ok(builder.finish()?.0)
    }

    /// A corpus in memory, from sentences of text that `rules` divide into words.
    pub fn from_sentences(
        sentences: impl IntoIterator<Item: AsRef<str>>,
        rules: Rules,
        options: &VocabularyOptions,
    ) -> Result<Self> {
        let mut builder = CorpusBuilder::new(rules, options)?;
        for sentence in sentences {
            builder.add_text(sentence.as_ref())?;
        }
        Ok(builder.finish()?.0)
    }
}
