//! XML, such as TEI and the British National Corpus: the text of the body.
//!
//! An `<s>` is one sentence, and a block such as `<p>` is prose. An element that is not known here is a block, unless it
//! lies inside a known one.

use quick_xml::events::{BytesRef, BytesStart, Event};
use rustc_hash::FxHashMap;

use super::markup::push_flowing;
use super::tokens::is_clitic;
use super::{Boundary, Extract, Reader, Scanner};
use crate::text::{Format, ReadOptions};
use crate::{Error, Result};

/// The deepest nesting of elements.
const MAX_DEPTH: usize = 1000;
/// The longest value of an entity that a file declares, in bytes.
const MAX_ENTITY: usize = 1000;

/// What an element does to the text in and around it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// Its content is not the body's text.
    Skipped,
    /// It holds other elements, or paragraphs between blank lines.
    Division,
    /// A paragraph, a heading or a line of verse.
    Block,
    Sentence,
    Word,
    Punctuation,
    /// It offers several readings of one place, of which the edited one is taken.
    Choice,
    /// It stands between words.
    Space,
    Inline,
}

fn role_of(name: &str, parent: Option<Role>, in_block: bool) -> Role {
    match name {
        "w" | "tok" | "token" | "word" => Role::Word,
        "c" | "pc" => Role::Punctuation,
        "s" | "sentence" => Role::Sentence,
        "p" | "head" | "l" | "ab" | "u" | "item" | "cell" | "label" | "speaker" | "stage" | "trailer" | "byline"
        | "dateline" | "salute" | "signed" | "para" | "li" | "h1" | "h2" | "h3" => Role::Block,
        "teiHeader" | "header" | "front" | "back" | "note" | "fw" | "figDesc" | "desc" | "del" | "rdg"
        | "facsimile" | "standOff" | "meta" | "metadata" | "mor" | "script" | "style"
            if parent.is_some() =>
        {
            Role::Skipped
        }
        "sic" | "orig" | "abbr" if parent == Some(Role::Choice) => Role::Skipped,
        "choice" => Role::Choice,
        "lb" | "br" | "gap" | "space" | "pause" => Role::Space,
        "div" | "lg" | "list" | "table" | "body" | "text" => Role::Division,
        "hi" | "emph" | "foreign" | "name" | "ref" | "pb" | "milestone" | "i" | "b" | "em" | "span" | "a" => {
            Role::Inline
        }
        _ if in_block => Role::Inline,
        _ => Role::Division,
    }
}

/// Where the parser is in the tree, and how text there is added.
struct Tree {
    layout: Format,
    tokenized: bool,
    /// The roles of the open elements, and whether each lies in a block.
    open: Vec<(Role, bool)>,
    sentences_open: usize,
    /// The BNC spaces its words as they were written. Elsewhere each `<w>` is a word of its own.
    is_bnc: bool,
    starts_word: bool,
    /// Whether a break inside a word has just passed, so that white space does not count.
    joins: bool,
}

impl Tree {
    fn role(&self) -> Option<Role> {
        self.open.last().map(|&(role, _)| role)
    }

    fn in_block(&self) -> bool {
        self.open.last().is_some_and(|&(_, in_block)| in_block)
    }

    fn start(&mut self, tag: &BytesStart, out: &mut Extract) {
        let name = tag.local_name().into_inner();
        let parent = self.role();
        let role = if parent == Some(Role::Skipped) { Role::Skipped } else { role_of(name, parent, self.in_block()) };
        let in_block = self.in_block() || matches!(role, Role::Block | Role::Sentence | Role::Word);
        self.open.push((role, in_block && role != Role::Division));
        self.is_bnc |= name == "bncDoc";
        let breaks_word = || tag.try_get_attribute("break").ok().flatten().is_some_and(|found| found.value == "no");
        if matches!(name, "lb" | "pb") && role != Role::Skipped && breaks_word() {
            out.trim_end(&[' ', '-', '\u{ad}', '¬']);
            self.joins = true;
            *self.open.last_mut().expect("it was just opened") = (Role::Inline, in_block);
            return;
        }
        self.sentences_open += usize::from(role == Role::Sentence);
        self.starts_word |= role == Role::Word && !self.is_bnc;
        self.mark_edge(role, out);
    }

    fn end(&mut self, out: &mut Extract) {
        if let Some((role, _)) = self.open.pop() {
            self.sentences_open -= usize::from(role == Role::Sentence);
            self.mark_edge(role, out);
        }
    }

    /// Marks the start or the end of an element.
    fn mark_edge(&self, role: Role, out: &mut Extract) {
        match role {
            Role::Division | Role::Block => out.end(Boundary::Paragraph),
            Role::Sentence => out.end(Boundary::Sentence),
            Role::Word | Role::Punctuation if self.tokenized => out.separate(' '),
            Role::Space => out.separate(' '),
            _ => {}
        }
    }

