//! Where sentences end, and how prose is told from lines.

use super::{prepared, read};
use crate::support::{Scratch, assert_mentions};

#[test]
fn prose_is_cut_only_where_sentences_end() {
    let cases = [
        ("Mr. Darcy met J. R. Smith at 3.5 miles. He left.", "mr darcy met j r smith at 3.5 miles | he left"),
        (
            "\"Go!\" she said. \"Why?\" Mr. Bell asked. \"Go!\" He went.",
            "go she said | why mr bell asked | go | he went",
        ),
        ("So did I. Tom met I. M. Pei and J. I. Case.", "so did i | tom met i m pei and j i case"),
        ("Take plan B. The U.S. Army did, e.g. Tom.", "take plan b | the u.s army did e.g tom"),
        (
            "No. See No. 5 on p. 7, etc. and so on, etc. Then stop.",
            "no | see no 5 on p 7 etc and so on etc | then stop",
        ),
        ("He went.--She came.—_They_ left.", "he went | she came | they left"),
        ("Well... perhaps. . . Then… Oh! how sad?! Yes", "well perhaps | then | oh how sad | yes"),
        ("A title\n \t\nOne\nline.\n\n* * *\n\nand more", "a title | one line | and more"),
        ("we left. mr. bell stayed. did he?", "we left | mr bell stayed | did he"),
        ("Это А. С. Пушкин. Он поэт. Voici E\u{301}. Zola.", "это а с пушкин | он поэт | voici é zola"),
        ("他来了。“好！”她走了", "他 来 了 | 好 | 她 走了"),
        ("वह आया। वह गया।", "वह आया | वह गया"),
    ];
    for (text, expected) in cases {
        assert_eq!(read(text, "--sentences prose"), expected);
    }
}

#[test]
fn with_lines_a_line_is_a_sentence() {
    assert_eq!(read("One. Two\r\nthree\r\rfour\n", "--sentences lines"), "one two | three | four");
}

#[test]
fn auto_chooses_for_each_file_and_says_so() {
    let scratch = Scratch::new();
    let paragraph = "It was late, and the rain had not stopped since noon. We walked home by the river without a word. \
        Nobody had thought to bring a lamp or a coat.";
    let files = [
        ("bare", "eagles soar\nbirds fly\n".into(), "lines", 2),
        ("lines", "Thanks\nMr. Bell left.\nHe ran. Fast.\nsee you\nIs it so?\nIt is.\n".into(), "lines", 6),
        ("spaced", "the cat sat .\nmr. bell ran\nwho is it ?\n".into(), "lines", 3),
        ("wrapped", "It was late, and the\nrain fell. We walked\nhome.\n".into(), "prose", 2),
        ("verse", "The sun is low,\nThe wind is cold,\nAnd we must go.\n".into(), "prose", 1),
        ("single", "It rained. We left.".into(), "prose", 2),
        (
            "posts",
            "so late. we walked home by the river without a word and no lamp\n\nme too\n\n".repeat(9),
            "prose",
            27,
        ),
        ("exported", format!("Chapter One\n{paragraph}\n\"Yes.\"\n{paragraph}\n"), "unwrapped prose", 8),
    ];
    for (name, text, format, sentences) in files {
        scratch.write(name, text);
        let (dump, summary) = prepared(&scratch, name);
        assert_mentions(&summary, &[&format!("read as {format}: {name}")]);
        assert_eq!(dump.lines().count(), sentences, "{dump}");
    }
}

const NEW_BOOK: &str = "The Project Gutenberg eBook of Rain\n\nTitle: Rain\n\n\
    *** START OF THE PROJECT GUTENBERG EBOOK RAIN, OR A VERY\nLONG TITLE ***\n\nProduced by some\nvolunteers\n\n\
    It rained. We left.\n\n*** END OF THE PROJECT GUTENBERG EBOOK RAIN ***\n\nThe Project Gutenberg licence.\n";
