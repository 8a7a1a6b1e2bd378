//! Known values check the literal convolution, which checks every back end on every instruction set.

use super::*;
use crate::algebra::{Dim, Permutation, random};

/// `(P_before left) * right`, term by term.
fn bind(before: &Permutation, left: &[f64], right: &[f64]) -> Vec<f64> {
    let n = left.len();
    let moved: Vec<f64> = before.indices().iter().map(|&from| left[from as usize]).collect();
    (0..n).map(|i| (0..n).map(|j| moved[j] * right[if i >= j { i - j } else { i + n - j }]).sum()).collect()
}

fn wide(vector: &[f32]) -> Vec<f64> {
    vector.iter().map(|&value| value.into()).collect()
}

fn add(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a + b).collect()
}

fn error(found: &[f32], expected: &[f64]) -> f64 {
    let squares: f64 = found.iter().zip(expected).map(|(&found, expected)| (f64::from(found) - expected).powi(2)).sum();
    (squares / expected.iter().map(|value| value * value).sum::<f64>()).sqrt()
}

/// Five words that are not centred, so that frequency 0 is checked too.
fn words(dim: usize) -> Matrix {
    Matrix::from_fn(5, dim, |row, out| {
        random::word_vector(1, &row.to_string(), out);
        out[0] += 0.5;
    })
}

/// A plan with every kind of input, and chains that continue from a product and from a total.
fn plan() -> Plan {
    let mut planner = Planner::default();
    let mut step = |chain, impulse, factor, plus| planner.bind(Bind { chain, impulse, factor, plus });
    let a = step(None, true, Factor::Word(0), None);
    let b = step(Some(a.product), true, Factor::Word(1), None);
    let c = step(Some(b.product), false, Factor::Placeholder, Some(a.total));
    let d = step(Some(c.product), false, Factor::Word(2), Some(c.total));
    let e = step(Some(d.total.into()), false, Factor::Word(0), None);
    let f = step(Some(b.product), false, Factor::Word(2), Some(e.total));
    let placeholder = step(None, true, Factor::Placeholder, None);
    let g = step(Some(placeholder.product), false, Factor::Word(1), Some(f.total));
    planner.emit(g.total, 7);
    planner.finish()
}

fn literal(basis: &Basis, [e0, e1, e2]: [Vec<f64>; 3]) -> Vec<f64> {
    let bind = |left: &[f64], right: &[f64]| bind(basis.before(), left, right);
    let phi = wide(basis.placeholder());
    let b = add(&bind(&e0, &e1), &e1);
    let c = bind(&b, &phi);
    let d = add(&add(&e0, &c), &bind(&c, &e2));
    add(&add(&bind(&d, &e0), &bind(&b, &e2)), &bind(&phi, &e1))
}

/// The results for a sentence of three words and for one of two, in the last lane of a second batch.
fn run(engine: &Engine, words: &Matrix) -> Vec<Vec<f32>> {
    let spectra = engine.spectra(words);
    let mut worker = engine.worker();
    let mut results = Vec::new();
    let long = [4, 0, 2].map(WordId);
    let short = [1, 3].map(WordId);
    // Fill the scratch space with junk first.
    let junk = engine.spectra(&Matrix::from_fn(5, engine.dim(), |_, out| out.fill(f32::NAN)));
    worker.run(&plan(), &junk, &[&long], &mut |_, _, _: &[f32]| {});
    for sentence in [&long[..], &short] {
        let mut sentences = vec![&[WordId(3); 3][..]; 2 * engine.lanes() - 1];
        sentences.push(sentence);
        let mut totals = vec![Vec::new(); sentences.len()];
        worker.run(&plan(), &spectra, &sentences, &mut |label, index: usize, spectrum: &[f32]| {
            assert_eq!(label, 7);
            totals[index] = spectrum.to_vec();
        });
        let mut vector = vec![0.0; engine.dim()];
        worker.inverse(totals.last().unwrap(), &mut vector);
        results.push(vector);
    }
    results
}

fn check(choice: Choice, dim: usize) -> Vec<Vec<Vec<f32>>> {
    let basis = Basis::new(3, Dim::new(dim).unwrap());
    let words = words(dim);
    let row = |index| wide(words.row(index));
    let expected = [literal(&basis, [row(4), row(0), row(2)]), literal(&basis, [row(1), row(3), vec![0.0; dim]])];
    let on_each = simd::available().into_iter().map(|instructions| {
        let results = run(&Engine::on(instructions, choice, &basis).unwrap(), &words);
        for (found, expected) in results.iter().zip(&expected) {
            let error = error(found, expected);
            assert!(error < 2e-6, "{choice:?} on {} at dimension {dim}: {error}", instructions.0);
        }
        results
    });
    on_each.collect()
}

#[test]
fn the_literal_bind_permutes_then_convolves() {
    let before = Permutation::from_indices(vec![2, 0, 1]).unwrap();
    assert_eq!(bind(&before, &[1.0, 2.0, 3.0], &[1.0, 10.0, 100.0]), [123.0, 231.0, 312.0]);
}

#[test]
fn fftw_is_the_literal_bind_at_any_dimension() {
    for dim in [2, 3, 7, 15, 16, 17, 32, 33, 300, 1001, 1024] {
        check(Choice::Fftw, dim);
    }
}

#[test]
fn lanes_is_the_literal_bind_with_the_same_bits_on_every_instruction_set() {
    for dim in [256, 512, 1024, 2048, 4096, 8192] {
        assert!(check(Choice::Lanes, dim).windows(2).all(|pair| pair[0] == pair[1]), "dimension {dim}");
    }
}

#[test]
fn the_planner_shares_steps_and_drops_idle_ones() {
    let mut planner = Planner::default();
    let mut chain = |positions: &[u32]| {
        let steps = positions.iter().scan(None, |chain, &at| {
            let bound =
                planner.bind(Bind { chain: *chain, impulse: chain.is_none(), factor: Factor::Word(at), plus: None });
            *chain = Some(bound.product);
            Some(bound.total)
        });
        steps.last().unwrap()
    };
    let (first, second, _unused) = (chain(&[0, 1, 2]), chain(&[0, 1, 3]), chain(&[4, 5, 6]));
    planner.emit(first, 0);
    planner.emit(second, 1);
    let plan = planner.finish();
    assert_eq!((plan.steps().len(), plan.transforms(), plan.chains(), plan.totals()), (3, 1, 1, 1));
    assert_eq!(plan.steps()[0].input, Input::Stored(Factor::Word(0)));
}
