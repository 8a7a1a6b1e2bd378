//! A corpus, in a file or in memory. No token is handed out before its checksum has been verified.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::Write;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use bytemuck::Zeroable;
use memmap2::Mmap;
use rayon::prelude::*;

use super::format::{self, CHUNK, HEADER_BYTES, Header, MAGIC, VERSION};
use super::prepare::check_output;
use super::{Token, Vocabulary};
use crate::atomic::Draft;
use crate::error::At;
use crate::text::Rules;
use crate::{Error, Result};

/// Where the tokens are.
enum Storage {
    Memory(Vec<Token>),
    Mapped(Mmap),
    File(File),
}

/// An open corpus: sentences of tokens, and their vocabulary.
pub struct Corpus {
    path: PathBuf,
    storage: Storage,
    header: Header,
    digest: String,
    checksums: Vec<u64>,
    vocabulary: Vocabulary,
}

fn broken(path: &Path, how: impl std::fmt::Display) -> Error {
    Error::file(path, format!("the corpus is {how}; copy it or prepare it again"))
}

/// Reads the header of a file of `size` bytes, and checks it against that size.
fn read_header(path: &Path, file: &File, size: u64) -> Result<Header> {
    let mut header = Header::zeroed();
    let present = size.min(HEADER_BYTES) as usize;
    file.read_exact_at(&mut bytemuck::bytes_of_mut(&mut header)[..present], 0).at(path)?;
    let expected = header.file_bytes();
    if size == 0 {
        Err(Error::file(path, "the file is empty, not a corpus"))
    } else if !MAGIC.starts_with(&header.magic[..present.min(MAGIC.len())]) {
        Err(Error::file(path, "not a corpus; `hololex prepare` makes one from text"))
    } else if size < HEADER_BYTES {
        Err(broken(path, "truncated within its header"))
    } else if header.version > VERSION {
        let found = header.version;
        Err(Error::file(
            path,
            format!("corpus format version {found} needs a newer hololex; this one reads up to {VERSION}"),
        ))
    } else if header.version == 0 {
        Err(broken(path, "corrupted in its header"))
    } else if u128::from(size) != expected {
        let how = if u128::from(size) < expected { "truncated" } else { "corrupted" };
        Err(broken(path, format!("{how}: it has {size} bytes, and its header says {expected}")))
    } else {
        Ok(header)
    }
}

