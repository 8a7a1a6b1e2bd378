//! The words that the sentence splitter knows.
//!
//! For English, and where no language was named, they are the few in this file. Other languages have the abbreviations
//! of Wikimedia's `sentencex`, and their stop words show where a sentence opens.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Language, Rules};

/// A word whose full stop need not end a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Abbreviation {
    /// Comes before a name: `Mr.`
    Title,
    /// Always has more after it: `e.g.`
    Leading,
    /// A single letter.
    Initial,
    /// `I`, which is far more often a word than an initial.
    Pronoun,
    /// May come before a name, or end a sentence: `St.`, `U.S.`
    Either,
    /// Ends a sentence if a capital follows: `etc.`
    Trailing,
    /// An ordinary word, unless a number follows: `No.`
    BeforeNumber,
}

/// The longest word in any list here, in bytes.
const LONGEST: usize = 8;

/// The lists of a language other than English, in lower case.
struct Lists {
    abbreviations: FxHashSet<String>,
    stop_words: FxHashSet<String>,
}

impl Lists {
    fn new(language: Language) -> Self {
        let abbreviations_of = |code| sentencex::language_factory(code).get_abbreviations().clone();
        let mut abbreviations = abbreviations_of(language.code());
        // A language that has no list is given the English one.
        if abbreviations == abbreviations_of("en") {
            abbreviations.clear();
        }
        let abbreviations = abbreviations.iter().map(|word| word.to_lowercase()).collect();
        Self { abbreviations, stop_words: language.stop_words().unwrap_or_default() }
    }

    /// The lists that `rules` call for, or `None` for English. Each thread makes them once.
    fn of(rules: Rules) -> Option<Rc<Self>> {
        thread_local!(static MADE: RefCell<FxHashMap<Language, Rc<Lists>>> = RefCell::default());
        let language = rules.language.filter(|&language| language != Language::ENGLISH)?;
        Some(MADE.with_borrow_mut(|made| made.entry(language).or_insert_with(|| Self::new(language).into()).clone()))
    }
}

/// Whether `word` is one letter of a script that has case.
fn is_letter(word: &str) -> bool {
    word.starts_with(|c: char| c.is_uppercase() || c.is_lowercase()) && word.chars().count() == 1
}

/// What kind of abbreviation `word` is, given without its last full stop.
pub(super) fn kind(word: &str, rules: Rules) -> Option<Abbreviation> {
    let Some(lists) = Lists::of(rules) else { return english_kind(word) };
    let folded = rules.lower_case(word);
    // Many languages write an ordinal with a full stop: `am 3. Mai`, `3.10. 1990`. A year is none.
    let is_small_number = |part: &str| (1..=3).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_ordinal = is_small_number(word) || word.len() <= 5 && word.split('.').all(is_small_number);
    // Some lists hold ordinary words.
    let is_listed = lists.abbreviations.contains(&folded) && !lists.stop_words.contains(&folded);
    (is_ordinal || is_listed || word.split('.').all(is_letter)).then_some(Abbreviation::Either)
}

fn english_kind(word: &str) -> Option<Abbreviation> {
    let mut folded = [0; LONGEST];
    let folded = folded.get_mut(..word.len()).map_or(&[][..], |folded| {
        folded.copy_from_slice(word.as_bytes());
        folded.make_ascii_lowercase();
        folded
    });
    let capital = word.starts_with(char::is_uppercase);
    Some(match str::from_utf8(folded).ok()? {
        "mr" | "mrs" | "ms" | "messrs" | "dr" | "drs" | "prof" | "capt" | "lieut" | "lt" | "sgt" | "sergt" | "cpl"
        | "maj" | "cmdr" | "adm" | "gov" | "pres" | "supt" | "insp" | "revd" | "fr" | "mme" | "mlle" | "mgr"
        | "mons" | "sra" | "srta" | "hr" | "rt" | "wm" | "thos" | "chas" | "jas" | "geo" => Abbreviation::Title,
        "rev" | "hon" | "gen" | "col" | "sen" | "rep" if capital => Abbreviation::Title,
        "e.g" | "i.e" | "cf" | "viz" | "vs" | "z.b" | "bzw" | "vgl" | "т.е" | "ул" => Abbreviation::Leading,
        "v" if !capital => Abbreviation::Leading,
        "i" => Abbreviation::Pronoun,
        "st" | "ste" | "mt" | "sr" | "mm" | "ph.d" | "vol" | "vols" | "ch" => Abbreviation::Either,
        "chap" | "ft" if capital => Abbreviation::Either,
        "etc" | "esq" | "jr" | "co" | "inc" | "ltd" | "corp" | "bros" | "al" | "pp" | "nos" | "nr" | "eq" | "ca"
        | "approx" | "dept" | "ave" | "lb" | "lbs" | "oz" | "ft" | "jan" | "feb" | "apr" | "jun" | "jul" | "aug"
        | "sep" | "sept" | "oct" | "nov" | "dec" => Abbreviation::Trailing,
        "no" | "fig" | "figs" | "art" | "sec" | "mar" | "op" => Abbreviation::BeforeNumber,
        _ if is_letter(word) => Abbreviation::Initial,
        _ if word.contains('.') && word.split('.').all(is_letter) => Abbreviation::Either,
        _ => return None,
    })
}

/// Whether `word` is a common first word of a sentence, and not a name.
pub(super) fn opens_sentence(word: &str, rules: Rules) -> bool {
    if let Some(lists) = Lists::of(rules) {
        return word.starts_with(char::is_uppercase) && lists.stop_words.contains(&rules.lower_case(word));
    }
    const WORDS: &str = "A After All An And As At But For He Her Here His How However I If In It Its My No Now On Our \
        She So That The Their Then There These They This Those To We What When Where Why With Yes Yet You Your";
    WORDS.split(' ').any(|known| known == word)
}

/// Whether `word` is an English verb that follows a speaker's name.
pub(super) fn reports_speech(word: &str) -> bool {
    const WORDS: &str = "said says asked asks cried replied answered exclaimed shouted whispered demanded inquired \
        enquired muttered murmured repeated added gasped screamed yelled retorted echoed";
    WORDS.split(' ').any(|known| known == word)
}

/// Whether a hyphen between `first` and `second` is one of English spelling: `well-known`, `pre- and post-war`.
pub(super) fn keeps_hyphen(first: &str, second: &str) -> bool {
    const FIRSTS: &str = "well self half non twenty thirty forty fifty sixty seventy eighty ninety";
    FIRSTS.split(' ').any(|known| known.eq_ignore_ascii_case(first)) || matches!(second, "and" | "or")
}