const OLD_BOOK: &str = "**The Project Gutenberg Etext of Rain**\n\n***START**THE SMALL PRINT!**FOR PUBLIC DOMAIN ETEXTS**START***\n\
    Some terms.\n*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*Ver.04.29.93*END*\n\n\
    It rained. We left.\n\nEnd of Project Gutenberg's Rain\n";

#[test]
fn gutenbergs_header_and_licence_are_not_the_book() {
    let scratch = Scratch::new();
    let middle = NEW_BOOK
        .replace("* START OF THE", "*START OF THIS")
        .replace("*** END", "End of the Project Gutenberg EBook of Rain\n\n*** END");
    for (book, lines) in [(NEW_BOOK, 8), (&middle, 9), (OLD_BOOK, 5)] {
        scratch.write("book.txt", book);
        let (dump, summary) = prepared(&scratch, "book.txt");
        assert_eq!(dump, "it rained\nwe left\n");
        assert_mentions(&summary, &[&format!("{lines} lines of Project Gutenberg")]);
    }
    let talk = "This is the\nstart of the Project Gutenberg story, and the\nend of Project Gutenberg is far off.";
    assert_eq!(read(talk, "").split(' ').count(), talk.split_whitespace().count());
}

#[test]
fn joined_books_lose_every_header_and_no_text() {
    let body = "It rained. We left.\n\n".repeat(9_000);
    let books = [NEW_BOOK, OLD_BOOK].map(|book| book.replace("It rained. We left.\n\n", &body));
    let joined = [&body[..], &books[0], &books[1], &books[0]].concat().repeat(3);
    assert!(read(joined, "") == vec!["it rained | we left"; 12 * 9_000].join(" | "));
}

#[test]
fn only_gutenbergs_own_text_is_removed() {
    let end = "One stays.\n\nEnd of Project Gutenberg's Tale One\n\nMy own story goes on here. It is lost.\n";
    assert_eq!(read(end, ""), "one stays | my own story goes on here | it is lost");
    let tail = "The Project Gutenberg Etext of Owls\n\nThe owl slept.\n\n*END THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*END*\n";
    assert_eq!(read(tail, ""), "the project gutenberg etext of owls | the owl slept");
    let note = "*** START OF THE PROJECT GUTENBERG EBOOK OWLS ***\n\nE-text prepared by A. Volunteer\n\n\
        Note: Project Gutenberg also has an HTML version of this\n      file. See 1-h.htm or 1-h.zip\n\n\
        The owl slept.\n\n*** END OF THE PROJECT GUTENBERG EBOOK OWLS ***\n";
    assert_eq!(read(note, ""), "the owl slept");

    let licence =
        "\nSTART: FULL LICENSE\n\nSome terms.\n\nHow to help Project Gutenberg, and to hear about new eBooks.\n";
    let own = "\nI like Project Gutenberg.\n\n";
    let book = format!("{NEW_BOOK}{licence}");
    let expected = ["i like project gutenberg"; 3].join(" | it rained | we left | ");
    assert_eq!(read([own, &book, own, &book, own].concat(), ""), expected);
}

#[test]
fn lower_cased_text_keeps_its_sentences() {
    let text = "the owl slept. 40 hens woke. we got up.\nthe sun rose. we ate.\n";
    assert_eq!(read(text, ""), "the owl slept | 40 hens woke | we got up | the sun rose | we ate");
    let text = "I slept. the hens all woke. he said \"go.\" we went.";
    assert_eq!(read(text, ""), "i slept | the hens all woke | he said go | we went");
}

