//! Passages, tables, transcripts and other languages.

use hololex::algebra::random;
use hololex::utterance::Space;

use super::{column, held, indexed, parse};
use crate::support::{Scratch, assert_mentions, stderr};

fn ids(scratch: &Scratch) -> Vec<String> {
    let space = Space::open(&scratch.path("s.h5")).unwrap();
    (0..space.rows()).map(|row| space.stored(row).unwrap().id).collect()
}

#[test]
fn a_passage_holds_a_word_once_more_when_its_count_doubles() {
    let text = "Owl owl owl. Owl fox fox\nfox. It is, it is.\n\n* * *\n\nFox hen.\n";
    let scratch = indexed("in.txt", text, "--sentences prose --unit passage");
    let first = "pronoun:third-neuter word:fox word:fox word:is word:is word:it word:it word:owl word:owl word:owl";
    assert_eq!(held(&scratch, &[""]), [first, "word:fox word:hen"]);
    assert_eq!(ids(&scratch), ["in.txt:1", "in.txt:6"]);

    // Of two passages, one has the owl and both have the fox.
    let recovered = &scratch.json("utterances explain s.h5 --row 0")["utterances"][0]["recovered"];
    assert_eq!(column(recovered, "feature")[4], "word:owl");
    assert_eq!(recovered[4]["weight"], 3.0);
    assert!((recovered[1]["weight"].as_f64().unwrap() - 2.0 * 2f64.ln() / 3f64.ln()).abs() < 1e-6);

    let answer = &scratch.json("utterances search s.h5 --file in.txt --sentences prose")[0];
    assert!(answer["hits"][0]["cosine"].as_f64().unwrap() > 0.99999);
    assert_eq!(answer["hits"][0]["shared"].as_array().unwrap().len(), 5);
}

/// Reviews of random words, so that nothing but the columns `genre` and `stars` tells their label.
fn reviews() -> String {
    let mut stream = random::stream(0, "reviews", "");
    let mut sentence = || format!("The w{} is w{}.", random::below(&mut stream, 500), random::below(&mut stream, 500));
    let mut table = String::from("id,genre,text,stars\n");
    for at in 0..200 {
        let (genre, stars) = [("praise", 5), ("blame", 1)][at % 2];
        table += &format!("r{at},{genre},\"{}\n\n{}\",{stars}\n", sentence(), sentence());
    }
    table
}

#[test]
fn a_table_goes_to_an_ablation_and_its_columns_stay_out_of_the_vectors() {
    let scratch = indexed("in.csv", &reviews(), "");
    assert_eq!(ids(&scratch)[..3], ["r0", "r0:2", "r1"]);
    let best = |found: &serde_json::Value| {
        found["models"].as_array().unwrap().iter().map(|model| model["accuracy"].as_f64().unwrap()).fold(0.0, f64::max)
    };
    let found = scratch.json("utterances ablate s.h5 --by-fact genre");
    assert_eq!([&found["utterances"], &found["documents"]], [400, 200]);
    assert!(best(&found) < 0.6, "{found}");

    scratch.run("utterances export s.h5 -o all.npy --rows rows.tsv");
    scratch.run("utterances export s.h5 -o bare.npy --without facts");
    assert!(std::fs::read(scratch.path("all.npy")).unwrap() == std::fs::read(scratch.path("bare.npy")).unwrap());
    let rows = std::fs::read_to_string(scratch.path("rows.tsv")).unwrap();
    assert_mentions(&rows, &["text\tgenre\tstars\n0\tr0\tr0\tin.csv\tThe w", ".\tblame\t1\n"]);

    scratch.run("utterances index in.csv -o s.h5 --overwrite --unit passage --facts stars");
    assert_eq!(ids(&scratch)[..3], ["r0", "r1", "r2"]);
    assert!(best(&scratch.json("utterances ablate s.h5 --by-fact genre --test facts")) > 0.99);
    assert!(best(&scratch.json("utterances ablate s.h5 --by-fact stars --test facts")) < 0.6);
}

