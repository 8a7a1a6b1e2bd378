//! `hololex utterances index`.

use std::path::PathBuf;

use clap::builder::ArgPredicate;

use super::given::Attention;
use crate::Result;
use crate::archive::Level;
use crate::cli::corpus::read::ReadArgs;
use crate::cluster::Cluster;
use crate::text::Language;
use crate::utterance::{self, IndexOptions, RuleFile, Tags, Unit, Weight};

#[derive(clap::Args)]
#[command(mut_arg("families", |arg| arg.default_value_if("meaning", ArgPredicate::IsPresent, "dense")))]
#[command(after_help = super::help_with_families(
    "  hololex utterances index reviews.conllu -o reviews.h5 --weight roles=2
  hololex utterances index reviews.csv -o reviews.h5 --unit passage
  hololex utterances index novels/ -o library.h5 --meaning meaning.h5
  hololex utterances index posts.txt -o posts.h5 --sentences lines --word-classes run/level-3.h5"
))]
pub struct Args {
    /// Text, treebanks, tables, transcripts and the other formats of `prepare`; folders or archives of them; or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The space to write
    #[arg(short, long, value_name = "SPACE.h5")]
    output: PathBuf,
    /// Replace the space if it exists
    #[arg(long)]
    overwrite: bool,
    /// What gets a vector
    #[arg(
        long,
        value_enum,
        default_value = "sentence",
        default_value_if("meaning", ArgPredicate::IsPresent, "passage")
    )]
    unit: Unit,
    /// The language, as an ISO 639 code such as de. Only English has built-in word lists and patterns
    #[arg(long, value_name = "CODE")]
    language: Option<Language>,
    #[command(flatten)]
    attention: Attention,
    /// The weight of a family or a group [default: 1, and 0.5 for triples]
    #[arg(long, value_name = "FAMILY=W", value_delimiter = ',')]
    weight: Vec<Weight>,
    /// What triples are made of
    #[arg(long, value_enum, default_value = "upos")]
    tags: Tags,
    /// Make triples of word classes clustered from this level, in place of tags
    #[arg(long, value_name = "LEVEL.h5", conflicts_with = "tags")]
    word_classes: Option<PathBuf>,
    /// How many word classes
    #[arg(long, value_name = "N", default_value_t = IndexOptions::default().clusters, requires = "word_classes")]
    clusters: usize,
    /// Word lists in place of the built-in ones; `hololex utterances lists` writes those out
    #[arg(long, value_name = "FILE")]
    word_lists: Option<PathBuf>,
    /// Constructions in place of the built-in ones
    #[arg(long, value_name = "FILE")]
    patterns: Option<PathBuf>,
    /// The columns, or CoNLL-U comments, that add to the vectors [default: the comments author and genre]
    #[arg(long, value_name = "KEYS", value_delimiter = ',')]
    facts: Option<Vec<String>>,
    /// Add in the word vectors of this level
    #[arg(long, value_name = "LEVEL.h5")]
    dense: Option<PathBuf>,
    /// Index for a search by meaning: short for --dense LEVEL.h5 --unit passage --families dense
    #[arg(long, value_name = "LEVEL.h5", conflicts_with = "dense")]
    meaning: Option<PathBuf>,
    /// The length of each vector [default: 2000, or that of a longer dense vector]
    #[arg(long, value_name = "N")]
    dim: Option<usize>,
    /// How many values of an index vector are not zero
    #[arg(long, value_name = "N", default_value_t = IndexOptions::default().nonzeros)]
    nonzeros: usize,
    /// The seed of the index vectors
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    reading: ReadArgs,
}

impl Args {
    pub fn run(self, cluster: &Cluster) -> Result<()> {
        let options = cluster.agree(self.options())?;
        let reading = self.reading.options();
        if let Some(summary) = utterance::index(&self.inputs, &reading, options, &self.output, self.overwrite, cluster)?
        {
            eprintln!("{summary}");
        }
        Ok(())
    }

    fn options(&self) -> Result<IndexOptions> {
        Ok(IndexOptions {
            unit: self.unit,
            language: self.language,
            families: self.attention.chosen(),
            without: self.attention.left_out(),
            weights: self.weight.clone(),
            tags: self.tags,
            facts: self.facts.clone(),
            word_lists: self.word_lists.as_deref().map(RuleFile::read).transpose()?,
            patterns: self.patterns.as_deref().map(RuleFile::read).transpose()?,
            dense: self.dense.as_ref().or(self.meaning.as_ref()).map(Level::open).transpose()?,
            word_classes: self.word_classes.as_deref().map(Level::open).transpose()?,
            clusters: self.clusters,
            dim: self.dim,
            nonzeros: self.nonzeros,
            seed: self.seed,
        })
    }
}
