//! The commands that move vectors in and out of other tools.

pub mod export;
pub mod import;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::archive::foreign::Format;

fn format_parser() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::NAMES).try_map(|name| name.parse::<Format>())
}
