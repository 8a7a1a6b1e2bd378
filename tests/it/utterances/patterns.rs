//! The notation of constructions.

use hololex::algebra::random;

use super::{EXAMPLES, held, indexed};
use crate::support::{Scratch, assert_mentions};

#[test]
fn each_kind_of_step_matches_where_it_should() {
    let cases = [
        ("THE clarinet", "3a 3b"),
        ("lemma=be tag=VBG", "1b 4b"),
        ("tag=AUX tag=VB*&!feat=Voice=Pass", "1a 1b 4b 4c"),
        ("rel=nsubj&!tag=PRON|tag=PRP$ class=utterance|class=cogitation", "4a 4c"),
        ("class=amplifiers ... class=negator", "3a 3c"),
        ("^ i 'm", "3c"),
        ("^ i am", ""),
        ("\"!\" $", "3a 4b 4c"),
        ("the _? _ and|\".\"", "3b 4c"),
        ("\"<corporation x>\" tag=VERB", "4a 4c"),
    ];
    let scratch = indexed("in.conllu", EXAMPLES, "");
    let lines: String = cases.iter().enumerate().map(|(at, (pattern, _))| format!("p{at}: {pattern}\n")).collect();
    scratch.write("mine.txt", lines);
    scratch.run("utterances index in.conllu -o s.h5 --overwrite --patterns mine.txt");
    let found = held(&scratch, &["pattern"]);
    for (at, (pattern, expected)) in cases.iter().enumerate() {
        let ids =
            "1a 1b 3a 3b 3c 4a 4b 4c".split(' ').zip(&found).filter(|(_, held)| held.contains(&format!(":p{at}")));
        assert_eq!(ids.map(|(id, _)| id).collect::<Vec<_>>().join(" "), *expected, "{pattern}");
    }
}

#[test]
fn random_patterns_agree_with_regular_expressions() {
    const STEPS: [(&str, &str); 8] = [
        ("a", "a"),
        ("b", "b"),
        ("a|c", "[ac]"),
        ("!a", "[^a]"),
        ("_", "."),
        ("b?", "b?"),
        ("_?", ".?"),
        ("...", ".*"),
    ];
    let mut stream = random::stream(0, "patterns", "");
    let mut below = |bound| random::below(&mut stream, bound);
    let (mut patterns, mut expressions) = (String::new(), Vec::new());
    for at in 0..200 {
        let mut steps: Vec<_> = (0..below(5)).map(|_| STEPS[below(8)]).collect();
        steps.insert(below(steps.len() + 1), STEPS[below(5)]);
        steps.insert(0, [("", ""), ("^", "^")][below(2)]);
        steps.push([("", ""), ("$", "$")][below(2)]);
        let (pattern, expression): (Vec<_>, String) = steps.into_iter().unzip();
        patterns += &format!("p{at:03}: {}\n", pattern.join(" "));
        expressions.push(expression);
    }
    let lines: Vec<String> = (0..100).map(|_| (0..=below(8)).map(|_| ["a ", "b ", "c "][below(3)]).collect()).collect();
    let scratch = Scratch::new();
    scratch.write("mine.txt", patterns);
    scratch.write("in.txt", lines.join("\n"));
    scratch.run("utterances index in.txt -o s.h5 --overwrite --sentences lines --patterns mine.txt");
    let expected = scratch.python(&format!(
        "import re\nfor line in {lines:?}:\n \
         print(*(f'pattern:p{{i:03}}' for i, e in enumerate({expressions:?}) if re.search(e, line.replace(' ', ''))))"
    ));
    assert_eq!(held(&scratch, &["pattern"]), expected.lines().collect::<Vec<_>>());
}

#[test]
fn a_malformed_pattern_or_list_gets_its_file_line_and_cause() {
    let scratch = Scratch::new();
    scratch.write("in.conllu", EXAMPLES);
    let long = format!("x: {}", "a ".repeat(64));
    let patterns = [
        ("say that", "NAME: PATTERN"),
        ("my name: that", "is no name"),
        ("x:", "asks for no token"),
        ("x: a? ...", "asks for no token"),
        ("x: class=uterance that", "no class \"uterance\""),
        ("x: pos=VERB", "no field \"pos\""),
        ("x: tag= VERB", "lacks a value"),
        ("x: feat=Past", "feat=Tense=Past"),
        ("x: a | b", "a word is missing"),
        ("x: \"a", "not closed"),
        ("x: (a b)", "( means nothing"),
        ("x: tag=ADJ+ a", "+ means nothing"),
        ("x: a ^ b", "^ means nothing"),
        ("x: didn't", "write did n't"),
        (&long, "at most 63 steps"),
    ];
    let lists = [
        ("word", "must follow a heading"),
        ("[hedges]", "[FAMILY: CLASS]"),
        ("[roles: x]", "takes no word lists"),
        ("[hedges: a b]", "is no name"),
    ];
    for (option, cases) in [("--patterns", &patterns[..]), ("--word-lists", &lists)] {
        for (line, cause) in cases {
            scratch.write("mine.txt", format!("# a comment\n\n{line}\n"));
            let message = scratch.fail(&format!("utterances index in.conllu -o s.h5 --overwrite {option} mine.txt"));
            assert_mentions(&message, &["mine.txt, line 3", cause]);
        }
    }
    assert!(!scratch.path("s.h5").exists());
}
