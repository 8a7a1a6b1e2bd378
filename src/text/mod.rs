//! Files to sentences of words.

mod bytes;
mod decode;
mod rules;
pub mod table;

pub use bytes::open;
pub use decode::read_to_string;
pub use rules::Rules;
