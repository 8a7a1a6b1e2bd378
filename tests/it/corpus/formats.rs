//! Transcripts, subtitles, markup, tables and vertical files.

use std::path::Path;

use hololex::text::{Pieces, ReadOptions};

use super::{prepared, read, read_as, refusal, refusal_as};
use crate::support::{Scratch, assert_mentions};

fn case(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/corpus/cases").join(name)).unwrap()
}

#[test]
fn each_format_gives_its_text_however_it_is_saved() {
    let cases = [
        ("talk.cha", "", "CHAT", "want the cup | cup"),
        ("film.srt", "", "SRT", "we left the boat by the mill | good"),
        ("tei.xml", "", "XML", "the owl slept | the fox ran"),
        ("bnc.xml", "", "XML", "the owls slept"),
        ("vertical.txt", "--format vertical", "a vertical file", "the owls slept"),
        ("wiki_00", "", "WikiExtractor's output", "heron | a heron is a bird | it eats fish"),
        ("posts.jsonl", "", "JSON Lines", "the café shut | we left | it rained"),
        ("rows.csv", "", "CSV, column \"text\"", "the owl slept | no it flew"),
        ("coca.txt", "", "COCA's text", "the owl didn't sleep | it's late | by the mill | we left"),
        ("spaced-form.conllu", "--tokenized", "CoNLL-U", "10_000 hiboux"),
    ];
    for (name, options, format, expected) in cases {
        let scratch = Scratch::new();
        scratch.write(&format!("folder/{name}"), case(name));
        let (dump, summary) = prepared(&scratch, &format!("folder {options}"));
        assert_eq!(dump.trim_end().replace('\n', " | "), expected, "{name}");
        assert_mentions(&summary, &[&format!("read as {format}")]);

        let windows = format!("\u{feff}{}", String::from_utf8(case(name)).unwrap().trim_end().replace('\n', "\r\n"));
        let wide: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(read_as(name, wide, options), expected, "{name} from Windows");
        if name != "tei.xml" {
            assert_eq!(read(case(name), options), expected, "{name} by its signature");
        }
    }
}

#[test]
fn markup_and_tables_are_never_read_as_prose() {
    assert_mentions(&refusal(case("vertical.txt"), ""), &["a table", "--format vertical"]);
    assert_mentions(&refusal(case("tei.xml"), "--sentences lines"), &["markup", "--format xml"]);
    assert_mentions(&refusal("review,label\ngood,pos\n\"bad, sad\",neg\n", ""), &["a table", "--text-column"]);
    assert_mentions(&refusal("[\n {\"text\": \"a\"}\n]", ""), &["JSON", "jq"]);
    assert_mentions(&refusal("<?xml version=\"1.0\"?>\n<mediawiki></mediawiki>", ""), &["WikiExtractor"]);
    let contents = "Chapter\t1\n".repeat(60) + &"It rained.\n".repeat(60);
    assert!(read(contents, "").ends_with("it rained"));
    assert_eq!(read("<p>The owl</p>", "--format text"), "p the owl p");
    assert_eq!(read("Yes, sir\nNo, sir\nWell, sir\n", "--sentences lines"), "yes sir | no sir | well sir");
    assert_eq!(read("\tThe <unk> slept\n\tThe <unk> ran\n", "--sentences lines"), "the <unk> slept | the <unk> ran");
}

const CHAT: &str = "@UTF8\n@Begin\n@Participants:\tCHI Eve Target_Child,\n\tMOT Mother\n\
    @ID:\teng|Made|CHI|1;06.|female|||Target_Child|||\n\
    *CHI:\t&-um <I want> [//] I wanna [: want to] (.) see: 0the\n\tdoggy@c [* m] +... \u{15}10_20\u{15}\n%com:\tpoints\n\tup\n\
    *MOT:\t+< (be)cause <it's yours> [!] &=laughs ? [+ imp]\n*CHI:\t0 [=! cries] .\n@End\n";

