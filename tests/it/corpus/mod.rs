//! `prepare` and `dump`, and the reading of text.

mod archives;
mod file;
mod formats;
mod inputs;
mod languages;
mod limits;
mod memory;
mod properties;
mod sentences;
mod treebanks;
mod vocabulary;
mod words;

use std::io::Write;

use crate::support::{Scratch, stderr};

/// Runs `prepare` with `arguments`, and returns the corpus as text and the summary.
fn prepared(scratch: &Scratch, arguments: &str) -> (String, String) {
    let output = scratch.command(&format!("prepare {arguments} -o x.corpus")).output().unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    (scratch.run("dump x.corpus"), stderr(&output))
}

/// The sentences that the model sees in a file of `bytes`, divided by ` | `.
fn read(bytes: impl AsRef<[u8]>, options: &str) -> String {
    read_as("in.txt", bytes, options)
}

fn read_as(name: &str, bytes: impl AsRef<[u8]>, options: &str) -> String {
    let scratch = Scratch::new();
    scratch.write(name, bytes);
    prepared(&scratch, &format!("{name} {options}")).0.trim_end().replace('\n', " | ")
}

/// The message with which `prepare` refuses a file of `bytes`. It must leave nothing behind.
fn refusal(bytes: impl AsRef<[u8]>, options: &str) -> String {
    refusal_as("in.txt", bytes, options)
}

fn refusal_as(name: &str, bytes: impl AsRef<[u8]>, options: &str) -> String {
    let scratch = Scratch::new();
    scratch.write(name, bytes);
    let message = scratch.fail(&format!("prepare {name} -o x.corpus {options}"));
    assert_eq!(scratch.path("").read_dir().unwrap().count(), 1);
    message
}

const COMPRESSIONS: [&str; 4] = ["gzip", "xz", "zstd", "bzip2"];

fn compress(how: &str, bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    let mut encoder: Box<dyn Write> = match how {
        "gzip" => Box::new(flate2::write::GzEncoder::new(&mut packed, flate2::Compression::fast())),
        "xz" => Box::new(liblzma::write::XzEncoder::new(&mut packed, 0)),
        "zstd" => Box::new(zstd::Encoder::new(&mut packed, 1).unwrap().auto_finish()),
        "bzip2" => Box::new(bzip2::write::BzEncoder::new(&mut packed, bzip2::Compression::fast())),
        _ => unreachable!(),
    };
    encoder.write_all(bytes).unwrap();
    drop(encoder);
    packed
}
