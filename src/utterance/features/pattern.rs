//! Constructions as patterns over words, lemmas, tags and classes. `data/patterns.txt` describes the notation.
//!
//! A pattern is a row of steps. Matching carries the set of steps that could come next as bits, so it looks at each
//! token once, whatever gaps the pattern has.

use super::rule_files::{RuleFile, check_name};
use super::token::{Token, fold, split_clitic};
use super::word_lists::WordLists;
use crate::{Error, Result};

/// One bit of the state means that the pattern has matched.
const MOST_STEPS: usize = u64::BITS as usize - 1;

enum Test {
    Any,
    Word(String),
    Lemma(String),
    Tag(String),
    TagStart(String),
    Relation(String),
    Feature(String),
    Class(Vec<u32>),
    Not(Box<Test>),
    All(Vec<Test>),
    Either(Vec<Test>),
}

impl Test {
    fn passes(&self, token: &Token) -> bool {
        match self {
            Self::Any => true,
            Self::Word(word) => token.word == *word,
            Self::Lemma(lemma) => token.base() == lemma,
            Self::Tag(tag) => token.upos == tag || token.xpos == tag,
            Self::TagStart(start) => token.upos.starts_with(start) || token.xpos.starts_with(start),
            Self::Relation(relation) => token.relation == relation || token.kind() == relation,
            Self::Feature(feature) => token.has(feature),
            Self::Class(classes) => token.classes.iter().any(|class| classes.contains(class)),
            Self::Not(test) => !test.passes(token),
            Self::All(tests) => tests.iter().all(|test| test.passes(token)),
            Self::Either(tests) => tests.iter().any(|test| test.passes(token)),
        }
    }
}

/// One line of a pattern file. Several lines may describe one construction.
#[derive(Default)]
pub struct Pattern {
    /// The construction's name.
    pub name: String,
    /// Whether it asks for lemmas, tags or relations, which plain text lacks.
    pub needs_parse: bool,
    steps: Vec<Test>,
    /// The steps that may be passed over, as bits.
    optional: u64,
    /// The steps that may take any number of tokens.
    gaps: u64,
    at_start: bool,
    at_end: bool,
}

/// Splits `text` where a `separator` stands outside quotation marks.
fn split(text: &str, separator: impl Fn(char) -> bool) -> impl Iterator<Item = &str> {
    let mut quoted = false;
    text.split(move |letter| {
        quoted ^= letter == '"';
        !quoted && separator(letter)
    })
}

fn joined(mut tests: Vec<Test>, join: fn(Vec<Test>) -> Test) -> Test {
    if tests.len() == 1 { tests.remove(0) } else { join(tests) }
}

/// `text` without its quotation marks. Without them it may hold none of the `reserved` signs.
fn unquoted<'t>(text: &'t str, reserved: &str) -> Result<&'t str, String> {
    let stray =
        text.chars().find(|&sign| sign == '"' || reserved.contains(sign)).or(text.contains("..").then_some('.'));
    match (text.strip_prefix('"').and_then(|text| text.strip_suffix('"')), stray) {
        (Some(quoted), _) => Ok(quoted),
        (None, Some(sign)) => Err(format!("{sign} means nothing in {text}; to match it, use straight quotation marks")),
        (None, None) => Ok(text),
    }
}

/// The word that `text` spells.
fn literal(text: &str) -> Result<String, String> {
    let word = fold(unquoted(text, "“”?*+()[]{}^$#!=@…")?);
    match split_clitic(&word).collect::<Vec<_>>()[..] {
        [] => Err("a word is missing; write |, & and = with no spaces around them".into()),
        [stem, clitic] => Err(format!("{word} is two tokens; write {stem} {clitic}")),
        _ => Ok(word.into()),
    }
}

impl Pattern {
    /// Reads each line of a file of patterns.
    pub fn parse_each(file: &RuleFile, lists: &WordLists) -> impl Iterator<Item = Result<Self>> {
        let parse = |(number, line)| Self::parse(line, lists).map_err(|cause| Error::line(&file.path, number, cause));
        file.lines().map(parse)
    }

