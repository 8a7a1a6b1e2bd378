//! The families of features, sets of them, and their weights.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// A kind of feature, which is weighted, attended to and left out as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Family {
    /// The words themselves.
    Words,
    /// Three parts of speech in a row.
    Triples,
    /// The main verb's tense, aspect and voice.
    Verb,
    /// The main verb's negation, or in plain text any.
    Negation,
    /// Modals and other auxiliaries.
    Auxiliaries,
    /// Kinds of subclause.
    Subclauses,
    /// Kinds of adverbial.
    Adverbials,
    /// Personal pronouns.
    Pronouns,
    /// Kinds of amplifier.
    Amplifiers,
    /// Kinds of hedge.
    Hedges,
    /// Attitude classes.
    Attitudes,
    /// Verbs of utterance, cogitation and private sensation.
    VerbClasses,
    /// Semantic roles with their fillers.
    Roles,
    /// The user's constructions.
    Patterns,
    /// Facts from outside the text.
    Facts,
    /// The words' vectors in a level.
    Dense,
}

use Family::*;

/// Each family, its name, and how the names of its features start.
const FAMILIES: [(Family, &str, &str); 16] = [
    (Words, "words", "word:"),
    (Triples, "triples", "triple:"),
    (Verb, "verb", "verb:"),
    (Negation, "negation", "negation:"),
    (Auxiliaries, "auxiliaries", "auxiliary:"),
    (Subclauses, "subclauses", "subclause:"),
    (Adverbials, "adverbials", "adverbial:"),
    (Pronouns, "pronouns", "pronoun:"),
    (Amplifiers, "amplifiers", "amplifier:"),
    (Hedges, "hedges", "hedge:"),
    (Attitudes, "attitudes", "attitude:"),
    (VerbClasses, "verb-classes", "verb-class:"),
    (Roles, "roles", "role:"),
    (Patterns, "patterns", "pattern:"),
    (Facts, "facts", "fact:"),
    (Dense, "dense", "dense:"),
];

const GROUPS: [(&str, Families); 4] = [
    ("grammar", Families::GRAMMAR.with(Pronouns)),
    ("classes", Families::of(&[Amplifiers, Hedges, Attitudes, VerbClasses])),
    ("constructions", Families::ALL.without(Families::of(&[Words, Facts, Dense]))),
    ("all", Families::ALL),
];

impl Family {
    /// The name that options use.
    pub fn name(self) -> &'static str {
        FAMILIES[self as usize].1
    }

    /// How the names of its features start.
    pub(crate) fn prefix(self) -> &'static str {
        FAMILIES[self as usize].2
    }

    /// Whether its features are words, which are weighted by how often they occur.
    pub(crate) fn is_of_words(self) -> bool {
        matches!(self, Words | Dense)
    }

    /// The family of a feature.
    pub fn of(feature: &str) -> Option<Self> {
        Self::split(feature).map(|(family, _)| family)
    }

    /// The family of a feature, and the rest of the feature's name.
    pub(crate) fn split(feature: &str) -> Option<(Self, &str)> {
        FAMILIES.iter().find_map(|&(family, _, prefix)| Some((family, feature.strip_prefix(prefix)?)))
    }
}

/// A set of families. As text, it is names of families and of groups, joined by commas.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Families(u16);

impl Families {
    /// No family.
    pub const NONE: Self = Self(0);
    /// Every family.
    pub const ALL: Self = Self(u16::MAX);
    /// Those that are read off the clauses of a dependency tree.
    pub(crate) const GRAMMAR: Self = Self::of(&[Verb, Negation, Auxiliaries, Subclauses, Adverbials]);
    /// Those that word lists can give.
    pub(crate) const LISTED: Self =
        Self::of(&[Negation, Auxiliaries, Pronouns, Amplifiers, Hedges, Attitudes, VerbClasses]);

    /// The set of `families`.
    pub const fn of(families: &[Family]) -> Self {
        match families {
            [] => Self::NONE,
            [first, rest @ ..] => Self::of(rest).with(*first),
        }
    }

    /// These and `family`.
    pub const fn with(self, family: Family) -> Self {
        Self(self.0 | 1 << family as u16)
    }

