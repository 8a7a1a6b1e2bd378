//! Several runs that differ in one setting.

use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::option;
use crate::archive::LevelNumber;
use crate::run::Layout;
use crate::{Error, Result};

/// SLURM's default for the size of a job array.
const MAX_RUNS: usize = 1000;

/// The paper's four models, and their options.
const MODELS: [(&str, &[&str]); 4] = [
    ("5-gram", &["--window=5", "--max-n=5"]),
    ("11-gram", &["--window=5"]),
    ("21-gram", &["--window=10"]),
    ("sentence", &["--window=sentence"]),
];

/// The sizes of n-gram in the paper's Figure 7, and how many levels it has.
const NGRAM_SIZES: RangeInclusive<usize> = 2..=7;
const NGRAM_LEVELS: u32 = 3;

/// Which runs to train.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Sweep {
    /// One run.
    #[default]
    None,
    /// The paper's four models.
    Models,
    /// This many seeds, from 0.
    Seeds(usize),
    /// Each size of n-gram alone, on each of the lower levels of this finished run.
    Ngrams(PathBuf),
}

/// One run of a sweep.
#[derive(Clone, Debug)]
pub struct Member {
    /// Where its levels go.
    pub folder: PathBuf,
    /// The options of `train` that set it apart.
    pub options: Vec<OsString>,
    /// How many levels it trains, if not the default.
    pub levels: Option<u32>,
}

impl FromStr for Sweep {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.split_once('=') {
            None if text == "none" => Ok(Self::None),
            None if text == "models" => Ok(Self::Models),
            Some(("seeds", count)) => count.parse().map(Self::Seeds).map_err(|_| wrong_size(count)),
            Some(("ngrams", base)) if !base.is_empty() => Ok(Self::Ngrams(base.into())),
            _ => Err(Error::invalid("expected models, seeds=N or ngrams=BASE")),
        }
    }
}

fn wrong_size(runs: impl std::fmt::Display) -> Error {
    Error::invalid(format!("a sweep has from 1 to {MAX_RUNS} runs, not {runs}"))
}

impl Sweep {
    /// Its runs, in the folder `run`, if the user has asked for this many `levels`.
    pub fn members(&self, run: &Path, levels: Option<u32>) -> Result<Vec<Member>> {
        let check_size = |runs| if (1..=MAX_RUNS).contains(&runs) { Ok(()) } else { Err(wrong_size(runs)) };
        let mut members = Vec::new();
        match self {
            Self::None => members.push(Member { folder: run.into(), options: Vec::new(), levels }),
            Self::Models => {
                for (name, options) in MODELS {
                    let options = options.iter().map(OsString::from).collect();
                    members.push(Member { folder: run.join(name), options, levels });
                }
            }
            Self::Seeds(count) => {
                check_size(*count)?;
                for seed in 0..*count {
                    let options = vec![option("seed", seed.to_string())];
                    members.push(Member { folder: run.join(format!("seed-{seed}")), options, levels });
                }
            }
            Self::Ngrams(base) => {
                let levels = levels.unwrap_or(NGRAM_LEVELS);
                check_size(levels as usize * NGRAM_SIZES.count())?;
                for level in 1..=levels {
                    for size in NGRAM_SIZES {
                        let options = vec![
                            option("window", "10"),
                            option("min-n", size.to_string()),
                            option("max-n", size.to_string()),
                            option("from", Layout::new(base).level(LevelNumber(level - 1))),
                        ];
                        let folder = run.join(format!("only-{size}-grams-level-{level}"));
                        members.push(Member { folder, options, levels: Some(1) });
                    }
                }
            }
        }
        Ok(members)
    }
}

impl Member {
    /// The arguments of `train` for this run, with the `shared` options of all runs.
    pub fn arguments(&self, inputs: &[impl AsRef<Path>], shared: &[OsString]) -> Vec<OsString> {
        let mut words = vec![option("output", &self.folder)];
        words.extend(self.levels.map(|levels| option("levels", levels.to_string())));
        words.extend_from_slice(&self.options);
        words.extend_from_slice(shared);
        words.push("--".into());
        words.extend(inputs.iter().map(|input| input.as_ref().into()));
        words
    }
}
