//! `score` beside its literal version, and its ranks beside the lists of `cloze`.

use hololex::algebra::random;
use hololex::archive::Level;
use serde_json::{Value, json};

use super::{literal, trained};
use crate::eval::assert_agrees;
use crate::support::{Scratch, assert_mentions, succeed};

const SENTENCES: [&str; 4] = ["the old dog often sees a king", "king a sees the the", "yes", "the unicorn sleeps"];

const TRAIN_TRIGRAMS: &str = "train run/text.corpus -o three --overwrite --levels 1 --dim 256 --min-n 3 --max-n 3";

#[test]
fn scores_follow_their_definition() {
    for (options, level) in [
        ("--dim 256", "run/level-1.h5"),
        ("--dim 256 --boundaries --max-n 2 --frequency-weight 0.25", "both.h5"),
        ("--dim 101 --boundaries --window 1 --model beagle", "run/level-1.h5"),
        ("--dim 64 --min-n 3", "run/level-1.h5"),
    ] {
        let scratch = trained(options);
        if level == "both.h5" {
            scratch.run(&format!("{TRAIN_TRIGRAMS} --boundaries"));
            scratch.run("combine run/level-1.h5 three/level-1.h5 -o both.h5");
        }
        scratch.write("items", SENTENCES.join("\n"));
        let expected =
            literal(&scratch, &format!("[score('{level}', {SENTENCES:?}, side) for side in ['both', 'left']]"));
        let ours = ["both", "left"].map(|side| scratch.json(&format!("score {level} --file items --side {side}")));
        assert_agrees(&json!(ours), &expected, 1e-4);
    }
}

#[test]
fn trigrams_are_kept_apart_only_if_they_stand_on_the_same_vectors() {
    let scratch = trained("--dim 256 --max-n 2");
    let open = |name| Level::open(scratch.path(name)).unwrap();
    for other in ["--seed 1", "--spelling 0.5", "--window 1", "--information both"] {
        scratch.run(&format!("{TRAIN_TRIGRAMS} {other}"));
        scratch.run("combine run/level-1.h5 three/level-1.h5 -o both.h5 --overwrite");
        assert!(!open("both.h5").has("trigrams"), "{other}");
    }
    scratch.run(&format!("{TRAIN_TRIGRAMS} --boundaries"));
    assert_mentions(&scratch.fail("combine run/level-1.h5 three/level-1.h5 -o mixed.h5"), &["--boundaries"]);
    scratch.run(TRAIN_TRIGRAMS);
    scratch.run("combine three/level-1.h5 --whiten 0.5 -o even.h5");
    scratch.run("combine run/level-1.h5 even.h5 -o both.h5 --overwrite");
    scratch.run("combine both.h5 --centre -o again.h5");
    for name in ["both.h5", "again.h5"] {
        assert_eq!(open(name).table("trigrams").unwrap().values(), open("even.h5").memory().unwrap().values());
    }
}

#[test]
fn a_word_that_stands_as_unk_does_not_count_as_common() {
    let scratch = Scratch::new();
    // Words that stand alone have no n-grams, so their scores are of frequency alone.
    let rare_words = String::from_iter((0..50).map(|number| format!("w{number}\n")));
    scratch.write("text.txt", rare_words + &"the dog\n".repeat(10) + "fox\nfox\n");
    scratch.run("train text.txt --sentences lines -o run --levels 1 --dim 64 --min-count 2");
    scratch.write("items", "blorf\nfox\n");
    let scored = scratch.json("score run/level-1.h5 --file items --allow-unknown");
    let expected = json!(0.25 * (2.0f64 / 72.0).ln());
    assert_agrees(&json!([scored[0]["score"], scored[1]["score"]]), &json!([expected, expected]), 1e-9);
}

/// The words are many and much alike, so rough cosines cannot tell their order.
#[test]
fn a_rank_is_the_place_in_the_list_of_cloze_on_every_processor() {
    let scratch = Scratch::new();
    let mut stream = random::stream(0, "words", "");
    let mut line = || format!("the w{} of w{}\n", random::below(&mut stream, 900), random::below(&mut stream, 900));
    let lines: Vec<String> = (0..1000).map(|_| line()).collect();
    scratch.write("text.txt", lines.concat());
    let items: Vec<Vec<&str>> = lines[..20].iter().map(|line| line.split_whitespace().collect()).collect();
    scratch.write("items", String::from_iter(items.iter().map(|words| format!("the {} of the\n", words[3]))));
    scratch.write("blank", "the _ of the\n");
    for options in ["--dim 512 --boundaries", "--dim 500 --model ri --information order"] {
        scratch.run(&format!("train text.txt --sentences lines -o run --overwrite --levels 1 {options}"));
        for simd in ["", "none"] {
            let ask = |question: &str| -> Value {
                serde_json::from_str(&succeed(scratch.command(question).env("HOLOLEX_SIMD", simd))).unwrap()
            };
            let list = ask("cloze run/level-1.h5 --file blank -n 1000 --json");
            for sentence in ask("score run/level-1.h5 --file items --json").as_array().unwrap() {
                let word = &sentence["words"][1];
                let listed = &list[0]["words"][word["rank"].as_u64().unwrap() as usize - 1];
                assert_eq!(listed["word"], word["word"], "{options} {simd}");
            }
        }
    }
}

#[test]
fn a_level_that_cannot_score_says_why() {
    let scratch = trained("--dim 64 --min-n 4");
    assert_mentions(&scratch.fail("score run/level-1.h5 dog"), &["trigrams", "--min-n 4"]);
    assert_mentions(&scratch.fail("score run/level-0.h5 dog"), &["random vectors"]);
}