    /// These and `others`.
    pub const fn and(self, others: Self) -> Self {
        Self(self.0 | others.0)
    }

    /// These but for `others`.
    pub const fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    /// Those of these that are among `others`.
    pub const fn among(self, others: Self) -> Self {
        Self(self.0 & others.0)
    }

    /// Whether `family` is one of these.
    pub const fn has(self, family: Family) -> bool {
        self.0 >> family as u16 & 1 == 1
    }

    /// Whether there are none.
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The members.
    pub fn iter(self) -> impl Iterator<Item = Family> {
        FAMILIES.into_iter().map(|(family, ..)| family).filter(move |&family| self.has(family))
    }

    /// The family or the group called `name`.
    pub fn named(name: &str) -> Result<Self> {
        let all = || FAMILIES.iter().map(|&(family, name, _)| (name, Self::of(&[family]))).chain(GROUPS);
        all().find_map(|(known, set)| (known == name).then_some(set)).ok_or_else(|| {
            let known: Vec<_> = all().map(|(name, _)| name).collect();
            Error::invalid(format!("there is no family {name:?}; choose from {}", known.join(", ")))
        })
    }
}

impl FromIterator<Family> for Families {
    fn from_iter<I: IntoIterator<Item = Family>>(families: I) -> Self {
        families.into_iter().fold(Self::NONE, Self::with)
    }
}

impl FromStr for Families {
    type Err = Error;

    fn from_str(names: &str) -> Result<Self> {
        let mut all = Self::NONE;
        for name in names.split(',') {
            all = all.and(Self::named(name.trim())?);
        }
        Ok(all)
    }
}

impl fmt::Display for Families {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.iter().map(Family::name).collect::<Vec<_>>().join(", ").fmt(f)
    }
}

/// A weight for some families. As text, it is like `roles=2`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weight {
    families: Families,
    value: f32,
}

impl Weight {
    const RULE: &str = "a weight is given as FAMILY=WEIGHT, with a weight of 0 or from 0.001 to 1000";

    /// Checks `value`.
    pub fn new(families: Families, value: f32) -> Result<Self> {
        if value != 0.0 && !(1e-3..=1e3).contains(&value) {
            return Err(Error::invalid(format!("{}, not {value}", Self::RULE)));
        }
        Ok(Self { families, value })
    }

    /// The families that it is for.
    pub fn families(self) -> Families {
        self.families
    }
}

impl FromStr for Weight {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let malformed = || Error::invalid(format!("{}, not as {text:?}", Self::RULE));
        let (name, value) = text.split_once('=').ok_or_else(malformed)?;
        Self::new(Families::named(name.trim())?, value.trim().parse().map_err(|_| malformed())?)
    }
}

/// The weight of each family. A family of weight 0 is off. As text, it is like `words=1,triples=0.5`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Weights([f32; FAMILIES.len()]);

impl Default for Weights {
    /// There is a triple for each word, and a word's rarity is about a half: so the two families weigh alike.
    fn default() -> Self {
        Self(FAMILIES.map(|(family, ..)| if family == Triples { 0.5 } else { 1.0 }))
    }
}

impl Weights {
    /// The weight of `family`.
    pub fn of(&self, family: Family) -> f32 {
        self.0[family as usize]
    }

    /// The families that are on.
    pub fn families(&self) -> Families {
        Families::ALL.iter().filter(|&family| self.of(family) > 0.0).collect()
    }

    /// Turns off all but `families`.
    pub(crate) fn only(mut self, families: Families) -> Self {
        self.set(Weight { families: Families::ALL.without(families), value: 0.0 });
        self
    }

    /// Gives some families a new weight.
    pub(crate) fn set(&mut self, weight: Weight) {
        for family in weight.families.iter() {
            self.0[family as usize] = weight.value;
        }
    }
}

impl TryFrom<String> for Weights {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let mut weights = Self::default().only(Families::NONE);
        for weight in text.split(',') {
            weights.set(weight.parse()?);
        }
        Ok(weights)
    }
}

impl From<Weights> for String {
    fn from(weights: Weights) -> Self {
        let each = weights.families().iter().map(|family| format!("{}={}", family.name(), weights.of(family)));
        each.collect::<Vec<_>>().join(",")
    }
}
