//! What one transform costs in each model: the training loop on one thread, over the transforms of its plans.
//!
//!     cargo bench --bench steps -- novels.corpus

use std::time::Instant;

use hololex::algebra::{Basis, Dim, Matrix};
use hololex::archive::Settings;
use hololex::corpus::Corpus;
use hololex::engine::{Choice, Engine};
use hololex::model::{Block, Options, Rule};

/// Each model's name, window, and shortest and longest n-gram.
const MODELS: [(&str, usize, usize, usize); 6] = [
    ("11-gram", 5, 2, 11),
    ("5-gram", 5, 2, 5),
    ("21-gram", 10, 2, 21),
    ("4-grams only", 10, 4, 4),
    ("7-grams only", 10, 7, 7),
    ("BEAGLE's order", 6, 2, 7),
];

fn main() -> hololex::Result<()> {
    let corpus = Corpus::open(std::env::args().nth(1).expect("the path of a corpus"))?;
    let (dim, vocabulary) = (Dim::new(1024)?, corpus.vocabulary());
    let basis = Basis::new(0, dim);
    let engine = Engine::new(Choice::Auto, &basis)?;
    println!("| model | transforms a token | ns a transform |\n|---|---|---|");
    for (name, window, min_n, max_n) in MODELS {
        let options = Options { window: Some(window), min_n: Some(min_n), max_n: Some(max_n), ..Options::default() };
        let settings = Settings::new(options.model(0, dim, corpus.rules(), vocabulary)?, dim, 0, corpus.rules());
        let model = Rule::of(&settings).expect("a model that learns");
        let environment = Matrix::from_fn(vocabulary.len(), dim.get(), |row, out| {
            model.environment(&basis, &vocabulary.words()[row], None, out);
        });
        let source = model.sources(Some(&engine), vocabulary, &environment).remove(0);
        let mut sums = source.sums();
        std::hint::black_box(sums.cells_mut()).fill(0);
        let (shared, ngrams) = (sums.share(), model.ngrams().expect("a model of order"));
        let (mut learn, mut adder) = (source.learner(), shared.adder());
        let (mut tokens, mut transforms, mut seconds) = (0, 0, 0.0);
        for start in (0..corpus.len()).step_by(corpus.len().div_ceil(8) as usize) {
            let stretch = corpus.tokens(start..corpus.len().min(start + model.largest_block()))?;
            let (block, clock) = (Block::new(&stretch, 0..stretch.len()), Instant::now());
            learn(&block, &mut adder);
            seconds += clock.elapsed().as_secs_f64();
            tokens += stretch.len();
            transforms +=
                block.sentences().map(|it| ngrams.plan(it.words.len(), it.targets).transforms()).sum::<usize>();
        }
        println!("| {name} | {:.1} | {:.0} |", transforms as f64 / tokens as f64, 1e9 * seconds / transforms as f64);
    }
    Ok(())
}
