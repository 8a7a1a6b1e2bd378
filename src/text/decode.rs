//! Bytes to text whose lines all end in LF.

use std::io::Read;
use std::path::{Path, PathBuf};

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};

use super::bytes::{self, Bytes};
use crate::error::{At, Setting};
use crate::{Error, Result};

/// What the user can do about invalid bytes.
#[derive(Clone, Copy)]
pub(super) enum Remedy {
    NameTheEncoding,
    SaveAsUtf8,
}

const BLOCK: usize = 1 << 16;
/// The most text that [`read_to_string`] holds.
const MAX_SMALL_FILE: usize = 256 << 20;

/// The number of line ends in `text`, with the CRs that stand for those inside a paragraph.
pub(crate) fn count_lines(text: &str) -> u64 {
    // A block's count fits in a byte, which lets the compiler count a whole vector of bytes at once.
    let in_block = |block: &[u8]| block.iter().map(|&byte| u8::from((byte == b'\n') | (byte == b'\r'))).sum::<u8>();
    text.as_bytes().chunks(224).map(|block| u64::from(in_block(block))).sum()
}

/// Decodes a stream block by block. A byte-order mark overrides the encoding.
pub(super) struct TextReader {
    name: PathBuf,
    bytes: Bytes,
    decoder: Decoder,
    remedy: Remedy,
    /// The line that the next text belongs to.
    line: u64,
    after_cr: bool,
    ended: bool,
}

impl TextReader {
    pub fn new(name: &Path, bytes: Bytes, encoding: &'static Encoding, remedy: Remedy) -> Self {
        Self {
            name: name.into(),
            bytes,
            decoder: encoding.new_decoder(),
            remedy,
            line: 1,
            after_cr: false,
            ended: false,
        }
    }

    /// Whether all the text has been read.
    pub fn ended(&self) -> bool {
        self.ended
    }

    /// Adds to `text` until it has `length` bytes or more, or the stream ends.
    pub fn fill(&mut self, text: &mut String, length: usize) -> Result<()> {
        let mut raw = Vec::with_capacity(BLOCK);
        let mut decoded = String::new();
        while !self.ended && text.len() < length {
            raw.clear();
            decoded.clear();
            self.ended = self.bytes.by_ref().take(BLOCK as u64).read_to_end(&mut raw).at(&self.name)? < BLOCK;
            decoded.reserve(self.decoder.max_utf8_buffer_length_without_replacement(raw.len()).unwrap_or_default());
            let (result, _) = self.decoder.decode_to_string_without_replacement(&raw, &mut decoded, self.ended);
            let start = text.len();
            let nul = memchr::memchr(0, decoded.as_bytes());
            self.push_with_lf(&decoded[..nul.unwrap_or(decoded.len())], text);
            self.line += count_lines(&text[start..]);
            let cause = match (nul, result) {
                (None, DecoderResult::InputEmpty) => continue,
                (None, _) => format!("not valid {}", self.decoder.encoding().name()),
                _ => "a NUL byte, so the file is binary, damaged, or UTF-16 with no byte-order mark".into(),
            };
            let remedy = match self.remedy {
                Remedy::NameTheEncoding => {
                    format!("name its encoding with {} (windows-1252, utf-16le, ...)", Setting("encoding"))
                }
                Remedy::SaveAsUtf8 => "save the file as UTF-8".into(),
            };
            return Err(Error::line(&self.name, self.line, format!("{cause}; {remedy}")));
        }
        Ok(())
    }

    fn push_with_lf(&mut self, decoded: &str, text: &mut String) {
        let mut start = usize::from(self.after_cr && decoded.starts_with('\n'));
        for cr in memchr::memchr_iter(b'\r', decoded.as_bytes()) {
            text.push_str(&decoded[start..cr]);
            text.push('\n');
            start = cr + 1 + usize::from(decoded[cr + 1..].starts_with('\n'));
        }
        text.push_str(&decoded[start..]);
        self.after_cr = decoded.ends_with('\r');
    }
}

/// All of a small file in `encoding`.
fn read_small(path: &Path, encoding: &'static Encoding, remedy: Remedy) -> Result<String> {
    let name = bytes::name_of(path);
    let mut reader = TextReader::new(name, bytes::unpack(path).at(name)?, encoding, remedy);
    let mut text = String::new();
    reader.fill(&mut text, MAX_SMALL_FILE)?;
    if !reader.ended() {
        return Err(Error::file(name, format!("larger than the limit of {} MiB", MAX_SMALL_FILE >> 20)));
    }
    Ok(text)
}

/// As [`read_to_string`], in an `encoding` that the user has named.
pub(crate) fn read_in(path: &Path, encoding: &'static Encoding) -> Result<String> {
    read_small(path, encoding, Remedy::NameTheEncoding)
}

/// The text of a file of up to 256 MiB: unpacked, in UTF-8 or as its byte-order mark says, with LF line ends.
pub fn read_to_string(path: impl AsRef<Path>) -> Result<String> {
    read_small(path.as_ref(), UTF_8, Remedy::SaveAsUtf8)
}
