//! The evaluations of words agree with their literal versions.

use hololex::eval::{self, analogy::Analogy, types::Types};
use serde_json::{Value, json};

use super::{CLASSES, assert_agrees, literal, sentences, tagged, trained};
use crate::support::{Scratch, assert_mentions};

#[test]
fn pos_agrees_with_the_literal_version() {
    let scratch = trained(16);
    // Some tags are wrong, so that the answers are too.
    let tag = |at: usize, tag| if at.is_multiple_of(4) { CLASSES[at % 3].0 } else { tag };
    let tags: String =
        tagged().enumerate().map(|(at, (word, right))| format!("{word}\t{}\n", tag(at, right))).collect();
    scratch.write("tags.tsv", tags.replace("king\tNOUN", "king\tPROPN") + "unicorn\tNOUN\ndragon\tNOUN\n'a\tX\n");
    let ours = scratch.json("eval pos run --tags tags.tsv");
    assert_agrees(
        &ours["levels"],
        &literal(&scratch, "[pos(f'run/level-{n}.h5', 'tags.tsv') for n in range(3)]"),
        1e-12,
    );
    assert_ne!(ours["levels"][0]["accuracy"], ours["levels"][0]["leave_one_out"]);
    let printed = scratch.run("eval pos run/level-1.h5 --tags tags.tsv");
    assert_mentions(&printed, &["4 left out", "2: word not in the level", "1: word seen fewer than 5", "\"king\""]);
}

#[test]
fn a_treebank_gives_each_word_its_commonest_tag() {
    let scratch = trained(16);
    let token = |form: &str, upos: &str| format!("1\t{form}\t_\t{upos}\tx{upos}\t_\t0\troot\t_\t_\n\n");
    let tokens = |(word, tag): (&str, &str)| token(word, "INTJ") + &token(&word.to_uppercase(), tag).repeat(2);
    scratch.write("bank/a.conllu", tagged().map(tokens).collect::<String>());
    let expected = scratch.json("eval pos run/level-1.h5 --tags tags.tsv");
    for tags in ["bank", "bank/a.conllu"] {
        let ours = scratch.json(&format!("eval pos run/level-1.h5 --tags {tags}"));
        assert_eq!((&ours["tags"], &ours["confusion"]), (&expected["tags"], &expected["confusion"]));
    }
    assert_eq!(scratch.json("eval pos run/level-1.h5 --tags bank --xpos")["tags"][0], "xNOUN");
}

#[test]
fn pairs_agree_with_the_literal_version() {
    let scratch = trained(64);
    let letters = ["N", "NV", "VN", "A", "VVA"];
    let entry = |(at, (word, _)): (usize, (&str, &str))| format!(" {word:20} {at} 99 {}  \n", letters[at % 5]);
    scratch.write("words.txt", tagged().enumerate().map(entry).collect::<String>());
    let expected = literal(&scratch, "pairs('run/level-2.h5', 'run/level-1.h5', 'words.txt', 12)");
    let ours = scratch.json("eval pairs run --tags words.txt --count 12");
    assert_agrees(&ours["levels"], &json!([{ "level": 1, "below": 0 }, expected]), 1e-6);

    std::fs::rename(scratch.path("run/level-1.h5"), scratch.path("below.h5")).unwrap();
    assert_mentions(&scratch.fail("eval pairs run/level-2.h5"), &["level-1.h5 is missing", "--below"]);
    let ours = scratch.json("eval pairs run/level-2.h5 --below below.h5 --tags words.txt --count 12");
    assert_agrees(&ours, &expected, 1e-6);
}

/// The saved result of the only level that has one.
fn saved<T: eval::Evaluation>(scratch: &Scratch) -> Value {
    json!(super::saved::<T>(scratch, "run")[0])
}

#[test]
fn types_similarity_and_analogy_agree_with_the_literal_versions() {
    let scratch = Scratch::new();
    // Enough words for several blocks of pairs.
    let words: Vec<String> = (0..210).map(|number| format!("v{number}")).collect();
    scratch.write("text.txt", sentences("corpus", 50) + &words.join(" "));
    scratch.run("train text.txt -o run --levels 1 --dim 32");
    let types = |(at, word): (usize, &String)| {
        format!("{word}\tt{}\t{}\n{word}\tt{}\t{}\n", at % 7, 1 + at % 3, at % 5, 1 + at % 2)
    };
    scratch.write("types.tsv", words.iter().enumerate().map(types).collect::<String>());
    let rating = |(at, pair): (usize, &[String])| format!("{} {} {}\n", pair[0], pair[1], at % 6);
    scratch.write("ratings.txt", words.chunks(2).enumerate().map(rating).collect::<String>() + "v1 dragon 3\n");
    let question = |four: &[String]| words[..40].iter().map(|last| format!("{} {last}\n", four.join(" "))).collect();
    let questions: Vec<String> = words.chunks(3).map(question).collect();
    scratch.write("questions.txt", format!(": all\n{}a dragon v1 v2\n", questions.concat()));

    let level = "run/level-1.h5";
    let calls = "[types(L, 'types.tsv'), similarity(L, 'ratings.txt'), analogy(L, 'questions.txt')]";
    let expected = literal(&scratch, &calls.replace('L', &format!("{level:?}")));
    let plain = scratch.json(&format!("eval types {level} --supertags types.tsv"));
    scratch.run(&format!("eval types {level} --supertags types.tsv --save"));
    scratch.run(&format!("eval analogy {level} --questions questions.txt --save"));
    assert_agrees(&plain["spearman"], &expected[0]["spearman"], 1e-6);
    assert_agrees(&saved::<Types>(&scratch), &expected[0], 1e-4);
    assert_agrees(&scratch.json(&format!("eval similarity {level} --pairs ratings.txt")), &expected[1], 1e-9);
    assert_agrees(&saved::<Analogy>(&scratch), &expected[2], 1e-12);
    assert!(expected[2]["accuracy"].as_f64().unwrap() > 0.0);

    let both = scratch.json("eval similarity run --pairs ratings.txt");
    let rho = |level: usize| both["levels"][level]["spearman"].as_f64().unwrap();
    assert_agrees(&both["tests"], &json!([{ "n": 105, "difference": rho(1) - rho(0) }]), 1e-9);
}
