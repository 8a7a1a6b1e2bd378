//! The files inside zip and tar archives.
//!
//! They are to be read in the order of their names, as in a folder, and a compressed tar can only be read from its
//! start. So all are first copied into one nameless temporary file, lightly compressed.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::unix::fs::FileExt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::bytes::Bytes;
use super::walk::{self, Input, LeftOut};
use crate::error::At;
use crate::{Error, Result};

/// The most archives that lie inside each other.
const MAX_DEPTH: usize = 3;
/// The most that an archive's files shrink in the copy, once that has taken in `ANY_CONTENT` bytes. Text shrinks to
/// about a half, and markup to a tenth. The readers' own limits come only after the copy, which could take hours.
const MAX_RATIO: u64 = 500;
const ANY_CONTENT: u64 = 256 << 20;
/// How much is copied between two looks at that limit, in bytes.
const STEP: u64 = 16 << 20;

/// Where a file of an archive is in the temporary file.
#[derive(Clone)]
pub(super) struct Member {
    spool: Arc<File>,
    start: u64,
    end: u64,
    /// The number of archives around it.
    depth: usize,
}

impl Read for Member {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = (self.end - self.start).min(buffer.len() as u64) as usize;
        let count = self.spool.read_at(&mut buffer[..wanted], self.start)?;
        self.start += count as u64;
        Ok(count)
    }
}

impl Member {
    pub fn bytes(&self) -> io::Result<Bytes> {
        Ok(Box::new(zstd::Decoder::new(self.clone())?))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Zip,
    Tar,
}

/// The kind of archive that starts with `head`, if it is one.
pub(super) fn kind_of(head: &[u8]) -> Option<Kind> {
    if head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06") {
        return Some(Kind::Zip);
    }
    (head.get(257..).is_some_and(|rest| rest.starts_with(b"ustar")) && head.contains(&0)).then_some(Kind::Tar)
}

/// The file at which an archive passed `MAX_RATIO`.
#[derive(Debug, thiserror::Error)]
#[error("{} repeats itself past the limit of {MAX_RATIO} to 1; if it is text, unpack the archive", .0.display())]
struct TooRepetitive(PathBuf);

/// An archive's files so far.
struct Spool<'a> {
    archive: &'a Path,
    file: Arc<File>,
    compressor: zstd::zstd_safe::CCtx<'static>,
    depth: usize,
    /// The bytes of all files so far.
    copied: u64,
    /// By path, since a later entry replaces an earlier one of its name.
    members: BTreeMap<PathBuf, Input>,
    strays: BTreeMap<PathBuf, &'static str>,
}

impl<'a> Spool<'a> {
    fn new(archive: &'a Path, depth: usize) -> io::Result<Self> {
        let file = Arc::new(tempfile::tempfile()?);
        let mut compressor = zstd::zstd_safe::CCtx::create();
        compressor.set_parameter(zstd::zstd_safe::CParameter::CompressionLevel(-1)).expect("zstd has this level");
        Ok(Self { archive, file, compressor, depth, copied: 0, members: BTreeMap::new(), strays: BTreeMap::new() })
    }

    /// Appends all `bytes` of the file `name`.
    fn copy(&mut self, name: &Path, mut bytes: impl Read) -> io::Result<Member> {
        let start = (&*self.file).stream_position()?;
        let mut encoder = zstd::Encoder::with_context(&*self.file, &mut self.compressor);
        while let count @ 1.. = io::copy(&mut bytes.by_ref().take(STEP), &mut encoder)? {
            self.copied += count;
            if self.copied > ANY_CONTENT && self.copied > MAX_RATIO * (&*self.file).stream_position()? {
                return Err(io::Error::other(TooRepetitive(name.into())));
            }
        }
        let end = encoder.finish()?.stream_position()?;
        Ok(Member { spool: self.file.clone(), start, end, depth: self.depth })
    }

    /// Copies the entry `name`, which claims `size` bytes, unless it is a stray.
    fn add(&mut self, name: &Path, is_file: bool, size: u64, bytes: impl Read) -> io::Result<()> {
        let mut path = self.archive.to_path_buf();
        let mut parts = name.components().filter(|part| matches!(part, Component::Normal(_))).peekable();
        while let Some(part) = parts.next() {
            if walk::RUN_MARKS.iter().any(|mark| part.as_os_str() == *mark) {
                self.strays.insert(path.clone(), walk::RUN_FOLDER);
            }
            path.push(part);
            let is_folder = parts.peek().is_some();
            let not_a_file = (!is_folder && !is_file).then_some("not a regular file");
            if let Some(reason) = walk::stray_by_name(&path, is_folder).or(not_a_file) {
                self.strays.insert(path, reason);
                return Ok(());
            }
        }
        let copied_before = self.copied;
        let member = self.copy(name, bytes)?;
        if self.copied - copied_before != size {
            return Err(io::Error::other(format!("{} ends early", name.display())));
        }
        self.members.insert(path.clone(), Input { path, named: false, size, member: Some(member) });
        Ok(())
    }