impl Corpus {
    /// Maps the corpus at `path` into memory. Checks its header, size and vocabulary, and reads no tokens.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let mut corpus = Self::open_unmapped(path)?;
        if let Storage::File(file) = &corpus.storage {
            // SAFETY: a corpus is never changed in place; a new one takes its name by a rename.
            corpus.storage = Storage::Mapped(unsafe { Mmap::map(file) }.at(&corpus.path)?);
        }
        Ok(corpus)
    }

    /// As [`open`](Self::open), but tokens come by ordinary reads, for file systems where mapping is slow.
    pub fn open_unmapped(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if !fs::metadata(path).at(path)?.is_file() {
            return Err(Error::file(path, "not a corpus, which is a regular file; `hololex prepare` makes one"));
        }
        let file = File::open(path).at(path)?;
        let size = file.metadata().at(path)?.len();
        let header = read_header(path, &file, size)?;
        let start = format::offset(header.tokens);
        let mut tail = vec![0; (size - start) as usize];
        file.read_exact_at(&mut tail, start).at(path)?;
        let (checksums, vocabulary) = header
            .decode(&tail)
            .ok_or_else(|| broken(path, "corrupted: its header or vocabulary fails its checksum"))?;
        let storage = Storage::File(file);
        Ok(Self { path: path.into(), storage, digest: header.digest(), header, checksums, vocabulary })
    }

    pub(super) fn in_memory(header: Header, tokens: Vec<Token>, checksums: Vec<u64>, vocabulary: Vocabulary) -> Self {
        let path = "the corpus in memory".into();
        Self { path, storage: Storage::Memory(tokens), digest: header.digest(), header, checksums, vocabulary }
    }

    /// Writes the corpus as a file, which appears only when whole. It may replace a corpus or an empty file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let (header, tail) = Header::encode(self.rules(), self.sentences(), &self.checksums, &self.vocabulary);
        let draft = Draft::new(check_output(path)?)?;
        let mut file = draft.file();
        file.write_all(bytemuck::bytes_of(&header)).at(path)?;
        for stretch in self.stretches() {
            file.write_all(bytemuck::cast_slice(&stretch?)).at(path)?;
        }
        file.write_all(&tail).at(path)?;
        draft.commit()
    }

    /// Whether `path` is a file that starts as a corpus does, whole or not. Reads nothing from a pipe.
    pub fn is_corpus(path: impl AsRef<Path>) -> bool {
        let mut magic = [0; MAGIC.len()];
        path.as_ref().is_file()
            && File::open(path).and_then(|file| file.read_exact_at(&mut magic, 0)).is_ok()
            && magic == MAGIC
    }

    /// Whether the corpus was made from values, and so has no file.
    pub fn is_in_memory(&self) -> bool {
        matches!(self.storage, Storage::Memory(_))
    }

    /// Where the file is. For a corpus in memory, this is only a name for messages.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The words, most frequent first, ties by text.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// The rules that made the words.
    pub fn rules(&self) -> Rules {
        self.header.rules()
    }

    /// A digest of the tokens, the vocabulary and the rules, as 32 hexadecimal digits.
    pub fn digest(&self) -> &str {
        &self.digest
    }

    /// The number of tokens.
    pub fn len(&self) -> u64 {
        self.header.tokens
    }

    /// Whether there are no tokens. `prepare` never writes such a corpus.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of sentences.
    pub fn sentences(&self) -> u64 {
        self.header.sentences
    }

    /// The tokens in `range`, after verifying every chunk that it touches.
    pub fn tokens(&self, range: Range<u64>) -> Result<Cow<'_, [Token]>> {
        if range.start > range.end || range.end > self.len() {
            return Err(Error::file(&self.path, format!("no tokens {range:?} in a corpus of {}", self.len())));
        }
        let chunks = range.start / CHUNK * CHUNK..range.end.next_multiple_of(CHUNK).min(self.len());
        let wanted = (range.start - chunks.start) as usize..(range.end - chunks.start) as usize;
        let bytes = format::offset(chunks.start)..format::offset(chunks.end);
        match &self.storage {
            Storage::Memory(tokens) => Ok(Cow::Borrowed(&tokens[range.start as usize..range.end as usize])),
            Storage::Mapped(map) => {
                let tokens = bytemuck::cast_slice(&map[bytes.start as usize..bytes.end as usize]);
                self.check(chunks.start, tokens)?;
                Ok(Cow::Borrowed(&tokens[wanted]))
            }
            Storage::File(file) => {
                let mut tokens = bytemuck::zeroed_vec((chunks.end - chunks.start) as usize);
                file.read_exact_at(bytemuck::cast_slice_mut(&mut tokens), bytes.start).at(&self.path)?;
                self.check(chunks.start, &tokens)?;
                tokens.truncate(wanted.end);
                tokens.drain(..wanted.start);
                Ok(Cow::Owned(tokens))
            }
        }
    }

    fn check(&self, start: u64, tokens: &[Token]) -> Result<()> {
        for (checksum, chunk) in format::checksums(start, tokens).zip(start / CHUNK..) {
            if checksum != self.checksums[chunk as usize] {
                let first = chunk * CHUNK + 1;
                let last = self.len().min((chunk + 1) * CHUNK);
                return Err(broken(&self.path, format!("corrupted: tokens {first} to {last} fail their checksum")));
            }
        }
        let words = self.vocabulary.len() as u32;
        // A fold, unlike a search, is vectorised.
        if tokens.iter().fold(false, |found, token| found | (token.word().0 >= words)) {
            return Err(broken(&self.path, "corrupted: a token is outside the vocabulary"));
        }
        if start + tokens.len() as u64 == self.len() && tokens.last().is_some_and(|last| !last.ends_sentence()) {
            return Err(broken(&self.path, "corrupted: its last sentence has no end"));
        }
        Ok(())
    }

    /// The tokens in order, a megabyte at a time. A sentence may run from one stretch into the next.
    pub fn stretches(&self) -> impl Iterator<Item = Result<Cow<'_, [Token]>>> {
        format::stretches(self.len()).into_iter().map(|range| self.tokens(range))
    }

    /// Verifies every token, in parallel, and reports the first fault.
    pub fn verify(&self) -> Result<()> {
        format::stretches(self.len())
            .into_par_iter()
            .find_map_first(|range| self.tokens(range).err())
            .map_or(Ok(()), Err)
    }

    /// Calls `visit` on each sentence, in order.
    pub fn for_each_sentence(&self, mut visit: impl FnMut(&[Token]) -> Result<()>) -> Result<()> {
        let mut begun = Vec::new();
        for stretch in self.stretches() {
            for part in stretch?.split_inclusive(|token| token.ends_sentence()) {
                let ends = part[part.len() - 1].ends_sentence();
                if ends && begun.is_empty() {
                    visit(part)?;
                    continue;
                }
                begun.extend_from_slice(part);
                if ends {
                    visit(&begun)?;
                    begun.clear();
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::corpus::WordId;

    #[test]
    fn tokens_past_two_to_the_32_are_found() {
        // A sparse file, in which only the last chunk is written.
        let start = (1 << 32) + CHUNK;
        let last = [Token::new(WordId(0), false), Token::new(WordId(1), true)];
        let mut checksums = vec![0; (start / CHUNK) as usize];
        checksums.extend(format::checksums(start, &last));
        let vocabulary = Vocabulary::new(vec!["a".into(), "b".into()], vec![start + 1, 1]);
        let (header, tail) = Header::encode(Rules::default(), 1, &checksums, &vocabulary);
        let file = tempfile::NamedTempFile::new().unwrap();
        let parts =
            [(bytemuck::bytes_of(&header), 0), (bytemuck::cast_slice(&last), 64 + 4 * start), (&tail, 72 + 4 * start)];
        for (bytes, offset) in parts {
            file.as_file().write_all_at(bytes, offset).unwrap();
        }
        for corpus in [Corpus::open(&file).unwrap(), Corpus::open_unmapped(&file).unwrap()] {
            assert_eq!((corpus.len(), corpus.vocabulary().count(WordId(0))), (start + 2, start + 1));
            assert_eq!(*corpus.tokens(start + 1..start + 2).unwrap(), last[1..]);
            assert!(corpus.tokens(start - 1..start).is_err());
        }
    }
}
