//! Files that appear under their name only when whole: write a draft, sync it, rename it.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

use tempfile::NamedTempFile;

use crate::error::{At, Error, Result};

/// How the name of every draft ends.
pub(crate) const DRAFT_SUFFIX: &str = ".partial";

/// The characters of its destination's name that a draft's name repeats. A name may have 255 bytes.
const NAME_CHARS: usize = 48;

/// Paths beneath these stand for a file that is open already, even if it is a regular one.
const OPEN_FILES: [&str; 4] = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];

/// How much of a large draft is sent to the disk at a time.
const FLUSH_BYTES: u64 = 64 << 20;

/// Where this process's drafts are, for when it must end without dropping them.
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes every draft, for a process that is about to end. From then on, no draft can be started or finished.
pub(crate) fn abandon_drafts() {
    // The thread that must end the process may be the one that holds the list, so this does not wait for ever.
    for _ in 0..100 {
        if let Ok(drafts) = DRAFTS.try_lock() {
            drafts.iter().for_each(|draft| drop(fs::remove_file(draft)));
            return std::mem::forget(drafts);
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Where a file is to be written. A plain path replaces what is there. One that [`check_output`] has found free does
/// not, so of two commands that write the same new file, the later one fails.
#[derive(Clone, Debug)]
pub struct Destination {
    path: PathBuf,
    may_replace: bool,
}

impl Destination {
    /// A name that must still be free when the file is whole.
    pub fn new_file(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), may_replace: false }
    }

    /// Another file that belongs with this one, and is new if this one is.
    pub(crate) fn sibling(&self, path: PathBuf) -> Self {
        Self { may_replace: self.may_replace || path.exists(), path }
    }

    /// The file's name.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl<P: AsRef<Path>> From<P> for Destination {
    fn from(path: P) -> Self {
        Self { path: path.as_ref().into(), may_replace: true }
    }
}

/// A hidden file beside its destination. Dropping it removes it.
pub(crate) struct Draft {
    file: NamedTempFile,
    destination: PathBuf,
    may_replace: bool,
    _listed: Listed,
}

/// A draft's entry in [`DRAFTS`].
struct Listed(PathBuf);

impl Drop for Listed {
    fn drop(&mut self) {
        drafts().retain(|draft| *draft != self.0);
    }
}

impl Draft {
    /// Starts an empty draft of `destination`. If that is a link, the draft will replace the file behind it.
    pub fn new(destination: impl Into<Destination>) -> Result<Self> {
        let Destination { path, may_replace } = destination.into();
        let destination = path.as_path();
        let behind = destination.is_symlink().then(|| destination.canonicalize().ok()).flatten();
        let destination = behind.as_deref().filter(|behind| behind.is_file()).unwrap_or(destination);
        let name = destination.file_name().unwrap_or_default().to_string_lossy();
        let prefix = format!(".{}.", name.chars().take(NAME_CHARS).collect::<String>());
        let folder = if is_stream(destination) { std::env::temp_dir() } else { folder_of(destination).into() };
        let mut drafts = drafts();
        let file = tempfile::Builder::new()
            .prefix(&prefix)
            .suffix(DRAFT_SUFFIX)
            .make_in(folder, |path| File::create_new(path))
            .at(destination)?;
        drafts.push(file.path().into());
        drop(drafts);
        let draft = Self { _listed: Listed(file.path().into()), file, destination: destination.into(), may_replace };
        draft.take_mode()?;
        Ok(draft)
    }

    /// Gives the draft the mode of the file that it is to replace, which must not be read-only.
    fn take_mode(&self) -> Result<()> {
        let Some(old) = self.destination.metadata().ok().filter(|old| old.is_file()) else { return Ok(()) };
        if old.permissions().readonly() {
            return Err(Error::file(&self.destination, "the file is read-only, so it is not replaced"));
        }
        self.file().set_permissions(old.permissions()).at(&self.destination)
    }

    /// Where the draft is, for a library that opens files by name.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// The open draft.
    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    /// Runs `fill`, which writes much to the draft, and meanwhile sends what it has written to the disk.
    ///
    /// The disk then works beside the processor rather than after it. And the pages that held the bytes are used again,
    /// so a large file neither counts against a job's memory nor makes the system find fresh pages for it.
    pub fn fill_steadily<T>(&self, fill: impl FnOnce() -> T) -> Result<T> {
        let (stop, stopped) = mpsc::channel::<()>();
        let flush = move || -> io::Result<()> {
            let mut flushed = 0;
            while stopped.recv_timeout(Duration::from_millis(5)) == Err(mpsc::RecvTimeoutError::Timeout) {
                let written = self.file().metadata()?.len();
                if written >= flushed + FLUSH_BYTES {
                    self.file().sync_data()?;
                    // Only a hint.
                    rustix::fs::fadvise(self.file(), 0, None, rustix::fs::Advice::DontNeed).ok();
                    flushed = written;
                }
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            let flusher = std::thread::Builder::new().spawn_scoped(scope, flush)?;
            let filled = fill();
            drop(stop);
            flusher.join().expect("flushing does not panic").map(|()| filled)
        })
        .at(&self.destination)
    }

    /// `fault`, with the destination's name in place of the draft's, which users never see.
    pub fn renamed_in(&self, mut fault: Error) -> Error {
        if let Error::Io { path, .. } | Error::File { path, .. } = &mut fault
            && path == self.path()
        {
            path.clone_from(&self.destination);
        }
        fault
    }

    /// Syncs the draft to disk and gives it its name.
    pub fn commit(self) -> Result<()> {
        let destination = &self.destination;
        if is_stream(destination) {
            return write_stream(destination, |out| io::copy(&mut File::open(self.path())?, out).map(drop));
        }
        self.file().sync_all().at(destination)?;
        let renamed = {
            let _no_abandoning_meanwhile = drafts();
            if self.may_replace { self.file.persist(destination) } else { self.file.persist_noclobber(destination) }
        };
        renamed.map_err(|failure| match failure.error.kind() {
            ErrorKind::AlreadyExists => {
                Error::file(destination, "another command has just written this file, which is kept")
            }
            _ => Error::Io { path: destination.clone(), source: failure.error },
        })?;
        match File::open(folder_of(destination)).and_then(|folder| folder.sync_all()) {
            // Some network file systems cannot sync a folder.
            Err(cause) if matches!(cause.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported) => Ok(()),
            synced => synced.at(destination),
        }
    }
}

/// Whether `path` is standard output (`-`), a device or a pipe, which are written to and never replaced.
pub(crate) fn is_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
        || OPEN_FILES.iter().any(|open| path.starts_with(open))
        || path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}

