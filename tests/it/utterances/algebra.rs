//! The three operations, their inverses, and how features use them.

use hololex::algebra::key::Key;
use hololex::algebra::sparse::{IndexSpace, IndexVector};
use hololex::algebra::{Dim, Permutation, vector};
use hololex::utterance::Space;

use super::{EXAMPLES, indexed};

fn dense(v: &IndexVector, weight: f32) -> Vec<f32> {
    let mut dense = vec![0.0; 2000];
    v.add_to(weight, &mut dense);
    dense
}

#[test]
fn each_operation_has_its_inverse() {
    let dim = Dim::new(2000).unwrap();
    let mut similarity = [0.0; 3];
    for seed in 0..200 {
        let space = IndexSpace::new(seed, dim, 10).unwrap();
        let (a, b) = (space.vector("a"), space.vector("b"));
        let key = Key::new(seed, "k", dim);
        let permutation = Permutation::new(seed, "p", dim);

        let mut sum = dense(&a, 1.0);
        b.add_to(1.0, &mut sum);
        similarity[0] += vector::cosine(&sum, &dense(&a, 1.0)) / 200.0;
        b.add_to(-1.0, &mut sum);
        assert_eq!(sum, dense(&a, 1.0));

        let moved = a.permuted(&permutation.inverse());
        let mut expected = vec![0.0; 2000];
        permutation.apply(&sum, &mut expected);
        assert_eq!(dense(&moved, 1.0), expected);
        assert_eq!(moved.permuted(&permutation), a);
        similarity[1] += vector::cosine(&expected, &sum) / 200.0;

        let mut product = dense(&a.multiplied(&key), 1.0);
        similarity[2] += vector::cosine(&product, &sum) / 200.0;
        key.multiply(&mut product);
        assert_eq!(product, sum);
        assert_eq!(a.multiplied(&key).multiplied(&key), a);
    }
    assert!(similarity[0] > 0.69 && similarity[1].abs() < 0.01 && similarity[2].abs() < 0.07, "{similarity:?}");
}

#[test]
fn features_are_index_vectors_permuted_and_multiplied() {
    let scratch = indexed("in.conllu", &format!("# genre = paper\n{EXAMPLES}"), "--seed 7 --weight roles=3");
    let space = Space::open(&scratch.path("s.h5")).unwrap();
    let dim = Dim::new(2000).unwrap();
    let index = IndexSpace::new(7, dim, 10).unwrap();
    let of = |name: &str| space.vector(&[name.into()]);
    // Two of the eight sentences have the word.
    assert_eq!(of("word:fish"), dense(&index.vector("fish"), (5f64.ln() / 9f64.ln()) as f32));
    assert_eq!(of("word:unseen"), dense(&index.vector("unseen"), 1.0));

    let mut filler = vec![0.0; 2000];
    Permutation::new(7, "role:agent", dim).inverse().apply(&of("role:agent=fish"), &mut filler);
    assert_eq!(filler, dense(&index.vector("fish"), 3.0));

    let mut value = of("fact:genre=paper");
    Key::new(7, "genre", dim).multiply(&mut value);
    assert_eq!(value, dense(&index.vector("fact:paper"), 1.0));
}
