//! Karlgren's examples among the 3,814 sentences of reviews in the English Web Treebank, and recovery on those.

use super::{EXAMPLES, column, held, indexed, set};
use crate::support::{Scratch, shared, succeed};

fn among_reviews() -> Option<Scratch> {
    let (reviews, scratch) = (shared("data/conllu/ewt-reviews.conllu.gz")?, Scratch::new());
    scratch.write("examples.conllu", EXAMPLES);
    succeed(scratch.command("utterances index -o s.h5 examples.conllu").arg(reviews));
    Some(scratch)
}

#[test]
fn the_features_of_example_2_are_found() {
    let found = held(&indexed("in.conllu", EXAMPLES, ""), &["role", "verb:"]);
    let cured = ["role:agent=fisherman", "role:patient=fish", "verb:tense=present", "verb:aspect=perfect"];
    let jumping = ["role:agent=fish", "verb:tense=present", "verb:aspect=progressive"];
    assert!(set(cured).is_subset(&set(found[0].split(' '))), "{}", found[0]);
    assert!(set(jumping).is_subset(&set(found[1].split(' '))), "{}", found[1]);
}

#[test]
fn the_examples_come_out_as_the_manual_says() {
    let Some(scratch) = among_reviews() else { return };
    let ranking = |options: &str| column(&scratch.json(&format!("utterances search s.h5 {options}"))[0]["hits"], "id");
    assert_eq!(ranking("--feature role:patient=fish --rank-all")[0], "1a");
    assert_eq!(ranking("--feature role:agent=fish --rank-all")[0], "1b");
    assert_eq!(ranking("--id 3a --families words")[0], "3b");
    assert_eq!(ranking("--id 4a --families words")[0], "4b");

    let preferred = |query: &str, families: &str| {
        let ranking = ranking(&format!("--id {query} --families {families} -n 4000"));
        ranking.into_iter().find(|id| id.len() == 2 && id[..1] == query[..1]).unwrap()
    };
    assert_eq!(preferred("4a", "constructions"), "4c");
    // The paper has 3c here. This records the difference, which the manual explains.
    assert_eq!(preferred("3a", "constructions"), "3b");
}

#[test]
fn recovery_improves_with_dimension() {
    let Some(scratch) = among_reviews() else { return };
    let trials = scratch.json("utterances recovery s.h5 --dims 100,2000 --sample 100");
    for measure in ["precision", "recall"] {
        assert!(trials[0][measure].as_f64().unwrap() < 0.7 && trials[1][measure].as_f64().unwrap() > 0.99, "{trials}");
    }
}
