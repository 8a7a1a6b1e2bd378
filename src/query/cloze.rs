//! A sentence with a blank.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

/// A sentence with one blank, which is written as one underscore or several: `eagles _ over trees`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cloze {
    /// The text before the blank.
    pub before: String,
    /// The text after it.
    pub after: String,
}

impl FromStr for Cloze {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut blanks = Vec::new();
        for (at, _) in text.match_indices('_') {
            let before = &text[..at];
            let after = text[at..].trim_start_matches('_');
            // Underscores that touch a letter belong to a word, as in `new_york`.
            let is_in_word = before.ends_with(char::is_alphanumeric) || after.starts_with(char::is_alphanumeric);
            if !is_in_word && !before.ends_with('_') {
                blanks.push((before, after));
            }
        }
        match blanks[..] {
            [(before, after)] if text.contains(char::is_alphanumeric) => {
                Ok(Self { before: before.into(), after: after.into() })
            }
            [_] => Err(Error::invalid(format!("{text:?} has no word beside its blank"))),
            _ => Err(Error::invalid(format!(
                "{text:?} has {} blanks; a sentence needs one, as in \"eagles _ over trees\"",
                blanks.len()
            ))),
        }
    }
}

impl fmt::Display for Cloze {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}_{}", self.before, self.after)
    }
}
