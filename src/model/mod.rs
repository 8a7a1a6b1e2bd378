//! The models: their settings, and what each token adds to memory.
//!
//! A model has one or two *sources* of information. Training shards, sums and checkpoints every source alike, and
//! knows nothing else about it.

mod attributes;
mod blanks;
mod block;
mod context;
mod indexing;
mod kind;
mod ngrams;
mod options;
mod order;
mod rule;
mod stop_words;
mod sums;

pub(crate) use attributes::Attributes;
pub use blanks::{Blank, BlankEncoder};
pub use block::{Block, Reach};
pub use indexing::{Encoding, Indexing};
pub use kind::{Combination, Context, Holographic, Model};
pub use ngrams::Ngrams;
pub use options::{Information, Kind, Options};
pub use rule::Rule;
pub(crate) use rule::{BOUNDARY_SHARE, Lesson};
pub use stop_words::StopWords;
pub use sums::{Adder, SharedSums, Sums};

use crate::algebra::Matrix;

/// One kind of information, ready to be learned for one level.
pub trait Source: Sync {
    /// The words around a block that it needs.
    fn reach(&self) -> Reach;

    /// An empty table for its sums.
    fn sums(&self) -> Sums;

    /// One thread's means of learning.
    fn learner(&self) -> Learner<'_>;

    /// The vectors that the finished sums stand for. What was needed for learning is freed first.
    fn finish(self: Box<Self>, sums: Sums) -> Matrix;
}

/// Adds what a block's tokens contribute.
pub type Learner<'a> = Box<dyn FnMut(&Block, &mut Adder) + 'a>;