#[test]
fn a_transcript_is_searched_by_speaker() {
    let chat = "@UTF8\n@Begin\n@Participants:\tCHI Target_Child, MOT Mother\n\
                @ID:\teng|x|CHI|2;03.04||||Target_Child|||\n@ID:\teng|x|MOT|||||Mother|||\n\
                *MOT:\tthe cup ?\n*CHI:\twant the cup .\n*CHI:\tmore .\n@End\n";
    let scratch = indexed("in.cha", chat, "");
    assert_eq!(
        held(&scratch, &["fact:age=", "fact:speaker"])[..2],
        ["fact:speaker=MOT", "fact:age=2;03.04 fact:speaker=CHI"]
    );
    let rows = |options: &str| {
        let hits = &scratch.json(&format!("utterances search s.h5 {options}"))[0]["hits"];
        hits.as_array().unwrap().iter().map(|hit| hit["row"].as_u64().unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(rows("--text cup"), [0, 1, 2]);
    assert_eq!(rows("--text more --feature fact:speaker=CHI"), [2, 1]);
    assert_eq!(rows("--feature fact:speaker=CHI"), [1, 2]);
    scratch.run("utterances index in.cha -o s.h5 --overwrite --speakers MOT");
    assert_eq!(ids(&scratch).len(), 1);
}

#[test]
fn plain_text_gets_negation_and_modals_from_the_word_lists() {
    let scratch = indexed("in.txt", "We can't stay.\nShe'll never go.\nThey must.\nNo cans.\n", "--sentences lines");
    let expected = [
        "auxiliary:modal auxiliary:modal=can negation:any",
        "auxiliary:modal auxiliary:modal=will negation:any",
        "auxiliary:modal auxiliary:modal=must",
        "",
    ];
    assert_eq!(held(&scratch, &["aux", "neg"]), expected);
}

#[test]
fn english_rules_never_meet_other_text_unasked() {
    let sentences = [
        "Er er PRON PPER 2 nsubj; will wollen AUX VMFIN 5 aux Mood=Ind|Tense=Pres|VerbForm=Fin; \
         den der DET ART 4 det; Hund Hund NOUN NN 5 obj; sehen sehen VERB VVINF 0 root VerbForm=Inf",
        "Sie sie PRON PPER 2 nsubj; kam kommen VERB VVFIN 0 root Mood=Ind|Tense=Past|VerbForm=Fin; \
         nicht nicht PART PTKNEG 2 advmod Polarity=Neg; mit mit ADP APPR 6 case; dem der DET ART 6 det; \
         Rage Rage NOUN NN 2 obl; und und CCONJ KON 8 cc; uns wir PRON PPER 6 conj",
    ];
    let scratch = Scratch::new();
    scratch.write("in.conllu", sentences.map(parse).concat());
    assert_mentions(&scratch.fail("utterances index in.conllu -o s.h5"), &["not look like English", "--language de"]);
    scratch.run("utterances index in.conllu -o s.h5 --families words,triples,roles");

    let output = scratch.command("utterances index in.conllu -o s.h5 --overwrite --language de").output().unwrap();
    assert_mentions(
        &stderr(&output),
        &["are English: pronouns, amplifiers, hedges, attitudes, verb-classes, patterns"],
    );
    let expected = [
        "auxiliary:wollen verb:tense=present verb:voice=active",
        "negation:main-verb verb:tense=past verb:voice=active",
    ];
    assert_eq!(held(&scratch, &["verb", "aux", "neg", "att"]), expected);

    // One file of another language among English ones.
    scratch.write("in/a.txt", "It was the owl that we saw in the barn. ".repeat(2000));
    scratch.write("in/b.txt", "Sie kam nicht mit dem Hund und uns. ".repeat(100));
    assert_mentions(&scratch.fail("utterances index in -o t.h5"), &["b.txt does not look like English"]);
}

#[test]
fn a_query_follows_the_language_of_its_space() {
    let scratch = indexed("in.txt", "Le vin.\nUne eau.\n", "--language fr --sentences lines");
    let answer = &scratch.json("utterances search s.h5 --text l'eau")[0];
    assert_eq!(answer["hits"][0]["shared"][0], "word:eau");
}
