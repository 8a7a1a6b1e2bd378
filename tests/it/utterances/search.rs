//! Search, explanation and export, against NumPy, SciPy and h5py.

use super::{EXAMPLES, clauses, column, held, indexed};
use crate::support::{assert_mentions, succeed};

#[test]
fn exports_and_the_file_agree_and_scores_are_their_cosines() {
    let scratch = indexed("in.conllu", &(clauses(2500, 5) + EXAMPLES), "--dim 300 --weight roles=2");
    for options in ["x.npy --rows rows.csv", "x.npz", "x.mtx", "x.csv", "words.npy --families words --normalize"] {
        scratch.run(&format!("utterances export s.h5 -o {options}"));
    }
    scratch.write("all.json", scratch.run("utterances search s.h5 --id s7 --json -n 5000"));
    scratch.write("words.json", scratch.run("utterances search s.h5 --row 7 --families words --json -n 20"));
    scratch.python(
        "import csv, json, h5py, numpy as np, scipy.io, scipy.sparse as sp
x, words = np.load('x.npy'), np.load('words.npy')
assert x.shape == (2508, 300) and np.allclose(np.linalg.norm(words, axis=1), 1)
assert (sp.load_npz('x.npz').toarray() == x).all()
assert (scipy.io.mmread('x.mtx').toarray().astype('f4') == x).all()
assert (np.loadtxt('x.csv', 'f4', delimiter=',', usecols=range(1, 301)) == x).all()
rows = list(csv.DictReader(open('rows.csv')))
assert (rows[7]['id'], rows[7]['document'], rows[-5]['text']) == ('s7', 'd1', 'My sister plays the clarinet.')

f = h5py.File('s.h5')
ids, places = f['lists/features'][:], f['features/places'][:]
holds = sp.csr_matrix((f['features/weights'][:][ids], ids, f['lists/starts'][:]))
index = sp.csr_matrix((f['features/signs'][:].ravel(), places.ravel(), np.arange(0, places.size + 1, 10)))
assert np.allclose((holds @ index).toarray(), x, atol=1e-5)

for name, query, count in [('all', x[7], 2507), ('words', words[7], 20)]:
    cosines = x @ query / np.linalg.norm(x, axis=1) / np.linalg.norm(query)
    hits = json.load(open(name + '.json'))[0]['hits']
    scores = [hit['cosine'] for hit in hits]
    assert np.allclose(scores, cosines[[hit['row'] for hit in hits]], atol=1e-5)
    assert np.allclose(scores, np.sort(np.delete(cosines, 7))[::-1][:count], atol=1e-5)",
    );
}

#[test]
fn a_new_utterance_meets_the_rules_of_the_stored_ones() {
    let scratch = indexed("in.conllu", EXAMPLES, "--tags xpos --seed 3");
    for answer in scratch.json("utterances search s.h5 --file in.conllu -n 1").as_array().unwrap() {
        assert_eq!(answer["hits"][0]["text"], answer["query"]);
        assert!(answer["hits"][0]["cosine"].as_f64().unwrap() > 0.99999);
    }
    let mut typed = scratch.command("utterances search s.h5 --json --text");
    let output = typed.arg("I’m surrounded by zebras").output().unwrap();
    assert_mentions(&crate::support::stderr(&output), &["no parse", "triples", "roles"]);
    let answer: serde_json::Value = serde_json::from_str(&succeed(&mut typed)).unwrap();
    let shared = ["pronoun:first-singular", "word:'m", "word:by", "word:i", "word:surrounded"];
    assert_eq!(answer[0]["hits"][0]["shared"], serde_json::json!(shared));
}

#[test]
fn explanations_come_from_the_vector() {
    let text = clauses(500, 5) + EXAMPLES;
    let scratch = indexed("in.conllu", &text, "");
    let found = scratch.json("utterances explain s.h5 --id 3a --id 3c");
    let truth = held(&scratch, &[""]);
    assert_eq!(column(&found["utterances"][0]["recovered"], "feature").join(" "), truth[502]);
    let both = &super::set(truth[502].split(' ')) & &super::set(truth[504].split(' '));
    assert_eq!(super::set(column(&found["shared"], "feature").iter().map(String::as_str)), both);

    // In too few dimensions the stored list is as good as ever, but the vector no longer gives it up.
    let crowded = indexed("in.conllu", &text, "--dim 32").json("utterances explain s.h5 --id 3a");
    assert!(crowded["utterances"][0]["missed"].as_array().unwrap().len() > 10);
    let trials = scratch.json("utterances recovery s.h5 --dims 32,2000 --sample 100");
    assert!(trials[0]["recall"].as_f64().unwrap() < 0.6 && trials[1]["exact"].as_f64().unwrap() > 0.98, "{trials}");
}

#[test]
fn a_search_by_features_lists_the_utterances_that_hold_them() {
    let scratch = indexed("in.conllu", EXAMPLES, "");
    let ids = |options: &str| column(&scratch.json(&format!("utterances search s.h5 {options}"))[0]["hits"], "id");
    assert_eq!(ids("--feature role:patient=clarinet"), ["3b", "3a"]);
    assert_eq!(ids("--feature role:patient=Clarinet --feature negation:main-verb"), ["3a"]);
    assert_eq!(ids("--feature role:patient=clarinet --rank-all").len(), 8);
    assert_mentions(&scratch.fail("utterances search s.h5 --feature role:agent=fishermen"), &["role:agent=fisherman"]);
    assert_eq!(scratch.json("utterances features s.h5 role:patient -n 1")[0]["feature"], "role:patient=clarinet");
}
