//! Which features sentences get.

use super::{EXAMPLES, clauses, held, indexed, parse};
use crate::support::{Scratch, assert_mentions, stderr};

const CLAUSES: [(&str, &str); 9] = [
    (
        "The the DET DT 2 det; fish fish NOUN NN 4 nsubj:pass; was be AUX VBD 4 aux:pass; eaten eat VERB VBN 0 root; \
         by by ADP IN 6 case; cats cat NOUN NNS 4 obl:agent",
        "auxiliary:be role:agent=cat role:patient=fish verb:aspect=simple verb:tense=past verb:voice=passive",
    ),
    (
        "Cats cat NOUN NNS 5 nsubj; had have AUX VBD 5 aux; not not PART RB 5 advmod; been be AUX VBN 5 aux; \
         eating eat VERB VBG 0 root",
        "auxiliary:be auxiliary:have negation:main-verb role:agent=cat verb:aspect=perfect verb:aspect=progressive \
         verb:tense=past verb:voice=active",
    ),
    (
        "Soon soon ADV RB 5 advmod; we we PRON PRP 5 nsubj; wo will AUX MD 5 aux; n't not PART RB 5 advmod; \
         give give VERB VB 0 root; cats cat NOUN NNS 5 iobj; fish fish NOUN NN 5 obj; and and CCONJ CC 9 cc; \
         milk milk NOUN NN 7 conj",
        "adverbial:adverb adverbial:fronted auxiliary:modal auxiliary:modal=will negation:main-verb role:agent=we \
         role:patient=fish role:patient=milk role:recipient=cat verb:aspect=simple verb:tense=future verb:voice=active",
    ),
    (
        "Fish fish NOUN NNS 5 nsubj; that that PRON WDT 3 nsubj; jump jump VERB VBP 1 acl:relcl; are be AUX VBP 5 cop; \
         rare rare ADJ JJ 0 root",
        "role:agent=fish role:theme=fish subclause:any subclause:relative verb:aspect=simple verb:tense=present \
         verb:voice=active",
    ),
    (
        "She she PRON PRP 2 nsubj; said say VERB VBD 0 root; he he PRON PRP 6 nsubj; could could AUX MD 6 aux; \
         not not PART RB 6 advmod; swim swim VERB VB 2 ccomp",
        "auxiliary:modal auxiliary:modal=could role:agent=he role:agent=she subclause:any subclause:complement \
         verb:aspect=simple verb:tense=past verb:voice=active",
    ),
    (
        "Swim swim VERB VB 0 root; in in ADP IN 3 case; lakes lake NOUN NNS 1 obl",
        "adverbial:phrase verb:aspect=simple verb:tense=imperative verb:voice=active",
    ),
    (
        "He he PRON PRP 2 nsubj; has have VERB VBZ 0 root; fins fin NOUN NNS 2 obj",
        "role:agent=he role:patient=fin verb:aspect=simple verb:tense=present verb:voice=active",
    ),
    ("Fresh fresh ADJ JJ 2 amod; fish fish NOUN NN 0 root", ""),
    // The first again, in the relations of spaCy's English models.
    (
        "The the DET DT 2 det; fish fish NOUN NN 4 nsubjpass; was be AUX VBD 4 auxpass; eaten eat VERB VBN 0 ROOT; \
         by by ADP IN 4 agent; cats cat NOUN NNS 5 pobj",
        "auxiliary:be role:agent=cat role:patient=fish verb:aspect=simple verb:tense=past verb:voice=passive",
    ),
];

/// `text` with these columns of every word emptied.
fn without(text: &str, columns: &[usize]) -> String {
    let blank = |(at, cell)| if columns.contains(&at) { "_" } else { cell };
    text.lines().map(|line| line.split('\t').enumerate().map(blank).collect::<Vec<_>>().join("\t") + "\n").collect()
}

#[test]
fn clauses_give_their_grammar_and_roles_with_or_without_xpos() {
    let text: String = CLAUSES.iter().map(|(words, _)| parse(words)).collect();
    for text in [without(&text, &[4]), text] {
        let found = held(&indexed("in.conllu", &text, ""), &["adv", "aux", "neg", "role", "sub", "verb:"]);
        assert_eq!(found, CLAUSES.map(|(_, features)| features));
    }
}

#[test]
fn empty_xpos_or_feats_change_nothing_in_the_examples() {
    let full = held(&indexed("in.conllu", EXAMPLES, ""), &[""]);
    for columns in [&[4][..], &[5], &[4, 5]] {
        assert_eq!(held(&indexed("in.conllu", &without(EXAMPLES, columns), ""), &[""]), full, "{columns:?}");
    }
}