    fn text(&mut self, mut text: &str, line: u64, out: &mut Extract) {
        match self.role() {
            Some(Role::Skipped) => return,
            // The white space between readings only lays out the file.
            Some(Role::Choice) if text.trim().is_empty() => return,
            _ => {}
        }
        if self.joins {
            text = text.trim_start();
            self.joins = text.is_empty();
        }
        if std::mem::take(&mut self.starts_word) {
            if is_clitic(text.trim()) && !self.tokenized { out.trim_end(&[' ']) } else { out.separate(' ') }
        }
        let layout = if self.sentences_open > 0 { Format::Lines } else { self.layout };
        push_flowing(text, line, layout, !self.in_block(), out);
    }
}

pub struct Xml {
    parser: quick_xml::Reader<Scanner>,
    event: Vec<u8>,
    tree: Tree,
    /// The entities that the file declares.
    entities: FxHashMap<String, String>,
}

/// The plain entities in a document type declaration. One that names a file is never followed.
fn declared_entities(doctype: &str) -> impl Iterator<Item = (String, String)> {
    doctype.split("<!ENTITY").skip(1).filter_map(|declaration| {
        let (name, rest) = declaration.trim_start().split_once(char::is_whitespace)?;
        let rest = rest.trim_start();
        let quote = rest.chars().next().filter(|quote| matches!(quote, '"' | '\''))?;
        let value = rest[1..].split(quote).next()?;
        let is_plain = value.len() <= MAX_ENTITY && !value.contains('<');
        let value = quick_xml::escape::unescape(value).ok().filter(|_| is_plain)?;
        Some((name.into(), value.into()))
    })
}

/// The text of a reference. Files often use HTML's entities and leave their declaration to a DTD.
fn resolve(reference: &BytesRef, declared: &FxHashMap<String, String>) -> Result<String, String> {
    if let Some(c) = reference.resolve_char_ref().map_err(|cause| cause.to_string())? {
        return Ok(if c == '\r' { ' ' } else { c }.into());
    } else if let Some(value) = declared.get(&**reference) {
        return Ok(value.clone());
    }
    let written = format!("&{};", &**reference);
    let text = html_escape::decode_html_entities(&written);
    if text == written {
        return Err(format!("the entity {written:.40} is not declared as plain text; `xmllint --noent` can expand it"));
    }
    Ok(text.into())
}

impl Xml {
    pub fn new(input: Scanner, options: &ReadOptions) -> Self {
        let mut parser = quick_xml::Reader::from_reader(input);
        parser.config_mut().allow_dangling_amp = true;
        let tree = Tree {
            layout: options.layout_of_records(),
            tokenized: options.tokenized,
            open: Vec::new(),
            sentences_open: 0,
            is_bnc: false,
            starts_word: false,
            joins: false,
        };
        Self { parser, event: Vec::new(), tree, entities: FxHashMap::default() }
    }

    fn fault(&mut self, cause: impl std::fmt::Display) -> Error {
        let input = self.parser.get_mut();
        let line = input.line_reached();
        input.fault_at(line, cause)
    }
}

impl Reader for Xml {
    fn read(&mut self, out: &mut Extract) -> Result<bool> {
        let input = self.parser.get_mut();
        input.begin_step();
        let line = if out.is_open() { input.number() } else { input.line_reached() };
        self.event.clear();
        match self.parser.read_event_into(&mut self.event) {
            Ok(Event::Start(_)) if self.tree.open.len() == MAX_DEPTH => {
                return Err(self.fault(format!("elements are nested past the limit of {MAX_DEPTH}")));
            }
            Ok(Event::Start(tag)) if self.tree.open.is_empty() && tag.name().0 == "mediawiki" => {
                return Err(self.fault("this is a dump of wiki markup; turn it into text with WikiExtractor"));
            }
            Ok(Event::Start(tag)) => self.tree.start(&tag, out),
            Ok(Event::End(_)) => self.tree.end(out),
            Ok(Event::Empty(tag)) => {
                self.tree.start(&tag, out);
                self.tree.end(out);
            }
            Ok(Event::Text(text)) => self.tree.text(&text, line, out),
            Ok(Event::CData(text)) => self.tree.text(&text, line, out),
            Ok(Event::GeneralRef(reference)) if self.tree.role() != Some(Role::Skipped) => {
                match resolve(&reference, &self.entities) {
                    Ok(text) => self.tree.text(&text, line, out),
                    Err(cause) => return Err(self.fault(cause)),
                }
            }
            Ok(Event::DocType(doctype)) => self.entities = declared_entities(&doctype).collect(),
            Ok(Event::Eof) if self.tree.open.is_empty() => return Ok(false),
            Ok(Event::Eof) => return Err(self.fault("the XML ends inside an element, so the file is truncated")),
            Ok(_) => {}
            // The scanner's errors already name the file and the line.
            Err(quick_xml::Error::Io(cause)) => return Err(Error::invalid(cause)),
            Err(cause) => {
                let remedy = format!("for loose markup, give {} html", crate::error::Setting("format"));
                return Err(self.fault(format!("not well-formed XML ({:.200}); {remedy}", cause.to_string())));
            }
        }
        Ok(true)
    }
}
