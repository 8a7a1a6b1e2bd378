//! Files, folders, standard input, compressions and encodings.

use std::fs::File;

use hololex::corpus::{PrepareOptions, prepare};

use super::{COMPRESSIONS, compress, prepared, read, refusal};
use crate::support::{Scratch, assert_mentions, shared, succeed};

#[test]
fn folders_are_walked_in_order_and_strays_are_listed() {
    let scratch = Scratch::new();
    let texts = [("b.txt", "three"), ("B.txt", "one"), ("a/z", "two"), ("empty.txt", "")];
    let strays = [
        (".DS_Store", "x"),
        (".git/config", "x"),
        ("cover.JPG", "x"),
        ("paper", "%PDF-1.4 x"),
        ("blob.bin", "x\0x"),
        ("b.txt~", "x"),
    ];
    for (name, text) in texts.into_iter().chain(strays) {
        scratch.write(&format!("books/{name}"), text);
    }
    let (dump, summary) = prepared(&scratch, "books");
    assert_eq!(dump, "one\ntwo\nthree\n");
    assert_mentions(
        &summary,
        &[
            ".DS_Store (hidden)",
            ".git (hidden)",
            "cover.JPG (an image)",
            "paper (a PDF)",
            "blob.bin (binary)",
            "b.txt~",
        ],
    );
    assert_mentions(&scratch.fail("prepare books/paper -o x.corpus"), &["books/paper", "a PDF"]);

    scratch.run("prepare books -o books/x.corpus");
    scratch.run("prepare books -o books/x.corpus");
    assert_eq!(scratch.run("dump books/x.corpus"), dump);
}

#[test]
fn a_runs_folder_is_never_read_as_text() {
    let scratch = Scratch::new();
    scratch.write("books/a.txt", "one two");
    for (folder, mark) in [("done", "run.json"), ("starting", ".lock")] {
        let mark = File::open(scratch.write(&format!("books/{folder}/{mark}"), "")).unwrap();
        mark.lock().unwrap();
        scratch.write(&format!("books/{folder}/vectors.txt"), "owl 0.5 0.25");
        assert_mentions(&scratch.fail(&format!("prepare books/{folder} -o x.corpus")), &["a run's folder"]);
    }
    assert_mentions(&scratch.fail("train books -o books"), &["a run's folder"]);
    let (dump, summary) = prepared(&scratch, "books");
    assert_eq!(dump, "one two\n");
    assert_mentions(&summary, &["done (a run's folder)", "starting (a run's folder)"]);

    scratch.write("books/new/notes.txt", "three");
    let options = PrepareOptions { run_folder: Some(scratch.path("books/new")), ..PrepareOptions::default() };
    assert_eq!(prepare(&[scratch.path("books")], &scratch.path("x.corpus"), &options).unwrap().tokens, 2);
}

#[test]
fn standard_input_may_be_compressed() {
    let scratch = Scratch::new();
    let packed = scratch.write("packed", compress("gzip", b"It rained. We left."));
    succeed(scratch.command("prepare - -o x.corpus").stdin(File::open(packed).unwrap()));
    assert_eq!(scratch.run("dump x.corpus"), "it rained\nwe left\n");
}

#[test]
fn joined_archives_are_read_whole_and_truncated_ones_refused() {
    for how in COMPRESSIONS {
        let joined = [compress(how, b"one two\n"), compress(how, b"three four\n")].concat();
        assert_eq!(read(&joined, ""), "one two | three four");
        assert_mentions(&refusal(&joined[..joined.len() - 5], ""), &["in.txt", how, "truncated"]);
    }
}

#[test]
fn encodings_are_named_and_never_guessed() {
    assert_eq!(read(b"caf\xe9 didn\x92t", "--encoding latin-1"), "café didn't");
    assert_eq!(read(b"\xcc\xe8\xf0", "--encoding cp1251"), "мир");
    assert_eq!(read(b"h\0i\0", "--encoding utf-16le"), "hi");
    assert_eq!(read("\u{feff}café", "--encoding latin1"), "café");
    assert_mentions(&refusal(b"h\0i\0", ""), &["in.txt, line 1", "UTF-16", "--encoding"]);
    assert_mentions(&refusal("hi", "--encoding klingon"), &["not a known encoding"]);

    let scratch = Scratch::new();
    scratch.write("new.txt", "café au lait");
    assert_mentions(&prepared(&scratch, "new.txt --encoding latin1").1, &["new.txt looks like UTF-8"]);
}

#[test]
fn all_bad_files_are_reported_at_once() {
    let scratch = Scratch::new();
    scratch.write("books/a.txt", b"one\r\ntwo\rcaf\xe9\n");
    scratch.write("books/b.txt", "fine");
    scratch.write("books/c.txt", [&b"some words here\n".repeat(100_000)[..], b"\xff"].concat());
    let message = scratch.fail("prepare books -o x.corpus");
    assert_mentions(&message, &["a.txt, line 3: not valid UTF-8", "c.txt, line 100001", "--encoding"]);
    assert!(!scratch.path("x.corpus").exists());
    assert_mentions(&scratch.fail("prepare lost gone -o x.corpus"), &["lost: No such file", "gone: No such file"]);
    assert_mentions(&refusal("", ""), &["in.txt", "no words"]);
}

#[test]
fn only_a_corpus_is_overwritten() {
    let scratch = Scratch::new();
    let text = scratch.write("in.txt", "one two");
    assert_mentions(&scratch.fail("prepare in.txt -o in.txt"), &["in.txt", "not a corpus"]);
    assert_eq!(std::fs::read(&text).unwrap(), b"one two");
    prepared(&scratch, "in.txt");
    assert_mentions(&scratch.fail("prepare x.corpus -o x.corpus"), &["a prepared corpus"]);
    assert_eq!(scratch.run("dump x.corpus"), "one two\n");
}

#[test]
fn real_texts_are_read() {
    let Some(texts) = shared("data/texts") else { return };
    let cases = [
        ("alice_utf8_bom_crlf.txt", "", "\nthere's no pleasing them\n"),
        ("candide_en_latin1_crlf.txt", "--encoding latin1", " let us cultivate our garden\n"),
        ("crime_ru_utf8.txt", "", "\nон благополучно избегнул встречи с своею хозяйкой на лестнице\n"),
        ("mars_zh_utf8.txt", "", "\n维基 百科 自由 的 百科 全书\n"),
        (
            "novel_curly_emdash_utf8.txt",
            "",
            "\ni have again to thank you for the many kind and delightful letters which",
        ),
        ("ruslan_ru_cp1251.txt", "--encoding windows-1251", " я писал примите ж вы мой труд игривый\n"),
    ];
    for (name, options, sentence) in cases {
        let dump = read(std::fs::read(texts.join(name)).unwrap(), options).replace(" | ", "\n") + "\n";
        assert!(dump.contains(sentence) && !dump.contains("gutenberg"), "{name}");
    }
    let endless = std::fs::read_to_string(texts.join("alice_one_line.txt")).unwrap();
    assert!(read(&endless, "").split(' ').eq(endless.split_whitespace()));
}
