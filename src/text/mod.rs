//! Files to sentences of words.
//!
//! [`Pieces`] walks the inputs, unpacks and decodes each file, finds its [`Format`] and cuts it at sentence ends.
//! A [`Piece`] gives its sentences, and [`Rules`] give a sentence's words.

mod abbreviations;
mod archive;
mod bytes;
pub mod conllu;
mod decode;
mod formats;
mod gutenberg;
mod indexed;
mod language;
mod layout;
mod mend;
mod piece;
mod pieces;
mod plain;
mod prose;
mod rules;
mod source;
mod walk;

pub use bytes::open;
pub(crate) use bytes::{COMPRESSED, peek};
pub use decode::read_to_string;
pub(crate) use decode::{count_lines, read_in};
pub use encoding_rs::Encoding;
pub use formats::Record;
pub use language::Language;
pub(crate) use piece::prose_sentences;
pub use piece::{Format, Piece, Span};
pub use pieces::{Pieces, ReadOptions, Sentences, encoding};
pub use rules::{Rules, UNKNOWN};
pub use source::FileRead;
pub use walk::LeftOut;
