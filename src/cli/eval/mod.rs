//! `hololex eval`.

mod all;
mod analogy;
mod cells;
mod choice;
mod exemplars;
mod minimal_pairs;
mod order;
mod pairs;
mod pos;
mod resonance;
mod scoring;
mod sentence;
mod similarity;
mod types;

pub(super) use self::cells::score_cells;
use crate::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    All(all::Args),
    Pos(pos::Args),
    Pairs(pairs::Args),
    Types(types::Args),
    Order(order::Args),
    Sentence(sentence::Args),
    MinimalPairs(minimal_pairs::Args),
    Similarity(similarity::Args),
    Analogy(analogy::Args),
    Choice(choice::Args),
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::All(args) => args.run(),
            Self::Pos(args) => args.run(),
            Self::Pairs(args) => args.run(),
            Self::Types(args) => args.run(),
            Self::Order(args) => args.run(),
            Self::Sentence(args) => args.run(),
            Self::MinimalPairs(args) => args.run(),
            Self::Similarity(args) => args.run(),
            Self::Analogy(args) => args.run(),
            Self::Choice(args) => args.run(),
        }
    }
}
