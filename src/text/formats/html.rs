//! HTML: the text that a page shows, without its menus, page numbers and footnote marks.

use std::io::{self, Read};
use std::sync::{Arc, Mutex, MutexGuard};

use html5gum::emitters::callback::{Callback, CallbackEmitter, CallbackEvent};
use html5gum::{IoReader, Span, Tokenizer};

use super::markup::push_flowing;
use super::{Boundary, Extract, Reader, Scanner};
use crate::text::{Format, ReadOptions};
use crate::{Error, Result};

/// The classes that Wikipedia and Project Gutenberg give to what is not the author's text.
const SKIPPED_CLASSES: [&str; 5] = ["reference", "mw-editsection", "fnanchor", "pagenum", "pg-boilerplate"];

fn is_skipped(name: &str) -> bool {
    matches!(name, "title" | "script" | "style" | "noscript" | "template" | "iframe" | "svg" | "math" | "nav")
        || matches!(name, "select" | "textarea" | "button")
}

/// Whether the element `name` ends a paragraph.
pub fn is_block(name: &str) -> bool {
    matches!(name, "p" | "div" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "hr" | "pre" | "blockquote" | "center")
        || matches!(name, "ul" | "ol" | "li" | "dl" | "dt" | "dd" | "table" | "caption" | "tr" | "td" | "th")
        || matches!(name, "body" | "main" | "article" | "section" | "header" | "footer" | "aside" | "address" | "nav")
        || matches!(name, "figure" | "figcaption" | "details" | "summary" | "form" | "fieldset" | "legend")
}

enum Token {
    Start {
        name: String,
        skipped: bool,
    },
    End(String),
    Text(String),
    /// A comment, or a tag that closes itself.
    Empty(String),
}

/// Puts the tokenizer's events together as tokens.
#[derive(Default)]
struct Tokens {
    name: String,
    in_class: bool,
    has_skipped_class: bool,
}

impl Callback<Token, ()> for Tokens {
    fn handle_event(&mut self, event: CallbackEvent, _: Span<()>) -> Option<Token> {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        match event {
            CallbackEvent::OpenStartTag { name } => *self = Self { name: text(name), ..Self::default() },
            CallbackEvent::AttributeName { name } => self.in_class = name == b"class",
            CallbackEvent::AttributeValue { value } if self.in_class => {
                self.has_skipped_class = text(value).split(' ').any(|class| SKIPPED_CLASSES.contains(&class));
            }
            CallbackEvent::CloseStartTag { self_closing } => {
                let name = std::mem::take(&mut self.name);
                if self_closing || matches!(name.as_str(), "br" | "hr" | "img" | "input" | "link" | "meta") {
                    return Some(Token::Empty(name));
                }
                // An end tag is what stops the skipping, and these may be left out.
                let may_stay_open = matches!(name.as_str(), "p" | "li" | "dt" | "dd" | "tr" | "td" | "th");
                return Some(Token::Start {
                    skipped: is_skipped(&name) || self.has_skipped_class && !may_stay_open,
                    name,
                });
            }
            CallbackEvent::EndTag { name } => return Some(Token::End(text(name))),
            CallbackEvent::String { value } => return Some(Token::Text(text(value))),
            CallbackEvent::Comment { .. } => return Some(Token::Empty(String::new())),
            _ => {}
        }
        None
    }
}

/// The tokenizer keeps its input to itself, and the reader needs it too, for the limit and the line.
#[derive(Clone)]
struct SharedScanner(Arc<Mutex<Scanner>>);

impl SharedScanner {
    fn lock(&self) -> MutexGuard<'_, Scanner> {
        self.0.lock().expect("no thread panics")
    }
}

impl Read for SharedScanner {
    /// Hands out a line at a time, so that the scanner knows which line the tokenizer has reached.
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let mut input = self.lock();
        let ready = io::BufRead::fill_buf(&mut *input)?;
        let ready = &ready[..ready.len().min(bytes.len())];
        let length = memchr::memchr(b'\n', ready).map_or(ready.len(), |end| end + 1);
        input.read(&mut bytes[..length])
    }
}

pub struct Html {
    input: SharedScanner,
    tokenizer: Tokenizer<IoReader<SharedScanner>, CallbackEmitter<Tokens, Token>>,
    layout: Format,
    /// The element that is being skipped, and how many of its name are open.
    skipping: Option<(String, usize)>,
    in_pre: bool,
}

impl Html {
    pub fn new(input: Scanner, options: &ReadOptions) -> Self {
        let input = SharedScanner(Arc::new(Mutex::new(input)));
        let mut emitter = CallbackEmitter::new(Tokens::default());
        emitter.naively_switch_states(true);
        let tokenizer = Tokenizer::new_with_emitter(IoReader::new(input.clone()), emitter);
        Self { input, tokenizer, layout: options.layout_of_records(), skipping: None, in_pre: false }
    }

    fn add(&mut self, token: Token, line: u64, out: &mut Extract) {
        match &token {
            Token::Start { name, skipped: true } => self.skipping = Some((name.clone(), 1)),
            Token::Start { name, .. } | Token::End(name) | Token::Empty(name) if is_block(name) => {
                self.in_pre = name == "pre" && matches!(token, Token::Start { .. });
                out.end(Boundary::Paragraph);
            }
            Token::Empty(name) if name == "br" => {
                out.trim_end(&[' ']);
                out.push("\n", line, self.layout);
            }
            Token::Text(text) => push_flowing(text, line, self.layout, self.in_pre, out),
            _ => {}
        }
    }
}

impl Reader for Html {
    fn read(&mut self, out: &mut Extract) -> Result<bool> {
        let line = {
            let mut input = self.input.lock();
            input.begin_step();
            input.line_reached()
        };
        // The scanner's errors already name the file and the line.
        let Some(token) = self.tokenizer.next().transpose().map_err(Error::invalid)? else {
            return match &self.skipping {
                Some((name, _)) => Err(self.input.lock().fault(format!("a <{name:.40}> is never closed"))),
                None => Ok(false),
            };
        };
        // In XHTML, `<script/>` and `<title/>` have no content, whatever the tokenizer expects.
        if matches!(&token, Token::Empty(name) if is_skipped(name)) {
            self.tokenizer.set_state(html5gum::State::Data);
        }
        match (&mut self.skipping, &token) {
            (None, _) => self.add(token, line, out),
            (Some((skipped, open)), Token::Start { name, .. }) if name == skipped => *open += 1,
            (Some((skipped, 1)), Token::End(name)) if name == skipped => self.skipping = None,
            (Some((skipped, open)), Token::End(name)) if name == skipped => *open -= 1,
            _ => {}
        }
        Ok(true)
    }
}
