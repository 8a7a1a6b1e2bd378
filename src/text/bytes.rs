//! Opens a file or standard input, and unpacks it if it is compressed.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use crate::Result;
use crate::error::At;

const BUFFER: usize = 1 << 16;

/// The extensions of compressed files.
pub const COMPRESSED: [&str; 5] = ["gz", "xz", "zst", "zstd", "bz2"];

/// A stream of bytes.
pub(super) type Bytes = Box<dyn Read + Send>;

/// Whether `path` is `-`, which stands for standard input.
pub(super) fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What messages call `path`.
pub(super) fn name_of(path: &Path) -> &Path {
    if is_stdin(path) { Path::new("standard input") } else { path }
}

/// The first `count` bytes of `bytes`, or all if there are fewer, and the stream as it was.
pub fn peek(mut bytes: Bytes, count: usize) -> io::Result<(Vec<u8>, Bytes)> {
    let mut head = Vec::with_capacity(count);
    bytes.by_ref().take(count as u64).read_to_end(&mut head)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(bytes))))
}

/// Says which format an error of a decompressor is about.
struct Unpacker<R>(&'static str, R);

impl<R: Read> Read for Unpacker<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.read(buffer).map_err(|cause| match cause.raw_os_error() {
            Some(_) => cause,
            None => io::Error::other(format!("the {} data is truncated or damaged ({cause})", self.0)),
        })
    }
}

/// The unpacked bytes of `path`.
pub(super) fn unpack(path: &Path) -> io::Result<Bytes> {
    decompress(if is_stdin(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
}

/// The content tells the compression, since names mislead and a pipe has none.
pub(super) fn decompress(raw: Bytes) -> io::Result<Bytes> {
    let (magic, raw) = peek(raw, 10)?;
    Ok(match magic[..] {
        [0x1f, 0x8b, ..] => Box::new(Unpacker("gzip", flate2::read::MultiGzDecoder::new(raw))),
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => {
            Box::new(Unpacker("xz", liblzma::read::XzDecoder::new_multi_decoder(raw)))
        }
        // The second form is a skippable frame, which `pzstd` writes first.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            let mut decoder = zstd::Decoder::new(raw)?;
            decoder.window_log_max(31)?;
            Box::new(Unpacker("zstd", decoder))
        }
        [b'B', b'Z', b'h', b'1'..=b'9', 0x31, 0x41, 0x59, ..] | [b'B', b'Z', b'h', b'1'..=b'9', 0x17, 0x72, ..] => {
            Box::new(Unpacker("bzip2", bzip2::read::MultiBzDecoder::new(raw)))
        }
        _ => raw,
    })
}

/// The bytes of a plain, gzip, xz, zstd or bzip2 file; `-` is standard input.
pub fn open<P: AsRef<Path>>(path: P) -> Result<impl BufRead + Send + use<P>> {
    let path = path.as_ref();
    Ok(BufReader::with_capacity(BUFFER, unpack(path).at(name_of(path))?))
}
