//! Words and values come back as they were, and files as people save them give the same level.

use hololex::algebra::random::{below, stream};
use hololex::archive::Level;
use hololex::table::{guard, unguard};

use super::{contents, imported};
use crate::query::levels::{numbered_words, random_level};
use crate::support::{Scratch, assert_mentions};

const ODD: [&str; 16] = [
    "word", "=x", "'=x", "'tis", "-5", "@a", "007", "true", "nan", "\"", "a,b", "a;=b", "#", "日本", "a\u{a0}b",
    "<unk>",
];

#[test]
fn every_format_keeps_odd_words_and_every_bit() {
    let scratch = Scratch::new();
    for dim in [2, 7] {
        random_level(&scratch.path("l.h5"), 1, dim, &ODD.map(|word| (word, 1)));
        for format in ["word2vec", "word2vec-binary", "glove", "csv", "tsv", "npy"] {
            scratch.run(&format!("export l.h5 -o vectors --format {format} --overwrite"));
            assert_eq!(imported(&scratch, "vectors"), contents(&scratch, "l.h5"), "{format}");
        }
    }
}

#[test]
fn a_file_of_many_batches_comes_back_whole() {
    let scratch = Scratch::new();
    random_level(&scratch.path("l.h5"), 1, 300, &numbered_words(3000));
    scratch.run("export l.h5 -o v.txt");
    assert!(imported(&scratch, "v.txt") == contents(&scratch, "l.h5"));
}

#[test]
fn a_word_that_a_format_cannot_hold_is_refused_by_name() {
    let scratch = Scratch::new();
    random_level(&scratch.path("l.h5"), 1, 4, &[("a", 3), ("new york", 2), (" b ", 1)]);
    for file in ["v.txt", "v.bin"] {
        assert_mentions(&scratch.fail(&format!("export l.h5 -o {file}")), &["\"new york\", \" b \""]);
        assert!(!scratch.path(file).exists());
    }
    for file in ["v.csv", "v.tsv", "v.npy"] {
        scratch.run(&format!("export l.h5 -o {file}"));
        assert_eq!(imported(&scratch, file), contents(&scratch, "l.h5"), "{file}");
    }
    scratch.run("export l.h5 -o v.txt --skip-unfit");
    assert_eq!(imported(&scratch, "v.txt").0, ["a"]);
}

#[test]
fn export_leaves_out_words_that_never_occurred() {
    let scratch = Scratch::new();
    random_level(&scratch.path("l.h5"), 1, 4, &[("a", 3), ("b", 1), ("c", 0)]);
    for (options, words) in [("", 2), ("--min-count 0", 3), ("--min-count 2", 1)] {
        scratch.run(&format!("export l.h5 -o v.csv --overwrite --unit {options}"));
        let (found, values) = imported(&scratch, "v.csv");
        assert_eq!(found, ["a", "b", "c"][..words]);
        assert!((hololex::algebra::vector::norm(&values[..4]) - 1.0).abs() < 1e-6);
    }
}

#[test]
fn a_spreadsheet_gets_text_and_we_get_the_word_back() {
    for word in ["=x", "+1", "-", "@a", " =x", "007", "1e5", "3/4", "1,000", "TRUE", "mar1", "sept-2", "#N/A"] {
        assert_eq!(guard(word), format!("'{word}"));
    }
    for word in ["walked", "'tis", "may", "e", "1st", "b12", "#tag", "a-b"] {
        assert_eq!((guard(word).as_ref(), unguard(word)), (word, word));
    }
    let mut random = stream(0, "test", "spreadsheet");
    for len in (0..6).cycle().take(5000) {
        let word: String = (0..len).map(|_| ['\'', '=', ' ', '1', 'e', 'x', '#', '!'][below(&mut random, 8)]).collect();
        assert_eq!(unguard(&guard(&word)), word);
    }
}

#[test]
fn every_way_of_saving_gives_the_same_level() {
    let scratch = Scratch::new();
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let texts = [
        "2 3\nété 1.5 -2 0.25 \n7 0 1e1 4.0 \n",
        "\u{feff}été 1.5 -2 0.25\r\n\r\n7  0 10 4.0",
        "été\t1.5 -2 0.25\n7\t0 10 4\n",
        "été, 1.5, -2, 0.25\r7, 0, 10, 4\r",
        "\"\",\"V1\",\"V2\",\"V3\"\n\"été\",1.5,-2,0.25\n\"7\",0,10,4\n",
        ",word,0,1,2\n0,été,1.5,-2,0.25\n1,7,0,10,4\n",
        "été,1.5,-2,0.25\n7,0,10,4",
        ",0,1,2\nété,1.5,-2.0,0.25\n7,0.0,10.0,4.0\n",
        "sep=;\nVectors;;;;\n;;;;\nword;a;b;c;\nété;1,5;-2;0,25;\n'7;0;10;4;\n",
    ];
    let sheet = utf16("\u{feff}été\t1,5\t-2\t0,25\r\n7\t0\t10\t4\r\n");
    for bytes in texts.map(Vec::from).into_iter().chain([sheet]) {
        scratch.write("v", &bytes);
        let expected = (vec!["été".into(), "7".into()], vec![1.5, -2.0, 0.25, 0.0, 10.0, 4.0]);
        assert_eq!(imported(&scratch, "v"), expected, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn case_repeats_and_spaces() {
    let scratch = Scratch::new();
    scratch.write("v", "Paris 1 0\nthe 0 1\n. . . 1 1\nThe 2 1\nthe 0 1\n");
    assert_eq!(imported(&scratch, "v").0, ["Paris", "the", ". . .", "The"]);
    assert_eq!(scratch.json("cosine imported.h5 Paris THE")[0]["cosine"], 0.0);
    assert_mentions(&scratch.fail("similar imported.h5 paris"), &["near spellings: Paris"]);
    assert_mentions(&scratch.fail("similar imported.h5 the --min-count 5"), &["--corpus"]);
    let (words, values) = imported(&scratch, "v --fold-case");
    assert_eq!((words.join("|"), values), ("paris|the|. . .".into(), vec![1.0, 0.0, 0.0, 1.0, 1.0, 1.0]));
}

#[test]
fn a_corpus_gives_counts_and_the_order_of_rows() {
    let scratch = Scratch::new();
    scratch.write("text.txt", "The cat saw the dog.\n");
    scratch.write("v", "zebra 1 0\ndog 0 1\nthe 1 1\n");
    scratch.run("prepare text.txt -o text.corpus");
    assert_eq!(imported(&scratch, "v --corpus text.corpus --seed 4").1, [1.0, 1.0, 0.0, 1.0, 1.0, 0.0]);
    let header = Level::open(scratch.path("imported.h5")).unwrap().header;
    assert_eq!((header.vocabulary.counts(), header.settings.seed), (&[2, 1, 0][..], 4));
    assert_eq!(header.find("zebra"), None);
}
