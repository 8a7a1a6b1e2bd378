//! The engines beside the yardstick and the processor's peak: the training loop alone, on one thread.
//!
//!     cargo bench --bench yardstick
//!     cargo bench --bench yardstick -- "$PWD/novels.corpus" --window 10
//!
//! They all take turns on the same blocks, so a machine whose speed drifts treats them alike. A ratio is the median
//! over the blocks.

mod peak;
mod plain;
mod text;

use std::path::PathBuf;
use std::time::Instant;

use clap::Parser;
use hololex::algebra::{Basis, Dim, vector};
use hololex::archive::Settings;
use hololex::corpus::{Corpus, WordId};
use hololex::engine::{Choice, Engine};
use hololex::model::{Block, Ngrams, Options, Rule};
use plain::Plain;
use serde_json::json;

#[derive(Parser)]
struct Args {
    /// A prepared corpus [default: made-up text with the word frequencies and sentence lengths of novels]
    corpus: Option<PathBuf>,
    #[arg(long, default_value_t = 5)]
    window: usize,
    /// The shortest n-gram. The yardstick runs only if no length is left out
    #[arg(long)]
    min_n: Option<usize>,
    /// The longest n-gram
    #[arg(long)]
    max_n: Option<usize>,
    #[arg(long, default_value_t = 1024)]
    dim: usize,
    /// How many blocks to time, spread evenly over the corpus
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u64).range(1..))]
    blocks: u64,
    /// Time the yardstick alone
    #[arg(long, conflicts_with_all = ["min_n", "max_n"])]
    alone: bool,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

/// What was measured on one block.
struct Round {
    tokens: f64,
    /// The transforms that its sentences need. An engine runs more, where lanes are idle.
    transforms: f64,
    /// The operations a second at the processor's peak.
    peak: f64,
    yardstick_seconds: f64,
    engine_seconds: Vec<f64>,
}

fn seconds(work: impl FnOnce()) -> f64 {
    let clock = Instant::now();
    work();
    clock.elapsed().as_secs_f64()
}

/// The median of `figure`, to two decimals.
fn median(rounds: &[Round], figure: impl Fn(&Round) -> f64) -> f64 {
    let mut figures: Vec<f64> = rounds.iter().map(figure).collect();
    figures.sort_by(f64::total_cmp);
    (100.0 * figures[figures.len() / 2]).round() / 100.0
}

/// Up to `count` blocks of `size` tokens, spread evenly over the corpus.
fn sample(corpus: &Corpus, count: u64, size: u64) -> hololex::Result<Vec<Block>> {
    let stride = corpus.len().div_ceil(count);
    let block = |start: u64| {
        let tokens = corpus.tokens(start..corpus.len().min(start + stride.min(size)))?;
        Ok(Block::new(&tokens, 0..tokens.len()))
    };
    (0..corpus.len()).step_by(stride as usize).map(block).collect()
}

fn words(block: &Block) -> impl Iterator<Item = WordId> {
    block.sentences().flat_map(|sentence| sentence.words).copied()
}

fn transforms(block: &Block, ngrams: Ngrams) -> usize {
    block.sentences().map(|sentence| ngrams.plan(sentence.words.len(), sentence.targets).transforms()).sum()
}

fn main() -> hololex::Result<()> {
    let args = Args::parse();
    let corpus = args.corpus.map_or_else(text::corpus, Corpus::open)?;
    let vocabulary = corpus.vocabulary();
    let dim = Dim::new(args.dim)?;
    let basis = Basis::new(0, dim);
    let options = Options { window: Some(args.window), min_n: args.min_n, max_n: args.max_n, ..Options::default() };
    let settings = Settings::new(options.model(0, dim, corpus.rules(), vocabulary)?, dim, 0, corpus.rules());
    let rule = Rule::of(&settings).expect("a model that learns");
    let ngrams = rule.ngrams().expect("a model of order");
    let environment = rule.first_environment(&basis, vocabulary.words());
    let blocks = sample(&corpus, args.blocks, rule.largest_block())?;

    let has_every_length = args.min_n.is_none() && args.max_n.is_none();
    let mut yardstick = has_every_length.then(|| Plain::new(&basis, &environment, args.window));
    let choices = if args.alone { &[][..] } else { &[Choice::Lanes, Choice::Fftw] };
    let engines: Vec<_> = choices.iter().filter_map(|&choice| Engine::new(choice, &basis).ok()).collect();
    let sources: Vec<_> =
        engines.iter().flat_map(|engine| rule.sources(Some(engine), vocabulary, &environment)).collect();
    let mut sums: Vec<_> = sources.iter().map(|source| source.sums()).collect();

    let shared: Vec<_> = sums.iter_mut().map(|sums| sums.share()).collect();
    let mut learners: Vec<_> =
        sources.iter().zip(&shared).map(|(source, sums)| (source.learner(), sums.adder())).collect();
    let mut rounds = Vec::new();
    for block in &blocks {
        rounds.push(Round {
            tokens: words(block).count() as f64,
            transforms: transforms(block, ngrams) as f64,
            yardstick_seconds: seconds(|| yardstick.iter_mut().for_each(|plain| plain.learn(block))),
            peak: peak::operations_per_second(),
            engine_seconds: learners.iter_mut().map(|(learn, adder)| seconds(|| learn(block, adder))).collect(),
        });
    }
    drop(learners);
    drop(shared);

    let peak_seconds = |round: &Round| round.transforms * peak::operations_per_transform(dim) / round.peak;
    let mut results = json!({
        "tokens": rounds.iter().map(|round| round.tokens as u64).sum::<u64>(),
        "transforms_per_token": median(&rounds, |round| round.transforms / round.tokens),
        "peak": { "ns_per_transform": median(&rounds, |round| 1e9 * peak_seconds(round) / round.transforms) },
    });
    if yardstick.is_some() {
        results["peak"]["times_the_yardstick"] =
            median(&rounds, |round| round.yardstick_seconds / peak_seconds(round)).into();
        results["yardstick"]["tokens_per_second"] =
            median(&rounds, |round| (round.tokens / round.yardstick_seconds).round()).into();
    }
    for (index, (source, sums)) in sources.into_iter().zip(sums).enumerate() {
        let engine = &engines[index];
        let own = |round: &Round| round.engine_seconds[index];
        results[engine.name()] = json!({
            "instructions": engine.instructions(),
            "tokens_per_second": median(&rounds, |round| (round.tokens / own(round)).round()),
            "ns_per_transform": median(&rounds, |round| 1e9 * own(round) / round.transforms),
            "share_of_peak": median(&rounds, |round| peak_seconds(round) / own(round)),
        });
        if let Some(plain) = &mut yardstick {
            // Finishing takes out a placeholder for each token of the corpus, and only a sample was learned.
            let commonest = WordId(0);
            let learned = blocks.iter().flat_map(words).filter(|&word| word == commonest).count() as u64;
            let mut found = source.finish(sums).row(commonest.index()).to_vec();
            vector::add(&mut found, (vocabulary.count(commonest) - learned) as f32, basis.placeholder());
            let cosine = vector::cosine(&found, &plain.order(commonest));
            assert!(cosine > 0.9999, "{} and the yardstick learned different things", engine.name());
            results[engine.name()]["times_the_yardstick"] =
                median(&rounds, |round| round.yardstick_seconds / own(round)).into();
        }
    }
    println!("{results:#}");
    Ok(())
}