#[test]
fn chat_gives_the_speech_of_the_chosen_speakers() {
    let child = "i want to see doggy";
    let mother = "because it's yours";
    assert_eq!(read(CHAT, ""), format!("{child} | {mother}"));
    for (speakers, expected) in [("CHI", child), ("mother", mother), ("-Target_Child", mother), ("CHI,MOT,-MOT", child)]
    {
        assert_eq!(read(CHAT, &format!("--speakers {speakers}")), expected);
    }
    assert_mentions(&refusal(CHAT, "--speakers -CHILD"), &["CHILD", "CHI, MOT"]);
    assert_mentions(&refusal("Plain text.", "--speakers CHI"), &["no input is a CHAT transcript"]);
}

#[test]
fn a_sentence_runs_across_cues_but_not_across_a_silence() {
    let vtt = "WEBVTT\n\nNOTE no words\nhere\n\nfirst\n00:01.000 --> 00:02.000 align:start\n<v Ann>We saw\n\n\
        00:02.000 --> 00:03.000\nTom &amp; Mr.\n\n00:03.000 --> 00:04.000\nBell. And...\n\n\
        00:04.000 --> 00:05.000\n...then\n\n01:00.000 --> 01:01.000\n- Who\n- 42\n";
    assert_eq!(read(vtt, ""), "we saw tom mr bell | and then | who | 42");
    let srt = "1\n00:00:01,000 --> 00:00:02,000\n{\\an8}In\n1984\n\n2\n00:00:02,000 --> 00:00:03,000\nwe left.\n";
    assert_eq!(read(srt, ""), "in 1984 we left");
    assert_eq!(read(srt, "--sentences lines"), "in 1984 | we left");
    assert_mentions(&refusal(srt.replace("02,000 -->", "02,000 ->"), ""), &["line 7", "times"]);
}

#[test]
fn xml_gives_the_text_of_its_body() {
    let tei = "<?xml version='1.0'?><!DOCTYPE TEI [<!ENTITY who 'Ann'>]>\n<TEI><teiHeader><p>Header</p></teiHeader><text>\
        <front><p>Preface</p></front><body><head>One</head><p>&who; <hi>w</hi>ent<note><p>A note.</p></note> to the\n\
        caf&#233;&mdash;<choice> <sic>hoem</sic> <corr>home</corr> </choice>. She sle-\n<lb break='no'/>\npt<lb/>on</p>\
        <p><s>Dr. No. Really</s><s><w>it</w><w>'s</w><w>late</w></s></p></body></text></TEI>";
    assert_eq!(read(tei, ""), "one | ann went to the café home | she slept on | dr no really | it's late");
    assert_eq!(read(b"<?xml version='1.0' encoding='ISO-8859-1'?><p>caf\xe9</p>", ""), "café");
    assert_eq!(read(case("bnc.xml"), "--tokenized"), "The owls slept .");
    assert_mentions(&refusal(&tei[..tei.len() - 6], ""), &["line 5", "truncated"]);
    assert_mentions(&refusal(tei.replace("</hi>", ""), ""), &["not well-formed", "--format html"]);
    let outside = "<?xml version='1.0'?><!DOCTYPE p [<!ENTITY x SYSTEM 'other.txt'>]><p>&x;</p>";
    assert_mentions(&refusal(outside, ""), &["&x;", "not declared"]);
}

#[test]
fn html_gives_the_text_that_a_page_shows() {
    let page = "<!DOCTYPE html><html><head><title>Tab</title><script/><script>if (a<b) x('<p>')</script>\
        <body><nav><a>Home</a></nav><h1>Owls</h1><p>They <b>h</b>unt&nbsp;mice.<sup class=reference>[1]</sup> R&D\n\
        Ltd agrees<p>One<br>Two<!-- no --><ul><li>a<li>b</ul>";
    assert_eq!(read(page, ""), "owls | they hunt mice | r d ltd agrees | one | two | a | b");
}