    fn add_tar(&mut self, bytes: Bytes) -> io::Result<()> {
        let mut archive = tar::Archive::new(bytes);
        // Archives that were joined have blocks of zeros between them. Reading on also checks a compressor's sum.
        archive.set_ignore_zeros(true);
        for entry in archive.entries()? {
            let entry = entry?;
            let kind = entry.header().entry_type();
            if !kind.is_dir() && !kind.is_pax_global_extensions() {
                let name = entry.path()?.into_owned();
                self.add(&name, kind.is_file() || kind.is_gnu_sparse(), entry.size(), entry)?;
            }
        }
        Ok(())
    }

    fn add_zip(&mut self, archive: &mut zip::ZipArchive<io::BufReader<File>>) -> io::Result<()> {
        for index in 0..archive.len() {
            let entry = archive.by_index(index)?;
            if !entry.is_dir() {
                let name = entry.name()?.replace('\\', "/");
                self.add(Path::new(&name), entry.is_file(), entry.size(), entry)?;
            }
        }
        Ok(())
    }
}

/// A zip's index is at its end, so one that is not a plain file is first copied to one. It may come out of a
/// compressed stream, and so passes through a spool, which has a limit.
fn open_zip(input: &Input, bytes: Bytes) -> io::Result<zip::ZipArchive<io::BufReader<File>>> {
    let mut magic = [0; 2];
    let plain = (input.member.is_none() && input.path.is_file()).then(|| File::open(&input.path)).transpose()?;
    let file = match plain.filter(|file| file.read_exact_at(&mut magic, 0).is_ok() && magic == *b"PK") {
        Some(file) => file,
        None => {
            let spooled = Spool::new(&input.path, 0)?.copy(Path::new("the zip"), bytes)?;
            let mut file = tempfile::tempfile()?;
            io::copy(&mut Member::bytes(&spooled)?, &mut file)?;
            file
        }
    };
    Ok(zip::ZipArchive::new(io::BufReader::new(file))?)
}

fn explain(name: &Path, cause: io::Error) -> Error {
    let cause = match cause.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
            format!("no room to unpack it in {}; set TMPDIR to another folder", std::env::temp_dir().display())
        }
        _ if cause.get_ref().is_some_and(|inner| inner.is::<TooRepetitive>()) => cause.to_string(),
        _ => format!("the archive is truncated, damaged or of a kind that cannot be read ({cause})"),
    };
    Error::file(name, cause)
}

/// The files to read in the archive `input`, and the strays. `None` if it is a document that is stored as a zip.
pub(super) fn open(input: &Input, kind: Kind, bytes: Bytes) -> Result<Option<(Vec<Input>, Vec<LeftOut>)>> {
    let name = super::bytes::name_of(&input.path);
    let depth = input.member.as_ref().map_or(0, |member| member.depth) + 1;
    if depth > MAX_DEPTH {
        return Err(Error::file(name, format!("archives are nested past the limit of {MAX_DEPTH}")));
    }
    let mut spool = Spool::new(name, depth).at(std::env::temp_dir())?;
    let copied = match kind {
        Kind::Tar => spool.add_tar(bytes),
        Kind::Zip => {
            let mut archive = open_zip(input, bytes).map_err(|cause| explain(name, cause))?;
            if ["[Content_Types].xml", "mimetype"].iter().any(|mark| archive.index_for_name(mark).is_some()) {
                return Ok(None);
            }
            spool.add_zip(&mut archive)
        }
    };
    copied.map_err(|cause| explain(name, cause))?;

    let Spool { members, mut strays, .. } = spool;
    let copies = members.keys().filter(|path| walk::is_copy(path, |other| members.contains_key(other)));
    strays.extend(copies.map(|path| (path.clone(), walk::COPY)).collect::<Vec<_>>());
    let kept = members.into_values().filter(|member| !member.path.ancestors().any(|path| strays.contains_key(path)));
    let kept = kept.collect();
    Ok(Some((kept, strays.into_iter().map(|(path, reason)| LeftOut::new(path, reason)).collect())))
}
