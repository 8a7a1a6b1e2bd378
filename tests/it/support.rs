//! What the tests share: a scratch folder to run the program in.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// The program under test.
pub const HOLOLEX: &str = env!("CARGO_BIN_EXE_hololex");

/// A path in the checkout.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Says that the calling test cannot run without `need`: `shared`, `root` or `tools`. That fails the test if
/// `HOLOLEX_TESTS_REQUIRE` lists the need, as `.ci/run` has it do for all that the machine can give.
pub fn skip(need: &str, why: &str) {
    let required = std::env::var("HOLOLEX_TESTS_REQUIRE").unwrap_or_default();
    assert!(!required.split_whitespace().any(|listed| listed == need), "this test may not be skipped here: {why}");
    // Written directly, since the harness hides what a passing test prints.
    let note = format!("SKIPPED {}: {why}\n", std::thread::current().name().unwrap_or("a test"));
    std::io::stderr().write_all(note.as_bytes()).unwrap();
}

/// A path in the optional folder of reference data beside the checkout. Without it, the test is skipped.
pub fn shared(path: &str) -> Option<PathBuf> {
    let found = project("../shared").join(path);
    if !found.exists() {
        skip("shared", &format!("there is no ../shared/{path}"));
        return None;
    }
    Some(found)
}

/// Runs `command`, which must succeed, and returns its standard output.
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|cause| panic!("{command:?}: {cause}"));
    assert!(output.status.success(), "{command:?} failed:\n{}", stderr(&output));
    String::from_utf8(output.stdout).unwrap()
}

/// Runs `command`, which must fail without a panic, and returns its standard error.
pub fn fail(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|cause| panic!("{command:?}: {cause}"));
    let message = stderr(&output);
    assert!(output.status.code().is_some_and(|code| code != 0), "{command:?}: {}\n{message}", output.status);
    assert!(!message.contains("panicked"), "{command:?} panicked:\n{message}");
    message
}

/// What a finished program wrote to standard error.
pub fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

/// Asserts that `text` holds each of `parts`.
#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "expected {part:?} in:\n{text}");
    }
}

/// A temporary working folder. Its methods take the program's arguments split at spaces.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    /// Any program, set to run in this folder.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path());
        command.env("OMPI_ALLOW_RUN_AS_ROOT", "1").env("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");
        command
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(HOLOLEX);
        command.args(arguments.split_whitespace());
        command
    }

    /// The program under a real `mpirun`.
    #[cfg(feature = "mpi")]
    pub fn mpirun(&self, ranks: usize, arguments: &str) -> Command {
        let mut command = self.program("mpirun");
        command.args(["--oversubscribe", "--bind-to", "none", "-n", &ranks.to_string(), HOLOLEX]);
        command.args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> String {
        succeed(&mut self.command(arguments))
    }

    pub fn fail(&self, arguments: &str) -> String {
        fail(&mut self.command(arguments))
    }

    pub fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&succeed(self.command(arguments).arg("--json"))).unwrap()
    }

    /// Runs Python source, with the packages of `tests/requirements.txt` at hand.
    pub fn python(&self, source: &str) -> String {
        succeed(self.program("python3").args(["-c", source]))
    }
}
