//! Questions to a trained level: similar words, cosines, analogies, cloze, and what comes before or after a word.
//!
//! A [`Lexicon`] answers each kind a batch at a time, in one pass over the level. A word that the level lacks
//! spoils only its own [`Answer`]. [`Questions`] reads a batch from a table.
//!
//! ```
//! use hololex::archive::foreign::{ImportOptions, import};
//! use hololex::query::Lexicon;
//!
//! # let folder = tempfile::tempdir()?;
//! # let vectors = folder.path().join("vectors.txt");
//! std::fs::write(&vectors, "king 1 1 0\nqueen 1 0 1\nman 0 1 0\nwoman 0 0 1\ncastle 1 0 0\n")?;
//! let lexicon = Lexicon::new(import(&vectors, &ImportOptions::default())?.level);
//!
//! let answers = lexicon.similar(&["Woman", "kign"], 3)?;
//! assert_eq!(answers[0].as_ref().unwrap()[0].word, "queen");
//! assert_eq!(answers[1].as_ref().unwrap_err()[0].near, ["king"]);
//!
//! let answers = lexicon.analogies(&[["man", "king", "woman"]], 1)?;
//! assert_eq!(answers[0].as_ref().unwrap()[0].word, "queen");
//!
//! assert_eq!(lexicon.cosines(&[["man", "woman"]])?, [Ok(0.0)]);
//!
//! let matrix = lexicon.matrix(&["king", "queen", "jester"])?;
//! assert_eq!((matrix.get(0, 1), matrix.get(0, 2)), (Some(0.5), None));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cloze;
mod contrast;
mod fillers;
mod lexicon;
mod measures;
mod nearest;
mod order;
mod questions;
mod ranks;
mod resonance;
mod score;
mod screen;
mod similarity;
mod spelling;
mod stimuli;
mod terms;
mod unseen;

pub use cloze::Cloze;
pub use contrast::{Contrast, ContrastOptions, Difference};
pub use fillers::Filler;
pub use lexicon::{Answer, Lexicon, Match, Missing};
pub use measures::Measures;
pub use nearest::{Neighbour, Probe, nearest};
pub use order::{Side, Unknown};
pub use questions::{Outcome, Question, Questions, Unanswered};
pub(crate) use resonance::{Resonance, Slot};
pub use score::{Scored, ScoredWord, Sides};
pub use similarity::CosineMatrix;
pub(crate) use similarity::analogy;
pub use stimuli::{Rows, Stimuli};