    fn parse(line: &str, lists: &WordLists) -> Result<Self, String> {
        let (name, body) =
            line.split_once(':').ok_or("a line is NAME: PATTERN, such as utterance-that: class=utterance that")?;
        check_name(name.trim())?;
        if body.matches('"').count() % 2 == 1 {
            return Err("a quotation mark is not closed".into());
        }
        let steps: Vec<&str> = split(body, char::is_whitespace).filter(|step| !step.is_empty()).collect();
        let at_start = steps.first() == Some(&"^");
        let at_end = steps.last() == Some(&"$");
        let steps = &steps[usize::from(at_start)..steps.len() - usize::from(at_end)];
        if steps.len() > MOST_STEPS {
            return Err(format!("a pattern has at most {MOST_STEPS} steps, not {}", steps.len()));
        }
        let mut pattern = Self { name: name.trim().into(), at_start, at_end, ..Self::default() };
        for (at, &step) in steps.iter().enumerate() {
            let gap = step == "...";
            let optional = step.strip_suffix('?').filter(|rest| !rest.is_empty());
            pattern.gaps |= u64::from(gap) << at;
            pattern.optional |= u64::from(gap || optional.is_some()) << at;
            let test = if gap { Test::Any } else { pattern.step(optional.unwrap_or(step), lists)? };
            pattern.steps.push(test);
        }
        if pattern.optional.count_ones() as usize == steps.len() {
            return Err("the pattern asks for no token, so it would match every sentence".into());
        }
        Ok(pattern)
    }

    fn step(&mut self, step: &str, lists: &WordLists) -> Result<Test, String> {
        let mut choices = Vec::new();
        for choice in split(step, |letter| letter == '|') {
            let tests = split(choice, |letter| letter == '&').map(|test| match test.strip_prefix('!') {
                Some(test) if !test.is_empty() => Ok(Test::Not(Box::new(self.test(test, lists)?))),
                _ => self.test(test, lists),
            });
            choices.push(joined(tests.collect::<Result<_, String>>()?, Test::All));
        }
        Ok(joined(choices, Test::Either))
    }

    fn test(&mut self, text: &str, lists: &WordLists) -> Result<Test, String> {
        let Some((field, value)) = text.split_once('=').filter(|_| !text.starts_with('"')) else {
            return if text == "_" { Ok(Test::Any) } else { literal(text).map(Test::Word) };
        };
        self.needs_parse |= !matches!(field, "word" | "class");
        // Tags and features have signs of their own, as PRP$ has.
        let bare = unquoted(value, "“”?+(){}#")?;
        match field {
            _ if bare.is_empty() => Err(format!("{text:?} lacks a value; write = with no spaces around it")),
            "word" => literal(value).map(Test::Word),
            "lemma" => literal(value).map(Test::Lemma),
            "tag" => Ok(bare.strip_suffix('*').map_or(Test::Tag(bare.into()), |start| Test::TagStart(start.into()))),
            "rel" if bare.contains('*') => Err(format!("{text:?} cannot have a *; rel=obl matches obl:tmod too")),
            "rel" => Ok(Test::Relation(bare.into())),
            "feat" if bare.contains('=') => Ok(Test::Feature(bare.into())),
            "feat" => Err(format!("{text:?} must name a feature and its value, as in feat=Tense=Past")),
            "class" if lists.named(bare).is_empty() => {
                let known: Vec<_> = lists.classes().iter().map(|class| class.name.as_str()).collect();
                Err(format!("the word lists have no class {bare:?}; they have {}", known.join(", ")))
            }
            "class" => Ok(Test::Class(lists.named(bare))),
            _ => Err(format!("there is no field {field:?}; choose from word, lemma, tag, rel, feat, class")),
        }
    }

    /// `state` with the steps that lie beyond its optional ones.
    fn skip(&self, mut state: u64) -> u64 {
        loop {
            let wider = state | (state & self.optional) << 1;
            if wider == state {
                return state;
            }
            state = wider;
        }
    }

    /// Whether the pattern occurs in a sentence.
    pub fn matches(&self, tokens: &[Token]) -> bool {
        let start = self.skip(1);
        let done = 1 << self.steps.len();
        let mut state = start;
        for token in tokens {
            let mut waiting = state & !done;
            let mut passed = 0;
            while waiting != 0 {
                let step = waiting.trailing_zeros();
                passed |= u64::from(self.steps[step as usize].passes(token)) << step;
                waiting &= waiting - 1;
            }
            // A step that passed leads to the next one, and a gap also to itself.
            state = self.skip((passed << 1) | (passed & self.gaps));
            if !self.at_start {
                state |= start;
            }
            if state == 0 || state & done != 0 && !self.at_end {
                break;
            }
        }
        state & done != 0
    }
}
