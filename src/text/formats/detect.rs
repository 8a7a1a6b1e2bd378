//! Finds a file's format from its signature or its extension, and keeps markup and tables from passing as prose.

use std::path::Path;

use encoding_rs::Encoding;

use super::markup::tag_length;
use super::table::{DELIMITERS, Heading, rows_of};
use super::{subtitles, tokens, vertical};
use crate::error::Setting;
use crate::text::{Format, ReadOptions, conllu, walk};

/// How the tags start that show a file of XML to hold text, rather than data.
const TEXT_TAGS: [&str; 11] =
    ["<TEI", "<teiHeader", "<bncDoc", "<doc ", "<text", "<body", "<p>", "<p ", "<s>", "<s ", "<u "];

/// The format that a file with this extension has, unless its content says otherwise.
pub fn by_extension(extension: &str) -> Option<Format> {
    Some(match extension {
        "conllu" => Format::Conllu,
        "cha" => Format::Chat,
        "srt" => Format::Srt,
        "vtt" => Format::Vtt,
        "xml" | "tei" => Format::Xml,
        "html" | "htm" | "xhtml" => Format::Html,
        "jsonl" | "ndjson" | "json" => Format::Jsonl,
        "csv" => Format::Csv,
        "tsv" | "tab" => Format::Tsv,
        "vrt" | "vert" | "conll" | "conllx" | "wlp" => Format::Vertical,
        _ => return None,
    })
}

fn filled_lines(sample: &str) -> impl Iterator<Item = &str> {
    sample.lines().map(str::trim).filter(|line| !line.is_empty())
}

/// The kind of tagged text that `sample` starts as.
fn by_first_tags(sample: &str) -> Option<Format> {
    let first = filled_lines(sample).next()?;
    let mut tokens = filled_lines(sample).filter(|line| !line.starts_with('<')).take(50).peekable();
    let is_token = |line: &str| line.contains('\t') && !line.contains("</");
    let start = sample[..sample.floor_char_boundary(1000)].to_ascii_lowercase();
    let starts_with = |marks: &[&str]| marks.iter().any(|mark| start.trim_start().starts_with(mark));
    if vertical::tag_name(first).is_some() && tokens.peek().is_some() && tokens.all(is_token) {
        Some(Format::Vertical)
    } else if first.starts_with("<doc id=") && first.contains(" title=") && first.matches('<').count() == 1 {
        Some(Format::Wiki)
    } else if starts_with(&["<?xml", "<!", "<html"]) && (start.contains("<html") || start.contains("<!doctype html")) {
        Some(Format::Html)
    } else {
        starts_with(&["<?xml", "<tei", "<bncdoc", "<!doctype"]).then_some(Format::Xml)
    }
}

fn by_signature(sample: &str) -> Option<Format> {
    let mut lines = filled_lines(sample);
    let first = lines.next()?;
    let is_counter = first.bytes().all(|byte| byte.is_ascii_digit());
    let (first_token, rest) = first.split_once(char::is_whitespace).unwrap_or((first, ""));
    if conllu::looks_like(sample) {
        Some(Format::Conllu)
    } else if first.starts_with('<') {
        by_first_tags(sample)
    } else if first == "@UTF8" || first.starts_with('@') && filled_lines(sample).take(8).any(|line| line == "@Begin") {
        Some(Format::Chat)
    } else if first_token == "WEBVTT" {
        Some(Format::Vtt)
    } else if subtitles::timing(if is_counter { lines.next().unwrap_or_default() } else { first }).is_some() {
        Some(Format::Srt)
    } else if first.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"') && rest.contains("\":")) {
        Some(Format::Jsonl)
    } else if first_token == "-DOCSTART-" || sample.contains("\t@\t@\t") || sample.contains("\n@\t@\t") {
        Some(Format::Vertical)
    } else if tokens::text_id(first_token).is_some_and(|id| id.len() > 2) {
        Some(if rest.contains('\t') { Format::Vertical } else { Format::Coca })
    } else {
        (sample.contains(" @ @ @ @ @ @ @ @ @ @ ") && sample.contains(" , ")).then_some(Format::Coca)
    }
}

/// Whether tags make up a good part of `sample`. Plain text may hold the odd `<i>`, or many `<unk>`, which never close.
fn is_markup(sample: &str) -> bool {
    let mut bytes = 0;
    let mut closing = 0;
    for at in memchr::memchr_iter(b'<', sample.as_bytes()) {
        let tag = &sample[at..at + tag_length(&sample[at..]).unwrap_or(0)];
        bytes += tag.len();
        closing += usize::from(tag.starts_with("</") || tag.ends_with("/>"));
    }
    let starts_with_tag = tag_length(sample.trim_start()).is_some();
    starts_with_tag && closing > 0 && bytes * 100 > sample.len() || closing >= 3 && bytes * 20 > sample.len()
}

/// What `sample` is, if it is text with annotations that no reader here takes off. They would all become words.
fn annotated_text(sample: &str, tokenized: bool) -> Option<&'static str> {
    let first = filled_lines(sample).next()?;
    let is_tagged = |token: &&str| {
        let tag = token.rsplit_once(['/', '_']).map_or("", |(_, tag)| tag);
        tag.len() > 1 && tag.starts_with(|letter: char| letter.is_ascii_alphabetic())
    };
    let tokens: Vec<&str> = sample.split_whitespace().take(200).collect();
    if first.eq_ignore_ascii_case("[Script Info]") {
        Some("a file of SubStation subtitles")
    } else if first.starts_with("__label__") {
        Some("text with fastText's labels")
    } else {
        // Whoever has tokenized the text may well want `walk_VERB` as one word.
        let is_mostly_tagged =
            tokens.len() >= 10 && 4 * tokens.iter().copied().filter(is_tagged).count() > 3 * tokens.len();
        (is_mostly_tagged && !tokenized).then_some("text with a tag on each word")
    }
}

