//! Spaces that a program makes from values, with no file.

use hololex::utterance::ablation::{Design, Labels, ablate};
use hololex::utterance::{Families, IndexOptions, Indexer, Search, Sentence, Space, Word};

use super::{clauses, indexed};

/// The sentences of a treebank as spaCy would give them: heads count from 0, and the root is its own.
fn sentences(treebank: &str) -> Vec<Sentence<'_>> {
    let mut all = Vec::new();
    for block in treebank.split_terminator("\n\n") {
        let mut sentence = Sentence::default();
        for line in block.lines() {
            match line.strip_prefix("# ").and_then(|comment| comment.split_once(" = ")) {
                Some(("newdoc id", name)) => sentence.document = Some(name),
                Some(("sent_id", id)) => sentence.id = id,
                Some(("text", text)) => sentence.text = text,
                Some(fact) => sentence.facts.push(fact),
                None => {
                    let cells: Vec<&str> = line.split('\t').collect();
                    let head = cells[6].parse::<usize>().unwrap().checked_sub(1).or(Some(sentence.words.len()));
                    let [form, lemma, upos, xpos] = [1, 2, 3, 4].map(|column| cells[column]);
                    sentence.words.push(Word { form, lemma, upos, xpos, feats: "", head, relation: cells[7] });
                }
            }
        }
        all.push(sentence);
    }
    all
}

fn space_of(sentences: &[Sentence]) -> Space {
    let mut indexer = Indexer::new(IndexOptions::default()).unwrap();
    for some in sentences.chunks(1100) {
        indexer.add(some).unwrap();
    }
    indexer.finish().unwrap().0
}

#[test]
fn values_give_the_space_that_their_file_gives() {
    let text = clauses(1200, 7);
    let scratch = indexed("in.conllu", &text, "");
    let from_file = Space::open(&scratch.path("s.h5")).unwrap();
    let in_memory = space_of(&sentences(&text));
    in_memory.save(&scratch.path("saved.h5"), false).unwrap();
    let saved = Space::open(&scratch.path("saved.h5")).unwrap();

    let answers = |space: &Space| {
        let hits = &space.search(&[space.named("s1150").unwrap()], &Search::default()).unwrap()[0].hits;
        hits.iter().map(|hit| (hit.id.clone(), hit.cosine)).collect::<Vec<_>>()
    };
    let vectors = |space: &Space| space.vectors(Families::ALL, false).unwrap();
    for space in [&in_memory, &saved] {
        assert!(vectors(space).values() == vectors(&from_file).values());
        assert_eq!(answers(space), answers(&from_file));
    }
}

#[test]
fn every_value_keeps_its_row_and_a_wrong_head_is_refused() {
    let space = space_of(&["Owls hunt.", "", "Fish swim."].map(Sentence::plain));
    assert_eq!(space.stored(2).unwrap().id, "sentence:3");
    let too_few = Labels::new([Some("a"), Some("b")], false).unwrap();
    assert_eq!(
        ablate(&space, &too_few, &Design::default()).unwrap_err().to_string(),
        "there are 2 labels for 3 utterances"
    );

    let words = vec![Word { form: "fish", head: Some(1), ..Word::default() }];
    let fault = space.utterances(&[Sentence { words, ..Sentence::default() }]).unwrap_err();
    assert_eq!(fault.to_string(), "sentence 1: the head of \"fish\" is not among the sentence's 1 words");
}
