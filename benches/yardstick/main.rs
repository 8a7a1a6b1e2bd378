//! The engines beside the yardstick: the training loop alone, on one thread.
//!
//!     cargo bench --bench yardstick -- novels.corpus [--window 5] [--dim 1024]
//!
//! They take turns on the same blocks, so a machine whose speed drifts treats them alike.

mod plain;

use std::path::PathBuf;
use std::time::Instant;

use clap::Parser;
use hololex::algebra::{Basis, Dim, Matrix, vector};
use hololex::archive::Settings;
use hololex::corpus::{Corpus, WordId};
use hololex::engine::{Choice, Engine};
use hololex::model::{Block, Options, Rule};
use serde_json::json;

#[derive(Parser)]
struct Args {
    corpus: PathBuf,
    #[arg(long, default_value_t = 5)]
    window: usize,
    #[arg(long, default_value_t = 1024)]
    dim: usize,
    /// How many blocks to time, spread evenly over the corpus
    #[arg(long, default_value_t = 8)]
    blocks: u64,
    /// Time the yardstick alone
    #[arg(long)]
    alone: bool,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> hololex::Result<()> {
    let args = Args::parse();
    let (corpus, dim) = (Corpus::open(&args.corpus)?, Dim::new(args.dim)?);
    let (vocabulary, basis) = (corpus.vocabulary(), Basis::new(0, dim));
    let settings = Settings::new(
        Options { window: Some(args.window), ..Options::default() }.model(
            0,
            dim,
            corpus.rules(),
            corpus.vocabulary(),
        )?,
        dim,
        0,
        corpus.rules(),
    );
    let model = Rule::of(&settings).expect("a model that learns");
    let environment = Matrix::from_fn(vocabulary.len(), args.dim, |row, out| {
        model.environment(&basis, &vocabulary.words()[row], None, out);
    });
    let choices = if args.alone { &[][..] } else { &[Choice::Lanes, Choice::Fftw] };
    let engines: Vec<_> = choices.iter().filter_map(|&choice| Engine::new(choice, &basis).ok()).collect();
    let sources: Vec<_> =
        engines.iter().flat_map(|engine| model.sources(Some(engine), vocabulary, &environment)).collect();
    let mut sums: Vec<_> = sources.iter().map(|source| source.sums()).collect();
    // The yardstick touches its pages before the clock starts too.
    sums.iter_mut().for_each(|sums| std::hint::black_box(sums.cells_mut()).fill(0));
    let mut plain = plain::Plain::new(&basis, &environment, args.window);

    let (mut tokens, mut commonest, mut seconds) = (0, 0, vec![0.0; 1 + engines.len()]);
    {
        let shared: Vec<_> = sums.iter_mut().map(|sums| sums.share()).collect();
        let mut learners: Vec<_> =
            sources.iter().zip(&shared).map(|(source, sums)| (source.learner(), sums.adder())).collect();
        let stride = corpus.len().div_ceil(args.blocks);
        for start in (0..corpus.len()).step_by(stride as usize) {
            let stretch = corpus.tokens(start..corpus.len().min(start + stride.min(model.largest_block())))?;
            let block = Block::new(&stretch, 0..stretch.len());
            tokens += stretch.len();
            commonest += stretch.iter().filter(|token| token.word() == WordId(0)).count() as u64;
            let clock = Instant::now();
            block.sentences().for_each(|sentence| plain.learn(sentence.words));
            seconds[0] += clock.elapsed().as_secs_f64();
            for ((learn, adder), seconds) in learners.iter_mut().zip(&mut seconds[1..]) {
                let clock = Instant::now();
                learn(&block, adder);
                *seconds += clock.elapsed().as_secs_f64();
            }
        }
    }

    let mut results =
        json!({ "tokens": tokens, "yardstick": { "tokens_per_second": (tokens as f64 / seconds[0]).round() } });
    let expected = plain.order(WordId(0));
    for (((engine, source), sums), own) in engines.iter().zip(sources).zip(sums).zip(&seconds[1..]) {
        let mut found = source.finish(sums).row(0).to_vec();
        // Finishing takes out a placeholder for each token of the corpus, and only a sample was learned.
        vector::add(&mut found, (vocabulary.count(WordId(0)) - commonest) as f32, basis.placeholder());
        assert!(
            vector::cosine(&found, &expected) > 0.9999,
            "{} and the yardstick learned different things",
            engine.name()
        );
        results[engine.name()] = json!({
            "instructions": engine.instructions(),
            "tokens_per_second": (tokens as f64 / own).round(),
            "times_the_yardstick": (100.0 * seconds[0] / own).round() / 100.0,
        });
    }
    println!("{results:#}");
    Ok(())
}
