//! What `--language` sets, and that English lists stay with English text.

use hololex::text::{Language, Rules};

use super::{prepared, read};
use crate::support::{Scratch, assert_mentions};

const GERMAN: &str = "Der Hund sah die Katze, und sie lief in den Wald. Was war das? So ist es mit dem Hund.\n";
const BEAGLE: &str = "--model beagle --dim 64";

#[test]
fn abbreviations_and_ordinals_are_the_languages_own() {
    let text = "Wir kamen am 3. Mai an. Es gab z. B. Brot.\n";
    assert_eq!(read(text, "--language de"), "wir kamen am 3 mai an | es gab z b brot");
    let text = "Er zahlte 5 Mio. Euro im Jahr 1990. Anna wurde 30. Sie lachte.";
    assert_eq!(read(text, "--language de-AT"), "er zahlte 5 mio euro im jahr 1990 | anna wurde 30 | sie lachte");
    assert_eq!(read("Voir chap. Deux. Il pleut.", "--language fr"), "voir chap deux | il pleut");
    assert_eq!(read("He was 30. Anna laughed.", "--language en"), "he was 30 | anna laughed");
}

#[test]
fn elision_and_case() {
    assert_eq!(read("L'eau et une eau\n", "--language fr"), "l eau et une eau");
    assert_eq!(read("Aujourd’hui l’homme, jusqu'à O'Brien", "--language fr"), "aujourd'hui l homme jusqu à o brien");
    assert_eq!(read("Işık ve ışık, İzmir'e\n", "--language tr"), "ışık ve ışık izmir'e");
    assert_eq!(read("L'eau Işık", ""), "l'eau işık");
}

#[test]
fn scripts_without_spaces_come_out_as_words() {
    let cases = [
        ("zh", "火星是行星。", "火星 是 行星"),
        ("ja", "私は学生です。", "私 は 学生 です"),
        ("th", "ฉันกินข้าว", "ฉัน กิน ข้าว"),
    ];
    for (code, text, expected) in cases {
        assert_eq!(read(text, &format!("--language {code}")), expected);
        assert_eq!(read(text, ""), expected);
    }
    assert_eq!(read("火星是行\n星。", "--sentences prose"), "火星 是 行星");
}

#[test]
fn a_level_records_its_language_and_queries_follow_it() {
    let scratch = Scratch::new();
    scratch.write("in.txt", "Işık geldi ve ışık gitti. Kedi geldi.");
    scratch.run("train in.txt -o run --language tr --dim 64 --levels 1");
    assert_mentions(&scratch.run("info run/level-1.h5 --json"), &["\"language\"", "\"tr\""]);
    assert_mentions(&scratch.run("similar run/level-1.h5 IŞIK"), &["kedi"]);
}

#[test]
fn rules_without_a_language_are_stored_as_they_always_were() {
    let stored = r#"{"keep_case":false,"tokenized":false}"#;
    assert_eq!(serde_json::to_string(&Rules::default()).unwrap(), stored);
    assert_eq!(serde_json::from_str::<Rules>(stored).unwrap().words("火星 l'eau"), ["火", "星", "l'eau"]);
}

#[test]
fn a_code_is_checked() {
    assert_eq!("DEU".parse::<Language>().unwrap().code(), "de");
    assert_mentions(&"jp".parse::<Language>().unwrap_err().to_string(), &["ISO 639", "ja"]);
}

#[test]
fn the_summary_says_when_text_is_not_english() {
    let scratch = Scratch::new();
    scratch.write("in.txt", GERMAN);
    assert_mentions(&prepared(&scratch, "in.txt").1, &["German", "--language"]);
}

#[test]
fn english_stop_words_are_not_used_for_other_text() {
    let scratch = Scratch::new();
    scratch.write("in.txt", GERMAN);
    assert_mentions(&scratch.fail(&format!("train in.txt -o none {BEAGLE}")), &["German", "--language"]);
    assert_mentions(&scratch.fail(&format!("train in.txt -o cy --language cy {BEAGLE}")), &["Welsh", "--stop-words"]);
    scratch.run(&format!("train in.txt -o de --language de {BEAGLE}"));
    let info: serde_json::Value = serde_json::from_str(&scratch.run("info de/level-1.h5 --json")).unwrap();
    assert_mentions(&info.to_string(), &["das dem den der die es in ist mit sie so und war was"]);
}
