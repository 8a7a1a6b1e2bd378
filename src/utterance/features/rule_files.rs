//! The two files that users may write or edit: the word lists and the patterns.

use std::path::{Path, PathBuf};

use crate::error::At;
use crate::text::Language;
use crate::utterance::Settings;
use crate::{Error, Result, atomic};

/// The text of word lists or of patterns.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuleFile {
    /// What messages call it.
    pub path: PathBuf,
    /// Its text.
    pub text: String,
}

impl RuleFile {
    /// Reads a user's file.
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self { path: path.into(), text: crate::text::read_to_string(path)? })
    }

    /// The English word lists and patterns that ship with the program.
    pub fn built_in() -> [Self; 2] {
        Self::pair(include_str!("data/word-lists.txt"), include_str!("data/patterns.txt"))
    }

    /// The word lists and patterns that a language has unless the user gives others. Only English has any.
    pub(crate) fn usual(language: Option<Language>) -> [Self; 2] {
        if is_english(language) { Self::built_in() } else { Self::pair("", "") }
    }

    /// The word lists and patterns that a space was made with.
    pub fn stored_in(settings: &Settings) -> [Self; 2] {
        Self::pair(&settings.word_lists, &settings.patterns)
    }

    fn pair(word_lists: &str, patterns: &str) -> [Self; 2] {
        [
            Self { path: "word-lists.txt".into(), text: word_lists.into() },
            Self { path: "patterns.txt".into(), text: patterns.into() },
        ]
    }

    /// Writes `files` into `folder`, unless one is there already with another text.
    pub fn write_all(files: &[Self], folder: &Path) -> Result<()> {
        let mut missing = Vec::new();
        for file in files {
            let path = folder.join(&file.path);
            if !path.exists() {
                missing.push((path, &file.text));
            } else if std::fs::read(&path).at(&path)? != file.text.as_bytes() {
                let cause = "this exists and differs, so it may hold your edits; choose another folder";
                return Err(Error::file(path, cause));
            }
        }
        std::fs::create_dir_all(folder).at(folder)?;
        for (path, text) in missing {
            atomic::write(&path, |out| out.write_all(text.as_bytes()))?;
        }
        Ok(())
    }

    /// The lines that are neither empty nor comments, each with its number.
    pub(crate) fn lines(&self) -> impl Iterator<Item = (u64, &str)> {
        // A lone carriage return ends a line too.
        let lines = self.text.lines().flat_map(|line| line.split('\r')).map(str::trim);
        (1..).zip(lines).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
    }
}

/// Whether English rules hold for text whose `language` was, or was not, named.
pub fn is_english(language: Option<Language>) -> bool {
    language.is_none_or(|language| language == Language::ENGLISH)
}

/// Checks the name of a class or a construction.
pub fn check_name(name: &str) -> Result<(), String> {
    if name.is_empty() || !name.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter)) {
        return Err(format!("{name:?} is no name: use letters, digits, - and _"));
    }
    Ok(())
}
