//! Tests of training, and what they share: made-up text, and runs to hold against the literal models.

mod bad_input;
mod bits;
mod contract;
mod definition;
mod growth;
mod info;
mod literal;
mod paper;
mod stacking;

use hololex::algebra::random::{below, stream};
use hololex::archive::Level;

use crate::support::Scratch;

/// The function words of [`text`]. Its other words are `w0`, `w1` and so on.
const FUNCTION_WORDS: [&str; 3] = ["the", "of", "didn't"];

/// A line for each of `lengths`, drawn from that many `words`, some far more often than others.
fn text(seed: u64, words: usize, lengths: &[usize]) -> String {
    let mut stream = stream(seed, "test", "text");
    let mut word = || {
        let among = 1 + below(&mut stream, words);
        let rank = below(&mut stream, among);
        FUNCTION_WORDS.get(rank).map_or_else(|| format!("w{}", rank - FUNCTION_WORDS.len()), |word| word.to_string())
    };
    lengths.iter().map(|&len| (0..len).map(|_| word()).collect::<Vec<_>>().join(" ") + "\n").collect()
}

/// A folder with `lines` as `a.txt`, and prepared as `a.corpus`.
fn prepared(lines: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("a.txt", lines);
    scratch.run("prepare a.txt -o a.corpus --sentences lines");
    scratch
}

fn level(scratch: &Scratch, run: &str, number: u32) -> Level {
    Level::open(scratch.path(&format!("{run}/level-{number}.h5"))).unwrap()
}

/// Flips a bit in the byte of the file `name` that `at` chooses, given its size.
fn flip(scratch: &Scratch, name: &str, at: impl FnOnce(usize) -> usize) {
    let mut bytes = std::fs::read(scratch.path(name)).unwrap();
    let at = at(bytes.len());
    bytes[at] ^= 1;
    scratch.write(name, bytes);
}

/// Copies the first half of the file `name` to `copy`.
fn truncate(scratch: &Scratch, name: &str, copy: &str) {
    let bytes = std::fs::read(scratch.path(name)).unwrap();
    scratch.write(copy, &bytes[..bytes.len() / 2]);
}
