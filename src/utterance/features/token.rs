//! A token as the features see it, whether a parser or the tokenizer made it.

use std::borrow::Cow;

/// The English clitics that treebanks make words of.
pub const CLITICS: [&str; 7] = ["n't", "'s", "'m", "'re", "'ve", "'ll", "'d"];

/// One token. A field that the input does not give is empty.
#[derive(Clone, Debug, Default)]
pub struct Token<'a> {
    /// The form, as [`fold`] gives it.
    pub word: Cow<'a, str>,
    /// The lemma, folded too.
    pub lemma: Cow<'a, str>,
    /// The universal part of speech.
    pub upos: &'a str,
    /// The treebank's own part of speech.
    pub xpos: &'a str,
    /// The morphological features, joined by `|`.
    pub feats: &'a str,
    /// The place of the token that this one depends on.
    pub head: Option<usize>,
    /// Its relation to the head.
    pub relation: &'a str,
    /// The classes that the word lists give it.
    pub classes: Vec<u32>,
}

impl<'a> Token<'a> {
    /// The tokens of folded `words` with no parse. They are split as in a treebank, so that both kinds of input meet.
    pub fn plain(words: impl Iterator<Item = &'a str>) -> Vec<Self> {
        let parts = words.flat_map(split_clitic);
        parts.map(|word| Self { word: word.into(), ..Self::default() }).collect()
    }

    /// The lemma, or else the word.
    pub fn base(&self) -> &str {
        if self.lemma.is_empty() { &self.word } else { &self.lemma }
    }

    /// Whether it is a word or a numeral, rather than punctuation or a symbol.
    pub fn is_word(&self) -> bool {
        self.word.chars().any(char::is_alphanumeric)
    }

    /// Whether it has a part of speech.
    pub fn is_tagged(&self) -> bool {
        !self.upos.is_empty() || !self.xpos.is_empty()
    }

    /// Whether it is a verb or an auxiliary.
    pub fn is_verb(&self) -> bool {
        match self.upos {
            "" => self.xpos.starts_with('V') || self.xpos == "MD",
            upos => matches!(upos, "VERB" | "AUX"),
        }
    }

    /// Whether it has a morphological feature, such as `Tense=Past`.
    pub fn has(&self, feature: &str) -> bool {
        self.feats.split('|').any(|own| own == feature)
    }

    /// The relation without its subtype: `nsubj` for `nsubj:pass`.
    pub fn kind(&self) -> &str {
        self.relation.bytes().position(|byte| byte == b':').map_or(self.relation, |colon| &self.relation[..colon])
    }
}

/// A word in lower case, composed, with a straight apostrophe.
pub fn fold(word: &str) -> Cow<'_, str> {
    use unicode_normalization::UnicodeNormalization;
    match word.is_ascii() {
        true if !word.bytes().any(|byte| byte.is_ascii_uppercase()) => word.into(),
        true => word.to_ascii_lowercase().into(),
        false => word.to_lowercase().nfc().map(|letter| if letter == '’' { '\'' } else { letter }).collect(),
    }
}

/// *did* and *n't* for *didn't*, *can* and *not* for *cannot*; most words stay whole.
pub fn split_clitic(word: &str) -> impl Iterator<Item = &str> {
    let stem = match word {
        "cannot" => Some("can"),
        _ if word.as_bytes().contains(&b'\'') => CLITICS.iter().find_map(|clitic| word.strip_suffix(clitic)),
        _ => None,
    };
    let (stem, clitic) = word.split_at(stem.map_or(word.len(), str::len));
    [stem, clitic].into_iter().filter(|part| !part.is_empty())
}

/// The dependants of each token of a sentence.
pub struct Tree<'t> {
    /// The sentence.
    pub tokens: &'t [Token<'t>],
    links: Vec<Links>,
}

/// Where the tree leads from one token.
#[derive(Clone, Copy, Default)]
struct Links {
    first_dependant: Option<u32>,
    next_sibling: Option<u32>,
}

impl<'t> Tree<'t> {
    /// Links `tokens`, whose heads must be among them.
    pub fn new(tokens: &'t [Token<'t>]) -> Self {
        let mut links = vec![Links::default(); tokens.len()];
        for (at, token) in tokens.iter().enumerate().rev() {
            if let Some(head) = token.head {
                links[at].next_sibling = links[head].first_dependant;
                links[head].first_dependant = Some(at as u32);
            }
        }
        Self { tokens, links }
    }

    /// The head of the main clause.
    pub fn root(&self) -> Option<usize> {
        self.tokens.iter().position(|token| token.head.is_none() && !token.relation.is_empty())
    }

    /// The dependants of the token at `head`, from left to right, each with its place.
    pub fn dependants(&self, head: usize) -> impl Iterator<Item = (usize, &'t Token<'t>)> {
        let places =
            std::iter::successors(self.links[head].first_dependant, |&at| self.links[at as usize].next_sibling);
        places.map(|at| (at as usize, &self.tokens[at as usize]))
    }

    /// Whether a dependant of the token at `head` passes `test`.
    pub fn governs(&self, head: usize, test: impl Fn(&Token) -> bool) -> bool {
        self.dependants(head).any(|(_, token)| test(token))
    }

    /// Whether the clause headed at `head` is passive.
    pub fn is_passive(&self, head: usize) -> bool {
        self.tokens[head].has("Voice=Pass") || self.governs(head, |token| token.relation.ends_with("pass"))
    }
}
