//! From the tokens of a sentence to the names of its features.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::pattern::Pattern;
use super::rule_files::is_english;
use super::token::{CLITICS, Token, Tree, fold};
use super::word_lists::WordLists;
use super::{grammar, roles};
use crate::archive::space::WordClasses;
use crate::text::{Language, Rules};
use crate::utterance::{Families, Family, Settings, Tags};

/// Finds features by the rules of one space.
pub struct Extractor {
    families: Families,
    language: Option<Language>,
    tags: Tags,
    facts: Vec<String>,
    lists: WordLists,
    patterns: Vec<Pattern>,
    clusters: Option<Clusters>,
}

/// Word classes that stand in for parts of speech.
struct Clusters {
    names: Vec<String>,
    class_of: FxHashMap<String, u32>,
}

impl Extractor {
    /// The `patterns` must have been read with these `lists`.
    pub fn new(settings: &Settings, lists: WordLists, patterns: Vec<Pattern>, classes: Option<&WordClasses>) -> Self {
        let clusters = classes.map(|classes| Clusters {
            names: classes.names.iter().map(String::from).collect(),
            class_of: classes.words.iter().map(String::from).zip(classes.class_of.iter().copied()).collect(),
        });
        let facts = settings.fact_keys().map(String::from).collect();
        let &Settings { language, tags, .. } = settings;
        Self { families: settings.weights.families(), language, tags, facts, lists, patterns, clusters }
    }

    /// How plain text becomes words.
    pub fn rules(&self) -> Rules {
        Rules { language: self.language, ..Rules::default() }
    }

    /// A parser's `word`, spelt as those rules would spell it.
    pub fn fold<'a>(&self, word: &'a str) -> Cow<'a, str> {
        if is_english(self.language) { fold(word) } else { fold(&self.rules().lower_case(word)).into_owned().into() }
    }

    /// The families that are on, but that text with no parse cannot have.
    pub fn needing_parse(&self) -> Families {
        let mut needing = Families::GRAMMAR.with(Family::Roles).without(self.lists.families());
        if self.clusters.is_none() {
            needing = needing.with(Family::Triples);
        }
        self.families.among(needing)
    }

    /// The patterns in use.
    pub fn patterns(&self) -> &[Pattern] {
        if self.families.has(Family::Patterns) { &self.patterns } else { &[] }
    }

    /// The settings' spelling of `key`, if its facts add to a vector. Some treebanks write `meta::author`.
    pub fn fact(&self, key: &str) -> Option<&str> {
        let bare = key.rsplit("::").next().unwrap_or(key);
        let found = self.facts.iter().find(|fact| fact.eq_ignore_ascii_case(key) || fact.eq_ignore_ascii_case(bare));
        found.map(String::as_str)
    }

    /// Gives each feature to `emit`, as its family and the pieces of its name. A feature may come more than once.
    pub fn features(&self, tokens: &mut [Token], mut emit: impl FnMut(Family, &[&str])) {
        let mut emit = |family: Family, pieces: &[&str]| {
            if self.families.has(family) {
                emit(family, pieces);
            }
        };
        self.lists.mark(tokens);
        for token in tokens.iter().filter(|token| token.is_word()) {
            emit(Family::Words, &[&token.word]);
            emit(Family::Dense, &[&token.word]);
        }
        self.listed_features(tokens, &mut emit);
        for triple in self.parts_of_speech(tokens).windows(3).filter(|triple| !triple.contains(&"")) {
            emit(Family::Triples, &[triple[0], "-", triple[1], "-", triple[2]]);
        }
        let annotated = tokens.iter().any(|token| token.is_tagged() || token.head.is_some());
        for pattern in self.patterns() {
            if (annotated || !pattern.needs_parse) && pattern.matches(tokens) {
                emit(Family::Patterns, &[&pattern.name]);
            }
        }
        if annotated {
            let tree = Tree::new(tokens);
            grammar::features(&tree, is_english(self.language), &mut emit);
            roles::features(&tree, |role, filler| emit(Family::Roles, &[role, "=", filler]));
        }
    }

    /// The classes of the word lists. Those of negation and auxiliaries only stand in for a dependency tree.
    fn listed_features(&self, tokens: &[Token], emit: &mut impl FnMut(Family, &[&str])) {
        let parsed = tokens.iter().any(|token| !token.relation.is_empty());
        for (at, token) in tokens.iter().enumerate() {
            for number in &token.classes {
                let class = &self.lists.classes()[*number as usize];
                let Some(family) = class.family else { continue };
                if parsed && Families::GRAMMAR.has(family) {
                    continue;
                }
                emit(family, &[&class.name]);
                // A phrase, such as *ca n't*, is named after its first word.
                let starts_entry = at == 0 || !tokens[at - 1].classes.contains(number);
                if family == Family::Auxiliaries && starts_entry {
                    let word = grammar::modal(token, is_english(self.language)).unwrap_or(token.base());
                    emit(family, &[&class.name, "=", word]);
                }
            }
        }
    }

    fn parts_of_speech<'t>(&'t self, tokens: &'t [Token]) -> Vec<&'t str> {
        let Some(clusters) = &self.clusters else {
            let by_xpos = |token: &Token| token.upos.is_empty() || self.tags == Tags::Xpos && !token.xpos.is_empty();
            return tokens.iter().map(|token| if by_xpos(token) { token.xpos } else { token.upos }).collect();
        };
        // A level holds contractions whole, so it has no class for their second halves.
        let class = |token: &'t Token| match clusters.class_of.get(&*token.word) {
            Some(&class) => &clusters.names[class as usize],
            None if CLITICS.contains(&&*token.word) => &*token.word,
            None => "[?]",
        };
        tokens.iter().filter(|token| token.is_word()).map(class).collect()
    }
}
