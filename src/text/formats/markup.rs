//! What the readers of tagged text share.

use std::borrow::Cow;

use quick_xml::events::attributes::Attributes;

use super::html::is_block;
use super::{Boundary, Extract, Record};
use crate::text::{Format, UNKNOWN};

/// The length of the tag that `text` starts with, such as `<i>`, `</font>`, `<00:01.000>` or SRT's `{\an8}`.
pub fn tag_length(text: &str) -> Option<usize> {
    let close = match text.as_bytes() {
        [b'<', b'/' | b'a'..=b'z' | b'A'..=b'Z', ..] | [b'<', b'0'..=b'9', b'0'..=b'9', b':', ..] => b'>',
        [b'{', b'\\', ..] => b'}',
        _ => return None,
    };
    let end = 1 + memchr::memchr2(close, text.as_bytes()[0], &text.as_bytes()[1..])?;
    (text.as_bytes()[end] == close).then_some(end + 1)
}

/// A line without its tags. A `<` that opens no tag stays, as does `<unk>`.
pub fn without_tags(line: &str) -> Cow<'_, str> {
    let mut text = String::new();
    let mut copied = 0;
    for at in memchr::memchr2_iter(b'<', b'{', line.as_bytes()) {
        if let Some(length) = tag_length(&line[at..]).filter(|_| at >= copied && !line[at..].starts_with(UNKNOWN)) {
            text.push_str(&line[copied..at]);
            let name = line[at + 1..].trim_start_matches('/').split([' ', '/', '>']).next().unwrap_or_default();
            if name == "br" || is_block(name) {
                text.push('\n');
            }
            copied = at + length;
        }
    }
    if copied == 0 { line.into() } else { (text + &line[copied..]).into() }
}

/// A cell or a field without the HTML that text from the web often keeps. Only a tag that closes shows that it is such.
pub fn without_html(text: &str) -> Cow<'_, str> {
    let has_html = text.contains('<') && ["</", "/>", "<br>"].iter().any(|mark| text.contains(mark));
    if has_html { without_tags(text) } else { text.into() }
}

/// The document that a line such as `<doc id="7" title="Heron">` opens.
pub fn document_of(tag: &str, line: u64) -> Record {
    let attributes = tag.trim().trim_end_matches('>').split_once(' ').map_or("", |(_name, rest)| rest);
    let attributes: Vec<_> = Attributes::html(attributes, 0).with_checks(false).map_while(Result::ok).collect();
    Record::document(line, attributes.iter().map(|it| (it.key.0, html_escape::decode_html_entities(&it.value))))
}

/// Adds the text between two tags, in which a line break is a space. If `blank_lines_count`, they end paragraphs.
pub fn push_flowing(text: &str, line: u64, layout: Format, blank_lines_count: bool, out: &mut Extract) {
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', text.as_bytes()) {
        let part = &text[start..end];
        if start == 0 {
            out.push(part, line, layout);
        } else if part.trim_ascii().is_empty() && blank_lines_count {
            out.end(Boundary::Paragraph);
        } else {
            out.push(part.trim_ascii_start(), line, layout);
        }
        out.separate(' ');
        start = end + 1;
    }
    out.push(if start == 0 { text } else { text[start..].trim_ascii_start() }, line, layout);
}
