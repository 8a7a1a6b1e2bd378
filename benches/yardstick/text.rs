//! Made-up text that costs what novels do. The cost depends on the words' frequencies and the sentences' lengths.

use hololex::algebra::random::{Stream, below, stream};
use hololex::corpus::Corpus;

const SENTENCES: usize = 110_000;
const WORDS: f64 = 60_000.0;
const MEAN_LENGTH: f64 = 18.0;

/// A number from 0 up to 1, which is never 0.
fn uniform(stream: &mut Stream) -> f64 {
    (1 + below(stream, 1 << 30)) as f64 / f64::from(1 << 30)
}

/// About two million tokens, whose words follow Zipf's law.
pub fn corpus() -> hololex::Result<Corpus> {
    let mut stream = stream(0, "benchmark", "text");
    let sentences = (0..SENTENCES).map(|_| {
        // The sum of two exponential lengths, which has few very short sentences and a long tail.
        let length = -(uniform(&mut stream) * uniform(&mut stream)).ln() * MEAN_LENGTH / 2.0;
        let word = |_| format!("w{}", WORDS.powf(uniform(&mut stream)) as usize);
        (0..(length.round() as usize).max(1)).map(word).collect::<Vec<_>>()
    });
    Corpus::from_tokens(sentences, &Default::default())
}
