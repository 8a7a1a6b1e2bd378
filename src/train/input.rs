//! What a run reads, and how that becomes a corpus.

use std::path::{Path, PathBuf};

use super::Request;
use super::request::CONTINUE;
use crate::corpus::{Corpus, PrepareOptions, UNKNOWN, VocabularyOptions};
use crate::text::Rules;
use crate::{Error, Result};

/// The most files that the name of a text lists.
const NAMED_FILES: usize = 3;

/// What to train on.
#[expect(clippy::large_enum_variant, reason = "there is one for a whole run")]
pub enum Input {
    /// A corpus, from a file or from memory.
    Corpus(Corpus),
    /// The file of a corpus, or text in files and folders.
    Files {
        /// Where they are.
        paths: Vec<PathBuf>,
        /// How to prepare text, if not in the usual way.
        options: Option<Box<PrepareOptions>>,
    },
}

impl From<Corpus> for Input {
    fn from(corpus: Corpus) -> Self {
        Self::Corpus(corpus)
    }
}

impl From<Vec<PathBuf>> for Input {
    fn from(paths: Vec<PathBuf>) -> Self {
        Self::Files { paths, options: None }
    }
}

impl Input {
    /// What a level's history calls the text.
    pub(super) fn name(&self) -> String {
        let name = |path: &Path| {
            let whole = std::path::absolute(path).unwrap_or_default();
            whole.file_name().unwrap_or_default().to_string_lossy().into_owned()
        };
        match self {
            Self::Corpus(corpus) if corpus.is_in_memory() => String::new(),
            Self::Corpus(corpus) => name(corpus.path()),
            Self::Files { paths, .. } => {
                let names: Vec<String> = paths.iter().take(NAMED_FILES).map(|path| name(path)).collect();
                match paths.len() - names.len() {
                    0 => names.join(", "),
                    more => format!("{} and {more} more", names.join(", ")),
                }
            }
        }
    }

    /// The corpus's file, if that is what the paths name.
    pub fn corpus_file(&self) -> Result<Option<&Path>> {
        let Self::Files { paths, options } = self else { return Ok(None) };
        let is_named_so = |path: &Path| path.extension().is_some_and(|end| end == "corpus") && !path.is_dir();
        match paths.iter().find(|path| is_named_so(path) || (path.is_file() && Corpus::is_corpus(path))) {
            Some(corpus) if paths.len() > 1 => Err(Error::file(corpus, "a corpus must be the only input")),
            Some(corpus) if options.is_some() => {
                let cause = "this corpus is prepared already; options for preparing text belong to `hololex prepare`";
                Err(Error::file(corpus, cause))
            }
            corpus => Ok(corpus.map(PathBuf::as_path)),
        }
    }
}

impl Request {
    /// The options with which text must be prepared for this request, given those that the user has chosen.
    ///
    /// Text for a run that is continued follows that run's rules, and keeps every word that the run knows. Text to be
    /// forgotten keeps all its words, since the run knows which of them it took for `<unk>`.
    pub fn prepare_options(&self, mut options: PrepareOptions) -> Result<PrepareOptions> {
        let Some(level) = self.continued.as_ref().and_then(|run| run.levels().last()) else { return Ok(options) };
        let header = &level.header;
        if options.rules != Rules::default() && options.rules != header.settings.rules {
            let cause = format!("{CONTINUE} divides text into words as that run did; give no other rules");
            return Err(Error::Invalid(cause));
        }
        options.rules = header.settings.rules;
        if self.forget {
            options.words = VocabularyOptions { max_words: usize::MAX, min_count: 1, keep: Vec::new() };
        } else {
            options.words.keep.extend(header.vocabulary.words().iter().filter(|&word| word != UNKNOWN).cloned());
        }
        Ok(options)
    }
}
