//! The commands that ask questions of a level.

mod answers;
mod asking;
mod compare;
mod layouts;
mod matrix;
mod measures;
mod score;

use asking::{Asking, Ranking, Vectors, levels_at};
use layouts::Ranked;

use crate::Result;
use crate::query::{Answer, Lexicon, Question, Questions, Side, Unknown};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the words most similar to a word
    #[command(
        after_help = "Examples:\n  hololex similar run/level-2.h5 walked\n  hololex similar run --file words.txt --csv"
    )]
    Similar(Nearest),
    /// Give the similarity (cosine) of pairs of words, such as primes and targets
    #[command(
        after_help = "Examples:\n  hololex cosine run eagles birds\n  hololex cosine run/level-1.h5 --file pairs.csv --csv",
        mut_arg("words", |words| words.help("The words, two for each pair")),
        mut_arg("file", |file| file.help("Take the pairs from a table of two columns, or from those headed word1 and word2, or prime and target"))
    )]
    Cosine {
        #[command(flatten)]
        asking: Asking,
        #[command(flatten)]
        vectors: Vectors,
    },
    /// Give the similarity of each response in a verbal fluency task to the one before
    #[command(
        after_help = "Example:\n  hololex fluency run/level-1.h5 --file animals.csv --csv",
        mut_arg("words", |words| words.help("One list of responses, in order")),
        mut_arg("file", |file| file.help("Take them from a table with the columns participant, response and perhaps list"))
    )]
    Fluency {
        #[command(flatten)]
        asking: Asking,
        #[command(flatten)]
        vectors: Vectors,
    },
    /// Give each word's frequency, vector length and neighbourhood density
    Measures(measures::Args),
    /// List the words whose use differs most between two corpora
    Compare(compare::Args),
    /// Give the similarity of each word of a list to each other, by default as CSV
    Matrix(matrix::Args),
    /// Complete "A is to B as C is to ..."
    #[command(
        after_help = "Example:\n  hololex analogy run/level-1.h5 he his she",
        mut_arg("words", |words| words.help("A, B and C, for each question")),
        mut_arg("file", |file| file.help("Take the questions from a table of three or four words, or from its columns word1, word2 and word3"))
    )]
    Analogy(Nearest),
    /// List the words that fill the blank in a sentence
    #[command(
        after_help = "Example:\n  hololex cloze run/level-1.h5 \"eagles _ over trees\"",
        mut_arg("words", |words| words.value_name("SENTENCE").help("Sentences, each in quotes, with _ for the blank")),
        mut_arg("file", |file| file.help("Take the sentences from a list, or from a table's column headed \"sentence\""))
    )]
    Cloze {
        #[command(flatten)]
        listing: Listing,
        /// Let a word that the level lacks stand as <unk>, as in training, rather than marking its sentence
        #[arg(long)]
        allow_unknown: bool,
        /// What to rank the words by
        #[arg(long, value_enum, default_value_t = By::Cosine)]
        by: By,
    },
    Score(score::Args),
    /// List the words that come just before a word
    #[command(after_help = "Example:\n  hololex before run/level-1.h5 door")]
    Before(Listing),
    /// List the words that come just after a word
    #[command(after_help = "Example:\n  hololex after run/level-1.h5 looked")]
    After(Listing),
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum By {
    /// How typical the place is of the word
    Cosine,
    /// How often the word filled such a place
    Frequency,
}

/// The arguments of a question whose answer is a ranked list.
#[derive(clap::Args)]
pub struct Listing {
    #[command(flatten)]
    asking: Asking,
    #[command(flatten)]
    ranking: Ranking,
}

/// The same, where the list is of the nearest vectors.
#[derive(clap::Args)]
pub struct Nearest {
    #[command(flatten)]
    listing: Listing,
    #[command(flatten)]
    vectors: Vectors,
}

impl Listing {
    /// Prints each level's lists. `answer` gets the level, the questions and the length of a list.
    fn run<Q: Question, R: Ranked>(
        &self,
        answer: impl Fn(Lexicon, &[Q], usize) -> Result<Vec<Answer<Vec<R>>>>,
    ) -> Result<()> {
        let Ranking { top, min_count } = self.ranking;
        let answer =
            |lexicon: Lexicon, questions: &[Q]| answer(lexicon.with_min_count(min_count)?, questions, top as usize);
        self.asking.run(answer, layouts::lists)
    }
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Similar(Nearest { listing, vectors }) => {
                listing.run::<String, _>(|lexicon, words, top| vectors.of(lexicon).similar(words, top))
            }
            Self::Cosine { asking, vectors } => asking.run::<[String; 2], _>(
                |lexicon, pairs| vectors.of(lexicon).cosines(pairs),
                |answers, form| layouts::cosines(answers, form, ["word1", "word2"]),
            ),
            Self::Fluency { asking: Asking { path, batch }, vectors } => batch.ask(
                levels_at(&path)?,
                batch.read(Questions::read_responses, Questions::responses)?,
                |lexicon, pairs| vectors.of(lexicon).cosines(pairs),
                |answers, form| layouts::cosines(answers, form, ["previous", "response"]),
            ),
            Self::Measures(args) => args.run(),
            Self::Compare(args) => args.run(),
            Self::Score(args) => args.run(),
            Self::Matrix(args) => args.run(),
            Self::Analogy(Nearest { listing, vectors }) => {
                listing.run::<[String; 3], _>(|lexicon, terms, top| vectors.of(lexicon).analogies(terms, top))
            }
            Self::Cloze { listing, allow_unknown, by } => {
                let unknown = if allow_unknown { Unknown::AsUnk } else { Unknown::Missing };
                match by {
                    By::Cosine => listing.run(|lexicon, sentences, top| lexicon.cloze(sentences, unknown, top)),
                    By::Frequency => listing.run(|lexicon, sentences, top| lexicon.fillers(sentences, unknown, top)),
                }
            }
            Self::Before(listing) => {
                listing.run::<String, _>(|lexicon, words, top| lexicon.beside(words, Side::Before, top))
            }
            Self::After(listing) => {
                listing.run::<String, _>(|lexicon, words, top| lexicon.beside(words, Side::After, top))
            }
        }
    }
}
