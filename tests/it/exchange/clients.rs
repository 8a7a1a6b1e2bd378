//! The real clients: gensim, NumPy, h5py, R and Octave.

use super::{contents, imported};
use crate::query::levels::{numbered_words, random_level};
use crate::support::{Scratch, project, succeed};

#[test]
fn gensim_and_numpy_read_our_files_and_we_read_theirs() {
    let scratch = Scratch::new();
    let mut words = numbered_words(300);
    words.push(("naïve".into(), 1));
    random_level(&scratch.path("l.h5"), 1, 50, &words);
    for file in ["v.txt", "v.bin", "v.csv", "v.npy", "v.glove --format glove"] {
        scratch.run(&format!("export l.h5 -o {file}"));
    }
    scratch.write("ours.json", scratch.json("similar l.h5 w0 w7 w150 w299 naïve").to_string());
    scratch.python(
        "import csv, json, h5py, numpy as np
from gensim.models import KeyedVectors
level = h5py.File('l.h5')
words, memory = list(level['vocabulary/words'].asstr()), level['memory'][:]
for name, how in {'v.txt': {}, 'v.glove': dict(no_header=True), 'v.bin': dict(binary=True)}.items():
    vectors = KeyedVectors.load_word2vec_format(name, **how)
    assert vectors.index_to_key == words and np.array_equal(vectors.vectors, memory), name
    for answer in json.load(open('ours.json', encoding='utf-8')):
        theirs, ours = vectors.most_similar(answer['query']), answer['words']
        assert [word for word, _ in theirs] == [found['word'] for found in ours]
        assert np.allclose([cosine for _, cosine in theirs], [found['cosine'] for found in ours], atol=1e-6)
assert np.array_equal(np.load('v.npy'), memory) and open('v.words.txt', encoding='utf-8').read().splitlines() == words
rows = list(csv.reader(open('v.csv', encoding='utf-8')))
assert [row[0] for row in rows] == words and np.array_equal(np.array([row[1:] for row in rows], 'f4'), memory)
vectors.save_word2vec_format('g.txt')
vectors.save_word2vec_format('g.bin.gz', binary=True)
vectors.save_word2vec_format('g.glove', write_header=False)
np.save('wide.npy', np.asfortranarray(memory, '>f8'))",
    );
    for file in ["g.txt", "g.bin.gz", "g.glove", "wide.npy --words v.words.txt"] {
        assert_eq!(imported(&scratch, file), contents(&scratch, "l.h5"), "{file}");
    }
}

/// Runs a reader on a level that is not square. It must print the row of `naïve`.
fn check_reader(program: &str, arguments: &[&str]) {
    let scratch = Scratch::new();
    let memory = random_level(&scratch.path("l.h5"), 1, 3, &["the", "NA", "日本", "naïve", "z"].map(|word| (word, 1)));
    let printed = succeed(scratch.program(program).args(arguments).env("LC_ALL", "C.UTF-8"));
    assert_eq!(printed.split_whitespace().map(|value| value.parse().unwrap()).collect::<Vec<f32>>(), memory.row(3));
}

#[test]
fn the_python_reader_finds_a_words_row() {
    check_reader("python3", &[project("scripts/read_level.py").to_str().unwrap(), "l.h5", "naïve"]);
}

#[test]
fn the_r_reader_finds_a_words_row() {
    check_reader("Rscript", &[project("scripts/read_level.R").to_str().unwrap(), "l.h5", "naïve"]);
}

#[test]
fn the_octave_reader_finds_a_words_row() {
    if std::process::Command::new("octave-cli").arg("--version").output().is_err() {
        return crate::support::skip("tools", "there is no octave-cli");
    }
    let script = "[words, memory] = read_level('l.h5'); printf('%.9g ', memory(strcmp(words, 'naïve'), :))";
    check_reader("octave-cli", &["--no-history", "--path", project("scripts").to_str().unwrap(), "--eval", script]);
}