/// Whether `sample` is JSON that is not an object a line.
fn is_json_document(sample: &str) -> bool {
    let start: String = sample.chars().filter(|c| !c.is_whitespace()).take(3).collect();
    let opens = start == "[{\"" || start.starts_with("{\"") && filled_lines(sample).next() == Some("{");
    opens && sample.contains("\":")
}

/// The format of the table that `sample` plainly is: its rows have the same number of cells.
fn as_table(sample: &str, text_column: &str) -> Option<Format> {
    if memchr::memchr(b'\t', sample.as_bytes()).is_some() {
        let with_tabs = filled_lines(sample).filter(|line| line.contains('\t')).count();
        if with_tabs >= 2 && with_tabs * 10 >= filled_lines(sample).count() * 9 {
            return Some(Format::Tsv);
        }
    }
    let first = filled_lines(sample).next()?;
    for delimiter in DELIMITERS {
        let is_column = |cell: &str| cell.trim_matches([' ', '"']).eq_ignore_ascii_case(text_column);
        let has_heading = first.split(char::from(delimiter)).any(is_column);
        // In prose, a space follows a comma, unless it is in a number.
        let is_tight = first.as_bytes().windows(2).any(|pair| pair[0] == delimiter && pair[1] != b' ');
        if !has_heading && (!is_tight || delimiter == b'\t') {
            continue;
        }
        let rows = rows_of(sample, delimiter);
        // Under the text's heading, one row is proof enough. Otherwise all must fit but the last, which may be cut short.
        let needed = if has_heading { 2 } else { rows.len().saturating_sub(1).max(3) };
        let width = rows.first()?.cells.len();
        if width > 1 && rows.iter().take_while(|row| row.cells.len() == width).count() >= needed {
            return Some(Format::Csv);
        }
    }
    None
}

/// The format of a file that starts with `sample`. Fails with the cause if it is not prose, and nothing says what it is.
pub fn format_of(path: &Path, sample: &str, options: &ReadOptions) -> Result<Format, String> {
    if options.word_list.is_some() {
        return Ok(Format::Text);
    } else if let Some(format) = options.format {
        return Ok(format);
    } else if sample.trim().is_empty() {
        return Ok(Format::Text);
    } else if is_json_document(sample) {
        return Err("this is JSON, but not an object a line; convert it, as with jq -c '.[]'".into());
    }
    let named = by_extension(&walk::extension(path));
    // A table's first cell could hold anything, so there the extension goes first.
    let found =
        if matches!(named, Some(Format::Csv | Format::Conllu)) { named } else { by_signature(sample).or(named) };
    if let Some(format) = found {
        return Ok(format);
    }
    let option = Setting("format");
    let refuse = |what: &str, remedy: String| {
        Err(format!("this is {what}, not prose; give {remedy}, or {option} text to read it as it stands"))
    };
    match as_table(sample, options.text_column()) {
        Some(format) if Heading::find(sample, format, options.text_column()).is_ok() => Ok(format),
        Some(Format::Tsv) => refuse(
            "a table",
            format!("{option} vertical if it has a word a line, {} for a column of text", Setting("text_column")),
        ),
        Some(_) => refuse("a table", format!("{} for its column of text", Setting("text_column"))),
        None if is_markup(sample) => refuse("markup", format!("{option} xml or {option} html")),
        None => match annotated_text(sample, options.tokenized) {
            Some(what) => refuse(what, "the text alone".into()),
            None => Ok(Format::Text),
        },
    }
}

/// Why a file that was found in a folder is not part of the corpus, although `format_of` may know its format.
pub fn stray(path: &Path, sample: &str, options: &ReadOptions) -> Option<String> {
    let named = by_extension(&walk::extension(path))?;
    let column = options.text_column();
    let lacks_column = |what: &str| format!("{what} \"{column}\"; {} names another", Setting("text_column"));
    match options.format.unwrap_or(named) {
        _ if !matches!(named, Format::Csv | Format::Tsv | Format::Jsonl | Format::Xml | Format::Html) => None,
        format @ (Format::Csv | Format::Tsv) => {
            let has_text = Heading::find(sample, format, column).is_ok() || conllu::looks_like(sample);
            (!has_text).then(|| lacks_column("a table with no column"))
        }
        Format::Jsonl if is_json_document(sample) => Some("JSON, but not an object a line".into()),
        Format::Jsonl => {
            let has_field = sample.to_lowercase().contains(&format!("\"{}\"", column.to_lowercase()));
            (!has_field).then(|| lacks_column("JSON with no field"))
        }
        Format::Xml if options.format.is_none() => {
            let has_text = TEXT_TAGS.iter().any(|tag| sample.contains(tag));
            (!has_text).then(|| format!("XML with no paragraphs or sentences; {} xml reads it", Setting("format")))
        }
        _ => None,
    }
}

/// The encoding that XML or HTML declares in `sample`.
pub fn declared_encoding(sample: &str) -> Option<&'static Encoding> {
    let start = sample[..sample.floor_char_boundary(2000)].to_ascii_lowercase();
    let declaration = start.strip_prefix("<?xml").and_then(|rest| rest.split("?>").next()?.split_once("encoding"));
    let (_, rest) = declaration.or_else(|| start.split_once("<meta")?.1.split_once("charset"))?;
    let label = rest.trim_start_matches([' ', '=', '"', '\'']).split(['"', '\'', ' ', '>', ';', '/']).next()?;
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    Encoding::for_label_no_replacement(label.as_bytes()).map(Encoding::output_encoding)
}