#[test]
fn footnote_marks_and_missing_spaces_hide_no_stop() {
    let expected = "herons eat fish | they nest in trees | most stay";
    assert_eq!(read("Herons eat fish.[1] They nest in trees.[2] Most stay.\n", ""), expected);
    assert_eq!(read("Herons eat fish.¹² They nest [3, 4] in trees.[2][5]Most stay.\n", ""), expected);
    assert_eq!(read("We went home.Then it rained.\n", ""), "we went home | then it rained");
    assert_eq!(read("Ask Mr.Bell or call System.Out.print now.", ""), "ask mr.bell or call system.out.print now");
    assert_eq!(read("home.Then", "--tokenized --sentences prose"), "home.Then");
}

#[test]
fn unicodes_line_ends_end_lines() {
    assert_eq!(
        read("one two\u{2028}three four\u{85}five six\n", "--sentences lines"),
        "one two | three four | five six"
    );
}

#[test]
fn a_file_may_join_several_layouts() {
    let wrapped = "It was late, and the\nrain fell on\nLondon. We walked\nhome.\n\n".repeat(6);
    let double = wrapped.replace('\n', "\n \n");
    let lines = "A heading\nIt was late, and the rain fell on London.\n".repeat(12);
    let prose = ["it was late and the rain fell on london | we walked home"; 6].join(" | ");
    let alone = ["a heading | it was late and the rain fell on london"; 12].join(" | ");
    let text = [&wrapped, &double, &lines, &wrapped].map(String::as_str).concat();
    assert_eq!(read(text, ""), [&prose, &prose, &alone, &prose].map(String::as_str).join(" | "));
}

#[test]
fn lines_and_prose_in_one_file_are_each_read_as_they_are_alone() {
    let wrapped = "It was late in the evening when we left the mill behind us, and the\n\
        rain had not stopped since noon. We walked home by the river with\n\
        nothing to say to each other, and nobody had thought to bring us a\nlamp.\n\n"
        .repeat(20);
    let paragraphs = format!("{}\n", "We walked home by the river without a word. ".repeat(8)).repeat(70);
    let bare = "the owl slept in the barn\nbirds fly\n";
    // The longest lines put the prose past the first megabyte.
    for lines in [bare.repeat(100), "The owl slept.\nBirds fly.\n".repeat(3000), bare.repeat(40_000)] {
        for prose in [&wrapped, &paragraphs] {
            let [lines_alone, prose_alone] = [&lines, prose].map(|text| read(text, ""));
            assert!(read(format!("{lines}\n\n{prose}"), "") == format!("{lines_alone} | {prose_alone}"), "{prose:.30}");
            assert!(read(format!("{prose}\n\n{lines}"), "") == format!("{prose_alone} | {lines_alone}"), "{prose:.30}");
        }
    }
}

#[test]
fn colour_codes_are_no_words_and_hide_no_stop() {
    let text = "\x1b[32mWe went home.\x1b[0m Then it \x1b[01;31m\x1b[Krain\x1b[m\x1b[Ked.\n";
    assert_eq!(read(text, ""), "we went home | then it rained");
}

#[test]
fn a_transcript_is_known_although_a_font_comes_first() {
    assert_eq!(read("@Font:\tWin95\n@Begin\n*MOT:\twant it ?\n%mor:\tv|want pro|it ?\n@End\n", ""), "want it");
}

#[test]
fn small_files_of_wrapped_prose_are_prose() {
    let first = "The committee that met on the first day of the week was led by\nMary Smith of the county council.\n";
    let second = "It rained.\nWe left.\nThey stayed.\nSo it goes.\nThe rest of us went on\nto the mill.\n";
    assert_eq!(read(first, "").matches('|').count(), 0);
    assert!(read(second, "").ends_with("| the rest of us went on to the mill"));
}

#[test]
fn a_wrapped_sentence_of_many_lines_stays_whole() {
    let text = format!("It began,\n{}and it ended.\n", "and it went on, as these things do, for a while\n".repeat(60));
    let before = "It was late, and the\nrain fell. We walked\nhome.\n\n".repeat(20);
    assert_eq!(read(before + &text, "").split(" | ").count(), 41);
}
