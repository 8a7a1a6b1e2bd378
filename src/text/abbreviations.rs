//! The few words that the sentence splitter knows. They are English, with some common titles of other languages.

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

/// What kind of abbreviation `word` is, given without its last full stop.
pub(super) fn kind(word: &str) -> Option<Abbreviation> {
    let mut folded = [0; LONGEST];
    let folded = folded.get_mut(..word.len()).map_or(&[][..], |folded| {
        folded.copy_from_slice(word.as_bytes());
        folded.make_ascii_lowercase();
        folded
    });
    let is_letter =
        |part: &str| part.starts_with(|c: char| c.is_uppercase() || c.is_lowercase()) && part.chars().count() == 1;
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
pub(super) fn opens_sentence(word: &str) -> bool {
    const WORDS: &str = "A After All An And As At But For He Her Here His How However I If In It Its My No Now On Our \
        She So That The Their Then There These They This Those To We What When Where Why With Yes Yet You Your";
    WORDS.split(' ').any(|known| known == word)
}

/// Whether `word` is a verb that follows a speaker's name.
pub(super) fn reports_speech(word: &str) -> bool {
    const WORDS: &str = "said says asked asks cried replied answered exclaimed shouted whispered demanded inquired \
        enquired muttered murmured repeated added gasped screamed yelled retorted echoed";
    WORDS.split(' ').any(|known| known == word)
}
