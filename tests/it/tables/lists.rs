//! Lists of words for a corpus or a model.

use hololex::archive::Level;

use super::with_cases;
use crate::support::assert_mentions;

#[test]
fn stop_words_come_from_one_column() {
    let scratch = with_cases();
    scratch.write("text.txt", "the king saw item 1\nthe cat saw a stimulus\n");
    scratch.run("prepare text.txt -o x.corpus");
    scratch.write("plain.txt", "King\ncat\n");
    scratch.write("other.txt", "king\n");
    let train = "train x.corpus -o run --overwrite --levels 1 --dim 64 --information context --stop-words";
    assert_mentions(&scratch.fail(&format!("{train} stimuli.csv")), &["2 \"stimulus\"", "--columns"]);
    let digest = |list: &str| {
        scratch.run(&format!("{train} {list}"));
        Level::open(scratch.path("run/level-1.h5")).unwrap().memory_digest().to_owned()
    };
    let plain = digest("plain.txt");
    assert_eq!(digest("stimuli.csv --columns stimulus"), plain);
    assert_eq!(digest("r-write-csv.csv"), plain);
    assert_ne!(digest("other.txt"), plain);
}

#[test]
fn a_vocabulary_comes_from_one_column() {
    let scratch = with_cases();
    scratch.write("text.txt", "the cat sat 3 word\n");
    let prepare = "prepare text.txt -o x.corpus --vocabulary";
    assert_mentions(&scratch.fail(&format!("{prepare} vocab-one-line.txt")), &["3 \"sat\"", "--columns"]);
    let summary = scratch.json(&format!("{prepare} vocab-word-second.csv"));
    assert_eq!(summary["vocabulary_list"]["input"]["columns"][0]["number"], 2);
    assert_eq!(scratch.run("dump x.corpus"), "the cat <unk> <unk> <unk>\n");
    scratch.run(&format!("{prepare} stimuli.csv --columns stimulus"));
    assert_eq!(scratch.run("dump x.corpus"), "<unk> cat <unk> <unk> <unk>\n");
}
