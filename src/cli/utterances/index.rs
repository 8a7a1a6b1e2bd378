//! `hololex utterances index`.

use std::path::PathBuf;

use super::given::{Attention, Reading};
use crate::algebra::Dim;
use crate::cluster::Cluster;
use crate::utterance::{self, Families, Family, Indexed, Job, Settings, Tags, Unit, Weights};
use crate::{Error, Result};

#[derive(clap::Args)]
#[command(after_help = super::help_with_families(
    "  hololex utterances index reviews.conllu -o reviews.h5 --weight roles=2
  hololex utterances index posts.txt -o posts.h5 --sentences lines --word-classes run/level-3.h5"
))]
pub struct Args {
    /// CoNLL-U or text files, plain or compressed; folders of them; or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The space to write
    #[arg(short, long, value_name = "SPACE.h5")]
    output: PathBuf,
    /// Replace the space if it exists
    #[arg(long)]
    overwrite: bool,
    /// What gets a vector
    #[arg(long, value_enum, default_value = "sentence")]
    unit: Unit,
    #[command(flatten)]
    attention: Attention,
    /// The weight of a family or a group [default: 1, and 0.5 for triples]
    #[arg(long, value_name = "FAMILY=W", value_delimiter = ',')]
    weight: Vec<String>,
    /// What triples are made of
    #[arg(long, value_enum, default_value = "upos")]
    tags: Tags,
    /// Make triples of word classes clustered from this level, in place of tags
    #[arg(long, value_name = "LEVEL.h5", conflicts_with = "tags")]
    word_classes: Option<PathBuf>,
    /// How many word classes
    #[arg(long, value_name = "N", default_value_t = 32, requires = "word_classes")]
    #[arg(value_parser = clap::value_parser!(u16).range(2..=1000))]
    clusters: u16,
    /// Word lists in place of the built-in ones; `hololex utterances lists` writes those out
    #[arg(long, value_name = "FILE")]
    word_lists: Option<PathBuf>,
    /// Constructions in place of the built-in ones
    #[arg(long, value_name = "FILE")]
    patterns: Option<PathBuf>,
    /// The keys of the CoNLL-U comments that are facts, as in `# genre = news`
    #[arg(long, value_name = "KEYS", value_delimiter = ',', default_value = "author,genre")]
    facts: Vec<String>,
    /// Add in the word vectors of this level
    #[arg(long, value_name = "LEVEL.h5")]
    dense: Option<PathBuf>,
    /// The length of each vector
    #[arg(long, value_name = "N", default_value_t = 2000)]
    dim: usize,
    /// How many values of an index vector are not zero
    #[arg(long, value_name = "N", default_value_t = 10)]
    nonzeros: usize,
    /// The seed of the index vectors
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    reading: Reading,
}

impl Args {
    pub fn run(self, cluster: &Cluster) -> Result<()> {
        let weights = self.weight.iter().try_fold(Weights::default(), |weights, setting| weights.set(setting))?;
        let named =
            self.attention.names(Family::Dense) || self.weight.iter().any(|weight| weight.starts_with("dense="));
        if named && self.dense.is_none() {
            return Err(Error::invalid("the family dense needs a level; give --dense LEVEL.h5"));
        }
        let settings = Settings {
            dim: Dim::new(self.dim)?,
            nonzeros: self.nonzeros,
            seed: self.seed,
            unit: self.unit,
            tags: self.tags,
            weights: weights.only(self.attention.families()),
            facts: self.facts.join(","),
            word_lists: String::new(),
            patterns: String::new(),
            program_version: env!("CARGO_PKG_VERSION").into(),
        };
        let Self { inputs, reading, output, overwrite, word_lists, patterns, dense, .. } = self;
        let word_classes = self.word_classes.map(|level| (level, self.clusters.into()));
        let job = Job {
            inputs,
            reading: reading.options(),
            output,
            overwrite,
            settings,
            word_lists,
            patterns,
            dense,
            word_classes,
        };
        utterance::index(&job, cluster)?.iter().for_each(log);
        Ok(())
    }
}

fn log(indexed: &Indexed) {
    let &Indexed { utterances, documents, features, sentences, unparsed, on, needing_parse, .. } = indexed;
    indexed.left_out.iter().for_each(|file| eprintln!("Left out {}: {}", file.path.display(), file.reason));
    eprintln!("{utterances} utterances, {documents} documents, {features} features\nOn: {on}");
    let (off, whose) = match unparsed {
        0 => (Families::default(), String::new()),
        _ if unparsed == sentences => (needing_parse.without(on), "as the input has no parse".into()),
        _ => (needing_parse, format!("for the {unparsed} of {sentences} sentences that have no parse")),
    };
    if !off.is_empty() {
        eprintln!("Off, {whose}: {off}");
    }
    if unparsed > 0 && !indexed.patterns_needing_parse.is_empty() {
        eprintln!("Patterns that are off for plain text: {}", indexed.patterns_needing_parse.join(", "));
    }
    if !indexed.unmatched_patterns.is_empty() {
        eprintln!("Patterns that matched nothing: {}", indexed.unmatched_patterns.join(", "));
    }
    let unused = indexed.unused.without(if unparsed == sentences { off } else { Families::default() });
    if !unused.is_empty() {
        eprintln!("Off, as no utterance has them: {unused}");
    }
    if indexed.patterns_without_class > 0 {
        eprintln!("Off, as the word lists lack their classes: {} built-in patterns", indexed.patterns_without_class);
    }
}