#[test]
fn a_table_gives_one_column() {
    let saved = [
        ("a.csv", "Reviews, 2024\n\n;Text;label\n1;\"Good; \"\"very\"\"\n\nFine\";pos\n;;\n2;NA;neg\n3;bad;neg\n", ""),
        ("a.tsv", "label\ttext\npos\t\"Good very\nneg\tFine\"\nneg\tbad\n", ""),
        ("a.tsv", "label\ttext\npos\t\"Good very\nFine\"\nneg\tbad\n", ""),
        ("a.tsv", "label,text\npos,Good <b>very</b><br /><br />Fine\nneg,bad\n", ""),
        ("a.txt", "id, text\n1, Good very. Fine. Bad", ""),
        ("a.csv", "Item,,Rating\nid,text,stars\n1,Good very. Fine. Bad,3", ""),
        ("a.txt", "1\tGood very. Fine\n2\tbad\n", "--text-column 2"),
        (
            "a.json",
            "{\"body\": \"Good very\\r\\nFine\"}\n\n{\"body\": null}\n{\"body\": \"bad\"}",
            "--text-column body",
        ),
    ];
    for (name, text, options) in saved {
        assert_eq!(read_as(name, text, options), "good very | fine | bad", "{text}");
    }
    let faults = [
        ("a.csv", "review,label\ngood,pos\n", "\"review\", \"label\"; give --text-column"),
        ("a.csv", "text,label\ngood, very,pos\n", "line 2: this row has 3 cells"),
        ("a.csv", "label,text\npos,\"good\nneg,\"bad\n", "line 2: a cell opens with a quotation mark"),
        ("a.csv", "label,text\npos,fine\npos,\"good\nneg,bad\n", "line 3: a cell opens with a quotation mark"),
        ("a.jsonl", "{\"text\": \"a\"}\n{\"body\": \"b\"}\n", "line 2: no field \"text\" among body"),
        ("a.jsonl", "{\"text\": \"a\"}\n{\"text\": \"b", "line 2: this line is not one JSON object"),
    ];
    for (name, text, message) in faults {
        assert_mentions(&refusal_as(name, text, ""), &[message]);
    }
}

#[test]
fn a_cell_that_is_wrapped_gives_what_it_gives_unwrapped() {
    let wrapped = "It was late in the autumn when the two sisters went down to\n\
        London by the early coach, and they were met at the inn by Mr.\n\
        Bell, who had waited for them in the yard since the break of\n\
        day. They went home.";
    let in_cell = |text: &str| read_as("a.csv", format!("id,text\n1,\"{text}\"\n"), "");
    assert_eq!(in_cell(wrapped), read(wrapped.replace('\n', " "), "--sentences prose"));
    assert_eq!(in_cell(wrapped).matches(" | ").count(), 1);
    let post = "Just had the best day ever at the beach with all my friends\nCannot wait to go back.";
    assert_mentions(&in_cell(post), &["friends | cannot"]);
}

#[test]
fn vertical_files_give_their_words() {
    let cwb = "<text id=\"a\">\n<s>\nIt\tPP\n's\tVBZ\nNew York\tNP\n.\tSENT\nR&amp;D\tNN\n</s>\n<s>\nYes\tUH\n</s>\n</text>\n";
    assert_eq!(read(cwb, ""), "it's new york r d | yes");
    assert_eq!(read(cwb, "--tokenized"), "It 's New_York . R&D | Yes");
    assert_eq!(read("-DOCSTART- -X- O\n\nOwls NNS O\nsleep VBP O\n\nYes UH O\n", ""), "owls sleep | yes");
    let gap = "7\t3\t@\t@\tii\n".repeat(10);
    assert_eq!(read(format!("7\t1\t@@7\t\tfo\n7\t2\tWe\twe\tpp\n{gap}7\t4\tleft\tleave\tvvd\n"), ""), "we | left");
}

