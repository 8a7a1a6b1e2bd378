//! The screened search against a literal one.

use hololex::algebra::random::{below, gaussian, stream};
use hololex::algebra::{Matrix, simd, vector};
use hololex::corpus::WordId;
use hololex::query::{Neighbour, Probe, nearest};

use super::levels::{numbered_words, random_level};
use crate::support::{Scratch, succeed};

fn literal(table: &Matrix, probe: &Probe, top: usize, allowed: impl Fn(WordId) -> bool) -> Vec<Neighbour> {
    let mut all: Vec<_> = ((0..).map(WordId).zip(table.rows()))
        .filter(|(id, row)| allowed(*id) && !probe.exclude.contains(id) && vector::norm(row) > 0.0)
        .map(|(id, row)| Neighbour { id, cosine: vector::cosine(&probe.vector, row) })
        .collect();
    all.sort_by(|a, b| b.cosine.total_cmp(&a.cosine));
    all.truncate(top);
    all
}

#[test]
fn the_screen_loses_no_neighbour() {
    let mut random = stream(0, "test", "search");
    for case in 0..40 {
        let mut pick = |choices: &[usize]| choices[below(&mut random, choices.len())];
        let (rows, width) = (pick(&[1, 11, 700, 1500]), pick(&[2, 3, 33, 300]));
        let (probes, top) = (pick(&[1, 3, 4, 33, 140]), pick(&[1, 10, 25]));
        // A large shared part packs the cosines closer than the screen can tell apart. Every fifth row is repeated.
        let shared = pick(&[0, 1, 1000]) as f32;
        let table = Matrix::from_fn(rows, width, |row, out| {
            gaussian(stream(case, "row", &(row - usize::from(row % 5 == 1)).to_string()), out);
            let scale = [1.0, 1.0, 1e-30, 1e30, 0.0][row % 5];
            out.iter_mut().for_each(|value| *value = (*value + shared) * scale);
        });
        let probe =
            |at: usize| Probe { vector: table.row(at * 5 % rows / 5 * 5).into(), exclude: vec![WordId(at as u32)] };
        let probes: Vec<_> = (0..probes).map(probe).collect();
        let allowed = |id: WordId| id.0 % 7 != 3;
        let expected: Vec<_> = probes.iter().map(|probe| literal(&table, probe, top, allowed)).collect();
        assert_eq!(nearest(&table, &probes, top, allowed), expected, "case {case}");
    }
}

#[test]
fn a_probe_of_zeros_has_no_neighbours() {
    let table = Matrix::from_fn(9, 4, |row, out| out[row % 4] = 1.0);
    for probes in [1, 9] {
        let found = nearest(&table, &vec![Probe { vector: vec![0.0; 4], exclude: vec![] }; probes], 3, |_| true);
        assert_eq!(found, vec![vec![]; probes]);
    }
}

#[test]
fn instruction_sets_and_threads_give_the_same_answers() {
    let scratch = Scratch::new();
    random_level(&scratch.path("l.h5"), 1, 301, &numbered_words(2000));
    scratch.write("words", (0..150).map(|row| format!("w{}\n", row * 13)).collect::<String>());
    let expected = scratch.run("similar l.h5 --file words --csv --threads 1");
    assert_eq!(expected.lines().count(), 1501);
    for (name, _) in simd::available() {
        let mut command = scratch.command("similar l.h5 --file words --csv --threads 3");
        assert_eq!(succeed(command.env(simd::VARIABLE, name)), expected, "{name}");
    }
    assert!(expected.starts_with(&scratch.run("similar l.h5 w0 --csv")));
}
