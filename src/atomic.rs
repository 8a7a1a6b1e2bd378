//! Files that appear under their name only when whole: write a draft, sync it, rename it.

use std::fs::{self, File, Permissions};
use std::io::{BufWriter, ErrorKind, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, PersistError};

use crate::error::{At, Error, Result};

/// How the name of every draft ends.
pub const DRAFT_SUFFIX: &str = ".partial";

/// The characters of its destination's name that a draft's name repeats. A name may have 255 bytes.
const NAME_CHARS: usize = 48;

/// Paths beneath these stand for a file that is open already, even if it is a regular one.
const OPEN_FILES: [&str; 4] = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];

/// A hidden file beside its destination. Dropping it removes it.
pub struct Draft {
    file: NamedTempFile,
    destination: PathBuf,
}

impl Draft {
    /// Starts an empty draft of `destination`. If that is a link, the draft will replace the file behind it.
    pub fn new(destination: &Path) -> Result<Self> {
        let behind = destination.is_symlink().then(|| destination.canonicalize().ok()).flatten();
        let destination = behind.as_deref().filter(|behind| behind.is_file()).unwrap_or(destination);
        let name: String =
            destination.file_name().unwrap_or_default().to_string_lossy().chars().take(NAME_CHARS).collect();
        let file = tempfile::Builder::new()
            .prefix(&format!(".{name}."))
            .suffix(DRAFT_SUFFIX)
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(folder_of(destination))
            .at(destination)?;
        Ok(Self { file, destination: destination.into() })
    }

    /// Where the draft is, for a library that opens files by name.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// The open draft.
    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    /// Syncs the draft to disk and gives it its name, replacing any file of that name.
    pub fn commit(self) -> Result<()> {
        self.rename(|file, destination| file.persist(destination))
    }

    /// As [`Draft::commit`], but fails if the name is taken.
    pub fn commit_new(self) -> Result<()> {
        self.rename(|file, destination| file.persist_noclobber(destination))
    }

    fn rename(self, persist: impl FnOnce(NamedTempFile, &Path) -> Result<File, PersistError>) -> Result<()> {
        let destination = &self.destination;
        self.file.as_file().sync_all().at(destination)?;
        persist(self.file, destination).map_err(|failure| failure.error).at(destination)?;
        match File::open(folder_of(destination)).and_then(|folder| folder.sync_all()) {
            // Some network file systems cannot sync a folder.
            Err(cause) if matches!(cause.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported) => Ok(()),
            synced => synced.at(destination),
        }
    }
}

/// Writes a whole file through `fill`. A device or a pipe, such as `/dev/stdout`, is written in place.
pub fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> std::io::Result<()>) -> Result<()> {
    let write_to = |file: &File| {
        let mut out = BufWriter::with_capacity(1 << 20, file);
        fill(&mut out).and_then(|()| out.flush()).at(path)
    };
    if OPEN_FILES.iter().any(|open| path.starts_with(open)) || fs::metadata(path).is_ok_and(|found| !found.is_file()) {
        return write_to(&File::options().append(true).open(path).at(path)?);
    }
    let draft = Draft::new(path)?;
    write_to(draft.file())?;
    draft.commit()
}

/// Checks, before the work is done, that `output` can be written and is none of the `inputs`. Anything but an empty
/// file that is there already stays, with the message `refusal`, unless `may_replace` allows otherwise.
pub fn check_output<'a>(
    output: &Path,
    inputs: impl IntoIterator<Item = &'a Path>,
    may_replace: impl FnOnce() -> bool,
    refusal: &str,
) -> Result<()> {
    let Ok(found) = output.metadata() else { return Draft::new(output).map(drop) };
    let is_output = |input: &Path| input.metadata().is_ok_and(|it| (it.dev(), it.ino()) == (found.dev(), found.ino()));
    if found.is_dir() {
        Err(Error::file(output, "this is a folder; name a file to write"))
    } else if found.is_file() && inputs.into_iter().any(is_output) {
        Err(Error::file(output, "this is an input; write to another file"))
    } else if found.is_file() && found.len() == 0 || may_replace() {
        Ok(())
    } else {
        Err(Error::file(output, refusal))
    }
}

/// Whether `path` is a regular file that has `mark` within its first 256 bytes.
pub fn is_marked(path: &Path, mark: &str) -> bool {
    let mut start = Vec::new();
    path.is_file()
        && File::open(path).and_then(|file| file.take(256).read_to_end(&mut start)).is_ok()
        && memchr::memmem::find(&start, mark.as_bytes()).is_some()
}

/// The folder that holds `path`.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