#[test]
fn triples_are_of_either_tag_set() {
    let text = parse("The the DET DT 3 det; old old ADJ JJ 3 amod; fish fish NOUN NN 0 root; ! ! PUNCT . 3 punct");
    let triples = |text: &str, options| held(&indexed("in.conllu", text, options), &["triple"]);
    assert_eq!(triples(&text, ""), ["triple:ADJ-NOUN-PUNCT triple:DET-ADJ-NOUN"]);
    assert_eq!(triples(&text, "--tags xpos"), ["triple:DT-JJ-NN triple:JJ-NN-."]);
    assert_eq!(triples(&without(&text, &[4]), "--tags xpos"), triples(&text, ""));
}

#[test]
fn plain_text_has_the_families_that_need_no_parse_and_says_which_are_off() {
    let scratch = Scratch::new();
    scratch.write("in.txt", "I didn’t think that it was very good. Perhaps\nnot, like.\n");
    let log =
        stderr(&scratch.command("utterances index in.txt -o s.h5 --overwrite --sentences prose").output().unwrap());
    assert_mentions(&log, &["no parse: triples, verb, subclauses, adverbials, roles", "going-to"]);
    let first = "amplifier:booster attitude:positive negation:any pattern:amplified-attitude pattern:cogitation-that \
                 pattern:first-person-stance pronoun:first-singular pronoun:third-neuter verb-class:cogitation word:did \
                 word:good word:i word:it word:n't word:that word:think word:very word:was";
    assert_eq!(held(&scratch, &[""]), [first, "hedge:doubt negation:any word:like word:not word:perhaps"]);
    assert_eq!(scratch.json("utterances explain s.h5 --id in.txt:1:2")["utterances"][0]["text"], "Perhaps not, like.");
}

#[test]
fn facts_hold_for_their_document_unless_a_sentence_differs() {
    let headings = ["# newdoc\n# meta::author = A B\n# genre = x", "", "# genre = y\n# other = z", "# newdoc id = 2"];
    let text: String = headings.iter().map(|heading| format!("{heading}\n{}", parse("a a X X 0 root"))).collect();
    let facts = |options| held(&indexed("in.conllu", &text, options), &["fact"]);
    let (x, y) = ("fact:author=A B fact:genre=x", "fact:author=A B fact:genre=y");
    assert_eq!(facts(""), [x, x, y, ""]);
    assert_eq!(facts("--facts other"), ["", "", "fact:other=z", ""]);
}

#[test]
fn a_document_holds_the_features_of_its_sentences() {
    let text = clauses(12, 4);
    let sentences = held(&indexed("in.conllu", &text, ""), &[""]);
    let scratch = indexed("in.conllu", &text, "--unit document");
    assert_eq!(held(&scratch, &[""]).len(), 3);
    for (document, sentences) in held(&scratch, &[""]).iter().zip(sentences.chunks(4)) {
        assert_eq!(super::set(document.split(' ')), super::set(sentences.iter().flat_map(|one| one.split(' '))));
    }
    assert_eq!(scratch.json("utterances search s.h5 --id d0")[0]["hits"].as_array().unwrap().len(), 2);
}

#[test]
fn families_can_be_left_out_and_word_lists_replaced() {
    let scratch =
        indexed("in.conllu", EXAMPLES, "--families classes,negation --without attitudes --weight verb-classes=0");
    assert_eq!(held(&scratch, &[""])[2], "amplifier:emphasizer negation:main-verb");

    scratch.run("utterances index in.conllu -o s.h5 --overwrite");
    let built_in = std::fs::read(scratch.path("s.h5")).unwrap();
    scratch.run("utterances lists -o mine");
    scratch.run(
        "utterances index in.conllu -o s.h5 --overwrite --word-lists mine/word-lists.txt --patterns mine/patterns.txt",
    );
    assert!(std::fs::read(scratch.path("s.h5")).unwrap() == built_in);

    scratch.write("mine/word-lists.txt", "\u{feff}[attitudes: musical]\r\nClarinet, jump up/VERB, like/NOUN\r\n");
    assert_mentions(&scratch.fail("utterances lists -o mine"), &["word-lists.txt", "your edits"]);
    scratch.run("utterances index in.conllu -o s.h5 --overwrite --word-lists mine/word-lists.txt");
    let musical = "attitude:musical";
    assert_eq!(held(&scratch, &["att", "amp"]), ["", musical, musical, musical, "", "", "", ""]);
    std::fs::remove_dir_all(scratch.path("mine")).unwrap();
    assert_eq!(scratch.json("utterances search s.h5 --text clarinet --families attitudes")[0]["features"][0], musical);
}
