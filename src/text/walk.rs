//! Which files to read, in which order, and which to leave out.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use serde::Serialize;
use walkdir::WalkDir;

use super::archive::Member;
use super::bytes::{self, Bytes};
use crate::error::At;
use crate::{Error, Result};

/// A file in a folder that was not read.
#[derive(Clone, Debug, Serialize)]
pub struct LeftOut {
    /// The file, or a hidden folder.
    #[serde(serialize_with = "lossy")]
    pub path: PathBuf,
    /// What it is.
    pub reason: String,
}

impl LeftOut {
    pub(super) fn new(path: impl Into<PathBuf>, reason: impl Into<String>) -> Self {
        Self { path: path.into(), reason: reason.into() }
    }
}

/// The files that mark a run's folder: its manifest, and its lock while it starts.
pub(super) const RUN_MARKS: [&str; 2] = ["run.json", ".lock"];
pub(super) const RUN_FOLDER: &str = "a run's folder";
pub(super) const COPY: &str = "taken for a copy of the text or folder of its name";

/// A file's name need not be UTF-8, as JSON must be.
pub(super) fn lossy<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

/// A file to read.
pub(super) struct Input {
    pub path: PathBuf,
    /// Whether the user named it, rather than its folder.
    pub named: bool,
    pub size: u64,
    /// Where its bytes are, if it lies in an archive.
    pub member: Option<Member>,
}

impl Input {
    /// Its bytes, unpacked if they are compressed.
    pub fn bytes(&self) -> std::io::Result<Bytes> {
        match &self.member {
            Some(member) => bytes::decompress(member.bytes()?),
            None => bytes::unpack(&self.path),
        }
    }
}

/// The extension of `path` in lower case, under that of any compression.
pub(super) fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.split('.').skip(1).filter(|part| !bytes::COMPRESSED.contains(part)).last().unwrap_or_default().into()
}

/// Whether `path` is an archive beside what was unpacked from it, or markup beside its plain text.
pub(super) fn is_copy(path: &Path, exists: impl Fn(&Path) -> bool) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let extension = extension(path);
    let Some((stem, _)) = name.rsplit_once(&format!(".{extension}")) else { return false };
    let has_text = || exists(&path.with_file_name(format!("{stem}.txt")));
    match extension.as_str() {
        "zip" | "tar" | "tgz" => has_text() || exists(&path.with_file_name(stem)),
        "xml" | "html" | "htm" | "xhtml" => has_text(),
        _ => false,
    }
}

pub(super) fn stray_by_name(path: &Path, is_folder: bool) -> Option<&'static str> {
    let name = path.file_name()?.to_string_lossy();
    if name.starts_with('.') || name == "__MACOSX" {
        return Some("hidden");
    } else if is_folder {
        return None;
    } else if name.ends_with('~') || name.starts_with("~$") || name.starts_with('#') && name.ends_with('#') {
        return Some("an editor's backup");
    } else if name.to_lowercase().starts_with("metadata.") {
        return Some("metadata");
    }
    match extension(path).as_str() {
        "bak" | "swp" | "orig" => Some("an editor's backup"),
        "png" | "jpg" | "jpeg" | "gif" | "svg" | "tif" | "tiff" | "bmp" | "webp" | "ico" | "eps" => Some("an image"),
        "pdf" | "ps" | "doc" | "docx" | "odt" | "rtf" | "epub" | "mobi" => Some("a formatted document"),
        "mp3" | "wav" | "flac" | "ogg" | "mp4" | "mkv" | "avi" | "mov" => Some("a recording"),
        "rdf" | "css" | "dtd" | "xsd" | "xsl" | "rng" | "rnc" => Some("markup"),
        "xls" | "xlsx" | "ods" | "npz" | "ini" | "db" | "yml" | "yaml" | "cdc" => Some("data or settings"),
        "py" | "pyc" | "sh" | "js" | "ipynb" | "exe" => Some("a program"),
        _ => None,
    }
}

