//! The one reader, as a library.

use hololex::Result;
use hololex::table::{Cell, Column, Dialect, Table};
use proptest::prelude::*;

use crate::support::{assert_mentions, shared};

const PAIR: [Column; 2] = [Column::word(&["word1", "cue"]), Column::word(&["word2", "target"])];
const RATINGS: [Column; 3] = [PAIR[0], PAIR[1], Column::number(&["score", "simlex999", "humanmean"])];
const TAGS: [Column; 3] = [Column::WORD, Column::word(&["tag", "letters"]), Column::COUNT.optional()];

fn parse(text: &str, wanted: &[Column], chosen: &str) -> Result<Table> {
    Table::parse("t".as_ref(), text, wanted, &Vec::from_iter(chosen.split_terminator(',').map(String::from)))
}

/// The wanted cells, with `+` between cells and `|` between rows.
#[track_caller]
fn cells(text: &str, wanted: &[Column], chosen: &str) -> String {
    let table = parse(text, wanted, chosen).unwrap_or_else(|fault| panic!("{text:?}: {fault}"));
    table.rows.iter().map(|row| row.cells.join("+").trim_end_matches('+').to_owned()).collect::<Vec<_>>().join("|")
}

fn ratings(text: &str) -> Result<Vec<String>> {
    let table = parse(text, &RATINGS, "")?;
    let rating = |row| Ok(format!("{} {} {}", table.text(row, 0)?, table.text(row, 1)?, table.number(row, 2)?));
    table.rows.iter().map(rating).collect()
}

#[test]
fn every_way_of_saving_gives_the_same_rows() {
    for text in [
        "sun\tmoon\t1.5\ncat\tdog\t7\n",
        "Word 1,Word 2,Human (mean)\nsun,moon,1.5\ncat,dog,7",
        "sep=;\nRatings;;\n;;\nword1;word2;score\nsun;moon;1,5\n;;\ncat;dog;7,0\n",
        "\"sun\",\"moon\",\"1,5\"\n\"cat\",\"dog\",\"7\"\n",
        "# a note\n  sun   moon 1,5\n\ncat\tdog 7,0  \n",
        "Made by,me,today\nScore,id,Word 2,Word 1\n1.5,1,moon,sun\n7,2,dog,cat\n",
        ",sun,, moon, 1.5,\n,cat,, dog, 7,\n",
        "My ratings\nLeft,Right,How alike\nsun,moon,1.5\ncat,dog,7",
        "\"\",\"a\",\"b\",\"c\"\n\"1\",\"sun\",\"moon\",1.5\n\"2\",\"cat\",\"dog\",7\n",
        ",0,1,2\n0,sun,moon,1.5\n1,cat,dog,7\n",
        "word1,word2,score,note\nsun,moon,1.5,\"two\nlines\"\nword1,word2,score,note\ncat,dog,7\n",
    ] {
        assert_eq!(
            ratings(text).map_err(|fault| fault.to_string()),
            Ok(vec!["sun moon 1.5".into(), "cat dog 7".into()]),
            "{text:?}"
        );
    }
}

#[test]
fn a_column_is_never_guessed() {
    for (text, wanted) in [
        ("word1,word2,rating_sd,rating_mean\na,b,1,7\n", &RATINGS[..]),
        ("word1,word2,score,simlex999\na,b,1,7\n", &RATINGS),
        ("word2,word1,rating\na,b,7\n", &RATINGS),
        ("a,b,1,7\n", &RATINGS),
        ("1,a\n2,b\n", &PAIR),
        ("word,length\ndog,3\n", &TAGS),
        ("word,Wortart,length\ndog,N,3\n", &TAGS),
        ("1,the cat sat\n2,it rained\n", &[Column::SENTENCE]),
        ("1 the\n2 of\n", &Column::WORD_LIST),
        ("rank,lemma\n1,the\n", &Column::WORD_LIST),
    ] {
        assert_mentions(&parse(text, wanted, "").expect_err(text).to_string(), &["The columns are 1 ", "`columns`"]);
    }
}

#[test]
fn columns_are_chosen_by_heading_or_by_number() {
    let text = "Results of study 2\nItem,Left word,Right,RT\n1,a,b,500\n2,c,d,600\n";
    for chosen in ["right,leftword", "3,2", "Right,2"] {
        let table = parse(text, &PAIR, chosen).unwrap();
        assert_eq!(cells(text, &PAIR, chosen), "b+a|d+c");
        assert_eq!(
            (&table.other_headings[..], table.rows[1].others.join("+")),
            (&["Item", "RT"].map(String::from)[..], "2+600".into())
        );
        let log = "t: word1 from column 3 (\"Right\"), word2 from column 2 (\"Left word\"); passed over line 1, 2";
        assert_mentions(&table.account.to_string(), &[log]);
    }
    assert_eq!(cells("1,a,b\n2,c,d\n", &PAIR, "2,3"), "a+b|c+d");
    assert_eq!(cells("a\nb\tnote\nc\n", &[Column::WORD], "1"), "a|b|c");
    for (chosen, cause) in
        [("2", "2 columns are needed"), ("2,9", "\"9\""), ("2,0", "\"0\""), ("2,x", "\"x\""), ("2,2", "twice")]
    {
        assert_mentions(&parse(text, &PAIR, chosen).unwrap_err().to_string(), &[cause]);
    }
}