fn write_stream(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    if path.as_os_str() == "-" {
        return write_buffered(io::stdout().lock(), fill).at("standard output");
    }
    write_buffered(File::options().append(true).open(path).at(path)?, fill).at(path)
}

fn write_buffered(out: impl Write, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 20, out);
    fill(&mut out)?;
    out.flush()
}

/// Writes a whole file through `fill`.
pub fn write(destination: impl Into<Destination>, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let destination: Destination = destination.into();
    let path = destination.path();
    if is_stream(path) {
        return write_stream(path, fill);
    }
    let draft = Draft::new(destination.clone())?;
    write_buffered(draft.file(), fill).at(path)?;
    draft.commit()
}

/// Checks, before the work is done, that `output` can be written and is none of the `inputs`. Anything but an empty
/// file that is there already stays, with the message `refusal`, unless `may_replace` allows otherwise.
pub fn check_output<'a>(
    output: &Path,
    inputs: impl IntoIterator<Item = &'a Path>,
    may_replace: impl FnOnce() -> bool,
    refusal: &str,
) -> Result<Destination> {
    if is_stream(output) {
        return Ok(output.into());
    }
    if let Ok(found) = output.metadata() {
        let is_output =
            |input: &Path| input.metadata().is_ok_and(|it| (it.dev(), it.ino()) == (found.dev(), found.ino()));
        if found.is_dir() {
            return Err(Error::file(output, "this is a folder; name a file to write"));
        }
        if inputs.into_iter().any(is_output) {
            return Err(Error::file(output, "this is an input; write to another file"));
        }
        if found.len() > 0 && !may_replace() {
            return Err(Error::file(output, refusal));
        }
    }
    Draft::new(output)?;
    Ok(Destination { path: output.into(), may_replace: output.symlink_metadata().is_ok() })
}

/// Removes a file, unless it is gone already.
pub(crate) fn remove_if_there(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.at(path),
    }
}

/// Whether `path` is a regular file that has `mark` within its first 256 bytes.
pub(crate) fn is_marked(path: &Path, mark: &str) -> bool {
    let mut start = Vec::new();
    path.is_file()
        && File::open(path).and_then(|file| file.take(256).read_to_end(&mut start)).is_ok()
        && memchr::memmem::find(&start, mark.as_bytes()).is_some()
}

/// The folder that holds `path`.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