/// What a file is that starts with `head` and is certainly not plain text.
pub(super) fn known_format(head: &[u8]) -> Option<&'static str> {
    const STARTS: [(&[u8], &str); 10] = [
        (b"%PDF-", "a PDF"),
        (b"{\\rtf", "an RTF document"),
        (b"\xd0\xcf\x11\xe0", "an Office document"),
        (b"7z\xbc\xaf", "a 7z archive"),
        (b"\x89PNG", "an image"),
        (b"\xff\xd8\xff", "an image"),
        (b"GIF87a", "an image"),
        (b"GIF89a", "an image"),
        (b"\x89HDF", "an HDF5 file"),
        (b"\x89HLX", "a prepared corpus"),
    ];
    STARTS.iter().find(|(start, _)| head.starts_with(start)).map(|&(_, kind)| kind)
}

/// The files of `inputs`, in order. Each folder is walked by name, byte by byte, whatever the locale.
/// `lists` are word lists and folders to train into, which are not text even if they lie in a folder of it.
pub(super) fn walk(inputs: &[PathBuf], lists: &[&Path], left_out: &mut Vec<LeftOut>) -> Result<Vec<Input>> {
    let named = inputs.iter().map(PathBuf::as_path).chain(lists.iter().copied());
    if named.filter(|path| bytes::is_stdin(path)).count() > 1 {
        return Err(Error::invalid("standard input (-) can be read only once"));
    }
    let lists: Vec<PathBuf> = lists.iter().filter_map(|list| list.canonicalize().ok()).collect();
    let mut files = Vec::new();
    let mut faults = Vec::new();
    for path in inputs {
        let named = |size| Input { path: path.clone(), named: true, size, member: None };
        if bytes::is_stdin(path) {
            files.push(named(0));
            continue;
        }
        match fs::metadata(path).at(path) {
            Ok(found) if !found.is_dir() => files.push(named(found.len())),
            Ok(_) if is_live_run(path) || is_among(path, &lists) => {
                let cause = "this is a run's folder (or the one to train into), which is \
                    never read as text; keep the text in a folder of its own, or name its files";
                faults.push(Error::file(path, cause));
            }
            Ok(_) => walk_folder(path, &lists, &mut files, left_out, &mut faults),
            Err(fault) => faults.push(fault),
        }
    }
    Error::all(faults)?;
    Ok(files)
}

/// Whether `folder` holds a run, or one that is starting.
fn is_run(folder: &Path) -> bool {
    RUN_MARKS.iter().any(|mark| folder.join(mark).exists())
}

/// As [`is_run`], for a folder that the user named. A lock that nobody holds does not count there: a refused attempt to
/// train into a folder of text leaves one behind.
fn is_live_run(folder: &Path) -> bool {
    let [manifest, lock] = RUN_MARKS.map(|mark| folder.join(mark));
    let is_held = |lock: File| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock));
    manifest.exists() || lock.is_file() && File::open(lock).is_ok_and(is_held)
}

/// Whether `path` is one of the canonical `paths`.
fn is_among(path: &Path, paths: &[PathBuf]) -> bool {
    !paths.is_empty() && path.canonicalize().is_ok_and(|path| paths.contains(&path))
}

fn walk_folder(
    folder: &Path,
    lists: &[PathBuf],
    files: &mut Vec<Input>,
    left_out: &mut Vec<LeftOut>,
    faults: &mut Vec<Error>,
) {
    let mut entries = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
    while let Some(entry) = entries.next() {
        let (found, path) = match entry.and_then(|entry| Ok((entry.metadata()?, entry.into_path()))) {
            Ok(entry) => entry,
            Err(fault) => {
                let path = fault.path().unwrap_or(folder).to_path_buf();
                match (stray_by_name(&path, false), fault.into_io_error()) {
                    (Some(reason), _) => left_out.push(LeftOut::new(path, reason)),
                    (None, None) => left_out.push(LeftOut::new(path, "a link to a folder above it")),
                    (None, Some(source)) => faults.push(Error::Io { path, source }),
                }
                continue;
            }
        };
        let is_list = is_among(&path, lists);
        let reason = stray_by_name(&path, found.is_dir())
            .or((found.is_dir() && (is_list || is_run(&path))).then_some(RUN_FOLDER))
            .or((found.is_file() && is_copy(&path, Path::exists)).then_some(COPY))
            .or(is_list.then_some("the word list"))
            .or((!found.is_dir() && !found.is_file()).then_some("not a regular file"));
        match reason {
            Some(reason) => {
                if found.is_dir() {
                    entries.skip_current_dir();
                }
                left_out.push(LeftOut::new(path, reason));
            }
            None if found.is_file() => files.push(Input { path, named: false, size: found.len(), member: None }),
            None => {}
        }
    }
}
