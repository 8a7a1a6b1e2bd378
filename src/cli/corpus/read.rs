//! The options that say how to read files, for every command that takes text.

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::text::{self, Encoding, Format, ReadOptions, Sentences};

pub const READING: &str = "Reading text";

/// How to read files.
#[derive(clap::Args, Clone, Debug, Default, PartialEq)]
pub struct ReadArgs {
    /// The format of every file [default: by its signature or extension]
    #[arg(long, value_parser = formats(), ignore_case = true, help_heading = READING)]
    format: Option<Format>,
    /// The column or JSON field that holds the text: its heading or, if there are none, its number [default: text]
    #[arg(long, value_name = "NAME", help_heading = READING)]
    text_column: Option<String>,
    /// The speakers to read in CHAT, by code or role, as in MOT,Father; -CHI leaves one out [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',', allow_hyphen_values = true, help_heading = READING)]
    speakers: Vec<String>,
    /// How to find sentences where the format does not mark them
    #[arg(long, value_enum, default_value_t, value_name = "HOW", help_heading = READING)]
    sentences: Sentences,
    /// The encoding of every file that has no byte-order mark, such as latin1 or windows-1251 [default: utf-8]
    #[arg(long, value_name = "LABEL", value_parser = text::encoding, help_heading = READING)]
    encoding: Option<&'static Encoding>,
}

fn formats() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::NAMES.map(|(name, _)| name)).try_map(|name| name.parse::<Format>())
}

impl ReadArgs {
    /// The options as the library takes them.
    pub fn options(&self) -> ReadOptions {
        let default = ReadOptions::default();
        ReadOptions {
            format: self.format,
            text_column: self.text_column.clone(),
            speakers: self.speakers.iter().map(|name| name.trim().into()).collect(),
            sentences: self.sentences,
            encoding: self.encoding.unwrap_or(default.encoding),
            ..default
        }
    }
}
