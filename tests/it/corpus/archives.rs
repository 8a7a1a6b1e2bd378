//! Zip and tar archives, which are read as folders are.

use std::fs::File;
use std::io::{Cursor, Write};

use super::{compress, prepared, refusal};
use crate::support::{Scratch, assert_mentions, succeed};

pub fn tar(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, name, *bytes).unwrap();
    }
    archive.into_inner().unwrap()
}

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn an_archive_gives_what_its_folder_gives() {
    let scratch = Scratch::new();
    let packed = compress("gzip", b"three");
    let inner = zip(&[("d.csv", b"id,text\n1,four\n")]);
    let files: [(&str, &[u8]); 8] = [
        ("c/d.zip", &inner),
        ("b.txt.gz", &packed),
        ("a.txt", b"two"),
        ("a/z.txt", b"one"),
        ("__MACOSX/._a.txt", b"no"),
        ("metadata.csv", b"text\nno\n"),
        ("run/level.txt", b"no"),
        ("run/run.json", b"{}"),
    ];
    for (name, bytes) in files {
        scratch.write(&format!("folder/{name}"), bytes);
    }
    scratch.write("a.zip", zip(&files));
    scratch.write("a.tar", tar(&files));
    let tgz = scratch.write("a.tgz", compress("gzip", &tar(&files)));
    for input in ["folder", "a.zip", "a.tar", "a.tgz"] {
        let (dump, summary) = prepared(&scratch, input);
        assert_eq!(dump, "one\ntwo\nthree\nfour\n", "{input}");
        assert_mentions(&summary, &[&format!("{input}/c/d.zip/d.csv"), "__MACOSX (hidden)", "run (a run's folder)"]);
    }
    for archive in [tgz, scratch.path("a.zip")] {
        succeed(scratch.command("prepare - -o x.corpus").stdin(File::open(archive).unwrap()));
        assert_eq!(scratch.run("dump x.corpus"), "one\ntwo\nthree\nfour\n");
    }
}

#[test]
fn an_archive_beside_its_unpacked_folder_is_not_read_twice() {
    let scratch = Scratch::new();
    scratch.write("in/books/a.txt", "one");
    scratch.write("in/books.tar.gz", compress("gzip", &tar(&[("books/a.txt", b"one")])));
    assert_eq!(prepared(&scratch, "in").0, "one\n");
}

#[test]
fn damaged_and_endless_archives_are_refused() {
    let text = "some words here\n".repeat(200);
    let files = [("a.txt", text.as_bytes())];
    let mut flipped = zip(&files);
    flipped[50] ^= 1;
    for bytes in [&tar(&files)[..2000], &zip(&files)[..60], &flipped] {
        assert_mentions(&refusal(bytes, ""), &["in.txt", "damaged"]);
    }
    assert_mentions(&refusal(zip(&[("a.txt", b"caf\xe9")]), ""), &["in.txt/a.txt, line 1", "--encoding"]);
    assert_mentions(&refusal(zip(&[("[Content_Types].xml", b"<Types/>")]), ""), &["Office document"]);
    let nested = (0..4).fold(b"word".to_vec(), |inner, _| zip(&[("a", &inner)]));
    assert_mentions(&refusal(nested, ""), &["nested past the limit"]);
}
