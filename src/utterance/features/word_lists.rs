//! Word lists: classes of words that are features, such as hedges, and those that only patterns use.

use rustc_hash::FxHashMap;

use super::family::{Families, Family};
use super::rule_files::{RuleFile, check_name};
use super::token::{Token, fold, split_clitic};
use crate::{Error, Result};

/// What stands for the family in the heading of a class that gives no feature.
const NO_FAMILY: &str = "other";

const UPOS: [&str; 17] = [
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN", "PUNCT", "SCONJ",
    "SYM", "VERB", "X",
];

/// One list.
pub struct Class {
    /// The family that the class is a feature of.
    pub family: Option<Family>,
    /// Its name.
    pub name: String,
}

/// A word or a phrase in a list, but for its first word.
struct Entry {
    rest: Vec<String>,
    /// The part of speech that its first word must have.
    upos: Option<&'static str>,
    class: u32,
}

/// All lists.
#[derive(Default)]
pub struct WordLists {
    classes: Vec<Class>,
    by_first_word: FxHashMap<String, Vec<Entry>>,
}

impl WordLists {
    /// Reads a file of lists.
    pub fn parse(file: &RuleFile) -> Result<Self> {
        let mut lists = Self::default();
        for (number, line) in file.lines() {
            let added = match line.strip_prefix('[') {
                Some(heading) => lists.open(heading),
                None => line.split([',', ';', '\t']).try_for_each(|entry| lists.add(entry.trim())),
            };
            added.map_err(|cause| Error::line(&file.path, number, cause))?;
        }
        Ok(lists)
    }

    fn open(&mut self, heading: &str) -> Result<(), String> {
        let (family, name) = (heading.strip_suffix(']').and_then(|heading| heading.split_once(':')))
            .ok_or("a heading is [FAMILY: CLASS] on a line of its own, such as [hedges: downtoner]")?;
        let given = family.trim();
        let name = name.trim();
        let family = Families::LISTED.iter().find(|family| family.name() == given);
        if family.is_none() && given != NO_FAMILY {
            return Err(format!("{given:?} takes no word lists; choose from {}, {NO_FAMILY}", Families::LISTED));
        }
        check_name(name)?;
        if self.classes.iter().any(|class| class.name == name) {
            return Err(format!("there is already a class called {name:?}"));
        }
        self.classes.push(Class { family, name: name.into() });
        Ok(())
    }

    fn add(&mut self, entry: &str) -> Result<(), String> {
        let class =
            self.classes.len().checked_sub(1).ok_or("words must follow a heading, such as [hedges: downtoner]")?;
        if entry.contains(['#', '[', ']']) {
            return Err(format!("{entry:?} is no word: a comment or a heading takes a line of its own"));
        }
        let (phrase, upos) = match entry.rsplit_once('/') {
            None => (entry, None),
            Some((phrase, tag)) => {
                let known = UPOS.into_iter().find(|&known| known == tag);
                (phrase, Some(known.ok_or(format!("{tag:?} in {entry:?} is none of the tags {}", UPOS.join(" ")))?))
            }
        };
        let phrase = fold(phrase);
        // Plain text divides a word at its hyphen. A treebank keeps it whole, or makes the hyphen a token.
        let mut spellings = vec![phrase.to_string(), phrase.replace('-', " "), phrase.replace('-', " - ")];
        spellings.dedup();
        for spelling in spellings {
            let mut words = spelling.split_whitespace().flat_map(split_clitic).map(String::from);
            if let Some(first) = words.next() {
                let entry = Entry { rest: words.collect(), upos, class: class as u32 };
                self.by_first_word.entry(first).or_default().push(entry);
            }
        }
        Ok(())
    }

    /// The classes, by number.
    pub fn classes(&self) -> &[Class] {
        &self.classes
    }

    /// The families that have a class.
    pub fn families(&self) -> Families {
        self.classes.iter().filter_map(|class| class.family).collect()
    }

    /// The numbers of the class called `name`, or of all classes of the family called so.
    pub fn named(&self, name: &str) -> Vec<u32> {
        let fits = |class: &Class| class.name == name || class.family.is_some_and(|family| family.name() == name);
        (0..).zip(&self.classes).filter(|(_, class)| fits(class)).map(|(number, _)| number).collect()
    }

    /// Gives each token the classes that list it, or a phrase that it is part of.
    pub fn mark(&self, tokens: &mut [Token]) {
        for at in 0..tokens.len() {
            let token = &tokens[at];
            let by_lemma = (token.base() != token.word).then(|| self.by_first_word.get(token.base())).flatten();
            for entry in self.by_first_word.get(&*token.word).into_iter().chain(by_lemma).flatten() {
                let Some(span) = tokens.get_mut(at..=at + entry.rest.len()) else { continue };
                if self.fits(entry, span) {
                    for token in span {
                        token.classes.push(entry.class);
                    }
                }
            }
        }
    }

    fn fits(&self, entry: &Entry, span: &[Token]) -> bool {
        let first = &span[0];
        let tagged_right = match (entry.upos, self.classes[entry.class as usize].family) {
            (Some(upos), _) => first.upos == upos,
            (None, Some(Family::VerbClasses)) => !first.is_tagged() || first.is_verb(),
            (None, Some(Family::Pronouns)) => first.upos != "PROPN",
            (None, _) => true,
        };
        tagged_right
            && span[1..].iter().zip(&entry.rest).all(|(token, word)| token.word == *word || token.lemma == *word)
    }
}
