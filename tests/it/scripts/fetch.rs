//! The scripts that fetch gold files and novels, against a repository made on the spot.

use std::fs;

use crate::support::{Scratch, assert_mentions, fail, project, succeed};
use crate::survival::rig::names;

/// What stands in for GitHub: the folder `server`.
pub fn server(scratch: &Scratch) -> String {
    format!("file://{}", scratch.path("server").display())
}

/// Commits the files of `server/owner/data`, and then a change to one of them. Returns the first commit.
pub fn pin(scratch: &Scratch, changed: &str) -> String {
    let git = |arguments: &str| {
        let settings = "-C server/owner/data -c user.name=test -c user.email=test@example.org -c commit.gpgsign=false";
        succeed(scratch.program("git").args(settings.split(' ')).args(arguments.split(' ')))
    };
    for step in ["init -q", "config uploadpack.allowFilter true", "add .", "commit -qm pinned"] {
        git(step);
    }
    let pinned = git("rev-parse HEAD");
    scratch.write(&format!("server/owner/data/{changed}"), "changed later");
    git("commit -qam later");
    pinned.trim().into()
}

#[test]
fn novels_come_from_the_pinned_commit_and_the_program_reads_them() {
    let scratch = Scratch::new();
    scratch.write("server/owner/data/a book.txt", "It was dark.");
    let tei = r#"<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><p>Header</p></teiHeader><text><body><head>One</head><p>A <hi>fine</hi>
        day.</p></body></text></TEI>"#;
    scratch.write("server/owner/data/tei/b.xml", tei);
    let pinned = pin(&scratch, "a book.txt");
    let rows = ["a book.txt", "tei/b.xml", "absent.txt"].map(|path| format!("owner/data\t{pinned}\t{path}\t3\n"));
    scratch.write("list.tsv", format!("repository\tcommit\tpath\twords\n{}", rows.concat()));
    let fetch = |books: &str| {
        let mut fetch = scratch.program(project("scripts/fetch-novels.sh"));
        fetch.env("GIT_SERVER", server(&scratch)).env("NOVELS_LIST", "list.tsv");
        fetch.args(["my novels", books]);
        fetch
    };
    // An empty book is as good as none.
    scratch.write("my novels/0001 b.txt", "");
    succeed(&mut fetch("2"));
    assert_mentions(&fail(&mut fetch("3")), &["could not fetch absent.txt", "1 books are missing"]);
    assert_eq!(Vec::from_iter(names(&scratch.path("my novels"))), ["0000 a book.txt", "0001 b.xml"]);
    succeed(scratch.command("prepare -o a.corpus").arg("my novels"));
    assert_eq!(scratch.run("dump a.corpus"), "it was dark\none\na fine day\n");
}

#[test]
fn gold_files_come_from_the_pinned_commit_and_are_converted() {
    let scratch = Scratch::new();
    scratch.write("server/owner/data/pairs.txt", "old\tnew\t1.5\r\n");
    scratch.write("server/owner/data/lexicon.txt", ";;; a comment\nBill NNP\nwell-known JJ\nbill NN\n! .\nisn't VBZ\n");
    scratch.write("server/owner/data/a.conll", "# raw\ta\tb\tc\td\nThe\t-\t-\t-\tnp/n\t-\nÉcole\t-\t-\t-\tn\t-\n\n");
    scratch.write("server/owner/data/b.conll", "the\t-\t-\t-\tnp/n\t-\n");
    scratch.write("server/owner/data/sets/a.txt", "dogs barks .\ndogs bark .\n");
    let pinned = pin(&scratch, "pairs.txt");

    let sources =
        [("pairs", "none", "pairs.txt"), ("lost", "lexicon", "absent.txt"), ("tags", "lexicon", "lexicon.txt")];
    let sources = sources.into_iter().chain([("types", "supertags", "a.conll b.conll"), ("mine", "none", "pairs.txt")]);
    let sources = sources.chain([("zorro/", "zorro", "sets"), ("gone/", "none", "absent")]);
    let row = |(name, conversion, paths)| format!("{name}\t{conversion}\towner/data\t{pinned}\t{paths}\tcredit\n");
    scratch.write("sources.tsv", String::from_iter(sources.map(row)));
    scratch.write("my gold/mine", "my own");
    let fetch = |arguments: &[&str]| {
        let mut fetch = scratch.program(project("scripts/fetch-gold.sh"));
        fetch.env("GIT_SERVER", server(&scratch)).env("GOLD_SOURCES", "sources.tsv").args(arguments);
        fetch
    };
    succeed(&mut fetch(&["some", "tags", "zorro"]));
    assert_eq!(Vec::from_iter(names(&scratch.path("some"))), ["tags", "zorro"]);
    assert_mentions(&fail(&mut fetch(&["some", "tag"])), &["no source for tag; the files are: pairs lost tags"]);
    assert_mentions(&fail(&mut fetch(&["my gold"])), &["could not fetch lost gone/;"]);

    let gold = scratch.path("my gold");
    assert_eq!(Vec::from_iter(names(&gold)), ["mine", "pairs", "tags", "types", "zorro"]);
    let read = |name| fs::read_to_string(gold.join(name)).unwrap();
    assert_eq!(read("zorro/a.txt"), "bad\tgood\ndogs barks .\tdogs bark .\n");
    assert_eq!(read("mine"), "my own");
    assert_eq!(read("pairs"), "old\tnew\t1.5\r\n");
    assert_eq!(read("tags"), "word\ttag\nbill\tNN\nisn't\tVBZ\nwell-known\tJJ\n");
    assert_eq!(read("types"), "the\tnp/n\t2\nécole\tn\t1\n");
}

#[test]
fn every_file_that_the_evaluations_use_has_a_pinned_source() {
    let sources = fs::read_to_string(project("scripts/gold-sources.tsv")).unwrap();
    for file in hololex::eval::suite::TASKS.iter().filter_map(|task| task.file) {
        let row = sources.lines().find(|row| row.starts_with(file)).expect(file);
        assert_eq!(row.split('\t').nth(3).unwrap().len(), 40, "{row}");
    }
}