#[test]
fn faults_name_the_line() {
    let fault = |text: &str| ratings(text).unwrap_err().to_string();
    assert_eq!(fault("a,b,1\n\n\nc,d,x\n"), "t, line 4: \"x\" is not a number");
    assert_eq!(fault("a,b,1\nc,d,2\ne,,3\n"), "t, line 3: no word2 in column 2");
    for first in ["a,b,n/a", "a,b,about 7", "a,b,"] {
        assert_mentions(&fault(&format!("{first}\nc,d,2\ne,f,3\n")), &["t, line 1:"]);
    }
    assert_mentions(&fault("word1,word2,score\na,b,1,5\n"), &["line 2", "4 cells"]);
    assert_mentions(&fault("a b 1\nc 2\ne f 3\n"), &["line 2", "2 cells"]);
    assert_eq!(fault("word1,word2,score\na,,1\n"), "t: column 2 is empty");
    assert_eq!(fault("\n \n"), "t: the file has no rows");
    assert_eq!(fault("word1,word2,score\n"), "t: the file has headings but no data");
}

#[test]
fn lists_keep_every_entry() {
    for text in ["sword\nword\n", "Word\nsword\nword\n", "n,word\n5,sword\n3,word\n", "sword;;\nword;;\n"] {
        assert_eq!(cells(text, &Column::WORD_LIST, ""), "sword|word", "{text:?}");
    }
    assert_eq!(cells(" sword 5\n word 3\n", &Column::WORD_LIST, ""), "sword+5|word+3");
    assert_eq!(cells("word 5\nsword 3\n", &Column::WORD_LIST, ""), "word+5|sword+3");
    assert_eq!(cells("word order\n,\n1,000\n\"\na\n1990\n", &Column::WORD_LIST, ""), "word order|,|1,000|\"|a|1990");
    assert_eq!(cells("My own list\n\nword\nice cream\nword\n", &Column::WORD_LIST, ""), "ice cream|word");
    assert_eq!(cells("\"\ta\t1\n\"\t\"\t2\n,\tb\t3\n", &RATINGS, ""), "\"+a+1|\"+\"+2|,+b+3");
    assert_eq!(cells("\",a,1\n\",b,2\n", &RATINGS, ""), "\"+a+1|\"+b+2");
    assert_eq!(cells("the DET\ncat N\n", &Column::WORD_LIST, "1"), "the|cat");
    let prose = "Well, the text is long; read it\n\"No, I won't\nOh, text, indeed\n\"Go,\" he said";
    assert_eq!(cells(prose, &[Column::SENTENCE], ""), prose.replace('\n', "|"));
    assert_eq!(cells("sentence\n\"a, b\"\nc,d\n", &[Column::SENTENCE], ""), "a, b|c,d");
}

#[test]
fn counts_may_mark_thousands() {
    let table = parse("a;1.234\nb;12,0\nc;1 000 000\nd;1,5\n", &Column::WORD_LIST, "").unwrap();
    let counts: Vec<_> = table.rows.iter().map(|row| table.count(row, 1).ok()).collect();
    assert_eq!(counts, [Some(1234), Some(12), Some(1_000_000), None]);
}

#[test]
fn the_published_files_need_no_option() {
    let Some(gold) = shared("data/gold") else { return };
    let four = [PAIR[0], PAIR[1], Column::word(&["word3"]), Column::word(&["word4"]), Column::SECTION];
    for (file, wanted, rows, first) in [
        ("men.txt", &RATINGS[..], 3000, "sun sunlight 50.000000"),
        ("SimLex-999.txt", &RATINGS, 999, "old new 1.58"),
        ("wordsim353.csv", &RATINGS, 353, "love sex 6.77"),
        ("kelly-figure-2.tsv", &PAIR, 24, "over above"),
        ("kelly-words.txt", &TAGS, 39076, "it N 2135560"),
        ("kelly-words.txt", &Column::WORD_LIST, 39076, "it 2135560"),
        ("brill-tags.tsv", &TAGS, 54354, "a DT "),
        ("pmb-supertags.tsv", &TAGS, 10808, "! . 171"),
        ("questions-words.txt", &four, 19544, "Athens Greece Baghdad Iraq capital-common-countries"),
        ("kelly-ordering-sentences.txt", &[Column::SENTENCE], 200, "what did you do with my sister"),
    ] {
        let table = Table::read(&gold.join(file), wanted, &[]).unwrap();
        assert_eq!((table.rows.len(), table.rows[0].cells.join(" ").as_str()), (rows, first), "{file}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(0), ..Default::default() })]

    #[test]
    fn what_is_written_is_read_back(rows in prop::collection::vec(["[a1=',;\"é]([a1 ',;\"]{0,3}[a1\"])?"; 2], 1..6), tabs: bool) {
        let dialect = if tabs { Dialect::Tsv } else { Dialect::Csv };
        let mut bytes = Vec::new();
        dialect.write_row(&mut bytes, ["word1", "word2"].map(Cell::Text)).unwrap();
        for row in &rows {
            dialect.write_row(&mut bytes, row.iter().map(|cell| Cell::Text(cell))).unwrap();
        }
        let table = parse(str::from_utf8(&bytes).unwrap(), &PAIR, "").unwrap();
        prop_assert_eq!(Vec::from_iter(table.rows.into_iter().map(|row| row.cells)), rows);
    }

    #[test]
    fn no_text_crashes_the_reader(text in "(word|tag|sep=|[a1é:#\"\t\n\n,; \u{feff}]){0,24}", chosen in "([0-3],(tag|2))?") {
        if let Ok(table) = parse(&text, &[TAGS[0], TAGS[1], Column::SECTION], &chosen) {
            prop_assert!(table.rows.iter().all(|row| row.others.len() == table.other_headings.len()));
        }
    }
}
