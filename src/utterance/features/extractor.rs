//! From the tokens of a sentence to the names of its features.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::pattern::{self, Pattern};
use super::token::{CLITICS, Token, Tree};
use super::word_lists::WordLists;
use super::{grammar, roles};
use crate::Result;
use crate::archive::space::WordClasses;
use crate::utterance::{Families, Family, Settings, Tags};

/// Finds features by the rules of one space.
pub struct Extractor {
    families: Families,
    tags: Tags,
    facts: Vec<String>,
    lists: WordLists,
    patterns: Vec<Pattern>,
    /// The clustered classes' names, and each word's place among them.
    classes: Option<(Vec<String>, FxHashMap<String, u32>)>,
}

impl Extractor {
    /// Errors in the word lists and in the patterns name the two `origins`.
    pub fn new(settings: &Settings, classes: Option<&WordClasses>, origins: [&Path; 2]) -> Result<Self> {
        let lists = WordLists::parse(&settings.word_lists, origins[0])?;
        // The user's own lists need not have the classes that the built-in patterns ask for.
        let built_in = settings.patterns == pattern::BUILT_IN;
        let patterns = Pattern::parse_each(&settings.patterns, origins[1], &lists);
        let patterns = patterns.filter(|pattern| pattern.is_ok() || !built_in).collect::<Result<_>>()?;
        let classes = classes.map(|WordClasses { words, class_of, names }| {
            let names = names.iter().map(String::from).collect();
            (names, words.iter().map(String::from).zip(class_of.iter().copied()).collect())
        });
        let facts = settings.facts.split(',').map(|key| key.trim().into()).collect();
        Ok(Self { families: settings.weights.families(), tags: settings.tags, facts, lists, patterns, classes })
    }

    /// The families that are on, but that text with no parse cannot have.
    pub fn needing_parse(&self) -> Families {
        let always = Families::GRAMMAR.with(Family::Roles).with(Family::Facts);
        self.families.among(if self.classes.is_some() { always } else { always.with(Family::Triples) })
    }

    /// The patterns in use.
    pub fn patterns(&self) -> &[Pattern] {
        if self.families.has(Family::Patterns) { &self.patterns } else { &[] }
    }

    /// The key of the fact that a comment with this `key` states, if it does. Some treebanks write `meta::author`.
    pub(crate) fn fact(&self, key: &str) -> Option<&str> {
        let bare = key.rsplit("::").next().unwrap_or(key);
        let found = self.facts.iter().find(|fact| fact.eq_ignore_ascii_case(key) || fact.eq_ignore_ascii_case(bare));
        found.filter(|_| self.families.has(Family::Facts)).map(String::as_str)
    }

    /// Gives each feature to `emit`, as its family and the pieces of its name. A feature may come more than once.
    pub(crate) fn features(&self, tokens: &mut [Token], mut emit: impl FnMut(Family, &[&str])) {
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
        for class in tokens.iter().flat_map(|token| &token.classes) {
            let class = &self.lists.classes()[*class as usize];
            class.family.into_iter().for_each(|family| emit(family, &[&class.name]));
        }
        for triple in self.parts_of_speech(tokens).windows(3).filter(|triple| !triple.contains(&"")) {
            emit(Family::Triples, &[triple[0], "-", triple[1], "-", triple[2]]);
        }
        let parsed =
            tokens.iter().any(|token| !(token.upos.is_empty() && token.xpos.is_empty() && token.head.is_none()));
        for pattern in self.patterns().iter().filter(|pattern| parsed || !pattern.needs_parse) {
            if pattern.matches(tokens) {
                emit(Family::Patterns, &[&pattern.name]);
            }
        }
        if parsed {
            let tree = Tree::new(tokens);
            grammar::features(&tree, &mut emit);
            roles::features(&tree, |role, filler| emit(Family::Roles, &[role, "=", filler]));
        }
    }

    fn parts_of_speech<'t>(&'t self, tokens: &'t [Token]) -> Vec<&'t str> {
        let Some((names, class_of)) = &self.classes else {
            let by_xpos = |token: &Token| token.upos.is_empty() || self.tags == Tags::Xpos && !token.xpos.is_empty();
            return tokens.iter().map(|token| if by_xpos(token) { token.xpos } else { token.upos }).collect();
        };
        // A level holds contractions whole, so it has no class for their second halves.
        let class = |token: &'t Token| match class_of.get(&*token.word) {
            Some(&class) => &names[class as usize],
            None if CLITICS.contains(&&*token.word) => &*token.word,
            None => "[?]",
        };
        tokens.iter().filter(|token| token.is_word()).map(class).collect()
    }
}