#[test]
fn a_folders_metadata_is_left_out_and_its_tables_of_text_are_read() {
    let scratch = Scratch::new();
    scratch.write("in/a.txt", "one");
    scratch.write("in/b.csv", "id,text\n1,two\n");
    let strays: [(&str, &[u8]); 5] = [
        ("a.html", b"<p>one</p>"),
        ("authors.csv", b"name,born\nBront\xeb,1816\n"),
        ("metadata.csv", b"text,year\na.txt,1900\n"),
        ("pom.xml", b"<project><name>x</name></project>"),
        ("settings.json", b"{\n \"text\": 1\n}"),
    ];
    for (name, bytes) in strays {
        scratch.write(&format!("in/{name}"), bytes);
    }
    let (dump, summary) = prepared(&scratch, "in");
    assert_eq!(dump, "one\ntwo\n");
    for (name, _) in strays {
        assert_mentions(&summary, &[&format!("left out   in/{name}")]);
    }
}

/// Each sentence's line, whether it starts a record (R) or a paragraph (P), its id and its facts.
fn marks(name: &str, text: &str) -> Vec<String> {
    let scratch = Scratch::new();
    let options = ReadOptions { facts: true, ..ReadOptions::default() };
    let mut marks = Vec::new();
    for piece in Pieces::open(&[scratch.write(name, text)], &options).unwrap() {
        for span in piece.unwrap().sentences() {
            let start = if span.starts_record {
                "R"
            } else if span.starts_paragraph {
                "P"
            } else {
                "-"
            };
            let record = span.record.cloned().unwrap_or_default();
            let facts: String = record.facts.iter().map(|(name, value)| format!(" {name}={value}")).collect();
            marks.push(format!("{}{start}{}{facts}", span.line, record.id));
        }
    }
    marks
}

#[test]
fn sentences_know_their_paragraphs_and_records() {
    assert_eq!(marks("a.txt", "It rained. We\nleft.\n\nThey came."), ["1P", "1-", "4P"]);
    let table = "id,text,label\na,\"Go. Stay.\nCome.\",pos\nb,Run.,\n";
    assert_eq!(marks("a.csv", table), ["2Ra label=pos", "2-a label=pos", "2Pa label=pos", "4Rb"]);
    assert_eq!(marks("a.jsonl", "{\"id\": 7, \"text\": \"Go.\", \"stars\": 4}"), ["1R7 stars=4"]);
    assert_eq!(marks("a.cha", CHAT), ["6R speaker=CHI role=Target_Child age=1;06.", "10R speaker=MOT role=Mother"]);
    assert_eq!(marks("a.xml", "<p><s>Go</s>\n<s>Stay</s></p>\n<p>Come</p>"), ["1P", "2-", "3P"]);
    assert_eq!(marks("wiki", "<doc id=\"7\" title=\"A\">\nA\nGo.\n</doc>"), ["2R7 title=A", "3P7 title=A"]);
}

#[test]
fn records_are_whole_across_pieces() {
    let padding = " ".repeat(300);
    let rows = |row: &dyn Fn(usize) -> String| (0..8000).map(row).collect::<String>();
    let expected = (0..8000).map(|n| format!("row {n}")).collect::<Vec<_>>().join(" | ");
    let table = "text,n\n".to_string() + &rows(&|n| format!("\"row{padding}{n}\",{n}\n"));
    assert!(read_as("a.csv", table, "") == expected);
    assert!(read_as("a.xml", rows(&|n| format!("<p>row{padding}<i>{n}</i></p>")), "") == expected);
}

#[test]
fn annotations_that_no_reader_takes_off_do_not_become_words() {
    let scratch = Scratch::new();
    for (text, what) in [
        (
            "[Script Info]\nTitle: Film\n\n[Events]\nDialogue: 0,0:00:01.00,0:00:02.00,Main,,0,0,0,,We left.\n",
            "SubStation",
        ),
        ("__label__good the owl slept well\n__label__bad it flew\n", "labels"),
        ("The/at owl/nn slept/vbd in/in the/at old/jj barn/nn all/abn day/nn long/rb ./.\n", "a tag on each word"),
    ] {
        scratch.write("a.txt", text);
        assert_mentions(&scratch.fail("prepare a.txt -o a.corpus"), &[what, "--format text"]);
        scratch.run("prepare a.txt -o a.corpus --format text");
    }
    scratch.run("prepare a.txt -o a.corpus --tokenized");
}
